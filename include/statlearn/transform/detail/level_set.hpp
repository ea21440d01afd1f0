#pragma once

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include <statlearn/core/field_constraints.hpp>
#include <statlearn/data/checks.hpp>

namespace statlearn::detail {

/// Levels of one column, numbered in increasing order of value, with NaN last.
struct LevelSet {
  std::vector<double> values = {};
  bool has_missing = false;

  [[nodiscard]] Index size() const { return std::ssize(values) + (has_missing ? 1 : 0); }

  /// The index of a value, or size() if it is not one of the levels.
  [[nodiscard]] Index find(double value) const {
    const Index count = std::ssize(values);
    if (is_nan(value)) return count;
    // Level indices without gaps need no search.
    if (value >= 0 && value < static_cast<double>(count) &&
        values[static_cast<Index>(value)] == value)
      return static_cast<Index>(value);
    const auto found = std::lower_bound(values.begin(), values.end(), value);
    return found != values.end() && *found == value ? found - values.begin() : size();
  }

  /// The name that the metadata gives a level, or else its value.
  [[nodiscard]] std::string get_name(Index level, const ColumnMetadata& column) const {
    if (level == std::ssize(values)) return "(missing)";
    const double value = values[level];
    const bool is_named = column.is_category() && value >= 0 && value == std::floor(value) &&
                          value < static_cast<double>(column.levels->size());
    return is_named ? (*column.levels)[static_cast<Index>(value)] : join({value});
  }

  static auto fields(auto visit) {
    return visit("values", require_increasing(&LevelSet::values), "has_missing",
                 &LevelSet::has_missing);
  }
};

/// The levels of one column among the rows of positive weight.
struct LevelCounts {
  LevelSet levels = {};
  std::vector<int> level_of_row = {};  ///< -1 for a row of weight 0.
  std::vector<double> weights = {};    ///< The total of each level.
};

template <class = void>
LevelSet find_levels(std::string_view caller_name, const SampleView& X, Index j) {
  LevelSet levels;
  std::vector<double>& values = levels.values;
  std::vector<char> is_listed(X.rows(), 0);  // So that small whole numbers are sorted once each.
  for (Index i = 0; i < X.rows(); ++i) {
    if (X.weight(i) == 0) continue;
    const double value = get_value_or_nan(caller_name, X, i, j);
    const bool is_small = value >= 0 && value < static_cast<double>(X.rows()) &&
                          value == static_cast<double>(static_cast<Index>(value));
    if (is_nan(value)) {
      levels.has_missing = true;
    } else if (!is_small || std::exchange(is_listed[static_cast<Index>(value)], 1) == 0) {
      values.push_back(value + 0.0);  // Turns -0 into 0.
    }
  }
  std::sort(values.begin(), values.end());
  values.erase(std::unique(values.begin(), values.end()), values.end());
  values.shrink_to_fit();
  return levels;
}

template <class = void>
LevelCounts count_levels(std::string_view caller_name, const SampleView& X, Index j) {
  LevelCounts counts{find_levels(caller_name, X, j), std::vector<int>(X.rows(), -1)};
  counts.weights.resize(counts.levels.size(), 0.0);
  for (Index i = 0; i < X.rows(); ++i) {
    if (X.weight(i) == 0) continue;
    counts.level_of_row[i] = static_cast<int>(counts.levels.find(X(i, j)));
    counts.weights[counts.level_of_row[i]] += X.weight(i);
  }
  return counts;
}

STATLEARN_PRECOMPILED(LevelCounts count_levels<>(std::string_view, const SampleView&, Index));

}  // namespace statlearn::detail
