#pragma once

#include <algorithm>
#include <ostream>

#include <statlearn/core/random.hpp>
#include <statlearn/text/name_lookup.hpp>
#include <statlearn/text/text_table.hpp>

namespace statlearn {

struct ImportanceOptions {
  Index repeats = 5;  ///< Shuffles of each column.
  Seed seed = 0;

  /// Columns to shuffle together, such as the dummies of one category. Empty takes each alone.
  std::vector<std::vector<Index>> sets = {};
  std::vector<std::string> names = {};  ///< For each set, or each column.
};

/// The result of permutation_importance, with an entry for each column or set.
struct Importance {
  double error = 0;             ///< With nothing shuffled.
  Vector increases = {};        ///< What shuffling adds to that.
  Vector standard_errors = {};  ///< From the spread of folds, or of rows, as in cross_validate.
  std::vector<std::string> names = {};
  std::vector<Index> order = {};  ///< The most important first.

  [[nodiscard]] double increase(std::string_view name) const {
    return increases[detail::find_name("Importance::increase", "name", name, names)];
  }

  friend std::ostream& operator<<(std::ostream& out, const Importance& importance) {
    TextTable table;
    table.row({"shuffled", "rise in error", "standard error"});
    for (const Index j : importance.order) {
      table.row({importance.names[j], importance.increases[j], importance.standard_errors[j]});
    }
    return out << table;
  }
};

/// The result of TableModel::impurity_importance, with an entry for each column.
struct ImpurityImportance {
  Vector fractions = {};  ///< Of the impurity or loss that the splits removed.
  std::vector<std::string> names = {};
  std::vector<Index> order = {};  ///< The most important first.

  [[nodiscard]] double fraction(std::string_view name) const {
    return fractions[detail::find_name("ImpurityImportance::fraction", "name", name, names)];
  }

  friend std::ostream& operator<<(std::ostream& out, const ImpurityImportance& importance) {
    TextTable table;
    table.row({"column", "fraction of impurity removed"});
    for (const Index j : importance.order)
      table.row({importance.names[j], importance.fractions[j]});
    return out << table;
  }
};

namespace detail {

/// The indices of `values`, from the largest value down. Ties keep their order.
inline std::vector<Index> argsort_descending(const Vector& values) {
  std::vector<Index> order = make_sequence(0, values.size());
  std::sort(order.begin(), order.end(),
            [&](Index a, Index b) { return std::pair(-values[a], a) < std::pair(-values[b], b); });
  return order;
}

}  // namespace detail
}  // namespace statlearn
