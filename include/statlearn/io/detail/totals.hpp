#pragma once

#include <map>

#include <statlearn/io/csv_options.hpp>
#include <statlearn/io/detail/summary_rows.hpp>

// Detects rows of totals and subtotals, which would otherwise be read as extreme observations.

namespace statlearn::detail {

/// Takes the chunks of a file in order, and throws at the last: whether a keyword is a label or an
/// ordinary level depends on all the rows that have it.
class TotalsDetector {
 public:
  static constexpr Index footer_length = 3;  ///< The maximum, in rows.

  void check_chunk(const std::vector<Column>& columns, const std::vector<SummaryLabel>& labels,
                   const RowLines& lines, const CsvOptions& options, bool is_last_chunk) {
    const Index row_count = std::ssize(columns[0].values);
    for (ColumnSums* sums : {&file_sums_, &sums_since_label_, &unlabelled_.sums})
      sums->resize(columns.size());
    if (!options.allow_subtotals) {
      for (Index row = 0; row < std::ssize(labels); ++row) {
        if (labels[row].count > 0) add_labelled_row(columns, row, lines, labels[row].keyword);
      }
      const Index j =
          std::ranges::find(columns, ColumnKind::number, &Column::kind) - columns.begin();
      for (Index row = 0;
           j < std::ssize(columns) &&
           (row = find_sum_candidate(unlabelled_.sums[j], columns[j], row)) < row_count;
           ++row)
        add_unlabelled_row(columns, row, lines);
    }
    if (is_last_chunk) return check_end(columns, labels, lines, options);
    const auto carry_over = [&](ColumnSums& sums) {
      for (std::size_t j = 0; j < columns.size(); ++j) {
        advance_sum(sums[j], columns[j], row_count);
        sums[j].next_row = 0;
      }
    };
    for (ColumnSums* sums : {&file_sums_, &sums_since_label_, &unlabelled_.sums}) carry_over(*sums);
    for (auto& [keyword, series] : series_by_keyword_) carry_over(series.sums);
  }

 private:
  /// Candidate subtotals with one keyword, or with none.
  struct Series {
    ColumnSums sums = {};  ///< Since the last candidate.
    Index first_line = 0;  ///< Of the first candidate that matched, or 0.
    Index match_count = 0;
    Index mismatch_count = 0;
    Index unmatched_line = 0;  ///< Of the last candidate, if it may summarise the rows below it.
    std::vector<double> unmatched_values = {};
  };

  /// A copy of a single row is no evidence for or against a subtotal.
  enum class Match : char { none, copy, summary };

  /// One exact sum suffices unless it is a single digit. Otherwise most columns must match.
  static Match match_group(const std::vector<Column>& columns, const std::vector<double>& values,
                           ColumnSums& sums, Index end_row, std::string_view keyword) {
    const bool allows_sum = !is_one_of(keyword, {"average", "mean"});
    const bool allows_mean = !allows_sum || is_one_of(keyword, {"all", "overall"});
    Index votes = 0;
    bool is_copy = false;
    for (std::size_t j = 0; j < columns.size(); ++j) {
      const double value = values[j];
      const ColumnSum& sum = advance_sum(sums[j], columns[j], end_row);
      is_copy = is_copy || (sum.count == 1 && sum.total == value);
      if (sum.count == 0 || is_nan(value) || value == 0 || sum.is_constant_at(value)) continue;
      const bool is_sum = allows_sum && sum.count > 1 && is_within(value, sum.total, 0.01) &&
                          (sum.minimum < 0 || !is_within(value, sum.maximum, 0.01));
      if (is_sum && is_within(value, sum.total, 1e-9) &&
          (std::abs(value) >= 10 || value != std::floor(value)))
        return Match::summary;
      const bool is_mean =
          allows_mean && std::abs(value - sum.get_mean()) <=
                             0.005 * std::min(sum.maximum - sum.minimum, std::abs(value));
      votes += is_sum || is_mean ? 1 : -1;
    }
    if (votes > 0) return Match::summary;
    return votes == 0 && is_copy && allows_sum ? Match::copy : Match::none;
  }

  /// Tests the previous candidate against the rows below it, up to `end_row`.
  static void match_leading_row(const std::vector<Column>& columns, Series& series, Index end_row) {
    if (series.unmatched_line == 0 || match_group(columns, series.unmatched_values, series.sums,
                                                  end_row, "total") != Match::summary)
      return;
    if (series.first_line == 0) series.first_line = series.unmatched_line;
    ++series.match_count;
    --series.mismatch_count;
  }

  /// The group starts after the previous row with the same keyword, or with any keyword.
  void add_labelled_row(const std::vector<Column>& columns, Index row, const RowLines& lines,
                        std::string_view keyword) {
    Series& series = series_by_keyword_[keyword];
    if (series.mismatch_count > series.match_count + 20) return;  // It is an ordinary level.
    const Index line = lines[row];
    if (series.sums.empty()) series.sums = sums_since_label_;
    match_leading_row(columns, series, row);
    std::vector<double>& values = series.unmatched_values;
    values.clear();
    for (const Column& column : columns) values.push_back(column.values[row]);
    const Match match = std::max(match_group(columns, values, series.sums, row, keyword),
                                 match_group(columns, values, sums_since_label_, row, keyword));
    if (match != Match::none && series.first_line == 0) series.first_line = line;
    if (match != Match::copy)
      ++(match == Match::summary ? series.match_count : series.mismatch_count);
    series.unmatched_line = match == Match::none ? line : 0;
    series.sums = sums_since_label_ = ColumnSums(columns.size(), {.next_row = row + 1});
  }

