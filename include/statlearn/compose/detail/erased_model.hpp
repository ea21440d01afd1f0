#pragma once

#include <memory>
#include <typeinfo>

#include <statlearn/compose/detail/model_chain.hpp>
#include <statlearn/compose/pipeline_model.hpp>
#include <statlearn/core/field_writer.hpp>
#include <statlearn/protocol/row_evaluator.hpp>
#include <statlearn/results/intervals.hpp>

namespace statlearn::detail {

/// A RowEvaluator with its type erased.
class ErasedEvaluator {
 public:
  ErasedEvaluator() = default;
  ErasedEvaluator(const ErasedEvaluator&) = delete;
  ErasedEvaluator& operator=(const ErasedEvaluator&) = delete;
  virtual ~ErasedEvaluator() = default;

  [[nodiscard]] virtual Index get_input_count() const = 0;
  [[nodiscard]] virtual Index get_output_count() const = 0;
  virtual double predict(RowSpan row) = 0;
  virtual RowSpan compute_probabilities(RowSpan row) = 0;
  virtual RowSpan compute_decision_values(RowSpan row) = 0;
  virtual RowSpan transform(RowSpan row) = 0;
};

/// Which members a model has.
struct ModelMembers {
  bool predicts_values = false;
  bool predicts_labels = false;
  bool transforms = false;
  bool probabilities = false;
  bool decision_values = false;
};

template <class M>
concept GivesIntervals = requires(const M& model, const SampleView& X) {
  { model.intervals(X, 0.5) } -> std::same_as<PredictionIntervals>;
};

template <class M>
concept GivesSets = requires(const M& model, const SampleView& X) {
  { model.sets(X, 0.5) } -> std::same_as<PredictionSets>;
};

/// A model with its type erased. A member that the model lacks throws InvalidInput.
class ErasedModel {
 public:
  ErasedModel() = default;
  ErasedModel(const ErasedModel&) = delete;
  ErasedModel& operator=(const ErasedModel&) = delete;
  virtual ~ErasedModel() = default;

  [[nodiscard]] virtual ModelMembers get_members() const = 0;

  /// The model if it has that type, and otherwise null.
  [[nodiscard]] virtual const void* get_if(const std::type_info& type) const = 0;

  [[nodiscard]] virtual Vector predict_values(const SampleView& X) const = 0;
  [[nodiscard]] virtual Labels predict_labels(const SampleView& X) const = 0;
  [[nodiscard]] virtual Labels get_classes() const = 0;
  [[nodiscard]] virtual Matrix compute_probabilities(const SampleView& X) const = 0;
  [[nodiscard]] virtual Matrix compute_decision_values(const SampleView& X) const = 0;
  [[nodiscard]] virtual PredictionIntervals compute_intervals(const SampleView& X,
                                                              double level) const = 0;
  [[nodiscard]] virtual PredictionSets compute_sets(const SampleView& X, double level) const = 0;
  [[nodiscard]] virtual Matrix transform(const SampleView& X) const = 0;
  [[nodiscard]] virtual Matrix compute_last_input(const SampleView& X) const = 0;
  [[nodiscard]] virtual Vector get_removed_offsets(const SampleView& X) const = 0;
  [[nodiscard]] virtual Columns describe_columns(std::span<const ColumnMetadata> input) const = 0;
  [[nodiscard]] virtual std::unique_ptr<ErasedEvaluator> make_evaluator() const = 0;
  virtual void extend_chain(ModelChain& chain) const = 0;
  virtual void write(FieldWriter& writer) const = 0;
};

[[noreturn, gnu::cold]] inline void throw_missing_member(std::string_view member,
                                                         std::string_view remedy = "") {
  fail<InvalidInput>({"the model has no ", member, remedy});
}

[[noreturn, gnu::cold]] inline void throw_missing_probabilities() {
  throw_missing_member("classes() and probabilities(X)", "; calibrated(classifier) gives them");
}

template <class M>
class EvaluatorHolder final : public ErasedEvaluator {
 public:
  explicit EvaluatorHolder(const M& model) : evaluator_(model) {}

  [[nodiscard]] Index get_input_count() const override { return evaluator_.get_input_count(); }

  [[nodiscard]] Index get_output_count() const override {
    if constexpr (Transforms<M>) return evaluator_.get_output_count();
    return unknown_column_count;
  }

  double predict([[maybe_unused]] RowSpan row) override {
    if constexpr (requires { evaluator_.predict(row); }) return evaluator_.predict(row);
    throw_missing_member("predict(X) for one response");
  }

  RowSpan compute_probabilities([[maybe_unused]] RowSpan row) override {
    if constexpr (GivesProbabilities<M>) return evaluator_.compute_probabilities(row);
    throw_missing_probabilities();
  }

  RowSpan compute_decision_values([[maybe_unused]] RowSpan row) override {
    if constexpr (GivesDecisionValues<M>) return evaluator_.compute_decision_values(row);
    throw_missing_member("decision_values(X)");
  }

