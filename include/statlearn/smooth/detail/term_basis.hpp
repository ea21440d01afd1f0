#pragma once

#include <statlearn/numerics/column_basis.hpp>

// A term is less certain where other terms could replace it, whether their columns are
// correlated with its own or are curved functions of it (concurvity). A ridge regression on a few
// basis functions for each term measures that.

namespace statlearn::detail {

/// Functions of x that about span a term: with u = (x - origin) / unit, the line u and a hinge at
/// each interior knot, or an indicator of x for each code. The second derivative of a hinge is the
/// triangular density between the adjacent knots, so the hinges span the natural cubic splines.
struct TermBasis {
  bool has_line = false;
  double origin = 0;
  double unit = 1;
  std::vector<double> knots = {};
  std::vector<double> penalties = {};  ///< Of the squared coefficient of each hinge.
  std::vector<double> codes = {};
  double fitted_penalty_ratio = 1;  ///< The penalty with which the term was fitted, over those.

  [[nodiscard]] Index size() const {
    return has_line ? 1 + std::ssize(penalties) : std::ssize(codes);
  }

  void evaluate(double x, double* values) const {
    const double u = (x - origin) / unit;
    if (has_line) *values++ = u;
    for (std::size_t k = 0; k < penalties.size(); ++k) {
      const double left = knots[k];
      const double peak = knots[k + 1];
      const double right = knots[k + 2];
      const bool is_past_peak = u > peak;
      const double distance = std::max(is_past_peak ? right - u : u - left, 0.0);
      const double scale = 3 * (right - left) * (is_past_peak ? right - peak : peak - left);
      *values++ = distance * distance * distance / std::max(scale, 1e-300) +
                  (is_past_peak ? u - (left + peak + right) / 3 : 0);
    }
    for (const double code : codes) *values++ = x == code ? 1 : 0;
  }
};

/// The posterior covariance of the coefficients of all the bases, for noise of variance 1.
template <class = void>
class JointCovariance {
 public:
  /// A basis for each column of X, whose weights are those of the fit. `residuals` are in units of
  /// the noise's standard deviation.
  JointCovariance(const SampleView& X, std::vector<TermBasis> bases, const Vector& residuals)
      : bases_(std::move(bases)) {
    for (const TermBasis& basis : bases_) starts_.push_back(starts_.back() + basis.size());
    const Index size = starts_.back();
    if (size == 0) return;

    // The weighted cross products of the basis functions, the constant and the residuals.
    const auto sum_products = [&](Index part) {
      PaddedMatrix products = PaddedMatrix::zero(size + 2, size + 2);
      const PaddedMatrix rows(size + 2, block_size);
      const Index end = std::min((part + 1) * part_size, X.rows());
      for (Index first = part * part_size; first < end; first += block_size) {
        const Block block = rows.columns(0, std::min(block_size, end - first));
        for (Index i = 0; i < block.cols; ++i) {
          for (Index j = 0; j < X.cols(); ++j)
            bases_[j].evaluate(X(first + i, j), block.col(i) + starts_[j]);
          block(size, i) = 1;
          block(size + 1, i) = residuals[first + i];
          if (X.weights != nullptr)
            Vector::Map(block.col(i), size + 2) *= std::sqrt(X.weights[first + i]);
        }
        multiply(products, block, StridedOperand(block).transposed(), {.add = true, .upper = true});
      }
      return Matrix(to_matrix(products));
    };
    Matrix sums = Matrix::Zero(size + 2, size + 2);
    parallel_reduce(divide_up(X.rows(), part_size), sum_products,
                    [&](const Matrix& products) { sums += products; });

    means_ = sums.col(size).head(size) / sums(size, size);
    Matrix gram(size, size);
    for (Index b = 0; b < size; ++b) {
      for (Index a = 0; a <= b; ++a)
        gram(a, b) = gram(b, a) = sums(a, b) - means_[a] * sums(b, size);
    }
    scores_ = sums.col(size + 1).head(size) - means_ * sums(size, size + 1);

    Vector penalties = Vector::Zero(size);
    Vector fitted_penalties(size);
    for (Index j = 0; j < X.cols(); ++j) {
      const TermBasis& basis = bases_[j];
      std::ranges::copy(basis.penalties, penalties.data() + starts_[j] + basis.has_line);
      fitted_penalties.segment(starts_[j], basis.size()) =
          basis.fitted_penalty_ratio * penalties.segment(starts_[j], basis.size());
    }
    fitted_ = factorize(gram, fitted_penalties);
    relaxed_ = penalties == fitted_penalties ? fitted_ : factorize(gram, penalties);

    // A penalty that suits a term alone would decide how dependent terms split a shared curve. So
    // it is divided by the factor by which the other terms reduce the information on this one.
    for (Index j = 0; j < X.cols(); ++j) {
      if (!bases_[j].penalties.empty())
        penalties.segment(starts_[j], bases_[j].size()) /= compute_inflation(j, gram, penalties);
    }
    if (!penalties.isZero(0)) relaxed_ = factorize(gram, penalties);
    steps_ = solve(relaxed_.root, scores_);
  }

