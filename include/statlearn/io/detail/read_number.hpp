#pragma once

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <string>

#include <statlearn/core/floating_point.hpp>

namespace statlearn::detail {

inline bool is_digit(char c) { return c >= '0' && c <= '9'; }

/// What std::from_chars makes of a finite decimal number. The text is rewritten without its point,
/// as 12.5e3 is to 125e2, so that std::strtod rounds it alike in every locale.
template <class = void>
std::from_chars_result read_by_strtod(const char* begin, const char* end, double& value) {
  const char* position = begin;
  const auto take = [&](char c) {
    const bool is_next = position != end && *position == c;
    if (is_next) ++position;
    return is_next;
  };
  std::string text = take('-') ? "-" : "";
  const auto take_digits = [&] {
    const char* first = position;
    while (position != end && is_digit(*position)) text += *position++;
    return position - first;
  };
  const auto whole_digits = take_digits();
  const auto decimals = take('.') ? take_digits() : 0;
  if (whole_digits + decimals == 0) return {begin, std::errc::invalid_argument};
  const bool is_zero = text.find_first_not_of("-0") == std::string::npos;

  const char* number_end = position;  // An e without digits is no part of the number.
  long long exponent = 0;
  if (take('e') || take('E')) {
    const int sign = !take('+') && take('-') ? -1 : 1;
    constexpr long long max_exponent = 1LL << 50;
    for (; position != end && is_digit(*position); number_end = ++position)
      exponent = std::clamp(10 * exponent + sign * static_cast<long long>(*position - '0'),
                            -max_exponent, max_exponent);
  }
  text.append("e").append(std::to_string(exponent - decimals));
  const double number = std::strtod(text.c_str(), nullptr);
  if (is_infinite(number) || (number == 0 && !is_zero))
    return {number_end, std::errc::result_out_of_range};
  value = number;
  return {number_end, std::errc{}};
}

/// std::from_chars, also where the standard library has it only for integers, as libc++ 19 does.
template <class Number>
std::from_chars_result read_number(const char* begin, const char* end, Number& value) {
  if constexpr (requires { std::from_chars(begin, end, value); }) {
    return std::from_chars(begin, end, value);
  } else {
    return read_by_strtod(begin, end, value);
  }
}

}  // namespace statlearn::detail
