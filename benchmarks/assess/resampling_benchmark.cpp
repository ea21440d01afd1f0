#include "workload.hpp"

namespace {

double bootstrap(const Data& data) {
  const auto slopes = [](const sl::Matrix& X, const sl::Vector& y) {
    return sl::LeastSquares{}.fit(X, y).slopes();
  };
  return sl::bootstrap(slopes, data.X(), data.y, {.replicates = 1000}).standard_errors.mean();
}

double permutation_test(const Data& data) {
  return sl::permutation_test(sl::LeastSquares{}, data.X(), data.y,
                              sl::KFold{.folds = 5, .shuffle = false}, {.permutations = 1000})
      .null_errors.mean();
}

const bool resampling_added = add_task("bootstrap", bootstrap, {{10'000, 20, 10}}) &&
                              add_task("permutation_test", permutation_test, {{10'000, 20, 10}});

}  // namespace
