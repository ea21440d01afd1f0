#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include <statlearn/core/floating_point.hpp>
#include <statlearn/core/types.hpp>
#include <statlearn/io/detail/cell_format.hpp>
#include <statlearn/io/detail/run_lengths.hpp>

namespace statlearn::detail {

inline constexpr double missing_value = std::numeric_limits<double>::quiet_NaN();

/// A NaN that carries an index into a list of words. For -1 it is missing_value.
inline double make_word_cell(Index word_index) {
  return std::bit_cast<double>(std::bit_cast<std::uint64_t>(missing_value) + (word_index + 1));
}

/// The index that a cell carries, or -1.
inline Index get_word_index(double cell) {
  if (!is_nan(cell)) return -1;
  return std::bit_cast<std::int64_t>(cell) - std::bit_cast<std::int64_t>(missing_value) - 1;
}

/// The cells of a column that their values or levels do not spell, such as NA or $5.
struct ColumnWords {
  std::vector<std::string> texts = {};
  std::vector<std::pair<double, int>> indices_by_value = {};  ///< Sorted, or empty if not used.

  /// The first word with this value, which must have one.
  [[nodiscard]] int find_index(double value) const {
    return std::ranges::lower_bound(indices_by_value, std::pair(value, 0))->second;
  }
};

struct Column {
  std::string name = {};
  ColumnKind kind = ColumnKind::number;
  std::vector<double> values = {};       ///< NaN where missing. For text, an index into `levels`.
  std::vector<std::string> levels = {};  ///< Sorted, with false before true.

  /// Why the column cannot be used, if it has a typo or is ambiguous. It is thrown when the column
  /// is accessed, so that the others stay usable.
  std::string deferred_error = {};

  /// The identifiers in a column of numbers, such as 007, sorted by their values. If all its cells
  /// have one number of digits, that is kept instead.
  std::vector<std::pair<double, std::string>> spellings = {};
  Index padded_width = 0;

  // The rest lets get_cell give the file's text, so that it can be read under another format.
  CellFormat format = {};

  /// A NaN among the values carries the index of its word. For other rows `word_numbers` has 0 for
  /// no word, -1 for the first word of the row's value, and otherwise the index + 1.
  std::shared_ptr<const ColumnWords> words = {};
  RunLengths<int> word_numbers = {};
  RunLengths<int> min_decimals = {};  ///< To which a number is padded with zeros, as 1.10 is.
  bool has_lost_spellings = false;    ///< It has stored dates, or maybe numbers like .5 or 1.5e+03.

  [[nodiscard]] bool has_levels() const {
    return kind == ColumnKind::text || kind == ColumnKind::boolean;
  }

  [[nodiscard]] const std::string* find_spelling(double value) const {
    const auto found = std::partition_point(spellings.begin(), spellings.end(),
                                            [&](const auto& entry) { return entry.first < value; });
    return found != spellings.end() && found->first == value ? &found->second : nullptr;
  }

  /// The value itself, except that all spellings of a truth value share the label 0 or 1.
  [[nodiscard]] double get_label(double value) const {
    if (kind != ColumnKind::boolean) return value;
    return parse_boolean(format_value(value)) == true ? 1 : 0;
  }

  /// The text of a value that is not missing.
  [[nodiscard]] std::string format_value(double value) const {
    if (has_levels()) return levels[static_cast<std::size_t>(value)];
    if (const std::string* spelling = find_spelling(value)) return *spelling;
    return kind == ColumnKind::date ? format_iso_date(value)
                                    : pad_with_zeros(format_shortest(value), padded_width);
  }

  [[nodiscard]] Index find_word_index(Index row) const {
    if (is_nan(values[row])) return get_word_index(values[row]);
    const int number = word_numbers[row];
    return number < 0 ? words->find_index(values[row]) : number - 1;
  }

  [[nodiscard]] bool is_stored_as_value(Index row) const {
    return !has_levels() && !is_nan(values[row]) && word_numbers[row] == 0;
  }

