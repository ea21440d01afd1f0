#pragma once

#include <ostream>

#include <statlearn/core/floating_point.hpp>
#include <statlearn/io/detail/cell_escaping.hpp>
#include <statlearn/io/detail/write_file.hpp>
#include <statlearn/io/table.hpp>
#include <statlearn/text/utf8.hpp>

namespace statlearn::detail {

inline std::string quote_text_cell(const std::string& text, bool is_escaped = false) {
  if (!is_utf8(text) || text.find('\0') != std::string::npos) {
    fail<InvalidInput>({"write_csv: the table holds text that is not UTF-8"});
  }
  std::string cell = is_escaped || needs_escape(text) ? "\"'" : "\"";
  for (const char c : text) cell.append(c == '"' ? 2 : 1, c);
  return cell + '"';
}

/// Serialises a table. The constructor throws any error, before a file is opened.
template <class = void>
class CsvWriter {
 public:
  explicit CsvWriter(const Table& table) : rows_(table.rows()) {
    if (table.names().empty()) fail<InvalidInput>({"write_csv: the table has no columns"});
    for (const std::string& name : table.row_names()) {
      row_names_.push_back(std::ranges::all_of(name, is_digit) ? name : quote_text_cell(name));
    }
    if (!row_names_.empty()) header_ = "\"\",";
    for (const std::string& name : table.names()) {
      header_ += quote_text_cell(name) + ',';
      columns_.push_back(&table.column(name, Missing::keep));
      levels_.emplace_back();
      // Text such as yes and Yes would read back as truth values, with other levels.
      const std::vector<std::string>& levels = columns_.back()->levels;
      const bool is_escaped =
          levels.size() > 1 && are_boolean_tokens(levels) &&
          (levels.size() > 2 || parse_boolean(levels[0]) >= parse_boolean(levels[1]));
      for (const std::string& level : levels) {
        levels_.back().push_back(
            table.kind(name) == ColumnKind::boolean ? level : quote_text_cell(level, is_escaped));
      }
    }
    header_.back() = '\n';
  }

  void operator()(std::ostream& out) const {
    std::string line = header_;
    for (Index i = 0; out.write(line.data(), std::ssize(line)) && i < rows_; ++i) {
      line = row_names_.empty() ? "" : row_names_[i] + ',';
      for (std::size_t j = 0; j < columns_.size(); ++j) {
        const double value = columns_[j]->values[i];
        if (is_nan(value)) {
          line += "NA";
        } else {
          line += levels_[j].empty() ? columns_[j]->format_value(value)
                                     : levels_[j][static_cast<Index>(value)];
        }
        line += j + 1 < columns_.size() ? ',' : '\n';
      }
    }
  }

 private:
  Index rows_;
  std::string header_;
  std::vector<std::string> row_names_;
  std::vector<const Column*> columns_;
  std::vector<std::vector<std::string>> levels_;
};

template <class = void>
void write_csv(const Table& table, std::ostream& out) {
  CsvWriter<>{table}(out);
  if (!out.flush()) fail<InvalidInput>({"write_csv: writing failed"});
}

template <class = void>
void write_csv(const Table& table, const std::string& path) {
  write_file("write_csv", path, CsvWriter<>(table));
}

STATLEARN_PRECOMPILED(void write_csv<>(const Table&, std::ostream&));
STATLEARN_PRECOMPILED(void write_csv<>(const Table&, const std::string&));

}  // namespace statlearn::detail
