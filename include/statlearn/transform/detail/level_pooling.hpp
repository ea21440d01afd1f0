#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include <statlearn/data/classes.hpp>
#include <statlearn/data/weights.hpp>
#include <statlearn/protocol/cross_validation_task.hpp>
#include <statlearn/transform/detail/level_set.hpp>

// Which levels of a category get an indicator of their own, and the folds on which that changes.

namespace statlearn::detail {

struct PoolingRule {
  std::optional<double> min_count;
  Index max_levels;

  /// The least weight of a level that is not pooled, lowered so that rounding in a sum of weights
  /// does not decide. By default it is log5 of the total weight, rounded down, from 2 to 5.
  [[nodiscard]] double get_threshold(double total_weight) const {
    constexpr double slack = 1 - 1e-9;
    double count = 2;
    for (const double step : {125, 625, 3125}) count += total_weight >= step * slack ? 1 : 0;
    return min_count.value_or(count) * slack;
  }
};

struct LevelWeight {
  double weight;
  Index level;

  /// By decreasing weight, and then by level.
  [[nodiscard]] bool precedes(const LevelWeight& other) const {
    return weight > other.weight || (weight == other.weight && level < other.level);
  }
};

/// The levels in order of precedence. The first kept_count are not pooled.
struct LevelRanking {
  std::vector<LevelWeight> order;
  Index kept_count;
};

template <class = void>
LevelRanking rank_levels(const std::vector<double>& weights, double threshold, Index max_levels) {
  LevelRanking ranking{{}, 0};
  for (const double weight : weights) {
    ranking.order.push_back({weight, std::ssize(ranking.order)});
    if (weight >= threshold && ranking.kept_count < max_levels) ++ranking.kept_count;
  }
  std::sort(ranking.order.begin(), ranking.order.end(),
            [](const LevelWeight& a, const LevelWeight& b) { return a.precedes(b); });
  return ranking;
}

/// The indicators of one column: one for each level, and then one for the pool.
struct IndicatorSet {
  LevelSet levels = {};
  bool has_pool = false;
  bool drops_first = false;

  [[nodiscard]] Index size() const {
    return levels.size() + (has_pool ? 1 : 0) - (drops_first ? 1 : 0);
  }

  /// The indicator that is 1 for a value. It is outside 0..size() - 1 if there is none.
  [[nodiscard]] Index find(double value) const {
    return levels.find(value) - (drops_first ? 1 : 0);
  }

  [[nodiscard]] std::string get_name(Index indicator, const ColumnMetadata& column) const {
    const Index level = indicator + (drops_first ? 1 : 0);
    return level < levels.size() ? levels.get_name(level, column) : "(infrequent)";
  }

  static auto fields(auto visit) {
    return visit("levels", &IndicatorSet::levels, "has_pool", &IndicatorSet::has_pool,
                 "drops_first", &IndicatorSet::drops_first);
  }
  [[nodiscard]] bool is_consistent() const { return size() >= 0; }
};

template <class = void>
IndicatorSet fit_indicators(std::string_view caller_name, const SampleView& X, Index j,
                            const PoolingRule& rule) {
  const LevelCounts counts = count_levels(caller_name, X, j);
  const auto [order, kept_count] =
      rank_levels(counts.weights, rule.get_threshold(compute_total_weight(X)), rule.max_levels);
  IndicatorSet indicators{.has_pool = kept_count < std::ssize(order)};
  std::vector<double>& values = indicators.levels.values;
  for (Index rank = 0; rank < kept_count; ++rank) {
    if (order[rank].level == std::ssize(counts.levels.values)) {
      indicators.levels.has_missing = true;
    } else {
      values.push_back(counts.levels.values[order[rank].level]);
    }
  }
  std::sort(values.begin(), values.end());
  return indicators;
}

/// Tests whether a column keeps its indicators when some rows are left out, in a time proportional
/// to their number. It does if the last kept level and the first pooled one stay on their sides.
template <class = void>
class PoolingStability {
 public:
  PoolingStability(std::string_view caller_name, const SampleView& X, Index j,
                   const PoolingRule& rule)
      : X_(X),
        rule_(rule),
        total_weight_(compute_total_weight(X)),
        relative_error_(has_whole_weights(X) && total_weight_ < 0x1p53 ? 0 : 1e-11),
        counts_(count_levels(caller_name, X, j)),
        ranking_(rank_levels(counts_.weights, rule.get_threshold(total_weight_), rule.max_levels)),
        totals_(counts_.weights.size()) {
    for (const int level : counts_.level_of_row) {
      if (level >= 0) ++totals_[level].row_count;
    }
    for (Index rank = 0; rank < ranking_.kept_count; ++rank)
      totals_[ranking_.order[rank].level].is_kept = true;
  }

