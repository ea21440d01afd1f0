#pragma once

#include <statlearn/neighbors/detail/nearest.hpp>
#include <statlearn/neighbors/detail/points.hpp>

namespace statlearn::detail {

/// The distance between any two rows, from a checked copy of them.
template <class = void>
class RowDistances {
 public:
  RowDistances(std::string_view caller_name, const SampleView& X, Distance distance)
      : distance_(distance) {
    const double largest = load_points(caller_name, X, distance, points_);
    if (largest > 1e120 || (largest > 0 && largest < 1e-120)) {
      fail<InvalidInput>({caller_name, ": the squares of X are out of range; change its units"});
    }
  }

  double operator()(Index a, Index b) const {
    if (distance_ == Distance::manhattan)
      return compute_distance_key<true>(points_[a], points_[b], points_.columns);
    const double key = compute_distance_key<false>(points_[a], points_[b], points_.columns);
    return distance_ == Distance::cosine ? key / 2 : std::sqrt(key);
  }

 private:
  Distance distance_;
  Points points_;
};

}  // namespace statlearn::detail