  /// What the other terms add to the mean squared error of a centred term at each x. That is the
  /// variance that they add under the fitted penalties, plus the squared bias, which is estimated
  /// by the shift s of the term in the refit with relaxed penalties. That refit has a further
  /// variance v, of which s^2 is also an estimate where there is no bias. Adding all of v would
  /// then count it twice, so min(v, s^2) is added. With `includes_line`, so is the variance of the
  /// term's line alone. The result is infinite where the other terms can replace this one exactly.
  [[nodiscard]] Vector compute_added_variances(Index column, const Vector& queries,
                                               bool includes_line) const {
    const Index start = starts_[column];
    const Index size = bases_[column].size();
    if (size == 0) return Vector::Zero(queries.size());
    const Matrix values = evaluate_centred(column, queries);
    const auto compute_row_variances = [&](const Matrix& root) -> Vector {
      return multiply_matrices(values, root).rowwise().squaredNorm();
    };
    const auto compute_excess_variances = [&](const Posterior& posterior) {
      const Vector alone = compute_row_variances(compute_own_root(posterior, column));
      Vector excess = compute_row_variances(posterior.root.middleRows(start, size));
      for (Index i = 0; i < excess.size(); ++i) {
        excess[i] =
            excess[i] > 1e-3 / ridge * alone[i] ? infinity : std::max(excess[i] - alone[i], 0.0);
      }
      return excess;
    };
    Vector added = compute_excess_variances(fitted_);
    const Vector relaxed = compute_excess_variances(relaxed_);
    const Vector shifts = multiply_matrices(values, compute_shift(column));
    const double line_precision = fitted_.precision(start, start);
    for (Index i = 0; i < queries.size(); ++i) {
      if (is_infinite(relaxed[i])) added[i] = infinity;
      if (is_infinite(added[i])) continue;
      const double squared_shift = square(shifts[i]);
      added[i] += squared_shift + std::min(std::max(relaxed[i] - added[i], 0.0), squared_shift);
      if (includes_line && line_precision > 0) added[i] += square(values(i, 0)) / line_precision;
    }
    return added;
  }

  /// Whether the joint refit moves a curved term by more than chance would, by Wald's test.
  [[nodiscard]] bool has_significant_shift() const {
    for (Index j = 0; j < std::ssize(bases_); ++j) {
      if (bases_[j].penalties.empty()) continue;
      const Matrix shift = compute_shift(j);
      const auto size = static_cast<double>(shift.rows());
      const double statistic =
          multiply_matrices(transposed(shift), compute_marginal_root(j)).squaredNorm();
      if (statistic > size + 2 * std::sqrt(2 * size)) return true;
    }
    return false;
  }

  /// What the joint refit adds to a term at each x, in units of the noise's standard deviation.
  [[nodiscard]] Vector compute_step(Index column, const Vector& queries) const {
    const Index size = bases_[column].size();
    if (size == 0) return Vector::Zero(queries.size());
    return multiply_matrices(evaluate_centred(column, queries),
                             steps_.middleRows(starts_[column], size));
  }

