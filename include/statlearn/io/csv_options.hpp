#pragma once

#include <optional>
#include <string>
#include <vector>

#include <statlearn/core/types.hpp>
#include <statlearn/io/detail/dates.hpp>

namespace statlearn {

/// Unset options are inferred from the file. Where it is ambiguous, the error names the
/// option to set.
struct CsvOptions {
  char delimiter = 0;                    ///< Unset: comma, semicolon or tab.
  char decimal = 0;                      ///< '.' or ','. The other one then groups thousands.
  std::optional<bool> header = {};       ///< Without one, the columns are V1, V2 and so on.
  std::optional<Index> skip_lines = {};  ///< Lines of title above the table.
  DateOrder date_order = DateOrder::automatic;
  std::vector<std::string> text_columns = {};  ///< Kept as text, whatever they look like.

  /// The spellings of a missing value, replacing the defaults. An empty cell is always missing.
  std::optional<std::vector<std::string>> missing = {};

  std::optional<Index> skip_after_header = {};  ///< Lines below the header, such as a row of units.
  std::optional<Index> skip_footer = {};  ///< Last lines, such as totals. Blank ones do not count.
  bool allow_subtotals = false;           ///< Reads rows that look like subtotals as data.
};

namespace detail {

/// Whether a cell is missing. A placeholder such as "none" is, except among text.
inline bool is_missing(std::string_view cell, const CsvOptions& options,
                       bool is_among_text = false) {
  const std::string_view word = trim_whitespace(cell);
  if (!options.missing)
    return is_missing_token(word) || (!is_among_text && is_placeholder_token(word));
  return cell.empty() || std::ranges::count(*options.missing, word, trim_whitespace) > 0;
}

}  // namespace detail
}  // namespace statlearn
