#pragma once

#include <algorithm>
#include <functional>

#include <statlearn/testing/detail/model_checks.hpp>
#include <statlearn/testing/detail/optional_checks.hpp>
#include <statlearn/testing/detail/shortcut_checks.hpp>

namespace statlearn::detail {

inline void validate_check_options(const CheckOptions& options) {
  constexpr std::string_view caller_name = "check_estimator";
  check_at_least(caller_name, "column_count", options.column_count, 1);
  check_at_least(caller_name, "thread_check_row_count", options.thread_check_row_count, 80);
  const std::vector<int>& classes = options.classes;
  if (classes.size() < 2 || classes.size() > 8) {
    fail<InvalidInput>({caller_name, ": classes must have 2 to 8 labels, got ", classes.size()});
  }
  const auto pair = std::adjacent_find(classes.begin(), classes.end(), std::greater_equal<>());
  if (pair != classes.end()) {
    fail<InvalidInput>(
        {caller_name, ": classes must be increasing, got ", pair[1], " after ", pair[0]});
  }
}

template <class Y>
void run_checks(const CheckedEstimator<Y>& estimator, const CheckOptions& options) {
  validate_check_options(options);
  CheckFixture<Y> fixture(estimator, options);
  const EstimatorProperties& properties = fixture.properties;
  const auto run = [&](const char* name, void (*check)(CheckFixture<Y>&)) {
    return fixture.report.run_check(name, [&] { check(fixture); });
  };

  // Every other check compares two fits, so it would only repeat this failure.
  if (!run("repeatability", check_repeatability<Y>)) fixture.report.throw_if_failed();
  run("data ownership", check_data_ownership<Y>);
  // Concurrent use of a model that changes would be a data race.
  if (run("immutability", check_immutability<Y>)) run("concurrent use", check_concurrent_use<Y>);
  run("row independence", check_row_independence<Y>);
  if (properties.gives_probabilities) run("probabilities", check_class_probabilities<Y>);
  if (properties.uses_views) run("storage", check_storage<Y>);
#ifdef _OPENMP
  run("thread count", check_thread_counts<Y>);
#endif

  if (!properties.is_transformer) {
    fixture.report.run_check("shortcut", [&] {
      check_shortcuts(fixture, nullptr, options.required_shortcuts, options.tolerances.shortcut);
    });
  }
  const WeightChecks& weight_checks = options.weights;
  if (!properties.is_transformer && properties.takes_weights) {
    fixture.report.run_check("weighted shortcut", [&] {
      const Index n = fixture.sample.X.rows();
      for (const Vector& weights : {make_whole_weights(n), make_uneven_weights(n)}) {
        check_shortcuts(fixture, &weights, weight_checks.required_shortcuts,
                        options.tolerances.weights);
      }
    });
  }

  run("invariance", check_invariances<Y>);
  if (options.input_validation != InputValidation::none) {
    run("input validation", check_input_validation<Y>);
  }
  if (weight_checks.repeat_rows || weight_checks.rescaled ||
      weight_checks.required_shortcuts != Shortcuts::none) {
    run("weights", check_weight_rule<Y>);
  }
  fixture.report.throw_if_failed();
}

}  // namespace statlearn::detail
