#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <string>
#include <vector>

#include <statlearn/core/errors.hpp>

namespace statlearn::detail {

struct Tick {
  double value;
  std::string label;
};

/// A linear or logarithmic range. Include all the values, then call close().
class Axis {
 public:
  Axis(std::string_view caller_name, std::string_view name, bool logarithmic)
      : caller_name_(caller_name), name_(name), log_(logarithmic) {}

  /// A value that must be shown.
  void include(double value) {
    if (!can_show(value)) {
      fail<InvalidInput>({caller_name_, ": ", name_, " must be ",
                          log_ ? "positive on a log axis" : "finite and below 1e300", ", got ",
                          value});
    }
    are_integers_ = are_integers_ && value == std::floor(value);
    allow(value);
  }

  /// A value to show if the axis can, such as the end of an error bar.
  void allow(double value) {
    if (!can_show(value)) return;
    low_ = std::min(low_, apply_scale(value));
    high_ = std::max(high_, apply_scale(value));
  }

  /// Adds a margin, and widens a range of one value.
  void close() {
    if (low_ > high_) low_ = high_ = 0;
    const double size = std::max(std::abs(low_), std::abs(high_));
    const double single_value_margin = size > 1e-290 && !log_ ? size / 10 : 1;
    const bool has_range = high_ - low_ > std::max(1e-13 * size, 1e-290);
    const double margin = has_range ? (high_ - low_) * 0.04 : single_value_margin;
    low_ -= margin;
    high_ += margin;
  }

  [[nodiscard]] bool can_show(double value) const {
    return std::abs(value) < 1e300 && (!log_ || value > 0);
  }

  /// From 0 at the low end to 1 at the high one.
  [[nodiscard]] double fraction(double value) const {
    return log_ && value <= 0 ? -1 : (apply_scale(value) - low_) / (high_ - low_);
  }

  [[nodiscard]] double get_value_at(double fraction) const {
    const double scaled_value = low_ + fraction * (high_ - low_);
    return log_ ? std::pow(10, scaled_value) : scaled_value;
  }

  /// At most about `max_count` round values.
  [[nodiscard]] std::vector<Tick> make_ticks(int max_count) const {
    return log_ && high_ - low_ >= 1 ? make_decade_ticks(max_count) : make_even_ticks(max_count);
  }

 private:
  [[nodiscard]] double apply_scale(double value) const { return log_ ? std::log10(value) : value; }

  /// A value to the digit 10^last, with an exponent if the axis's values would be long without.
  static std::string format_label(double value, int last, double largest) {
    std::array<char, 48> digits{};
    char* const begin = digits.data();
    char* const end = begin + digits.size();
    if (largest < 1e15 && last < 6 && last > -16 && largest >= 1e-4) {
      return {begin,
              std::to_chars(begin, end, value, std::chars_format::fixed, std::max(0, -last)).ptr};
    }
    if (value == 0) return "0";
    const int precision =
        std::clamp(static_cast<int>(std::floor(std::log10(largest) + 1e-9)) - last, 0, 16);
    const std::string text(
        begin, std::to_chars(begin, end, value, std::chars_format::scientific, precision).ptr);
    const std::size_t e = text.find('e');
    return text.substr(0, e + 1) + std::to_string(std::stoi(text.substr(e + 1)));
  }

  /// Multiples of 1, 2 or 5 times a power of ten; whole ones, if all the values are whole.
  [[nodiscard]] std::vector<Tick> make_even_ticks(int max_count) const {
    const double low = get_value_at(0);
    const double high = get_value_at(1);
    const double min_step =
        std::max((high - low) / max_count, are_integers_ && high - low >= 1 ? 1.0 : 0.0);
    int power = static_cast<int>(std::floor(std::log10(min_step)));
    double step = std::pow(10, power);
    for (const double factor : {2.0, 2.5, 2.0}) step *= step < min_step ? factor : 1;
    if (step > 6 * std::pow(10, power)) ++power;
    std::vector<Tick> result;
    const double first = std::ceil(low / step);
    for (int i = 0; i <= max_count && (first + i) * step <= high; ++i) {
      result.push_back(
          {(first + i) * step, format_label((first + i) * step, power, std::max(-low, high))});
    }
    return result;
  }

  /// Powers of ten: with 2 and 5 between them if there are few, and only some if there are many.
  [[nodiscard]] std::vector<Tick> make_decade_ticks(int max_count) const {
    const auto stride = static_cast<int>(std::ceil((high_ - low_) / max_count));
    std::vector<Tick> result;
    for (int power = static_cast<int>(std::floor(low_)); power <= high_; ++power) {
      for (const int factor : {1, 2, 5}) {
        const double value = factor * std::pow(10, power);
        if (power % stride != 0 || (factor > 1 && 3 * (high_ - low_) > max_count)) continue;
        if (fraction(value) >= 0 && fraction(value) <= 1)
          result.push_back({value, format_label(value, power, value)});
      }
    }
    return result;
  }

  std::string_view caller_name_;
  std::string_view name_;
  bool log_;
  bool are_integers_ = true;
  double low_ = infinity;
  double high_ = -infinity;
};

}  // namespace statlearn::detail
