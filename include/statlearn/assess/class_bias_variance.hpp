#pragma once

#include <statlearn/assess/bias_variance.hpp>
#include <statlearn/assess/detail/class_decomposition.hpp>

namespace statlearn {

/// Splits the expected 0-1 loss of each classifier, all on the same samples.
template <class E, detail::KnowsProbabilities P>
[[nodiscard]] std::vector<ClassBiasVariance> bias_variance(const std::vector<E>& classifiers,
                                                           const P& population,
                                                           const BiasVarianceOptions& options = {},
                                                           const Run& run = {}) {
  if constexpr (detail::require_estimator<E, Labels>()) {
    constexpr std::string_view caller_name = "bias_variance";
    const Candidates<E> candidates = detail::make_candidates(caller_name, classifiers);
    const auto sampler = detail::make_sampler<Labels>(caller_name, population, options);
    return detail::decompose_zero_one_loss({caller_name, candidates, sampler, options, run},
                                           detail::ClassPoints(caller_name, population, options));
  } else {
    return {};
  }
}

template <class E, detail::KnowsProbabilities P>
[[nodiscard]] ClassBiasVariance bias_variance(const E& classifier, const P& population,
                                              const BiasVarianceOptions& options = {},
                                              const Run& run = {}) {
  return bias_variance(std::vector<E>{classifier}, population, options, run).at(0);
}

}  // namespace statlearn
