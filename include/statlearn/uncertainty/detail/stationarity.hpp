#pragma once

#include <statlearn/core/running_moments.hpp>
#include <statlearn/data/checks.hpp>
#include <statlearn/data/classes.hpp>
#include <statlearn/data/detail/timeline.hpp>

// A rotation in time gives a null distribution only if the series could as well have begun at any
// of its times. Two independent series that each drift always seem related (Granger and Newbold
// 1974).

namespace statlearn::detail {

template <class = void>
double compute_lag_one_correlation(const Vector& centred) {
  const Index n = centred.size();
  return centred.head(n - 1).dot(centred.tail(n - 1)) / centred.squaredNorm();
}

/// Names what visibly makes a series non-stationary, or gives null.
template <class = void>
const char* find_nonstationarity(const Vector& series) {
  const auto n = static_cast<double>(series.size());
  Vector centred = series.array() - series.mean();
  if (series.size() < 10 || series.maxCoeff() == series.minCoeff()) return nullptr;
  centred /= centred.cwiseAbs().maxCoeff();

  // The t statistic of a slope in time, with the effective sample size of AR(1) residuals.
  const Vector time = Vector::LinSpaced(series.size(), -1, 1).normalized();
  const double slope = time.dot(centred);
  const Vector residuals = centred - slope * time;
  const double rho = compute_lag_one_correlation(residuals);
  const double variance = residuals.squaredNorm() / (n - 2) * (1 + rho) / (1 - rho);
  if (!(square(slope) <= square(5) * variance)) return "a trend";

  // Dickey and Fuller's n (1 - rho), which is below this limit for two in three random walks.
  const double limit = std::min(7.0, n / 3);
  return n * (1 - compute_lag_one_correlation(centred)) < limit
             ? "a unit root, as a random walk has"
             : nullptr;
}

/// Throws for a response whose mean at each time, or whose fraction of any class, is not
/// stationary.
template <class Y>
void check_stationary(std::string_view caller_name, const Vector& times, const Y& y) {
  const Timeline timeline = make_timeline(times, y.size());
  const auto check_means = [&](const Vector& values) {
    Vector means(timeline.time_count());
    for (Index t = 0; t < means.size(); ++t)
      means[t] = select_entries(values, timeline.get_rows(t, t + 1)).mean();
    const char* cause = find_nonstationarity(means);
    if (cause == nullptr) return;
    fail<FitError>(
        {caller_name, ": y has ", cause,
         ", so its rotations in time are no null distribution; test the changes of y and "
         "X from one time to the next, or remove the trend"});
  };
  if constexpr (LabelResponse<Y>) {
    for (const int label : encode_classes(y).classes) {
      check_means(Vector((y.array() == label).template cast<double>()));
    }
  } else {
    check_means(y);
  }
}

}  // namespace statlearn::detail
