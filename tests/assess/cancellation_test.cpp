#include <atomic>

#include "support/support.hpp"

namespace cancellation_test {

/// Counts the fits that run to their end.
struct CountedFit {
  std::atomic<int>* completed_count;

  struct Model {
    [[nodiscard]] static Vector predict(const Features auto& X) { return Vector::Zero(X.rows()); }
  };

  template <class... Data>
  [[nodiscard]] auto fit(const Data&... data) const -> FitResult<CountedFit, Data...> {
    return fit_estimator(*this, data...);
  }
};

}  // namespace cancellation_test

template <>
struct statlearn::EstimatorTraits<cancellation_test::CountedFit> : ViewEstimatorTraits<Vector> {
  static constexpr std::string_view name = "CountedFit::fit";

  static cancellation_test::CountedFit::Model fit(const cancellation_test::CountedFit& estimator,
                                                  const DatasetView<Vector>& /*dataset*/,
                                                  const FitContext& context) {
    // Another task's progress report during this fit. It throws only on that task's thread.
    try {
      context.executor.advance(0);
    } catch (const Cancelled&) {  // NOLINT(bugprone-empty-catch)
    }
    context.advance_progress(0);
    ++*estimator.completed_count;
    return {};
  }
};

namespace cancellation_test {

TEST_CASE("Cancelling a tool stops the fit that is running", "[assess]") {
  const Matrix X = Random(1).normal(40, 2);
  const Vector y = Random(2).normal(40, 1);
  std::atomic<int> completed_count = 0;
  const CountedFit estimator{&completed_count};
  const auto count_completed_fits = [&](const auto& tool) {
    completed_count = 0;
    int report_count = 0;
    const Run run{.on_progress = [&](Progress) { return ++report_count == 1; }};
    CHECK_THROWS_AS(tool(run), Cancelled);
    return completed_count.load();
  };
  const KFold folds{4};
  CHECK(count_completed_fits(
            [&](const Run& run) { return learning_curve(estimator, X, y, folds, {}, run); }) == 0);
  CHECK(count_completed_fits(
            [&](const Run& run) { return error_interval(estimator, X, y, {}, run); }) == 0);
  CHECK(count_completed_fits([&](const Run& run) {
          return resampled_bias_variance(estimator, X, y, {}, run);
        }) == 0);
  CHECK(count_completed_fits(
            [&](const Run& run) { return compare(estimator, estimator, X, y, folds, run); }) == 0);
  CHECK(count_completed_fits([&](const Run& run) {
          return permutation_test(estimator, X, y, folds, {}, run);
        }) == 0);
  CHECK(count_completed_fits([&](const Run& run) {
          return tuned(std::vector{estimator}, folds).fit(X, y, run);
        }) == 0);
  // Its fit to all the rows ends before any replicate can report.
  CHECK(count_completed_fits(
            [&](const Run& run) { return bootstrap_error(estimator, X, y, {}, run); }) == 1);
}

}  // namespace cancellation_test
