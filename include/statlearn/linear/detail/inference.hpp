#pragma once

#include <statlearn/core/floating_point.hpp>
#include <statlearn/core/precompiled.hpp>
#include <statlearn/linear/detail/fit_statistics.hpp>
#include <statlearn/linear/detail/term_tests.hpp>

namespace statlearn::detail {

/// Fits a model and assembles its Summary.
template <class = void>
class Inference {
 public:
  Inference(const Specification& model, const SampleView& X, const SummaryOptions& options)
      : model_(&model),
        X_(X),
        options_(&options),
        terms_{find_estimable_columns(X, model.columns, model.intercept)},
        chosen_(X, terms_.columns),
        design_({.caller_name = "summary",
                 .intercept = model.intercept,
                 .max_condition =
                     model.likelihood.is_least_squares() && X.rows() * X.cols() <= 16384 ? 0 : 1e4},
                chosen_) {}

  Summary run() && {
    const Likelihood<>& likelihood = model_->likelihood;
    const auto m = static_cast<double>(likelihood.outputs);
    const double slopes = m * static_cast<double>(terms_.columns.size());
    const double parameters = slopes + (model_->intercept ? m : 0);
    result_.family = likelihood.family;
    result_.level = options_->level;
    result_.robust = is_robust(*options_);
    result_.weight_kind = resolve_weight_kind(*model_, *options_);
    result_.observations = model_->weight_totals.count_observations(result_.weight_kind);
    result_.residual_degrees_of_freedom = m * result_.observations - parameters;
    if (result_.residual_degrees_of_freedom <= 0 &&
        (likelihood.has_dispersion() || options_->covariance == Covariance::hc1)) {
      fail<FitError>({"summary: ", result_.observations,
                      " observations leave no degrees of freedom for the noise beside ", parameters,
                      " coefficients"});
    }
    fit();
    auto eta = evaluate<Matrix>("summary", result_.band_parts.predictor, X_);
    FitCovariance<> fit_covariance(
        design_, likelihood, eta, *options_,
        {terms_.separated, terms_.is_on_boundary, result_.weight_kind, result_.observations,
         result_.residual_degrees_of_freedom,
         likelihood.is_least_squares() ? std::optional(result_.deviance) : std::nullopt});
    record_nesting_evidence(std::move(eta), std::move(fit_covariance.row_scores));
    result_.dispersion = fit_covariance.dispersion;
    result_.test_freedom = fit_covariance.test_freedom;
    result_.leverages = std::move(fit_covariance.leverages);
    result_.cooks_distances = std::move(fit_covariance.cooks_distances);
    BandParts& parts = result_.band_parts;
    parts.link = likelihood.link;
    parts.design = expand_columns(design_.map(Matrix::Identity(design_.size(), design_.size())),
                                  terms_.columns, X_.cols());
    parts.covariance = std::move(fit_covariance.covariance);
    parts.unbounded_directions = fit_covariance.get_unbounded_directions();
    parts.units = std::move(fit_covariance.units);
    if (model_->shift != nullptr) {
      model_->shift->apply(parts.predictor);
      Shift{model_->shift->x}.apply(parts.design);
      terms_.intercepts[0] = compute_intercept(parts.predictor, 0);
    }
    test_terms(*model_, *options_, terms_, fit_covariance, result_);
    compute_variance_inflation();
    describe_fit(*model_, slopes, parameters, result_);
    test_all_slopes(*model_, *options_, slopes, result_);
    if (terms_.is_on_boundary)
      parts.unbounded_directions = Matrix(parts.units).asDiagonal();  // No band is bounded.
    return std::move(result_);
  }

