#include <bit>

#include "support/support.hpp"

namespace subsets_test {

/// The RSS of every subset, whose columns are the bits of its position.
std::vector<double> compute_all_rss(const Matrix& X, const Vector& y) {
  std::vector<double> rss(std::size_t{1} << X.cols());
  for (std::size_t bits = 0; bits < rss.size(); ++bits) {
    Matrix kept = X;
    for (Index j = 0; j < X.cols(); ++j) kept.col(j) *= static_cast<double>(bits >> j & 1);
    rss[bits] = LeastSquares{}.fit(kept, y).rss();
  }
  return rss;
}

TEST_CASE("Best subsets equal a search of all of them", "[subsets]") {
  auto [X, y] = make_linear_sample(
      {.row_count = GENERATE(8, 25), .column_count = 9, .seed = GENERATE(1, 2, 3)});
  X.colwise() += Vector(3 * X.col(8));
  if (GENERATE(false, true)) X.col(2) = X.col(0) - X.col(1);
  const std::vector<double> rss = compute_all_rss(X, y);
  for (int size = 0; size <= 9; ++size) {
    double min_rss = infinity;
    for (std::size_t bits = 0; bits < rss.size(); ++bits) {
      if (std::popcount(bits) == size) min_rss = std::min(min_rss, rss[bits]);
    }
    const SubsetModel model = BestSubset{size}.fit(X, y);
    CHECK(std::abs((y - model.predict(X)).squaredNorm() - min_rss) < 1e-10 * rss[0]);
    CHECK(std::ssize(model.columns()) <= size);
  }
}

TEST_CASE("Stepwise takes the best single step until none lowers the criterion", "[subsets]") {
  auto [X, y] =
      make_linear_sample({.row_count = 30, .column_count = 8, .seed = GENERATE(1, 2, 3, 4)});
  X.col(0) = 0.2 * X.col(0) + X.col(3) + X.col(5);  // Which enters first, and is later not needed.
  y += X.col(3) + X.col(5);
  const std::vector<double> rss = compute_all_rss(X, y);
  for (const Direction direction : {Direction::forward, Direction::backward, Direction::both}) {
    for (const Criterion criterion : {Criterion::aic, Criterion::bic}) {
      const auto score = [&](unsigned bits) {
        return 30 * std::log(rss[bits]) +
               std::popcount(bits) * (criterion == Criterion::aic ? 2 : std::log(30));
      };
      unsigned best = direction == Direction::backward ? 255 : 0;
      for (unsigned from = 256; from != best;) {
        from = best;
        for (unsigned bit = 1; bit < 256; bit *= 2) {
          const bool allowed =
              direction != ((from & bit) != 0 ? Direction::forward : Direction::backward);
          if (allowed && score(from ^ bit) < score(best)) best = from ^ bit;
        }
      }
      const SubsetModel model = Stepwise{{}, direction, criterion}.fit(X, y);
      unsigned actual = 0;
      for (const Index j : model.columns()) actual |= 1U << j;
      CHECK(actual == best);
      CHECK(
          Stepwise{{}, direction, criterion}.fit(X, y, Vector::Constant(30, 1.0 / 30)).columns() ==
          model.columns());
    }
  }
}

TEST_CASE("Forward selection finds a few columns among many more than rows", "[subsets]") {
  const Matrix X = Random(1).normal(50, 3000);
  const Vector y = 4 * X.col(17) - 2 * X.col(2900) + X.col(40) + 0.01 * Random(2).normal(50, 1);
  CHECK(Stepwise{3}.fit(X, y).columns() == std::vector<Index>{17, 40, 2900});
  CHECK_ERROR(FitError, "use Direction::forward", Stepwise{3, Direction::backward}.fit(X, y));
  CHECK_ERROR(InvalidInput, "size must be", BestSubset{3}.fit(hard::u, hard::y));
}

TEST_CASE("Copies of the rows do not make a criterion take more columns", "[subsets]") {
  Random random(1);
  const Matrix X = random.normal(100, 30);
  const Vector y = X.col(0) + random.normal(100, 1);
  const std::vector<Index> expected = Stepwise{}.fit(X, y).columns();
  CHECK(expected.size() < 10);
  CHECK(Stepwise{}.fit(X.replicate(3, 1), Vector(y.replicate(3, 1))).columns() == expected);
  CHECK(Stepwise{}.fit(X, y, Vector::Constant(100, 2000)).columns() == expected);
  CHECK(Stepwise{}.fit(X, y, Vector::Constant(100, 20.5)).columns() == expected);
}

TEST_CASE("Tuning the size equals refitting", "[subsets]") {
  auto [X, y] = make_linear_sample({.row_count = 24, .column_count = GENERATE(6, 30)});
  X.col(2) = X.col(1) + 1e-4 * X.col(2);
  const Index folds = GENERATE(4, 24);
  CHECK(measure_tuning_error(std::vector<BestSubset>{{3}, {0}, {2}}, X, y, folds) < 1e-9);
  const auto steps =
      grid({6, 1, 3}, [](int size) { return pipeline(Standardize{}, Stepwise{size}); });
  CHECK(measure_tuning_error(steps, X, y, folds) < 1e-9);
  CHECK_ERROR(InvalidInput, "size must be",
              tune(std::vector<Stepwise>{{1}, {31}}, X, y, KFold{folds}));
}

TEST_CASE("Cross-validation shows that a subset chosen from noise has no predictive value",
          "[subsets]") {
  const Matrix X = Random(1).normal(40, 25);
  const Vector y = Random(2).normal(40, 1);
  const double variance = add_offset(y, -y.mean()).squaredNorm() / 40;
  CHECK(BestSubset{5}.fit(X, y).rss() / 40 < 0.75 * variance);
  CHECK(cross_validate(BestSubset{5}, X, y, KFold{}).error > variance);
}

}  // namespace subsets_test
