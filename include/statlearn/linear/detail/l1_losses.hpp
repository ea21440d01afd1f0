#pragma once

#include <statlearn/linear/detail/glm_fit.hpp>
#include <statlearn/linear/detail/screened_path.hpp>

// The two losses of the lasso, as ScreenedPath takes them.

namespace statlearn::detail {

/// Z slopes + level, for each row.
template <class = void>
void compute_fitted_values(const WorkingColumns<>& working, const PathPoint& point, double level,
                           double* out) {
  std::fill_n(out, working.data().rows(), level);
  dispatch(
      AddColumnsKernel{working.values().columns(0, point.slopes.size()), point.slopes.data(), out});
}

/// RSS / 2, through the Gram matrix of the working columns.
template <class = void>
class SquaredL1Loss {
 public:
  SquaredL1Loss(const LinearSolver<>& solver, const WorkingColumns<>& working,
                const L1Penalty& penalty)
      : solver_(&solver), working_(&working), penalty_(&penalty), y_(working.data().rows()) {
    const Index p = solver.columns();
    const SampleView Y = solver.observations().Y;
    for (Index i = 0; i < y_.size(); ++i)
      y_[i] = (Y(i, 0) - solver.centre().origin[p]) - solver.centre().offset[p];
  }

  [[nodiscard]] PathPoint start() const { return {{}, solver_->centre()[solver_->columns()]}; }
  [[nodiscard]] double size() const { return std::sqrt(solver_->total_squares()[0]); }

  void residuals(const PathPoint& point, double* out) const {
    compute_fitted_values(*working_, point, 0, out);
    for (Index i = 0; i < y_.size(); ++i) out[i] = working_->data().weight(i) * (y_[i] - out[i]);
  }

  void solve(double lambda, PathPoint& point) {
    extend();
    const Index count = working_->size();
    Vector l1(count);
    Vector l2(count);
    for (Index c = 0; c < count; ++c) {
      l1[c] = penalty_->l1(lambda, working_->columns()[c]);
      l2[c] = penalty_->l2(lambda, working_->columns()[c]);
    }
    const Block G{gram_.data, count, count, gram_.stride};
    l1_solver_.solve(solver_->options().caller_name,
                     {G, cross_.data(), l1.data(), l2.data(), size()}, point.slopes);
  }

 private:
  /// Adds the products of the columns added since the last call.
  void extend() {
    const Index old = std::ssize(cross_);
    const Index count = working_->size();
    if (count == old) return;
    const Block Z = working_->values();
    if (count > gram_.rows) {
      const Index capacity = std::min(count + count / 2, max_covariance_columns);
      gram_ = copy_enlarged({gram_.data, old, old, gram_.stride}, capacity, capacity);
    }
    const PaddedMatrix new_columns(count - old, Z.rows);
    pack(view_block(Z.columns(old, count - old)), nullptr, new_columns, true);
    if (working_->data().weights != nullptr)
      dispatch(ScaleColumnsKernel{new_columns, working_->data().weights, new_columns});
    const PaddedMatrix products = PaddedMatrix::zero(new_columns.rows, count + 1);
    for_each_range(count, std::max<Index>(64, (1 << 21) / (new_columns.rows * Z.rows)),
                   [&](Index first, Index size) {
                     multiply(products.columns(first, size), new_columns, Z.columns(first, size));
                     for (Index j = first; j < first + size; ++j)
                       std::copy_n(products.col(j), new_columns.rows, &gram_(old, j));
                   });
    dispatch(AddColumnsKernel{new_columns, y_.data(), products.col(count)});
    for (Index c = 0; c < new_columns.rows; ++c) {
      cross_.push_back(products(c, count));
      for (Index j = 0; j < old + c; ++j) gram_(j, old + c) = products(c, j);
    }
  }

  const LinearSolver<>* solver_;
  const WorkingColumns<>* working_;
  const L1Penalty* penalty_;
  Vector y_;  ///< Centred.
  PaddedMatrix gram_;
  std::vector<double> cross_;
  L1Solver<> l1_solver_;
};

/// Half the binomial deviance, by Newton steps that each solve a lasso (Lee, Sun and Saunders
/// 2014).
template <class = void>
class LogisticL1Loss {
 public:
  LogisticL1Loss(const LinearOptions& options, const Likelihood<>& likelihood,
                 const WorkingColumns<>& working, const L1Penalty& penalty)
      : options_(options),
        likelihood_(&likelihood),
        working_(&working),
        penalty_(&penalty),
        start_{{}, make_null_start(likelihood, 1, options.intercept)(0, 0)} {}

  [[nodiscard]] PathPoint start() const { return start_; }

  /// Its gradients are only as accurate as Newton's method has made them.
  [[nodiscard]] double size() const { return 100 * std::sqrt(penalty_->count); }

  void residuals(const PathPoint& point, double* out) const {
    compute_fitted_values(*working_, point, point.level, out);
    const PaddedMatrix odds(likelihood_->y.size(), 1);
    dispatch(MinorityOddsKernel{{out, odds.rows, 1, odds.stride}, odds});
    for (Index i = 0; i < odds.rows; ++i) {
      const double second = (out[i] < 0 ? odds(i, 0) : 1) / (1 + odds(i, 0));
      out[i] = likelihood_->weight(i) * (likelihood_->y[i] - second);
    }
  }

  /// A Hessian costs the square of its columns, so it gets only those that are in the fit or about
  /// to be.
  void solve(double lambda, PathPoint& point) {
    extrapolate_start(lambda, point);
    std::vector<Index> chosen;
    for (bool first = true; add_violating_columns(lambda, point, first, chosen) || first;
         first = false)
      solve_on_columns(chosen, lambda, point);
  }

