#pragma once

#include <statlearn/assess/detail/resample.hpp>
#include <statlearn/assess/splitters.hpp>
#include <statlearn/core/floating_point.hpp>
#include <statlearn/results/bias_variance.hpp>

// Each replicate holds out some rows, and fits on two halves of the rest. The halves share no row,
// so they are independent samples, and half the loss between their predictions estimates the
// variance without bias. Bootstrap samples overlap, and would understate it. For labels this is
// Kohavi and Wolpert's (1996) variance.

namespace statlearn::detail {

/// One replicate's contribution to the error and the variance of each candidate.
template <class Y>
std::vector<ResampledBiasVariance> compare_half_samples(const ToolInput<Y>& input,
                                                        const ResampledBiasVarianceOptions& options,
                                                        Index r, Executor& executor) {
  const Y& y = input.y;
  Random random(options.seed, first_tool_stream + r);
  Split whole = Holdout{options.test_fraction, random.bits()}.split(y)[0];
  const Index size = std::ssize(whole.train) / 2;
  check_at_least(input.caller_name, "the number of rows in each half", size, 1);
  random.shuffle(whole.train);
  std::vector<Index> position(y.size());
  for (Index i = 0; i < std::ssize(whole.test); ++i) position[whole.test[i]] = i;
  std::vector<Y> predictions(2 * input.candidates.size(), Y(whole.test.size()));
  for (Index half = 0; half < 2; ++half) {
    std::vector<Index> counts(y.size(), 0);
    for (const Index row : Rows(whole.train).subspan(half * size, size)) counts[row] = 1;
    predict_split(input, {repeat_rows(counts), whole.test}, {"replicate", r}, false, executor,
                  [&](const PredictionBatch<Y>& batch) {
                    for (Index i = 0; i < std::ssize(batch.rows); ++i) {
                      predictions[2 * batch.candidate + half][position[batch.rows[i]]] =
                          batch.predictions[i];
                    }
                  });
  }
  const DefaultLoss<Y> loss;
  const double weight = 0.5 / static_cast<double>(std::ssize(whole.test) * options.replicates);
  std::vector<ResampledBiasVariance> parts(input.candidates.size(), {.sample_size = size});
  for (std::size_t c = 0; c < parts.size(); ++c) {
    for (Index i = 0; i < std::ssize(whole.test); ++i) {
      const auto first = predictions[2 * c][i];
      const auto second = predictions[2 * c + 1][i];
      parts[c].error += weight * (loss(y[whole.test[i]], first) + loss(y[whole.test[i]], second));
      parts[c].variance += weight * loss(first, second);
    }
    if (!is_finite(parts[c].error + parts[c].variance))
      fail<FitError>({input.caller_name, ": the squared errors overflow"});
  }
  return parts;
}

template <class Y>
std::vector<ResampledBiasVariance> decompose_by_resampling(
    const ToolInput<Y>& input, const ResampledBiasVarianceOptions& options, const Run& run) {
  std::vector<ResampledBiasVariance> curve(input.candidates.size());
  check_at_least(input.caller_name, "replicates", options.replicates, 1);
  Executor executor(input.caller_name, run, options.replicates);
  parallel_reduce(
      options.replicates,
      [&](Index r) { return compare_half_samples(input, options, r, executor); },
      [&](const std::vector<ResampledBiasVariance>& parts) {
        for (std::size_t c = 0; c < curve.size(); ++c) {
          curve[c].error += parts[c].error;
          curve[c].variance += parts[c].variance;
          curve[c].bias_and_noise = curve[c].error - curve[c].variance;
          curve[c].sample_size = parts[c].sample_size;
        }
        executor.advance(1);
      });
  return curve;
}

STATLEARN_PRECOMPILED(std::vector<ResampledBiasVariance> decompose_by_resampling<Vector>(
    const ToolInput<Vector>&, const ResampledBiasVarianceOptions&, const Run&));
STATLEARN_PRECOMPILED(std::vector<ResampledBiasVariance> decompose_by_resampling<Labels>(
    const ToolInput<Labels>&, const ResampledBiasVarianceOptions&, const Run&));

}  // namespace statlearn::detail
