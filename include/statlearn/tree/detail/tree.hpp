#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include <statlearn/core/errors.hpp>
#include <statlearn/core/field_constraints.hpp>
#include <statlearn/core/floating_point.hpp>

namespace statlearn::detail {

/// Rows at or above the threshold go to node left + 1. A leaf is its own left child with an
/// infinite threshold, so further steps leave a row in it.
struct Node {
  double threshold = infinity;  ///< If by_level, the position of its levels in Tree::levels.
  std::uint32_t left = 0;
  std::uint32_t column : 30 = 0;
  std::uint32_t missing_right : 1 = 0;
  std::uint32_t by_level : 1 = 0;
};

inline constexpr Index max_tree_columns = Index{1} << 30;

/// A tree's nodes, which are saved as a list for each field. Children come after their parent.
struct Nodes : std::vector<Node> {
  Nodes() = default;

  template <class = void>
  Nodes(const Labels& left, const Labels& columns, const Labels& flags, const Vector& thresholds) {
    for (const Index size : {columns.size(), flags.size(), thresholds.size()}) {
      if (size != left.size())
        fail<InvalidInput>({"a list has ", size, " entries for ", left.size(), " nodes"});
    }
    resize(left.size());
    for (Index t = 0; t < std::ssize(*this); ++t) {
      Node& node = (*this)[t] = {thresholds[t], static_cast<std::uint32_t>(left[t])};
      node.column = columns[t];
      node.missing_right = flags[t] & 1;
      node.by_level = (flags[t] >> 1) & 1;
    }
  }

  static auto fields(auto visit) {
    const auto list = []<class List>(const List& /*type*/, auto field) {
      return [field](const Nodes& nodes) {
        List values(std::ssize(nodes));
        for (Index t = 0; t < values.size(); ++t) values[t] = field(nodes[t]);
        return values;
      };
    };
    return visit(
        "left", list(Labels(), [](Node node) { return node.left; }), "columns",
        require_at_most(list(Labels(), [](Node node) { return node.column; }),
                        max_tree_columns - 1),
        "flags",
        require_at_most(
            list(Labels(), [](Node node) { return node.missing_right + 2 * node.by_level; }), 3),
        "thresholds", require_not_nan(list(Vector(), [](Node node) { return node.threshold; })));
  }
};

/// The tree of every method. A node adds values to some of the model's outputs: its mean, its
/// fraction of each class that it holds, or a step of boosting.
struct Tree {
  Nodes nodes = {};
  std::vector<std::vector<double>> levels = {};  ///< Sorted sets of the levels that go right.
  std::vector<int> starts = {0};  ///< Node t has entries starts[t]..starts[t + 1] of the next two.
  std::vector<int> outputs = {};
  std::vector<double> values = {};

  [[nodiscard]] Index size() const { return std::ssize(nodes); }
  [[nodiscard]] bool is_leaf(Index t) const { return nodes[t].left == t; }

  /// The child to which a row goes, given its value in the node's column.
  [[nodiscard]] std::uint32_t child(const Node& node, double x) const {
    if (is_nan(x)) return node.left + node.missing_right;
    if (node.by_level == 0) return node.left + static_cast<std::uint32_t>(x >= node.threshold);
    const std::vector<double>& right = levels[static_cast<std::size_t>(node.threshold)];
    return node.left +
           static_cast<std::uint32_t>(std::binary_search(right.begin(), right.end(), x));
  }

  /// Values are given node by node: add_value for each, and then close_node.
  void add_value(Index output, double value) {
    outputs.push_back(static_cast<int>(output));
    values.push_back(value);
  }
  void close_node() { starts.push_back(static_cast<int>(values.size())); }

  /// Adds node t's values to sums[output * stride].
  void add_values(Index t, double* sums, Index stride) const {
    for (int entry = starts[t]; entry < starts[t + 1]; ++entry)
      sums[outputs[entry] * stride] += values[entry];
  }

  static auto fields(auto visit) {
    return visit("nodes", &Tree::nodes, "levels", require_increasing(&Tree::levels), "starts",
                 &Tree::starts, "outputs", &Tree::outputs, "values", require_finite(&Tree::values));
  }

  template <class = void>
  [[nodiscard]] bool is_valid_for(Index columns, Index output_count) const {
    if (nodes.empty() || starts.size() != nodes.size() + 1 || outputs.size() != values.size() ||
        starts[0] != 0 || starts.back() != std::ssize(values)) {
      return false;
    }
    std::vector<int> parent_counts(size(), 0);
    for (Index t = 0; t < size(); ++t) {
      const Node& node = nodes[t];
      const bool has_levels =
          node.threshold >= 0 && node.threshold < static_cast<double>(levels.size());
      const bool is_valid_leaf =
          node.threshold == infinity && node.missing_right + node.by_level == 0;
      const bool is_valid_split =
          node.left > t && node.left < size() - 1 && (node.by_level == 0 || has_levels);
      if (node.column >= columns || starts[t] > starts[t + 1] ||
          !(is_leaf(t) ? is_valid_leaf : is_valid_split))
        return false;
      if (parent_counts[t] != (t == 0 ? 0 : 1) || (is_leaf(t) && starts[t] == starts[t + 1]))
        return false;
      if (is_leaf(t)) continue;
      ++parent_counts[node.left];
      ++parent_counts[node.left + 1];
    }
    return std::all_of(outputs.begin(), outputs.end(),
                       [&](int k) { return k >= 0 && k < output_count; });
  }
};

}  // namespace statlearn::detail
