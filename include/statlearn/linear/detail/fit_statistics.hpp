#pragma once

#include <statlearn/core/floating_point.hpp>
#include <statlearn/linear/detail/log_likelihood.hpp>
#include <statlearn/linear/detail/specification.hpp>
#include <statlearn/linear/summary_result.hpp>

// The statistics of a summary that concern the whole model.

namespace statlearn::detail {

/// Fills in AIC, BIC and both kinds of R^2.
template <class = void>
void describe_fit(const Specification& model, double slopes, double parameters, Summary& result) {
  const Likelihood<>& likelihood = model.likelihood;
  const double parameter_count = parameters + (likelihood.has_dispersion() ? 1 : 0);
  const double negative_twice_log_likelihood =
      -2 * (likelihood.family == Family::gaussian
                ? model.weight_totals.compute_gaussian_log_likelihood(result.deviance,
                                                                      result.weight_kind)
                : compute_log_likelihood(likelihood, result.deviance));
  result.aic = negative_twice_log_likelihood + 2 * parameter_count;
  result.bic = negative_twice_log_likelihood + std::log(result.observations) * parameter_count;
  const double freedom = result.residual_degrees_of_freedom;
  const double unexplained = result.null_deviance > 0 ? result.deviance / result.null_deviance : 0;
  result.r_squared = result.adjusted_r_squared = -infinity;
  if (is_infinite(result.null_deviance)) return;
  result.r_squared = 1 - unexplained;
  if (freedom > 0) {
    result.adjusted_r_squared = 1 - unexplained * (freedom + slopes) / freedom;
  } else {
    result.notes.emplace_back(
        "Adjusted R^2 is unavailable: there are no residual degrees of freedom.");
  }
}

struct JointTest {
  double f_statistic;
  double denominator_freedom;
};

/// Wald's test of all the slopes. Empty if their covariance is singular or too noisy.
template <class = void>
std::optional<JointTest> compute_wald_test(const Specification& model,
                                           const SummaryOptions& options, const Summary& result) {
  std::vector<Index> terms;
  const Index count = result.estimates.size() / model.likelihood.outputs;
  for (Index t = 0; t < result.estimates.size(); ++t) {
    if (result.status[t] != TermStatus::aliased && (!model.intercept || t % count > 0))
      terms.push_back(t);
  }
  const ColumnBasis basis = compute_hessian_basis(result.covariance(terms, terms), Vector::Ones(1));
  if (basis.rank() < std::ssize(terms)) return std::nullopt;
  const auto k = static_cast<double>(terms.size());
  double squares = 0;
  solve_with_root(basis.root, select_entries(result.estimates, terms), &squares);
  if (!uses_cr2(options)) {
    if (options.clusters.size() > 0 && result.test_freedom < k) return std::nullopt;
    return JointTest{squares / k, result.test_freedom};
  }
  // Hotelling's T^2, as if the covariance were Wishart (Pustejovsky and Tipton 2018). Its degrees
  // of freedom are here the harmonic mean of the slopes'.
  double reciprocal_sum = 0;
  for (const Index t : terms) reciprocal_sum += 1 / result.term_degrees_of_freedom[t];
  const double wishart_freedom = k / reciprocal_sum;
  const double freedom = wishart_freedom - k + 1;
  if (freedom < 1 - 1e-6) return std::nullopt;
  return JointTest{squares / k * freedom / wishart_freedom, freedom};
}

template <class = void>
void test_all_slopes(const Specification& model, const SummaryOptions& options, double slopes,
                     Summary& result) {
  const auto add_note = [&](const char* cause) {
    result.notes.push_back(join({"The joint test is unavailable: ", cause, "."}));
  };
  if (is_infinite(result.null_deviance)) {
    result.notes.emplace_back(
        "R^2 and the likelihood ratio are unavailable: the model with no slopes has no valid "
        "fit.");
    if (!result.robust) return;
  }
  if (slopes == 0) return add_note("the model has no slopes");
  if (result.null_deviance == 0 && result.dispersion == 0)
    return add_note("the response is constant");
  const double deviance_drop = std::max(result.null_deviance - result.deviance, 0.0);
  const std::optional<JointTest> test =
      result.robust ? compute_wald_test(model, options, result)
                    : JointTest{deviance_drop / result.dispersion / slopes, result.test_freedom};
  if (!test) {
    return add_note(
        "the robust covariance of the slopes is singular, as it is with too few clusters, "
        "rows of leverage 1 or terms that have no test; use the classical covariance");
  }
  result.f_statistic = OptionalStatistic(test->f_statistic);
  result.f_p_value =
      OptionalStatistic(f_tail(test->f_statistic, slopes, test->denominator_freedom));
}

}  // namespace statlearn::detail
