#pragma once

#include <utility>

#include <statlearn/metrics/loss_matrix.hpp>
#include <statlearn/protocol/detail/diagnostics.hpp>
#include <statlearn/protocol/out_of_fold.hpp>
#include <statlearn/protocol/row_evaluator.hpp>

namespace statlearn {

template <class C>
class BayesRuleModel {
  using Model = ModelOf<C, Labels>;

 public:
  BayesRuleModel(Model model, LossMatrix loss) : model_(std::move(model)), loss_(std::move(loss)) {
    loss_.check_options("bayes_rule");
    for (const int label : classes()) static_cast<void>(loss_.find_index(label));
  }

  /// The decision of least expected loss; of tied decisions, the smallest label.
  [[nodiscard]] Labels predict(const Features auto& X) const {
    return detail::apply_bayes_rule(loss_, classes(), probabilities(X),
                                    [&](Index i) { return detail::get_source_row(X, i); });
  }

  /// The classifier's own, which the costs do not change.
  [[nodiscard]] Matrix probabilities(const Features auto& X) const {
    Matrix result = model_.probabilities(detail::to_model_input<C>(X));
    detail::check_probabilities(result, detail::get_row_count(X), model_.classes().size());
    return result;
  }

  [[nodiscard]] Labels classes() const { return model_.classes(); }
  [[nodiscard]] const Model& classifier() const { return model_; }

  static constexpr const char* saved_name = "BayesRuleModel";
  static auto fields(auto visit) {
    return visit("classifier", &BayesRuleModel::model_, "loss", &BayesRuleModel::loss_);
  }

 private:
  friend class RowEvaluator<BayesRuleModel>;

  Model model_;
  LossMatrix loss_;
};

template <class C>
class RowEvaluator<BayesRuleModel<C>> {
 public:
  explicit RowEvaluator(const BayesRuleModel<C>& model)
      : classifier_(model.classifier()), rule_(model.loss_, model.classes()) {}

  [[nodiscard]] Index get_input_count() const { return classifier_.get_input_count(); }

  [[nodiscard]] int predict(RowSpan row) { return rule_.decide(compute_probabilities(row)); }

  [[nodiscard]] RowSpan compute_probabilities(RowSpan row) {
    const RowSpan probabilities = classifier_.compute_probabilities(row);
    detail::check_probability_count(probabilities, rule_.get_class_count());
    return probabilities;
  }

 private:
  RowEvaluator<ModelOf<C, Labels>> classifier_;
  detail::DecisionRule rule_;
};

/// A classifier whose decisions minimise expected loss under its own probabilities.
template <class C>
struct BayesRule {
  C classifier;
  LossMatrix loss;

  /// Takes (X, y) or (X, y, weights), and then optionally a Run.
  template <class... Data>
  [[nodiscard]] auto fit(const Data&... data) const -> FitResult<BayesRule, Data...> {
    return fit_estimator(*this, data...);
  }
};

template <class C>
struct EstimatorTraits<BayesRule<C>> : ViewEstimatorTraits<Labels> {
  static constexpr std::string_view name = "bayes_rule";
  static constexpr Capabilities capabilities{.weights = detail::capabilities_of<C>.weights,
                                             .shortcut = detail::any_task};

  static void validate_options(const BayesRule<C>& rule, const FitContext& context) {
    rule.loss.check_options(context.caller_name);
  }

  static void visit_children(auto& rule, auto visitor) { visitor(rule.classifier); }

  static auto map_estimators(const BayesRule<C>& rule, auto map) {
    return bayes_rule(map(rule.classifier), rule.loss);
  }

  static BayesRuleModel<C> fit(const BayesRule<C>& rule, const DatasetView<Labels>& dataset,
                               const FitContext& context) {
    return {fit_dataset(rule.classifier, dataset, context), rule.loss};
  }

  static bool predict_out_of_fold(const Candidates<BayesRule<C>>& candidates,
                                  const CrossValidationTask<Labels>& task,
                                  PredictionSink<Labels>& sink) {
    const auto decide = [&](const PredictionBatch<Labels>& batch) {
      return detail::apply_bayes_rule(
          detail::find_candidate(candidates, batch.candidate).estimator.loss, *batch.classes,
          *batch.probabilities, [&](Index i) { return task.features.source_row(batch.rows[i]); });
    };
    bool has_run = false;
    sink.with_decision_rule(decide, [&] {
      has_run = detail::try_shortcut(detail::select_members(candidates, &BayesRule<C>::classifier),
                                     task, sink);
    });
    return has_run;
  }

  static std::string format_with(const BayesRule<C>& rule, auto format) {
    return detail::join({"bayes_rule(", format(rule.classifier), ", ", format(rule.loss), ")"});
  }
};

/// The Bayes rule for a loss matrix, over any probabilistic classifier (ESL, 2nd ed., eq. 2.21).
template <class C>
[[nodiscard]] BayesRule<C> bayes_rule(C classifier, LossMatrix loss) {
  [[maybe_unused]] constexpr bool is_valid = detail::require_probabilities<C>();
  return {std::move(classifier), std::move(loss)};
}

}  // namespace statlearn
