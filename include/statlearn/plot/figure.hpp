#pragma once

#include <ostream>
#include <string>
#include <utility>
#include <vector>

#include <statlearn/core/types.hpp>
#include <statlearn/io/detail/write_file.hpp>

namespace statlearn {

/// What is left empty gets a default that suits the plot. All text is UTF-8, and stays text.
struct PlotOptions {
  std::string title = {};
  std::string x_label = {};
  std::string y_label = {};
  std::vector<double> x = {};  ///< For curves over candidates: each one's value, such as its k.
  bool log_x = false;
  bool log_y = false;
  /// For the classes in sorted order, in place of any names that the result has.
  std::vector<std::string> class_names = {};
};

/// For plot_curves: a value for each candidate. One with no name stays out of the legend.
struct Curve {
  std::string name = {};
  Vector values = {};
};

/// A picture, as one self-contained SVG element that can also stand inside HTML.
class Figure {
 public:
  Figure(std::string svg, double width, double height)
      : svg_(std::move(svg)), width_(width), height_(height) {}

  [[nodiscard]] const std::string& svg() const { return svg_; }
  [[nodiscard]] double width() const { return width_; }  ///< In pixels.
  [[nodiscard]] double height() const { return height_; }

  void save(const std::string& path) const {
    detail::write_file("Figure::save", path, [&](std::ostream& out) { out << svg_; });
  }

  friend std::ostream& operator<<(std::ostream& out, const Figure& figure) {
    return out << figure.svg_;
  }

 private:
  std::string svg_;
  double width_;
  double height_;
};

}  // namespace statlearn
