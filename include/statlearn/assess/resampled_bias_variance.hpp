#pragma once

#include <statlearn/assess/detail/resampled_decomposition.hpp>
#include <statlearn/results/bias_variance.hpp>

namespace statlearn {

/// Splits each estimator's error on real data into its variance and the rest.
template <class E, Response R>
[[nodiscard]] std::vector<ResampledBiasVariance> resampled_bias_variance(
    const std::vector<E>& estimators, const Features auto& X, const R& y,
    const ResampledBiasVarianceOptions& options = {}, const Run& run = {}) {
  using namespace detail;
  std::vector<ResampledBiasVariance> curve(estimators.size());
  if constexpr (require_estimator<E, ResponseOf<R>>()) {
    constexpr std::string_view caller_name = "resampled_bias_variance";
    const OwningToolInput<E, ResponseOf<R>> input(caller_name,
                                                  make_candidates(caller_name, estimators), X, y);
    curve = decompose_by_resampling(input, options, run);
  }
  return curve;
}

template <class E>
[[nodiscard]] ResampledBiasVariance resampled_bias_variance(
    const E& estimator, const Features auto& X, const Response auto& y,
    const ResampledBiasVarianceOptions& options = {}, const Run& run = {}) {
  return resampled_bias_variance(std::vector<E>{estimator}, X, y, options, run).at(0);
}

}  // namespace statlearn
