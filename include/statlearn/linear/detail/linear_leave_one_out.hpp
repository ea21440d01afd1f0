#pragma once

#include <statlearn/kernels/left_out.hpp>
#include <statlearn/kernels/squares.hpp>
#include <statlearn/linear/detail/linear_task.hpp>

// Leave-one-out predictions of linear fits, from one fit to all the rows.

namespace statlearn::detail {

struct LeverageTerms {
  Matrix shift;           ///< Of x' root, from the origin to the mean.
  double intercept_term;  ///< The intercept's term, for each unit of weight.
  double limit;           ///< A row with more leverage than this is refitted.
};

/// Dividing by a small 1 - leverage would magnify rounding. And where a direction is within a
/// factor of 100 of the cut-off for rank, any row with some leverage may change the rank.
template <class = void>
LeverageTerms compute_leverage_terms(const LinearSolver<>& solver, const PathSegment& segment) {
  Matrix offset(1, solver.columns());
  std::copy_n(solver.centre().offset.data(), offset.size(), offset.data());
  const double intercept_term = solver.has_intercept() ? 1 / solver.centre().count : 0;
  const bool near_cut_off = sum_weighted_squares(segment.root.B, solver.scale().rounding) > 1e-4;
  return {product(offset, segment.root.B), intercept_term, near_cut_off ? 1e-3 : 1 - 1e-3};
}

// This is exact because the penalty does not depend on the rows.
template <class Y>
void predict_by_leverages(const LinearTask<Y>& linear, const PathSegment& segment,
                          const LeverageTerms& hat, const SampleView& left_out,
                          const std::vector<bool>& is_outside_span, Rows rows,
                          PredictionSink<Y>& sink) {
  const CrossValidationTask<Y>& task = linear.task;
  const Observations& data = linear.data;
  const Index n = std::ssize(rows);
  const Index m = data.Y.cols();
  const PaddedMatrix centred = packed(data.X.middle_rows(rows[0], n), segment.map.origin.data());
  const PaddedMatrix y = packed(data.Y.middle_rows(rows[0], n), nullptr);
  const PaddedMatrix scores(n, segment.root.B.cols());
  multiply(scores, centred, segment.root.B, {.below = segment.root.below});
  dispatch(SquareKernel{scores, hat.shift.data()});
  const PaddedMatrix leverages(n, segment.damping.cols());
  multiply(leverages, scores, segment.damping);
  const PaddedMatrix fitted = apply_to_centred(segment.map, centred);
  const PaddedMatrix weights(n, 1);
  for (Index i = 0; i < n; ++i) weights(i, 0) = left_out.weight(rows[i]);

  for (Index c = 0; c < leverages.cols; ++c) {
    const Index candidate = segment.penalties[c].candidate;
    double* leverage = leverages.col(c);
    dispatch(
        LeftOutKernel{y, fitted.columns(c * m, m), leverage, hat.intercept_term, weights.data});
    for_each_accurate_run(
        n,
        [&](Index i) {
          return leverage[i] < hat.limit &&
                 (weights(i, 0) > 0 || !is_outside_span[(*task.splits.fold_of_row)[rows[i]]]);
        },
        [&](Index first, Index count) {
          linear.emit(candidate, -1, rows.subspan(first, count),
                      fitted.part(first, c * m, count, m), sink);
        },
        [&](Index i) { task.refit(candidate, (*task.splits.fold_of_row)[rows[i]], sink); });
  }
}

// LeftOutKernel's formula with lambda cancelled from both parts, so that it holds at 0 too.
template <class Y>
bool try_dual_leave_one_out(const LinearTask<Y>& linear, LinearSolver<>& solver,
                            const Penalty& penalty, Rows rows, PredictionSink<Y>& sink) {
  const CrossValidationTask<Y>& task = linear.task;
  const Observations& data = linear.data;
  if (task.splits.copies != nullptr) return false;
  for (Index i = 0; data.X.weights != nullptr && i < data.X.rows(); ++i) {
    // Very uneven weights would cost digits, and rows of weight 0 are not in the solver.
    if (data.X.weights[i] * static_cast<double>(data.X.rows()) * 1e3 < solver.centre().count)
      return false;
  }
  const auto solution = solver.dual().solve(penalty.lambda);
  if (!solution) return false;
  const PaddedMatrix fitted(data.Y.rows(), data.Y.cols());
  for (Index k = 0; k < fitted.cols; ++k) {
    for (Index i = 0; i < fitted.rows; ++i) {
      fitted(i, k) = data.Y(i, k) -
                     solution->weights(i, k) / solution->diagonal[i] / std::sqrt(data.X.weight(i));
    }
  }
  linear.emit(penalty.candidate, -1, rows, fitted, sink);
  sink.report_progress();
  return true;
}

template <class Y>
void predict_leave_one_out(const LinearTask<Y>& linear, PredictionSink<Y>& sink) {
  const CrossValidationTask<Y>& task = linear.task;
  const Observations& data = linear.data;
  const LazyTrainingRows all(data, task.splits, -1);
  const std::vector<Index> rows = make_sequence(0, data.X.rows());
  LinearSolver<> solver(linear.options,
                        compute_moments(task.context.caller_name, data, get_linear_shape(data)),
                        data.X.cols(), all);
  // Here a refit for each row costs so much that 8 digits are accepted.
  if (task.pending_transform == PendingTransform::change_of_basis &&
      !is_far_from_rank_cut_off(solver, true, 1e8)) {
    return sink.for_each_task(
        task.splits.count, [&](Index s, PredictionSink<Y>& part) { linear.refit_split(s, part); });
  }
  const std::vector<bool> is_outside_span = linear.find_splits_outside_span(solver);
  const LeftOutView left_out(data.X, task.splits);
  for (std::span<const Penalty> remaining = linear.penalties; !remaining.empty();) {
    if (solver.is_wide() && try_dual_leave_one_out(linear, solver, remaining[0], rows, sink)) {
      remaining = remaining.subspan(1);
      continue;
    }
    const PathSegment segment = linear.make_segment(solver, remaining, true);
    const LeverageTerms leverages = compute_leverage_terms(solver, segment);
    for_each_block(rows, data.X.cols(), sink, [&](Rows block, PredictionSink<Y>& part) {
      predict_by_leverages(linear, segment, leverages, left_out, is_outside_span, block, part);
    });
    remaining = remaining.subspan(segment.penalties.size());
  }
}

}  // namespace statlearn::detail
