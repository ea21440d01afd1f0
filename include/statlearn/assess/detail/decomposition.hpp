#pragma once

#include <statlearn/assess/detail/replicates.hpp>
#include <statlearn/core/floating_point.hpp>

// The bias-variance decomposition of squared error.

namespace statlearn::detail {

/// For one estimator, the moments over replicates of prediction - truth at each test point.
using PointErrors = std::vector<RunningMoments>;

inline void merge_errors(PointErrors& total, const PointErrors& part) {
  for (std::size_t i = 0; i < total.size(); ++i) total[i].merge(part[i]);
}

/// Unbiased estimates at each test point, in columns: the squared bias, the variance, and their
/// sum. The square of the mean error is too large by variance / replicates, which is taken off.
template <class = void>
Matrix decompose_points(const PointErrors& errors) {
  Matrix parts(std::ssize(errors), 3);
  for (Index i = 0; i < parts.rows(); ++i) {
    const double variance = errors[i].scatter / (errors[i].count - 1);
    const double bias_squared = square(errors[i].mean()) - variance / errors[i].count;
    parts(i, 0) = bias_squared;
    parts(i, 1) = variance;
    parts(i, 2) = bias_squared + variance;
  }
  return parts;
}

/// The variance, due to the replicates, of the mean of each column of decompose_points(): the
/// jackknife that leaves out one batch of replicates at a time. It needs two replicates to remain.
template <class = void>
Vector compute_replicate_variances(const std::vector<PointErrors>& batches) {
  const Index count = std::ssize(batches);
  if (count < 3) return Vector::Constant(3, infinity);
  std::vector<PointErrors> later(count + 1, PointErrors(batches[0].size()));
  for (Index b = count - 1; b >= 0; --b) {
    later[b] = later[b + 1];
    merge_errors(later[b], batches[b]);
  }
  PointErrors earlier(batches[0].size());
  Matrix jackknife(count, 3);
  for (Index b = 0; b < count; ++b) {
    merge_errors(later[b + 1], earlier);
    jackknife.row(b) = decompose_points(later[b + 1]).colwise().mean();
    merge_errors(earlier, batches[b]);
  }
  Vector variances(3);
  for (Index c = 0; c < 3; ++c) {
    variances[c] =
        compute_running_moments(jackknife.col(c)).scatter * (1 - 1 / static_cast<double>(count));
  }
  return variances;
}

template <class = void>
BiasVariance make_bias_variance(const std::vector<PointErrors>& batches,
                                BiasVariance::Points points, bool points_drawn) {
  PointErrors all(batches[0].size());
  for (const PointErrors& batch : batches) merge_errors(all, batch);
  Matrix parts = decompose_points(all);
  points.mean_prediction = points.truth;
  for (Index i = 0; i < parts.rows(); ++i) points.mean_prediction[i] += all[i].mean();
  points.bias_squared = parts.col(0);
  points.variance = parts.col(1);
  const double reducible = parts.col(2).mean();
  parts.col(2) += points.noise;
  Vector variances = compute_replicate_variances(batches);
  for (Index c = 0; points_drawn && c < 3; ++c)
    variances[c] += square(compute_running_moments(parts.col(c)).standard_error());
  if (!is_finite(reducible)) fail<FitError>({"bias_variance: the squared errors overflow"});
  return {.bias_squared = points.bias_squared.mean(),
          .variance = points.variance.mean(),
          .noise = points.noise.mean(),
          .error = reducible + points.noise.mean(),
          .reducible = reducible,
          .standard_errors = {std::sqrt(variances[0]), std::sqrt(variances[1]),
                              std::sqrt(variances[2])},
          .points = std::move(points)};
}

template <class = void>
std::vector<BiasVariance> decompose_squared_error(const SimulationInput<Vector>& simulation,
                                                  const BiasVariance::Points& points) {
  const BiasVarianceOptions& options = simulation.options;
  const Index candidate_count = simulation.candidates.size();
  Executor executor(simulation.caller_name, simulation.run, options.replicates);
  const Index count = std::min<Index>(options.replicates, 32);
  check_memory(simulation.caller_name, "the errors of each candidate at each point",
               candidate_count, points.X.rows(), count * sizeof(RunningMoments));
  std::vector<std::vector<PointErrors>> batches(count);
  const auto run_batch = [&](Index b) {
    batches[b].assign(candidate_count, PointErrors(points.X.rows()));
    for (Index r = options.replicates * b / count; r < options.replicates * (b + 1) / count; ++r) {
      run_replicate(
          simulation, simulation.draw_replicate(r), r, points.X, executor,
          [&](Index c, Index point, double prediction) {
            batches[b][c][point].merge({.count = 1, .sum = prediction - points.truth[point]});
          });
      executor.advance(1);
    }
  };
  executor.distribute_tasks(count, run_batch, [&](Index b, BinaryArchive& archive) {
    batches[b].resize(candidate_count);
    for (PointErrors& errors : batches[b]) archive.transfer_list(errors);
  });
  std::vector<BiasVariance> curve(candidate_count);
  parallel_for(candidate_count, [&](Index c) {
    std::vector<PointErrors> candidate_errors(count);
    for (Index b = 0; b < count; ++b) candidate_errors[b] = std::move(batches[b][c]);
    curve[c] = make_bias_variance(candidate_errors, points, options.test_inputs.size() == 0);
  });
  return curve;
}

template <class E, class P>
consteval bool require_simulation() {
  static_assert(KnowsMean<P>,
                "the population needs const members sample(n, random), which gives {X, y}, mean(X) "
                "and noise_variance(X)");
  return require_estimator<E, Vector>() && KnowsMean<P>;
}

STATLEARN_PRECOMPILED(std::vector<BiasVariance> decompose_squared_error<>(
    const SimulationInput<Vector>&, const BiasVariance::Points&));

}  // namespace statlearn::detail
