#pragma once

#include <atomic>
#include <mutex>

#include <statlearn/core/option_checks.hpp>
#include <statlearn/core/parallel.hpp>
#include <statlearn/core/run.hpp>
#include <statlearn/protocol/communicator.hpp>

namespace statlearn {

/// Applies a Run to one public call: its threads, its progress, its cancellation, and any processes
/// that share it. The thread that constructs it must destroy it, and any thread may call it.
class Executor {
 public:
  /// For a call without a Run.
  Executor() = default;

  Executor(std::string_view caller_name, const Run& run) : threads_(run.threads), run_(&run) {
    detail::check_at_least(caller_name, "threads", run.threads, 0);
  }

  /// For a call that knows how much work it has.
  Executor(std::string_view caller_name, const Run& run, Index total) : Executor(caller_name, run) {
    start_progress(total);
  }

  /// Reports 0 of `total`.
  void start_progress(Index total) {
    if (!has_callback()) return;
    const std::scoped_lock lock(mutex_);
    report({.total = total});
  }

  /// Reports `amount` more. Throws Cancelled if the callback returns false, or has done so.
  void advance(Index amount) {
    if (!has_callback()) return;
    const std::scoped_lock lock(mutex_);
    report({progress_.done + amount, progress_.total});
  }

  void throw_if_cancelled() const {
    if (is_cancelled_) throw Cancelled();
  }

  /// Null unless several processes share the call.
  [[nodiscard]] detail::Communicator* get_communicator() const {
    return run_ != nullptr ? run_->communicator : nullptr;
  }

  /// Runs work(task) for every task, in parallel. If processes share them, each gets the others'
  /// results by transfer(task, archive).
  void distribute_tasks(Index count, detail::FunctionRef<void(Index)> work,
                        detail::FunctionRef<void(Index, detail::BinaryArchive&)> transfer) const {
    if (get_communicator() == nullptr) return detail::parallel_for(count, work);
    get_communicator()->distribute_tasks(
        count,
        [&](Index task, detail::BinaryArchive& archive) {
          work(task);
          transfer(task, archive);
        },
        [&](Index task, detail::BinaryArchive& archive, bool /*is_own*/) {
          transfer(task, archive);
        });
  }

 private:
  [[nodiscard]] bool has_callback() const { return run_ != nullptr && run_->on_progress; }

  void report(Progress progress) {
    progress_ = progress;
    is_cancelled_ = is_cancelled_ || !run_->on_progress(progress);
    throw_if_cancelled();
  }

  detail::ThreadScope threads_;
  const Run* run_ = nullptr;
  Progress progress_;
  std::atomic<bool> is_cancelled_ = false;
  std::mutex mutex_;
};

}  // namespace statlearn
