#pragma once

#include <statlearn/core/floating_point.hpp>
#include <statlearn/io/detail/cell_escaping.hpp>
#include <statlearn/io/detail/column_reader.hpp>
#include <statlearn/io/detail/csv_layout.hpp>

namespace statlearn::detail {

/// What the options and the earlier rows of a column have determined. Later rows must agree.
struct ColumnFormat {
  std::optional<ColumnKind> kind = {};
  Notation notation = {};
  std::string currency = {};
  bool is_accounting = false;  ///< Its numbers have a currency, parentheses or thousands marks.
  std::vector<std::string> boolean_tokens = {};
  std::string placeholder = {};  ///< One that was read as missing, and among text would be a level.
};

/// Decides from all of a column's cells what they are, and updates its format.
class ColumnDecoder {
 public:
  ColumnDecoder(ColumnReader reader, ColumnFormat& format, const Layout& layout,
                const CsvOptions& options, const RowLines& lines)
      : reader_(std::move(reader)),
        words_(reader_.dictionary.words()),
        format_(format),
        layout_(layout),
        options_(options),
        lines_(lines),
        use_counts_(words_.size(), 0) {
    Index unstored_count = 0;
    for (const double cell : reader_.cells) {
      if (!is_nan(cell)) continue;
      ++unstored_count;
      if (const Index k = get_word_index(cell); k >= 0) ++use_counts_[k];
    }
    stored_count_ = std::ssize(reader_.cells) - unstored_count;
  }

  /// nullopt if cells were stored under a wrong kind or notation. Their spelling is then lost,
  /// and the column must be read again as text.
  std::optional<Column> decode(const std::string& name) {
    column_ = {name, find_kind()};
    if (stored_count_ > 0 && column_.kind != reader_.expected_kind) return std::nullopt;
    if (column_.has_levels()) {
      decode_levels(column_.kind == ColumnKind::text);
    } else if (!decode_values()) {
      return std::nullopt;
    }
    column_.format = {column_.kind,
                      column_.format.is_among_text,
                      format_.notation,
                      {options_.decimal, options_.date_order},
                      options_.missing,
                      format_.currency,
                      format_.is_accounting,
                      layout_.names.size() > 1 ? layout_.delimiter : '\0',
                      layout_.get_only_decimal()};
    return std::move(column_);
  }

  /// After decode(), the kind that it found.
  [[nodiscard]] ColumnKind get_kind() const { return column_.kind; }

 private:
  /// Stores the first error, which is thrown when the column is accessed.
  void defer_error(std::size_t word_index, MessageParts message) {
    if (!column_.deferred_error.empty()) return;
    Index row = 0;
    while (get_word_index(reader_.cells[row]) != static_cast<Index>(word_index)) ++row;
    column_.deferred_error = join({lines_.format_cell_context(row, column_.name), "\"",
                                   trim_whitespace(words_[word_index]), "\" ", join(message)});
  }

  /// Text if most cells are. Otherwise what the earlier rows were, or what most values are.
  ColumnKind find_kind() {
    if (format_.kind == ColumnKind::text) return ColumnKind::text;
    Index date_count = reader_.expected_kind == ColumnKind::date ? stored_count_ : 0;
    Index number_count = stored_count_ - date_count;
    Index word_count = 0;
    boolean_tokens_ = format_.boolean_tokens;
    for (std::size_t k = 0; k < words_.size(); ++k) {
      const std::string_view word = trim_whitespace(words_[k]);
      if (is_missing(word, options_)) continue;
      if (boolean_tokens_.size() < 100) boolean_tokens_.push_back(words_[k]);
      if (!is_value(word)) {
        word_count += use_counts_[k];
      } else {
        (is_date_in_some_order(word) ? date_count : number_count) += use_counts_[k];
      }
    }
    if (word_count > number_count + date_count) {
      const bool may_be_boolean =
          format_.kind.value_or(ColumnKind::boolean) == ColumnKind::boolean && stored_count_ == 0 &&
          boolean_tokens_.size() < 100;
      return may_be_boolean && are_boolean_tokens(boolean_tokens_) ? ColumnKind::boolean
                                                                   : ColumnKind::text;
    }
    if (format_.kind == ColumnKind::boolean && number_count + date_count > 0)
      return ColumnKind::text;
    return format_.kind.value_or(date_count > number_count ? ColumnKind::date : ColumnKind::number);
  }

  /// Outside text, placeholders such as "none" are missing too.
  bool record_if_missing(std::size_t k, bool is_among_text) {
    if (!is_missing(words_[k], options_, is_among_text)) return false;
    if (!is_missing(words_[k], options_, true)) format_.placeholder = trim_whitespace(words_[k]);
    return true;
  }

