#pragma once

#include <string_view>

#include <statlearn/data/sample_view.hpp>
#include <statlearn/protocol/executor.hpp>

namespace statlearn {

/// What a fit needs to know of the call that it is part of.
struct FitContext {
  std::string_view caller_name;  ///< The start of its error messages.
  Executor& executor;

  /// False for one of a tool's many fits, where the tool counts the progress.
  bool reports_progress = false;

  /// If set, the dataset holds only this process's share of the rows.
  detail::Communicator* communicator = nullptr;

  /// If set, it passes other rows through the pipeline steps that made the dataset's features.
  detail::FunctionRef<Matrix(const SampleView&)> apply_earlier_steps = {};

  /// A long fit calls this once, and then advance_progress until the amounts sum to `total`.
  void start_progress(Index total) const {
    if (reports_progress) executor.start_progress(total);
  }

  /// Throws Cancelled if the call has been cancelled.
  void advance_progress(Index amount) const {
    if (reports_progress) executor.advance(amount);
    executor.throw_if_cancelled();
  }

  /// For fits inside this one that run at the same time.
  [[nodiscard]] FitContext without_progress() const {
    FitContext inner = *this;
    inner.reports_progress = false;
    return inner;
  }

  [[nodiscard]] FitContext with_caller_name(std::string_view name) const {
    FitContext inner = *this;
    inner.caller_name = name;
    return inner;
  }
};

}  // namespace statlearn
