#pragma once

#include <algorithm>
#include <tuple>

#include <statlearn/assess/detail/resample.hpp>
#include <statlearn/results/learning_curve.hpp>

namespace statlearn::detail {

/// The rows in a random order in which, for labels, every prefix has the classes in proportion.
template <class Y>
std::vector<Index> make_sampling_order(std::vector<Index> rows, const Y& y, Random& random) {
  random.shuffle(rows);
  if constexpr (std::same_as<Y, Labels>) {
    const ClassCoding coding = encode_classes(select_entries(y, rows));
    const Groups by_class(coding.codes, coding.classes.size());
    std::vector<std::pair<double, Index>> keys;
    for (Index k = 0; k < coding.classes.size(); ++k) {
      double rank = 0;
      for (const Index i : by_class[k])
        keys.emplace_back(rank++ / static_cast<double>(by_class[k].size()), i);
    }
    std::sort(keys.begin(), keys.end());
    const std::vector<Index> shuffled = rows;
    for (std::size_t i = 0; i < rows.size(); ++i) rows[i] = shuffled[keys[i].second];
  }
  return rows;
}

/// Validates `sizes`, or gives the defaults if it is empty.
inline std::vector<Index> resolve_training_sizes(std::string_view caller_name,
                                                 std::vector<Index> sizes,
                                                 const SplitSet& split_set) {
  Index max_size = max_rows;
  for (Index s = 0; s < split_set.split_count; ++s)
    max_size = std::min(max_size, std::ssize(split_set.get_split(s).train));
  for (Index step = sizes.empty() ? 1 : 9; step <= 8; ++step) {
    const Index size = std::max(max_size * step / 8, std::min<Index>(max_size, 10));
    if (sizes.empty() || size > sizes.back()) sizes.push_back(size);
  }
  for (const Index size : sizes) {
    if (size >= 1 && size <= max_size) continue;
    fail<InvalidInput>({caller_name,
                        ": each size must be from 1 to that of the smallest training set, ",
                        max_size, ", got ", size});
  }
  return sizes;
}

/// The training and the test losses of one fit on the first `size` rows of a sampling order.
template <class Y>
std::pair<LossMoments, LossMoments> compute_losses_at_size(ToolInput<Y> input,
                                                           const RowLoss<Y>& loss,
                                                           const Split& whole, Index split_index,
                                                           Index size, Seed seed,
                                                           Executor& executor) {
  const std::string caller_name = join({input.caller_name, ", size ", size});
  input.caller_name = caller_name;
  Random random(seed, first_tool_stream + split_index);
  const std::vector<Index> order = make_sampling_order(whole.train, input.y, random);
  std::vector<Index> counts(input.y.size(), 0);
  for (const Index row : Rows(order).first(size)) ++counts[row];
  Split split{repeat_rows(counts), whole.test};
  split.test.insert(split.test.end(), split.train.begin(), split.train.end());
  const Vector losses = compute_split_losses(input, split, {"fold", split_index}, loss, executor);
  return {loss.accumulate(losses.tail(size), split.train),
          loss.accumulate(losses.head(losses.size() - size), whole.test)};
}

template <class Y>
LearningCurve compute_learning_curve(const ToolInput<Y>& input, const SplitSet& split_set,
                                     const RowLoss<Y>& loss, const LearningCurveOptions& options,
                                     const Run& run) {
  LearningCurve curve;
  curve.sizes = resolve_training_sizes(input.caller_name, options.sizes, split_set);
  const Index count = std::ssize(curve.sizes);
  Executor executor(input.caller_name, run, count * split_set.split_count);
  std::vector<LossMoments> training(count * split_set.split_count);
  std::vector<LossMoments> test(count * split_set.split_count);
  parallel_for(count * split_set.split_count, [&](Index task) {
    const Index size = curve.sizes[task / split_set.split_count];
    const Index s = task % split_set.split_count;
    std::tie(training[task], test[task]) = compute_losses_at_size(
        input, loss, split_set.get_split(s), s, size, options.seed, executor);
    executor.advance(1);
  });
  curve.training_errors = curve.test_errors = curve.standard_errors = Vector(count);
  for (Index c = 0; c < count; ++c) {
    const Estimate estimate = pool_splits(
        input.caller_name, split_set, [&](Index s) { return test[c * split_set.split_count + s]; });
    curve.test_errors[c] = estimate.error;
    curve.standard_errors[c] = estimate.standard_error;
    LossMoments all;
    for (Index s = 0; s < split_set.split_count; ++s)
      all.merge(training[c * split_set.split_count + s]);
    curve.training_errors[c] = compute_checked_mean(input.caller_name, all, {"any training row"});
  }
  return curve;
}

STATLEARN_PRECOMPILED(LearningCurve compute_learning_curve<Vector>(
    const ToolInput<Vector>&, const SplitSet&, const RowLoss<Vector>&, const LearningCurveOptions&,
    const Run&));
STATLEARN_PRECOMPILED(LearningCurve compute_learning_curve<Labels>(
    const ToolInput<Labels>&, const SplitSet&, const RowLoss<Labels>&, const LearningCurveOptions&,
    const Run&));

}  // namespace statlearn::detail
