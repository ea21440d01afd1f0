#pragma once

#include <statlearn/plot/detail/classification.hpp>

// Plots of a classifier's scores.

namespace statlearn {

/// Figure plot_roc(RocCurve, PlotOptions = {});
using detail::plot_roc;

/// Figure plot_precision_recall(PrecisionRecallCurve, PlotOptions = {});
using detail::plot_precision_recall;

/// Figure plot_calibration(CalibrationCurve, PlotOptions = {});
using detail::plot_calibration;

/// Figure plot_sets(PredictionSets, PlotOptions = {});
///
/// How many of the sets have each size.
using detail::plot_sets;

}  // namespace statlearn
