#pragma once

#include <utility>

#include <statlearn/core/field_constraints.hpp>
#include <statlearn/data/classes.hpp>
#include <statlearn/linear/detail/indicators.hpp>
#include <statlearn/linear/detail/linear_solver.hpp>
#include <statlearn/linear/linear_model.hpp>
#include <statlearn/protocol/out_of_fold.hpp>

namespace statlearn {

class IndicatorModel {
 public:
  IndicatorModel(Labels classes, MultiLinearModel regression)
      : classes_(std::move(classes)), regression_(std::move(regression)) {}

  [[nodiscard]] Labels predict(const Features auto& X) const {
    return detail::select_best_classes(classes_, scores(X));
  }

  /// The fitted indicators, a column per class. Each row sums to 1, but may leave [0, 1].
  [[nodiscard]] Matrix scores(const Features auto& X) const { return regression_.predict(X); }

  [[nodiscard]] const Labels& classes() const { return classes_; }
  [[nodiscard]] const MultiLinearModel& regression() const { return regression_; }

  static constexpr const char* saved_name = "IndicatorModel";
  static auto fields(auto visit) {
    return visit("classes", detail::require_increasing(&IndicatorModel::classes_), "regression",
                 &IndicatorModel::regression_);
  }
  [[nodiscard]] bool is_consistent() const { return classes_.size() == regression_.rss().size(); }

 private:
  Labels classes_;
  MultiLinearModel regression_;
};

template <std::same_as<IndicatorModel> Model>
class RowEvaluator<Model> {
 public:
  explicit RowEvaluator(const Model& model)
      : classes_(&model.classes()), regression_(model.regression()) {}

  [[nodiscard]] Index get_input_count() const { return regression_.get_input_count(); }

  [[nodiscard]] int predict(RowSpan row) {
    return detail::find_most_probable_class(*classes_, regression_.predict_responses(row));
  }

 private:
  const Labels* classes_;
  RowEvaluator<MultiLinearModel> regression_;
};

/// Least squares on a 0/1 indicator of each class; the class of the largest fit is predicted (ESL,
/// 2nd ed., section 4.2). With two classes this is the regression on 0/1, cut at 0.5.
struct IndicatorRegression {
  /// Takes (X, y) or (X, y, weights), and then optionally a Run.
  template <class... Data>
  [[nodiscard]] auto fit(const Data&... data) const -> FitResult<IndicatorRegression, Data...> {
    return fit_estimator(*this, data...);
  }
};

template <>
struct EstimatorTraits<IndicatorRegression> : ViewEstimatorTraits<Labels> {
  static constexpr std::string_view name = "IndicatorRegression::fit";
  static constexpr Capabilities capabilities{.weights = true, .shortcut = detail::any_task};

  template <class Y>
  static IndicatorModel fit(const IndicatorRegression& /*options*/, const DatasetView<Y>& dataset,
                            const FitContext& /*context*/) {
    const detail::ClassCoding coding = detail::encode_classes(dataset.response);
    const Matrix responses = detail::make_indicators(coding);
    return {coding.classes,
            MultiLinearModel(detail::fit_linear(
                {.caller_name = name}, {dataset.features, detail::make_view(responses)}, 0))};
  }

  // A class that a fold lacks gets the fit 0 there, so it is never predicted.
  template <class Y>
  static bool predict_out_of_fold(const Candidates<IndicatorRegression>& candidates,
                                  const CrossValidationTask<Y>& task, PredictionSink<Y>& sink) {
    std::vector<detail::Penalty> penalties;
    for (const auto& candidate : candidates) penalties.push_back({candidate.id, 0});
    return detail::try_indicator_shortcut(name, penalties, task, sink);
  }
};

STATLEARN_PRECOMPILED_ESTIMATOR(IndicatorRegression, Labels);

}  // namespace statlearn
