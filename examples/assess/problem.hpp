#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include <statlearn/statlearn.hpp>

#include "options.hpp"

/// A table turned into a design matrix and a response, with a note on each decision.
struct Problem {
  bool classify = false;
  sl::Matrix X;  ///< NaN where a value is missing.
  sl::Vector y;
  sl::Labels labels;  ///< 0..K-1.
  std::vector<std::string> class_names;
  std::vector<std::string> columns;  ///< Of X.
  sl::FixedFolds folds;
  std::vector<std::string> notes;
};

inline std::string quote(const std::string& name) { return '"' + name + '"'; }

inline std::string format_count(sl::Index count, const std::string& noun) {
  return std::to_string(count) + ' ' + noun + (count == 1 ? "" : "s");
}

inline bool contains(const Options::Names& names, const std::string& name) {
  return std::ranges::find(names, name) != names.end();
}

/// Text is classes. So are a few whole numbers that each come often.
inline bool looks_like_classes(const sl::Table& table, const std::string& name) {
  if (table.kind(name) != sl::ColumnKind::number) return table.kind(name) != sl::ColumnKind::date;
  const sl::Vector values = table.vector(name);
  const sl::Index levels = std::ssize(table.levels(name));
  return levels == 2 || (levels <= 12 && 5 * levels <= table.rows() &&
                         (values.array() == values.array().floor()).all());
}

inline void read_response(const sl::Table& table, const Options& options, Problem& problem) {
  const std::string& name = options.response;
  const std::vector<std::string> levels = table.levels(name);
  if (levels.size() < 2)
    throw sl::InvalidInput(quote(name) + " has fewer than two distinct values");
  problem.classify = options.classify ? *options.classify : looks_like_classes(table, name);
  if (!problem.classify) {
    problem.y = table.vector(name);
    return;
  }
  if (levels.size() > 100) {
    throw sl::InvalidInput(quote(name) + " has " +
                           format_count(std::ssize(levels), "distinct value") +
                           ", and at most 100 can be classes");
  }
  if (!options.classify && table.kind(name) == sl::ColumnKind::number) {
    problem.notes.push_back(quote(name) + " has only " + format_count(std::ssize(levels), "value") +
                            ", so they are taken as classes; --task regression says otherwise.");
  }
  const sl::Matrix indicators =
      sl::Design{.columns = {name}, .categories = {name}}.fit(table).matrix(table);
  problem.labels = (indicators * sl::Vector::LinSpaced(indicators.cols(), 1,
                                                       static_cast<double>(indicators.cols())))
                       .cast<int>();
  problem.class_names = levels;
}

/// Why a column should not be a predictor, or nothing.
inline std::string find_exclusion_reason(const sl::Table& table, const std::string& name,
                                         const Options& options) {
  try {
    const sl::Index levels = std::ssize(table.levels(name));
    const sl::Index known = table.rows() - table.missing_count(name);
    if (levels < 2) return levels == 0 ? "it has no values" : "it is constant";
    if (contains(options.columns, name) || contains(options.categories, name)) return "";
    if (2 * known < table.rows()) return "most of its values are missing (--columns insists)";
    if (table.kind(name) == sl::ColumnKind::text && (levels > 100 || 2 * levels > known)) {
      return "with " + format_count(levels, "distinct text") + " in " + format_count(known, "row") +
             " it looks like a name or an identifier (--categories insists)";
    }
    return "";
  } catch (const sl::InvalidInput& error) {
    if (contains(options.columns, name)) throw;
    return error.what();
  }
}

/// Whether a column rises or falls in step with the response, as the response in other units would.
inline bool is_monotone_in_response(const sl::Vector& x,
                                    const std::vector<sl::Index>& by_response) {
  const sl::Vector sorted = x(by_response);
  const Eigen::ArrayXd steps = sorted.tail(sorted.size() - 1) - sorted.head(sorted.size() - 1);
  return (steps != 0).count() >= 10 && ((steps >= 0).all() || (steps <= 0).all());
}

inline void read_predictors(const sl::Table& table, const Options& options, Problem& problem) {
  if (contains(options.columns, options.response))
    throw UsageError("the response cannot be among --columns");
  const Options::Names allowed = table.names_except(options.exclude);
  static_cast<void>(table.names_except(options.categories));  // Refuses a name that is not there.
  static_cast<void>(table.names_except(options.columns));
  sl::Design design{.missing = sl::Missing::keep};
  for (const std::string& name : allowed) {
    if (name == options.response || (!options.columns.empty() && !contains(options.columns, name)))
      continue;
    if (const std::string reason = find_exclusion_reason(table, name, options); !reason.empty()) {
      problem.notes.push_back("Column " + quote(name) + " is left out: " + reason + '.');
      continue;
    }
    design.columns.push_back(name);
    if (contains(options.categories, name)) design.categories.push_back(name);
  }
  if (design.columns.empty()) {
    std::string message = "no column is left to predict from";
    for (const std::string& note : problem.notes) message += "\n  " + note;
    throw sl::InvalidInput(message);
  }
  const sl::Coding coding = design.fit(table);
  problem.X = coding.matrix(table);
  problem.columns = coding.names();
  if (const sl::Index incomplete_rows = problem.X.array().isNaN().rowwise().any().count();
      incomplete_rows > 0) {
    problem.notes.push_back("Missing predictors in " + format_count(incomplete_rows, "row") +
                            " are filled with the means of each training fold.");
  }

  std::vector<sl::Index> order(problem.y.size());
  for (sl::Index i = 0; i < problem.y.size(); ++i) order[i] = i;
  std::ranges::sort(order, {}, [&](sl::Index i) { return problem.y[i]; });
  for (sl::Index j = 0; !problem.classify && problem.X.cols() > 1 && j < problem.X.cols(); ++j) {
    if (!is_monotone_in_response(problem.X.col(j), order)) continue;
    problem.notes.push_back(
        "Column " + quote(problem.columns[j]) +
        " moves exactly in step with the response. If it is the response in other units, "
        "these errors are far too good: --exclude it.");
  }
}

inline Problem read_problem(const Options& options) {
  Problem problem;
  const sl::CompleteRows complete =
      sl::drop_incomplete(sl::read_csv(options.file, options.csv), {options.response});
  const sl::Table& table = complete.table;
  if (complete.dropped > 0) {
    problem.notes.push_back("Left out: " + format_count(complete.dropped, "row") + " with no " +
                            quote(options.response) + '.');
  }
  read_response(table, options, problem);
  read_predictors(table, options, problem);
  const sl::Index folds = options.folds.value_or(std::min<sl::Index>(10, table.rows()));
  problem.folds.fold_of_row =
      problem.classify
          ? sl::StratifiedKFold{folds, options.seed}.split(problem.labels).fold_of_row()
          : sl::KFold{folds, options.seed}.split(problem.y).fold_of_row();
  return problem;
}
