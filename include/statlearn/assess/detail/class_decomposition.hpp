#pragma once

#include <statlearn/assess/detail/replicates.hpp>

// The bias-variance decomposition of 0-1 loss.

namespace statlearn::detail {

/// `votes` counts the predictions of each class at each point, and `truth` has their probabilities.
template <class = void>
ClassBiasVariance decompose_votes(const Matrix& votes, const Matrix& truth,
                                  const RunningMoments& replicate_errors, bool points_drawn) {
  ClassBiasVariance result;
  const auto point_weight = 1 / static_cast<double>(votes.rows());
  Vector errors(votes.rows());
  for (Index i = 0; i < votes.rows(); ++i) {
    Index main_class = 0;
    const double main_votes = votes.row(i).maxCoeff(&main_class);
    const double best = truth.row(i).maxCoeff();
    errors[i] = 1 - votes.row(i).dot(truth.row(i)) / replicate_errors.count;
    result.error += point_weight * errors[i];
    result.noise += point_weight * (1 - best);
    result.bias_effect += point_weight * (best - truth(i, main_class));
    result.bias += truth(i, main_class) < best * (1 - tie_tolerance) ? point_weight : 0;
    result.variance += point_weight * (1 - main_votes / replicate_errors.count);
  }
  result.variance_effect = result.error - result.noise - result.bias_effect;
  result.standard_error =
      std::hypot(replicate_errors.standard_error(),
                 points_drawn ? compute_running_moments(errors).standard_error() : 0);
  return result;
}

template <class = void>
std::vector<ClassBiasVariance> decompose_zero_one_loss(const SimulationInput<Labels>& simulation,
                                                       const ClassPoints& class_points) {
  const BiasVarianceOptions& options = simulation.options;
  const Matrix& points = class_points.X;
  const Matrix& truth = class_points.truth;
  const Index count = simulation.candidates.size();
  std::vector<Matrix> votes(count, Matrix::Zero(truth.rows(), truth.cols()));
  std::vector<RunningMoments> errors(count);
  Executor executor(simulation.caller_name, simulation.run, options.replicates);
  const Index batch_size =
      256 * (executor.get_communicator() != nullptr ? executor.get_communicator()->size() : 1);
  for (Index first = 0; first < options.replicates; first += batch_size) {
    std::vector<std::vector<Index>> predicted_columns(
        std::min(batch_size, options.replicates - first));
    const auto run_task = [&](Index r) {
      predicted_columns[r].resize(count * points.rows());
      run_replicate(simulation, simulation.draw_replicate(first + r), first + r, points, executor,
                    [&](Index c, Index i, int label) {
                      predicted_columns[r][c * points.rows() + i] = class_points.find_column(label);
                    });
      executor.advance(1);
    };
    executor.distribute_tasks(
        std::ssize(predicted_columns), run_task,
        [&](Index r, BinaryArchive& archive) { archive.transfer_list(predicted_columns[r]); });
    for (const std::vector<Index>& columns : predicted_columns) {
      for (Index c = 0; c < count; ++c) {
        double correct_count = 0;
        for (Index i = 0; i < points.rows(); ++i) {
          votes[c](i, columns[c * points.rows() + i]) += 1;
          correct_count += truth(i, columns[c * points.rows() + i]);
        }
        errors[c].merge(
            {.count = 1, .sum = 1 - correct_count / static_cast<double>(points.rows())});
      }
    }
  }
  std::vector<ClassBiasVariance> curve(count);
  for (Index c = 0; c < count; ++c) {
    curve[c] = decompose_votes(votes[c], truth, errors[c], options.test_inputs.size() == 0);
  }
  return curve;
}

STATLEARN_PRECOMPILED(std::vector<ClassBiasVariance> decompose_zero_one_loss<>(
    const SimulationInput<Labels>&, const ClassPoints&));

}  // namespace statlearn::detail
