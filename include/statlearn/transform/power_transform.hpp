#pragma once

#include <statlearn/protocol/out_of_fold.hpp>
#include <statlearn/transform/detail/curves_model.hpp>
#include <statlearn/transform/detail/power_curve.hpp>

namespace statlearn {

using PowerTransformModel = detail::CurvesModel<detail::PowerCurve>;

/// The power transform of Yeo and Johnson (2000), which takes values of either sign. Each column
/// gets the lambda from -5 to 5 that maximises its normal likelihood, and is then standardised. NaN
/// and the other columns pass through.
struct PowerTransform {
  ColumnSelection columns = {};  ///< Empty means all but categories and their indicators.

  /// Takes (X), (X, y) or (X, y, weights), and then optionally a Run.
  template <class... Data>
  [[nodiscard]] auto fit(const Data&... data) const -> FitResult<PowerTransform, Data...> {
    return fit_estimator(*this, data...);
  }

  bool operator==(const PowerTransform&) const = default;
};

template <>
struct EstimatorTraits<PowerTransform> : ViewEstimatorTraits<NoResponse> {
  static constexpr std::string_view name = "PowerTransform::fit";
  static constexpr Capabilities capabilities{
      .weights = true, .removed_offsets = true, .missing_values = true, .categories = true};

  template <class Y>
  static PowerTransformModel fit(const PowerTransform& options, const DatasetView<Y>& dataset,
                                 const FitContext& /*context*/) {
    return detail::fit_curves<detail::PowerCurve>(
        name, options.columns, dataset.features,
        [](std::span<detail::WeightedValue> values, Index column) {
          return detail::fit_power_curve(name, values, column);
        });
  }

  static constexpr auto list_options(auto visit) {
    return visit("columns", &PowerTransform::columns);
  }
};

STATLEARN_PRECOMPILED_FIT(PowerTransform, NoResponse);
STATLEARN_PRECOMPILED(Matrix detail::transform_in_blocks(std::string_view,
                                                         const PowerTransformModel&,
                                                         const SampleView&));

}  // namespace statlearn
