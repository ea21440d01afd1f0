#pragma once

#include <map>

#include <statlearn/metrics/calibration_result.hpp>
#include <statlearn/metrics/detail/ranked_scores.hpp>

namespace statlearn::detail {

/// The bin of each step of a ranking, counting from the lowest probabilities.
template <class = void>
std::vector<Index> assign_bins(const RankedScores& ranks, Index max_bins) {
  const double bin_size =
      (ranks.all_positives + ranks.all_negatives) / static_cast<double>(max_bins);
  std::vector<Index> bin_of_step(ranks.size());
  double rows_below = 0;
  double interval = -1;
  Index bin = -1;
  for (Index t = ranks.size() - 1; t >= 0; --t) {
    const double count = ranks.positives[t] + ranks.negatives[t];
    const double step_interval = std::floor((rows_below + count / 2) / bin_size);
    if (std::exchange(interval, step_interval) != step_interval) ++bin;
    bin_of_step[t] = bin;
    rows_below += count;
  }
  return bin_of_step;
}

/// The curve of independent rows.
template <class = void>
CalibrationCurve make_calibration_curve(std::string_view caller_name, const RankedScores& ranks,
                                        Rows bin_of_step) {
  check_proportion(caller_name, "each probability", ranks.scores.back());
  if (ranks.scores[0] > 1 + 1e-9)
    check_proportion(caller_name, "each probability", ranks.scores[0]);
  const Vector zeros = Vector::Zero(bin_of_step[0] + 1);
  CalibrationCurve curve{zeros, zeros, zeros, std::vector<Index>(zeros.size(), 0)};
  for (Index t = ranks.size() - 1; t >= 0; --t) {
    const Index b = bin_of_step[t];
    const double p = std::min(ranks.scores[t], 1.0);
    const double count = ranks.positives[t] + ranks.negatives[t];
    curve.counts[b] += static_cast<Index>(count);
    curve.predicted[b] += count * p;
    curve.observed[b] += ranks.positives[t];
    curve.standard_errors[b] += count * p * (1 - p);
  }
  for (Index b = 0; b < zeros.size(); ++b) {
    const auto count = static_cast<double>(curve.counts[b]);
    curve.predicted[b] /= count;
    curve.observed[b] /= count;
    curve.standard_errors[b] = std::sqrt(curve.standard_errors[b]) / count;
  }
  return curve;
}

/// The repeats of a row share its label, so within a bin their standard deviations add, not their
/// variances. Clusters get the sandwich variance of the residuals, if that is larger.
template <class = void>
void correct_for_dependence(CalibrationCurve& curve, const HeldOutProbabilities& held_out,
                            const HeldOutScores& entries, FunctionRef<Index(Index)> get_bin) {
  const Index bin_count = std::ssize(curve.counts);
  const Groups bins(0, entries.y.size(), bin_count, get_bin);
  const std::vector<Index>& rows = held_out.rows;
  const double distinct_rows = count_tested_rows(held_out);
  const auto count_rows = [&](Index entry_count) {
    return std::llround(static_cast<double>(entry_count) * distinct_rows /
                        static_cast<double>(rows.size()));
  };
  Index entries_below = 0;
  for (Index b = 0; b < bin_count; ++b) {
    double row_variance = 0;
    double deviation = 0;
    std::map<int, double> cluster_residuals;
    const Index count = std::ssize(bins[b]);
    for (Index i = 0; i < count; ++i) {
      const Index e = bins[b][i];
      const double p = std::min(entries.scores[e], 1.0);
      deviation += std::sqrt(p * (1 - p));
      if (i + 1 == count || rows[bins[b][i + 1]] != rows[e]) {
        row_variance += square(std::exchange(deviation, 0));
      }
      if (held_out.clusters.size() == 0) continue;
      cluster_residuals[held_out.clusters[rows[e]]] +=
          (entries.y[e] == entries.positive ? 1 : 0) - p;
    }
    double cluster_variance = 0;
    for (const auto& [cluster, residual] : cluster_residuals) cluster_variance += square(residual);
    curve.standard_errors[b] =
        std::sqrt(std::max(row_variance, cluster_variance)) / static_cast<double>(count);
    curve.counts[b] = count_rows(entries_below + count) - count_rows(entries_below);
    entries_below += count;
  }
}

template <class = void>
CalibrationCurve compute_calibration_curve(std::string_view caller_name, const Labels& y,
                                           const Vector& probabilities,
                                           const CalibrationOptions& options) {
  const RankedScores ranks = rank_scores(caller_name, y, probabilities, options.positive);
  return make_calibration_curve(caller_name, ranks, assign_bins(ranks, options.bins));
}

template <class = void>
CalibrationCurve compute_calibration_curve(std::string_view caller_name, const Labels& y,
                                           const HeldOutProbabilities& held_out,
                                           const CalibrationOptions& options) {
  const HeldOutScores entries(caller_name, y, held_out, options.positive);
  const RankedScores ranks = rank_scores(caller_name, entries.y, entries.scores, entries.positive);
  const std::vector<Index> bin_of_step = assign_bins(ranks, options.bins);
  CalibrationCurve curve = make_calibration_curve(caller_name, ranks, bin_of_step);
  correct_for_dependence(curve, held_out, entries,
                         [&](Index e) { return bin_of_step[ranks.find_step(entries.scores[e])]; });
  return curve;
}

STATLEARN_PRECOMPILED(CalibrationCurve compute_calibration_curve<>(std::string_view, const Labels&,
                                                                   const Vector&,
                                                                   const CalibrationOptions&));
STATLEARN_PRECOMPILED(CalibrationCurve compute_calibration_curve<>(std::string_view, const Labels&,
                                                                   const HeldOutProbabilities&,
                                                                   const CalibrationOptions&));

}  // namespace statlearn::detail
