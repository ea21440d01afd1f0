#pragma once

#include <algorithm>
#include <atomic>

#include <statlearn/core/types.hpp>

#ifdef _OPENMP
#include <omp.h>
#if __has_include(<pthread.h>) && !defined(_WIN32)
#include <pthread.h>
#define STATLEARN_HAS_FORK
#endif
#endif

namespace statlearn::detail {

/// The OpenMP team that an outermost parallel loop starts, and that its nested loops share.
struct ThreadTeam {
  int size = 1;
  int level = 0;                    ///< omp_get_level() inside it.
  std::atomic<int> idle_count = 0;  ///< Threads that have no task, and none promised to them.
};

/// What the library's loops on the current thread may use.
struct ThreadState {
  int limit = 0;  ///< 0 outside any call of the library.
  ThreadTeam* team = nullptr;
};

inline thread_local ThreadState thread_state;

#ifdef STATLEARN_HAS_FORK
/// fork() copies only the calling thread, so in a child libgomp would wait forever for its pool.
inline bool is_forked_child = false;
inline const int fork_handler_status =
    pthread_atfork(nullptr, nullptr, [] { is_forked_child = true; });
#else
inline constexpr bool is_forked_child = false;
#endif

/// The number of threads that a loop started here can have, counting those that are busy now.
inline int get_thread_limit() {
#ifdef _OPENMP
  const ThreadState& state = thread_state;
  if (is_forked_child) return 1;
  if (state.team != nullptr) return omp_get_level() == state.team->level ? state.limit : 1;
  if (omp_in_parallel() != 0) return 1;  // The caller's own parallel region.
  return state.limit > 0 ? state.limit : omp_get_max_threads();
#else
  return 1;
#endif
}

/// How many of those are free now. It is for choosing a granularity, and never changes a result.
inline int count_free_threads() {
  const ThreadTeam* team = thread_state.team;
  const int limit = get_thread_limit();
  return team == nullptr ? limit : std::clamp(1 + team->idle_count.load(), 1, limit);
}

/// While it lives, the library's loops on this thread use at most `threads` threads (0: as many as
/// before), and Eigen's products use one, since their rounding depends on their thread count.
class ThreadScope {
 public:
  explicit ThreadScope(Index threads = 0) {
    const Index max_threads = thread_state.team != nullptr ? get_thread_limit() : 1024;
    thread_state.limit =
        threads > 0 ? static_cast<int>(std::min(threads, max_threads)) : get_thread_limit();
#ifdef _OPENMP
    // Inside a team of several threads Eigen is serial by its own rule.
    if (thread_state.team == nullptr) omp_set_num_threads(1);
#endif
  }

  ThreadScope(const ThreadScope&) = delete;
  ThreadScope& operator=(const ThreadScope&) = delete;

  ~ThreadScope() {
    thread_state.limit = previous_limit_;
#ifdef _OPENMP
    omp_set_num_threads(previous_openmp_threads_);
#endif
  }

 private:
  int previous_limit_ = thread_state.limit;
#ifdef _OPENMP
  int previous_openmp_threads_ = omp_get_max_threads();
#endif
};

}  // namespace statlearn::detail
