#pragma once

#include <Eigen/Cholesky>
#include <Eigen/QR>

#include <statlearn/core/floating_point.hpp>
#include <statlearn/core/parallel.hpp>
#include <statlearn/kernels/columns.hpp>
#include <statlearn/kernels/product.hpp>
#include <statlearn/svm/detail/dual_problem.hpp>

namespace statlearn::detail {

/// The linear kernel, by the method of multipliers (Rockafellar 1976), in O(n p^2) a step at most.
///
/// Given the dual values b and a penalty parameter s, a row with residual r = z - x'w - w0 has the
/// multiplier f(r) = b + s r, soft-thresholded by s epsilon and clamped to its bounds. Newton's
/// method finds the w and w0 at which w = X'f and sum f = 0; only the rows with a free multiplier
/// enter its Hessian. Then b becomes f, and s grows. Unlike SMO, this is not slowed by columns on
/// different scales.
template <class = void>
class LinearSvmSolver {
 public:
  /// `scale` is the typical magnitude of a residual.
  LinearSvmSolver(DualProblem& problem, const Block& X, const SolverLimits& limits, double scale)
      : problem_(&problem),
        X_(X),
        limits_(limits),
        slopes_(Vector::Zero(X.cols)),
        residuals_(X.rows),
        multipliers_(X.rows, 1),
        change_(X.rows, 1),
        is_free_(X.rows) {
    limits_.iterations = std::min<Index>(limits.iterations, 5000);
    for (Index i = 0; i < X.rows; ++i) {
      residuals_[i] = get_variable(i).residual;
      penalty_parameter_ +=
          (get_variable(i).upper - get_variable(i).lower) / static_cast<double>(X.rows) / scale;
    }
    double violation = scale;
    while (violation > limits.tolerance / 2 || !is_subproblem_solved_) {
      limits.progress->update(violation);
      violation = update_multipliers(violation);
    }
    if (limits.tolerance > 1e-7 * scale)
      update_multipliers(violation);  // It is cheap, and gains digits.
    for (Index i = 0; i < X.rows; ++i) get_variable(i).residual = residuals_[i] + intercept_;
  }

  [[nodiscard]] const Vector& slopes() const { return slopes_; }

 private:
  static constexpr Index block_size = 2048;

  struct Multiplier {
    double value;
    bool is_free;
  };

  [[nodiscard]] DualVariable& get_variable(Index i) const { return problem_->variables[i]; }

  [[nodiscard]] Multiplier compute_multiplier(Index i, double residual) const {
    const DualVariable& b = get_variable(i);
    const double unclamped = b.value + penalty_parameter_ * residual;
    const double threshold = penalty_parameter_ * problem_->epsilon;
    const double shrunk = unclamped - std::min(std::max(unclamped, -threshold), threshold);
    const double value = std::min(std::max(shrunk, b.lower), b.upper);
    return {value, static_cast<bool>((value == shrunk) & (value != 0))};
  }

  /// Sums work(first, count) over blocks of rows.
  template <class Work>
  [[nodiscard]] auto sum_over_blocks(const Work& work) const {
    std::vector<decltype(work(0, 0))> parts(divide_up(X_.rows, block_size));
    for_each_range(X_.rows, block_size, [&](Index first, Index count) {
      parts[first / block_size] = work(first, count);
    });
    for (std::size_t part = 1; part < parts.size(); ++part) parts[0] += parts[part];
    return parts[0];
  }

  /// Returns the violation of the optimality conditions at the new values.
  double update_multipliers(double last_violation) {
    solve_subproblem(std::max(last_violation / 100, limits_.tolerance / 16));
    double change = 0;
    for (Index i = 0; i < X_.rows; ++i) {
      const double multiplier = compute_multiplier(i, residuals_[i]).value;
      change =
          std::max(change, std::abs(multiplier - std::exchange(get_variable(i).value, multiplier)));
    }
    return change / std::exchange(penalty_parameter_, 4 * penalty_parameter_);
  }

  /// Newton's steps, until a full one would move no residual by more than `tolerance`.
  void solve_subproblem(double tolerance) {
    for (double max_change = infinity; max_change > tolerance;) {
      if (++steps_ > limits_.iterations) limits_.fail_to_converge();
      limits_.progress->check_cancelled();
      const Vector direction = compute_newton_direction();
      const Vector slopes = direction.head(X_.cols);
      for_each_range(X_.rows, block_size, [&](Index first, Index count) {
        std::fill_n(change_.data + first, count, direction[X_.cols]);
        dispatch(AddColumnsKernel{X_.part(first, 0, count, X_.cols), slopes.data(),
                                  change_.data + first});
      });
      const auto change = Vector::Map(change_.data, X_.rows);
      if (!all_finite(change)) limits_.fail_to_converge();
      const double length = search_step_length(slopes);
      max_change = std::max(length, 1.0) * change.cwiseAbs().maxCoeff();
      slopes_ += length * slopes;
      intercept_ += length * direction[X_.cols];
      residuals_ -= length * change;
      is_subproblem_solved_ = max_change <= limits_.tolerance / 16;
    }
  }

