#pragma once

#include <statlearn/io/detail/column_reader.hpp>
#include <statlearn/io/detail/csv_layout.hpp>

namespace statlearn::detail {

/// Consecutive rows of a file, with a reader for each column.
struct RowReader {
  const Layout* layout = nullptr;
  Index line = 0;  ///< On which the next row starts.
  std::vector<ColumnReader> readers = {};
  Index rows = 0;
  RowLines lines = {};

  /// Reads the rows that end within the text, and returns how many bytes they took.
  Index read(std::string_view text) {
    CsvCursor cursor(text, layout->delimiter, line);
    Index used = 0;
    while (!cursor.is_at_end() && read_row(cursor)) {
      used = cursor.position() - text.data();
      line = cursor.line();
    }
    return used;
  }

  /// Appends the rows of a reader whose line numbers start at 0.
  void append(RowReader& later) {
    for (std::size_t j = 0; j < readers.size(); ++j) readers[j].append(later.readers[j]);
    lines.append(later.lines, rows, line);
    rows += later.rows;
    line += later.line;
  }

 private:
  /// Returns false if the text ends inside quotes.
  bool read_row(CsvCursor& cursor) {
    using enum CsvCursor::Terminator;

    const char* begin = cursor.position();
    const Index width = std::ssize(readers);
    Index cells = 0;
    Index filled = 0;  // Up to the last cell with anything in it.
    do {
      if (cells < width ? readers[cells].take(cursor) : !cursor.take_cell().empty())
        filled = cells + 1;
      ++cells;
    } while (cursor.get_terminator() == delimiter);
    if (cursor.get_terminator() == stray_text) {
      fail<InvalidInput>({"read_csv: line ", line, ", column ", cells,
                          ": text follows a closing quote; a quote inside quotes must be doubled"});
    }
    const bool complete = cursor.get_terminator() == line_end;
    // Unlike a blank line, "" is a missing value.
    if (filled == 0 && complete && cells >= layout->required_cells &&
        std::find(begin, cursor.position(), '"') != cursor.position())
      filled = 1;
    if (complete && filled > 0) {
      if (cells < layout->required_cells || filled > width) {
        fail<InvalidInput>(
            {"read_csv: line ", line, " has ", cells, cells == 1 ? " cell" : " cells",
             " where the table has ", width,
             "; quote any cell that holds the delimiter, or set the option delimiter,",
             " or skip_lines for a title, or skip_footer for notes below the table"});
      }
      lines.add(rows++, line);
      if (cells >= width) return true;
    }
    for (Index j = 0; j < (filled > 0 ? width : std::min(cells, width)); ++j)
      readers[j].cells.resize(rows, missing_value);
    return complete;
  }
};

}  // namespace statlearn::detail
