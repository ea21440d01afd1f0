#pragma once

#include <algorithm>

#include <statlearn/assess/detail/resample.hpp>
#include <statlearn/results/bias_variance.hpp>

// Samples and test points from a population whose truth is known.

namespace statlearn::detail {

/// Checks the options, and gives the test points.
template <class P>
Matrix make_test_inputs(std::string_view caller_name, const P& population,
                        const BiasVarianceOptions& options) {
  check_at_least(caller_name, "sample_size", options.sample_size, 1);
  check_at_least(caller_name, "replicates", options.replicates, 2);
  if (options.test_inputs.size() > 0) return options.test_inputs;
  check_at_least(caller_name, "test_size", options.test_size, 1);
  Random random(options.seed);
  return draw_inputs(population, options.test_size, random);
}

template <class P>
BiasVariance::Points make_test_points(std::string_view caller_name, const P& population,
                                      const BiasVarianceOptions& options) {
  BiasVariance::Points points{.X = make_test_inputs(caller_name, population, options)};
  points.truth = copy_response(caller_name, population.mean(points.X), "the population's mean");
  points.noise =
      copy_response(caller_name, population.noise_variance(points.X), "the noise variance");
  check_count("the population's mean", points.truth.size(), points.X.rows());
  check_count("the noise variance", points.noise.size(), points.X.rows());
  return points;
}

/// Test points, with the true probability of each class there.
struct ClassPoints {
  Matrix X;
  Matrix truth;  ///< A last column of zeros is for labels that the population lacks.
  Labels classes;

  template <class P>
  ClassPoints(std::string_view caller_name, const P& population, const BiasVarianceOptions& options)
      : X(make_test_inputs(caller_name, population, options)),
        truth(population.probabilities(X)),
        classes(get_population_classes(population, truth.cols())) {
    check_probabilities(truth, X.rows(), classes.size());
    check_finite(caller_name, "the population's probabilities", make_view(truth));
    truth.conservativeResize(Eigen::NoChange, classes.size() + 1);
    std::fill_n(truth.data() + truth.rows() * classes.size(), truth.rows(), 0.0);
  }

  [[nodiscard]] Index find_column(int label) const {
    return std::find(classes.data(), classes.data() + classes.size(), label) - classes.data();
  }
};

/// One training sample from a population.
template <class Y>
struct Replicate {
  Matrix X;
  Y y;
};

/// The candidates of a simulation, and its population with the type erased.
template <class Y>
struct SimulationInput {
  std::string_view caller_name;
  CandidatesRef<Y> candidates;
  FunctionRef<Replicate<Y>(Index replicate)> draw_replicate;
  const BiasVarianceOptions& options;
  const Run& run;
};

/// A SimulationInput::draw_replicate. The population and the options must outlive it.
template <class Y, class P>
auto make_sampler(std::string_view caller_name, const P& population,
                  const BiasVarianceOptions& options) {
  return [caller_name, &population, &options](Index replicate) -> Replicate<Y> {
    Random random(options.seed, replicate + 1);
    auto [X, y] = population.sample(options.sample_size, random);
    check_count("the population's sample", X.rows(), options.sample_size);
    check_count("the population's sample", y.size(), options.sample_size);
    return {std::move(X), copy_response(caller_name, y)};
  };
}

/// Fits every candidate to one sample, and calls consume(candidate, point, prediction) for each
/// test point. The sample stacked over the test points is one split, so the shortcuts apply.
template <class Y, class Consume>
void run_replicate(const SimulationInput<Y>& simulation, const Replicate<Y>& sample,
                   Index replicate, const Matrix& points, Executor& executor,
                   const Consume& consume) {
  const Index n = sample.y.size();
  const Index test_count = points.rows();
  check_columns(simulation.caller_name, make_view(points), sample.X.cols());
  Matrix X(n + test_count, points.cols());
  X << sample.X, points;
  Y y(n + test_count);
  y.head(n) = sample.y;
  y.tail(test_count).setConstant(y[0]);  // Never read, but it must not add a class.
  const auto consume_batch = [&](const PredictionBatch<Y>& batch) {
    for (Index i = 0; i < std::ssize(batch.rows); ++i) {
      consume(batch.candidate, batch.rows[i] - n, batch.predictions[i]);
    }
  };
  predict_split<Y>({simulation.caller_name, simulation.candidates, make_view(X), y},
                   {make_sequence(0, n), make_sequence(n, test_count)}, {"replicate", replicate},
                   false, executor, consume_batch);
}

}  // namespace statlearn::detail
