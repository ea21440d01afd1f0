#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include <statlearn/core/errors.hpp>
#include <statlearn/io/csv_options.hpp>
#include <statlearn/io/detail/cell_escaping.hpp>
#include <statlearn/io/detail/column.hpp>

namespace statlearn {

/// What to do with a missing value among numbers.
enum class Missing : char {
  refuse,  ///< Throw InvalidInput, naming its line.
  keep,    ///< Give NaN, for Impute.
};

/// What to do with a level that the training data did not have.
enum class UnseenLevels : char {
  infrequent,  ///< Treat it as an infrequent level, and count it.
  refuse,      ///< Throw InvalidInput, naming its line.
};

namespace detail {

inline constexpr const char* missing_value_message =
    "the value is missing; use drop_incomplete, or Missing::keep and Impute";

/// What a fitted model keeps of a training column, to read that of another table alike.
struct ColumnSchema {
  std::string name = {};
  bool is_category = false;
  std::vector<std::string> levels = {};
  CellFormat format = {};
  bool is_inferred = false;  ///< From the levels alone, so that 0389 and 389 may differ. Not saved.

  [[nodiscard]] bool is_consistent() const {
    return is_category || (levels.empty() && format.kind != ColumnKind::text);
  }

  static auto fields(auto visit) {
    return visit("name", &ColumnSchema::name, "is_category", &ColumnSchema::is_category, "levels",
                 &ColumnSchema::levels, "format", &ColumnSchema::format);
  }
};

/// The schema of a category of which only the levels are known. They are values if Table::levels
/// could have written them for a column of values.
template <class = void>
ColumnSchema infer_column_schema(const std::string& name, const std::vector<std::string>& levels) {
  const auto is_number = [](const std::string& level) {
    return parse_plain_number(level).has_value();
  };
  const auto is_date = [](const std::string& level) {
    const std::optional<double> value = parse_date(level, {});
    return value && format_iso_date(*value) == level;
  };
  CellFormat format{ColumnKind::text};
  if (are_boolean_tokens(levels)) format.kind = ColumnKind::boolean;
  if (std::ranges::all_of(levels, is_number)) format.kind = ColumnKind::number;
  if (std::ranges::all_of(levels, is_date)) format.kind = ColumnKind::date;
  format.is_among_text = format.kind == ColumnKind::text && !std::ranges::all_of(levels, is_value);
  return {name, true, levels, format, true};
}

/// Reads the cells of a column again under a schema, whatever kind read_csv took them for. The
/// result for a cell depends on the others only if they prove another notation.
template <class = void>
class ColumnEncoder {
 public:
  ColumnEncoder(const ColumnSchema& schema, const Column& column, const RowLines& lines)
      : schema_(schema),
        column_(column),
        lines_(lines),
        kind_(schema.format.kind),
        options_{.missing = schema.format.missing},
        format_(schema.format),
        currency_(schema.format.currency) {
    if (format_.notation.decimal == 0) format_.notation.decimal = format_.file_decimal;
    for (const std::string& spelling : options_.missing.value_or(std::vector<std::string>{})) {
      const std::optional<double> code = parse(format_, spelling);
      if (code && kind_ != ColumnKind::boolean && std::abs(*code) < 0x1p53)
        missing_codes_.push_back(*code);
    }
    const Notation& own = column.format.notation;
    const bool is_same = kind_ == ColumnKind::date ? own.date_order == format_.notation.date_order
                                                   : own.decimal == format_.notation.decimal;
    const bool has_notation = kind_ == ColumnKind::number || kind_ == ColumnKind::date;
    const bool uses_own = has_notation && !is_same && has_own_notation();
    if (uses_own) format_ = column.format;
    has_final_values_ = column.kind == kind_ && (is_same || uses_own || !own.is_known(kind_));
    index_levels();
  }

  /// See encode_column. `levels_description` completes the message about an unseen level.
  Index encode(Missing missing, UnseenLevels unseen_levels, std::string_view levels_description,
               double* output) {
    std::vector<std::optional<double>> word_codes(column_.words ? column_.words->texts.size() : 0);
    std::vector<std::optional<double>> level_codes(column_.levels.size());
    Index unseen_count = 0;
    for (Index row = 0; row < std::ssize(column_.values); ++row) {
      const double value = column_.values[row];
      const Index k = column_.find_word_index(row);
      if (k >= 0 || (column_.has_levels() && !is_nan(value))) {
        auto& code = k >= 0 ? word_codes[k] : level_codes[static_cast<Index>(value)];
        if (!code) code = k >= 0 ? encode_word(row) : encode_text(row, column_.get_cell(row));
        output[row] = *code;
      } else {
        output[row] = is_nan(value) ? missing_value : encode_stored_value(row, value);
      }
      if (is_nan(output[row])) {
        if (missing == Missing::refuse) throw_error(row, {missing_value_message});
      } else if (schema_.is_category && output[row] == get_unseen_code()) {
        if (unseen_levels == UnseenLevels::refuse)
          throw_cell_error(row, {"is not among ", levels_description});
        ++unseen_count;
      }
    }
    return unseen_count;
  }

