#pragma once

#include <array>

#include <statlearn/assess/detail/assessment.hpp>
#include <statlearn/protocol/detail/format_estimator.hpp>
#include <statlearn/results/tuning.hpp>

namespace statlearn::detail {

template <class = void>
Tuning make_tuning(const std::vector<Estimate>& estimates) {
  const Index count = std::ssize(estimates);
  Tuning tuning{.errors = Vector(count),
                .standard_errors = Vector(count),
                .refit_count = estimates.at(0).refit_count};
  for (Index c = 0; c < count; ++c) {
    tuning.errors[c] = estimates[c].error;
    tuning.standard_errors[c] = estimates[c].standard_error;
    if (tuning.errors[c] < tuning.errors[tuning.best]) tuning.best = c;
  }
  const double limit = tuning.errors[tuning.best] + tuning.standard_errors[tuning.best];
  for (Index c = 0; c < count; ++c) {
    if (tuning.errors[c] <= limit) tuning.within_one_se.push_back(c);
  }
  return tuning;
}

template <class E>
void name_candidates(const std::vector<E>& candidates, Tuning& tuning) {
  tuning.names.clear();
  for (const E& candidate : candidates) tuning.names.push_back(format_estimator(candidate));
}

template <class E, std::size_t Count>
void name_candidates(const std::vector<E>& candidates, std::array<Tuning, Count>& tunings) {
  for (Tuning& tuning : tunings) name_candidates(candidates, tuning);
}

/// Tunes as part of the fit that `context` belongs to, which gets the progress.
template <class Y>
Tuning tune_inside_fit(const ToolInput<Y>& input, const SplitSet& split_set, const RowLoss<Y>& loss,
                       const FitContext& context) {
  Index reported = 0;
  const Run run{.on_progress = [&](Progress progress) {
    if (progress.done == 0) context.start_progress(progress.total);
    context.advance_progress(progress.done - std::exchange(reported, progress.done));
    return true;
  }};
  return make_tuning(assess_split_set<Y>(input, split_set, {&loss, 1},
                                         {.run = run,
                                          .names_candidates = true,
                                          .apply_earlier_steps = context.apply_earlier_steps,
                                          .outer_executor = &context.executor}));
}

STATLEARN_PRECOMPILED(Tuning make_tuning<>(const std::vector<Estimate>&));
STATLEARN_PRECOMPILED(Tuning tune_inside_fit<Vector>(const ToolInput<Vector>&, const SplitSet&,
                                                     const RowLoss<Vector>&, const FitContext&));
STATLEARN_PRECOMPILED(Tuning tune_inside_fit<Labels>(const ToolInput<Labels>&, const SplitSet&,
                                                     const RowLoss<Labels>&, const FitContext&));

}  // namespace statlearn::detail
