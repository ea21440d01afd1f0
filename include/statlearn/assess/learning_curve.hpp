#pragma once

#include <statlearn/assess/detail/learning_curve.hpp>
#include <statlearn/results/learning_curve.hpp>

namespace statlearn {

/// Training and test error against the number of rows trained on (ESL, 2nd ed., figure 7.8). Each
/// split keeps its test rows, and its smaller training sets are random subsets of its larger ones.
/// A loss, a Run or both may follow.
template <class E, Response R, class S, class... Extras>
[[nodiscard]] LearningCurve learning_curve(const E& estimator, const Features auto& X, const R& y,
                                           const S& splitter,
                                           const LearningCurveOptions& options = {},
                                           const Extras&... extras) {
  using namespace detail;
  using Y = ResponseOf<R>;
  LearningCurve curve;
  if constexpr (require_assessable<E, Y, S, SelectedLoss<Y, Extras...>>()) {
    constexpr std::string_view caller_name = "learning_curve";
    const OwningToolInput<E, Y> input(caller_name, {{0, estimator}}, X, y);
    const RowLoss<Y> loss(caller_name, select_loss<Y>(extras...), input.y);
    with_split_set(caller_name, splitter, input.y, [&](const SplitSet& split_set) {
      curve = compute_learning_curve(input, split_set, loss, options, select_run(extras...));
    });
  }
  return curve;
}

}  // namespace statlearn
