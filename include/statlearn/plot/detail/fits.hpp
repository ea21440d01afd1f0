#pragma once

#include <statlearn/plot/detail/shapes.hpp>
#include <statlearn/plot/named_fit.hpp>
#include <statlearn/results/band.hpp>
#include <statlearn/results/intervals.hpp>
#include <statlearn/smooth/additive_model.hpp>

namespace statlearn::detail {

template <class = void>
void include_points(Chart<>& chart, const Vector& x, const Vector& y) {
  for (Index i = 0; i < x.size(); ++i) {
    chart.x.include(x[i]);
    chart.y.include(y[i]);
  }
}

template <class = void>
Figure draw_fits(const std::vector<NamedFit>& fits, const Vector& x, const Vector& y,
                 const PlotOptions& options) {
  constexpr std::string_view caller_name = "plot_fits";
  Chart<> chart(caller_name, options);
  include_points(chart, x, y);
  const auto [lowest, highest] = std::minmax_element(x.data(), x.data() + x.size());
  Matrix lattice(chart.width, 1);
  for (Index i = 0; i < lattice.rows(); ++i) {
    const double t = static_cast<double>(i) / (chart.width - 1);
    lattice(i, 0) =
        options.log_x ? *lowest * std::pow(*highest / *lowest, t) : std::lerp(*lowest, *highest, t);
  }
  std::vector<Polyline> curves;
  for (const NamedFit& fit : fits) {
    const Vector fitted = fit.predict(lattice);
    check_shape(caller_name, make_view(lattice), fitted.size());
    Polyline& curve = curves.emplace_back();
    for (Index i = 0; i < fitted.size(); ++i) {
      chart.y.allow(fitted[i]);
      curve.push_back({lattice(i, 0), fitted[i]});
    }
  }
  chart.start();
  chart.draw_grid();
  chart.draw_points(y.size(), [&](Index i) { return Point{x[i], y[i]}; }, 4, "data", y.size());
  constexpr std::array colours{5, 6, 2, 3, 1, 0};  // None is that of the points.
  for (Index f = 0; f < std::ssize(fits); ++f) {
    chart.draw_line(curves[f], get_colour(colours[f % colours.size()]), fits[f].name(), 2.5,
                    get_dash_pattern(f));
  }
  return chart.finish("Fit", "x", "y");
}

template <class = void>
Figure draw_band(const Band& band, const Vector& x, const PlotOptions& options) {
  constexpr std::string_view caller_name = "plot_band";
  return draw_series({caller_name, "Fit and band", "x", "fit"},
                     {{"band", 4, "5 4", make_polyline(caller_name, x, band.lower), {}, false},
                      {"", 4, "5 4", make_polyline(caller_name, x, band.upper), {}, false},
                      {"fit", 0, "none", make_polyline(caller_name, x, band.fit)}},
                     options);
}

template <class = void>
[[nodiscard]] Figure plot_term(const TermCurve& curve, PlotOptions options = {}) {
  if (options.title.empty())
    options.title =
        join({"Term with ", format_number(curve.degrees_of_freedom), " degrees of freedom"});
  if (options.x_label.empty()) options.x_label = join({"column ", curve.column});
  return draw_band(curve, curve.x, options);
}

template <class = void>
Figure draw_residuals(Vector residuals, const Vector& x, const PlotOptions& options) {
  constexpr std::string_view caller_name = "plot_residuals";
  check_paired(caller_name, residuals.size(), x.size());
  for (Index i = 0; i < x.size(); ++i) residuals[i] -= x[i];
  Chart<> chart(caller_name, options);
  include_points(chart, x, residuals);
  chart.y.allow(0);
  chart.start();
  chart.draw_grid();
  chart.draw_points(x.size(), [&](Index i) { return Point{x[i], residuals[i]}; }, 0, "", x.size());
  chart.draw_line({{chart.x.get_value_at(0), 0}, {chart.x.get_value_at(1), 0}}, text_colour, "", 1,
                  "5 4");
  return chart.finish("Residuals", "predicted", "observed \xE2\x88\x92 predicted");
}

template <class = void>
Figure draw_intervals(const PredictionIntervals& intervals, const Vector& truth,
                      const PlotOptions& options) {
  constexpr std::string_view caller_name = "plot_intervals";
  const Index n = truth.size();
  check_paired(caller_name, n, intervals.predictions.size());
  std::vector<Index> order = make_sequence(0, n);
  std::sort(order.begin(), order.end(),
            [&](Index a, Index b) { return intervals.predictions[a] < intervals.predictions[b]; });
  Chart<> chart(caller_name, options);
  include_points(chart, intervals.predictions, truth);
  const Index runs = std::min<Index>(n, 200);
  Polyline lower(runs);
  Polyline upper(runs);
  for (Index r = 0; r < runs; ++r) {
    const Rows rows(order.begin() + n * r / runs, order.begin() + n * (r + 1) / runs);
    const auto mean = [&](const Vector& values) { return select_entries(values, rows).mean(); };
    lower[r] = {mean(intervals.predictions), mean(intervals.lower)};
    upper[r] = {lower[r].x, mean(intervals.upper)};
    chart.y.allow(lower[r].y);
    chart.y.allow(upper[r].y);
  }
  chart.start();
  chart.draw_grid();
  chart.draw_points(
      n, [&](Index i) { return Point{intervals.predictions[i], truth[i]}; }, 4,
      join({std::round(1000 * intervals.coverage(truth)) / 10, "% inside"}), n);
  chart.draw_line(lower, get_colour(5), format_number(100 * intervals.level) + "% intervals");
  chart.draw_line(upper, get_colour(5), "");
  return chart.finish("Prediction intervals", "predicted", "observed");
}

STATLEARN_PRECOMPILED(Figure draw_fits<>(const std::vector<NamedFit>&, const Vector&, const Vector&,
                                         const PlotOptions&));
STATLEARN_PRECOMPILED(Figure draw_band<>(const Band&, const Vector&, const PlotOptions&));
STATLEARN_PRECOMPILED(Figure plot_term<>(const TermCurve&, PlotOptions));
STATLEARN_PRECOMPILED(Figure draw_residuals<>(Vector, const Vector&, const PlotOptions&));
STATLEARN_PRECOMPILED(Figure draw_intervals<>(const PredictionIntervals&, const Vector&,
                                              const PlotOptions&));

}  // namespace statlearn::detail
