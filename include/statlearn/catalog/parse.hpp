#pragma once

#include <concepts>
#include <string_view>

#include <statlearn/catalog/detail/estimator_reader.hpp>

// These are templates so that only a program that calls them compiles the estimators.

namespace statlearn {

/// A built-in regressor from JSON such as {"type": "Ridge", "lambda": 2}. Throws InvalidInput with
/// the path of the first wrong value.
template <std::convertible_to<std::string_view> Text>
[[nodiscard]] AnyRegressor parse_regressor(const Text& text) {
  return detail::parse_estimator<Vector>(text);
}

/// A built-in classifier from JSON such as {"type": "KnnClassifier", "k": 7}. Throws InvalidInput
/// with the path of the first wrong value.
template <std::convertible_to<std::string_view> Text>
[[nodiscard]] AnyClassifier parse_classifier(const Text& text) {
  return detail::parse_estimator<Labels>(text);
}

}  // namespace statlearn
