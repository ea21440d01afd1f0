#pragma once

#include <statlearn/core/precompiled.hpp>
#include <statlearn/linear/detail/summarize.hpp>
#include <statlearn/stream/detail/pseudo_observations.hpp>

namespace statlearn::detail {

template <class = void>
Summary summarize_moments(const LeastSquares& estimator, const GroupMoments& moments,
                          const SummaryOptions& options) {
  if (is_robust(options))
    fail<InvalidInput>({"summary: robust standard errors need the rows, not only their moments"});
  const PseudoObservations<> rows(moments, estimator.intercept);
  check_summary_options(options, rows.rows(), rows.cols());
  Specification model = make_specification(estimator, rows, rows.y);
  if (estimator.intercept) model.shift = &rows.shift;
  model.weight_totals = moments.weight_totals;
  model.weight_totals.divide_weights(moments.get_weight_divisor());
  Summary result = run_inference(model, rows, options);
  result.leverages = result.cooks_distances = {};
  const NestingEvidence sums = result.nesting_evidence;
  result.nesting_evidence = {sums.weight_sum, sums.response_mean, sums.response_deviation};
  return result;
}

STATLEARN_PRECOMPILED(Summary summarize_moments<>(const LeastSquares&, const GroupMoments&,
                                                  const SummaryOptions&));

}  // namespace statlearn::detail
