#pragma once

#include <utility>

#include <statlearn/compose/detail/steps.hpp>
#include <statlearn/numerics/affine.hpp>
#include <statlearn/protocol/detail/diagnostics.hpp>
#include <statlearn/protocol/row_evaluator.hpp>

namespace statlearn {

class StandardizeModel;

template <class First, class Rest, class Y>
class PipelineModel;

namespace detail {

template <class T>
inline constexpr bool is_pipeline_model = false;

template <class First, class Rest, class Y>
inline constexpr bool is_pipeline_model<PipelineModel<First, Rest, Y>> = true;

/// A pipeline's model, or a type-erased one, which may be a pipeline's.
template <class T>
inline constexpr bool has_last_input = is_pipeline_model<T>;

}  // namespace detail

/// A fitted pipeline: its first step's model, and that of the rest.
template <class First, class Rest, class Y>
class PipelineModel {
  using FirstModel = detail::StepModel<First, Y>;
  using RestModel = detail::StepModel<Rest, Y>;

 public:
  PipelineModel(FirstModel first, RestModel rest)
      : first_(std::move(first)), rest_(std::move(rest)) {}

  template <class Model = RestModel>
  [[nodiscard]] detail::PredictionOf<Model> predict(const Features auto& X) const {
    return apply_rest<detail::PredictionOf<Model>>(X,
                                                   [&](const auto& Z) { return rest_.predict(Z); });
  }

  [[nodiscard]] Matrix probabilities(const Features auto& X) const
    requires detail::GivesProbabilities<RestModel>
  {
    return apply_rest<Matrix>(X, [&](const auto& Z) { return rest_.probabilities(Z); });
  }

  [[nodiscard]] Matrix decision_values(const Features auto& X) const
    requires detail::GivesDecisionValues<RestModel>
  {
    return apply_rest<Matrix>(X, [&](const auto& Z) { return rest_.decision_values(Z); });
  }

  [[nodiscard]] bool has_probabilities() const { return detail::has_probabilities(rest_); }
  [[nodiscard]] bool has_decision_values() const { return detail::has_decision_values(rest_); }

  [[nodiscard]] Labels classes() const
    requires requires(const RestModel& model) { model.classes(); }
  {
    return rest_.classes();
  }

  /// For a pipeline that ends in a transformer.
  [[nodiscard]] Matrix transform(const Features auto& X) const
    requires detail::Transforms<RestModel>
  {
    return apply_rest<Matrix>(X, [&](const auto& Z) { return rest_.transform(Z); });
  }

  /// Empty if one of the steps does not describe its columns.
  [[nodiscard]] Columns describe_columns(std::span<const ColumnMetadata> input) const
    requires detail::Transforms<RestModel>
  {
    const Columns middle = detail::describe_columns(first_, input);
    return middle.empty() ? Columns() : detail::describe_columns(rest_, middle);
  }

  /// Those of the last step, unless an earlier one was fitted to the response.
  [[nodiscard]] double degrees_of_freedom() const
    requires detail::Unsupervised<First> && detail::HasFreedom<RestModel>
  {
    return detail::get_degrees_of_freedom(rest_);
  }

  /// For a last step that has a likelihood of its own.
  [[nodiscard]] double log_likelihood() const
    requires requires(const RestModel& model) { model.log_likelihood(); }
  {
    return rest_.log_likelihood();
  }

  [[nodiscard]] double parameter_count() const
    requires detail::Unsupervised<First> &&
             requires(const RestModel& model) { model.parameter_count(); }
  {
    return rest_.parameter_count();
  }

  /// Behind Standardize, a linear model's slopes in the units of the X that the pipeline takes.
  [[nodiscard]] auto slopes() const
    requires std::same_as<FirstModel, StandardizeModel> &&
             requires(const RestModel& model) { model.slopes(); }
  {
    auto result = rest_.slopes().eval();
    for (Index j = 0; j < result.rows(); ++j) result.row(j) /= first_.scales()[j];
    return result;
  }

