#pragma once

#include <optional>

#include <statlearn/core/field_constraints.hpp>
#include <statlearn/linear/detail/glm_setup.hpp>
#include <statlearn/linear/detail/left_out_step.hpp>
#include <statlearn/linear/detail/log_likelihood.hpp>
#include <statlearn/numerics/affine_evaluator.hpp>
#include <statlearn/protocol/out_of_fold.hpp>
#include <statlearn/protocol/prediction_batch.hpp>

namespace statlearn {

/// link(mean) = intercept + x slopes.
class GlmModel {
 public:
  GlmModel(detail::GlmFit fit, Link link, double log_likelihood, bool has_dispersion,
           std::optional<Family> family)
      : fit_(std::move(fit)),
        link_(link),
        log_likelihood_(log_likelihood),
        has_dispersion_(has_dispersion),
        family_(family) {}

  /// The mean response, which is in the range of the family; see predict_mean.
  [[nodiscard]] Vector predict(const Features auto& X) const {
    return detail::predict_glm_means(fit_.map, family_.value_or(Family::gaussian), link_,
                                     detail::make_view(X));
  }

  [[nodiscard]] Vector linear_predictor(const Features auto& X) const {
    return detail::evaluate<Vector>("GlmModel::linear_predictor", fit_.map, detail::make_view(X));
  }

  [[nodiscard]] double intercept() const { return detail::compute_intercept(fit_.map, 0); }

  /// An offset column has slope 1.
  [[nodiscard]] Vector slopes() const {
    return Eigen::Map<const Vector>(fit_.map.slopes.data(), fit_.map.slopes.size());
  }

  /// Whether the likelihood has no maximum. The fitted means of the training rows are then its
  /// limits.
  [[nodiscard]] bool separated() const { return fit_.separated; }

  [[nodiscard]] double deviance() const { return fit_.deviance; }
  [[nodiscard]] double log_likelihood() const { return log_likelihood_; }
  [[nodiscard]] double degrees_of_freedom() const { return fit_.degrees_of_freedom; }

  /// For AIC: the degrees of freedom, and one more for an unknown dispersion.
  [[nodiscard]] double parameter_count() const {
    return fit_.degrees_of_freedom + (has_dispersion_ ? 1 : 0);
  }

  static constexpr const char* saved_name = "GlmModel";
  static auto fields(auto visit) {
    return visit("fit", &GlmModel::fit_, "link",
                 detail::require_at_most(&GlmModel::link_, Link::sqrt), "log_likelihood",
                 &GlmModel::log_likelihood_, "has_dispersion", &GlmModel::has_dispersion_, "family",
                 detail::require_at_most(&GlmModel::family_, Family::gamma));
  }
  [[nodiscard]] bool is_consistent() const { return fit_.map.level.size() == 1; }

 private:
  friend class RowEvaluator<GlmModel>;

  detail::GlmFit fit_;
  Link link_;
  double log_likelihood_;
  bool has_dispersion_;
  std::optional<Family> family_;  ///< Older files lack it, so their means are not limited.
};

template <std::same_as<GlmModel> Model>
class RowEvaluator<Model> {
 public:
  explicit RowEvaluator(const Model& model)
      : model_(&model), linear_predictor_(caller_name, model.fit_.map) {}

  [[nodiscard]] Index get_input_count() const { return linear_predictor_.get_input_count(); }

  [[nodiscard]] double predict(RowSpan row) const {
    return detail::predict_mean(caller_name, model_->family_.value_or(Family::gaussian),
                                model_->link_, linear_predictor_.predict(row), 0);
  }

 private:
  static constexpr std::string_view caller_name = "GlmModel::predict";

  const Model* model_;
  detail::SingleOutputEvaluator<> linear_predictor_;
};

/// A generalised linear model: minimises deviance / 2 + lambda |b|^2 / 2.
struct Glm {
  /// A binomial response is a proportion from 0 to 1, weighted by its trials.
  Family family = Family::gaussian;
  Link link = Link::automatic;
  double lambda = 0;
  bool intercept = true;

  /// A column of X whose slope is fixed at 1, such as log exposure. As a column it is subset with
  /// the rows in every fold, and used in every prediction.
  std::optional<Index> offset_column = {};

  /// Takes (X, y) or (X, y, weights), and then optionally a Run.
  template <class... Data>
  [[nodiscard]] auto fit(const Data&... data) const -> FitResult<Glm, Data...> {
    return fit_estimator(*this, data...);
  }
};

template <>
struct EstimatorTraits<Glm> : ViewEstimatorTraits<Vector> {
  static constexpr std::string_view name = "Glm::fit";
  static constexpr Capabilities capabilities{.weights = true, .distributed_rows = true};

  static void validate_options(const Glm& glm, const FitContext& context) {
    detail::check_non_negative(context.caller_name, "lambda", glm.lambda);
  }

  template <class Y>
  static GlmModel fit(const Glm& glm, const DatasetView<Y>& dataset, const FitContext& context) {
    const auto likelihood = detail::make_glm_likelihood(
        name, glm.family, glm.link, glm.offset_column, dataset, context.communicator);
    const detail::GlmFit fit = detail::fit_glm_with_offset(
        {name, glm.intercept, glm.lambda}, glm.offset_column, dataset.features, likelihood);
    return {fit, likelihood.link, detail::compute_log_likelihood(likelihood, fit.deviance),
            likelihood.has_dispersion(), glm.family};
  }

  template <class Y>
  static detail::Predictions<Y> approximate_left_out(const Glm& glm, const DatasetView<Y>& dataset,
                                                     const FitContext& context) {
    const SampleView& X = dataset.features;
    const auto likelihood =
        detail::make_glm_likelihood(name, glm.family, glm.link, glm.offset_column, dataset);
    const detail::GlmFit fit = detail::fit_glm_with_offset({name, glm.intercept, glm.lambda},
                                                           glm.offset_column, X, likelihood);
    detail::check_interior_maximum(name, fit);
    const detail::ColumnSubset columns(X, detail::list_free_columns(X.cols(), glm.offset_column));
    detail::Predictions<Y> result{
        detail::compute_left_out_step({context.caller_name, glm.intercept, glm.lambda}, columns,
                                      likelihood, detail::evaluate<Matrix>(name, fit.map, X))};
    detail::convert_to_means(name, glm.family, likelihood.link, X, result.values);
    return result;
  }

  static constexpr auto list_options(auto visit) {
    return visit("family", &Glm::family, "link", &Glm::link, "lambda", &Glm::lambda, "intercept",
                 &Glm::intercept, "offset_column", &Glm::offset_column);
  }
};

STATLEARN_PRECOMPILED_ESTIMATOR(Glm, Vector);

}  // namespace statlearn
