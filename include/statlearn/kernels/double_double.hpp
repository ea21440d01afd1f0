#pragma once

#include <cstdint>

#include <statlearn/kernels/isa.hpp>
#include <statlearn/kernels/padded_matrix.hpp>

namespace statlearn::detail {

/// A sum carried to about 30 digits as high + low, of doubles or of vectors of them. Products are
/// split into exact parts (Dekker 1971), so fusing a multiplication and an addition changes
/// nothing.
template <class V = double, class Bits = std::uint64_t>
struct DoubleDouble {
  V high{};
  V low{};

  /// Knuth's two-sum: the rounding error of `high` is added to `low`.
  STATLEARN_KERNEL void add(const V& x) {
    const V sum = high + x;
    const V added = sum - high;
    low += (high - (sum - added)) + (x - added);
    high = sum;
  }

  STATLEARN_KERNEL void add_product(const DoubleDouble& a, const DoubleDouble& b) {
    V a_head;
    V b_head;
    get_high_half(a_head, a.high);
    get_high_half(b_head, b.high);
    const V a_tail = a.high - a_head;
    const V b_tail = b.high - b_head;
    add(a_head * b_head);
    add(a_head * b_tail + a_tail * b_head);
    low += a_tail * b_tail + (a.high * b.low + a.low * b.high);
  }

  /// Makes `high` the nearest double to the sum.
  STATLEARN_KERNEL void normalize() {
    const V error = low;
    low = V{};
    add(error);
  }

 private:
  /// x rounded to 26 bits.
  STATLEARN_KERNEL static void get_high_half(V& head, const V& x) {
    Bits bits;
    load(bits, &x);
    bits = ((bits + (1U << 26)) >> 27) << 27;
    load(head, &bits);
  }
};

/// For a block of rows: the residuals r = y - level - (X - origin) slopes in extended precision,
/// and their weighted products with the columns of X - origin.
struct ResidualKernel {
  Block X;
  const double* y;        ///< A column of a PaddedMatrix.
  const double* weights;  ///< Likewise, or null for all ones.
  const double* origin;
  const double* slopes;
  DoubleDouble<> level;
  Block residuals;           ///< Out: high and low parts of weight r, zero-padded, and then r.
  DoubleDouble<>* products;  ///< Added to, one for each column.

  template <class Isa>
  STATLEARN_KERNEL void run() const {
    using V = typename Isa::Doubles;
    using Extended = DoubleDouble<V, typename Isa::Bits>;
    constexpr Index w = width<Isa>;
    for (Index i = 0; i < X.rows; i += w) {
      Extended r{V{} - level.high, V{} - level.low};
      Extended x;
      load(x.high, y + i);
      r.add(x.high);
      for (Index j = 0; j < X.cols; ++j) {
        load_centred(x, i, j);
        r.add_product(x, Extended{V{} - slopes[j], V{}});
      }
      r.normalize();
      store(residuals.col(2) + i, r.high);
      if (weights != nullptr) {
        Extended weight;
        Extended weighted;
        load(weight.high, weights + i);
        weighted.add_product(r, weight);
        weighted.normalize();
        r = weighted;
      }
      store(residuals.col(0) + i, r.high);
      store(residuals.col(1) + i, r.low);
    }
    for (Index i = X.rows; i % w != 0; ++i) residuals(i, 0) = residuals(i, 1) = 0;

    for (Index j = 0; j < X.cols; ++j) {
      Extended sum;
      for (Index i = 0; i < X.rows; i += w) {
        Extended x;
        Extended r;
        load_centred(x, i, j);
        load(r.high, residuals.col(0) + i);
        load(r.low, residuals.col(1) + i);
        sum.add_product(x, r);
      }
      double lanes[w];
      store(lanes, sum.high);
      for (const double lane : lanes) products[j].add(lane);
      products[j].low += sum_lanes(sum.low);
    }
  }

  template <class Extended>
  STATLEARN_KERNEL void load_centred(Extended& x, Index i, Index j) const {
    using V = decltype(x.high);
    load(x.high, X.col(j) + i);
    x.low = V{};
    x.add(V{} - origin[j]);
  }
};

}  // namespace statlearn::detail
