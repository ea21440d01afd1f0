#pragma once

#include <statlearn/protocol/out_of_fold.hpp>
#include <statlearn/transform/detail/curves_model.hpp>
#include <statlearn/transform/detail/rank_curve.hpp>

namespace statlearn {

using RankTransformModel = detail::CurvesModel<detail::RankCurve>;

/// The distribution that a RankTransform gives a column: on (0, 1), or standard normal.
enum class RankScores : char { uniform, normal };
constexpr const char* list_enumerators(RankScores /*tag*/) { return "uniform normal"; }

/// Replaces a value by (rank - 1/2) / n among the training rows, or by the normal quantile of that.
/// Ties get their average rank. A new value is interpolated, or gets the score of the nearer end.
/// NaN and the other columns pass through.
struct RankTransform {
  ColumnSelection columns = {};  ///< Empty means all but categories and their indicators.
  RankScores scores = RankScores::uniform;

  /// A column with more distinct values keeps at most 2 resolution + 2 of them. The error of a
  /// score is then at most 1 / resolution of their range.
  Index resolution = 1000;

  /// Takes (X), (X, y) or (X, y, weights), and then optionally a Run.
  template <class... Data>
  [[nodiscard]] auto fit(const Data&... data) const -> FitResult<RankTransform, Data...> {
    return fit_estimator(*this, data...);
  }

  bool operator==(const RankTransform&) const = default;
};

template <>
struct EstimatorTraits<RankTransform> : ViewEstimatorTraits<NoResponse> {
  static constexpr std::string_view name = "RankTransform::fit";
  static constexpr Capabilities capabilities{
      .weights = true, .removed_offsets = true, .missing_values = true, .categories = true};

  static void validate_options(const RankTransform& options, const FitContext& context) {
    detail::check_at_least(context.caller_name, "resolution", options.resolution, 1);
  }

  template <class Y>
  static RankTransformModel fit(const RankTransform& options, const DatasetView<Y>& dataset,
                                const FitContext& /*context*/) {
    return detail::fit_curves<detail::RankCurve>(
        name, options.columns, dataset.features,
        [&](std::span<detail::WeightedValue> values, Index /*column*/) {
          return detail::fit_rank_curve(values, options.scores == RankScores::normal,
                                        options.resolution);
        });
  }

  static constexpr auto list_options(auto visit) {
    return visit("columns", &RankTransform::columns, "scores", &RankTransform::scores, "resolution",
                 &RankTransform::resolution);
  }
};

STATLEARN_PRECOMPILED_FIT(RankTransform, NoResponse);
STATLEARN_PRECOMPILED(Matrix detail::transform_in_blocks(std::string_view,
                                                         const RankTransformModel&,
                                                         const SampleView&));

}  // namespace statlearn
