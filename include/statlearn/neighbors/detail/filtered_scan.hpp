#pragma once

#include <numeric>

#include <statlearn/kernels/distance_filter.hpp>
#include <statlearn/neighbors/detail/nearest.hpp>
#include <statlearn/neighbors/detail/point_encoder.hpp>

namespace statlearn::detail {

/// Brute force in two steps: exact integer distances on a grid rule out nearly all points, and the
/// rest are measured in double.
///
/// Let e be the grid's rounding and c how far the query was projected. If k points inside the grid
/// are within D of it there, they are truly within D + 2e + c. A point as near as those is within D
/// + 4e + c on the grid, so that is the limit, and no neighbour can fail it.
template <class = void>
class FilteredScan {
 public:
  FilteredScan(const Points& points, bool manhattan)
      : manhattan_(manhattan),
        count_(points.count),
        pairs_(divide_up(points.columns, 2)),
        encoder_(points, manhattan),
        point_indices_(count_),
        panels_(round_up(count_, panel_points) * (pairs_ + 1)) {
    order_points(points);
    const Index panel_size = panel_points * (pairs_ + 1);
    std::fill_n(panels_.data() + panels_.size() - panel_size, panel_size, 0);
    for_each_range(count_, round_up(divide_up(32768, points.columns), panel_points),
                   [&](Index first, Index count) {
                     for (Index i = first; i < first + count; ++i) {
                       std::int32_t* base =
                           &panels_[i / panel_points * panel_size + i % panel_points];
                       const auto encoded = encoder_.encode(points[point_indices_[i]], 1,
                                                            base + panel_points, panel_points);
                       *base = static_cast<std::int32_t>(encoded.base >> 1);
                     }
                   });
  }

  /// For each query, its encoding and the points that have passed the filter so far.
  struct CandidateLists {
    Index capacity = 0;
    Buffer<FilterHit> passed = {};
    std::vector<Index> sizes = {};
    std::vector<std::int32_t> pairs = {};
    std::vector<std::int32_t> limits = {};
    std::vector<PointEncoder<>::EncodedPoint> encoded = {};
    std::vector<Hit> hits = {};  ///< Of one query at a time.
  };

  /// k is at most the number of points.
  [[nodiscard]] CandidateLists make_lists(Index query_count, Index k) const {
    const Index padded = round_up(query_count, tile_queries);
    const Index capacity =
        std::min(count_ + 1, 4 * k + std::clamp<Index>(count_ / 32, 512, 16384)) | 1;
    return {capacity,
            Buffer<FilterHit>(query_count * capacity),
            std::vector<Index>(padded),
            std::vector<std::int32_t>(padded * pairs_, 0),
            std::vector<std::int32_t>(padded, reject_all),
            std::vector<PointEncoder<>::EncodedPoint>(query_count)};
  }

  /// Adds the hits of each query to `out`.
  template <bool Manhattan>
  void search(const Points& points, const Points& queries, Index k, CandidateLists& lists,
              NearestCollector<>& nearest, Neighborhoods& out) const {
    filter_points<Manhattan>(queries, k, lists);
    out.hits.reserve(queries.count * k);
    std::vector<Hit>& hits = lists.hits;
    for (Index q = 0; q < queries.count; ++q) {
      const auto key = [&](Index i) {
        return compute_distance_key<Manhattan>(queries[q], points[i], points.columns);
      };
      const bool overflowed = lists.sizes[q] == lists.capacity;
      out.distance_count += overflowed ? count_ : lists.sizes[q];
      if (overflowed) {  // The grid is too coarse around this query.
        for (Index i = 0; i < count_; ++i) nearest.add_candidate(key(i), i);
        nearest.finish(out, [](Index i) { return i; });
        continue;
      }
      hits.resize(lists.sizes[q]);
      for (Index h = 0; h < lists.sizes[q]; ++h) {
        hits[h].point = point_indices_[lists.passed[q * lists.capacity + h].position];
      }
      for (Hit& hit : hits) hit.key = key(hit.point);
      add_neighborhood(hits, k, out);
    }
  }

 private:
  static constexpr std::int32_t no_limit = std::numeric_limits<std::int32_t>::max();
  static constexpr std::int32_t reject_all = std::numeric_limits<std::int32_t>::min();

