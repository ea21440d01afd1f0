#pragma once

#include <statlearn/kernels/isa.hpp>
#include <statlearn/kernels/padded_matrix.hpp>

// Products of a block and one vector. A vector with an entry for each row is padded like a column.

namespace statlearn::detail {

/// out[j] = A.col(j) . v
struct ColumnDotsKernel {
  Block A;
  const double* v;
  double* out;

  template <class Isa>
  STATLEARN_KERNEL void run() const {
    Index j = 0;
    for (; j + 4 <= A.cols; j += 4) dots<Isa, 4>(j);
    for (; j < A.cols; ++j) dots<Isa, 1>(j);
  }

  template <class Isa, int Columns>
  STATLEARN_KERNEL void dots(Index j) const {
    using V = typename Isa::Doubles;
    V sum[Columns] = {};
    for (Index i = 0; i < A.rows; i += width<Isa>) {
      V factor;
      load(factor, v + i);
      STATLEARN_UNROLL
      for (int c = 0; c < Columns; ++c) {
        V x;
        load(x, A.col(j + c) + i);
        sum[c] += x * factor;
      }
    }
    STATLEARN_UNROLL
    for (int c = 0; c < Columns; ++c) out[j + c] = sum_lanes(sum[c]);
  }
};

/// out += A factors, skipping the columns whose factor is 0.
struct AddColumnsKernel {
  Block A;
  const double* factors;
  double* out;

  template <class Isa>
  STATLEARN_KERNEL void run() const {
    Index pending[4];
    int count = 0;
    for (Index j = 0; j < A.cols; ++j) {
      pending[count] = j;
      count += factors[j] != 0 ? 1 : 0;
      if (count < 4) continue;
      add<Isa, 4>(pending);
      count = 0;
    }
    for (int c = 0; c < count; ++c) add<Isa, 1>(pending + c);
  }

  template <class Isa, int Columns>
  STATLEARN_KERNEL void add(const Index* columns) const {
    using V = typename Isa::Doubles;
    double factor[Columns];
    const double* column[Columns];
    STATLEARN_UNROLL
    for (int c = 0; c < Columns; ++c) {
      factor[c] = factors[columns[c]];
      column[c] = A.col(columns[c]);
    }
    for (Index i = 0; i < A.rows; i += width<Isa>) {
      V sum;
      load(sum, out + i);
      STATLEARN_UNROLL
      for (int c = 0; c < Columns; ++c) {
        V x;
        load(x, column[c] + i);
        sum += x * factor[c];
      }
      store(out + i, sum);
    }
  }
};

/// out.col(j) = A.col(j) factors[j]
struct ScaleColumnsKernel {
  Block A;
  const double* factors;
  Block out;

  template <class Isa>
  STATLEARN_KERNEL void run() const {
    for (Index j = 0; j < A.cols; ++j) {
      const double factor = factors[j];
      for (Index i = 0; i < A.rows; i += width<Isa>) {
        typename Isa::Doubles x;
        load(x, A.col(j) + i);
        store(out.col(j) + i, x * factor);
      }
    }
  }
};

}  // namespace statlearn::detail
