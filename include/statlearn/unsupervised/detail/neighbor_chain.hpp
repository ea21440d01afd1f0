#pragma once

#include <algorithm>
#include <vector>

#include <statlearn/core/precompiled.hpp>
#include <statlearn/protocol/fit_context.hpp>
#include <statlearn/unsupervised/dendrogram.hpp>
#include <statlearn/unsupervised/detail/row_distances.hpp>
#include <statlearn/unsupervised/linkage.hpp>

namespace statlearn::detail {

/// Their distances take 6.4 GB.
inline constexpr Index max_linked_rows = 40'000;

/// Follows nearest neighbours until two clusters are each other's, and joins those. For these
/// linkages that makes the same merges as always joining the closest pair, in O(n^2) (Murtagh
/// 1983).
template <class = void>
class NeighborChain {
 public:
  NeighborChain(std::string_view caller_name, Index n, Linkage linkage,
                FunctionRef<double(Index, Index)> distance)
      : linkage_(linkage) {
    if (n > max_linked_rows)
      fail<InvalidInput>(
          {caller_name, ": there may be at most ", max_linked_rows, " rows, got ", n});
    check_memory(caller_name, "half of the distances", n, n, sizeof(double) / 2);
    distances_ = Buffer<double>(n * (n - 1) / 2);
    sizes_.assign(n, 1);
    active_ = make_sequence(0, n);
    for_each_range(n, 16, [&](Index first, Index count) {
      for (Index b = 0; b < first + count; ++b) {
        for (Index a = std::max(first, b + 1); a < first + count; ++a)
          get_distance(a, b) = linkage == Linkage::ward ? square(distance(a, b)) : distance(a, b);
      }
    });
  }

  /// Its progress counts merges.
  [[nodiscard]] Dendrogram run(const FitContext& context) {
    context.start_progress(std::ssize(active_) - 1);
    std::vector<Merge> merges;
    std::vector<Index> chain;
    std::vector<double> heights(active_.size(), 0.0);
    while (active_.size() > 1) {
      if (chain.empty()) chain.push_back(active_[0]);
      const Index a = chain.back();
      const Index previous = chain.size() > 1 ? chain[chain.size() - 2] : -1;
      const Index b = find_nearest_cluster(a, previous);
      if (b != previous) {
        chain.push_back(b);
        continue;
      }
      chain.resize(chain.size() - 2);
      // Rounding must not put a merge below its parts.
      const double height =
          std::max({linkage_ == Linkage::ward ? std::sqrt(get_distance(a, b)) : get_distance(a, b),
                    heights[a], heights[b]});
      merges.push_back({a, b, heights[std::min(a, b)] = height});
      merge_clusters(std::min(a, b), std::max(a, b));
      context.advance_progress(1);
    }
    // Until here a cluster is identified by its first row.
    std::vector<Index> order = make_sequence(0, std::ssize(merges));
    std::sort(order.begin(), order.end(), [&](Index a, Index b) {
      return std::pair(merges[a].height, a) < std::pair(merges[b].height, b);
    });
    std::vector<Index> cluster_ids = make_sequence(0, std::ssize(sizes_));
    std::vector<Merge> sorted(merges.size());
    for (Index m = 0; m < std::ssize(merges); ++m) {
      const auto [a, b, height] = merges[order[m]];
      sorted[m] = {std::min(cluster_ids[a], cluster_ids[b]),
                   std::max(cluster_ids[a], cluster_ids[b]), height};
      cluster_ids[std::min(a, b)] = std::ssize(sizes_) + m;
    }
    return Dendrogram(std::move(sorted));
  }

 private:
  double& get_distance(Index a, Index b) {
    return distances_[std::max(a, b) * (std::max(a, b) - 1) / 2 + std::min(a, b)];
  }

  /// A tie goes to `preferred`, so that the chain ends.
  Index find_nearest_cluster(Index a, Index preferred) {
    Index best = preferred;
    double min_distance = preferred >= 0 ? get_distance(a, preferred) : infinity;
    for (const Index b : active_) {
      if (b == a || get_distance(a, b) >= min_distance) continue;
      min_distance = get_distance(a, b);
      best = b;
    }
    return best;
  }

  /// Lance and Williams' update.
  void merge_clusters(Index kept, Index removed) {
    std::erase(active_, removed);
    const double merge_distance = get_distance(kept, removed);
    const double a = sizes_[kept];
    const double b = sizes_[removed];
    for (const Index other : active_) {
      if (other == kept) continue;
      double& d = get_distance(other, kept);
      const double e = get_distance(other, removed);
      const double c = sizes_[other];
      if (linkage_ == Linkage::complete) d = std::max(d, e);
      if (linkage_ == Linkage::single) d = std::min(d, e);
      if (linkage_ == Linkage::average) d += (e - d) * b / (a + b);
      if (linkage_ == Linkage::ward)
        d = std::max(((a + c) * d + (b + c) * e - c * merge_distance) / (a + b + c),
                     std::min(d, e));
    }
    sizes_[kept] = a + b;
  }

  Linkage linkage_;
  Buffer<double> distances_;  ///< Between the active clusters; squared for Ward's linkage.
  std::vector<double> sizes_;
  std::vector<Index> active_;
};

template <class = void>
Dendrogram cluster_rows(const SampleView& X, Linkage linkage, Distance distance,
                        const FitContext& context) {
  const RowDistances<> distances(context.caller_name, X, distance);
  return NeighborChain<>(context.caller_name, X.rows(), linkage, distances).run(context);
}

/// From the entries of D below the diagonal.
template <class = void>
Dendrogram cluster_distances(const SampleView& D, Linkage linkage) {
  constexpr std::string_view caller_name = "Hierarchical::fit_distances";
  if (D.rows() != D.cols() || D.rows() == 0) {
    fail<InvalidInput>(
        {caller_name, ": the matrix must be square, got ", D.rows(), " x ", D.cols()});
  }
  const auto get_checked_distance = [&](Index a, Index b) {
    const double value = D(a, b);
    if (value >= -1e-12 && value <= 1e150)
      return std::max(value, 0.0);  // 1 - correlation may round below 0.
    fail<InvalidInput>({caller_name, ": distances must be from 0 to 1e150, got ", value, " at row ",
                        a, ", column ", b});
  };
  Executor executor;
  return NeighborChain<>(caller_name, D.rows(), linkage, get_checked_distance)
      .run({caller_name, executor});
}

STATLEARN_PRECOMPILED(Dendrogram cluster_distances<>(const SampleView&, Linkage));

}  // namespace statlearn::detail
