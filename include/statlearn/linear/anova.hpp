#pragma once

#include <statlearn/linear/detail/anova_checks.hpp>
#include <statlearn/linear/summary_result.hpp>

namespace statlearn {

/// The result of anova. The tests have an entry for each model after the first, against the one
/// before it.
struct Anova {
  Vector residual_degrees_of_freedom = {};
  Vector deviances = {};
  Vector statistics = {};
  Vector p_values = {};
  bool is_f_test = true;  ///< Otherwise the statistics are chi-squared likelihood ratios.

  friend std::ostream& operator<<(std::ostream& out, const Anova& result) {
    TextTable table;
    table.row(
        {"model", "residual df", "deviance", result.is_f_test ? "F" : "chi-squared", "p-value"});
    for (Index m = 0; m < result.deviances.size(); ++m) {
      table.row({m, result.residual_degrees_of_freedom[m], result.deviances[m],
                 m > 0 ? detail::format_number(result.statistics[m - 1]) : "",
                 m > 0 ? detail::format_number(result.p_values[m - 1]) : ""});
    }
    return out << table;
  }
};

/// Tests nested models of the same response, given from the smallest up. Where the dispersion is
/// unknown these are F tests with that of the largest model; for classes and counts they are
/// likelihood-ratio tests.
[[nodiscard]] inline Anova anova(const std::vector<Summary>& models) {
  const Index count = std::ssize(models);
  detail::check_at_least("anova", "the number of models", count, 2);
  const Summary& largest = models.back();
  Anova result{Vector(count), Vector(count), Vector(count - 1), Vector(count - 1),
               largest.family == Family::gaussian || largest.family == Family::gamma};
  for (Index m = 0; m < count; ++m) {
    const Summary& model = models[m];
    detail::check_comparable(model, largest, m);
    result.residual_degrees_of_freedom[m] = model.residual_degrees_of_freedom;
    result.deviances[m] = model.deviance;
    if (m == 0) continue;
    const double added =
        std::round(models[m - 1].residual_degrees_of_freedom - model.residual_degrees_of_freedom);
    const double deviance_drop = models[m - 1].deviance - model.deviance;
    detail::check_nested(models[m - 1], model, m);
    const double f = deviance_drop > 0 ? deviance_drop / added / largest.dispersion : 0;
    result.statistics[m - 1] = result.is_f_test ? f : f * added;
    result.p_values[m - 1] = detail::f_tail(f, added, largest.test_freedom);
  }
  return result;
}

}  // namespace statlearn
