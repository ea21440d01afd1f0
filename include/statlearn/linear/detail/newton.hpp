#pragma once

#include <optional>

#include <statlearn/core/floating_point.hpp>
#include <statlearn/linear/detail/likelihood.hpp>
#include <statlearn/linear/detail/optimality.hpp>

namespace statlearn::detail {

/// Minimises deviance / 2 + theta' quadratic theta / 2 + sum of l1_j |theta_j|, with theta stacked
/// by outputs.
template <class = void>
struct NewtonProblem {
  const DesignMatrix<>& design;
  const Likelihood<>& likelihood;
  Matrix quadratic = {};  ///< May be empty.
  Vector l1 = {};         ///< Likewise. With it, `constrained_step` must be given.

  /// The step from theta to the minimum of the quadratic model with the l1 term. `has_new_hessian`
  /// says that the Hessian has changed since the last call.
  FunctionRef<Matrix(const Matrix& hessian, const Matrix& gradient, const Matrix& theta,
                     bool has_new_hessian)>
      constrained_step = {};

  /// It has converged when the deviance could fall by less than this fraction of `scale`. Unless
  /// given, that is the deviance at the start, or less after a poor start. No change of units
  /// alters that.
  double tolerance = 1e-21;
  double scale = 0;
  Index stride = 1;  ///< As in PassPlan.
  int max_iterations = 300;
  int max_stall_count = 12;       ///< How often a stalled iteration may be damped and continued.
  bool checks_optimality = true;  ///< False where the result is only a starting value.

  /// If given, this fills in the rows instead of `likelihood`.
  FunctionRef<Totals(const LikelihoodBlock&, Curvature)> row_terms = {};
};

template <class = void>
struct NewtonSolution {
  Matrix theta;
  double deviance;
  double objective;
  ColumnBasis basis;            ///< Of the last Hessian, with the penalty.
  bool is_definite;             ///< Whether the observed Hessian is positive definite.
  bool is_on_boundary = false;  ///< Whether some fitted mean is at a bound of its range.
};

inline Index count_used_regressors(const Vector& lengths) {
  return lengths.size() - std::count(lengths.data(), lengths.data() + lengths.size(), 0.0);
}

/// Newton's method, with steps halved until the objective falls (Boyd and Vandenberghe 2004,
/// section 9.5). Near the end, on large data, the last Hessian is used again, which makes a pass
/// much cheaper.
template <class = void>
class Newton {
 public:
  Newton(const NewtonProblem<>& problem, Matrix start) : problem_(&problem) {
    current_ = evaluate(std::move(start), true);
  }

  [[nodiscard]] bool is_valid() const { return is_finite(current_.objective); }
  [[nodiscard]] double objective() const { return current_.objective; }
  [[nodiscard]] double deviance() const { return std::max(current_.deviance, 0.0); }
  [[nodiscard]] const Matrix& theta() const { return current_.theta; }

  [[nodiscard]] NewtonSolution<> release_solution() && {
    return {std::move(current_.theta), deviance(), current_.objective, std::move(basis_),
            is_definite_};
  }

  /// Returns whether it converged to a point that satisfies the optimality conditions.
  bool run() {
    const double start_deviance = deviance();
    for (int round = 0; round < 50; ++round) {
      if (!iterate(start_deviance)) return false;
      if (!search_null_directions(get_scale(start_deviance))) return true;
    }
    return false;
  }

 private:
  struct Point {
    Matrix theta;
    Matrix score = {};    ///< Stacked, without the penalty.
    Matrix hessian = {};  ///< Empty once it has been moved to hessian_.
    double deviance = 0;
    double magnitude = 0;
    double objective = 0;
  };

  [[nodiscard]] double get_scale(double start_deviance) const {
    if (problem_->scale > 0) return problem_->scale;
    return std::min(start_deviance,
                    deviance() + 100 * problem_->likelihood.null_model.get_information());
  }

