#pragma once

#include <statlearn/core/field_constraints.hpp>
#include <statlearn/linear/detail/quantile_fit.hpp>
#include <statlearn/numerics/affine_evaluator.hpp>
#include <statlearn/protocol/out_of_fold.hpp>

namespace statlearn {

/// A conditional quantile: intercept + x slopes.
class QuantileModel {
 public:
  QuantileModel(detail::Affine map, double objective)
      : map_(std::move(map)), objective_(objective) {}

  [[nodiscard]] Vector predict(const Features auto& X) const {
    return detail::evaluate<Vector>("QuantileModel::predict", map_, detail::make_view(X));
  }

  [[nodiscard]] double intercept() const { return detail::compute_intercept(map_, 0); }
  [[nodiscard]] Vector slopes() const {
    return Eigen::Map<const Vector>(map_.slopes.data(), map_.slopes.size());
  }

  /// The sum of the pinball losses on the training rows. For the median it is half that of the
  /// absolute ones.
  [[nodiscard]] double objective() const { return objective_; }

  static constexpr const char* saved_name = "QuantileModel";
  static auto fields(auto visit) {
    return visit("map", detail::require_finite(&QuantileModel::map_), "objective",
                 detail::require_not_nan(&QuantileModel::objective_));
  }
  [[nodiscard]] bool is_consistent() const { return map_.level.size() == 1; }

 private:
  friend class RowEvaluator<QuantileModel>;

  detail::Affine map_;
  double objective_;
};

template <std::same_as<QuantileModel> Model>
class RowEvaluator<Model> : public detail::SingleOutputEvaluator<> {
 public:
  explicit RowEvaluator(const Model& model)
      : detail::SingleOutputEvaluator<>("QuantileModel::predict", model.map_) {}
};

/// Minimises the pinball loss, whose best prediction is a conditional quantile (Koenker and Bassett
/// 1978). Where many fits are equally good, it gives one from the middle of them.
struct QuantileRegression {
  double quantile = 0.5;  ///< Above 0 and below 1.
  bool intercept = true;

  /// Takes (X, y) or (X, y, weights), and then optionally a Run.
  template <class... Data>
  [[nodiscard]] auto fit(const Data&... data) const -> FitResult<QuantileRegression, Data...> {
    return fit_estimator(*this, data...);
  }
};

template <>
struct EstimatorTraits<QuantileRegression> : ViewEstimatorTraits<Vector> {
  static constexpr std::string_view name = "QuantileRegression::fit";
  static constexpr Capabilities capabilities{.weights = true};

  static void validate_options(const QuantileRegression& options, const FitContext& context) {
    detail::check_fraction(context.caller_name, "quantile", options.quantile, false);
  }

  template <class Y>
  static QuantileModel fit(const QuantileRegression& options, const DatasetView<Y>& dataset,
                           const FitContext& /*context*/) {
    auto [map, objective] = detail::fit_quantile(name, options.quantile, options.intercept,
                                                 dataset.features, dataset.response);
    return {std::move(map), objective};
  }

  static constexpr auto list_options(auto visit) {
    return visit("quantile", &QuantileRegression::quantile, "intercept",
                 &QuantileRegression::intercept);
  }
};

STATLEARN_PRECOMPILED_ESTIMATOR(QuantileRegression, Vector);

}  // namespace statlearn
