#pragma once

#include <cmath>

#include <statlearn/kernels/softmax.hpp>

namespace statlearn::detail {

/// Adds the sums of w k and of w k y over rows first..end of x, with k = exp((min_squared_distance
/// - d^2) / 2) and d the distance from the query. k is clamped to 1e-130..1, which avoids slow
/// subnormal arithmetic.
struct GaussianSumsKernel {
  const Matrix& x;
  const double* w;
  const double* y;
  Index first;
  Index end;
  const double* query;
  double min_squared_distance;
  double* sums;

  static constexpr double min_exponent = -300;

  template <class Isa>
  STATLEARN_KERNEL void run() const {
    using V = typename Isa::Doubles;
    V total{};
    V sum{};
    Index i = first;
    for (; i + width<Isa> <= end; i += width<Isa>) {
      V k;
      compute_half_excess(k, i);
      Isa::assign_max(k, V{});
      k = -k;
      Isa::assign_max(k, V{} + min_exponent);
      exponentiate<Isa>(k);
      add(total, sum, k, i);
    }
    sums[0] += sum_lanes(total);
    sums[1] += sum_lanes(sum);
    for (double excess = 0; i < end; ++i) {
      compute_half_excess(excess, i);
      add(sums[0], sums[1], std::exp(std::clamp(-excess, min_exponent, 0.0)), i);
    }
  }

  /// (d^2 - min_squared_distance) / 2
  template <class V>
  STATLEARN_KERNEL void compute_half_excess(V& out, Index i) const {
    out = V{};
    for (Index j = 0; j < x.cols(); ++j) {
      V value;
      load(value, x.data() + j * x.rows() + i);
      value -= query[j];
      out += value * value;
    }
    out = (out - min_squared_distance) / 2;
  }

  template <class V>
  STATLEARN_KERNEL void add(V& total, V& sum, const V& k, Index i) const {
    V weight;
    V value;
    load(weight, w + i);
    load(value, y + i);
    total += k * weight;
    sum += k * weight * value;
  }
};

}  // namespace statlearn::detail
