#include "support/support.hpp"

namespace moments_test {

using detail::Scatter;

TEST_CASE("Moments by fold and class equal the two-pass definition", "[numerics]") {
  const Scatter kind = GENERATE(Scatter::pooled, Scatter::per_class, Scatter::diagonal);
  const Index n = GENERATE(40, 30'000);
  auto [X, y] = make_class_sample({.row_count = n, .column_count = 11});
  X = (X * 1024).array().round();  // So that the offset below is added exactly.
  const Labels codes = detail::encode_classes(y).codes;
  const Labels folds = assign_folds(n, 2);
  const Matrix shifted = add_offset(X, 1e14);
  const auto moments = detail::compute_moments_by_fold(
      {.X = detail::make_view(shifted), .codes = &codes}, {11, 3, kind}, &folds, 2)[1];
  Matrix pooled = Matrix::Zero(11, 11);
  for (int k = 0; k < 3; ++k) {
    const Matrix rows = take_rows(X, find_rows(2 * codes + folds, 2 * k + 1));
    const Matrix centred = rows.rowwise() - rows.colwise().mean();
    const Matrix scatter = centred.transpose().lazyProduct(centred);
    pooled += scatter;
    CHECK(moments.mean(k).count == rows.rows());
    CHECK(max_relative_error(add_offset(moments.mean(k).origin, -1e14) + moments.mean(k).offset,
                             rows.colwise().mean().transpose()) < 1e-13);
    if (kind == Scatter::per_class)
      CHECK(max_relative_error(detail::get_scatter_matrix(moments, k), scatter) < 1e-13);
    if (kind == Scatter::diagonal)
      CHECK(max_relative_error(moments.scatter(5, 5, k), scatter(5, 5)) < 1e-13);
  }
  if (kind != Scatter::diagonal)
    CHECK(max_relative_error(detail::get_scatter_matrix(moments, -1), pooled) < 1e-13);
}

TEST_CASE("Both factorisations whiten the columns and find the dependent ones",
          "[numerics][long]") {
  const Index p = GENERATE(5, 40, 270);
  const bool orthogonal = GENERATE(false, true);
  Matrix X = make_linear_sample({.row_count = 600, .column_count = p}).X;
  X.col(1).setConstant(0.3);
  X.col(3) = 2 * X.col(0) - X.col(2);
  const auto moments = detail::compute_moments("test", {detail::make_view(X)}, {p});
  const detail::ColumnScale scale = detail::compute_pooled_scale(moments);
  detail::CentredParts parts;
  parts.push_back({detail::make_view(X), &moments.mean()});
  const detail::ColumnBasis basis =
      orthogonal ? detail::compute_orthogonal_basis(scale, parts)
                 : detail::compute_cholesky_basis(detail::get_scatter_matrix(moments, 0), scale);
  REQUIRE(basis.rank() == p - 2);
  REQUIRE(basis.dependent.size() == 1);
  const Matrix centred = X.rowwise() - X.colwise().mean();
  const Matrix Z = centred * basis.root;
  CHECK(max_relative_error(Z.transpose() * Z, Matrix::Identity(p - 2, p - 2)) < 1e-12);
  const Matrix kept = take_rows(centred.transpose(), basis.kept).transpose();
  CHECK(max_relative_error(kept * basis.dependence, centred.col(basis.dependent[0])) < 1e-12);
  CHECK(detail::verify_dependence(basis, scale, parts));
  X(7, 3) += 1e-8;
  CHECK(!detail::verify_dependence(basis, scale, parts));
}

}  // namespace moments_test