  /// Whether the column must keep a word to know its cell. One that the option missing names is
  /// missing under any format.
  [[nodiscard]] bool needs_word(const std::string& word, double value) const {
    if (is_nan(value)) return !options_.missing || !is_missing(word, options_);
    if (column_.has_levels()) return word == padded_dash;
    return column_.kind == ColumnKind::date || !is_identifier(word, value) ||
           word != trim_whitespace(word);
  }

  void store_values(const std::vector<double>& word_values) {
    ColumnWords kept;
    std::vector<int> word_numbers(words_.size(), 0);
    int kept_count = 0;
    for (std::size_t k = 0; k < words_.size(); ++k) {
      if (needs_word(words_[k], word_values[k])) word_numbers[k] = ++kept_count;
    }
    kept.texts.reserve(kept_count);
    // Words that repeat take less memory by value than by row.
    const bool is_indexed_by_value = kept_count < std::ssize(reader_.cells) / 2;
    for (std::size_t k = 0; k < words_.size(); ++k) {
      if (word_numbers[k] == 0) continue;
      if (is_indexed_by_value && !is_nan(word_values[k]))
        kept.indices_by_value.emplace_back(word_values[k], static_cast<int>(k));
      kept.texts.push_back(column_.has_levels() ? words_[k] : std::move(words_[k]));
    }
    std::ranges::sort(kept.indices_by_value);
    double previous = infinity;
    for (auto& [value, index] : kept.indices_by_value) {
      int& number = word_numbers[index];
      index = number - 1;
      if (std::exchange(previous, value) != value) number = -1;
    }
    for (Index i = 0; !words_.empty() && i < std::ssize(reader_.cells); ++i) {
      double& cell = reader_.cells[i];
      const Index k = get_word_index(cell);
      if (k >= 0)
        cell = is_nan(word_values[k]) ? make_word_cell(word_numbers[k] - 1) : word_values[k];
      if (!is_nan(cell)) column_.word_numbers.set(i, k >= 0 ? word_numbers[k] : 0);
    }
    column_.values = std::move(reader_.cells);
    column_.words = std::make_shared<ColumnWords>(std::move(kept));
    column_.min_decimals = std::move(reader_.min_decimals);
    column_.has_lost_spellings =
        stored_count_ > 0 && (column_.kind == ColumnKind::date || reader_.has_long_numbers);
  }

  void decode_levels(bool is_among_text) {
    if (column_.kind == ColumnKind::text && !format_.placeholder.empty()) {
      column_.deferred_error =
          join({lines_.format_cell_context(0, column_.name),
                "the column is text from here on, but \"", format_.placeholder,
                "\" was read as missing in an earlier chunk; name the column in the "
                "option text_columns"});
    }
    std::vector<double> codes(words_.size());
    for (std::size_t k = 0; k < words_.size(); ++k)
      codes[k] = record_if_missing(k, is_among_text) ? missing_value : static_cast<double>(k);
    store_values(codes);
    for (std::string& word : words_) {
      if (word == padded_dash) word = "-";
      word.erase(0, word.size() - unescape_cell(word).size());
    }
    column_.format.is_among_text = is_among_text;
    column_.levels = std::move(words_);
    normalize_levels(column_);
    format_.kind = column_.kind;
    if (column_.kind == ColumnKind::text) format_.placeholder.clear();
    std::ranges::sort(boolean_tokens_);
    format_.boolean_tokens.assign(boolean_tokens_.begin(),
                                  std::unique(boolean_tokens_.begin(), boolean_tokens_.end()));
  }

  [[nodiscard]] std::optional<double> parse(const Notation& notation, std::size_t k) const {
    return notation.parse(column_.kind, trim_whitespace(words_[k]), options_.date_order);
  }

  /// The notations that fit the most cells. None if one fits a cell that the expected one does not.
  [[nodiscard]] std::vector<Notation> find_notations() const {
    if (format_.notation.is_known(column_.kind)) return {format_.notation};
    std::vector<Notation> best;
    Index best_count = 0;
    for (const Notation& notation : list_notations(column_.kind)) {
      Index count = 0;
      for (std::size_t k = 0; k < words_.size(); ++k) {
        if (is_missing(words_[k], options_) || !parse(notation, k)) continue;
        if (reader_.has_used_notation && !parse(reader_.notation, k)) return {};
        count += use_counts_[k];
      }
      if (count > best_count) best.clear();
      if (count >= best_count) best.push_back(notation);
      best_count = std::max(best_count, count);
    }
    return reader_.has_used_notation ? std::vector{reader_.notation} : best;
  }

