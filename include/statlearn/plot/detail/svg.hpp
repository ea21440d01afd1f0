#pragma once

#include <array>
#include <cmath>
#include <span>
#include <string>

#include <statlearn/plot/escape.hpp>
#include <statlearn/plot/figure.hpp>

namespace statlearn::detail {

/// Okabe and Ito's colours, which stay apart under the common kinds of colour blindness.
inline const char* get_colour(Index k) {
  constexpr std::array colours{"#0072b2", "#e69f00", "#009e73", "#cc79a7",
                               "#56b4e9", "#d55e00", "#000000", "#f0e442"};
  return colours[k % colours.size()];
}

/// SVG dash arrays, so that neighbouring lines differ in more than colour.
inline const char* get_dash_pattern(Index k) {
  constexpr std::array patterns{"none", "8 3", "2 3"};
  return patterns[k % patterns.size()];
}

inline constexpr const char* text_colour = "#222222";

/// A coordinate, to a tenth of a pixel.
inline double round_pixel(double value) {
  return std::round(std::clamp(value, -1e5, 1e5) * 10) / 10 + 0.0;
}

/// An upper estimate of the width of text in pixels, since the font is the viewer's.
inline double estimate_text_width(std::string_view text, double size = 13) {
  double ems = 0;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    if (byte >= 0xE0 || c == 'W' || c == 'M' || c == 'm' || c == 'w') {
      ems += 1;
    } else if (byte < 0x80 || byte >= 0xC0) {
      ems += c >= 'A' && c <= 'Z' ? 0.75 : 0.62;
    }
  }
  return ems * size;
}

/// The text, cut with an ellipsis if it would be wider than `width_limit`.
inline std::string truncate_text(std::string text, double width_limit, double size = 13) {
  if (estimate_text_width(text, size) <= width_limit) return text;
  text.resize(std::min<std::size_t>(text.size(), 1024));
  while (!text.empty() && estimate_text_width(text, size) > width_limit - size) text.pop_back();
  return text.substr(0, count_valid_utf8_bytes(text)) + "\xE2\x80\xA6";
}

/// The elements of a picture, in the order in which they are drawn.
class Svg {
 public:
  void add(MessageParts pieces) { body_ += join(pieces) + '\n'; }

  /// `anchor` is start, middle or end.
  void add_text(double x, double y, const std::string& content, const char* anchor,
                std::string_view style = "") {
    if (content.empty()) return;
    add({"<text x='", round_pixel(x), "' y='", round_pixel(y), "' text-anchor='", anchor, "'",
         style, ">", escape_markup(content), "</text>"});
  }

  /// Text that reads upwards.
  void add_vertical_text(double x, double y, const std::string& content, const char* anchor,
                         std::string_view style = "") {
    add_text(x, y, content, anchor,
             join({style, " transform='rotate(-90 ", round_pixel(x), " ", round_pixel(y), ")'"}));
  }

  void stroke(const std::string& path, const char* stroke_colour, double thickness,
              std::string_view style = "") {
    if (path.empty()) return;
    add({"<path d='", path, "' fill='none' stroke='", stroke_colour, "' stroke-width='", thickness,
         "'", style, "/>"});
  }

  [[nodiscard]] Figure finish(double width, double height, const std::string& title) {
    add_text(width / 2, 26, truncate_text(title, width - 20, 16), "middle", " font-size='16'");
    return {
        join({"<svg xmlns='http://www.w3.org/2000/svg' width='", round_pixel(width), "' height='",
              round_pixel(height), "' viewBox='0 0 ", round_pixel(width), " ", round_pixel(height),
              "' font-family='sans-serif' font-size='13' fill='", text_colour,
              "' role='img'>\n<title>", escape_markup(title),
              "</title>\n<rect width='100%' height='100%' fill='white'/>\n", body_, "</svg>\n"}),
        round_pixel(width), round_pixel(height)};
  }

 private:
  std::string body_;
};

inline std::string get_text_or_default(const std::string& given, const char* fallback) {
  return given.empty() ? fallback : given;
}

/// The name of classes[k]: from the options, or else from a result's own `class_names`.
inline std::string get_class_name(std::string_view caller_name, const PlotOptions& options,
                                  const Labels& classes, Index k,
                                  std::span<const std::string> class_names = {}) {
  if (!options.class_names.empty()) class_names = options.class_names;
  if (class_names.empty()) return std::to_string(classes[k]);
  if (std::ssize(class_names) != classes.size()) {
    fail<InvalidInput>({caller_name, ": there are ", class_names.size(), " class_names for ",
                        classes.size(), " classes"});
  }
  return class_names[k];
}

}  // namespace statlearn::detail
