// The flexible regressors that assess tries.

#include "methods.hpp"

void evaluate_flexible_methods(MethodComparison<sl::Vector>& comparison) {
  if (comparison.columns() <= 30) {
    comparison.evaluate("polynomial", {"degree", {1, 2, 3, 4, 5, 6}}, [](double degree) {
      return sl::pipeline(sl::Polynomial{.degree = static_cast<sl::Index>(degree)},
                          sl::LeastSquares{});
    });
  } else {
    comparison.skip("polynomial", "it is tried on at most 30 columns");
  }
  evaluate_additive(comparison, 2e7);
  if (comparison.columns() <= 3 && comparison.get_min_training_rows() >= 30) {
    Setting span{"span", {}, true};
    for (const double value : {0.05, 0.1, 0.2, 0.4, 0.75, 2.0}) {
      if (value * static_cast<double>(comparison.get_min_training_rows()) >= 15)
        span.values.push_back(value);
    }
    comparison.evaluate("loess", span, [](double value) { return sl::Loess{.span = value}; });
  }
  evaluate_knn<sl::KnnRegressor>(comparison);
  evaluate_trees<sl::TreeRegressor, sl::ForestRegressor, sl::BoostingRegressor>(comparison);
  evaluate_svm_and_network<sl::SvmRegressor, sl::MlpRegressor>(
      comparison, compute_standard_deviation(comparison.response()));
}
