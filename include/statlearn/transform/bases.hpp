#pragma once

#include <statlearn/protocol/out_of_fold.hpp>
#include <statlearn/transform/detail/basis_fit.hpp>
#include <statlearn/transform/detail/block_transform.hpp>
#include <statlearn/transform/detail/column_lookup.hpp>

// Steps that replace columns by piecewise polynomials. Other columns pass through, all in their
// order, and there is no constant column. Knots that coincide, or lie outside the training range,
// are dropped with their columns.

namespace statlearn {

class BasisModel {
 public:
  explicit BasisModel(std::vector<detail::SplineBasis> bases) : bases_(std::move(bases)) {}

  [[nodiscard]] Matrix transform(const Features auto& X) const {
    return detail::transform_in_blocks(caller_name, *this, detail::make_view(X));
  }

  [[nodiscard]] Index get_input_count() const { return std::ssize(bases_); }

  [[nodiscard]] Index get_output_count() const {
    Index count = 0;
    for (const detail::SplineBasis& basis : bases_) count += basis.size();
    return count;
  }

  void transform_block(const SampleView& X, const detail::Block& out) const {
    for (Index j = 0, first = 0; j < X.cols(); first += bases_[j++].size()) {
      detail::copy_column(X, j, out.col(first));
      bases_[j].expand(out.columns(first, bases_[j].size()));
    }
    detail::check_output(caller_name, X, out);
  }

  /// The columns made from x are "spline(x)1", "spline(x)2" and so on, or "step(x)1" and so on.
  [[nodiscard]] Columns describe_columns(std::span<const ColumnMetadata> input) const {
    detail::check_metadata_count(input, get_input_count());
    Columns columns;
    for (Index j = 0; j < get_input_count(); ++j) {
      const detail::SplineBasis& basis = bases_[j];
      if (basis.knots.size() == 0) columns.push_back(input[j]);
      for (Index k = 1; basis.knots.size() > 0 && k <= basis.size(); ++k) {
        columns.push_back({detail::join(
            {basis.degree > 0 ? "spline(" : "step(", detail::get_column_name(input, j), ")", k})});
      }
    }
    return columns;
  }

  /// Those inside the range of a column of X.
  [[nodiscard]] Vector knots(Index column) const {
    detail::check_column("BasisModel::knots", column, std::ssize(bases_));
    return bases_[column].get_inner_knots();
  }

  /// SampleView::removed_offsets for its output on X.
  [[nodiscard]] Vector removed_offsets(const SampleView& X) const {
    std::vector<double> offsets;
    for (Index j = 0; j < X.cols(); ++j)
      offsets.insert(offsets.end(), bases_[j].size(),
                     bases_[j].get_rounding_magnitude(X.removed_offset(j)));
    return Eigen::Map<const Vector>(offsets.data(), std::ssize(offsets));
  }

  static constexpr const char* saved_name = "BasisModel";
  static auto fields(auto visit) { return visit("bases", &BasisModel::bases_); }
  [[nodiscard]] bool is_consistent() const { return !bases_.empty(); }

 private:
  static constexpr std::string_view caller_name = "BasisModel::transform";

  std::vector<detail::SplineBasis> bases_;
};

template <std::same_as<BasisModel> Model>
class RowEvaluator<Model> : public detail::BlockTransformEvaluator<Model> {
 public:
  using detail::BlockTransformEvaluator<Model>::BlockTransformEvaluator;
};

/// Cubic splines that are linear beyond the training range (ESL, 2nd ed., section 5.2.1). They span
/// what R's ns does.
struct NaturalSpline {
  /// The number of columns made from each, with one knot fewer at its quantiles.
  Index degrees_of_freedom = 4;
  std::vector<double> knots = {};   ///< If given, these replace the quantiles.
  std::vector<Index> columns = {};  ///< Those to expand. Empty means all.

  /// Takes (X), (X, y) or (X, y, weights), and then optionally a Run.
  template <class... Data>
  [[nodiscard]] auto fit(const Data&... data) const -> FitResult<NaturalSpline, Data...> {
    return fit_estimator(*this, data...);
  }

  bool operator==(const NaturalSpline&) const = default;
};

template <>
struct EstimatorTraits<NaturalSpline> : ViewEstimatorTraits<NoResponse> {
  static constexpr std::string_view name = "NaturalSpline::fit";
  static constexpr Capabilities capabilities{.weights = true, .removed_offsets = true};

  static void validate_options(const NaturalSpline& options, const FitContext& context) {
    detail::check_at_least(context.caller_name, "degrees_of_freedom", options.degrees_of_freedom,
                           1);
  }