  /// Permutes the points, so that sorted data does not bring a nearer one at every step. Those
  /// outside the grid go last.
  void order_points(const Points& points) {
    Buffer<bool> inside(count_);
    for_each_range(count_, divide_up(65536, points.columns), [&](Index first, Index count) {
      for (Index i = first; i < first + count; ++i) inside[i] = encoder_.is_inside(points[i]);
    });
    auto step = static_cast<Index>(0.6180339887 * static_cast<double>(count_));
    while (std::gcd(step, count_) != 1) ++step;
    Index last = count_;
    for (Index i = 0, point = 0; i < count_; ++i) {
      point_indices_[inside[point] ? inside_count_++ : --last] = static_cast<int>(point);
      point += point + step < count_ ? step : step - count_;
    }
  }

  /// Runs the kernel on ranges of points that double in length, and tightens the limits between
  /// them.
  template <bool Manhattan>
  void filter_points(const Points& queries, Index k, CandidateLists& lists) const {
    const Index tiles = divide_up(queries.count, tile_queries);
    const Index capacity = lists.capacity;
    std::vector<std::int32_t>& pairs = lists.pairs;
    std::vector<std::int32_t>& limits = lists.limits;
    std::vector<PointEncoder<>::EncodedPoint>& encoded = lists.encoded;
    for (Index q = 0; q < queries.count; ++q) {
      const Index lane = q % tile_queries;
      encoded[q] = encoder_.encode(queries[q], Manhattan ? 1 : -1,
                                   &pairs[(q - lane) * pairs_ + lane], tile_queries);
      limits[q] = no_limit;
      lists.sizes[q] = 0;
    }
    for (Index first = 0; first < count_;) {
      const Index end = std::min(count_, round_up(std::max(2 * first, 2 * k), panel_points));
      dispatch(DistanceFilterKernel<Manhattan>{panels_.data(), first, end, pairs_, pairs.data(),
                                               tiles, limits.data(), lists.passed.data(),
                                               lists.sizes.data(), capacity});
      for (Index q = 0; q < queries.count; ++q) {
        limits[q] = lists.sizes[q] == capacity
                        ? reject_all
                        : tighten_limit(&lists.passed[q * capacity], lists.sizes[q], k, encoded[q]);
      }
      first = end;
    }
  }

  /// An upper bound on the scores of at least k of the list, and not many more.
  static std::int64_t find_covering_score(const FilterHit* list, Index size, Index k) {
    std::int32_t minimum = no_limit;
    std::int32_t maximum = reject_all;
    for (Index h = 0; h < size; ++h) {
      minimum = std::min(minimum, list[h].score);
      maximum = std::max(maximum, list[h].score);
    }
    std::int64_t low = minimum;
    std::int64_t high = maximum;
    for (Index covered_count = size; low < high && covered_count > k + k / 16;) {
      const auto middle = static_cast<std::int32_t>((low + high) >> 1);
      Index count = 0;
      for (Index h = 0; h < size; ++h) count += list[h].score <= middle ? 1 : 0;
      if (count >= k) {
        high = middle;
        covered_count = count;
      } else {
        low = middle + 1;
      }
    }
    return high;
  }

  /// Returns the score limit that a query's list implies, and removes the points beyond it.
  std::int32_t tighten_limit(FilterHit* list, Index& size, Index k,
                             const PointEncoder<>::EncodedPoint& query) const {
    Index inside = size;
    while (inside > 0 && list[inside - 1].position >= inside_count_) --inside;
    if (inside < k) return no_limit;
    // The key on the grid is 2 score + base, or one more.
    const auto key = static_cast<double>(2 * find_covering_score(list, inside, k) + query.base + 1);
    const double radius = (manhattan_ ? key : std::sqrt(key)) + 4 * encoder_.get_rounding_bound() +
                          query.projection_distance;
    const double score =
        ((manhattan_ ? radius : radius * radius) - static_cast<double>(query.base)) / 2;
    const auto limit = static_cast<std::int32_t>(std::min<double>(score + 2, no_limit));
    Index kept_count = 0;
    for (Index h = 0; h < size; ++h) {
      list[kept_count] = list[h];
      kept_count += list[h].score < limit ? 1 : 0;
    }
    size = kept_count;
    return limit;
  }

  bool manhattan_;
  Index count_;
  Index inside_count_ = 0;  ///< How many points lie inside the grid.
  Index pairs_;
  PointEncoder<> encoder_;
  Buffer<int> point_indices_;  ///< The point at each position of the panels.
  Buffer<std::int32_t> panels_;
};

}  // namespace statlearn::detail
