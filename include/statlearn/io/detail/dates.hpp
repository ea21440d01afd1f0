#pragma once

#include <chrono>

#include <statlearn/io/detail/spellings.hpp>

// A date is a number of days since 1970-01-01, with the time of day as its fraction.

namespace statlearn {

/// How to read 01/02/2024 or 01/02/03. A year of four digits may come first under any order.
enum class DateOrder : char { automatic, day_first, month_first, year_first };

namespace detail {

/// Parses a date and a time from the start of a cell.
class DateScanner {
 public:
  explicit DateScanner(std::string_view text) : text_(text) {}

  /// The days since 1970-01-01. With `automatic`, nullopt if the format allows several orders.
  std::optional<int> parse_day(DateOrder order) {
    const Part first = take_part();
    const bool is_dotted = text_.starts_with('.');
    if (first.value < 0 || !take_separator()) return std::nullopt;
    const Part second = take_part();
    if (second.value < 0 || !take_separator()) return std::nullopt;
    const Part third = take_part();
    if (first.digits == 4)
      return third.digits > 0 ? to_day_count(first.value, second.value, third.value) : std::nullopt;
    if (third.digits != 4 && (third.digits != 2 || (is_dotted && first.digits != 2)))
      return std::nullopt;
    const auto expand_year = [](Part year) {  // As in POSIX.
      return year.digits == 4 ? year.value : year.value + (year.value < 69 ? 2000 : 1900);
    };
    const int year = expand_year(third);
    if (first.digits == 0)
      return second.digits > 0 ? to_day_count(year, first.value, second.value) : std::nullopt;
    if (order == DateOrder::year_first && first.digits == 2 && third.digits == 2)
      return to_day_count(expand_year(first), second.value, third.value);
    if (second.digits == 0 || order == DateOrder::day_first)
      return to_day_count(year, second.value, first.value);
    return order == DateOrder::month_first ? to_day_count(year, first.value, second.value)
                                           : std::nullopt;
  }

  /// The seconds since midnight in UTC, from the remaining text; 0 if that is empty.
  std::optional<double> parse_time() {
    if (text_.empty()) return 0;
    if (!take_prefix(text_, {"T", ", ", " "})) return std::nullopt;
    int hour = take_number().value;
    const int minute = take_prefix(text_, {":"}) ? take_number().value : -1;
    std::optional<double> second = 0;
    if (take_prefix(text_, {":"})) {
      const std::string_view digits = text_.substr(0, text_.find_first_not_of("0123456789.,"));
      second =
          parse_formatted_number(digits, digits.find(',') == std::string_view::npos ? '.' : ',');
      text_.remove_prefix(digits.size());
    }
    if (hour < 0 || hour > 24 || minute < 0 || minute > 59 || !second || *second >= 61)
      return std::nullopt;
    text_ = trim_whitespace(text_);
    const bool is_afternoon = take_prefix(text_, {"PM", "pm"});
    if (is_afternoon || take_prefix(text_, {"AM", "am"}))
      hour = hour % 12 + (is_afternoon ? 12 : 0);
    const std::optional<int> utc_offset = parse_utc_offset();
    if (!utc_offset || !text_.empty()) return std::nullopt;
    return 60 * (60 * hour + minute - *utc_offset) + *second;
  }

 private:
  struct Part {
    int value = -1;
    int digits = 0;  ///< 0 for the name of a month.
  };

  static std::optional<int> to_day_count(int year, int month, int day) {
    if (month < 1 || month > 12 || day < 1 || day > 31) return std::nullopt;  // Each gets 8 bits.
    const std::chrono::year_month_day date = std::chrono::year(year) / month / day;
    if (!date.ok()) return std::nullopt;
    return static_cast<int>(std::chrono::sys_days(date).time_since_epoch().count());
  }

  bool take_separator() { return take_prefix(text_, {"-", "/", ". ", ".", ", ", " "}); }

