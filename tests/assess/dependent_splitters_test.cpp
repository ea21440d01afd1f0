#include <set>

#include "support/support.hpp"

namespace dependent_splitters_test {

using Rows = std::vector<Index>;

/// 23 groups of 1 to 9 rows, with scattered labels.
Labels groups_of(Index n) {
  Random random(5);
  return Labels::NullaryExpr(n, [&] { return 1000 * static_cast<int>(random.below(23)) - 7; });
}

TEST_CASE("Group folds keep groups whole and are balanced", "[assess]") {
  const Labels groups = groups_of(100);
  const Partition folds = GroupKFold{.groups = groups, .folds = 4}.split(Vector(100));
  Index largest = 0;
  std::set<Index> sizes;
  for (const Split& split : folds) {
    for (const Index row : split.test) {
      CHECK((groups(split.train).array() != groups[row]).all());
      largest = std::max(largest, std::ssize(find_rows(groups, groups[row])));
    }
    sizes.insert(std::ssize(split.test));
  }
  CHECK(*sizes.rbegin() - *sizes.begin() <= largest);
  CHECK(GroupKFold{groups, 4, 1}.split(Vector(100)).fold_of_row() != folds.fold_of_row());
  CHECK_ERROR(InvalidInput, "at most the number of groups, 2, got 5",
              GroupKFold{labels({1, 1, 2, 2, 2, 2})}.split(hard::y));
  CHECK_ERROR(InvalidInput, "groups has 100 entries for 6 rows", GroupKFold{groups}.split(hard::y));
}

TEST_CASE("Time series splits train only on the past", "[assess]") {
  const TimeSplits growing = TimeSeriesSplit{.folds = 3}.split(Vector(9));
  CHECK((growing[0].train == Rows{0, 1, 2} && growing[0].test == Rows{3, 4}));
  CHECK((growing[2].train == Rows{0, 1, 2, 3, 4, 5, 6} && growing[2].test == Rows{7, 8}));
  const TimeSplits sliding =
      TimeSeriesSplit{.folds = 2, .gap = 2, .window = 3, .test_size = 1}.split(Vector(9));
  CHECK((sliding[0].train == Rows{2, 3, 4} && sliding[0].test == Rows{7}));
  const TimeSeriesSplit dated{.folds = 1, .gap = 1, .times = vec({30, 10, 20, 30, 10, 5})};
  CHECK((dated.split(hard::y)[0].train == Rows{5, 1, 4} &&
         dated.split(hard::y)[0].test == Rows{0, 3}));
  CHECK_ERROR(InvalidInput, "a gap of 50 and 5 test sets of 1 leave none of the 6 rows",
              TimeSeriesSplit{.gap = 50}.split(hard::y));
  CHECK_ERROR(InvalidInput, "leave none",
              TimeSeriesSplit{.folds = 2, .test_size = 3}.split(hard::y));
  CHECK_ERROR(InvalidInput, "times has 6 entries for 9 rows", dated.split(Vector(9)));
}

TEST_CASE("Repeats pool their errors and average their variances", "[assess]") {
  const auto [X, y] = make_linear_sample();
  const auto splitter = repeated(KFold{.folds = GENERATE(4, 60), .seed = 2}, 3);
  const auto splits = splitter.split(y);
  const auto cv = cross_validate(Ridge{}, X, y, splitter);
  const Index folds = splitter.splitter.folds;
  REQUIRE(cv.fold_errors.size() == 3 * folds);
  double error = 0;
  double variance = 0;
  for (Index r = 0; r < 3; ++r) {
    const auto one = cross_validate(Ridge{}, X, y, FixedFolds{splits.repeats()[r].fold_of_row()});
    CHECK(cv.fold_errors.segment(r * folds, folds) == one.fold_errors);
    CHECK((cv.rows[3 * 17 + r] == 17 && cv.predictions[3 * 17 + r] == one.predictions[17]));
    CHECK(splits[r * folds + 1].test == splits.repeats()[r][1].test);
    error += one.error / 3;
    variance += one.standard_error * one.standard_error / 3;
  }
  CHECK(max_relative_error(vec({cv.error, cv.standard_error}), vec({error, std::sqrt(variance)})) <
        1e-14);
  CHECK(splits.repeats()[0].fold_of_row() == splitter.splitter.split(y).fold_of_row());
  CHECK(splits.repeats()[1].fold_of_row() != splits.repeats()[2].fold_of_row());

  const auto holdouts = cross_validate(Ridge{}, X, y, repeated(Holdout{}, 4));
  CHECK(max_relative_error(holdouts.error, mean_squared_error(Vector(y(holdouts.rows)),
                                                              holdouts.predictions)) < 1e-14);
  CHECK_ERROR(InvalidInput, "every repeat would be the same",
              repeated(KFold{.shuffle = false}, 2).split(y));
  CHECK_ERROR(InvalidInput, "times must be >= 1", repeated(KFold{}, 0).split(y));
}

/// Its first column is the group or the time. It predicts NaN for a row that has leaked.
struct Spy {
  bool by_time;

  struct Model {
    Vector seen;
    bool by_time;
    [[nodiscard]] Vector predict(const Matrix& X) const {
      return X.col(0).unaryExpr([&](double x) {
        const bool leaked = by_time ? x <= seen.maxCoeff() + 1 : (seen.array() == x).any();
        return leaked ? not_a_number : 0.0;
      });
    }
  };

  [[nodiscard]] Model fit(const Matrix& X, const Vector& /*y*/) const {
    return {X.col(0), by_time};
  }
};

TEST_CASE("Groups and times nest inside tuned without a leak", "[assess]") {
  const Labels groups = groups_of(100);
  const Matrix X = groups.cast<double>();
  const Vector y = Vector::Zero(100);
  const std::vector<Spy> by_group{{false}};
  const GroupKFold folds{groups, 3};
  CHECK(cross_validate(tuned(by_group, repeated(folds, 2)), X, y, folds).error == 0);
  CHECK_ERROR(FitError, "NaN", cross_validate(tuned(by_group, KFold{}), X, y, folds));
  const Matrix ranks = add_offset(X, 7) / 1000;
  const TimeSeriesSplit in_time{.folds = 2, .gap = 1, .times = ranks};
  CHECK(cross_validate(tuned(std::vector<Spy>{{true}}, in_time), ranks, y, in_time).error == 0);
}

}  // namespace dependent_splitters_test