 private:
  static constexpr double ambiguous_code = -1;

  [[nodiscard]] double get_unseen_code() const {
    return static_cast<double>(schema_.levels.size());
  }

  [[noreturn]] void throw_error(Index row, MessageParts reason) const {
    fail<InvalidInput>({"Table: ", lines_.format_cell_context(row, column_.name), join(reason)});
  }

  [[noreturn]] void throw_cell_error(Index row, MessageParts reason) const {
    throw_error(row, {"\"", trim_whitespace(column_.get_cell(row)), "\" ", join(reason)});
  }

  /// A value of the schema's kind. If the notation is not known, all that fit must agree.
  [[nodiscard]] std::optional<double> parse(const CellFormat& format, std::string_view text) const {
    text = trim_whitespace(text);
    if (kind_ == ColumnKind::text) return std::nullopt;
    if (kind_ == ColumnKind::boolean) {
      if (const std::optional<bool> truth = parse_boolean(text)) return *truth ? 1 : 0;
      const std::optional<double> number = parse_plain_number(text);
      return number == 0 || number == 1 ? number : std::nullopt;
    }
    if (format.notation.is_known(kind_))
      return format.notation.parse(kind_, text, format.notation_options.date_order);
    std::optional<double> value;
    for (const Notation& notation : list_notations(kind_)) {
      const std::optional<double> reading = notation.parse(kind_, text, {});
      if (value && reading && *value != *reading) return std::nullopt;
      if (reading) value = reading;
    }
    return value;
  }

  /// Whether the column's notation overrules the schema's: by an option, by its cells, or because
  /// its file has another delimiter or shows another decimal mark than the training file.
  [[nodiscard]] bool has_own_notation() const {
    const CellFormat& own = column_.format;
    if (own.notation_options.is_known(kind_) || !format_.notation.is_known(kind_)) return true;
    if (own.notation.is_known(kind_)) {
      const bool is_other_dialect =
          (own.delimiter != format_.delimiter && own.delimiter != 0 && format_.delimiter != 0) ||
          (own.file_decimal == own.notation.decimal &&
           format_.file_decimal == format_.notation.decimal);
      if (kind_ == ColumnKind::date ? !own.notation.is_order_assumed : is_other_dialect)
        return true;
    }
    for (Index row = 0; row < std::ssize(column_.values); ++row) {
      if (!own.notation.is_known(kind_) && column_.is_stored_as_value(row)) continue;
      const std::string cell = column_.get_cell(row);
      if (!parse(format_, cell) && parse(own, cell)) return true;
    }
    return false;
  }

  /// The value by which a level is found as well. Among text, that is only for a level whose
  /// spelling the column may have lost.
  [[nodiscard]] std::optional<double> find_level_value(std::string level) const {
    if (kind_ != ColumnKind::text) {
      const std::optional<double> value = parse({.notation = {'.'}}, level);
      const bool is_exact = value && is_identifier(level, *value) &&
                            (schema_.is_inferred || std::abs(*value) >= 0x1p53);
      return is_exact ? std::nullopt : value;
    }
    if (!column_.has_lost_spellings) return std::nullopt;
    if (column_.kind == ColumnKind::date)
      return parse_date(level, column_.format.notation.date_order);
    std::ranges::replace(level, ',', '.');
    const std::optional<double> value = parse_plain_number(level);
    const bool is_kept = !value || is_identifier(level, *value) || is_short_scientific(level) ||
                         format_fixed(*value, count_decimals(level, '.'), '.') == level;
    return is_kept ? std::nullopt : value;
  }

  void index_levels() {
    codes_by_text_.reserve(schema_.levels.size());
    for (std::size_t k = 0; k < schema_.levels.size(); ++k) {
      codes_by_text_.try_emplace(schema_.levels[k], static_cast<double>(k));
      has_exact_identifiers_ =
          has_exact_identifiers_ || (schema_.is_inferred && is_identifier(schema_.levels[k], 0));
      if (const std::optional<double> value = find_level_value(schema_.levels[k])) {
        const auto [entry, is_new] = codes_by_value_.try_emplace(*value, static_cast<double>(k));
        if (!is_new) entry->second = ambiguous_code;
      }
    }
  }

