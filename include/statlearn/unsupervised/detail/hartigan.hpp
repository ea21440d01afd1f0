#pragma once

#include <statlearn/unsupervised/detail/lloyd.hpp>

namespace statlearn::detail {

/// Hartigan's algorithm moves one row at a time, if that lowers the sum of squares (Hartigan and
/// Wong 1979). A row at squared distance d from a centre of n rows adds d n / (n + 1) by joining
/// it, and saves d n / (n - 1) by leaving it. Lloyd's algorithm compares only d. With many columns
/// for each row of a cluster, a row is nearest to its own centre merely by being part of it, and
/// Lloyd's algorithm stops at almost any partition. Returns the centres, less the origin.
template <class = void>
Matrix refine_by_hartigan(const PointSet<>& point_set, Labels labels, Index cluster_count,
                          Index max_sweeps) {
  Matrix centres = Matrix::Zero(point_set.X.cols(), cluster_count);
  std::vector<double> sizes(cluster_count, 0);
  const auto add_row = [&](const Vector& row, int cluster, double sign) {
    sizes[cluster] += sign;
    centres.col(cluster) += sign / sizes[cluster] * (row - centres.col(cluster));
  };
  for (Index i = 0; i < labels.size(); ++i) add_row(point_set.row(i), labels[i], 1);

  bool has_moved = true;
  for (Index sweep = 0; sweep < max_sweeps && has_moved; ++sweep) {
    has_moved = false;
    for (Index i = 0; i < labels.size(); ++i) {
      const int current = labels[i];
      if (sizes[current] == 1) continue;
      const auto row = point_set.row(i);
      const auto compute_cost = [&](int cluster, double sign) {
        return (row - centres.col(cluster)).squaredNorm() * sizes[cluster] /
               (sizes[cluster] + sign);
      };
      double min_cost = compute_cost(current, -1);
      for (int cluster = 0; cluster < cluster_count; ++cluster) {
        const double cost = cluster == current ? infinity : compute_cost(cluster, 1);
        if (cost >= min_cost * (1 - tie_tolerance)) continue;
        min_cost = cost;
        labels[i] = cluster;
      }
      if (labels[i] == current) continue;
      add_row(row, current, -1);
      add_row(row, labels[i], 1);
      has_moved = true;
    }
  }
  return centres;
}

}  // namespace statlearn::detail
