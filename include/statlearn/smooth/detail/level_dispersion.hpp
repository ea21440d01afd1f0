#pragma once

#include <array>
#include <span>

#include <statlearn/numerics/distinct.hpp>

// Where every cell of a table of frequencies holds chance ties, uneven copies cannot be removed
// cell by cell. They multiply the variance of a level's mean response by the design effect
// sum(m^2) / sum(m) over the numbers m of copies (Kish 1965), and the variance of its row count by
// about as much. A rough signal inflates only the first, and an uneven design only the second.

namespace statlearn::detail {

/// The responses at one value of a column.
struct LevelSummary {
  double x = 0;
  double count = 0;
  double mean = 0;
  double variance = 0;
  double largest_cell = 0;
};

/// The count, mean and variance of several levels together.
inline LevelSummary merge_levels(std::span<const LevelSummary> levels) {
  LevelSummary merged;
  for (const LevelSummary& level : levels) merged.count += level.count;
  for (const LevelSummary& level : levels) merged.mean += level.count / merged.count * level.mean;
  for (const LevelSummary& level : levels) {
    merged.variance +=
        level.count / merged.count * (level.variance + square(level.mean - merged.mean));
  }
  return merged;
}

/// Variances between adjacent levels, as multiples of those that independent rows would give.
struct LevelDispersion {
  double of_means = 0;
  double of_counts = 0;

  /// What `of_means` would be if all the excess rows were copies. A mean moves by the fraction of
  /// its level that they are, so this stays bounded however large one level grows.
  double of_copied_means = 0;
};

inline constexpr Index window_size = 5;

/// Of a level in the window's divided difference, which is 0 for any cubic.
inline double compute_coefficient(std::span<const LevelSummary> window, const LevelSummary& level) {
  double coefficient = 1;
  for (const LevelSummary& other : window) {
    if (&other != &level) coefficient *= (window.back().x - window[0].x) / (level.x - other.x);
  }
  return coefficient;
}

/// A level's mean less the cubic through the means of its four nearest neighbors.
inline double compute_trend_residual(std::span<const LevelSummary> levels, Index index) {
  const Index first = std::clamp<Index>(index - 2, 0, std::ssize(levels) - window_size);
  const auto window = levels.subspan(first, window_size);
  double contrast = 0;
  for (const LevelSummary& level : window)
    contrast += compute_coefficient(window, level) * level.mean;
  return contrast / compute_coefficient(window, levels[index]);
}

/// From fourth divided differences, to which a smooth trend adds almost nothing.
inline LevelDispersion estimate_dispersion(std::span<const LevelSummary> levels) {
  LevelDispersion sums;
  if (std::ssize(levels) < window_size) return sums;
  double response_variance = 0;
  for (Index first = 0; first + window_size <= std::ssize(levels); ++first) {
    const auto window = levels.subspan(first, window_size);
    double mean_contrast = 0;
    double mean_variance = 0;
    double count_contrast = 0;
    double count_variance = 0;
    double largest_count = 0;
    for (const LevelSummary& level : window) {
      const double coefficient = compute_coefficient(window, level);
      mean_contrast += coefficient * level.mean;
      mean_variance += square(coefficient) / level.count;
      count_contrast += coefficient * level.count;
      count_variance += square(coefficient) * level.count;
      largest_count = std::max(largest_count, level.count);
    }
    sums.of_copied_means += square(count_contrast / largest_count) / mean_variance;
    sums.of_means += square(mean_contrast) / mean_variance;
    sums.of_counts += square(count_contrast) / count_variance;
    response_variance += merge_levels(window).variance;
  }
  const auto window_count = static_cast<double>(std::ssize(levels) - window_size + 1);
  return {sums.of_means / std::max(response_variance, 1e-300), sums.of_counts / window_count,
          sums.of_copied_means / window_count};
}

/// With fewer levels, interpolation costs few degrees of freedom and no dispersion is estimable.
inline constexpr Index min_level_count = 12;

/// Of an estimated dispersion. Overlapping windows give it a variance of about 5 / level_count.
inline double compute_relative_error(std::span<const LevelSummary> levels) {
  return std::sqrt(5 / static_cast<double>(levels.size()));
}

}  // namespace statlearn::detail
