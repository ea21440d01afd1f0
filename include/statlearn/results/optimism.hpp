#pragma once

#include <ostream>
#include <vector>

#include <statlearn/text/text_table.hpp>

namespace statlearn {

/// How far the error on the rows that a model was fitted to understates that on new rows.
struct Optimism {
  double training_error = 0;  ///< Of the fit to all the rows.
  double test_error = 0;      ///< By cross-validation.
  double optimism = 0;        ///< test_error - training_error.
  double standard_error = 0;  ///< Of test_error, as in cross_validate.
};

inline std::ostream& operator<<(std::ostream& out, const std::vector<Optimism>& curve) {
  TextTable table;
  table.row({"candidate", "training error", "test error", "optimism", "standard error"});
  for (Index c = 0; c < std::ssize(curve); ++c) {
    const Optimism& result = curve[c];
    table.row(
        {c, result.training_error, result.test_error, result.optimism, result.standard_error});
  }
  return out << table;
}

inline std::ostream& operator<<(std::ostream& out, const Optimism& result) {
  return out << TextTable()
                    .row({"training error", "test error", "optimism", "standard error"})
                    .row({result.training_error, result.test_error, result.optimism,
                          result.standard_error});
}

}  // namespace statlearn
