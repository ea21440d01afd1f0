#pragma once

#include <statlearn/metrics/calibration_result.hpp>
#include <statlearn/metrics/detail/calibration.hpp>

namespace statlearn {

/// Whether rows that are given probability p are positive in a fraction p of cases.
template <detail::ClassScores Probabilities>
[[nodiscard]] CalibrationCurve calibration_curve(const LabelResponse auto& y,
                                                 const Probabilities& probabilities,
                                                 const CalibrationOptions& options = {}) {
  constexpr std::string_view caller_name = "calibration_curve";
  detail::check_at_least(caller_name, "bins", options.bins, 1);
  return detail::compute_calibration_curve(caller_name, detail::copy_response(caller_name, y),
                                           detail::convert_scores(caller_name, probabilities),
                                           options);
}

}  // namespace statlearn
