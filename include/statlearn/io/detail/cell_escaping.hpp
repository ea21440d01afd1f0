#pragma once

#include <statlearn/io/detail/dates.hpp>
#include <statlearn/io/detail/spellings.hpp>

namespace statlearn::detail {

/// Such as SEPT2, 1-Mar or 9:30 AM, which spreadsheets convert.
inline bool is_partial_date(std::string_view text) {
  constexpr std::string_view numeric = "0123456789 /:-.,";
  const std::size_t begin = text.find_first_not_of(numeric);
  if (begin == std::string_view::npos) return true;
  const std::string word =
      to_lower_case(text.substr(begin, text.find_last_not_of(numeric) + 1 - begin));
  return std::ranges::any_of(text, is_digit) &&
         (word == "am" || word == "pm" || parse_date("1 " + word + " 2000", {}));
}

/// Whether text, written as it is, would be taken for something else by a spreadsheet or by
/// read_csv: a formula, a number, a date, a time, a missing value. write_csv puts an apostrophe
/// before such text, and read_csv removes it.
inline bool needs_escape(std::string_view text) {
  const bool has_apostrophe = text.starts_with('\'');
  while (take_prefix(text, {"'"})) {
  }
  if (has_apostrophe && parse_boolean(text)) return true;
  if (is_missing_token(text) || is_placeholder_token(text) || text != trim_whitespace(text) ||
      text.starts_with("sep=") || text.starts_with("Unnamed: 0"))
    return true;
  return std::string_view("=+-@\r\n").find(text[0]) != std::string_view::npos || is_value(text) ||
         is_partial_date(text) || is_one_of(to_lower_case(text), {"true", "false"});
}

inline std::string_view unescape_cell(std::string_view cell) {
  return cell.size() > 1 && cell[0] == '\'' && needs_escape(cell) ? cell.substr(1) : cell;
}

}  // namespace statlearn::detail
