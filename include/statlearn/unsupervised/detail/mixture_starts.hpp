#pragma once

#include <statlearn/unsupervised/detail/kmeans_seeding.hpp>
#include <statlearn/unsupervised/detail/lloyd.hpp>

// Standardising gives a column that separates clusters the same variance as one of noise, so
// k-means cannot find it among many. Its shape still shows, in any units.

namespace statlearn::detail {

/// The log-likelihood per row that sorted values gain from the best partition into 2 to
/// `max_groups` intervals, with one variance, over a single Gaussian: log(total / within) / 2 less
/// the entropy of the intervals' sizes. It is -0.19 for a Gaussian and 0 for a uniform. The
/// partition is that of k-means, found by dynamic programming over up to 64 runs of values.
template <class = void>
double compute_partition_gain(std::span<const double> sorted, Index max_groups) {
  const Index n = std::ssize(sorted);
  const Index run_count = std::min<Index>(n, 64);
  std::vector<double> counts(run_count + 1, 0);  // Cumulative, as are the sums.
  std::vector<double> sums(run_count + 1, 0);
  double squares = 0;
  for (Index run = 1, i = 0; run <= run_count; ++run) {
    // A run ends at the widest gap near its nominal end, so that it does not bridge two clusters.
    Index end = run == run_count ? n : run * n / run_count;
    for (Index next = end + 1; end < n && next < (run + 1) * n / run_count; ++next) {
      if (sorted[next] - sorted[next - 1] > sorted[end] - sorted[end - 1]) end = next;
    }
    for (sums[run] = sums[run - 1]; i < end; ++i) {
      sums[run] += sorted[i];
      squares += square(sorted[i]);
    }
    counts[run] = static_cast<double>(end);
  }
  struct Partition {
    double explained = -infinity;  ///< The sum of squares of the interval means.
    double entropy = 0;
  };
  std::vector<Partition> best(run_count + 1);  // Of the first so many runs.
  best[0].explained = 0;
  const double total = squares - square(sums.back()) / counts.back();
  double gain = -infinity;
  for (Index groups = 1; groups <= std::min(max_groups, run_count); ++groups) {
    for (Index end = run_count; end >= 0; --end) {
      Index best_first = -1;
      double max_explained = -infinity;
      for (Index first = 0; first < end; ++first) {
        const double explained =
            best[first].explained + square(sums[end] - sums[first]) / (counts[end] - counts[first]);
        if (explained <= max_explained) continue;
        max_explained = explained;
        best_first = first;
      }
      best[end] = {};
      if (best_first < 0) continue;
      const double fraction = (counts[end] - counts[best_first]) / counts.back();
      best[end] = {max_explained, best[best_first].entropy - fraction * std::log(fraction)};
    }
    const double within = std::max(squares - best.back().explained, 1e-12 * total);
    if (groups > 1) gain = std::max(gain, std::log(total / within) / 2 - best.back().entropy);
  }
  return gain;
}

/// A partition of the rows by k-means on those columns of Z whose values fall into groups, each
/// scaled by its gain over a Gaussian. It is empty if there are none. A column of a few codes is
/// skipped: a component that collapses onto one code would win by likelihood.
template <class = void>
Labels cluster_by_multimodal_columns(const SampleView& Z, Index cluster_count, Random random) {
  constexpr double gaussian_gain = -0.19;
  const Index n = Z.rows();
  std::vector<Index> sample = make_sequence(0, n);
  random.shuffle(sample);
  sample.resize(std::min<Index>(n, 2048));
  std::vector<double> factors(Z.cols(), 0);
  parallel_for(Z.cols(), [&](Index j) {
    std::vector<double> values;
    values.reserve(sample.size());
    for (const Index row : sample) values.push_back(Z(row, j));
    std::sort(values.begin(), values.end());
    const double evidence =
        compute_partition_gain(values, std::min<Index>(cluster_count, 16)) - gaussian_gain;
    const double deviation = Vector::Map(values.data(), std::ssize(values)).norm() /
                             std::sqrt(static_cast<double>(values.size()));
    const Index distinct_count = std::unique(values.begin(), values.end()) - values.begin();
    if (distinct_count > 2 * cluster_count + 3 && evidence > 0.05)
      factors[j] = evidence / deviation;
  });

  Matrix scaled(n, Z.cols() - std::count(factors.begin(), factors.end(), 0.0));
  if (scaled.cols() == 0) return {};
  for (Index j = 0, column = 0; j < Z.cols(); ++j) {
    if (factors[j] == 0) continue;
    for (Index i = 0; i < n; ++i) scaled(i, column) = factors[j] * Z(i, j);
    ++column;
  }
  const PointSet<> point_set{make_view(scaled), Vector::Zero(scaled.cols())};
  Clustering best;
  for (Index restart = 0; restart < 5; ++restart) {
    Clustering found =
        Lloyd<>(point_set, draw_initial_centres(point_set, cluster_count, Random(random.bits())))
            .run(20, 0);
    if (found.within < best.within * (1 - tie_tolerance)) best = std::move(found);
  }
  return std::move(best.labels);
}

}  // namespace statlearn::detail
