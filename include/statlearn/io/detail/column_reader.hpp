#pragma once

#include <statlearn/core/floating_point.hpp>
#include <statlearn/io/detail/column.hpp>
#include <statlearn/io/detail/csv_cursor.hpp>
#include <statlearn/io/detail/dictionary.hpp>

namespace statlearn::detail {

/// Collects one column's cells in 8 bytes each. A plain value of the expected kind and notation is
/// stored as itself. Any other cell goes into a dictionary, and is stored as a NaN that carries its
/// index there. Where text is expected, all cells do.
struct ColumnReader {
  ColumnKind expected_kind = ColumnKind::number;
  Notation notation = {};
  Index padded_width = 0;          ///< If not 0, the expected digit count, as in 007.
  bool has_used_notation = false;  ///< Some stored value may depend on it.
  bool has_long_numbers = false;
  std::vector<double> cells = {};
  Dictionary<> dictionary = {};
  RunLengths<int> min_decimals = {};

  /// Takes the next cell. Returns whether there was anything in it.
  bool take(CsvCursor& cursor) {
    double value = 0;
    if (take_plain_number(cursor, value)) {
      min_decimals.set(std::ssize(cells), cursor.get_min_decimals(min_decimals.back()));
      cells.push_back(value);
      return true;
    }
    const Index line = cursor.line();
    std::string_view cell = cursor.take_cell();
    if (cell == "-" && cursor.was_padded()) cell = padded_dash;
    cells.push_back(cell.empty() ? missing_value : encode(cell, line));
    return !cell.empty();
  }

  void append(ColumnReader& later) {
    std::vector<double> remapped_cells;
    for (const std::string& word : later.dictionary.words())
      remapped_cells.push_back(make_word_cell(dictionary.find_or_add(word)));
    for (std::size_t i = 0; !remapped_cells.empty() && i < later.cells.size(); ++i) {
      if (get_word_index(later.cells[i]) >= 0)
        later.cells[i] = remapped_cells[get_word_index(later.cells[i])];
    }
    min_decimals.append(later.min_decimals, std::ssize(cells));
    cells.insert(cells.end(), later.cells.begin(), later.cells.end());
    has_used_notation = has_used_notation || later.has_used_notation;
    has_long_numbers = has_long_numbers || later.has_long_numbers;
  }

 private:
  /// Under an assumed order only these are stored, since their values give back their cells.
  static bool is_dotted_local_time(std::string_view cell) {
    return cell.find('.') < 3 && cell.find(" 24") == std::string_view::npos &&
           std::ranges::all_of(cell, [](char c) { return c == ' ' || (c >= '.' && c <= ':'); });
  }

  /// Short numbers parse fastest, so they are tried first until some cell is a longer one.
  [[gnu::always_inline]] bool take_plain_number(CsvCursor& cursor, double& value) {
    if (expected_kind != ColumnKind::number) return false;
    if (padded_width > 0) return cursor.take_digits(padded_width, value);
    if (!has_long_numbers && cursor.take_short_number(notation.decimal, value, has_used_notation))
      return true;
    if (cursor.is_at_end() || *cursor.position() == '"') return false;
    if (has_used_notation || !cursor.take_number<long long>(value)) {
      if (notation.decimal == 0 || !(notation.decimal == '.' ? cursor.take_number<double>(value)
                                                             : cursor.take_comma_number(value)))
        return false;
      has_used_notation = true;
    }
    has_long_numbers = true;
    return true;
  }

  double encode(std::string_view cell, Index line) {
    if (expected_kind == ColumnKind::date &&
        (!notation.is_order_assumed || is_dotted_local_time(cell))) {
      if (const auto date = parse_date(cell, notation.date_order)) {
        has_used_notation = notation.date_order != DateOrder::automatic;
        return *date;
      }
    } else if (expected_kind == ColumnKind::number && is_digit(cell.back())) {
      CsvCursor inside(cell, '"', line);  // It may be a plain number in quotes or spaces.
      if (double value = 0; take_plain_number(inside, value) && inside.is_at_end()) {
        min_decimals.set(std::ssize(cells), inside.get_min_decimals(min_decimals.back()));
        return value;
      }
    }
    const Index known = dictionary.size();
    const Index word_index = dictionary.find_or_add(cell);
    if (word_index == known) check_encoding(cell, line);
    return make_word_cell(word_index);
  }
};

}  // namespace statlearn::detail