 private:
  [[nodiscard]] double objective(double lambda, const PathPoint& point) const {
    const PaddedMatrix eta(working_->data().rows(), 1);
    compute_fitted_values(*working_, point, point.level, eta.data);
    double sum = 0;
    for (Index i = 0; i < eta.rows; ++i)
      sum += likelihood_->weight(i) * logistic_loss((2 * likelihood_->y[i] - 1) * eta(i, 0));
    for (Index c = 0; c < point.slopes.size(); ++c) {
      const Index j = working_->columns()[c];
      sum += penalty_->l1(lambda, j) * std::abs(point.slopes[c]) +
             penalty_->l2(lambda, j) * square(point.slopes[c]) / 2;
    }
    return sum;
  }

  /// Moves a start along the line through the last two fits, if it is the last of them and that
  /// lowers the objective.
  void extrapolate_start(double lambda, PathPoint& point) {
    const PathPoint earlier = std::exchange(earlier_, point);
    const double before = std::exchange(earlier_lambda_, latest_lambda_);
    const double step_ratio = (latest_lambda_ - lambda) / (before - latest_lambda_);
    latest_lambda_ = lambda;
    if (before <= earlier_lambda_ || step_ratio <= 0 || step_ratio >= 1.5) return;
    for (Index c = 0; c < earlier.slopes.size(); ++c) {
      const double next = point.slopes[c] + step_ratio * (point.slopes[c] - earlier.slopes[c]);
      point.slopes[c] = next * point.slopes[c] > 0 ? next : 0;
    }
    point.level += step_ratio * (point.level - earlier.level);
    if (!(objective(lambda, point) < objective(lambda, earlier_))) point = earlier_;
  }

  /// Adds the working columns that violate the optimality conditions, or if `first` nearly do.
  /// Returns whether there were any.
  bool add_violating_columns(double lambda, const PathPoint& point, bool first,
                             std::vector<Index>& chosen) const {
    const PaddedMatrix weighted_residuals(working_->data().rows(), 1);
    residuals(point, weighted_residuals.data);
    std::vector<double> gradient(working_->size());
    dispatch(ColumnDotsKernel{working_->values(), weighted_residuals.data, gradient.data()});
    const Index count = std::ssize(chosen);
    for (Index c = 0; c < working_->size(); ++c) {
      const Index j = working_->columns()[c];
      const double bound =
          (first ? 0.98 : 1) * penalty_->l1(lambda, j) + 1e-13 * size() * working_->length(j);
      const bool is_candidate = point.slopes[c] != 0 || std::abs(gradient[c]) > bound;
      if (is_candidate && !std::binary_search(chosen.begin(), chosen.begin() + count, c))
        chosen.push_back(c);
    }
    std::sort(chosen.begin(), chosen.end());
    return std::ssize(chosen) > count;
  }

  void solve_on_columns(Rows chosen, double lambda, PathPoint& point) {
    const Index count = std::ssize(chosen);
    Vector lengths = Vector::Constant(count + 1, std::sqrt(penalty_->count));
    for (Index c = 0; c < count; ++c) lengths[c] = working_->length(working_->columns()[chosen[c]]);
    const DesignMatrix<> design(working_->values(), chosen, options_.intercept, lengths);
    NewtonProblem<> problem{design, *likelihood_, {}, Vector::Zero(count + 1)};
    if (penalty_->alpha < 1) problem.quadratic.setZero(count + 1, count + 1);
    Matrix theta = Matrix::Constant(count + 1, 1, point.level);
    for (Index c = 0; c < count; ++c) {
      const Index j = working_->columns()[chosen[c]];
      theta(c) = point.slopes[chosen[c]];
      problem.l1[c] = penalty_->l1(lambda, j);
      if (penalty_->alpha < 1) problem.quadratic(c, c) = penalty_->l2(lambda, j);
    }
    const Vector zero_l2 = Vector::Zero(count + 1);
    PaddedMatrix G;
    const auto step = [&](const Matrix& hessian, const Matrix& gradient, const Matrix& current,
                          bool has_new_hessian) -> Matrix {
      if (has_new_hessian) l1_solver_.reset();
      if (has_new_hessian) G = to_padded_matrix(hessian);
      const PaddedMatrix c = to_padded_matrix(gradient);
      dispatch(AddColumnsKernel{G, current.data(), c.data});
      Vector next = current;
      l1_solver_.solve(options_.caller_name,
                       {G, c.data, problem.l1.data(), zero_l2.data(), std::sqrt(penalty_->count)},
                       next);
      return next - current;
    };
    problem.constrained_step = step;
    problem.scale = penalty_->count;
    Newton<> newton(problem, theta);
    if (!newton.is_valid() || !newton.run())
      fail<FitError>({options_.caller_name, ": the fit did not converge at lambda ", lambda,
                      "; raise lambda, or leave out columns that nearly repeat others"});
    for (Index c = 0; c < count; ++c) point.slopes[chosen[c]] = newton.theta()(c);
    point.level = newton.theta()(count);
  }

  LinearOptions options_;
  const Likelihood<>* likelihood_;
  const WorkingColumns<>* working_;
  const L1Penalty* penalty_;
  PathPoint start_;
  PathPoint earlier_;  ///< The fit before the last.
  double earlier_lambda_ = 0;
  double latest_lambda_ = 0;
  L1Solver<> l1_solver_;
};

}  // namespace statlearn::detail
