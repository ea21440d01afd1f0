#pragma once

#include <statlearn/assess/detail/search_freedom.hpp>
#include <statlearn/assess/detail/tool_input.hpp>
#include <statlearn/core/floating_point.hpp>
#include <statlearn/data/weight_totals.hpp>
#include <statlearn/results/criteria.hpp>

namespace statlearn::detail {

/// A model with a likelihood of its own, in place of the Gaussian one or the log loss.
template <class M>
concept HasLikelihood =
    requires(const M& model) { model.log_likelihood() + model.parameter_count(); };

template <class E, class Y>
consteval bool require_criteria() {
  if constexpr (!require_estimator<E, Y>()) {
    return false;
  } else if constexpr (!HasFreedom<ModelOf<E, Y>>) {
    static_assert(never<E>, "the model needs degrees_of_freedom(); without it, use cross_validate");
    return false;
  } else if constexpr (std::same_as<Y, Labels>) {
    return require_probabilities<E>();
  } else {
    return true;
  }
}

/// All but Cp. `count` becomes n, the number of observations.
template <class E, class Y>
Criteria compute_criteria(std::string_view caller_name, const E& estimator,
                          const SampleView& features, const Y& y, double& count) {
  constexpr bool is_regression = std::same_as<Y, Vector>;
  const auto& X = to_model_input<E>(features);
  const auto model = estimator.fit(X, y);
  Predictions<Y> predictions;
  predictions.make(model, X, !is_regression);
  const std::vector<Index> rows = make_sequence(0, y.size());
  const std::conditional_t<is_regression, SquaredError, LogLoss> loss;

  const LossMoments losses = accumulate_losses(
      RowLoss<Y>(caller_name, loss, y)(predictions.batch(rows)), rows, find_fit_weights(estimator));
  const WeightTotals weights = sum_weights(find_fit_weights(estimator), y.size());
  const double n = count = weights.count_observations();
  const double search_freedom = count_search_freedom(estimator, model, DatasetView<Y>{features, y});
  const double d = get_degrees_of_freedom(model) + search_freedom;
  const bool is_saturated = d >= n * (1 - 1e-9);
  Criteria result{d, compute_checked_mean(caller_name, losses, {"any row"}), infinity, infinity};
  if (is_regression)
    result.gcv = is_saturated ? infinity : result.training_error / square(1 - d / n);
  if (is_saturated) return result;
  double deviance = 2 * losses.sum;
  double parameters = d;
  if constexpr (HasLikelihood<ModelOf<E, Y>>) {
    deviance = -2 * model.log_likelihood();
    parameters = model.parameter_count() + search_freedom;
  } else if constexpr (is_regression) {
    deviance = -2 * weights.compute_gaussian_log_likelihood(losses.sum);
    parameters = d + 1;
  }
  result.aic = deviance + 2 * parameters;
  result.bic = deviance + std::log(n) * parameters;
  return result;
}

/// `n` has the number of observations of each candidate.
inline void add_cp(std::string_view caller_name, std::vector<Criteria>& curve,
                   const std::vector<double>& n, std::optional<double> noise) {
  double max_freedom = -1;
  const bool is_given = noise.has_value();
  for (std::size_t c = 0; !is_given && c < curve.size(); ++c) {
    const double d = curve[c].degrees_of_freedom;
    if (d <= max_freedom || is_infinite(*curve[c].gcv)) continue;
    max_freedom = d;
    noise = curve[c].training_error * n[c] / (n[c] - d);
  }
  if (!noise) {
    fail<FitError>({caller_name,
                    ": every fit has as many degrees of freedom as there are observations (", n[0],
                    "), which leaves none to estimate the noise; give noise_variance"});
  }
  check_non_negative(caller_name, "noise_variance", *noise);
  for (std::size_t c = 0; c < curve.size(); ++c) {
    curve[c].cp = curve[c].training_error + 2 * curve[c].degrees_of_freedom * *noise / n[c];
  }
}

}  // namespace statlearn::detail
