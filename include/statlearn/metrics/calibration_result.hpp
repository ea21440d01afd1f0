#pragma once

#include <optional>
#include <ostream>

#include <statlearn/text/text_table.hpp>

namespace statlearn {

struct CalibrationOptions {
  Index bins = 10;  ///< Of about equal size. Equal probabilities share one, so there may be fewer.
  std::optional<int> positive = {};  ///< As in roc_curve.
};

/// An entry for each bin, from the lowest probabilities up.
struct CalibrationCurve {
  Vector predicted = {};  ///< The mean probability.
  Vector observed = {};   ///< The fraction of positive rows.

  /// How far the two would be apart by chance, if the probabilities were right.
  Vector standard_errors = {};
  /// Of rows. One that is held out several times counts once in all.
  std::vector<Index> counts = {};

  std::string class_name = {};  ///< Of the positive class, if the curve is of a Dataset.

  friend std::ostream& operator<<(std::ostream& out, const CalibrationCurve& curve) {
    TextTable table;
    table.row({"predicted", "observed", "standard error", "rows"});
    for (Index b = 0; b < curve.predicted.size(); ++b) {
      table.row({curve.predicted[b], curve.observed[b], curve.standard_errors[b], curve.counts[b]});
    }
    return out << table;
  }
};

}  // namespace statlearn
