#include "support/support.hpp"

namespace protocol_test {

/// A stage counts up from 0 to its total, and only then may another start. Returns their number.
Index check_stages(const std::vector<Progress>& reports) {
  REQUIRE(reports.size() > 2);
  Index stage_count = 0;
  Progress previous;
  for (const Progress& report : reports) {
    CAPTURE(stage_count, previous.done, previous.total, report.done, report.total);
    if (previous.done == previous.total && report.done == 0) {
      ++stage_count;
    } else {
      REQUIRE((report.total == previous.total && report.done >= previous.done));
    }
    REQUIRE((report.total > 0 && report.done <= report.total));
    previous = report;
  }
  CHECK(previous.done == previous.total);
  return stage_count;
}

/// fit(run) gives the outputs of the fitted model, and `expected` those of a fit without a Run.
void check_progress(const char* name, Index stage_count, const Matrix& expected,
                    detail::FunctionRef<Matrix(const Run&)> fit) {
  for (const Index thread_count : {1, 3}) {
    CAPTURE(name, thread_count);
    std::vector<Progress> reports;
    const auto record = [&](Progress progress) {
      reports.push_back(progress);
      return true;
    };
    CHECK(max_relative_error(fit({thread_count, record}), expected) == 0);
    CHECK(check_stages(reports) == stage_count);
    for (const std::size_t last_call : {std::size_t{1}, reports.size() / 2 + 1, reports.size()}) {
      CAPTURE(last_call);
      std::size_t call_count = 0;
      const auto cancel = [&](Progress /*progress*/) { return ++call_count < last_call; };
      CHECK_THROWS_AS(fit({thread_count, cancel}), Cancelled);
      CHECK(call_count == last_call);
    }
  }
}

template <class E, class Y>
void check_fit_progress(const char* name, const E& estimator, const Sample<Y>& sample,
                        Index stage_count = 1) {
  check_progress(name, stage_count, compute_output(estimator.fit(sample.X, sample.y), sample.X),
                 [&](const Run& run) {
                   return compute_output(estimator.fit(sample.X, sample.y, run), sample.X);
                 });
}

template <class E>
void check_fit_progress(const char* name, const E& estimator, const Matrix& X) {
  check_progress(name, 1, estimator.fit(X).transform(X),
                 [&](const Run& run) { return estimator.fit(X, run).transform(X); });
}

TEST_CASE("A long fit reports its progress, and can be cancelled", "[protocol]") {
  const Sample<Vector> real = make_linear_sample();
  const Sample<Labels> classes = make_class_sample();
  check_fit_progress("forest regressor", ForestRegressor{.trees = 8}, real);
  check_fit_progress("forest classifier", ForestClassifier{.trees = 8}, classes);
  check_fit_progress("boosting", BoostingClassifier{.rounds = 5}, classes);
  const BoostingRegressor early_stopping{.rounds = 200, .learning_rate = 1, .patience = 2};
  check_fit_progress("boosting with early stopping", early_stopping, real);
  check_fit_progress("RBF SVM classifier", SvmClassifier{}, classes);
  check_fit_progress("RBF SVM regressor", SvmRegressor{}, real);
  check_fit_progress("linear SVM classifier", SvmClassifier{.kernel = SvmKernel::linear}, classes);
  check_fit_progress("linear SVM regressor", SvmRegressor{.kernel = SvmKernel::linear}, real);
  check_fit_progress("MLP", MlpRegressor{.hidden = {3}, .epochs = 5}, real);
  check_fit_progress("MLP with early stopping",
                     MlpClassifier{.hidden = {3}, .epochs = 100, .patience = 1}, classes);
  check_fit_progress("k-means", KMeans{.restarts = 4}, classes.X);
  check_fit_progress("mixture", GaussianMixture{.restarts = 2}, classes.X);
}

TEST_CASE("A wrapper passes on the progress of its fits, a stage for each", "[protocol]") {
  const Sample<Labels> sample = make_class_sample();
  const ForestClassifier forest{.trees = 8};
  check_fit_progress("pipeline", pipeline(Standardize{}, forest), sample);
  check_fit_progress("weighted", weighted(forest, detail::make_whole_weights(60)), sample);
  check_fit_progress("tuned", tuned(std::vector<ForestClassifier>{forest, {.trees = 4}}, KFold{3}),
                     sample, 2);
  check_fit_progress("calibrated", calibrated(SvmClassifier{}), sample, 2);
}

}  // namespace protocol_test