 private:
  struct Posterior {
    Matrix precision;
    Matrix root;  ///< Of its inverse.
  };

  static constexpr Index block_size = 128;
  static constexpr Index part_size = 16384;

  /// Relative to the diagonal. It keeps dependent columns, with a variance near its reciprocal.
  static constexpr double ridge = 1e-12;

  static Matrix multiply_matrices(const Matrix& left, const Matrix& right) {
    return product(left, right);
  }

  static Matrix solve(const Matrix& root, const Matrix& right) {
    return multiply_matrices(root, multiply_matrices(transposed(root), right));
  }

  /// A row for each x.
  [[nodiscard]] Matrix evaluate_centred(Index column, const Vector& queries) const {
    const TermBasis& basis = bases_[column];
    Matrix values(basis.size(), queries.size());
    for (Index i = 0; i < queries.size(); ++i) basis.evaluate(queries[i], &values(0, i));
    return transposed(values.colwise() - means_.segment(starts_[column], basis.size()));
  }

  /// Of a term's covariance if the other terms are known.
  [[nodiscard]] Matrix compute_own_root(const Posterior& posterior, Index column) const {
    const Index size = bases_[column].size();
    return compute_inverse_root(
        posterior.precision.block(starts_[column], starts_[column], size, size));
  }

  /// Of a term's precision if the other terms are unknown.
  [[nodiscard]] Matrix compute_marginal_root(Index column) const {
    const Matrix rows = relaxed_.root.middleRows(starts_[column], bases_[column].size());
    return compute_inverse_root(multiply_matrices(rows, transposed(rows)));
  }

  /// A term's coefficients in the joint regression of the residuals, less those alone.
  [[nodiscard]] Matrix compute_shift(Index column) const {
    const Index start = starts_[column];
    const Index size = bases_[column].size();
    return steps_.middleRows(start, size) -
           solve(compute_own_root(relaxed_, column), scores_.segment(start, size));
  }

  static Posterior factorize(const Matrix& gram, const Vector& penalties) {
    Matrix precision = gram;
    precision.diagonal() += penalties + ridge * gram.diagonal();
    Matrix root = compute_inverse_root(precision);
    return {std::move(precision), std::move(root)};
  }

  /// 1 plus the sum of (variance inflation factor - 1) over a term's canonical directions, without
  /// its own penalty: from trace(C^-1 G), for its information G alone and C given the other terms.
  [[nodiscard]] double compute_inflation(Index column, const Matrix& gram,
                                         const Vector& penalties) const {
    const Index start = starts_[column];
    const Index size = bases_[column].size();
    const Matrix root = compute_marginal_root(column);
    Matrix information = multiply_matrices(root, transposed(root));
    information.diagonal() -= penalties.segment(start, size);
    const Matrix alone = gram.block(start, start, size, size);
    const Matrix inverse_root = compute_inverse_root(information + 1e-6 * alone);
    const double trace = solve(inverse_root, alone).trace();
    return 1 + std::max(trace - static_cast<double>(inverse_root.cols()), 0.0);
  }

  /// R, where R R' is the inverse without any dependent columns.
  static Matrix compute_inverse_root(const Matrix& precision) {
    ColumnScale scale(precision.rows());
    scale.length = precision.diagonal().cwiseMax(0).cwiseSqrt();
    scale.rounding.setZero();
    return compute_cholesky_basis(precision, scale).root;
  }

  std::vector<TermBasis> bases_;
  std::vector<Index> starts_{0};
  Vector means_;
  Posterior fitted_;   ///< Under the penalties with which the terms were fitted.
  Posterior relaxed_;  ///< Under penalties that leave the split of a shared curve to the data.
  Vector scores_;      ///< The products of the centred basis functions and the residuals.
  Matrix steps_;       ///< The coefficients of the joint regression of the residuals.
};

}  // namespace statlearn::detail
