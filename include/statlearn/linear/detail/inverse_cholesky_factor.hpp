#pragma once

#include <utility>

#include <statlearn/core/precompiled.hpp>
#include <statlearn/numerics/column_basis.hpp>
#include <statlearn/numerics/orthogonal.hpp>

namespace statlearn::detail {

/// B with B B' = (X'X + lambda W)^-1 on the row space of the centred X, for diagonal W. It gives
/// the slopes B B' X'y, and the leverages |B' x|^2.
struct InverseCholeskyFactor {
  Matrix B = {};
  Index below = dense;   ///< As in ColumnBasis.
  double condition = 0;  ///< As in ColumnBasis.
};

/// B B' V, and |B' V|^2 summed over the columns.
template <class = void>
[[gnu::noinline]] Matrix solve_with_root(const Matrix& B, const Matrix& V,
                                         double* squares = nullptr) {
  const PaddedMatrix root = to_padded_matrix(B);
  const PaddedMatrix half(V.cols(), B.cols());  // V' B
  multiply(half, to_padded_matrix(transposed(V)), root);
  for (Index j = 0; squares != nullptr && j < half.cols; ++j) {
    for (Index i = 0; i < half.rows; ++i) *squares += square(half(i, j));
  }
  const PaddedMatrix result(B.rows(), V.cols());
  multiply(result, root, StridedOperand(half).transposed());
  return to_matrix(result);
}

/// Exchanges kept column c for dependent column d. The root then gives the same fits from the new
/// kept columns.
inline void exchange(ColumnBasis& basis, Index c, Index d) {
  Matrix& D = basis.dependence;
  const double pivot = D(c, d);
  for (Index k = 0; k < basis.rank(); ++k) {
    const double moved = std::exchange(basis.root(basis.kept[c], k), 0) / pivot;
    basis.root(basis.dependent[d], k) = moved;
    for (Index i = 0; i < basis.rank(); ++i)
      basis.root(basis.kept[i], k) -= i == c ? 0 : D(i, d) * moved;
  }
  for (Index j = 0; j < D.cols(); ++j) {
    if (j == d) continue;
    const double moved = D(c, j) / pivot;
    for (Index i = 0; i < D.rows(); ++i) {
      const double weight = D(i, j) - D(i, d) * moved;  // A cancellation gives exactly zero.
      D(i, j) = std::abs(weight) > 1e-13 * std::abs(D(i, j)) ? weight : 0;
    }
    D(c, j) = moved;
  }
  for (Index i = 0; i < D.rows(); ++i) D(i, d) = (i == c ? 1 : -D(i, d)) / pivot;
  std::swap(basis.kept[c], basis.dependent[d]);
}

/// The rank was judged without regard to units, but the norm is in them. Exchanges columns until no
/// weight of the dependence is large, so that nothing cancels below. Each exchange multiplies the
/// volume of the kept columns by its weight, so the loop terminates.
inline void prefer_large_columns(ColumnBasis& basis) {
  const Matrix& D = basis.dependence;
  while (D.size() > 0) {
    Index largest = 0;
    for (Index index = 1; index < D.size(); ++index) {
      if (std::abs(D.data()[index]) > std::abs(D.data()[largest])) largest = index;
    }
    if (!(std::abs(D.data()[largest]) > 16)) return;
    exchange(basis, largest % D.rows(), largest / D.rows());
  }
}

/// The root for lambda = 0 that gives the slopes of least norm. With X_dependent = X_kept D, slopes
/// b on the kept columns alone predict the same as b - D t on them and t on the others, and
/// t = D' (I + D D')^-1 b makes the norm least.
template <class = void>
[[gnu::cold]] InverseCholeskyFactor compute_least_norm_root(ColumnBasis basis) {
  prefer_large_columns(basis);
  const Index r = basis.rank();
  const Matrix Dt = transposed(basis.dependence);
  Matrix kept(r, r);
  for (Index c = 0; c < r; ++c) {
    for (Index i = 0; i < r; ++i) kept(i, c) = basis.root(basis.kept[i], c);
  }
  const Matrix T = compute_damping_root(to_padded_matrix(Dt));
  const Matrix moved = product(product(Dt, T), product(transposed(T), kept));
  const Matrix kept_correction = product(basis.dependence, moved);
  InverseCholeskyFactor root{.B = basis.root, .condition = basis.condition};
  for (Index c = 0; c < r; ++c) {
    for (Index i = 0; i < r; ++i) root.B(basis.kept[i], c) -= kept_correction(i, c);
    for (Index d = 0; d < moved.rows(); ++d) root.B(basis.dependent[d], c) = moved(d, c);
  }
  return root;
}

/// From the root B for lambda = 0, that for a penalty: B T, with T T' = (I + B' penalty B)^-1.
template <class = void>
[[gnu::cold]] InverseCholeskyFactor compute_penalized_root(const InverseCholeskyFactor& root,
                                                           const Vector& penalty) {
  const PaddedMatrix M = to_padded_matrix(root.B);
  for (Index i = 0; i < M.rows; ++i) {
    const double factor = std::sqrt(penalty[i]);
    for (Index c = 0; c < M.cols; ++c) M(i, c) *= factor;
  }
  return {product(root.B, compute_damping_root(M)), root.below, root.condition};
}

STATLEARN_PRECOMPILED(Matrix solve_with_root<>(const Matrix&, const Matrix&, double*));

}  // namespace statlearn::detail
