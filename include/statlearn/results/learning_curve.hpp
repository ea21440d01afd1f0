#pragma once

#include <ostream>
#include <vector>

#include <statlearn/core/random.hpp>
#include <statlearn/text/text_table.hpp>

namespace statlearn {

struct LearningCurveOptions {
  /// Rows to train on. Empty takes 8 even steps up to the smallest training set, from 10 rows or
  /// more.
  std::vector<Index> sizes = {};
  Seed seed = 0;
};

/// The result of learning_curve, with an entry for each size.
struct LearningCurve {
  std::vector<Index> sizes = {};
  Vector training_errors = {};
  Vector test_errors = {};
  Vector standard_errors = {};  ///< Of the test errors, as in cross_validate.

  friend std::ostream& operator<<(std::ostream& out, const LearningCurve& curve) {
    TextTable table;
    table.row({"rows", "training error", "test error", "standard error"});
    for (Index s = 0; s < curve.test_errors.size(); ++s) {
      table.row({curve.sizes[s], curve.training_errors[s], curve.test_errors[s],
                 curve.standard_errors[s]});
    }
    return out << table;
  }
};

}  // namespace statlearn
