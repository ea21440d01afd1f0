#pragma once

#include <statlearn/linear/detail/fit_covariance.hpp>
#include <statlearn/linear/detail/specification.hpp>
#include <statlearn/linear/summary_result.hpp>

// The rows of a summary: one for each coefficient.

namespace statlearn::detail {

/// The properties of a fit that the tests need, besides its slopes and their covariance.
struct FittedTerms {
  std::vector<Index> columns;  ///< Those that are not aliased, increasing.
  Vector intercepts = {};
  bool separated = false;
  bool is_on_boundary = false;
};

/// Each term of one output as a combination of the coefficients of z.
template <class = void>
Matrix make_term_contrasts(const Specification& model, const Affine& z) {
  const Index first = model.intercept ? 1 : 0;
  Matrix rows(first + std::ssize(model.columns), z.level.size());
  for (Index c = 0; model.intercept && c < rows.cols(); ++c) rows(0, c) = compute_intercept(z, c);
  for (Index t = first; t < rows.rows(); ++t) rows.row(t) = z.slopes.row(model.columns[t - first]);
  return rows;
}

inline std::string format_term_name(const Specification& model, const SummaryOptions& options,
                                    Index column, Index output) {
  const std::string prefix =
      model.classes.size() > 2 ? join({"class ", model.classes[output + 1], ": "}) : "";
  if (column < 0) return prefix + "intercept";
  return prefix + (options.names.empty() ? join({"column ", column}) : options.names[column]);
}

inline void explain_missing_tests(bool is_on_boundary, Summary& result) {
  const auto has_status = [&](TermStatus status) {
    return std::count(result.status.begin(), result.status.end(), status) > 0;
  };
  if (has_status(TermStatus::infinite)) {
    result.notes.emplace_back(
        "The data are separated, so the infinite terms have no Wald test; compare fits with "
        "anova.");
  }
  if (!has_status(TermStatus::untestable)) return;
  result.notes.emplace_back(
      is_on_boundary ? "A fitted mean is at a bound of its range, where Wald tests do not hold; "
                       "use bootstrap, or the default link."
                     : "The robust variance of some terms cannot be estimated, as rows or clusters "
                       "that determine them are fitted exactly; use the classical covariance.");
}

/// Fills in each term's estimate, status, Wald test and interval. Needs `result.band_parts`.
template <class = void>
void test_terms(const Specification& model, const SummaryOptions& options, const FittedTerms& fit,
                const FitCovariance<>& fit_covariance, Summary& result) {
  const Matrix& pooled_covariance = fit_covariance.pooled_covariance;
  const BandParts& parts = result.band_parts;
  const auto contrasts = make_term_contrasts(model, parts.design);
  const Index m = model.likelihood.outputs;
  const Index count = contrasts.rows() * m;
  Matrix C = Matrix::Zero(count, contrasts.cols() * m);
  for (Index k = 0; k < m; ++k)
    C.block(k * contrasts.rows(), k * contrasts.cols(), contrasts.rows(), contrasts.cols()) =
        contrasts;
  // Each coefficient of z is taken in units of its regressor's length.
  const Matrix unbounded_parts = product(C, fit_covariance.unbounded_directions);
  const Matrix scaled_contrasts = C * parts.units.asDiagonal();
  Matrix covariance = product(product(C, parts.covariance), transposed(C));
  const Matrix pooled_variances =
      pooled_covariance.size() > 0
          ? Matrix(product(C, pooled_covariance).cwiseProduct(C).rowwise().sum())
          : Matrix();
  result.estimates = result.standard_errors = result.statistics = result.p_values = result.lower =
      result.upper = result.term_degrees_of_freedom = Vector(count);
  const double shared_critical = t_critical(options.level, fit_covariance.test_freedom);
  for (Index t = 0; t < count; ++t) {
    const Index k = t / contrasts.rows();
    const Index position = t % contrasts.rows() - (model.intercept ? 1 : 0);
    const Index column = position < 0 ? -1 : model.columns[position];
    const double estimate = column < 0 ? fit.intercepts[k] : parts.predictor.slopes(column, k);
    TermStatus status = TermStatus::estimated;
    if (fit.is_on_boundary ||
        (pooled_variances.size() > 0 && covariance(t, t) < 1e-12 * pooled_variances(t)))
      status = TermStatus::untestable;
    if (fit.separated && unbounded_parts.cols() > 0 &&
        unbounded_parts.row(t).stableNorm() > 1e-6 * scaled_contrasts.row(t).stableNorm())
      status = TermStatus::infinite;
    if (column >= 0 && !std::binary_search(fit.columns.begin(), fit.columns.end(), column))
      status = TermStatus::aliased;
    double freedom = fit_covariance.test_freedom;
    if (status == TermStatus::estimated) {
      freedom = fit_covariance.compute_degrees_of_freedom(C.row(t));
      if (freedom == 0) {
        status = TermStatus::untestable;
        freedom = fit_covariance.test_freedom;
      }
    }
    result.term_degrees_of_freedom[t] = freedom;
    result.test_freedom = std::min(result.test_freedom, freedom);
    const double critical = freedom == fit_covariance.test_freedom
                                ? shared_critical
                                : t_critical(options.level, freedom);
    const bool estimated = status == TermStatus::estimated;
    const double error = estimated ? std::sqrt(std::max(covariance(t, t), 0.0)) : infinity;
    result.names.push_back(format_term_name(model, options, column, k));
    result.status.push_back(status);
    result.estimates[t] =
        status == TermStatus::infinite ? std::copysign(infinity, estimate) : estimate;
    result.standard_errors[t] = error;
    result.statistics[t] = estimate != 0 ? estimate / error + 0.0 : 0;
    result.p_values[t] = t_tails(result.statistics[t], freedom);
    result.lower[t] = estimate - critical * error;
    result.upper[t] = estimate + critical * error;
    if (estimated) continue;
    covariance.row(t).setZero();
    covariance.col(t).setZero();
  }
  result.covariance = std::move(covariance);
  explain_missing_tests(fit.is_on_boundary, result);
}

}  // namespace statlearn::detail
