#pragma once

#include <charconv>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include <statlearn/statlearn.hpp>

namespace sl = statlearn;

inline constexpr const char* usage = R"(usage: assess FILE.csv --response COLUMN [options]

Tunes and cross-validates every method that applies, on the same folds, and writes a report.

  --response COLUMN    the column to predict
  --columns A,B        the predictors (default: all the others)
  --exclude A,B        columns to leave out
  --categories A,B     columns of numbers that are codes, not amounts
  --task KIND          regression or classification (default: judged from the response)
  --folds N            folds of the cross-validation (default: 10)
  --seed N             seed of the folds (default: 0)
  --report FILE.html   where the report goes (default: the data's name with .report.html, here)

For a file that does not show how to read it:
  --delimiter CHAR     such as ';', or tab
  --decimal CHAR       . or ,
  --header yes|no
  --skip-lines N       lines of title above the table
  --skip-after-header N  lines below the header, such as a row of units
  --skip-footer N      last lines, such as totals
  --date-order ORDER   day-first, month-first or year-first
  --text-columns A,B   columns to keep as text, whatever they look like
  --missing A,B        the spellings of a missing value, in place of the usual ones

Write \, for a comma inside a name in a list.
)";

struct Options {
  using Names = std::vector<std::string>;

  bool help = false;
  std::string file;
  std::string response;
  Names columns;
  Names exclude;
  Names categories;
  std::optional<bool> classify;
  std::optional<sl::Index> folds;
  sl::Index seed = 0;
  std::string report;
  sl::CsvOptions csv;
};

/// A mistake on the command line.
struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

inline void append_list(Options::Names& names, const std::string& list) {
  names.emplace_back();
  for (std::size_t i = 0; i < list.size(); ++i) {
    if (list[i] == ',') {
      names.emplace_back();
    } else {
      names.back() += list[list.compare(i, 2, "\\,") == 0 ? ++i : i];
    }
  }
}

inline void set_option(Options& options, const std::string& flag, const std::string& value) {
  const auto make_error = [&](const std::string& expected) {
    return UsageError(flag + " takes " + expected + ", got \"" + value + '"');
  };
  const auto count = [&](sl::Index minimum) {
    sl::Index number = 0;
    const auto [end, error] = std::from_chars(value.data(), value.data() + value.size(), number);
    if (error != std::errc{} || *end != 0 || number < minimum)
      throw make_error("a whole number from " + std::to_string(minimum));
    return number;
  };
  const auto is_first = [&](const std::string& first, const std::string& second) {
    if (value != first && value != second) throw make_error(first + " or " + second);
    return value == first;
  };
  if (flag == "--response") {
    options.response = value;
  } else if (flag == "--columns") {
    append_list(options.columns, value);
  } else if (flag == "--exclude") {
    append_list(options.exclude, value);
  } else if (flag == "--categories") {
    append_list(options.categories, value);
  } else if (flag == "--task") {
    options.classify = is_first("classification", "regression");
  } else if (flag == "--folds") {
    options.folds = count(2);
  } else if (flag == "--seed") {
    options.seed = count(0);
  } else if (flag == "--report") {
    options.report = value;
  } else if (flag == "--delimiter") {
    if (value.size() != 1 && value != "tab") throw make_error("one character, or tab");
    options.csv.delimiter = value == "tab" ? '\t' : value[0];
  } else if (flag == "--decimal") {
    options.csv.decimal = is_first(".", ",") ? '.' : ',';
  } else if (flag == "--header") {
    options.csv.header = is_first("yes", "no");
  } else if (flag == "--skip-lines") {
    options.csv.skip_lines = count(0);
  } else if (flag == "--skip-after-header") {
    options.csv.skip_after_header = count(0);
  } else if (flag == "--skip-footer") {
    options.csv.skip_footer = count(0);
  } else if (flag == "--date-order" && value == "year-first") {
    options.csv.date_order = sl::DateOrder::year_first;
  } else if (flag == "--date-order") {
    options.csv.date_order = is_first("day-first", "month-first") ? sl::DateOrder::day_first
                                                                  : sl::DateOrder::month_first;
  } else if (flag == "--text-columns") {
    append_list(options.csv.text_columns, value);
  } else if (flag == "--missing") {
    append_list(options.csv.missing ? *options.csv.missing : options.csv.missing.emplace(), value);
  } else {
    throw UsageError("there is no option " + flag);
  }
}

inline Options parse_options(std::span<char*> arguments) {
  Options options;
  for (std::size_t w = 0; w < arguments.size(); ++w) {
    const std::string argument = arguments[w];
    const std::size_t equals = argument.find('=');
    if (argument == "--help" || argument == "-h") {
      options.help = true;
      return options;
    }
    if (!argument.starts_with("--")) {
      if (!options.file.empty())
        throw UsageError("one file at a time, got " + options.file + " and " + argument);
      options.file = argument;
    } else if (equals != std::string::npos) {
      set_option(options, argument.substr(0, equals), argument.substr(equals + 1));
    } else if (++w < arguments.size()) {
      set_option(options, argument, arguments[w]);
    } else {
      throw UsageError(argument + " needs a value");
    }
  }
  if (options.file.empty() || options.response.empty())
    throw UsageError("give a file and --response");
  return options;
}
