#pragma once

#include <algorithm>
#include <cmath>
#include <span>

#include <statlearn/core/errors.hpp>
#include <statlearn/core/field_constraints.hpp>
#include <statlearn/core/floating_point.hpp>
#include <statlearn/numerics/quantiles.hpp>

// The transform of Yeo and Johnson (2000) is ((1 + x)^lambda - 1) / lambda for x >= 0, and minus
// that of -x with 2 - lambda for x < 0. Far from 0 it can round all the values to one number. So it
// is measured from `origin`, the point of the training range nearest to 0, and divided by
// (1 + |origin|) times its slope there. Standardising undoes both.

namespace statlearn::detail {

/// (x^lambda - 1) / lambda, given log(x).
inline double compute_box_cox(double lambda, double log_x) {
  return std::abs(lambda * log_x) < epsilon || lambda == 0 ? log_x
                                                           : std::expm1(lambda * log_x) / lambda;
}

/// log((1 + x) / (1 + origin)), for x >= 0 and origin >= 0.
inline double compute_log_ratio(double x, double origin) {
  return 2 * x < origin ? std::log1p(x) - std::log1p(origin)
                        : std::log1p((x - origin) / (1 + origin));
}

struct PowerCurve {
  static constexpr const char* model_name = "PowerTransformModel";
  static constexpr std::string_view caller_name = "PowerTransformModel::transform";

  double lambda = 1;
  double origin = 0;
  double mean = 0;
  double scale = 1;

  double operator()(double x) const {
    const double value =
        origin < 0 ? -evaluate(2 - lambda, -origin, -x) : evaluate(lambda, origin, x);
    return (value - mean) / scale;
  }

  [[nodiscard]] double get_rounding_magnitude(double offset) const {
    return std::hypot(std::hypot(origin, offset) / (1 + std::abs(origin)), mean) / scale;
  }

  static auto fields(auto visit) {
    return visit("lambda", require_finite(&PowerCurve::lambda), "origin",
                 require_finite(&PowerCurve::origin), "mean", require_finite(&PowerCurve::mean),
                 "scale", require_positive(&PowerCurve::scale));
  }

 private:
  /// For start >= 0.
  static double evaluate(double power, double start, double x) {
    if (x >= 0) return compute_box_cox(power, compute_log_ratio(x, start));
    const double log_ratio = -std::log1p(start);
    return compute_box_cox(power, log_ratio) -
           compute_box_cox(2 - power, std::log1p(-x)) * std::exp(power * log_ratio);
  }
};

/// Of the transformed values g, at one lambda.
struct PowerMoments {
  double mean;
  double deviation;

  /// The derivative in lambda of the log-likelihood per row, -log(var g) / 2 + lambda mean(u).
  double score;
};

/// `logs` holds u = sign(x) log((1 + |x|) / (1 + |origin|)), whose largest magnitude is `unit`.
template <class = void>
PowerMoments compute_power_moments(std::span<const WeightedValue> logs, double unit,
                                   double lambda) {
  double total_weight = 0;
  double log_sum = 0;
  double mean = 0;
  double mean_derivative = 0;
  double scatter = 0;
  double cross_scatter = 0;
  for (const auto& [u, weight] : logs) {
    // g = u r(t) and dg / dlambda = u^2 r'(t), where r(t) = (e^t - 1) / t.
    const double t = (u >= 0 ? lambda : lambda - 2) * u;
    const double ratio = compute_box_cox(t, 1);
    const double slope =
        std::abs(t) < 1e-3 ? 0.5 + t * (1.0 / 3 + t * (1.0 / 8 + t / 30)) : ratio + (1 - ratio) / t;
    const double difference = u / unit * ratio - mean;
    const double derivative_difference = u / unit * u * slope - mean_derivative;
    const double fraction = weight / (total_weight + weight);
    scatter += total_weight * fraction * difference * difference;
    cross_scatter += total_weight * fraction * difference * derivative_difference;
    mean += fraction * difference;
    mean_derivative += fraction * derivative_difference;
    total_weight += weight;
    log_sum += weight * u;
  }
  return {mean * unit, std::sqrt(scatter / total_weight) * unit,
          log_sum / total_weight - cross_scatter / scatter};
}

/// The root of a decreasing function, or the end of the interval nearest to it. It is regula falsi
/// in the Illinois form, which halves the value at an end that stays twice.
template <class Function>
double find_decreasing_root(const Function& function, double low, double high) {
  double at_low = function(low);
  if (at_low <= 0) return low;
  double at_high = function(high);
  if (at_high >= 0) return high;
  double root = low;
  for (int step = 0, last_side = 0; step < 100 && high - low > 1e-13; ++step) {
    root = std::lerp(low, high, at_low / (at_low - at_high));
    const double value = function(root);
    if (value == 0) break;
    const int side = value > 0 ? -1 : 1;
    (side < 0 ? low : high) = root;
    (side < 0 ? at_low : at_high) = value;
    if (side == last_side) (side < 0 ? at_high : at_low) /= 2;
    last_side = side;
  }
  return root;
}

/// Maximises the normal likelihood of the transformed values, which it overwrites.
template <class = void>
PowerCurve fit_power_curve(std::string_view caller_name, std::span<WeightedValue> values,
                           Index column) {
  constexpr double max_lambda = 5;
  constexpr double max_exponent = 300;  // Its exponential can be squared.

  if (values.empty()) return {};
  double lowest = infinity;
  double highest = -infinity;
  for (const WeightedValue& item : values) {
    lowest = std::min(lowest, item.value);
    highest = std::max(highest, item.value);
  }
  const double origin = std::clamp(0.0, lowest, highest);
  // It is constant, or varies only by rounding.
  if (highest - lowest <= 4 * epsilon * std::abs(origin)) return {.origin = origin};

  const auto to_log = [&](double x) {
    return std::copysign(compute_log_ratio(std::abs(x), std::abs(origin)), x);
  };
  for (WeightedValue& item : values) item.value = to_log(item.value);
  const double below = std::max(-to_log(lowest), epsilon * std::abs(to_log(highest)));
  const double above = std::max(to_log(highest), epsilon * std::abs(to_log(lowest)));
  const double low = std::max(-max_lambda, 2 - max_exponent / below);
  const double high = std::min(max_lambda, max_exponent / above);
  if (low > high) {
    fail<FitError>({caller_name, ": the powers of column ", column, ", which runs from ", lowest,
                    " to ", highest, ", overflow; change its units"});
  }
  const double unit = std::max(below, above);
  const double lambda = find_decreasing_root(
      [&](double trial) { return compute_power_moments(values, unit, trial).score; }, low, high);
  const PowerMoments moments = compute_power_moments(values, unit, lambda);
  return {lambda, origin, moments.mean, moments.deviation};
}

}  // namespace statlearn::detail
