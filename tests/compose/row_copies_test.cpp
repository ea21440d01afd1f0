// Copies of a row stay together in the splits that an estimator makes for itself.
#include "support/support.hpp"

namespace row_copies_test {

/// Row i occurs 1 + i % 3 times, and the copies are not adjacent.
std::vector<Index> list_rows_with_copies(Index n) {
  std::vector<Index> rows;
  for (Index copy = 0; copy < 3; ++copy) {
    for (Index i = 0; i < n; ++i) {
      if (i % 3 >= copy) rows.push_back(i);
    }
  }
  return rows;
}

Index count_observations(const Matrix& X, const Response auto& y) {
  const detail::RowGroups copies = detail::find_row_copies(detail::make_view(X), y);
  return copies.empty() ? y.size() : copies.group_count();
}

TEST_CASE("Copies are told from rows that are equal by chance", "[compose]") {
  Random random(1);
  const Matrix continuous = random.normal(600, 12);
  const Matrix discrete = (3 * random.uniform(600, 3)).array().floor();
  const Vector real = random.normal(600, 1);
  const Labels classes = (real.array() > 0).cast<int>();
  const std::vector<Index> rows = list_rows_with_copies(600);
  CHECK(count_observations(continuous, classes) == 600);
  CHECK(count_observations(take_rows(continuous, rows), detail::select_entries(classes, rows)) ==
        600);
  CHECK(count_observations(take_rows(discrete, rows), detail::select_entries(real, rows)) == 600);
  CHECK(count_observations(discrete, classes) == 600);
  CHECK(count_observations(discrete.replicate(2, 1), Labels(classes.replicate(2, 1))) == 600);
  const OwningSampleView sample(detail::make_view(discrete), rows);
  CHECK(detail::find_row_copies(sample, detail::select_entries(classes, rows)).group_count() ==
        600);
  // Without noise, each of three values of x is too frequent to be one observation.
  CHECK(count_observations(discrete.col(0), Labels(discrete.col(0).cast<int>())) == 600);

  Matrix missing = continuous;
  missing.col(0).setConstant(not_a_number);
  CHECK(count_observations(take_rows(missing, rows), detail::select_entries(real, rows)) == 600);
}

/// tuned under leave-one-out, against refits that leave out each row with its copies.
template <class E, class Y, class L>
void check_left_out_copies(const std::vector<E>& candidates, const Matrix& distinct_X,
                           const Y& distinct_y, const L& loss) {
  const std::vector<Index> rows = list_rows_with_copies(distinct_y.size());
  const Matrix X = take_rows(distinct_X, rows);
  const Y y = detail::select_entries(distinct_y, rows);
  const Labels originals =
      Eigen::Map<const Eigen::VectorX<Index>>(rows.data(), y.size()).cast<int>();
  const Tuning tuning = tuned(candidates, LeaveOneOut{}, loss).fit(X, y).tuning();
  CHECK(tuning.refit_count == 0);
  for (Index c = 0; c < tuning.errors.size(); ++c) {
    Vector losses = predict_by_refitting(candidates[c], X, y, originals);
    if constexpr (std::same_as<Y, Vector>) losses = (losses - y).array().square();
    CHECK(max_relative_error(tuning.errors[c], losses.mean()) < 1e-10);
  }
}

TEST_CASE("Leave-one-out inside tuned leaves out all the copies, and keeps its shortcuts",
          "[compose]") {
  const auto [X, y] = make_linear_sample({.row_count = 30});
  const SquaredError squared;
  check_left_out_copies(std::vector<Ridge>{{0}, {5}}, X, y, squared);
  check_left_out_copies(std::vector<Lasso>{{0.01}, {0.2}}, X, y, squared);
  check_left_out_copies(std::vector<Ridge>{{5}},
                        make_linear_sample({.row_count = 30, .column_count = 70}).X, y, squared);
  check_left_out_copies(std::vector<KnnRegressor>{{1}, {4}, {.k = 5, .average = Average::median}},
                        X, y, squared);
  check_left_out_copies(std::vector<SmoothingSpline>{{.lambda = 0.1}}, X.col(0), y, squared);
  check_left_out_copies(std::vector<KernelSmoother>{{1.0}}, X, y, squared);
  const auto [Z, classes] = make_class_sample({.row_count = 48, .column_count = 2});
  check_left_out_copies(std::vector<Qda>{{0}, {0.3}}, Z, classes, TrueProbability{});
  check_left_out_copies(std::vector<KnnClassifier>{{1}, {4}}, Z, classes, TrueProbability{});
}

TEST_CASE("Inside tuned and conformal, copies equal a whole weight", "[compose]") {
  const Matrix X = make_class_sample().X;
  const std::vector<Index> rows = list_rows_with_copies(60);
  const Vector weights = vec({1, 2, 3}).replicate(20, 1);
  const Vector real = make_linear_sample().y;
  const auto procedure = tuned(std::vector<Ridge>{{0.1}, {100}}, repeated(Holdout{}, 2));
  CHECK(max_relative_error(
            procedure.fit(take_rows(X, rows), detail::select_entries(real, rows)).tuning().errors,
            procedure.fit(X, real, weights).tuning().errors) < 1e-12);
  const auto check_intervals = [&](const auto& splitter) {
    CHECK(max_relative_error(
              conformal(Ridge{}, splitter)
                  .fit(take_rows(X, rows), detail::select_entries(real, rows))
                  .intervals(X)
                  .upper,
              conformal(weighted(Ridge{}, weights), splitter).fit(X, real).intervals(X).upper) <
          1e-11);
  };
  check_intervals(KFold{});
  check_intervals(LeaveOneOut{});
}

TEST_CASE("Copies do not make a calibration trust a classifier that memorises", "[compose]") {
  Random random(1);
  const Matrix X = random.normal(300, 5);
  const Labels noise = (random.uniform(300, 1).array() < 0.3).cast<int>();
  const auto model =
      calibrated(KnnClassifier{1}).fit(X.replicate(2, 1), Labels(noise.replicate(2, 1)));
  CHECK((model.probabilities(X).col(1).array() - 0.3).abs().maxCoeff() < 0.1);
}

TEST_CASE("The bootstrap error of a tuned method is near its cross-validated error",
          "[compose][long]") {
  Random random(1);
  const Matrix X = random.normal(200, 5);
  const Vector y = 0.3 * X.col(0) + random.normal(200, 1);
  const auto procedure = tuned(std::vector<KnnRegressor>{{1}, {5}, {25}}, KFold{});
  const double expected = cross_validate(procedure, X, y, KFold{}).error;
  CHECK(max_relative_error(bootstrap_error(procedure, X, y, {.replicates = 30}).error_632_plus,
                           expected) < 0.1);
  CHECK(procedure.fit(X.replicate(2, 1), Vector(y.replicate(2, 1))).tuning().best == 2);
}

}  // namespace row_copies_test
