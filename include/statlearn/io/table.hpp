#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include <statlearn/data/checks.hpp>
#include <statlearn/io/detail/column_encoder.hpp>
#include <statlearn/text/detail/near_match.hpp>

namespace statlearn {

/// Named columns of numbers, dates, truth values or text.
class Table {
 public:
  using Names = std::vector<std::string>;

  Table() = default;

  Table(std::vector<detail::Column> columns, detail::Column row_names, detail::RowLines lines,
        Index rows)
      : columns_(std::move(columns)),
        row_names_(std::move(row_names)),
        lines_(std::move(lines)),
        rows_(rows) {
    for (const detail::Column& column : columns_) add_name(column.name);
  }

  [[nodiscard]] Index rows() const { return rows_; }
  [[nodiscard]] const Names& names() const { return names_; }
  [[nodiscard]] bool has(const std::string& name) const { return column_indices_.contains(name); }
  [[nodiscard]] ColumnKind kind(const std::string& name) const {
    return columns_[get_column_index(name)].kind;
  }

  /// All names but these, each of which must be there.
  [[nodiscard]] Names names_except(const Names& excluded_names) const {
    Names kept = names_;
    for (const std::string& name : excluded_names) std::erase(kept, names_[get_column_index(name)]);
    return kept;
  }

  /// The unnamed first column that R and pandas write, if the file had one.
  [[nodiscard]] Names row_names() const { return format_cells(row_names_); }

  /// A column as numbers. Text, or a typo among numbers, is an error that names the line.
  [[nodiscard]] Vector vector(const std::string& name, Missing missing = Missing::refuse) const {
    Vector values(rows_);
    copy_numbers(name, missing, values.data());
    return values;
  }

  [[nodiscard]] Matrix matrix(const Names& names, Missing missing = Missing::refuse) const {
    Matrix values(rows_, std::ssize(names));
    detail::prefer_huge_pages(values.data(), values.size());
    for (Index j = 0; j < values.cols(); ++j)
      copy_numbers(names[j], missing, values.data() + j * rows_);
    return values;
  }

  /// Integers as they are, truth values as 0 and 1, or text numbered from 0 in the order of
  /// levels(name). Text with one level is an error, since the training data would number it apart.
  [[nodiscard]] Labels labels(const std::string& name) const {
    const detail::Column& cells = column(name, Missing::refuse);
    // A single letter, such as F, need not be a truth value.
    if (cells.levels.size() == 1 &&
        (cells.kind == ColumnKind::text || cells.levels[0].size() == 1)) {
      detail::fail<InvalidInput>(
          {"Table::labels: column \"", name, "\" has only the level \"", cells.levels[0],
           "\", whose label is unknown; call labels(name, training_levels)"});
    }
    std::vector<double> level_labels(cells.levels.size());
    for (std::size_t k = 0; k < level_labels.size(); ++k)
      level_labels[k] = cells.get_label(static_cast<double>(k));
    Labels codes(rows_);
    for (Index i = 0; i < rows_; ++i) {
      const double value = cells.has_levels()
                               ? level_labels[static_cast<std::size_t>(cells.values[i])]
                               : cells.values[i];
      if (value != std::floor(value) || std::abs(value) > std::numeric_limits<int>::max()) {
        throw_cell_error(name, i, {cells.format_value(value), " is not an integer label"});
      }
      codes[i] = static_cast<int>(value);
    }
    return codes;
  }

  /// The index of each cell in `training_levels`.
  [[nodiscard]] Labels labels(const std::string& name, const Names& training_levels) const {
    std::vector<double> codes(rows_);
    make_encoder(detail::infer_column_schema(name, training_levels))
        .encode(Missing::refuse, UnseenLevels::refuse, "the levels", codes.data());
    Labels result(rows_);
    for (Index i = 0; i < rows_; ++i) result[i] = static_cast<int>(codes[i]);
    return result;
  }

  /// The text of each cell, as in levels(name), or "" where it is missing.
  [[nodiscard]] Names strings(const std::string& name) const {
    return format_cells(column(name, Missing::keep));
  }

  /// The distinct values of a column: text sorted by its bytes, and the others by value.
  [[nodiscard]] Names levels(const std::string& name) const {
    const detail::Column& cells = column(name, Missing::keep);
    Names texts;
    for (const double value : detail::find_distinct_values(cells))
      texts.push_back(cells.format_value(value));
    return texts;
  }

  [[nodiscard]] Index missing_count(const std::string& name) const {
    const std::vector<double>& values = column(name, Missing::keep).values;
    return std::ranges::count_if(values, [](double value) { return detail::is_nan(value); });
  }

  /// Some of the rows, in the given order. Messages still name the lines of the file.
  [[nodiscard]] Table subset(const std::vector<Index>& rows) const {
    Table result;
    for (const Index row : rows) {
      if (row < 0 || row >= rows_)
        detail::fail<InvalidInput>(
            {"Table: row index ", row, " is out of range for ", rows_, " rows"});
      if (!lines_.empty()) result.lines_.add(result.rows_, lines_[row]);
      ++result.rows_;
    }
    for (const detail::Column& cells : columns_)
      result.append(detail::select_column_rows(cells, rows));
    if (!row_names_.values.empty())
      result.row_names_ = detail::select_column_rows(row_names_, rows);
    return result;
  }

