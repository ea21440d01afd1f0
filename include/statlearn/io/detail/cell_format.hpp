#pragma once

#include <optional>
#include <string>
#include <vector>

#include <statlearn/core/field_constraints.hpp>
#include <statlearn/io/detail/dates.hpp>

namespace statlearn {

enum class ColumnKind : char {
  number,
  date,     ///< As a number, the days since 1970-01-01 in UTC.
  boolean,  ///< Text that is all true and false, or yes and no. As a number, 1 and 0.
  text,
};

namespace detail {

/// How a column writes its values. 0 and `automatic` mean that it is not known.
struct Notation {
  char decimal = 0;
  DateOrder date_order = DateOrder::automatic;
  bool is_order_assumed = false;  ///< Day first only by the convention for 01.03.2024.

  [[nodiscard]] bool is_known(ColumnKind kind) const {
    return kind == ColumnKind::date ? date_order != DateOrder::automatic : decimal != 0;
  }

  /// Only the option date_order overrules a form that has one usual reading, such as 01-Mar-24.
  [[nodiscard]] std::optional<double> parse(ColumnKind kind, std::string_view cell,
                                            DateOrder order_option) const {
    if (kind != ColumnKind::date) return parse_formatted_number(cell, decimal);
    const std::optional<double> date = parse_date(cell, order_option);
    return date ? date : parse_date(cell, date_order);
  }

  [[nodiscard]] bool is_consistent() const {
    return decimal == 0 || decimal == '.' || decimal == ',';
  }

  static auto fields(auto visit) {
    return visit("decimal", &Notation::decimal, "date_order",
                 require_at_most(&Notation::date_order, DateOrder::year_first));
  }
};

inline std::vector<Notation> list_notations(ColumnKind kind) {
  using enum DateOrder;
  if (kind == ColumnKind::date) return {{0, day_first}, {0, month_first}, {0, year_first}};
  return {{'.'}, {','}};
}

/// How the cells of a column were read.
struct CellFormat {
  ColumnKind kind = ColumnKind::number;
  bool is_among_text = false;  ///< Placeholders such as "none" are levels, not missing.
  Notation notation = {};
  Notation notation_options = {};
  std::optional<std::vector<std::string>> missing = {};  ///< The option.
  std::string currency = {};
  bool is_accounting = false;
  char delimiter = 0;     ///< 0 for a single column, or without a file.
  char file_decimal = 0;  ///< The only decimal mark that the file shows, or 0.

  [[nodiscard]] bool is_consistent() const { return Notation{file_decimal}.is_consistent(); }

  static auto fields(auto visit) {
    using T = CellFormat;
    return visit("kind", require_at_most(&T::kind, ColumnKind::text), "is_among_text",
                 &T::is_among_text, "notation", &T::notation, "notation_options",
                 &T::notation_options, "missing", &T::missing, "currency", &T::currency,
                 "is_accounting", &T::is_accounting, "delimiter", &T::delimiter, "file_decimal",
                 &T::file_decimal);
  }
};

}  // namespace detail
}  // namespace statlearn
