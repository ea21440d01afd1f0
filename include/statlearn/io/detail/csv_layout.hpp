#pragma once

#include <statlearn/io/detail/csv_sample.hpp>

// Infers from the start of a file where its table begins, and whether it has a header.

namespace statlearn::detail {

struct Layout {
  char delimiter = ',';
  std::vector<std::string> names = {};  ///< Empty for a column that the header does not name.
  bool has_row_names = false;           ///< In the first column.
  Index required_cells = 0;             ///< Unnamed columns at the end may be omitted from a line.
  Index offset = 0;                     ///< Of the first row, in bytes.
  Index line = 1;                       ///< Of the first row.
  bool has_decimal_points = false;      ///< Some cell is a number only with that decimal mark.
  bool has_decimal_commas = false;

  /// The decimal mark for a column that has only cells like 1.234, or like 1,234, or else 0. The
  /// delimiter suggests it. Other columns can confirm or contradict that, but never choose another.
  [[nodiscard]] char get_default_decimal(char mark) const {
    const bool only_points = has_decimal_points && !has_decimal_commas;
    const bool only_commas = has_decimal_commas && !has_decimal_points;
    const bool is_confirmed = mark == '.' ? only_points : only_commas;
    if (delimiter == ';') return is_confirmed ? mark : '\0';
    const bool is_usual = mark == '.' && (delimiter == ',' || !has_decimal_commas);
    return is_usual || only_points ? '.' : '\0';
  }

  /// The only decimal mark that the file shows, if the delimiter allows it, or else 0.
  [[nodiscard]] char get_only_decimal() const {
    const char mark = has_decimal_points ? '.' : ',';
    return has_decimal_points != has_decimal_commas && get_default_decimal(mark) == mark ? mark
                                                                                         : '\0';
  }
};

class LayoutFinder {
 public:
  /// `head` is whole lines from the start of the file.
  LayoutFinder(std::string_view head, const CsvOptions& options)
      : head_(head),
        options_(options),
        sample_(take_sample(head, options)),
        records_(sample_.records) {
    if (records_.empty()) fail<InvalidInput>({"read_csv: the file has no rows"});
    // The last records are the least likely to be titles.
    std::vector<Index> filled_counts;
    for (std::size_t r = records_.size(); r-- > 0 && filled_counts.size() < 10;) {
      if (records_[r].width() == sample_.width) filled_counts.push_back(records_[r].filled_count);
    }
    std::ranges::sort(filled_counts);
    if (!filled_counts.empty()) usual_filled_count_ = filled_counts[filled_counts.size() * 3 / 4];
    // A column holds values if most of its cells do, in the last records that have any.
    value_votes_.resize(sample_.width);
    for (std::size_t r = records_.size() - 1; r > 0 && r + 30 > records_.size(); --r) {
      const std::vector<std::string>& cells = records_[r].cells;
      if (records_[r].is_comment || std::ranges::none_of(cells, is_value)) continue;
      for (Index j = 0; j < std::min(records_[r].width(), sample_.width); ++j) {
        if (!is_missing(cells[j], options)) value_votes_[j] += is_value(cells[j]) ? 2 : -1;
      }
    }
  }

