#pragma once

#include <statlearn/core/precompiled.hpp>
#include <statlearn/linear/detail/mean_range.hpp>
#include <statlearn/numerics/affine.hpp>
#include <statlearn/results/band.hpp>

namespace statlearn::detail {

/// The inputs of a confidence band, as maps of x.
struct BandParts {
  Link link = Link::identity;
  Affine predictor = {};
  Affine design = {};  ///< z, whose coefficients have `covariance`.
  Matrix covariance = {};
  Vector units = {};  ///< For each coefficient, the size that moves the fit by 1.

  /// Directions of them in which no band is bounded, of length 1 in those units.
  Matrix unbounded_directions = {};
};

/// The band at confidence `level`, from t with `freedom` degrees of freedom. `noise` is added to
/// the variance of the fit.
template <class = void>
Band compute_mean_band(std::string_view caller_name, const BandParts& parts, Family family,
                       double level, double freedom, double noise, const SampleView& data) {
  if (parts.predictor.level.size() != 1)
    fail<InvalidInput>({caller_name, ": there is no band for more than two classes"});
  const auto z = evaluate<Matrix>(caller_name, parts.design, data);
  const Matrix variances = z.cwiseProduct(product(z, parts.covariance)).rowwise().sum();
  const Matrix unbounded_parts = product(z, parts.unbounded_directions);
  Band result{evaluate<Vector>(caller_name, parts.predictor, data), Vector(data.rows()),
              Vector(data.rows())};
  const double critical = t_critical(level, freedom);
  for (Index i = 0; i < data.rows(); ++i) {
    const bool is_unbounded = unbounded_parts.cols() > 0 &&
                              unbounded_parts.row(i).norm() >
                                  1e-6 * z.row(i).cwiseProduct(parts.units.transpose()).norm();
    const double margin =
        is_unbounded ? infinity : critical * std::sqrt(std::max(variances(i), 0.0) + noise);
    const Interval means = compute_mean_interval(family, parts.link, result.fit[i], margin);
    result.fit[i] = predict_mean(caller_name, family, parts.link, result.fit[i], i);
    result.lower[i] = means.lower;
    result.upper[i] = means.upper;
  }
  return result;
}

STATLEARN_PRECOMPILED(Band compute_mean_band<>(std::string_view, const BandParts&, Family, double,
                                               double, double, const SampleView&));

}  // namespace statlearn::detail
