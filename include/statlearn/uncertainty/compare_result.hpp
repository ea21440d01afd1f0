#pragma once

#include <ostream>

#include <statlearn/core/option_checks.hpp>
#include <statlearn/numerics/distributions.hpp>
#include <statlearn/text/text_table.hpp>

namespace statlearn {

/// The result of compare.
struct Comparison {
  double error_a = 0;
  double error_b = 0;
  double difference = 0;      ///< error_a - error_b, so it is negative if A is better.
  double standard_error = 0;  ///< Of the difference, allowing for training sets that overlap.
  double degrees_of_freedom = 0;
  double p_value = 1;            ///< Two-sided, against equal expected errors.
  Vector fold_differences = {};  ///< For each split, or with one split for each test row.

  [[nodiscard]] Interval interval(double level = 0.95) const {
    detail::check_level("Comparison::interval", level);
    const double margin = detail::t_critical(level, degrees_of_freedom) * standard_error;
    return {difference - margin, difference + margin};
  }
};

inline std::ostream& operator<<(std::ostream& out, const Comparison& result) {
  const Interval interval = result.interval();
  return out << TextTable()
                    .row({"error A", "error B", "A - B", "standard error", "95% from", "to",
                          "p-value"})
                    .row({result.error_a, result.error_b, result.difference, result.standard_error,
                          interval.lower, interval.upper, result.p_value});
}

}  // namespace statlearn
