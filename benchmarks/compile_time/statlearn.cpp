// An ordinary program of four methods. Run it from the root of the checkout.
#include <iostream>

#include <statlearn/statlearn.hpp>

int main() {
  namespace sl = statlearn;
  const sl::Table spam = sl::read_csv("examples/data/spam.csv");
  const sl::Matrix X = spam.matrix(spam.names_except({"type"}));
  const sl::Labels y = spam.labels("type");
  const auto print_error = [&](const auto& estimator) {
    std::cout << sl::cross_validate(estimator, X, y, sl::KFold{5}).error << '\n';
  };
  const auto make_knn = [](int k) {
    return sl::pipeline(sl::Standardize{}, sl::KnnClassifier{.k = k});
  };
  print_error(sl::tuned(sl::grid({1, 5, 15}, make_knn), sl::KFold{5}));
  print_error(sl::Logistic{});
  print_error(sl::ForestClassifier{.trees = 100});
  print_error(sl::BoostingClassifier{});
}
