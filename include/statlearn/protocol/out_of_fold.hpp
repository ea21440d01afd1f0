#pragma once

#include <statlearn/protocol/cross_validation_task.hpp>
#include <statlearn/protocol/fit_estimator.hpp>

// The driver of held-out predictions: by plain refitting, or through the optional member of the
// estimator's traits
//
//   static bool predict_out_of_fold(const Candidates<E>&, const CrossValidationTask<Y>&,
//                                   PredictionSink<Y>&);
//
// That shortcut gives the sink what refitting would, up to rounding, or declines by returning false
// before it has given anything.

namespace statlearn::detail {

/// Returns work(), which is on some of the rows. A user's type gets a copy of those, and cannot
/// name an invalid row by the caller's index. on_all_rows() then raises the error that does.
template <class Work>
auto with_source_row_errors(const Work& work, FunctionRef<void()> on_all_rows) {
  try {
    return work();
  } catch (const CopiedRowError&) {
    on_all_rows();
    throw;
  }
}

/// Gives the sink a fitted model's predictions for some held-out rows.
template <class E, class Model, class Y>
void score_model(const Model& model, Index candidate, Index split, const SampleView& X, Rows rows,
                 PredictionSink<Y>& sink) {
  Predictions<Y> predictions;
  const auto predict = [&](const SampleView& test) {
    try {
      predictions.make(model, to_model_input<E>(test), sink.needs_probabilities());
    } catch (...) {
      if (UsesViews<E>) throw;
      rethrow_for_copied_rows(test);
    }
  };
  sink.with_error_context(candidate, split, [&] {
    with_source_row_errors([&] { predict(OwningSampleView(X, rows)); }, [&] { predict(X); });
  });
  sink.add(predictions.batch(rows, candidate, split));
}

/// Fits an estimator on some rows, and returns use(model). The fit's errors start with
/// format_error_context().
template <class E, class Y, class Use>
auto with_fitted_model(const E& estimator, const DatasetView<Y>& dataset,
                       const std::vector<Index>& rows, const FitContext& context,
                       FunctionRef<std::string()> format_error_context, const Use& use) {
  // All three outlive the model, in case a user's refers to them.
  const DatasetSubset<Y> subset(dataset, rows);
  const MaterializedDataset<E, Y> train(subset.get_view());
  const auto& restricted = select_rows(estimator, rows);
  return use([&] {
    try {
      return with_source_row_errors([&] { return fit_dataset<E, Y>(restricted, train, context); },
                                    [&] { fit_dataset(estimator, dataset, context); });
    } catch (...) {
      rethrow_with_context(format_error_context());
    }
  }());
}

/// The definition that every shortcut must equal: fit on the training rows, predict the others.
template <class E, class Y>
void refit(const Candidate<E>& candidate, const CrossValidationTask<Y>& task, Index split,
           PredictionSink<Y>& sink) {
  if (sink.skips_split(split)) return;
  const Split rows = task.splits.at(split);
  sink.run_refit([&] {
    with_fitted_model<E, Y>(
        candidate.estimator, task, rows.train, task.context,
        [&] { return sink.format_error_context(candidate.id, split); },
        [&](const auto& model) {
          score_model<E>(model, candidate.id, split, task.features, rows.test, sink);
        });
  });
}

/// Runs work(item, split, sink) in parallel for every split and each of `item_count` items, such
/// as candidates or groups of them.
template <class Y>
void for_each_split(
    const SplitRange& splits, Index item_count, PredictionSink<Y>& sink,
    std::type_identity_t<FunctionRef<void(Index, Index, PredictionSink<Y>&)>> work) {
  sink.for_each_task(splits.count * item_count, [&](Index index, PredictionSink<Y>& part) {
    const Index split = splits.first + index / item_count;
    if (!part.skips_split(split)) work(index % item_count, split, part);
  });
}

/// The plain definition for some candidates on every split.
template <class E, class Y>
void refit_each(const Candidates<E>& candidates, const CrossValidationTask<Y>& task,
                PredictionSink<Y>& sink) {
  for_each_split(task.splits, std::ssize(candidates), sink,
                 [&](Index c, Index split, PredictionSink<Y>& part) {
                   task.refit(candidates[c].id, split, part);
                 });
}

/// Calls run_group(group), which may decline, on each group. If the first declines so does this,
/// and a later one that declines is refitted.
template <class E, class Y, class RunGroup>
bool run_shortcut_by_group(const std::vector<Candidates<E>>& groups,
                           const CrossValidationTask<Y>& task, PredictionSink<Y>& sink,
                           const RunGroup& run_group) {
  for (const Candidates<E>& group : groups) {
    if (run_group(group)) continue;
    if (&group == groups.data()) return false;
    refit_each(group, task, sink);
  }
  return true;
}

template <class E, class Y>
concept HasShortcut =
    AcceptsResponse<E, Y> && requires(const Candidates<E>& candidates,
                                      const CrossValidationTask<Y>& task, PredictionSink<Y>& sink) {
      { EstimatorTraits<E>::predict_out_of_fold(candidates, task, sink) } -> std::same_as<bool>;
    };

template <class Y>
bool can_handle(const ShortcutCapabilities& shortcut, const CrossValidationTask<Y>& task) {
  using enum PendingTransform;
  return (task.features.weights == nullptr || shortcut.weights) &&
         (task.splits.copies == nullptr || shortcut.copies) &&
         (task.pending_transform != standardization || shortcut.standardization) &&
         (task.pending_transform != change_of_basis || shortcut.change_of_basis);
}

/// Validates the candidates' options, then runs their shortcut if they have one that applies.
template <class E, class Y>
bool try_shortcut([[maybe_unused]] const Candidates<E>& candidates,
                  [[maybe_unused]] const CrossValidationTask<Y>& task,
                  [[maybe_unused]] PredictionSink<Y>& sink) {
  if constexpr (HasShortcut<E, Y>) {
    using Traits = EstimatorTraits<E>;
    for (const Candidate<E>& candidate : candidates) {
      sink.with_error_context(candidate.id, -1, [&] {
        Traits::validate_options(candidate.estimator, task.context.with_caller_name(Traits::name));
      });
    }
    return task.features.cols() > 0 && can_handle(Traits::capabilities.shortcut, task) &&
           Traits::predict_out_of_fold(candidates, task, sink);
  } else {
    return false;
  }
}

/// Gives the sink every candidate's predictions on every split.
template <class E, class Y>
void predict_held_out(const Candidates<E>& candidates, CrossValidationTask<Y> task,
                      PredictionSink<Y>& sink) {
  const auto refit_one = [&](Index id, Index split, PredictionSink<Y>& part) {
    refit(find_candidate(candidates, id), task, split, part);
  };
  task.refit = refit_one;
  const SplitRange& splits = task.splits;
  const BatchBounds bounds{.first_candidate = candidates.front().id,
                           .last_candidate = candidates.back().id,
                           .first_split = splits.is_leave_one_out() ? -1 : splits.first,
                           .last_split = splits.first + splits.count - 1,
                           .last_row = task.features.rows() - 1,
                           .fold_of_row = splits.fold_of_row};
  sink.with_bounds(bounds, [&] {
    if (!try_shortcut(candidates, task, sink)) refit_each(candidates, task, sink);
  });
}

STATLEARN_PRECOMPILED(class DatasetSubset<Vector>);
STATLEARN_PRECOMPILED(
    void for_each_split<Vector>(const SplitRange&, Index, PredictionSink<Vector>&,
                                FunctionRef<void(Index, Index, PredictionSink<Vector>&)>));
STATLEARN_PRECOMPILED(class DatasetSubset<Labels>);
STATLEARN_PRECOMPILED(
    void for_each_split<Labels>(const SplitRange&, Index, PredictionSink<Labels>&,
                                FunctionRef<void(Index, Index, PredictionSink<Labels>&)>));

}  // namespace statlearn::detail

/// Puts an estimator's fit to a response of type Y in statlearn::compiled. Use it in namespace
/// statlearn, after the estimator's traits.
#define STATLEARN_PRECOMPILED_FIT(E, Y) \
  STATLEARN_PRECOMPILED(                \
      detail::FittedModel<E, Y> fit_dataset(const E&, const DatasetView<Y>&, const FitContext&))

/// The same with its held-out predictions.
#define STATLEARN_PRECOMPILED_ESTIMATOR(E, Y)                                    \
  STATLEARN_PRECOMPILED_FIT(E, Y);                                               \
  STATLEARN_PRECOMPILED(bool detail::try_shortcut(                               \
      const Candidates<E>&, const CrossValidationTask<Y>&, PredictionSink<Y>&)); \
  STATLEARN_PRECOMPILED(void detail::predict_held_out(const Candidates<E>&,      \
                                                      CrossValidationTask<Y>, PredictionSink<Y>&))
