#include <cmath>

#include <statlearn/core/random.hpp>
#include <statlearn/kernels.hpp>

#include "support/catch.hpp"

namespace kernels_test {

using namespace statlearn;
using namespace statlearn::detail;

double max_absolute_error(const Matrix& a, const Matrix& b) {
  return (a - b).cwiseAbs().maxCoeff();
}

TEST_CASE("STATLEARN_ISA caps the instruction set", "[kernels]") {
  CHECK(choose_instruction_set("baseline") == InstructionSet::baseline);
  CHECK(choose_instruction_set("avx2") ==
        std::min(choose_instruction_set(""), InstructionSet::avx2));
  CHECK(choose_instruction_set("avx512") == choose_instruction_set(""));
  CHECK_THROWS_AS(choose_instruction_set("sse9"), InvalidInput);
  const char* cap = std::getenv("STATLEARN_ISA");
  CHECK(get_instruction_set() == choose_instruction_set(cap != nullptr ? cap : ""));
}

TEST_CASE("Packing reads every layout", "[kernels]") {
  const Index n = GENERATE(1, 7, 8, 37);
  const Index p = GENERATE(1, 9, 16);
  Random random(n * p);
  const Eigen::MatrixXf single = random.normal(n, p).cast<float>();
  const Matrix X = single.cast<double>();
  const Eigen::Matrix<double, -1, -1, Eigen::RowMajor> by_rows = X;
  const Eigen::Matrix<float, -1, -1, Eigen::RowMajor> single_by_rows = single;
  const Vector shift = random.normal(p, 1);
  std::vector<Index> reversed_rows(n);
  for (Index i = 0; i < n; ++i) reversed_rows[i] = n - 1 - i;
  const Matrix expected = X.rowwise() - shift.transpose();
  for (const SampleView& source :
       {SampleView(make_view(X)), SampleView(make_view(by_rows)), SampleView(make_view(single)),
        SampleView(make_view(single_by_rows))}) {
    CHECK(to_matrix(packed(source, shift.data())) == expected);
    CHECK(to_matrix(packed(OwningSampleView(source, reversed_rows), nullptr)) ==
          X.colwise().reverse());
    const PaddedMatrix transposed_block(p, n);
    pack(source, shift.data(), transposed_block, true);
    CHECK(to_matrix(transposed_block) == expected.transpose());
    pack(OwningSampleView(source, reversed_rows), shift.data(), transposed_block, true);
    CHECK(to_matrix(transposed_block) == expected.colwise().reverse().transpose());
  }
}

TEST_CASE("The column kernels equal Eigen's products", "[kernels]") {
  const Index m = GENERATE(1, 8, 37);
  const Index n = GENERATE(1, 4, 11);
  Random random(m + n);
  const Matrix A = random.normal(m, n);
  const Matrix row_values = random.normal(m, 1);
  const Matrix column_values = random.normal(n, 1).cwiseMax(0);
  const PaddedMatrix block = to_padded_matrix(A);
  const PaddedMatrix sum = to_padded_matrix(row_values);
  Matrix dots(n, 1);
  dispatch(ColumnDotsKernel{block, sum.data, dots.data()});
  CHECK(max_absolute_error(dots, A.transpose().lazyProduct(row_values)) < 1e-13);
  dispatch(AddColumnsKernel{block, column_values.data(), sum.data});
  CHECK(max_absolute_error(to_matrix(sum), row_values + A.lazyProduct(column_values)) < 1e-13);
  dispatch(MinorityOddsKernel{block, sum});
  CHECK(max_absolute_error(to_matrix(sum), (-A.col(0).cwiseAbs()).array().exp().matrix()) < 1e-15);
  dispatch(ScaleColumnsKernel{block, column_values.data(), block});
  CHECK(to_matrix(block) == A * column_values.col(0).asDiagonal());
}

TEST_CASE("The product kernel equals the sum of products", "[kernels]") {
  const Index m = GENERATE(1, 8, 51, 401);
  const Index k = GENERATE(1, 3, 130);
  const Index n = GENERATE(1, 6, 131);
  CAPTURE(m, k, n);
  Random random(m + k + n);
  const Matrix A = random.normal(m, k);
  Matrix B = random.normal(k, n);
  const Matrix before = random.normal(m, n);
  CHECK(max_absolute_error(product(A, B), A.lazyProduct(B)) < 1e-12);

  for (Index j = 0; j < n; ++j) B.col(j).tail(std::max<Index>(k - j - 3, 0)).setZero();
  const PaddedMatrix C = to_padded_matrix(before);
  multiply(C, to_padded_matrix(A), B, {.sign = -1, .add = true, .below = 2});
  CHECK(max_absolute_error(to_matrix(C), before - A.lazyProduct(B)) < 1e-12);

  const PaddedMatrix gram = PaddedMatrix::zero(m, m);
  multiply(gram, to_padded_matrix(A), StridedOperand(A).transposed(), {.upper = true});
  const Matrix difference = to_matrix(gram) - A.lazyProduct(A.transpose());
  CHECK(Matrix(difference.triangularView<Eigen::Upper>()).norm() < 1e-10);
}

TEST_CASE("An empty sum of products is zero", "[kernels]") {
  CHECK(product(Matrix(51, 0), Matrix(0, 6)) == Matrix::Zero(51, 6));
}

TEST_CASE("Centring and squared distances equal their definitions", "[kernels]") {
  const Index m = GENERATE(1, 13, 101);
  const Index n = GENERATE(1, 4, 11);
  Random random(m * n);
  const Matrix A = random.normal(m, n);
  const Matrix centred = A.colwise() - A.rowwise().mean();
  const PaddedMatrix block = to_padded_matrix(A);
  const PaddedMatrix out(m, 2);
  dispatch(CentreKernel{block, out.col(0), out.col(1), static_cast<double>(n)});
  CHECK(max_absolute_error(to_matrix(block), centred) < 1e-14);
  CHECK(max_absolute_error(to_matrix(out).col(0), A.rowwise().mean()) < 1e-14);
  CHECK(max_absolute_error(to_matrix(out).col(1), centred.rowwise().squaredNorm()) < 1e-13);

  const Matrix point = random.uniform(n, 3);
  const Matrix squares = (A.rowwise() - (point.col(0) + point.col(1)).transpose()).cwiseAbs2();
  dispatch(SquaredDistanceKernel{to_padded_matrix(A), &point(0, 0), &point(0, 1), &point(0, 2),
                                 out.data});
  CHECK(max_absolute_error(to_matrix(out).col(0), squares.lazyProduct(point.col(2))) < 1e-13);
  const Vector shift = point.col(0) + point.col(1);
  const PaddedMatrix squared = to_padded_matrix(A);
  dispatch(SquareKernel{squared, shift.data()});
  CHECK(max_absolute_error(to_matrix(squared), squares) < 1e-13);
}

TEST_CASE("Softmax keeps relative accuracy down to the smallest probabilities", "[kernels]") {
  Matrix scores = Matrix::Constant(2003, 2, 1000);
  scores.col(1) -= 700 * Random(1).uniform(2003, 1).array().cube().matrix();
  scores.bottomRows(3).col(1) << -infinity, 200, std::nan("");
  const PaddedMatrix result = to_padded_matrix(scores);
  dispatch(SoftmaxKernel{result});
  double max_error = 0;
  for (Index i = 0; i < 2000; ++i) {
    const double odds = std::exp(scores(i, 1) - 1000);
    max_error = std::max(max_error, std::abs(result(i, 1) * (1 + odds) / odds - 1));
  }
  CHECK(max_error < 1e-15);
  CHECK((result(2000, 0) == 1 && result(2000, 1) == 0 && result(2001, 1) == 0));
  CHECK(std::isnan(result(2002, 0)));
}

TEST_CASE("Reflections keep the cross products of the rows", "[kernels]") {
  const Matrix A = Random(2).normal(GENERATE(1, 30), 5);
  const PaddedMatrix rows = to_padded_matrix(A);
  const PaddedMatrix factor = PaddedMatrix::zero(5, 5);
  for (Index j = 0; j < 5; ++j) dispatch(ReflectKernel{&factor(j, j), rows.columns(j, 5 - j)});
  const Matrix L = to_matrix(factor);
  CHECK(max_absolute_error(L.lazyProduct(L.transpose()), A.transpose().lazyProduct(A)) < 1e-13);
}

TEST_CASE("Extended residuals equal 128-bit integer arithmetic", "[kernels]") {
  __extension__ using Wide = __int128;
  constexpr Index n = 21;
  Random random(3);
  const Matrix X = (random.uniform(n, 3) * 0x1p33).array().floor();
  const Vector origin = (random.uniform(2, 1) * 0x1p33).array().floor();
  const Vector slopes = (random.uniform(2, 1) * 0x1p28).array().floor();
  const PaddedMatrix data = to_padded_matrix(X);
  const PaddedMatrix residuals(n, 3);
  std::vector<DoubleDouble<>> products(2);
  dispatch(ResidualKernel{data.columns(0, 2),
                          data.col(2),
                          nullptr,
                          origin.data(),
                          slopes.data(),
                          {7, 0},
                          residuals,
                          products.data()});
  Wide expected = 0;
  for (Index i = 0; i < n; ++i) {
    Wide r = Wide(X(i, 2)) - 7;
    for (Index j = 0; j < 2; ++j) r -= Wide(X(i, j) - origin[j]) * Wide(slopes[j]);
    CHECK(bool(Wide(residuals(i, 0)) + Wide(residuals(i, 1)) == r));
    expected += r * Wide(X(i, 1) - origin[1]);
  }
  CHECK(bool(Wide(products[1].high) + Wide(products[1].low) == expected));
}

template <bool Minimum>
void check_filter() {
  constexpr Index points = 100;
  constexpr Index pairs = 3;
  Random random(4);
  const auto draw = [&](Index count) {
    std::vector<std::int32_t> values(count);
    for (std::int32_t& value : values) {
      value = static_cast<std::int32_t>((random.below(20000) - 10000) * 65536 +
                                        ((random.below(20000) - 10000) & 0xffff));
    }
    return values;
  };
  const std::vector<std::int32_t> panels = draw(2 * panel_points * (pairs + 1));
  const std::vector<std::int32_t> queries = draw(tile_queries * pairs);
  const std::vector<std::int32_t> limits = draw(tile_queries);
  std::vector<FilterHit> lists(tile_queries * (points + 1));
  std::vector<Index> sizes(tile_queries, 0);
  dispatch(DistanceFilterKernel<Minimum>{panels.data(), 0, points, pairs, queries.data(), 1,
                                         limits.data(), lists.data(), sizes.data(), points + 1});
  for (Index q = 0; q < tile_queries; ++q) {
    std::vector<std::pair<Index, Index>> expected;
    std::vector<std::pair<Index, Index>> actual;
    for (Index i = 0; i < points; ++i) {
      const std::int32_t* x =
          &panels[i / panel_points * panel_points * (pairs + 1) + i % panel_points];
      Index score = *x;
      for (Index j = 0; j < 2 * pairs; ++j) {
        const Index a = static_cast<std::int16_t>(x[(j / 2 + 1) * panel_points] >> (j % 2 * 16));
        const Index b =
            static_cast<std::int16_t>(queries[j / 2 * tile_queries + q] >> (j % 2 * 16));
        score += Minimum ? -std::min(a, b) : a * b;
      }
      if (score < limits[q]) expected.emplace_back(score, i);
    }
    for (const FilterHit& hit : std::span(&lists[q * (points + 1)], sizes[q])) {
      actual.emplace_back(hit.score, hit.position);
    }
    CHECK(actual == expected);
  }
}

TEST_CASE("The distance filter passes exactly the scores below each limit", "[kernels]") {
  check_filter<false>();
  check_filter<true>();
}

}  // namespace kernels_test
