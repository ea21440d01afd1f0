#pragma once

#include <cmath>
#include <limits>
#include <ostream>

#include <statlearn/core/floating_point.hpp>
#include <statlearn/text/text_table.hpp>

namespace statlearn {

/// A number that a fit may be unable to give. It converts to double, which throws FitError if there
/// is no value, and it then prints as "unavailable".
class OptionalStatistic {
 public:
  OptionalStatistic() = default;
  explicit OptionalStatistic(double value) : value_(value) {}

  [[nodiscard]] bool has_value() const { return !detail::is_nan(value_); }
  [[nodiscard]] double value_or(double fallback) const { return has_value() ? value_ : fallback; }

  [[nodiscard]] double value() const {
    if (has_value()) return value_;
    detail::fail<FitError>(
        {"summary: the joint test is unavailable for this fit, and Summary::notes gives the cause; "
         "check has_value() before reading f_statistic or f_p_value"});
  }

  operator double() const { return value(); }
  operator detail::Cell() const { return has_value() ? detail::Cell(value_) : "unavailable"; }

  friend std::ostream& operator<<(std::ostream& out, const OptionalStatistic& statistic) {
    return statistic.has_value() ? out << statistic.value_ : out << "unavailable";
  }

 private:
  double value_ = std::numeric_limits<double>::quiet_NaN();
};

}  // namespace statlearn
