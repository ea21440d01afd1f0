#pragma once

#include <optional>
#include <utility>
#include <vector>

#include <statlearn/compose/detail/target_encoding.hpp>
#include <statlearn/protocol/out_of_fold.hpp>
#include <statlearn/transform/detail/block_transform.hpp>
#include <statlearn/transform/detail/column_lookup.hpp>

namespace statlearn {

class TargetEncoderModel {
 public:
  /// `encodings` has an entry for each input column, which is empty if that passes through.
  TargetEncoderModel(std::vector<std::optional<detail::LevelMeans>> encodings, Labels classes)
      : encodings_(std::move(encodings)), classes_(std::move(classes)) {}

  /// For new rows. On the training rows it would leak their responses.
  [[nodiscard]] Matrix transform(const Features auto& X) const {
    return detail::transform_in_blocks(caller_name, *this, detail::make_view(X));
  }

  [[nodiscard]] Index get_input_count() const { return std::ssize(encodings_); }

  [[nodiscard]] Index get_output_count() const {
    Index count = 0;
    for (const auto& encoding : encodings_) count += encoding ? encoding->means.rows() : 1;
    return count;
  }

  /// Calls visit(j, encoding, outputs) for each encoded column j.
  template <class Visit>
  void for_each_encoding(const Visit& visit) const {
    for (Index j = 0, next = get_input_count(); j < get_input_count(); ++j) {
      const std::optional<detail::LevelMeans>& encoding = encodings_[j];
      if (!encoding) continue;
      visit(j, *encoding, detail::OutputIndices{j, next, encoding->means.rows()});
      next += encoding->means.rows() - 1;
    }
  }

  void transform_block(const SampleView& X, const detail::Block& out) const {
    for (Index j = 0; j < X.cols(); ++j) {
      if (!encodings_[j]) detail::copy_column(X, j, out.col(j));
    }
    for_each_encoding([&](Index j, const detail::LevelMeans& encoding,
                          detail::OutputIndices outputs) {
      for (Index i = 0; i < out.rows; ++i) {
        const Index level = encoding.levels.find(detail::get_value_or_nan(caller_name, X, i, j));
        for (Index k = 0; k < outputs.count; ++k) out(i, outputs[k]) = encoding.means(k, level);
      }
    });
  }

  /// An encoded column keeps its name. For more than two classes they are "name[label]".
  [[nodiscard]] Columns describe_columns(std::span<const ColumnMetadata> input) const {
    detail::check_metadata_count(input, get_input_count());
    Columns columns(input.begin(), input.end());
    columns.resize(get_output_count());
    for_each_encoding(
        [&](Index j, const detail::LevelMeans& /*encoding*/, detail::OutputIndices outputs) {
          const std::string name = detail::get_column_name(input, j);
          columns[j] = {name};
          for (Index k = 0; outputs.count > 1 && k < outputs.count; ++k)
            columns[outputs[k]] = {.name = detail::join({name, "[", classes_[k], "]"}),
                                   .source_category = name};
        });
    return columns;
  }

  /// SampleView::removed_offsets for its output on X.
  [[nodiscard]] Vector removed_offsets(const SampleView& X) const {
    Vector offsets(get_output_count());
    for (Index j = 0; j < offsets.size(); ++j)
      offsets[j] = j < X.cols() && !encodings_[j] ? X.removed_offset(j) : 0;
    return offsets;
  }

  static constexpr const char* saved_name = "TargetEncoderModel";
  static auto fields(auto visit) {
    return visit("encodings", &TargetEncoderModel::encodings_, "classes",
                 detail::require_increasing(&TargetEncoderModel::classes_));
  }
  [[nodiscard]] bool is_consistent() const {
    const Index width = detail::EncodingTargets{classes_}.width();
    for (const auto& encoding : encodings_) {
      if (encoding && encoding->means.rows() != width) return false;
    }
    return !encodings_.empty();
  }

 private:
  static constexpr std::string_view caller_name = "TargetEncoderModel::transform";

