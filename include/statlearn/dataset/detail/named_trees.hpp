#pragma once

#include <statlearn/dataset/detail/final_model.hpp>
#include <statlearn/results/importance.hpp>
#include <statlearn/tree/boosting_model.hpp>
#include <statlearn/tree/forest_model.hpp>
#include <statlearn/tree/tree_model.hpp>

namespace statlearn::detail {

/// A tree whose thresholds are in the units that its columns' names refer to.
template <class Y>
struct NamedTree {
  TreeModel<Y> tree;
  TreeNames names;
  std::vector<std::string> notes;
};

template <class Y>
NamedTree<Y> find_named_tree(std::string_view caller_name, const TableSchema& schema,
                             const ErasedModel& model) {
  FinalModel last = find_final_model(schema, model);
  const auto* tree = last.part.get_if<TreeModel<Y>>();
  if (tree == nullptr) {
    last.throw_unavailable(caller_name, "a single tree",
                           "partial_dependence, or fit a TreeRegressor or TreeClassifier");
  }
  Ensemble ensemble = tree->ensemble();
  last.columns.ensure_count(ensemble.columns());
  const Columns& columns = last.columns.metadata;
  TreeNames names{list_names(columns), list_class_names(schema, ensemble.classes)};
  for (Index j = 0; j < std::ssize(columns); ++j) {
    if (columns[j].is_category()) names.levels[j] = *columns[j].levels;
  }
  const std::vector<TreeNode> nodes = tree->nodes();
  Vector weights(std::ssize(nodes));
  for (Index t = 0; t < weights.size(); ++t) {
    weights[t] = nodes[t].rows;
    if (nodes[t].left < 0 || nodes[t].is_category) continue;
    const auto [center, scale] = last.columns.scalings[nodes[t].column];
    ensemble.trees[0].nodes[t].threshold = center + scale * nodes[t].threshold;
  }
  return {{std::move(ensemble), std::move(weights)}, std::move(names), std::move(last.notes)};
}

/// See TableModel::rules.
template <class Y>
std::string format_named_rules(const TableSchema& schema, const ErasedModel& model) {
  const NamedTree<Y> named = find_named_tree<Y>("TableModel::rules", schema, model);
  std::string text = named.tree.rules(named.names);
  for (const std::string& note : named.notes) text += note + '\n';
  return text;
}

/// See TableModel::impurity_importance.
template <class Y>
ImpurityImportance list_impurity_importance(const TableSchema& schema, const ErasedModel& model) {
  FinalModel last = find_final_model(schema, model);
  const EnsembleModel<Y>* ensemble = last.part.get_if<TreeModel<Y>>();
  if (ensemble == nullptr) ensemble = last.part.get_if<ForestModel<Y>>();
  if (ensemble == nullptr) ensemble = last.part.get_if<BoostingModel<Y>>();
  if (ensemble == nullptr) {
    last.throw_unavailable("TableModel::impurity_importance", "a tree, a forest or boosted trees",
                           "permutation_importance");
  }
  const Vector fractions = ensemble->impurity_importance();
  last.columns.ensure_count(fractions.size());
  const std::vector<std::vector<Index>> sets = group_indicators(last.columns.metadata);
  ImpurityImportance result{.fractions = Vector(std::ssize(sets))};
  for (Index s = 0; s < std::ssize(sets); ++s) {
    const ColumnMetadata& first = last.columns.metadata[sets[s][0]];
    result.names.push_back(first.source_category.empty() ? first.name : first.source_category);
    result.fractions[s] = 0;
    for (const Index j : sets[s]) result.fractions[s] += fractions[j];
  }
  result.order = argsort_descending(result.fractions);
  return result;
}

STATLEARN_PRECOMPILED(NamedTree<Vector> find_named_tree<Vector>(std::string_view,
                                                                const TableSchema&,
                                                                const ErasedModel&));
STATLEARN_PRECOMPILED(NamedTree<Labels> find_named_tree<Labels>(std::string_view,
                                                                const TableSchema&,
                                                                const ErasedModel&));
STATLEARN_PRECOMPILED(std::string format_named_rules<Vector>(const TableSchema&,
                                                             const ErasedModel&));
STATLEARN_PRECOMPILED(std::string format_named_rules<Labels>(const TableSchema&,
                                                             const ErasedModel&));
STATLEARN_PRECOMPILED(ImpurityImportance list_impurity_importance<Vector>(const TableSchema&,
                                                                          const ErasedModel&));
STATLEARN_PRECOMPILED(ImpurityImportance list_impurity_importance<Labels>(const TableSchema&,
                                                                          const ErasedModel&));

}  // namespace statlearn::detail
