// The parametric regressors that assess tries.

#include "methods.hpp"

void evaluate_parametric_methods(MethodComparison<sl::Vector>& comparison) {
  comparison.evaluate(baseline_name, Baseline<sl::Vector>{});
  comparison.evaluate("least squares", sl::LeastSquares{});
  Setting lambda{"lambda", {}, true};  // On standardised columns, lambda = n halves a slope.
  const double top =
      std::ceil(std::log10(static_cast<double>(comparison.rows() * comparison.columns())));
  for (int step = -8; step <= 4 * (top + 1); ++step)
    lambda.values.push_back(std::pow(10, step / 4.0));
  comparison.evaluate("ridge", lambda, [](double value) { return sl::Ridge{.lambda = value}; });
  const sl::Vector& y = comparison.response();
  evaluate_lasso(comparison, "lasso", compute_standard_deviation(y));
  if (comparison.columns() < comparison.get_min_training_rows()) {
    comparison.evaluate("stepwise", sl::Stepwise{.criterion = sl::Criterion::bic});
    comparison.evaluate_if(estimate_newton_work(comparison) < 1e10, too_slow, "median regression",
                           sl::QuantileRegression{});
    if (y.minCoeff() >= 0) {
      comparison.evaluate_if(estimate_newton_work(comparison) < 3e10, too_slow,
                             "Poisson regression", sl::Glm{.family = sl::Family::poisson});
    }
  }
}
