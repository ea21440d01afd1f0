#pragma once

#include <optional>

#include <statlearn/core/floating_point.hpp>
#include <statlearn/linear/detail/newton.hpp>
#include <statlearn/linear/detail/separation.hpp>

// Fits whose linear predictors are confined to a domain, such as eta <= 0 for a binomial with the
// log link. Most rows have an infinite deviance at its bounds. A row whose response lies at the
// bound does not, so it is an inequality constraint, and the maximum may be on the boundary.

namespace statlearn::detail {

/// Whether the family and link have a bound at which some response has a finite deviance.
inline bool has_attainable_bound(const Likelihood<>& likelihood) {
  return likelihood.is_constrained() && likelihood.family != Family::gamma &&
         (likelihood.link != Link::inverse || likelihood.family == Family::binomial);
}

/// The bound of the domain at which a row's deviance is finite, if there is one.
inline std::optional<double> find_attainable_bound(const Likelihood<>& likelihood, Index row) {
  const double y = likelihood.family == Family::gaussian ? 0 : likelihood.y[row];
  if (y != 0 && (y != 1 || likelihood.family != Family::binomial)) return std::nullopt;
  const double bound = apply_link(likelihood.link, y);
  return is_finite(bound) ? std::optional(bound) : std::nullopt;
}

/// Calls visit(i, eta) for each row of the block that constrains the coefficients. A row whose
/// weight or regressors are zero does not.
inline void for_each_constraint(const Likelihood<>& likelihood, const LikelihoodBlock& rows,
                                FunctionRef<void(Index, double)> visit) {
  for (Index i = 0; i < rows.eta.rows; ++i) {
    const double* z = rows.z.col(i);
    const bool is_constant =
        rows.eta(i, 0) == 0 && std::count(z, z + rows.z.rows, 0.0) == rows.z.rows;
    if (!is_constant && likelihood.weight(rows.first + i) > 0)
      visit(i, rows.eta(i, 0) + likelihood.offset(rows.first + i));
  }
}

/// Whether every linear predictor is inside the domain, and away from any bound that it could
/// attain.
template <class = void>
bool is_interior(const NewtonProblem<>& problem, const Matrix& theta) {
  const Likelihood<>& likelihood = problem.likelihood;
  const Interval domain = likelihood.get_domain();
  const auto count_violations = [&](const LikelihoodBlock& rows) {
    Totals totals;
    for_each_constraint(likelihood, rows, [&](Index i, double eta) {
      const std::optional<double> bound = find_attainable_bound(likelihood, rows.first + i);
      const bool is_at_bound =
          bound && std::abs(eta - *bound) <= 1e-10 * likelihood.null_model.predictor_unit;
      const bool is_inside = domain.lower < eta && eta < domain.upper;
      if (is_at_bound || !is_inside) totals.sums[0] += 1;
    });
    return totals;
  };
  return problem.design.pass(theta, {.gradient = false}, count_violations).totals.sums[0] == 0;
}

/// Moves theta into the domain if it can, by minimising the squared distances of the linear
/// predictors from it, for smaller and smaller margins.
template <class = void>
Matrix make_feasible(const NewtonProblem<>& problem, Matrix theta) {
  const Likelihood<>& likelihood = problem.likelihood;
  const Interval domain = likelihood.get_domain();
  for (const double relative_margin : {0.25, 1e-2, 1e-4, 1e-7}) {
    if (is_interior(problem, theta)) break;
    const double margin = relative_margin * likelihood.null_model.predictor_unit;
    const auto squared_distances = [&](const LikelihoodBlock& rows, Curvature /*kind*/) {
      Totals totals;
      std::fill_n(rows.scores.data, rows.eta.rows, 0.0);
      std::fill_n(rows.curvatures.data, rows.eta.rows, 0.0);
      for_each_constraint(likelihood, rows, [&](Index i, double eta) {
        const double shift = std::clamp(eta, domain.lower + margin, domain.upper - margin) - eta;
        totals.sums[deviance_sum] += square(shift);
        rows.scores(i, 0) = shift;
        rows.curvatures(i, 0) = shift != 0 ? 1 : 0;
      });
      return totals;
    };
    NewtonProblem<> feasibility{problem.design, likelihood};
    feasibility.row_terms = squared_distances;
    feasibility.scale = square(margin);
    feasibility.tolerance = 1e-6;
    feasibility.checks_optimality = false;
    Newton<> newton(feasibility, theta);
    if (!newton.is_valid()) break;
    newton.run();
    theta = newton.theta();
  }
  return theta;
}

/// The barrier method (Boyd and Vandenberghe 2004, section 11.3): adds -t log(distance to the
/// bound) for each constraint, and follows the minimum as t falls. A minimum satisfies the
/// Karush-Kuhn-Tucker conditions with multipliers t / distance, up to a duality gap of t for each
/// constraint. That ends at 1e-11 of the null variance, or where rounding stops it first.
template <class = void>
std::optional<NewtonSolution<>> solve_with_barrier(const NewtonProblem<>& problem,
                                                   const Matrix& start) {
  const Likelihood<>& likelihood = problem.likelihood;
  const NullModel& null = likelihood.null_model;
  const double lower_bound = likelihood.get_domain().lower;
  double t = null.variance * null.weight_sum / null.row_count;
  const auto add_barrier = [&](const LikelihoodBlock& rows, Curvature kind) {
    Totals totals = likelihood(rows, kind);
    for_each_constraint(likelihood, rows, [&](Index i, double eta) {
      const std::optional<double> bound = find_attainable_bound(likelihood, rows.first + i);
      if (!bound) return;
      const double distance = *bound == lower_bound ? eta - *bound : *bound - eta;
      const double barrier = -2 * t * std::log(distance / null.predictor_unit);
      totals.sums[deviance_sum] += barrier;
      totals.sums[magnitude_sum] += std::abs(barrier);
      rows.scores(i, 0) += t / (eta - *bound);
      rows.curvatures(i, 0) += t / square(distance);
    });
    return totals;
  };
  NewtonProblem<> relaxed = problem;
  relaxed.row_terms = add_barrier;
  relaxed.scale = null.get_information();

  constexpr int stage_count = 11;
  constexpr int min_stage_count = 6;
  std::optional<NewtonSolution<>> solution;
  Matrix theta = start;
  Matrix extrapolated = start;
  for (int stage = 0; stage < stage_count; ++stage) {
    t /= 10;
    auto next = solve_newton(relaxed, extrapolated);
    if (!next && stage > 1) next = solve_newton(relaxed, theta);
    if (!next && stage < min_stage_count) return std::nullopt;
    if (!next) break;
    // Later stages may lose directions beside the barrier's curvature, so the first must have full
    // rank.
    if (stage == 0 && next->basis.rank() < count_used_regressors(problem.design.lengths()) &&
        !is_singular_by_separation(problem.design, next->theta, likelihood))
      return std::nullopt;
    solution = std::move(next);
    // The path is nearly linear in t.
    extrapolated = solution->theta + (stage > 0 ? 0.1 : 0) * (solution->theta - theta);
    theta = solution->theta;
  }

  NewtonProblem<> unconstrained = problem;
  unconstrained.max_iterations = 4;
  if (auto interior = solve_newton(unconstrained, theta);
      interior && is_interior(problem, interior->theta))
    return interior;
  const Newton<> without_barrier(problem, theta);
  solution->deviance = without_barrier.deviance();
  solution->objective = without_barrier.objective();
  solution->is_on_boundary = true;
  return solution;
}

}  // namespace statlearn::detail
