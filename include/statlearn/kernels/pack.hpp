#pragma once

#include <utility>

#include <statlearn/core/precompiled.hpp>
#include <statlearn/data/sample_view.hpp>
#include <statlearn/kernels/isa.hpp>
#include <statlearn/kernels/padded_matrix.hpp>

namespace statlearn::detail {

/// Copies data of any layout into a block, less a shift for each column of the data.
template <class Scalar>
struct PackKernel {
  /// One direction of the data.
  struct Axis {
    Index stride = 0;
    const Index* row_indices = nullptr;
    const double* shift = nullptr;

    [[nodiscard]] Index offset(Index i) const {
      return (row_indices != nullptr ? row_indices[i] : i) * stride;
    }
    [[nodiscard]] double get_shift(Index i) const { return shift != nullptr ? shift[i] : 0; }
  };

  const Scalar* data;
  Axis inner;  ///< The axis along a column of the block.
  Axis outer;  ///< The axis along a row of the block.
  Block out;

  template <class Isa>
  STATLEARN_KERNEL void run() const {
    constexpr Index w = width<Isa>;
    const Index vectorized_rows = out.rows - out.rows % w;
    if (inner.stride == 1 && inner.row_indices == nullptr) {
      copy<typename Isa::Doubles>(vectorized_rows, std::make_index_sequence<w>{});
    } else {
      gather<typename Isa::Doubles>(vectorized_rows, std::make_index_sequence<w>{});
    }
    for (Index i = vectorized_rows; i < out.rows; ++i) {
      const Scalar* from = data + inner.offset(i);
      const double shift = inner.get_shift(i);
      for (Index j = 0; j < out.cols; ++j) {
        out(i, j) = from[outer.offset(j)] - (shift + outer.get_shift(j));
      }
    }
  }

  template <class V, std::size_t... Lane>
  STATLEARN_KERNEL void copy(Index rows, std::index_sequence<Lane...> /*lanes*/) const {
    for (Index j = 0; j < out.cols; ++j) {
      const Scalar* from = data + outer.offset(j);
      V shift = outer.get_shift(j) - V{};
      for (Index i = 0; i < rows; i += sizeof...(Lane)) {
        if (inner.shift != nullptr) load(shift, inner.shift + i);
        store(out.col(j) + i, V{static_cast<double>(from[i + Lane])...} - shift);
      }
    }
  }

  template <class V, std::size_t... Lane>
  STATLEARN_KERNEL void gather(Index rows, std::index_sequence<Lane...> /*lanes*/) const {
    for (Index i = 0; i < rows; i += sizeof...(Lane)) {
      const Scalar* const from[] = {data + inner.offset(i + Lane)...};
      V shift{};
      if (inner.shift != nullptr) load(shift, inner.shift + i);
      for (Index j = 0; j < out.cols; ++j) {
        const Index source_offset = outer.offset(j);
        if (outer.shift != nullptr) shift = outer.shift[j] - V{};
        store(out.col(j) + i, V{static_cast<double>(from[Lane][source_offset])...} - shift);
      }
    }
  }
};

template <class Scalar>
void pack_as(const SampleView& X, const double* shift, const Block& out, bool transposed) {
  using Axis = typename PackKernel<Scalar>::Axis;
  const Axis rows{.stride = X.row_stride, .row_indices = X.row_indices};
  const Axis columns{.stride = X.column_stride, .shift = shift};
  dispatch(PackKernel<Scalar>{static_cast<const Scalar*>(X.values), transposed ? columns : rows,
                              transposed ? rows : columns, out});
}

/// out(i, j), or out(j, i) if transposed, becomes X(i, j) - shift[j]. The shift may be null.
template <class = void>
[[gnu::noinline]] void pack(const SampleView& X, const double* shift, const Block& out,
                            bool transposed = false) {
  if (X.cols() == 0) return;  // Its values may be null.
  if (X.is_float) {
    pack_as<float>(X, shift, out, transposed);
  } else {
    pack_as<double>(X, shift, out, transposed);
  }
}

template <class = void>
PaddedMatrix packed(const SampleView& X, const double* shift) {
  PaddedMatrix result(X.rows(), X.cols());
  pack(X, shift, result);
  return result;
}

inline SampleView view_block(const Block& block) {
  return SampleView({.values = block.data,
                     .row_count = block.rows,
                     .column_count = block.cols,
                     .row_stride = 1,
                     .column_stride = block.stride});
}

/// How many rows to pack at a time: long runs of a column-major X, yet few enough to stay in cache.
inline Index get_block_rows(Index columns) {
  return 48 * std::clamp<Index>(512 / std::max<Index>(columns, 1), 2, 10);
}

STATLEARN_PRECOMPILED(void pack<>(const SampleView&, const double*, const Block&, bool));
STATLEARN_PRECOMPILED(PaddedMatrix packed<>(const SampleView&, const double*));

}  // namespace statlearn::detail
