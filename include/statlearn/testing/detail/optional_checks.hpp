#pragma once

#include <cmath>
#include <limits>

#include <statlearn/testing/detail/check_fixture.hpp>

// The stricter checks that CheckOptions opts into.

namespace statlearn::detail {

template <class Y>
void check_invariances(CheckFixture<Y>& fixture) {
  const InvarianceChecks& checks = fixture.options.invariances;
  const double tolerance = fixture.options.tolerances.invariance;
  const Matrix& X = fixture.sample.X;
  const Y& y = fixture.sample.y;
  const Matrix expected = fixture.fit_and_compute(X, y, X);
  const auto expect_same_fit = [&](MessageParts subject, const Matrix& changed, double factor) {
    fixture.report.expect_close(subject, fixture.fit_and_compute(changed, y, changed),
                                expected * factor, tolerance);
  };
  if (checks.shift) expect_same_fit({"X + 1.7e9"}, X.array() + 1.7e9, 1);
  if (checks.scaling != Scaling::none) {
    for (const double scale : {1e-30, 1e30}) {
      expect_same_fit({"X * ", scale}, X * scale, std::pow(scale, checks.scaling_power));
    }
  }
  if (checks.scaling == Scaling::by_column) {
    constexpr double scales[] = {-3, 1e9, 1, 1e-9};
    Matrix scaled = X;
    for (Index j = 0; j < X.cols(); ++j) scaled.col(X.cols() - 1 - j) *= scales[j % 4];
    expect_same_fit({"a factor for each column"}, scaled, 1);
  }
  if (checks.row_order) {
    fixture.report.expect_close({"the training rows reversed"},
                                fixture.fit_and_compute(X.colwise().reverse(), y.reverse(), X),
                                expected, fixture.options.tolerances.row_order);
  }
  if constexpr (std::same_as<Y, Vector>) {
    if (!checks.response_units) return;
    fixture.report.expect_close({"1e6 y + 1e7"},
                                fixture.fit_and_compute(X, y.array() * 1e6 + 1e7, X),
                                expected.array() * 1e6 + 1e7, tolerance);
  }
}

template <class Y>
void check_size_validation(CheckFixture<Y>& fixture) {
  const Matrix& X = fixture.sample.X;
  const Y& y = fixture.sample.y;
  const auto expect_refused = [&](const Matrix& features, const Y& response, const char* message) {
    fixture.report.expect_invalid_input({"fit"}, message, [&] {
      static_cast<void>(fixture.estimator.fit(features, response, nullptr));
    });
  };
  expect_refused(Matrix(0, X.cols()), Y(), "no rows");
  expect_refused(Matrix(X.rows(), 0), y, "no columns");
  if (fixture.properties.uses_response) {
    expect_refused(X, y.head(79), "X has 80 rows but y has 79");
  }
  const auto model = fixture.fit_sample();
  for (const ModelOutput output : fixture.list_outputs()) {
    static_cast<void>(model->compute(output, Matrix(0, X.cols())));
    fixture.report.expect_invalid_input(
        {fixture.get_name(output)},
        join({"X has ", X.cols() + 3, " columns but the model was fitted on ", X.cols()}),
        [&] { static_cast<void>(model->compute(output, Matrix::Ones(2, X.cols() + 3))); });
  }
}

/// `value` is NaN or infinite.
template <class Y>
void check_value_validation(CheckFixture<Y>& fixture, double value) {
  const Y& y = fixture.sample.y;
  const Index column = fixture.sample.X.cols() / 2;
  Matrix X = fixture.sample.X;
  X(41, column) = value;
  if constexpr (std::same_as<Y, Vector>) {
    if (fixture.properties.uses_response) {
      fixture.report.expect_invalid_input({"fit with ", value, " in y"}, "y must be finite", [&] {
        static_cast<void>(fixture.estimator.fit(fixture.sample.X, X.col(column), nullptr));
      });
    }
  }
  if (is_nan(value) && fixture.options.input_validation == InputValidation::finite_or_missing) {
    if (all_finite(fixture.fit_and_compute(X, y, X))) return;
    return fixture.report.add_failure({"with NaN in X, the outputs are not all finite"});
  }
  const auto expect_refused = [&](const char* function_name, const auto& call) {
    fixture.report.expect_invalid_input({function_name, " with ", value, " in X"},
                                        join({"at row 41, column ", column}),
                                        [&] { static_cast<void>(call()); });
  };
  expect_refused("fit", [&] { return fixture.estimator.fit(X, y, nullptr); });
  const auto model = fixture.fit_sample();
  for (const ModelOutput output : fixture.list_outputs()) {
    expect_refused(fixture.get_name(output), [&] { return model->compute(output, X); });
  }
  if (fixture.properties.is_transformer) return;
  for (const Index fold_count : {Index{4}, X.rows()}) {
    expect_refused("cross_validate", [&] {
      return fixture.estimator.compute_held_out(ModelOutput::values, X, y, nullptr,
                                                {.folds = fold_count, .seed = 3});
    });
  }
}

template <class Y>
void check_input_validation(CheckFixture<Y>& fixture) {
  check_size_validation(fixture);
  for (const double value : {std::numeric_limits<double>::quiet_NaN(), infinity, -infinity}) {
    check_value_validation(fixture, value);
  }
}

template <class Y>
void check_weight_rule(CheckFixture<Y>& fixture) {
  const WeightChecks& checks = fixture.options.weights;
  if (!fixture.properties.takes_weights) {
    return fixture.report.add_failure({"the estimator has no fit(X, y, weights)"});
  }
  const double tolerance = fixture.options.tolerances.weights;
  const Matrix& X = fixture.sample.X;
  const Y& y = fixture.sample.y;
  const auto fit_weighted = [&](const Vector& weights) {
    return fixture.fit_and_compute(X, y, X, &weights);
  };
  if (checks.repeat_rows) {
    const Vector weights = make_whole_weights(X.rows());
    const std::vector<Index> rows = list_repeated_rows(weights);
    fixture.report.expect_close(
        {"whole weights against repeated rows"}, fit_weighted(weights),
        fixture.fit_and_compute(take_rows(X, rows), select_entries(y, rows), X), tolerance);
  }
  if (checks.rescaled) {
    fixture.report.expect_close({"weights of 1 / n against none"},
                                fit_weighted(Vector::Constant(X.rows(), 1.0 / X.rows())),
                                fixture.fit_and_compute(X, y, X), tolerance);
    constexpr double cycle[] = {0.5, 1.5, 0, 0.25, 1.75};  // The positive ones average exactly 1.
    Vector weights(X.rows());
    for (Index i = 0; i < X.rows(); ++i) weights[i] = cycle[i % 5];
    fixture.report.expect_close({"weights divided by 1024"}, fit_weighted(weights / 1024),
                                fit_weighted(weights), 0);
  }
}

}  // namespace statlearn::detail
