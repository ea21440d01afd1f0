#pragma once

#include <algorithm>
#include <array>

#include <statlearn/data/sample_view.hpp>

namespace statlearn::detail {

/// Of 15 rows at equal steps of cumulative weight, the nearest to their medians. It is the origin
/// of an iterative fit, which may give an outlier no weight: centred on a mean that the outlier has
/// shifted, the other rows would be nearly collinear with the intercept.
template <class = void>
Vector find_central_row(const SampleView& X, double total_weight) {
  constexpr Index count = 15;
  std::array<Index, count> rows{};
  double cumulative_weight = X.weight(0);
  for (Index k = 0, i = 0; k < count; ++k) {
    const double target_weight = total_weight * (static_cast<double>(k) + 0.5) / count;
    if (X.weights == nullptr) i = X.rows() * (2 * k + 1) / (2 * count);
    while (X.weights != nullptr && cumulative_weight < target_weight && i + 1 < X.rows())
      cumulative_weight += X.weight(++i);
    rows[k] = i;
  }
  std::array<double, count> distances{};
  for (Index j = 0; j < X.cols(); ++j) {
    std::array<double, count> values{};
    for (Index k = 0; k < count; ++k) values[k] = X(rows[k], j);
    std::nth_element(values.begin(), values.begin() + count / 2, values.end());
    const double median = values[count / 2];
    double sum = 0;
    for (Index k = 0; k < count; ++k) sum += values[k] = std::abs(X(rows[k], j) - median);
    for (Index k = 0; sum > 0 && k < count; ++k) distances[k] += values[k] / sum;
  }
  const Index best = rows[std::min_element(distances.begin(), distances.end()) - distances.begin()];
  Vector row(X.cols());
  for (Index j = 0; j < X.cols(); ++j) row[j] = X(best, j);
  return row;
}

}  // namespace statlearn::detail
