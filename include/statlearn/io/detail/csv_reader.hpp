#pragma once

#include <istream>
#include <set>

#include <statlearn/core/parallel.hpp>
#include <statlearn/io/detail/column_decoder.hpp>
#include <statlearn/io/detail/row_reader.hpp>
#include <statlearn/io/detail/totals.hpp>
#include <statlearn/io/table.hpp>

namespace statlearn::detail {

/// The state that is carried from one chunk of a file to the next.
struct CsvState {
  Layout layout;  ///< With the offset and line of the first row that has not been read.
  std::vector<std::string> names = {};
  std::vector<ColumnFormat> formats = {};
  TotalsDetector totals = {};
};

/// Reads a seekable stream in blocks, so that its text is never all in memory.
template <class = void>
class CsvReader {
 public:
  /// The stream may be a chunk of a file. With `previous_state` it starts at a row; with
  /// `has_more_input` it may end inside quotes.
  CsvReader(std::istream& in, const CsvOptions& options, Index block_bytes = 1 << 20,
            const std::optional<CsvState>& previous_state = {}, bool has_more_input = false)
      : in_(in),
        options_(options),
        start_(in.tellg()),
        block_bytes_(block_bytes),
        has_more_input_(has_more_input) {
    in_.seekg(0, std::ios::end);
    size_ = in_.tellg() - start_;
    if (!has_more_input && options.skip_footer) remove_footer(*options.skip_footer);
    std::string_view head;
    for (Index bytes = 1 << 18; std::ssize(head) < size_ && !has_enough_lines(head, options);
         bytes *= 4)
      head = load_lines(0, bytes);
    if (!previous_state) check_encoding(head.substr(0, head.find_first_of("\r\n")), 1);
    state_ = previous_state ? *previous_state : CsvState{LayoutFinder(head, options).find()};
    if (!previous_state) name_columns();
    layout_ = state_.layout;
    predict_formats(std::min(size_, std::max<Index>(std::ssize(head), layout_.offset)));
  }

  Table read() {
    std::vector<Column> columns;
    std::vector<ColumnFormat> formats;
    RowReader table;
    std::vector<SummaryLabel> labels;
    while (columns.size() < prototypes_.size()) {
      columns.clear();
      formats = state_.formats;
      table = read_rows(size_);
      for (ColumnReader& reader : table.readers) find_summary_labels(reader, labels);
      for (std::size_t j = 0; j < prototypes_.size(); ++j) {
        std::optional<Column> column =
            ColumnDecoder(std::move(table.readers[j]), formats[j], layout_, options_, table.lines)
                .decode(state_.names[j]);
        if (j == 0 && layout_.has_row_names && column && !column->deferred_error.empty()) {
          state_.formats[0] = {ColumnKind::text};
          column.reset();
        }
        if (column) columns.push_back(std::move(*column));
        if (!column) prototypes_[j] = {ColumnKind::text};
      }
    }
    state_.formats = std::move(formats);
    state_.totals.check_chunk(columns, labels, table.lines, options_, !has_more_input_);

    Column row_names;
    std::vector<Column> data_columns;
    for (std::size_t j = 0; j < columns.size(); ++j) {
      if (j == 0 && layout_.has_row_names) {
        row_names = std::move(columns[0]);
      } else if (!layout_.names[j].empty() || state_.formats[j].kind ||
                 !columns[j].deferred_error.empty()) {
        data_columns.push_back(std::move(columns[j]));
      }
    }
    return {std::move(data_columns), std::move(row_names), table.lines, table.rows};
  }

  /// After read(), the state for the next chunk, with its offset in this one.
  [[nodiscard]] const CsvState& get_state() const { return state_; }

 private:
  static constexpr Index small_file_bytes = 1 << 14;

  void remove_footer(Index line_count) {
    std::string_view tail;
    for (Index bytes = 1 << 12;
         std::ssize(tail) < size_ && drop_last_lines(tail, line_count).empty(); bytes *= 4)
      tail = load_lines(std::max<Index>(size_ - bytes, 0), bytes);
    size_ -= std::ssize(tail) - std::ssize(drop_last_lines(tail, line_count));
  }

  /// A sample of the first rows gives most columns' kinds and notations, so a second pass is rare.
  void predict_formats(Index end) {
    char decimal = layout_.get_default_decimal('.');
    if (decimal == 0) decimal = layout_.get_default_decimal(',');
    for (const ColumnFormat& format : state_.formats) {
      const ColumnKind kind = format.kind.value_or(ColumnKind::number);
      prototypes_.push_back(
          {kind == ColumnKind::boolean ? ColumnKind::text : kind, format.notation});
      if (format.notation.decimal == 0) prototypes_.back().notation.decimal = decimal;
    }
    RowReader sample = read_rows(end);
    for (std::size_t j = 0; j < prototypes_.size(); ++j) {
      ColumnFormat format = state_.formats[j];
      const bool has_long_numbers = sample.readers[j].has_long_numbers;
      ColumnDecoder decoder(std::move(sample.readers[j]), format, layout_, options_, sample.lines);
      const std::optional<Column> column = decoder.decode(state_.names[j]);
      if (column) prototypes_[j].padded_width = find_padded_width(*column);
      const ColumnKind kind = decoder.get_kind();
      prototypes_[j].expected_kind =
          kind == ColumnKind::date || (column && kind == ColumnKind::number) ? kind
                                                                             : ColumnKind::text;
      // A small file can afford to keep the spellings that stored values would lose.
      if (size_ <= small_file_bytes && (kind == ColumnKind::date || has_long_numbers))
        prototypes_[j].expected_kind = ColumnKind::text;
      if (format.notation.decimal != 0 || kind == ColumnKind::date)
        prototypes_[j].notation = format.notation;
    }
    rows_per_byte_ =
        static_cast<double>(sample.rows) / static_cast<double>(end - layout_.offset + 1);
  }

