#pragma once

#include <optional>
#include <ostream>
#include <vector>

#include <statlearn/text/text_table.hpp>

namespace statlearn {

struct CriteriaOptions {
  /// For Cp. Unset takes RSS / (n - d) of the candidate with the largest d below n.
  std::optional<double> noise_variance = {};
};

/// Estimates of prediction error from one fit and its d degrees of freedom (ESL, 2nd ed., sections
/// 7.5 to 7.7 and 7.10). Lower is better. With d as large as n, all but Cp are infinite.
struct Criteria {
  double degrees_of_freedom = 0;  ///< With those of any search that the fit made by looking at y.
  double training_error = 0;      ///< Mean squared error, or for classes mean log loss.

  /// -2 log-likelihood + 2 k, and + k log n. For classes k is d. For regression the likelihood is
  /// Gaussian and its variance makes k = d + 1, as in R.
  double aic = 0;
  double bic = 0;

  std::optional<double> cp = {};   ///< For regression: training_error + 2 d noise_variance / n.
  std::optional<double> gcv = {};  ///< For regression: training_error / (1 - d / n)^2.
};

inline std::ostream& operator<<(std::ostream& out, const std::vector<Criteria>& curve) {
  TextTable table;
  const bool is_regression = !curve.empty() && curve[0].cp;
  table.row({"candidate", "df", "training error", "AIC", "BIC", is_regression ? "Cp" : "",
             is_regression ? "GCV" : ""});
  for (Index c = 0; c < std::ssize(curve); ++c) {
    const Criteria& criteria = curve[c];
    table.row({c, criteria.degrees_of_freedom, criteria.training_error, criteria.aic, criteria.bic,
               criteria.cp ? detail::format_number(*criteria.cp) : "",
               criteria.gcv ? detail::format_number(*criteria.gcv) : ""});
  }
  return out << table;
}

inline std::ostream& operator<<(std::ostream& out, const Criteria& criteria) {
  return out << std::vector<Criteria>{criteria};
}

}  // namespace statlearn
