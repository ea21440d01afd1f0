#pragma once

#include <statlearn/assess/detail/extras.hpp>
#include <statlearn/assess/repeated.hpp>
#include <statlearn/assess/splitters.hpp>
#include <statlearn/uncertainty/compare_result.hpp>
#include <statlearn/uncertainty/detail/compare.hpp>

namespace statlearn {

/// Tests whether two estimators have the same expected error, by their differences on the same
/// splits. The default, ten repeats of 10-fold, keeps the test's level best: one repeat rejects too
/// seldom. A loss, a Run or both may follow.
template <class A, class B, Response R, class S = Repeated<KFold>, class... Extras>
  requires(!detail::LossOrRun<S, detail::ResponseOf<R>>)
[[nodiscard]] Comparison compare(const A& a, const B& b, const Features auto& X, const R& y,
                                 const S& splitter = {}, const Extras&... extras) {
  using namespace detail;
  using Y = ResponseOf<R>;
  using L = SelectedLoss<Y, Extras...>;
  Comparison result;
  if constexpr (!require_assessable<A, Y, S, L>()) {
  } else if constexpr (require_assessable<B, Y, S, L>()) {
    constexpr std::string_view caller_name = "compare";
    const OwningSampleView data = make_view(X);
    const Y truth = copy_response(caller_name, y);
    check_shape(caller_name, data, truth.size());
    const RowLoss<Y> loss(caller_name, select_loss<Y>(extras...), truth);
    const OwningToolInput<A, Y> input_a("compare, A", {{0, a}}, data, truth);
    const OwningToolInput<B, Y> input_b("compare, B", {{0, b}}, data, truth);
    with_split_set(caller_name, splitter, truth, [&](const SplitSet& split_set) {
      result = compare_on_splits(input_a, input_b, split_set, get_row_dependence(splitter), loss,
                                 select_run(extras...));
    });
  }
  return result;
}

template <class A, class B, Response R, detail::LossOrRun<detail::ResponseOf<R>> First,
          class... Extras>
[[nodiscard]] Comparison compare(const A& a, const B& b, const Features auto& X, const R& y,
                                 const First& first, const Extras&... extras) {
  return compare(a, b, X, y, Repeated<KFold>{}, first, extras...);
}

}  // namespace statlearn
