// The parametric classifiers that assess tries.

#include "methods.hpp"

void evaluate_parametric_methods(MethodComparison<sl::Labels>& comparison) {
  comparison.evaluate(baseline_name, Baseline<sl::Labels>{});
  comparison.evaluate("indicator regression", sl::IndicatorRegression{});
  comparison.evaluate("naive Bayes", sl::NaiveBayes{});
  const sl::Index outputs = comparison.response().maxCoeff();
  const double work = estimate_newton_work(comparison, outputs);
  if (work < 1e9) {
    comparison.evaluate("logistic", {"lambda", {0.01, 0.1, 1, 10, 100, 1000}, true},
                        [](double value) { return sl::Logistic{.lambda = value}; });
  } else {
    comparison.evaluate_if(work < 3e10, too_slow, "logistic", sl::Logistic{.lambda = 1});
  }
  if (outputs == 1) evaluate_additive(comparison, 3e6);
  if (outputs == 1 && work < 3e8) {
    evaluate_lasso(comparison, "logistic lasso", 0.5);
  } else if (outputs == 1) {
    comparison.skip("logistic lasso", too_slow);
  }
  if (comparison.columns() <= 1000) {
    // A little shrinkage keeps a covariance from being singular in some fold.
    const Setting shrinkage{"shrinkage", {0.001, 0.01, 0.03, 0.1, 0.3, 1}, true};
    comparison.evaluate("LDA", shrinkage, [](double value) { return sl::Lda{.shrinkage = value}; });
    comparison.evaluate("QDA", shrinkage, [](double value) { return sl::Qda{.shrinkage = value}; });
  } else {
    for (const char* name : {"LDA", "QDA"})
      comparison.skip(name, "it is tried on at most 1,000 columns");
  }
}