  template <class Y>
  static BasisModel fit(const NaturalSpline& options, const DatasetView<Y>& dataset,
                        const FitContext& /*context*/) {
    return BasisModel(detail::fit_bases(name, dataset.features,
                                        {3, true, options.degrees_of_freedom - 1, options.knots},
                                        options.columns));
  }

  static constexpr auto list_options(auto visit) {
    return visit("degrees_of_freedom", &NaturalSpline::degrees_of_freedom, "knots",
                 &NaturalSpline::knots, "columns", &NaturalSpline::columns);
  }
};

/// The B-splines of R's bs. Beyond the training range the outer polynomials are extrapolated.
struct BSpline {
  /// The number of columns made from each, with `degree` knots fewer at its quantiles.
  Index degrees_of_freedom = 6;
  std::vector<double> knots = {};   ///< If given, these replace the quantiles.
  std::vector<Index> columns = {};  ///< Those to expand. Empty means all.
  Index degree = 3;

  /// Takes (X), (X, y) or (X, y, weights), and then optionally a Run.
  template <class... Data>
  [[nodiscard]] auto fit(const Data&... data) const -> FitResult<BSpline, Data...> {
    return fit_estimator(*this, data...);
  }

  bool operator==(const BSpline&) const = default;
};

template <>
struct EstimatorTraits<BSpline> : ViewEstimatorTraits<NoResponse> {
  static constexpr std::string_view name = "BSpline::fit";
  static constexpr Capabilities capabilities{.weights = true, .removed_offsets = true};

  static void validate_options(const BSpline& options, const FitContext& context) {
    if (options.degree < 1 || options.degree > detail::SplineBasis::max_degree) {
      detail::fail<InvalidInput>({context.caller_name, ": degree must be from 1 to ",
                                  detail::SplineBasis::max_degree, ", got ", options.degree});
    }
    if (!options.knots.empty()) return;
    detail::check_at_least(context.caller_name, "degrees_of_freedom", options.degrees_of_freedom,
                           options.degree);
  }

  template <class Y>
  static BasisModel fit(const BSpline& options, const DatasetView<Y>& dataset,
                        const FitContext& /*context*/) {
    return BasisModel(detail::fit_bases(
        name, dataset.features,
        {options.degree, false, options.degrees_of_freedom - options.degree, options.knots},
        options.columns));
  }

  static constexpr auto list_options(auto visit) {
    return visit("degrees_of_freedom", &BSpline::degrees_of_freedom, "knots", &BSpline::knots,
                 "columns", &BSpline::columns, "degree", &BSpline::degree);
  }
};

/// A 0/1 column for each interval but the first. An interval includes its lower end.
struct StepFunction {
  Index steps = 4;                  ///< The number of intervals, cut at quantiles.
  std::vector<double> knots = {};   ///< If given, the cuts.
  std::vector<Index> columns = {};  ///< Those to expand. Empty means all.

  /// Takes (X), (X, y) or (X, y, weights), and then optionally a Run.
  template <class... Data>
  [[nodiscard]] auto fit(const Data&... data) const -> FitResult<StepFunction, Data...> {
    return fit_estimator(*this, data...);
  }

  bool operator==(const StepFunction&) const = default;
};

template <>
struct EstimatorTraits<StepFunction> : ViewEstimatorTraits<NoResponse> {
  static constexpr std::string_view name = "StepFunction::fit";
  static constexpr Capabilities capabilities{.weights = true, .removed_offsets = true};

  static void validate_options(const StepFunction& options, const FitContext& context) {
    detail::check_at_least(context.caller_name, "steps", options.steps, 2);
  }

  template <class Y>
  static BasisModel fit(const StepFunction& options, const DatasetView<Y>& dataset,
                        const FitContext& /*context*/) {
    return BasisModel(detail::fit_bases(
        name, dataset.features, {0, false, options.steps - 1, options.knots}, options.columns));
  }

  static constexpr auto list_options(auto visit) {
    return visit("steps", &StepFunction::steps, "knots", &StepFunction::knots, "columns",
                 &StepFunction::columns);
  }
};

STATLEARN_PRECOMPILED_FIT(NaturalSpline, NoResponse);
STATLEARN_PRECOMPILED_FIT(BSpline, NoResponse);
STATLEARN_PRECOMPILED_FIT(StepFunction, NoResponse);
STATLEARN_PRECOMPILED(Matrix detail::transform_in_blocks(std::string_view, const BasisModel&,
                                                         const SampleView&));

}  // namespace statlearn
