#pragma once

#include <statlearn/plot/detail/chart.hpp>

// The three shapes that most plots of assessment take: curves, a histogram, and named estimates.

namespace statlearn::detail {

struct Titles {
  std::string_view caller_name;
  const char* title;
  const char* x;
  const char* y;
};

struct Series {
  std::string name;
  Index colour = 0;
  const char* dashes = "none";
  Polyline points = {};
  std::vector<double> margins = {};  ///< For error bars, if any.
  bool has_markers = true;           ///< Whether its points get marks, when they are few.
};

/// Heights that the axis cannot show, such as infinite ones, are left out.
template <class = void>
Figure draw_series(const Titles& titles, std::vector<Series> all, const PlotOptions& options) {
  Chart<> chart(titles.caller_name, options);
  for (const Series& series : all) {
    for (std::size_t i = 0; i < series.points.size(); ++i) {
      const double margin = series.margins.empty() ? 0 : series.margins[i];
      chart.x.include(series.points[i].x);
      if (chart.y.can_show(series.points[i].y)) chart.y.include(series.points[i].y);
      for (const double shift : {-margin, margin}) chart.y.allow(series.points[i].y + shift);
    }
  }
  chart.start();
  chart.draw_grid();
  for (Series& series : all) {
    for (std::size_t i = 0; i < series.margins.size(); ++i) {
      chart.draw_error_bar(series.points[i], series.margins[i], get_colour(series.colour));
    }
    Polyline& points = series.points;
    std::erase_if(points, [&](const Point& point) { return !chart.y.can_show(point.y); });
    const auto is_left_of = [](const Point& a, const Point& b) { return a.x < b.x; };
    if (!std::is_sorted(points.begin(), points.end(), is_left_of))
      std::sort(points.begin(), points.end(), is_left_of);
    chart.draw_line(points, get_colour(series.colour), series.name, series.has_markers ? 2.2 : 1,
                    series.dashes);
    if (series.has_markers && points.size() <= 15) {
      chart.draw_points(
          std::ssize(points), [&](Index i) { return points[i]; }, series.colour, "", 1);
    }
  }
  return chart.finish(titles.title, titles.x, titles.y);
}

/// The points (x[i], y[i]).
inline Polyline make_polyline(std::string_view caller_name, const Vector& x, const Vector& y) {
  if (x.size() != y.size()) {
    fail<InvalidInput>(
        {caller_name, ": there are ", x.size(), " values of x for ", y.size(), " of y"});
  }
  Polyline points(x.size());
  for (Index i = 0; i < x.size(); ++i) points[i] = {x[i], y[i]};
  return points;
}

/// An upright line on a histogram.
struct Mark {
  std::string name;
  double value;
  Index colour;
  const char* dashes;
};

template <class = void>
Figure draw_histogram(const Titles& titles, const std::string& name, const Vector& values,
                      const std::vector<Mark>& marks, const PlotOptions& options) {
  if (values.size() == 0) fail<InvalidInput>({titles.caller_name, ": there is nothing to draw"});
  Chart<> chart(titles.caller_name, options);
  Axis value_axis(titles.caller_name, "x", options.log_x);
  for (const double value : values) value_axis.include(value);
  value_axis.close();
  const double bins =
      std::clamp(std::round(std::sqrt(static_cast<double>(values.size()))), 5.0, 36.0);
  std::vector<double> counts(static_cast<std::size_t>(bins), 0);
  for (const double value : values)
    counts[static_cast<std::size_t>(value_axis.fraction(value) * bins)] += 1;
  for (const double end : {0.0, 1.0}) chart.x.include(value_axis.get_value_at(end));
  for (const Mark& mark : marks) chart.x.allow(mark.value);
  for (const double count : counts) chart.y.allow(count);
  chart.y.allow(0);
  chart.start();
  chart.draw_grid();
  std::string path;
  for (std::size_t b = 0; b < counts.size(); ++b) {
    if (counts[b] == 0) continue;
    const auto get_edge = [&](std::size_t bin) {
      return chart.to_pixel_x(value_axis.get_value_at(static_cast<double>(bin) / bins));
    };
    path += join({"M", get_edge(b), " ", chart.to_pixel_y(0), "V", chart.to_pixel_y(counts[b]), "H",
                  get_edge(b + 1), "V", chart.to_pixel_y(0), "z"});
  }
  chart.svg().add({"<path d='", path, "' fill='", get_colour(4), "' stroke='", get_colour(0),
                   "' stroke-width='.5'/>"});
  chart.add_legend_entry(name, get_colour(4));
  for (const Mark& mark : marks)
    chart.mark_x(mark.value, get_colour(mark.colour), mark.name, mark.dashes);
  return chart.finish(titles.title, titles.x, titles.y);
}

struct NamedEstimate {
  std::string name;
  double value;
  Interval bar;
};

inline NamedEstimate make_estimate(std::string name, double value, double margin) {
  return {std::move(name), value, {value - margin, value + margin}};
}

/// The first 20 estimates, one under the other, against a line at zero if `from_zero`.
template <class = void>
Figure draw_estimates(const Titles& titles, std::vector<NamedEstimate> all, bool from_zero,
                      PlotOptions options) {
  if (all.empty()) fail<InvalidInput>({titles.caller_name, ": there is nothing to draw"});
  const std::string label = all.size() > 20 ? join({"the first 20 of ", all.size()}) : titles.y;
  all.resize(std::min<std::size_t>(all.size(), 20));
  options.log_y = false;
  Chart<> chart(titles.caller_name, options);
  std::vector<std::string> names;
  for (const NamedEstimate& estimate : all) {
    names.push_back(estimate.name);
    chart.x.include(estimate.value);
    chart.x.allow(estimate.bar.lower);
    chart.x.allow(estimate.bar.upper);
  }
  if (from_zero) chart.x.allow(0);
  chart.name_rows(names);
  chart.start();
  chart.draw_grid();
  if (from_zero) chart.mark_x(0, "#999999", "", "5 4");
  const auto get_point = [&](Index r) { return Point{all[r].value, -static_cast<double>(r)}; };
  for (Index r = 0; r < std::ssize(all); ++r) {
    chart.draw_line({{all[r].bar.lower, get_point(r).y}, {all[r].bar.upper, get_point(r).y}},
                    get_colour(4), "", 3);
  }
  chart.draw_points(std::ssize(all), get_point, 0, "", 1);
  return chart.finish(titles.title, titles.x, label.c_str());
}

}  // namespace statlearn::detail
