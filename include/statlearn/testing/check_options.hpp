#pragma once

#include <stdexcept>
#include <vector>

#include <statlearn/core/types.hpp>

namespace statlearn {

/// The splits for which an estimator's shortcut must do all the work, with a refit_count of 0.
enum class Shortcuts : char { none, k_fold, leave_one_out, both };

/// A change of the units of X.
enum class Scaling : char {
  none,
  common,     ///< One factor for all columns: 1e-30 and 1e30.
  by_column,  ///< That, and a factor for each column, of either sign.
};

/// The changes of the data under which the fit must give the same results.
struct InvarianceChecks {
  bool shift = false;  ///< Adding 1.7e9 to X.
  Scaling scaling = Scaling::none;
  bool row_order = false;
  bool response_units = false;  ///< A fit to a y + b predicts a f(X) + b. For a regressor.

  /// Under a common factor c the outputs are multiplied by c to this power: 1 for distances.
  double scaling_power = 0;
};

/// The invalid input for which fit, predict and cross_validate must throw InvalidInput, with the
/// library's messages.
enum class InputValidation : char {
  none,
  finite,             ///< Mismatched sizes, no rows, no columns, NaN and infinity.
  finite_or_missing,  ///< The same, except that NaN in X must be accepted.
};

/// For an estimator with fit(X, y, weights).
struct WeightChecks {
  bool repeat_rows = false;  ///< A whole number equals repeating the row, and 0 dropping it.
  bool rescaled = false;     ///< Weights that average less than 1 are rescaled to average 1.
  Shortcuts required_shortcuts = Shortcuts::none;  ///< Of weighted(estimator, w).
};

/// Each bounds the largest difference, relative to the largest expected value.
struct CheckTolerances {
  double prediction = 1e-10;  ///< Within one model: batches of rows, and sums of probabilities.
  double shortcut = 1e-10;
  double invariance = 1e-10;
  double row_order = 1e-10;
  double weights = 1e-9;
};

/// The options of check_estimator. Every correct estimator passes with the defaults.
struct CheckOptions {
  Shortcuts required_shortcuts = Shortcuts::none;
  InvarianceChecks invariances = {};
  InputValidation input_validation = InputValidation::none;
  WeightChecks weights = {};
  CheckTolerances tolerances = {};

  Index column_count = 4;                 ///< Of the generated X, which has 80 rows.
  std::vector<int> classes = {-3, 2, 7};  ///< Of a generated class response: 2 to 8, increasing.
  Index thread_check_row_count = 1000;    ///< At least 80, and enough to reach any parallel code.
};

/// Thrown by check_estimator. Its message has a line for each failure, after the check's name.
class ConformanceError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace statlearn