  static bool has_new_missing_value(const std::vector<Column>& columns, Index row) {
    return row > 0 && std::ranges::any_of(columns, [&](const Column& column) {
             return is_nan(column.values[row]) && !is_nan(column.values[row - 1]);
           });
  }

  /// Without a label, every column that varies must have its exact sum. Each counts as one match,
  /// or as two if it is fractional or at least 100. A missing cell counts as one more.
  void add_unlabelled_row(const std::vector<Column>& columns, Index row, const RowLines& lines) {
    Index match_count = 0;
    Index addend_count = 0;
    for (std::size_t j = 0; j < columns.size(); ++j) {
      if (columns[j].kind != ColumnKind::number) continue;
      const double value = columns[j].values[row];
      const ColumnSum& sum = advance_sum(unlabelled_.sums[j], columns[j], row);
      if (sum.count == 0 || is_nan(value) || sum.is_constant_at(value)) continue;
      if (!is_within(value, sum.total, 1e-9)) return;
      if (sum.is_exceeded_by(value))
        match_count += std::abs(value) >= 100 || value != std::floor(value) ? 2 : 1;
      addend_count = std::max(addend_count, sum.count);
    }
    if (match_count == 0) return;
    const bool has_missing_value = has_new_missing_value(columns, row);
    if (addend_count < 3 && !has_missing_value && match_count < 3) return;
    if (unlabelled_.first_line == 0) unlabelled_.first_line = lines[row];
    unlabelled_.match_count += match_count + (has_missing_value ? 1 : 0);
    unlabelled_.sums.assign(columns.size(), {.next_row = row + 1});
  }

  /// Beside a label, one exact sum suffices, or sums and means within 1% in half of the columns.
  /// Without one, all sums must be exact, with too many addends for a coincidence such as 1, 2, 3.
  const Column* find_final_total(const std::vector<Column>& columns, Index row, bool has_label) {
    const Column* match = nullptr;
    Index votes = 0;
    Index addend_count = 0;
    for (std::size_t j = 0; j < columns.size(); ++j) {
      const double value = columns[j].values[row];
      const ColumnSum& sum = advance_sum(file_sums_[j], columns[j], row);
      if (sum.count == 0 || is_nan(value) || (has_label && value == 0)) continue;
      if (is_within(value, sum.total, 1e-9) == has_label) return has_label ? &columns[j] : nullptr;
      const bool is_match =
          has_label ? is_within(value, sum.total, 0.01) ||
                          (sum.count > 1 && is_within(value, sum.get_mean(), 0.01))
                    : sum.is_exceeded_by(value) && (sum.count != 2 || value != 1.5 * sum.maximum);
      votes += is_match ? 1 : -1;
      if (!is_match) continue;
      match = &columns[j];
      addend_count += sum.count;
    }
    if (has_label) return votes >= 0 ? match : nullptr;
    const Index min_addend_count = has_new_missing_value(columns, row) ? 2 : 5;
    return addend_count >= min_addend_count ? match : nullptr;
  }

  void check_end(const std::vector<Column>& columns, const std::vector<SummaryLabel>& labels,
                 const RowLines& lines, const CsvOptions& options) {
    const Index row_count = std::ssize(columns[0].values);
    if (row_count == 0) return;
    Index line = unlabelled_.match_count >= 3 ? unlabelled_.first_line : 0;
    for (auto& [keyword, series] : series_by_keyword_) {
      match_leading_row(columns, series, row_count);
      if (series.match_count >= std::max<Index>(series.mismatch_count, 1) &&
          (line == 0 || series.first_line < line))
        line = series.first_line;
    }
    // Only labelled rows and notes may follow a final total.
    Index row = row_count - 1;
    const auto has_number = [&](const Column& column) {
      return column.kind == ColumnKind::number && !is_nan(column.values[row]);
    };
    while (
        row > std::max<Index>(row_count - footer_length, 0) &&
        ((!labels.empty() && labels[row].count > 0) || std::ranges::none_of(columns, has_number)))
      --row;
    const bool has_earlier_subtotal = line != 0 && line < lines[row];
    for (; !has_earlier_subtotal && !options.skip_footer && row < row_count; ++row) {
      const bool has_label = !labels.empty() && labels[row].count == 1;
      const Column* column = has_label ? find_final_total(columns, row, true) : nullptr;
      if (column == nullptr && row + 1 == row_count) column = find_final_total(columns, row, false);
      if (column == nullptr) continue;
      fail<InvalidInput>({"read_csv: line ", lines[row], " looks like a row of totals, since ",
                          column->values[row], " in column \"", column->name,
                          "\" sums up the rows above; set the option skip_footer to ",
                          row_count - row, " to drop it, or to 0 if it is data"});
    }
    if (has_earlier_subtotal || (line != 0 && options.skip_footer != 0))
      fail<InvalidInput>(
          {"read_csv: line ", line,
           " looks like a row of subtotals, since it holds sums or means of adjacent rows; delete "
           "such rows from the file, or set the option allow_subtotals to read them as data"});
  }

  ColumnSums file_sums_;
  ColumnSums sums_since_label_;
  Series unlabelled_;
  std::map<std::string_view, Series> series_by_keyword_;
};

}  // namespace statlearn::detail
