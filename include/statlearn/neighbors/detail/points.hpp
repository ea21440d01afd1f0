#pragma once

#include <cmath>

#include <statlearn/core/counting_sort.hpp>
#include <statlearn/data/checks.hpp>
#include <statlearn/data/duplicate_rows.hpp>
#include <statlearn/kernels/pack.hpp>
#include <statlearn/neighbors/options.hpp>
#include <statlearn/numerics/affine.hpp>

namespace statlearn::detail {

/// Rows stored one after the other.
struct Points {
  Index count = 0;
  Index columns = 0;
  Buffer<double> values = {};

  [[nodiscard]] double* operator[](Index i) { return values.data() + i * columns; }
  [[nodiscard]] const double* operator[](Index i) const { return values.data() + i * columns; }
};

/// Scales a row to unit length, so that 1 - cosine is half a squared distance. Dividing by the
/// largest entry first gives proportional rows the very same bits.
inline bool to_unit_length(double* x, Index p) {
  double largest = 0;
  for (Index j = 0; j < p; ++j) largest = std::max(largest, std::abs(x[j]));
  if (largest == 0) return false;
  double squares = 0;
  for (Index j = 0; j < p; ++j) squares += square(x[j] /= largest);
  const double factor = 1 / std::sqrt(squares);
  for (Index j = 0; j < p; ++j) x[j] *= factor;
  return true;
}

/// Copies and checks `count` rows of X from row `first` on, into the points with the same indices.
/// Returns the largest magnitude among them.
template <class = void>
double load_point_block(std::string_view caller_name, const SampleView& X, Index first, Index count,
                        Distance distance, Points& points) {
  if (count == 0) return 0;
  const Index p = X.cols();
  pack(X.middle_rows(first, count), nullptr, {points[first], p, count, p}, true);
  if (!all_finite(points[first], count * p)) check_finite(caller_name, "X", X);
  for (Index i = first; distance == Distance::cosine && i < first + count; ++i) {
    if (to_unit_length(points[i], p)) continue;
    fail<InvalidInput>(
        {caller_name, ": row ", X.source_row(i), " is all zero, so it has no cosine distance"});
  }
  return Eigen::Map<Vector>(points[first], count * p).cwiseAbs().maxCoeff();
}

/// The same for all the rows, into new points.
template <class = void>
double load_points(std::string_view caller_name, const SampleView& X, Distance distance,
                   Points& points) {
  const Index p = X.cols();
  points = {X.rows(), p, Buffer<double>(X.rows() * p)};
  const Index size = get_block_rows(p);
  std::vector<double> largest(divide_up(X.rows(), size) + 1, 0.0);
  for_each_block(X, [&](Index first, const SampleView& block) {
    largest[first / size] = load_point_block(caller_name, X, first, block.rows(), distance, points);
  });
  return *std::max_element(largest.begin(), largest.end());
}

/// Which rows each distinct point stands for. Without repeats, point i is row i and nothing is
/// kept.
struct PointMembers {
  std::vector<int> starts = {};
  std::vector<int> rows = {};  ///< By point, and within a point by row.
  std::vector<int> point_of_row = {};

  [[nodiscard]] bool has_duplicates() const { return !starts.empty(); }
  [[nodiscard]] Index begin(Index point) const { return has_duplicates() ? starts[point] : point; }
  [[nodiscard]] Index count(Index point) const { return begin(point + 1) - begin(point); }
  [[nodiscard]] Index row(Index position) const {
    return has_duplicates() ? rows[position] : position;
  }
  [[nodiscard]] Index point(Index row) const { return has_duplicates() ? point_of_row[row] : row; }
};

inline std::uint32_t hash_point(const double* x, Index p) {
  std::uint64_t sum = 0;
  for (Index j = 0; j < p; ++j) sum += hash_cell(x[j], j);
  return static_cast<std::uint32_t>(sum >> 32);
}

/// Keeps the first of each set of equal points, so that no search pays for repeats.
template <class = void>
PointMembers merge_duplicates(Points& points) {
  const Index n = points.count;
  const Index p = points.columns;
  Buffer<std::uint32_t> hashes(n);
  for_each_range(n, divide_up(65536, p), [&](Index first, Index count) {
    for (Index i = first; i < first + count; ++i) hashes[i] = hash_point(points[i], p);
  });
  const std::vector<int> original = find_first_occurrences(
      {hashes.data(), hashes.data() + n},
      [&](Index a, Index b) { return std::equal(points[a], points[a] + p, points[b]); });
  if (original.empty()) return {};

  PointMembers members{.rows = std::vector<int>(n), .point_of_row = std::vector<int>(n)};
  points.count = 0;
  for (Index i = 0; i < n; ++i) {
    if (original[i] < 0) std::memmove(points[points.count], points[i], p * sizeof(double));
    members.point_of_row[i] =
        original[i] < 0 ? static_cast<int>(points.count++) : members.point_of_row[original[i]];
  }
  members.starts = counting_sort<int>(
      n, points.count, [&](Index row) { return members.point_of_row[row]; },
      [&](int position, Index row) { members.rows[position] = static_cast<int>(row); });
  return members;
}

}  // namespace statlearn::detail
