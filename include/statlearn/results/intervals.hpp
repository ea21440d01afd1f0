#pragma once

#include <ostream>

#include <statlearn/data/checks.hpp>
#include <statlearn/data/classes.hpp>
#include <statlearn/text/text_table.hpp>

namespace statlearn {

/// An interval for the response of each row.
struct PredictionIntervals {
  double level = 0;
  Vector predictions = {};
  Vector lower = {};
  Vector upper = {};

  /// The fraction of the rows whose response is in its interval.
  [[nodiscard]] double coverage(const RealResponse auto& y) const {
    const auto truth = detail::copy_response("coverage", y);
    detail::check_paired("coverage", truth.size(), lower.size());
    double covered_count = 0;
    for (Index i = 0; i < truth.size(); ++i)
      covered_count += lower[i] <= truth[i] && truth[i] <= upper[i] ? 1 : 0;
    return covered_count / static_cast<double>(truth.size());
  }

  friend std::ostream& operator<<(std::ostream& out, const PredictionIntervals& intervals) {
    TextTable table;
    table.row({"row", "prediction", detail::format_number(100 * intervals.level) + "% from", "to"});
    for (const Index i : detail::select_display_rows(intervals.lower.size())) {
      table.row({i, intervals.predictions[i], intervals.lower[i], intervals.upper[i]});
    }
    return out << table;
  }
};

/// A set of classes for each row. It may be empty, or hold them all.
struct PredictionSets {
  double level = 0;
  Labels classes = {};
  Eigen::Matrix<bool, Eigen::Dynamic, Eigen::Dynamic> contains = {};  ///< Rows x classes.
  std::vector<std::string> class_names = {};  ///< For each of `classes`, if they are a table's.

  [[nodiscard]] std::vector<int> labels(Index row) const {
    if (row < 0 || row >= contains.rows()) {
      detail::fail<InvalidInput>(
          {"PredictionSets: there is no row ", row, " among ", contains.rows()});
    }
    std::vector<int> members;
    for (Index k = 0; k < classes.size(); ++k) {
      if (contains(row, k)) members.push_back(classes[k]);
    }
    return members;
  }

  /// The fraction of the rows whose class is in its set.
  [[nodiscard]] double coverage(const LabelResponse auto& y) const {
    const auto truth = detail::copy_response("coverage", y);
    detail::check_paired("coverage", truth.size(), contains.rows());
    double covered_count = 0;
    for (Index i = 0; i < truth.size(); ++i) {
      const Index k = detail::find_class_index(classes, truth[i]);
      covered_count += k >= 0 && contains(i, k) ? 1 : 0;
    }
    return covered_count / static_cast<double>(truth.size());
  }

  friend std::ostream& operator<<(std::ostream& out, const PredictionSets& sets) {
    TextTable table;
    table.row({"row", detail::format_number(100 * sets.level) + "% set"});
    for (const Index i : detail::select_display_rows(sets.contains.rows())) {
      std::string text;
      for (Index k = 0; k < sets.classes.size(); ++k) {
        if (!sets.contains(i, k)) continue;
        if (!text.empty()) text += ", ";
        text += sets.class_names.empty() ? std::to_string(sets.classes[k]) : sets.class_names.at(k);
      }
      table.row({i, "{" + text + "}"});
    }
    return out << table;
  }
};

}  // namespace statlearn
