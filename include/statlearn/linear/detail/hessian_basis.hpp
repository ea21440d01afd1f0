#pragma once

#include <cmath>

#include <statlearn/core/precompiled.hpp>
#include <statlearn/numerics/column_basis.hpp>

namespace statlearn::detail {

/// The inverse root of a Hessian. It excludes the columns whose entry of `lengths`, which repeats
/// for each output, is 0, and any direction whose curvature is lost in rounding.
template <class = void>
ColumnBasis compute_hessian_basis(const Matrix& hessian, const Vector& lengths) {
  ColumnScale scale(hessian.rows());
  for (Index j = 0; j < hessian.rows(); ++j) {
    const bool used = lengths[j % lengths.size()] > 0 && hessian(j, j) > 1e-280;
    scale.length[j] = used ? std::sqrt(hessian(j, j)) : 0;
    scale.rounding[j] = 0;
  }
  return compute_cholesky_basis(hessian, scale);
}

/// The combination of columns that vanishes, for dependent column `index` of a basis.
inline Matrix get_null_direction(const ColumnBasis& basis, Index index) {
  Matrix direction(basis.root.rows(), 1);
  std::fill_n(direction.data(), direction.size(), 0.0);
  direction(basis.dependent[index]) = 1;
  for (Index c = 0; c < basis.rank(); ++c) direction(basis.kept[c]) = -basis.dependence(c, index);
  return direction;
}

STATLEARN_PRECOMPILED(ColumnBasis compute_hessian_basis<>(const Matrix&, const Vector&));

}  // namespace statlearn::detail
