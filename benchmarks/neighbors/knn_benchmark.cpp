#include "workload.hpp"

namespace {

double knn(const Data& data) {
  return sl::KnnRegressor{.k = 10}.fit(data.X(), data.y).neighbors(data.queries).distances.mean();
}

double knn_tune(const Data& data) {
  const auto candidates =
      sl::grid(std::views::iota(1, 51), [](int k) { return sl::KnnRegressor{.k = k}; });
  return sl::tune(candidates, data.X(), data.y, ten_folds(data)).errors.minCoeff();
}

const bool knn_added = add_task("knn", knn,
                                {{100'000, 64, 2, 10'000},
                                 {100'000, 16, 2, 10'000},
                                 {20'000, 784, 2, 5'000},
                                 {1'000'000, 3, 2, 100'000},
                                 spam(2)}) &&
                       add_task("knn_tune", knn_tune, {{20'000, 32, 100}});

}  // namespace
