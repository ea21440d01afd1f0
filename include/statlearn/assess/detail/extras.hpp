#pragma once

#include <statlearn/core/run.hpp>
#include <statlearn/metrics/losses.hpp>

// A loss, a Run or both may follow a tool's options.

namespace statlearn::detail {

/// The Run among a tool's last arguments, or the default.
template <class... Extras>
const Run& select_run(const Extras&... extras) {
  static const Run default_value;
  const Run* selected = &default_value;
  [[maybe_unused]] const auto visit = [&]<class T>(const T& extra) {
    if constexpr (std::same_as<T, Run>) selected = &extra;
  };
  (visit(extras), ...);
  return *selected;
}

/// The loss among them, which comes first, or the default for the response.
template <class Y>
const DefaultLoss<Y>& select_loss(const std::same_as<Run> auto&... /*run*/) {
  static const DefaultLoss<Y> default_value;
  return default_value;
}

template <class Y, class L>
  requires(!std::same_as<L, Run>)
const L& select_loss(const L& loss, const std::same_as<Run> auto&... /*run*/) {
  return loss;  // NOLINT(bugprone-return-const-ref-from-parameter): it is an argument of the tool.
}

template <class Y, class... Extras>
using SelectedLoss =
    std::remove_cvref_t<decltype(select_loss<Y>(std::declval<const Extras&>()...))>;

}  // namespace statlearn::detail