  /// Newton steps, until they converge to a point with no score or fail.
  [[gnu::noinline]] bool iterate(double start_deviance) {
    const Index size = current_.theta.size();
    const bool large = size >= 8 && (problem_->design.all_rows() + static_cast<double>(4 * size)) *
                                            square(static_cast<double>(size)) >
                                        400'000;
    double before = infinity;
    int stall_count = 0;
    for (int iteration = 0; iteration < problem_->max_iterations; ++iteration) {
      const double scale = get_scale(start_deviance);
      const double tolerance = problem_->tolerance * scale + 1e-28 * current_.magnitude;
      const bool has_new_hessian = current_.hessian.size() > 0;
      const Matrix step = direction();
      const double decrement = quadratic_form(hessian_, step);
      const double rate = is_infinite(before) ? 1 : std::min(decrement / before, 1.0);
      const bool is_noise = has_new_hessian && rate > 0.9 && iteration > 0 &&
                            decrement <= 1e-11 * scale + 1e-28 * current_.magnitude;
      const bool is_near = decrement <= tolerance || is_noise;
      if (damping_ == 0 &&
          (is_near || (decrement * rate <= tolerance && decrement <= 1e-6 * scale))) {
        if (try_final_step(step, decrement, scale)) return true;
        if (is_near && is_optimal(current_, scale)) return true;
      }
      const bool reuse =
          large && damping_ == 0 && decrement < 1e-5 * scale && (rate < 0.01 || iteration == 0);
      const double step_fraction = search_line(step, decrement, !reuse);
      if (step_fraction == 0 && damping_ == 0 &&
          decrement <= 1e-13 * (scale + current_.magnitude) && is_optimal(current_, scale))
        return true;
      // Near a bound of the domain, short steps are normal.
      const bool has_stalled = !problem_->likelihood.is_constrained() &&
                               (is_near ? damping_ == 0 : step_fraction < 1e-3);
      if (has_stalled && ++stall_count > problem_->max_stall_count) return false;
      if (!update_damping(has_stalled) && step_fraction == 0) return false;
      before = decrement;
    }
    return false;
  }

  /// Newton steps leave out the directions whose curvature is lost in the rounding of the Hessian.
  /// The objective may still fall along them, with a score too small to notice, as when a narrow
  /// margin separates one class of several. So each gets a line search, which starts from the step
  /// for the most curvature that rounding could hide. Returns whether the objective fell.
  [[gnu::noinline]] bool search_null_directions(double scale) {
    if (basis_.dependent.empty() || !problem_->checks_optimality ||
        problem_->likelihood.is_constrained())
      return false;
    const double before = current_.objective;
    const Matrix root_diagonal = hessian_.diagonal().cwiseAbs().cwiseSqrt();
    for (Index d = 0; d < std::ssize(basis_.dependent); ++d) {
      const Matrix direction = get_null_direction(basis_, d);
      const auto get_slope = [&](const Point& point) {
        return get_gradient(point).cwiseProduct(direction).sum();
      };
      const double slope = get_slope(current_);
      const double curvature = 1e-13 * direction.cwiseProduct(root_diagonal).squaredNorm();
      if (!(square(slope) > 1e-18 * scale * curvature)) continue;
      std::optional<Point> best;
      double length = slope / curvature;
      for (int attempt = 0; attempt < 20; ++attempt, length *= 4) {
        Point next = evaluate(add_step(direction, length), false);
        const double rounding =
            1e-10 * scale +
            1e-15 * std::sqrt(scale) *
                stack_columns(next.theta).cwiseAbs().cwiseProduct(root_diagonal).sum();
        const bool is_steep = get_slope(next) / slope > 0.1;
        if (next.objective < (best ? best->objective : current_.objective) - rounding)
          best = std::move(next);
        if (!is_steep) break;
      }
      if (best) current_ = std::move(*best);
    }
    if (current_.objective == before) return false;
    current_ = evaluate(current_.theta, true);
    return true;
  }

  static Matrix stack_columns(const Matrix& theta) { return theta.reshaped(); }

  static double quadratic_form(const Matrix& A, const Matrix& v) {
    double sum = 0;
    for (Index j = 0; j < A.cols(); ++j) sum += v(j) * A.col(j).dot(v.col(0));
    return sum;
  }

  [[nodiscard]] Point evaluate(Matrix theta, bool with_hessian,
                               Curvature kind = Curvature::observed) const {
    const auto rows = [&](const LikelihoodBlock& block) {
      return problem_->row_terms ? problem_->row_terms(block, kind)
                                 : problem_->likelihood(block, kind);
    };
    PassResult sums = problem_->design.pass(theta, {true, with_hessian, problem_->stride}, rows);
    Point point{std::move(theta), stack_columns(to_matrix(sums.gradient)), std::move(sums.hessian),
                sums.totals.sums[deviance_sum], sums.totals.sums[magnitude_sum]};
    point.objective =
        (point.deviance + quadratic_form(problem_->quadratic, stack_columns(point.theta))) / 2;
    for (Index j = 0; j < problem_->l1.size(); ++j)
      point.objective += problem_->l1[j] * std::abs(point.theta(j));
    if (!all_finite(point.score) || !all_finite(point.hessian)) point.objective = infinity;
    return point;
  }

  [[nodiscard]] Matrix get_gradient(const Point& point) const {
    if (problem_->quadratic.size() == 0) return point.score;
    return point.score - product(problem_->quadratic, stack_columns(point.theta));
  }

  [[nodiscard]] bool is_optimal(const Point& point, double scale) const {
    return !problem_->checks_optimality ||
           satisfies_optimality(
               get_gradient(point), point.theta, problem_->l1, hessian_, problem_->design.lengths(),
               {scale, problem_->likelihood.null_model.curvature, point.magnitude});
  }

