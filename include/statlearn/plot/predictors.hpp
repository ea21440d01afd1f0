#pragma once

#include <statlearn/plot/detail/predictors.hpp>

// Plots of which predictors matter, and how.

namespace statlearn {

/// Figure plot_importance(Importance, PlotOptions = {});
/// Figure plot_importance(ImpurityImportance, PlotOptions = {});
///
/// The 20 most important columns.
using detail::plot_importance;

/// Figure plot_partial_dependence(PartialDependence, PlotOptions = {});
///
/// A curve, or for a category a point at each level.
using detail::plot_partial_dependence;

}  // namespace statlearn
