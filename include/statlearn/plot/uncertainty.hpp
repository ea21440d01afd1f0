#pragma once

#include <statlearn/plot/detail/uncertainty.hpp>

// Plots of estimates and their uncertainty.

namespace statlearn {

/// Figure plot_scores(Scores, PlotOptions = {});
using detail::plot_scores;

/// Figure plot_comparison(Comparison, PlotOptions = {});
///
/// The differences of the splits, with the 95% interval for their mean.
using detail::plot_comparison;

/// Figure plot_permutation_test(PermutationTest, PlotOptions = {});
using detail::plot_permutation_test;

/// Figure plot_bootstrap(Bootstrap, Index entry = 0, PlotOptions = {});
///
/// The replicates of one entry, with its 95% percentile interval.
using detail::plot_bootstrap;

/// Figure plot_bootstrap_error(BootstrapError, PlotOptions = {});
using detail::plot_bootstrap_error;

/// Figure plot_error_interval(ErrorInterval, PlotOptions = {});
///
/// The interval beside the one that would treat the held-out losses as independent.
using detail::plot_error_interval;

}  // namespace statlearn
