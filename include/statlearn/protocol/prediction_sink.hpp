#pragma once

#include <utility>

#include <statlearn/data/classes.hpp>
#include <statlearn/protocol/detail/batch_bounds.hpp>
#include <statlearn/protocol/detail/loss_totals.hpp>
#include <statlearn/protocol/detail/scoring.hpp>
#include <statlearn/protocol/executor.hpp>

namespace statlearn {

/// Receives held-out predictions as they are made, and keeps only the totals of their losses. One
/// thread at a time may use it: for_each_task gives each parallel task a sink of its own.
template <class Y>
class PredictionSink {
 public:
  using Work = detail::FunctionRef<void(Index task, PredictionSink&)>;

  /// Turns a batch's probabilities into labels.
  using DecisionRule = detail::FunctionRef<Labels(const PredictionBatch<Y>&)>;

  PredictionSink(const detail::ScoringOptions<Y>& scoring, Executor& executor)
      : scoring_(&scoring), executor_(&executor), communicator_(executor.get_communicator()) {}

  /// Whether each batch must have `classes` and `probabilities`.
  [[nodiscard]] bool needs_probabilities() const {
    return scoring_->needs_probabilities || static_cast<bool>(decision_rule_);
  }

  /// The start of an error message. Pass -1 for what is not known.
  [[nodiscard, gnu::cold]] std::string format_error_context(Index candidate, Index split) const {
    using detail::join;
    const bool is_named = scoring_->names_candidates && candidate >= 0;
    return join({scoring_->caller_name, is_named ? join({", candidate ", candidate}) : "",
                 split >= 0 ? join({", ", scoring_->split_word, " ", split}) : "", ": "});
  }

  /// Returns work(). Its errors name the tool, the candidate and the split.
  template <std::invocable Function>
  // NOLINTNEXTLINE(modernize-use-nodiscard): work() may return nothing.
  auto with_error_context(Index candidate, Index split, const Function& work) const {
    try {
      return work();
    } catch (...) {
      detail::rethrow_with_context(format_error_context(candidate, split));
    }
  }

  /// Throws FitError if a row, the split or the candidate is not one of the task's.
  [[gnu::noinline]] void add(PredictionBatch<Y> batch) {
    if (batch.rows.empty() || skips_split(batch.split)) return;
    if (batch.split < 0 && skipped_splits_ && bounds_.fold_of_row != nullptr)
      return add_unskipped_rows(batch);
    add_all_rows(batch);
  }

  /// Runs work(task, sink) in parallel, and merges the tasks' sinks in order. Other processes may
  /// do some of the tasks, so all that a task produces must go to its sink.
  [[gnu::noinline]] void for_each_task(Index count, Work work) {
    if (communicator_ == nullptr) return for_each_local_task(count, work);
    if (count == 1) return merge(run_task(0, work, communicator_, false));
    communicator_->distribute_tasks(
        count,
        [&](Index task, detail::BinaryArchive& archive) {
          const PredictionSink part = run_task(task, work, nullptr, scoring_->keeps_predictions);
          part.totals_.write(archive);
          archive.written += part.batch_log_.written;
        },
        [&](Index /*task*/, detail::BinaryArchive& archive, bool is_own) {
          totals_.merge(detail::LossTotals::read(archive));
          while (!is_own && !archive.is_done()) scoring_->replay_batch(archive);
        });
  }

  /// The same, with every task done by this process.
  [[gnu::noinline]] void for_each_local_task(Index count, Work work) {
    detail::parallel_reduce(
        count, [&](Index task) { return run_task(task, work, nullptr, logs_batches_); },
        [&](const PredictionSink& part) { merge(part); });
  }

  /// Runs work() with labels decided by `rule`, unless an outer wrapper has set a rule already.
  void with_decision_rule(DecisionRule rule, detail::FunctionRef<void()> work) {
    const DecisionRule previous = decision_rule_;
    if (!previous) decision_rule_ = rule;
    work();
    decision_rule_ = previous;
  }

  /// Runs work(), whose batches must be within `bounds`.
  void with_bounds(const detail::BatchBounds& bounds, detail::FunctionRef<void()> work) {
    const detail::BatchBounds previous = std::exchange(bounds_, bounds);
    work();
    bounds_ = previous;
  }

  /// Runs work(), and discards what it adds for the given splits, which are sorted.
  void with_skipped_splits(detail::Rows splits, detail::FunctionRef<void()> work) {
    const auto previous = skipped_splits_;
    const auto is_skipped = [&](Index split) {
      return std::binary_search(splits.begin(), splits.end(), split) ||
             (previous && previous(split));
    };
    if (!splits.empty()) skipped_splits_ = is_skipped;
    work();
    skipped_splits_ = previous;
  }

  [[nodiscard]] bool skips_split(Index split) const {
    return skipped_splits_ && skipped_splits_(split);
  }

