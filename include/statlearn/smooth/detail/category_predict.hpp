#pragma once

#include <statlearn/core/precompiled.hpp>
#include <statlearn/smooth/detail/single_column.hpp>

namespace statlearn::detail {

/// The mean of the level x, or `overall` if x is not in `levels`.
inline double look_up_mean(const Vector& levels, const Vector& means, double overall, double x) {
  const Index k = count_up_to(levels, x) - 1;
  return k >= 0 && levels[k] == x ? means[k] : overall;
}

/// The same for each row of X.
template <class = void>
Vector look_up_means(const Vector& levels, const Vector& means, double overall,
                     const SampleView& X) {
  return map_column("CategoryModel::predict", X,
                    [&](double x) { return look_up_mean(levels, means, overall, x); });
}

STATLEARN_PRECOMPILED(Vector look_up_means<>(const Vector&, const Vector&, double,
                                             const SampleView&));

}  // namespace statlearn::detail
