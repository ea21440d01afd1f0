#pragma once

#include <statlearn/core/floating_point.hpp>
#include <statlearn/tree/detail/training.hpp>

namespace statlearn::detail {

/// A way to split a node.
struct NodeSplit {
  Index column = -1;  ///< -1 if there is none.
  double gain = 0;
  double threshold = infinity;
  int last_left_code = -1;  ///< The last code that goes left, if the threshold falls between bins.
  bool missing_right = false;
  bool saw_missing = false;
  bool by_level = false;
  std::vector<double> levels = {};        ///< Those that go right, sorted.
  std::vector<double> other_levels = {};  ///< Those of the node that go left.

  [[nodiscard]] bool exists() const { return column >= 0; }

  [[nodiscard]] bool goes_right(double x) const {
    if (is_nan(x)) return missing_right;
    return by_level ? std::binary_search(levels.begin(), levels.end(), x) : x >= threshold;
  }
};

/// The midpoint, lowered a little so that a new value which lies exactly there goes right in any
/// units and at any offset. It always exceeds `below`, even between neighbouring doubles.
inline double compute_threshold(double below, double above) {
  const double middle = below / 2 + above / 2;
  const double lowered =
      middle - 8 * epsilon * std::abs(middle) - (middle == 0 ? 0 : 1e-10 * (middle - below));
  if (middle <= below || middle > above) return above;
  return middle - lowered < (middle - below) / 2 ? lowered : middle;
}

/// Part of a list of rows. The list has `prefetch_distance` more entries, so prefetching can read
/// past the end.
using RowList = std::span<std::uint32_t>;
inline constexpr Index prefetch_distance = 64;

/// Moves the rows that go left to the front, keeping their order, and counts them.
template <class GoesRight>
Index partition_by(RowList rows, std::uint32_t* scratch, const std::uint8_t* codes, Index stride,
                   GoesRight goes_right) {
  std::uint32_t* left = rows.data();
  std::uint32_t* right = scratch;
  for (const std::uint32_t& entry : rows) {
    prefetch(codes + (&entry)[prefetch_distance] * stride);
    const std::uint32_t row = entry;
    const auto side = static_cast<Index>(goes_right(row, codes[row * stride]));
    *left = *right = row;
    left += 1 - side;
    right += side;
  }
  std::copy(scratch, right, left);
  return left - rows.data();
}

/// `copy`, if given, is a contiguous copy of the codes of the split's column.
template <class = void>
Index partition_rows(const TreeData<>& data, const NodeSplit& split, RowList rows,
                     std::uint32_t* scratch, const std::uint8_t* copy = nullptr) {
  const BinnedColumn& column = data.bins[split.column];
  const auto partition = [&](auto goes_right) {
    return partition_by(rows, scratch, copy != nullptr ? copy : data.bins.codes() + split.column,
                        copy != nullptr ? 1 : data.bins.stride(), goes_right);
  };
  if (split.last_left_code >= 0) {
    // Subtracting 1 wraps the code of missing values to the largest.
    const int code_shift = split.missing_right ? 1 : 0;
    return partition(
        [code_shift, last = split.last_left_code - code_shift](Index /*row*/, int code) {
          return static_cast<std::uint8_t>(code - code_shift) > last;
        });
  }
  if (split.by_level && !column.is_wide() && column.size() < std::ssize(rows)) {
    std::array<bool, byte_code_count> right{};
    for (Index code = 0; code < column.size(); ++code)
      right[code] = split.goes_right(column.lowest[code]);
    return partition([&](Index /*row*/, int code) { return right[code]; });
  }
  return partition(
      [&](Index row, int /*code*/) { return split.goes_right(data.X(row, split.column)); });
}

}  // namespace statlearn::detail
