#pragma once

#include <statlearn/core/field_constraints.hpp>
#include <statlearn/core/types.hpp>
#include <statlearn/kernels/double_double.hpp>

namespace statlearn::detail {

/// The mean of some rows, as origin + offset. One double would round the mean of timestamps by too
/// much relative to their spread, and would not give a constant column exactly zero spread.
struct Mean {
  double count = 0;  ///< The sum of the weights.
  Vector origin = {};
  Vector offset = {};

  [[nodiscard]] double operator[](Index j) const { return origin[j] + offset[j]; }

  /// This mean less another, in column j.
  [[nodiscard]] double minus(const Mean& other, Index j) const {
    return (origin[j] - other.origin[j]) + (offset[j] - other.offset[j]);
  }

  /// Makes `origin` the nearest double to the mean.
  [[gnu::noinline]] void normalize() {
    for (Index j = 0; j < origin.size(); ++j) {
      DoubleDouble<> sum{origin[j], offset[j]};
      sum.normalize();
      origin[j] = sum.high;
      offset[j] = sum.low;
    }
  }

  static auto fields(auto visit) {
    return visit("count", require_non_negative(&Mean::count), "origin",
                 require_finite(&Mean::origin), "offset", require_finite(&Mean::offset));
  }
  [[nodiscard]] bool is_consistent() const { return origin.size() == offset.size(); }
};

}  // namespace statlearn::detail
