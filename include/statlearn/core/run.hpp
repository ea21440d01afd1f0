#pragma once

#include <functional>

#include <statlearn/core/types.hpp>

namespace statlearn {

namespace detail {
class Communicator;
}  // namespace detail

struct Progress {
  Index done = 0;
  Index total = 0;
};

/// How a tool or a fit runs. No field changes its result.
struct Run {
  Index threads = 0;  ///< 0 takes OpenMP's default. Without OpenMP there is one.

  /// Called as work ends, by one thread at a time. Returning false makes the call throw Cancelled.
  std::function<bool(Progress)> on_progress = {};

  /// The processes that share a tool's tasks. Only the overloads that take Ranks set it.
  detail::Communicator* communicator = nullptr;

  static constexpr auto list_options(auto visit) {
    return visit("threads", &Run::threads, "on_progress", &Run::on_progress, "communicator",
                 &Run::communicator);
  }
};

}  // namespace statlearn
