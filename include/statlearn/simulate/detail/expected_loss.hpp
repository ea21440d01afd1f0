#pragma once

#include <array>

#include <statlearn/core/floating_point.hpp>
#include <statlearn/protocol/prediction_sink.hpp>
#include <statlearn/simulate/bayes_classifier.hpp>
#include <statlearn/simulate/simulation.hpp>

namespace statlearn::detail {

/// Averages losses(X), which gives each row's expected loss and the least possible, over new rows.
template <class P, class Losses>
PredictionError simulate_error(std::string_view caller_name, const P& population,
                               const Simulation& simulation, const Losses& losses) {
  check_at_least(caller_name, "test_size", simulation.test_size, 1);
  constexpr Index size = 8192;
  constexpr Index first_stream = Index{1} << 40;  // Apart from those of a training sample.
  const ThreadScope threads;
  std::array<RunningMoments, 2> total;
  parallel_reduce(
      divide_up(simulation.test_size, size),
      [&](Index task) {
        Random random(simulation.seed, first_stream + task);
        const Matrix X =
            draw_inputs(population, std::min(size, simulation.test_size - task * size), random);
        const auto [expected, minimum] = losses(X);
        return std::array{compute_running_moments(expected), compute_running_moments(minimum)};
      },
      [&](const std::array<RunningMoments, 2>& component) {
        total[0].merge(component[0]);
        total[1].merge(component[1]);
      });
  if (!is_finite(total[0].sum)) fail<FitError>({caller_name, ": the expected loss is not finite"});
  return {total[0].mean(), total[0].mean() - total[1].mean(), total[1].mean(),
          total[0].standard_error()};
}

/// 0-1 loss if `loss` is null.
template <class Model, class P>
PredictionError simulate_classification_error(std::string_view caller_name, const Model& model,
                                              const P& population, const LossMatrix* loss,
                                              const Simulation& simulation) {
  const BayesClassifier<P> truth(population, loss != nullptr ? std::optional(*loss) : std::nullopt);
  const Labels& classes = truth.classes();
  return simulate_error(caller_name, population, simulation, [&](const Matrix& X) {
    const Matrix probabilities = truth.probabilities(X);
    const auto risks = [&](const Labels& decisions) {
      check_count("predict", decisions.size(), X.rows());
      Vector risk = Vector::Zero(X.rows());
      for (Index k = 0; k < classes.size(); ++k) {
        for (Index i = 0; i < X.rows(); ++i) {
          const double zero_one_loss = classes[k] == decisions[i] ? 0 : 1;
          risk[i] += probabilities(i, k) *
                     (loss != nullptr ? (*loss)(classes[k], decisions[i]) : zero_one_loss);
        }
      }
      return risk;
    };
    const Vector minimum = risks(loss != nullptr ? apply_bayes_rule(*loss, classes, probabilities)
                                                 : find_most_probable(classes, probabilities));
    if constexpr (std::is_null_pointer_v<Model>) {
      return std::pair{minimum, minimum};
    } else {
      return std::pair{risks(model.predict(X)), minimum};
    }
  });
}

}  // namespace statlearn::detail
