#pragma once

#include <statlearn/simulate/bayes_classifier.hpp>
#include <statlearn/simulate/detail/expected_loss.hpp>
#include <statlearn/simulate/simulation.hpp>

namespace statlearn {

/// Squared error of a fitted regression model.
template <detail::Predicts<Vector> Model, detail::KnowsMean P>
[[nodiscard]] PredictionError prediction_error(const Model& model, const P& population,
                                               const Simulation& simulation = {}) {
  return detail::simulate_error("prediction_error", population, simulation, [&](const Matrix& X) {
    const Vector predictions = model.predict(X);
    detail::check_count("predict", predictions.size(), X.rows());
    const Vector noise = population.noise_variance(X);
    const Vector truth = population.mean(X);
    detail::check_count("the population's mean", truth.size(), X.rows());
    detail::check_count("the noise variance", noise.size(), X.rows());
    return std::pair{Vector((predictions - truth).cwiseAbs2() + noise), noise};
  });
}

/// 0-1 loss of a fitted classifier.
template <detail::Predicts<Labels> Model, detail::KnowsProbabilities P>
[[nodiscard]] PredictionError prediction_error(const Model& model, const P& population,
                                               const Simulation& simulation = {}) {
  return detail::simulate_classification_error("prediction_error", model, population, nullptr,
                                               simulation);
}

template <detail::Predicts<Labels> Model, detail::KnowsProbabilities P>
[[nodiscard]] PredictionError prediction_error(const Model& model, const P& population,
                                               const LossMatrix& loss,
                                               const Simulation& simulation = {}) {
  return detail::simulate_classification_error("prediction_error", model, population, &loss,
                                               simulation);
}

/// The error rate of bayes_classifier(population), which no classifier can beat. It is simulated.
template <detail::KnowsProbabilities P>
[[nodiscard]] double bayes_error(const P& population, const Simulation& simulation = {}) {
  return detail::simulate_classification_error("bayes_error", nullptr, population, nullptr,
                                               simulation)
      .error;
}

template <detail::KnowsProbabilities P>
[[nodiscard]] double bayes_error(const P& population, const LossMatrix& loss,
                                 const Simulation& simulation = {}) {
  return detail::simulate_classification_error("bayes_error", nullptr, population, &loss,
                                               simulation)
      .error;
}

}  // namespace statlearn
