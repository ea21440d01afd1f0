#pragma once

#include <statlearn/dataset/detail/adapter.hpp>
#include <statlearn/uncertainty/bootstrap.hpp>
#include <statlearn/uncertainty/bootstrap_error.hpp>
#include <statlearn/uncertainty/compare.hpp>
#include <statlearn/uncertainty/error_interval.hpp>
#include <statlearn/uncertainty/permutation_test.hpp>

// The tools of uncertainty/, with a Dataset in place of X and y. Where `extras` appear, a loss, a
// Run or both may follow.

namespace statlearn {

namespace detail {

/// The options with the dataset's groups, unless they have their own.
template <class Y>
BootstrapOptions adapt_bootstrap_options(BootstrapOptions options, const Dataset<Y>& data) {
  if (options.groups.size() == 0) options.groups = data.groups();
  if (options.groups.size() == 0) check_independent_rows("bootstrap", data);
  return options;
}

}  // namespace detail

template <class E, ResponseType Y, class S, class... Extras>
[[nodiscard]] PermutationTest permutation_test(const E& estimator, const Dataset<Y>& data,
                                               const S& splitter,
                                               const PermutationOptions& options = {},
                                               const Extras&... extras) {
  const auto tool = [&](const SampleView& X, const Y& y, const auto&... loss_and_run) {
    return permutation_test(detail::adapt_estimators(estimator, data), X, y,
                            detail::adapt_splitter(splitter, data), options, loss_and_run...);
  };
  return detail::call_tool(data, tool, extras...);
}

template <class E, ResponseType Y, class... Extras>
[[nodiscard]] BootstrapError bootstrap_error(const E& estimator, const Dataset<Y>& data,
                                             const BootstrapErrorOptions& options = {},
                                             const Extras&... extras) {
  detail::check_independent_rows("bootstrap_error", data);
  const auto tool = [&](const SampleView& X, const Y& y, const auto&... loss_and_run) {
    return bootstrap_error(detail::adapt_estimators(estimator, data), X, y, options,
                           loss_and_run...);
  };
  return detail::call_tool(data, tool, extras...);
}

template <class E, ResponseType Y, class... Extras>
[[nodiscard]] ErrorInterval error_interval(const E& estimator, const Dataset<Y>& data,
                                           const ErrorIntervalOptions& options = {},
                                           const Extras&... extras) {
  detail::check_independent_rows("error_interval", data);
  const auto tool = [&](const SampleView& X, const Y& y, const auto&... loss_and_run) {
    return error_interval(detail::adapt_estimators(estimator, data), X, y, options,
                          loss_and_run...);
  };
  return detail::call_tool(data, tool, extras...);
}

template <class A, class B, ResponseType Y, Splitter S, class... Extras>
[[nodiscard]] Comparison compare(const A& a, const B& b, const Dataset<Y>& data, const S& splitter,
                                 const Extras&... extras) {
  const auto tool = [&](const SampleView& X, const Y& y, const auto&... loss_and_run) {
    return compare(detail::adapt_estimators(a, data), detail::adapt_estimators(b, data), X, y,
                   detail::adapt_splitter(splitter, data), loss_and_run...);
  };
  return detail::call_tool(data, tool, extras...);
}

/// On ten repeats of 10-fold, or with times on a TimeSeriesSplit.
template <class A, class B, ResponseType Y, detail::LossOrRun<Y>... Extras>
[[nodiscard]] Comparison compare(const A& a, const B& b, const Dataset<Y>& data,
                                 const Extras&... extras) {
  if (data.times().size() > 0) return compare(a, b, data, TimeSeriesSplit{}, extras...);
  const Index group_count =
      data.groups().size() > 0 ? detail::find_group_units(data.groups()).count : data.rows();
  return compare(a, b, data, repeated(KFold{std::clamp<Index>(group_count, 2, 10)}, 10), extras...);
}

/// The bootstrap of statistic(dataset), which draws whole groups if there are any.
template <class F, ResponseType Y>
  requires std::invocable<const F&, const Dataset<Y>&>
[[nodiscard]] Bootstrap bootstrap(const F& statistic, const Dataset<Y>& data,
                                  const BootstrapOptions& options = {}, const Run& run = {}) {
  const auto on_rows = [&](const std::vector<Index>& rows) { return statistic(data.subset(rows)); };
  return bootstrap(on_rows, data.rows(), detail::adapt_bootstrap_options(options, data), run);
}

/// The same for statistic(X, y). X has the columns that summary would use.
template <class F, ResponseType Y>
  requires detail::Statistic<F, Matrix, Y>
[[nodiscard]] Bootstrap bootstrap(const F& statistic, const Dataset<Y>& data,
                                  const BootstrapOptions& options = {}, const Run& run = {}) {
  if (data.weights().size() > 0) {
    detail::fail<InvalidInput>(
        {"bootstrap: statistic(X, y) cannot get the dataset's weights; pass a statistic(dataset)"});
  }
  return bootstrap(statistic, detail::encode_all_rows(data, detail::make_contrast_encoder()).values,
                   data.response(), detail::adapt_bootstrap_options(options, data), run);
}

}  // namespace statlearn
