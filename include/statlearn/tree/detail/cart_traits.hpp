#pragma once

#include <statlearn/protocol/penalty_grid.hpp>
#include <statlearn/tree/detail/shortcuts.hpp>
#include <statlearn/tree/tree_model.hpp>

namespace statlearn::detail {

template <class E, class Y>
struct CartTraits : ViewEstimatorTraits<Y> {
  static constexpr Capabilities capabilities = tree_capabilities;

  static void validate_options(const E& options, const FitContext& context) {
    check_non_negative(context.caller_name, "alpha", options.alpha);
    check_growth_options(context.caller_name, options);
    check_at_least(context.caller_name, "min_split", options.min_split, 2);
    check_at_least(context.caller_name, "max_leaves", options.max_leaves.value_or(2), 2);
  }

  static TreeModel<Y> fit(const E& options, const DatasetView<Y>& dataset,
                          const FitContext& context) {
    return TreeModel<Y>(
        PruningPath<>(context.caller_name, options, dataset.features, dataset.response)
            .prune(options.alpha));
  }

  /// Every pruning from one tree per split.
  static bool predict_out_of_fold(const Candidates<E>& candidates,
                                  const CrossValidationTask<Y>& task, PredictionSink<Y>& sink) {
    const auto score_group = [&](const Candidates<E>& group, Index split, const Split& rows,
                                 PredictionSink<Y>& part) {
      const PruningPath<> path = part.with_error_context(group[0].id, split, [&] {
        return PruningPath<>(estimator_name<E>, group[0].estimator,
                             OwningSampleView(task.features, rows.train),
                             select_entries(task.response, rows.train));
      });
      for (const Candidate<E>& candidate : group) {
        score_model<E>(TreeModel<Y>(path.prune(candidate.estimator.alpha)), candidate.id, split,
                       task.features, rows.test, part);
      }
    };
    return share_fits(candidates, &E::alpha, task, sink, score_group);
  }

  static std::vector<E> make_penalty_grid(const E& tree, const DatasetView<Y>& dataset,
                                          const PathOptions& options, const FitContext& context) {
    validate_options(tree, context);
    check_at_least(context.caller_name, "count", options.count, 1);
    check_proportion(context.caller_name, "ratio", options.ratio);
    const DatasetSubset<Y> subset(dataset, find_positive_weight_rows(dataset.features));
    const DatasetView<Y> train = subset.get_view();
    const PruningPath<> path(context.caller_name, tree, train.features, train.response);
    std::vector<E> candidates;
    for (const double alpha : choose_alphas(path.alphas(), options.count, options.ratio)) {
      candidates.emplace_back(tree).alpha = alpha;
    }
    return candidates;
  }
};

}  // namespace statlearn::detail
