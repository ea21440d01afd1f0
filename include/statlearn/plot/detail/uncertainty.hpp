#pragma once

#include <statlearn/plot/detail/shapes.hpp>
#include <statlearn/results/scores.hpp>
#include <statlearn/uncertainty/bootstrap_error_result.hpp>
#include <statlearn/uncertainty/bootstrap_result.hpp>
#include <statlearn/uncertainty/compare_result.hpp>
#include <statlearn/uncertainty/error_interval_result.hpp>
#include <statlearn/uncertainty/permutation_test_result.hpp>

namespace statlearn::detail {

inline std::string format_p_value(double p) {
  return p < 0.001 ? "p < 0.001" : join({"p = ", std::round(p * 1000) / 1000});
}

template <class = void>
[[nodiscard]] Figure plot_scores(const Scores& scores, const PlotOptions& options = {}) {
  std::vector<NamedEstimate> all;
  all.reserve(scores.errors.size());
  for (Index l = 0; l < scores.errors.size(); ++l) {
    all.push_back(make_estimate(scores.names.at(l), scores.errors[l], scores.standard_errors[l]));
  }
  return draw_estimates({"plot_scores", "Scores", "error \xC2\xB1 1 SE", ""}, all, true, options);
}

template <class = void>
[[nodiscard]] Figure plot_comparison(const Comparison& result, const PlotOptions& options = {}) {
  const Interval interval = result.interval();
  return draw_histogram(
      {"plot_comparison", "A against B", "error of A \xE2\x88\x92 error of B", "count"},
      "held-out differences", result.fold_differences,
      {{"mean, " + format_p_value(result.p_value), result.difference, 5, "none"},
       {"95% interval", interval.lower, 5, "6 4"},
       {"", interval.upper, 5, "6 4"},
       {"no difference", 0, 6, "2 3"}},
      options);
}

template <class = void>
[[nodiscard]] Figure plot_permutation_test(const PermutationTest& test,
                                           const PlotOptions& options = {}) {
  return draw_histogram(
      {"plot_permutation_test", "Permutation test", "cross-validated error", "permutations"},
      "shuffled response", test.null_errors,
      {{"real, " + format_p_value(test.p_value), test.error, 5, "none"}}, options);
}

template <class = void>
[[nodiscard]] Figure plot_bootstrap(const Bootstrap& result, Index entry = 0,
                                    const PlotOptions& options = {}) {
  const Interval interval = result.percentile(0.95, entry);
  return draw_histogram({"plot_bootstrap", "Bootstrap", "statistic", "replicates"}, "replicates",
                        result.replicates.col(entry),
                        {{"estimate", result.estimates[entry], 5, "none"},
                         {"95% percentile", interval.lower, 5, "6 4"},
                         {"", interval.upper, 5, "6 4"}},
                        options);
}

template <class = void>
[[nodiscard]] Figure plot_bootstrap_error(const BootstrapError& result,
                                          const PlotOptions& options = {}) {
  const auto make_row = [](const char* name, double error) {
    return NamedEstimate{name, error, {0, error}};
  };
  return draw_estimates(
      {"plot_bootstrap_error", "Bootstrap estimates of error", "error", ""},
      {make_row("training", result.training_error), make_row(".632", result.error_632),
       make_row(".632+", result.error_632_plus), make_row("out of bag", result.out_of_bag),
       make_row("no information", result.no_information)},
      true, options);
}

template <class = void>
[[nodiscard]] Figure plot_error_interval(const ErrorInterval& result,
                                         const PlotOptions& options = {}) {
  const double z = normal_quantile((1 + result.level) / 2);
  const std::string label = "error, with " + format_number(100 * result.level) + "% interval";
  return draw_estimates(
      {"plot_error_interval", "Prediction error", label.c_str(), ""},
      {{"nested", result.error, {result.lower, result.upper}},
       make_estimate("naive", result.cross_validation_error, z * result.naive_standard_error)},
      false, options);
}

STATLEARN_PRECOMPILED(Figure plot_scores<>(const Scores&, const PlotOptions&));
STATLEARN_PRECOMPILED(Figure plot_comparison<>(const Comparison&, const PlotOptions&));
STATLEARN_PRECOMPILED(Figure plot_permutation_test<>(const PermutationTest&, const PlotOptions&));
STATLEARN_PRECOMPILED(Figure plot_bootstrap<>(const Bootstrap&, Index, const PlotOptions&));
STATLEARN_PRECOMPILED(Figure plot_bootstrap_error<>(const BootstrapError&, const PlotOptions&));
STATLEARN_PRECOMPILED(Figure plot_error_interval<>(const ErrorInterval&, const PlotOptions&));

}  // namespace statlearn::detail
