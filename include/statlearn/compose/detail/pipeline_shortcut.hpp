#pragma once

#include <statlearn/compose/detail/steps.hpp>
#include <statlearn/protocol/out_of_fold.hpp>

// Held-out predictions of pipelines, with as few fits of the first step as will do.

namespace statlearn::detail {

/// Whether two steps are known to be the same.
template <class T>
bool are_same_step(const T& a, const T& b) {
  if constexpr (std::equality_comparable<T>) {
    return a == b;
  } else {
    return std::is_empty_v<T>;
  }
}

/// The number of columns that a step makes, if they are the first of those of any wider step of its
/// type; otherwise 0.
template <class T>
Index count_nested_columns([[maybe_unused]] const T& step) {
  if constexpr (requires { EstimatorTraits<T>::count_nested_columns(step); }) {
    return EstimatorTraits<T>::count_nested_columns(step);
  } else {
    return 0;
  }
}

/// Copies `part` to the given rows of Z, which has `row_count` rows.
template <class = void>
void scatter_rows(const Matrix& part, Rows rows, Index row_count, bool zeroes_others, Matrix& Z) {
  if (Z.size() == 0) {
    Z.resize(row_count, part.cols());
    prefer_huge_pages(Z.data(), Z.size());
    if (zeroes_others) Z.setZero();
  }
  if (part.cols() != Z.cols()) {
    fail<FitError>({"transform gave ", Z.cols(), " columns and then ", part.cols()});
  }
  for (Index j = 0; j < Z.cols(); ++j) {
    for (Index i = 0; i < part.rows(); ++i) Z(rows[i], j) = part(i, j);
  }
}

/// Fits the first step, which the candidates share, on one split's training rows, and tries all
/// their later steps on what it makes. Of nested steps it fits the widest.
template <class P, class Y>
void predict_with_shared_step(const Candidates<P>& group, const CrossValidationTask<Y>& task,
                              Index split, const Split& rows, PredictionSink<Y>& sink) {
  using First = decltype(P::first);
  const auto get_width = [](const P& steps) { return count_nested_columns(steps.first); };
  const Candidate<P>* widest = group.data();
  for (const Candidate<P>& candidate : group) {
    if (get_width(candidate.estimator) > get_width(widest->estimator)) widest = &candidate;
  }
  const DatasetSubset<Y> subset(task, rows.train);
  const MaterializedDataset<First, Y> train(subset.get_view());
  const auto& first = select_rows(widest->estimator.first, rows.train);
  auto [fitted, train_output] = sink.with_error_context(
      widest->id, split, [&] { return fit_and_apply_step<First, Y>(first, train, task.context); });
  const auto& model = fitted;
  const Index n = task.features.rows();
  const bool omits_rows = task.splits.fold_of_row == nullptr;
  Matrix values;
  scatter_rows(std::exchange(train_output, {}), rows.train, n, omits_rows, values);
  sink.with_error_context(widest->id, split, [&] {
    const OwningSampleView test(task.features, rows.test);
    scatter_rows(apply_step<First>(model, test), rows.test, n, omits_rows, values);
  });
  const StepOutput output = make_step_output<First>(model, task.features, std::move(values));

  const auto make_all_columns = chain_steps<First>(model, task.context);
  const auto have_same_width = [&](const P& a, const P& b) { return get_width(a) == get_width(b); };
  for (const Candidates<P>& equal_width : group_candidates(group, have_same_width)) {
    SampleView Z = output.get_view(task.features);
    if (const Index width = get_width(equal_width[0].estimator); width > 0) Z.column_count = width;
    const auto make_columns = [&](const SampleView& other) {
      return to_matrix(make_view(make_all_columns(other)).middle_columns(0, Z.cols()));
    };
    CrossValidationTask<Y> inner{{Z, task.response}, task.splits.select_split(split), task.context};
    inner.context.apply_earlier_steps = make_columns;
    predict_held_out(select_members(equal_width, &P::rest), inner, sink);
  }
}

inline bool tests_training_rows(const Split& split, Index row_count) {
  std::vector<bool> is_trained(row_count, false);
  for (const Index row : split.train) is_trained[row] = true;
  return std::any_of(split.test.begin(), split.test.end(),
                     [&](Index row) { return is_trained[row]; });
}

/// One split of candidates that share their first step.
template <class P, class Y>
void predict_split_by_group(const Candidates<P>& group, const CrossValidationTask<Y>& task,
                            Index split, PredictionSink<Y>& sink) {
  const Split rows = task.splits.at(split);
  // A cross-fitted step gives a row one value in training and another in testing.
  if (task.pending_transform != PendingTransform::none ||
      (CrossFits<decltype(P::first), Y> && tests_training_rows(rows, task.features.rows()))) {
    for (const Candidate<P>& candidate : group) task.refit(candidate.id, split, sink);
    return;
  }
  const auto run_group = [&] { predict_with_shared_step(group, task, split, rows, sink); };
  group.size() > 1 ? run_group() : sink.run_refit(run_group);
}

/// Runs the shortcut of the later steps on the output of one fit of the first to all the rows.
/// That leaks nothing, since the result does not depend on that fit.
template <class P, class Y>
bool try_shortcut_on_step_output(const Candidates<P>& group, CrossValidationTask<Y> task,
                                 PredictionSink<Y>& sink) {
  using First = decltype(P::first);
  const SampleView X = task.features;
  const FitContext context = task.context;
  const auto [model, output] = sink.with_error_context(group[0].id, -1, [&] {
    const DatasetSubset<Y> train(task, find_positive_weight_rows(X));
    auto fitted = fit_step<First, Y>(group[0].estimator.first, train.get_view(), context);
    StepOutput made = make_step_output<First>(fitted, X, apply_step<First>(fitted, X));
    return std::pair(std::move(fitted), std::move(made));
  });
  const auto apply_steps = chain_steps<First>(model, context);
  task.features = output.get_view(X);
  task.context.apply_earlier_steps = apply_steps;
  return try_shortcut(select_members(group, &P::rest), task, sink);
}

/// Predicts all the splits at once, if the first step can be deferred.
template <class P, class Y>
bool defer_first_step([[maybe_unused]] const Candidates<P>& group,
                      [[maybe_unused]] const CrossValidationTask<Y>& task,
                      [[maybe_unused]] PredictionSink<Y>& sink) {
  using First = decltype(P::first);
  if constexpr (DeferrableStep<First>) {
    const std::optional<DeferredStep> deferred = EstimatorTraits<First>::defer_step(
        group[0].estimator.first, task.features, task.splits, task.pending_transform);
    // What the step would do to unlabelled rows cannot be told from X.
    if (!deferred || holds_unlabelled_rows(group[0].estimator.rest)) return false;
    CrossValidationTask<Y> inner = task;
    inner.pending_transform = deferred->pending_transform;
    if (deferred->is_identity && inner.pending_transform == PendingTransform::none) {
      predict_held_out(select_members(group, &P::rest), inner, sink);
      return true;
    }
    if constexpr (HasShortcut<decltype(P::rest), Y>) {
      if (!deferred->is_applied) return try_shortcut(select_members(group, &P::rest), inner, sink);
      const std::vector<Index>& inexact = deferred->inexact_splits;
      // Rows outside a lone split may hold anything.
      if (task.splits.fold_of_row == nullptr || 2 * std::ssize(inexact) > task.splits.count)
        return false;
      bool has_run = false;
      sink.with_skipped_splits(inexact,
                               [&] { has_run = try_shortcut_on_step_output(group, inner, sink); });
      if (has_run && !inexact.empty()) {
        sink.for_each_task(std::ssize(inexact), [&](Index i, PredictionSink<Y>& part) {
          if (!part.skips_split(inexact[i])) predict_split_by_group(group, task, inexact[i], part);
        });
      }
      return has_run;
    }
  }
  return false;
}

template <class P, class Y>
bool predict_pipelines_out_of_fold(const Candidates<P>& candidates,
                                   const CrossValidationTask<Y>& task, PredictionSink<Y>& sink) {
  const auto groups = group_candidates(candidates, [](const P& a, const P& b) {
    return are_same_step(a.first, b.first) ||
           std::min(count_nested_columns(a.first), count_nested_columns(b.first)) > 0;
  });
  std::vector<const Candidates<P>*> remaining;
  for (const Candidates<P>& group : groups) {
    if (!defer_first_step(group, task, sink)) remaining.push_back(&group);
  }
  if (task.pending_transform != PendingTransform::none && remaining.size() == groups.size())
    return false;
  for_each_split(task.splits, std::ssize(remaining), sink,
                 [&](Index g, Index split, PredictionSink<Y>& part) {
                   predict_split_by_group(*remaining[g], task, split, part);
                 });
  return true;
}

STATLEARN_PRECOMPILED(void scatter_rows<>(const Matrix&, Rows, Index, bool, Matrix&));

}  // namespace statlearn::detail
