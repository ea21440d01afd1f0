#pragma once

#include <initializer_list>
#include <ranges>

#include <statlearn/assess/detail/tuning.hpp>
#include <statlearn/metrics/losses.hpp>
#include <statlearn/results/tuning.hpp>

namespace statlearn {

/// The candidates make(value), one for each value.
template <std::ranges::input_range Values, class Make>
  requires std::invocable<const Make&, std::ranges::range_reference_t<Values>>
[[nodiscard]] auto grid(Values&& values, const Make& make) {
  using Made = std::invoke_result_t<const Make&, std::ranges::range_reference_t<Values>>;
  std::vector<std::remove_cvref_t<Made>> candidates;
  for (auto&& value : std::forward<Values>(values)) candidates.push_back(make(value));
  return candidates;
}

template <class Value, std::invocable<const Value&> Make>
[[nodiscard]] auto grid(std::initializer_list<Value> values, const Make& make) {
  return grid(std::span(values), make);
}

/// Cross-validates every candidate on the same splits.
template <class E, Response R, class S, class L = detail::DefaultLoss<R>>
  requires detail::OneLoss<L>
[[nodiscard]] Tuning tune(const std::vector<E>& candidates, const Features auto& X, const R& y,
                          const S& splitter, const L& loss = {}, const Run& run = {}) {
  using Y = detail::ResponseOf<R>;
  if constexpr (detail::require_assessable<E, Y, S, L>()) {
    constexpr std::string_view caller_name = "tune";
    const detail::OwningToolInput<E, Y> input(
        caller_name, detail::make_candidates(caller_name, candidates), X, y);
    Tuning tuning = detail::make_tuning(
        detail::assess_splitter<Y>(input, splitter, {.run = run, .names_candidates = true}, loss));
    if constexpr (detail::FormatsItself<E>) detail::name_candidates(candidates, tuning);
    return tuning;
  } else {
    return {};
  }
}

/// With the default loss.
template <class E, Response R, class S>
[[nodiscard]] Tuning tune(const std::vector<E>& candidates, const Features auto& X, const R& y,
                          const S& splitter, const Run& run) {
  return tune(candidates, X, y, splitter, detail::DefaultLoss<R>{}, run);
}

}  // namespace statlearn
