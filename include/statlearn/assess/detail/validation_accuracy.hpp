#pragma once

#include <statlearn/assess/detail/replicates.hpp>
#include <statlearn/core/floating_point.hpp>

namespace statlearn::detail {

/// expected_loss(point, prediction) is the mean loss over the responses that may occur there, and
/// estimate_error(caller_name, sample, executor) cross-validates on one sample.
template <class Y>
ValidationAccuracy measure_validation_accuracy(
    const SimulationInput<Y>& simulation, const Matrix& points,
    FunctionRef<double(Index, typename Y::Scalar)> expected_loss,
    FunctionRef<double(std::string_view, const Replicate<Y>&, Executor&)> estimate_error) {
  const std::string_view caller_name = simulation.caller_name;
  const BiasVarianceOptions& options = simulation.options;
  check_memory(caller_name, "the errors of the replicates", options.replicates, 4);
  Executor executor(caller_name, simulation.run, options.replicates);
  Vector estimates(options.replicates);
  Vector true_errors(options.replicates);
  Vector by_point = Vector::Zero(points.rows());
  const auto run_task = [&](Index r) {
    Vector losses(points.rows());
    const Replicate<Y> sample = simulation.draw_replicate(r);
    run_replicate(simulation, sample, r, points, executor, [&](Index, Index i, auto prediction) {
      losses[i] = expected_loss(i, prediction);
    });
    true_errors[r] = losses.mean();
    estimates[r] = estimate_error(join({caller_name, ", replicate ", r}), sample, executor);
    return losses;
  };
  parallel_reduce(options.replicates, run_task, [&](const auto& losses) {
    by_point += losses / static_cast<double>(options.replicates);
    executor.advance(1);
  });
  const RunningMoments deviations = compute_running_moments(estimates - true_errors);
  if (!is_finite(deviations.scatter))
    fail<FitError>({caller_name, ": the squared errors overflow"});
  const bool points_drawn = options.test_inputs.size() == 0;
  return {.true_error = true_errors.mean(),
          .bias = deviations.mean(),
          .variance = compute_running_moments(estimates).scatter / (deviations.count - 1),
          .root_mean_squared_error =
              std::sqrt(square(deviations.mean()) + deviations.scatter / deviations.count),
          .bias_standard_error =
              std::hypot(deviations.standard_error(),
                         points_drawn ? compute_running_moments(by_point).standard_error() : 0),
          .estimates = estimates,
          .true_errors = true_errors};
}

STATLEARN_PRECOMPILED(ValidationAccuracy measure_validation_accuracy<Vector>(
    const SimulationInput<Vector>&, const Matrix&,
    FunctionRef<double(Index, typename Vector::Scalar)>,
    FunctionRef<double(std::string_view, const Replicate<Vector>&, Executor&)>));
STATLEARN_PRECOMPILED(ValidationAccuracy measure_validation_accuracy<Labels>(
    const SimulationInput<Labels>&, const Matrix&,
    FunctionRef<double(Index, typename Labels::Scalar)>,
    FunctionRef<double(std::string_view, const Replicate<Labels>&, Executor&)>));

}  // namespace statlearn::detail
