#pragma once

#include <statlearn/plot/detail/curves.hpp>

// Curves of error over a list of candidates, or over the sample size.

namespace statlearn {

/// Figure plot_curves(std::vector<Curve>, PlotOptions = {});
///
/// Any curves over the same options.x. Those with no name are drawn thin, in one colour.
using detail::plot_curves;

/// Figure plot_tuning(Tuning, PlotOptions = {});
///
/// The cross-validated error of each candidate, with bars of one standard error.
using detail::plot_tuning;

/// Figure plot_bias_variance(std::vector<BiasVariance>, PlotOptions = {});
/// Figure plot_bias_variance(std::vector<ClassBiasVariance>, PlotOptions = {});
/// Figure plot_bias_variance(std::vector<ResampledBiasVariance>, PlotOptions = {});
///
/// The U-curve: squared bias, variance, noise and their sum for each estimator.
using detail::plot_bias_variance;

/// Figure plot_optimism(std::vector<Optimism>, PlotOptions = {});
///
/// Training and test error of each candidate.
using detail::plot_optimism;

/// Figure plot_criteria(std::vector<Criteria>, PlotOptions = {});
///
/// AIC and BIC, against the degrees of freedom unless options.x is given.
using detail::plot_criteria;

/// Figure plot_learning_curve(LearningCurve, PlotOptions = {});
using detail::plot_learning_curve;

}  // namespace statlearn
