#pragma once

#include <atomic>
#include <span>
#include <utility>
#include <vector>

#include <statlearn/core/parallel.hpp>
#include <statlearn/core/precompiled.hpp>
#include <statlearn/data/checks.hpp>
#include <statlearn/numerics/affine.hpp>
#include <statlearn/numerics/quantiles.hpp>
#include <statlearn/transform/detail/level_set.hpp>

namespace statlearn::detail {

template <class = void>
double compute_average(Average average, std::span<WeightedValue> values) {
  if (average == Average::median) return weighted_quantile(values, 0.5);
  double sum = 0;  // About the first value, so that a constant column stays exactly constant.
  double count = 0;
  for (const auto& [value, weight] : values) {
    sum += weight * (value - values[0].value);
    count += weight;
  }
  return values[0].value + sum / count;
}

/// The most frequent value of column j other than NaN; of several, the least. There must be one.
template <class = void>
double find_mode(std::string_view caller_name, const SampleView& X, Index j) {
  const LevelCounts counts = count_levels(caller_name, X, j);
  const std::vector<double>& values = counts.levels.values;
  const double* weights = counts.weights.data();
  return values[std::max_element(weights, weights + values.size()) - weights];
}

/// Each column's fill value, and the columns that get an indicator.
template <class = void>
std::pair<Vector, std::vector<Index>> fit_imputation(std::string_view caller_name,
                                                     const SampleView& X, Average average,
                                                     bool add_indicators) {
  Vector fills(X.cols());
  std::vector<char> incomplete(X.cols());
  for_each_range(X.cols(), divide_up(32768, X.rows()), [&](Index first, Index count) {
    std::vector<WeightedValue> known(X.rows());
    for (Index j = first; j < first + count; ++j) {
      Index size = 0;
      for (Index i = 0; i < X.rows(); ++i) {
        known[size] = {get_value_or_nan(caller_name, X, i, j), X.weight(i)};
        size += is_nan(known[size].value) ? 0 : 1;
      }
      incomplete[j] = size < X.rows() ? 1 : 0;
      fills[j] = 0;
      if (size == 0) continue;
      fills[j] = X.is_category(j) ? find_mode(caller_name, X, j)
                                  : compute_average(average, std::span(known.data(), size));
      if (!is_finite(fills[j]))
        fail<FitError>({caller_name, ": the mean of column ", j, " overflows"});
    }
  });
  std::vector<Index> flagged;
  for (Index j = 0; add_indicators && j < X.cols(); ++j) {
    if (incomplete[j] != 0) flagged.push_back(j);
  }
  return {std::move(fills), std::move(flagged)};
}

/// Whether X has no NaN or infinity.
template <class = void>
bool is_complete(const SampleView& X) {
  std::atomic<bool> result = true;
  for_each_block(X, [&](Index /*first*/, const SampleView& block) {
    if (!result) return;
    const PaddedMatrix values = packed(block, nullptr);
    for (Index j = 0; j < values.cols; ++j) {
      if (!all_finite(values.col(j), values.rows)) result = false;
    }
  });
  return result;
}

STATLEARN_PRECOMPILED(bool is_complete<>(const SampleView&));

}  // namespace statlearn::detail
