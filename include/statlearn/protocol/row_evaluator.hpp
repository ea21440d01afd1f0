#pragma once

#include <algorithm>
#include <concepts>
#include <span>
#include <string_view>

#include <statlearn/core/concepts.hpp>
#include <statlearn/core/errors.hpp>
#include <statlearn/data/sample_view.hpp>
#include <statlearn/protocol/prediction_batch.hpp>

namespace statlearn {

/// One row of inputs or of outputs.
using RowSpan = std::span<const double>;

/// The column count of a model that does not state it.
inline constexpr Index unknown_column_count = -1;

namespace detail {

/// The row as a matrix, for the routines and checks of batch prediction.
inline SampleView view_row(RowSpan row) {
  return SampleView({.values = row.data(),
                     .row_count = 1,
                     .column_count = std::ssize(row),
                     .row_stride = std::ssize(row),
                     .column_stride = 1});
}

/// Call before passing an evaluator a row whose length is not known to be right.
inline void check_row_length(std::string_view caller_name, Index length, Index input_count) {
  if (length == input_count || input_count == unknown_column_count) return;
  fail<InvalidInput>({caller_name, ": row has ", length, " values but the model was fitted on ",
                      input_count, " columns"});
}

/// Call before indexing the probabilities of a model that may be the user's.
inline void check_probability_count(RowSpan probabilities, Index class_count) {
  if (std::ssize(probabilities) != class_count)
    check_probabilities(Matrix(1, std::ssize(probabilities)), 1, class_count);
}

/// The values of a matrix with one row.
inline RowSpan to_row_span(const Matrix& row) {
  return {row.data(), static_cast<std::size_t>(row.size())};
}

}  // namespace detail

/// Evaluates a model on one row at a time, in a workspace that it owns. It refers to the model,
/// which must outlive it and stay at its address. It is movable, and serves one thread at a time.
///
/// This primary template calls the model with a one-row Matrix, so it allocates. A specialisation
/// has the constructor, get_input_count, and whichever other members its model supports. After
/// construction it neither allocates nor calls OpenMP. In every member:
///   - the caller has checked the length of `row`, unless get_input_count() is unknown;
///   - the evaluator checks the values in `row`, as its model does;
///   - a returned span points into the workspace, and is valid until the next call.
///
/// The library specialises it in each model's header, as
/// `template <std::same_as<LinearModel> Model> class RowEvaluator<Model>`. That is compiled only
/// where it is used, and does not match a derived class, which may predict differently.
template <class Model>
class RowEvaluator {
 public:
  explicit RowEvaluator(const Model& model) : model_(&model) {}

  [[nodiscard]] Index get_input_count() const { return unknown_column_count; }

  /// A double, or an int for a class label.
  [[nodiscard]] auto predict(RowSpan row)
    requires detail::HasPredict<Model>
  {
    const detail::PredictionOf<Model> values = model_->predict(copy_input(row));
    detail::check_count("predict", values.size(), 1);
    using Scalar = typename detail::ResponseOf<detail::PredictionOf<Model>>::Scalar;
    return static_cast<Scalar>(values(0, 0));
  }

  /// For a model of several responses: a value for each.
  [[nodiscard]] RowSpan predict_responses(RowSpan row)
    requires detail::Predicts<Model, Vector>
  {
    return copy_output("predict", model_->predict(copy_input(row)));
  }

  /// A value for each of the model's classes().
  [[nodiscard]] RowSpan compute_probabilities(RowSpan row)
    requires requires(const Model& model, const Matrix& X) { model.probabilities(X); }
  {
    const RowSpan values = copy_output("probabilities", model_->probabilities(copy_input(row)));
    if constexpr (detail::GivesProbabilities<Model>)
      detail::check_probabilities(output_, 1, model_->classes().size());
    return values;
  }

  /// A value for each class, or one value for two classes.
  [[nodiscard]] RowSpan compute_decision_values(RowSpan row)
    requires detail::GivesDecisionValues<Model>
  {
    return copy_output("decision_values", model_->decision_values(copy_input(row)));
  }

  /// The length of the result of transform.
  [[nodiscard]] Index get_output_count() const
    requires detail::Transforms<Model>
  {
    return unknown_column_count;
  }

  [[nodiscard]] RowSpan transform(RowSpan row)
    requires detail::Transforms<Model>
  {
    return copy_output("transform", model_->transform(copy_input(row)));
  }

 private:
  const Matrix& copy_input(RowSpan row) {
    input_.resize(1, std::ssize(row));
    std::copy(row.begin(), row.end(), input_.data());
    return input_;
  }

  template <class Values>
  RowSpan copy_output(const char* function_name, const Values& values) {
    output_ = values.template cast<double>();
    detail::check_count(function_name, output_.rows(), 1);
    return detail::to_row_span(output_);
  }

  const Model* model_;
  Matrix input_;
  Matrix output_;
};

}  // namespace statlearn
