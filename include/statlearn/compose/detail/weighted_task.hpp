#pragma once

#include <algorithm>

#include <statlearn/data/weights.hpp>
#include <statlearn/protocol/cross_validation_task.hpp>

namespace statlearn::detail {

/// A task whose rows have weights, and whose training sets leave out those of weight 0.
template <class Y>
class WeightedTask {
 public:
  WeightedTask(const CrossValidationTask<Y>& unweighted, const Vector& weights)
      : unweighted_(&unweighted), task_(unweighted) {
    task_.features.weights = weights.data();
    task_.splits.at = *this;
    // A step further out does not see the weights, so only the span of its columns is known.
    if (task_.pending_transform == PendingTransform::standardization)
      task_.pending_transform = PendingTransform::change_of_basis;
  }

  WeightedTask(const WeightedTask&) = delete;
  WeightedTask& operator=(const WeightedTask&) = delete;
  ~WeightedTask() = default;

  [[nodiscard]] const CrossValidationTask<Y>& get_task() const { return task_; }

  Split operator()(Index s) const {
    Split split = unweighted_->splits.at(s);
    std::erase_if(split.train, [&](Index row) { return task_.features.weight(row) == 0; });
    return split;
  }

  /// Whether every training set has a weight that a fit would accept.
  [[nodiscard]] bool can_be_fitted() const {
    const SplitRange& splits = task_.splits;
    const auto has_weight = [&](Index row) { return task_.features.weight(row) >= 1 / max_weight; };
    if (splits.fold_of_row != nullptr) {
      for (Index i = 0, fold = -1; i < task_.features.rows(); ++i) {
        if (!has_weight(i)) continue;
        if (fold >= 0 && (*splits.fold_of_row)[i] != fold) return true;
        fold = (*splits.fold_of_row)[i];
      }
      return false;
    }
    for (Index s = splits.first; s < splits.first + splits.count; ++s) {
      const std::vector<Index> train = splits.at(s).train;
      if (std::none_of(train.begin(), train.end(), has_weight)) return false;
    }
    return true;
  }

 private:
  const CrossValidationTask<Y>* unweighted_;
  CrossValidationTask<Y> task_;
};

}  // namespace statlearn::detail