 private:
  void fit() {
    const Likelihood<>& likelihood = model_->likelihood;
    const DesignMatrix<> empty_design({"summary", model_->intercept}, X_.middle_columns(0, 0));
    Affine map;
    if (likelihood.is_least_squares() && !terms_.columns.empty()) {
      Matrix y = likelihood.y;
      if (model_->offset_column) y -= likelihood.offsets;
      const LinearFit fit = fit_linear({"summary", model_->intercept}, {chosen_, make_view(y)}, 0);
      map = fit.map;
      terms_.intercepts = fit.intercepts;
      result_.deviance = fit.rss[0];
      result_.null_deviance = fit.total_squares[0];
    } else {
      const GlmFit fit = fit_glm("summary", design_, likelihood, 0);
      map = fit.map;
      terms_.intercepts.resize(likelihood.outputs);
      for (Index k = 0; k < likelihood.outputs; ++k)
        terms_.intercepts[k] = compute_intercept(map, k);
      terms_.separated = fit.separated;
      terms_.is_on_boundary = fit.is_on_boundary;
      result_.deviance = fit.deviance;
      result_.null_deviance = model_->intercept ? fit_null_deviance(empty_design)
                                                : compute_deviance_at_zero(empty_design);
    }
    result_.band_parts.predictor = expand_columns(map, terms_.columns, X_.cols());
    if (model_->offset_column) result_.band_parts.predictor.slopes(*model_->offset_column, 0) = 1;
  }

  /// Infinite if no intercept alone gives valid means, which is no error for the rest of the
  /// summary.
  [[nodiscard]] double fit_null_deviance(const DesignMatrix<>& empty_design) const {
    try {
      return maximize_likelihood("summary", NewtonProblem<>{empty_design, model_->likelihood})
          .deviance;
    } catch (const FitError&) {
      return infinity;
    }
  }

  void record_nesting_evidence(Matrix eta, Matrix scores) {
    const Likelihood<>& likelihood = model_->likelihood;
    NestingEvidence& evidence = result_.nesting_evidence;
    Vector weights(likelihood.y.size());
    for (Index i = 0; i < weights.size(); ++i) weights[i] = likelihood.weight(i);
    const double mean = likelihood.null_model.means[0];
    double squares = 0;
    for (Index i = 0; i < weights.size(); ++i)
      squares += weights[i] * square(likelihood.y[i] - mean);
    evidence.weight_sum = likelihood.null_model.weight_sum;
    evidence.response_mean = mean + (model_->shift != nullptr ? model_->shift->y : 0);
    evidence.response_deviation = std::sqrt(squares / evidence.weight_sum);
    evidence.response = likelihood.y;
    evidence.weights = std::move(weights);
    evidence.predictors = std::move(eta);
    if (!terms_.is_on_boundary) evidence.scores = std::move(scores);
  }

  [[nodiscard]] double compute_deviance_at_zero(const DesignMatrix<>& empty_design) const {
    const auto rows = [&](const LikelihoodBlock& block) {
      return model_->likelihood(block, Curvature::observed);
    };
    const double deviance =
        empty_design.pass(Matrix::Zero(1, model_->likelihood.outputs), {.gradient = false}, rows)
            .totals.sums[deviance_sum];
    return is_nan(deviance) ? infinity : deviance;
  }

  void compute_variance_inflation() {
    result_.variance_inflation.setConstant(X_.cols(), infinity);
    if (model_->offset_column) result_.variance_inflation[*model_->offset_column] = 1;
    with_solver({"summary", model_->intercept}, {chosen_}, [&](auto& solver) {
      const Matrix root = solver.root(0, well_conditioned).B;
      for (Index c = 0; c < std::ssize(terms_.columns); ++c) {
        result_.variance_inflation[terms_.columns[c]] =
            (root.row(c) * solver.scale().length[c]).squaredNorm();
      }
    });
  }

  const Specification* model_;
  SampleView X_;
  const SummaryOptions* options_;
  FittedTerms terms_;
  ColumnSubset chosen_;
  DesignMatrix<> design_;
  Summary result_;
};

template <class = void>
Summary run_inference(const Specification& model, const SampleView& X,
                      const SummaryOptions& options) {
  return Inference<>(model, X, options).run();
}

STATLEARN_PRECOMPILED(Summary run_inference<>(const Specification&, const SampleView&,
                                              const SummaryOptions&));

}  // namespace statlearn::detail