  std::vector<std::optional<detail::LevelMeans>> encodings_;
  Labels classes_;  ///< Empty for a real response.
};

template <std::same_as<TargetEncoderModel> Model>
class RowEvaluator<Model> : public detail::BlockTransformEvaluator<Model> {
 public:
  using detail::BlockTransformEvaluator<Model>::BlockTransformEvaluator;
};

/// Replaces each level of a category, of which NaN is one, by the mean response of its training
/// rows, shrunk to the mean of all of them, the prior. An unseen level gets the prior. Two classes
/// give the fraction of the second. More give a column for each: the first at the category's index,
/// and the others last.
///
/// In a pipeline the next step is trained on cross-fitted values, so that no row's encoding depends
/// on its own response, on its group, or on rows of the same or a later time.
struct TargetEncoder {
  /// Empty means the categories of a Dataset, or all the columns of a matrix.
  ColumnSelection columns = {};

  /// The weight of the prior, in rows. Unset, it is estimated for each column by empirical Bayes.
  std::optional<double> smoothing = {};

  Index folds = 5;  ///< Of the cross-fitting.
  Seed seed = 0;

  /// Takes (X, y) or (X, y, weights), and then optionally a Run.
  template <class... Data>
  [[nodiscard]] auto fit(const Data&... data) const -> FitResult<TargetEncoder, Data...> {
    return fit_estimator(*this, data...);
  }

  bool operator==(const TargetEncoder&) const = default;
};

template <>
struct EstimatorTraits<TargetEncoder> : ViewEstimatorTraits<Vector, Labels> {
  static constexpr std::string_view name = "TargetEncoder::fit";
  static constexpr Capabilities capabilities{
      .weights = true, .removed_offsets = true, .missing_values = true, .categories = true};

  static void validate_options(const TargetEncoder& options, const FitContext& context) {
    if (options.smoothing)
      detail::check_non_negative(context.caller_name, "smoothing", *options.smoothing);
    detail::check_at_least(context.caller_name, "folds", options.folds, 2);
  }

  template <class Y>
  static TargetEncoderModel fit(const TargetEncoder& options, const DatasetView<Y>& dataset,
                                const FitContext& /*context*/) {
    const SampleView& X = dataset.features;
    const detail::EncodingTargets targets = detail::make_encoding_targets(name, dataset.response);
    std::vector<std::optional<detail::LevelMeans>> encodings(X.cols());
    for (const Index j : detail::find_category_columns(name, options.columns, X))
      encodings[j] = detail::fit_level_means(name, X, j, targets, options.smoothing);
    return {std::move(encodings), targets.classes};
  }

  /// Only the effects are cross-fitted, and the prior is that of all the rows. A fold's own prior
  /// would reveal the mean response of the rows that it lacks, which a tree can exploit. The
  /// model's encodings are limited to the range that the next step is trained on.

  template <class Y>
    requires accepts_response<Y>
  static std::pair<TargetEncoderModel, Matrix> fit_transform(const TargetEncoder& options,
                                                             const DatasetView<Y>& dataset,
                                                             const FitContext& context) {
    const SampleView& X = dataset.features;
    const TargetEncoderModel model = fit_dataset(options, dataset, context);
    Matrix values = model.transform(X);
    const detail::EncodingTargets targets = detail::make_encoding_targets(name, dataset.response);
    std::vector<Split> splits;
    std::vector<std::optional<detail::LevelMeans>> limited(X.cols());
    model.for_each_encoding([&](Index j, const detail::LevelMeans& encoding,
                                detail::OutputIndices outputs) {
      if (splits.empty())
        splits = detail::make_encoding_splits(name, {options.folds, options.seed}, dataset);
      const auto write = [&](Index row, Index k, double effect) {
        values(row, outputs[k]) = encoding.means(k, encoding.levels.size()) + effect;
      };
      detail::cross_fit_effects(name, X, j, targets, options.smoothing, splits, write);
      limited[j] = encoding;
      for (Index k = 0; k < outputs.count; ++k)
        limited[j]->limit_to_range(k, {&values(0, outputs[k]), &values(0, outputs[k]) + X.rows()});
    });
    return {TargetEncoderModel(std::move(limited), targets.classes), std::move(values)};
  }

  static constexpr auto list_options(auto visit) {
    return visit("columns", &TargetEncoder::columns, "smoothing", &TargetEncoder::smoothing,
                 "folds", &TargetEncoder::folds, "seed", &TargetEncoder::seed);
  }
};

STATLEARN_PRECOMPILED_FIT(TargetEncoder, Vector);
STATLEARN_PRECOMPILED_FIT(TargetEncoder, Labels);
STATLEARN_PRECOMPILED(Matrix detail::transform_in_blocks(std::string_view,
                                                         const TargetEncoderModel&,
                                                         const SampleView&));

}  // namespace statlearn
