#pragma once

#include <statlearn/tree/detail/ensemble.hpp>
#include <statlearn/tree/detail/row_search.hpp>

namespace statlearn::detail {

/// One tree, with values at every node and not only at the leaves.
struct PrunedTree {
  Ensemble ensemble;
  Vector weights;  ///< Of each node's training rows.
};

/// A full tree, and for any alpha the smallest subtree that minimises cost + alpha * leaves (ESL,
/// 2nd ed., eq. 9.16). The cost is the sum of squared errors, or the number of rows misclassified.
template <class = void>
class PruningPath {
 public:
  template <class E, class Y>
  PruningPath(std::string_view caller_name, const E& options, const SampleView& X, const Y& y)
      : columns_(X.cols()) {
    const TreeData<> data(caller_name, X, y, options.categories);
    RowSearch<> search(data, {data.min_leaf(options.min_leaf, 5),
                              static_cast<double>(options.min_split), uses_entropy(options)});
    full_ = search.grow_tree(data.X.weights, {options.max_depth, options.max_leaves});
    classes_ = data.coding.classes;
    std::vector<double> errors;
    for (Index t = 0; t < full_.tree.size(); ++t) {
      const auto content = search.add_values(t, full_.tree);
      full_.tree.close_node();
      weights_.push_back(content.weight);
      errors.push_back(content.errors);
    }
    find_alphas([&](Index t) {
      const Index left = full_.tree.nodes[t].left;
      const double saved = errors[t] - errors[left] - errors[left + 1];
      if (classes_.size() == 0) return full_.gains[t];
      return saved > tie_tolerance * weights_[t] ? saved : 0;
    });
  }

  /// For each node, the least alpha at which it is no longer split.
  [[nodiscard]] const std::vector<double>& alphas() const { return alphas_; }

  /// Alpha 0 keeps every split.
  [[nodiscard]] PrunedTree prune(double alpha) const {
    const Tree& tree = full_.tree;
    GrownTree subtree;
    subtree.add_leaf();
    std::vector<Index> source{0};
    for (Index t = 0; t < std::ssize(source); ++t) {
      const Index source_node = source[t];
      const Node& node = tree.nodes[source_node];
      for (int v = tree.starts[source_node]; v < tree.starts[source_node + 1]; ++v)
        subtree.tree.add_value(tree.outputs[v], tree.values[v]);
      subtree.tree.close_node();
      if (tree.is_leaf(source_node) ||
          (alpha > 0 && alpha >= alphas_[source_node] * (1 - tie_tolerance)))
        continue;
      NodeSplit split{
          node.column, full_.gains[source_node], node.threshold, -1, node.missing_right != 0,
          true,        node.by_level != 0};
      if (split.by_level) split.levels = tree.levels[static_cast<std::size_t>(node.threshold)];
      subtree.split_leaf(t, std::move(split));
      source.insert(source.end(), {node.left, node.left + 1});
    }
    PrunedTree pruned{{.classes = classes_,
                       .start = Vector::Zero(std::max<Index>(classes_.size(), 1)),
                       .gains = Vector::Zero(columns_)},
                      Vector(source.size())};
    for (Index t = 0; t < std::ssize(source); ++t) pruned.weights[t] = weights_[source[t]];
    add_gains(subtree.tree, subtree.gains, pruned.ensemble.gains);
    pruned.ensemble.trees.push_back(std::move(subtree.tree));
    return pruned;
  }

 private:
  /// Splits that are pruned together, and the cost that they save.
  struct Branch {
    double saved;
    double splits;

    [[nodiscard]] double alpha() const { return saved / splits; }
    bool operator<(const Branch& other) const { return alpha() < other.alpha(); }
  };

  /// The weakest-link rule, from the leaves up: a split is pruned together with each branch below
  /// it that has a larger alpha. The other branches stay in a heap, and the smaller heap is merged
  /// into the larger.
  void find_alphas(FunctionRef<double(Index)> get_saving) {
    const Tree& tree = full_.tree;
    alphas_.assign(tree.size(), 0.0);
    std::vector<std::vector<Branch>> heaps(tree.size());
    for (Index t = tree.size() - 1; t >= 0; --t) {
      if (tree.is_leaf(t)) continue;
      std::vector<Branch>& heap = heaps[t] = std::move(heaps[tree.nodes[t].left]);
      std::vector<Branch> other = std::move(heaps[tree.nodes[t].left + 1]);
      if (other.size() > heap.size()) heap.swap(other);
      Branch merged{get_saving(t), 1};
      const auto push = [&](Branch branch) {
        heap.push_back(branch);
        std::push_heap(heap.begin(), heap.end());
      };
      for (const Branch branch : other) push(branch);
      for (; !heap.empty() && merged < heap.front(); heap.pop_back()) {
        merged = {merged.saved + heap.front().saved, merged.splits + heap.front().splits};
        std::pop_heap(heap.begin(), heap.end());
      }
      push(merged);
      alphas_[t] = merged.alpha();
    }
    for (Index t = 0; t < tree.size(); ++t) {
      if (tree.is_leaf(t)) continue;
      for (const Index side : {0, 1})
        alphas_[tree.nodes[t].left + side] =
            std::min(alphas_[tree.nodes[t].left + side], alphas_[t]);
    }
  }

  Index columns_;
  GrownTree full_;
  Labels classes_;
  std::vector<double> weights_;
  std::vector<double> alphas_;
};

/// One alpha for each pruning, from the root alone up: the geometric mean of the
/// range that gives it (Breiman, Friedman, Olshen and Stone 1984, section 3.4.2). If there are too
/// many, the small trees are all kept, and the steps widen as the trees grow.
template <class = void>
std::vector<double> choose_alphas(std::vector<double> critical, Index count, double ratio) {
  std::sort(critical.rbegin(), critical.rend());
  critical.erase(std::unique(critical.begin(), critical.end(),
                             [](double a, double b) { return b >= a * (1 - 1e-9); }),
                 critical.end());
  std::vector<double> alphas{critical[0] > 0 ? 2 * critical[0] : 1};
  for (std::size_t k = 1; k < critical.size(); ++k) {
    const double lower = critical[k] > 0 ? critical[k] : critical[k - 1] / 4;
    alphas.push_back(std::sqrt(critical[k - 1]) * std::sqrt(lower));
  }
  while (alphas.back() < ratio * alphas[0]) alphas.pop_back();
  const auto size = static_cast<double>(alphas.size());
  std::vector<double> chosen;
  for (double rank = 1; std::ssize(chosen) < count && rank < size + 0.5;) {
    chosen.push_back(alphas[std::lround(rank) - 1]);
    const auto steps = static_cast<double>(std::max<Index>(count - std::ssize(chosen), 1));
    rank = std::max(rank + 1, rank * std::pow(size / rank, 1 / steps));
  }
  return chosen;
}

}  // namespace statlearn::detail
