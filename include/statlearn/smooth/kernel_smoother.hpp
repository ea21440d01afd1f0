#pragma once

#include <optional>

#include <statlearn/protocol/out_of_fold.hpp>
#include <statlearn/smooth/detail/kernel_fit.hpp>
#include <statlearn/smooth/kernel_model.hpp>

namespace statlearn {

/// The mean response, weighted by a kernel of the Euclidean distance: Nadaraya and Watson's (ESL,
/// 2nd ed., eq. 6.2).
struct KernelSmoother {
  /// Above 0, in the units of X. Unset takes a rule of thumb that ignores the shape of y, so it is
  /// worth tuning.
  std::optional<double> bandwidth = {};
  Kernel kernel = Kernel::gaussian;

  /// Takes (X, y) or (X, y, weights), and then optionally a Run.
  template <class... Data>
  [[nodiscard]] auto fit(const Data&... data) const -> FitResult<KernelSmoother, Data...> {
    return fit_estimator(*this, data...);
  }
};

template <>
struct EstimatorTraits<KernelSmoother> : ViewEstimatorTraits<Vector> {
  static constexpr std::string_view name = "KernelSmoother::fit";
  static constexpr Capabilities capabilities{.weights = true,
                                             .shortcut = {.weights = true, .copies = true}};

  static void validate_options(const KernelSmoother& options, const FitContext& context) {
    detail::check_positive(context.caller_name, "bandwidth", options.bandwidth.value_or(1));
  }

  template <class Y>
  static KernelModel fit(const KernelSmoother& options, const DatasetView<Y>& dataset,
                         const FitContext& /*context*/) {
    const SampleView& X = dataset.features;
    return KernelModel(detail::fit_kernel_smoother(options, detail::find_distinct_rows(name, X), X,
                                                   dataset.response));
  }

  template <class Y>
  static bool predict_out_of_fold(const Candidates<KernelSmoother>& candidates,
                                  const CrossValidationTask<Y>& task, PredictionSink<Y>& sink) {
    return detail::predict_kernel_left_out(candidates, task, sink);
  }

  static constexpr auto list_options(auto visit) {
    return visit("bandwidth", &KernelSmoother::bandwidth, "kernel", &KernelSmoother::kernel);
  }
};

STATLEARN_PRECOMPILED_ESTIMATOR(KernelSmoother, Vector);

}  // namespace statlearn
