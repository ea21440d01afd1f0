#pragma once

#include <cmath>

#include <statlearn/core/types.hpp>

namespace statlearn::detail {

/// The count, mean and sum of squared deviations of some numbers.
struct RunningMoments {
  double count = 0;
  double sum = 0;
  double scatter = 0;

  [[nodiscard]] double mean() const { return sum / count; }

  /// The standard error of the mean. One value gives no estimate of spread, so it is unbounded.
  [[nodiscard]] double standard_error() const {
    return count > 1 ? std::sqrt(scatter / (count * (count - 1))) : infinity;
  }

  /// Chan, Golub and LeVeque's update, which does not cancel.
  void merge(const RunningMoments& other) {
    if (count > 0 && other.count > 0) {
      scatter += square(other.mean() - mean()) * count * other.count / (count + other.count);
    }
    count += other.count;
    sum += other.sum;
    scatter += other.scatter;
  }
};

inline RunningMoments compute_running_moments(const Vector& values) {
  RunningMoments result{.count = static_cast<double>(values.size()), .sum = values.sum()};
  result.scatter = (values.array() - result.mean()).square().sum();
  return result;
}

/// The weighted mean of some losses, and how much it would vary from one sample to the next.
struct LossMoments {
  double units = 0;  ///< Rows or folds, apart from those of weight 0.
  double weight = 0;
  double sum = 0;
  RunningMoments by_squared_weight = {};

  [[nodiscard]] double mean() const { return sum / weight; }

  /// The root of n / (n - 1) sum of w^2 (loss - mean)^2 / (sum of w)^2, for independent units.
  [[nodiscard]] double standard_error() const {
    if (units <= 1) return infinity;
    const RunningMoments& squared = by_squared_weight;
    const double shift = squared.count > 0 ? squared.count * square(squared.mean() - mean()) : 0;
    return std::sqrt((squared.scatter + shift) * units / (units - 1)) / weight;
  }

  void add(double loss, double w) {
    merge({w > 0 ? 1.0 : 0.0, w, w * loss, {.count = w * w, .sum = w * w * loss}});
  }

  void merge(const LossMoments& other) {
    units += other.units;
    weight += other.weight;
    sum += other.sum;
    by_squared_weight.merge(other.by_squared_weight);
  }
};

}  // namespace statlearn::detail
