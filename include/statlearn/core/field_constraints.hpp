#pragma once

#include <limits>

#include <statlearn/core/types.hpp>

// A model's list of fields can constrain the values that load accepts for each:
//
//   visit("slopes", require_finite(&Affine::slopes), "rank", &Affine::rank)
//
// A constraint covers every number in the field, and is checked before the model is constructed.
// Relations between fields belong in is_consistent().

namespace statlearn::detail {

/// A closed range, which NaN is never in, and an order within each vector.
struct FieldConstraint {
  enum class Order : char { any, non_decreasing, increasing };

  const char* description;
  double minimum = std::numeric_limits<double>::lowest();
  double maximum = std::numeric_limits<double>::max();
  Order order = Order::any;
};

template <class Getter>
struct ConstrainedField {
  Getter getter;
  FieldConstraint constraint;
};

template <class Getter>
ConstrainedField<Getter> require_finite(Getter getter) {
  return {getter, {"finite"}};
}

/// For statistics of a fit, such as a sum of squares, which may have overflowed.
template <class Getter>
ConstrainedField<Getter> require_not_nan(Getter getter) {
  return {getter, {"a number", -infinity, infinity}};
}

template <class Getter>
ConstrainedField<Getter> require_non_negative(Getter getter) {
  return {getter, {"finite and >= 0", 0}};
}

template <class Getter>
ConstrainedField<Getter> require_positive(Getter getter) {
  return {getter, {"finite and > 0", std::numeric_limits<double>::denorm_min()}};
}

template <class Getter>
ConstrainedField<Getter> require_sorted(Getter getter) {
  return {getter,
          {.description = "finite and sorted", .order = FieldConstraint::Order::non_decreasing}};
}

template <class Getter>
ConstrainedField<Getter> require_increasing(Getter getter) {
  return {
      getter,
      {.description = "finite, sorted and distinct", .order = FieldConstraint::Order::increasing}};
}

/// For an integer or an enumeration that counts from 0.
template <class Getter, class Value>
ConstrainedField<Getter> require_at_most(Getter getter, Value maximum) {
  return {getter, {"in range", 0, static_cast<double>(maximum)}};
}

}  // namespace statlearn::detail
