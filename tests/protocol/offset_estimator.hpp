#pragma once

#include <atomic>

#include "support/support.hpp"

// A user's estimator with a shortcut, which can record its tasks and make mistakes on request.

namespace protocol_test {

enum class Fault : char {
  none,
  declines,
  declines_after_adding,
  wrong_values,
  drops_row,
  repeats_row,
  replaces_row,
  row_too_large,
  negative_row,
  wrong_split,
  split_too_large,
  unnumbered_split,
  one_batch,
  candidate_too_large,
  no_predictions,
};

/// The number of calls of the shortcut, and of those whose task had each feature.
struct TaskLog {
  std::atomic<int> calls = 0;
  std::atomic<int> with_weights = 0;
  std::atomic<int> with_copies = 0;
  std::atomic<int> with_standardization = 0;
  std::atomic<int> with_change_of_basis = 0;
};

/// Predicts the first column plus `factor` times the mean of y less that column. Unlike most linear
/// fits, that depends on the column's units, so a transform that was skipped shows.
template <bool accepts_any_task = false>
struct Offset {
  double factor = 1;
  TaskLog* log = nullptr;
  Fault fault = Fault::none;

  struct Model {
    double offset;
    [[nodiscard]] Vector predict(const Matrix& X) const { return X.col(0).array() + offset; }
  };

  [[nodiscard]] Model fit(const Matrix& X, const Vector& y) const {
    return {factor * (y - X.col(0)).mean()};
  }
  [[nodiscard]] Model fit(const Matrix& X, const Vector& y, const Vector& weights) const {
    return {factor * (y - X.col(0)).dot(weights) / weights.sum()};
  }
};

inline void record_task(const CrossValidationTask<Vector>& task, TaskLog& log) {
  ++log.calls;
  log.with_weights += task.features.weights != nullptr;
  log.with_copies += task.splits.copies != nullptr;
  log.with_standardization += task.pending_transform == PendingTransform::standardization;
  log.with_change_of_basis += task.pending_transform == PendingTransform::change_of_basis;
}

/// Adds one candidate's predictions for one split.
inline void add_batch(Index id, double factor, Fault fault, const CrossValidationTask<Vector>& task,
                      Index split, PredictionSink<Vector>& sink) {
  using enum Fault;
  const SampleView& X = task.features;
  auto [train, test] = task.splits.at(split);
  double sum = fault == wrong_values ? 1 : 0;
  double weight_sum = 0;
  for (const Index i : train) {
    sum += X.weight(i) * (task.response[i] - X(i, 0));
    weight_sum += X.weight(i);
  }
  if (fault == drops_row) test.pop_back();
  if (fault == repeats_row) test.push_back(test.front());
  if (fault == replaces_row) test.back() = test.front();
  if (fault == one_batch) test = detail::make_sequence(0, split == 0 ? X.rows() : 0);
  std::vector<double> predictions;
  predictions.reserve(test.size());
  for (const Index i : test) predictions.push_back(X(i, 0) + factor * sum / weight_sum);

  PredictionBatch<Vector> batch{id, split, test, predictions.data()};
  if (fault == row_too_large) test.back() = X.rows();
  if (fault == negative_row) test.back() = -test.back();
  if (fault == wrong_split) batch.split = (split + 1) % task.splits.count;
  if (fault == split_too_large) batch.split = task.splits.count;
  if (fault == unnumbered_split) batch.split = -1;
  if (fault == candidate_too_large) ++batch.candidate;
  if (fault == no_predictions) batch.predictions = nullptr;
  sink.add(batch);
}

}  // namespace protocol_test

template <bool accepts_any_task>
struct statlearn::EstimatorTraits<protocol_test::Offset<accepts_any_task>>
    : DefaultEstimatorTraits<protocol_test::Offset<accepts_any_task>> {
  using Estimator = protocol_test::Offset<accepts_any_task>;

  static constexpr Capabilities capabilities{
      .weights = true, .shortcut = accepts_any_task ? detail::any_task : ShortcutCapabilities{}};

  static bool predict_out_of_fold(const Candidates<Estimator>& candidates,
                                  const CrossValidationTask<Vector>& task,
                                  PredictionSink<Vector>& sink) {
    using protocol_test::Fault;
    const Estimator& first = candidates.front().estimator;
    if (first.log != nullptr) protocol_test::record_task(task, *first.log);
    if (first.fault == Fault::declines || task.pending_transform != PendingTransform::none) {
      return false;
    }
    sink.for_each_task(task.splits.count, [&](Index index, PredictionSink<Vector>& part) {
      for (const Candidate<Estimator>& candidate : candidates) {
        protocol_test::add_batch(candidate.id, candidate.estimator.factor, first.fault, task,
                                 task.splits.first + index, part);
      }
    });
    return first.fault != Fault::declines_after_adding;
  }
};
