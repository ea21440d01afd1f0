#pragma once

#include <ostream>

#include <statlearn/core/floating_point.hpp>
#include <statlearn/data/weight_totals.hpp>
#include <statlearn/linear/detail/mean_band.hpp>
#include <statlearn/linear/detail/nesting.hpp>
#include <statlearn/linear/optional_statistic.hpp>
#include <statlearn/results/band.hpp>
#include <statlearn/text/text_table.hpp>

namespace statlearn {

/// A term that is not `estimated` has an infinite standard error, and so an unbounded interval, the
/// Wald statistic 0 and the p-value 1.
enum class TermStatus : char {
  estimated,
  aliased,   ///< Its column is constant, or a combination of others, and was left out. Its estimate
             ///< is 0.
  infinite,  ///< The data are separated, and its estimate is plus or minus infinity.
  untestable  ///< It has an estimate but no Wald test, for a reason that Summary::notes gives.
};

/// The result of summary. Each term has an entry: the intercept first and then each column. With
/// more than two classes those repeat for each class after the first.
struct Summary {
  std::vector<std::string> names = {};
  std::vector<TermStatus> status = {};
  Vector estimates = {};
  Vector standard_errors = {};
  Vector statistics = {};  ///< t, or z where `test_freedom` is infinite.
  Vector p_values = {};    ///< Two-sided.
  Vector lower = {};       ///< The ends of the confidence intervals.
  Vector upper = {};
  Matrix covariance = {};  ///< Zero in the rows and columns of terms that are not estimated.
  double level = 0;
  double test_freedom = 0;  ///< The degrees of freedom of bands, and the least of any term.
  bool robust = false;      ///< Whether the errors allow for heteroscedastic or clustered noise.

  Family family = Family::gaussian;
  WeightKind weight_kind = WeightKind::frequency;  ///< As applied, so never `automatic`.
  double observations = 0;  ///< The sum of frequency weights, or else the number of rows.
  double residual_degrees_of_freedom = 0;
  double deviance = 0;       ///< For least squares, the RSS.
  double null_deviance = 0;  ///< With no columns but an offset.
  double dispersion = 1;     ///< For least squares the noise variance; 1 for classes and counts.
  double aic = 0;
  double bic = 0;

  /// 1 - deviance / null_deviance. Each is minus infinity where it is undefined; see `notes`.
  double r_squared = 0;
  double adjusted_r_squared = 0;

  /// The test that all slopes are zero. With classical errors it is the F test, or for classes and
  /// counts the likelihood ratio over its degrees of freedom; with robust ones it is Wald's.
  OptionalStatistic f_statistic = {};
  OptionalStatistic f_p_value = {};

  /// The cause of each result that is unavailable, and how a dataset was prepared.
  std::vector<std::string> notes = {};

  /// For each column, 1 / (1 - its R^2 on the others); infinite if aliased.
  Vector variance_inflation = {};

  /// For each row, unless there are more than two classes; 0 at weight 0. At leverage 1 Cook's
  /// distance is infinite.
  Vector leverages = {};
  Vector cooks_distances = {};

  /// Those of each term's test and interval. They differ only under CR2 clustered errors.
  Vector term_degrees_of_freedom = {};

  detail::BandParts band_parts = {};
  detail::NestingEvidence nesting_evidence = {};

  /// For the mean response at each row of X. It is made on the scale of the link.
  [[nodiscard]] Band confidence_band(const Features auto& X) const {
    return detail::compute_mean_band("Summary::confidence_band", band_parts, family, level,
                                     test_freedom, 0, detail::make_view(X));
  }

  /// For a new response at each row of X, if the noise is normal with constant variance.
  [[nodiscard]] Band prediction_band(const Features auto& X) const {
    constexpr std::string_view caller_name = "Summary::prediction_band";
    if (family != Family::gaussian || band_parts.link != Link::identity) {
      detail::fail<InvalidInput>(
          {caller_name, ": this needs least squares; use conformal for other models"});
    }
    return detail::compute_mean_band(caller_name, band_parts, family, level, test_freedom,
                                     dispersion, detail::make_view(X));
  }
};

inline std::ostream& operator<<(std::ostream& out, const Summary& summary) {
  TextTable terms;
  terms.row({"", "estimate", "standard error",
             detail::is_infinite(summary.test_freedom) ? "z" : "t", "p-value",
             detail::format_number(100 * summary.level) + "% from", "to"});
  for (Index j = 0; j < summary.estimates.size(); ++j) {
    if (summary.status[j] == TermStatus::aliased) {
      terms.row({summary.names[j], "aliased"});
    } else if (summary.status[j] == TermStatus::infinite) {
      terms.row(
          {summary.names[j], summary.estimates[j] < 0 ? "-infinite" : "infinite", "(separated)"});
    } else if (summary.status[j] == TermStatus::untestable) {
      terms.row({summary.names[j], summary.estimates[j], "unavailable"});
    } else {
      terms.row({summary.names[j], summary.estimates[j], summary.standard_errors[j],
                 summary.statistics[j], summary.p_values[j], summary.lower[j], summary.upper[j]});
    }
  }
  TextTable fit;
  fit.row(
      {"observations", summary.observations, "residual df", summary.residual_degrees_of_freedom});
  if (summary.family == Family::gaussian) {
    if (detail::is_finite(summary.r_squared))
      fit.row({"R^2", summary.r_squared, "adjusted", summary.adjusted_r_squared});
    fit.row({"RSS", summary.deviance, "residual SD", std::sqrt(summary.dispersion)});
  } else {
    fit.row({"deviance", summary.deviance, "with no slopes", summary.null_deviance});
    if (summary.family == Family::gamma) fit.row({"dispersion", summary.dispersion});
  }
  if (summary.f_statistic.has_value()) {
    fit.row({"F", summary.f_statistic, "p-value", summary.f_p_value});
  } else {
    fit.row({"joint test", "unavailable"});
  }
  fit.row({"AIC", summary.aic, "BIC", summary.bic});
  out << terms << '\n' << fit;
  for (const std::string& note : summary.notes) out << note << '\n';
  return out;
}

}  // namespace statlearn
