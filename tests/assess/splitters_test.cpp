#include "support/support.hpp"

namespace splitters_test {

TEST_CASE("One seed gives the same folds everywhere", "[assess]") {
  const Partition folds = KFold{}.split(Vector(1003));
  // From a separate implementation of the generator and the shuffle in Python.
  CHECK(folds.fold_of_row().head(12) == labels({9, 5, 1, 1, 3, 2, 4, 9, 5, 8, 2, 0}));
  for (int f = 0; f < 10; ++f) {
    CHECK(folds[f].test == find_rows(folds.fold_of_row(), f));
    CHECK(std::ssize(folds[f].test) == (f < 3 ? 101 : 100));
    CHECK(folds[f].train == find_rows((folds.fold_of_row().array() == f).cast<int>(), 0));
  }
  CHECK(KFold{.seed = 1}.split(Vector(1003)).fold_of_row() != folds.fold_of_row());
  CHECK(KFold{.folds = 2, .shuffle = false}.split(Vector(5)).fold_of_row() ==
        labels({0, 0, 0, 1, 1}));
}

TEST_CASE("Stratified folds balance every class and the whole", "[assess]") {
  const Labels y = make_class_sample({.row_count = 103, .class_count = 4}).y;
  const Labels folds = StratifiedKFold{.folds = 7, .seed = GENERATE(0, 1)}.split(y).fold_of_row();
  Eigen::ArrayXXi counts = Eigen::ArrayXXi::Zero(7, 5);
  for (Index i = 0; i < y.size(); ++i) ++counts(folds[i], (y[i] + 3) / 5);
  counts.col(4) = counts.leftCols(4).rowwise().sum();
  CHECK((counts.colwise().maxCoeff() - counts.colwise().minCoeff()).maxCoeff() == 1);
}

TEST_CASE("Holdout, leave-one-out and fixed folds", "[assess]") {
  const Split last = Holdout{.test_fraction = 0.4, .shuffle = false}.split(Vector(5))[0];
  CHECK((last.train == std::vector<Index>{0, 1, 2} && last.test == std::vector<Index>{3, 4}));
  CHECK(Holdout{.test_fraction = 0.3}.split(Vector(100))[0].test.size() == 30);
  CHECK(LeaveOneOut{}.split(Vector(3))[1].train == std::vector<Index>{0, 2});
  const FixedFolds fixed{labels({7, -1, 7, 3})};
  CHECK(fixed.split(Vector(4)).fold_of_row() == labels({2, 0, 2, 1}));
  CHECK(fixed.subset({0, 2, 3}).split(Vector(3)).fold_of_row() == labels({1, 1, 0}));
}

TEST_CASE("Impossible splits are refused", "[assess]") {
  const Vector y(5);
  CHECK_ERROR(InvalidInput, "KFold: folds must be >= 2, got 1", KFold{.folds = 1}.split(y));
  CHECK_ERROR(InvalidInput, "at most the number of rows, 5, got 10", KFold{}.split(y));
  CHECK_ERROR(InvalidInput, "at most the number of rows", StratifiedKFold{}.split(labels({0, 1})));
  CHECK_ERROR(InvalidInput, "rows must be >= 2", LeaveOneOut{}.split(Vector(1)));
  CHECK_ERROR(InvalidInput, "leaves none to test", Holdout{0.01}.split(y));
  CHECK_ERROR(InvalidInput, "leaves none to train on", Holdout{1}.split(y));
  CHECK_ERROR(InvalidInput, "between 0 and 1", Holdout{not_a_number}.split(y));
  CHECK_ERROR(InvalidInput, "2 entries for 5 rows", FixedFolds{labels({0, 1})}.split(y));
  CHECK_ERROR(InvalidInput, "folds must be >= 2", FixedFolds{Labels::Zero(5)}.split(y));
  CHECK_ERROR(InvalidInput, "none for row 2", FixedFolds{labels({0, 1})}.subset({2}));
}

}  // namespace splitters_test
