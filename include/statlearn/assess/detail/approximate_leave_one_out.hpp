#pragma once

#include <statlearn/assess/detail/tool_input.hpp>
#include <statlearn/results/cross_validation.hpp>

namespace statlearn::detail {

template <class E, class Y>
consteval bool has_approximation() {
  if constexpr (DataAdapter<E>) {
    return !EstimatorTraits<E>::adapts_to_response && has_approximation<InnerEstimator<E>, Y>();
  } else {
    return AcceptsResponse<E, Y> &&
           requires(const E& estimator, const DatasetView<Y>& dataset, const FitContext& context) {
             EstimatorTraits<E>::approximate_left_out(estimator, dataset, context);
           };
  }
}

/// Fitting a pipeline's earlier steps once, on all the rows, is part of the approximation.
template <class E, class Y>
Predictions<Y> predict_approximately(const E& estimator, const DatasetView<Y>& dataset) {
  using Traits = EstimatorTraits<E>;
  Executor executor;
  const FitContext context{Traits::name, executor};
  if constexpr (DataAdapter<E>) {
    return Traits::with_inner_dataset(
        estimator, dataset, context, [&](const DatasetView<Y>& inner) {
          return predict_approximately(estimator.*Traits::inner_estimator, inner);
        });
  } else {
    Traits::validate_options(estimator, context);
    return Traits::approximate_left_out(estimator, dataset, context);
  }
}

template <class E, class Y, class L>
consteval bool require_approximation() {
  static_assert(
      has_approximation<E, Y>(),
      "approximate_leave_one_out takes Glm, Logistic, Lasso or ElasticNet with their kind of "
      "response, alone or behind steps that do not look at y; for others use cross_validate");
  if constexpr (has_approximation<E, Y>()) return require_loss<L, Y>();
  return false;
}

template <class E, class Y>
CrossValidation<Y> approximate_cross_validation(std::string_view caller_name, const E& estimator,
                                                const SampleView& X, const Y& y,
                                                const RowLoss<Y>& loss) {
  check_shape(caller_name, X, y.size());
  check_has_columns(caller_name, X);
  check_row_count(caller_name, estimator, y.size());
  CrossValidation<Y> result{.rows = make_sequence(0, y.size())};
  try {
    const Predictions<Y> predictions = predict_approximately(estimator, DatasetView<Y>{X, y});
    result.fold_errors = loss(predictions.batch(result.rows));
    result.predictions = predictions.values;
  } catch (...) {
    rethrow_with_context(join({caller_name, ": "}));
  }
  const LossMoments losses = loss.accumulate(result.fold_errors, result.rows);
  result.error = compute_checked_mean(caller_name, losses, {"any row"});
  result.standard_error = losses.standard_error();
  return result;
}

}  // namespace statlearn::detail
