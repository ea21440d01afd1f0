#pragma once

#include <cmath>
#include <numbers>

#include <statlearn/core/types.hpp>

namespace statlearn {

/// What row weights mean for inference.
enum class WeightKind : char {
  automatic,  ///< `frequency` if all the weights are whole numbers, and otherwise `sampling`.
  frequency,  ///< A row stands for that many observations, so n is the sum of the weights.
  sampling    ///< A row is one observation, so n is the number of rows of positive weight.
};

namespace detail {

/// Sums over the rows of positive weight.
struct WeightTotals {
  double row_count = 0;
  double fractional_row_count = 0;
  double sum = 0;
  double log_sum = 0;

  /// Null `weights` are all 1.
  void add_rows(const double* weights, Index count) {
    if (weights == nullptr)
      return merge({static_cast<double>(count), 0, static_cast<double>(count)});
    for (Index i = 0; i < count; ++i) {
      const double weight = weights[i];
      if (weight == 0) continue;
      row_count += 1;
      sum += weight;
      if (weight == 1) continue;
      fractional_row_count += weight != std::floor(weight) ? 1 : 0;
      log_sum += std::log(weight);
    }
  }

  void merge(const WeightTotals& other) {
    row_count += other.row_count;
    fractional_row_count += other.fractional_row_count;
    sum += other.sum;
    log_sum += other.log_sum;
  }

  void divide_weights(double divisor) {
    sum /= divisor;
    log_sum -= row_count * std::log(divisor);
  }

  [[nodiscard]] WeightKind resolve_kind(WeightKind kind) const {
    if (kind != WeightKind::automatic) return kind;
    return fractional_row_count > 0 ? WeightKind::sampling : WeightKind::frequency;
  }

  [[nodiscard]] double count_observations(WeightKind kind = WeightKind::automatic) const {
    return resolve_kind(kind) == WeightKind::sampling ? row_count : sum;
  }

  /// The maximum over the variance, for a weighted residual sum of squares. Under sampling weights
  /// a row's variance is inversely proportional to its weight, as in R's logLik.lm.
  [[nodiscard]] double compute_gaussian_log_likelihood(
      double rss, WeightKind kind = WeightKind::automatic) const {
    const double n = count_observations(kind);
    const double log_precisions = resolve_kind(kind) == WeightKind::sampling ? log_sum : 0;
    return (log_precisions - n * (std::log(2 * std::numbers::pi * rss / n) + 1)) / 2;
  }
};

inline WeightTotals sum_weights(const double* weights, Index count) {
  WeightTotals totals;
  totals.add_rows(weights, count);
  return totals;
}

}  // namespace detail
}  // namespace statlearn
