#pragma once

#include <statlearn/kernels/isa.hpp>
#include <statlearn/kernels/padded_matrix.hpp>

namespace statlearn::detail {

/// out[i] = sum over j of weight[j] (A(i, j) - origin[j] - offset[j])^2: each row's squared
/// distance to a point.
struct SquaredDistanceKernel {
  Block A;
  const double* origin;  ///< Null for all zeros.
  const double* offset;
  const double* weight;  ///< Null for all ones.
  double* out;           ///< A column of a PaddedMatrix.
  Index offset_stride = 1;

  template <class Isa>
  STATLEARN_KERNEL void run() const {
    constexpr Index w = width<Isa>;
    Index i = 0;
    for (; i + 6 * w <= A.rows; i += 6 * w) strip<Isa, 6>(i);
    for (; i < A.rows; i += w) strip<Isa, 1>(i);
  }

  template <class Isa, int Vectors>
  STATLEARN_KERNEL void strip(Index i) const {
    using V = typename Isa::Doubles;
    V sum[Vectors] = {};
    for (Index j = 0; j < A.cols; ++j) {
      const double factor = weight != nullptr ? weight[j] : 1;
      const double start = origin != nullptr ? origin[j] : 0;
      STATLEARN_UNROLL
      for (int v = 0; v < Vectors; ++v) {
        V x;
        load(x, A.col(j) + i + v * width<Isa>);
        x = (x - start) - offset[j * offset_stride];
        sum[v] += (x * factor) * x;
      }
    }
    STATLEARN_UNROLL
    for (int v = 0; v < Vectors; ++v) store(out + i + v * width<Isa>, sum[v]);
  }
};

/// The kernel for the squared length of each row.
inline SquaredDistanceKernel make_squared_norm_kernel(const Block& A, double* out) {
  static constexpr double zero = 0;
  return {A, nullptr, &zero, nullptr, out, 0};
}

/// A(i, j) = (A(i, j) - shift[j])^2.
struct SquareKernel {
  Block A;
  const double* shift;

  template <class Isa>
  STATLEARN_KERNEL void run() const {
    for (Index j = 0; j < A.cols; ++j) {
      for (Index i = 0; i < A.rows; i += width<Isa>) {
        typename Isa::Doubles x;
        load(x, A.col(j) + i);
        x -= shift[j];
        store(A.col(j) + i, x * x);
      }
    }
  }
};

}  // namespace statlearn::detail
