#include "support/support.hpp"

namespace linear_shortcut_test {

/// Data on which a shortcut is likely to differ from refitting.
Sample<Vector> make_edge_case_sample(const std::string& kind) {
  Sample<Vector> data =
      make_linear_sample({.row_count = 40, .column_count = kind.starts_with("wide") ? 70 : 5});
  Matrix& X = data.X;
  if (kind == "offset") X = add_offset(X, 1.7e9);
  if (kind == "units") X *= vec({1e-6, 1, 1e6, 1e3, 1e-3}).asDiagonal();
  if (kind == "dependent") X.col(3) = X.col(0) + X.col(1);
  if (kind == "collinear") X.col(3) = X.col(0) + 1e-5 * X.col(3);
  if (kind == "constant") X.col(2).setConstant(0.1);
  if (kind == "singleton") X.col(2) = Vector::Unit(40, 17);
  if (kind == "outlier") X(9, 1) = 1e9;
  if (kind == "wide with a repeated row") X.row(5) = X.row(6);
  if (kind == "square") X = make_linear_sample({.row_count = 40, .column_count = 37}).X;
  return data;
}

TEST_CASE("Linear shortcuts equal refitting", "[linear][long]") {
  const std::string kind =
      GENERATE("plain", "offset", "units", "dependent", "collinear", "constant", "singleton",
               "outlier", "wide", "wide with a repeated row", "square");
  const Index folds = GENERATE(4, 40);
  CAPTURE(kind, folds);
  const auto [X, y] = make_edge_case_sample(kind);
  // A row of leverage 1 is refitted. Wide folds have no moments to share, and on wide data with a
  // repeated row every other row has leverage 1.
  const bool is_wide = kind.starts_with("wide");
  const Index extreme_rows = kind == "singleton" || kind == "outlier" ? 1 : 0;
  const Index refits = is_wide && (folds == 4 || kind != "wide") ? folds : extreme_rows;
  CHECK(measure_shortcut_error(LeastSquares{}, X, y, folds, refits) < 1e-9);
  CHECK(measure_shortcut_error(Ridge{.lambda = 0.3}, X, y, folds, refits) < 1e-9);
  if (kind != "offset")
    CHECK(measure_shortcut_error(LeastSquares{.intercept = false}, X, y, folds, refits) < 1e-9);
  CHECK(measure_shortcut_error(IndicatorRegression{}, X, Labels(y.array().round().cast<int>()),
                               folds, refits) == 0);

  std::vector<Ridge> path{{.lambda = 0}, {.lambda = 1, .intercept = kind == "offset"}};
  for (int step = 60; step >= -60; step -= 2) path.push_back({std::pow(10, step / 10.0)});
  CHECK(measure_tuning_error(path, X, y, folds, refits * (is_wide ? 16 : std::ssize(path))) < 1e-9);

  // Behind Standardize, a fold that is singular, or nearly so at the least penalty, is refitted.
  const bool is_singular = is_wide || kind == "square";
  CHECK(measure_shortcut_error(pipeline(Standardize{}, LeastSquares{}), X, y, folds,
                               is_singular ? folds : refits) < 1e-9);
  const auto standardized =
      grid(path, [](Ridge ridge) { return pipeline(Standardize{}, Ridge{ridge.lambda}); });
  const bool is_collinear = is_singular || kind == "dependent" || kind == "collinear";
  CHECK(measure_tuning_error(standardized, X, y, folds,
                             (is_collinear ? folds : refits) * std::ssize(path)) < 1e-9);
}

TEST_CASE("Linear shortcuts equal refitting over many blocks and on other splits", "[linear]") {
  const auto [X, y] = make_linear_sample({.row_count = 30'000, .column_count = 13});
  CHECK(measure_shortcut_error(LeastSquares{}, X, y, 3) < 1e-12);
  const Holdout holdout{.test_fraction = 0.3};
  const Split split = holdout.split(y)[0];
  const Vector expected = Ridge{}
                              .fit(take_rows(X, split.train), Vector(y(split.train)))
                              .predict(take_rows(X, split.test));
  CHECK(max_relative_error(cross_validate(Ridge{}, X, y, holdout).predictions, expected) < 1e-12);
}

TEST_CASE("A row of leverage one is refitted", "[linear]") {
  const Matrix X = join_columns({hard::u, column({0, 0, 0, 0, 0, 1})});
  const Vector expected = vec({2, 13.0 / 7, 3.25, 23.0 / 7, 5.5, 5.4});
  const auto result = cross_validate(LeastSquares{}, X, hard::y, LeaveOneOut{});
  CHECK(max_relative_error(result.predictions, expected) < 1e-12);
  CHECK(result.refit_count == 1);
  CHECK(max_relative_error(cross_validate(Ridge{1e-12}, X, hard::y, LeaveOneOut{}).predictions,
                           expected) < 1e-9);
}

TEST_CASE("A polynomial near the rank cut-off is refitted", "[linear]") {
  Random random(8);
  Matrix X = random.normal(50, 3);
  const Vector y = X.col(0) + random.normal(50, 1);
  const auto cubic = pipeline(Polynomial{3}, Ridge{0});
  CHECK(cross_validate(cubic, X, y, KFold{5}).refit_count == 0);
  X.col(2) = X.col(0) + 2 * X.col(1);
  X(0, 2) = GENERATE(1e6, 1e7, 99999999);
  for (const Index count : {5, 50}) {
    const Labels folds = KFold{count}.split(y).fold_of_row();
    CHECK(max_entrywise_error(cross_validate(cubic, X, y, FixedFolds{folds}).predictions,
                              predict_by_refitting(cubic, X, y, folds)) < 1e-9);
  }
}

TEST_CASE("Leave-one-out on 200,000 rows needs no hat matrix", "[linear]") {
  Matrix X(200'000, 1);
  Vector y(200'000);
  for (Index i = 0; i < y.size(); ++i) {
    X(i, 0) = static_cast<double>(i % 10);
    y[i] = X(i, 0) + (i / 10 % 2 == 0 ? -1 : 1);
  }
  CHECK(max_relative_error(get_coefficients(LeastSquares{}.fit(X, y)), vec({0, 1})) < 1e-12);
  constexpr double exact = 1.000020000358188;
  CHECK(max_relative_error(cross_validate(LeastSquares{}, X, y, LeaveOneOut{}).error, exact) <
        1e-12);
  // 200,000 refits would not end in any test run.
  const auto steps = pipeline(Standardize{}, Polynomial{.degree = 1}, LeastSquares{});
  CHECK(max_relative_error(cross_validate(steps, X, y, LeaveOneOut{}).error, exact) < 1e-12);
}

}  // namespace linear_shortcut_test
