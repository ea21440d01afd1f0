#pragma once

#include <statlearn/assess/detail/fold_models.hpp>
#include <statlearn/inspect/detail/importance.hpp>
#include <statlearn/results/importance.hpp>

namespace statlearn {

/// How much the held-out error rises when a column is shuffled (Breiman 2001), with one fit for
/// each split. A loss, a Run or both may follow.
template <class E, Response R, class S, class... Extras>
  requires(!std::same_as<S, ImportanceOptions>)
[[nodiscard]] Importance permutation_importance(const E& estimator, const Features auto& X,
                                                const R& y, const S& splitter,
                                                const ImportanceOptions& options = {},
                                                const Extras&... extras) {
  using namespace detail;
  using Y = ResponseOf<R>;
  Importance result;
  if constexpr (require_assessable<E, Y, S, SelectedLoss<Y, Extras...>>()) {
    constexpr std::string_view caller_name = "permutation_importance";
    const OwningToolInput<E, Y> input(caller_name, {{0, estimator}}, X, y);
    const RowLoss<Y> loss(caller_name, select_loss<Y>(extras...), input.y);
    with_split_set(caller_name, splitter, input.y, [&](const SplitSet& split_set) {
      const auto for_each_model = [&](const FitContext& context, ScoreSplit<Y> score) {
        for_each_fold_model(estimator, DatasetView<Y>{input.X, input.y}, split_set,
                            make_sequence(0, split_set.split_count), context,
                            [&](const auto& model, const Split& split, Index s) {
                              score(make_predictor<Y>(model, loss.needs_probabilities()), split, s);
                            });
      };
      result = compute_held_out_importance<Y>(input, split_set, loss, find_fit_weights(estimator),
                                              for_each_model, options, select_run(extras...));
    });
  }
  return result;
}

/// The same for a fitted model, on rows that it has not seen.
template <class Model, Response R, class... Extras>
  requires detail::Predicts<Model, detail::ResponseOf<R>>
[[nodiscard]] Importance permutation_importance(const Model& model, const Features auto& X,
                                                const R& y, const ImportanceOptions& options = {},
                                                const Extras&... extras) {
  using namespace detail;
  using Y = ResponseOf<R>;
  using L = SelectedLoss<Y, Extras...>;
  static_assert(!NeedsProbabilities<L> || GivesProbabilities<Model>,
                "this loss needs a model that has classes() and probabilities(X)");
  if constexpr (require_loss<L, Y>()) {
    constexpr std::string_view caller_name = "permutation_importance";
    const OwningSampleView data = make_view(X);
    const Y truth = copy_response(caller_name, y);
    check_shape(caller_name, data, truth.size());
    const RowLoss<Y> loss(caller_name, select_loss<Y>(extras...), truth);
    return compute_model_importance<Y>(caller_name,
                                       make_predictor<Y>(model, loss.needs_probabilities()), data,
                                       loss, options, select_run(extras...));
  } else {
    return {};
  }
}

}  // namespace statlearn
