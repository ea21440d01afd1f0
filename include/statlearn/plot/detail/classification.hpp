#pragma once

#include <statlearn/metrics/calibration_result.hpp>
#include <statlearn/metrics/roc_result.hpp>
#include <statlearn/plot/detail/shapes.hpp>
#include <statlearn/results/intervals.hpp>

namespace statlearn::detail {

inline std::string format_curve_title(const char* title, const std::string& class_name) {
  return class_name.empty() ? title : join({title, " for class ", class_name});
}

template <class = void>
[[nodiscard]] Figure plot_roc(const RocCurve& roc, const PlotOptions& options = {}) {
  constexpr std::string_view caller_name = "plot_roc";
  Polyline points = make_polyline(caller_name, roc.false_positive_rates, roc.true_positive_rates);
  if (options.log_x) std::erase_if(points, [](const auto& point) { return point.x == 0; });
  Polyline chance;
  for (const Point& point : points) chance.push_back({point.x, point.x});
  const std::string title = format_curve_title("ROC curve", roc.class_name);
  return draw_series({caller_name, title.c_str(), "false positive rate", "true positive rate"},
                     {{join({"AUC ", std::round(roc.auc * 1000) / 1000}), 0, "none", points},
                      {"chance", 6, "5 4", chance, {}, false}},
                     options);
}

template <class = void>
[[nodiscard]] Figure plot_precision_recall(const PrecisionRecallCurve& curve,
                                           const PlotOptions& options = {}) {
  constexpr std::string_view caller_name = "plot_precision_recall";
  Polyline steps;  // Each precision holds over the recall that its threshold adds.
  for (const Point& point : make_polyline(caller_name, curve.recall, curve.precision)) {
    if (!options.log_x || (!steps.empty() && steps.back().x > 0))
      steps.push_back({steps.empty() ? 0 : steps.back().x, point.y});
    if (!options.log_x || point.x > 0) steps.push_back(point);
  }
  if (steps.empty()) fail<InvalidInput>({caller_name, ": there is nothing to draw"});
  const double prevalence = steps.back().y;
  const std::string title = format_curve_title("Precision and recall", curve.class_name);
  return draw_series(
      {caller_name, title.c_str(), "recall", "precision"},
      {{join({"average ", std::round(curve.average_precision * 1000) / 1000}), 0, "none", steps},
       {"chance", 6, "5 4", {{steps[0].x, prevalence}, {1, prevalence}}, {}, false}},
      options);
}

template <class = void>
[[nodiscard]] Figure plot_calibration(const CalibrationCurve& curve,
                                      const PlotOptions& options = {}) {
  constexpr std::string_view caller_name = "plot_calibration";
  const std::string title = format_curve_title("Calibration", curve.class_name);
  return draw_series({caller_name, title.c_str(), "predicted probability", "observed fraction"},
                     {{"observed \xC2\xB1 1 SE",
                       0,
                       "none",
                       make_polyline(caller_name, curve.predicted, curve.observed),
                       {curve.standard_errors.begin(), curve.standard_errors.end()}},
                      {"calibrated",
                       6,
                       "5 4",
                       make_polyline(caller_name, curve.predicted, curve.predicted),
                       {},
                       false}},
                     options);
}

template <class = void>
[[nodiscard]] Figure plot_sets(const PredictionSets& sets, const PlotOptions& options = {}) {
  std::vector<NamedEstimate> sizes;
  for (Index i = 0; i < sets.contains.rows(); ++i) {
    const Index size = std::min<Index>(sets.contains.row(i).count(), 19);
    for (Index s = std::ssize(sizes); s <= size; ++s)
      sizes.push_back({join({s, s == 19 ? " or more" : ""}), 0, {}});
    sizes[size].bar.upper = sizes[size].value += 1;
  }
  return draw_estimates({"plot_sets", "Prediction sets", "rows", "classes in the set"}, sizes, true,
                        options);
}

STATLEARN_PRECOMPILED(Figure plot_roc<>(const RocCurve&, const PlotOptions&));
STATLEARN_PRECOMPILED(Figure plot_precision_recall<>(const PrecisionRecallCurve&,
                                                     const PlotOptions&));
STATLEARN_PRECOMPILED(Figure plot_calibration<>(const CalibrationCurve&, const PlotOptions&));
STATLEARN_PRECOMPILED(Figure plot_sets<>(const PredictionSets&, const PlotOptions&));

}  // namespace statlearn::detail
