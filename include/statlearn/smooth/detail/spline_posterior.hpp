#pragma once

#include <statlearn/core/field_constraints.hpp>
#include <statlearn/core/precompiled.hpp>
#include <statlearn/numerics/distributions.hpp>
#include <statlearn/results/band.hpp>
#include <statlearn/smooth/detail/spline_smoother.hpp>

namespace statlearn::detail {

struct SplineFit {
  SplineCurve curve;
  Vector weight_fractions;  ///< Of the total weight, at each knot.
  double flexibility;
  double lambda;
  double trace;
  double rss;
  double count;          ///< Of independent observations.
  double error_of_mean;  ///< The standard error that the mean of all of them would have.

  static auto fields(auto visit) {
    return visit(
        "curve", &SplineFit::curve, "shares", require_non_negative(&SplineFit::weight_fractions),
        "flexibility", require_not_nan(&SplineFit::flexibility), "lambda",
        require_not_nan(&SplineFit::lambda), "trace", require_finite(&SplineFit::trace), "rss",
        require_not_nan(&SplineFit::rss), "count", require_positive(&SplineFit::count),
        "error_of_mean", require_not_nan(&SplineFit::error_of_mean));
  }
};

template <class = void>
Vector differentiate_spline(const SplineFit& fit, const SampleView& X, Index order) {
  constexpr std::string_view caller_name = "SplineModel::derivative";
  if (order != 1 && order != 2)
    fail<InvalidInput>({caller_name, ": order must be 1 or 2, got ", order});
  return map_column(caller_name, X, [&](double x) { return fit.curve(x, order); });
}

STATLEARN_PRECOMPILED(Vector differentiate_spline<>(const SplineFit&, const SampleView&, Index));

/// The posterior standard deviation of the curve at each row.
template <class = void>
Vector compute_spline_errors(const SplineFit& fit, const SampleView& X) {
  constexpr std::string_view caller_name = "SplineModel::standard_errors";
  check_columns(caller_name, X, 1);
  if (is_infinite(fit.error_of_mean))
    fail<FitError>({caller_name,
                    ": the spline interpolates, which leaves no residual degrees of freedom to "
                    "estimate the noise variance; raise lambda"});

  const SplineSmoother<> smoother(fit.curve.knots, fit.weight_fractions,
                                  Vector::Zero(fit.weight_fractions.size()));
  return fit.error_of_mean *
         smoother
             .compute_variances(caller_name, fit.flexibility, copy_finite_values(caller_name, X))
             .cwiseSqrt();
}

STATLEARN_PRECOMPILED(Vector compute_spline_errors<>(const SplineFit&, const SampleView&));

template <class = void>
Band compute_spline_band(const SplineFit& fit, const SampleView& X, double level) {
  check_level("SplineModel::confidence_band", level);
  const Vector errors = compute_spline_errors(fit, X);
  const auto margins = t_critical(level, std::max(fit.count - fit.trace, 1.0)) * errors;
  const Vector values = predict_spline(fit.curve, X);
  return {values, values - margins, values + margins};
}

STATLEARN_PRECOMPILED(Band compute_spline_band<>(const SplineFit&, const SampleView&, double));

}  // namespace statlearn::detail
