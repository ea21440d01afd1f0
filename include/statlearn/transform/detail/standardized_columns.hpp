#pragma once

#include <statlearn/transform/detail/block_transform.hpp>

namespace statlearn::detail {

/// (x - mean) / scale for each column j, with 0 for a result within dead_zone[j] of 0.
template <class = void>
void standardize_columns(const Mean& mean, const Vector& scales, const Vector& dead_zone,
                         const SampleView& X, const Block& out) {
  for (Index j = 0; j < out.cols; ++j) {
    const auto standardize = [&](const auto& x) {
      return (x - mean.origin[j] - mean.offset[j]) * (1 / scales[j]);
    };
    Eigen::Map<Eigen::ArrayXd> z(out.col(j), out.rows);
    if (out.rows == 1) {
      z[0] = standardize(X(0, j));
    } else {
      copy_column(X, j, z.data());
      z = standardize(z);
    }
    for (Index i = 0; dead_zone[j] > 0 && i < out.rows; ++i) {
      if (std::abs(z[i]) <= dead_zone[j]) z[i] = 0;
    }
  }
}

STATLEARN_PRECOMPILED(void standardize_columns<>(const Mean&, const Vector&, const Vector&,
                                                 const SampleView&, const Block&));

}  // namespace statlearn::detail
