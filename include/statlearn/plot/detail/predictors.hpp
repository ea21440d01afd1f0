#pragma once

#include <statlearn/plot/detail/shapes.hpp>
#include <statlearn/results/importance.hpp>
#include <statlearn/results/partial_dependence.hpp>

namespace statlearn::detail {

template <class = void>
[[nodiscard]] Figure plot_importance(const Importance& importance,
                                     const PlotOptions& options = {}) {
  std::vector<NamedEstimate> all;
  all.reserve(importance.order.size());
  for (const Index j : importance.order) {
    all.push_back(make_estimate(importance.names.at(j), importance.increases[j],
                                importance.standard_errors[j]));
  }
  return draw_estimates(
      {"plot_importance", "Permutation importance", "rise in held-out error \xC2\xB1 1 SE", ""},
      all, true, options);
}

template <class = void>
[[nodiscard]] Figure plot_importance(const ImpurityImportance& importance,
                                     const PlotOptions& options = {}) {
  std::vector<NamedEstimate> all;
  all.reserve(importance.order.size());
  for (const Index j : importance.order) {
    all.push_back({importance.names.at(j), importance.fractions[j], {0, importance.fractions[j]}});
  }
  return draw_estimates(
      {"plot_importance", "Impurity importance", "fraction of impurity removed", ""}, all, true,
      options);
}

/// Series with a point for each level, and no line, since levels have no order. Few levels are
/// listed down the y axis. More go along the x axis, where at most 50 are labelled.
template <class = void>
Figure draw_levels(const Titles& titles, std::vector<std::string> levels,
                   const std::vector<Series>& all, PlotOptions options) {
  const Index count = std::ssize(levels);
  const bool are_rows = count <= 25;
  (are_rows ? options.log_y : options.log_x) = false;
  Chart<> chart(titles.caller_name, options);
  for (const Series& series : all) {
    if (std::ssize(series.points) != count) {
      fail<InvalidInput>({titles.caller_name, ": there are ", count, " level_names for ",
                          series.points.size(), " values"});
    }
    for (const Point& point : series.points) (are_rows ? chart.x : chart.y).include(point.y);
  }
  if (are_rows) {
    chart.name_rows(levels);
  } else {
    for (Index v = 0; v < count; ++v) {
      if (v % divide_up(count, 50) != 0) levels[v].clear();
    }
    chart.name_columns(levels);
  }
  chart.start();
  chart.draw_grid();
  for (const Series& series : all) {
    const auto get_point = [&](Index v) {
      const auto position = static_cast<double>(v);
      return are_rows ? Point{series.points[v].y, -position} : Point{position, series.points[v].y};
    };
    chart.draw_points(count, get_point, series.colour, series.name, count * std::ssize(all));
  }
  return are_rows ? chart.finish(titles.title, titles.y, titles.x)
                  : chart.finish(titles.title, titles.x, titles.y);
}

template <class = void>
[[nodiscard]] Figure plot_partial_dependence(const PartialDependence& result,
                                             const PlotOptions& options = {}) {
  constexpr std::string_view caller_name = "plot_partial_dependence";
  const bool is_regression = result.classes.size() == 0;
  std::vector<Series> all;
  all.reserve(result.means.cols());
  for (Index k = 0; k < result.means.cols(); ++k) {
    all.push_back(
        {is_regression
             ? ""
             : get_class_name(caller_name, options, result.classes, k, result.class_names),
         k, get_dash_pattern(k), make_polyline(caller_name, result.values, result.means.col(k))});
  }
  const std::string label = result.format_column();
  const Titles titles{caller_name, "Partial dependence", label.c_str(),
                      is_regression ? "mean prediction" : "mean probability"};
  return result.level_names.empty() ? draw_series(titles, all, options)
                                    : draw_levels(titles, result.level_names, all, options);
}

STATLEARN_PRECOMPILED(Figure plot_importance<>(const Importance&, const PlotOptions&));
STATLEARN_PRECOMPILED(Figure plot_importance<>(const ImpurityImportance&, const PlotOptions&));
STATLEARN_PRECOMPILED(Figure plot_partial_dependence<>(const PartialDependence&,
                                                       const PlotOptions&));

}  // namespace statlearn::detail
