#pragma once

#include <algorithm>
#include <vector>

#include <statlearn/data/checks.hpp>
#include <statlearn/numerics/distributions.hpp>
#include <statlearn/numerics/quantiles.hpp>

namespace statlearn::detail {

/// The replicates of one entry of a statistic, sorted.
class SortedReplicates {
 public:
  /// Throws unless `entry` exists, and there are enough replicates for `level`.
  SortedReplicates(std::string_view caller_name, const Matrix& replicates, Index entry,
                   double level)
      : caller_name_(caller_name), entry_(entry), level_(level) {
    check_level(caller_name, level);
    if (entry < 0 || entry >= replicates.cols()) {
      fail<InvalidInput>(
          {caller_name, ": there is no entry ", entry, " among ", replicates.cols()});
    }
    values_.assign(replicates.data() + entry * replicates.rows(),
                   replicates.data() + (entry + 1) * replicates.rows());
    if (!is_within_replicates((1 - level) / 2)) {
      fail<InvalidInput>({caller_name, ": level ", level, " needs at least ",
                          std::ceil(2 / (1 - level) - 1 - 1e-6), " replicates, got ",
                          replicates.rows()});
    }
    std::sort(values_.begin(), values_.end());
  }

  [[nodiscard]] Interval compute_percentile_interval() const {
    return {get_quantile((1 - level_) / 2), get_quantile((1 + level_) / 2)};
  }

  /// Efron and Tibshirani (1993), eq. 14.10.
  [[nodiscard]] Interval compute_bca_interval(double estimate, double acceleration) const {
    const double tolerance = 16 * epsilon * std::abs(estimate);
    if (values_.back() - values_[0] <= tolerance) return {values_[0], values_.back()};
    double count_below = 0;
    for (const double value : values_) {
      count_below +=
          std::abs(value - estimate) <= tolerance ? 0.5 : static_cast<double>(value < estimate);
    }
    const auto count = static_cast<double>(values_.size());
    const double z0 = normal_quantile(count_below / count);
    const auto compute_endpoint = [&](double z) {
      const double divisor = 1 - acceleration * (z0 + z);
      const double probability = normal_cdf(z0 + (z0 + z) / divisor);
      if (divisor > 0 && is_within_replicates(probability)) return get_quantile(probability);
      fail<FitError>({caller_name_, ": at level ", level_, " the bias and skew of entry ", entry_,
                      " put an end beyond all ", values_.size(),
                      " replicates; take more of them, or a lower level"});
    };
    const double z = normal_quantile((1 - level_) / 2);
    return {compute_endpoint(z), compute_endpoint(-z)};
  }

 private:
  [[nodiscard]] double get_position(double probability) const {
    return probability * static_cast<double>(values_.size() + 1);
  }

  [[nodiscard]] bool is_within_replicates(double probability) const {
    return get_position(std::min(probability, 1 - probability)) >= 1 - 1e-9;
  }

  /// The order statistic of rank probability x (B + 1) among B replicates.
  [[nodiscard]] double get_quantile(double probability) const {
    return interpolate_sorted(values_.data(), std::ssize(values_), get_position(probability) - 1);
  }

  std::string_view caller_name_;
  Index entry_;
  double level_;
  std::vector<double> values_;
};

}  // namespace statlearn::detail
