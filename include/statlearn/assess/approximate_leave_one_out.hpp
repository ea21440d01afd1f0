#pragma once

#include <statlearn/assess/cross_validate.hpp>
#include <statlearn/assess/detail/approximate_leave_one_out.hpp>
#include <statlearn/assess/detail/extras.hpp>
#include <statlearn/assess/tune.hpp>

namespace statlearn {

/// Leave-one-out from one fit, by one Newton step for each row. Unlike the shortcuts of
/// cross_validate it is an approximation. A loss, a Run or both may follow.
template <class E, Response R, class... Extras>
[[nodiscard]] CrossValidation<detail::ResponseOf<R>> approximate_leave_one_out(
    const E& estimator, const Features auto& X, const R& y, const Extras&... extras) {
  using namespace detail;
  using Y = ResponseOf<R>;
  if constexpr (require_approximation<E, Y, SelectedLoss<Y, Extras...>>()) {
    constexpr std::string_view caller_name = "approximate_leave_one_out";
    const Y truth = copy_response(caller_name, y);
    Executor executor(caller_name, select_run(extras...), 1);
    auto result =
        approximate_cross_validation(caller_name, estimator, make_view(X), truth,
                                     RowLoss<Y>(caller_name, select_loss<Y>(extras...), truth));
    executor.advance(1);
    return result;
  } else {
    return {};
  }
}

/// The same for each candidate.
template <class E, Response R, class... Extras>
[[nodiscard]] Tuning approximate_leave_one_out(const std::vector<E>& candidates,
                                               const Features auto& X, const R& y,
                                               const Extras&... extras) {
  using namespace detail;
  using Y = ResponseOf<R>;
  if constexpr (require_approximation<E, Y, SelectedLoss<Y, Extras...>>()) {
    constexpr std::string_view caller_name = "approximate_leave_one_out";
    const OwningSampleView data = make_view(X);
    const Y truth = copy_response(caller_name, y);
    const RowLoss<Y> loss(caller_name, select_loss<Y>(extras...), truth);
    std::vector<Estimate> estimates(make_candidates(caller_name, candidates).size());
    Executor executor(caller_name, select_run(extras...), std::ssize(estimates));
    parallel_for(std::ssize(estimates), [&](Index c) {
      const auto result = approximate_cross_validation(join({caller_name, ", candidate ", c}),
                                                       candidates[c], data, truth, loss);
      estimates[c] = {result.error, result.standard_error};
      executor.advance(1);
    });
    return make_tuning(estimates);
  } else {
    return {};
  }
}

}  // namespace statlearn
