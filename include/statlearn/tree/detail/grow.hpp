#pragma once

#include <statlearn/tree/detail/node_split.hpp>

namespace statlearn::detail {

struct GrowthLimits {
  std::optional<Index> max_depth = {};
  std::optional<Index> max_leaves = {};
};

/// A tree whose nodes have no values yet.
struct GrownTree {
  Tree tree = {};
  std::vector<double> gains = {};  ///< For each node.

  /// Appends two children to leaf t.
  template <class = void>
  void split_leaf(Index t, NodeSplit split) {
    const auto left = static_cast<std::uint32_t>(tree.size());
    Node& node = tree.nodes[t] = {
        split.by_level ? static_cast<double>(tree.levels.size()) : split.threshold, left};
    node.column = split.column;
    node.missing_right = split.missing_right ? 1 : 0;
    node.by_level = split.by_level ? 1 : 0;
    if (split.by_level) tree.levels.push_back(std::move(split.levels));
    gains[t] = split.gain;
    add_leaf();
    add_leaf();
  }

  template <class = void>
  void add_leaf() {
    tree.nodes.push_back({.left = static_cast<std::uint32_t>(tree.size())});
    gains.push_back(0);
  }
};

/// Adds each node's gain to that of its column.
inline void add_gains(const Tree& tree, const std::vector<double>& gains, Vector& by_column) {
  for (Index t = 0; t < tree.size(); ++t) by_column[tree.nodes[t].column] += gains[t];
}

/// A leaf that can be split.
struct SplitCandidate {
  Index node;
  Index depth;
  NodeSplit split;

  /// By gain, to 30 bits so that rounding does not decide, and then the older first.
  [[nodiscard]] auto get_priority() const {
    return std::pair((std::bit_cast<std::uint64_t>(split.gain) + (1 << 21)) >> 22, -node);
  }
};

/// Grows a tree: best leaf first if their number is limited, and otherwise depth first. `search`
/// tracks the rows. Its find_root_split() returns the best split of the root. Its split_node(node,
/// split, search_children) makes the next two nodes, and returns their best splits if
/// search_children is set.
template <class Search>
GrownTree grow(Search& search, const GrowthLimits& limits) {
  const auto is_worse = [](const SplitCandidate& a, const SplitCandidate& b) {
    return a.get_priority() < b.get_priority();
  };
  std::vector<SplitCandidate> candidates;
  const auto push_candidate = [&](SplitCandidate candidate) {
    if (!candidate.split.exists()) return;
    candidates.push_back(std::move(candidate));
    if (limits.max_leaves) std::push_heap(candidates.begin(), candidates.end(), is_worse);
  };
  GrownTree grown;
  grown.add_leaf();
  push_candidate({0, 0, search.find_root_split()});
  for (Index leaves = 1; !candidates.empty() && leaves != limits.max_leaves; ++leaves) {
    if (limits.max_leaves) std::pop_heap(candidates.begin(), candidates.end(), is_worse);
    SplitCandidate candidate = std::move(candidates.back());
    candidates.pop_back();
    const Index left = grown.tree.size();
    const bool search_children =
        candidate.depth + 1 != limits.max_depth && leaves + 1 != limits.max_leaves;
    std::array<NodeSplit, 2> splits =
        search.split_node(candidate.node, candidate.split, search_children);
    grown.split_leaf(candidate.node, std::move(candidate.split));
    push_candidate({left + 1, candidate.depth + 1, std::move(splits[1])});
    push_candidate({left, candidate.depth + 1, std::move(splits[0])});
  }
  return grown;
}

}  // namespace statlearn::detail
