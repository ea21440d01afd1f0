#pragma once

#include <type_traits>

#include <statlearn/testing/check_options.hpp>
#include <statlearn/testing/detail/run_checks.hpp>

namespace statlearn {

namespace detail {

/// Labels for a type that is only a classifier, and otherwise Vector.
template <class E>
using DefaultCheckResponse =
    std::conditional_t<Classifier<E> && !Regressor<E> && !Unsupervised<E>, Labels, Vector>;

}  // namespace detail

/// Runs the conformance suite on a regressor, a classifier or a transformer, with generated data.
/// Throws one ConformanceError that lists every failure. For a type that takes both kinds of
/// response, or a transformer that needs labels, check_estimator<Labels> selects the classes.
template <class Y = void, class E>
  requires Regressor<E> || Classifier<E> || Transformer<E>
void check_estimator(const E& estimator, const CheckOptions& options = {}) {
  using Checked = std::conditional_t<std::is_void_v<Y>, detail::DefaultCheckResponse<E>, Y>;
  static_assert(detail::EstimatorOf<E, Checked> || detail::TransformerOf<E, Checked>,
                "the estimator does not take this type of response");
  detail::run_checks<Checked>(detail::EstimatorAdapter<E, Checked>(estimator), options);
}

}  // namespace statlearn
