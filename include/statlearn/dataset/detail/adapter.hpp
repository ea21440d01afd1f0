#pragma once

#include <statlearn/assess/detail/bound_splitters.hpp>
#include <statlearn/assess/detail/extras.hpp>
#include <statlearn/compose/any_estimator.hpp>
#include <statlearn/compose/weighted.hpp>
#include <statlearn/dataset/dataset.hpp>

// From a Dataset to the arguments that the tools take for matrices.

namespace statlearn::detail {

/// The estimator with the dataset's weights, and with encoders for its categories and missing
/// values. Its type is erased, so that all the estimators share the code of those wrappers.
template <class Y>
AnyEstimator<Y> adapt_estimator(const std::type_identity_t<AnyEstimator<Y>>& estimator,
                                const std::optional<SharedWeights>& weights) {
  if (weights) EstimatorTraits<AnyEstimator<Y>>::check_weights(estimator, weights->values().data());
  AnyEstimator<Y> encoded = add_encoders(estimator);
  if (weights) return Weighted<AnyEstimator<Y>>{encoded, *weights};
  return encoded;
}

template <class E, class Y>
std::vector<AnyEstimator<Y>> adapt_estimators(const std::vector<E>& estimators,
                                              const Dataset<Y>& data) {
  std::vector<AnyEstimator<Y>> adapted;
  if constexpr (require_estimator<E, Y>()) {
    std::optional<SharedWeights> weights;
    if (data.weights().size() > 0) weights.emplace(data.weights());
    for (const E& estimator : estimators) adapted.push_back(adapt_estimator<Y>(estimator, weights));
  }
  return adapted;
}

template <class E, class Y>
AnyEstimator<Y> adapt_estimators(const E& estimator, const Dataset<Y>& data) {
  return adapt_estimators(std::vector<E>{estimator}, data).at(0);
}

/// Returns tool(X, y, loss, run). `extras` are a loss or a tuple of them, a Run, both or neither.
/// The loss gets the dataset's weights unless it has its own.
template <class Y, class Tool, class... Extras>
auto call_tool(const Dataset<Y>& data, const Tool& tool, const Extras&... extras) {
  const SampleView X = data.features();
  const auto& loss = select_loss<Y>(extras...);
  if constexpr (!is_weighted_loss<SelectedLoss<Y, Extras...>>) {
    if (data.weights().size() > 0)
      return tool(X, data.response(), weighted(loss, PartialWeights(data.weights())),
                  select_run(extras...));
  }
  return tool(X, data.response(), loss, select_run(extras...));
}

template <class S, class Y>
auto adapt_splitter(const S& splitter, const Dataset<Y>& data) {
  return bind_splitter(splitter, data.get_row_structure());
}

/// For the tools whose formulas or resampling take single rows as independent.
template <class Y>
void check_independent_rows(std::string_view caller_name, const Dataset<Y>& data) {
  if (!data.features().has_dependent_rows()) return;
  fail<InvalidInput>({caller_name, ": it takes the rows as independent, but the dataset has ",
                      data.groups().size() > 0 ? "groups" : "times",
                      "; use cross_validate, which respects them"});
}

/// For the tools that need the estimator's own type. Returns use(estimators), with encoders and the
/// dataset's weights.
template <class E, class Y, class Use>
auto with_typed_estimators(std::string_view caller_name, const std::vector<E>& estimators,
                           const Dataset<Y>& data, const Use& use) {
  std::vector<decltype(add_encoders(estimators[0]))> encoded;
  encoded.reserve(estimators.size());
  for (const E& estimator : estimators) encoded.push_back(add_encoders(estimator));
  if (data.weights().size() == 0) return use(encoded);
  if constexpr (capabilities_of<E>.weights)
    return use(weighted(encoded, PartialWeights(data.weights())));
  fail<InvalidInput>(
      {caller_name, ": the dataset has weights, but the estimator has no fit(X, y, weights)"});
}

/// The predictors as numbers for a fit to all the rows: a category as its indicators, in its
/// position, and a missing number as its column's mean.
template <class Y>
StepOutput encode_all_rows(const Dataset<Y>& data, const OneHotEncoder& encoder) {
  const auto steps = pipeline(encoder, Impute{});
  const SampleView X = data.features();
  const DatasetView<Y> dataset{X, data.response()};
  Executor executor;
  const FitContext context{"make_dataset", executor};
  const auto model = data.weights().size() > 0
                         ? fit_with_weights(steps, dataset, data.weights(), context)
                         : fit_dataset(steps, dataset, context);
  StepOutput output{model.transform(X)};
  output.columns = model.rest().describe_columns(model.first().describe_columns(X.get_columns()));
  return output;
}

/// An indicator for each level but the first, as R's treatment contrasts.
inline OneHotEncoder make_contrast_encoder() {
  return {.min_count = 0, .max_levels = max_rows, .drops_first = true};
}

STATLEARN_PRECOMPILED(AnyRegressor adapt_estimator<Vector>(const AnyRegressor&,
                                                           const std::optional<SharedWeights>&));
STATLEARN_PRECOMPILED(AnyClassifier adapt_estimator<Labels>(const AnyClassifier&,
                                                            const std::optional<SharedWeights>&));
STATLEARN_PRECOMPILED(StepOutput encode_all_rows(const Dataset<Vector>&, const OneHotEncoder&));
STATLEARN_PRECOMPILED(StepOutput encode_all_rows(const Dataset<Labels>&, const OneHotEncoder&));

}  // namespace statlearn::detail
