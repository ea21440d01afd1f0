#pragma once

#include <statlearn/assess/detail/split_set.hpp>
#include <statlearn/assess/detail/tool_input.hpp>
#include <statlearn/core/run.hpp>

// What the tools share: from candidates, data and splits to losses.

namespace statlearn::detail {

/// One candidate's estimate of prediction error.
struct Estimate {
  double error = 0;
  double standard_error = 0;
  std::vector<double> fold_errors = {};  ///< Under leave-one-out, one for all the folds.
  Index refit_count = 0;                 ///< Of the whole assessment, over all candidates.
};

/// Pools the loss moments of folds, one repeat at a time.
class FoldPool {
 public:
  /// standard_error^2 = sum of n_f (e_f - error)^2 / (n (F - 1)) over the F folds of a repeat. With
  /// one set of moments, which means one split or a fold for each row, it is taken over rows.
  void add_repeat(std::string_view caller_name, Index folds,
                  FunctionRef<LossMoments(Index)> get_moments) {
    RunningMoments between;
    for (Index f = 0; f < folds; ++f) {
      const LossMoments fold = get_moments(f);
      fold_errors_.push_back(
          compute_checked_mean(caller_name, fold, {"the test rows of fold ", f}));
      between.merge({.count = fold.weight, .sum = fold.sum});
      total_.merge(fold);
    }
    variance_ += folds > 1 ? between.scatter / (between.count * static_cast<double>(folds - 1))
                           : square(get_moments(0).standard_error());
    repeat_count_ += 1;
  }

  /// Repeats share their rows, so their variances are averaged and not divided by their number.
  [[nodiscard]] Estimate get_estimate(std::string_view caller_name) const {
    return {compute_checked_mean(caller_name, total_, {"any test row"}),
            std::sqrt(variance_ / repeat_count_), fold_errors_};
  }

 private:
  LossMoments total_;
  double variance_ = 0;
  double repeat_count_ = 0;
  std::vector<double> fold_errors_;
};

template <class Y>
struct AssessmentOptions {
  const Run& run;
  bool names_candidates = false;
  bool needs_probabilities = false;  ///< Even if no loss does.

  /// Called with each batch, and its losses by the first loss.
  FunctionRef<void(Index repeat, const PredictionBatch<Y>&, const Vector& losses)> observe = {};

  /// For an assessment inside a fit; see FitContext.
  FunctionRef<Matrix(const SampleView&)> apply_earlier_steps = {};

  /// For an assessment inside another call: cancelling that call cancels these fits.
  Executor* outer_executor = nullptr;
};

/// An estimate for each candidate, and within that for each loss.
template <class Y>
std::vector<Estimate> assess_split_set(const ToolInput<Y>& input, const SplitSet& split_set,
                                       std::span<const RowLoss<Y>> losses,
                                       const AssessmentOptions<Y>& options) {
  const Index candidate_count = input.candidates.size();
  const Index loss_count = std::ssize(losses);
  Executor executor(input.caller_name, options.run, split_set.test_row_count * candidate_count);
  std::vector<FoldPool> pools(candidate_count * loss_count);
  Index refit_count = 0;
  for (Index r = 0; r < std::ssize(split_set.repeats); ++r) {
    const SplitRange& splits = split_set.repeats[r];
    const std::string caller_name =
        join({input.caller_name, split_set.repeats.size() > 1 ? join({", repeat ", r}) : ""});
    const auto score = [&](const PredictionBatch<Y>& batch, Index l) {
      const Vector values = losses[l](batch);
      if (options.observe && l == 0) options.observe(r, batch, values);
      return losses[l].accumulate(values, batch.rows);
    };
    ScoringOptions<Y> scoring{.caller_name = caller_name,
                              .names_candidates = options.names_candidates,
                              .needs_probabilities = options.needs_probabilities,
                              .slot_count = splits.is_leave_one_out() ? 1 : splits.count,
                              .loss_count = loss_count,
                              .score = score,
                              .keeps_predictions = static_cast<bool>(options.observe)};
    for (const RowLoss<Y>& loss : losses) scoring.needs_probabilities |= loss.needs_probabilities();
    PredictionSink<Y> sink(scoring, executor);
    const FitContext context{
        .caller_name = caller_name,
        .executor = options.outer_executor != nullptr ? *options.outer_executor : executor,
        .apply_earlier_steps = options.apply_earlier_steps};
    input.candidates.predict({{input.X, input.y}, splits, context}, sink);
    sink.report_progress();
    const LossTotals& totals = sink.get_totals();
    refit_count += totals.refit_count;
    for (Index c = 0; c < candidate_count; ++c) {
      sink.check_rows(c, split_set.test_rows[r]);
      for (Index l = 0; l < loss_count; ++l) {
        pools[c * loss_count + l].add_repeat(caller_name, scoring.slot_count, [&](Index slot) {
          return totals.entries.at(scoring.get_key(c, l, slot)).losses;
        });
      }
    }
  }
  std::vector<Estimate> estimates;
  for (const FoldPool& pool : pools) {
    estimates.push_back(pool.get_estimate(input.caller_name));
    estimates.back().refit_count = refit_count;
  }
  return estimates;
}

/// The same from a splitter.
template <class Y, class S, class... Losses>
std::vector<Estimate> assess_splitter(const ToolInput<Y>& input, const S& splitter,
                                      const AssessmentOptions<Y>& options,
                                      const Losses&... losses) {
  const RowLoss<Y> row_losses[] = {RowLoss<Y>(input.caller_name, losses, input.y)...};
  std::vector<Estimate> estimates;
  with_split_set(input.caller_name, splitter, input.y, [&](const SplitSet& split_set) {
    estimates = assess_split_set<Y>(input, split_set, row_losses, options);
  });
  return estimates;
}

STATLEARN_PRECOMPILED(std::vector<Estimate> assess_split_set<Vector>(
    const ToolInput<Vector>&, const SplitSet&, std::span<const RowLoss<Vector>>,
    const AssessmentOptions<Vector>&));
STATLEARN_PRECOMPILED(std::vector<Estimate> assess_split_set<Labels>(
    const ToolInput<Labels>&, const SplitSet&, std::span<const RowLoss<Labels>>,
    const AssessmentOptions<Labels>&));

}  // namespace statlearn::detail
