#include "workload.hpp"

namespace {

double least_squares(const Data& data) {
  return sl::LeastSquares{}.fit(data.X(), data.y).slopes().norm();
}

double least_squares_cv(const Data& data) {
  return sl::cross_validate(sl::LeastSquares{}, data.X(), data.y, ten_folds(data)).error;
}

double ridge_leave_one_out(const Data& data) {
  const auto path = sl::grid(std::views::iota(0, 100), [](int step) {
    return sl::Ridge{.lambda = std::pow(10, -3 + 6 * step / 99.0)};
  });
  return sl::tune(path, data.X(), data.y, sl::LeaveOneOut{}).errors.minCoeff();
}

const bool linear_added =
    add_task("least_squares", least_squares,
             {{1'000'000, 50, 3}, {100'000, 500, 2}, {200, 5, 20}, spam(2)}) &&
    add_task("least_squares_cv", least_squares_cv, {{200'000, 100, 20}, spam(20)}) &&
    add_task("ridge_leave_one_out", ridge_leave_one_out, {{100'000, 100, 30}});

}  // namespace
