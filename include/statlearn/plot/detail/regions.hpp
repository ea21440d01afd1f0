#pragma once

#include <statlearn/data/checks.hpp>
#include <statlearn/data/classes.hpp>
#include <statlearn/plot/detail/chart.hpp>
#include <statlearn/protocol/prediction_batch.hpp>

namespace statlearn::detail {

using Classify = FunctionRef<Labels(const Matrix&)>;

/// The decisions at some pixels of a chart.
template <class = void>
Labels classify_pixels(const Chart<>& chart, Classify classify, const Polyline& pixels) {
  Matrix X(std::ssize(pixels), 2);
  for (Index i = 0; i < X.rows(); ++i) {
    const Point value = chart.get_value_at(pixels[i]);
    X(i, 0) = value.x;
    X(i, 1) = value.y;
  }
  Labels decisions = classify(X);
  check_count("predict", decisions.size(), X.rows());
  return decisions;
}

/// Pixels `cell` apart, along the rows from the top.
inline Polyline make_pixel_lattice(Index columns, Index rows, double cell, double start) {
  Polyline pixels;
  for (Index index = 0; index < columns * rows; ++index) {
    const Index row = index / columns;
    pixels.push_back({start + cell * static_cast<double>(index % columns),
                      start + cell * static_cast<double>(row)});
  }
  return pixels;
}

/// Where the decision changes, by marching squares. Each crossing of a cell's side is located by
/// bisection, which makes the line smooth.
template <class = void>
std::string trace_boundary(const Chart<>& chart, Classify classify) {
  constexpr Index cell = 4;
  const Index columns = chart.width / cell + 1;
  const Polyline corners = make_pixel_lattice(columns, chart.height / cell + 1, cell, 0);
  const Labels decisions = classify_pixels(chart, classify, corners);
  Polyline inside;
  Polyline outside;
  std::vector<int> inside_decision;
  std::vector<std::size_t> cell_ends;
  for (Index index = 0; index + columns < decisions.size(); ++index) {
    if (index % columns == columns - 1) continue;
    const std::array around{index, index + 1, index + columns + 1, index + columns, index};
    for (int side = 0; side < 4; ++side) {
      const auto [a, b] = std::minmax(around[side], around[side + 1]);
      if (decisions[a] == decisions[b]) continue;
      inside.push_back(corners[a]);
      outside.push_back(corners[b]);
      inside_decision.push_back(decisions[a]);
    }
    cell_ends.push_back(inside.size());
  }
  Polyline middle(inside.size());
  for (int step = 0; step < 6 && !middle.empty(); ++step) {
    for (std::size_t c = 0; c < middle.size(); ++c)
      middle[c] = {(inside[c].x + outside[c].x) / 2, (inside[c].y + outside[c].y) / 2};
    const Labels middle_decisions = classify_pixels(chart, classify, middle);
    for (Index c = 0; c < middle_decisions.size(); ++c)
      (middle_decisions[c] == inside_decision[c] ? inside : outside)[c] = middle[c];
  }
  std::string path;
  std::size_t first = 0;
  for (const std::size_t end : cell_ends) {
    for (std::size_t c = first; c < end; ++c)
      path +=
          join({c == first ? "M" : "L", round_pixel(middle[c].x), " ", round_pixel(middle[c].y)});
    first = end;
  }
  return path;
}

template <class = void>
Figure draw_regions(Classify model, Classify bayes, const SampleView& X, const Labels& y,
                    const PlotOptions& options) {
  constexpr std::string_view caller_name = "plot_regions";
  check_shape(caller_name, X, y.size());
  if (X.cols() != 2) fail<InvalidInput>({caller_name, ": X must have two columns, got ", X.cols()});
  check_finite(caller_name, "X", X);
  Chart<> chart(caller_name, options);
  for (Index i = 0; i < X.rows(); ++i) {
    chart.x.include(X(i, 0));
    chart.y.include(X(i, 1));
  }
  chart.start();

  constexpr int cell = 2;
  const Labels decisions = classify_pixels(
      chart, model, make_pixel_lattice(chart.width / cell, chart.height / cell, cell, 1));
  Labels all_labels(y.size() + decisions.size());
  std::copy_n(decisions.data(), decisions.size(),
              std::copy_n(y.data(), y.size(), all_labels.data()));
  const ClassCoding coding = encode_classes(all_labels);
  const Index count = coding.classes.size();
  if (count > 16)
    fail<InvalidInput>({caller_name, ": at most 16 classes can be distinguished, got ", count});
  for (Index k = 0; k < count; ++k) {
    chart.svg().stroke(chart.make_cell_path(
                           cell, [&](Index index) { return coding.codes[y.size() + index] == k; }),
                       get_colour(k), cell,
                       k < 8 ? " shape-rendering='crispEdges' opacity='.16'"
                             : " shape-rendering='crispEdges' opacity='.34'");
  }
  const Groups by_class(0, y.size(), count, [&](Index i) { return coding.codes[i]; });
  for (Index k = 0; k < count; ++k) {
    const Rows rows = by_class[k];
    chart.draw_points(
        std::ssize(rows), [&](Index i) { return Point{X(rows[i], 0), X(rows[i], 1)}; }, k,
        get_class_name(caller_name, options, coding.classes, k), y.size());
  }
  if (bayes) {
    chart.svg().stroke(trace_boundary(chart, bayes), text_colour, 1.8, " stroke-linecap='round'");
    chart.draw_line({}, text_colour, "Bayes boundary", 1.8);
  }
  return chart.finish("Decision regions", "x1", "x2");
}

STATLEARN_PRECOMPILED(Figure draw_regions<>(Classify, Classify, const SampleView&, const Labels&,
                                            const PlotOptions&));

}  // namespace statlearn::detail
