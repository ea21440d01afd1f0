#pragma once

#include <algorithm>
#include <ostream>
#include <vector>

#include <statlearn/core/field_constraints.hpp>
#include <statlearn/text/text_table.hpp>

namespace statlearn {

/// The result of tune, with an entry for each candidate in the given order.
struct Tuning {
  Vector errors = {};
  Vector standard_errors = {};

  /// The first minimum. Its error is optimistically biased by the selection: cross-validate
  /// `tuned`.
  Index best = 0;

  /// The candidates within one standard error of the best. The one-standard-error rule takes the
  /// simplest of them (ESL, 2nd ed., section 7.10).
  std::vector<Index> within_one_se = {};

  /// The plain refits that were made, over all candidates: 0 if shortcuts did all the work. It
  /// describes the computation and not the model, so it is not saved.
  Index refit_count = 0;

  /// Each candidate's type and options, for AnyRegressor or AnyClassifier, or on a Dataset. They
  /// are not saved.
  std::vector<std::string> names = {};

  static auto fields(auto visit) {
    return visit("errors", detail::require_not_nan(&Tuning::errors), "standard_errors",
                 &Tuning::standard_errors, "best", &Tuning::best, "within_one_se",
                 detail::require_increasing(&Tuning::within_one_se));
  }
  [[nodiscard]] bool is_consistent() const {
    return standard_errors.size() == errors.size() && best >= 0 && best < errors.size() &&
           (within_one_se.empty() ||
            (within_one_se.front() >= 0 && within_one_se.back() < errors.size()));
  }

  friend std::ostream& operator<<(std::ostream& out, const Tuning& tuning) {
    TextTable table;
    // The names go last, so that a long one does not separate the numbers from their index.
    const bool has_names = !tuning.names.empty();
    table.row({"candidate", "error", "standard error", "", has_names ? "estimator" : ""});
    table.align_left(4);
    for (Index c = 0; c < tuning.errors.size(); ++c) {
      const bool is_near =
          std::binary_search(tuning.within_one_se.begin(), tuning.within_one_se.end(), c);
      const char* mark = is_near ? "within 1 SE" : "";
      table.row({c, tuning.errors[c], tuning.standard_errors[c], c == tuning.best ? "best" : mark,
                 has_names ? tuning.names[c] : ""});
    }
    return out << table;
  }
};

}  // namespace statlearn
