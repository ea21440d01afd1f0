#pragma once

#include <statlearn/protocol/out_of_fold.hpp>
#include <statlearn/unsupervised/dendrogram.hpp>
#include <statlearn/unsupervised/detail/neighbor_chain.hpp>
#include <statlearn/unsupervised/linkage.hpp>

namespace statlearn {

/// Agglomerative clustering (ESL, 2nd ed., section 14.3.12). The columns are not rescaled.
struct Hierarchical {
  Linkage linkage = Linkage::complete;
  Distance distance = Distance::euclidean;

  /// Takes (X), and then optionally a Run.
  template <class... Data>
  [[nodiscard]] auto fit(const Data&... data) const -> FitResult<Hierarchical, Data...> {
    return fit_estimator(*this, data...);
  }

  /// From your own dissimilarities: a square matrix, of which the part below the diagonal is read.
  template <Features T>
  [[nodiscard]] Dendrogram fit_distances(const T& D) const {
    return detail::cluster_distances(detail::make_view(D), linkage);
  }
};

template <>
struct EstimatorTraits<Hierarchical> : ViewEstimatorTraits<NoResponse> {
  static constexpr std::string_view name = "Hierarchical::fit";

  template <class Y>
  static Dendrogram fit(const Hierarchical& options, const DatasetView<Y>& dataset,
                        const FitContext& context) {
    return detail::cluster_rows(dataset.features, options.linkage, options.distance, context);
  }

  static constexpr auto list_options(auto visit) {
    return visit("linkage", &Hierarchical::linkage, "distance", &Hierarchical::distance);
  }
};

STATLEARN_PRECOMPILED_FIT(Hierarchical, NoResponse);

}  // namespace statlearn