  /// Runs work(), which fits one candidate on one split and shares nothing with any other fit.
  void run_refit(detail::FunctionRef<void()> work) {
    const Index previous_count = totals_.refit_count;
    work();
    totals_.refit_count = previous_count + 1;  // The steps of a pipeline are one refit together.
  }

  /// Reports the rows added since the last call. The end of each task does so too.
  [[gnu::noinline]] void report_progress() {
    if (unreported_row_count_ > 0) executor_->advance(std::exchange(unreported_row_count_, 0));
  }

  [[nodiscard]] const detail::LossTotals& get_totals() const { return totals_; }

  /// Throws unless the candidate's batches had exactly the expected rows.
  void check_rows(Index candidate, const detail::RowChecksum& expected) const {
    detail::RowChecksum received;
    Index filled_slot_count = 0;
    const auto end = totals_.entries.lower_bound(scoring_->get_key(candidate, 1, 0));
    for (auto entry = totals_.entries.lower_bound(scoring_->get_key(candidate, 0, 0)); entry != end;
         ++entry) {
      received.merge(entry->second.rows);
      ++filled_slot_count;
    }
    if (received == expected) {
      if (filled_slot_count == scoring_->slot_count) return;
      detail::fail<FitError>({format_error_context(candidate, -1),
                              "predict_out_of_fold must add a batch for each of the ",
                              scoring_->slot_count, " splits, but did so for ", filled_slot_count});
    }
    detail::fail<FitError>({format_error_context(candidate, -1),
                            "predict_out_of_fold must add each of the ", expected.count,
                            " held-out rows once, but added ", received.count,
                            received.count == expected.count ? " with other indices" : ""});
  }

 private:
  void add_all_rows(const PredictionBatch<Y>& batch) {
    with_error_context(batch.candidate, batch.split, [&] { score_batch(batch); });
    unreported_row_count_ += std::ssize(batch.rows);
  }

  /// For a batch whose rows were each left out alone.
  void add_unskipped_rows(const PredictionBatch<Y>& batch) {
    static_cast<void>(bounds_.check_batch(batch));
    std::vector<Index> positions;
    for (Index i = 0; i < std::ssize(batch.rows); ++i) {
      if (!skips_split((*bounds_.fold_of_row)[batch.rows[i]])) positions.push_back(i);
    }
    if (!positions.empty()) add_all_rows(detail::BatchSubset<Y>(batch, positions));
  }

  void score_batch(PredictionBatch<Y> batch) {
    const detail::RowChecksum rows = bounds_.check_batch(batch);
    const bool uses_probabilities = needs_probabilities() || batch.predictions == nullptr;
    if (uses_probabilities && (batch.classes == nullptr || batch.probabilities == nullptr)) {
      detail::fail<FitError>({"predict_out_of_fold added a batch without ",
                              needs_probabilities() ? "probabilities" : "predictions"});
    }
    if (uses_probabilities) {
      detail::check_probabilities(*batch.probabilities, std::ssize(batch.rows),
                                  batch.classes->size());
    }
    Y decisions;
    if constexpr (std::same_as<Y, Labels>) {
      if (decision_rule_ || batch.predictions == nullptr) {
        decisions = decision_rule_
                        ? decision_rule_(batch)
                        : detail::find_most_probable(*batch.classes, *batch.probabilities);
        batch.predictions = decisions.data();
      }
    }
    const Index slot = scoring_->slot_count > 1 ? batch.split : 0;

    for (Index loss = 0; loss < scoring_->loss_count; ++loss) {
      totals_.merge(scoring_->get_key(batch.candidate, loss, slot),
                    {scoring_->score(batch, loss), rows});
    }
    if (logs_batches_) scoring_->write_batch(batch, batch_log_);
  }

  [[nodiscard, gnu::noinline]] PredictionSink run_task(Index task, Work work,
                                                       detail::Communicator* communicator,
                                                       bool logs_batches) const {
    PredictionSink part(*scoring_, *executor_);
    part.communicator_ = communicator;
    part.decision_rule_ = decision_rule_;
    part.bounds_ = bounds_;
    part.skipped_splits_ = skipped_splits_;
    part.logs_batches_ = logs_batches;
    work(task, part);
    part.report_progress();
    return part;
  }

  [[gnu::noinline]] void merge(const PredictionSink& part) {
    totals_.merge(part.totals_);
    batch_log_.written += part.batch_log_.written;
  }

  const detail::ScoringOptions<Y>* scoring_;
  Executor* executor_;
  detail::Communicator* communicator_;  ///< Null inside a task that one process does alone.
  DecisionRule decision_rule_;
  detail::BatchBounds bounds_;
  detail::FunctionRef<bool(Index)> skipped_splits_;

  detail::LossTotals totals_;
  bool logs_batches_ = false;  ///< Whether its batches go to other processes.
  detail::BinaryArchive batch_log_;
  Index unreported_row_count_ = 0;
};

STATLEARN_PRECOMPILED(class PredictionSink<Vector>);
STATLEARN_PRECOMPILED(class PredictionSink<Labels>);

}  // namespace statlearn
