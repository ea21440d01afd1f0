#pragma once

#include <cmath>

#include <statlearn/core/precompiled.hpp>
#include <statlearn/kernels/product.hpp>
#include <statlearn/numerics/moments.hpp>

namespace statlearn::detail {

/// The length of the rounding in a column, from its sum of squares about zero: stored values are
/// rounded relative to their size before centring.
inline double get_storage_rounding(double uncentred) { return 2 * epsilon * std::sqrt(uncentred); }

/// Whether a column with these sums of squares, about its centre and about zero, varies only by
/// rounding.
inline bool is_constant(double centred, double uncentred) {
  return std::sqrt(centred) <= get_storage_rounding(uncentred);
}

/// The size of each centred column, and of the rounding in it.
struct ColumnScale {
  Vector length = {};    ///< 0 for a column that is constant to within its rounding.
  Vector rounding = {};  ///< A combination v of columns counts if it is longer than |rounding * v|.
  Index varying = 0;     ///< How many columns are not constant.

  ColumnScale() = default;
  explicit ColumnScale(Index columns) : length(columns), rounding(columns) {}

  /// Sets column j from its sums of squares. The second term of its rounding is well above that of
  /// the factorisations, and covers columns that were centred before they came here.
  void set(Index j, double centred, double uncentred) {
    length[j] = is_constant(centred, uncentred) ? 0 : std::sqrt(centred);
    rounding[j] = get_storage_rounding(uncentred) + 1e-12 * length[j];
    varying += length[j] > 0 ? 1 : 0;
  }
};

/// Independent columns of a centred X, and a map that makes them orthonormal.
struct ColumnBasis {
  std::vector<Index> kept = {};
  std::vector<Index> dependent = {};  ///< The other columns, except the constant ones.
  Matrix root = {};        ///< p x rank, with root' X'X root = I. Only the kept rows are not zero.
  Matrix dependence = {};  ///< rank x dependent: X_dependent = X_kept dependence.
  Index below = dense;     ///< root is zero further than this below its diagonal.
  double log_determinant = 0;  ///< Of X_kept' X_kept.

  /// The sum of the variance inflation factors, which is the trace of the inverse correlation
  /// matrix. What comes from X'X has a relative error of about epsilon times this.
  double condition = 0;

  [[nodiscard]] Index rank() const { return std::ssize(kept); }
};

/// Up to this condition, what comes from X'X keeps about 11 digits.
inline constexpr double well_conditioned = 1e5;

/// Up to this condition, each step of refinement on X'X gains at least 5 digits.
inline constexpr double refinable = 1e10;

/// The sum of (weight[i] A(i, j))^2.
[[gnu::noinline]] inline double sum_weighted_squares(const Matrix& A, const Vector& weight) {
  double sum = 0;
  for (Index j = 0; j < A.cols(); ++j) {
    for (Index i = 0; i < A.rows(); ++i) sum += square(weight[i] * A(i, j));
  }
  return sum;
}

/// Fills in a basis whose columns have been chosen. Column c of `directions` is, in units of
/// 1 / unit, the c-th column of the root and then, for each dependent column, the combination that
/// vanishes.
[[gnu::noinline]] inline void finish_basis(ColumnBasis& basis, const ColumnScale& scale,
                                           const Vector& unit,
                                           FunctionRef<const double*(Index)> direction) {
  const Index p = unit.size();
  basis.root.resize(p, basis.rank());
  for (Index c = 0; c < basis.rank(); ++c) {
    const double* v = direction(c);
    for (Index i = 0; i < p; ++i) basis.root(i, c) = v[i] * unit[i];
    basis.log_determinant -= 2 * std::log(std::abs(basis.root(basis.kept[c], c)));
  }
  basis.condition = sum_weighted_squares(basis.root, scale.length);
  basis.dependence.resize(basis.rank(), std::ssize(basis.dependent));
  for (Index d = 0; d < basis.dependence.cols(); ++d) {
    const double* v = direction(basis.rank() + d);
    const Index column = basis.dependent[d];
    for (Index c = 0; c < basis.rank(); ++c) {
      // A weight that is only rounding must be exactly zero: on a column in small units it would
      // be large enough to decide which solution has the least norm.
      const Index i = basis.kept[c];
      const double weight = -v[i] * unit[i] / unit[column];
      const bool is_significant = std::abs(weight) * scale.length[i] > scale.rounding[column];
      basis.dependence(c, d) = is_significant ? weight : 0;
    }
  }
}

/// The state of a Cholesky elimination of p columns.
struct CholeskyWorkspace {
  explicit CholeskyWorkspace(Index p) : unit(p), stacked(round_up(p, max_width) + p, p) {
    kept.reserve(p);
  }

