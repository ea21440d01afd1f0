#pragma once

#include <statlearn/core/field_constraints.hpp>
#include <statlearn/linear/detail/boundary.hpp>
#include <statlearn/linear/detail/glm_start.hpp>
#include <statlearn/linear/detail/null_model.hpp>
#include <statlearn/linear/detail/separation.hpp>

namespace statlearn::detail {

/// A generalised linear fit, with a linear predictor for each output.
struct GlmFit {
  Affine map = {};
  double deviance = 0;
  double degrees_of_freedom = 0;
  bool separated = false;
  bool is_on_boundary = false;  ///< As in NewtonSolution. It is for inference, and is not saved.

  static auto fields(auto visit) {
    return visit("map", require_finite(&GlmFit::map), "deviance",
                 require_not_nan(&GlmFit::deviance), "degrees_of_freedom",
                 require_finite(&GlmFit::degrees_of_freedom), "separated", &GlmFit::separated);
  }
};

/// The ridge penalty on all outputs. K classes are penalised alike, as slopes that sum to zero over
/// them.
template <class = void>
Matrix make_ridge_form(const DesignMatrix<>& design, Index outputs, double lambda) {
  if (lambda == 0) return {};
  const Matrix output_form = lambda * design.get_slope_penalty_form();
  Matrix all = output_form.replicate(outputs, outputs) *
               (outputs > 1 ? -1 / static_cast<double>(outputs + 1) : 0);
  for (Index k = 0; k < outputs; ++k)
    all.block(k * output_form.rows(), k * output_form.rows(), output_form.rows(),
              output_form.rows()) += output_form;
  return all;
}

template <class = void>
bool should_subsample(const Likelihood<>& likelihood, Index size) {
  return likelihood.communicator == nullptr && !likelihood.has_dispersion() &&
         !likelihood.is_constrained() && likelihood.y.size() >= std::max<Index>(65536, 800 * size);
}

/// Whether the likelihood has no maximum. `rank` is that of the regressors, for all outputs.
template <class = void>
bool detect_separation(const NewtonProblem<>& problem, const NewtonSolution<>& solution,
                       Index rank) {
  const Likelihood<>& likelihood = problem.likelihood;
  if (!likelihood.allows_separation()) return false;
  const NullModel& null = likelihood.null_model;
  if (problem.quadratic.size() > 0) {  // Only the intercept can diverge.
    const Vector& lengths = problem.design.lengths();
    const bool is_at_end =
        null.means[0] == 0 || (null.means[0] >= 1 && !likelihood.is_constrained() &&
                               likelihood.family == Family::binomial);
    return is_at_end && !likelihood.has_dispersion() && lengths[lengths.size() - 1] > 0;
  }
  if (solution.basis.rank() < rank && !solution.is_on_boundary)
    return is_singular_by_separation(problem.design, solution.theta, likelihood);
  // The pass over the rows is needed only if some direction has almost no curvature.
  const Vector lengths = Matrix(problem.design.lengths()).replicate(likelihood.outputs, 1);
  const bool is_suspect =
      solution.basis.rank() < rank || sum_weighted_squares(solution.basis.root, lengths) *
                                              null.curvature * get_limit_threshold(null.row_count) >
                                          1e-2;
  return is_suspect &&
         !find_separation_basis(problem.design, solution.theta, likelihood).dependent.empty();
}

/// Whether the mean has a pole that the linear predictors may cross.
inline bool has_interior_pole(const Likelihood<>& likelihood) {
  return likelihood.link == Link::inverse && !likelihood.is_constrained();
}

/// A verified maximum of the likelihood. If that is log-concave, any start that converges suffices.
/// Otherwise there may be several local maxima, and this is the best from all the starts.
/// Under the inverse link a limit at infinity is no fit, so a finite local maximum is preferred.
template <class = void>
NewtonSolution<> maximize_likelihood(std::string_view caller_name, const NewtonProblem<>& problem) {
  const DesignMatrix<>& design = problem.design;
  const Likelihood<>& likelihood = problem.likelihood;
  std::optional<NewtonSolution<>> best;
  std::optional<NewtonSolution<>> best_finite;
  const Index rank = count_used_regressors(design.lengths());
  bool found_feasible_start = !likelihood.is_constrained();
  const auto try_start = [&](Matrix start, bool needs_full_rank = false) {
    if (likelihood.is_constrained()) {
      start = make_feasible(problem, start);
      if (!is_interior(problem, start)) return;
      found_feasible_start = true;
    }
    auto solution = has_attainable_bound(likelihood) ? solve_with_barrier(problem, start)
                                                     : solve_newton(problem, start);
    if (!solution || (needs_full_rank && solution->basis.rank() < rank)) return;
    const auto improves_on = [&](const std::optional<NewtonSolution<>>& other) {
      return !other || solution->objective < other->objective - 1e-9 * other->objective;
    };
    if (has_interior_pole(likelihood) && improves_on(best_finite) &&
        !detect_separation(problem, *solution, rank))
      best_finite = solution;
    if (improves_on(best)) best = std::move(solution);
  };

  const Index size = design.size();
  const Matrix null_start = make_null_start(likelihood, size, design.lengths()[size - 1] > 0);
  if (should_subsample(likelihood, size)) try_start(make_sampled_start(problem, null_start));
  const bool tries_one_start = problem.max_stall_count == 0;
  if (!best && !tries_one_start) try_start(null_start);
  for (const double shrinkage : {likelihood.has_dispersion() ? 0 : 0.05, 0.5}) {
    if (likelihood.outputs == 1 && !tries_one_start && (!best || !likelihood.is_log_concave()))
      try_start(make_regression_start(design, likelihood, shrinkage));
  }
  if (!likelihood.is_log_concave() && !likelihood.is_constrained()) {
    try_start(iterate_fisher_scoring(problem, make_regression_start(design, likelihood, 0)));
    // Next to a pole, these can end where rounding leaves some coefficients undetermined.
    for (Index seed = 0; seed < count_reweighted_starts(design); ++seed)
      try_start(make_reweighted_start(design, likelihood, seed), has_interior_pole(likelihood));
    // A reflected start may diverge in turn, along another direction.
    for (Index round = 0; best && has_interior_pole(likelihood) && round < size; ++round) {
      const double objective = best->objective;
      if (const auto start = make_reflected_start(problem, best->theta)) try_start(*start);
      if (best->objective == objective) break;
    }
  }
  if (best && !likelihood.is_log_concave() && !best->is_definite) {
    // Symmetric data can hold every start on a saddle point.
    Matrix perturbed = best->theta;
    const NullModel& null = likelihood.null_model;
    for (Index j = 0; j + 1 < size; ++j) {
      if (design.lengths()[j] == 0) continue;
      perturbed(j) += 1e-2 * std::cos(static_cast<double>(j)) * null.predictor_unit *
                      std::sqrt(null.weight_sum) / design.lengths()[j];
    }
    try_start(perturbed);
  }
  if (best_finite) return std::move(*best_finite);
  if (best) return std::move(*best);
  const std::string model = format_family(likelihood.family, likelihood.link);
  if (!found_feasible_start) {
    fail<FitError>({caller_name, ": no coefficients put every fitted mean inside the range of ",
                    model, "; use the default link, or an intercept"});
  }
  fail<FitError>({caller_name,
                  ": the fit did not converge to a solution of the score equations of ", model,
                  "; use the default link, set lambda, or remove extreme rows or offsets"});
}

/// With `condition`, which gets that of the last Hessian, the regressors may be ill conditioned, so
/// the fit fails at the first stall.
template <class = void>
[[gnu::noinline]] GlmFit fit_glm(std::string_view caller_name, const DesignMatrix<>& design,
                                 const Likelihood<>& likelihood, double lambda,
                                 double* condition = nullptr) {
  const Index q = design.size();
  const Index m = likelihood.outputs;
  if (q * m > max_covariance_columns) {
    fail<InvalidInput>({caller_name, ": this needs a Hessian, which is limited to ",
                        max_covariance_columns, " coefficients, got ", q * m});
  }
  NewtonProblem<> problem{design, likelihood, make_ridge_form(design, m, lambda)};
  if (condition != nullptr) problem.max_stall_count = 0;
  const NewtonSolution<> solution = maximize_likelihood(caller_name, problem);
  const ColumnBasis& basis = solution.basis;
  if (condition != nullptr) *condition = basis.dependent.empty() ? basis.condition : infinity;
  const Index rank = m * count_used_regressors(design.lengths());
  GlmFit fit{design.map(solution.theta), solution.deviance, static_cast<double>(rank),
             detect_separation(problem, solution, rank), solution.is_on_boundary};
  if (lambda > 0) {
    fit.degrees_of_freedom = static_cast<double>(basis.rank()) -
                             product(problem.quadratic, basis.root).cwiseProduct(basis.root).sum();
  }
  // A barrier's curvature can mask the other directions, which is no error.
  // So can that of a mean next to a pole, which grows as its fourth power.
  const bool is_singular = lambda == 0 && basis.rank() < rank && !solution.is_on_boundary &&
                           !has_interior_pole(likelihood);
  if (likelihood.link == Link::inverse && likelihood.allows_separation() &&
      (fit.separated || is_singular)) {
    fail<FitError>({caller_name, ": the likelihood of ",
                    format_family(likelihood.family, likelihood.link),
                    " has no maximum, since some fitted means tend to 0; use Link::log"});
  }
  if (is_singular && !fit.separated && !has_attainable_bound(likelihood)) {
    fail<FitError>({caller_name, ": the information matrix of ",
                    format_family(likelihood.family, likelihood.link),
                    " is singular to rounding; set lambda, or remove extreme rows or weights"});
  }
  return fit;
}

/// On many rows a sample usually shows that the columns need no transformation, which saves a pass.
/// All the rows are tested only if the fit then fails or is ill conditioned.
template <class = void>
GlmFit fit_glm(const DesignOptions& options, const SampleView& X, const Likelihood<>& likelihood) {
  std::optional<GlmFit> fit;
  try {
    DesignOptions sampled_options = options;
    sampled_options.sampled = true;
    if (should_subsample(likelihood, X.cols() + 1)) {
      const DesignMatrix<> sampled_design(sampled_options, X);
      double condition = infinity;
      if (sampled_design.is_plain())
        fit = fit_glm(options.caller_name, sampled_design, likelihood, options.ridge, &condition);
      if (condition <= max_untransformed_condition) return *fit;
    }
  } catch (const InvalidInput&) {  // NOLINT(bugprone-empty-catch): what follows names the cause.
  } catch (const FitError&) {      // NOLINT(bugprone-empty-catch)
  }
  const DesignMatrix<> design(options, X);
  return fit && design.is_plain() ? *fit
                                  : fit_glm(options.caller_name, design, likelihood, options.ridge);
}

}  // namespace statlearn::detail
