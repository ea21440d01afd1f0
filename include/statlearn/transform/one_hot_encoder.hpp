#pragma once

#include <optional>
#include <utility>
#include <vector>

#include <statlearn/protocol/out_of_fold.hpp>
#include <statlearn/transform/detail/block_transform.hpp>
#include <statlearn/transform/detail/column_lookup.hpp>
#include <statlearn/transform/detail/level_pooling.hpp>

namespace statlearn {

class OneHotModel {
 public:
  /// `indicators` has an entry for each input column, which is empty if that passes through.
  OneHotModel(std::vector<std::optional<detail::IndicatorSet>> indicators, bool keeps_indices)
      : indicators_(std::move(indicators)), keeps_indices_(keeps_indices) {}

  [[nodiscard]] Matrix transform(const Features auto& X) const {
    return detail::transform_in_blocks(caller_name, *this, detail::make_view(X));
  }

  [[nodiscard]] Index get_input_count() const { return std::ssize(indicators_); }

  [[nodiscard]] Index get_output_count() const {
    Index count = 0;
    for (const auto& indicators : indicators_) count += indicators ? indicators->size() : 1;
    return count;
  }

  void transform_block(const SampleView& X, const detail::Block& out) const {
    for_each_input([&](Index j, const OutputIndices& outputs) {
      const std::optional<detail::IndicatorSet>& indicators = indicators_[j];
      if (!indicators) return detail::copy_column(X, j, out.col(outputs[0]));
      for (Index k = 0; k < outputs.count; ++k) std::fill_n(out.col(outputs[k]), out.rows, 0.0);
      for (Index i = 0; i < out.rows; ++i) {
        const Index k = indicators->find(detail::get_value_or_nan(caller_name, X, i, j));
        if (k >= 0 && k < outputs.count) out(i, outputs[k]) = 1;
      }
    });
  }

  /// An indicator is named "column=level".
  [[nodiscard]] Columns describe_columns(std::span<const ColumnMetadata> input) const {
    detail::check_metadata_count(input, get_input_count());
    Columns columns(get_output_count());
    for_each_input([&](Index j, const OutputIndices& outputs) {
      const std::optional<detail::IndicatorSet>& indicators = indicators_[j];
      if (!indicators) columns[outputs[0]] = input[j];
      const std::string name = detail::get_column_name(input, j);
      for (Index k = 0; indicators && k < outputs.count; ++k) {
        columns[outputs[k]] = {.name = detail::join({name, "=", indicators->get_name(k, input[j])}),
                               .source_category = name};
      }
    });
    return columns;
  }

  /// SampleView::removed_offsets for its output on X.
  [[nodiscard]] Vector removed_offsets(const SampleView& X) const {
    Vector offsets(get_output_count());
    for_each_input([&](Index j, const OutputIndices& outputs) {
      for (Index k = 0; k < outputs.count; ++k)
        offsets[outputs[k]] = indicators_[j] ? 0 : X.removed_offset(j);
    });
    return offsets;
  }

  static constexpr const char* saved_name = "OneHotModel";
  static auto fields(auto visit) {
    return visit("indicators", &OneHotModel::indicators_, "keeps_indices",
                 &OneHotModel::keeps_indices_);
  }
  [[nodiscard]] bool is_consistent() const {
    for (const auto& indicators : indicators_) {
      if (keeps_indices_ && indicators && indicators->size() == 0) return false;
    }
    return !indicators_.empty();
  }

 private:
  static constexpr std::string_view caller_name = "OneHotModel::transform";

  using OutputIndices = detail::OutputIndices;

  template <class Visit>
  void for_each_input(const Visit& visit) const {
    Index next = keeps_indices_ ? get_input_count() : 0;
    for (Index j = 0; j < get_input_count(); ++j) {
      const std::optional<detail::IndicatorSet>& indicators = indicators_[j];
      const Index count = indicators ? indicators->size() : 1;
      visit(j,
            keeps_indices_ ? OutputIndices{j, next, count} : OutputIndices{next, next + 1, count});
      next += keeps_indices_ ? count - 1 : count;
    }
  }

