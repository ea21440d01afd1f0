#include <set>

#include "dataset/tables.hpp"

namespace dataset_test {

/// Its one predictor is a row's building or day. It counts the rows that it is asked to predict,
/// and those of them that its training rows leak.
struct LeakCounter {
  struct Counts {
    std::atomic<Index> predicted = 0;
    std::atomic<Index> seen = 0;     ///< A training row has the same value.
    std::atomic<Index> earlier = 0;  ///< A training row has a later one.
  };

  struct Model {
    Counts* counts;
    std::set<double> trained;

    [[nodiscard]] static Labels classes() { return labels({0, 1}); }
    [[nodiscard]] static Matrix probabilities(const Matrix& X) {
      return Matrix::Constant(X.rows(), 2, 0.5);
    }

    [[nodiscard]] Labels predict(const Matrix& X) const {
      for (const double value : X.col(0)) {
        ++counts->predicted;
        counts->seen += trained.contains(value) ? 1 : 0;
        counts->earlier += value < *trained.rbegin() ? 1 : 0;
      }
      return Labels::Zero(X.rows());
    }
  };

  std::shared_ptr<Counts> counts = std::make_shared<Counts>();

  [[nodiscard]] Model fit(const Matrix& X, const Labels& /*y*/) const {
    return {counts.get(), {X.data(), X.data() + X.rows()}};
  }
};

/// Records the splits that a fit makes by its splitter.
template <class S>
std::vector<Split> list_inner_splits(const S& splitter, const SampleView& X, const Labels& y) {
  std::vector<Split> splits;
  detail::with_inner_splits("test", splitter, DatasetView<Labels>{X, y},
                            [&](const detail::SplitSet& split_set) {
                              for (Index s = 0; s < split_set.split_count; ++s)
                                splits.push_back(split_set.get_split(s));
                            });
  return splits;
}

Dataset<Labels> make_grouped_flats() {
  return make_dataset<Labels>(
      make_flats(), {.response = "price", .predictors = {"building"}, .groups = "building"});
}

Dataset<Labels> make_timed_flats() {
  return make_dataset<Labels>(make_flats(),
                              {.response = "price", .predictors = {"day"}, .times = "day"});
}

TEST_CASE("No split divides a dataset's groups", "[dataset]") {
  const auto data = make_grouped_flats();
  const LeakCounter counter;
  CHECK(cross_validate(counter, data, KFold{}).fold_errors.size() == 10);
  CHECK(cross_validate(counter, data, repeated(StratifiedKFold{4}, 2)).fold_errors.size() == 8);
  CHECK(cross_validate(counter, data, LeaveOneOut{}).fold_errors.size() == 20);
  CHECK(cross_validate(counter, data, Holdout{}).rows.size() == 30);
  CHECK(cross_validate(counter, data, GroupKFold{}).fold_errors.size() == 5);
  CHECK(counter.counts->predicted == 120 + 240 + 120 + 30 + 120);
  static_cast<void>(cross_validate(tuned(std::vector{counter}, KFold{30}), data, KFold{4}));
  static_cast<void>(cross_validate(tuned(std::vector{counter}, GroupKFold{}), data, KFold{4}));
  static_cast<void>(compare(counter, counter, data));
  CHECK(counter.counts->predicted == 630 + 2 * (360 + 120) + 2400);
  CHECK(counter.counts->seen == 0);

  CHECK_ERROR(InvalidInput, "at most the number of groups, 20, got 21",
              cross_validate(counter, data, KFold{21}));
  CHECK_ERROR(InvalidInput, "the dataset has groups", bootstrap_error(counter, data));
  CHECK_ERROR(InvalidInput, "the dataset has groups", error_interval(counter, data));
  const auto count_partial_groups = [](const Dataset<Labels>& sample) {
    Index count = 0;
    for (int g = 0; g < 20; ++g) count += (sample.groups().array() == g).count() % 6 != 0 ? 1 : 0;
    return static_cast<double>(count);
  };
  CHECK(bootstrap(count_partial_groups, data, {.replicates = 10}).replicates.isZero());
}

TEST_CASE("StratifiedKFold spreads the classes of whole groups evenly", "[dataset]") {
  Table table;
  const Labels group = Labels::LinSpaced(80, 0, 39);
  table.add("group", group);
  table.add("x", Vector::LinSpaced(80, 0, 1));
  table.add("y", (group.array() < 5).cast<int>().matrix());
  const auto data = make_dataset<Labels>(table, {.response = "y", .groups = "group"});
  for (const Split& split :
       list_inner_splits(StratifiedKFold{5}, data.features(), data.response())) {
    CHECK(split.test.size() == 16);
    CHECK(data.response()(split.test).sum() == 2);
  }
}

TEST_CASE("No split shuffles a dataset's times", "[dataset]") {
  const auto data = make_timed_flats();
  const LeakCounter counter;
  CHECK(cross_validate(counter, data, TimeSeriesSplit{}).rows.size() == 100);
  CHECK(cross_validate(counter, data, Holdout{.shuffle = false}).rows.size() == 30);
  static_cast<void>(
      cross_validate(tuned(std::vector{counter}, TimeSeriesSplit{3}), data, TimeSeriesSplit{2}));
  static_cast<void>(compare(counter, counter, data));
  CHECK(counter.counts->predicted == 130 + (30 + 60 + 80) + 200);
  CHECK(counter.counts->earlier == 0);

  for (const Split& split :
       list_inner_splits(KFold{.folds = 4, .shuffle = false}, data.features(), data.response())) {
    const Vector days = data.times()(split.test);
    CHECK((days.size() == 30 && days.maxCoeff() - days.minCoeff() == 29));
  }
  CHECK_ERROR(InvalidInput, "use TimeSeriesSplit", cross_validate(counter, data, KFold{}));
  CHECK_ERROR(InvalidInput, "use TimeSeriesSplit", cross_validate(counter, data, Holdout{}));
  CHECK_ERROR(InvalidInput, "use TimeSeriesSplit",
              cross_validate(counter, data, repeated(StratifiedKFold{4}, 2)));
  CHECK_ERROR(InvalidInput, "use TimeSeriesSplit",
              fit_model(tuned(std::vector{counter}, KFold{30}), data));
  CHECK_ERROR(InvalidInput, "not exchangeable", fit_model(conformal(counter, KFold{}), data));
}

TEST_CASE("Calibration holds out whole groups, or later times", "[dataset]") {
  // The nearest neighbour is in the same unit, whose class says nothing of any other's.
  Table table;
  Random random(2);
  const Labels unit = Labels::LinSpaced(400, 0, 99);
  const Labels unit_classes = (random.uniform(100, 1).array() < 0.5).cast<int>();
  table.add("unit", unit);
  table.add("x", Vector(random.normal(100, 1).col(0)(unit)) + 1e-6 * random.normal(400, 1));
  table.add("y", Labels(unit_classes(unit)));
  const auto get_confidence = [&](const std::string& groups, const std::string& times) {
    const auto data = make_dataset<Labels>(
        table, {.response = "y", .predictors = {"x"}, .groups = groups, .times = times});
    const Vector p =
        fit_model(calibrated(KnnClassifier{1}), data).predict(table).vector("probability_1");
    return (p.array() - 0.5).abs().mean();
  };
  CHECK(get_confidence("", "") > 0.4);
  CHECK(get_confidence("unit", "") < 0.15);
  CHECK(get_confidence("", "unit") < 0.15);
}

TEST_CASE("Early stopping validates on whole groups, or on the latest times", "[dataset]") {
  const Labels y = make_grouped_flats().response();
  const auto split_rows = [&](const Dataset<Labels>& data) {
    return detail::make_validation_split("test", data.features(), y, {}, 0.1, Random(1));
  };
  const Labels groups = make_grouped_flats().groups()(split_rows(make_grouped_flats()).test);
  CHECK((groups.size() == 12 && detail::encode_classes(groups).classes.size() == 2));
  const Vector days = make_timed_flats().times()(split_rows(make_timed_flats()).test);
  CHECK((days.size() == 12 && days.minCoeff() == 108));
}

/// The errors of an estimator relative to a constant's: stopped on random rows, on a dataset's
/// groups, and on those of a splitter. The predictors identify a group, so its effect can be
/// memorised, but only the first says anything of a new group.
template <class E>
Eigen::Vector3d measure_stopping_errors(E estimator, Seed seed) {
  Random random(seed);
  const Labels groups = Labels::LinSpaced(4000, 0, 199);
  const Matrix centres = random.normal(200, 6);
  const Matrix X = centres(groups, Eigen::seqN(0, 5)) + 0.01 * random.normal(4000, 5);
  const Vector y = 0.6 * X.col(0) + Vector(centres.col(5)(groups)) + 0.3 * random.normal(4000, 1);
  Table table;
  for (Index j = 0; j < 5; ++j) table.add(detail::join({"x", j}), X.col(j));
  table.add("group", groups);
  table.add("y", y);
  const auto data = make_dataset<Vector>(table, {.response = "y", .groups = "group"});
  const GroupKFold folds{groups, 3};
  Eigen::Vector3d errors(cross_validate(estimator, X, y, folds).error,
                         cross_validate(estimator, data, KFold{3}).error, 0);
  estimator.validation_splitter = GroupKFold{groups};
  errors[2] = cross_validate(estimator, X, y, folds).error;
  CHECK_ERROR(InvalidInput, "groups has 4000 entries for 100 rows",
              estimator.fit(X.topRows(100), y.head(100)));
  estimator.patience.reset();
  CHECK_ERROR(InvalidInput, "set patience too", estimator.fit(X, y));
  return errors / cross_validate(BoostingRegressor{.rounds = 0}, X, y, folds).error;
}

TEST_CASE("Early stopping beats a constant by groups, and loses to it by rows",
          "[dataset][simulation]") {
  const auto check_mean_errors = [](const auto& estimator) {
    Eigen::Vector3d errors = Eigen::Vector3d::Zero();
    for (const int seed : {1, 2, 3}) errors += measure_stopping_errors(estimator, seed) / 3;
    CHECK(errors[0] > 1.05);
    CHECK(errors[1] < 1);
    CHECK(errors[2] < 1);
  };
  check_mean_errors(BoostingRegressor{.patience = 10});
  check_mean_errors(MlpRegressor{.epochs = 60});
}

}  // namespace dataset_test
