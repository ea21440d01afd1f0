#pragma once

#include <tuple>
#include <utility>

#include <statlearn/io/csv_options.hpp>
#include <statlearn/io/detail/csv_cursor.hpp>

// Splits the start of a file into records, and finds its delimiter.

namespace statlearn::detail {

inline bool is_valid_delimiter(char c) {
  return std::string_view(",;\t|:^~ ").find(c) != std::string_view::npos;
}

inline void skip_line(std::string_view& text) {
  text.remove_prefix(std::min(text.find_first_of("\r\n"), text.size()));
  take_prefix(text, {"\r\n", "\r", "\n"});
}

/// Up to the last line end.
inline std::string_view truncate_to_last_newline(std::string_view text) {
  take_suffix(text, {"\r"});  // Its line feed may be in the next chunk.
  return text.substr(0, text.find_last_of("\r\n") + 1);
}

/// The text before its last `count` lines, not counting lines of spaces and delimiters.
inline std::string_view drop_last_lines(std::string_view text, Index count) {
  for (; count > 0 && !text.empty(); --count) {
    text = text.substr(0, text.find_last_not_of("\r\n \t,;|") + 1);
    text = text.substr(0, text.find_last_of("\r\n") + 1);
  }
  return text;
}

/// Whether the start of a file is long enough to hold a header and some rows.
inline bool has_enough_lines(std::string_view head, const CsvOptions& options) {
  Index remaining = 40 + options.skip_lines.value_or(0) + options.skip_after_header.value_or(0);
  for (; remaining > 0 && !head.empty(); skip_line(head)) remaining -= head[0] == '#' ? 0 : 1;
  return remaining <= 0;
}

struct Record {
  std::string_view text;  ///< With its line end.
  Index line;
  Index next_line = 0;
  std::vector<std::string> cells = {};
  Index filled_count = 0;
  bool is_comment = false;    ///< It starts with #, and only such lines are above it.
  bool is_malformed = false;  ///< Its quotes do not pair up, so its one cell is its whole line.
  bool has_space_after_delimiter = false;

  [[nodiscard]] Index width() const { return std::ssize(cells); }
};

/// Consumes the first record of `text`. A comment ends with its line.
inline Record take_record(std::string_view& text, char delimiter, Index line,
                          bool may_be_comment = false) {
  std::string_view rest = text;
  skip_line(rest);
  Record record{text.substr(0, text.size() - rest.size()), line, line + 1};
  record.is_comment = may_be_comment && trim_whitespace(record.text).starts_with('#');
  CsvCursor cursor(record.is_comment ? record.text : text, delimiter, line);
  do {
    if (!record.cells.empty() && !cursor.is_at_end() && *cursor.position() == ' ')
      record.has_space_after_delimiter = true;
    record.cells.emplace_back(cursor.take_cell());
  } while (cursor.get_terminator() == CsvCursor::Terminator::delimiter);
  record.is_malformed = cursor.get_terminator() != CsvCursor::Terminator::line_end;
  if (record.is_malformed) {
    record.cells = {std::string(record.text)};
  } else {
    record.text = text.substr(0, cursor.position() - text.data());
    record.next_line = cursor.line();
  }
  record.filled_count = record.width() - std::count(record.cells.begin(), record.cells.end(), "");
  text.remove_prefix(record.text.size());
  return record;
}

/// The first records that are not blank, as one delimiter splits them.
struct RecordSample {
  char delimiter;
  std::vector<Record> records = {};
  Index width = 1;  ///< Of the table.

  /// Higher for a likelier delimiter: it splits some line, leaves no quote unpaired, and gives the
  /// table's width to a longer run of the last records, or else to more records.
  std::tuple<bool, Index, Index, Index> score = {};

  RecordSample(std::string_view text, char cell_delimiter, Index line) : delimiter(cell_delimiter) {
    bool may_be_comment = true;
    // Lines of prose have a low weight, so that the sample reaches the table below a long title.
    for (Index size = 0, cell_count = 0;
         !text.empty() && size < 10'000 && (cell_count < 20'000 || size < 1000);) {
      Record record = take_record(text, delimiter, line, may_be_comment);
      line = record.next_line;
      if (record.filled_count == 0 && (record.width() > 1 || !record.text.starts_with('"')))
        continue;
      may_be_comment = record.is_comment;
      if (!record.is_comment) {
        size +=
            record.width() > 20 || std::ranges::any_of(record.cells, starts_with_digit) ? 50 : 5;
        cell_count += record.width();
      }
      records.push_back(std::move(record));
    }
    find_width(may_be_comment);
  }

  /// Whether the delimiter splits neither the first record, nor the last, nor two adjacent ones.
  [[nodiscard]] bool is_one_column() const {
    const auto are_split = [](const Record& a, const Record& b) {
      return a.width() > 1 && b.width() > 1;
    };
    return records.front().width() == 1 && records.back().width() == 1 &&
           std::ranges::adjacent_find(records, are_split) == records.end();
  }

 private:
  static bool starts_with_digit(const std::string& cell) { return is_digit(cell[0]); }

  /// The last records are the least likely to be titles.
  void find_width(bool has_only_comments) {
    std::vector<Index> widths;
    Index malformed_count = 0;
    for (Record& record : records) {
      if (has_only_comments) record.is_comment = false;
      const bool is_prose_above_one_column = record.has_space_after_delimiter &&
                                             records.back().width() == 1 &&
                                             is_value(records.back().cells[0]);
      if (record.is_comment || is_prose_above_one_column) continue;
      widths.push_back(record.width());
      malformed_count += record.is_malformed ? 1 : 0;
    }
    for (auto end = widths.rbegin(); end != widths.rend();) {
      const Index candidate = *end;
      const auto begin = std::exchange(
          end, std::find_if(end, widths.rend(), [&](Index other) { return other != candidate; }));
      const Index run = begin - widths.rbegin() < 2 && end - begin > 1 ? end - begin : 0;
      if (candidate == 1) continue;
      const std::tuple candidate_score(true, -malformed_count, run,
                                       Index(std::ranges::count(widths, candidate)));
      if (candidate_score < score) continue;
      score = candidate_score;
      width = candidate;
    }
  }
};

/// A tie is resolved against the comma, which also occurs inside numbers and text.
inline RecordSample sample_records(std::string_view text, char given_delimiter, Index line) {
  RecordSample best(text, given_delimiter != 0 ? given_delimiter : ',', line);
  for (const char delimiter : {';', '\t'}) {
    if (given_delimiter != 0 || text.find(delimiter) == std::string_view::npos) continue;
    RecordSample sample(text, delimiter, line);
    if (sample.width > 1 && sample.score >= best.score && !sample.is_one_column())
      best = std::move(sample);
  }
  return best;
}

}  // namespace statlearn::detail
