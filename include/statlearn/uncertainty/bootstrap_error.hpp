#pragma once

#include <statlearn/uncertainty/bootstrap_error_result.hpp>
#include <statlearn/uncertainty/detail/bootstrap_error.hpp>

namespace statlearn {

/// Out-of-bag and .632+ error (Efron and Tibshirani 1997). A loss, a Run or both may follow.
template <class E, Response R, class... Extras>
[[nodiscard]] BootstrapError bootstrap_error(const E& estimator, const Features auto& X, const R& y,
                                             const BootstrapErrorOptions& options = {},
                                             const Extras&... extras) {
  using namespace detail;
  using Y = ResponseOf<R>;
  BootstrapError result;
  if constexpr (require_assessable<E, Y, KFold, SelectedLoss<Y, Extras...>>()) {
    constexpr std::string_view caller_name = "bootstrap_error";
    const OwningToolInput<E, Y> input(caller_name, {{0, estimator}}, X, y);
    const RowLoss<Y> loss(caller_name, select_loss<Y>(extras...), input.y);
    const auto predict_training_rows = [&] {
      const auto& features = to_model_input<E>(input.X);
      Predictions<Y> fitted;
      fitted.make(estimator.fit(features, input.y), features, loss.needs_probabilities());
      return fitted;
    };
    result = estimate_bootstrap_error<Y>(input, loss, predict_training_rows, options,
                                         select_run(extras...));
  }
  return result;
}

}  // namespace statlearn
