#pragma once

#include <statlearn/core/concepts.hpp>

// A failed constraint prints pages. Each function here holds a type to its concept one requirement
// at a time, and says in a sentence which one it misses. Callers guard their body with the result,
// so that this sentence is the only error.

namespace statlearn::detail {

template <class>
inline constexpr bool never = false;

template <class E, class Y>
consteval bool require_estimator() {
  if constexpr (!Fits<E, Y>) {
    static_assert(never<E>, "the estimator needs a const member fit(X, y) that returns a model");
  } else if constexpr (!HasPredict<ModelOf<E, Y>>) {
    static_assert(never<E>, "the model that fit returns needs a const member predict(X)");
  } else if constexpr (!Predicts<ModelOf<E, Y>, Y> && std::same_as<Y, Labels>) {
    static_assert(never<E>,
                  "an integer response means classification, so predict(X) must give Labels; "
                  "for regression pass y.cast<double>()");
  } else if constexpr (!Predicts<ModelOf<E, Y>, Y>) {
    static_assert(never<E>,
                  "a floating response means regression, so predict(X) must give a Vector; "
                  "for classification pass y.cast<int>()");
  } else if constexpr (!std::copy_constructible<E>) {
    static_assert(never<E>, "the estimator must be copyable: it is only its options");
  }
  return EstimatorOf<E, Y> && std::copy_constructible<E>;
}

template <class S, class Y>
consteval bool require_splitter() {
  static_assert(
      SplitterOf<S, Y>,
      "the splitter needs a const member split(y) that gives an indexable range of Split");
  return SplitterOf<S, Y>;
}

template <class L, class Y>
consteval bool require_loss() {
  static_assert(LossOf<L, Y>,
                "the loss must be callable as loss(truth, predicted) on this kind of response and "
                "give a double");
  return LossOf<L, Y>;
}

template <class E>
consteval bool require_probabilities() {
  static_assert(ProbabilisticClassifier<E>,
                "this needs a classifier whose model has classes() and probabilities(X)");
  return ProbabilisticClassifier<E>;
}

}  // namespace statlearn::detail
