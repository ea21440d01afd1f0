#pragma once

#include <statlearn/tree/detail/boosting_fit.hpp>
#include <statlearn/tree/detail/shortcuts.hpp>

namespace statlearn::detail {

template <class E, class Y>
struct BoostingTraits : ViewEstimatorTraits<Y> {
  static constexpr Capabilities capabilities = tree_capabilities;

  static void validate_options(const E& options, const FitContext& context) {
    check_at_least(context.caller_name, "rounds", options.rounds, 0);
    check_fraction(context.caller_name, "learning_rate", options.learning_rate, true);
    check_at_least(context.caller_name, "max_leaves", options.max_leaves, 2);
    check_growth_options(context.caller_name, options);
    check_non_negative(context.caller_name, "lambda", options.lambda);
    check_fraction(context.caller_name, "row_fraction", options.row_fraction, true);
    check_fraction(context.caller_name, "column_fraction", options.column_fraction, true);
    check_at_least(context.caller_name, "patience", options.patience.value_or(1), 1);
    check_fraction(context.caller_name, "validation_fraction", options.validation_fraction, false);
    check_validation_splitter(context.caller_name, options);
    if constexpr (std::same_as<Y, Vector>) {
      check_fraction(context.caller_name, "quantile", options.quantile, false);
      if (options.quantile != 0.5 && options.loss != BoostingLoss::quantile) {
        fail<InvalidInput>(
            {context.caller_name, ": quantile needs .loss = BoostingLoss::quantile"});
      }
    }
  }

  static BoostingModel<Y> fit(const E& options, const DatasetView<Y>& dataset,
                              const FitContext& context) {
    return run_boosting(options, dataset.features, dataset.response, context);
  }

  static bool predict_out_of_fold(const Candidates<E>& candidates,
                                  const CrossValidationTask<Y>& task, PredictionSink<Y>& sink) {
    return ensemble_shortcut(
        candidates, &E::rounds, task, sink,
        [](const auto& model, Index rounds) { return model.count_trees_within(rounds); });
  }
};

}  // namespace statlearn::detail
