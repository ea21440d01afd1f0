#pragma once

#include <algorithm>
#include <condition_variable>
#include <map>
#include <mutex>

#include <statlearn/core/function_ref.hpp>
#include <statlearn/core/parallel_loop.hpp>
#include <statlearn/core/thread_scope.hpp>

// Work is divided into tasks by the size of the problem alone, and their results are combined in
// the order of the tasks. That is why the number of threads never changes a bit.

namespace statlearn::detail {

/// The bound on the worker indices of a loop of that many tasks, for sizing per-worker storage.
inline Index get_max_workers(Index task_count) {
  return task_count > 1 ? std::min<Index>(task_count, get_thread_limit()) : 1;
}

/// Runs work(task, worker) for every task. Tasks that run at the same time have different worker
/// indices, below `max_workers`. Throws what the earliest failed task threw.
[[gnu::noinline]] inline void run_tasks(Index count, [[maybe_unused]] Index max_workers,
                                        FunctionRef<void(Index task, Index worker)> work) {
#ifdef _OPENMP
  if (const Index workers = std::min(max_workers, get_max_workers(count)); workers > 1) {
    return ParallelLoop(count, workers, work).run();
  }
#endif
  for (Index task = 0; task < count; ++task) work(task, 0);
}

inline void parallel_for(Index count, FunctionRef<void(Index)> work) {
  run_tasks(count, count, [&](Index task, Index /*worker*/) { work(task); });
}

/// Runs work(first, count) on consecutive ranges of 0..total, each of at most `size`.
inline void for_each_range(Index total, Index size, FunctionRef<void(Index, Index)> work) {
  parallel_for(divide_up(total, size),
               [&](Index task) { work(task * size, std::min(size, total - task * size)); });
}

/// Calls merge(compute(task, worker)) for every task: compute as run_tasks does, and merge one at a
/// time in the order of the tasks. No worker waits for its turn: the one that completes the next
/// task in order merges all that are ready. To bound the memory of those, a task does not start
/// more than 32 tasks per worker ahead of the merging.
template <class Compute, class Merge>
void parallel_reduce_by_worker(Index count, Index max_workers, const Compute& compute,
                               const Merge& merge) {
  using Part = decltype(compute(count, count));
  const Index max_lead = 32 * get_max_workers(count);
  std::mutex mutex;
  std::condition_variable has_advanced;
  std::map<Index, Part> waiting;
  Index next_to_merge = 0;
  bool has_failed = false;
  run_tasks(count, max_workers, [&](Index task, Index worker) {
    std::unique_lock lock(mutex);
    has_advanced.wait(lock, [&] { return has_failed || task <= next_to_merge + max_lead; });
    lock.unlock();
    try {
      Part part = compute(task, worker);
      lock.lock();
      if (task != next_to_merge) return void(waiting.emplace(task, std::move(part)));
      lock.unlock();
      merge(part);
      lock.lock();
      while (auto ready = waiting.extract(++next_to_merge)) {
        lock.unlock();
        merge(ready.mapped());
        lock.lock();
      }
    } catch (...) {
      if (!lock.owns_lock()) lock.lock();
      has_failed = true;
      has_advanced.notify_all();
      throw;
    }
    has_advanced.notify_all();
  });
}

/// The same with compute(task).
template <class Compute, class Merge>
void parallel_reduce(Index count, const Compute& compute, const Merge& merge) {
  parallel_reduce_by_worker(
      count, count, [&](Index task, Index /*worker*/) { return compute(task); }, merge);
}

/// Runs the user's code so that its own OpenMP loops get the threads. Outside a team a ThreadScope
/// would leave them one.
inline void run_user_code(FunctionRef<void()> work) {
#ifdef _OPENMP
  if (thread_state.team == nullptr && get_thread_limit() > 1) {
    const auto run_task = [&](Index /*task*/, Index /*worker*/) { work(); };
    return ParallelLoop(1, 1, run_task).run();
  }
#endif
  work();
}

}  // namespace statlearn::detail
