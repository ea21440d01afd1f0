#pragma once

#include <statlearn/plot/detail/shapes.hpp>
#include <statlearn/unsupervised/dendrogram.hpp>

namespace statlearn::detail {

template <class = void>
Figure draw_scree(const Vector& fractions, const PlotOptions& options) {
  std::vector<Series> all{{"each", 0}, {"so far", 1, "8 3"}};
  double sum = 0;
  for (Index k = 0; k < fractions.size(); ++k) {
    all[0].points.push_back({static_cast<double>(k + 1), fractions[k]});
    all[1].points.push_back({static_cast<double>(k + 1), sum += fractions[k]});
  }
  return draw_series({"plot_scree", "Variance explained", "component", "fraction"}, all, options);
}

template <class = void>
[[nodiscard]] Figure plot_dendrogram(const Dendrogram& tree,
                                     const std::vector<std::string>& names = {},
                                     const PlotOptions& options = {}) {
  constexpr std::string_view caller_name = "plot_dendrogram";
  const Index n = tree.rows();
  if (!names.empty() && std::ssize(names) != n)
    fail<InvalidInput>({caller_name, ": there are ", names.size(), " names for ", n, " rows"});
  std::vector<Index> sizes(n, 1);
  for (const Merge& merge : tree.merges()) sizes.push_back(sizes[merge.left] + sizes[merge.right]);
  std::vector<Point> positions(sizes.size());
  std::vector<std::string> labels;
  for (const Index node : tree.order(64)) {
    positions[node] = {static_cast<double>(labels.size()), 0};
    const std::string name = node < n && !names.empty() ? names[node] : std::to_string(node);
    labels.push_back(node < n ? name : join({"(", sizes[node], ")"}));
  }
  Chart<> chart(caller_name, options);
  chart.name_columns(labels);
  chart.y.allow(0);
  for (Index m = n - std::ssize(labels); m < n - 1; ++m) chart.y.allow(tree.merges()[m].height);
  chart.start();
  for (Index m = n - std::ssize(labels); m < n - 1; ++m) {
    const auto [left, right, height] = tree.merges()[m];
    positions[n + m] = {(positions[left].x + positions[right].x) / 2, height};
    chart.draw_line({positions[left],
                     {positions[left].x, height},
                     {positions[right].x, height},
                     positions[right]},
                    get_colour(0), "", 1.4);
  }
  return chart.finish("Dendrogram", "row", "height");
}

STATLEARN_PRECOMPILED(Figure draw_scree<>(const Vector&, const PlotOptions&));
STATLEARN_PRECOMPILED(Figure plot_dendrogram<>(const Dendrogram&, const std::vector<std::string>&,
                                               const PlotOptions&));

}  // namespace statlearn::detail
