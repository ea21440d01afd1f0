#pragma once

#include <statlearn/plot/detail/unsupervised.hpp>
#include <statlearn/unsupervised/isomap_model.hpp>
#include <statlearn/unsupervised/pca_model.hpp>

namespace statlearn {

/// Figure plot_dendrogram(Dendrogram, names = {}, PlotOptions = {});
///
/// With more than 64 rows it ends at 64 clusters, whose sizes stand in brackets.
using detail::plot_dendrogram;

/// Each component's fraction of the variance.
template <class Model>
  requires std::same_as<Model, PcaModel> || std::same_as<Model, IsomapModel>
[[nodiscard]] Figure plot_scree(const Model& model, const PlotOptions& options = {}) {
  return detail::draw_scree(model.explained(), options);
}

}  // namespace statlearn
