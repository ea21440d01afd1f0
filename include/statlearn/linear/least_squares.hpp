#pragma once

#include <statlearn/linear/detail/linear_folds.hpp>
#include <statlearn/linear/detail/linear_shortcut.hpp>
#include <statlearn/linear/detail/linear_solver.hpp>
#include <statlearn/linear/linear_model.hpp>
#include <statlearn/protocol/out_of_fold.hpp>

namespace statlearn {

/// Least squares: minimises |y - b0 - Xb|^2 (ESL, 2nd ed., eq. 3.2). Where columns are dependent,
/// or outnumber the rows, the slopes are those of least norm. A matrix response is fitted
/// column by column, from one factorisation.
struct LeastSquares {
  bool intercept = true;  ///< False forces the fit through the origin.

  /// Takes (X, y), (X, y, weights) or (moments), and then optionally a Run.
  template <class... Data>
  [[nodiscard]] auto fit(const Data&... data) const -> FitResult<LeastSquares, Data...> {
    return fit_estimator(*this, data...);
  }
};

template <>
struct EstimatorTraits<LeastSquares> : ViewEstimatorTraits<Vector, Matrix> {
  static constexpr std::string_view name = "LeastSquares::fit";
  static constexpr Capabilities capabilities{
      .weights = true, .moments = true, .shortcut = detail::any_task};

  static bool has_intercept(const LeastSquares& options) { return options.intercept; }

  template <class Y>
  static LinearModelFor<Y> fit(const LeastSquares& options, const DatasetView<Y>& dataset,
                               const FitContext& /*context*/) {
    return LinearModelFor<Y>(
        detail::fit_linear({.caller_name = name, .intercept = options.intercept},
                           {dataset.features, detail::make_view(dataset.response)}, 0));
  }

  template <class Y>
  static bool predict_out_of_fold(const Candidates<LeastSquares>& candidates,
                                  const CrossValidationTask<Y>& task, PredictionSink<Y>& sink) {
    return detail::try_regression_shortcut(candidates, task, sink, detail::fit_single_segment<>,
                                           [](const LeastSquares&) { return 0.0; });
  }

  template <class Y>
  static std::optional<detail::LinearFolds> fit_linear_folds(const LeastSquares& options,
                                                             const LinearModel& /*model*/,
                                                             const CrossValidationTask<Y>& task) {
    return detail::compute_linear_folds({.caller_name = name, .intercept = options.intercept}, 0,
                                        task);
  }

  static constexpr auto list_options(auto visit) {
    return visit("intercept", &LeastSquares::intercept);
  }
};

STATLEARN_PRECOMPILED_ESTIMATOR(LeastSquares, Vector);

}  // namespace statlearn
