#pragma once

#include <cmath>
#include <cstdint>

#include <statlearn/core/parallel.hpp>
#include <statlearn/neighbors/detail/int16_quantizer.hpp>
#include <statlearn/neighbors/detail/points.hpp>

namespace statlearn::detail {

/// Maps points to 16-bit integers: centre, scale, project what lies outside a ball (for Manhattan
/// distance, a box) onto it, and round. Projection never lengthens a distance, and rounding moves a
/// point by at most get_rounding_bound().
template <class = void>
class PointEncoder {
 public:
  /// What the kernel needs of a point besides its pairs.
  struct EncodedPoint {
    std::int64_t base;  ///< The sum of the squared integers; for Manhattan distance, of themselves.
    double projection_distance;  ///< An upper bound, in grid steps.
  };

  /// Medians and a high quantile set the centre and scale, so a few outliers cost no resolution.
  PointEncoder(const Points& points, bool manhattan)
      : manhattan_(manhattan), centre_(points.columns) {
    const Index p = points.columns;
    const auto get_sample_point = [&](Index s, Index count) {
      return points[s * points.count / count];
    };
    std::vector<double> sample(std::min<Index>(points.count, 15));
    for (Index j = 0; j < p; ++j) {
      for (Index s = 0; s < std::ssize(sample); ++s)
        sample[s] = get_sample_point(s, std::ssize(sample))[j];
      centre_[j] = select_rank(sample, std::ssize(sample) / 2);
    }
    sample.resize(std::min<Index>(points.count, 512));
    for (Index s = 0; s < std::ssize(sample); ++s)
      sample[s] = compute_norm(get_sample_point(s, std::ssize(sample)));
    const double data_radius = 2.5 * select_rank(sample, std::ssize(sample) * 127 / 128);
    // Within these radii, no score leaves 32 bits.
    radius_ =
        manhattan ? std::min(32000.0, 5e8 / static_cast<double>(p)) : 32000 - get_rounding_bound();
    scale_ = data_radius > 1e-200 ? radius_ / data_radius : 1;
  }

  /// Half a step in each column, and a little for the rounding of the doubles on the way.
  [[nodiscard]] double get_rounding_bound() const {
    const auto p = static_cast<double>(centre_.size());
    return 0.501 * (manhattan_ ? p : std::sqrt(p));
  }

  [[nodiscard]] bool is_inside(const double* x) const {
    return compute_norm(x) * scale_ <= radius_;
  }

  /// Writes sign times the point's integers, as pairs `stride` apart.
  EncodedPoint encode(const double* x, int sign, std::int32_t* pairs, Index stride) const {
    const Index p = centre_.size();
    const double outside = std::max(compute_norm(x) * scale_ - radius_, 0.0);
    const double factor = manhattan_ || outside == 0 ? scale_ : radius_ / compute_norm(x);
    const auto get_centred = [&](Index j) { return x[j] - centre_[j]; };
    const QuantizedSums sums =
        Int16Quantizer{factor, radius_}.write_pairs(p, get_centred, sign, pairs, stride);
    return {manhattan_ ? sums.values : sums.squares,
            outside * (manhattan_ ? static_cast<double>(p) : 1) * (1 + 1e-9)};
  }

 private:
  static double select_rank(std::vector<double>& values, Index rank) {
    std::nth_element(values.begin(), values.begin() + rank, values.end());
    return values[rank];
  }

  [[nodiscard]] double compute_norm(const double* x) const {
    const auto centred = Eigen::Map<const Vector>(x, centre_.size()) - centre_;
    return manhattan_ ? centred.cwiseAbs().maxCoeff() : centred.norm();
  }

  bool manhattan_;
  Vector centre_;
  double radius_ = 0;
  double scale_ = 0;
};

}  // namespace statlearn::detail
