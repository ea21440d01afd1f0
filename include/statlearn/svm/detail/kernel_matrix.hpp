#pragma once

#include <statlearn/kernels/columns.hpp>
#include <statlearn/kernels/softmax.hpp>
#include <statlearn/kernels/squares.hpp>
#include <statlearn/numerics/rescaling.hpp>
#include <statlearn/svm/options.hpp>

namespace statlearn::detail {

/// Centred rows, multiplied by the root of gamma.
struct KernelPoints {
  PaddedMatrix x = {};  ///< A row for each. For the user's own kernel, a column for each, as given.
  PaddedMatrix norms = {};  ///< Their squared lengths.
  double max_norm = 0;

  [[nodiscard]] Index size() const { return norms.rows; }
};

/// Turns products of points into values of the kernel.
struct KernelValuesKernel {
  Block values;
  const double* row_norms;  ///< Null if the values are already squared distances.
  const double* column_norms;
  Index degree;  ///< 0 for the RBF kernel.
  double offset;

  template <class Isa>
  STATLEARN_KERNEL void run() const {
    for (Index j = 0; j < values.cols; ++j) {
      degree > 0 ? raise_to_degree<Isa>(values.col(j))
                 : apply_exponential<Isa>(values.col(j), column_norms[j]);
    }
  }

  template <class Isa>
  STATLEARN_KERNEL void raise_to_degree(double* column) const {
    for (Index i = 0; i < values.rows; i += width<Isa>) {
      typename Isa::Doubles base;
      load(base, column + i);
      auto x = base += offset;
      for (Index d = 1; d < degree; ++d) x *= base;
      store(column + i, x);
    }
  }

  template <class Isa>
  STATLEARN_KERNEL void apply_exponential(double* column, double column_norm) const {
    for (Index i = 0; i < values.rows; i += width<Isa>) {
      typename Isa::Doubles x, norm;
      load(x, column + i);
      if (row_norms != nullptr) {
        load(norm, row_norms + i);
        x = 2 * x - (norm + column_norm);
      } else {
        x = -x;
      }
      exponentiate<Isa>(x);
      store(column + i, x);
    }
  }
};

/// A kernel whose scale has been fitted. Its matrix is only ever made a tile at a time.
template <class = void>
struct KernelMatrix {
  Rescaling rescaling = {};
  SvmKernel kind = SvmKernel::rbf;
  Index degree = 1;
  double offset = 0;
  KernelFunction user_kernel = {};

  static constexpr Index tile_rows = 192;
  static constexpr Index tile_columns = 64;

  [[nodiscard]] bool is_linear() const { return !user_kernel && kind == SvmKernel::linear; }

  [[nodiscard]] KernelPoints allocate_points(Index count) const {
    const Index p = rescaling.columns();
    return {user_kernel ? PaddedMatrix(p, count) : PaddedMatrix(count, p),
            PaddedMatrix::zero(count, 1)};
  }

  /// Sets the points to a block of the rows of `all`.
  void load_points(std::string_view caller_name, const SampleView& block, const SampleView& all,
                   KernelPoints& points) const {
    if (user_kernel) {
      check_finite(caller_name, "X", block);
      pack(block, nullptr, points.x, true);
    } else {
      rescaling.apply_checked(caller_name, block, all, points.x);
      compute_norms(points);
    }
  }

  [[nodiscard]] KernelPoints make_points(std::string_view caller_name, const SampleView& X) const {
    KernelPoints points = allocate_points(X.rows());
    load_points(caller_name, X, X, points);
    return points;
  }

  [[nodiscard]] KernelPoints subset(const KernelPoints& all, Rows rows) const {
    const Index count = std::ssize(rows);
    KernelPoints part{
        user_kernel ? PaddedMatrix(all.x.rows, count) : PaddedMatrix(count, all.x.cols),
        PaddedMatrix(count, 1), all.max_norm};
    for (Index i = 0; i < count; ++i) {
      part.norms(i, 0) = all.norms(rows[i], 0);
      if (user_kernel) std::copy_n(all.x.col(rows[i]), all.x.rows, part.x.col(i));
    }
    for (Index j = 0; !user_kernel && j < all.x.cols; ++j) {
      for (Index i = 0; i < count; ++i) part.x(i, j) = all.x(rows[i], j);
    }
    return part;
  }

  /// out(i, j) = k(point first_a + i of a, point first_b + j of b). first_a is a multiple of
  /// max_width.
  void fill(const Block& out, const KernelPoints& a, Index first_a, const KernelPoints& b,
            Index first_b) const {
    if (user_kernel) return fill_from_user_kernel(out, a, first_a, b, first_b);
    const Block A = a.x.part(first_a, 0, out.rows, a.x.cols);
    // |x|^2 + |z|^2 - 2 x . z is off by a rounding of |x|^2, which must stay far below 1.
    const bool by_differences = kind == SvmKernel::rbf && b.max_norm > 1e5;
    if (by_differences) {
      for (Index j = 0; j < out.cols; ++j)
        dispatch(SquaredDistanceKernel{A, nullptr, b.x.data + first_b + j, nullptr, out.col(j),
                                       b.x.stride});
    } else {
      multiply(out, A, StridedOperand(b.x.data + first_b, b.x.stride, 1));
    }
    if (kind == SvmKernel::linear) return;
    dispatch(KernelValuesKernel{out, by_differences ? nullptr : a.norms.data + first_a,
                                b.norms.data + first_b, kind == SvmKernel::rbf ? 0 : degree,
                                offset});
  }

  /// Calls use(first_b, tile) for the tiles between some points of a and points begin..end of b.
  void for_each_tile(const KernelPoints& a, Index first_a, Index count, const KernelPoints& b,
                     Index begin, Index end, FunctionRef<void(Index, const Block&)> use) const {
    for_each_tile(a, first_a, PaddedMatrix(count, std::min(tile_columns, end - begin)), b, begin,
                  end, use);
  }

  /// The same in the caller's `tile`, which has a row for each of those points of a.
  void for_each_tile(const KernelPoints& a, Index first_a, const Block& tile, const KernelPoints& b,
                     Index begin, Index end, FunctionRef<void(Index, const Block&)> use) const {
    for (Index first = begin; first < end; first += tile_columns) {
      const Block part = tile.columns(0, std::min(tile_columns, end - first));
      fill(part, a, first_a, b, first);
      use(first, part);
    }
  }

 private:
  static void compute_norms(KernelPoints& points) {
    dispatch(make_squared_norm_kernel(points.x, points.norms.data));
    points.max_norm = 0;
    for (Index i = 0; i < points.size(); ++i)
      points.max_norm = std::max(points.max_norm, points.norms(i, 0));
  }

  void fill_from_user_kernel(const Block& out, const KernelPoints& a, Index first_a,
                             const KernelPoints& b, Index first_b) const {
    for (Index j = 0; j < out.cols; ++j) {
      const KernelRow z(b.x.col(first_b + j), b.x.rows);
      for (Index i = 0; i < out.rows; ++i)
        out(i, j) = user_kernel(KernelRow(a.x.col(first_a + i), a.x.rows), z);
    }
  }
};

}  // namespace statlearn::detail
