#pragma once

#include <statlearn/assess/detail/validation_accuracy.hpp>
#include <statlearn/results/bias_variance.hpp>

namespace statlearn {

/// The bias and variance of a splitter's estimate itself, over many samples from a population whose
/// truth is known. One seed gives every splitter the same samples.
template <class E, Population P, class S>
[[nodiscard]] ValidationAccuracy validation_accuracy(const E& estimator, const P& population,
                                                     const S& splitter,
                                                     const BiasVarianceOptions& options = {},
                                                     const Run& run = {}) {
  using namespace detail;
  using Y = std::conditional_t<KnowsProbabilities<P>, Labels, Vector>;
  if constexpr (require_assessable<E, Y, S, DefaultLoss<Y>>()) {
    constexpr std::string_view caller_name = "validation_accuracy";
    const Candidates<E> candidates{{0, estimator}};
    const auto sampler = make_sampler<Y>(caller_name, population, options);
    const SimulationInput<Y> simulation{caller_name, candidates, sampler, options, run};
    const auto estimate_error = [&](std::string_view name, const Replicate<Y>& sample,
                                    Executor& executor) {
      const OwningToolInput<E, Y> input(name, candidates, sample.X, sample.y);
      return assess_splitter<Y>(input, splitter, {.run = {}, .outer_executor = &executor},
                                DefaultLoss<Y>{})[0]
          .error;
    };
    if constexpr (std::same_as<Y, Labels>) {
      const ClassPoints points(caller_name, population, options);
      const auto expected_loss = [&](Index i, int label) {
        return 1 - points.truth(i, points.find_column(label));
      };
      return measure_validation_accuracy<Y>(simulation, points.X, expected_loss, estimate_error);
    } else {
      const BiasVariance::Points points = make_test_points(caller_name, population, options);
      const auto expected_loss = [&](Index i, double predicted) {
        return square(predicted - points.truth[i]) + points.noise[i];
      };
      return measure_validation_accuracy<Y>(simulation, points.X, expected_loss, estimate_error);
    }
  } else {
    return {};
  }
}

}  // namespace statlearn
