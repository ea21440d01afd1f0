#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include <statlearn/core/precompiled.hpp>
#include <statlearn/core/types.hpp>

namespace statlearn::detail {

struct WeightedValue {
  double value;
  double weight;
};

/// The value with `target_weight` below it. Where that falls between two values, to within
/// `tolerance`, it is their midpoint. It reorders the values, and takes linear time.
template <class = void>
double select_by_weight(std::span<WeightedValue> values, double target_weight, double tolerance) {
  const auto by_value = [](const auto& a, const auto& b) { return a.value < b.value; };
  const auto sum_weights_in = [](auto first, auto end) {
    double sum = 0;
    for (; first != end; ++first) sum += first->weight;
    return sum;
  };
  auto first = values.begin();
  auto end = values.end();
  while (end - first > 1) {
    const auto middle = first + (end - first) / 2;
    std::nth_element(first, middle, end, by_value);
    const double below = sum_weights_in(first, middle);
    if (std::abs(below - target_weight) <= tolerance) {
      return std::max_element(first, middle, by_value)->value / 2 + middle->value / 2;
    }
    (below < target_weight ? first : end) = middle;
    if (below < target_weight) target_weight -= below;
  }
  return first->value;
}

/// The value with `fraction` of the weight below it. Where that falls between two values it is
/// their midpoint, as for the usual median. It may reorder the values, and takes linear time.
template <class = void>
double weighted_quantile(std::span<WeightedValue> values, double fraction) {
  const Index n = std::ssize(values);
  double total = 0;
  for (const auto& item : values) total += item.weight;
  const double target_weight = fraction * total;
  const double tolerance = tie_tolerance * total;
  if (n < 512) return select_by_weight(values, target_weight, tolerance);

  // Two values of a sample nearly always enclose the answer (Floyd and Rivest 1975). One pass
  // without branches then leaves only the few between them.
  const auto size = static_cast<Index>(std::pow(n, 0.6));
  std::vector<WeightedValue> sample(size);
  for (Index i = 0; i < size; ++i) sample[i] = {values[i * n / size].value, 1};
  const double margin = 1.25 / std::sqrt(size);  // 2.5 standard errors of a proportion, or more.
  const auto bound = [&](double probability) {
    if (probability <= 0 || probability >= 1) return std::copysign(infinity, probability - 0.5);
    return select_by_weight(std::span(sample), probability * static_cast<double>(size), 0);
  };
  const double low = bound(fraction - margin);
  const double high = bound(fraction + margin);
  sample.resize(std::min(n, static_cast<Index>(4 * margin * static_cast<double>(n))) + 1);
  const Index capacity = std::ssize(sample) - 1;
  Index kept_count = 0;
  double below = 0;
  for (Index i = 0; i < n && kept_count < capacity; ++i) {
    const auto item = sample[kept_count] = values[i];
    below += static_cast<double>(item.value < low) * item.weight;
    kept_count += static_cast<Index>(item.value >= low) & static_cast<Index>(item.value <= high);
  }
  double between = 0;
  for (Index i = 0; i < kept_count; ++i) between += sample[i].weight;
  if (kept_count == capacity || target_weight <= below + 2 * tolerance ||
      target_weight >= below + between - 2 * tolerance)
    return select_by_weight(values, target_weight, tolerance);
  return select_by_weight(std::span(sample).first(kept_count), target_weight - below, tolerance);
}

/// The value at a position from 0 to size - 1 among sorted values, by linear interpolation.
inline double interpolate_sorted(const double* sorted, Index size, double position) {
  const double inside = std::clamp(position, 0.0, static_cast<double>(size - 1));
  const auto below = static_cast<Index>(inside);
  return std::lerp(sorted[below], sorted[std::min(below + 1, size - 1)],
                   inside - static_cast<double>(below));
}

STATLEARN_PRECOMPILED(double weighted_quantile<>(std::span<WeightedValue>, double));

}  // namespace statlearn::detail
