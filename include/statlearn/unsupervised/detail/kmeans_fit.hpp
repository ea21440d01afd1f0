#pragma once

#include <statlearn/numerics/rescaling.hpp>
#include <statlearn/protocol/estimator_traits.hpp>
#include <statlearn/unsupervised/detail/centre_order.hpp>
#include <statlearn/unsupervised/detail/hartigan.hpp>
#include <statlearn/unsupervised/detail/kmeans_seeding.hpp>
#include <statlearn/unsupervised/kmeans_model.hpp>

namespace statlearn::detail {

template <class E>
Matrix validate_start(const E& options, const PointSet<>& point_set) {
  if (options.start.rows() != options.clusters || options.start.cols() != point_set.X.cols()) {
    fail<InvalidInput>({estimator_name<E>, ": start must be ", options.clusters, " x ",
                        point_set.X.cols(), ", a row for each cluster, got ", options.start.rows(),
                        " x ", options.start.cols()});
  }
  check_finite(estimator_name<E>, "start", make_view(options.start));
  return options.start.transpose().colwise() - point_set.origin;
}

/// So that the numbers do not depend on the seed.
template <class = void>
void sort_clusters(Clustering& clustering, const Spread& spread) {
  const std::vector<Index> order = sort_centres(clustering.centres, spread);
  const Matrix unsorted = clustering.centres;
  std::vector<int> new_label(order.size());
  for (int c = 0; c < std::ssize(order); ++c) {
    new_label[order[c]] = c;
    clustering.centres.col(c) = unsorted.col(order[c]);
  }
  for (int& label : clustering.labels) label = new_label[label];
}

template <class E>
KMeansModel fit_kmeans(const E& options, const SampleView& X, const FitContext& context) {
  const Spread spread = compute_spread(estimator_name<E>, X);
  PointSet<> point_set{X, spread.mean.origin};
  point_set.check_distinct_rows(estimator_name<E>, options.clusters);
  const double max_radius = spread.deviations.norm() * (1 + 3 / std::sqrt(X.cols()));
  if (X.rows() >= 1024 && max_radius > 0)
    point_set.quantized.emplace(X, point_set.origin, max_radius);
  Clustering best;
  if (options.start.size() > 0) {
    best = Lloyd<>(point_set, validate_start(options, point_set))
               .run(options.max_iterations, options.tolerance);
  } else {
    context.start_progress(options.restarts);
    parallel_reduce(
        options.restarts,
        [&](Index r) {
          return Lloyd<>(point_set,
                         draw_initial_centres(point_set, options.clusters,
                                              Random(options.seed, first_cluster_stream + r)))
              .run(options.max_iterations, options.tolerance);
        },
        [&](Clustering& clustering) {
          if (clustering.within < best.within * (1 - tie_tolerance)) best = std::move(clustering);
          context.advance_progress(1);
        });
    if (X.cols() * options.clusters >= 2 * X.rows()) {
      const Matrix centres =
          refine_by_hartigan(point_set, best.labels, options.clusters, options.max_iterations);
      const Index iterations = best.iterations;
      best = Lloyd<>(point_set, centres).run(options.max_iterations, options.tolerance);
      best.iterations = iterations;
    }
    sort_clusters(best, spread);
  }
  return {point_set.origin, std::move(best.centres), std::move(best.labels),
          best.within,      best.iterations,         best.converged};
}

}  // namespace statlearn::detail
