#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <statlearn/core/floating_point.hpp>
#include <statlearn/core/types.hpp>
#include <statlearn/io/detail/read_number.hpp>

// Parsing and formatting of numbers, booleans and missing values, independent of the locale.

namespace statlearn::detail {

inline bool is_one_of(std::string_view text, std::initializer_list<std::string_view> words) {
  return std::find(words.begin(), words.end(), text) != words.end();
}

inline std::string to_lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return lower;
}

inline bool take_prefix(std::string_view& text, std::initializer_list<std::string_view> prefixes) {
  for (const std::string_view prefix : prefixes) {
    if (text.empty() || text[0] != prefix[0] || !text.starts_with(prefix)) continue;
    text.remove_prefix(prefix.size());
    return true;
  }
  return false;
}

inline bool take_suffix(std::string_view& text, std::initializer_list<std::string_view> suffixes) {
  for (const std::string_view suffix : suffixes) {
    if (!text.ends_with(suffix)) continue;
    text.remove_suffix(suffix.size());
    return true;
  }
  return false;
}

inline constexpr std::string_view no_break_space = "\xC2\xA0";

inline std::string_view trim_whitespace(std::string_view text) {
  const auto is_plain = [](char c) { return c > ' ' && c < 0x7f; };
  if (text.empty() || (is_plain(text.front()) && is_plain(text.back()))) return text;
  while (take_prefix(text, {" ", "\t", no_break_space}) ||
         take_suffix(text, {" ", "\t", no_break_space})) {
  }
  return text;
}

