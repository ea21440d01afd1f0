#pragma once

#include <algorithm>
#include <cmath>

#include <statlearn/core/random.hpp>
#include <statlearn/data/checks.hpp>
#include <statlearn/data/classes.hpp>
#include <statlearn/data/detail/row_units.hpp>
#include <statlearn/data/partition.hpp>

namespace statlearn::detail {

inline void check_folds(std::string_view caller_name, Index folds, Index rows) {
  check_at_least(caller_name, "folds", folds, 2);
  if (folds > rows) {
    fail<InvalidInput>(
        {caller_name, ": folds must be at most the number of rows, ", rows, ", got ", folds});
  }
}

template <class = void>
std::vector<Index> make_row_order(Index rows, bool shuffle, Seed seed) {
  std::vector<Index> order = make_sequence(0, rows);
  if (shuffle) Random(seed).shuffle(order);
  return order;
}

/// Divides the rows, in the given order, into folds of nearly equal size, the larger ones first.
template <class = void>
Partition make_consecutive_folds(const std::vector<Index>& order, Index folds) {
  const Index n = std::ssize(order);
  Labels fold_of_row(n);
  Index next = 0;
  for (int fold = 0; fold < folds; ++fold) {
    const Index end = next + n / folds + (fold < n % folds ? 1 : 0);
    for (; next < end; ++next) fold_of_row[order[next]] = fold;
  }
  return {std::move(fold_of_row), folds};
}

/// Assigns the rows of each class to the folds in round-robin order.
template <class = void>
Partition make_stratified_folds(const Labels& y, const std::vector<Index>& order, Index folds) {
  const ClassCoding coding = encode_classes(y);
  const Groups by_class(0, y.size(), coding.classes.size(),
                        [&](Index i) { return coding.codes[order[i]]; });
  Labels fold_of_row(y.size());
  Index assigned_count = 0;
  for (Index k = 0; k < coding.classes.size(); ++k) {
    for (const Index i : by_class[k])
      fold_of_row[order[i]] = static_cast<int>(assigned_count++ % folds);
  }
  return {std::move(fold_of_row), folds};
}

template <class = void>
Split make_holdout_split(Index n, double test_fraction, bool shuffle, Seed seed) {
  check_proportion("Holdout", "test_fraction", test_fraction);
  const auto test_count = static_cast<Index>(std::round(test_fraction * static_cast<double>(n)));
  if (test_count == 0 || test_count == n) {
    fail<InvalidInput>({"Holdout: test_fraction ", test_fraction, " of ", n,
                        " rows leaves none to ", test_count == 0 ? "test" : "train on"});
  }
  const std::vector<Index> order = make_row_order(n, shuffle, seed);
  Labels is_tested(n);
  for (Index i = 0; i < n; ++i) is_tested[order[i]] = i < n - test_count ? 0 : 1;
  return Partition(std::move(is_tested), 2)[1];
}

inline void check_unit_folds(std::string_view caller_name, Index folds, const RowUnits& units) {
  check_at_least(caller_name, "folds", folds, 2);
  if (folds <= units.count) return;
  fail<InvalidInput>({caller_name, ": folds must be at most the number of ", units.noun, ", ",
                      units.count, ", got ", folds});
}

/// Runs of consecutive units.
template <class = void>
Partition make_block_folds(const RowUnits& units, Index folds) {
  Labels fold_of_row = units.unit_of_row;
  for (int& fold : fold_of_row) fold = static_cast<int>(fold * folds / units.count);
  return {std::move(fold_of_row), folds};
}

/// The groups from large to small. Shuffling perturbs the sizes by up to a factor of two, so that
/// every seed gives another order.
template <class = void>
std::vector<Index> order_groups_by_size(const Groups& rows, Index groups, bool shuffle, Seed seed) {
  Random random(seed);
  std::vector<double> sizes(groups);
  for (Index g = 0; g < groups; ++g)
    sizes[g] = static_cast<double>(rows[g].size()) * (shuffle ? 1 + random.uniform() : 1);
  std::vector<Index> order = make_sequence(0, groups);
  std::sort(order.begin(), order.end(),
            [&](Index a, Index b) { return std::pair(-sizes[a], a) < std::pair(-sizes[b], b); });
  return order;
}

/// Gives each group in turn to the fold with the fewest rows so far.
template <class = void>
Partition make_group_folds(const Labels& groups, Index folds, bool shuffle, Seed seed) {
  const RowUnits units = find_group_units(groups);
  check_unit_folds("GroupKFold", folds, units);
  const Groups rows(units.unit_of_row, units.count);
  std::vector<std::pair<Index, Index>> loads(folds);  // A heap, with the smallest fold first.
  for (Index f = 0; f < folds; ++f) loads[f] = {0, -f};
  Labels fold_of_row(groups.size());
  for (const Index g : order_groups_by_size(rows, units.count, shuffle, seed)) {
    std::pop_heap(loads.begin(), loads.end());
    for (const Index row : rows[g]) fold_of_row[row] = static_cast<int>(-loads.back().second);
    loads.back().first -= std::ssize(rows[g]);
    std::push_heap(loads.begin(), loads.end());
  }
  return {std::move(fold_of_row), folds};
}

/// Gives each group in turn to the fold where it adds least to the sum over folds f and classes k
/// of n_fk^2 / n_k, which is least when every class is spread evenly. Of ties it takes the
/// smallest.
template <class = void>
Partition make_stratified_group_folds(const RowUnits& units, const Labels& y, Index folds,
                                      bool shuffle, Seed seed) {
  const ClassCoding coding = encode_classes(y);
  const Groups by_class(coding.codes, coding.classes.size());
  const Groups rows(units.unit_of_row, units.count);
  Matrix fractions =
      allocate_matrix("StratifiedKFold", "the class counts", folds, coding.classes.size());
  std::fill_n(fractions.data(), fractions.size(), 0.0);  // n_fk / n_k.
  std::vector<Index> sizes(folds, 0);
  Labels fold_of_row(y.size());
  for (const Index g : order_groups_by_size(rows, units.count, shuffle, seed)) {
    std::pair<double, Index> least{infinity, 0};
    int best = 0;
    for (int f = 0; f < folds; ++f) {
      std::pair<double, Index> cost{0, sizes[f]};
      for (const Index row : rows[g]) cost.first += fractions(f, coding.codes[row]);
      if (cost < least) best = f;
      least = std::min(least, cost);
    }
    for (const Index row : rows[g]) {
      fold_of_row[row] = best;
      fractions(best, coding.codes[row]) +=
          1 / static_cast<double>(by_class[coding.codes[row]].size());
    }
    sizes[best] += std::ssize(rows[g]);
  }
  return {std::move(fold_of_row), folds};
}

/// See GroupKFold::permutation.
template <class = void>
std::vector<Index> permute_by_group(const Labels& groups, const Vector& y, Random& random) {
  const ClassCoding coding = encode_classes(groups);
  const Groups rows(coding.codes, coding.classes.size());
  bool is_constant_within_groups = true;
  for (Index i = 0; i < y.size(); ++i)
    is_constant_within_groups = is_constant_within_groups && y[i] == y[rows[coding.codes[i]][0]];
  std::vector<Index> donor_of = make_sequence(0, coding.classes.size());
  if (is_constant_within_groups) random.shuffle(donor_of);
  std::vector<Index> source(y.size());
  for (Index g = 0; g < coding.classes.size(); ++g) {
    std::vector<Index> donors(rows[donor_of[g]].begin(), rows[donor_of[g]].end());
    random.shuffle(donors);
    for (std::size_t i = 0; i < rows[g].size(); ++i) source[rows[g][i]] = donors[i % donors.size()];
  }
  return source;
}

STATLEARN_PRECOMPILED(std::vector<Index> make_row_order<>(Index, bool, Seed));
STATLEARN_PRECOMPILED(Partition make_consecutive_folds<>(const std::vector<Index>&, Index));
STATLEARN_PRECOMPILED(Partition make_stratified_folds<>(const Labels&, const std::vector<Index>&,
                                                        Index));
STATLEARN_PRECOMPILED(Split make_holdout_split<>(Index, double, bool, Seed));
STATLEARN_PRECOMPILED(Partition make_block_folds<>(const RowUnits&, Index));
STATLEARN_PRECOMPILED(Partition make_stratified_group_folds<>(const RowUnits&, const Labels&, Index,
                                                              bool, Seed));
STATLEARN_PRECOMPILED(Partition make_group_folds<>(const Labels&, Index, bool, Seed));
STATLEARN_PRECOMPILED(std::vector<Index> permute_by_group<>(const Labels&, const Vector&, Random&));

}  // namespace statlearn::detail
