#pragma once

#include <statlearn/core/field_constraints.hpp>
#include <statlearn/linear/detail/logistic_fit.hpp>
#include <statlearn/numerics/affine_evaluator.hpp>
#include <statlearn/protocol/out_of_fold.hpp>

namespace statlearn {

/// Log odds that are linear in x.
class LogisticModel {
 public:
  LogisticModel(Labels classes, detail::GlmFit fit)
      : classes_(std::move(classes)), fit_(std::move(fit)) {}

  /// The most probable class; of tied classes, the smallest.
  [[nodiscard]] Labels predict(const Features auto& X) const {
    return detail::predict_logistic_classes(fit_.map, classes_, detail::make_view(X));
  }

  /// A column for each of classes().
  [[nodiscard]] Matrix probabilities(const Features auto& X) const {
    return detail::predict_logistic_probabilities(fit_.map, classes_.size(), detail::make_view(X));
  }

  [[nodiscard]] const Labels& classes() const { return classes_; }

  /// p x (K - 1): for each class after the first, those of its log odds against the first.
  [[nodiscard]] const Matrix& slopes() const { return fit_.map.slopes; }

  /// For that column of slopes().
  [[nodiscard]] double intercept(Index column = 0) const {
    detail::check_column("LogisticModel::intercept", column, slopes().cols());
    return detail::compute_intercept(fit_.map, column);
  }

  /// Whether the likelihood has no maximum. The probabilities of the training rows are then its
  /// limits, and elsewhere they follow one separating direction of many.
  [[nodiscard]] bool separated() const { return fit_.separated; }

  [[nodiscard]] double deviance() const { return fit_.deviance; }
  [[nodiscard]] double log_likelihood() const { return -fit_.deviance / 2; }
  [[nodiscard]] double degrees_of_freedom() const { return fit_.degrees_of_freedom; }
  [[nodiscard]] double parameter_count() const { return fit_.degrees_of_freedom; }

  static constexpr const char* saved_name = "LogisticModel";
  static auto fields(auto visit) {
    return visit("classes", detail::require_increasing(&LogisticModel::classes_), "fit",
                 &LogisticModel::fit_);
  }
  [[nodiscard]] bool is_consistent() const {
    return classes_.size() > 0 && fit_.map.level.size() == std::max<Index>(classes_.size() - 1, 1);
  }

 private:
  friend class RowEvaluator<LogisticModel>;

  Labels classes_;
  detail::GlmFit fit_;
};

template <std::same_as<LogisticModel> Model>
class RowEvaluator<Model> {
 public:
  explicit RowEvaluator(const Model& model)
      : classes_(&model.classes()), log_odds_(model.fit_.map), probabilities_(classes_->size()) {}

  [[nodiscard]] Index get_input_count() const { return log_odds_.get_input_count(); }

  [[nodiscard]] int predict(RowSpan row) {
    return detail::find_most_probable_class(*classes_, compute_probabilities(row));
  }

  [[nodiscard]] RowSpan compute_probabilities(RowSpan row) {
    detail::compute_class_probabilities(log_odds_.apply(row), probabilities_);
    return probabilities_.gather_checked("LogisticModel::probabilities", row);
  }

 private:
  const Labels* classes_;
  detail::AffineEvaluator<> log_odds_;
  detail::RowBlock probabilities_;
};

/// Logistic regression, multinomial for more than two classes: minimises -log-likelihood + lambda
/// |b|^2 / 2 (ESL, 2nd ed., section 4.4). With more than two, b has slopes for every class, which
/// sum to zero.
struct Logistic {
  double lambda = 0;  ///< Finite and >= 0. The intercept is free, and the columns keep their units.
  bool intercept = true;

  /// Takes (X, y) or (X, y, weights), and then optionally a Run.
  template <class... Data>
  [[nodiscard]] auto fit(const Data&... data) const -> FitResult<Logistic, Data...> {
    return fit_estimator(*this, data...);
  }
};

template <>
struct EstimatorTraits<Logistic> : ViewEstimatorTraits<Labels> {
  static constexpr std::string_view name = "Logistic::fit";
  static constexpr Capabilities capabilities{.weights = true, .distributed_rows = true};

  static void validate_options(const Logistic& options, const FitContext& context) {
    detail::check_non_negative(context.caller_name, "lambda", options.lambda);
  }

  template <class Y>
  static LogisticModel fit(const Logistic& options, const DatasetView<Y>& dataset,
                           const FitContext& context) {
    detail::ClassCoding coding = detail::encode_classes(dataset.response);
    if (context.communicator != nullptr) coding = context.communicator->merge_classes(coding);
    const detail::DesignOptions design{.caller_name = context.caller_name,
                                       .intercept = options.intercept,
                                       .ridge = options.lambda,
                                       .communicator = context.communicator};
    return {coding.classes, detail::fit_logistic(design, dataset.features, coding)};
  }

  template <class Y>
  static detail::Predictions<Y> approximate_left_out(const Logistic& options,
                                                     const DatasetView<Y>& dataset,
                                                     const FitContext& context) {
    const SampleView& X = dataset.features;
    const detail::DesignOptions design{context.caller_name, options.intercept, options.lambda};
    const detail::ClassCoding coding = detail::encode_classes(dataset.response);
    const detail::GlmFit fit = detail::fit_logistic(design, X, coding);
    detail::check_interior_maximum(name, fit);
    return detail::make_class_predictions(
        coding.classes,
        detail::compute_left_out_step(design, X, detail::make_class_likelihood(coding, X),
                                      detail::evaluate<Matrix>(name, fit.map, X)));
  }

  static constexpr auto list_options(auto visit) {
    return visit("lambda", &Logistic::lambda, "intercept", &Logistic::intercept);
  }
};

STATLEARN_PRECOMPILED_ESTIMATOR(Logistic, Labels);

}  // namespace statlearn