  /// Column j of L^-T, in units of 1 / unit.
  [[nodiscard]] const double* get_direction(Index j) const {
    return stacked.col(j) + (stacked.rows - stacked.cols);
  }

  Vector unit;
  PaddedMatrix stacked;
  std::vector<Index> kept;
};

/// Finds the Cholesky factor L of a scatter matrix scaled to unit diagonal. The elimination runs on
/// the matrix stacked over the identity, which it turns into L^-T. A column whose pivot is
/// indistinguishable from zero is not kept. Unless it is constant, it is passed to on_dependent,
/// during which its direction is the combination that vanishes.
template <class = void>
[[gnu::noinline]] void eliminate_columns(const Matrix& scatter, const ColumnScale& scale,
                                         CholeskyWorkspace& workspace,
                                         FunctionRef<void(Index)> on_dependent = {}) {
  const Index p = scale.length.size();
  const Index bottom = round_up(p, max_width);
  const Index block_columns = p > 256 ? 32 : max_width;
  Vector& unit = workspace.unit;
  for (Index j = 0; j < p; ++j) unit[j] = scale.length[j] > 0 ? 1 / scale.length[j] : 0;
  workspace.stacked.set_zero();
  const Block A = workspace.stacked;
  for (Index j = 0; j < p; ++j) {
    for (Index i = j; i < p; ++i) A(i, j) = scatter(i, j) * unit[i] * unit[j];
    A(bottom + j, j) = 1;
  }

  workspace.kept.clear();
  for (Index first = 0; first < p; first += block_columns) {
    const Index count = std::min(block_columns, p - first);
    const Block active = A.part(first, 0, bottom + count, p);
    const auto eliminate = [&](Index begin, Index column, Index columns) {
      if (column == begin) return;
      multiply(active.columns(column, columns), active.columns(begin, column - begin),
               {&A(column, begin), A.stride, 1}, {.sign = -1, .add = true});
    };
    eliminate(0, first, count);
    for (Index j = first; j < first + count; ++j) {
      eliminate(first, j, 1);
      const double* v = workspace.get_direction(j);
      double noise = 0;
      for (Index i = 0; i <= j; ++i) {
        noise += square(v[i]) * (1e-13 + square(scale.rounding[i] * unit[i]));
      }
      const bool independent = A(j, j) > noise;
      if (independent) {
        workspace.kept.push_back(j);
      } else if (unit[j] > 0 && on_dependent) {
        on_dependent(j);
      }
      Eigen::Map<Vector>(active.col(j), active.rows) *= independent ? 1 / std::sqrt(A(j, j)) : 0;
    }
  }
}

STATLEARN_PRECOMPILED(void eliminate_columns<>(const Matrix&, const ColumnScale&,
                                               CholeskyWorkspace&, FunctionRef<void(Index)>));

/// A basis from that elimination. Only the data can confirm that a column is dependent.
template <class = void>
[[gnu::noinline]] ColumnBasis compute_cholesky_basis(const Matrix& scatter,
                                                     const ColumnScale& scale) {
  const Index p = scale.length.size();
  CholeskyWorkspace workspace(p);
  ColumnBasis basis;
  std::vector<double> vanishing;
  eliminate_columns(scatter, scale, workspace, [&](Index j) {
    basis.dependent.push_back(j);
    for (Index i = 0; i < p; ++i) vanishing.push_back(workspace.get_direction(j)[i]);
  });
  basis.kept = std::move(workspace.kept);
  basis.below = p - basis.rank();
  finish_basis(basis, scale, workspace.unit, [&](Index c) -> const double* {
    return c < basis.rank() ? workspace.get_direction(basis.kept[c])
                            : &vanishing[(c - basis.rank()) * p];
  });
  return basis;
}

/// The basis of a scatter matrix with a positive amount added to its diagonal. Columns that are
/// constant `before` that are excluded.
template <class = void>
[[gnu::noinline]] ColumnBasis compute_cholesky_basis(Matrix scatter, const ColumnScale& before,
                                                     const Vector& added) {
  ColumnScale scale = before;
  for (Index j = 0; j < added.size(); ++j) {
    scatter(j, j) += added[j];
    if (scale.length[j] > 0) scale.length[j] = std::sqrt(scatter(j, j));
  }
  return compute_cholesky_basis(scatter, scale);
}

STATLEARN_PRECOMPILED(ColumnBasis compute_cholesky_basis<>(const Matrix&, const ColumnScale&));
STATLEARN_PRECOMPILED(ColumnBasis compute_cholesky_basis<>(Matrix, const ColumnScale&,
                                                           const Vector&));

}  // namespace statlearn::detail