  /// The code of the level with this value, or else `text_code`, with which it must agree.
  [[nodiscard]] double find_code(Index row, double value, double text_code) const {
    const auto found = codes_by_value_.find(value);
    if (found == codes_by_value_.end()) return text_code;
    if (found->second != ambiguous_code &&
        (text_code == found->second || text_code == get_unseen_code()))
      return found->second;
    throw_cell_error(row, {"has the value of several levels; name the column in the option ",
                           "text_columns, and spell the cell as one of them"});
  }

  [[nodiscard]] double encode_value(Index row, double value) const {
    if (std::ranges::count(missing_codes_, value) > 0) return missing_value;
    return schema_.is_category ? find_code(row, value, get_unseen_code()) : value;
  }

  double encode_stored_value(Index row, double value) {
    if (has_final_values_ && !schema_.is_category && std::abs(value) < 0x1p53)
      return encode_value(row, value);
    const double code = encode_text(row, column_.get_cell(row));
    const bool is_comparable = kind_ == ColumnKind::text || has_final_values_;
    return column_.has_lost_spellings && is_comparable && !is_nan(code)
               ? find_code(row, value, code)
               : code;
  }

  /// For a cell as the file has it.
  double encode_word(Index row) {
    const std::string word = column_.get_cell(row);
    const bool is_missing_word = is_missing(word, options_, schema_.format.is_among_text);
    if (word == padded_dash && kind_ == ColumnKind::number &&
        !(options_.missing && is_missing_word)) {
      for (const CellFormat* format : {&schema_.format, &column_.format}) {
        if (format->is_accounting || format->missing) return encode_value(row, 0);
      }
      throw_cell_error(row, {padded_dash_message});
    }
    if (is_missing_word) return missing_value;
    return encode_text(row, word == padded_dash ? "-" : unescape_cell(word));
  }

  double encode_text(Index row, std::string_view text) {
    // Levels that are numbers have a decimal point, so they may not be spelt as the cells are.
    const auto found = codes_by_text_.find(text);
    if (found != codes_by_text_.end() &&
        (kind_ != ColumnKind::number || format_.notation.decimal != ',' || column_.has_levels() ||
         text.find('.') == std::string_view::npos))
      return found->second;
    if (is_missing(text, options_, schema_.format.is_among_text)) return missing_value;
    if (has_exact_identifiers_ && is_identifier(text, 0)) return get_unseen_code();
    const bool is_final = has_final_values_ && column_.is_stored_as_value(row);
    const std::optional<double> value = is_final ? column_.values[row] : parse(format_, text);
    if (!value && schema_.is_category) return get_unseen_code();
    if (!value) throw_kind_error(row, trim_whitespace(text));
    const std::string_view currency = find_currency(text);
    if (currency_.empty()) currency_ = currency;
    if (!currency.empty() && currency != currency_)
      throw_cell_error(row, {"has another currency than the expected ", currency_, "; convert it"});
    return encode_value(row, *value);
  }

  [[noreturn]] void throw_kind_error(Index row, std::string_view text) const {
    const bool is_date = kind_ == ColumnKind::date;
    if (kind_ != ColumnKind::boolean && is_value(text) && is_date_in_some_order(text) == is_date)
      throw_cell_error(row, {"is ambiguous, or in another notation than the other cells; correct ",
                             "it, or set the option ", is_date ? "date_order" : "decimal"});
    constexpr std::array kind_names{"a finite number", "a date", "a truth value"};
    throw_cell_error(
        row, {"is not ", kind_names[static_cast<std::size_t>(kind_)],
              ", as the training column was; correct it, or add it to the option ", "missing"});
  }

  const ColumnSchema& schema_;
  const Column& column_;
  const RowLines& lines_;
  ColumnKind kind_;
  CsvOptions options_;
  CellFormat format_;  ///< The one whose notation applies.
  std::string currency_;
  bool has_final_values_ = false;  ///< Cells that are stored as values need no parsing.
  bool has_exact_identifiers_ = false;
  std::vector<double> missing_codes_;
  std::unordered_map<std::string_view, double> codes_by_text_;
  std::unordered_map<double, double> codes_by_value_;
};

STATLEARN_PRECOMPILED(ColumnSchema infer_column_schema<>(const std::string&,
                                                         const std::vector<std::string>&));
STATLEARN_PRECOMPILED(class ColumnEncoder<>);

}  // namespace detail
}  // namespace statlearn
