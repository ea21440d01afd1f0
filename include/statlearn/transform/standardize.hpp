#pragma once

#include <optional>

#include <statlearn/core/field_constraints.hpp>
#include <statlearn/numerics/affine.hpp>
#include <statlearn/numerics/column_basis.hpp>
#include <statlearn/numerics/moments.hpp>
#include <statlearn/protocol/out_of_fold.hpp>
#include <statlearn/transform/detail/block_transform.hpp>
#include <statlearn/transform/detail/column_lookup.hpp>
#include <statlearn/transform/detail/standardized_columns.hpp>

namespace statlearn {

class StandardizeModel {
 public:
  explicit StandardizeModel(const detail::GramMoments<>& moments)
      : mean_(moments.mean()), scales_(mean_.origin.size()), dead_zone_(scales_.size()) {
    detail::ColumnScale scale(scales_.size());
    for (Index j = 0; j < scales_.size(); ++j) {
      scale.set(j, moments.within(j), moments.uncentred(j));
      const bool constant = scale.length[j] == 0;
      scales_[j] = constant ? 1 : scale.length[j] / std::sqrt(mean_.count);
      dead_zone_[j] = constant ? std::sqrt(moments.within(j)) : 0;
    }
  }

  StandardizeModel(detail::Mean mean, Vector scales, Vector dead_zone)
      : mean_(std::move(mean)), scales_(std::move(scales)), dead_zone_(std::move(dead_zone)) {}

  template <Features T>
  [[nodiscard]] Matrix transform(const T& X) const {
    return detail::transform_in_blocks(caller_name, *this, detail::make_view(X));
  }

  [[nodiscard]] Index get_input_count() const { return scales_.size(); }
  [[nodiscard]] Index get_output_count() const { return scales_.size(); }

  void transform_block(const SampleView& X, const detail::Block& out) const {
    detail::standardize_columns(mean_, scales_, dead_zone_, X, out);
    detail::check_output(caller_name, X, out);
  }

  [[nodiscard]] Columns describe_columns(std::span<const ColumnMetadata> input) const {
    detail::check_metadata_count(input, get_input_count());
    Columns columns(input.begin(), input.end());
    for (ColumnMetadata& column : columns) column.levels = nullptr;
    return columns;
  }

  [[nodiscard]] const Vector& means() const { return mean_.origin; }

  /// The standard deviations, with 1 for a constant column.
  [[nodiscard]] const Vector& scales() const { return scales_; }

  /// SampleView::removed_offsets for its output on X.
  [[nodiscard]] Vector removed_offsets(const SampleView& X) const {
    Vector offsets(scales_.size());
    for (Index j = 0; j < offsets.size(); ++j) {
      offsets[j] = dead_zone_[j] > 0 ? 0 : std::hypot(mean_[j], X.removed_offset(j)) / scales_[j];
    }
    return offsets;
  }

  [[nodiscard]] StandardizeModel translated(const detail::Shift& shift) const {
    detail::Mean mean = mean_;
    shift.apply(mean);
    return {std::move(mean), scales_, dead_zone_};
  }

  static constexpr const char* saved_name = "StandardizeModel";
  static auto fields(auto visit) {
    return visit("mean", &StandardizeModel::mean_, "scales",
                 detail::require_positive(&StandardizeModel::scales_), "dead_zone",
                 detail::require_non_negative(&StandardizeModel::dead_zone_));
  }
  [[nodiscard]] bool is_consistent() const {
    return scales_.size() == means().size() && dead_zone_.size() == means().size();
  }

 private:
  static constexpr std::string_view caller_name = "StandardizeModel::transform";

  detail::Mean mean_;
  Vector scales_;

  /// In a column that varies only by rounding, that variation becomes exactly zero. Once centred it
  /// would pass for a real column in small units.
  Vector dead_zone_;
};

template <std::same_as<StandardizeModel> Model>
class RowEvaluator<Model> : public detail::BlockTransformEvaluator<Model> {
 public:
  using detail::BlockTransformEvaluator<Model>::BlockTransformEvaluator;
};

/// Centres each column, and divides it by its standard deviation with divisor n. A constant column
/// is only centred.
struct Standardize {
  /// Takes (X), (X, y), (X, y, weights) or (moments), and then optionally a Run.
  template <class... Data>
  [[nodiscard]] auto fit(const Data&... data) const -> FitResult<Standardize, Data...> {
    return fit_estimator(*this, data...);
  }
};

template <>
struct EstimatorTraits<Standardize> : ViewEstimatorTraits<NoResponse> {
  static constexpr std::string_view name = "Standardize::fit";
  static constexpr Capabilities capabilities{
      .weights = true, .moments = true, .removed_offsets = true};

  template <class Y>
  static StandardizeModel fit(const Standardize& /*options*/, const DatasetView<Y>& dataset,
                              const FitContext& /*context*/) {
    const SampleView& X = dataset.features;
    return StandardizeModel(detail::compute_moments(
        name, {X}, {.columns = X.cols(), .scatter = detail::Scatter::diagonal}));
  }

  /// A shortcut further on allows for this step by itself.
  static std::optional<detail::DeferredStep> defer_step(const Standardize& /*options*/,
                                                        const SampleView& /*X*/,
                                                        const SplitRange& /*splits*/,
                                                        PendingTransform earlier) {
    using enum PendingTransform;
    return detail::DeferredStep{earlier == change_of_basis ? change_of_basis : standardization};
  }
};

STATLEARN_PRECOMPILED_FIT(Standardize, NoResponse);
STATLEARN_PRECOMPILED(Matrix detail::transform_in_blocks(std::string_view, const StandardizeModel&,
                                                         const SampleView&));

}  // namespace statlearn
