#pragma once

#include <algorithm>
#include <cmath>

#include <statlearn/core/types.hpp>

namespace statlearn::detail {

/// The data from which anova detects that two fits are not nested. A summary of moments has only
/// the sums.
struct NestingEvidence {
  double weight_sum = 0;
  double response_mean = 0;
  double response_deviation = 0;  ///< The weighted standard deviation.

  Vector response = {};
  Vector weights = {};
  Matrix predictors = {};  ///< With any offset; a column for each output.
  Matrix scores = {};      ///< Empty if they do not solve the score equations.
};

/// The property that differs between the data of two fits, or null.
inline const char* find_data_difference(const NestingEvidence& a, const NestingEvidence& b) {
  const auto is_close = [](double x, double y) { return std::abs(x - y) <= 1e-12 * std::abs(x); };
  const auto are_close = [&](const Vector& x, const Vector& y) {
    return std::equal(x.data(), x.data() + x.size(), y.data(), y.data() + y.size(), is_close);
  };
  if (a.response.size() > 0 && b.response.size() > 0) {
    if (a.response.size() != b.response.size()) return "number of rows";
    if (!are_close(a.response, b.response)) return "response, or the order of its rows";
    return are_close(a.weights, b.weights) ? nullptr : "weights";
  }
  if (std::abs(a.weight_sum - b.weight_sum) > 1e-9 * a.weight_sum)
    return "number of rows or weights";
  const double tolerance = 1e-9 * a.response_deviation + 1e-14 * std::abs(a.response_mean);
  const bool is_same = std::abs(a.response_mean - b.response_mean) <= tolerance &&
                       std::abs(a.response_deviation - b.response_deviation) <= tolerance;
  return is_same ? nullptr : "response";
}

/// Whether the smaller fit is visibly outside the larger model. If it is inside, the difference of
/// their linear predictors is a combination of the larger's columns, whatever the offsets, and the
/// score equations make that orthogonal to the larger's scores. `tolerance` is a deviance.
inline bool is_outside_span(const NestingEvidence& smaller, const NestingEvidence& larger,
                            double tolerance) {
  if (smaller.predictors.size() != larger.scores.size()) return false;
  double product = 0;
  double rounding = 0;
  double centred_squares = 0;
  for (Index k = 0; k < larger.scores.size(); ++k) {
    const double score = larger.scores(k);
    const double eta = larger.predictors(k);
    const double term = score * (smaller.predictors(k) - eta);
    product += term;
    rounding += 1e-7 * std::abs(term) + 1e-14 * std::abs(score * eta);
    // Columns that are nested only to single precision pass.
    centred_squares += square(1e-6 * score * (eta - larger.predictors(0)));
  }
  return std::abs(product) > tolerance + rounding + std::sqrt(centred_squares);
}

}  // namespace statlearn::detail