  RowSpan transform([[maybe_unused]] RowSpan row) override {
    if constexpr (Transforms<M>) return evaluator_.transform(row);
    throw_missing_member("transform(X)");
  }

 private:
  RowEvaluator<M> evaluator_;
};

/// `Input` is the type of X that the model is given: see DefaultEstimatorTraits::ModelInput.
template <class M, class Input>
class ModelHolder final : public ErasedModel {
 public:
  /// From the result of make(), which need not be movable.
  explicit ModelHolder(FunctionRef<M()> make) : model_(make()) {}

  [[nodiscard]] ModelMembers get_members() const override {
    return {Predicts<M, Vector>, Predicts<M, Labels>, Transforms<M>, has_probabilities(model_),
            has_decision_values(model_)};
  }

  [[nodiscard]] const void* get_if(const std::type_info& type) const override {
    return type == typeid(M) ? &model_ : nullptr;
  }

  [[nodiscard]] Vector predict_values(const SampleView& X) const override {
    return predict<Vector>(X);
  }
  [[nodiscard]] Labels predict_labels(const SampleView& X) const override {
    return predict<Labels>(X);
  }

  [[nodiscard]] Labels get_classes() const override {
    if constexpr (requires { model_.classes(); }) return model_.classes().template cast<int>();
    throw_missing_member("classes()");
  }

  [[nodiscard]] Matrix compute_probabilities([[maybe_unused]] const SampleView& X) const override {
    if constexpr (GivesProbabilities<M>) {
      return with_input(X, [&](const Input& rows) -> Matrix {
        return model_.probabilities(rows).template cast<double>();
      });
    }
    throw_missing_probabilities();
  }

  [[nodiscard]] Matrix compute_decision_values(
      [[maybe_unused]] const SampleView& X) const override {
    if constexpr (GivesDecisionValues<M>) {
      return with_input(X, [&](const Input& rows) -> Matrix {
        return model_.decision_values(rows).template cast<double>();
      });
    }
    throw_missing_member("decision_values(X)");
  }

  [[nodiscard]] PredictionIntervals compute_intervals(
      [[maybe_unused]] const SampleView& X, [[maybe_unused]] double level) const override {
    if constexpr (GivesIntervals<M>) return model_.intervals(X, level);
    throw_missing_member("intervals(X, level)", "; conformal(regressor, splitter) gives them");
  }

  [[nodiscard]] PredictionSets compute_sets([[maybe_unused]] const SampleView& X,
                                            [[maybe_unused]] double level) const override {
    if constexpr (GivesSets<M>) return model_.sets(X, level);
    throw_missing_member("sets(X, level)", "; conformal(classifier, splitter) gives them");
  }

  [[nodiscard]] Matrix transform([[maybe_unused]] const SampleView& X) const override {
    if constexpr (Transforms<M>)
      return with_input(X, [&](const Input& rows) -> Matrix { return model_.transform(rows); });
    throw_missing_member("transform(X)");
  }

  [[nodiscard]] Matrix compute_last_input(const SampleView& X) const override {
    if constexpr (has_last_input<M>) return model_.last_input(X);
    return to_matrix(X);
  }

  [[nodiscard]] Vector get_removed_offsets([[maybe_unused]] const SampleView& X) const override {
    if constexpr (requires { model_.removed_offsets(X); }) return model_.removed_offsets(X);
    return {};
  }

  [[nodiscard]] Columns describe_columns(std::span<const ColumnMetadata> input) const override {
    return detail::describe_columns(model_, input);
  }

  [[nodiscard]] std::unique_ptr<ErasedEvaluator> make_evaluator() const override {
    return std::make_unique<EvaluatorHolder<M>>(model_);
  }

  void extend_chain(ModelChain& chain) const override { append_to_chain(model_, chain); }
  void write(FieldWriter& writer) const override { write_fields(model_, writer); }

 private:
  template <class Y>
  [[nodiscard]] Y predict([[maybe_unused]] const SampleView& X) const {
    if constexpr (Predicts<M, Y>) {
      Predictions<Y> predictions;
      with_input(X, [&](const Input& rows) { predictions.make(model_, rows, false); });
      return std::move(predictions.values);
    }
    throw_missing_member("predict(X) for this kind of response");
  }

  template <class Use>
  static auto with_input(const SampleView& X, const Use& use) {
    if constexpr (std::same_as<Input, SampleView>) {
      return use(X);
    } else {
      try {
        return use(to_matrix(X));
      } catch (...) {
        rethrow_for_copied_rows(X);
      }
    }
  }

  M model_;
};

/// Holds the result of make().
template <class Input, class Make>
std::shared_ptr<const ErasedModel> erase_model(const Make& make) {
  return std::shared_ptr<const ErasedModel>(
      static_cast<const ErasedModel*>(new ModelHolder<decltype(make()), Input>(make)));
}

}  // namespace statlearn::detail
