#pragma once

#include <statlearn/plot/detail/confusion.hpp>

namespace statlearn {

/// Figure plot_confusion(ConfusionMatrix, PlotOptions = {});
///
/// The counts, with the truth in rows. Each cell is shaded by its fraction of its row, so that a
/// rare class's errors show as clearly as a common one's.
using detail::plot_confusion;

}  // namespace statlearn
