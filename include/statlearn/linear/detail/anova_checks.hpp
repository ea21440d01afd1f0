#pragma once

#include <statlearn/core/floating_point.hpp>
#include <statlearn/linear/summary_result.hpp>

namespace statlearn::detail {

/// The property that makes the deviances of two fits incomparable, or null.
inline const char* find_difference(const Summary& a, const Summary& b) {
  if (a.family != b.family) return "family";
  if (a.band_parts.link != b.band_parts.link) return "link";
  if (const char* difference = find_data_difference(a.nesting_evidence, b.nesting_evidence))
    return difference;
  const bool has_same_count = std::abs(a.observations - b.observations) <= 1e-9 * a.observations;
  return has_same_count || a.robust || b.robust ? nullptr : "weight_kind";
}

/// `index` is that of the larger model.
inline void check_nested(const Summary& smaller, const Summary& larger, Index index) {
  const double null_deviance = is_finite(larger.null_deviance) ? larger.null_deviance : 0;
  const double tolerance = 1e-9 * std::max(null_deviance, smaller.deviance);
  const char* cause = nullptr;
  if (smaller.residual_degrees_of_freedom - larger.residual_degrees_of_freedom < 0.5) {
    cause = "has no more terms; list the models from the smallest up";
  } else if (smaller.deviance < larger.deviance - tolerance) {
    cause = "fits worse; compare models that are not nested by cross_validate";
  } else if (larger.deviance > 1e-3 * tolerance &&  // The scores of an exact fit are rounding.
             is_outside_span(smaller.nesting_evidence, larger.nesting_evidence, tolerance)) {
    cause =
        "does not span that model's columns and offset; compare models that are not nested by "
        "cross_validate";
  }
  if (cause == nullptr) return;
  fail<InvalidInput>(
      {"anova: model ", index, " must contain model ", index - 1, ", but it ", cause});
}

/// Checks that `model`, whose index is `index`, can be tested against the largest model.
inline void check_comparable(const Summary& model, const Summary& largest, Index index) {
  if (const char* difference = find_difference(model, largest)) {
    fail<InvalidInput>({"anova: model ", index, " differs from the last in its ", difference,
                        "; fit every model to the same data, with the same family and link"});
  }
  if (model.robust)
    fail<InvalidInput>(
        {"anova: model ", index,
         " has robust errors, but these tests assume independent noise of constant variance"});
}

}  // namespace statlearn::detail
