#pragma once

#include <atomic>
#include <limits>
#include <optional>

#include <statlearn/core/precompiled.hpp>
#include <statlearn/linear/detail/linear_leave_one_out.hpp>
#include <statlearn/numerics/linear_folds.hpp>

// The fits of least squares and ridge without each fold, for prediction intervals.

namespace statlearn::detail {

/// The fits from the moments of the folds, as one map about the mean of all the rows.
template <class = void>
std::optional<LinearFolds> fit_folds_by_moments(const LinearTask<Vector>& shortcut) {
  const CrossValidationTask<Vector>& task = shortcut.task;
  const Observations& data = shortcut.data;
  const LinearOptions& options = shortcut.options;
  const MomentsShape shape = get_linear_shape(data);
  if (shape.scatter != Scatter::pooled || !can_use_fold_moments(task.splits, shape)) return {};
  const Index p = data.X.cols();
  const Index folds = task.splits.count;
  const FoldMoments<> moments = compute_fold_moments(options.caller_name, data, shape, task.splits);
  const LazyTrainingRows all(data, task.splits, -1);
  const Index varying = LinearSolver<>(options, moments.all, p, all).scale().varying;
  LinearFolds fits{.map = {Vector(p), Matrix(p, folds), Vector(folds)}};
  std::copy_n(moments.all.mean().origin.data(), p, fits.map.origin.data());
  std::atomic<bool> is_equivalent = true;
  parallel_for(folds, [&](Index fold) {
    const LazyTrainingRows train(data, task.splits, fold);
    LinearSolver<> solver(options, moments.training[fold], p, train);
    if (!shortcut.is_equivalent(solver, varying)) is_equivalent = false;
    const Affine fold_map = solver.solve(shortcut.penalties[0].lambda, false).map;
    std::copy_n(fold_map.slopes.data(), p, &fits.map.slopes(0, fold));
    fits.map.level[fold] = fold_map.level[0];
    for (Index j = 0; j < p; ++j) {
      fits.map.level[fold] += (fits.map.origin[j] - fold_map.origin[j]) * fold_map.slopes(j, 0);
    }
  });
  if (!is_equivalent) return {};
  fits.residuals = task.response;
  for_each_block(data.X, [&](Index first, const SampleView& block) {
    const PaddedMatrix predictions = apply(fits.map, block);
    for (Index i = 0; i < block.rows(); ++i) {
      fits.residuals[first + i] -= predictions(i, (*task.splits.fold_of_row)[first + i]);
    }
  });
  return fits;
}

// With z(x) scaled so that z(x) . z(x_i) w_i is the weight of y_i in the prediction at x, leaving
// out row i takes z(x) . z(x_i) w_i e_i from that prediction, where e_i = r_i / (1 - leverage_i) is
// its held-out residual (the Sherman-Morrison formula).
template <class = void>
std::optional<LinearFolds> fit_folds_by_leverages(const LinearTask<Vector>& shortcut) {
  const CrossValidationTask<Vector>& task = shortcut.task;
  const Observations& data = shortcut.data;
  const LinearOptions& options = shortcut.options;
  const Index p = data.X.cols();
  const LazyTrainingRows all(data, task.splits, -1);
  LinearSolver<> solver(options, compute_moments(options.caller_name, data, get_linear_shape(data)),
                        p, all);
  if (!shortcut.is_equivalent(solver, solver.scale().varying)) return {};
  const PathSegment segment = fit_single_segment(solver, shortcut.penalties, true);
  const auto hat = compute_leverage_terms(solver, segment);
  const Index r = segment.root.B.cols();
  LinearFolds fits{{segment.map.origin, Matrix(p, r + 1), Vector(r + 1)},
                   Matrix(r + 1, data.X.rows()),
                   Vector(data.X.rows())};
  prefer_huge_pages(fits.shifts.data(), fits.shifts.size());
  std::fill_n(std::copy_n(segment.root.B.data(), p * r, fits.map.slopes.data()), p, 0.0);
  for (Index c = 0; c < r; ++c) fits.map.level[c] = -hat.shift(0, c);
  fits.map.level[r] = std::sqrt(hat.intercept_term);
  const LeftOutView left_out(data.X, task.splits);
  for_each_block(left_out, [&](Index first, const SampleView& block) {
    const PaddedMatrix centred = packed(block, segment.map.origin.data());
    const PaddedMatrix z = apply_to_centred(fits.map, centred);
    const PaddedMatrix fitted = apply_to_centred(segment.map, centred);
    for (Index i = 0; i < block.rows(); ++i) {
      double leverage = 0;
      for (Index c = 0; c <= r; ++c) leverage += square(z(i, c));
      leverage *= block.weight(i);
      const double residual = leverage < hat.limit
                                  ? (task.response[first + i] - fitted(i, 0)) / (1 - leverage)
                                  : std::numeric_limits<double>::quiet_NaN();
      fits.residuals[first + i] = residual;
      for (Index c = 0; c <= r; ++c)
        fits.shifts(c, first + i) = -z(i, c) * block.weight(i) * residual;
    }
  });
  return fits;
}

template <class = void>
std::optional<LinearFolds> compute_linear_folds(LinearOptions options, double lambda,
                                                const CrossValidationTask<Vector>& task) {
  options.standardized = task.pending_transform == PendingTransform::standardization;
  const LinearTask<Vector> shortcut{
      task, {task.features, make_view(task.response)}, options, {{0, lambda}}, nullptr, {}};
  if (task.splits.fold_of_row == nullptr || !shortcut.applies()) return {};
  return task.splits.is_leave_one_out() ? fit_folds_by_leverages(shortcut)
                                        : fit_folds_by_moments(shortcut);
}

STATLEARN_PRECOMPILED(std::optional<LinearFolds> compute_linear_folds<>(
    LinearOptions, double, const CrossValidationTask<Vector>&));

}  // namespace statlearn::detail