  [[nodiscard]] Layout find() const {
    const std::size_t top = options_.skip_lines ? 0 : find_first_record();
    const Record& first = records_[top];
    if (first.is_malformed)
      fail<InvalidInput>({"read_csv: the quotes on line ", first.line, " do not pair up"});
    const bool has_header = options_.header ? *options_.header : require_role(top) == Role::header;
    Layout layout{sample_.delimiter, first.cells};
    if (!has_header) layout.names.assign(first.cells.size(), "");
    for (const std::string& name : layout.names) check_encoding(name, first.line);
    if (has_header && has_short_header(top)) layout.names.insert(layout.names.begin(), "");
    layout.required_cells = std::ssize(layout.names);
    if (has_header) {
      layout.has_row_names =
          layout.names.size() > 1 && is_one_of(layout.names[0], {"", "Unnamed: 0"});
      while (layout.required_cells > 1 && layout.names[layout.required_cells - 1].empty())
        --layout.required_cells;
      if (!options_.skip_after_header && top + 2 < records_.size()) check_not_units(top + 1);
    }
    std::string_view rest =
        head_.substr(first.text.data() - head_.data() + (has_header ? first.text.size() : 0));
    layout.line = has_header ? first.next_line : first.line;
    for (Index k = 0; has_header && k < options_.skip_after_header.value_or(0) && !rest.empty();
         ++k, ++layout.line)
      skip_line(rest);
    layout.offset = rest.data() - head_.data();
    for (const Record& record : records_) {
      for (const std::string& cell : record.cells) {
        if (record.line < layout.line || cell.find_first_of(".,") == std::string::npos) continue;
        const bool with_point = parse_formatted_number(trim_whitespace(cell), '.').has_value();
        if (with_point != parse_formatted_number(trim_whitespace(cell), ',').has_value())
          (with_point ? layout.has_decimal_points : layout.has_decimal_commas) = true;
      }
    }
    return layout;
  }

 private:
  enum class Role : char { header, data, ambiguous };

  /// What a record has in the columns of values.
  struct CellCounts {
    std::vector<std::string_view> words;
    std::vector<std::string_view> values;
  };

  static RecordSample take_sample(std::string_view text, const CsvOptions& options) {
    take_prefix(text, {"\xEF\xBB\xBF"});
    Index line = 1;
    for (; line <= options.skip_lines.value_or(0) && !text.empty(); ++line) skip_line(text);
    char delimiter = options.delimiter;
    if (std::string_view hint = text;
        take_prefix(hint, {"sep=", "\"sep="}) && !hint.empty() && is_valid_delimiter(hint[0])) {
      if (delimiter == 0) delimiter = hint[0];  // A spreadsheet's way to name the delimiter.
      skip_line(text);
      ++line;
    }
    return sample_records(text, delimiter, line);
  }

  [[nodiscard]] CellCounts count_cells(std::size_t r) const {
    CellCounts counts;
    const bool is_last = r + 1 == records_.size();
    for (Index j = 0; j < std::min(records_[r].width(), sample_.width); ++j) {
      const std::string& cell = records_[r].cells[j];
      if (is_missing(cell, options_)) continue;
      if (value_votes_[j] > 0 || (is_last && is_value(cell)))
        (is_value(cell) ? counts.values : counts.words).emplace_back(cell);
    }
    return counts;
  }

  /// R's write.table quotes its row names, and gives them no cell in the header. A delimiter at the
  /// end of each row looks the same, so an empty last cell needs R's row numbers as well.
  [[nodiscard]] bool has_short_header(std::size_t top) const {
    const Index row_count = std::ssize(records_) - static_cast<Index>(top) - 1;
    Index empty_count = 0;
    bool is_numbered = true;
    for (std::size_t r = top + 1; r < records_.size(); ++r) {
      const Record& row = records_[r];
      if (row.text[0] != '"' || row.width() != records_[top].width() + 1) return false;
      empty_count += row.cells.back().empty() ? 1 : 0;
      is_numbered = is_numbered && row.cells[0] == std::to_string(r - top);
    }
    return records_[top].text[0] == '"' && empty_count < row_count &&
           (empty_count == 0 || is_numbered);
  }

  /// Whether a record is as wide as the table, apart from empty cells at the end of either.
  [[nodiscard]] bool matches_table_width(std::size_t r) const {
    if (records_[r].is_malformed) return false;
    if (records_[r].width() == sample_.width || has_short_header(r)) return true;
    const Index common = std::min(records_[r].width(), sample_.width);
    const std::vector<std::string>& longer =
        (common == sample_.width ? records_[r] : records_.back()).cells;
    return std::count(longer.begin() + std::min(common, std::ssize(longer)), longer.end(), "") ==
           std::ssize(longer) - common;
  }

