#pragma once

#include <utility>

#include <statlearn/core/parallel.hpp>
#include <statlearn/core/precompiled.hpp>
#include <statlearn/kernels/isa.hpp>
#include <statlearn/kernels/padded_matrix.hpp>

namespace statlearn::detail {

/// The right-hand factor of a product. It is read one number at a time, so any strides will do.
struct StridedOperand {
  const double* data;
  Index row_stride;
  Index column_stride;

  StridedOperand(const double* values, Index row_step, Index column_step)
      : data(values),
        row_stride(values != nullptr ? row_step : 0),
        column_stride(values != nullptr ? column_step : 0) {}
  StridedOperand(const Block& block) : StridedOperand(block.data, 1, block.stride) {}
  StridedOperand(const Matrix& matrix) : StridedOperand(matrix.data(), 1, matrix.rows()) {}

  [[nodiscard]] StridedOperand transposed() const { return {data, column_stride, row_stride}; }
};

inline constexpr Index dense = std::numeric_limits<int>::max();

struct ProductForm {
  double sign = 1;
  bool add = false;      ///< Add to the result instead of replacing it.
  bool upper = false;    ///< Only the upper triangle of the result is computed.
  Index below = dense;   ///< B is zero further than this below its diagonal.
  bool parallel = true;  ///< A large product may use threads.
};

/// C = A B, in tiles of four columns and a few vectors that stay in registers.
struct ProductKernel {
  Block C;
  Block A;
  StridedOperand B;
  ProductForm form;

  static constexpr Index tile_columns = 4;
  static constexpr Index max_depth = 128;  // So that a strip of A stays in the L1 cache.

  template <class Isa>
  STATLEARN_KERNEL void run() const {
    constexpr Index w = width<Isa>;
    constexpr int max_vectors = Isa::registers == 32 ? 6 : 3;
    for (Index k = 0; k == 0 || k < A.cols; k += max_depth) {
      for (Index i = 0; i < C.rows; i += max_vectors * w) {
        for (Index j = form.upper ? i - i % tile_columns : 0; j < C.cols; j += tile_columns) {
          const Index end_row = form.upper ? std::min(C.rows, j + tile_columns) : C.rows;
          const Index end = std::min({A.cols, k + max_depth, j + tile_columns + form.below});
          if (k > 0 && k >= end) continue;
          dispatch_tile<Isa>(std::min<Index>(divide_up(end_row - i, w), max_vectors), i, j, k, end,
                             std::make_integer_sequence<int, max_vectors>{});
        }
      }
    }
  }

  template <class Isa, int... SizeIndex>
  STATLEARN_KERNEL void dispatch_tile(Index vectors, Index i, Index j, Index begin, Index end,
                                      std::integer_sequence<int, SizeIndex...> /*sizes*/) const {
    ((vectors == SizeIndex + 1 ? tile<Isa, SizeIndex + 1>(i, j, begin, end) : void()), ...);
  }

  template <class Isa, int Vectors>
  STATLEARN_KERNEL void tile(Index i, Index j, Index begin, Index end) const {
    using V = typename Isa::Doubles;
    constexpr Index w = width<Isa>;
    const Index last = std::min(tile_columns, C.cols - j) - 1;  // Surplus columns repeat the last.
    const Index column[] = {0, std::min<Index>(1, last) * B.column_stride,
                            std::min<Index>(2, last) * B.column_stride, last * B.column_stride};
    const double* a = A.col(begin) + i;
    const double* b = B.data + begin * B.row_stride + j * B.column_stride;
    V sum[tile_columns][Vectors] = {};
    for (Index k = begin; k < end; ++k, a += A.stride, b += B.row_stride) {
      V left[Vectors];
      STATLEARN_UNROLL
      for (int v = 0; v < Vectors; ++v) load(left[v], a + v * w);
      STATLEARN_UNROLL
      for (int c = 0; c < tile_columns; ++c) {
        STATLEARN_UNROLL
        for (int v = 0; v < Vectors; ++v) sum[c][v] += left[v] * b[column[c]];
      }
    }
    const bool add = form.add || begin > 0;
    STATLEARN_UNROLL
    for (int c = 0; c < tile_columns; ++c) {
      if (c > last) break;
      double* to = C.col(j + c) + i;
      STATLEARN_UNROLL
      for (int v = 0; v < Vectors; ++v) {
        V previous{};
        if (add) load(previous, to + v * w);
        store(to + v * w, previous + sum[c][v] * form.sign);
      }
    }
  }
};

/// C = A B, or as `form` says. The sizes are those of C and A.
template <class = void>
[[gnu::noinline]] void multiply(const Block& C, const Block& A, const StridedOperand& B,
                                const ProductForm& form = {}) {
  constexpr Index strip = 192;
  constexpr Index min_parallel_work = 1 << 22;
  if (!form.parallel || C.rows <= strip || C.rows * C.cols * A.cols < min_parallel_work) {
    dispatch(ProductKernel{C, A, B, form});
    return;
  }
  for_each_range(C.rows, strip, [&](Index first, Index count) {
    const Index skip = form.upper ? first : 0;
    dispatch(ProductKernel{C.part(first, skip, count, C.cols - skip),
                           A.part(first, 0, count, A.cols),
                           {B.data + skip * B.column_stride, B.row_stride, B.column_stride},
                           form});
  });
}

/// A B for a B with the given number of columns. Unlike Eigen's product it uses the widest vectors
/// without compiler flags, and rounds the same at any thread count.
template <class = void>
[[gnu::noinline]] Matrix product(const Matrix& A, const StridedOperand& B, Index columns) {
  const PaddedMatrix C(A.rows(), columns);
  multiply(C, to_padded_matrix(A), B);
  return to_matrix(C);
}

template <class = void>
Matrix product(const Matrix& A, const Matrix& B) {
  return product(A, B, B.cols());
}

[[gnu::noinline]] inline Matrix transposed(const Matrix& A) {
  Matrix result(A.cols(), A.rows());
  for (Index i = 0; i < A.rows(); ++i) {
    for (Index j = 0; j < A.cols(); ++j) result(j, i) = A(i, j);
  }
  return result;
}

STATLEARN_PRECOMPILED(void multiply<>(const Block&, const Block&, const StridedOperand&,
                                      const ProductForm&));
STATLEARN_PRECOMPILED(Matrix product<>(const Matrix&, const StridedOperand&, Index));
STATLEARN_PRECOMPILED(Matrix product<>(const Matrix&, const Matrix&));

}  // namespace statlearn::detail
