#pragma once

#include <statlearn/protocol/out_of_fold.hpp>
#include <statlearn/unsupervised/detail/isomap_fit.hpp>

namespace statlearn {

/// Isomap with landmarks (Tenenbaum, de Silva and Langford 2000; de Silva and Tenenbaum 2003):
/// classical scaling of distances along the graph of nearest neighbours. The columns are not
/// rescaled.
struct Isomap {
  Index components = 2;
  /// Too few disconnect the graph, and too many add edges across folds of the manifold.
  Index neighbors = 10;

  /// Distinct rows, drawn at random. With no more rows than this it is plain Isomap.
  Index landmarks = 256;
  Seed seed = 0;

  /// Takes (X), and then optionally a Run.
  template <class... Data>
  [[nodiscard]] auto fit(const Data&... data) const -> FitResult<Isomap, Data...> {
    return fit_estimator(*this, data...);
  }

  bool operator==(const Isomap&) const = default;
};

template <>
struct EstimatorTraits<Isomap> : ViewEstimatorTraits<NoResponse> {
  static constexpr std::string_view name = "Isomap::fit";

  static void validate_options(const Isomap& options, const FitContext& context) {
    detail::check_at_least(context.caller_name, "components", options.components, 1);
    detail::check_at_least(context.caller_name, "neighbors", options.neighbors, 1);
    detail::check_at_least(context.caller_name, "landmarks", options.landmarks,
                           std::min(options.components, detail::max_rows) + 1);
  }

  template <class Y>
  static IsomapModel fit(const Isomap& options, const DatasetView<Y>& dataset,
                         const FitContext& /*context*/) {
    return detail::fit_isomap(options, dataset.features);
  }

  static constexpr auto list_options(auto visit) {
    return visit("components", &Isomap::components, "neighbors", &Isomap::neighbors, "landmarks",
                 &Isomap::landmarks, "seed", &Isomap::seed);
  }
};

STATLEARN_PRECOMPILED_FIT(Isomap, NoResponse);

}  // namespace statlearn
