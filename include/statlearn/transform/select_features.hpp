#pragma once

#include <utility>

#include <statlearn/core/field_constraints.hpp>
#include <statlearn/protocol/out_of_fold.hpp>
#include <statlearn/protocol/row_evaluator.hpp>
#include <statlearn/transform/detail/column_lookup.hpp>
#include <statlearn/transform/detail/column_scores.hpp>

namespace statlearn {

class SelectFeaturesModel {
 public:
  SelectFeaturesModel(std::vector<Index> columns, Vector r_squared)
      : columns_(std::move(columns)), r_squared_(std::move(r_squared)) {}

  [[nodiscard]] Matrix transform(const Features auto& X) const {
    return detail::copy_selected_columns(columns_, r_squared_.size(), detail::make_view(X));
  }

  [[nodiscard]] Columns describe_columns(std::span<const ColumnMetadata> input) const {
    detail::check_metadata_count(input, r_squared_.size());
    Columns kept;
    for (const Index j : columns_) kept.push_back(input[j]);
    return kept;
  }

  /// The columns that are kept, in their original order.
  [[nodiscard]] const std::vector<Index>& columns() const { return columns_; }

  /// Each input column's own R^2 with the response; 0 for a constant column.
  [[nodiscard]] const Vector& r_squared() const { return r_squared_; }

  /// SampleView::removed_offsets for its output on X.
  [[nodiscard]] Vector removed_offsets(const SampleView& X) const {
    Vector offsets(std::ssize(columns_));
    for (Index c = 0; c < offsets.size(); ++c) offsets[c] = X.removed_offset(columns_[c]);
    return offsets;
  }

  static constexpr const char* saved_name = "SelectFeaturesModel";
  static auto fields(auto visit) {
    return visit("columns", &SelectFeaturesModel::columns_, "r_squared",
                 detail::require_not_nan(&SelectFeaturesModel::r_squared_));
  }
  [[nodiscard]] bool is_consistent() const {
    return std::all_of(columns_.begin(), columns_.end(),
                       [&](Index j) { return j >= 0 && j < r_squared_.size(); });
  }

 private:
  std::vector<Index> columns_;
  Vector r_squared_;
};

template <std::same_as<SelectFeaturesModel> Model>
class RowEvaluator<Model> {
 public:
  explicit RowEvaluator(const Model& model) : model_(&model), output_(model.columns().size()) {}

  [[nodiscard]] Index get_input_count() const { return model_->r_squared().size(); }
  [[nodiscard]] Index get_output_count() const { return std::ssize(output_); }

  [[nodiscard]] RowSpan transform(RowSpan row) {
    if (!detail::all_finite(row.data(), std::ssize(row)))
      detail::check_finite("SelectFeaturesModel::transform", "X", detail::view_row(row));
    for (Index c = 0; c < get_output_count(); ++c) output_[c] = row[model_->columns()[c]];
    return output_;
  }

 private:
  const Model* model_;
  std::vector<double> output_;
};

/// Keeps the columns with the highest R^2 of their own with the response. For labels that is the
/// order of the one-way F. It looks at the response, so it belongs in a pipeline, where it is
/// redone inside every fold (ESL, 2nd ed., section 7.10.2).
struct SelectFeatures {
  Index count = 10;  ///< From 1 to the number of columns.

  /// Takes (X, y) or (X, y, weights), and then optionally a Run.
  template <class... Data>
  [[nodiscard]] auto fit(const Data&... data) const -> FitResult<SelectFeatures, Data...> {
    return fit_estimator(*this, data...);
  }

  bool operator==(const SelectFeatures&) const = default;
};

template <>
struct EstimatorTraits<SelectFeatures> : ViewEstimatorTraits<Vector, Labels> {
  static constexpr std::string_view name = "SelectFeatures::fit";
  static constexpr Capabilities capabilities{.weights = true, .removed_offsets = true};

  template <class Y>
  static SelectFeaturesModel fit(const SelectFeatures& options, const DatasetView<Y>& dataset,
                                 const FitContext& /*context*/) {
    const SampleView& X = dataset.features;
    if (options.count < 1 || options.count > X.cols()) {
      detail::fail<InvalidInput>({name, ": count must be from 1 to the number of columns, ",
                                  X.cols(), ", got ", options.count});
    }
    const Vector r_squared = detail::compute_column_r_squared(name, X, dataset.response);
    return {detail::select_highest(r_squared, options.count), r_squared};
  }

  static constexpr auto list_options(auto visit) { return visit("count", &SelectFeatures::count); }
};

STATLEARN_PRECOMPILED_FIT(SelectFeatures, Vector);
STATLEARN_PRECOMPILED_FIT(SelectFeatures, Labels);

}  // namespace statlearn
