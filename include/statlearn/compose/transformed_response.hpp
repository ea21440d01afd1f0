#pragma once

#include <utility>

#include <statlearn/compose/detail/inner_predictions.hpp>
#include <statlearn/compose/detail/smearing.hpp>
#include <statlearn/protocol/row_evaluator.hpp>

namespace statlearn {

template <class E, class Model>
class TransformedResponseModel {
 public:
  TransformedResponseModel(Model model, detail::Smearing smearing)
      : model_(std::move(model)), smearing_(std::move(smearing)) {}

  /// The estimated mean of y, on its own scale.
  [[nodiscard]] Vector predict(const Features auto& X) const {
    Vector values = model_.predict(detail::to_model_input<E>(X)).template cast<double>();
    detail::check_count("predict", values.size(), detail::get_row_count(X));
    detail::for_each_range(values.size(), 16384, [&](Index first, Index count) {
      for (Index i = first; i < first + count; ++i)
        values[i] = smearing_.compute_mean(values[i], detail::get_source_row(X, i));
    });
    return values;
  }

  /// The model of the transformed response.
  [[nodiscard]] const Model& regressor() const { return model_; }

  [[nodiscard]] const detail::Smearing& get_smearing() const { return smearing_; }

  static constexpr const char* saved_name = "TransformedResponseModel";
  static auto fields(auto visit) {
    return visit("regressor", &TransformedResponseModel::model_, "smearing",
                 &TransformedResponseModel::smearing_);
  }

 private:
  Model model_;
  detail::Smearing smearing_;
};

template <class E, class Model>
class RowEvaluator<TransformedResponseModel<E, Model>> {
 public:
  explicit RowEvaluator(const TransformedResponseModel<E, Model>& model)
      : regressor_(model.regressor()), smearing_(&model.get_smearing()) {}

  [[nodiscard]] Index get_input_count() const { return regressor_.get_input_count(); }

  [[nodiscard]] double predict(RowSpan row) {
    return smearing_->compute_mean(regressor_.predict(row), 0);
  }

 private:
  RowEvaluator<Model> regressor_;
  const detail::Smearing* smearing_;
};

struct TransformedResponseOptions {
  ResponseTransform transform = ResponseTransform::log;

  /// For box_cox. It must be >= 0: a negative power has an unbounded inverse, and so no mean.
  double lambda = 0;

  Index folds = 5;  ///< For the held-out residuals.
  Seed seed = 0;

  bool operator==(const TransformedResponseOptions&) const = default;

  static constexpr auto list_options(auto visit) {
    return visit("transform", &TransformedResponseOptions::transform, "lambda",
                 &TransformedResponseOptions::lambda, "folds", &TransformedResponseOptions::folds,
                 "seed", &TransformedResponseOptions::seed);
  }
};

/// Fits a regressor to a transform of y, and predicts the mean of y itself. The plain inverse of a
/// prediction estimates a median, which for a skewed y is too low.
template <class E>
struct TransformedResponse {
  E regressor;
  TransformedResponseOptions options = {};

  /// Takes (X, y) or (X, y, weights), and then optionally a Run.
  template <class... Data>
  [[nodiscard]] auto fit(const Data&... data) const -> FitResult<TransformedResponse, Data...> {
    return fit_estimator(*this, data...);
  }
};

template <class E>
struct EstimatorTraits<TransformedResponse<E>> : ViewEstimatorTraits<Vector> {
  static constexpr std::string_view name = "transformed_response";
  static constexpr Capabilities capabilities{.weights = detail::capabilities_of<E>.weights};

  static void visit_children(auto& wrapper, auto visitor) { visitor(wrapper.regressor); }

  static auto map_estimators(const TransformedResponse<E>& wrapper, auto map) {
    return transformed_response(map(wrapper.regressor), wrapper.options);
  }

  static void validate_options(const TransformedResponse<E>& wrapper,
                               const FitContext& /*context*/) {
    const TransformedResponseOptions& options = wrapper.options;
    detail::check_non_negative(name, "lambda", options.lambda);
    detail::check_at_least(name, "folds", options.folds, 2);
    if (options.lambda != 0 && options.transform != ResponseTransform::box_cox) {
      detail::fail<InvalidInput>(
          {name, ": lambda must be 0 unless transform is box_cox, got ", options.lambda});
    }
  }

  static TransformedResponseModel<E, ModelOf<E, Vector>> fit(const TransformedResponse<E>& wrapper,
                                                             const DatasetView<Vector>& dataset,
                                                             const FitContext& context) {
    const auto& [regressor, options] = wrapper;
    const SampleView& X = dataset.features;
    SampleView weighted_rows = X;
    if (const double* weights = detail::find_fit_weights(regressor))
      weighted_rows.weights = weights;

    const detail::ResponseScale scale{options.transform, options.lambda};
    const Vector z = detail::transform_response(name, scale, weighted_rows, dataset.response);
    auto model = fit_dataset(regressor, DatasetView<Vector>{X, z, dataset.matrix}, context);
    const Candidates<E> candidates{{0, regressor}};
    Vector held_out = detail::predict_on_inner_folds({name, candidates, X, z},
                                                     {options.folds, options.seed}, context);
    return {std::move(model),
            detail::fit_smearing(name, scale, weighted_rows, z, std::move(held_out))};
  }

  static std::string format_with(const TransformedResponse<E>& wrapper, auto format) {
    return detail::join({"transformed_response(", format(wrapper.regressor),
                         format.format_last_argument(wrapper.options), ")"});
  }
};

template <Regressor E>
[[nodiscard]] TransformedResponse<E> transformed_response(E regressor,
                                                          TransformedResponseOptions options = {}) {
  return {std::move(regressor), options};
}

}  // namespace statlearn
