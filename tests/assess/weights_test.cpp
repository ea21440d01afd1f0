// The list in conformance_test.cpp holds every estimator to the rule for weights. These are the
// cases that need special data or options.
#include <statlearn/testing.hpp>

#include "support/support.hpp"

namespace weights_test {

using detail::list_repeated_rows;
using detail::make_whole_weights;

template <class E, class Y>
double measure_repetition_error(const E& estimator, const Matrix& X, const Y& y,
                                const Vector& weights) {
  const std::vector<Index> rows = list_repeated_rows(weights);
  return max_relative_error(
      compute_output(estimator.fit(X, y, weights), X),
      compute_output(estimator.fit(take_rows(X, rows), detail::select_entries(y, rows)), X));
}

/// A user's estimator that takes weights.
struct WeightedMean {
  struct Model {
    double value;
    [[nodiscard]] Vector predict(const Matrix& X) const {
      return Vector::Constant(X.rows(), value);
    }
  };
  [[nodiscard]] static Model fit(const Matrix& /*X*/, const Vector& y) { return {y.mean()}; }
  [[nodiscard]] static Model fit(const Matrix& /*X*/, const Vector& y, const Vector& w) {
    return {y.dot(w) / w.sum()};
  }
};

template <class E, class Y>
void check_weights(const char* name, const E& estimator, const Matrix& X, const Y& y,
                   Shortcuts shortcuts = Shortcuts::none) {
  CAPTURE(name, X.rows(), X.cols());
  const Vector whole = make_whole_weights(X.rows());
  CHECK(measure_repetition_error(estimator, X, y, whole) < 1e-9);

  for (const Vector& weights : {whole, detail::make_uneven_weights(X.rows())}) {
    for (const Index folds : {Index{4}, X.rows()}) {
      CAPTURE(folds, weights[0]);
      const Index max_refits =
          detail::is_shortcut_required(shortcuts, folds > 4) ? 0 : any_refit_count;
      CHECK(measure_shortcut_error(weighted(estimator, weights), X, y, folds, max_refits) < 1e-9);
    }
  }
}

TEST_CASE("A whole weight repeats its row, and weighted shortcuts equal refitting",
          "[weights][long]") {
  auto [X, y] = make_linear_sample();
  const auto wide = make_linear_sample({.row_count = 14, .column_count = 30});
  Matrix collinear =
      join_columns({X, X.col(0) + X.col(1), X.col(2) + 1e-5 * Random(2).normal(60, 1)});
  for (const Ridge ridge : {Ridge{0}, Ridge{3}, Ridge{1, false}}) {
    check_weights("ridge", ridge, X, y, Shortcuts::both);
    check_weights("wide", ridge, wide.X, wide.y,
                  ridge.lambda > 0 ? Shortcuts::leave_one_out : Shortcuts::none);
    check_weights("collinear", ridge, collinear, y, Shortcuts::both);
  }
  check_weights("user's", pipeline(Standardize{}, WeightedMean{}), X, y);
  check_weights("wide lasso", Lasso{0.1}, wide.X, wide.y);
  check_weights("gamma", Glm{Family::gamma, Link::log}, X, Vector(y.cwiseAbs()));
  check_weights("spline", SmoothingSpline{5}, X.col(0), Vector(y + X.col(0).cwiseAbs()));
  check_weights("loess", Loess{.robustness_iterations = 1}, X.leftCols(2), y);
  check_weights("additive", Additive{{SmoothingSpline{4}}}, X, y);
  check_weights("bases", pipeline(NaturalSpline{3}, Ridge{0}), X, y);
  check_weights("logistic lasso", ElasticNet{0.03}, X, Labels((y.array() > 1).cast<int>()));
  for (const Index folds : {4, 60}) {
    CHECK(
        measure_shortcut_error(pipeline(Standardize{}, weighted(Ridge{20}, make_whole_weights(60))),
                               X, y, folds, any_refit_count) < 1e-10);
    const auto path = grid(std::views::iota(0, 20), [](int i) { return Ridge{0.5 * i}; });
    CHECK(measure_tuning_error(weighted(path, make_whole_weights(60)), X, y, folds) < 1e-10);
  }

  const auto classes = make_class_sample({.row_count = 90});
  check_weights("shrunken", Lda{0.2, vec({0.2, 0.3, 0.5})}, classes.X, classes.y, Shortcuts::both);

  for (Index i = 0; i < 60; i += 7) X(i, i % 4) = not_a_number;
  for (const Average average : {Average::mean, Average::median}) {
    const Impute impute{average};
    CHECK(max_relative_error(
              impute.fit(X, y, make_whole_weights(60)).fills(),
              impute.fit(take_rows(X, list_repeated_rows(make_whole_weights(60)))).fills()) <
          1e-14);
  }
}

TEST_CASE("Weights keep large and badly scaled data accurate", "[weights]") {
  auto [X, y] = make_linear_sample({.row_count = 30'000});
  const Vector w = make_whole_weights(30'000);
  const LinearModel model = LeastSquares{}.fit(add_offset(X, 1e6), y, w);
  const LinearModel repeated_rows =
      LeastSquares{}.fit(take_rows(add_offset(X, 1e6), list_repeated_rows(w)),
                         detail::select_entries(y, list_repeated_rows(w)));
  CHECK(max_relative_error(model.slopes(), repeated_rows.slopes()) < 1e-12);
  CHECK(max_relative_error(model.rss(), repeated_rows.rss()) < 1e-12);
  for (const double scale : {1e-25, 1e25}) {
    CHECK(max_relative_error(LeastSquares{}.fit(X, y, w * scale).slopes(), model.slopes()) < 1e-9);
  }
  // Outlying rows of negligible weight, first in the data, must not set the origin.
  Vector tiny_weights = Vector::Ones(30'000);
  tiny_weights.head(5000).setConstant(1e-60);
  X.topRows(5000).array() += 1e13;
  CHECK(max_relative_error(get_coefficients(LeastSquares{}.fit(X, y, tiny_weights)),
                           get_coefficients(LeastSquares{}.fit(Matrix(X.bottomRows(25'000)),
                                                               Vector(y.tail(25'000))))) < 1e-11);
  CHECK(measure_shortcut_error(weighted(Ridge{0}, tiny_weights), X, y, 3) < 1e-10);
}

TEST_CASE("Hard case 5: rows of weight zero are not observations", "[weights]") {
  const Vector w = vec({1, 1, 1, 1, 1, 1, 0, 0});
  Matrix x = column({1, 2, 3, 4, 5, 6, 7, not_a_number});
  const Vector y = vec({1, 3, 2, 5, 4, 7, 100, not_a_number});
  CHECK(max_entrywise_error(get_coefficients(LeastSquares{}.fit(x, y, w)),
                            vec({1 / 15.0, 36 / 35.0})) < 1e-13);
  CHECK(Lda{}.fit(x, labels({0, 0, 1, 0, 1, 1, 2, 2}), w).classes() == labels({0, 1}));
  CHECK_ERROR(InvalidInput, "weights must be >= 0, got -1 at row 0",
              LeastSquares{}.fit(x, y, Vector(-w)));
  CHECK_ERROR(InvalidInput, "all the weights are 0", weighted(Ridge{}, Vector(0 * w)));
  CHECK_ERROR(InvalidInput, "weights has 6 entries for 8 rows", LeastSquares{}.fit(x, y, hard::u));
  CHECK_ERROR(InvalidInput, "weights has 8 entries for 6 rows",
              cross_validate(weighted(Ridge{}, w), Matrix(hard::u), hard::y, KFold{2}));
  CHECK_ERROR(InvalidInput, "weights must be finite", LeastSquares{}.fit(x, y, y));
  CHECK_ERROR(InvalidInput, "at row 7", LeastSquares{}.fit(x, y, Vector(w.reverse())));
  CHECK_ERROR(InvalidInput, "fold 0: Ridge::fit: all the weights are 0",
              cross_validate(weighted(Ridge{}, vec({1, 1, 0, 0, 0, 0})), Matrix(hard::u), hard::y,
                             KFold{3, 0, false}));
}

TEST_CASE("Relative weights are rescaled over all the rows, not by fold or by chunk", "[weights]") {
  const auto [X, y] = make_linear_sample();
  Vector weights = Vector::Constant(60, 1.5);
  weights.head(30).setConstant(0.5);
  const Vector small = weights / 64;
  const Ridge ridge{10};
  CHECK(cross_validate(weighted(ridge, small), X, y, KFold{2, 0, false})
            .predictions.tail(30)
            .isApprox(Ridge{20}.fit(X.topRows(30), y.head(30)).predict(X.bottomRows(30)), 1e-12));
  Moments moments;
  moments.add(X.topRows(30), y.head(30), small.head(30));
  moments.add(X.bottomRows(30), y.tail(30), small.tail(30));
  CHECK(max_relative_error(get_coefficients(ridge.fit(moments)),
                           get_coefficients(ridge.fit(X, y, weights))) < 1e-12);
}

TEST_CASE("A class whose weights sum to less than 2 has the spread of two observations",
          "[weights]") {
  // Class 1 has mean 10 and mean square deviation 1, so variance 2. Class 0 has variance 2 too.
  const Matrix x = column({-1, -1, 0, 1, 1, 9, 11});
  const Labels y = labels({0, 0, 0, 0, 0, 1, 1});
  const Vector w = vec({0.5, 0.5, 0, 0.5, 0.5, 0.25, 0.25});
  const Vector expected = vec({0.8, 0.2});
  const detail::PartialWeights unscaled(w);
  CHECK(max_relative_error(Qda{}.fit(x, y, unscaled).probabilities(column({5})).transpose(),
                           expected) < 1e-12);
  CHECK(max_relative_error(NaiveBayes{}.fit(x, y, unscaled).probabilities(column({5})).transpose(),
                           expected) < 1e-12);
}

TEST_CASE("A shortcut does not treat a row of weight 0 as a training row", "[weights]") {
  const Labels y = Labels::NullaryExpr(20, [](Index i) { return i >= 10 ? 1 : 0; });
  Matrix x = Vector::NullaryExpr(20, [&](Index i) { return static_cast<double>(y[i] * (i % 2)); });
  x(0) = 1;
  const Vector w = Vector::Ones(20) - Vector::Unit(20, 0);
  const auto held_out = held_out_probabilities(weighted(NaiveBayes{}, w), x, y, LeaveOneOut{});
  CHECK(held_out.probabilities(0, 0) == 0);
  CHECK(held_out.refit_count == 0);

  // Row 0 has neither of two indicators that otherwise sum to 1, so its fold alone is refitted.
  Matrix indicators = join_columns({y.cast<double>(), 10 * (1 - y.cast<double>().array())});
  indicators.row(0).setZero();
  const auto steps = weighted(pipeline(Standardize{}, Ridge{0}), w);
  for (const Index folds : {5, 20}) {
    CHECK(measure_shortcut_error(steps, indicators, make_linear_sample({.row_count = 20}).y, folds,
                                 1) < 1e-10);
  }
}

TEST_CASE("A weighted loss is a weighted mean, also inside tuned", "[weights]") {
  const auto [X, y] = make_linear_sample();
  const Vector w = make_whole_weights(60);
  const auto loss = weighted(SquaredError{}, w);
  const auto cv = cross_validate(Ridge{}, X, y, FixedFolds{assign_folds(60, 4)}, loss);
  const std::vector<Index> rows = list_repeated_rows(w);
  const double expected = mean_squared_error(detail::select_entries(y, rows),
                                             detail::select_entries(cv.predictions, rows));
  CHECK(max_relative_error(cv.error, expected) < 1e-13);
  CHECK(max_relative_error(mean_loss(y, cv.predictions, loss), expected) < 1e-13);
  double scatter = 0;
  for (int f = 0; f < 4; ++f) {
    scatter +=
        w(find_rows(assign_folds(60, 4), f)).sum() * std::pow(cv.fold_errors[f] - cv.error, 2);
  }
  CHECK(max_relative_error(cv.standard_error, std::sqrt(scatter / (3 * w.sum()))) < 1e-13);

  const auto left_out = cross_validate(Ridge{}, X, y, LeaveOneOut{}, loss);
  const auto positive_count = static_cast<double>((w.array() > 0).count());
  const double squares =
      (w.array() * (left_out.fold_errors.array() - left_out.error)).square().sum();
  CHECK(max_relative_error(left_out.standard_error,
                           std::sqrt(squares * positive_count / (positive_count - 1)) / w.sum()) <
        1e-13);

  // With fixed folds, the copies of a row stay together, so tuning on them is the same.
  const std::vector<Ridge> candidates{{0.1}, {10}, {300}};
  const auto model = tuned(candidates, FixedFolds{assign_folds(60, 4)}).fit(X, y, w);
  const auto repeated_model = tuned(candidates, FixedFolds{assign_folds(60, 4)}.subset(rows))
                                  .fit(take_rows(X, rows), detail::select_entries(y, rows));
  CHECK(max_relative_error(model.tuning().errors, repeated_model.tuning().errors) < 1e-12);
  CHECK(max_relative_error(model.predict(X), repeated_model.predict(X)) < 1e-12);
  CHECK(
      measure_shortcut_error(tuned(weighted(candidates, w), FixedFolds{assign_folds(60, 4)}, loss),
                             X, y, 3, any_refit_count) < 1e-12);
  CHECK_ERROR(InvalidInput, "no weight to the test rows of fold 1",
              cross_validate(Ridge{}, Matrix(hard::u), hard::y, KFold{3, 0, false},
                             weighted(SquaredError{}, vec({1, 1, 0, 0, 1, 1}))));
}

/// A user's transformer, which has no fit(X, y).
struct CentringStep {
  struct Model {
    Eigen::RowVectorXd means;
    [[nodiscard]] Matrix transform(const Matrix& X) const { return X.rowwise() - means; }
  };
  [[nodiscard]] static Model fit(const Matrix& X) { return {X.colwise().mean()}; }
  [[nodiscard]] static Model fit(const Matrix& X, const Vector& /*y*/, const Vector& w) {
    return {w.transpose() * X / w.sum()};
  }
};

TEST_CASE("The values in a row of weight zero affect no tool", "[weights]") {
  Random random(1);
  Matrix X = random.normal(60, 3);
  Vector y = X.col(0) + random.normal(60, 1);
  Vector w = Vector::Ones(60);
  w[0] = 0;
  y[0] = X(0, 2) = 9999;
  const auto estimator = weighted(Ridge{}, w);
  const auto loss = weighted(SquaredError{}, w);
  const auto cubic = pipeline(Polynomial{5}, Ridge{0});
  CHECK(max_relative_error(
            cross_validate(weighted(cubic, w), X, y, LeaveOneOut{}, loss).error,
            cross_validate(cubic, Matrix(X.bottomRows(59)), Vector(y.tail(59)), LeaveOneOut{})
                .error) < 1e-9);
  CHECK(permutation_test(estimator, X, y, KFold{}, {.permutations = 30}, loss)
            .null_errors.maxCoeff() < 4);
  CHECK(std::abs(permutation_importance(estimator, X, y, KFold{}, {}, loss).increases[2]) < 0.2);
  CHECK(conformal(estimator, KFold{}).fit(X, y).intervals(Matrix(X.row(1)), 0.98).upper[0] < 10);
  CHECK(max_relative_error(pipeline(CentringStep{}, Ridge{}).fit(X, y, w).first().means,
                           X.bottomRows(59).colwise().mean()) < 1e-14);

  const auto wide = make_linear_sample({.row_count = 20, .column_count = 30});
  CHECK(measure_shortcut_error(
            weighted(Ridge{}, Vector(Vector::Ones(20) + 1e12 * Vector::Unit(20, 3))), wide.X,
            wide.y, 20, 1) < 1e-7);

  // Weights by class move with it, so each shuffle is scored as a balanced error too.
  const Labels rare = (assign_folds(60, 5).array() == 0).cast<int>();
  const auto balanced = weighted(ZeroOne{}, Vector(1 + 3 * rare.cast<double>().array()));
  CHECK(
      permutation_test(Lda{}, Matrix(X.leftCols(2)), rare, KFold{}, {.permutations = 30}, balanced)
          .null_errors.mean() > 0.4);
}

}  // namespace weights_test
