#pragma once

#include <array>
#include <numbers>

#include <statlearn/data/weight_totals.hpp>
#include <statlearn/linear/detail/likelihood.hpp>

namespace statlearn::detail {

/// The totals of the weights of all processes. A null `communicator` means this process alone.
inline WeightTotals all_reduce_weight_totals(Communicator* communicator, const double* weights,
                                             Index count) {
  const WeightTotals local = sum_weights(weights, count);
  std::array sums{local.row_count, local.fractional_row_count, local.sum, local.log_sum};
  all_reduce_sum(communicator, sums.data(), std::ssize(sums));
  return {sums[0], sums[1], sums[2], sums[3]};
}

/// The log-likelihood of a fit with this deviance, as in R's logLik. An unknown dispersion is taken
/// as deviance / n.
template <class = void>
double compute_log_likelihood(const Likelihood<>& likelihood, double deviance) {
  const Family family = likelihood.family;
  const Vector& y = likelihood.y;
  if (family == Family::gaussian) {
    const WeightTotals totals =
        all_reduce_weight_totals(likelihood.communicator, likelihood.weights, y.size());
    return totals.compute_gaussian_log_likelihood(deviance);
  }
  const auto log_factorial = [](double x) {
    return x == 0 || x == 1 ? 0 : Eigen::numext::lgamma(x + 1);
  };
  double n = 0;
  double saturated = 0;
  for (Index i = 0; i < y.size(); ++i) {
    const double w = likelihood.weight(i);
    n += w;
    if (family == Family::gamma) saturated -= w * std::log(y[i]);
    if (family == Family::poisson)
      saturated += w * (x_log_ratio(y[i], 1) - y[i] - log_factorial(y[i]));
    if (family == Family::binomial && likelihood.outputs == 1 && y[i] > 0 && y[i] < 1) {
      saturated += log_factorial(w) - log_factorial(w * y[i]) - log_factorial(w * (1 - y[i])) +
                   w * (x_log_ratio(y[i], 1) + x_log_ratio(1 - y[i], 1));
    }
  }
  all_reduce_sum(likelihood.communicator, &n);
  all_reduce_sum(likelihood.communicator, &saturated);
  if (!likelihood.has_dispersion()) return saturated - deviance / 2;
  const double shape = n / deviance;
  if (shape > 1e7) return saturated - n / 2 * (std::log(2 * std::numbers::pi / shape) + 1);
  return saturated - n / 2 + n * (shape * std::log(shape) - shape - log_factorial(shape - 1));
}

}  // namespace statlearn::detail
