#pragma once

#include <statlearn/protocol/out_of_fold.hpp>
#include <statlearn/unsupervised/detail/kmeans_fit.hpp>

namespace statlearn {

/// k-means: minimises the sum of squared distances from the nearest centre (ESL, 2nd ed.,
/// section 14.3.6). The columns are not rescaled. No cluster is ever empty.
struct KMeans {
  Index clusters = 2;
  Index restarts = 10;  ///< The best of this many runs is kept.
  Index max_iterations = 300;

  /// For the sum of the centres' squared moves, over the variance within clusters.
  double tolerance = 1e-6;
  Seed seed = 0;
  Matrix start = {};  ///< A row for each cluster. If given, there is one run, and it starts there.

  /// Takes (X), and then optionally a Run.
  template <class... Data>
  [[nodiscard]] auto fit(const Data&... data) const -> FitResult<KMeans, Data...> {
    return fit_estimator(*this, data...);
  }
};

template <>
struct EstimatorTraits<KMeans> : ViewEstimatorTraits<NoResponse> {
  static constexpr std::string_view name = "KMeans::fit";

  static void validate_options(const KMeans& options, const FitContext& context) {
    detail::check_at_least(context.caller_name, "clusters", options.clusters, 1);
    if (options.clusters > 1'000'000)
      detail::fail<InvalidInput>(
          {context.caller_name, ": clusters must be at most 1000000, got ", options.clusters});
    detail::check_at_least(context.caller_name, "restarts", options.restarts, 1);
    detail::check_at_least(context.caller_name, "max_iterations", options.max_iterations, 1);
    detail::check_non_negative(context.caller_name, "tolerance", options.tolerance);
  }

  template <class Y>
  static KMeansModel fit(const KMeans& options, const DatasetView<Y>& dataset,
                         const FitContext& context) {
    return detail::fit_kmeans(options, dataset.features, context);
  }

  static constexpr auto list_options(auto visit) {
    return visit("clusters", &KMeans::clusters, "restarts", &KMeans::restarts, "max_iterations",
                 &KMeans::max_iterations, "tolerance", &KMeans::tolerance, "seed", &KMeans::seed,
                 "start", &KMeans::start);
  }
};

STATLEARN_PRECOMPILED_FIT(KMeans, NoResponse);

}  // namespace statlearn
