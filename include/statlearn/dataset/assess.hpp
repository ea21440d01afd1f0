#pragma once

#include <statlearn/assess/approximate_leave_one_out.hpp>
#include <statlearn/assess/criteria.hpp>
#include <statlearn/assess/learning_curve.hpp>
#include <statlearn/assess/optimism.hpp>
#include <statlearn/assess/resampled_bias_variance.hpp>
#include <statlearn/assess/scores.hpp>
#include <statlearn/dataset/detail/adapter.hpp>
#include <statlearn/protocol/penalty_grid.hpp>

// The tools of assess/, with a Dataset in place of X and y. Where `extras` appear, a loss, a Run or
// both may follow.

namespace statlearn {

namespace detail {

/// select(adapted) picks the argument of approximate_leave_one_out from the adapted estimators.
template <class E, class Y, class Select, class... Extras>
auto approximate_on_dataset(const std::vector<E>& estimators, const Dataset<Y>& data,
                            const Select& select, const Extras&... extras) {
  constexpr std::string_view caller_name = "approximate_leave_one_out";
  check_independent_rows(caller_name, data);
  return with_typed_estimators(caller_name, estimators, data, [&](const auto& adapted) {
    const auto tool = [&](const SampleView& X, const Y& y, const auto&... loss_and_run) {
      return approximate_leave_one_out(select(adapted), X, y, loss_and_run...);
    };
    return call_tool(data, tool, extras...);
  });
}

template <class E>
auto& get_innermost_estimator(E& estimator) {
  if constexpr (DataAdapter<E>) {
    return get_innermost_estimator(estimator.*EstimatorTraits<E>::inner_estimator);
  } else {
    return estimator;
  }
}

}  // namespace detail

/// `loss` may be a tuple of losses.
template <class E, ResponseType Y, class S, class L = detail::DefaultLoss<Y>>
  requires(!std::same_as<L, Run>)
[[nodiscard]] auto cross_validate(const E& estimator, const Dataset<Y>& data, const S& splitter,
                                  const L& loss = {}, const Run& run = {}) {
  const auto tool = [&](const SampleView& X, const Y& y, const auto&... loss_and_run) {
    return cross_validate(detail::adapt_estimators(estimator, data), X, y,
                          detail::adapt_splitter(splitter, data), loss_and_run...);
  };
  return detail::call_tool(data, tool, loss, run);
}

/// With the default loss.
template <class E, ResponseType Y, class S>
[[nodiscard]] CrossValidation<Y> cross_validate(const E& estimator, const Dataset<Y>& data,
                                                const S& splitter, const Run& run) {
  return cross_validate(estimator, data, splitter, detail::DefaultLoss<Y>{}, run);
}

template <class E, ResponseType Y, class S, class L = detail::DefaultLoss<Y>>
  requires(!std::same_as<L, Run>)
[[nodiscard]] auto tune(const std::vector<E>& candidates, const Dataset<Y>& data, const S& splitter,
                        const L& loss = {}, const Run& run = {}) {
  const auto tool = [&](const SampleView& X, const Y& y, const auto&... loss_and_run) {
    return tune(detail::adapt_estimators(candidates, data), X, y,
                detail::adapt_splitter(splitter, data), loss_and_run...);
  };
  auto result = detail::call_tool(data, tool, loss, run);
  detail::name_candidates(candidates, result);
  return result;
}

/// With the default loss.
template <class E, ResponseType Y, class S>
[[nodiscard]] Tuning tune(const std::vector<E>& candidates, const Dataset<Y>& data,
                          const S& splitter, const Run& run) {
  return tune(candidates, data, splitter, detail::DefaultLoss<Y>{}, run);
}

template <class E, class S, class... Extras>
[[nodiscard]] HeldOutProbabilities held_out_probabilities(const E& estimator,
                                                          const Dataset<Labels>& data,
                                                          const S& splitter,
                                                          const Extras&... extras) {
  [[maybe_unused]] constexpr bool is_valid = detail::require_probabilities<E>();
  const auto tool = [&](const SampleView& X, const Labels& y, const auto&... loss_and_run) {
    return held_out_probabilities(detail::adapt_estimators(estimator, data), X, y,
                                  detail::adapt_splitter(splitter, data), loss_and_run...);
  };
  return detail::call_tool(data, tool, extras...);
}

template <class E, ResponseType Y, class S, class... Extras>
[[nodiscard]] LearningCurve learning_curve(const E& estimator, const Dataset<Y>& data,
                                           const S& splitter,
                                           const LearningCurveOptions& options = {},
                                           const Extras&... extras) {
  const auto tool = [&](const SampleView& X, const Y& y, const auto&... loss_and_run) {
    return learning_curve(detail::adapt_estimators(estimator, data), X, y,
                          detail::adapt_splitter(splitter, data), options, loss_and_run...);
  };
  return detail::call_tool(data, tool, extras...);
}

/// For an estimator, or a std::vector of them.
template <class E, ResponseType Y, class S, class... Extras>
[[nodiscard]] auto optimism(const E& estimator, const Dataset<Y>& data, const S& splitter,
                            const Extras&... extras) {
  const auto tool = [&](const SampleView& X, const Y& y, const auto&... loss_and_run) {
    return optimism(detail::adapt_estimators(estimator, data), X, y,
                    detail::adapt_splitter(splitter, data), loss_and_run...);
  };
  return detail::call_tool(data, tool, extras...);
}

template <class E, ResponseType Y>
[[nodiscard]] auto resampled_bias_variance(const E& estimator, const Dataset<Y>& data,
                                           const ResampledBiasVarianceOptions& options = {},
                                           const Run& run = {}) {
  detail::check_independent_rows("resampled_bias_variance", data);
  return resampled_bias_variance(detail::adapt_estimators(estimator, data), data.features(),
                                 data.response(), options, run);
}

template <class E, ResponseType Y, class... Extras>
[[nodiscard]] Tuning approximate_leave_one_out(const std::vector<E>& candidates,
                                               const Dataset<Y>& data, const Extras&... extras) {
  Tuning tuning = detail::approximate_on_dataset(
      candidates, data, [](const auto& all) -> const auto& { return all; }, extras...);
  detail::name_candidates(candidates, tuning);
  return tuning;
}

template <class E, ResponseType Y, class... Extras>
[[nodiscard]] CrossValidation<Y> approximate_leave_one_out(const E& estimator,
                                                           const Dataset<Y>& data,
                                                           const Extras&... extras) {
  return detail::approximate_on_dataset(
      std::vector<E>{estimator}, data, [](const auto& all) -> const auto& { return all[0]; },
      extras...);
}

template <class E, ResponseType Y>
[[nodiscard]] std::vector<Criteria> information_criteria(const std::vector<E>& candidates,
                                                         const Dataset<Y>& data,
                                                         const CriteriaOptions& options = {},
                                                         const Run& run = {}) {
  constexpr std::string_view caller_name = "information_criteria";
  detail::check_independent_rows(caller_name, data);
  return detail::with_typed_estimators(caller_name, candidates, data, [&](const auto& adapted) {
    return information_criteria(adapted, data.features(), data.response(), options, run);
  });
}

template <class E, ResponseType Y>
[[nodiscard]] Criteria information_criteria(const E& estimator, const Dataset<Y>& data,
                                            const CriteriaOptions& options = {},
                                            const Run& run = {}) {
  return information_criteria(std::vector<E>{estimator}, data, options, run).at(0);
}

template <class E, ResponseType Y>
[[nodiscard]] std::vector<E> penalty_grid(const E& estimator, const Dataset<Y>& data,
                                          const PathOptions& options = {}) {
  return detail::with_typed_estimators(
      "penalty_grid", std::vector<E>{estimator}, data, [&](const auto& adapted) {
        std::vector<E> candidates;
        for (auto& candidate :
             penalty_grid(adapted[0], data.features(), data.response(), options)) {
          detail::get_innermost_estimator(candidates.emplace_back(estimator)) =
              detail::get_innermost_estimator(candidate);
        }
        return candidates;
      });
}

}  // namespace statlearn
