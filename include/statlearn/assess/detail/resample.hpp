#pragma once

#include <algorithm>
#include <mutex>

#include <statlearn/assess/detail/assessment.hpp>
#include <statlearn/assess/detail/extras.hpp>

// For the tools that make splits of their own.

namespace statlearn::detail {

/// The tools number their random streams from here, apart from those that a splitter, or the
/// caller's simulation, takes from the same seed.
inline constexpr Index first_tool_stream = Index{1} << 48;

/// How errors name a split that a tool made, such as "replicate 3".
struct SplitName {
  const char* noun;
  Index index;
};

/// Fits every candidate on one split, through its shortcut if it has one, and passes the
/// predictions to `consume`. They may come in several batches, from several threads. The fits stop
/// if `executor` is cancelled, but report no progress to it: the tool counts its own.
template <class Y>
void predict_split(const ToolInput<Y>& input, const Split& split, const SplitName& name,
                   bool with_probabilities, Executor& executor,
                   std::type_identity_t<FunctionRef<void(const PredictionBatch<Y>&)>> consume) {
  executor.throw_if_cancelled();
  const auto get_split = [&](Index /*split*/) { return split; };
  const auto score = [&](const PredictionBatch<Y>& batch, Index /*loss*/) {
    executor.throw_if_cancelled();
    check_predictions(batch, input.X);
    consume(batch);
    return LossMoments{};
  };
  const ScoringOptions<Y> scoring{.caller_name = input.caller_name,
                                  .names_candidates = input.candidates.size() > 1,
                                  .split_word = name.noun,
                                  .needs_probabilities = with_probabilities,
                                  .score = score};
  // It has no communicator, since this may be a task that one process does alone.
  Executor sink_executor;
  PredictionSink<Y> sink(scoring, sink_executor);
  const SplitRange splits{.first = name.index, .count = 1, .at = get_split};
  input.candidates.predict({{input.X, input.y}, splits, {input.caller_name, executor}}, sink);
  RowChecksum expected;
  expected.add_rows(split.test);
  for (Index c = 0; c < input.candidates.size(); ++c) sink.check_rows(c, expected);
}

/// The loss of the only candidate on each test row of a split, in that order.
template <class Y>
Vector compute_split_losses(const ToolInput<Y>& input, const Split& split, const SplitName& name,
                            const RowLoss<Y>& loss, Executor& executor) {
  Vector by_row(input.y.size());
  std::mutex mutex;
  predict_split(input, split, name, loss.needs_probabilities(), executor,
                [&](const PredictionBatch<Y>& batch) {
                  const Vector losses = loss(batch);
                  const std::scoped_lock lock(mutex);  // A split may test one row twice.
                  for (Index i = 0; i < losses.size(); ++i) by_row[batch.rows[i]] = losses[i];
                });
  return select_entries(by_row, split.test);
}

/// The estimate from get_moments(s), the loss moments of each split.
inline Estimate pool_splits(std::string_view caller_name, const SplitSet& split_set,
                            FunctionRef<LossMoments(Index)> get_moments) {
  FoldPool pool;
  Index first = 0;
  for (const SplitRange& splits : split_set.repeats) {
    if (splits.is_leave_one_out()) {
      LossMoments total;
      for (Index s = 0; s < splits.count; ++s) total.merge(get_moments(first + s));
      pool.add_repeat(caller_name, 1, [&](Index /*fold*/) { return total; });
    } else {
      pool.add_repeat(caller_name, splits.count,
                      [&](Index fold) { return get_moments(first + fold); });
    }
    first += splits.count;
  }
  return pool.get_estimate(caller_name);
}

/// The multiplicity of each of n rows in n draws with replacement.
inline std::vector<Index> draw_counts(Index n, Random& random) {
  std::vector<Index> counts(n, 0);
  for (Index i = 0; i < n; ++i) ++counts[random.below(n)];
  return counts;
}

/// Each row as many times as its count, in order.
[[gnu::noinline]] inline std::vector<Index> repeat_rows(const std::vector<Index>& counts) {
  // Writing this many unconditionally avoids an unpredictable branch.
  constexpr Index unrolled_count = 4;
  Index total = 0;
  for (const Index count : counts) total += count;
  std::vector<Index> rows(total + unrolled_count);
  Index* next = rows.data();
  for (Index i = 0; i < std::ssize(counts); next += counts[i++]) {
    std::fill_n(next, unrolled_count, i);
    if (counts[i] > unrolled_count) std::fill_n(next, counts[i], i);
  }
  rows.resize(total);
  return rows;
}

}  // namespace statlearn::detail
