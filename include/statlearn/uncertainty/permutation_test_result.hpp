#pragma once

#include <optional>
#include <ostream>

#include <statlearn/core/random.hpp>
#include <statlearn/core/running_moments.hpp>
#include <statlearn/text/text_table.hpp>

namespace statlearn {

struct PermutationOptions {
  Index permutations = 999;  ///< The p-value cannot be below 1 / (permutations + 1).
  Seed seed = 0;

  /// Whether weights move with y, as they must if they were made from it, or stay with the rows of
  /// X. Unset moves them if each class has one weight.
  std::optional<bool> weights_follow_response = {};
};

/// The result of permutation_test.
struct PermutationTest {
  double error = 0;         ///< Cross-validated, with the real response.
  Vector null_errors = {};  ///< The same with each shuffled response.

  /// (1 + the shuffles that did at least as well) / (1 + all of them), which is exact at any
  /// number.
  double p_value = 1;

  friend std::ostream& operator<<(std::ostream& out, const PermutationTest& test) {
    return out << TextTable()
                      .row({"error", "mean when shuffled", "permutations", "p-value"})
                      .row({test.error, detail::compute_running_moments(test.null_errors).mean(),
                            test.null_errors.size(), test.p_value});
  }
};

}  // namespace statlearn
