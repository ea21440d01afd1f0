#pragma once

#include <ostream>

#include <statlearn/text/text_table.hpp>

namespace statlearn {

/// A point for each distinct score from the highest down, after (0, 0) at an infinite threshold.
struct RocCurve {
  Vector thresholds = {};
  Vector false_positive_rates = {};
  Vector true_positive_rates = {};

  /// The fraction of pairs of a positive and a negative row in which the positive one scores
  /// higher, with ties counting half. Of held-out probabilities, only pairs within a fold count.
  double auc = 0;

  /// DeLong, DeLong and Clarke-Pearson's (1988) for independent rows, or for held-out probabilities
  /// the jackknife's over rows, groups or blocks of time. It is infinite if a side has one row.
  double standard_error = 0;

  std::string class_name = {};  ///< Of the positive class, if the curve is of a Dataset.

  friend std::ostream& operator<<(std::ostream& out, const RocCurve& roc) {
    TextTable table;
    table.row({"threshold", "false positive rate", "true positive rate"});
    for (const Index i : detail::select_display_rows(roc.thresholds.size())) {
      table.row({roc.thresholds[i], roc.false_positive_rates[i], roc.true_positive_rates[i]});
    }
    return out << table << TextTable().row({"AUC", roc.auc, "standard error", roc.standard_error});
  }
};

/// A point for each distinct score, from the highest down.
struct PrecisionRecallCurve {
  Vector thresholds = {};
  Vector precision = {};
  Vector recall = {};
  double average_precision = 0;  ///< Each precision times the recall that its step adds.

  std::string class_name = {};  ///< Of the positive class, if the curve is of a Dataset.

  friend std::ostream& operator<<(std::ostream& out, const PrecisionRecallCurve& curve) {
    TextTable table;
    table.row({"threshold", "precision", "recall"});
    for (const Index i : detail::select_display_rows(curve.thresholds.size())) {
      table.row({curve.thresholds[i], curve.precision[i], curve.recall[i]});
    }
    return out << table << TextTable().row({"average precision", curve.average_precision});
  }
};

}  // namespace statlearn
