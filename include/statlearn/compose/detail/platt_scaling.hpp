#pragma once

#include <algorithm>
#include <array>
#include <numbers>
#include <vector>

#include <statlearn/kernels/softmax.hpp>
#include <statlearn/linear/logistic.hpp>

// Platt's (1999) logistic curve from a class's score to its probability.

namespace statlearn::detail {

/// The log odds are intercept + slope x the score, clamped to lowest..highest.
struct PlattCurve {
  double intercept = 0;
  double slope = 0;
  double lowest = 0;
  double highest = 0;
  double deviance = infinity;  ///< Infinite for a flat curve.
};

/// Held-out scores for one class, and whether each row belongs to it.
struct BinaryScores {
  std::vector<double> scores = {};
  std::vector<double> weights = {};
  std::vector<bool> is_member = {};

  void append(const BinaryScores& other) {
    scores.insert(scores.end(), other.scores.begin(), other.scores.end());
    weights.insert(weights.end(), other.weights.begin(), other.weights.end());
    is_member.insert(is_member.end(), other.is_member.begin(), other.is_member.end());
  }
};

/// A logistic regression on the scores, clamped to -limit..limit. A row counts as (m + 1) / (m + 2)
/// for its own outcome, which m rows have, so that perfect separation gives a finite slope.
template <class = void>
PlattCurve fit_platt_curve(const BinaryScores& held_out, double limit = infinity) {
  const Index n = std::ssize(held_out.scores);
  std::array<double, 2> sizes{};
  for (Index i = 0; i < n; ++i) sizes[held_out.is_member[i] ? 1 : 0] += held_out.weights[i];
  const PlattCurve flat{.intercept = std::log((sizes[1] + 1) / (sizes[0] + 1))};
  if (sizes[0] == 0 || sizes[1] == 0) return flat;
  Vector x(2 * n);
  Vector fractions(2 * n);
  Labels targets(2 * n);
  for (Index i = 0; i < 2 * n; ++i) {
    const int outcome = held_out.is_member[i / 2] ? 1 : 0;
    x[i] = std::clamp(held_out.scores[i / 2], -limit, limit);
    targets[i] = static_cast<int>(i % 2);
    fractions[i] = held_out.weights[i / 2] * (targets[i] == outcome ? sizes[outcome] + 1 : 1) /
                   (sizes[outcome] + 2);
  }
  const double lowest = x.minCoeff();
  const double highest = x.maxCoeff();
  if (highest - lowest <= 1e-4 * std::abs(highest)) return flat;  // Within a solver's tolerance.
  const LogisticModel model = Logistic{}.fit(x, targets, PartialWeights(fractions));
  if (model.slopes()(0, 0) <= 0) return flat;
  return {model.intercept(), model.slopes()(0, 0), lowest, highest, model.deviance()};
}

/// For scores that are log odds. A probability at or near 0 or 1, such as a unanimous vote, has log
/// odds of arbitrary size, which would dominate the fit. So the limit is a third parameter, chosen
/// by likelihood and kept if it passes the 5% likelihood-ratio test.
template <class = void>
PlattCurve fit_platt_curve_to_log_odds(const BinaryScores& held_out) {
  constexpr double critical_deviance = 3.84;
  const PlattCurve unlimited = fit_platt_curve(held_out);
  PlattCurve best = unlimited;
  double largest = 0;
  for (const double score : held_out.scores) largest = std::max(largest, std::abs(score));
  for (double limit = 16; limit > 1.5; limit /= std::numbers::sqrt2) {
    if (limit >= largest) continue;
    const PlattCurve curve = fit_platt_curve(held_out, limit);
    if (curve.deviance > best.deviance + critical_deviance) break;
    if (curve.deviance < best.deviance) best = curve;
  }
  return best.deviance < unlimited.deviance - critical_deviance ? best : unlimited;
}

/// CalibratedModel's lines, from the held-out scores of each split for each class.
template <class = void>
Matrix fit_platt_lines(const std::vector<std::vector<BinaryScores>>& by_split, bool are_log_odds) {
  Matrix lines(4, std::ssize(by_split[0]));
  parallel_for(lines.cols(), [&](Index k) {
    BinaryScores held_out;
    for (const std::vector<BinaryScores>& by_class : by_split) held_out.append(by_class[k]);
    const PlattCurve curve =
        are_log_odds ? fit_platt_curve_to_log_odds(held_out) : fit_platt_curve(held_out);
    lines.col(k) << curve.intercept, curve.slope, curve.lowest, curve.highest;
  });
  return lines;
}

/// Each class's logistic curve of its score, normalised to sum to 1 in each row.
template <class = void>
void apply_platt_lines(const Matrix& lines, const Matrix& class_scores, const Block& result) {
  for (Index k = 0; k < result.cols; ++k) {
    for (Index i = 0; i < result.rows; ++i) {
      const double log_odds =
          lines(0, k) +
          lines(1, k) * std::min(std::max(class_scores(i, k), lines(2, k)), lines(3, k));
      result(i, k) = std::min(log_odds, 0.0) - std::log1p(std::exp(-std::abs(log_odds)));
    }
  }
  dispatch(SoftmaxKernel{result});
}

template <class = void>
Matrix apply_platt_lines(const Matrix& lines, const Matrix& class_scores) {
  const PaddedMatrix probabilities(class_scores.rows(), class_scores.cols());
  apply_platt_lines(lines, class_scores, probabilities);
  return to_matrix(probabilities);
}

STATLEARN_PRECOMPILED(Matrix fit_platt_lines<>(const std::vector<std::vector<BinaryScores>>&,
                                               bool));
STATLEARN_PRECOMPILED(void apply_platt_lines<>(const Matrix&, const Matrix&, const Block&));
STATLEARN_PRECOMPILED(Matrix apply_platt_lines<>(const Matrix&, const Matrix&));

}  // namespace statlearn::detail
