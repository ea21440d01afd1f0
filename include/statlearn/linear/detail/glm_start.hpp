#pragma once

#include <statlearn/core/floating_point.hpp>
#include <statlearn/core/random.hpp>
#include <statlearn/linear/detail/newton.hpp>
#include <statlearn/linear/detail/separation.hpp>

// Starting values for a generalised linear fit.

namespace statlearn::detail {

/// Coefficients with no slopes, and approximate intercepts.
template <class = void>
Matrix make_null_start(const Likelihood<>& likelihood, Index size, bool intercept) {
  Matrix theta = to_matrix(PaddedMatrix::zero(size, likelihood.outputs));
  if (!intercept) return theta;
  const NullModel& null = likelihood.null_model;
  double first_class = 1;
  for (const double mean : null.means) first_class -= mean;
  for (Index k = 0; likelihood.outputs > 1 && k < theta.cols(); ++k) {
    theta(size - 1, k) = std::log(null.means[k] / std::max(first_class, 1e-15));
  }
  if (likelihood.outputs > 1) return theta;
  const double gaussian_level = apply_link(likelihood.link, null.means[0]);
  theta(size - 1, 0) = likelihood.family == Family::gaussian && is_finite(gaussian_level)
                           ? gaussian_level
                           : apply_link(likelihood.link, null.typical_mean);
  double mean_offset = 0;
  for (Index i = 0; i < likelihood.offsets.size(); ++i)
    mean_offset += likelihood.weight(i) * likelihood.offsets[i] / null.weight_sum;
  all_reduce_sum(likelihood.communicator, &mean_offset);
  theta(size - 1, 0) -= mean_offset;
  return theta;
}

/// One step of Fisher scoring from means near the responses (McCullagh and Nelder 1989, section
/// 2.5). Each is moved toward the typical mean by the fraction `shrinkage`. If given,
/// `get_weight_factor` multiplies the weight of each row.
template <class = void>
Matrix make_regression_start(const DesignMatrix<>& design, const Likelihood<>& likelihood,
                             double shrinkage, FunctionRef<double(Index)> get_weight_factor = {}) {
  const Matrix zero = Matrix::Zero(design.size(), 1);
  const PassResult sums = design.pass(zero, {.hessian = true}, [&](const LikelihoodBlock& rows) {
    for (Index i = 0; i < rows.eta.rows; ++i) {
      const Index row = rows.first + i;
      const double typical = likelihood.null_model.typical_mean;
      double eta = apply_link(likelihood.link, std::lerp(likelihood.y[row], typical, shrinkage));
      if (!is_finite(eta)) eta = apply_link(likelihood.link, typical / 10);
      rows.eta(i, 0) = eta - likelihood.offset(row);
    }
    likelihood(rows, Curvature::expected);
    for (Index i = 0; i < rows.eta.rows; ++i) {
      const double factor = get_weight_factor ? get_weight_factor(rows.first + i) : 1;
      rows.curvatures(i, 0) *= factor;
      rows.scores(i, 0) = factor * rows.scores(i, 0) + rows.curvatures(i, 0) * rows.eta(i, 0);
    }
    return Totals{};
  });
  return solve_with_root(compute_hessian_basis(sums.hessian, design.lengths()).root,
                         to_matrix(sums.gradient));
}

/// A regression start with pseudo-random weights, so that a few rows dominate it, as in the
/// elemental starts of robust regression. A weight depends only on `seed` and the relative size of
/// the response, so neither the order of the rows nor their division among processes changes it.
template <class = void>
Matrix make_reweighted_start(const DesignMatrix<>& design, const Likelihood<>& likelihood,
                             Index seed) {
  Random random(0, seed);
  const double frequency = 1000 * random.uniform() / likelihood.null_model.typical_mean;
  const double phase = 2 * std::numbers::pi * random.uniform();
  return make_regression_start(design, likelihood, 0, [&](Index row) {
    return std::exp(12 * std::cos(frequency * likelihood.y[row] + phase));
  });
}

/// How many reweighted starts a fit tries. A pass costs about rows * size^2 operations, so their
/// total cost is bounded.
template <class = void>
Index count_reweighted_starts(const DesignMatrix<>& design) {
  const double pass_cost = design.all_rows() * square(static_cast<double>(design.size()));
  return static_cast<Index>(std::min(32.0, 1e6 / pass_cost));
}

/// Fisher scoring with full steps, as in R's glm. It can cross a pole of the link or a ridge of the
/// deviance, which a descent method cannot, and so end near another local maximum.
template <class = void>
Matrix iterate_fisher_scoring(const NewtonProblem<>& problem, Matrix theta) {
  const auto rows = [&](const LikelihoodBlock& block) {
    return problem.likelihood(block, Curvature::expected);
  };
  for (int iteration = 0; iteration < 25; ++iteration) {
    PassResult sums = problem.design.pass(theta, {.hessian = true}, rows);
    Matrix gradient = to_matrix(sums.gradient);
    if (!all_finite(gradient) || !all_finite(sums.hessian)) break;
    if (problem.quadratic.size() > 0) {
      gradient -= product(problem.quadratic, theta);
      sums.hessian += problem.quadratic;
    }
    double decrement = 0;
    theta += solve_with_root(compute_hessian_basis(sums.hessian, problem.design.lengths()).root,
                             gradient, &decrement);
    if (decrement <= 1e-8 * sums.totals.sums[deviance_sum]) break;
  }
  return theta;
}

/// Under the inverse link, the means along a diverging direction t d tend to 0 as 1 / t. So the
/// deviance is smooth in 1 / t, and if it falls as 1 / t reaches 0, it generally falls further at
/// t < 0. This is the best of several points there. It is empty if `theta` does not diverge.
template <class = void>
std::optional<Matrix> make_reflected_start(const NewtonProblem<>& problem, const Matrix& theta) {
  const ColumnBasis basis =
      find_determining_basis(problem.design, theta, problem.likelihood, 1e6).first;
  Matrix divergent = Matrix::Zero(theta.rows(), 1);
  for (Index d = 0; d < std::ssize(basis.dependent); ++d)
    divergent += theta(basis.dependent[d]) * get_null_direction(basis, d);
  if (divergent.isZero(0)) return std::nullopt;
  std::optional<Matrix> best;
  double best_objective = infinity;
  for (int exponent = 0; exponent < 25; ++exponent) {
    const Newton<> candidate(problem, theta - (1 + std::pow(4.0, -exponent)) * divergent);
    if (!(candidate.objective() < best_objective)) continue;
    best_objective = candidate.objective();
    best = candidate.theta();
  }
  return best;
}

/// On many rows, an approximate fit to a sixteenth of them saves most of the passes over all. A
/// weak ridge keeps it finite where that part is separated.
template <class = void>
Matrix make_sampled_start(const NewtonProblem<>& problem, const Matrix& start) {
  NewtonProblem<> part = problem;
  part.stride = sample_stride;
  part.tolerance = 1e-5;
  part.checks_optimality = false;
  part.quadratic = problem.quadratic.size() > 0 ? Matrix(problem.quadratic / sample_stride)
                                                : Matrix::Zero(start.size(), start.size());
  const Vector& lengths = problem.design.lengths();
  for (Index j = 0; j < start.size(); ++j) {
    const bool slope = j % lengths.size() + 1 < lengths.size();
    if (slope)
      part.quadratic(j, j) +=
          square(lengths[j % lengths.size()]) / static_cast<double>(problem.design.rows());
  }
  Newton<> newton(part, start);
  const bool usable = newton.is_valid() && newton.run() &&
                      newton.theta().row(start.rows() - 1).cwiseAbs().maxCoeff() < 15;
  return usable ? newton.theta() : start;
}

}  // namespace statlearn::detail
