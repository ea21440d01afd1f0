#pragma once

#include <statlearn/core/random.hpp>
#include <statlearn/unsupervised/detail/nearest_centre.hpp>
#include <statlearn/unsupervised/detail/point_set.hpp>

namespace statlearn::detail {

inline constexpr Index first_cluster_stream = Index{1} << 54;

/// Greedy k-means++ (Arthur and Vassilvitskii 2007). A few rows are drawn with probabilities
/// proportional to their squared distance from the centres so far, and the one that lowers the sum
/// most is the next centre.
template <class = void>
Matrix draw_initial_centres(const PointSet<>& point_set, Index count, Random random) {
  const Index n = point_set.X.rows();
  const Index size = get_block_rows(point_set.X.cols());
  const Index candidate_count = 2 + static_cast<Index>(std::log(count));
  Matrix centres(point_set.X.cols(), count);
  // The squared distances if each candidate were taken.
  Matrix candidate_distances(n, candidate_count);
  Matrix block_sums(divide_up(n, size), candidate_count);
  Vector nearest = Vector::Constant(n, infinity);
  Matrix candidates = point_set.row(random.below(n));
  for (Index c = 0; c < count; ++c) {
    for_each_block(point_set.X, [&](Index first, const SampleView& block) {
      const PaddedMatrix distances =
          compute_squared_distances_to(block, point_set.origin, candidates);
      for (Index t = 0; t < distances.cols; ++t) {
        auto part = candidate_distances.col(t).segment(first, block.rows());
        part = nearest.segment(first, block.rows())
                   .cwiseMin(Vector::Map(distances.col(t), block.rows()));
        block_sums(first / size, t) = part.sum();
      }
    });
    Index best = 0;
    for (Index t = 1; t < candidates.cols(); ++t)
      best = block_sums.col(t).sum() < block_sums.col(best).sum() * (1 - tie_tolerance) ? t : best;
    centres.col(c) = candidates.col(best);
    nearest = candidate_distances.col(best);
    candidates.resize(point_set.X.cols(), candidate_count);
    for (Index t = 0; t < candidate_count; ++t) {
      double remaining = random.uniform() * block_sums.col(best).sum();
      Index row = 0;
      for (; row + size < n && remaining >= block_sums(row / size, best); row += size)
        remaining -= block_sums(row / size, best);
      for (; row + 1 < n && remaining >= nearest[row]; ++row) remaining -= nearest[row];
      candidates.col(t) = point_set.row(row);
    }
  }
  return centres;
}

}  // namespace statlearn::detail
