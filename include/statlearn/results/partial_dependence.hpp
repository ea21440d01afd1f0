#pragma once

#include <ostream>
#include <string>
#include <vector>

#include <statlearn/text/text_table.hpp>

namespace statlearn {

struct DependenceOptions {
  /// The column is set to each of its values, or if it has more than this, to at most this many:
  /// half quantiles and half even steps, so that neither the bulk nor a long tail is skipped.
  Index points = 50;
  std::vector<double> values = {};  ///< What to set it to instead: for a category, level indices.
};

/// The result of partial_dependence.
struct PartialDependence {
  Index column = 0;
  Vector values = {};

  /// A row for each value. For regression one column: the mean prediction. For classes a column
  /// each: its mean probability, or for a model without probabilities its fraction of the
  /// predictions.
  Matrix means = {};
  Labels classes = {};

  /// Each is empty unless the model is a TableModel.
  std::string column_name = {};
  std::vector<std::string> level_names =
      {};  ///< For each of `values`, if the column is a category.
  std::vector<std::string> class_names = {};  ///< For each of `classes`.

  /// `column_name`, or else its index.
  [[nodiscard]] std::string format_column() const {
    return column_name.empty() ? detail::join({"column ", column}) : column_name;
  }

  friend std::ostream& operator<<(std::ostream& out, const PartialDependence& result) {
    TextTable table;
    for (Index i = -1; i < result.values.size(); ++i) {
      std::vector<std::string> cells{i < 0 ? result.format_column() : result.format_value(i)};
      for (Index k = 0; k < result.means.cols(); ++k) {
        cells.push_back(i < 0 ? result.format_output(k)
                              : detail::format_number(result.means(i, k)));
      }
      table.add_row(std::move(cells));
    }
    return out << table;
  }

 private:
  [[nodiscard]] std::string format_value(Index i) const {
    return level_names.empty() ? detail::format_number(values[i]) : level_names.at(i);
  }

  [[nodiscard]] std::string format_output(Index k) const {
    if (!class_names.empty()) return class_names.at(k);
    return classes.size() > 0 ? detail::join({"class ", classes[k]}) : "mean prediction";
  }
};

}  // namespace statlearn
