#pragma once

#include <algorithm>
#include <cmath>

#include <statlearn/protocol/fit_context.hpp>

namespace statlearn::detail {

/// The progress of one SVM. Its iterations are not known beforehand, so this counts how far the log
/// of the violation of the optimality conditions has fallen towards that of the tolerance.
class SolverProgress {
 public:
  static constexpr Index total = 100;

  SolverProgress(const FitContext& context, double tolerance)
      : context_(&context), tolerance_(tolerance) {}

  void update(double violation) {
    const double remaining = std::log(std::max(violation / tolerance_, 1.0));
    initial_ = std::max(initial_, remaining);
    const double fraction = initial_ > 0 && is_finite(initial_) ? 1 - remaining / initial_ : 0;
    advance_to(static_cast<Index>(fraction * (total - 1)));
  }

  /// For a step that gives no measure of the whole problem.
  void check_cancelled() { advance_to(done_); }

  void finish() { advance_to(total); }

 private:
  void advance_to(Index done) {
    const Index amount = std::max<Index>(done - done_, 0);
    done_ += amount;
    context_->advance_progress(amount);
  }

  const FitContext* context_;
  double tolerance_;
  double initial_ = 0;
  Index done_ = 0;
};

}  // namespace statlearn::detail
