#pragma once

#include <statlearn/linear/detail/linear_leave_one_out.hpp>
#include <statlearn/linear/detail/linear_task.hpp>

// Held-out predictions of linear fits, without refitting.

namespace statlearn::detail {

template <class Y>
std::vector<PathSegment> fit_segments(const LinearTask<Y>& linear, LinearSolver<>& solver) {
  std::vector<PathSegment> segments;
  for (std::span<const Penalty> remaining = linear.penalties; !remaining.empty();) {
    PathSegment segment = linear.make_selection_segment
                              ? linear.make_selection_segment(solver, remaining)
                              : linear.make_segment(solver, remaining, false);
    remaining = remaining.subspan(segment.penalties.size());
    segments.push_back({segment.penalties, std::move(segment.map)});
  }
  return segments;
}

template <class Y>
void emit_predictions(const LinearTask<Y>& linear, const std::vector<PathSegment>& segments,
                      Index split, Rows rows, PredictionSink<Y>& sink) {
  const Observations& data = linear.data;
  const OwningSampleView X(data.X, rows);
  const PaddedMatrix centred = packed(X, segments[0].map.origin.data());
  const Index m = data.Y.cols();
  for (const PathSegment& segment : segments) {
    const PaddedMatrix fitted = apply_to_centred(segment.map, centred);
    sink.with_error_context(-1, split,
                            [&] { check_result(linear.options.caller_name, X, 0, fitted); });
    for (Index c = 0; c < std::ssize(segment.penalties); ++c) {
      linear.emit(segment.penalties[c].candidate, split, rows, fitted.columns(c * m, m), sink);
    }
  }
}

/// All the penalties from one pass over a split's training rows, read in place.
template <class Y>
void predict_split(const LinearTask<Y>& linear, Index split, PredictionSink<Y>& sink) {
  const CrossValidationTask<Y>& task = linear.task;
  const Observations& data = linear.data;
  const Split rows = task.splits.at(split);
  const LazyTrainingRows train(data, task.splits, split);
  std::vector<PathSegment> segments;
  sink.with_error_context(-1, split, [&] {
    LinearSolver<> solver(
        linear.options,
        compute_moments(linear.options.caller_name, train(), get_linear_shape(train())),
        data.X.cols(), train);
    segments = fit_segments(linear, solver);
  });
  for_each_block(rows.test, data.X.cols(), sink, [&](Rows block, PredictionSink<Y>& part) {
    emit_predictions(linear, segments, split, block, part);
  });
}

template <class Y>
void predict_from_fold_moments(const LinearTask<Y>& linear, PredictionSink<Y>& sink) {
  const CrossValidationTask<Y>& task = linear.task;
  const Observations& data = linear.data;
  const Index p = data.X.cols();
  const FoldMoments<> moments =
      compute_fold_moments(task.context.caller_name, data, get_linear_shape(data), task.splits);
  const LazyTrainingRows all(data, task.splits, -1);
  LinearSolver<> full_solver(linear.options, moments.all, p, all);
  const Index full_rank = linear.penalties[0].lambda == 0 ? full_solver.rank() : -1;
  const std::vector<bool> is_outside_span = linear.find_splits_outside_span(full_solver);
  std::vector<std::vector<PathSegment>> segments(task.splits.count);
  sink.for_each_local_task(task.splits.count, [&](Index fold, PredictionSink<Y>& part) {
    if (is_outside_span[fold]) return linear.refit_split(fold, part);
    const LazyTrainingRows train(data, task.splits, fold);
    // Without an outlier, a fold can show a direction that was only rounding beside it.
    LinearOptions fold_options = linear.options;
    fold_options.rank_bound = full_rank;
    for (Index j = 0; j < p; ++j) {
      const double squares = moments.training[fold].within(j);
      if (squares > 0 && 100 * squares < moments.all.within(j)) fold_options.rank_bound = -1;
    }
    part.with_error_context(-1, fold, [&] {
      LinearSolver<> solver(fold_options, moments.training[fold], p, train);
      if (linear.is_equivalent(solver, full_rank)) segments[fold] = fit_segments(linear, solver);
    });
    if (segments[fold].empty()) linear.refit_split(fold, part);
  });
  for_each_fold_block(task.splits, p, sink, [&](Index fold, Rows rows, PredictionSink<Y>& part) {
    if (!segments[fold].empty()) emit_predictions(linear, segments[fold], fold, rows, part);
  });
}

/// Gives the sink the predictions of all the penalties. linear.applies() must hold.
template <class Y>
void run_linear_shortcut(LinearTask<Y> linear, PredictionSink<Y>& sink) {
  const SplitRange& splits = linear.task.splits;
  linear.options.standardized = linear.task.pending_transform == PendingTransform::standardization;
  const MomentsShape shape = get_linear_shape(linear.data);
  if (splits.is_leave_one_out() && !linear.make_selection_segment)
    return predict_leave_one_out(linear, sink);
  if (shape.scatter == Scatter::pooled && can_use_fold_moments(splits, shape)) {
    return predict_from_fold_moments(linear, sink);
  }
  for_each_split(splits, 1, sink, [&](Index /*item*/, Index split, PredictionSink<Y>& part) {
    const auto fit_split = [&] { predict_split(linear, split, part); };
    // A single split comes from a pipeline, which shares its earlier steps or counts the refit.
    const bool shares_work = linear.penalties.size() > 1 || splits.count == 1;
    return shares_work ? fit_split() : part.run_refit(fit_split);
  });
}

/// Runs the shortcut if it applies, and returns whether it did.
template <class Y>
bool try_linear_shortcut(const LinearTask<Y>& linear, PredictionSink<Y>& sink) {
  if (!linear.applies()) return false;
  run_linear_shortcut(linear, sink);
  return true;
}

/// The predict_out_of_fold of a regressor with an `intercept` option, whose penalty is
/// get_lambda(estimator).
template <class E, class GetLambda>
bool try_regression_shortcut(const Candidates<E>& candidates,
                             const CrossValidationTask<Vector>& task, PredictionSink<Vector>& sink,
                             MakeSegment make_segment, const GetLambda& get_lambda) {
  const auto make_task = [&](bool intercept) {
    return LinearTask<Vector>{task,
                              {task.features, make_view(task.response)},
                              {.caller_name = estimator_name<E>, .intercept = intercept},
                              {},
                              make_segment,
                              emit_fitted};
  };
  LinearTask<Vector> shortcuts[] = {make_task(false), make_task(true)};
  for (const Candidate<E>& candidate : candidates) {
    insert_penalty(shortcuts[candidate.estimator.intercept ? 1 : 0].penalties,
                   {candidate.id, get_lambda(candidate.estimator)});
  }
  for (const LinearTask<Vector>& shortcut : shortcuts) {
    if (!shortcut.penalties.empty() && !shortcut.applies()) return false;
  }
  for (const LinearTask<Vector>& shortcut : shortcuts) {
    if (!shortcut.penalties.empty()) run_linear_shortcut(shortcut, sink);
  }
  return true;
}

}  // namespace statlearn::detail
