#pragma once

#include <ostream>

#include <statlearn/core/random.hpp>
#include <statlearn/text/text_table.hpp>

namespace statlearn {

struct ErrorIntervalOptions {
  double level = 0.95;
  Index folds = 10;    ///< At least 3, and at most half the rows.
  Index repeats = 50;  ///< Each takes folds (folds + 1) / 2 fits.
  Seed seed = 0;
};

/// A confidence interval for the prediction error of the model fitted on all the rows.
struct ErrorInterval : Interval {
  double level = 0;
  double error = 0;  ///< Corrected for the rows that cross-validation leaves out.
  double standard_error = 0;
  double cross_validation_error = 0;
  double naive_standard_error = 0;  ///< As if the held-out losses were independent.

  friend std::ostream& operator<<(std::ostream& out, const ErrorInterval& result) {
    return out << TextTable()
                      .row({"error", "standard error", "naive", "level", "from", "to"})
                      .row({result.error, result.standard_error, result.naive_standard_error,
                            result.level, result.lower, result.upper});
  }
};

}  // namespace statlearn