  /// The intercept that goes with them, or with one column of them.
  [[nodiscard]] double intercept(std::integral auto... column) const
    requires std::same_as<FirstModel, StandardizeModel> && requires(const RestModel& model) {
      { model.intercept(column...) } -> std::same_as<double>;
    }
  {
    return rest_.intercept(column...) - slopes().col((0 + ... + column)).dot(first_.means());
  }

  [[nodiscard]] const FirstModel& first() const { return first_; }
  [[nodiscard]] const RestModel& rest() const { return rest_; }

  /// The model of the last step. It works on transformed columns.
  [[nodiscard]] const auto& last() const {
    if constexpr (detail::is_pipeline_model<RestModel>) {
      return rest_.last();
    } else {
      return rest_;
    }
  }

  /// Those columns.
  [[nodiscard]] Matrix last_input(const Features auto& X) const {
    if constexpr (detail::has_last_input<RestModel>) {
      return rest_.last_input(detail::apply_step<First>(first_, X));
    } else {
      return detail::apply_step<First>(first_, X);
    }
  }

  [[nodiscard]] PipelineModel translated(const detail::Shift& shift) const {
    return {first_.translated({shift.x}), rest_.translated({{}, shift.y})};
  }

  static constexpr const char* saved_name = "PipelineModel";
  static auto fields(auto visit) {
    return visit("first", &PipelineModel::first_, "rest", &PipelineModel::rest_);
  }

 private:
  /// Returns use(Z), where Z is the output of the first step, with the row indices of X.
  template <class Result, Features T, class Use>
  [[nodiscard]] Result apply_rest(const T& X, const Use& use) const {
    const Matrix Z = detail::apply_step<First>(first_, X);
    if constexpr (detail::UsesViews<Rest> && detail::View<T>) {
      return use(SampleView(X).with_columns(detail::make_view(Z)));
    } else {
      return use(Z);
    }
  }

  FirstModel first_;
  RestModel rest_;
};

template <class First, class Rest, class Y>
class RowEvaluator<PipelineModel<First, Rest, Y>> {
  using RestEvaluator = RowEvaluator<detail::StepModel<Rest, Y>>;

 public:
  explicit RowEvaluator(const PipelineModel<First, Rest, Y>& model)
      : first_(model.first()), rest_(model.rest()) {}

  [[nodiscard]] Index get_input_count() const { return first_.get_input_count(); }

  [[nodiscard]] Index get_output_count() const
    requires requires(const RestEvaluator& rest) { rest.get_output_count(); }
  {
    return rest_.get_output_count();
  }

  [[nodiscard]] auto predict(RowSpan row)
    requires requires(RestEvaluator& rest) { rest.predict(row); }
  {
    return rest_.predict(apply_first(row));
  }

  [[nodiscard]] RowSpan predict_responses(RowSpan row)
    requires requires(RestEvaluator& rest) { rest.predict_responses(row); }
  {
    return rest_.predict_responses(apply_first(row));
  }

  [[nodiscard]] RowSpan compute_probabilities(RowSpan row)
    requires requires(RestEvaluator& rest) { rest.compute_probabilities(row); }
  {
    return rest_.compute_probabilities(apply_first(row));
  }

  [[nodiscard]] RowSpan compute_decision_values(RowSpan row)
    requires requires(RestEvaluator& rest) { rest.compute_decision_values(row); }
  {
    return rest_.compute_decision_values(apply_first(row));
  }

  [[nodiscard]] RowSpan transform(RowSpan row)
    requires requires(RestEvaluator& rest) { rest.transform(row); }
  {
    return rest_.transform(apply_first(row));
  }

 private:
  RowSpan apply_first(RowSpan row) {
    const RowSpan output = first_.transform(row);
    detail::check_row_length("pipeline", std::ssize(output), rest_.get_input_count());
    return output;
  }

  RowEvaluator<detail::StepModel<First, Y>> first_;
  RestEvaluator rest_;
};

}  // namespace statlearn