  /// The text of a cell in its file, or an equivalent one if has_lost_spellings.
  [[nodiscard]] std::string get_cell(Index row) const {
    const double value = values[row];
    if (const Index k = find_word_index(row); k >= 0) return words->texts[k];
    if (is_nan(value)) return {};
    if (kind == ColumnKind::number && padded_width == 0 && find_spelling(value) == nullptr)
      return format_fixed(value, min_decimals[row], format.notation.decimal == ',' ? ',' : '.');
    std::string text = format_value(value);
    if (kind != ColumnKind::date || !format.notation.is_order_assumed) return text;
    return text.replace(0, 10,
                        text.substr(8, 2) + '.' + text.substr(5, 2) + '.' + text.substr(0, 4));
  }
};

/// The number of digits in each cell of a zero-padded column, or 0 if there is no one such number.
inline Index find_padded_width(const Column& column) {
  const Index width = column.spellings.empty() ? 0 : std::ssize(column.spellings[0].second);
  const auto has_width = [&](double value) {
    return is_nan(value) || (value >= 0 && value == std::floor(value) &&
                             std::ssize(column.format_value(value)) == width);
  };
  return width > 0 && width < 16 && std::ranges::all_of(column.values, has_width) ? width : 0;
}

/// The values that occur, sorted.
template <class = void>
std::vector<double> find_distinct_values(const Column& column) {
  std::vector<double> values;
  if (column.has_levels()) {
    for (std::size_t k = 0; k < column.levels.size(); ++k) {
      const auto value = static_cast<double>(k);
      if (k == 0 || column.get_label(value) != column.get_label(value - 1)) values.push_back(value);
    }
    return values;
  }
  for (const double value : column.values) {
    if (!is_nan(value)) values.push_back(value + 0.0);
  }
  std::ranges::sort(values);
  values.erase(std::unique(values.begin(), values.end()), values.end());
  return values;
}

/// Sorts the levels of a text column, merges equal ones, and drops those that do not occur.
template <class = void>
void normalize_levels(Column& column) {
  std::vector<double> code(column.levels.size(), missing_value);
  std::vector<Index> used;
  for (const double value : column.values) {
    if (is_nan(value) || code[static_cast<Index>(value)] == 0) continue;
    code[static_cast<Index>(value)] = 0;
    used.push_back(static_cast<Index>(value));
  }
  std::ranges::sort(used, [&](Index a, Index b) {
    if (column.kind == ColumnKind::boolean)
      return std::pair(parse_boolean(column.levels[a]), a) <
             std::pair(parse_boolean(column.levels[b]), b);
    return column.levels[a] < column.levels[b];
  });
  std::vector<std::string> sorted;
  sorted.reserve(used.size());
  for (const Index k : used) {
    if (sorted.empty() || sorted.back() != column.levels[k])
      sorted.push_back(std::move(column.levels[k]));
    code[k] = static_cast<double>(sorted.size() - 1);
  }
  for (double& value : column.values)
    value = is_nan(value) ? value : code[static_cast<Index>(value)];
  column.levels = std::move(sorted);
}

template <class = void>
Column select_column_rows(const Column& column, Rows rows) {
  Column part{column.name,
              column.kind,
              {},
              column.levels,
              column.deferred_error,
              column.spellings,
              column.padded_width,
              column.format,
              column.words,
              column.word_numbers.select(rows),
              column.min_decimals.select(rows),
              column.has_lost_spellings};
  part.values.reserve(rows.size());
  for (const Index row : rows) part.values.push_back(column.values[row]);
  if (part.has_levels()) normalize_levels(part);
  return part;
}

STATLEARN_PRECOMPILED(std::vector<double> find_distinct_values<>(const Column&));
STATLEARN_PRECOMPILED(void normalize_levels<>(Column&));
STATLEARN_PRECOMPILED(Column select_column_rows<>(const Column&, Rows));

}  // namespace statlearn::detail
