#pragma once

#include <ostream>

#include <statlearn/core/random.hpp>
#include <statlearn/text/text_table.hpp>
#include <statlearn/uncertainty/detail/bootstrap_intervals.hpp>

namespace statlearn {

struct BootstrapOptions {
  Index replicates = 2000;
  Seed seed = 0;
  Labels groups = {};  ///< If given, one for each row: whole groups are drawn, not rows.
};

/// The result of bootstrap, with an entry or a column for each entry of the statistic.
struct Bootstrap {
  Vector estimates = {};  ///< On the data itself.
  Vector bias = {};       ///< The mean of the replicates, less the estimate.
  Vector standard_errors = {};
  Vector acceleration = {};  ///< A sixth of the skewness of the estimate, by the jackknife.
  Matrix replicates = {};

  /// The central fraction `level` of the replicates.
  [[nodiscard]] Interval percentile(double level = 0.95, Index entry = 0) const {
    return detail::SortedReplicates("Bootstrap::percentile", replicates, entry, level)
        .compute_percentile_interval();
  }

  /// The bias-corrected and accelerated interval, which allows for bias and skew. It is a FitError
  /// if that moves an end beyond all the replicates.
  [[nodiscard]] Interval bca(double level = 0.95, Index entry = 0) const {
    const detail::SortedReplicates sorted("Bootstrap::bca", replicates, entry, level);
    return sorted.compute_bca_interval(estimates[entry], acceleration[entry]);
  }
};

inline std::ostream& operator<<(std::ostream& out, const Bootstrap& result) {
  TextTable table;
  table.row({"entry", "estimate", "bias", "standard error", "95% percentile", "95% BCa"});
  const auto format_interval = [](const auto& compute_interval) -> std::string {
    try {
      const Interval interval = compute_interval();
      return detail::format_number(interval.lower) + " to " + detail::format_number(interval.upper);
    } catch (const std::exception&) {
      return "too few replicates";
    }
  };
  for (Index j = 0; j < result.estimates.size(); ++j) {
    table.row({j, result.estimates[j], result.bias[j], result.standard_errors[j],
               format_interval([&] { return result.percentile(0.95, j); }),
               format_interval([&] { return result.bca(0.95, j); })});
  }
  return out << table;
}

}  // namespace statlearn
