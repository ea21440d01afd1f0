#include "support/support.hpp"

namespace conformal_test {

/// How far the intervals are from their definition, with a refit for each split.
template <class E, class S>
double definition_gap(const E& estimator, const Matrix& X, const Vector& y, const S& splitter,
                      double level) {
  const Matrix queries = X.topRows(9) + 0.5 * X.middleRows(1, 9) - 0.5 * X.middleRows(2, 9);
  std::vector<std::vector<double>> ends(2 * queries.rows());
  for (Split split : splitter.split(y)) {
    const double* weights = detail::find_fit_weights(estimator);
    std::erase_if(split.test, [&](Index row) { return weights != nullptr && weights[row] == 0; });
    const auto model = detail::select_rows(estimator, split.train)
                           .fit(take_rows(X, split.train), Vector(y(split.train)));
    const Vector predictions = model.predict(queries);
    for (const double residual : Vector(model.predict(take_rows(X, split.test)) - y(split.test))) {
      for (Index q = 0; q < predictions.size(); ++q) {
        ends[2 * q].push_back(predictions[q] - std::abs(residual));
        ends[2 * q + 1].push_back(predictions[q] + std::abs(residual));
      }
    }
  }
  const Index n = std::ssize(ends[0]);
  const auto rank = static_cast<Index>(std::ceil(level * static_cast<double>(n + 1)));
  Matrix expected(queries.rows(), 2);
  for (Index e = 0; e < std::ssize(ends); ++e) {
    std::sort(ends[e].begin(), ends[e].end());
    expected(e / 2, e % 2) = ends[e][e % 2 == 0 ? n - rank : rank - 1];
  }
  const PredictionIntervals got =
      conformal(estimator, splitter).fit(X, y).intervals(queries, level);
  return max_relative_error(join_columns({got.lower, got.upper}), expected);
}

TEST_CASE("Split conformal, CV+ and jackknife+ equal their definitions", "[compose][long]") {
  const auto [X, y] = make_linear_sample({.row_count = 200});
  const double level = GENERATE(0.51, 0.9, 0.995);
  const Vector weights = (3 * Random(1).uniform(200, 1)).array().floor();
  Matrix awkward = join_columns({add_offset(X, 1e6), Vector::Unit(200, 3), X.col(0) - X.col(1)});
  awkward.col(5) = awkward.col(0) - awkward.col(1);
  const auto wide = make_linear_sample({.row_count = 200, .column_count = level == 0.9 ? 210 : 4});
  for (const Index count : {5, 200}) {
    CAPTURE(level, count);
    const FixedFolds folds{assign_folds(200, count)};
    for (const Ridge ridge : {Ridge{0}, Ridge{30}, Ridge{1, false}}) {
      CHECK(definition_gap(ridge, X, y, folds, level) < 1e-11);
      CHECK(definition_gap(pipeline(Standardize{}, ridge), X, y, folds, level) < 1e-11);
    }
    CHECK(definition_gap(Ridge{0}, awkward, y, folds, level) < 1e-8);
    if (count == 5) CHECK(definition_gap(Ridge{5}, wide.X, wide.y, folds, level) < 1e-10);
    CHECK(definition_gap(weighted(Ridge{}, weights), X, y, folds, std::min(level, 0.99)) < 1e-11);
    CHECK(definition_gap(pipeline(Polynomial{3}, Ridge{0}), X, y, folds, level) < 1e-10);
    CHECK(definition_gap(UserLine{}, X, y, folds, level) < 1e-13);
    CHECK(definition_gap(KnnRegressor{1}, X, Vector(y.array().round()), folds, level) == 0);
  }
  CHECK(definition_gap(UserLine{}, X, y, Holdout{0.5}, 0.9) < 1e-13);
}

TEST_CASE("Linear jackknife+ keeps no model per row", "[compose]") {
  const auto [X, y] = make_linear_sample({.row_count = 100'000});
  const auto model = conformal(pipeline(Polynomial{2}, Ridge{0}), LeaveOneOut{}).fit(X, y);
  CHECK(std::abs(model.intervals(Matrix(X.topRows(3000)), 0.9).coverage(y.head(3000)) - 0.9) <
        0.02);
  CHECK_ERROR(InvalidInput, "keeping 100000 models of 100000 x 4 values",
              conformal(UserLine{}, LeaveOneOut{}).fit(X, y));
}

TEST_CASE("Prediction sets equal their definition", "[compose]") {
  const auto [X, y] = make_class_sample();
  const FixedFolds folds{assign_folds(60, 4)};
  const PredictionSets sets = conformal(Lda{}, folds).fit(X, y).sets(X, 0.9);
  const Vector true_class_probabilities = predict_by_refitting(Lda{}, X, y, folds.fold_of_row);
  Eigen::ArrayXXi better = Eigen::ArrayXXi::Zero(60, 3);
  for (const Split& split : folds.split(y)) {
    const Matrix probabilities =
        Lda{}.fit(take_rows(X, split.train), Labels(y(split.train))).probabilities(X);
    for (const Index i : split.test)
      better += (true_class_probabilities[i] > probabilities.array() * (1 + 1e-12)).cast<int>();
  }
  CHECK(((better < 55) == sets.contains.array()).all());
  CHECK((sets.contains.count() > 60 && sets.contains.count() < 150));
}

TEST_CASE("Conformal requests that cannot be met", "[compose]") {
  const auto [X, y] = make_linear_sample();
  const auto model = conformal(UserLine{}, Holdout{}).fit(X, y);
  CHECK_ERROR(InvalidInput, "level 0.95 needs at least 19 held-out rows, but there are 15",
              model.intervals(X));
  CHECK_ERROR(InvalidInput, "level must be above 0 and below 1", model.intervals(X, 1));
  CHECK_ERROR(InvalidInput, "hold out no row twice",
              conformal(UserLine{}, repeated(KFold{}, 2)).fit(X, y));
  Matrix broken = X.replicate(40, 1);
  broken(2000, 0) = not_a_number;
  CHECK_ERROR(FitError, "prediction at row 2000 is NaN", model.intervals(broken, 0.9));
}

TEST_CASE("Conformal prediction counts groups, and refuses time", "[compose]") {
  // Every fit predicts 0, so the scores are |y|: g + 1 in group g, but four values in the last.
  const Matrix X = Matrix::Zero(12, 1);
  const Vector y = vec({1, 1, 1, 1, 1, 2, 3, 3, 0.5, 4, 5, 6});
  const Labels groups = labels({0, 0, 0, 0, 0, 1, 2, 2, 3, 3, 3, 3});
  const auto model = conformal(Ridge{1, false}, GroupKFold{groups, 2}).fit(X, y);
  // With equal weight for each group, the quantiles at 1/4, 2/4, 3/4 and 1 are 1, 2, 3 and 6.
  CHECK(model.intervals(X.topRows(1), 0.4).upper[0] == 2);
  CHECK(model.intervals(X.topRows(1), 0.6).upper[0] == 3);
  CHECK(model.intervals(X.topRows(1), 0.8).upper[0] == 6);
  CHECK_ERROR(InvalidInput, "needs at least 19 held-out rows, but there are 4 (with GroupKFold",
              model.intervals(X, 0.95));
  CHECK_ERROR(InvalidInput, "not exchangeable", conformal(Ridge{}, TimeSeriesSplit{}).fit(X, y));
}

}  // namespace conformal_test
