#pragma once

#include <statlearn/compose/detail/erased_model.hpp>

namespace statlearn {

/// Any model whose output has the type Y: Vector or Labels for predict, or Matrix for transform.
/// Copies share it. A member that the held model lacks throws InvalidInput.
template <class Y>
class AnyModel : public detail::ErasedFields {
  static constexpr bool is_classifier = std::same_as<Y, Labels>;
  static constexpr bool is_transformer = std::same_as<Y, Matrix>;

 public:
  template <class M>
    requires(!std::derived_from<M, detail::ErasedFields> &&
             (is_transformer ? detail::Transforms<M> : detail::Predicts<M, Y>))
  AnyModel(M model) : model_(detail::erase_model<Matrix>([&] { return std::move(model); })) {}

  explicit AnyModel(std::shared_ptr<const detail::ErasedModel> model) : model_(std::move(model)) {}

  [[nodiscard]] Y predict(const Features auto& X) const
    requires(!is_transformer)
  {
    if constexpr (is_classifier) {
      return model_->predict_labels(detail::make_view(X));
    } else {
      return model_->predict_values(detail::make_view(X));
    }
  }

  [[nodiscard]] bool has_probabilities() const {
    return is_classifier && model_->get_members().probabilities;
  }
  [[nodiscard]] bool has_decision_values() const {
    return is_classifier && model_->get_members().decision_values;
  }

  [[nodiscard]] Labels classes() const
    requires is_classifier
  {
    return model_->get_classes();
  }

  [[nodiscard]] Matrix probabilities(const Features auto& X) const
    requires is_classifier
  {
    return model_->compute_probabilities(detail::make_view(X));
  }

  [[nodiscard]] Matrix decision_values(const Features auto& X) const
    requires is_classifier
  {
    return model_->compute_decision_values(detail::make_view(X));
  }

  /// Those of a conformal regressor.
  [[nodiscard]] PredictionIntervals intervals(const Features auto& X, double level = 0.95) const
    requires std::same_as<Y, Vector>
  {
    return model_->compute_intervals(detail::make_view(X), level);
  }

  /// Those of a conformal classifier.
  [[nodiscard]] PredictionSets sets(const Features auto& X, double level = 0.95) const
    requires is_classifier
  {
    return model_->compute_sets(detail::make_view(X), level);
  }

  [[nodiscard]] Matrix transform(const Features auto& X) const
    requires is_transformer
  {
    return model_->transform(detail::make_view(X));
  }

  /// The columns that the last step of a pipeline gets. For any other model they are X.
  [[nodiscard]] Matrix last_input(const Features auto& X) const {
    return model_->compute_last_input(detail::make_view(X));
  }

  /// The held model if its type is M, and otherwise null.
  template <class M>
  [[nodiscard]] const M* get_if() const {
    return static_cast<const M*>(model_->get_if(typeid(M)));
  }

  [[nodiscard]] Vector removed_offsets(const SampleView& X) const {
    return model_->get_removed_offsets(X);
  }

  [[nodiscard]] Columns describe_columns(std::span<const ColumnMetadata> input) const {
    return model_->describe_columns(input);
  }

  [[nodiscard]] const std::shared_ptr<const detail::ErasedModel>& get_erased() const {
    return model_;
  }
  void write(detail::FieldWriter& writer) const { model_->write(writer); }

 private:
  std::shared_ptr<const detail::ErasedModel> model_;
};

using AnyRegressorModel = AnyModel<Vector>;
using AnyClassifierModel = AnyModel<Labels>;
using AnyTransformerModel = AnyModel<Matrix>;

template <class Y>
inline constexpr bool detail::has_last_input<AnyModel<Y>> = true;

template <class Y>
class RowEvaluator<AnyModel<Y>> {
 public:
  explicit RowEvaluator(const AnyModel<Y>& model)
      : model_(model.get_erased()), evaluator_(model_->make_evaluator()) {}

  [[nodiscard]] Index get_input_count() const { return evaluator_->get_input_count(); }
  [[nodiscard]] Index get_output_count() const { return evaluator_->get_output_count(); }

  [[nodiscard]] typename Y::Scalar predict(RowSpan row)
    requires(!std::same_as<Y, Matrix>)
  {
    return static_cast<typename Y::Scalar>(evaluator_->predict(row));
  }

  [[nodiscard]] RowSpan compute_probabilities(RowSpan row)
    requires std::same_as<Y, Labels>
  {
    return evaluator_->compute_probabilities(row);
  }

  [[nodiscard]] RowSpan compute_decision_values(RowSpan row)
    requires std::same_as<Y, Labels>
  {
    return evaluator_->compute_decision_values(row);
  }

  [[nodiscard]] RowSpan transform(RowSpan row)
    requires std::same_as<Y, Matrix>
  {
    return evaluator_->transform(row);
  }

 private:
  std::shared_ptr<const detail::ErasedModel> model_;
  std::unique_ptr<detail::ErasedEvaluator> evaluator_;
};

}  // namespace statlearn
