#pragma once

#include <statlearn/plot/detail/history.hpp>

namespace statlearn {

/// Figure plot_history(LossCurves, PlotOptions = {});
///
/// A network's loss after each epoch.
using detail::plot_history;

}  // namespace statlearn
