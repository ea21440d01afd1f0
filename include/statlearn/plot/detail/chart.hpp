#pragma once

#include <statlearn/core/function_ref.hpp>
#include <statlearn/plot/detail/axis.hpp>
#include <statlearn/plot/detail/svg.hpp>

namespace statlearn::detail {

struct Point {
  double x;
  double y;
};

using Polyline = std::vector<Point>;

/// Two axes around a drawing area, with the legend beside it, where it covers nothing. Give the
/// axes their values, call start(), draw, and call finish().
template <class = void>
class Chart {
 public:
  static constexpr int width = 540;  ///< Of the drawing area, in pixels.
  static constexpr int height = 360;

  Axis x;
  Axis y;

  Chart(std::string_view caller_name, const PlotOptions& options)
      : x(caller_name, "x", options.log_x), y(caller_name, "y", options.log_y), options_(options) {}

  /// Makes the y axis a list of names from the top down. Name r is at the height -r.
  void name_rows(const std::vector<std::string>& names) {
    y.include(0.5);
    y.include(0.5 - static_cast<double>(names.size()));
    for (std::size_t r = 0; r < names.size(); ++r) {
      y_ticks_.push_back({-static_cast<double>(r), truncate_text(names[r], 220)});
    }
  }

  /// Makes the x axis a list of names, which read upwards. Name c is at c.
  void name_columns(const std::vector<std::string>& names) {
    x.include(-0.5);
    x.include(static_cast<double>(names.size()) - 0.5);
    for (const std::string& name : names) {
      column_names_.push_back(truncate_text(name, 120, 9));
      column_name_height_ = std::max(column_name_height_,
                                     std::ceil(estimate_text_width(column_names_.back(), 9)) - 14);
    }
  }

  void start() {
    x.close();
    y.close();
    if (y_ticks_.empty()) y_ticks_ = y.make_ticks(8);
    for (const Tick& tick : y_ticks_)
      left_ = std::max(left_, std::ceil(42 + estimate_text_width(tick.label)));
    // Reduces the number of ticks until their labels do not overlap.
    for (int max_count = 10; max_count >= 3 && column_names_.empty(); --max_count) {
      x_ticks_ = x.make_ticks(max_count);
      bool has_overlap = false;
      for (std::size_t t = 1; t < x_ticks_.size(); ++t) {
        has_overlap =
            has_overlap || to_pixel_x(x_ticks_[t].value) - to_pixel_x(x_ticks_[t - 1].value) <
                               estimate_text_width(x_ticks_[t].label) + 16;
      }
      if (!has_overlap) break;
    }
    // An inner picture clips what is drawn, and needs no id that could clash on a page.
    svg_.add({"<svg x='", left_, "' y='", top, "' width='", width, "' height='", height, "'>"});
  }

  void draw_grid() {
    std::string path;
    for (const Tick& tick : x_ticks_) path += join({"M", to_pixel_x(tick.value), " 0v", height});
    for (const Tick& tick : y_ticks_) path += join({"M0 ", to_pixel_y(tick.value), "h", width});
    svg_.stroke(path, "#e8e8e8", 1);
  }

  [[nodiscard]] double to_pixel_x(double value) const {
    return round_pixel(x.fraction(value) * width);
  }
  [[nodiscard]] double to_pixel_y(double value) const {
    return round_pixel((1 - y.fraction(value)) * height);
  }
  [[nodiscard]] Point get_value_at(const Point& position) const {
    return {x.get_value_at(position.x / width), y.get_value_at(1 - position.y / height)};
  }
  Svg& svg() { return svg_; }

  /// `dashes` is an SVG dash array.
  void draw_line(const Polyline& points, const char* stroke_colour, const std::string& name,
                 double thickness = 2, const char* dashes = "none") {
    std::string path;
    Point cursor{};
    for (const Point& point : points) {
      const Point to{to_pixel_x(point.x), to_pixel_y(point.y)};
      const bool is_subpixel_move =
          std::abs(to.x - cursor.x) < 0.5 && std::abs(to.y - cursor.y) < 0.5;
      if (is_subpixel_move && !path.empty() && &point != &points.back()) continue;
      path += join({path.empty() ? "M" : "L", to.x, " ", to.y});
      cursor = to;
    }
    const std::string style = join({" stroke-linejoin='round' stroke-dasharray='", dashes, "'"});
    svg_.stroke(path, stroke_colour, thickness, style);
    if (!name.empty()) legend_.push_back({name, "h24", stroke_colour, thickness, style});
  }

  /// A dashed line across the whole chart, at a value of x.
  void mark_x(double value, const char* stroke_colour, const std::string& name,
              const char* dashes) {
    draw_line({{value, y.get_value_at(0)}, {value, y.get_value_at(1)}}, stroke_colour, name, 1.8,
              dashes);
  }

  /// A bar from centre - margin to centre + margin in y, with caps.
  void draw_error_bar(const Point& centre, double margin, const char* stroke_colour) {
    svg_.stroke(join({"M", to_pixel_x(centre.x), " ", to_pixel_y(centre.y - margin),
                      "m-3 0h6m-3 0V", to_pixel_y(centre.y + margin), "m-3 0h6"}),
                stroke_colour, 1);
  }

  /// A legend entry for something drawn through svg().
  void add_legend_entry(const std::string& name, const char* stroke_colour) {
    legend_.push_back({name, "h24", stroke_colour, 10, ""});
  }

