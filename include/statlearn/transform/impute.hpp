#pragma once

#include <algorithm>
#include <optional>
#include <utility>

#include <statlearn/core/field_constraints.hpp>
#include <statlearn/protocol/out_of_fold.hpp>
#include <statlearn/transform/detail/block_transform.hpp>
#include <statlearn/transform/detail/column_lookup.hpp>
#include <statlearn/transform/detail/imputation.hpp>

namespace statlearn {

class ImputeModel {
 public:
  ImputeModel(Vector fills, std::vector<Index> flagged)
      : fills_(std::move(fills)), flagged_(std::move(flagged)) {}

  [[nodiscard]] Matrix transform(const Features auto& X) const {
    return detail::transform_in_blocks(caller_name, *this, detail::make_view(X));
  }

  [[nodiscard]] Index get_input_count() const { return fills_.size(); }
  [[nodiscard]] Index get_output_count() const { return fills_.size() + std::ssize(flagged_); }

  void transform_block(const SampleView& X, const detail::Block& out) const {
    for (Index j = 0; j < X.cols(); ++j) {
      double* column = out.col(j);
      detail::copy_column(X, j, column);
      for (Index i = 0; i < out.rows; ++i) {
        if (detail::is_finite(column[i])) continue;
        detail::get_value_or_nan(caller_name, X, i, j);  // Throws for infinity.
        column[i] = fills_[j];
      }
    }
    for (Index k = 0; k < std::ssize(flagged_); ++k) {
      for (Index i = 0; i < out.rows; ++i)
        out(i, X.cols() + k) = detail::is_nan(X(i, flagged_[k])) ? 1 : 0;
    }
  }

  /// An indicator is named "is_missing(column)".
  [[nodiscard]] Columns describe_columns(std::span<const ColumnMetadata> input) const {
    detail::check_metadata_count(input, get_input_count());
    Columns columns(input.begin(), input.end());
    for (const Index j : flagged_)
      columns.push_back({detail::join({"is_missing(", detail::get_column_name(input, j), ")"})});
    return columns;
  }

  /// The replacement for a missing value in each column.
  [[nodiscard]] const Vector& fills() const { return fills_; }

  /// SampleView::removed_offsets for its output on X.
  [[nodiscard]] Vector removed_offsets(const SampleView& X) const {
    Vector offsets(get_output_count());
    for (Index j = 0; j < offsets.size(); ++j) offsets[j] = j < X.cols() ? X.removed_offset(j) : 0;
    return offsets;
  }

  static constexpr const char* saved_name = "ImputeModel";
  static auto fields(auto visit) {
    return visit("fills", detail::require_finite(&ImputeModel::fills_), "flagged",
                 &ImputeModel::flagged_);
  }
  [[nodiscard]] bool is_consistent() const {
    return std::all_of(flagged_.begin(), flagged_.end(),
                       [&](Index j) { return j >= 0 && j < fills_.size(); });
  }

 private:
  static constexpr std::string_view caller_name = "ImputeModel::transform";

  Vector fills_;
  std::vector<Index> flagged_;
};

template <std::same_as<ImputeModel> Model>
class RowEvaluator<Model> : public detail::BlockTransformEvaluator<Model> {
 public:
  using detail::BlockTransformEvaluator<Model>::BlockTransformEvaluator;
};

/// Replaces NaN by its column's average over the training rows, or in a category by its most
/// frequent level. A column with no value at all there gets 0, which makes it a constant.
struct Impute {
  Average average = Average::mean;

  /// Add, last, a 0/1 column for each column that had missing values in training.
  bool indicators = false;

  /// Takes (X), (X, y) or (X, y, weights), and then optionally a Run.
  template <class... Data>
  [[nodiscard]] auto fit(const Data&... data) const -> FitResult<Impute, Data...> {
    return fit_estimator(*this, data...);
  }

  bool operator==(const Impute&) const = default;
};

template <>
struct EstimatorTraits<Impute> : ViewEstimatorTraits<NoResponse> {
  static constexpr std::string_view name = "Impute::fit";
  static constexpr Capabilities capabilities{
      .weights = true, .removed_offsets = true, .missing_values = true, .categories = true};

  template <class Y>
  static ImputeModel fit(const Impute& options, const DatasetView<Y>& dataset,
                         const FitContext& context) {
    auto [fills, flagged] = detail::fit_imputation(context.caller_name, dataset.features,
                                                   options.average, options.indicators);
    return {std::move(fills), std::move(flagged)};
  }

  /// Where nothing is missing, no split has a value to fill or an indicator to add.
  static std::optional<detail::DeferredStep> defer_step(const Impute& /*options*/,
                                                        const SampleView& X,
                                                        const SplitRange& /*splits*/,
                                                        PendingTransform earlier) {
    if (!detail::is_complete(X)) return std::nullopt;
    return detail::DeferredStep{.pending_transform = earlier, .is_identity = true};
  }

  static constexpr auto list_options(auto visit) {
    return visit("average", &Impute::average, "indicators", &Impute::indicators);
  }
};

STATLEARN_PRECOMPILED_FIT(Impute, NoResponse);
STATLEARN_PRECOMPILED(Matrix detail::transform_in_blocks(std::string_view, const ImputeModel&,
                                                         const SampleView&));

}  // namespace statlearn
