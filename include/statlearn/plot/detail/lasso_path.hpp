#pragma once

#include <statlearn/linear/lasso_path.hpp>
#include <statlearn/plot/detail/shapes.hpp>

namespace statlearn::detail {

template <class = void>
[[nodiscard]] Figure plot_path(const LassoPath& path,
                               const std::vector<std::string>& given_names = {},
                               PlotOptions options = {}) {
  constexpr std::string_view caller_name = "plot_path";
  const std::vector<std::string>& names = given_names.empty() ? path.names : given_names;
  if (!names.empty() && std::ssize(names) != path.slopes.rows()) {
    fail<InvalidInput>(
        {caller_name, ": there are ", names.size(), " names for ", path.slopes.rows(), " columns"});
  }
  const Vector& scales = path.scales;
  const bool is_standardized = scales.size() > 0;
  if (is_standardized && scales.size() != path.slopes.rows()) {
    fail<InvalidInput>({caller_name, ": there are ", scales.size(), " scales for ",
                        path.slopes.rows(), " columns"});
  }
  std::vector<Series> all;
  std::vector<char> is_drawn(path.slopes.rows(), 0);
  for (Index k = 0; k < path.slopes.cols(); ++k) {
    for (Index j = 0; j < path.slopes.rows() && all.size() < 207; ++j) {
      if (path.slopes(j, k) == 0 || std::exchange(is_drawn[j], 1) != 0) continue;
      const Index entry_order = std::ssize(all);
      const double scale = is_standardized ? scales[j] : 1;
      Series series{"",     4,
                    "none", make_polyline(caller_name, path.lambdas, scale * path.slopes.row(j)),
                    {},     entry_order < 7};
      if (entry_order < 7)
        series = {names.empty() ? join({"column ", j}) : names[j], entry_order,
                  get_dash_pattern(entry_order), series.points};
      all.push_back(series);
    }
  }
  // The named series are drawn last, on top.
  std::rotate(all.begin(), all.begin() + std::min<Index>(std::ssize(all), 7), all.end());
  all.push_back(
      {"", 6, "none", make_polyline(caller_name, path.lambdas, 0 * path.lambdas), {}, false});
  options.log_x = true;
  return draw_series(
      {caller_name, "Lasso path", "lambda", is_standardized ? "standardised slope" : "slope"},
      std::move(all), options);
}

STATLEARN_PRECOMPILED(Figure plot_path<>(const LassoPath&, const std::vector<std::string>&,
                                         PlotOptions));

}  // namespace statlearn::detail
