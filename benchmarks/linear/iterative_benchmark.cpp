#include "workload.hpp"

namespace {

double logistic(const Data& data) {
  const sl::LogisticModel model = sl::Logistic{}.fit(data.X(), data.labels);
  return model.deviance();
}

double lasso_cv(const Data& data) {
  const auto path =
      sl::penalty_grid(sl::pipeline(sl::Standardize{}, sl::Lasso{}), data.X(), data.y);
  return sl::tune(path, data.X(), data.y, ten_folds(data)).errors.minCoeff();
}

double lasso_path(const Data& data) {
  return sl::lasso_path(sl::Lasso{}, data.X(), data.y, {.standardize = true}).slopes.col(50).norm();
}

double logistic_lasso_path(const Data& data) {
  return sl::lasso_path(sl::Lasso{}, data.X(), data.labels, {.standardize = true})
      .slopes.col(30)
      .norm();
}

double median(const Data& data) {
  return sl::QuantileRegression{}.fit(data.X(), data.y).objective();
}

const bool iterative_added =
    add_task("logistic", logistic, {{.rows = 500'000, .columns = 50, .classes = 2}, spam(2)}) &&
    add_task("lasso_cv", lasso_cv, {{100'000, 200, 30}, spam(2)}) &&
    add_task("lasso_path", lasso_path,
             {{500, 20'000}, {.rows = 500, .columns = 20'000, .signals = 20}}) &&
    add_task("logistic_lasso_path", logistic_lasso_path,
             {{.rows = 200, .columns = 5000, .classes = 2}, spam(2)}) &&
    add_task("median", median, {{200'000, 20}, spam(2)});

}  // namespace
