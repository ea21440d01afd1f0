#pragma once

#include <statlearn/linear/detail/likelihood.hpp>

// Separation: the likelihood increases without reaching a maximum along some direction, which takes
// the means of some rows to the end of their range and changes no other row (Albert and Anderson
// 1984).

namespace statlearn::detail {

/// Sets the curvature of a row to its weight, or to 0 if its mean has nearly reached a limit that
/// needs an infinite linear predictor. The first sum is that of those rows' residuals.
template <class = void>
Totals mark_determining_rows(const Likelihood<>& likelihood, const LikelihoodBlock& rows,
                             double threshold_factor) {
  if (likelihood.outputs > 1) return likelihood.compute_multinomial_terms(rows, threshold_factor);
  Totals totals;
  for (Index i = 0; i < rows.eta.rows; ++i) {
    const Index row = rows.first + i;
    const LinkedMean linked =
        inverse_link(likelihood.link, rows.eta(i, 0) + likelihood.offset(row));
    double residual = likelihood.y[row] == 0 ? linked.mean : infinity;
    if (likelihood.family == Family::binomial && likelihood.y[row] == 1 &&
        !likelihood.is_constrained())
      residual = linked.complement;
    if (likelihood.family == Family::gaussian &&
        (likelihood.y[row] == 0 || std::abs(linked.mean / likelihood.y[row]) < 1e-3))
      residual = std::abs(linked.mean * (likelihood.y[row] - linked.mean));
    // Under the inverse link the curvature vanishes long before the mean does.
    if (likelihood.link == Link::inverse)
      residual *= square(square(linked.mean / likelihood.null_model.typical_mean));
    const bool is_at_limit =
        residual < threshold_factor * likelihood.get_limit(likelihood.weight(row));
    if (is_at_limit) totals.sums[0] += likelihood.weight(row) * residual;
    rows.curvatures(i, 0) = is_at_limit ? 0 : likelihood.weight(row);
  }
  return totals;
}

/// A basis of the regressors of the rows whose means have not reached a limit, and the sum of the
/// other rows' residuals. `set_predictors` may replace the linear predictors of a block.
template <class = void>
std::pair<ColumnBasis, double> find_determining_basis(
    const DesignMatrix<>& design, const Matrix& theta, const Likelihood<>& likelihood,
    double threshold_factor, FunctionRef<void(const LikelihoodBlock&)> set_predictors = {}) {
  const PassResult sums =
      design.pass(theta, {.gradient = false, .hessian = true}, [&](const LikelihoodBlock& rows) {
        if (set_predictors) set_predictors(rows);
        return mark_determining_rows(likelihood, rows, threshold_factor);
      });
  ColumnScale scale(theta.size());
  for (Index j = 0; j < theta.size(); ++j) {
    scale.rounding[j] = 1e-12 * design.lengths()[j % theta.rows()];
    scale.length[j] =
        scale.rounding[j] > 0 ? std::max(std::sqrt(sums.hessian(j, j)), scale.rounding[j]) : 0;
  }
  return {compute_cholesky_basis(sums.hessian, scale), sums.totals.sums[0]};
}

/// Whether separation accounts for a Hessian that has lost rank. Rounding has then stopped the
/// solver, so the means may be further from their limits. Where curvatures are bounded, as for the
/// logit, nothing else can be the cause.
template <class = void>
bool is_singular_by_separation(const DesignMatrix<>& design, const Matrix& theta,
                               const Likelihood<>& likelihood) {
  if (!likelihood.allows_separation()) return false;
  if (likelihood.family == Family::binomial && !likelihood.is_constrained()) return true;
  return !find_determining_basis(design, theta, likelihood, 1e6).first.dependent.empty();
}

/// The basis whose dependent columns are the directions of separation.
///
/// A tiny mean may also be that of a rare event. Many such rows carry information together, which
/// separated rows do not, so the threshold is tightened until the rows below it carry none.
template <class = void>
ColumnBasis find_separation_basis(const DesignMatrix<>& design, const Matrix& theta,
                                  const Likelihood<>& likelihood,
                                  FunctionRef<void(const LikelihoodBlock&)> set_predictors = {}) {
  const NullModel& null = likelihood.null_model;
  for (double threshold_factor = 1;; threshold_factor /= 30) {
    auto [basis, ignored_residuals] =
        find_determining_basis(design, theta, likelihood, threshold_factor, set_predictors);
    if (basis.dependent.empty() || !(ignored_residuals > 1e-9 * null.weight_sum * null.variance))
      return std::move(basis);
  }
}

}  // namespace statlearn::detail
