#pragma once

#include <optional>
#include <utility>

#include <statlearn/compose/detail/pipeline_shortcut.hpp>
#include <statlearn/compose/pipeline_model.hpp>
#include <statlearn/numerics/linear_folds.hpp>
#include <statlearn/protocol/detail/diagnostics.hpp>
#include <statlearn/protocol/out_of_fold.hpp>

namespace statlearn {

/// A transformer, and then an estimator or a further pipeline. It is itself an estimator, so every
/// step is refitted inside every fold.
template <class First, class Rest>
struct Pipeline {
  First first;
  Rest rest;

  /// Takes (X, y), (X, y, weights) or (moments), and then optionally a Run.
  template <class... Data>
  [[nodiscard]] auto fit(const Data&... data) const -> FitResult<Pipeline, Data...> {
    return fit_estimator(*this, data...);
  }
};

template <class First, class Rest>
struct EstimatorTraits<Pipeline<First, Rest>> : ViewEstimatorTraits<> {
  using Estimator = Pipeline<First, Rest>;

  static constexpr std::string_view name = "pipeline";

  /// The last step must take weights. Each transformer that can gets them too.
  static constexpr Capabilities capabilities{
      .weights = detail::capabilities_of<Rest>.weights,
      .moments = detail::capabilities_of<First>.moments && detail::capabilities_of<Rest>.moments,
      .shortcut = detail::any_task};

  template <class Y>
  static constexpr bool accepts_response = requires {
    requires !std::same_as<Y, NoResponse> && detail::FitsAsStep<First, Y> &&
                 detail::FitsAsStep<Rest, Y> && detail::Fits<Rest, Y>;
  };

  static void visit_children(auto& steps, auto visitor) {
    visitor(steps.first);
    visitor(steps.rest);
  }

  static auto map_estimators(const Estimator& steps, auto map) {
    return Pipeline<decltype(map(steps.first)), decltype(map(steps.rest))>{map(steps.first),
                                                                           map(steps.rest)};
  }

  template <class Y>
  static PipelineModel<First, Rest, Y> fit(const Estimator& steps, const DatasetView<Y>& dataset,
                                           const FitContext& context) {
    const auto fit_rest = [&](auto& first_model, const DatasetView<Y>& output) {
      const auto apply_steps = detail::chain_steps<First>(first_model, context);
      FitContext rest_context = context;
      rest_context.apply_earlier_steps = apply_steps;
      auto rest_model = detail::fit_step(steps.rest, output, rest_context);
      return PipelineModel<First, Rest, Y>(std::move(first_model), std::move(rest_model));
    };
    return detail::with_step_output(steps.first, dataset, context, fit_rest);
  }

  /// For a pipeline that is itself a step, and has a cross-fitted one.
  template <class Y>
    requires detail::Transforms<detail::StepModel<Rest, Y>> &&
             (detail::CrossFits<First, Y> || detail::CrossFits<Rest, Y>)
  static std::pair<PipelineModel<First, Rest, Y>, Matrix> fit_transform(
      const Estimator& steps, const DatasetView<Y>& dataset, const FitContext& context) {
    const auto fit_rest = [&](auto& first_model, const DatasetView<Y>& output) {
      auto [rest_model, values] = detail::fit_and_apply_step(steps.rest, output, context);
      return std::pair(PipelineModel<First, Rest, Y>(std::move(first_model), std::move(rest_model)),
                       std::move(values));
    };
    return detail::with_step_output(steps.first, dataset, context, fit_rest);
  }

  template <class Y>
  static bool predict_out_of_fold(const Candidates<Estimator>& candidates,
                                  const CrossValidationTask<Y>& task, PredictionSink<Y>& sink) {
    return detail::predict_pipelines_out_of_fold(candidates, task, sink);
  }

  template <class Model>
    requires detail::DeferrableStep<First> && detail::HasLinearFolds<Rest>
  static std::optional<detail::LinearFolds> fit_linear_folds(const Estimator& steps,
                                                             const Model& model,
                                                             CrossValidationTask<Vector> task) {
    const auto deferred = EstimatorTraits<First>::defer_step(steps.first, task.features,
                                                             task.splits, task.pending_transform);
    if (!deferred || !deferred->inexact_splits.empty()) return {};
    const detail::StepOutput output = detail::make_step_output<First>(
        model.first(), task.features, model.first().transform(task.features));
    task.features = output.get_view(task.features);
    task.pending_transform = deferred->pending_transform;
    return EstimatorTraits<Rest>::fit_linear_folds(steps.rest, model.rest(), task);
  }

  static constexpr auto inner_estimator = &Estimator::rest;
  static constexpr bool adapts_to_response = !detail::Unsupervised<First>;
  static const auto& get_inner_model(const auto& model) { return model.rest(); }

  template <class Y, class Use>
  static auto with_inner_dataset(const Estimator& steps, const DatasetView<Y>& dataset,
                                 const FitContext& context, const Use& use) {
    return detail::with_step_output(
        steps.first, dataset, context,
        [&](const auto& /*model*/, const DatasetView<Y>& output) { return use(output); });
  }

  static std::string format_with(const Estimator& steps, auto format) {
    // A pipeline in the last position continues this one, also if its type is erased.
    const std::string rest = format(steps.rest);
    const std::string start = "pipeline(";
    return start + format(steps.first) + ", " +
           (rest.starts_with(start) ? rest.substr(start.size()) : rest + ")");
  }
};

/// pipeline(transformers..., estimator).
template <class First, class Second, class... Later>
[[nodiscard]] auto pipeline(First first, Second second, Later... later) {
  static_assert(Transformer<First>,
                "every step but the last needs a const member fit(X) or fit(X, y) whose model has "
                "transform(X)");
  if constexpr (sizeof...(Later) == 0) {
    return Pipeline<First, Second>{std::move(first), std::move(second)};
  } else {
    return pipeline(std::move(first), pipeline(std::move(second), std::move(later)...));
  }
}

}  // namespace statlearn
