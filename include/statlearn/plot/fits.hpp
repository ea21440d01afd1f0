#pragma once

#include <statlearn/plot/detail/fits.hpp>
#include <statlearn/plot/named_fit.hpp>

// Scatter plots for regression.

namespace statlearn {

/// Figure plot_term(TermCurve, PlotOptions = {});
///
/// What an additive model's curve(column) gave.
using detail::plot_term;

/// Models of one column, drawn over the points (x, y).
template <RealResponse T>
[[nodiscard]] Figure plot_fits(const std::vector<NamedFit>& fits, const Features auto& x,
                               const T& y, const PlotOptions& options = {}) {
  constexpr std::string_view caller_name = "plot_fits";
  const Vector x_values = detail::copy_response(
      caller_name, detail::to_matrix(detail::make_view(detail::as_column(x))), "x");
  return detail::draw_fits(
      fits, x_values,
      detail::copy_training_response<Vector>(caller_name, detail::make_view(x_values), y), options);
}

/// The same for one model.
template <detail::Predicts<Vector> Model>
[[nodiscard]] Figure plot_fit(const Model& model, const Features auto& x,
                              const RealResponse auto& y, const PlotOptions& options = {}) {
  struct ModelRef {  // The model may be large, or have no copy constructor.
    const Model* model;
    [[nodiscard]] auto predict(const Matrix& points) const { return model->predict(points).eval(); }
  };
  return plot_fits({{"fit", ModelRef{&model}}}, x, y, options);
}

/// A curve between the edges of its band: any Band, with the x that it was made for.
[[nodiscard]] Figure plot_band(const Band& band, const RealResponse auto& x,
                               const PlotOptions& options = {}) {
  return detail::draw_band(band, detail::copy_response("plot_band", x, "x"), options);
}

/// Residuals against predictions. Held-out predictions show best what the model misses.
template <RealResponse T>
[[nodiscard]] Figure plot_residuals(const T& y, const RealResponse auto& predicted,
                                    const PlotOptions& options = {}) {
  constexpr std::string_view caller_name = "plot_residuals";
  return detail::draw_residuals(detail::copy_response(caller_name, y),
                                detail::copy_response(caller_name, predicted, "predicted"),
                                options);
}

/// Responses against predictions, between the ends of their intervals. Past 200 rows, the ends are
/// averaged over runs of neighbouring predictions.
template <RealResponse T>
[[nodiscard]] Figure plot_intervals(const PredictionIntervals& intervals, const T& y,
                                    const PlotOptions& options = {}) {
  return detail::draw_intervals(intervals, detail::copy_response("plot_intervals", y), options);
}

}  // namespace statlearn
