#pragma once

#include <statlearn/protocol/out_of_fold.hpp>
#include <statlearn/tree/detail/ensemble.hpp>

namespace statlearn::detail {

/// Calls score(group, split, rows, sink) for each split and each group of candidates that differ
/// only in `member`, sorted by it. It declines where there is nothing to share.
template <class E, class Y, class Member, class Score>
bool share_fits(const Candidates<E>& candidates, Member E::* member,
                const CrossValidationTask<Y>& task, PredictionSink<Y>& sink, const Score& score) {
  std::vector<Candidates<E>> groups = group_candidates(candidates, [&](E a, const E& b) {
    a.*member = b.*member;
    return a == b;
  });
  if (groups.size() == candidates.size()) return false;
  for (Candidates<E>& group : groups) {
    std::sort(group.begin(), group.end(), [&](const auto& a, const auto& b) {
      return a.estimator.*member < b.estimator.*member;
    });
  }
  for_each_split(task.splits, std::ssize(groups), sink,
                 [&](Index g, Index split, PredictionSink<Y>& part) {
                   score(groups[g], split, task.splits.at(split), part);
                 });
  return true;
}

inline constexpr Capabilities tree_capabilities{.weights = true,
                                                .missing_values = true,
                                                .categories = true,
                                                .shortcut = {.weights = true, .copies = true}};

/// Forests and boosting: a smaller ensemble is a prefix of the largest. count_trees(model, size)
/// returns how many of its trees.
template <class E, class Y, class CountTrees>
bool ensemble_shortcut(const Candidates<E>& candidates, Index E::* size,
                       const CrossValidationTask<Y>& task, PredictionSink<Y>& sink,
                       const CountTrees& count_trees) {
  constexpr std::size_t block_size = 1024;
  const auto score_group = [&](const Candidates<E>& group, Index split, const Split& rows,
                               PredictionSink<Y>& part) {
    const Candidate<E>& largest = group.back();
    const auto score_block = [&](const auto& model, Rows block) {
      TreeSums<> sums = part.with_error_context(largest.id, split, [&] {
        return TreeSums<>("predict", model.ensemble(), OwningSampleView(task.features, block));
      });
      for (const Candidate<E>& candidate : group) {
        const Matrix outputs =
            to_matrix(sums.compute_outputs(count_trees(model, candidate.estimator.*size)));
        if constexpr (std::same_as<Y, Labels>) {
          part.add({candidate.id, split, block, nullptr, &model.classes(), &outputs});
        } else {
          part.add({candidate.id, split, block, outputs.data()});
        }
      }
    };
    with_fitted_model<E, Y>(
        largest.estimator, task, rows.train, task.context,
        [&] { return part.format_error_context(largest.id, split); },
        [&](const auto& model) {
          const Rows test = rows.test;
          for (std::size_t first = 0; first < test.size(); first += block_size) {
            score_block(model, test.subspan(first, std::min(block_size, test.size() - first)));
          }
        });
  };
  return share_fits(candidates, size, task, sink, score_group);
}

}  // namespace statlearn::detail
