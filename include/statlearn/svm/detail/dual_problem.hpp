#pragma once

#include <statlearn/data/checks.hpp>
#include <statlearn/svm/detail/solver_progress.hpp>

// Both SVMs minimise  b'Kb / 2 - z'b + epsilon sum |b_i|  subject to  lower_i <= b_i <= upper_i and
// sum b_i = 0, and then predict  sum b_i k(x, x_i) + intercept.  To classify, z is -1 or 1, epsilon
// is 0 and b_i = z_i alpha_i (ESL, 2nd ed., eq. 12.19). To regress, z is the response (eq. 12.40).

namespace statlearn::detail {

/// Replaces infinity where the low bits of a number hold an index.
inline constexpr double large_value = 1e300;

struct DualVariable {
  double lower = 0;
  double upper = 0;
  double residual = 0;  ///< z - Kb.
  double value = 0;

  /// Added to the residual, these give the rate at which the objective falls as the value rises,
  /// and rises as it falls. At the optimum the intercept is above every first, and below every
  /// second.
  [[nodiscard]] double get_increase_shift(double epsilon_width) const {
    if (value >= upper) return -large_value;
    return value >= 0 ? -epsilon_width : epsilon_width;
  }
  [[nodiscard]] double get_decrease_shift(double epsilon_width) const {
    if (value <= lower) return large_value;
    return value > 0 ? -epsilon_width : epsilon_width;
  }

  [[nodiscard]] bool is_free() const { return value != 0 && value > lower && value < upper; }
};

/// Bounds on the intercept. They cross until the problem is solved.
struct InterceptBounds {
  double lower_limit = -large_value;
  double upper_limit = large_value;

  [[nodiscard]] double violation() const { return lower_limit - upper_limit; }
};

struct DualProblem {
  std::vector<DualVariable> variables = {};
  double epsilon = 0;

  [[nodiscard]] Index size() const { return std::ssize(variables); }
  [[nodiscard]] double get_increase_rate(Index i) const {
    return variables[i].residual + variables[i].get_increase_shift(epsilon);
  }
  [[nodiscard]] double get_decrease_rate(Index i) const {
    return variables[i].residual + variables[i].get_decrease_shift(epsilon);
  }

  [[nodiscard]] InterceptBounds compute_bounds() const {
    InterceptBounds result;
    for (Index i = 0; i < size(); ++i)
      result = {std::max(result.lower_limit, get_increase_rate(i)),
                std::min(result.upper_limit, get_decrease_rate(i))};
    return result;
  }

  /// The mean over the free variables, or without any, the midpoint of the bounds.
  [[nodiscard]] double intercept() const {
    double sum = 0;
    double count = 0;
    for (Index i = 0; i < size(); ++i) {
      if (!variables[i].is_free()) continue;
      sum += get_increase_rate(i);
      ++count;
    }
    return count > 0 ? sum / count
                     : (compute_bounds().lower_limit + compute_bounds().upper_limit) / 2;
  }

  template <class = void>
  [[nodiscard]] DualProblem subset(Rows rows) const {
    DualProblem subproblem{.epsilon = epsilon};
    subproblem.variables.reserve(rows.size());
    for (const Index i : rows) subproblem.variables.push_back(variables[i]);
    return subproblem;
  }
};

struct SolverLimits {
  std::string_view caller_name = {};
  double tolerance = 0;
  Index iterations = 0;
  double cache_bytes = 0;
  SolverProgress* progress = nullptr;

  [[noreturn]] void fail_to_converge() const {
    fail<FitError>(
        {caller_name, ": no convergence within ", iterations,
         " iterations; standardize the columns, lower cost, or raise tolerance or max_iterations"});
  }
};

}  // namespace statlearn::detail