  [[nodiscard]] bool is_stable_without(Rows rows) {
    double removed_weight = 0;
    for (const Index row : rows) {
      const int level = counts_.level_of_row[row];
      if (level < 0) continue;
      if (totals_[level].removed_row_count++ == 0) touched_levels_.push_back(level);
      totals_[level].removed_weight += X_.weight(row);
      removed_weight += X_.weight(row);
    }
    const bool is_stable = keeps_boundary(rule_.get_threshold(total_weight_ - removed_weight));
    for (const Index level : touched_levels_) {
      totals_[level].removed_row_count = 0;
      totals_[level].removed_weight = 0;
    }
    touched_levels_.clear();
    return is_stable;
  }

 private:
  struct LevelTotals {
    Index row_count = 0;
    Index removed_row_count = 0;
    double removed_weight = 0;
    bool is_kept = false;
  };

  /// The weight that a level retains. Its rounding error is counted against stability.
  [[nodiscard]] LevelWeight get_remainder(Index level) const {
    const LevelTotals& totals = totals_[level];
    const double weight = counts_.weights[level];
    const double error = totals.removed_row_count > 0 ? relative_error_ * weight : 0;
    return {weight - totals.removed_weight + (totals.is_kept ? -error : error), level};
  }

  [[nodiscard]] bool keeps_boundary(double threshold) const {
    const auto& [order, kept_count] = ranking_;
    LevelWeight last_kept = kept_count > 0 ? order[kept_count - 1] : LevelWeight{infinity, 0};
    std::optional<LevelWeight> first_pooled;
    for (Index rank = kept_count; !first_pooled && rank < std::ssize(order); ++rank) {
      if (totals_[order[rank].level].removed_row_count == 0) first_pooled = order[rank];
    }
    for (const Index level : touched_levels_) {
      const LevelWeight remainder = get_remainder(level);
      const bool is_absent = totals_[level].removed_row_count == totals_[level].row_count;
      if (totals_[level].is_kept) {
        if (is_absent) return false;
        if (last_kept.precedes(remainder)) last_kept = remainder;
      } else if (!is_absent && (!first_pooled || remainder.precedes(*first_pooled))) {
        first_pooled = remainder;
      }
    }
    if (last_kept.weight < threshold) return false;
    if (!first_pooled) return kept_count == std::ssize(order);
    return first_pooled->weight < threshold ||
           (kept_count == rule_.max_levels && last_kept.precedes(*first_pooled));
  }

  SampleView X_;
  PoolingRule rule_;
  double total_weight_;
  double relative_error_;
  LevelCounts counts_;
  LevelRanking ranking_;
  std::vector<LevelTotals> totals_;
  std::vector<Index> touched_levels_;
};

/// The splits of a partition whose training rows give some column other indicators than all the
/// rows do, in increasing order.
template <class = void>
std::vector<Index> find_unstable_splits(std::string_view caller_name, const SampleView& X,
                                        Rows columns, const PoolingRule& rule,
                                        const SplitRange& splits) {
  // A unit is the set of rows that a training set lacks.
  const Labels& fold_of_row = *splits.fold_of_row;
  const Labels& unit_of_row = splits.copies != nullptr ? splits.copies->group_of_row : fold_of_row;
  const Index unit_count = splits.copies != nullptr ? splits.copies->group_count() : splits.count;
  const Groups units(unit_of_row, unit_count);
  std::vector<bool> is_unstable(unit_count, false);
  for (const Index j : columns) {
    PoolingStability<> stability(caller_name, X, j, rule);
    for (Index unit = 0; unit < unit_count; ++unit)
      is_unstable[unit] = is_unstable[unit] || !stability.is_stable_without(units[unit]);
  }
  std::vector<bool> is_listed(splits.count, false);
  for (Index i = 0; i < X.rows(); ++i) is_listed[fold_of_row[i]] = is_unstable[unit_of_row[i]];
  std::vector<Index> unstable_splits;
  for (Index split = 0; split < splits.count; ++split) {
    if (is_listed[split]) unstable_splits.push_back(split);
  }
  return unstable_splits;
}

STATLEARN_PRECOMPILED(std::vector<Index> find_unstable_splits<>(std::string_view, const SampleView&,
                                                                Rows, const PoolingRule&,
                                                                const SplitRange&));

}  // namespace statlearn::detail