  void set_hessian(Matrix hessian) {
    hessian_ = std::move(hessian);
    if (problem_->quadratic.size() > 0) hessian_ += problem_->quadratic;
    const Vector& lengths = problem_->design.lengths();
    for (Index j = 0; damping_ > 0 && j < hessian_.rows(); ++j)
      hessian_(j, j) += damping_ * problem_->likelihood.null_model.curvature *
                        square(lengths[j % lengths.size()]);
    if (!problem_->constrained_step) basis_ = compute_hessian_basis(hessian_, lengths);
  }

  Matrix direction() {
    const bool has_new_hessian = current_.hessian.size() > 0;
    if (has_new_hessian) set_hessian(std::exchange(current_.hessian, {}));
    if (has_new_hessian && !problem_->likelihood.is_log_concave()) {
      is_definite_ = basis_.rank() == count_used_regressors(problem_->design.lengths());
      if (!is_definite_) set_hessian(evaluate(current_.theta, true, Curvature::positive).hessian);
    }
    if (problem_->constrained_step)
      return problem_->constrained_step(hessian_, get_gradient(current_), current_.theta,
                                        has_new_hessian);
    return solve_with_root(basis_.root, get_gradient(current_));
  }

  [[nodiscard]] Matrix add_step(const Matrix& step, double step_fraction) const {
    return current_.theta +
           step_fraction * step.reshaped(current_.theta.rows(), current_.theta.cols());
  }

  /// The damping of Levenberg and Marquardt, for a Hessian that is flat along a direction in which
  /// the objective still falls. It adds a multiple of the null model's information to the diagonal,
  /// and decays once steps succeed. Returns whether it has changed.
  bool update_damping(bool has_stalled) {
    if (!has_stalled && damping_ == 0) return false;
    damping_ = has_stalled ? std::max(100 * damping_, 1e-4) : damping_ / 10;
    if (damping_ < 1e-10) damping_ = 0;
    if (current_.hessian.size() == 0) current_ = evaluate(current_.theta, true);
    return true;
  }

  /// Moves by the fraction of the step that it returns, which is 0 if no fraction lowers the
  /// objective.
  double search_line(const Matrix& step, double decrement, bool with_hessian) {
    const double size = current_.magnitude + std::abs(current_.objective);
    const double rounding = 1e-14 * size;
    double step_fraction = 1;
    for (int attempt = 0; attempt < 200 && step_fraction * decrement > 1e-20 * rounding;
         ++attempt, step_fraction /= attempt < 10 ? 2 : 16) {
      Point next = evaluate(add_step(step, step_fraction), with_hessian || attempt > 0);
      // Where the linear predictors cancel, the objective is too noisy to judge a tiny full step.
      const double allowed = attempt == 0 && decrement < 1e-10 * size ? 1e-10 * size : rounding;
      if (!(next.objective <= current_.objective - 1e-4 * step_fraction * decrement + allowed))
        continue;
      current_ = std::move(next);
      return step_fraction;
    }
    return 0;
  }

  /// Takes the step if it ends at an optimum. Where the curvature is nearly zero, a step with a
  /// small decrement can still be huge, so the new point is evaluated. That pass is saved if the
  /// present point is optimal already, and the step hardly moves the linear predictors and leaves
  /// out no direction, whose score it could raise.
  bool try_final_step(const Matrix& step, double decrement, double scale) {
    const Vector& lengths = problem_->design.lengths();
    double predictor_change = 0;
    for (Index j = 0; j < step.size(); ++j)
      predictor_change += std::abs(step(j)) * lengths[j % lengths.size()];
    const Likelihood<>& likelihood = problem_->likelihood;
    if (!likelihood.is_constrained() && likelihood.is_log_concave() && basis_.dependent.empty() &&
        square(predictor_change) <= 1e-8 * scale && is_optimal(current_, scale)) {
      current_.deviance += decrement - quadratic_form(problem_->quadratic, step) -
                           2 * current_.score.cwiseProduct(step).sum();
      current_.theta = add_step(step, 1);
      return true;
    }
    Point next = evaluate(add_step(step, 1), false);
    const double rounding = 1e-10 * (current_.magnitude + std::abs(current_.objective));
    if (!(next.objective <= current_.objective + rounding) || !is_optimal(next, scale))
      return false;
    current_ = std::move(next);
    return true;
  }

  const NewtonProblem<>* problem_;
  Point current_;
  Matrix hessian_;
  ColumnBasis basis_;
  bool is_definite_ = true;
  double damping_ = 0;
};

/// Empty if `start` is out of range, or does not lead to an optimum.
template <class = void>
std::optional<NewtonSolution<>> solve_newton(const NewtonProblem<>& problem, const Matrix& start) {
  Newton<> newton(problem, start);
  if (!newton.is_valid() || !newton.run()) return std::nullopt;
  return std::move(newton).release_solution();
}

}  // namespace statlearn::detail
