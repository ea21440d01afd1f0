#pragma once

#include <statlearn/assess/detail/cross_validate.hpp>
#include <statlearn/metrics/losses.hpp>
#include <statlearn/results/cross_validation.hpp>

namespace statlearn {

/// Estimates the prediction error of an estimator: for each split, fits it on the training rows and
/// scores it on the test rows (ESL, 2nd ed., eq. 7.48). Where the estimator has an exact shortcut,
/// that replaces the refits.
template <class E, Response R, class S, class L = detail::DefaultLoss<R>>
  requires detail::OneLoss<L>
[[nodiscard]] CrossValidation<detail::ResponseOf<R>> cross_validate(const E& estimator,
                                                                    const Features auto& X,
                                                                    const R& y, const S& splitter,
                                                                    const L& loss = {},
                                                                    const Run& run = {}) {
  using Y = detail::ResponseOf<R>;
  CrossValidation<Y> result;
  if constexpr (detail::require_assessable<E, Y, S, L>()) {
    constexpr std::string_view caller_name = "cross_validate";
    const detail::OwningToolInput<E, Y> input(caller_name, {{0, estimator}}, X, y);
    const detail::RowLoss<Y> row_loss(caller_name, loss, input.y);
    detail::with_split_set(caller_name, splitter, input.y, [&](const detail::SplitSet& split_set) {
      result = detail::run_cross_validation(input, split_set, row_loss, run);
    });
  }
  return result;
}

/// With the default loss.
template <class E, Response R, class S>
[[nodiscard]] CrossValidation<detail::ResponseOf<R>> cross_validate(const E& estimator,
                                                                    const Features auto& X,
                                                                    const R& y, const S& splitter,
                                                                    const Run& run) {
  return cross_validate(estimator, X, y, splitter, detail::DefaultLoss<R>{}, run);
}

}  // namespace statlearn
