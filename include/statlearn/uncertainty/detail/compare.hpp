#pragma once

#include <statlearn/assess/detail/assessment.hpp>
#include <statlearn/assess/detail/prediction_index.hpp>
#include <statlearn/assess/detail/row_dependence.hpp>
#include <statlearn/uncertainty/compare_result.hpp>

namespace statlearn::detail {

/// The weighted mean of the differences in each part that has any weight.
template <class Y>
std::vector<RunningMoments> sum_differences(const PredictionIndex& index, const Vector& differences,
                                            const RowLoss<Y>& loss, Index part_count,
                                            FunctionRef<Index(Index)> get_part) {
  std::vector<RunningMoments> parts(part_count);
  for (Index e = 0; e < differences.size(); ++e) {
    const double w = loss.weight(index.get_row(e));
    parts[get_part(e)].merge({.count = w, .sum = w * differences[e]});
  }
  std::erase_if(parts, [](const RunningMoments& part) { return part.count == 0; });
  if (parts.size() < 2) fail<InvalidInput>({"compare: one test row cannot show any spread"});
  return parts;
}

/// Nadeau and Bengio's (2003) corrected t test: over J splits, the variance of the mean difference
/// is (1 / J + test rows / training rows) times that of one split's. One split has no overlap to
/// correct, and its rows are compared. In time, rows and short splits are correlated with their
/// neighbours, so longer blocks are compared. Repeats add no degrees of freedom beyond the
/// groups'.
template <class Y>
void test_difference(Comparison& result, const SplitSet& split_set, const PredictionIndex& index,
                     const Vector& differences, const RowLoss<Y>& loss, const RowClusters& clusters,
                     bool is_time_series) {
  const bool by_rows = split_set.split_count == 1;
  std::vector<RunningMoments> parts = sum_differences(
      index, differences, loss, by_rows ? split_set.test_row_count : split_set.split_count,
      [&](Index e) { return by_rows ? e : index.get_split_index(e); });
  result.fold_differences.resize(std::ssize(parts));
  for (Index f = 0; f < std::ssize(parts); ++f) result.fold_differences[f] = parts[f].mean();
  const double overlap = by_rows ? 0
                                 : static_cast<double>(parts.size()) *
                                       static_cast<double>(split_set.test_row_count) /
                                       split_set.training_row_count;
  if (is_time_series && std::ssize(parts) > max_time_blocks) {
    parts = sum_differences(index, differences, loss, clusters.count, [&](Index e) -> Index {
      return clusters.cluster_of_row[index.get_row(e)];
    });
  }
  LossMoments total;
  for (const RunningMoments& part : parts) total.add(part.mean(), part.count);
  result.difference = total.mean();
  result.standard_error = total.standard_error() * std::sqrt(1 + overlap);
  const bool has_groups = clusters.count > 0 && !is_time_series;
  result.degrees_of_freedom =
      std::min(total.units, has_groups ? static_cast<double>(clusters.count) : infinity) - 1;
  const double size = std::abs(result.error_a) + std::abs(result.error_b);
  result.p_value =
      std::abs(result.difference) <= tie_tolerance * size
          ? 1
          : t_tails(result.difference / result.standard_error, result.degrees_of_freedom);
}

template <class T, class Y>
concept LossOrRun = !SplitterOf<T, Y> && (std::same_as<T, Run> || LossOf<T, Y>);

/// `a` and `b` have the same data, and one candidate each.
template <class Y>
Comparison compare_on_splits(const ToolInput<Y>& a, const ToolInput<Y>& b,
                             const SplitSet& split_set, const RowDependence& dependence,
                             const RowLoss<Y>& loss, const Run& run) {
  constexpr std::string_view caller_name = "compare";
  Executor executor(caller_name, run, 2 * split_set.test_row_count);
  const PredictionIndex index(caller_name, split_set, a.y.size());
  const auto compute_losses = [&](const ToolInput<Y>& input, double& error) {
    Vector by_entry(split_set.test_row_count);
    const auto store_losses = [&](Index repeat, const PredictionBatch<Y>& batch,
                                  const Vector& losses) {
      index.store(repeat, batch.split, batch.rows, losses.data(), by_entry.data());
      executor.advance(losses.size());
    };
    error =
        assess_split_set<Y>(input, split_set, {&loss, 1},
                            {.run = {}, .observe = store_losses, .outer_executor = &executor})[0]
            .error;
    return by_entry;
  };
  Comparison result;
  Vector differences = compute_losses(a, result.error_a);
  differences -= compute_losses(b, result.error_b);
  test_difference(result, split_set, index, differences, loss,
                  find_row_clusters(dependence, split_set, a.y.size()),
                  dependence.is_time_series());
  return result;
}

STATLEARN_PRECOMPILED(Comparison compare_on_splits<Vector>(const ToolInput<Vector>&,
                                                           const ToolInput<Vector>&,
                                                           const SplitSet&, const RowDependence&,
                                                           const RowLoss<Vector>&, const Run&));
STATLEARN_PRECOMPILED(Comparison compare_on_splits<Labels>(const ToolInput<Labels>&,
                                                           const ToolInput<Labels>&,
                                                           const SplitSet&, const RowDependence&,
                                                           const RowLoss<Labels>&, const Run&));

}  // namespace statlearn::detail
