#pragma once

#include <statlearn/assess/splitters.hpp>
#include <statlearn/compose/detail/calibration_fit.hpp>
#include <statlearn/core/field_constraints.hpp>
#include <statlearn/core/floating_point.hpp>
#include <statlearn/numerics/affine_evaluator.hpp>

namespace statlearn {

template <class C>
class CalibratedModel {
  using Model = ModelOf<C, Labels>;

 public:
  CalibratedModel(Model model, Matrix lines) : model_(std::move(model)), lines_(std::move(lines)) {}

  /// The most probable class, which may not be the classifier's own choice.
  [[nodiscard]] Labels predict(const Features auto& X) const {
    return detail::find_most_probable(classes(), probabilities(X));
  }

  /// Each class's logistic curve of its score, scaled so that they add up to 1.
  [[nodiscard]] Matrix probabilities(const Features auto& X) const {
    return detail::apply_platt_lines(
        lines_, detail::compute_class_scores(model_, detail::to_model_input<C>(X)));
  }

  [[nodiscard]] Labels classes() const { return model_.classes(); }
  [[nodiscard]] const Model& classifier() const { return model_; }

  static constexpr const char* saved_name = "CalibratedModel";
  static auto fields(auto visit) {
    return visit("classifier", &CalibratedModel::model_, "lines",
                 detail::require_not_nan(&CalibratedModel::lines_));
  }
  [[nodiscard]] bool is_consistent() const {
    for (Index k = 0; lines_.rows() == 4 && k < lines_.cols(); ++k) {
      if (!detail::all_finite(&lines_(0, k), 2) || lines_(2, k) == detail::infinity ||
          lines_(3, k) == -detail::infinity)
        return false;
    }
    return lines_.rows() == 4 && lines_.cols() == classes().size();
  }

 private:
  friend class RowEvaluator<CalibratedModel>;

  Model model_;

  /// For each class: an intercept, a slope, and the range of scores over which they hold.
  Matrix lines_;
};

template <class C>
class RowEvaluator<CalibratedModel<C>> {
  using Inner = ModelOf<C, Labels>;

 public:
  explicit RowEvaluator(const CalibratedModel<C>& model)
      : classifier_(model.classifier()),
        uses_probabilities_(!detail::has_decision_values(model.classifier())),
        lines_(&model.lines_),
        classes_(model.classes()),
        scores_(1, classes_.size()),
        probabilities_(classes_.size()) {}

  [[nodiscard]] Index get_input_count() const { return classifier_.get_input_count(); }

  [[nodiscard]] int predict(RowSpan row) {
    return detail::find_most_probable_class(classes_, compute_probabilities(row));
  }

  [[nodiscard]] RowSpan compute_probabilities(RowSpan row) {
    RowSpan values;
    if constexpr (detail::GivesDecisionValues<Inner>) {
      if (!uses_probabilities_) values = classifier_.compute_decision_values(row);
    }
    if constexpr (detail::GivesProbabilities<Inner>) {
      if (uses_probabilities_) values = classifier_.compute_probabilities(row);
    }
    detail::convert_to_class_scores({values.data(), 1, std::ssize(values)}, uses_probabilities_,
                                    scores_);
    detail::apply_platt_lines(*lines_, scores_, probabilities_);
    return probabilities_.gather();
  }

 private:
  RowEvaluator<Inner> classifier_;
  bool uses_probabilities_;
  const Matrix* lines_;
  Labels classes_;
  Matrix scores_;
  detail::RowBlock probabilities_;
};

/// A classifier fitted on all the rows, with probabilities learned from its held-out scores.
template <class C, class S>
struct Calibrated {
  C classifier;
  S splitter;

  /// Takes (X, y) or (X, y, weights), and then optionally a Run.
  template <class... Data>
  [[nodiscard]] auto fit(const Data&... data) const -> FitResult<Calibrated, Data...> {
    return fit_estimator(*this, data...);
  }
};

template <class C, class S>
struct EstimatorTraits<Calibrated<C, S>> : ViewEstimatorTraits<Labels> {
  static constexpr std::string_view name = "calibrated";
  static constexpr Capabilities capabilities{.weights = detail::capabilities_of<C>.weights};

  static void visit_children(auto& wrapper, auto visitor) {
    visitor(wrapper.splitter);
    visitor(wrapper.classifier);
  }

  static auto map_estimators(const Calibrated<C, S>& wrapper, auto map) {
    return calibrated(map(wrapper.classifier), wrapper.splitter);
  }

  static CalibratedModel<C> fit(const Calibrated<C, S>& wrapper, const DatasetView<Labels>& dataset,
                                const FitContext& context) {
    const detail::MaterializedDataset<C, Labels> input(dataset);
    auto model = fit_dataset<C, Labels>(wrapper.classifier, input, context);
    Matrix lines = detail::fit_calibration_lines(wrapper.classifier, wrapper.splitter, model,
                                                 dataset, context);
    return {std::move(model), std::move(lines)};
  }

  static std::string format_with(const Calibrated<C, S>& wrapper, auto format) {
    const std::string splitter = format(wrapper.splitter);
    const bool is_default = splitter == format(detail::default_calibration_splitter);
    return detail::join(
        {"calibrated(", format(wrapper.classifier), is_default ? "" : ", " + splitter, ")"});
  }
};

/// Gives probabilities to a classifier whose model has classes() and decision_values(X), or
/// corrects those that it has.
template <Classifier C, class S = StratifiedKFold>
[[nodiscard]] Calibrated<C, S> calibrated(
    C classifier, S splitter = {.folds = detail::default_calibration_splitter.folds}) {
  using Model = ModelOf<C, Labels>;
  static_assert(
      detail::GivesDecisionValues<Model> || detail::GivesProbabilities<Model>,
      "to be calibrated, a model needs classes(), and decision_values(X) or probabilities(X)");
  static_assert(Splitter<S>, "the splitter needs a const member split(y)");
  return {std::move(classifier), std::move(splitter)};
}

}  // namespace statlearn
