#pragma once

#include <ostream>

#include <statlearn/core/random.hpp>
#include <statlearn/text/text_table.hpp>

namespace statlearn {

/// How many new rows a simulation draws. Each counts with its expected loss given x, not with a
/// drawn response, so for 0-1 loss the standard error is below 0.5 / sqrt(test_size).
struct Simulation {
  Index test_size = 1'000'000;
  Seed seed = 0;
};

/// The expected loss of one fitted model on new rows (ESL, 2nd ed., eq. 2.3 and 7.2).
struct PredictionError {
  double error = 0;           ///< reducible + irreducible.
  double reducible = 0;       ///< What a better model could save.
  double irreducible = 0;     ///< The noise variance, or the Bayes error.
  double standard_error = 0;  ///< Of `error`, from the simulation.

  friend std::ostream& operator<<(std::ostream& out, const PredictionError& result) {
    return out << TextTable({"error", "reducible", "irreducible", "standard error"})
                      .row({result.error, result.reducible, result.irreducible,
                            result.standard_error});
  }
};

}  // namespace statlearn
