#pragma once

#include <future>

#include <statlearn/testing/detail/check_fixture.hpp>

// What the tools assume of every fit and every model.

namespace statlearn::detail {

template <class Y>
void check_repeatability(CheckFixture<Y>& fixture) {
  const auto& [X, y] = fixture.sample;
  const Matrix first = fixture.fit_and_compute(X, y, X);
  fixture.report.expect_close({"a second fit to the same data"}, fixture.fit_and_compute(X, y, X),
                              first, 0);
}

/// The training data are overwritten and not freed, so a faulty model reads valid memory.
template <class Y>
void check_data_ownership(CheckFixture<Y>& fixture) {
  Sample<Y> train = fixture.sample;
  const auto model = fixture.estimator.fit(train.X, train.y, nullptr);
  train.X.array() = train.X.array().square() + 1;
  train.y.setConstant(train.y.maxCoeff());
  const Matrix& X = fixture.sample.X;
  for (const ModelOutput output : fixture.list_outputs()) {
    fixture.report.expect_close(
        {fixture.get_name(output), " after the training data were overwritten"},
        model->compute(output, X), fixture.fit_sample()->compute(output, X), 0);
  }
}

template <class Y>
void check_immutability(CheckFixture<Y>& fixture) {
  const Matrix& X = fixture.sample.X;
  const auto model = fixture.fit_sample();
  for (const ModelOutput output : fixture.list_outputs()) {
    const Matrix first = model->compute(output, X);
    static_cast<void>(model->compute(output, X.bottomRows(10)));
    fixture.report.expect_close({fixture.get_name(output), " after other calls"},
                                model->compute(output, X), first, 0);
  }
}

template <class Y>
void check_concurrent_use(CheckFixture<Y>& fixture) {
  const auto model = fixture.fit_sample();
  const auto compute = [&] { return model->compute(fixture.get_main_output(), fixture.sample.X); };
  const Matrix expected = compute();
  std::future<Matrix> other_thread = std::async(std::launch::async, compute);
  fixture.report.expect_close({"the calling thread"}, compute(), expected, 0);
  fixture.report.expect_close({"another thread"}, other_thread.get(), expected, 0);
}

template <class Y>
void check_row_independence(CheckFixture<Y>& fixture) {
  const Matrix& X = fixture.sample.X;
  const double tolerance = fixture.options.tolerances.prediction;
  const auto model = fixture.fit_sample();
  for (const ModelOutput output : fixture.list_outputs()) {
    const Matrix expected = model->compute(output, X);
    fixture.report.expect_close({fixture.get_name(output), " of row 5 alone"},
                                model->compute(output, X.row(5)), expected.row(5), tolerance);
    fixture.report.expect_close({fixture.get_name(output), " of the last 37 rows, reversed"},
                                model->compute(output, X.bottomRows(37).colwise().reverse()),
                                expected.bottomRows(37).colwise().reverse(), tolerance);
  }
}

template <class Y>
void check_class_probabilities(CheckFixture<Y>& fixture) {
  const std::vector<int>& classes = fixture.options.classes;
  const auto model = fixture.fit_sample();
  fixture.report.expect_close(
      {"classes()"}, model->get_classes().template cast<double>(),
      Eigen::Map<const Labels>(classes.data(), std::ssize(classes)).cast<double>(), 0);
  const Matrix probabilities = model->compute(ModelOutput::probabilities, fixture.sample.X);
  fixture.report.expect_close({"the sum of a row"}, probabilities.rowwise().sum(),
                              Vector::Ones(probabilities.rows()),
                              fixture.options.tolerances.prediction);
  if (const double smallest = probabilities.minCoeff(); smallest < 0) {
    fixture.report.add_failure({"each must be >= 0, got ", smallest});
  }
}

template <class Y>
void check_storage(CheckFixture<Y>& fixture) {
  const auto& [X, y] = fixture.sample;
  const Matrix expected = fixture.fit_and_compute(X, y, X);
  const Eigen::MatrixXf by_columns = X.template cast<float>();
  const Eigen::MatrixXf by_rows = by_columns.transpose();
  for (const bool is_row_major : {false, true}) {
    const StridedFloats floats =
        is_row_major ? StridedFloats(by_rows.data(), X.rows(), X.cols(), {1, X.cols()})
                     : StridedFloats(by_columns.data(), X.rows(), X.cols(), {X.rows(), 1});
    fixture.report.expect_close(
        {is_row_major ? "row" : "column", "-major floats"},
        fixture.estimator.compute_from_floats(fixture.get_main_output(), floats, y), expected, 0);
  }
}

#ifdef _OPENMP
template <class Y>
void check_thread_counts(CheckFixture<Y>& fixture) {
  const Sample<Y> large = fixture.make_sample(fixture.options.thread_check_row_count);
  const auto compare = [&](const char* subject, double tolerance,
                           FunctionRef<Matrix(int)> compute) {
    Matrix serial;
    for (const int thread_count : {1, 2, 7}) {
      const ThreadScope scope(thread_count);
      const Matrix result = compute(thread_count);
      if (thread_count == 1) serial = result;
      fixture.report.expect_close({subject, " on ", thread_count, " threads"}, result, serial,
                                  tolerance);
    }
  };
  compare("fit", 0, [&](int) { return fixture.fit_and_compute(large.X, large.y, large.X); });
  if (!fixture.properties.uses_views) {
    // Its own parallel loops follow OpenMP's setting. So do Eigen's products, whose rounding does.
    compare("fit with omp_set_num_threads", fixture.options.tolerances.invariance,
            [&](int thread_count) {
              omp_set_num_threads(thread_count);
              return fixture.fit_and_compute(large.X, large.y, large.X);
            });
  }
  if (fixture.properties.is_transformer) return;
  compare("cross_validate", 0, [&](int) {
    const HeldOutResult result = fixture.estimator.compute_held_out(
        ModelOutput::values, large.X, large.y, nullptr, {.folds = 3, .seed = 3});
    Matrix values(result.outputs.rows() + 2, 1);
    values << result.outputs, result.error, result.standard_error;
    return values;
  });
}
#endif

}  // namespace statlearn::detail
