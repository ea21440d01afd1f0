#pragma once

#include <statlearn/kernels/isa.hpp>
#include <statlearn/kernels/padded_matrix.hpp>

namespace statlearn::detail {

/// Subtracts from each row of a block its mean. Writes the means and the sums of squares about
/// them, both padded like a column of the block. With weights, one for each column, the means are
/// weighted and the columns are then multiplied by the roots of their weights.
struct CentreKernel {
  Block block;
  double* means;
  double* squares;
  double total;  ///< The number of columns, or the sum of their weights.
  const double* weights = nullptr;
  const double* roots = nullptr;

  template <class Isa>
  STATLEARN_KERNEL void run() const {
    using V = typename Isa::Doubles;
    constexpr Index accumulator_count =
        4;  // Independent accumulators, to hide the latency of addition.
    const Index unrolled_columns = block.cols - block.cols % accumulator_count;
    for (Index i = 0; i < block.rows; i += width<Isa>) {
      V sum[accumulator_count] = {};
      for (Index j = 0; j < unrolled_columns; j += accumulator_count) {
        STATLEARN_UNROLL
        for (Index c = 0; c < accumulator_count; ++c) add(sum[c], i, j + c);
      }
      for (Index j = unrolled_columns; j < block.cols; ++j) add(sum[0], i, j);
      const V mean = ((sum[0] + sum[1]) + (sum[2] + sum[3])) / total;

      V scatter[accumulator_count] = {};
      for (Index j = 0; j < unrolled_columns; j += accumulator_count) {
        STATLEARN_UNROLL
        for (Index c = 0; c < accumulator_count; ++c) subtract(scatter[c], i, j + c, mean);
      }
      for (Index j = unrolled_columns; j < block.cols; ++j) subtract(scatter[0], i, j, mean);
      store(means + i, mean);
      store(squares + i, (scatter[0] + scatter[1]) + (scatter[2] + scatter[3]));
    }
  }

  template <class V>
  STATLEARN_KERNEL void add(V& sum, Index i, Index j) const {
    V x;
    load(x, block.col(j) + i);
    if (weights != nullptr) x *= weights[j];
    sum += x;
  }

  template <class V>
  STATLEARN_KERNEL void subtract(V& scatter, Index i, Index j, const V& mean) const {
    V x;
    load(x, block.col(j) + i);
    x -= mean;
    if (weights != nullptr) x *= roots[j];
    store(block.col(j) + i, x);
    scatter += x * x;
  }
};

}  // namespace statlearn::detail
