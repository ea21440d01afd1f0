#pragma once

#include <algorithm>
#include <numeric>

#include <statlearn/data/duplicate_rows.hpp>
#include <statlearn/data/weights.hpp>

// Tells copies of one observation, as resampling, oversampling and joins make them, from separate
// observations that are equal by chance. A split that separates copies rewards a method for
// memorising. A split that keeps chance ties together penalises it, by holding out every row with
// one value of y at some x and training on the rows with the other values.

namespace statlearn::detail {

/// With fewer distinct rows than this, each is a value that new rows will have too.
inline constexpr Index min_distinct_rows = 10;

/// Chance ties need both x and y to be discrete. That shows when a duplicated row's x also occurs
/// with another y, and its y with another x. True if that holds for a tenth of the duplicated rows.
inline bool has_chance_ties(const SampleView& X, const SampleView& y, const RowGroups& duplicates) {
  if (duplicates.group_count() < min_distinct_rows) return true;
  const RowGroups same_x = group_identical_rows(OwningSampleView(X, duplicates.first_rows), {});
  const RowGroups same_y = group_identical_rows(OwningSampleView(y, duplicates.first_rows), {});
  if (same_y.group_count() == 1) return true;  // A constant y cannot show any.
  Index duplicated_count = 0;
  Index discrete_count = 0;
  for (Index g = 0; g < duplicates.group_count(); ++g) {
    if (duplicates.sizes[g] == 1) continue;
    ++duplicated_count;
    if (same_x.get_size(g) > 1 && same_y.get_size(g) > 1) ++discrete_count;
  }
  return 10 * discrete_count >= duplicated_count;
}

/// The number of times that the whole table has been repeated.
inline Index find_common_factor(const RowGroups& duplicates) {
  if (duplicates.group_count() < min_distinct_rows) return 1;
  Index factor = 0;
  for (const Index size : duplicates.sizes) factor = std::gcd(factor, size);
  return factor;
}

/// Groups the rows of a view that are the same row of the caller's data, as in a bootstrap sample.
inline RowGroups group_by_source_row(const SampleView& X) {
  if (X.source_row_indices == nullptr) return {};
  Vector source_rows(X.rows());
  std::copy_n(X.source_row_indices, X.rows(), source_rows.data());
  return group_identical_rows(make_view(source_rows), {});
}

/// Groups the rows that are copies of each other.
template <Response Y>
RowGroups find_row_copies(const SampleView& X, const Y& y) {
  const RowGroups duplicates = group_duplicate_rows(X, y);
  if (duplicates.group_count() < 2) return {};

  // A row that is more frequent than this is a value that new rows will have too.
  const Index max_copies = std::clamp<Index>(X.rows() / 20, 20, 100);
  const bool is_discrete = has_chance_ties(X, make_view(y), duplicates);

  // Among chance ties, copies still show in the view, or in a factor common to all the counts.
  const RowGroups sources = group_by_source_row(X);
  Index factor = find_common_factor(duplicates);
  if (factor > max_copies) factor = 1;

  Matrix keys = Matrix::Zero(X.rows(), 2);
  std::vector<Index> seen_counts(duplicates.group_count(), 0);
  for (Index i = 0; i < X.rows(); ++i) {
    const Index g = duplicates.group_of_row[i];
    keys(i, 0) = static_cast<double>(g);
    if (!is_discrete && duplicates.sizes[g] <= max_copies) continue;
    const Index observation = sources.empty() ? seen_counts[g]++ / factor : sources.group_of_row[i];
    keys(i, 1) = static_cast<double>(observation);
  }
  return group_identical_rows(make_view(keys), {});
}

/// The number of independent rows that would give a fit the same variance: (sum of m)^2 / (sum of
/// m^2) over the numbers m of copies (Kish 1965). A whole weight is a number of copies. All the
/// weights must be positive.
inline double count_effective_rows(const SampleView& X, const SampleView& y) {
  const Index n = X.rows();
  const bool has_counts = X.weights != nullptr && has_whole_weights(X);
  RowGroups groups = group_duplicate_rows(X, y);
  if (groups.empty() && !has_counts) return static_cast<double>(n);
  if (groups.empty()) {
    groups = {Labels::LinSpaced(n, 0, static_cast<int>(n) - 1), make_sequence(0, n),
              std::vector<Index>(n, 1)};
  }
  for (Index i = 0; has_counts && i < n; ++i) {
    groups.sizes[groups.group_of_row[i]] += static_cast<Index>(std::min(X.weights[i], 0x1p31)) - 1;
  }
  double sum = 0;
  double sum_of_squares = 0;
  for (const Index size : groups.sizes) {
    sum += static_cast<double>(size);
    sum_of_squares += square(static_cast<double>(size));
  }
  if (sum == sum_of_squares) return sum;
  return has_chance_ties(X, y, groups) ? sum / static_cast<double>(find_common_factor(groups))
                                       : square(sum) / sum_of_squares;
}

}  // namespace statlearn::detail
