#pragma once

#include <cmath>

#include <statlearn/kernels/isa.hpp>
#include <statlearn/kernels/padded_matrix.hpp>

namespace statlearn::detail {

/// One Householder step on a row stacked over a block: the reflection that would make the block's
/// first column zero is applied to the row and the other columns (Golub and Van Loan, section 5.1).
struct ReflectKernel {
  double* row;  ///< An entry for each column of the block.
  Block block;

  template <class Isa>
  STATLEARN_KERNEL void run() const {
    using V = typename Isa::Doubles;
    const double* v = block.col(0);
    const double lower_squares = dot<Isa>(v, v);
    if (lower_squares < 1e-290)
      return;  // A column's remainder can shrink until its square underflows.
    const double diagonal = -std::copysign(std::sqrt(square(row[0]) + lower_squares), row[0]);
    const double top = row[0] - diagonal;  // The reflection's normal is (top, v).
    const double factor = -1 / (diagonal * top);
    row[0] = diagonal;
    for (Index j = 1; j < block.cols; ++j) {
      double* column = block.col(j);
      const double step = factor * (top * row[j] + dot<Isa>(v, column));
      row[j] -= step * top;
      for (Index i = 0; i < block.rows; i += width<Isa>) {
        V x;
        V normal;
        load(x, column + i);
        load(normal, v + i);
        store(column + i, x - normal * step);
      }
    }
  }

  template <class Isa>
  STATLEARN_KERNEL double dot(const double* a, const double* b) const {
    using V = typename Isa::Doubles;
    V sum{};
    V other{};  // Two alternating accumulators hide the latency of addition.
    for (Index i = 0; i < block.rows; i += width<Isa>) {
      V x;
      V y;
      load(x, a + i);
      load(y, b + i);
      const V next = other + x * y;
      other = sum;
      sum = next;
    }
    return sum_lanes(V(sum + other));
  }
};

}  // namespace statlearn::detail
