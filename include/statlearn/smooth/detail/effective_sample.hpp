#pragma once

#include <statlearn/data/duplicate_rows.hpp>
#include <statlearn/data/weights.hpp>
#include <statlearn/numerics/distinct.hpp>
#include <statlearn/smooth/detail/heavy_copies.hpp>

// GCV, leave-one-out and confidence bands take their observations as independent. A copy of a row,
// as in a bootstrap sample or under a whole weight, is not: it confirms the original, and the best
// score goes to interpolation. Yet with discrete x and y, independent rows are often equal too.
// Here a cell is a distinct pair (x, y), and a level is a distinct x.

namespace statlearn::detail {

/// What adjacent levels, which share no copies, say about equal rows within a level.
struct TieStatistics {
  double odds = 0;  ///< That two cells at adjacent levels have the same y.

  /// The odds times a cell's mean number of other cells at its level: about how many equal rows
  /// chance would add to it. Copies do not change this. It is near 0 if x or y is continuous, and
  /// near 1 once every possible cell is occupied.
  double chance_rate = 0;

  /// Whether the responses at adjacent levels differ more than independent rows would, by
  /// Pearson's chi-squared test at about 7%. Copies cause that, and so does a steep signal.
  bool is_overdispersed = false;
};

/// The first cell of each level, and then the number of cells. `cells` has the columns of x and
/// then y, in sorted order.
template <class = void>
std::vector<Index> find_level_starts(const Matrix& cells) {
  std::vector<Index> starts{0};
  for (Index g = 1; g < cells.rows(); ++g) {
    Index j = 0;
    while (j + 1 < cells.cols() && cells(g, j) == cells(g - 1, j)) ++j;
    if (j + 1 < cells.cols()) starts.push_back(g);
  }
  starts.push_back(cells.rows());
  return starts;
}

/// `sizes` are the cells' numbers of rows.
template <class = void>
TieStatistics measure_ties(const Matrix& cells, const Vector& sizes, Rows starts) {
  const Index y = cells.cols() - 1;
  double pairs_within = 0;  // Of cells at one level.
  double pairs_across = 0;  // Of cells at adjacent levels.
  double equal_pairs = 0;   // Of those, the ones with the same y.
  double chi_squared = 0;
  double degrees_of_freedom = 0;
  for (std::size_t k = 1; k < starts.size(); ++k) {
    const Index first = starts[k - 1];
    const Index middle = starts[k];
    pairs_within += static_cast<double>((middle - first) * (middle - first - 1));
    if (middle == cells.rows()) break;
    const Index end = starts[k + 1];
    pairs_across += static_cast<double>((middle - first) * (end - middle));
    degrees_of_freedom += static_cast<double>(end - first - 1);
    double overlap = 0;
    for (Index a = first, b = middle; a < middle; ++a) {
      while (b < end && cells(b, y) < cells(a, y)) ++b;
      if (b == end || cells(b, y) != cells(a, y)) continue;
      ++equal_pairs;
      --degrees_of_freedom;
      overlap += sizes[a] * sizes[b] / (sizes[a] + sizes[b]);
    }
    // Pearson's statistic for the table of the two levels by y, times (n - 1) / n, which makes its
    // mean under permutation equal to the degrees of freedom.
    const double left = sizes.segment(first, middle - first).sum();
    const double right = sizes.segment(middle, end - middle).sum();
    chi_squared += (left + right - 1) * (1 - overlap * (1 / left + 1 / right));
  }
  const double odds = equal_pairs / std::max(pairs_across - equal_pairs, 1.0);
  // Each level is in two tables, which raises the variance from 2 to 3 per degree of freedom.
  return {odds, odds * pairs_within / static_cast<double>(cells.rows()),
          chi_squared > degrees_of_freedom + 1.5 * std::sqrt(3 * degrees_of_freedom)};
}

/// Euclid's algorithm, for whole numbers of any size.
template <class = void>
double compute_gcd(const Vector& values) {
  double divisor = values[0];
  for (Index i = 1; i < values.size() && divisor > 1; ++i) {
    for (double remainder = values[i]; remainder > 0;)
      divisor = std::exchange(remainder, std::fmod(divisor, remainder));
  }
  return divisor;
}

/// The number of independent observations in each cell, given its number of rows.
template <class = void>
Vector count_cell_observations(const Matrix& cells, Vector sizes) {
  const std::vector<Index> starts = find_level_starts(cells);
  const TieStatistics ties = measure_ties(cells, sizes, starts);
  const bool exceeds_chance = ties.chance_rate < 0.25 && sizes.mean() - 1 > 2 * ties.chance_rate;
  if (!exceeds_chance && !ties.is_overdispersed) return sizes;

  // In a table of large frequencies copies cannot be told from signal. Halving them allows for the
  // doubled variance of a bootstrap sample, and costs little if there are no copies.
  std::vector<double> sorted(sizes.begin(), sizes.end());
  std::nth_element(sorted.begin(), sorted.begin() + sizes.size() / 2, sorted.end());
  const double median = sorted[sizes.size() / 2];
  if (ties.chance_rate >= 0.5 && median > 2) return (sizes / 2).cwiseMax(1);

  // Otherwise each cell is one observation. A level with two or more large cells and a discrete y,
  // such as the zeros of a sparse column, is again a table of frequencies.
  for (std::size_t k = 1; k < starts.size(); ++k) {
    auto level = sizes.segment(starts[k - 1], starts[k] - starts[k - 1]);
    if ((level.array() >= 4 * median).count() >= 2 &&
        ties.odds * static_cast<double>(level.size()) >= 0.5) {
      level = (level / std::max(median, 2.0)).cwiseMax(1);
    } else {
      level.setOnes();
    }
  }
  return sizes;
}

/// The training rows without their copies.
struct EffectiveSample {
  double count = 0;        ///< Of independent observations.
  Vector row_counts = {};  ///< How many of them each row is; empty if 1.

