#pragma once

#include <algorithm>
#include <vector>

#include <statlearn/core/field_constraints.hpp>
#include <statlearn/numerics/distributions.hpp>
#include <statlearn/numerics/quantiles.hpp>

namespace statlearn::detail {

/// Linear between its knots, and constant beyond them.
struct RankCurve {
  static constexpr const char* model_name = "RankTransformModel";
  static constexpr std::string_view caller_name = "RankTransformModel::transform";

  std::vector<double> knots = {};
  std::vector<double> scores = {};

  double operator()(double x) const {
    if (x <= knots.front()) return scores.front();
    if (x >= knots.back()) return scores.back();
    const Index k = std::upper_bound(knots.begin(), knots.end(), x) - knots.begin() - 1;
    const double factor = is_finite(knots[k + 1] - knots[k]) ? 1 : 0.5;
    const double fraction =
        (factor * x - factor * knots[k]) / (factor * knots[k + 1] - factor * knots[k]);
    return std::lerp(scores[k], scores[k + 1], fraction);
  }

  [[nodiscard]] static double get_rounding_magnitude(double /*offset*/) { return 0; }

  static auto fields(auto visit) {
    return visit("knots", require_increasing(&RankCurve::knots), "scores",
                 require_finite(&RankCurve::scores));
  }
  [[nodiscard]] bool is_consistent() const {
    return !knots.empty() && scores.size() == knots.size();
  }
};

/// Drops knots as long as those that remain around them differ by at most 1 / resolution of the
/// range of the scores. That leaves at most 2 resolution + 2.
template <class = void>
RankCurve thin_knots(const RankCurve& curve, Index resolution) {
  const double step =
      (curve.scores.back() - curve.scores.front()) / static_cast<double>(resolution);
  RankCurve thinned;
  for (std::size_t k = 0; k < curve.knots.size(); ++k) {
    const bool is_end = k == 0 || k + 1 == curve.knots.size();
    if (!is_end && curve.scores[k + 1] - thinned.scores.back() <= step) continue;
    thinned.knots.push_back(curve.knots[k]);
    thinned.scores.push_back(curve.scores[k]);
  }
  return thinned;
}

/// The score of a value is the fraction of the weight below it plus half of that at it, which is
/// (average rank - 1/2) / n, or the normal quantile of that. It reorders the values.
template <class = void>
RankCurve fit_rank_curve(std::span<WeightedValue> values, bool is_normal, Index resolution) {
  if (values.empty()) return {{0}, {is_normal ? 0 : 0.5}};
  std::sort(values.begin(), values.end(),
            [](const WeightedValue& a, const WeightedValue& b) { return a.value < b.value; });
  RankCurve curve;
  double total_weight = 0;
  for (const auto& [value, weight] : values) {
    if (curve.knots.empty() || value > curve.knots.back()) {
      curve.knots.push_back(value);
      curve.scores.push_back(total_weight);
    }
    curve.scores.back() += weight / 2;
    total_weight += weight;
  }
  for (double& score : curve.scores) {
    score /= total_weight;
    if (is_normal) score = normal_quantile(std::clamp(score, epsilon, 1 - epsilon));
  }
  return std::ssize(curve.knots) <= resolution ? curve : thin_knots(curve, resolution);
}

}  // namespace statlearn::detail