  /// For the slopes and then the intercept.
  Vector compute_newton_direction() {
    const Index p = X_.cols;
    Vector negative_gradient = sum_over_blocks([&](Index first, Index count) {
      Vector sums = Vector::Zero(p + 1);
      for (Index i = first; i < first + count; ++i) {
        const Multiplier multiplier = compute_multiplier(i, residuals_[i]);
        sums[p] += multipliers_(i, 0) = multiplier.value;
        is_free_[i] = multiplier.is_free;
      }
      dispatch(
          ColumnDotsKernel{X_.part(first, 0, count, p), multipliers_.data + first, sums.data()});
      return sums;
    });
    negative_gradient.head(p) -= slopes_;
    Matrix hessian = compute_free_gram() * penalty_parameter_;
    hessian.diagonal().head(p).array() += 1;
    hessian.diagonal() *= 1 + 1e-13;  // Where the 1 is lost in rounding, this keeps it definite.
    hessian(p, p) = std::max(hessian(p, p), penalty_parameter_);
    return hessian.selfadjointView<Eigen::Upper>().ldlt().solve(negative_gradient);
  }

  /// The upper triangle of the sum of x x' over the free rows, with a 1 added to each x.
  [[nodiscard]] Matrix compute_free_gram() const {
    std::vector<Index> rows;
    for (Index i = 0; i < X_.rows; ++i) {
      if (is_free_[i] != 0) rows.push_back(i);
    }
    const Index size = X_.cols + 1;
    const Index per_task = std::max<Index>(divide_up(std::ssize(rows), 16), 4 * size + 1024);
    Matrix total = Matrix::Zero(size, size);
    const auto compute_gram = [&](Index task) {
      const PaddedMatrix gram = PaddedMatrix::zero(size, size);
      const PaddedMatrix buffer(size, 128);
      for (Index first = task * per_task, end = std::min(first + per_task, std::ssize(rows));
           first < end; first += buffer.cols) {
        const Block part = buffer.columns(0, std::min(buffer.cols, end - first));
        for (Index j = 0; j < size; ++j) {
          for (Index i = 0; i < part.cols; ++i)
            part(j, i) = j < X_.cols ? X_(rows[first + i], j) : 1;
        }
        multiply(gram, part, StridedOperand(part).transposed(), {.add = true, .upper = true});
      }
      return to_matrix(gram);
    };
    parallel_reduce(divide_up(std::ssize(rows), per_task), compute_gram,
                    [&](const Matrix& part) { total += part; });
    return total;
  }

  /// The objective's slope along a step is rising and piecewise linear. This finds its zero by
  /// Newton's method within a bracket.
  [[nodiscard]] double search_step_length(const Vector& slopes) const {
    using Pair = Eigen::Array2d;
    double low = 0;
    double high = infinity;
    double length = 1;
    for (int attempt = 0; attempt < 60; ++attempt) {
      const Pair sums = sum_over_blocks([&](Index first, Index count) {
        double negative_gradient = 0;
        double squares = 0;
        for (Index i = first; i < first + count; ++i) {
          const double change = change_(i, 0);
          const Multiplier multiplier = compute_multiplier(i, residuals_[i] - length * change);
          negative_gradient += multiplier.value * change;
          squares += static_cast<double>(multiplier.is_free) * change * change;
        }
        return Pair(negative_gradient, squares);
      });
      const double slope = slopes_.dot(slopes) + length * slopes.squaredNorm() - sums[0];
      if (slope == 0) break;
      (slope < 0 ? low : high) = length;
      const double next = length - slope / (slopes.squaredNorm() + penalty_parameter_ * sums[1]);
      if (std::abs(next - length) <= 1e-3 * length) return next;
      const double fallback = high < infinity ? (low + high) / 2 : 4 * length;
      length = next > low && next < std::min(high, 4 * length) ? next : fallback;
    }
    return length;
  }

  DualProblem* problem_;
  Block X_;
  SolverLimits limits_;
  Vector slopes_;
  double intercept_ = 0;
  Vector residuals_;
  PaddedMatrix multipliers_;
  PaddedMatrix change_;  ///< What a full step subtracts from each residual.
  std::vector<char> is_free_;
  double penalty_parameter_ = 0;
  Index steps_ = 0;
  bool is_subproblem_solved_ = false;
};

/// With more columns than rows, the slopes lie in the span of the rows: X' = QR, and R' stands for
/// X.
template <class = void>
Vector solve_linear_svm(DualProblem& problem, const Block& X, const SolverLimits& limits,
                        double scale) {
  if (X.cols <= X.rows) return LinearSvmSolver<>(problem, X, limits, scale).slopes();
  const ThreadScope eigen_on_one_thread;
  const Eigen::HouseholderQR<Matrix> qr(transposed(to_matrix(X)));
  const Matrix R = qr.matrixQR().topRows(X.rows).triangularView<Eigen::Upper>();
  const PaddedMatrix reduced = to_padded_matrix(transposed(R));
  Vector slopes = Vector::Zero(X.cols);
  slopes.head(X.rows) = LinearSvmSolver<>(problem, reduced, limits, scale).slopes();
  return qr.householderQ() * slopes;
}

}  // namespace statlearn::detail
