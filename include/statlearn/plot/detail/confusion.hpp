#pragma once

#include <statlearn/metrics/metrics.hpp>
#include <statlearn/plot/detail/svg.hpp>

namespace statlearn::detail {

template <class = void>
[[nodiscard]] Figure plot_confusion(const ConfusionMatrix& confusion,
                                    const PlotOptions& options = {}) {
  constexpr std::string_view caller_name = "plot_confusion";
  const Index count = confusion.classes.size();
  if (count < 1 || count > 100 || confusion.counts.rows() != count ||
      confusion.counts.cols() != count) {
    fail<InvalidInput>({caller_name,
                        ": it needs from 1 to 100 classes with a row and a column each, got ",
                        count});
  }
  std::vector<std::string> names;
  std::vector<double> totals(count, 0.0);
  double name_width = 0;
  double cell = std::max(26.0, std::floor(240 / static_cast<double>(count)));
  for (Index i = 0; i < count; ++i) {
    names.push_back(truncate_text(
        get_class_name(caller_name, options, confusion.classes, i, confusion.class_names), 170));
    name_width = std::max(name_width, std::ceil(estimate_text_width(names.back())));
    for (Index j = 0; j < count; ++j) {
      totals[i] += static_cast<double>(confusion.counts(i, j));
      cell = std::max(cell,
                      std::ceil(estimate_text_width(std::to_string(confusion.counts(i, j)))) + 10);
    }
  }
  const std::string title = get_text_or_default(options.title, "Confusion matrix");
  const bool upright = name_width > cell - 4;
  const double side = cell * static_cast<double>(count);
  const double width =
      std::max(name_width + side + 62, std::min(estimate_text_width(title, 16) + 22, 700.0));
  const double left = std::round((width - side + name_width + 22) / 2);
  const double top = 42;

  Svg svg;
  for (Index i = 0; i < count; ++i) {
    const double offset = cell * static_cast<double>(i);
    for (Index j = 0; j < count; ++j) {
      if (confusion.counts(i, j) == 0) continue;
      const double fraction = static_cast<double>(confusion.counts(i, j)) / totals[i];
      const double x = left + cell * static_cast<double>(j);
      svg.add({"<rect x='", x, "' y='", top + offset, "' width='", cell, "' height='", cell,
               "' fill='", get_colour(0), "' opacity='", std::round(6 + 94 * fraction) / 100,
               "'/>"});
      svg.add_text(x + cell / 2, top + offset + cell / 2 + 4.5,
                   std::to_string(confusion.counts(i, j)), "middle",
                   fraction > 0.7 ? " fill='white'" : "");
    }
    svg.add_text(left - 8, top + offset + cell / 2 + 4.5, names[i], "end");
    if (upright) {
      svg.add_vertical_text(left + offset + cell / 2 + 4.5, top + side + 8, names[i], "end");
    } else {
      svg.add_text(left + offset + cell / 2, top + side + 18, names[i], "middle");
    }
  }
  std::string lines;
  for (Index i = 0; i <= count; ++i) {
    const double offset = cell * static_cast<double>(i);
    lines +=
        join({"M", left, " ", top + offset, "h", side, "M", left + offset, " ", top, "v", side});
  }
  svg.stroke(lines, "#cccccc", 1);
  const double bottom = top + side + (upright ? name_width + 30 : 42);
  svg.add_text(left + side / 2, bottom,
               truncate_text(get_text_or_default(options.x_label, "predicted"), side), "middle");
  svg.add_vertical_text(left - name_width - 20, top + side / 2,
                        truncate_text(get_text_or_default(options.y_label, "true"), side),
                        "middle");
  return svg.finish(width, bottom + 14, title);
}

STATLEARN_PRECOMPILED(Figure plot_confusion<>(const ConfusionMatrix&, const PlotOptions&));

}  // namespace statlearn::detail