  /// For the first cell that the notations read differently, takes the conventional one or reports
  /// the ambiguity.
  void break_tie(std::vector<Notation>& notations, std::size_t k) {
    const std::string_view word = trim_whitespace(words_[k]);
    const bool is_ambiguous = parse(notations[0], k) && parse(notations[1], k);
    if (column_.kind == ColumnKind::number) {
      const char decimal =
          layout_.get_default_decimal(word.find(',') == std::string_view::npos ? '.' : ',');
      if (is_ambiguous && decimal != 0) return notations.assign(1, {decimal});
      defer_error(k, {"could have a decimal mark or a thousands mark; set the option decimal"});
    } else if (notations.size() == 2 && notations[1].date_order == DateOrder::month_first) {
      if (is_ambiguous && word[word.find_first_not_of("0123456789")] == '.')
        return notations.assign(1, {0, DateOrder::day_first, true});
      defer_error(k, {"could have the day or the month first; set the option date_order"});
    } else {
      defer_error(k, {"could have the year first or last; set the option date_order"});
    }
  }

  /// The value of a word that is not missing.
  double decode_word(std::size_t k, std::vector<Notation>& notations) {
    const auto differs = [&](const Notation& other) {
      return parse(other, k) != parse(notations[0], k);
    };
    if (std::any_of(notations.begin() + 1, notations.end(), differs)) break_tie(notations, k);
    const std::optional<double> value = parse(notations[0], k);
    if (!value) {
      const bool is_in_first_row =
          get_word_index(reader_.cells[0]) == static_cast<Index>(k) && !format_.kind;
      defer_error(
          k, {column_.kind == ColumnKind::date ? "is not a date" : "is not a finite number",
              " like the others; correct it, or add it to the option missing, or name the "
              "column in the option text_columns",
              is_in_first_row ? "; for a row of units, set the option skip_after_header" : ""});
      return missing_value;
    }
    const std::string_view currency = find_currency(words_[k]);
    if (format_.currency.empty()) format_.currency = currency;
    if (!currency.empty() && currency != format_.currency)
      defer_error(k, {"has another currency than the earlier ", format_.currency,
                      "; convert it, or name the column in the option text_columns"});
    if (!currency.empty() ||
        words_[k].find_first_of(notations[0].decimal == '.' ? "(," : "(.") != std::string::npos)
      format_.is_accounting = true;
    return *value;
  }

  bool decode_values() {
    std::vector<Notation> notations = find_notations();
    if (notations.empty()) return false;
    std::vector<double> word_values(words_.size(), missing_value);
    std::optional<std::size_t> dash_index;
    bool has_values = stored_count_ > 0;
    for (std::size_t k = 0; k < words_.size(); ++k) {
      if (use_counts_[k] == 0) continue;
      if (words_[k] == padded_dash && column_.kind == ColumnKind::number &&
          !(options_.missing && is_missing(words_[k], options_))) {
        word_values[k] = 0;
        dash_index = k;
      } else if (!record_if_missing(k, false)) {
        if (reader_.padded_width > 0 && stored_count_ > 0) return false;
        word_values[k] = decode_word(k, notations);
        has_values = true;
        if (column_.kind == ColumnKind::number && is_identifier(words_[k], word_values[k]))
          column_.spellings.emplace_back(word_values[k], trim_whitespace(words_[k]));
      }
    }
    if (dash_index && !format_.is_accounting && !options_.missing)
      defer_error(*dash_index, {padded_dash_message});
    if (has_merged_identifiers(word_values)) {
      column_ = {column_.name, ColumnKind::text};
      if (stored_count_ > 0) return false;
      format_.placeholder.clear();
      decode_levels(false);
      return true;
    }
    store_values(word_values);
    // A number such as -999 may also encode a missing value.
    for (const std::string& spelling : options_.missing.value_or(std::vector<std::string>{})) {
      const std::optional<double> code =
          notations[0].parse(column_.kind, spelling, notations[0].date_order);
      if (code && std::abs(*code) < 0x1p53)
        std::ranges::replace(column_.values, *code, missing_value);
    }
    if (stored_count_ > 0) column_.padded_width = reader_.padded_width;
    if (has_values) format_.kind = column_.kind;
    if (notations.size() == 1) format_.notation = notations[0];
    return true;
  }

  /// Whether an identifier has the value of a cell with another spelling, as 0389 has that of 389.
  bool has_merged_identifiers(const std::vector<double>& word_values) {
    auto& spellings = column_.spellings;
    if (spellings.empty()) return false;
    std::ranges::sort(spellings);
    for (std::size_t k = 0; k < words_.size(); ++k) {
      const std::string* spelling = column_.find_spelling(word_values[k]);
      if (spelling != nullptr && *spelling != trim_whitespace(words_[k])) return true;
    }
    return std::ranges::any_of(reader_.cells,
                               [&](double cell) { return column_.find_spelling(cell) != nullptr; });
  }

  ColumnReader reader_;
  std::vector<std::string>& words_;
  ColumnFormat& format_;
  const Layout& layout_;
  const CsvOptions& options_;
  const RowLines& lines_;
  std::vector<Index> use_counts_;  ///< Of each word.
  Index stored_count_ = 0;         ///< Cells that are stored as values.
  std::vector<std::string> boolean_tokens_;
  Column column_;
};

}  // namespace statlearn::detail
