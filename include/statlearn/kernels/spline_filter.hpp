#pragma once

#include <statlearn/kernels/isa.hpp>
#include <statlearn/kernels/padded_matrix.hpp>

// The cubic smoothing spline is the best estimate of a curve whose second derivative is white noise
// of variance q = 1 / lambda (Wahba 1978), so a Kalman filter from each end finds it. Unlike the
// banded equations, these never divide by the spacing of the knots, and every sum that makes up a
// variance has positive terms.

namespace statlearn::detail {

struct SplineKnots {
  Index count;
  const double* spacings;  ///< To the next knot; 0 after the last.
  const double* weights;
  const double* values;
};

/// The information filter's state for the curve's value and slope, from the knots on one side, with
/// x increasing away from them. Their loss is a quadratic with the matrix (vv, -vs; -vs, ss) and
/// the linear part (linear_v, linear_s).
template <class V>
struct FilterState {
  V vv, vs, ss, linear_v, linear_s;
  V determinant;
  V value, slope;  ///< The estimates, times the determinant.

  STATLEARN_KERNEL void observe(double weight, double y) {
    value += weight * y * ss;
    slope += weight * (y * vs + linear_s);
    determinant += weight * ss;
    vv += weight;
    linear_v += weight * y;
  }

  STATLEARN_KERNEL void advance(double h, const V& q) {
    const V a = q * h;  // The covariance of the noise over the step h is (c, b; b, a).
    const V b = a * (h / 2);
    const V c = a * (h * h * (1.0 / 3));
    const V scale = 1 / ((1 + a * ss + 2 * b * vs) + (c * vv + determinant * (a * c * 0.25)));
    ss = (ss + h * (2 * vs + h * vv) + determinant * c) * scale;
    vs = (vs + h * vv + determinant * b) * scale;
    vv = (vv + determinant * a) * scale;
    linear_s = (linear_s - h * linear_v - b * value - c * 0.5 * slope) * scale;
    linear_v = (linear_v + a * value + b * slope) * scale;
    value = (value + h * slope) * scale;
    slope *= scale;
    determinant *= scale;
  }
};

/// The fit at one knot, from both sides and its own observation.
template <class V>
struct KnotFit {
  V scale;  ///< One over the determinant of the total information.
  V residual;
  V variance;             ///< Times the weight, it is the leverage.
  V leverage_complement;  ///< 1 - leverage.

  STATLEARN_KERNEL KnotFit(const FilterState<V>& left, const FilterState<V>& right, double weight,
                           double y) {
    const V determinant = left.determinant + right.determinant + left.vv * right.ss +
                          right.vv * left.ss + 2 * left.vs * right.vs;
    const V value = left.value + right.value +
                    (left.ss * right.linear_v - left.vs * right.linear_s) +
                    (right.ss * left.linear_v - right.vs * left.linear_s);
    scale = 1 / (determinant + weight * (left.ss + right.ss));
    residual = (y * determinant - value) * scale;
    variance = (left.ss + right.ss) * scale;
    leverage_complement = determinant * scale;
  }
};

/// Calls visitor.visit_knot(i, left, right) for every knot. The left state is checkpointed once in
/// each run of knots, and recomputed in between.
template <class V, class Visitor>
STATLEARN_KERNEL void filter_bidirectionally(const SplineKnots& knots, const V& q,
                                             Visitor& visitor) {
  constexpr Index run = 64;
  constexpr Index size = sizeof(FilterState<V>) / sizeof(double);
  const Index runs = divide_up(knots.count, run);
  Buffer<double> checkpoints(runs * size);
  FilterState<V> left{};
  FilterState<V> right{};
  for (Index i = 0; i <= (runs - 1) * run; ++i) {
    if (i % run == 0) store(&checkpoints[i / run * size], FilterState<V>(left));
    left.observe(knots.weights[i], knots.values[i]);
    left.advance(knots.spacings[i], q);
  }
  alignas(64) FilterState<V> states[run][2];
  for (Index first = (runs - 1) * run; first >= 0; first -= run) {
    const Index count = std::min(run, knots.count - first);
    load(states[0][0], &checkpoints[first / run * size]);
    left = states[0][0];
    for (Index k = 0; k < count; ++k) {
      const Index back = first + count - 1 - k;
      states[k][0] = left;
      left.observe(knots.weights[first + k], knots.values[first + k]);
      left.advance(knots.spacings[first + k], q);
      right.advance(knots.spacings[back], q);
      states[back - first][1] = right;
      right.observe(knots.weights[back], knots.values[back]);
    }
    for (Index k = 0; k < count; ++k) visitor.visit_knot(first + k, states[k][0], states[k][1]);
  }
}

/// The loss and the trace of the smoother, for max_width values of q at once.
struct SplineScoreKernel {
  SplineKnots knots;
  const double* q;

  /// If set, the loss is that of leaving out each row: each knot's squares about its mean, and the
  /// weight that it keeps without one row.
  const double* within;
  const double* remaining_weights;
  double* losses;
  double* traces;

  template <class V>
  struct Sums {
    const SplineScoreKernel& kernel;
    V loss = {};
    V trace = {};

    STATLEARN_KERNEL void visit_knot(Index i, const FilterState<V>& left,
                                     const FilterState<V>& right) {
      const double weight = kernel.knots.weights[i];
      const KnotFit<V> fit(left, right, weight, kernel.knots.values[i]);
      V squares = weight * fit.residual * fit.residual;
      if (kernel.within != nullptr) {
        const V leverage_complement =
            fit.leverage_complement + kernel.remaining_weights[i] * fit.variance;
        squares = (squares + kernel.within[i]) / (leverage_complement * leverage_complement);
      }
      loss += squares;
      trace += weight * fit.variance;
    }
  };

  template <class Isa>
  STATLEARN_KERNEL void run() const {
    for (Index lane = 0; lane < max_width; lane += width<Isa>) {
      typename Isa::Doubles q_lanes;
      load(q_lanes, q + lane);
      Sums<typename Isa::Doubles> sums{*this};
      filter_bidirectionally(knots, q_lanes, sums);
      store(losses + lane, sums.loss);
      store(traces + lane, sums.trace);
    }
  }
};

/// The whole fit for one q. The columns of `out` are in the order of this enum.
struct SplineFitKernel {
  enum : char { residuals, slopes, second_derivatives, variances, leverage_complements, columns };

  SplineKnots knots;
  double q;
  Block out;

  STATLEARN_KERNEL void visit_knot(Index i, FilterState<double> left,
                                   const FilterState<double>& right) const {
    const KnotFit<double> fit(left, right, knots.weights[i], knots.values[i]);
    const double value = knots.values[i] - fit.residual;
    left.observe(knots.weights[i], knots.values[i]);
    const double slope = fit.scale * (left.slope - right.slope +
                                      (left.vs * right.linear_v - left.vv * right.linear_s) -
                                      (right.vs * left.linear_v - right.vv * left.linear_s));
    out(i, residuals) = fit.residual;
    out(i, slopes) = slope;
    // The gradient of either side's loss by the slope is lambda times the second derivative. The
    // side with less information cancels less.
    const double from_left = left.ss * slope - left.vs * value - left.linear_s;
    const double from_right = -right.ss * slope - right.vs * value - right.linear_s;
    out(i, second_derivatives) = q * (left.ss < right.ss ? from_left : from_right);
    out(i, variances) = fit.variance;
    out(i, leverage_complements) = fit.leverage_complement;
  }

  template <class Isa>
  STATLEARN_KERNEL void run() const {
    filter_bidirectionally(knots, q, *this);
  }
};

}  // namespace statlearn::detail
