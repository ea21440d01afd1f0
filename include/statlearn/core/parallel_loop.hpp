#pragma once

#include <atomic>
#include <exception>
#include <mutex>
#include <utility>

#include <statlearn/core/function_ref.hpp>
#include <statlearn/core/thread_scope.hpp>

// The scheduler, and the only OpenMP directives of the library.
//
// An outermost loop starts a team of the full thread limit, however few its tasks: libgomp destroys
// and recreates threads whenever the size changes. A thread that runs out of tasks waits at the
// team's barrier, where it executes the OpenMP tasks by which nested loops recruit idle threads.

#ifdef _OPENMP

namespace statlearn::detail {

class ParallelLoop {
 public:
  ParallelLoop(Index task_count, Index max_workers, FunctionRef<void(Index, Index)> work)
      : task_count_(task_count), max_workers_(max_workers), work_(work) {}

  /// Throws what the earliest failed task threw.
  void run() {
    if (state_.team == nullptr) {
      run_on_new_team();
    } else {
      run_worker(0, true);
#pragma omp taskwait
    }
    if (error_) std::rethrow_exception(error_);
  }

 private:
  void run_on_new_team() {
    ThreadTeam team{.size = state_.limit, .level = omp_get_level() + 1};
    team.idle_count = team.size - static_cast<int>(max_workers_);
    state_.team = &team;
    [[maybe_unused]] const int active_levels = omp_get_max_active_levels();
#pragma omp parallel num_threads(team.size)
    {
      // A task that is the user's code may start a parallel region of its own, with its share of
      // the threads.
      omp_set_num_threads(static_cast<int>(divide_up(team.size, max_workers_)));
      if (active_levels < 2) omp_set_max_active_levels(2);
      if (omp_get_thread_num() < max_workers_) {
        run_worker(omp_get_thread_num(), false);
        ++team.idle_count;
      }
    }
    omp_set_max_active_levels(active_levels);
  }

  void run_worker(Index worker, bool recruits) {
    const ThreadState previous = std::exchange(thread_state, state_);
    for (Index task = next_task_++; task < std::min(task_count_, first_failed_task_.load());
         task = next_task_++) {
      if (recruits) recruit_idle_threads();
      try {
        work_(task, worker);
      } catch (...) {
        record_error(task);
      }
    }
    thread_state = previous;
  }

  /// It is called before each task, since threads fall idle while the loop runs.
  void recruit_idle_threads() {
    std::atomic<int>& idle_count = state_.team->idle_count;
    for (Index unclaimed = task_count_ - next_task_; unclaimed > 0 && worker_count_ < max_workers_;
         --unclaimed) {
      int expected = idle_count;
      if (expected <= 0) return;
      if (!idle_count.compare_exchange_weak(expected, expected - 1)) continue;
      const Index worker = worker_count_++;
#pragma omp task firstprivate(worker)
      {
        run_worker(worker, false);
        ++state_.team->idle_count;
      }
    }
  }

  void record_error(Index task) {
    const std::scoped_lock lock(error_mutex_);
    if (task > first_failed_task_) return;
    first_failed_task_ = task;
    error_ = std::current_exception();
  }

  Index task_count_;
  Index max_workers_;
  FunctionRef<void(Index, Index)> work_;
  ThreadState state_{get_thread_limit(), thread_state.team};
  Index worker_count_ = 1;  ///< Only the thread that started the loop changes it.
  std::atomic<Index> next_task_ = 0;
  std::atomic<Index> first_failed_task_ = task_count_;
  std::mutex error_mutex_;
  std::exception_ptr error_;
};

}  // namespace statlearn::detail

#endif
