#pragma once

#include <optional>
#include <utility>

#include <statlearn/data/classes.hpp>
#include <statlearn/metrics/loss_matrix.hpp>
#include <statlearn/protocol/out_of_fold.hpp>
#include <statlearn/protocol/row_evaluator.hpp>

namespace statlearn {

/// The best possible classifier, from a population's true probabilities (ESL, 2nd ed., eq. 2.23).
/// It is a model, and also an estimator that learns nothing, so it can be compared with others.
template <detail::KnowsProbabilities P>
class BayesClassifier {
 public:
  BayesClassifier(P population, std::optional<LossMatrix> loss)
      : population_(std::move(population)), loss_(std::move(loss)) {
    Random random;
    const Matrix one_row = detail::draw_inputs(population_, 1, random);
    classes_ =
        detail::get_population_classes(population_, population_.probabilities(one_row).cols());
    if (!loss_) return;
    loss_->check_options("bayes_classifier");
    for (const int label : classes_) static_cast<void>(loss_->find_index(label));
  }

  [[nodiscard]] Labels predict(const Features auto& X) const {
    return loss_ ? detail::apply_bayes_rule(*loss_, classes_, probabilities(X))
                 : detail::find_most_probable(classes_, probabilities(X));
  }

  [[nodiscard]] Matrix probabilities(const Features auto& X) const {
    Matrix result = population_.probabilities(detail::to_model_input<P>(X));
    detail::check_probabilities(result, detail::get_row_count(X), classes_.size());
    return result;
  }

  [[nodiscard]] const Labels& classes() const { return classes_; }

  [[nodiscard]] BayesClassifier fit(const Features auto& /*X*/,
                                    const LabelResponse auto& /*y*/) const {
    return *this;
  }

  static constexpr const char* saved_name = "BayesClassifier";
  static auto fields(auto visit) {
    return visit("population", &BayesClassifier::population_, "loss", &BayesClassifier::loss_);
  }

 private:
  friend class RowEvaluator<BayesClassifier>;

  P population_;
  std::optional<LossMatrix> loss_;
  Labels classes_;
};

template <detail::KnowsProbabilities P>
class RowEvaluator<BayesClassifier<P>> {
 public:
  explicit RowEvaluator(const BayesClassifier<P>& model)
      : classes_(&model.classes()), population_(model.population_) {
    if (model.loss_) rule_.emplace(*model.loss_, *classes_);
  }

  [[nodiscard]] Index get_input_count() const { return population_.get_input_count(); }

  [[nodiscard]] int predict(RowSpan row) {
    const RowSpan probabilities = compute_probabilities(row);
    return rule_ ? rule_->decide(probabilities)
                 : detail::find_most_probable_class(*classes_, probabilities);
  }

  [[nodiscard]] RowSpan compute_probabilities(RowSpan row) {
    const RowSpan probabilities = population_.compute_probabilities(row);
    detail::check_probability_count(probabilities, classes_->size());
    return probabilities;
  }

 private:
  const Labels* classes_;
  RowEvaluator<P> population_;
  std::optional<detail::DecisionRule> rule_;
};

/// For 0-1 loss.
template <detail::KnowsProbabilities P>
[[nodiscard]] BayesClassifier<P> bayes_classifier(P population) {
  return {std::move(population), std::nullopt};
}

template <detail::KnowsProbabilities P>
[[nodiscard]] BayesClassifier<P> bayes_classifier(P population, LossMatrix loss) {
  return {std::move(population), std::move(loss)};
}

}  // namespace statlearn
