#pragma once

#include <ostream>

#include <statlearn/core/random.hpp>
#include <statlearn/text/text_table.hpp>

namespace statlearn {

struct BootstrapErrorOptions {
  Index replicates = 200;
  Seed seed = 0;
};

/// The bootstrap estimates of prediction error (ESL, 2nd ed., eq. 7.56 to 7.61).
struct BootstrapError {
  double training_error = 0;

  /// For each row, the mean loss of the fits that did not draw it; averaged over the rows.
  double out_of_bag = 0;

  double no_information = 0;  ///< The error if responses and predictions were paired at random.

  /// (out_of_bag - training_error) / (no_information - training_error), clamped to 0..1.
  double overfitting = 0;

  double error_632 = 0;       ///< 0.368 training_error + 0.632 out_of_bag.
  double error_632_plus = 0;  ///< That, moved toward out_of_bag as the fit overfits. Use this one.

  friend std::ostream& operator<<(std::ostream& out, const BootstrapError& result) {
    return out << TextTable()
                      .row({"training", ".632", ".632+", "out of bag", "no information"})
                      .row({result.training_error, result.error_632, result.error_632_plus,
                            result.out_of_bag, result.no_information});
  }
};

}  // namespace statlearn
