#pragma once

#include <array>
#include <cstdio>
#include <fstream>
#include <string>
#include <vector>

#include <statlearn/statlearn.hpp>

/// All that assess found, as plain text and figures.
struct Report {
  using Row = std::array<std::string, 5>;

  std::string title;
  std::string summary;
  std::vector<Row> ranking;  ///< The header first.
  std::vector<std::string> notes;
  std::vector<sl::Figure> best_figures;
  std::vector<sl::Figure> tuning_figures;
};

inline void print(const Report& report) {
  std::printf("%s\n%s\n\n", report.title.c_str(), report.summary.c_str());
  for (const auto& [method, error, spread, seconds, choice] : report.ranking) {
    std::printf("%-21s %18s %15s %8s  %s\n", method.c_str(), error.c_str(), spread.c_str(),
                seconds.c_str(), choice.c_str());
  }
  if (!report.notes.empty()) std::printf("\n");
  for (const std::string& note : report.notes) std::printf("%s\n", note.c_str());
}

inline constexpr const char* style = R"(
body { font: 16px/1.5 sans-serif; color: #222; background: white; max-width: 52rem; margin: 2rem auto; padding: 0 1rem }
h1, li, p { overflow-wrap: anywhere }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .3rem .8rem; border-bottom: 1px solid #ddd; text-align: right }
tr > :first-child, tr > :last-child { text-align: left }
figure { margin: 1.5rem 0 }
figure > svg { max-width: 100%; height: auto }
)";

inline std::string format_html(const Report& report) {
  const auto element = [](const std::string& tag, const std::string& text) {
    return '<' + tag + '>' + sl::escape_markup(text) + "</" + tag + '>';
  };
  std::string page =
      "<!DOCTYPE html>\n<html lang='en'><meta charset='utf-8'>"
      "<meta name='viewport' content='width=device-width'>\n";
  page += element("title", report.title) + "<style>" + style + "</style>\n";
  page += element("h1", report.title) + element("p", report.summary) + "\n<table>\n";
  for (const Report::Row& row : report.ranking) {
    page += "<tr>";
    for (const std::string& cell : row)
      page += element(&row == report.ranking.data() ? "th" : "td", cell);
    page += "</tr>\n";
  }
  page += "</table>\n" +
          element("p",
                  "Each error is that of the whole procedure: missing values, scales and settings "
                  "were learned inside each training fold. The standard errors are a guide, "
                  "not confidence intervals, and methods within about one of each other are "
                  "not told apart. The setting shown is what tuning on all the rows picks.");
  if (!report.notes.empty()) {
    page += "<h2>Notes</h2>\n<ul>\n";
    for (const std::string& note : report.notes) page += element("li", note) + '\n';
    page += "</ul>\n";
  }
  const auto section = [&](const char* heading, const std::vector<sl::Figure>& figures) {
    if (!figures.empty()) page += element("h2", heading) + '\n';
    for (const sl::Figure& figure : figures) page += "<figure>" + figure.svg() + "</figure>\n";
  };
  section("The best method on held-out rows", report.best_figures);
  section("Tuning on all the rows", report.tuning_figures);
  return page + "</html>\n";
}

inline void write_html(const Report& report, const std::string& path) {
  const std::string page = format_html(report);
  std::ofstream file(path, std::ios::binary);
  file << page;
  file.close();
  if (!file) throw std::runtime_error("cannot write " + path);
}