  Part take_number() {
    Part result;
    for (; result.digits < 4 && !text_.empty() && is_digit(text_[0]); ++result.digits) {
      result.value = 10 * std::max(result.value, 0) + (text_[0] - '0');
      text_.remove_prefix(1);
    }
    return result;
  }

  Part take_part() {
    if (text_.empty() || is_digit(text_[0])) return take_number();
    const std::string word = to_lower_case(text_.substr(0, text_.find_first_of(" -/.,")));
    int month = 1;
    for (const std::string_view name :
         {"january", "february", "march", "april", "may", "june", "july", "august", "september",
          "october", "november", "december"}) {
      if (word.size() >= 3 && name.starts_with(word)) {
        text_.remove_prefix(word.size());
        return {.value = month};
      }
      ++month;
    }
    return {};
  }

  std::optional<int> parse_utc_offset() {
    text_ = trim_whitespace(text_);
    take_prefix(text_, {"Z", "UTC", "GMT"});
    const int sign = text_.starts_with('-') ? -1 : 1;
    if (!take_prefix(text_, {"+", "-"})) return 0;
    const Part hours = take_number();
    if (hours.digits == 4) return sign * (hours.value / 100 * 60 + hours.value % 100);
    const int minutes = take_prefix(text_, {":"}) ? take_number().value : 0;
    if (hours.value < 0 || minutes < 0) return std::nullopt;
    return sign * (60 * hours.value + minutes);
  }

  std::string_view text_;
};

inline std::optional<double> parse_date(std::string_view cell, DateOrder order) {
  DateScanner scanner(cell);
  const std::optional<int> day = scanner.parse_day(order);
  const std::optional<double> seconds = day ? scanner.parse_time() : std::nullopt;
  if (!seconds) return std::nullopt;
  return (86400.0 * *day + *seconds) / 86400;
}

inline bool is_date_in_some_order(std::string_view cell) {
  return parse_date(cell, DateOrder::day_first) || parse_date(cell, DateOrder::month_first) ||
         parse_date(cell, DateOrder::year_first);
}

/// Whether a cell is a number or a date in some notation.
inline bool is_value(std::string_view cell) {
  cell = trim_whitespace(cell);
  return parse_formatted_number(cell, '.') || parse_formatted_number(cell, ',') ||
         (std::ranges::any_of(cell, is_digit) && is_date_in_some_order(cell));
}

/// ISO 8601, with a time only if there is one, and as many decimals as it takes to read back.
inline std::string format_iso_date(double days) {
  const auto pad_number = [](Index value, Index width) {
    return pad_with_zeros(std::to_string(value), width);
  };
  std::string text;
  for (int decimals = 0; decimals <= 12 && parse_date(text, {}) != days; decimals += 3) {
    const double whole = decimals == 0 ? std::round(days * 86400) : std::floor(days * 86400);
    const auto day = static_cast<int>(std::floor(whole / 86400));
    const auto second = static_cast<int>(whole - 86400.0 * day);
    const std::chrono::year_month_day date{std::chrono::sys_days(std::chrono::days(day))};
    text = pad_number(int(date.year()), 4) + '-' + pad_number(unsigned(date.month()), 2) + '-' +
           pad_number(unsigned(date.day()), 2);
    if (second == 0 && decimals == 0) continue;
    text += ' ' + pad_number(second / 3600, 2) + ':' + pad_number(second / 60 % 60, 2) + ':';
    std::array<char, 32> digits{};
    const double seconds = second % 60 + (decimals == 0 ? 0 : days * 86400 - whole);
    char* end = std::to_chars(digits.data(), digits.data() + digits.size(), seconds,
                              std::chars_format::fixed, decimals)
                    .ptr;
    text.append(digits[1] == '.' || digits[1] == 0 ? "0" : "").append(digits.data(), end);
  }
  return text;
}

}  // namespace detail
}  // namespace statlearn
