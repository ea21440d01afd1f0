#pragma once

#include <optional>
#include <utility>
#include <vector>

#include <statlearn/numerics/quantiles.hpp>
#include <statlearn/transform/detail/block_transform.hpp>
#include <statlearn/transform/detail/column_lookup.hpp>

// Steps that replace each chosen column by a function of it, a Curve, and pass NaN through.

namespace statlearn::detail {

/// An entry for each column, which is empty if that passes through.
template <class Curve>
using Curves = std::vector<std::optional<Curve>>;

/// A Curve has operator()(x); get_rounding_magnitude(removed offset of x); and the static members
/// model_name and caller_name.
template <class Curve>
class CurvesModel {
 public:
  explicit CurvesModel(Curves<Curve> curves) : curves_(std::move(curves)) {}

  [[nodiscard]] Matrix transform(const Features auto& X) const {
    return transform_in_blocks(Curve::caller_name, *this, make_view(X));
  }

  /// Each column's lambda. One that passes through has 1.
  [[nodiscard]] Vector lambdas() const
    requires requires(const Curve& curve) { curve.lambda; }
  {
    Vector result(get_input_count());
    for (Index j = 0; j < result.size(); ++j) {
      const std::optional<Curve>& curve = curves_[j];
      result[j] = curve ? curve->lambda : 1;
    }
    return result;
  }

  [[nodiscard]] Index get_input_count() const { return std::ssize(curves_); }
  [[nodiscard]] Index get_output_count() const { return std::ssize(curves_); }

  void transform_block(const SampleView& X, const Block& out) const {
    for (Index j = 0; j < out.cols; ++j) {
      const std::optional<Curve>& curve = curves_[j];
      if (!curve) copy_column(X, j, out.col(j));
      for (Index i = 0; curve && i < out.rows; ++i) {
        const double x = get_value_or_nan(Curve::caller_name, X, i, j);
        out(i, j) = is_nan(x) ? x : (*curve)(x);
        if (is_nan(x) || is_finite(out(i, j))) continue;
        fail<FitError>({Curve::caller_name, ": the result overflows for ", x, " at row ",
                        X.source_row(i), ", column ", j});
      }
    }
  }

  [[nodiscard]] Columns describe_columns(std::span<const ColumnMetadata> input) const {
    check_metadata_count(input, get_input_count());
    return {input.begin(), input.end()};
  }

  /// SampleView::removed_offsets for its output on X.
  [[nodiscard]] Vector removed_offsets(const SampleView& X) const {
    Vector offsets(get_output_count());
    for (Index j = 0; j < offsets.size(); ++j) {
      const std::optional<Curve>& curve = curves_[j];
      offsets[j] = curve ? curve->get_rounding_magnitude(X.removed_offset(j)) : X.removed_offset(j);
    }
    return offsets;
  }

  static constexpr const char* saved_name = Curve::model_name;
  static auto fields(auto visit) { return visit("curves", &CurvesModel::curves_); }
  [[nodiscard]] bool is_consistent() const { return !curves_.empty(); }

 private:
  Curves<Curve> curves_;
};

/// Calls fit_curve(values, j) on the values other than NaN of each selected column j. An empty
/// selection means all but the categories and their indicators.
template <class Curve, class FitCurve>
CurvesModel<Curve> fit_curves(std::string_view caller_name, const ColumnSelection& selection,
                              const SampleView& X, const FitCurve& fit_curve) {
  std::vector<Index> columns = find_columns(caller_name, selection, X);
  check_numeric_columns(caller_name, columns, X, "remove it from columns");
  for (Index j = 0; selection.keys.empty() && j < X.cols(); ++j) {
    const bool is_indicator =
        X.column_metadata != nullptr && !X.column_metadata[j].source_category.empty();
    if (!X.is_category(j) && !is_indicator) columns.push_back(j);
  }
  Curves<Curve> curves(X.cols());
  for_each_range(std::ssize(columns), divide_up(4096, X.rows()), [&](Index first, Index count) {
    std::vector<WeightedValue> values;
    for (const Index j : Rows(columns).subspan(first, count)) {
      values.clear();
      for (Index i = 0; i < X.rows(); ++i) {
        const double value = get_value_or_nan(caller_name, X, i, j);
        if (!is_nan(value)) values.push_back({value, X.weight(i)});
      }
      curves[j] = fit_curve(std::span(values), j);
    }
  });
  return CurvesModel<Curve>(std::move(curves));
}

}  // namespace statlearn::detail

namespace statlearn {

template <class Curve>
class RowEvaluator<detail::CurvesModel<Curve>>
    : public detail::BlockTransformEvaluator<detail::CurvesModel<Curve>> {
 public:
  using detail::BlockTransformEvaluator<detail::CurvesModel<Curve>>::BlockTransformEvaluator;
};

}  // namespace statlearn