  /// A header over row names lacks only its first cell.
  [[nodiscard]] Index count_names(std::size_t r) const {
    const Record& record = records_[r];
    const bool lacks_only_first =
        record.cells[0].empty() && record.filled_count + 1 == usual_filled_count_;
    return record.filled_count +
           (lacks_only_first && record.width() > 1 && !record.cells[1].empty() ? 1 : 0);
  }

  [[nodiscard]] bool is_sparse(std::size_t r) const {
    return 2 * count_names(r) <= usual_filled_count_ && !has_short_header(r);
  }

  /// Prose has a space after its commas, and a title often has a blank line below it. Neither is
  /// evidence in a file whose rows have the same.
  [[nodiscard]] bool is_prose(std::size_t r) const {
    return records_[r].has_space_after_delimiter && !records_.back().has_space_after_delimiter;
  }
  [[nodiscard]] bool is_followed_by_blank_line(std::size_t r) const {
    const auto has_blank_line_after = [&](std::size_t above) {
      return records_[above + 1].line > records_[above].next_line;
    };
    return r + 2 < records_.size() && has_blank_line_after(r) && !has_blank_line_after(r + 1);
  }

  /// Whether a record is a title, given that a later one could be the header.
  [[nodiscard]] bool is_title_above(std::size_t r, std::size_t later) const {
    return records_[r].cells[0].starts_with("# ") ||
           records_[r].width() != records_[later].width() || count_names(r) < count_names(later) ||
           (records_[r].filled_count == 1 && records_[later].filled_count > 1) || is_prose(r) ||
           is_followed_by_blank_line(r);
  }

  /// The record at which the table starts. Lines above it are dropped only if they are comments or
  /// a header follows, so a first row that is short of cells is never lost.
  [[nodiscard]] std::size_t find_first_record() const {
    std::size_t first = 0;
    while (records_[first].is_comment) ++first;
    if (options_.header != false) {
      if (const auto header = find_header(first)) return *header;
      // A table of text has no header by that evidence, and starts at its first full record.
      std::size_t top = first;
      while (top + 1 < records_.size() && count_cells(top).values.empty() &&
             (records_[top].is_malformed || is_sparse(top) ||
              (is_prose(top) && (!matches_table_width(top) || is_followed_by_blank_line(top)))))
        ++top;
      if (top > first && matches_table_width(top) &&
          (options_.header || count_cells(top).values.empty()))
        return top;
    }
    // A line that starts with # may still be a row, or the header, as numpy writes it.
    while (first > 0 && matches_table_width(first - 1) && records_[first - 1].text[1] != ' ' &&
           find_role(first - 1) == Role::data)
      --first;
    const bool needs_header =
        options_.header != false && first > 0 && matches_table_width(first - 1) &&
        (records_[first - 1].text[1] != ' ' || !count_cells(first).values.empty());
    return needs_header && find_role(first - 1) == Role::header ? first - 1 : first;
  }

  /// The header among the records above the first complete row, if it has names over values.
  [[nodiscard]] std::optional<std::size_t> find_header(std::size_t first) const {
    std::optional<std::size_t> header;
    std::size_t last_row = 0;
    for (std::size_t r = first; r + 1 < records_.size(); ++r) {
      if (!matches_table_width(r) || is_sparse(r)) continue;
      const auto [words, values] = count_cells(r);
      if (words.empty() && values.empty()) continue;
      const Role role = find_role(r);
      if (role == Role::data || (header && role == Role::ambiguous && !words.empty())) {
        if (records_[r].filled_count >= usual_filled_count_ && !is_prose(r) &&
            !is_followed_by_blank_line(r))
          break;
        last_row = r;
      } else if (!header || (last_row > *header ? count_names(*header) < count_names(r)
                                                : is_title_above(*header, r))) {
        header = r;
      }
    }
    return header;
  }

