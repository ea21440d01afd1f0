#pragma once

#include <statlearn/kernels/softmax.hpp>
#include <statlearn/neural/options.hpp>

namespace statlearn::detail {

/// Applies the activation in place. For training, `slopes` holds the dropout's factor for each
/// unit, if `has_dropout`, and gets the derivative of the unit's output.
struct ActivationKernel {
  Block units;
  Activation activation;
  Block slopes = {};
  bool has_dropout = false;

  template <class Isa>
  STATLEARN_KERNEL void run() const {
    using V = typename Isa::Doubles;
    for (Index j = 0; j < units.cols; ++j) {
      for (Index i = 0; i < units.rows; i += width<Isa>) {
        V x, slope;
        load(x, units.col(j) + i);
        activation == Activation::relu ? relu<Isa>(x, slope) : tanh<Isa>(x, slope);
        if (has_dropout) {
          V factor;
          load(factor, slopes.col(j) + i);
          x *= factor;
          slope *= factor;
        }
        store(units.col(j) + i, x);
        if (slopes.data != nullptr) store(slopes.col(j) + i, slope);
      }
    }
  }

  template <class Isa, class V>
  STATLEARN_KERNEL static void relu(V& x, V& slope) {
    Isa::assign_max(x, V{});
    slope = x * -1e300;  // min(1e300 x, 1) is 1 where x is positive, with no comparison.
    Isa::assign_max(slope, V{} - 1);
    slope = -slope;
  }

  /// (1 - e) / (1 + e) with e = exp(-2 |x|), and the sign of x.
  template <class Isa, class V>
  STATLEARN_KERNEL static void tanh(V& x, V& slope) {
    typename Isa::Bits sign, bits;
    load(sign, &x);
    Isa::assign_max(x, -x);
    x *= -2;
    exponentiate<Isa>(x);
    x = (1 - x) / (1 + x);
    slope = 1 - x * x;
    load(bits, &x);
    bits |= sign >> 63 << 63;
    load(x, &bits);
  }
};

/// values *= factors, entry by entry.
struct EntryProductKernel {
  Block values;
  Block factors;

  template <class Isa>
  STATLEARN_KERNEL void run() const {
    for (Index j = 0; j < values.cols; ++j) {
      for (Index i = 0; i < values.rows; i += width<Isa>) {
        typename Isa::Doubles x, factor;
        load(x, values.col(j) + i);
        load(factor, factors.col(j) + i);
        store(values.col(j) + i, x * factor);
      }
    }
  }
};

}  // namespace statlearn::detail