  /// The rows' weights without the copies, scaled to the same sum. Empty if they are unchanged.
  Vector weights = {};

  [[nodiscard]] double get_row_count(Index i) const {
    return row_counts.size() > 0 ? row_counts[i] : 1;
  }

  /// X with those weights.
  [[nodiscard]] SampleView reweight(SampleView X) const {
    if (weights.size() > 0) X.weights = weights.data();
    return X;
  }
};

/// Whole weights are numbers of copies. Other weights are precisions, and each row is one copy.
/// X and y must be finite.
template <class = void>
[[gnu::noinline]] EffectiveSample find_effective_sample(std::string_view caller_name,
                                                        const SampleView& X, const Vector& y) {
  const Index n = X.rows();
  const bool has_counts = X.weights != nullptr && has_whole_weights(X);
  const RowGroups duplicates = group_duplicate_rows(X, y);
  if (duplicates.empty() && !has_counts) return {static_cast<double>(n)};

  // Only one row of each group is sorted.
  const std::vector<Index> first_rows =
      duplicates.empty() ? make_sequence(0, n) : duplicates.first_rows;
  Matrix table(std::ssize(first_rows), X.cols() + 1);
  for (Index g = 0; g < table.rows(); ++g) {
    for (Index j = 0; j < X.cols(); ++j) table(g, j) = X(first_rows[g], j);
    table(g, X.cols()) = y[first_rows[g]];
  }
  Distinct cells = find_distinct_rows(caller_name, make_view(table));
  if (!duplicates.empty()) cells.of_row = Labels(cells.of_row(duplicates.group_of_row));

  const auto get_copies = [&](Index i) { return has_counts ? X.weight(i) : 1; };
  const Vector sizes = cells.sums(get_copies);
  // Repeating the whole table adds no information.
  const Vector reduced_sizes = sizes / compute_gcd(sizes);
  Vector counts = count_cell_observations(cells.values, reduced_sizes);
  if (counts.maxCoeff() > 1)
    discount_heavy_copies(caller_name, cells.values, reduced_sizes, counts);
  const Vector fractions = counts.cwiseQuotient(sizes);
  EffectiveSample result{counts.sum(), Vector(n), Vector(n)};
  for (Index i = 0; i < n; ++i) {
    result.row_counts[i] = get_copies(i) * fractions[cells.of_row[i]];
    result.weights[i] = X.weight(i) * fractions[cells.of_row[i]];
  }
  result.weights *= compute_total_weight(X) / result.weights.sum();
  if (fractions.maxCoeff() <= fractions.minCoeff() * (1 + 1e-12)) result.weights.resize(0);
  return result;
}

}  // namespace statlearn::detail
