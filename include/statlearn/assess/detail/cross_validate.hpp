#pragma once

#include <statlearn/assess/detail/assessment.hpp>
#include <statlearn/assess/detail/prediction_index.hpp>
#include <statlearn/assess/detail/row_dependence.hpp>
#include <statlearn/results/cross_validation.hpp>

namespace statlearn::detail {

/// Fills in `result`. If set, options.observe is called with each batch too.
template <class Y>
void collect_predictions(const ToolInput<Y>& input, const SplitSet& split_set,
                         const PredictionIndex& index, const RowLoss<Y>& loss,
                         AssessmentOptions<Y> options, CrossValidation<Y>& result) {
  result.rows = index.get_rows();
  result.predictions.resize(split_set.test_row_count);
  result.fold_errors.resize(split_set.split_count);
  prefer_huge_pages(result.predictions.data(), split_set.test_row_count);
  prefer_huge_pages(result.fold_errors.data(), split_set.split_count);
  const auto observe = options.observe;
  const auto store_batch = [&](Index repeat, const PredictionBatch<Y>& batch,
                               const Vector& losses) {
    index.store(repeat, batch.split, batch.rows, batch.predictions, result.predictions.data());
    if (observe) observe(repeat, batch, losses);
    const SplitRange& splits = split_set.repeats[repeat];
    for (Index i = 0; splits.is_leave_one_out() && i < losses.size(); ++i) {
      result.fold_errors[index.get_first_split(repeat) + (*splits.fold_of_row)[batch.rows[i]]] =
          losses[i];
    }
  };
  options.observe = store_batch;
  const Estimate estimate = assess_split_set<Y>(input, split_set, {&loss, 1}, options)[0];
  result.error = estimate.error;
  result.standard_error = estimate.standard_error;
  result.refit_count = estimate.refit_count;
  if (std::ssize(estimate.fold_errors) == split_set.split_count) {
    std::copy_n(estimate.fold_errors.data(), split_set.split_count, result.fold_errors.data());
  }
}

template <class Y>
CrossValidation<Y> run_cross_validation(const ToolInput<Y>& input, const SplitSet& split_set,
                                        const RowLoss<Y>& loss, const Run& run) {
  CrossValidation<Y> result;
  const PredictionIndex index(input.caller_name, split_set, input.y.size());
  collect_predictions<Y>(input, split_set, index, loss, {run}, result);
  return result;
}

template <class = void>
HeldOutProbabilities compute_held_out_probabilities(const ToolInput<Labels>& input,
                                                    const SplitSet& split_set,
                                                    const RowDependence& dependence,
                                                    const RowLoss<Labels>& loss, const Run& run) {
  HeldOutProbabilities result;
  result.classes = encode_classes(input.y).classes;
  result.data_rows = input.y.size();
  const PredictionIndex index(input.caller_name, split_set, result.data_rows);
  result.folds.resize(split_set.test_row_count);
  for (Index e = 0; e < split_set.test_row_count; ++e) result.folds[e] = index.get_split_index(e);
  result.clusters = find_row_clusters(dependence, split_set, result.data_rows).cluster_of_row;
  result.probabilities = allocate_matrix(input.caller_name, "the probabilities",
                                         split_set.test_row_count, result.classes.size());
  result.probabilities.setZero();
  const auto store_probabilities = [&](Index repeat, const PredictionBatch<Labels>& batch,
                                       const Vector& /*losses*/) {
    for (Index k = 0; k < batch.classes->size(); ++k) {
      const double* column = &(*batch.probabilities)(0, k);
      check_each_finite("probability", column, std::ssize(batch.rows),
                        [&](Index i) { return batch.rows[i]; });
      const Index class_index = find_class_index(result.classes, (*batch.classes)[k]);
      if (class_index < 0) continue;
      index.store(repeat, batch.split, batch.rows, column, &result.probabilities(0, class_index));
    }
  };
  collect_predictions<Labels>(
      input, split_set, index, loss,
      {.run = run, .needs_probabilities = true, .observe = store_probabilities}, result);
  return result;
}

STATLEARN_PRECOMPILED(CrossValidation<Vector> run_cross_validation<Vector>(
    const ToolInput<Vector>&, const SplitSet&, const RowLoss<Vector>&, const Run&));
STATLEARN_PRECOMPILED(CrossValidation<Labels> run_cross_validation<Labels>(
    const ToolInput<Labels>&, const SplitSet&, const RowLoss<Labels>&, const Run&));
STATLEARN_PRECOMPILED(HeldOutProbabilities compute_held_out_probabilities<>(
    const ToolInput<Labels>&, const SplitSet&, const RowDependence&, const RowLoss<Labels>&,
    const Run&));

}  // namespace statlearn::detail
