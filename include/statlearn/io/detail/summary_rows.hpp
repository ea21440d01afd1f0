#pragma once

#include <statlearn/io/detail/column_reader.hpp>

// The labels and the column sums by which TotalsDetector recognises a row of totals.

namespace statlearn::detail {

inline constexpr std::array<std::string_view, 14> summary_keywords{
    "total",   "totals",  "subtotal", "subtotals", "sub-total", "sum",    "all",
    "overall", "average", "mean",     "summe",     "gesamt",    "totale", "totaal"};

/// The keyword that is the first or last word of `cell`, in any case, or else an empty view.
inline std::string_view find_summary_keyword(std::string_view cell) {
  for (std::string_view word : {cell.substr(0, cell.find(' ')), cell.substr(cell.rfind(' ') + 1)}) {
    if (word.size() < 3 || word.size() > 10 || is_digit(word.back())) continue;
    take_suffix(word, {":"});
    const std::string lower_word = to_lower_case(word);
    for (const std::string_view keyword : summary_keywords) {
      if (keyword == lower_word) return keyword;
    }
  }
  return {};
}

struct SummaryLabel {
  std::string_view keyword;
  Index count = 0;  ///< Of the labelled cell in its column; 0 for a row without a label.
};

/// Gives each row its first label. `labels` stays empty if no column has any.
inline void find_summary_labels(ColumnReader& reader, std::vector<SummaryLabel>& labels) {
  std::vector<SummaryLabel> word_labels;  // At the word's index + 1.
  for (Index k = 0; k < reader.dictionary.size(); ++k) {
    const std::string_view keyword =
        find_summary_keyword(trim_whitespace(reader.dictionary.words()[k]));
    if (keyword.empty()) continue;
    word_labels.resize(reader.dictionary.size() + 1);
    word_labels[k + 1].keyword = keyword;
  }
  if (word_labels.empty()) return;
  for (const double cell : reader.cells) ++word_labels[get_word_index(cell) + 1].count;
  labels.resize(reader.cells.size());
  for (std::size_t row = 0; row < labels.size(); ++row) {
    const SummaryLabel& label = word_labels[get_word_index(reader.cells[row]) + 1];
    if (!label.keyword.empty() && labels[row].count == 0) labels[row] = label;
  }
}

struct ColumnSum {
  double total = 0;
  double minimum = infinity;
  double maximum = -infinity;
  Index count = 0;
  Index next_row = 0;

  void add_next_row(double value) {
    ++next_row;
    if (is_nan(value)) return;
    total += value;
    minimum = std::min(minimum, value);
    maximum = std::max(maximum, value);
    ++count;
  }

  [[nodiscard]] double get_mean() const { return total / static_cast<double>(count); }
  [[nodiscard]] bool is_constant_at(double value) const {
    return minimum == value && maximum == value;
  }
  [[nodiscard]] bool is_exceeded_by(double value) const {
    return std::abs(value) > std::max(-minimum, maximum);
  }
};

/// Column sums of consecutive rows. Each is advanced on demand and visits each cell at most once.
using ColumnSums = std::vector<ColumnSum>;

inline const ColumnSum& advance_sum(ColumnSum& sum, const Column& column, Index end_row) {
  while (column.kind == ColumnKind::number && sum.next_row < end_row)
    sum.add_next_row(column.values[sum.next_row]);
  return sum;
}

inline bool is_within(double value, double expected, double relative_tolerance) {
  return std::abs(value - expected) <= relative_tolerance * std::abs(value);
}

/// The first row from `row` on that this column does not rule out as the exact sum of those above.
inline Index find_sum_candidate(ColumnSum& sum, const Column& column, Index row) {
  ColumnSum local = advance_sum(sum, column, row);  // A copy stays in registers.
  for (; row < std::ssize(column.values); local.add_next_row(column.values[row++])) {
    const double value = column.values[row];
    if (is_nan(value) || local.count == 0 || local.is_constant_at(value) ||
        is_within(value, local.total, 1e-9))
      break;
  }
  sum = local;
  return row;
}

}  // namespace statlearn::detail
