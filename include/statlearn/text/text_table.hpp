#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <optional>
#include <ostream>
#include <string>
#include <vector>

#include <statlearn/core/errors.hpp>
#include <statlearn/core/memory.hpp>

namespace statlearn {
namespace detail {

/// Formats `value` independently of the locale. `digits` are significant digits, or decimals if
/// `form` is fixed.
inline std::string format_number(double value, int digits = 6,
                                 std::chars_format form = std::chars_format::general) {
  std::array<char, 340> text{};  // The largest double has 309 digits before the point.
  char* const begin = text.data();
  return {begin, std::to_chars(begin, begin + text.size(), value, form, digits).ptr};
}

/// At most 12 evenly spaced row indices below `count`, for printing a long table.
inline std::vector<Index> select_display_rows(Index count) {
  std::vector<Index> rows = make_sequence(0, std::min<Index>(count, 12));
  for (Index& row : rows) row = count > 12 ? row * (count - 1) / 11 : row;
  return rows;
}

/// Text, a count, or a real number that the table will round.
struct Cell {
  std::string text;
  std::optional<double> real;

  Cell(const char* value) : text(value) {}
  Cell(std::string value) : text(std::move(value)) {}
  Cell(char letter) : text(1, letter) {}
  Cell(std::integral auto count) : text(std::to_string(count)) {}
  Cell(double value) : real(value) {}
};

}  // namespace detail

/// Rows of text and numbers, which << prints in columns: the first aligned left, the others right.
class TextTable {
 public:
  TextTable() = default;

  /// Real numbers get `decimals` decimal places, or by default six significant digits.
  explicit TextTable(std::initializer_list<detail::Cell> header, std::optional<int> decimals = {})
      : decimals_(decimals) {
    if (decimals && (*decimals < 0 || *decimals > 20))
      detail::fail<InvalidInput>({"TextTable: decimals must be from 0 to 20, got ", *decimals});
    row(header);
  }

  [[gnu::cold]] TextTable& row(std::initializer_list<detail::Cell> cells) {
    std::vector<std::string> texts;
    for (const detail::Cell& cell : cells)
      texts.push_back(cell.real ? format_real(*cell.real) : cell.text);
    add_row(std::move(texts));
    return *this;
  }

  /// For a row whose length is known only at run time.
  [[gnu::cold]] void add_row(std::vector<std::string> cells) {
    widths_.resize(std::max(widths_.size(), cells.size()));
    for (std::size_t j = 0; j < cells.size(); ++j)
      widths_[j] = std::max(widths_[j], count_code_points(cells[j]));
    rows_.push_back(std::move(cells));
  }

  /// Aligns one further column left.
  void align_left(std::size_t column_index) { left_column_index_ = column_index; }

  [[gnu::cold]] friend std::ostream& operator<<(std::ostream& out, const TextTable& table) {
    for (const std::vector<std::string>& cells : table.rows_) {
      std::string line;
      for (std::size_t j = 0; j < cells.size(); ++j) {
        const std::size_t padding = table.widths_[j] - count_code_points(cells[j]);
        if (j == 0 || j == table.left_column_index_) {
          line.append(j == 0 ? 0 : 2, ' ').append(cells[j]).append(padding, ' ');
        } else {
          line.append(padding + 2, ' ').append(cells[j]);
        }
      }
      line.erase(line.find_last_not_of(' ') + 1);
      out << line << '\n';
    }
    return out;
  }

 private:
  [[nodiscard]] std::string format_real(double value) const {
    if (!decimals_) return detail::format_number(value);
    const std::string text = detail::format_number(value, *decimals_, std::chars_format::fixed);
    return text.find_first_not_of("-0.") == std::string::npos && text[0] == '-' ? text.substr(1)
                                                                                : text;
  }

  /// UTF-8 continuation bytes start with the bits 10.
  static std::size_t count_code_points(const std::string& text) {
    std::size_t characters = 0;
    for (const char byte : text) characters += (byte & 0xC0) != 0x80 ? 1 : 0;
    return characters;
  }

  std::optional<int> decimals_;
  std::size_t left_column_index_ = 0;
  std::vector<std::vector<std::string>> rows_;
  std::vector<std::size_t> widths_;
};

}  // namespace statlearn
