// The flexible classifiers that assess tries.

#include "methods.hpp"

void evaluate_flexible_methods(MethodComparison<sl::Labels>& comparison) {
  const sl::Index outputs = comparison.response().maxCoeff();
  evaluate_knn<sl::KnnClassifier>(comparison);
  evaluate_trees<sl::TreeClassifier, sl::ForestClassifier, sl::BoostingClassifier>(comparison,
                                                                                   outputs);
  evaluate_svm_and_network<sl::SvmClassifier, sl::MlpClassifier>(comparison, 1);
}
