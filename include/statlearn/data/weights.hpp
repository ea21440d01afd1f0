#pragma once

#include <statlearn/data/checks.hpp>

// The one rule for weights. They count observations: a whole number equals repeating the row, and 0
// equals dropping it. If the positive weights average less than 1 they are relative, and are
// rescaled to average 1. Inside the library they travel with the rows, in SampleView::weights.

namespace statlearn::detail {

/// With the largest weight within this factor of 1, weighted squares stay in range.
inline constexpr double max_weight = 1e30;

/// Part of a larger set of weights, such as a fold, a chunk or a rank's share. The rule applies to
/// the whole set, so a fit does not rescale these.
struct PartialWeights : Eigen::Map<const Vector> {
  explicit PartialWeights(const Vector& weights)
      : Eigen::Map<const Vector>(weights.data(), weights.size()) {}
};

/// What the rule divides weights by, given their sum over `row_count` rows of positive weight.
inline double get_weight_divisor(double weight_sum, double row_count) {
  return std::min(weight_sum / row_count, 1.0);
}

/// A validated copy of the weights, to which the rule has been applied.
template <RowWeights W>
Vector normalize_weights(std::string_view caller_name, const W& given) {
  Vector weights = copy_as_real(caller_name, given, "weights");
  if (weights.size() == 0) return weights;
  double largest = 0;
  double smallest_positive = infinity;
  double row_count = 0;
  for (Index i = 0; i < weights.size(); ++i) {
    if (weights[i] < 0) {
      fail<InvalidInput>({caller_name, ": weights must be >= 0, got ", weights[i], " at row ", i});
    }
    if (weights[i] == 0) continue;
    largest = std::max(largest, weights[i]);
    smallest_positive = std::min(smallest_positive, weights[i]);
    row_count += 1;
  }
  if (largest == 0) fail<InvalidInput>({caller_name, ": all the weights are 0"});
  if constexpr (!std::same_as<W, PartialWeights>) {
    // Equal weights become exactly 1, whatever the rounding of their sum.
    const double divisor = smallest_positive == largest
                               ? get_weight_divisor(largest, 1)
                               : get_weight_divisor(weights.sum(), row_count);
    if (divisor < 1) weights /= divisor;
    largest /= divisor;
  }
  if (largest > max_weight || largest < 1 / max_weight) {
    fail<InvalidInput>(
        {caller_name, ": the largest weight must be between 1e-30 and 1e30, got ", largest});
  }
  return weights;
}

inline Vector copy_weights(const SampleView& X) {
  return Eigen::Map<const Vector>(X.weights, X.rows());
}

inline bool has_whole_weights(const SampleView& X) {
  for (Index i = 0; X.weights != nullptr && i < X.rows(); ++i) {
    if (X.weights[i] != std::floor(X.weights[i])) return false;
  }
  return true;
}

/// The rows whose weight is not 0.
[[gnu::noinline]] inline std::vector<Index> find_positive_weight_rows(const SampleView& X) {
  std::vector<Index> rows;
  rows.reserve(X.rows());
  for (Index i = 0; i < X.rows(); ++i) {
    if (X.weight(i) > 0) rows.push_back(i);
  }
  return rows;
}

/// Returns use(subset, rows), where `subset` has the weights and lacks the rows of weight 0, which
/// may hold anything. `rows` are the indices of those that remain.
template <class Y, class Use>
auto with_positive_weight_rows(std::string_view caller_name, DatasetView<Y> dataset,
                               const Vector& weights, const Use& use) {
  check_dataset_shape(caller_name, dataset);
  check_entry_count(caller_name, "weights", weights.size(), dataset.features.rows());
  dataset.features.weights = weights.data();
  const std::vector<Index> rows = find_positive_weight_rows(dataset.features);
  if (std::ssize(rows) == weights.size()) return use(std::as_const(dataset), rows);
  return use(DatasetSubset<Y>(dataset, rows).get_view(), rows);
}

}  // namespace statlearn::detail
