#pragma once

#include <bit>
#include <cstdint>

#include <statlearn/kernels/isa.hpp>

namespace statlearn::detail {

/// Points on a 16-bit grid, two coordinates to an int. They are stored in panels of `panel_points`
/// points: first each point's base score, then each one's first pair, and so on.
inline constexpr Index panel_points = 64;

/// Queries come in tiles of this many, stored in the same way without base scores.
inline constexpr Index tile_queries = 6;

struct FilterHit {
  std::int32_t score;
  std::int32_t position;
};

/// Scores every query against every point of some panels, exactly in integers, and appends those
/// below the query's limit to its list. The score is base + x . q, or with Minimum,
/// base - sum of min(x, q). A 16-bit product costs half of what a float one does.
template <bool Minimum>
struct DistanceFilterKernel {
  const std::int32_t* panels;
  Index first;  ///< The range of points. It starts on a panel.
  Index end;
  Index pairs;
  const std::int32_t* queries;
  Index tiles;
  const std::int32_t* limits;
  FilterHit* lists;  ///< `capacity` entries for each query. Any excess is dropped.
  Index* sizes;
  Index capacity;

  template <class Isa>
  STATLEARN_KERNEL void run() const {
    constexpr Index lanes = sizeof(typename Isa::Ints) / sizeof(std::int32_t);
    constexpr int vectors = Isa::registers == 32 ? 4 : 2;
    for (Index start = first; start < end; start += panel_points) {
      const std::int32_t* panel = panels + start * (pairs + 1);
      for (Index t = 0; t < tiles; ++t) {
        for (Index part = 0; part < panel_points; part += vectors * lanes) {
          tile<Isa, vectors>(panel + part, start + part, t * tile_queries);
        }
      }
    }
  }

  template <class Isa, int Vectors>
  STATLEARN_KERNEL void tile(const std::int32_t* x, Index position, Index query) const {
    using V = typename Isa::Ints;
    constexpr Index lanes = sizeof(V) / sizeof(std::int32_t);
    V score[tile_queries][Vectors];
    STATLEARN_UNROLL
    for (auto& row : score) {
      STATLEARN_UNROLL
      for (int v = 0; v < Vectors; ++v) load(row[v], x + v * lanes);
    }
    const std::int32_t* q = queries + query * pairs;
    for (Index j = 0; j < pairs; ++j, q += tile_queries) {
      x += panel_points;
      V point[Vectors];
      STATLEARN_UNROLL
      for (int v = 0; v < Vectors; ++v) load(point[v], x + v * lanes);
      STATLEARN_UNROLL
      for (int r = 0; r < tile_queries; ++r) {
        V other;
        Isa::broadcast(other, q + r);
        STATLEARN_UNROLL
        for (int v = 0; v < Vectors; ++v) {
          if constexpr (Minimum) {
            V minimum = point[v];
            Isa::assign_pair_min(minimum, other);
            Isa::add_pair_products(score[r][v], minimum, V{} - 1);
          } else {
            Isa::add_pair_products(score[r][v], point[v], other);
          }
        }
      }
    }
    STATLEARN_UNROLL
    for (int r = 0; r < tile_queries; ++r) select<Isa>(score[r], position, query + r);
  }

  template <class Isa, class V, int Vectors>
  STATLEARN_KERNEL void select(const V (&score)[Vectors], Index position, Index query) const {
    constexpr Index lanes = sizeof(V) / sizeof(std::int32_t);
    V limit;
    Isa::broadcast(limit, limits + query);
    V minimum = score[0];
    STATLEARN_UNROLL
    for (int v = 1; v < Vectors; ++v) Isa::assign_min(minimum, score[v]);
    if (Isa::get_less_mask(minimum, limit) == 0) [[likely]]
      return;

    std::int32_t values[Vectors * lanes];
    std::uint64_t hit_mask = 0;
    STATLEARN_UNROLL
    for (int v = 0; v < Vectors; ++v) {
      store(values + v * lanes, score[v]);
      hit_mask |= Isa::get_less_mask(score[v], limit) << (v * lanes);
    }
    FilterHit* list = lists + query * capacity;
    Index size = sizes[query];
    for (; hit_mask != 0 && size < capacity; hit_mask &= hit_mask - 1) {
      const int lane = std::countr_zero(hit_mask);
      list[size] = {values[lane], static_cast<std::int32_t>(position + lane)};
      size += position + lane < end ? 1 : 0;
    }
    sizes[query] = size;
  }
};

}  // namespace statlearn::detail
