#pragma once

#include <statlearn/plot/detail/lasso_path.hpp>

namespace statlearn {

/// Figure plot_path(LassoPath, names = {}, PlotOptions = {});
///
/// The slopes of a LassoPath against lambda, standardised if the fit was. The first 7 to enter are
/// named, by `names` or else by the path's own, and the next 200 are drawn thin.
using detail::plot_path;

}  // namespace statlearn
