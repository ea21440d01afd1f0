#pragma once

#include <statlearn/core/floating_point.hpp>
#include <statlearn/smooth/detail/level_regression.hpp>

// Tells heavy copies from a rough signal on an uneven design, which also inflates the dispersion of
// both the means and the counts, and discounts the copies.

namespace statlearn::detail {

/// The `min_level_count` - 1 levels around this one, in order of their counts.
template <class = void>
std::vector<LevelSummary> sort_neighbors(std::span<const LevelSummary> levels, Index index) {
  const Index first = std::clamp<Index>(index - 5, 0, std::ssize(levels) - min_level_count);
  std::vector<LevelSummary> neighbors(levels.begin() + first,
                                      levels.begin() + first + min_level_count);
  neighbors.erase(neighbors.begin() + (index - first));
  std::ranges::sort(neighbors, {}, &LevelSummary::count);
  return neighbors;
}

/// All but the heaps, which have over twice the median count of their neighbors.
template <class = void>
std::vector<LevelSummary> remove_heaps(std::span<const LevelSummary> levels) {
  std::vector<LevelSummary> others;
  for (Index k = 0; k < std::ssize(levels); ++k) {
    if (levels[k].count <= 2 * sort_neighbors(levels, k)[min_level_count / 2 - 1].count)
      others.push_back(levels[k]);
  }
  return others;
}

struct CountDispersion {
  double ratio = infinity;  ///< To the variance of Poisson counts.
  bool is_poisson = false;  ///< By the chi-squared test, at three standard deviations.
};

/// Of the counts around a trend and any heaping at round values of x. Heaping is periodic, and
/// copies are not. Each period also covers its divisors.
template <class = void>
CountDispersion estimate_aperiodic_dispersion(std::span<const LevelSummary> levels) {
  const auto get_log_count = [](const LevelSummary& level) { return std::log(level.count); };
  CountDispersion result;
  for (const Index period : {1, 2, 5, 7, 10, 12, 30}) {
    const LevelRegression fit = regress_on_trend(levels, {2, period}, get_log_count);
    const double freedom = fit.degrees_of_freedom;
    if (freedom < 5) break;
    result.ratio = std::min(result.ratio, fit.rss / freedom);
    if (fit.rss < freedom + 3 * std::sqrt(2 * freedom)) result.is_poisson = true;
  }
  return result;
}

/// The dispersion of the means among levels whose counts show no copies, if it is significant, and
/// otherwise 1. Only the signal can cause it.
template <class = void>
double estimate_signal_dispersion(std::span<const LevelSummary> levels) {
  const std::vector<LevelSummary> regular = remove_heaps(levels);
  const double dispersion = estimate_dispersion(regular).of_means;
  return dispersion > 1 + 2 * compute_relative_error(regular) &&
                 estimate_aperiodic_dispersion(regular).is_poisson
             ? dispersion
             : 1;
}

/// Copies multiply the variance 1 / count of each mean, and a rough signal adds a constant to it.
/// Returns whether the first has the higher likelihood. `dispersion` is that of the means.
template <class = void>
bool has_multiplicative_dispersion(std::span<const LevelSummary> levels, double dispersion) {
  double mean_variance = 0;
  for (const LevelSummary& level : levels)
    mean_variance += 1 / level.count / static_cast<double>(levels.size());
  const auto compute_log_likelihood = [&](double extra_variance) {
    const auto get_mean = [](const LevelSummary& level) { return level.mean; };
    return regress_on_trend(levels, {5}, get_mean, extra_variance).get_restricted_log_likelihood();
  };
  return compute_log_likelihood(0) > compute_log_likelihood((dispersion - 1) * mean_variance);
}

/// Whether the means and the counts both vary by more than chance, and as copies would make them.
template <class = void>
bool detect_heavy_copies(std::span<const LevelSummary> levels) {
  const LevelDispersion all = estimate_dispersion(levels);
  const double error = compute_relative_error(levels);
  if (std::min(all.of_means, all.of_counts) <= 1 + 2 * error) return false;

  // Copies of many rows inflate both dispersions alike, with or without the heaps. Copies of a few
  // rows make heaps, and move the means of those alone. The limit allows for sampling error.
  const double max_ratio = 1.3 * std::exp(2 * error);
  const std::vector<LevelSummary> regular = remove_heaps(levels);
  const double regular_dispersion = estimate_dispersion(regular).of_means;
  const bool matches_copies =
      all.of_copied_means < max_ratio * all.of_means ||
      estimate_aperiodic_dispersion(regular).ratio < max_ratio * regular_dispersion;
  // Otherwise the design itself is uneven, and the counts are no evidence either way.
  return matches_copies || has_multiplicative_dispersion(levels, all.of_means);
}

/// The number of independent observations at each level. A `max_design_effect` of 1 means that the
/// table as a whole shows no copies. `signal_dispersion` is from estimate_signal_dispersion.
template <class = void>
std::vector<double> count_level_observations(std::span<const LevelSummary> levels,
                                             double max_design_effect, double signal_dispersion) {
  const bool has_copies = max_design_effect > 1;
  const Index level_count = std::ssize(levels);

  // A level with copies is no more precise than the median of its neighbors.
  std::vector<double> counts(level_count);
  // An outlier must stand out from the roughness of the signal, as well as from the noise.
  const double min_squared_score = 4 * square(signal_dispersion);
  std::vector<LevelSummary> large_levels;  // Small ones hold no copies, and would hide the rest.
  for (Index k = 0; k < level_count; ++k) {
    const LevelSummary& level = levels[k];
    const std::vector<LevelSummary> neighbors = sort_neighbors(levels, k);
    const double median = neighbors[neighbors.size() / 2].count;
    // Copies of a few rows show as single cells that inflate their levels and move the means.
    const LevelSummary others = merge_levels(std::span(neighbors).first(neighbors.size() - 2));
    const bool is_outlier =
        level.largest_cell > 4 * median + 8 && level.count - level.largest_cell < 2 * median &&
        square(level.mean - others.mean) >
            min_squared_score * others.variance * (1 / level.count + 1 / others.count) &&
        std::abs(compute_trend_residual(levels, k)) > 0.25 * std::sqrt(others.variance);
    counts[k] = has_copies || is_outlier ? std::min(level.count, median) : level.count;
    if (3 * level.count < median) continue;
    large_levels.push_back(level);
    large_levels.back().count = counts[k];
  }
  if (!has_copies) return counts;

  // An underestimate leads to interpolation, so this takes one standard error more.
  const double design_effect =
      estimate_dispersion(large_levels).of_means * (1 + compute_relative_error(levels));
  for (double& count : counts) count /= std::clamp(design_effect, 1.0, max_design_effect);
  return counts;
}

/// Scales down the cells' `counts` by the design effect along the column with the most levels.
/// `cells` has the columns of x and then y, and `sizes` are their numbers of rows.
template <class = void>
void discount_heavy_copies(std::string_view caller_name, const Matrix& cells, const Vector& sizes,
                           Vector& counts) {
  const Index y = cells.cols() - 1;
  Distinct column;
  for (Index j = 0; j < y; ++j) {
    Distinct candidate = find_distinct_rows(caller_name, make_view(cells).middle_columns(j, 1));
    if (candidate.size() > column.size()) column = std::move(candidate);
  }
  const double y_range = cells.col(y).maxCoeff() - cells.col(y).minCoeff();
  if (column.size() < min_level_count || y_range == 0 || !is_finite(y_range)) return;
  if (!is_finite(column.values(column.size() - 1, 0) - column.values(0, 0))) return;

  const auto summarize_levels = [&](const Vector& frequencies) {
    std::vector<LevelSummary> levels(column.size());
    for (Index g = 0; g < cells.rows(); ++g) {
      LevelSummary& level = levels[column.of_row[g]];
      const double largest_cell = std::max(level.largest_cell, frequencies[g]);
      const LevelSummary cell{.count = frequencies[g],
                              .mean = (cells(g, y) - cells(0, y)) / y_range};
      level = merge_levels(std::array{level, cell});
      level.x = column.values(column.of_row[g], 0);
      level.largest_cell = largest_cell;
    }
    return levels;
  };
  const std::vector<LevelSummary> levels = summarize_levels(counts);
  const std::vector<LevelSummary> row_levels = summarize_levels(sizes);
  if (estimate_aperiodic_dispersion(row_levels).is_poisson) return;
  const double signal_dispersion = estimate_signal_dispersion(row_levels);
  const double error = compute_relative_error(levels);
  // The rows must show copies, and `counts` must not allow for all of them yet.
  const bool has_copies = signal_dispersion == 1 && detect_heavy_copies(row_levels) &&
                          estimate_dispersion(levels).of_means * (1 + 2 * error) > 1;
  // Dispersion of the means far beyond that of the counts is signal.
  const std::vector<double> observations = count_level_observations(
      levels, has_copies ? 3 * estimate_dispersion(row_levels).of_counts : 1, signal_dispersion);
  for (Index g = 0; g < cells.rows(); ++g)
    counts[g] *= observations[column.of_row[g]] / levels[column.of_row[g]].count;
}

}  // namespace statlearn::detail
