#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include <statlearn/core/field_constraints.hpp>
#include <statlearn/core/running_moments.hpp>
#include <statlearn/data/checks.hpp>
#include <statlearn/transform/detail/power_curve.hpp>

namespace statlearn {

/// The scale on which a transformed response is fitted. box_cox is (y^lambda - 1) / lambda.
enum class ResponseTransform : char { log, log1p, sqrt, box_cox };
constexpr const char* list_enumerators(ResponseTransform /*tag*/) {
  return "log log1p sqrt box_cox";
}

namespace detail {

struct ResponseScale {
  ResponseTransform transform = ResponseTransform::log;
  double lambda = 0;

  [[nodiscard]] bool is_logarithmic() const {
    return transform != ResponseTransform::sqrt &&
           (transform != ResponseTransform::box_cox || lambda == 0);
  }

  /// The lower end of the domain, which a logarithm excludes.
  [[nodiscard]] double get_minimum() const {
    return transform == ResponseTransform::log1p ? -1 : 0;
  }

  /// Not finite outside the domain.
  [[nodiscard]] double apply(double y) const {
    if (transform == ResponseTransform::log1p) return std::log1p(y);
    if (transform == ResponseTransform::sqrt) return std::sqrt(y);
    return is_logarithmic() ? std::log(y) : compute_box_cox(lambda, std::log(y));
  }

  /// y - get_minimum() for a transformed value z. It is 0 for z below the transform's range.
  [[nodiscard]] double invert(double z) const {
    if (is_logarithmic()) return std::exp(z);
    if (transform == ResponseTransform::sqrt) return square(std::max(z, 0.0));
    return std::exp(std::log1p(std::max(lambda * z, -1.0)) / lambda);
  }

  static auto fields(auto visit) {
    return visit("transform",
                 require_at_most(&ResponseScale::transform, ResponseTransform::box_cox), "lambda",
                 require_non_negative(&ResponseScale::lambda));
  }
};

/// The transformed response, with 0 in the rows that X gives weight 0.
template <class = void>
Vector transform_response(std::string_view caller_name, const ResponseScale& scale,
                          const SampleView& X, const Vector& y) {
  Vector z(y.size());
  for (Index i = 0; i < y.size(); ++i) {
    z[i] = X.weight(i) > 0 ? scale.apply(y[i]) : 0;
    if (is_finite(z[i])) continue;
    if (y[i] > scale.get_minimum()) {
      fail<InvalidInput>({caller_name, ": y to the power lambda = ", scale.lambda,
                          " overflows for ", y[i], " at row ", X.source_row(i),
                          "; change its units"});
    }
    fail<InvalidInput>({caller_name, ": y must be ", scale.is_logarithmic() ? "above " : ">= ",
                        scale.get_minimum(), " for this transform, got ", y[i], " at row ",
                        X.source_row(i), y[i] == 0 ? "; use log1p or sqrt" : "; shift y"});
  }
  return z;
}

/// Estimates the mean of y from a prediction z of its transform, as a weighted sum of the inverses
/// of z + residual (Duan 1983).
struct Smearing {
  ResponseScale scale = {};
  std::vector<double> residuals = {0};
  std::vector<double> weights = {1};

  /// The estimate less scale.get_minimum().
  [[nodiscard]] double compute_excess(double z) const {
    double sum = 0;
    for (std::size_t k = 0; k < residuals.size(); ++k)
      sum += weights[k] * scale.invert(z + residuals[k]);
    return sum;
  }

  /// `row` is for the error message.
  [[nodiscard]] double compute_mean(double z, Index row) const {
    const double mean = scale.get_minimum() + compute_excess(z);
    if (is_finite(mean)) return mean;
    fail<FitError>({"TransformedResponseModel::predict: the prediction ", z, " at row ", row,
                    " has no finite inverse"});
  }

  static auto fields(auto visit) {
    return visit("scale", &Smearing::scale, "residuals", require_finite(&Smearing::residuals),
                 "weights", require_non_negative(&Smearing::weights));
  }
  [[nodiscard]] bool is_consistent() const {
    return !residuals.empty() && weights.size() == residuals.size();
  }
};

/// Stands for the residuals by at most 64 values: mean - sd and mean + sd of each of 32 ranges of
/// equal weight. It reorders them.
template <class = void>
Smearing summarize_residuals(const ResponseScale& scale, std::span<WeightedValue> residuals) {
  constexpr double bin_count = 32;
  std::sort(residuals.begin(), residuals.end(),
            [](const WeightedValue& a, const WeightedValue& b) { return a.value < b.value; });
  double total_weight = 0;
  for (const WeightedValue& residual : residuals) total_weight += residual.weight;
  std::vector<RunningMoments> bins(static_cast<std::size_t>(bin_count));
  double position = 0;
  for (const auto& [value, weight] : residuals) {
    // A residual's weight is divided among the bins that it overlaps.
    const double end = std::min(position + bin_count * weight / total_weight, bin_count);
    while (position < end) {
      const double part = std::min(end, std::floor(position) + 1) - position;
      bins[static_cast<Index>(position)].merge({.count = part, .sum = part * value});
      position = std::min(end, std::floor(position) + 1);
    }
  }
  Smearing smearing{scale, {}, {}};
  for (const RunningMoments& bin : bins) {
    for (const double sign : {-1, 1}) {
      smearing.residuals.push_back(bin.sum / bin.count + sign * std::sqrt(bin.scatter / bin.count));
      smearing.weights.push_back(0.5 / bin_count);
    }
  }
  return smearing;
}

/// `predictions` of z are held out, or NaN for a row that was not. Training residuals would be too
/// small for a flexible model. Held-out ones hold the model's own variance, which its predictions
/// hold too, so smearing alone would count that twice. The weights are therefore scaled until the
/// held-out estimates have the mean of y. For a logarithm that scale is all that there is to fit.
template <class = void>
Smearing fit_smearing(std::string_view caller_name, const ResponseScale& scale, const SampleView& X,
                      const Vector& z, Vector predictions) {
  std::vector<Index> rows;
  double lowest = infinity;
  double highest = -infinity;
  for (Index i = 0; i < z.size(); ++i) {
    if (X.weight(i) == 0) continue;
    if (!is_nan(predictions[i])) rows.push_back(i);
    lowest = std::min(lowest, z[i]);
    highest = std::max(highest, z[i]);
  }
  if (rows.empty()) return {scale};
  std::vector<WeightedValue> residuals;
  for (const Index i : rows) {
    // One wild extrapolation must not set the scale of every prediction.
    predictions[i] = std::clamp(predictions[i], lowest, highest);
    residuals.push_back({z[i] - predictions[i], X.weight(i)});
  }
  Smearing smearing =
      scale.is_logarithmic() ? Smearing{scale} : summarize_residuals(scale, residuals);
  double observed = 0;
  double estimated = 0;
  for (const Index i : rows) {
    observed += X.weight(i) * scale.invert(z[i]);
    estimated += X.weight(i) * smearing.compute_excess(predictions[i]);
  }
  if (!is_finite(observed + estimated))
    fail<FitError>({caller_name, ": the sum of y overflows; change its units"});
  for (double& weight : smearing.weights) weight *= estimated > 0 ? observed / estimated : 1;
  return smearing;
}

STATLEARN_PRECOMPILED(Vector transform_response<>(std::string_view, const ResponseScale&,
                                                  const SampleView&, const Vector&));
STATLEARN_PRECOMPILED(Smearing fit_smearing<>(std::string_view, const ResponseScale&,
                                              const SampleView&, const Vector&, Vector));

}  // namespace detail
}  // namespace statlearn
