#include "workload.hpp"

// Each answer is the mean squared distance from the true function at new rows.

namespace {

template <class E>
double test_error(const E& estimator, const Data& data) {
  return sl::mean_squared_error(Data::curve(data.queries),
                                estimator.fit(data.X(), data.y).predict(data.queries));
}

double spline(const Data& data) { return test_error(sl::SmoothingSpline{}, data); }
double loess(const Data& data) { return test_error(sl::Loess{}, data); }
double narrow_loess(const Data& data) { return test_error(sl::Loess{.span = 0.05}, data); }
double additive(const Data& data) { return test_error(sl::Additive{}, data); }

Workload curved(sl::Index rows, sl::Index columns, double target = 2) {
  return {.rows = rows, .columns = columns, .target = target, .queries = 10'000, .curved = true};
}

const bool smooth_added =
    add_task("spline", spline, {curved(1'000'000, 1, 10)}, false) &&
    add_task("loess", loess, {curved(100'000, 1), curved(100'000, 2)}, false) &&
    add_task("narrow_loess", narrow_loess, {curved(100'000, 1), curved(100'000, 2)}, false) &&
    add_task("additive", additive, {curved(100'000, 5), curved(100'000, 20)}) &&
    add_task("discrete_additive", additive, {curved(100'000, 5), curved(100'000, 20)});

}  // namespace
