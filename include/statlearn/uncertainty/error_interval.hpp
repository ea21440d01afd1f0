#pragma once

#include <statlearn/uncertainty/detail/error_interval.hpp>
#include <statlearn/uncertainty/error_interval_result.hpp>

namespace statlearn {

/// A confidence interval for prediction error by nested cross-validation, for independent rows. A
/// loss, a Run or both may follow.
template <class E, Response R, class... Extras>
[[nodiscard]] ErrorInterval error_interval(const E& estimator, const Features auto& X, const R& y,
                                           const ErrorIntervalOptions& options = {},
                                           const Extras&... extras) {
  using namespace detail;
  using Y = ResponseOf<R>;
  using L = SelectedLoss<Y, Extras...>;
  if constexpr (require_assessable<E, Y, KFold, L>()) {
    constexpr std::string_view caller_name = "error_interval";
    const OwningToolInput<E, Y> input(caller_name, {{0, estimator}}, X, y);
    const RowLoss<Y> loss(caller_name, select_loss<Y>(extras...), input.y);
    const bool is_rate = std::same_as<L, ZeroOne> || std::same_as<L, WeightedLoss<ZeroOne>>;
    return compute_error_interval(input, loss, is_rate, options, select_run(extras...));
  } else {
    return {};
  }
}

}  // namespace statlearn
