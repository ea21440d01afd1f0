#pragma once

#include <algorithm>
#include <limits>

#include <statlearn/assess/detail/assessment.hpp>
#include <statlearn/compose/detail/inner_splits.hpp>
#include <statlearn/metrics/losses.hpp>

namespace statlearn::detail {

/// Held-out predictions of one candidate inside a fit, through its shortcut if it has one. With
/// times each is made from earlier rows, and the earliest rows get NaN.
template <class = void>
Vector predict_on_inner_folds(const ToolInput<Vector>& input, const KFold& splitter,
                              const FitContext& context) {
  const SampleView& X = input.X;
  Vector predictions(X.rows());
  std::fill_n(predictions.data(), X.rows(), std::numeric_limits<double>::quiet_NaN());
  if (X.rows() < 2) return predictions;
  const auto store = [&](Index /*repeat*/, const PredictionBatch<Vector>& batch,
                         const Vector& /*losses*/) {
    for (Index i = 0; i < std::ssize(batch.rows); ++i)
      predictions[batch.rows[i]] = batch.predictions[i];
  };
  const RowLoss<Vector> loss(input.caller_name, AbsoluteError{}, input.y);
  const Run run;
  const auto predict = [&](const SplitSet& split_set) {
    assess_split_set<Vector>(input, split_set, {&loss, 1},
                             {.run = run,
                              .observe = store,
                              .apply_earlier_steps = context.apply_earlier_steps,
                              .outer_executor = &context.executor});
  };
  const DatasetView<Vector> dataset{X, input.y};
  if (X.source_times != nullptr) {
    const Index time_count = find_time_units(get_row_structure(X).times).count;
    const TimeSeriesSplit forward{std::clamp<Index>(time_count - 1, 1, splitter.folds)};
    with_inner_splits(input.caller_name, forward, dataset, predict);
  } else {
    with_inner_splits(input.caller_name, limit_fold_count(splitter, X.rows()), dataset, predict);
  }
  return predictions;
}

STATLEARN_PRECOMPILED(Vector predict_on_inner_folds<>(const ToolInput<Vector>&, const KFold&,
                                                      const FitContext&));

}  // namespace statlearn::detail
