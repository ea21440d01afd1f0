#pragma once

#include <string>
#include <vector>

#include <statlearn/core/precompiled.hpp>
#include <statlearn/tree/detail/tree_formatter.hpp>

namespace statlearn::detail {

/// The nodes of the first tree, given the total training weight of each.
template <class = void>
std::vector<TreeNode> list_tree_nodes(const Ensemble& ensemble, const Vector& weights) {
  const Tree& tree = ensemble.trees[0];
  std::vector<TreeNode> nodes(tree.size());
  for (Index t = 0; t < tree.size(); ++t) {
    TreeNode& node = nodes[t];
    node.rows = weights[t];
    if (ensemble.classes.size() > 0) {
      node.probabilities.setZero(ensemble.classes.size());
      tree.add_values(t, node.probabilities.data(), 1);
      node.prediction = find_most_probable(ensemble.classes, node.probabilities.transpose())[0];
    } else {
      tree.add_values(t, &node.prediction, 1);
    }
    if (tree.is_leaf(t)) continue;
    const Node& split = tree.nodes[t];
    node.left = split.left;
    node.right = split.left + 1;
    node.column = split.column;
    node.missing_right = split.missing_right != 0;
    node.is_category = split.by_level != 0;
    if (node.is_category) {
      node.levels = tree.levels[static_cast<std::size_t>(split.threshold)];
    } else {
      node.threshold = split.threshold;
    }
  }
  return nodes;
}

STATLEARN_PRECOMPILED(std::vector<TreeNode> list_tree_nodes<>(const Ensemble&, const Vector&));

template <class = void>
std::string format_tree_rules(const Ensemble& ensemble, const Vector& weights,
                              const TreeNames& names) {
  const TreeFormatter<> formatter("rules", ensemble, names);
  const std::vector<TreeNode> nodes = list_tree_nodes(ensemble, weights);
  const auto format_outcome = [&](const TreeNode& node) {
    return node.left >= 0 ? ""
                          : join({": ", formatter.format_prediction(node), " (",
                                  formatter.format_support(node), ")"});
  };
  if (nodes.size() == 1) return "always" + format_outcome(nodes[0]) + '\n';
  struct Line {
    Index parent;
    bool right;
    std::size_t depth;
  };
  std::string text;
  for (std::vector<Line> stack{{0, true, 0}, {0, false, 0}}; !stack.empty();) {
    const Line line = stack.back();
    stack.pop_back();
    const TreeNode& parent = nodes[line.parent];
    const Index t = line.right ? parent.right : parent.left;
    text.append(2 * line.depth, ' ') += join({formatter.format_column(parent), " ",
                                              formatter.format_condition(nodes, parent, line.right),
                                              format_outcome(nodes[t]), "\n"});
    if (nodes[t].left >= 0)
      stack.insert(stack.end(), {{t, true, line.depth + 1}, {t, false, line.depth + 1}});
  }
  return text;
}

STATLEARN_PRECOMPILED(std::string format_tree_rules<>(const Ensemble&, const Vector&,
                                                      const TreeNames&));

}  // namespace statlearn::detail
