#pragma once

#include <statlearn/compose/pipeline.hpp>
#include <statlearn/transform/impute.hpp>
#include <statlearn/transform/one_hot_encoder.hpp>

namespace statlearn::detail {

template <class E>
using Encoded = Pipeline<OneHotEncoder, Pipeline<Impute, E>>;

/// Numeric columns keep their indices, so options that name columns by index keep their meaning.
template <class E>
Encoded<E> put_encoders_first(E estimator) {
  return {{.keeps_indices = true}, {{}, std::move(estimator)}};
}

struct CopyEstimator {
  auto operator()(const auto& estimator) const { return estimator; }
};

/// Its traits have map_estimators(wrapper, map), which returns the same wrapper around map(e) for
/// each estimator e in it.
template <class E>
concept MapsEstimators =
    requires(const E& wrapper) { EstimatorTraits<E>::map_estimators(wrapper, CopyEstimator()); };

/// A type-erased estimator, whose traits add the encoders to what it holds.
template <class E>
concept AddsEncoders =
    requires(const E& estimator) { EstimatorTraits<E>::add_encoders(estimator); };

/// Whether some part of it can take the columns of a table as they are.
template <class E>
inline constexpr bool takes_table_columns =
    AddsEncoders<E> || MapsEstimators<E> ||
    (capabilities_of<E>.categories && capabilities_of<E>.missing_values);

template <class First, class Rest>
inline constexpr bool takes_table_columns<Pipeline<First, Rest>> = takes_table_columns<First>;

/// The estimator with OneHotEncoder and Impute in front of each part that categories or missing
/// values could reach, and that cannot take them. They do nothing where none arrive.
template <class E>
auto add_encoders(const E& estimator) {
  if constexpr (!takes_table_columns<E>) {
    return put_encoders_first(estimator);
  } else if constexpr (AddsEncoders<E>) {
    return EstimatorTraits<E>::add_encoders(estimator);
  } else if constexpr (MapsEstimators<E>) {
    return EstimatorTraits<E>::map_estimators(
        estimator, [](const auto& inner) { return add_encoders(inner); });
  } else {
    return estimator;
  }
}

}  // namespace statlearn::detail
