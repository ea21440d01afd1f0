#pragma once

#include <type_traits>

#include <statlearn/protocol/children.hpp>

// From the arguments of a public fit to EstimatorTraits::fit.

namespace statlearn {

/// Validates the options and the dataset, and fits. Every fit in the library goes through this.
template <class E, class Y>
  requires detail::AcceptsResponse<E, Y>
detail::FittedModel<E, Y> fit_dataset(const E& estimator, const DatasetView<Y>& dataset,
                                      const FitContext& outer_context) {
  using Traits = EstimatorTraits<E>;
  const FitContext context = outer_context.with_caller_name(Traits::name);
  Traits::validate_options(estimator, context);
  DatasetView<Y> checked = dataset;
  if constexpr (detail::UsesViews<E>) {
    // One process of several may hold no rows.
    if (context.communicator == nullptr || dataset.features.rows() > 0) {
      detail::check_dataset_shape(Traits::name, dataset);
    }
    detail::check_row_count(Traits::name, estimator, dataset.features.rows());
    detail::check_finite_response(Traits::name, dataset, detail::find_fit_weights(estimator));
    if constexpr (!detail::Wrapper<E>) {
      detail::check_has_columns(Traits::name, dataset.features);
      if (!Traits::capabilities.weights) checked.features.weights = nullptr;
    }
  }
  return Traits::fit(estimator, checked, context);
}

namespace detail {

/// For a fit that needs no progress, cancellation or communicator.
template <class E, class Y>
FittedModel<E, Y> fit_alone(const E& estimator, const DatasetView<Y>& dataset) {
  Executor executor;
  return fit_dataset(estimator, dataset, {estimator_name<E>, executor});
}

/// Fits on the rows of positive weight. The weights have been through normalize_weights.
template <class E, class Y>
FittedModel<E, Y> fit_with_weights(const E& estimator, const DatasetView<Y>& dataset,
                                   const Vector& weights, const FitContext& context) {
  check_row_count(estimator_name<E>, estimator, dataset.features.rows());
  return with_positive_weight_rows(
      estimator_name<E>, dataset, weights,
      [&](const DatasetView<Y>& subset, const std::vector<Index>& rows) {
        return fit_dataset(select_rows(estimator, rows), subset, context);
      });
}

/// Returns use(X, y, rows) for the rows to which a weighted(estimator, w) gives positive weight.
template <class E, Features T, Response R, class Use>
auto with_weighted_rows(std::string_view caller_name, const Weighted<E>& wrapper, const T& X,
                        const R& y, const Use& use) {
  using Y = ResponseOf<R>;
  return with_positive_weight_rows(
      caller_name, DatasetView<Y>{make_view(X), convert_response(caller_name, y)},
      wrapper.weights.values(), [&](const DatasetView<Y>& subset, const std::vector<Index>& rows) {
        check_finite_response(caller_name, subset);
        return use(subset.features, subset.response, rows);
      });
}

/// The type in which a response of type R reaches E. An unsupervised step takes a response only
/// because weights come after it. For the wrong kind of response it is the kind that E does take,
/// so that the only compile error is the sentence of require_real or require_labels.
template <class E, Response R>
consteval auto select_response_type() {
  using Other = std::conditional_t<LabelResponse<R>, Vector, Labels>;
  if constexpr (AcceptsResponse<E, ResponsesOf<R>>) {
    return std::type_identity<ResponsesOf<R>>{};
  } else if constexpr (AcceptsResponse<E, ResponseOf<R>>) {
    return std::type_identity<ResponseOf<R>>{};
  } else if constexpr (AcceptsResponse<E, NoResponse> && capabilities_of<E>.weights) {
    return std::type_identity<NoResponse>{};
  } else {
    return std::type_identity<Other>{};
  }
}

template <class E, Response R>
using ResponseFor = typename decltype(select_response_type<E, R>())::type;

/// y as a Y, without a copy if it is one.
template <class Y, class R>
decltype(auto) to_response([[maybe_unused]] std::string_view caller_name,
                           [[maybe_unused]] const R& y) {
  if constexpr (std::same_as<Y, R>) {
    return (y);
  } else if constexpr (std::same_as<Y, NoResponse>) {
    return (empty_response);
  } else if constexpr (std::same_as<Y, Matrix>) {
    return to_matrix(make_view(y));
  } else if constexpr (std::same_as<Y, ResponseOf<R>>) {
    return convert_response(caller_name, y);
  } else if constexpr (std::same_as<Y, Labels>) {
    [[maybe_unused]] constexpr bool is_valid = require_labels<R>();
    return Y();
  } else {
    [[maybe_unused]] constexpr bool is_valid = require_real<R>();
    return Y();
  }
}

/// Returns use(dataset, context) for the arguments of a public fit.
template <class E, class Y, Features T, class R, class Use>
FittedModel<E, Y> with_fit_arguments(const T& X, const R& y, const Run& run, const Use& use) {
  Executor executor(estimator_name<E>, run);
  const OwningSampleView features = make_view(X);
  DatasetView<Y> dataset{features, to_response<Y>(estimator_name<E>, y)};
  if constexpr (std::same_as<T, Matrix>) dataset.matrix = &X;
  return use(dataset, FitContext{estimator_name<E>, executor, true});
}

}  // namespace detail

/// What estimator.fit(X, y) does.
template <class E, Features T, Response R, class Y = detail::ResponseFor<E, R>>
  requires detail::AcceptsResponse<E, Y>
detail::FittedModel<E, Y> fit_estimator(const E& estimator, const T& X, const R& y,
                                        const Run& run = {}) {
  return detail::with_fit_arguments<E, Y>(
      X, y, run, [&](const DatasetView<Y>& dataset, const FitContext& context) {
        return fit_dataset(estimator, dataset, context);
      });
}

/// What estimator.fit(X, y, weights) does.
template <class E, Features T, Response R, RowWeights W, class Y = detail::ResponseFor<E, R>>
  requires detail::AcceptsResponse<E, Y> && (detail::capabilities_of<E>.weights)
detail::FittedModel<E, Y> fit_estimator(const E& estimator, const T& X, const R& y,
                                        const W& weights, const Run& run = {}) {
  return detail::with_fit_arguments<E, Y>(
      X, y, run, [&](const DatasetView<Y>& dataset, const FitContext& context) {
        return detail::fit_with_weights(
            estimator, dataset, detail::normalize_weights(context.caller_name, weights), context);
      });
}

/// What estimator.fit(X) does.
template <detail::AcceptsResponse<NoResponse> E, Features T>
detail::FittedModel<E, NoResponse> fit_estimator(const E& estimator, const T& X,
                                                 const Run& run = {}) {
  return detail::with_fit_arguments<E, NoResponse>(
      X, detail::empty_response, run,
      [&](const DatasetView<NoResponse>& dataset, const FitContext& context) {
        return fit_dataset(estimator, dataset, context);
      });
}

/// The model that an estimator's fit returns for arguments of these types.
template <class E, class... Data>
using FitResult = decltype(fit_estimator(std::declval<const E&>(), std::declval<const Data&>()...));

}  // namespace statlearn
