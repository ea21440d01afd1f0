#pragma once

#include <statlearn/assess/detail/decomposition.hpp>
#include <statlearn/results/bias_variance.hpp>

namespace statlearn {

/// The U-curve: splits the expected squared error of each estimator, all on the same samples.
template <class E, class P>
  requires(!detail::KnowsProbabilities<P>)
[[nodiscard]] std::vector<BiasVariance> bias_variance(const std::vector<E>& estimators,
                                                      const P& population,
                                                      const BiasVarianceOptions& options = {},
                                                      const Run& run = {}) {
  if constexpr (detail::require_simulation<E, P>()) {
    constexpr std::string_view caller_name = "bias_variance";
    const Candidates<E> candidates = detail::make_candidates(caller_name, estimators);
    const auto sampler = detail::make_sampler<Vector>(caller_name, population, options);
    return detail::decompose_squared_error(
        {caller_name, candidates, sampler, options, run},
        detail::make_test_points(caller_name, population, options));
  } else {
    return {};
  }
}

/// Splits the expected squared error of an estimator, by fitting it to many samples from a
/// population whose truth is known.
template <class E, class P>
  requires(!detail::KnowsProbabilities<P>)
[[nodiscard]] BiasVariance bias_variance(const E& estimator, const P& population,
                                         const BiasVarianceOptions& options = {},
                                         const Run& run = {}) {
  return bias_variance(std::vector<E>{estimator}, population, options, run).at(0);
}

}  // namespace statlearn