  std::vector<std::optional<detail::IndicatorSet>> indicators_;
  bool keeps_indices_;
};

template <std::same_as<OneHotModel> Model>
class RowEvaluator<Model> : public detail::BlockTransformEvaluator<Model> {
 public:
  using detail::BlockTransformEvaluator<Model>::BlockTransformEvaluator;
};

/// Replaces each category by a 0/1 column for each of its levels in the training rows, of which NaN
/// is one. Rare levels share one "(infrequent)" indicator. An unseen level gets that too, or all
/// zeros if no level was pooled. Other columns pass through.
struct OneHotEncoder {
  /// Empty means the categories of a Dataset, or all the columns of a matrix.
  ColumnSelection columns = {};

  /// A level with less total weight is pooled. Unset, it is 2, and 3, 4 and 5 from 125, 625 and
  /// 3125 training rows, so that a small table keeps every level that is repeated.
  std::optional<double> min_count = {};

  Index max_levels = 100;    ///< Per column. All but the most frequent levels are pooled.
  bool drops_first = false;  ///< Omit each column's first indicator: R's treatment contrasts.

  /// Put each column's first indicator at its index and the others last, so that the indices in the
  /// options of later steps keep their meaning. Otherwise all its indicators are adjacent.
  bool keeps_indices = false;

  /// Takes (X), (X, y) or (X, y, weights), and then optionally a Run.
  template <class... Data>
  [[nodiscard]] auto fit(const Data&... data) const -> FitResult<OneHotEncoder, Data...> {
    return fit_estimator(*this, data...);
  }

  bool operator==(const OneHotEncoder&) const = default;
};

template <>
struct EstimatorTraits<OneHotEncoder> : ViewEstimatorTraits<NoResponse> {
  static constexpr std::string_view name = "OneHotEncoder::fit";
  static constexpr Capabilities capabilities{
      .weights = true, .removed_offsets = true, .missing_values = true, .categories = true};

  static void validate_options(const OneHotEncoder& options, const FitContext& /*context*/) {
    check_limits(options);
  }

  template <class Y>
  static OneHotModel fit(const OneHotEncoder& options, const DatasetView<Y>& dataset,
                         const FitContext& /*context*/) {
    const SampleView& X = dataset.features;
    std::vector<std::optional<detail::IndicatorSet>> indicators(X.cols());
    for (const Index j : detail::find_category_columns(name, options.columns, X)) {
      detail::IndicatorSet& fitted = indicators[j].emplace(
          detail::fit_indicators(name, X, j, {options.min_count, options.max_levels}));
      fitted.drops_first = options.drops_first && fitted.size() > (options.keeps_indices ? 1 : 0);
    }
    return {std::move(indicators), options.keeps_indices};
  }

  /// A fit to all the rows serves every fold whose training rows give the same indicators.
  static std::optional<detail::DeferredStep> defer_step(const OneHotEncoder& options,
                                                        const SampleView& X,
                                                        const SplitRange& splits,
                                                        PendingTransform earlier) {
    check_limits(options);
    const std::vector<Index> columns = detail::find_category_columns(name, options.columns, X);
    if (columns.empty())
      return detail::DeferredStep{.pending_transform = earlier, .is_identity = true};
    if (earlier != PendingTransform::none || splits.fold_of_row == nullptr) return std::nullopt;
    return detail::DeferredStep{
        .is_applied = true,
        .inexact_splits = detail::find_unstable_splits(
            name, X, columns, {options.min_count, options.max_levels}, splits)};
  }

  static constexpr auto list_options(auto visit) {
    return visit("columns", &OneHotEncoder::columns, "min_count", &OneHotEncoder::min_count,
                 "max_levels", &OneHotEncoder::max_levels, "drops_first",
                 &OneHotEncoder::drops_first, "keeps_indices", &OneHotEncoder::keeps_indices);
  }

 private:
  static void check_limits(const OneHotEncoder& options) {
    if (options.min_count) detail::check_non_negative(name, "min_count", *options.min_count);
    detail::check_at_least(name, "max_levels", options.max_levels, 1);
  }
};

STATLEARN_PRECOMPILED_FIT(OneHotEncoder, NoResponse);
STATLEARN_PRECOMPILED(Matrix detail::transform_in_blocks(std::string_view, const OneHotModel&,
                                                         const SampleView&));

}  // namespace statlearn
