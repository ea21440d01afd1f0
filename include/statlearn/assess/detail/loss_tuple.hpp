#pragma once

#include <string>
#include <tuple>

#include <statlearn/assess/detail/assessment.hpp>

namespace statlearn::detail {

template <class L>
std::string get_loss_name(const L& loss, Index position) {
  if constexpr (requires { std::string(loss.name); }) {
    return std::string(loss.name);
  } else if constexpr (is_weighted_loss<L>) {
    return "weighted " + get_loss_name(loss.loss, position);
  } else {
    return join({"loss ", position});
  }
}

/// assess_splitter for a tuple of losses.
template <class E, Response R, class S, class... Losses>
std::vector<Estimate> assess_loss_tuple(std::string_view caller_name,
                                        const std::vector<E>& candidates, const SampleView& X,
                                        const R& y, const S& splitter,
                                        const std::tuple<Losses...>& losses,
                                        const AssessmentOptions<ResponseOf<R>>& options) {
  using Y = ResponseOf<R>;
  static_assert(sizeof...(Losses) > 0, "the tuple must hold at least one loss");
  if constexpr ((require_assessable<E, Y, S, Losses>() && ...)) {
    const OwningToolInput<E, Y> input(caller_name, make_candidates(caller_name, candidates), X, y);
    return std::apply(
        [&](const Losses&... loss) {
          return assess_splitter<Y>(input, splitter, options, loss...);
        },
        losses);
  } else {
    return {};
  }
}

}  // namespace statlearn::detail
