// From a CSV file to a ranking of methods and an HTML report. See --help.
#include <algorithm>
#include <cstdio>
#include <filesystem>

#include "methods.hpp"
#include "options.hpp"
#include "problem.hpp"
#include "report.hpp"

namespace {

namespace fs = std::filesystem;

template <class Y>
Report assess(const Problem& problem, const Y& y, const Options& options) {
  MethodComparison<Y> comparison(problem, y, options.seed);
  evaluate_parametric_methods(comparison);
  evaluate_flexible_methods(comparison);
  if (comparison.results.empty()) throw sl::FitError(comparison.notes.at(0));
  std::ranges::sort(comparison.results, {}, [](const MethodResult<Y>& result) {
    return std::tuple(result.cv.error, result.name != baseline_name, result.name);
  });
  const MethodResult<Y>& best = comparison.results[0];

  Report report;
  report.title =
      "Predicting " + options.response + " in " + fs::path(options.file).filename().string();
  report.summary =
      (problem.classify
           ? "Classification into " + std::to_string(problem.class_names.size()) + " classes"
           : "Regression") +
      " on " + format_count(comparison.rows(), "row") + " and " +
      format_count(comparison.columns(), "coded column") + ", by " +
      std::to_string(best.cv.fold_errors.size()) + "-fold cross-validation with seed " +
      std::to_string(options.seed) + ". The baseline always predicts " +
      (problem.classify ? "the commonest class." : "the mean.");
  report.ranking.push_back({"method", problem.classify ? "error rate" : "mean squared error",
                            "standard error", "seconds", "setting"});
  const int precision = problem.classify ? 3 : 6;
  for (const MethodResult<Y>& result : comparison.results) {
    report.ranking.push_back({result.name, format_digits(result.cv.error, precision),
                              format_digits(result.cv.standard_error, precision),
                              format_digits(std::ceil(result.seconds * 1000) / 1000),
                              result.choice});
    if (result.tuning_curve) report.tuning_figures.push_back(*result.tuning_curve);
  }
  report.notes = problem.notes;
  report.notes.insert(report.notes.end(), comparison.notes.begin(), comparison.notes.end());
  if constexpr (std::same_as<Y, sl::Labels>) {
    report.best_figures.push_back(
        sl::plot_confusion(sl::confusion_matrix(y, best.cv.predictions),
                           {.title = best.name, .class_names = problem.class_names}));
  } else {
    report.best_figures.push_back(sl::plot_residuals(
        y, best.cv.predictions, {.title = best.name, .x_label = "predicted " + options.response}));
  }
  return report;
}

void run(const Options& options) {
  const std::string path = options.report.empty()
                               ? fs::path(options.file).stem().string() + ".report.html"
                               : options.report;
  if (std::error_code absent; fs::equivalent(path, options.file, absent))
    throw UsageError("the report would overwrite the data");
  const Problem problem = read_problem(options);
  const Report report = problem.classify ? assess(problem, problem.labels, options)
                                         : assess(problem, problem.y, options);
  print(report);
  write_html(report, path);
  std::printf("\nThe report is in %s\n", path.c_str());
}

}  // namespace

int main(int argc, char** argv) {
  try {
    const Options options = parse_options(std::span(argv, argc).subspan(1));
    if (options.help) {
      std::fputs(usage, stdout);
    } else {
      run(options);
    }
    return 0;
  } catch (const UsageError& error) {
    std::fprintf(stderr, "assess: %s; see --help\n", error.what());
    return 2;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "assess: %s\n", error.what());
    return 1;
  }
}
