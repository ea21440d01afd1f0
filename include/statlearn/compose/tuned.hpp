#pragma once

#include <utility>

#include <statlearn/assess/tune.hpp>
#include <statlearn/compose/detail/inner_splits.hpp>
#include <statlearn/compose/weighted.hpp>
#include <statlearn/protocol/row_evaluator.hpp>

namespace statlearn {

/// The best candidate, fitted on all the rows that the tuning saw.
template <class E, class Model>
class TunedModel {
 public:
  TunedModel(Model model, Tuning tuning) : model_(std::move(model)), tuning_(std::move(tuning)) {}

  [[nodiscard]] detail::PredictionOf<Model> predict(const Features auto& X) const {
    return model_.predict(detail::to_model_input<E>(X));
  }

  [[nodiscard]] Matrix probabilities(const Features auto& X) const
    requires detail::GivesProbabilities<Model>
  {
    return model_.probabilities(detail::to_model_input<E>(X));
  }

  [[nodiscard]] Matrix decision_values(const Features auto& X) const
    requires detail::GivesDecisionValues<Model>
  {
    return model_.decision_values(detail::to_model_input<E>(X));
  }

  [[nodiscard]] bool has_probabilities() const { return detail::has_probabilities(model_); }
  [[nodiscard]] bool has_decision_values() const { return detail::has_decision_values(model_); }

  [[nodiscard]] Labels classes() const
    requires requires(const Model& model) { model.classes(); }
  {
    return model_.classes();
  }

  [[nodiscard]] const Model& best() const { return model_; }
  [[nodiscard]] const Tuning& tuning() const { return tuning_; }

  static constexpr const char* saved_name = "TunedModel";
  static auto fields(auto visit) {
    return visit("best", &TunedModel::model_, "tuning", &TunedModel::tuning_);
  }

 private:
  Model model_;
  Tuning tuning_;
};

template <class E, class Model>
class RowEvaluator<TunedModel<E, Model>> : public RowEvaluator<Model> {
 public:
  explicit RowEvaluator(const TunedModel<E, Model>& model) : RowEvaluator<Model>(model.best()) {}
};

namespace detail {

/// A placeholder for the default loss until the kind of response is known.
struct LossByResponse {
  [[nodiscard]] std::string format_with(auto /*format*/) const { return {}; }
};

template <class Y, class L>
decltype(auto) resolve_loss([[maybe_unused]] const L& loss) {
  if constexpr (std::same_as<L, LossByResponse>) {
    return DefaultLoss<Y>{};
  } else {
    return loss;
  }
}

template <class E, class S, class L, class Y>
Tuning tune_on_inner_splits(const std::vector<E>& estimators, const S& splitter, const L& loss,
                            const DatasetView<Y>& dataset, const FitContext& context) {
  constexpr std::string_view caller_name = "tune";
  const SampleView& X = dataset.features;
  const Y& y = dataset.response;
  Tuning tuning;
  if constexpr (require_assessable<E, Y, S, L>()) {
    const Candidates<E> candidates = make_candidates(caller_name, estimators);
    const RowLoss<Y> row_loss(caller_name, loss, y, X, X.weights);
    with_inner_splits(caller_name, splitter, dataset, [&](const SplitSet& split_set) {
      tuning = tune_inside_fit<Y>({caller_name, candidates, X, y}, split_set, row_loss, context);
    });
    if constexpr (FormatsItself<E>) name_candidates(estimators, tuning);
  }
  return tuning;
}

}  // namespace detail

/// An estimator whose fit chooses among candidates by cross-validation. Cross-validating it is
/// nested cross-validation.
template <class E, class S, class L = detail::LossByResponse>
struct Tuned {
  std::vector<E> candidates;
  S splitter;
  L loss;

  /// Takes (X, y) or (X, y, weights), and then optionally a Run.
  template <class... Data>
  [[nodiscard]] auto fit(const Data&... data) const -> FitResult<Tuned, Data...> {
    return fit_estimator(*this, data...);
  }
};

template <class E, class S, class L>
struct EstimatorTraits<Tuned<E, S, L>> : ViewEstimatorTraits<> {
  static constexpr std::string_view name = "tuned";

  /// The weights go to the candidates' fits, and to the loss unless it has its own.
  static constexpr Capabilities capabilities{.weights = detail::capabilities_of<E>.weights};

  template <class Y>
  static constexpr bool accepts_response = detail::FitsOneResponse<E, Y>;

  static void visit_children(auto& wrapper, auto visitor) {
    visitor(wrapper.splitter);
    visitor(wrapper.loss);
    for (auto& candidate : wrapper.candidates) visitor(candidate);
  }

  static auto map_estimators(const Tuned<E, S, L>& wrapper, auto map) {
    return tuned(grid(wrapper.candidates, map), wrapper.splitter, wrapper.loss);
  }

  template <class Y>
  static TunedModel<E, ModelOf<E, Y>> fit(const Tuned<E, S, L>& wrapper,
                                          const DatasetView<Y>& dataset,
                                          const FitContext& context) {
    const auto tune_with = [&](const auto& loss) {
      return detail::tune_on_inner_splits(wrapper.candidates, wrapper.splitter,
                                          detail::resolve_loss<Y>(loss), dataset, context);
    };
    const Tuning tuning = detail::visit_held(wrapper.loss, tune_with);
    return {fit_dataset(wrapper.candidates[tuning.best], dataset, context), tuning};
  }

  static std::string format_with(const Tuned<E, S, L>& wrapper, auto format) {
    const std::size_t count = wrapper.candidates.size();
    const std::string loss = format(wrapper.loss);
    return detail::join({"tuned(", count, count == 1 ? " candidate, " : " candidates, ",
                         format(wrapper.splitter), loss.empty() ? "" : ", ", loss, ")"});
  }
};

template <class E, class S, class L = detail::LossByResponse>
[[nodiscard]] Tuned<E, S, L> tuned(std::vector<E> candidates, S splitter, L loss = {}) {
  static_assert(detail::Estimator<E>,
                "each candidate needs a const member fit(X, y) whose model has predict(X)");
  static_assert(Splitter<S>, "the splitter needs a const member split(y)");
  return {std::move(candidates), std::move(splitter), std::move(loss)};
}

}  // namespace statlearn
