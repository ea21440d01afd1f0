#pragma once

#include <bit>
#include <cstdint>

#include <statlearn/core/concepts.hpp>
#include <statlearn/core/parallel.hpp>
#include <statlearn/data/sample_view.hpp>

// Finds identical rows by hashing, in linear time.

namespace statlearn::detail {

/// Equal for equal values, including 0 and -0, and for NaN and NaN.
inline std::uint64_t get_value_bits(double value) {
  return std::bit_cast<std::uint64_t>(value + 0.0);
}

/// The hash of a row is the high half of the sum of these over its columns.
inline std::uint64_t hash_cell(double value, Index column) {
  return mix_bits(get_value_bits(value) + 0x9e3779b97f4a7c15 * (column + 1));
}

/// For each row, the first earlier row that equals it, or -1. Empty if all rows are distinct.
template <std::predicate<Index, Index> Equal>
std::vector<int> find_first_occurrences(std::span<const std::uint32_t> hashes,
                                        const Equal& are_equal) {
  // Most rows have a hash bucket to themselves, which two small bit sets show without a table.
  const Index n = std::ssize(hashes);
  const std::uint64_t buckets =
      std::min<std::uint64_t>(std::bit_ceil<std::uint64_t>(8 * n + 64), 1ULL << 32);
  std::vector<std::uint64_t> seen(buckets / 32, 0);  // Words of "once", each followed by "twice".
  const auto get_word = [&](Index i) { return &seen[(hashes[i] & (buckets - 1)) / 64 * 2]; };
  const auto get_bit = [&](Index i) { return 1ULL << (hashes[i] % 64); };
  for (Index i = 0; i < n; ++i) {
    get_word(i)[1] |= get_word(i)[0] & get_bit(i);
    get_word(i)[0] |= get_bit(i);
  }
  std::vector<int> colliding_rows(n);
  Index colliding_count = 0;
  for (Index i = 0; i < n; ++i) {
    colliding_rows[colliding_count] = static_cast<int>(i);
    colliding_count += (get_word(i)[1] & get_bit(i)) != 0 ? 1 : 0;
  }

  std::vector<int> table(std::bit_ceil<std::uint64_t>(2 * colliding_count + 1), -1);
  std::vector<int> first_occurrences;
  for (const int i : std::span(colliding_rows).first(colliding_count)) {
    std::size_t slot = mix_bits(hashes[i]) & (table.size() - 1);
    while (table[slot] >= 0 && (hashes[table[slot]] != hashes[i] || !are_equal(i, table[slot]))) {
      slot = (slot + 1) & (table.size() - 1);
    }
    if (table[slot] < 0) {
      table[slot] = i;
    } else {
      first_occurrences.resize(n, -1);
      first_occurrences[i] = table[slot];
    }
  }
  return first_occurrences;
}

/// Groups of rows, numbered by first occurrence. All members are empty if every group is one row.
struct RowGroups {
  Labels group_of_row = {};
  std::vector<Index> first_rows = {};  ///< Of each group.
  std::vector<Index> sizes = {};       ///< Of each group.

  [[nodiscard]] bool empty() const { return first_rows.empty(); }
  [[nodiscard]] Index group_count() const { return std::ssize(first_rows); }

  /// The size of the group of a row.
  [[nodiscard]] Index get_size(Index row) const { return empty() ? 1 : sizes[group_of_row[row]]; }
};

/// Groups the rows that are identical in both X and Y. Either may have no columns.
[[gnu::noinline]] inline RowGroups group_identical_rows(const SampleView& X, const SampleView& Y) {
  constexpr Index block = 256;  // Few enough rows to stay in cache in either storage order.
  const Index n = std::max(X.rows(), Y.rows());
  const Index p = X.cols() + Y.cols();
  const auto get_cell = [&](Index i, Index j) {
    return j < X.cols() ? X(i, j) : Y(i, j - X.cols());
  };
  std::vector<std::uint32_t> hashes(n);
  for_each_range(n, round_up(divide_up(65536, p + 1), block), [&](Index first, Index count) {
    for (Index start = first; start < first + count; start += block) {
      const Index size = std::min(block, first + count - start);
      std::uint64_t sums[block] = {};
      for (Index j = 0; j < p; ++j) {
        for (Index i = 0; i < size; ++i) sums[i] += hash_cell(get_cell(start + i, j), j);
      }
      for (Index i = 0; i < size; ++i) hashes[start + i] = sums[i] >> 32;
    }
  });
  const std::vector<int> first_occurrences = find_first_occurrences(hashes, [&](Index a, Index b) {
    Index j = 0;
    while (j < p && get_value_bits(get_cell(a, j)) == get_value_bits(get_cell(b, j))) ++j;
    return j == p;
  });
  if (first_occurrences.empty()) return {};

  RowGroups groups{.group_of_row = Labels(n)};
  for (Index i = 0; i < n; ++i) {
    if (first_occurrences[i] < 0) {
      groups.group_of_row[i] = static_cast<int>(groups.group_count());
      groups.first_rows.push_back(i);
      groups.sizes.push_back(0);
    } else {
      groups.group_of_row[i] = groups.group_of_row[first_occurrences[i]];
    }
    ++groups.sizes[groups.group_of_row[i]];
  }
  return groups;
}

/// Groups the rows with the same x and the same y.
template <Features Y>
RowGroups group_duplicate_rows(const SampleView& X, const Y& y) {
  const OwningSampleView response = make_view(y);
  // On continuous data two columns show that there are none, without a pass over X.
  if (X.cols() > 8 && group_identical_rows(X.middle_columns(0, 2), response).empty()) return {};
  return group_identical_rows(X, response);
}

}  // namespace statlearn::detail
