#pragma once

#include <ostream>
#include <string>
#include <vector>

#include <statlearn/text/name_lookup.hpp>
#include <statlearn/text/text_table.hpp>

namespace statlearn {

/// The linear predictors of a model. Output k is intercepts[k] + sum_j slopes(j, k) x_j.
struct Coefficients {
  std::vector<std::string> names = {};         ///< For each row of `slopes`.
  std::vector<std::string> output_names = {};  ///< For each column: the response, or a class.
  Vector intercepts = {};
  Matrix slopes = {};
  std::vector<std::string> notes = {};  ///< The scale of the outputs, and of any derived columns.

  /// `output` may be omitted if there is only one.
  [[nodiscard]] double slope(std::string_view name, std::string_view output = "") const {
    constexpr std::string_view caller_name = "Coefficients::slope";
    const Index row = detail::find_name(caller_name, "name", name, names);
    return slopes(row, find_output(caller_name, output));
  }

  [[nodiscard]] double intercept(std::string_view output = "") const {
    return intercepts[find_output("Coefficients::intercept", output)];
  }

  friend std::ostream& operator<<(std::ostream& out, const Coefficients& result) {
    TextTable table;
    std::vector<std::string> header = result.output_names;
    header.emplace(header.begin());
    table.add_row(std::move(header));
    for (Index j = -1; j < result.slopes.rows(); ++j) {
      std::vector<std::string> cells{j < 0 ? "intercept" : result.names[j]};
      for (Index k = 0; k < result.slopes.cols(); ++k)
        cells.push_back(detail::format_number(j < 0 ? result.intercepts[k] : result.slopes(j, k)));
      table.add_row(std::move(cells));
    }
    out << table;
    for (const std::string& note : result.notes) out << note << '\n';
    return out;
  }

 private:
  [[nodiscard]] Index find_output(std::string_view caller_name, std::string_view output) const {
    if (output.empty() && output_names.size() == 1) return 0;
    return detail::find_name(caller_name, "output", output, output_names);
  }
};

}  // namespace statlearn
