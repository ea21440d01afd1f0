#pragma once

#include <optional>

#include <statlearn/linear/detail/inverse_cholesky_factor.hpp>
#include <statlearn/numerics/find_basis.hpp>

namespace statlearn::detail {

/// Ridge and least-norm slopes for more columns than rows: b = X' (X X' + lambda I)^-1 y, on
/// centred X and y, with each row times the root of its weight. It holds a copy of X, which is then
/// smaller than X'X.
template <class = void>
class DualSolver {
 public:
  struct Solution {
    Matrix weights;   ///< (X X' + lambda I)^-1 y. The residuals are lambda times these.
    Vector diagonal;  ///< Of that inverse, on centred vectors. 1 - leverage is lambda times this.
  };

  DualSolver(const Observations& data, const Mean& centre, const ColumnScale& scale, bool intercept)
      : y_(data.Y.rows(), data.Y.cols()), roots_(data.X.rows()), count_(centre.count) {
    const Index n = data.X.rows();
    const Index p = data.X.cols();
    Vector unit(p);
    for (Index j = 0; j < p; ++j) {
      unit[j] = scale.length[j] > 0 ? 1 : 0;
      rounding_ = std::max(rounding_, unit[j] * scale.rounding[j]);
    }
    X_ = make_centred_block({OwningSampleView(data.X), &centre}, 0, n, unit);
    for (Index i = 0; i < n; ++i) roots_[i] = std::sqrt(data.X.weight(i));
    for (Index k = 0; k < y_.cols(); ++k) {
      for (Index i = 0; i < n; ++i) {
        y_(i, k) = ((data.Y(i, k) - centre.origin[p + k]) - centre.offset[p + k]) * roots_[i];
      }
    }
    const PaddedMatrix upper = PaddedMatrix::zero(n, n);
    multiply(upper, X_, StridedOperand(X_).transposed(), {.upper = true});
    // Centring makes X X' singular along the roots of the weights. Adding a multiple of their outer
    // product removes the singularity, and changes nothing orthogonal to them.
    for (Index i = 0; intercept && i < n; ++i) constant_ += upper(i, i) / (double(n) * count_);
    kernel_.resize(n, n);
    for (Index j = 0; j < n; ++j) {
      for (Index i = 0; i <= j; ++i)
        kernel_(i, j) = kernel_(j, i) = upper(i, j) + constant_ * roots_[i] * roots_[j];
    }
  }

  /// std::nullopt unless X X' + lambda I is well conditioned.
  [[nodiscard]] std::optional<Solution> solve(double lambda) const {
    const Index n = kernel_.rows();
    const ColumnBasis basis = compute_kernel_basis(lambda);
    if (basis.rank() < n || basis.condition > well_conditioned) return std::nullopt;
    Solution solution{solve_with_root(basis.root, y_), Vector(n)};
    for (Index i = 0; i < n; ++i) {
      solution.diagonal[i] =
          constant_ > 0 ? -square(roots_[i]) / (count_ * (lambda + count_ * constant_)) : 0;
      for (Index c = i; c < n; ++c) solution.diagonal[i] += square(basis.root(i, c));
    }
    return solution;
  }

  [[nodiscard]] Matrix slopes(const Solution& solution) const {
    return transposed(product(transposed(solution.weights), X_, X_.cols));
  }

  /// Orthonormal columns that span the rows, under the same condition. Centred, the last row adds
  /// nothing.
  [[nodiscard]] std::optional<Matrix> compute_row_space() const {
    const ColumnBasis basis = compute_kernel_basis(0);
    if (basis.rank() < X_.rows || basis.condition > well_conditioned) return std::nullopt;
    Matrix root = basis.root;
    root.conservativeResize(X_.rows, X_.rows - (constant_ > 0 ? 1 : 0));
    return transposed(product(transposed(root), X_, X_.cols));
  }

 private:
  [[nodiscard]] ColumnBasis compute_kernel_basis(double lambda) const {
    const Index n = kernel_.rows();
    ColumnScale scale(n);
    Vector added(n);
    for (Index i = 0; i < n; ++i) {
      scale.length[i] = kernel_(i, i) + lambda > 0 ? 1 : 0;
      scale.rounding[i] = 4 * rounding_;
      added[i] = lambda;
    }
    return compute_cholesky_basis(kernel_, scale, added);
  }

  PaddedMatrix X_;
  Matrix y_;
  Vector roots_;
  double count_;
  Matrix kernel_;
  double constant_ = 0;
  double rounding_ = 0;
};

}  // namespace statlearn::detail
