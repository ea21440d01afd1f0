#pragma once

#include <optional>

#include <statlearn/numerics/affine.hpp>
#include <statlearn/protocol/cross_validation_task.hpp>
#include <statlearn/protocol/estimator_traits.hpp>

namespace statlearn::detail {

/// The fits of a linear method without each fold of a partition. The optional member of its traits
/// fit_linear_folds(estimator, fit_on_all_rows, task) returns them, or std::nullopt. `map` takes
/// the columns that the last step of a pipeline gets.
struct LinearFolds {
  /// Without shifts, its outputs are the predictions of the folds' fits.
  Affine map = {};

  /// For leave-one-out, a column for each row: leaving that row out adds map(x) times the column to
  /// the prediction at x.
  Matrix shifts = {};

  /// Each row's residual from the fit without its fold; NaN where that must be refitted.
  Vector residuals = {};
};

template <class E>
concept HasLinearFolds = requires(const E& estimator, const ModelOf<E, Vector>& model,
                                  const CrossValidationTask<Vector>& task) {
  EstimatorTraits<E>::fit_linear_folds(estimator, model, task);
};

}  // namespace statlearn::detail
