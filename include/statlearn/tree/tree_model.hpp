#pragma once

#include <ostream>

#include <statlearn/core/field_constraints.hpp>
#include <statlearn/tree/detail/ensemble_model.hpp>
#include <statlearn/tree/detail/pruning.hpp>
#include <statlearn/tree/detail/tree_rules.hpp>

namespace statlearn {

/// The model of a TreeRegressor or a TreeClassifier.
template <class Y>
class TreeModel : public detail::EnsembleModel<Y> {
 public:
  TreeModel(detail::Ensemble ensemble, Vector weights)
      : detail::EnsembleModel<Y>(std::move(ensemble)), weights_(std::move(weights)) {}
  explicit TreeModel(detail::PrunedTree tree)
      : TreeModel(std::move(tree.ensemble), std::move(tree.weights)) {}

  [[nodiscard]] Index leaves() const { return (weights_.size() + 1) / 2; }

  /// The root is first, and children come after their parent.
  [[nodiscard]] std::vector<TreeNode> nodes() const {
    return detail::list_tree_nodes(this->ensemble(), weights_);
  }

  /// A line for each branch, indented by its depth. Those of leaves end in the prediction.
  [[nodiscard]] std::string rules(const TreeNames& names = {}) const {
    return detail::format_tree_rules(this->ensemble(), weights_, names);
  }

  friend std::ostream& operator<<(std::ostream& out, const TreeModel& model) {
    return out << model.rules();
  }

  static constexpr const char* saved_name =
      std::same_as<Y, Labels> ? "TreeClassifierModel" : "TreeRegressorModel";
  static auto fields(auto visit) {
    return visit("ensemble", &TreeModel::ensemble, "weights",
                 detail::require_non_negative(&TreeModel::weights_));
  }
  [[nodiscard]] bool is_consistent() const {
    const std::vector<detail::Tree>& trees = this->ensemble().trees;
    return detail::EnsembleModel<Y>::is_consistent() && trees.size() == 1 &&
           trees[0].size() == weights_.size();
  }

 private:
  Vector weights_;
};

template <class Y>
class RowEvaluator<TreeModel<Y>> : public detail::EnsembleEvaluator<Y> {
 public:
  using detail::EnsembleEvaluator<Y>::EnsembleEvaluator;
};

using TreeRegressorModel = TreeModel<Vector>;
using TreeClassifierModel = TreeModel<Labels>;

}  // namespace statlearn
