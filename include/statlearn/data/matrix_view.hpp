#pragma once

#include <algorithm>
#include <cstring>

#include <statlearn/core/memory.hpp>
#include <statlearn/core/types.hpp>

namespace statlearn {

/// A non-owning view of a matrix of doubles or floats, at any strides, and optionally of selected
/// rows. The algorithms take this one type, so each is compiled once for all kinds of storage.
struct MatrixView {
  const void* values = nullptr;
  bool is_float = false;
  Index row_count = 0;
  Index column_count = 0;
  Index row_stride = 0;
  Index column_stride = 0;

  /// If set, row i of the view is row row_indices[i] of the storage.
  const Index* row_indices = nullptr;

  [[nodiscard]] Index rows() const { return row_count; }
  [[nodiscard]] Index cols() const { return column_count; }

  double operator()(Index i, Index j) const {
    const Index offset =
        (row_indices != nullptr ? row_indices[i] : i) * row_stride + j * column_stride;
    return is_float ? static_cast<const float*>(values)[offset]
                    : static_cast<const double*>(values)[offset];
  }

 protected:
  void restrict_rows(Index first, Index count) {
    row_count = count;
    if (row_indices != nullptr) {
      row_indices += first;
    } else {
      skip_values(first * row_stride);
    }
  }

  void restrict_columns(Index first, Index count) {
    column_count = count;
    skip_values(first * column_stride);
  }

 private:
  void skip_values(Index count) {
    const Index bytes = is_float ? sizeof(float) : sizeof(double);
    if (values != nullptr) values = static_cast<const char*>(values) + count * bytes;
  }
};

namespace detail {

template <class Scalar>
void copy_values(const MatrixView& X, double* to) {
  constexpr Index block = 256;  // Few enough rows to stay in cache in either storage order.
  Index offsets[block];
  for (Index first = 0; first < X.rows(); first += block) {
    const Index count = std::min(block, X.rows() - first);
    for (Index i = 0; i < count; ++i) {
      offsets[i] = (X.row_indices != nullptr ? X.row_indices[first + i] : first + i) * X.row_stride;
    }
    for (Index j = 0; j < X.cols(); ++j) {
      const Scalar* from = static_cast<const Scalar*>(X.values) + j * X.column_stride;
      double* column = to + j * X.rows() + first;
      Index i = 0;
      for (; i + 4 <= count; i += 4) {  // Four at a time, so that the stores can be joined.
        const double values[] = {from[offsets[i]], from[offsets[i + 1]], from[offsets[i + 2]],
                                 from[offsets[i + 3]]};
        std::memcpy(column + i, values, sizeof values);
      }
      for (; i < count; ++i) column[i] = from[offsets[i]];
    }
  }
}

}  // namespace detail

/// A copy of the values.
[[nodiscard, gnu::noinline]] inline Matrix to_matrix(const MatrixView& X) {
  Matrix copy = detail::allocate_matrix("statlearn", "a copy of X", X.rows(), X.cols());
  (X.is_float ? detail::copy_values<float> : detail::copy_values<double>)(X, copy.data());
  return copy;
}

namespace detail {
using statlearn::to_matrix;  // One overload set with that for the kernels' blocks.
}  // namespace detail

}  // namespace statlearn