  /// Adds a column of numbers, in which NaN is missing.
  template <Response T>
  void add(const std::string& name, const T& values) {
    const OwningSampleView data = detail::make_view(detail::as_column(values));
    if (data.cols() != 1)
      detail::fail<InvalidInput>({"Table: \"", name, "\" must be one column, got ", data.cols()});
    detail::Column added{.name = name, .format = {.notation_options = {'.'}}};
    for (Index i = 0; i < data.rows(); ++i) {
      if (detail::is_infinite(data(i, 0)))
        detail::fail<InvalidInput>({"Table: \"", name, "\" is infinite at row ", i});
      added.values.push_back(clear_nan_payload(data(i, 0)));
    }
    append(std::move(added));
  }

  /// Adds a column of text, in which an empty string is missing.
  void add(const std::string& name, const Names& texts) {
    detail::Column added{.name = name,
                         .kind = ColumnKind::text,
                         .levels = texts,
                         .format = {ColumnKind::text, true}};
    for (std::size_t i = 0; i < texts.size(); ++i) {
      added.values.push_back(texts[i].empty() ? detail::missing_value : static_cast<double>(i));
    }
    detail::normalize_levels(added);
    append(std::move(added));
  }

  /// A column as it is stored, once it is known to have no typo and nothing ambiguous.
  [[nodiscard]] const detail::Column& column(const std::string& name, Missing missing) const {
    const detail::Column& cells = columns_[get_column_index(name)];
    if (!cells.deferred_error.empty())
      detail::fail<InvalidInput>({"Table: ", cells.deferred_error});
    for (Index i = 0; missing == Missing::refuse && i < rows_; ++i) {
      if (detail::is_nan(cells.values[i]))
        throw_cell_error(name, i, {detail::missing_value_message});
    }
    return cells;
  }

  /// Reads the column that `schema` names again. The schema and this table must outlive the result.
  [[nodiscard]] detail::ColumnEncoder<> make_encoder(const detail::ColumnSchema& schema) const {
    return {schema, columns_[get_column_index(schema.name)], lines_};
  }

  /// Throws InvalidInput about one cell.
  [[noreturn]] void throw_cell_error(const std::string& name, Index row,
                                     detail::MessageParts reason) const {
    detail::fail<InvalidInput>(
        {"Table: ", lines_.format_cell_context(row, name), detail::join(reason)});
  }

 private:
  friend class Chunk;

  static double clear_nan_payload(double value) {
    return detail::is_nan(value) ? detail::missing_value : value;
  }

  static Names format_cells(const detail::Column& cells) {
    Names texts;
    for (const double value : cells.values)
      texts.push_back(detail::is_nan(value) ? "" : cells.format_value(value));
    return texts;
  }

  [[nodiscard]] Index get_column_index(const std::string& name) const {
    if (const auto found = column_indices_.find(name); found != column_indices_.end())
      return found->second;
    std::string name_list;
    for (std::size_t j = 0; j < std::min<std::size_t>(names_.size(), 12); ++j)
      name_list += " \"" + names_[j] + '"';
    detail::fail<InvalidInput>({"Table: there is no column \"", name, "\" among", name_list,
                                names_.size() > 12 ? " ..." : "",
                                detail::suggest_near_match(name, names_)});
  }

  void add_name(const std::string& name) {
    column_indices_[name] = std::ssize(names_);
    names_.push_back(name);
  }

  void append(detail::Column added) {
    if (added.name.empty() || has(added.name)) {
      detail::fail<InvalidInput>(
          {"Table: a new column needs a unique, non-empty name, got \"", added.name, "\""});
    }
    if (columns_.empty()) rows_ = std::ssize(added.values);
    if (std::ssize(added.values) != rows_) {
      detail::fail<InvalidInput>({"Table: \"", added.name, "\" has ", added.values.size(),
                                  " values for ", rows_, " rows"});
    }
    add_name(added.name);
    columns_.push_back(std::move(added));
  }

  void copy_numbers(const std::string& name, Missing missing, double* out) const {
    const detail::Column& cells = column(name, missing);
    std::ranges::transform(cells.values, out,
                           [](double value) { return clear_nan_payload(value); });
    if (!cells.has_levels()) return;
    std::vector<double> number(cells.levels.size(), detail::missing_value);
    for (std::size_t k = 0; k < number.size(); ++k) {
      const std::optional<bool> truth = detail::parse_boolean(cells.levels[k]);
      number[k] = cells.kind == ColumnKind::boolean
                      ? double(*truth)
                      : detail::parse_plain_number(cells.levels[k]).value_or(number[k]);
    }
    for (Index i = 0; i < rows_; ++i) {
      if (detail::is_nan(out[i])) continue;
      out[i] = number[static_cast<std::size_t>(out[i])];
      if (!detail::is_nan(out[i])) continue;
      throw_cell_error(name, i,
                       {"\"", cells.format_value(cells.values[i]),
                        "\" is not a number; Design codes categories"});
    }
  }

  std::vector<detail::Column> columns_;
  detail::Column row_names_;
  detail::RowLines lines_;
  Index rows_ = 0;
  Names names_;
  std::map<std::string, Index> column_indices_;
};

struct CompleteRows {
  Table table;
  Index dropped = 0;        ///< The number of removed rows.
  std::vector<Index> rows;  ///< The indices of the others in the input table.
};

/// The rows that have a value in each of the named columns; with no names, in all columns.
[[nodiscard]] inline CompleteRows drop_incomplete(const Table& table,
                                                  const Table::Names& names = {}) {
  std::vector<Index> rows = detail::make_sequence(0, table.rows());
  for (const std::string& name : names.empty() ? table.names() : names) {
    const std::vector<double>& values = table.column(name, Missing::keep).values;
    std::erase_if(rows, [&](Index row) { return detail::is_nan(values[row]); });
  }
  return {table.subset(rows), table.rows() - std::ssize(rows), rows};
}

}  // namespace statlearn
