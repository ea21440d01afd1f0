#pragma once

#include <statlearn/plot/detail/chart.hpp>

namespace statlearn::detail {

/// `n` is the number of rows.
template <class = void>
Figure draw_splits(FunctionRef<Split(Index)> get_split, Index split_count, Index n,
                   const PlotOptions& options) {
  const Index count = std::min<Index>(split_count, 20);
  const PlotOptions linear{options.title, options.x_label, options.y_label};
  Chart<> chart("plot_splits", linear);
  std::vector<std::string> names(count);
  for (Index s = 0; s < count; ++s) names[s] = std::to_string(s);
  chart.name_rows(names);
  chart.x.include(0);
  chart.x.include(static_cast<double>(n));
  chart.start();
  const Index cells = std::min<Index>(n, 500);
  const auto get_edge = [&](Index cell) {
    return chart.to_pixel_x(static_cast<double>(cell * n) / static_cast<double>(cells));
  };
  std::string paths[2];
  for (Index s = 0; s < count; ++s) {
    const Split split = get_split(s);
    std::vector<int> role(n, -1);
    for (const Index row : split.train) role.at(row) = 0;
    for (const Index row : split.test) role.at(row) = 1;
    const auto get_role = [&](Index cell) { return role[(2 * cell + 1) * n / (2 * cells)]; };
    for (Index first = 0, end = 0; first < cells; first = end) {
      while (end < cells && get_role(end) == get_role(first)) ++end;
      if (get_role(first) < 0) continue;
      paths[get_role(first)] +=
          join({"M", get_edge(first), " ", chart.to_pixel_y(-static_cast<double>(s)), "H",
                get_edge(end)});
    }
  }
  for (const int role : {0, 1}) {
    chart.svg().stroke(paths[role], get_colour(4 + role),
                       std::min(24.0, 250.0 / static_cast<double>(count)));
    chart.add_legend_entry(role == 0 ? "train" : "test", get_colour(4 + role));
  }
  return chart.finish("Splits", "row", "split");
}

STATLEARN_PRECOMPILED(Figure draw_splits<>(FunctionRef<Split(Index)>, Index, Index,
                                           const PlotOptions&));

}  // namespace statlearn::detail
