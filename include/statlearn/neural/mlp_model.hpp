#pragma once

#include <statlearn/core/field_constraints.hpp>
#include <statlearn/data/classes.hpp>
#include <statlearn/neural/detail/mlp_predict.hpp>
#include <statlearn/protocol/row_evaluator.hpp>

namespace statlearn {

/// The mean squared error, or the log loss, after each epoch.
struct LossCurves {
  Vector training = {};    ///< Over that epoch's batches, during the updates and with any dropout.
  Vector validation = {};  ///< Of the rows held out for early stopping, if there were any.
  Index kept = 0;          ///< The epoch whose weights the model has, counting from 1.

  static auto fields(auto visit) {
    return visit("training", &LossCurves::training, "validation", &LossCurves::validation, "kept",
                 detail::require_non_negative(&LossCurves::kept));
  }
};

/// The model of an MlpRegressor or an MlpClassifier. Y is Vector or Labels.
template <class Y>
class MlpModel {
 public:
  /// A regression predicts level + scale * output.
  MlpModel(detail::Rescaling rescaling, const std::vector<Matrix>& weights, Activation activation,
           Labels classes, double level, double scale, LossCurves history)
      : rescaling_(std::move(rescaling)),
        network_{{}, activation, std::same_as<Y, Labels>},
        classes_(std::move(classes)),
        level_(level),
        scale_(scale),
        history_(std::move(history)) {
    for (const Matrix& layer : weights) network_.weights.push_back(detail::to_padded_matrix(layer));
  }

  /// For classes, the most probable; of tied classes, the smallest.
  [[nodiscard]] Y predict(const Features auto& X) const {
    if constexpr (std::same_as<Y, Labels>) {
      return detail::find_most_probable(classes_, probabilities(X));
    } else {
      return detail::evaluate_network<Vector>("MlpRegressorModel::predict", get_view(),
                                              detail::make_view(X));
    }
  }

  /// A column for each of classes().
  [[nodiscard]] Matrix probabilities(const Features auto& X) const
    requires std::same_as<Y, Labels>
  {
    return detail::evaluate_network<Matrix>("MlpClassifierModel::probabilities", get_view(),
                                            detail::make_view(X));
  }

  [[nodiscard]] const Labels& classes() const
    requires std::same_as<Y, Labels>
  {
    return classes_;
  }

  [[nodiscard]] const LossCurves& history() const { return history_; }

  /// For each layer a row per unit: its weights, and last its bias. They act on standardised
  /// columns, and give a standardised response.
  [[nodiscard]] std::vector<Matrix> weights() const { return network_.copy_weights(); }

  static constexpr const char* saved_name =
      std::same_as<Y, Labels> ? "MlpClassifierModel" : "MlpRegressorModel";
  static auto fields(auto visit) {
    return visit("rescaling", &MlpModel::rescaling_, "weights",
                 detail::require_finite(&MlpModel::weights), "activation",
                 detail::require_at_most(&MlpModel::get_activation, Activation::tanh), "classes",
                 detail::require_increasing(&MlpModel::classes_), "level",
                 detail::require_finite(&MlpModel::level_), "scale",
                 detail::require_non_negative(&MlpModel::scale_), "history", &MlpModel::history_);
  }
  [[nodiscard]] bool is_consistent() const {
    Index units = rescaling_.columns();
    for (const detail::PaddedMatrix& layer : network_.weights) {
      if (layer.cols != std::exchange(units, layer.rows) + 1) return false;
    }
    return network_.layers() > 0 && units > 0 &&
           units == (std::same_as<Y, Labels> ? classes_.size() : 1);
  }

 private:
  friend class RowEvaluator<MlpModel>;

  [[nodiscard]] detail::NetworkView get_view() const {
    return {&network_, &rescaling_, level_, scale_};
  }
  [[nodiscard]] Activation get_activation() const { return network_.activation; }

  detail::Rescaling rescaling_;
  detail::Network network_;
  Labels classes_;
  double level_;
  double scale_;
  LossCurves history_;
};

template <class Y>
class RowEvaluator<MlpModel<Y>> {
 public:
  explicit RowEvaluator(const MlpModel<Y>& model)
      : model_(&model),
        workspace_(model.get_view(), 1),
        outputs_(model.get_view().get_output_count()) {}

  [[nodiscard]] Index get_input_count() const { return model_->rescaling_.columns(); }

  [[nodiscard]] typename Y::Scalar predict(RowSpan row) {
    if constexpr (std::same_as<Y, Labels>) {
      return detail::find_most_probable_class(model_->classes(), compute_probabilities(row));
    } else {
      return evaluate("MlpRegressorModel::predict", row)[0];
    }
  }

  [[nodiscard]] RowSpan compute_probabilities(RowSpan row)
    requires std::same_as<Y, Labels>
  {
    return evaluate("MlpClassifierModel::probabilities", row);
  }

 private:
  RowSpan evaluate(std::string_view caller_name, RowSpan row) {
    detail::evaluate_network_block(caller_name, model_->get_view(), detail::view_row(row), 0, 1,
                                   workspace_, outputs_.data());
    return outputs_;
  }

  const MlpModel<Y>* model_;
  detail::NetworkWorkspace<> workspace_;
  std::vector<double> outputs_;
};

using MlpRegressorModel = MlpModel<Vector>;
using MlpClassifierModel = MlpModel<Labels>;

}  // namespace statlearn
