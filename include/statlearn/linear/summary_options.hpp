#pragma once

#include <string>
#include <vector>

#include <statlearn/data/checks.hpp>
#include <statlearn/data/weight_totals.hpp>

namespace statlearn {

/// How the covariance of the estimates is found. hc0 to hc3 allow for heteroscedasticity (MacKinnon
/// and White 1985), and hc3 does best in small samples.
enum class Covariance : char { classical, hc0, hc1, hc2, hc3 };

struct SummaryOptions {
  std::vector<std::string> names = {};  ///< Of the columns.
  Covariance covariance = Covariance::classical;

  /// If given, one for each row: rows of a cluster may be correlated. The covariance is then CR2,
  /// with degrees of freedom for each term. hc0 and hc1 give the conventional estimator instead,
  /// and hc3 the jackknife over clusters.
  Labels clusters = {};
  double level = 0.95;
  WeightKind weight_kind = WeightKind::automatic;
};

namespace detail {

inline bool is_robust(const SummaryOptions& options) {
  return options.covariance != Covariance::classical || options.clusters.size() > 0;
}

inline bool uses_cr2(const SummaryOptions& options) {
  return options.clusters.size() > 0 &&
         (options.covariance == Covariance::classical || options.covariance == Covariance::hc2);
}

inline void check_summary_options(const SummaryOptions& options, Index rows, Index columns) {
  constexpr std::string_view caller_name = "summary";
  check_level(caller_name, options.level);
  if (options.clusters.size() > 0)
    check_entry_count(caller_name, "clusters", options.clusters.size(), rows);
  if (options.names.empty() || std::ssize(options.names) == columns) return;
  fail<InvalidInput>(
      {caller_name, ": there are ", options.names.size(), " names for ", columns, " columns"});
}

}  // namespace detail

}  // namespace statlearn
