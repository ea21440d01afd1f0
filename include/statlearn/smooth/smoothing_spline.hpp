#pragma once

#include <optional>

#include <statlearn/protocol/out_of_fold.hpp>
#include <statlearn/smooth/detail/spline_fit.hpp>

namespace statlearn {
/// Minimises RSS + lambda times the integral of the squared second derivative (ESL, 2nd ed.,
/// eq. 5.9).
struct SmoothingSpline {
  /// The trace of the smoother, from 2 for a line to the number of distinct x.
  std::optional<double> degrees_of_freedom = {};
  std::optional<double> lambda = {};     ///< In place of that; >= 0, in the units of x.
  Selection selection = Selection::gcv;  ///< If neither is set.

  /// Takes (X, y) or (X, y, weights), and then optionally a Run.
  template <class... Data>
  [[nodiscard]] auto fit(const Data&... data) const -> FitResult<SmoothingSpline, Data...> {
    return fit_estimator(*this, data...);
  }
};

template <>
struct EstimatorTraits<SmoothingSpline> : ViewEstimatorTraits<Vector> {
  static constexpr std::string_view name = "SmoothingSpline::fit";
  static constexpr Capabilities capabilities{.weights = true,
                                             .shortcut = {.weights = true, .copies = true}};

  static void validate_options(const SmoothingSpline& options, const FitContext& context) {
    if (options.lambda) detail::check_non_negative(context.caller_name, "lambda", *options.lambda);
    if (!options.degrees_of_freedom) return;
    if (options.lambda)
      detail::fail<InvalidInput>(
          {context.caller_name, ": set degrees_of_freedom or lambda, not both"});
    if (!(*options.degrees_of_freedom >= 2))
      detail::fail<InvalidInput>({context.caller_name,
                                  ": degrees_of_freedom must be >= 2, which is a line, got ",
                                  *options.degrees_of_freedom});
  }

  template <class Y>
  static SplineModel fit(const SmoothingSpline& options, const DatasetView<Y>& dataset,
                         const FitContext& /*context*/) {
    return detail::fit_smoothing_spline(options, dataset.features, dataset.response);
  }

  template <class Y>
  static bool predict_out_of_fold(const Candidates<SmoothingSpline>& candidates,
                                  const CrossValidationTask<Y>& task, PredictionSink<Y>& sink) {
    return detail::predict_spline_left_out(candidates, task, sink);
  }

  static bool chooses_smoothness(const SmoothingSpline& options) {
    return !options.degrees_of_freedom && !options.lambda;
  }

  /// A penalty that was estimated counts as one parameter, unless it ended at its limit, a line.
  static double count_search_freedom(const SmoothingSpline& options, const SplineModel& model,
                                     const DatasetView<Vector>& /*dataset*/) {
    return chooses_smoothness(options) && model.degrees_of_freedom() > 2.01 ? 1 : 0;
  }

  static constexpr auto list_options(auto visit) {
    return visit("degrees_of_freedom", &SmoothingSpline::degrees_of_freedom, "lambda",
                 &SmoothingSpline::lambda, "selection", &SmoothingSpline::selection);
  }
};

STATLEARN_PRECOMPILED_ESTIMATOR(SmoothingSpline, Vector);

}  // namespace statlearn