  /// The complete lines in the range [offset, offset + bytes).
  std::string_view load_lines(Index offset, Index bytes) {
    buffer_.resize(std::min(bytes, size_ - offset));
    in_.seekg(start_ + std::streamoff(offset));
    if (!in_.read(buffer_.data(), std::ssize(buffer_)))
      fail<InvalidInput>(
          {"read_csv: reading failed after ", offset + in_.gcount(), " of ", size_, " bytes"});
    return offset + std::ssize(buffer_) == size_ ? std::string_view(buffer_)
                                                 : truncate_to_last_newline(buffer_);
  }

  /// An unnamed column k is Vk, and a repeated name gets .1, .2 and so on.
  void name_columns() {
    for (std::string& name : state_.layout.names)
      name = std::string(unescape_cell(name) != name ? unescape_cell(name) : trim_whitespace(name));
    std::set<std::string> reserved_names(state_.layout.names.begin(), state_.layout.names.end());
    std::set<std::string> assigned_names;
    for (const std::string& given : state_.layout.names) {
      const std::string base = given.empty() ? join({"V", state_.names.size() + 1}) : given;
      std::string name = base;
      for (Index copy = 1; (name != given && !reserved_names.insert(name).second) ||
                           !assigned_names.insert(name).second;
           ++copy)
        name = join({base, ".", copy});
      state_.formats.push_back({.notation = {options_.decimal, options_.date_order}});
      if (std::ranges::count(options_.text_columns, name) > 0)
        state_.formats.back().kind = ColumnKind::text;
      state_.names.push_back(std::move(name));
    }
    for (const std::string& name : options_.text_columns) {
      if (!assigned_names.contains(name))
        fail<InvalidInput>({"read_csv: text_columns names \"", name, "\", which is no column"});
    }
  }

  /// An empty reader with capacity for the rows in `byte_count` bytes.
  [[nodiscard]] RowReader make_row_reader(Index first_line, Index byte_count) const {
    RowReader reader{&layout_, first_line, prototypes_};
    for (ColumnReader& column : reader.readers)
      column.cells.reserve(
          static_cast<Index>(1.1 * rows_per_byte_ * static_cast<double>(byte_count)));
    return reader;
  }

  /// Reads at least the rows that start before byte `end`.
  RowReader read_rows(Index end) {
    RowReader table = make_row_reader(layout_.line, end);
    const Index parts =
        std::min<Index>(get_max_workers(divide_up(end - layout_.offset, block_bytes_)), 8);
    for (Index offset = layout_.offset, bytes = std::min(parts * block_bytes_, end - offset);
         offset < end;) {
      const std::string_view text = load_lines(offset, bytes);
      Index consumed_bytes = read_in_parts(table, text, parts);
      if (consumed_bytes == 0 && parts > 1) consumed_bytes = table.read(text);
      if (consumed_bytes == 0 && offset + std::ssize(text) == size_) {
        if (has_more_input_) break;
        fail<InvalidInput>(
            {"read_csv: a quote in the row on line ", table.line, " is never closed"});
      }
      if (table.rows > max_rows)
        fail<InvalidInput>({"read_csv: a table may have at most ", max_rows, " rows"});
      state_.layout.offset = offset += consumed_bytes;
      state_.layout.line = table.line;
      if (consumed_bytes == 0) bytes *= 2;
    }
    return table;
  }

  /// Splits `text` at line ends and parses `count` parts in parallel. A boundary may be inside
  /// quotes, so a part is valid only if all earlier ones ended on their boundaries. Returns the
  /// valid byte count; an error in a later part recurs when that part is the first.
  Index read_in_parts(RowReader& table, std::string_view text, Index count) const {
    std::vector<Index> boundaries{0};
    std::vector<RowReader> parts(count);
    for (Index k = 1; k < count; ++k) {
      boundaries.push_back(static_cast<Index>(
          std::min(text.find('\n', text.size() * k / count), text.size() - 1) + 1));
      parts[k] = make_row_reader(0, std::ssize(text) / count);
    }
    boundaries.push_back(std::ssize(text));
    std::vector<Index> consumed_bytes(count, -1);
    parallel_for(count, [&](Index k) {
      RowReader local_reader = std::move(k == 0 ? table : parts[k]);  // Avoids false sharing.
      try {
        consumed_bytes[k] =
            local_reader.read(text.substr(boundaries[k], boundaries[k + 1] - boundaries[k]));
      } catch (const InvalidInput&) {
        if (k == 0) throw;
      }
      (k == 0 ? table : parts[k]) = std::move(local_reader);
    });
    Index total = consumed_bytes[0];
    for (Index k = 1; k < count && total == boundaries[k] && consumed_bytes[k] >= 0; ++k) {
      table.append(parts[k]);
      total += consumed_bytes[k];
    }
    return total;
  }

  std::istream& in_;
  const CsvOptions& options_;
  std::streampos start_;
  Index block_bytes_;
  bool has_more_input_;
  Index size_ = 0;
  std::string buffer_;
  CsvState state_;
  Layout layout_;                         ///< As at the start of this chunk.
  std::vector<ColumnReader> prototypes_;  ///< Empty readers with what each column expects.
  double rows_per_byte_ = 0;
};

}  // namespace statlearn::detail