  /// Marks for series k, which has a colour and a shape. `total_points` is how many points the
  /// chart has. Past a few thousand, the points in each small cell become one mark that darkens
  /// with their number, so the size of the file is bounded and no outlier is lost.
  void draw_points(Index count, FunctionRef<Point(Index)> point, Index k, const std::string& name,
                   Index total_points) {
    const char* shape =
        (k + k / 8) % 2 == 0 ? " stroke-linecap='round'" : " stroke-linecap='square'";
    if (!name.empty()) legend_.push_back({name, "m12 0h.01", get_colour(k), 7, shape});
    if (total_points <= 4000) {
      std::string path;
      for (Index i = 0; i < count; ++i)
        path += join({"M", to_pixel_x(point(i).x), " ", to_pixel_y(point(i).y), "h.01"});
      return svg_.stroke(path, get_colour(k), total_points <= 500 ? 6 : 3.5,
                         join({shape, " opacity='.8'"}));
    }
    constexpr int cell = 3;
    std::vector<Index> counts(std::size_t{width / cell} * (height / cell), 0);
    for (Index i = 0; i < count; ++i) {
      const Point value = point(i);
      ++counts[static_cast<int>(to_pixel_y(value.y)) / cell * (width / cell) +
               static_cast<int>(to_pixel_x(value.x)) / cell];
    }
    const double levels =
        std::log1p(static_cast<double>(*std::max_element(counts.begin(), counts.end())));
    for (int shade = 1; shade <= 5; ++shade) {
      const std::string path = make_cell_path(cell, [&](Index index) {
        return counts[index] > 0 &&
               std::ceil(5 * (std::log1p(static_cast<double>(counts[index])) / levels)) == shade;
      });
      svg_.stroke(path, get_colour(k), cell,
                  join({" shape-rendering='crispEdges' opacity='", (2 + 3 * shade) / 20.0, "'"}));
    }
  }

  /// A path, to be stroked `cell` thick, over the square cells for which `is_on` holds. The cells
  /// are numbered along the rows from the top.
  static std::string make_cell_path(int cell, FunctionRef<bool(Index)> is_on) {
    const Index columns = width / cell;
    std::string path;
    for (Index row = 0; row < height / cell; ++row) {
      for (Index first = 0, cursor = -1; first < columns; ++first) {
        Index end = first;
        while (end < columns && is_on(row * columns + end)) ++end;
        if (end == first) continue;
        path += cursor < 0 ? join({"M", first * cell, " ", (static_cast<double>(row) + 0.5) * cell})
                           : join({"m", (first - cursor) * cell, " 0"});
        path += join({"h", (end - first) * cell});
        cursor = first = end;
      }
    }
    return path;
  }

  [[nodiscard]] Figure finish(const char* title, const char* x_label, const char* y_label) {
    svg_.add({"</svg>"});
    std::string frame = join({"M", left_, " ", top, "h", width, "v", height, "h", -width, "z"});
    for (const Tick& tick : x_ticks_) {
      frame += join({"M", round_pixel(left_ + to_pixel_x(tick.value)), " ", top + height, "v5"});
      svg_.add_text(left_ + to_pixel_x(tick.value), top + height + 20, tick.label, "middle");
    }
    for (const Tick& tick : y_ticks_) {
      frame += join({"M", left_, " ", round_pixel(top + to_pixel_y(tick.value)), "h-5"});
      svg_.add_text(left_ - 9, top + to_pixel_y(tick.value) + 4.5, tick.label, "end");
    }
    for (std::size_t c = 0; c < column_names_.size(); ++c) {
      svg_.add_vertical_text(left_ + to_pixel_x(static_cast<double>(c)) + 3, top + height + 5,
                             column_names_[c], "end", " font-size='9'");
    }
    svg_.stroke(frame, "#666666", 1);
    svg_.add_text(left_ + width / 2.0, top + height + column_name_height_ + 44,
                  truncate_text(get_text_or_default(options_.x_label, x_label), width), "middle");
    svg_.add_vertical_text(20, top + height / 2.0,
                           truncate_text(get_text_or_default(options_.y_label, y_label), height),
                           "middle");
    return svg_.finish(left_ + width + draw_legend(), top + height + column_name_height_ + 58,
                       get_text_or_default(options_.title, title));
  }

 private:
  static constexpr int top = 42;

  struct Entry {
    std::string name;
    const char* sample;
    const char* stroke_colour;
    double thickness;
    std::string style;
  };

  /// Returns the width that it takes, or that the last tick's label needs.
  double draw_legend() {
    constexpr std::size_t per_column = 17;
    double legend_width =
        x_ticks_.empty() ? 16 : 16 + estimate_text_width(x_ticks_.back().label) / 2;
    double start = 14;
    for (std::size_t e = 0; e < legend_.size(); ++e) {
      if (e > 0 && e % per_column == 0) start = legend_width;
      const Entry& entry = legend_[e];
      const std::string name = truncate_text(entry.name, 200);
      const auto level = static_cast<double>(top + 10 + 21 * (e % per_column));
      svg_.stroke(join({"M", left_ + width + start, " ", level, entry.sample}), entry.stroke_colour,
                  entry.thickness, entry.style);
      svg_.add_text(left_ + width + start + 31, level + 4.5, name, "start");
      legend_width = std::max(legend_width, std::ceil(start + 39 + estimate_text_width(name)));
    }
    return legend_width;
  }

  const PlotOptions& options_;
  Svg svg_;
  std::vector<std::string> column_names_;
  double column_name_height_ = 0;  ///< In pixels.
  double left_ = 0;
  std::vector<Tick> x_ticks_;
  std::vector<Tick> y_ticks_;
  std::vector<Entry> legend_;
};

}  // namespace statlearn::detail
