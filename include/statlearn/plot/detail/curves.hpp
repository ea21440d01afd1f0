#pragma once

#include <statlearn/data/checks.hpp>
#include <statlearn/plot/detail/shapes.hpp>
#include <statlearn/results/bias_variance.hpp>
#include <statlearn/results/criteria.hpp>
#include <statlearn/results/learning_curve.hpp>
#include <statlearn/results/optimism.hpp>
#include <statlearn/results/tuning.hpp>

namespace statlearn::detail {

/// Each candidate's position on the x axis: options.x, or else its number.
inline std::vector<double> get_candidate_positions(std::string_view caller_name,
                                                   const PlotOptions& options, Index count) {
  if (count == 0) fail<InvalidInput>({caller_name, ": there are no candidates"});
  if (!options.x.empty() && std::ssize(options.x) != count) {
    fail<InvalidInput>(
        {caller_name, ": x has ", options.x.size(), " values for ", count, " candidates"});
  }
  std::vector<double> positions = options.x;
  for (Index c = std::ssize(positions); c < count; ++c) positions.push_back(static_cast<double>(c));
  return positions;
}

/// The points (positions[c], height(c)), from left to right.
template <class Height>
Polyline make_sorted_polyline(const std::vector<double>& positions, const Height& height) {
  Polyline points;
  for (Index c = 0; c < std::ssize(positions); ++c) points.push_back({positions[c], height(c)});
  std::sort(points.begin(), points.end(), [](const Point& a, const Point& b) { return a.x < b.x; });
  return points;
}

/// One member of each candidate's result.
template <class Result>
struct MemberSeries {
  double Result::* member;
  const char* name;
  Index colour;
  const char* dashes;
  double Result::* margin = nullptr;
};

template <class Result>
Figure draw_members(const Titles& titles, const std::vector<Result>& curve,
                    std::initializer_list<MemberSeries<Result>> members,
                    const PlotOptions& options) {
  const std::vector<double> positions =
      get_candidate_positions(titles.caller_name, options, std::ssize(curve));
  std::vector<Series> all;
  for (const MemberSeries<Result>& series : members) {
    all.push_back({series.name, series.colour, series.dashes});
    for (std::size_t c = 0; c < curve.size(); ++c) {
      all.back().points.push_back({positions[c], curve[c].*series.member});
      if (series.margin != nullptr) all.back().margins.push_back(curve[c].*series.margin);
    }
  }
  return draw_series(titles, std::move(all), options);
}

template <class = void>
[[nodiscard]] Figure plot_curves(const std::vector<Curve>& curves,
                                 const PlotOptions& options = {}) {
  constexpr std::string_view caller_name = "plot_curves";
  check_at_least(caller_name, "the number of curves", std::ssize(curves), 1);
  const std::vector<double> positions =
      get_candidate_positions(caller_name, options, curves[0].values.size());
  std::vector<Series> all;
  Index named_count = 0;
  for (const Curve& curve : curves) {
    if (curve.values.size() != std::ssize(positions) ||
        std::any_of(curve.values.begin(), curve.values.end(), is_nan)) {
      fail<InvalidInput>({caller_name, ": curve ", all.size(), " must have ", positions.size(),
                          " values, none of them NaN"});
    }
    const Polyline points =
        make_sorted_polyline(positions, [&](Index c) { return curve.values[c]; });
    if (curve.name.empty()) {
      all.push_back({"", 4, "none", points, {}, false});
    } else {
      all.push_back({curve.name, named_count, get_dash_pattern(named_count), points});
      ++named_count;
    }
  }
  return draw_series({caller_name, "Curves", "candidate", "error"}, std::move(all), options);
}

template <class = void>
[[nodiscard]] Figure plot_tuning(const Tuning& tuning, const PlotOptions& options = {}) {
  constexpr std::string_view caller_name = "plot_tuning";
  const std::vector<double> positions =
      get_candidate_positions(caller_name, options, tuning.errors.size());
  if (!tuning.is_consistent())
    fail<InvalidInput>({caller_name, ": the fields of the tuning are inconsistent"});
  const Index count = std::ssize(positions);
  const auto bar_end = [&](Index c, double sign) {
    return tuning.errors[c] + sign * tuning.standard_errors[c];
  };
  Chart<> chart(caller_name, options);
  for (Index c = 0; c < count; ++c) {
    chart.x.include(positions[c]);
    chart.y.include(tuning.errors[c]);
    chart.y.allow(bar_end(c, -1));
    chart.y.allow(bar_end(c, 1));
  }
  chart.start();
  chart.draw_grid();
  for (Index c = 0; c < count; ++c) {
    chart.draw_error_bar({positions[c], tuning.errors[c]}, tuning.standard_errors[c],
                         get_colour(4));
  }
  const Polyline curve = make_sorted_polyline(positions, [&](Index c) { return tuning.errors[c]; });
  chart.draw_line(curve, get_colour(0), "error \xC2\xB1 1 SE");
  chart.draw_points(count, [&](Index c) { return curve[c]; }, 0, "", count > 60 ? 1000 : count);
  const double limit = bar_end(tuning.best, 1);
  chart.draw_line({{chart.x.get_value_at(0), limit}, {chart.x.get_value_at(1), limit}}, "#666666",
                  "best + 1 SE", 1, "5 4");
  chart.mark_x(positions[tuning.best], get_colour(5), "best", "2 3");
  return chart.finish("Tuning", "candidate", "cross-validated error");
}

template <class = void>
[[nodiscard]] Figure plot_bias_variance(const std::vector<BiasVariance>& curve,
                                        const PlotOptions& options = {}) {
  return draw_members<BiasVariance>(
      {"plot_bias_variance", "Bias and variance", "candidate", "expected squared error"}, curve,
      {{&BiasVariance::error, "test error", 6, "none"},
       {&BiasVariance::bias_squared, "squared bias", 0, "8 3"},
       {&BiasVariance::variance, "variance", 1, "none"},
       {&BiasVariance::noise, "noise", 2, "2 3"}},
      options);
}

template <class = void>
[[nodiscard]] Figure plot_bias_variance(const std::vector<ClassBiasVariance>& curve,
                                        const PlotOptions& options = {}) {
  return draw_members<ClassBiasVariance>(
      {"plot_bias_variance", "Bias and variance", "candidate", "expected error rate"}, curve,
      {{&ClassBiasVariance::error, "test error", 6, "none"},
       {&ClassBiasVariance::bias_effect, "bias effect", 0, "8 3"},
       {&ClassBiasVariance::variance_effect, "variance effect", 1, "none"},
       {&ClassBiasVariance::noise, "Bayes error", 2, "2 3"}},
      options);
}

template <class = void>
[[nodiscard]] Figure plot_bias_variance(const std::vector<ResampledBiasVariance>& curve,
                                        const PlotOptions& options = {}) {
  return draw_members<ResampledBiasVariance>(
      {"plot_bias_variance", "Variance, by resampling", "candidate", "expected loss"}, curve,
      {{&ResampledBiasVariance::error, "test error", 6, "none"},
       {&ResampledBiasVariance::bias_and_noise, "bias + noise", 0, "8 3"},
       {&ResampledBiasVariance::variance, "variance", 1, "none"}},
      options);
}

template <class = void>
[[nodiscard]] Figure plot_optimism(const std::vector<Optimism>& curve,
                                   const PlotOptions& options = {}) {
  return draw_members<Optimism>(
      {"plot_optimism", "Training and test error", "candidate", "error"}, curve,
      {{&Optimism::test_error, "test \xC2\xB1 1 SE", 0, "none", &Optimism::standard_error},
       {&Optimism::training_error, "training", 1, "8 3"}},
      options);
}

template <class = void>
[[nodiscard]] Figure plot_criteria(const std::vector<Criteria>& curve, PlotOptions options = {}) {
  const bool has_positions = !options.x.empty();
  for (std::size_t c = 0; !has_positions && c < curve.size(); ++c)
    options.x.push_back(curve[c].degrees_of_freedom);
  return draw_members<Criteria>(
      {"plot_criteria", "Information criteria", has_positions ? "candidate" : "degrees of freedom",
       "criterion"},
      curve, {{&Criteria::aic, "AIC", 0, "none"}, {&Criteria::bic, "BIC", 1, "8 3"}}, options);
}

template <class = void>
[[nodiscard]] Figure plot_learning_curve(const LearningCurve& curve, PlotOptions options = {}) {
  std::vector<Optimism> errors;
  options.x.clear();
  for (Index s = 0; s < curve.test_errors.size(); ++s) {
    options.x.push_back(static_cast<double>(curve.sizes.at(s)));
    errors.push_back({curve.training_errors[s], curve.test_errors[s], 0, curve.standard_errors[s]});
  }
  options.title = get_text_or_default(options.title, "Learning curve");
  options.x_label = get_text_or_default(options.x_label, "training rows");
  return plot_optimism(errors, options);
}

STATLEARN_PRECOMPILED(Figure plot_curves<>(const std::vector<Curve>&, const PlotOptions&));
STATLEARN_PRECOMPILED(Figure plot_tuning<>(const Tuning&, const PlotOptions&));
STATLEARN_PRECOMPILED(Figure plot_bias_variance<>(const std::vector<BiasVariance>&,
                                                  const PlotOptions&));
STATLEARN_PRECOMPILED(Figure plot_bias_variance<>(const std::vector<ClassBiasVariance>&,
                                                  const PlotOptions&));
STATLEARN_PRECOMPILED(Figure plot_bias_variance<>(const std::vector<ResampledBiasVariance>&,
                                                  const PlotOptions&));
STATLEARN_PRECOMPILED(Figure plot_optimism<>(const std::vector<Optimism>&, const PlotOptions&));
STATLEARN_PRECOMPILED(Figure plot_criteria<>(const std::vector<Criteria>&, PlotOptions));
STATLEARN_PRECOMPILED(Figure plot_learning_curve<>(const LearningCurve&, PlotOptions));

}  // namespace statlearn::detail
