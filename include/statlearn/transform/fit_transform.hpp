#pragma once

#include <statlearn/core/concepts.hpp>
#include <statlearn/protocol/estimator_traits.hpp>

namespace statlearn {

/// X as transformed by a fit to all of it. To assess a method on the result, put the step in a
/// pipeline instead, so that it is fitted inside each fold.
template <detail::Unsupervised T>
[[nodiscard]] Matrix fit_transform(const T& transformer, const Features auto& X) {
  const auto& data = detail::to_model_input<T>(X);
  return transformer.fit(data).transform(data);
}

}  // namespace statlearn
