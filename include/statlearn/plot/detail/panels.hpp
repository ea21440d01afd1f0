#pragma once

#include <statlearn/data/checks.hpp>
#include <statlearn/plot/detail/svg.hpp>

namespace statlearn::detail {

template <class = void>
[[nodiscard]] Figure panels(const std::vector<Figure>& figures, Index columns = 2,
                            const std::string& title = {}) {
  check_at_least("panels", "the number of figures", std::ssize(figures), 1);
  check_at_least("panels", "columns", columns, 1);
  columns = std::min(columns, std::ssize(figures));
  double width = 0;
  double height = 0;
  for (const Figure& figure : figures) {
    width = std::max(width, figure.width());
    height = std::max(height, figure.height());
  }
  const double top = title.empty() ? 0 : 36;
  const auto multiply_size = [](Index count, double size) {
    return static_cast<double>(count) * size;
  };
  Svg svg;
  for (Index f = 0; f < std::ssize(figures); ++f) {
    svg.add({"<g transform='translate(", round_pixel(multiply_size(f % columns, width)), " ",
             round_pixel(top + multiply_size(f / columns, height)), ")'>", figures[f].svg(),
             "</g>"});
  }
  return svg.finish(multiply_size(columns, width),
                    top + multiply_size(divide_up(std::ssize(figures), columns), height), title);
}

STATLEARN_PRECOMPILED(Figure panels<>(const std::vector<Figure>&, Index, const std::string&));

}  // namespace statlearn::detail
