#pragma once

#include "support/assertions.hpp"
#include "support/call_counts.hpp"

/// How a RowPredictor evaluates a model: through its own evaluators, or through a one-row Matrix.
enum class RowPath : char { allocation_free, fallback };

using BatchFunction = detail::FunctionRef<Matrix(const Matrix&)>;
using RowFunction = detail::FunctionRef<void(RowSpan, std::span<double>)>;

/// Holds one member of a new RowPredictor to the model's batch function, in results and errors.
inline void check_row_function(const char* function_name, const Matrix& X, RowPath path,
                               BatchFunction evaluate_batch, RowFunction evaluate_row) {
  CAPTURE(function_name);
  const Matrix expected = evaluate_batch(X).transpose();
  Matrix rows = X.transpose();
  Matrix actual(expected.rows(), expected.cols());
  const auto get_column = [](Matrix& values, Index i) {
    return std::span(values.data() + i * values.rows(), values.rows());
  };
  const auto evaluate = [&](Index i) { evaluate_row(get_column(rows, i), get_column(actual, i)); };

  const CallCounts before = get_call_counts();
  for (Index i = 0; i < X.rows(); ++i) evaluate(i);
  const CallCounts after = get_call_counts();
  CHECK(max_relative_error(actual, expected) < 1e-13);

  for (const double value : {not_a_number, infinity, 1e300}) {
    CAPTURE(value);
    Matrix row = X.topRows(1);
    row(0, X.cols() - 1) = value;
    CHECK(capture_error([&] { evaluate_row(detail::to_row_span(row), get_column(actual, 0)); }) ==
          capture_error([&] { evaluate_batch(row); }));
  }
  evaluate(0);  // An error leaves the workspace usable.
  CHECK(max_relative_error(actual, expected) < 1e-13);

  if (path == RowPath::fallback) return;
  CHECK(after.allocations == before.allocations);
  CHECK(after.openmp_calls == before.openmp_calls);
  CHECK_ERROR(InvalidInput, "values but the model was fitted on",
              evaluate_row(get_column(rows, 0).subspan(1), get_column(actual, 0)));
}

/// Checks every member of RowPredictor that the model supports, on the rows of X.
template <class Model>
void check_row_prediction(const Model& model, const Matrix& X,
                          RowPath path = RowPath::allocation_free) {
  // The model itself takes a std::vector as one row, unless it is a user's that needs a Matrix.
  std::vector<double> list(X.cols());
  for (Index j = 0; j < X.cols(); ++j) list[j] = X(0, j);
  const Matrix first_row = X.topRows(1);
  if constexpr (requires { model.predict(MatrixView()); }) {
    CHECK(model.predict(list) == model.predict(first_row));
  } else if constexpr (requires { model.transform(MatrixView()); }) {
    CHECK(model.transform(list) == model.transform(first_row));
  }

  RowPredictor original(model);
  RowPredictor predictor(std::move(original));
  if constexpr (detail::HasPredict<Model>) {
    check_row_function(
        "predict", X, path,
        [&](const Matrix& rows) -> Matrix { return model.predict(rows).template cast<double>(); },
        [&](RowSpan row, std::span<double> output) {
          if constexpr (detail::PredictionOf<Model>::IsVectorAtCompileTime) {
            output[0] = predictor.predict(row);
          } else {
            predictor.predict(row, output);
          }
        });
  }
  if constexpr (detail::GivesProbabilities<Model>) {
    check_row_function(
        "probabilities", X, path, [&](const Matrix& rows) { return model.probabilities(rows); },
        [&](RowSpan row, std::span<double> output) {
          predictor.compute_probabilities(row, output);
        });
  }
  if constexpr (detail::GivesDecisionValues<Model>) {
    check_row_function(
        "decision_values", X, path, [&](const Matrix& rows) { return model.decision_values(rows); },
        [&](RowSpan row, std::span<double> output) {
          predictor.compute_decision_values(row, output);
        });
  }
  if constexpr (detail::Transforms<Model>) {
    check_row_function(
        "transform", X, path, [&](const Matrix& rows) { return model.transform(rows); },
        [&](RowSpan row, std::span<double> output) { predictor.transform(row, output); });
  }
}
