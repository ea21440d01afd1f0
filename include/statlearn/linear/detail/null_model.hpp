#pragma once

#include <tuple>

#include <statlearn/linear/detail/likelihood.hpp>

namespace statlearn::detail {

/// The weighted mean of y, or of each class's indicator after the first, and the sum of the
/// weights.
inline std::pair<std::vector<double>, double> compute_mean_response(
    const Likelihood<>& likelihood) {
  std::vector<double> means(likelihood.outputs, 0.0);
  double count = 0;
  for (Index i = 0; i < likelihood.y.size(); ++i) {
    const double value = likelihood.y[i];
    count += likelihood.weight(i);
    if (likelihood.outputs == 1) {
      means[0] += likelihood.weight(i) * value;
    } else if (value > 0) {
      means[static_cast<Index>(value) - 1] += likelihood.weight(i);
    }
  }
  all_reduce_sum(likelihood.communicator, means.data(), likelihood.outputs);
  all_reduce_sum(likelihood.communicator, &count);
  for (double& mean : means) mean /= count;
  return {means, count};
}

/// A mean of the size of the response, strictly inside the range of every link of its family.
inline double compute_typical_mean(const Likelihood<>& likelihood) {
  const NullModel& null = likelihood.null_model;
  double mean = null.means[0];
  if (likelihood.family == Family::gaussian) {
    double squares = 0;
    for (Index i = 0; i < likelihood.y.size(); ++i)
      squares += likelihood.weight(i) / null.weight_sum * square(likelihood.y[i]);
    all_reduce_sum(likelihood.communicator, &squares);
    mean = std::sqrt(squares);
  }
  return mean == 0 || (mean >= 1 && likelihood.family == Family::binomial) ? 0.5 : mean;
}

/// Sets `communicator` and `null_model`, which every fit needs.
template <class = void>
void set_null_model(Likelihood<>& likelihood, Communicator* communicator) {
  likelihood.communicator = communicator;
  NullModel& null = likelihood.null_model;
  std::tie(null.means, null.weight_sum) = compute_mean_response(likelihood);
  null.row_count = static_cast<double>(likelihood.y.size());
  all_reduce_sum(communicator, &null.row_count);
  if (likelihood.outputs > 1) {
    double first_class = 1;
    for (const double mean : null.means) {
      first_class -= mean;
      null.variance += mean * (1 - mean) / 2;
    }
    null.curvature = null.variance += first_class * (1 - first_class) / 2;
    return;
  }
  const Link link = likelihood.link;
  const double mean = null.typical_mean = compute_typical_mean(likelihood);
  const double eta = apply_link(link, mean);
  const LinkedMean linked = inverse_link(link, eta);
  null.variance = likelihood.family == Family::binomial ? mean * (1 - mean) : mean;
  if (likelihood.has_dispersion()) null.variance = square(mean);
  const double deviation = likelihood.has_dispersion() ? mean : std::sqrt(null.variance);
  null.curvature =
      square(likelihood.family == Family::gaussian ? linked.slope : linked.slope / deviation);
  if (link == Link::identity || link == Link::inverse || link == Link::sqrt)
    null.predictor_unit = eta;
}

}  // namespace statlearn::detail
