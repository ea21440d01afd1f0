#pragma once

#include <statlearn/core/errors.hpp>
#include <statlearn/core/floating_point.hpp>

// Range checks of scalar options. Each error names the caller, the option and its value.

namespace statlearn::detail {

inline void check_at_least(std::string_view caller_name, std::string_view name, Index value,
                           Index least) {
  if (value < least)
    fail<InvalidInput>({caller_name, ": ", name, " must be >= ", least, ", got ", value});
}

inline void check_non_negative(std::string_view caller_name, std::string_view name, double value) {
  if (is_finite(value) && value >= 0) return;
  fail<InvalidInput>({caller_name, ": ", name, " must be finite and >= 0, got ", value});
}

inline void check_positive(std::string_view caller_name, std::string_view name, double value) {
  if (is_finite(value) && value > 0) return;
  fail<InvalidInput>({caller_name, ": ", name, " must be finite and above 0, got ", value});
}

inline void check_proportion(std::string_view caller_name, std::string_view name, double value) {
  if (value >= 0 && value <= 1) return;
  fail<InvalidInput>({caller_name, ": ", name, " must be between 0 and 1, got ", value});
}

inline void check_fraction(std::string_view caller_name, std::string_view name, double value,
                           bool may_be_one) {
  if (value > 0 && (value < 1 || (may_be_one && value == 1))) return;
  fail<InvalidInput>({caller_name, ": ", name, " must be above 0 and ",
                      may_be_one ? "at most" : "below", " 1, got ", value});
}

inline void check_level(std::string_view caller_name, double level) {
  if (level > 0 && level < 1) return;
  fail<InvalidInput>(
      {caller_name, ": level must be above 0 and below 1, such as 0.95, got ", level});
}

}  // namespace statlearn::detail
