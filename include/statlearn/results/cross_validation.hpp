#pragma once

#include <ostream>
#include <vector>

#include <statlearn/text/text_table.hpp>

namespace statlearn {

/// The result of cross_validate. Y is Vector or Labels.
template <class Y>
struct CrossValidation {
  double error = 0;           ///< The mean loss over all held-out predictions.
  double standard_error = 0;  ///< From the spread of the folds: a guide, not a confidence interval.
  Vector fold_errors = {};

  /// An entry for each held-out prediction, ordered by row and then by split. They line up with y
  /// when each row is tested once.
  Y predictions = {};
  std::vector<Index> rows = {};  ///< The row of each prediction.

  Index refit_count = 0;  ///< The plain refits that were made: 0 if a shortcut did all the work.

  friend std::ostream& operator<<(std::ostream& out, const CrossValidation& cv) {
    return out << TextTable({"folds", "predictions", "error", "standard error"})
                      .row({cv.fold_errors.size(), cv.rows.size(), cv.error, cv.standard_error});
  }
};

/// The result of held_out_probabilities.
struct HeldOutProbabilities : CrossValidation<Labels> {
  Labels classes = {};        ///< Those of y, sorted.
  Matrix probabilities = {};  ///< A row for each entry of `rows`, and a column for each class.
  Index data_rows = 0;        ///< Of X and y.

  std::vector<Index> folds = {};  ///< The split that made each entry, counting through all repeats.

  /// For each row of the data: its group or block of time, from 0. Empty for independent rows.
  Labels clusters = {};
};

}  // namespace statlearn
