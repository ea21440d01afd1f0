#pragma once

#include <string>
#include <utility>
#include <vector>

#include <statlearn/core/field_constraints.hpp>
#include <statlearn/io/detail/terms.hpp>
#include <statlearn/io/table.hpp>

namespace statlearn {

/// A coding of columns, learned from one table, that gives the same matrix columns for any other.
class Coding {
 public:
  Coding(std::vector<detail::Term> terms, Missing missing)
      : terms_(std::move(terms)), missing_(missing) {}

  /// A name for each column of the matrix: that of the table, or "name=level".
  [[nodiscard]] std::vector<std::string> names() const {
    std::vector<std::string> all;
    for (const detail::Term& term : terms_) {
      if (term.levels.empty()) all.push_back(term.name);
      for (std::size_t k = 1; k < term.levels.size(); ++k)
        all.push_back(term.name + '=' + term.levels[k]);
    }
    return all;
  }

  /// Columns are found by name. A level that the coding has not seen is an error naming its line.
  [[nodiscard]] Matrix matrix(const Table& table) const {
    return detail::make_design_matrix(terms_, table, missing_);
  }

  static constexpr const char* saved_name = "Coding";
  static auto fields(auto visit) {
    return visit("terms", &Coding::terms_, "missing",
                 detail::require_at_most(&Coding::missing_, Missing::keep));
  }

 private:
  std::vector<detail::Term> terms_;
  Missing missing_;
};

/// Which columns of a table make the design matrix. Numbers, dates and truth values give one column
/// each. A category gives a 0/1 column for each level but its baseline.
struct Design {
  std::vector<std::string> columns = {};
  std::vector<std::string> categories = {};  ///< Those of the columns that are codes, not amounts.

  /// Pairs of a category and its baseline. Otherwise that is its first level in sorted order.
  std::vector<std::pair<std::string, std::string>> baselines = {};
  Missing missing = Missing::refuse;
  Index max_levels = 1000;  ///< More than this usually means an identifier.

  [[nodiscard]] Coding fit(const Table& table) const {
    if (columns.empty()) detail::fail<InvalidInput>({"Design::fit: columns is empty"});
    std::vector<detail::Term> terms;
    for (const std::string& name : columns) {
      terms.push_back({name});
      static_cast<void>(table.column(name, missing));
      if (table.kind(name) == ColumnKind::text) make_category(terms.back(), table);
    }
    for (const std::string& name : categories) make_category(find(terms, name), table);
    for (const auto& [name, baseline] : baselines) {
      std::vector<std::string>& levels = find(terms, name).levels;
      const auto found = std::find(levels.begin(), levels.end(), baseline);
      if (found == levels.end()) {
        detail::fail<InvalidInput>(
            {"Design::fit: \"", baseline, "\" is not a level of \"", name, "\""});
      }
      std::rotate(levels.begin(), found, found + 1);
    }
    return {std::move(terms), missing};
  }

 private:
  static detail::Term& find(std::vector<detail::Term>& terms, const std::string& name) {
    for (detail::Term& term : terms) {
      if (term.name == name) return term;
    }
    detail::fail<InvalidInput>({"Design::fit: \"", name, "\" is not among the columns"});
  }

  void make_category(detail::Term& term, const Table& table) const {
    term.levels = table.levels(term.name);
    if (term.levels.empty() || std::ssize(term.levels) > max_levels) {
      detail::fail<InvalidInput>(
          {"Design::fit: \"", term.name, "\" has ", term.levels.size(),
           " levels, and a category may have from 1 to max_levels = ", max_levels});
    }
  }
};

}  // namespace statlearn
