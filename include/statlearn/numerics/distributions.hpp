#pragma once

#include <cmath>
#include <numbers>

#include <unsupported/Eigen/SpecialFunctions>

#include <statlearn/core/floating_point.hpp>
#include <statlearn/core/precompiled.hpp>
#include <statlearn/core/types.hpp>

// Tails are computed directly, never as 1 - cdf, so that tiny p-values keep their digits.

namespace statlearn::detail {

inline double normal_cdf(double z) { return std::erfc(-z / std::numbers::sqrt2) / 2; }

template <class = void>
double normal_quantile(double probability) {
  return Eigen::numext::ndtri(probability);
}

/// P(F > f) with d1 and d2 degrees of freedom. With d2 infinite, d1 F is chi-squared.
template <class = void>
double f_tail(double f, double d1, double d2) {
  if (is_infinite(f)) return 0;
  if (d2 > 1e10) return Eigen::numext::igammac(d1 / 2, d1 * f / 2);
  const double total = d2 + d1 * f;
  // Near the middle, d2 / total would round away a small f.
  return f < 1 && d1 * f < d2 ? 1 - Eigen::numext::betainc(d1 / 2, d2 / 2, d1 * f / total)
                              : Eigen::numext::betainc(d2 / 2, d1 / 2, d2 / total);
}

/// P(|T| > |t|). With infinite degrees of freedom T is normal.
template <class = void>
double t_tails(double t, double freedom) {
  return freedom > 1e10 ? 2 * normal_cdf(-std::abs(t)) : f_tail(t * t, 1, freedom);
}

/// The t for which P(|T| <= t) = level, by bisection.
template <class = void>
double t_critical(double level, double freedom) {
  double low = 0;
  double high = 4;
  while (t_tails(high, freedom) > 1 - level) high *= 2;
  for (int step = 0; step < 60; ++step) {
    const double middle = (low + high) / 2;
    (t_tails(middle, freedom) > 1 - level ? low : high) = middle;
  }
  return high;
}

STATLEARN_PRECOMPILED(double normal_quantile<>(double));
STATLEARN_PRECOMPILED(double f_tail<>(double, double, double));
STATLEARN_PRECOMPILED(double t_tails<>(double, double));
STATLEARN_PRECOMPILED(double t_critical<>(double, double));

}  // namespace statlearn::detail
