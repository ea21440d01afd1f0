#pragma once

#include <statlearn/text/text_table.hpp>
#include <statlearn/tree/detail/ensemble.hpp>
#include <statlearn/tree/tree_node.hpp>

namespace statlearn::detail {

/// Formats a tree's nodes as text.
template <class = void>
class TreeFormatter {
 public:
  TreeFormatter(std::string_view caller_name, const Ensemble& ensemble, TreeNames names)
      : classes_(ensemble.classes), names_(std::move(names)) {
    if (!names_.columns.empty() && std::ssize(names_.columns) != ensemble.columns()) {
      fail<InvalidInput>({caller_name, ": there are ", names_.columns.size(), " names for ",
                          ensemble.columns(), " columns"});
    }
    if (!names_.classes.empty() && std::ssize(names_.classes) != classes_.size()) {
      fail<InvalidInput>({caller_name, ": there are ", names_.classes.size(), " names for ",
                          classes_.size(), " classes"});
    }
    std::vector<std::pair<Index, double>> thresholds;
    for (const Node& node : ensemble.trees[0].nodes) {
      if (node.by_level == 0 && node.threshold < infinity)
        thresholds.emplace_back(Index{node.column}, node.threshold);
    }
    std::sort(thresholds.begin(), thresholds.end());
    for (std::size_t c = 1; c < thresholds.size(); ++c) {
      const double below = thresholds[c - 1].second;
      const double above = thresholds[c].second;
      // Those that differ only by their lowering are one threshold.
      if (thresholds[c - 1].first != thresholds[c].first ||
          above - below < 1e-9 * std::min(std::abs(above), 1.0))
        continue;
      while (digits_ < 17 && format_value(below, digits_) == format_value(above, digits_))
        ++digits_;
    }
  }

  [[nodiscard]] std::string format_column(const TreeNode& node) const {
    return names_.columns.empty() ? join({"x", node.column}) : names_.columns[node.column];
  }

  /// The condition that the rows on one side meet. Missing values that follow the larger side, as
  /// they do where the tree saw none, are omitted.
  [[nodiscard]] std::string format_condition(const std::vector<TreeNode>& nodes,
                                             const TreeNode& node, bool right) const {
    const bool gets_missing = right == node.missing_right;
    if (node.is_category ? node.levels.empty() : node.threshold == infinity)
      return gets_missing ? "is missing" : "is not missing";
    std::string text = right ? ">= " : "< ";
    if (node.is_category) {
      text = right ? "in {" : "not in {";
      for (const double value : node.levels)
        text += (value == node.levels[0] ? "" : ", ") + format_level(node.column, value);
      text += '}';
    } else {
      text += format_value(node.threshold, digits_);
    }
    const bool is_larger = right == (nodes[node.right].rows > nodes[node.left].rows);
    return gets_missing && !is_larger ? text + " or missing" : text;
  }

  [[nodiscard]] std::string format_prediction(const TreeNode& node) const {
    if (classes_.size() == 0) return format_value(node.prediction);
    const Index k = find_class_index(classes_, static_cast<int>(node.prediction));
    return names_.classes.empty() ? join({classes_[k]}) : names_.classes[k];
  }

  [[nodiscard]] std::string format_support(const TreeNode& node) const {
    std::string rows = join({format_value(node.rows), node.rows == 1 ? " row" : " rows"});
    if (classes_.size() == 0) return rows;
    const Index k = find_class_index(classes_, static_cast<int>(node.prediction));
    return join({std::lround(100 * node.probabilities[k]), "% of ", rows});
  }

 private:
  /// Adds digits for a large integer part, so that values stay distinguishable.
  static std::string format_value(double value, int digits = 6) {
    const double whole_digits = std::log10(std::max(std::abs(value), 1.0));
    return format_number(value, std::max(digits, std::min(6 + static_cast<int>(whole_digits), 14)));
  }

  [[nodiscard]] std::string format_level(Index j, double value) const {
    const auto named = names_.levels.find(j);
    const bool is_named = named != names_.levels.end() && value >= 0 &&
                          value == std::floor(value) &&
                          value < static_cast<double>(named->second.size());
    return is_named ? named->second[static_cast<std::size_t>(value)] : format_value(value);
  }

  Labels classes_;
  TreeNames names_;
  int digits_ = 6;  ///< Enough to tell the thresholds of a column apart.
};

}  // namespace statlearn::detail
