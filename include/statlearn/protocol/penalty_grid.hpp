#pragma once

#include <statlearn/protocol/fit_estimator.hpp>

namespace statlearn {

/// Penalties that fall from the least which leaves a constant fit. The lasso's fall in even steps
/// of log lambda. A tree has one for each of its prunings, or for `count` of them.
struct PathOptions {
  Index count = 100;

  /// The last over the first. For the lasso, 0 takes 1e-4, or 1e-2 with more columns than rows.
  double ratio = 0;

  /// Penalise as if Standardize stood in front. The slopes are still in the units of X.
  bool standardize = false;
};

namespace detail {

template <class E, class Y>
std::vector<E> make_penalty_grid(const E& estimator, const DatasetView<Y>& dataset,
                                 const PathOptions& options, const FitContext& context) {
  using Traits = EstimatorTraits<E>;
  if constexpr (DataAdapter<E>) {
    const auto make_inner_grid = [&](const DatasetView<Y>& inner_dataset) {
      return make_penalty_grid(estimator.*Traits::inner_estimator, inner_dataset, options, context);
    };
    std::vector<E> candidates;
    for (auto& inner : Traits::with_inner_dataset(estimator, dataset, context, make_inner_grid)) {
      replace_value(candidates.emplace_back(estimator).*Traits::inner_estimator, std::move(inner));
    }
    return candidates;
  } else {
    return Traits::make_penalty_grid(estimator, dataset, options, context);
  }
}

}  // namespace detail

/// Copies of a Lasso, an ElasticNet or a tree, or of a pipeline that ends in one, with penalties
/// from the largest worth trying down. They are ready for tune.
template <class E, Response R>
[[nodiscard]] std::vector<E> penalty_grid(const E& estimator, const Features auto& X, const R& y,
                                          const PathOptions& options = {}) {
  constexpr std::string_view caller_name = "penalty_grid";
  const OwningSampleView data = detail::make_view(X);
  if (options.standardize)
    detail::fail<InvalidInput>(
        {caller_name, ": to standardize, pass pipeline(Standardize{}, estimator)"});
  using Y = detail::ResponseOf<R>;
  const Y response = detail::copy_training_response<Y>(caller_name, data, y);
  detail::check_row_count(caller_name, estimator, data.rows());
  Executor executor;
  return detail::make_penalty_grid(estimator, DatasetView<Y>{data, response}, options,
                                   {caller_name, executor});
}

}  // namespace statlearn
