#pragma once

#include <variant>
#include <vector>

#include <statlearn/core/field_constraints.hpp>
#include <statlearn/core/precompiled.hpp>
#include <statlearn/data/checks.hpp>
#include <statlearn/linear/logistic.hpp>

namespace statlearn::detail {

/// Returns work(), and adds the column index to its errors.
template <class Work>
auto with_column_context(std::string_view caller_name, Index column, const Work& work) {
  try {
    return work();
  } catch (...) {
    rethrow_with_context(join({caller_name, ", column ", column, ": "}));
  }
}

inline void check_smoother_values(const double* values, Index count) {
  if (!all_finite(values, count)) fail<FitError>({"the smoother gave a value that is not finite"});
}

template <class Model>
struct FittedTerm {
  Model model;
  double centre;
  double degrees_of_freedom;
  Vector grid;
  Vector variances;  ///< At the grid, for noise of variance 1.

  [[nodiscard]] Vector evaluate(const SampleView& column) const {
    Vector values = std::visit([&](const auto& smooth) { return smooth.predict(column); }, model);
    for (double& value : values) value -= centre;
    return values;
  }

  static auto fields(auto visit) {
    return visit("model", &FittedTerm::model, "centre", require_finite(&FittedTerm::centre),
                 "freedom", require_finite(&FittedTerm::degrees_of_freedom), "grid",
                 require_finite(&FittedTerm::grid), "variances", &FittedTerm::variances);
  }
  [[nodiscard]] bool is_consistent() const { return grid.size() == variances.size(); }
};

/// Calls work(j) for each column of X, and makes its errors name the column.
inline void for_each_term_column(const SampleView& X, FunctionRef<void(Index)> work) {
  constexpr std::string_view caller_name = "AdditiveModel::predict";
  try {
    for (Index j = 0; j < X.cols(); ++j) with_column_context(caller_name, j, [&] { work(j); });
  } catch (const InvalidInput&) {
    check_finite(caller_name, "X", X);
    throw;
  }
}

/// Calls use(j, values) with the values of each term at the rows of X.
template <class Model>
void for_each_term(const std::vector<FittedTerm<Model>>& terms, const SampleView& X,
                   FunctionRef<void(Index, const Vector&)> use) {
  check_columns("AdditiveModel::predict", X, std::ssize(terms));
  for_each_term_column(X, [&](Index j) { use(j, terms[j].evaluate(X.middle_columns(j, 1))); });
}

/// A column for each term.
template <class Model>
Matrix tabulate_terms(const std::vector<FittedTerm<Model>>& terms, const SampleView& X) {
  Matrix table(X.rows(), X.cols());
  for_each_term(terms, X, [&](Index j, const Vector& values) { table.col(j) = values; });
  return table;
}

template <class Model>
Vector sum_terms(const std::vector<FittedTerm<Model>>& terms, double intercept,
                 const SampleView& X) {
  Vector total = Vector::Constant(X.rows(), intercept);
  for_each_term(terms, X, [&](Index /*j*/, const Vector& values) { total += values; });
  return total;
}

/// The probabilities of one or two classes.
template <class = void>
Matrix convert_log_odds(const Vector& log_odds, Index class_count) {
  return to_matrix(compute_class_probabilities(to_padded_matrix(log_odds), class_count));
}

STATLEARN_PRECOMPILED(Matrix convert_log_odds<>(const Vector&, Index));

}  // namespace statlearn::detail
