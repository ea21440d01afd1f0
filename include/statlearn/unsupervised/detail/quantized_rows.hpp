#pragma once

#include <statlearn/neighbors/detail/int16_quantizer.hpp>
#include <statlearn/numerics/affine.hpp>

namespace statlearn::detail {

/// For a tile of rows, the two least of |c|^2 / 2 - x . c, in 16-bit integers. A centre's index is
/// stored in the low byte.
struct QuantizedTopTwoKernel {
  static constexpr Index tile = 64;

  const std::int32_t* rows;     ///< For each pair of columns, a lane for each row.
  const std::int32_t* centres;  ///< For each: minus its pairs, and then half its squared length.
  Index pairs;
  Index count;
  std::int32_t* top;  ///< Two tiles.

  template <class Isa>
  STATLEARN_KERNEL void run() const {
    using V = typename Isa::Ints;
    constexpr Index lanes = sizeof(V) / sizeof(std::int32_t);
    constexpr Index unroll_count = 4;
    for (Index i = 0; i < tile; i += unroll_count * lanes) {
      V first[unroll_count], second[unroll_count];
      for (Index v = 0; v < unroll_count; ++v)
        first[v] = second[v] = V{} + std::numeric_limits<std::int32_t>::max();
      for (std::int32_t c = 0; c < count; ++c) {
        const std::int32_t* centre = centres + c * (pairs + 1);
        V sums[unroll_count];
        STATLEARN_UNROLL
        for (V& sum : sums) Isa::broadcast(sum, centre + pairs);
        for (Index j = 0; j < pairs; ++j) {
          V factor, x;
          Isa::broadcast(factor, centre + j);
          STATLEARN_UNROLL
          for (Index v = 0; v < unroll_count; ++v) {
            load(x, rows + j * tile + i + v * lanes);
            Isa::add_pair_products(sums[v], x, factor);
          }
        }
        STATLEARN_UNROLL
        for (Index v = 0; v < unroll_count; ++v) {
          const V tagged = (sums[v] & ~255) | c;
          const V both = first[v] ^ tagged;
          Isa::assign_min(first[v], tagged);
          Isa::assign_min(second[v], both ^ first[v]);
        }
      }
      store(top + i, first);
      store(top + tile + i, second);
    }
  }
};

/// A copy of the rows in 16-bit integers, at a quarter of their size. It determines the nearest
/// centre of most of them exactly, since rounding moves no point by more than sqrt(p) / 2.
template <class = void>
class QuantizedRows {
 public:
  static constexpr Index tile = QuantizedTopTwoKernel::tile;

  /// It holds the rows that are within `max_radius` of the origin.
  QuantizedRows(const SampleView& X, const Vector& origin, double max_radius)
      : pairs_(divide_up(X.cols(), 2)),
        quantizer_{radius / max_radius, radius + 1},
        values_(round_up(X.rows(), tile) * pairs_),
        norms_(round_up(X.rows(), tile)) {
    for_each_range(X.rows(), 64 * tile, [&](Index begin, Index count) {
      const PaddedMatrix work = PaddedMatrix::zero(8 * tile, 2 * pairs_);
      for (Index first = begin; first < begin + count; first += work.rows) {
        const Index rows = std::min(work.rows, begin + count - first);
        pack(X.middle_rows(first, rows), origin.data(), work.part(0, 0, rows, X.cols()));
        for (Index i = 0; i < rows; i += tile)
          quantize_tile(work.part(i, 0, tile, work.cols), &values_[(first + i) * pairs_],
                        &norms_[first + i]);
      }
    });
  }

  /// Empty if there are too many, or one lies outside the radius.
  [[nodiscard]] std::vector<std::int32_t> quantize_centres(const Matrix& centres) const {
    if (centres.cols() > 256) return {};
    std::vector<std::int32_t> packed_centres(centres.cols() * (pairs_ + 1));
    for (Index c = 0; c < centres.cols(); ++c) {
      std::int32_t* centre = &packed_centres[c * (pairs_ + 1)];
      const auto get_negated = [&](Index j) { return -centres(j, c); };
      const std::int64_t squares =
          quantizer_.write_pairs(centres.rows(), get_negated, 1, centre, 1).squares;
      if (static_cast<double>(squares) > square(radius)) return {};
      centre[pairs_] = static_cast<std::int32_t>(squares / 2);
    }
    return packed_centres;
  }

  /// For the tile that starts at row `first`: the nearest centres, and their margins, which are
  /// positive only if certain.
  void find(Index first, const std::vector<std::int32_t>& centres, int* nearest,
            double* margins) const {
    std::int32_t top[2 * tile];
    dispatch(QuantizedTopTwoKernel{&values_[first * pairs_], centres.data(), pairs_,
                                   std::ssize(centres) / (pairs_ + 1), top});
    using Tile = Eigen::Array<float, tile, 1>;
    using Scores = Eigen::Array<std::int32_t, tile, 1>;
    const auto scores = [&](Index offset) {
      return Eigen::Map<const Scores>(top + offset).cast<float>();
    };
    const Eigen::Map<const Tile> norms(&norms_[first]);
    // 1024 covers the byte that was lost, and the rounding of floats.
    const Tile differences = (norms + 2 * scores(tile) - 1024).max(0).sqrt() -
                             (norms + 2 * scores(0) + 1024).max(0).sqrt();
    const double error_bound = 2 * std::sqrt(2 * pairs_) + 0.1;
    for (Index i = 0; i < tile; ++i) {
      nearest[i] = top[i] & 255;
      margins[i] =
          norms[i] <= square(radius) ? (differences[i] - error_bound) * (1 / quantizer_.scale) : 0;
    }
  }

 private:
  static constexpr double radius = 16000;  ///< So that no score overflows.

  void quantize_tile(const Block& rows, std::int32_t* values, float* norms) const {
    double squares[tile] = {};
    for (Index j = 0; j < pairs_; ++j) {
      for (Index i = 0; i < tile; ++i) {
        const std::int32_t low = quantizer_.quantize(rows(i, 2 * j));
        const std::int32_t high = quantizer_.quantize(rows(i, 2 * j + 1));
        values[j * tile + i] = Int16Quantizer::pack_pair(low, high);
        squares[i] += low * low + high * high;
      }
    }
    for (Index i = 0; i < tile; ++i) {
      const bool is_far = squares[i] > square(radius);
      norms[i] = static_cast<float>(is_far ? 2 * square(radius) : squares[i]);
      for (Index j = 0; is_far && j < pairs_; ++j) values[j * tile + i] = 0;
    }
  }

  Index pairs_;
  Int16Quantizer quantizer_;  ///< It clamps only rows that lie outside the radius.
  Buffer<std::int32_t> values_;
  Buffer<float> norms_;
};

}  // namespace statlearn::detail
