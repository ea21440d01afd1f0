#pragma once

#include <statlearn/plot/detail/svg.hpp>
#include <statlearn/tree/tree_model.hpp>

namespace statlearn::detail {

/// Where the nodes of a tree are drawn. Only the 23 splits with the most rows are expanded.
template <class = void>
struct TreeLayout {
  struct NodeLayout {
    bool is_shown = false;
    bool is_expanded = false;
    double depth = 0;
    double first = 0;  ///< The first slot that its leaves occupy.
    double slots = 1;
    double centre = 0;
  };

  std::vector<NodeLayout> layouts;
  double depth = 0;

  explicit TreeLayout(const std::vector<TreeNode>& nodes) : layouts(nodes.size()) {
    std::vector<std::pair<double, Index>> splits;
    for (Index t = 0; t < std::ssize(nodes); ++t) {
      if (nodes[t].left >= 0) splits.emplace_back(-nodes[t].rows, t);
    }
    std::sort(splits.begin(), splits.end());
    splits.resize(std::min<std::size_t>(splits.size(), 23));
    const auto children = [&](Index t) {
      return std::tie(layouts[nodes[t].left], layouts[nodes[t].right]);
    };
    for (Index s = std::ssize(splits) - 1; s >= 0; --s) {
      const auto [left, right] = children(splits[s].second);
      layouts[splits[s].second] = {.is_expanded = true, .slots = left.slots + right.slots};
    }
    layouts[0].is_shown = true;
    for (const auto& [rows, t] : splits) {
      const auto [left, right] = children(t);
      left.is_shown = right.is_shown = true;
      left.depth = right.depth = layouts[t].depth + 1;
      left.first = layouts[t].first;
      right.first = left.first + left.slots;
      depth = std::max(depth, left.depth);
    }
    for (Index t = std::ssize(nodes) - 1; t >= 0; --t) {
      NodeLayout& node_layout = layouts[t];
      node_layout.centre =
          node_layout.is_expanded
              ? (layouts[nodes[t].left].centre + layouts[nodes[t].right].centre) / 2
              : node_layout.first + 0.5;
    }
  }
};

template <class Y>
Figure draw_tree(const TreeModel<Y>& model, TreeNames names, const PlotOptions& options) {
  if (names.classes.empty() && std::same_as<Y, Labels>) names.classes = options.class_names;
  const TreeFormatter<> formatter("plot_tree", model.ensemble(), std::move(names));
  const std::vector<TreeNode> nodes = model.nodes();
  const TreeLayout<> layout(nodes);
  constexpr double slot = 124;
  constexpr double level = 70;
  constexpr double height = 38;
  const double width = std::max(layout.layouts[0].slots * slot + 20, 420.0);
  const auto get_x = [&](Index t) {
    return width / 2 + (layout.layouts[t].centre - layout.layouts[0].slots / 2) * slot;
  };
  const auto get_y = [&](Index t) { return 46 + layout.layouts[t].depth * level; };

  Svg svg;
  for (Index t = 0; t < std::ssize(nodes); ++t) {
    if (!layout.layouts[t].is_shown) continue;
    const TreeNode& node = nodes[t];
    const bool is_expanded = layout.layouts[t].is_expanded;
    const double x = get_x(t);
    const double y = get_y(t);
    const double box_width = is_expanded ? 1.8 * slot : slot - 8;
    if (is_expanded) {
      svg.stroke(join({"M", get_x(node.left), " ", y + level, "v-24H", get_x(node.right), "v24M", x,
                       " ", y + height, "v8"}),
                 "#888888", 1);
      svg.add_text(get_x(node.left) - 4, y + level - 8, "yes", "end", " font-size='11'");
      svg.add_text(get_x(node.right) + 4, y + level - 8, "no", "start", " font-size='11'");
    } else {
      const Index k =
          find_class_index(model.ensemble().classes,
                           std::same_as<Y, Labels> ? static_cast<int>(node.prediction) : 0);
      const char* stroke_colour = get_colour(std::max<Index>(k, 0));
      svg.add({"<rect x='", round_pixel(x - box_width / 2), "' y='", y, "' width='", box_width,
               "' height='", height, "' rx='5' fill='", stroke_colour,
               "' fill-opacity='0.18' stroke='", stroke_colour,
               node.left >= 0 ? "' stroke-dasharray='4 3'/>" : "'/>"});
    }
    svg.add_text(x, y + 16,
                 truncate_text(is_expanded ? formatter.format_column(node)
                                           : formatter.format_prediction(node),
                               box_width),
                 "middle");
    svg.add_text(x, y + 31,
                 truncate_text(is_expanded ? formatter.format_condition(nodes, node, false)
                                           : formatter.format_support(node),
                               box_width + 8, 11),
                 "middle", " font-size='11'");
  }
  const std::string title =
      join({"A tree of ", model.leaves(), model.leaves() == 1 ? " leaf" : " leaves"});
  return svg.finish(width, layout.depth * level + height + 60,
                    get_text_or_default(options.title, title.c_str()));
}

STATLEARN_PRECOMPILED(Figure draw_tree<Vector>(const TreeModel<Vector>&, TreeNames,
                                               const PlotOptions&));
STATLEARN_PRECOMPILED(Figure draw_tree<Labels>(const TreeModel<Labels>&, TreeNames,
                                               const PlotOptions&));

}  // namespace statlearn::detail