  /// Whether `values` are consecutive integers from 0, or increasing years.
  static bool is_index_or_year_sequence(const std::vector<std::string_view>& values) {
    double previous = -1;
    for (const std::string_view cell : values) {
      const double value = parse_plain_number(cell).value_or(-1);
      const bool year = value >= 1800 && value <= 2200 && value > previous;
      if (cell.find('.') != std::string_view::npos || (value != previous + 1 && !year))
        return false;
      previous = value;
    }
    return true;
  }

  [[nodiscard]] Role find_role(std::size_t r) const {
    const auto [words, values] = count_cells(r);
    if (records_[r].filled_count == 0) return Role::data;
    if (values.empty() || words.size() > values.size() || has_short_header(r)) return Role::header;
    const std::vector<std::string>& below = records_[std::min(r + 1, records_.size() - 1)].cells;
    const bool is_counting = is_index_or_year_sequence(values);
    const bool is_like_names = is_counting && (values.size() > 2 || values[0] != "0");
    if (records_[r].cells[0].empty() && !below[0].empty()) {  // The corner above row names.
      if (is_counting &&
          (values.size() > 1 || is_like_names || below[0] == "0" || !is_value(below[0])))
        return Role::header;
      if (below[0] == "0" || !is_value(below[0])) return Role::ambiguous;
    }
    if (!words.empty()) return is_like_names ? Role::header : Role::ambiguous;
    const bool is_over_fractions =
        below.back().find_first_of(".,") != std::string::npos && is_value(below.back());
    return values.size() > 1 && (is_like_names || (is_counting && is_over_fractions))
               ? Role::ambiguous
               : Role::data;
  }

  [[nodiscard]] Role require_role(std::size_t top) const {
    if (!matches_table_width(top))
      return Role::header;  // The row reader reports the line that differs.
    const Role role = find_role(top);
    if (role != Role::ambiguous) return role;
    const std::vector<std::string>& cells = records_[top].cells;
    const std::string_view value = count_cells(top).values[0];
    fail<InvalidInput>({"read_csv: line ", records_[top].line,
                        " could be a header or data, since column ",
                        std::find(cells.begin(), cells.end(), value) - cells.begin() + 1, " is \"",
                        value, "\"; set the option header to true or false"});
  }

  /// One word beside other text, or in the only column, may be a typo, which is raised for its own
  /// column only. Among units, a dash stands for none.
  void check_not_units(std::size_t r) const {
    auto [words, values] = count_cells(r);
    const std::vector<std::string>& cells = records_[r].cells;
    const Index dash_count = options_.missing ? 0 : std::ranges::count(cells, "-");
    const Index other_count = records_[r].filled_count - dash_count;
    if (dash_count > 1 && other_count == 0) words.emplace_back("-");
    if (!values.empty() || words.empty() || !matches_table_width(r) ||
        (words.size() == 1 && (other_count > 1 || sample_.width == 1)))
      return;
    // The columns are codes, only some of which look like values, if many rows have none.
    std::size_t word_row_count = 0;
    for (std::size_t below = r + 1; below < records_.size(); ++below) {
      const CellCounts counts = count_cells(below);
      word_row_count += counts.values.empty() && !counts.words.empty() ? 1 : 0;
    }
    if (2 * (word_row_count + 1) > records_.size() - r) return;
    fail<InvalidInput>(
        {"read_csv: line ", records_[r].line, " has \"", words[0],
         "\" and no numbers, like a row of units or a second header; set the option ",
         "skip_after_header to 1 to drop it, or skip_lines to ", records_[r].line - 1,
         " if it is the header, or skip_after_header to 0 if it is data"});
  }

  std::string_view head_;
  const CsvOptions& options_;
  RecordSample sample_;
  const std::vector<Record>& records_;
  Index usual_filled_count_ = 0;
  std::vector<Index> value_votes_;  ///< Positive for a column of numbers or dates.
};

}  // namespace statlearn::detail