/// Missing in a column of any kind.
inline bool is_missing_token(std::string_view cell) {
  return is_one_of(
      cell, {"", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null", "\\N", "?"});
}

/// Missing among numbers, dates or truth values, though it could be a category among text.
inline bool is_placeholder_token(std::string_view cell) {
  return is_one_of(to_lower_case(cell),
                   {"-", "--", "\xE2\x80\x93", "\xE2\x80\x94", ".", "na", "n/a", "n.a.", "nan",
                    "-nan", "null", "none", "nil", "nat", "missing"});
}

/// Stands for a dash between spaces, which is how the Accounting format writes zero.
inline constexpr std::string_view padded_dash = " - ";
inline constexpr const char* padded_dash_message =
    "between spaces could be zero, as in the Accounting format, or missing; set the option "
    "missing, with \"-\" in it or not";

inline std::optional<bool> parse_boolean(std::string_view cell) {
  const std::string word = to_lower_case(cell);
  if (is_one_of(word, {"true", "t", "yes", "y"})) return true;
  if (is_one_of(word, {"false", "f", "no", "n"})) return false;
  return std::nullopt;
}

/// Whether words are all spellings of true and false. Single letters are often codes, so they are
/// only if they come from one pair, unlike F, N and Y, and are not one letter in both cases.
inline bool are_boolean_tokens(const std::vector<std::string>& words) {
  std::string letters;
  for (const std::string& word : words) {
    if (!parse_boolean(word)) return false;
    if (word.size() == 1 && letters.find(word[0]) == std::string::npos) letters += word;
  }
  const std::string lower = to_lower_case(letters);
  const auto has_only = [&](const char* pair) {
    return lower.find_first_not_of(pair) == std::string::npos;
  };
  return (has_only("tf") || has_only("yn")) && (lower.size() != 2 || lower[0] != lower[1]);
}

/// Whether a number, with the given value, has digits that a double does not keep: leading zeros,
/// or those of an integer from 2^53 up.
inline bool is_identifier(std::string_view number, double value) {
  number = trim_whitespace(number);
  const bool is_zero_padded = number.size() > 1 && number[0] == '0' && is_digit(number[1]);
  if (is_zero_padded) return number.find_first_not_of("0123456789.") == std::string_view::npos;
  return std::abs(value) >= 0x1p53 &&
         number.find_first_not_of("+-0123456789") == std::string_view::npos;
}

/// Whether a number is like 1e3 or 2E10, which may be a code.
inline bool is_short_scientific(std::string_view number) {
  return number.size() <= 5 && std::ranges::any_of(number, [](char c) { return c > '9'; });
}

inline int count_decimals(std::string_view number, char decimal) {
  for (std::size_t i = 0; i < number.size(); ++i) {  // The mark comes too early for memchr to pay.
    if (number[i] == decimal) return static_cast<int>(number.size() - i - 1);
  }
  return 0;
}

inline constexpr std::array<std::string_view, 4> currencies{"$", "\xE2\x82\xAC", "\xC2\xA3",
                                                            "\xC2\xA5"};

inline std::string_view find_currency(std::string_view cell) {
  for (const std::string_view currency : currencies) {
    if (cell.find(currency) != std::string_view::npos) return currency;
  }
  return {};
}

/// The finite number that all of `text` denotes in C syntax.
inline std::optional<double> parse_plain_number(std::string_view text) {
  double value = 0;
  const char* begin = text.data();
  const auto [end, error] = read_number(begin, begin + text.size(), value);
  if (error != std::errc{} || end != begin + text.size() || !is_finite(value)) return std::nullopt;
  return value;
}

/// The same with the given decimal mark, and also with what a spreadsheet adds: a sign or
/// parentheses, a currency, groups of three digits, a per cent sign.
inline std::optional<double> parse_formatted_number(std::string_view cell, char decimal) {
  if (cell.empty() || (cell[0] >= 'A' && cell[0] <= 'z')) return std::nullopt;
  const auto take_sign = [&] {
    return !take_prefix(cell, {"+"}) && take_prefix(cell, {"-", "\xE2\x88\x92"});
  };
  bool has_currency = false;
  const auto take_currency = [&] {
    if (!cell.empty() && is_digit(cell.front()) && is_digit(cell.back())) return;
    for (const std::string_view currency : currencies)
      has_currency = has_currency || take_prefix(cell, {currency}) || take_suffix(cell, {currency});
    cell = trim_whitespace(cell);
  };
  take_currency();
  if (has_currency && cell == "-") return 0;  // In the Accounting format.
  const bool negative =
      (cell.ends_with(')') && take_prefix(cell, {"("}) && take_suffix(cell, {")"})) || take_sign();
  const bool percent = !has_currency && take_suffix(cell, {"%"});
  if (!percent) take_currency();
  cell = trim_whitespace(cell);

  std::string plain = negative ? "-" : "";
  const auto take_digits = [&] {
    const auto count = static_cast<std::size_t>(
        std::find_if_not(cell.begin(), cell.end(), is_digit) - cell.begin());
    plain += cell.substr(0, count);
    cell.remove_prefix(count);
    return count;
  };
  const bool leading_zero = cell.starts_with('0');
  const std::size_t leading = take_digits();
  while (
      take_prefix(cell, {decimal == '.' ? "," : ".", " ", "'", no_break_space, "\xE2\x80\xAF"})) {
    if (leading == 0 || leading > 3 || leading_zero || take_digits() != 3) return std::nullopt;
  }
  if (take_prefix(cell, {{&decimal, 1}})) {
    plain += '.';
    take_digits();
  }
  if (!cell.empty() && cell[0] != 'e' && cell[0] != 'E') return std::nullopt;
  // Moving the exponent rounds once, where dividing by 100 would round twice.
  return parse_plain_number(plain.append(cell).append(percent ? "e-2" : ""));
}

inline std::string pad_with_zeros(std::string digits, Index width) {
  return digits.insert(0, std::max<Index>(width - std::ssize(digits), 0), '0');
}

/// The shortest text that reads back as the same bits. Whole numbers have no exponent.
inline std::string format_shortest(double value) {
  std::array<char, 32> digits{};
  char* const begin = digits.data();
  char* const end = begin + digits.size();
  const bool whole = std::abs(value) < 1e15 && value == std::floor(value);
  return {begin, whole ? std::to_chars(begin, end, value, std::chars_format::fixed).ptr
                       : std::to_chars(begin, end, value).ptr};
}

/// The same without any exponent, and with at least `min_decimals` digits after the mark.
inline std::string format_fixed(double value, int min_decimals, char decimal) {
  std::array<char, 400> digits;  // The longest, 5e-324, takes 327.
  std::string text(digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), value,
                                                std::chars_format::fixed)
                                      .ptr);
  const int count = count_decimals(text, '.');
  if (count < min_decimals) text.append(count == 0 ? "." : "").append(min_decimals - count, '0');
  std::ranges::replace(text, '.', decimal);
  return text;
}

}  // namespace statlearn::detail
