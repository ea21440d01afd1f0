#pragma once

#include <statlearn/data/checks.hpp>
#include <statlearn/linear/detail/linear_folds.hpp>
#include <statlearn/linear/detail/linear_shortcut.hpp>
#include <statlearn/linear/detail/linear_solver.hpp>
#include <statlearn/linear/detail/penalty_path.hpp>
#include <statlearn/linear/linear_model.hpp>
#include <statlearn/protocol/out_of_fold.hpp>

namespace statlearn {

/// Ridge regression: minimises |y - b0 - Xb|^2 + lambda |b|^2 (ESL, 2nd ed., eq. 3.41).
/// The intercept b0 is not penalised, and the columns of X are not rescaled.
struct Ridge {
  double lambda = 1.0;    ///< Finite and >= 0. Larger trades variance for bias; 0 is least squares.
  bool intercept = true;  ///< False forces the fit through the origin.

  /// Takes (X, y), (X, y, weights) or (moments), and then optionally a Run.
  template <class... Data>
  [[nodiscard]] auto fit(const Data&... data) const -> FitResult<Ridge, Data...> {
    return fit_estimator(*this, data...);
  }
};

template <>
struct EstimatorTraits<Ridge> : ViewEstimatorTraits<Vector, Matrix> {
  static constexpr std::string_view name = "Ridge::fit";
  static constexpr Capabilities capabilities{
      .weights = true, .moments = true, .shortcut = detail::any_task};

  static void validate_options(const Ridge& ridge, const FitContext& context) {
    detail::check_non_negative(context.caller_name, "lambda", ridge.lambda);
  }

  static bool has_intercept(const Ridge& ridge) { return ridge.intercept; }

  template <class Y>
  static LinearModelFor<Y> fit(const Ridge& ridge, const DatasetView<Y>& dataset,
                               const FitContext& /*context*/) {
    return LinearModelFor<Y>(
        detail::fit_linear({.caller_name = name, .intercept = ridge.intercept},
                           {dataset.features, detail::make_view(dataset.response)}, ridge.lambda));
  }

  template <class Y>
  static bool predict_out_of_fold(const Candidates<Ridge>& candidates,
                                  const CrossValidationTask<Y>& task, PredictionSink<Y>& sink) {
    return detail::try_regression_shortcut(candidates, task, sink, detail::fit_decomposed_segment<>,
                                           [](const Ridge& ridge) { return ridge.lambda; });
  }

  template <class Y>
  static std::optional<detail::LinearFolds> fit_linear_folds(const Ridge& ridge,
                                                             const LinearModel& /*model*/,
                                                             const CrossValidationTask<Y>& task) {
    return detail::compute_linear_folds({.caller_name = name, .intercept = ridge.intercept},
                                        ridge.lambda, task);
  }

  static constexpr auto list_options(auto visit) {
    return visit("lambda", &Ridge::lambda, "intercept", &Ridge::intercept);
  }
};

STATLEARN_PRECOMPILED_ESTIMATOR(Ridge, Vector);

}  // namespace statlearn
