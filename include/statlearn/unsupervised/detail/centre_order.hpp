#pragma once

#include <algorithm>
#include <vector>

#include <statlearn/numerics/rescaling.hpp>

namespace statlearn::detail {

/// The centres in the order of their first coordinate, then their second, and so on. Coordinates
/// are tied if no more than the rounding of their column separates each from the next.
template <class = void>
std::vector<Index> sort_centres(const Matrix& centres, const Spread& spread) {
  const Index count = centres.cols();
  std::vector<Index> order = make_sequence(0, count);
  std::vector<Index> rank(count, 0);  // Shared by centres that have tied so far.
  for (Index j = 0; j < centres.rows() && rank[order.back()] < count - 1; ++j) {
    const double rounding =
        tie_tolerance * spread.deviations[j] + 4 * epsilon * std::abs(spread.mean[j]);
    const std::vector<Index> before = rank;
    std::sort(order.begin(), order.end(), [&](Index a, Index b) {
      return before[a] != before[b] ? before[a] < before[b] : centres(j, a) < centres(j, b);
    });
    rank[order[0]] = 0;
    for (Index c = 1; c < count; ++c) {
      const Index a = order[c - 1];
      const Index b = order[c];
      const bool is_tied = before[a] == before[b] && centres(j, b) - centres(j, a) <= rounding;
      rank[b] = rank[a] + (is_tied ? 0 : 1);
    }
  }
  return order;
}

}  // namespace statlearn::detail
