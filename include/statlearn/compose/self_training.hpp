#pragma once

#include <statlearn/compose/detail/self_training_fit.hpp>
#include <statlearn/core/field_constraints.hpp>
#include <statlearn/protocol/detail/diagnostics.hpp>
#include <statlearn/protocol/out_of_fold.hpp>
#include <statlearn/protocol/row_evaluator.hpp>
#include <statlearn/unsupervised/unlabelled.hpp>

namespace statlearn {

struct SelfTrainingOptions {
  double threshold = 0.9;  ///< The probability at which a predicted label is taken as true.
  Index rounds = 10;       ///< Refits, at most.

  static constexpr auto list_options(auto visit) {
    return visit("threshold", &SelfTrainingOptions::threshold, "rounds",
                 &SelfTrainingOptions::rounds);
  }
};

template <class C>
class SelfTrainedModel {
  using Model = ModelOf<C, Labels>;

 public:
  SelfTrainedModel(Model model, Index added) : model_(std::move(model)), added_(added) {}

  [[nodiscard]] Labels predict(const Features auto& X) const {
    return model_.predict(detail::to_model_input<C>(X));
  }
  [[nodiscard]] Matrix probabilities(const Features auto& X) const {
    return model_.probabilities(detail::to_model_input<C>(X));
  }
  [[nodiscard]] Labels classes() const { return model_.classes(); }
  [[nodiscard]] const Model& classifier() const { return model_; }

  /// How many of the unlabelled rows it was fitted on.
  [[nodiscard]] Index added() const { return added_; }

  static constexpr const char* saved_name = "SelfTrainedModel";
  static auto fields(auto visit) {
    return visit("classifier", &SelfTrainedModel::model_, "added",
                 detail::require_non_negative(&SelfTrainedModel::added_));
  }

 private:
  Model model_;
  Index added_;
};

template <class C>
class RowEvaluator<SelfTrainedModel<C>> : public RowEvaluator<ModelOf<C, Labels>> {
 public:
  explicit RowEvaluator(const SelfTrainedModel<C>& model)
      : RowEvaluator<ModelOf<C, Labels>>(model.classifier()) {}
};

/// Fits a classifier, adds the unlabelled rows that it predicts confidently, with their predicted
/// labels, and fits again.
template <class C>
struct SelfTraining {
  C classifier;
  Unlabelled unlabelled;
  SelfTrainingOptions options = {};

  /// Takes (X, y), and then optionally a Run.
  template <class... Data>
  [[nodiscard]] auto fit(const Data&... data) const -> FitResult<SelfTraining, Data...> {
    return fit_estimator(*this, data...);
  }
};

template <class C>
struct EstimatorTraits<SelfTraining<C>> : ViewEstimatorTraits<Labels> {
  static constexpr std::string_view name = "self_training";
  static constexpr Capabilities capabilities{.unlabelled_rows = true};

  static void validate_options(const SelfTraining<C>& wrapper, const FitContext& context) {
    detail::check_proportion(context.caller_name, "threshold", wrapper.options.threshold);
    detail::check_at_least(context.caller_name, "rounds", wrapper.options.rounds, 0);
  }

  static SelfTrainedModel<C> fit(const SelfTraining<C>& wrapper, const DatasetView<Labels>& dataset,
                                 const FitContext& context) {
    auto [model, added] =
        detail::fit_self_training(wrapper.classifier, wrapper.unlabelled, wrapper.options.threshold,
                                  wrapper.options.rounds, dataset, context);
    return {std::move(model), added};
  }

  static std::string format_with(const SelfTraining<C>& wrapper, auto format) {
    return detail::join({"self_training(", format(wrapper.classifier), ", ",
                         format(wrapper.unlabelled), format.format_last_argument(wrapper.options),
                         ")"});
  }
};

template <class C>
[[nodiscard]] SelfTraining<C> self_training(C classifier, Unlabelled unlabelled,
                                            const SelfTrainingOptions& options = {}) {
  [[maybe_unused]] constexpr bool is_valid = detail::require_probabilities<C>();
  return {std::move(classifier), std::move(unlabelled), options};
}

}  // namespace statlearn
