#pragma once

#include <statlearn/tree/detail/forest_fit.hpp>
#include <statlearn/tree/detail/shortcuts.hpp>

namespace statlearn::detail {

template <class E, class Y>
struct ForestTraits : ViewEstimatorTraits<Y> {
  static constexpr Capabilities capabilities = tree_capabilities;

  static void validate_options(const E& options, const FitContext& context) {
    check_at_least(context.caller_name, "trees", options.trees, 1);
    check_at_least(context.caller_name, "features_per_split",
                   options.features_per_split.value_or(1), 1);
    check_growth_options(context.caller_name, options);
  }

  static ForestModel<Y> fit(const E& options, const DatasetView<Y>& dataset,
                            const FitContext& context) {
    return grow_forest(options, dataset.features, dataset.response, context);
  }

  static bool predict_out_of_fold(const Candidates<E>& candidates,
                                  const CrossValidationTask<Y>& task, PredictionSink<Y>& sink) {
    return ensemble_shortcut(candidates, &E::trees, task, sink,
                             [](const auto& /*model*/, Index trees) { return trees; });
  }
};

}  // namespace statlearn::detail
