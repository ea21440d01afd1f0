#include <sstream>

#include "support/support.hpp"

namespace cross_validate_test {

/// A user's estimator: the mean of y, plus a shift.
struct Mean {
  double shift = 0;

  struct Model {
    double value;
    [[nodiscard]] Eigen::VectorXd predict(const Eigen::MatrixXd& X) const {
      return Eigen::VectorXd::Constant(X.rows(), value);
    }
  };

  [[nodiscard]] Model fit(const Eigen::MatrixXd& /*X*/, const Eigen::VectorXd& y) const {
    return {y.mean() + shift};
  }
};

/// A user's wrapper, which hides the shortcuts.
struct Wrapped {
  [[nodiscard]] static LinearModel fit(const Matrix& X, const Vector& y) {
    return LeastSquares{}.fit(X, y);
  }
};

/// A user's splitter.
struct Given {
  std::vector<Split> splits;
  [[nodiscard]] std::vector<Split> split(const Vector& /*y*/) const { return splits; }
};

const Matrix zeros = Matrix::Zero(5, 1);
const Vector response = vec({1, 3, 2, 6, 10});
const FixedFolds three_folds{labels({0, 0, 1, 1, 2})};

TEST_CASE("refit_count counts the fits that no shortcut saved", "[assess]") {
  const auto [X, y] = make_linear_sample();
  CHECK(cross_validate(Wrapped{}, X, y, KFold{4}).refit_count == 4);
  CHECK(cross_validate(Ridge{}, X, y, repeated(KFold{4}, 3)).refit_count == 0);
  CHECK(cross_validate(UserLine{}, X, y, repeated(KFold{4}, 3)).refit_count == 12);
  CHECK(tune(std::vector<Mean>{{0}, {1}, {2}}, X, y, KFold{4}).refit_count == 12);
  CHECK(cross_validate(pipeline(Standardize{}, Ridge{}), X, y, KFold{4}).refit_count == 0);
  CHECK(cross_validate(pipeline(Standardize{}, Ridge{}), X, y, LeaveOneOut{}).refit_count == 60);
}

TEST_CASE("Errors pool the rows, and the standard error weighs the folds", "[assess]") {
  const auto cv = cross_validate(Mean{}, zeros, response, three_folds, AbsoluteError{});
  CHECK(max_relative_error(cv.predictions, vec({6, 6, 14.0 / 3, 14.0 / 3, 3})) < 1e-15);
  CHECK(cv.rows == detail::make_sequence(0, 5));
  CHECK(max_relative_error(cv.fold_errors, vec({4, 2, 7})) < 1e-15);
  CHECK(max_relative_error(cv.error, 3.8) < 1e-15);
  CHECK(max_relative_error(cv.standard_error, std::sqrt((2 * 0.04 + 2 * 3.24 + 10.24) / 10)) <
        1e-15);
  std::ostringstream out;
  out << cv;
  CHECK(out.str() ==
        "folds  predictions  error  standard error\n3                5    3.8         1.29615\n");
}

TEST_CASE("With one split, or a fold per row, the standard error is over rows", "[assess]") {
  const auto once =
      cross_validate(Mean{}, zeros, response, Given{{{{0, 1}, {4, 2, 3}}}}, AbsoluteError{});
  CHECK(once.rows == std::vector<Index>{2, 3, 4});
  CHECK((once.error == 4 && once.fold_errors == vec({4})));
  CHECK(max_relative_error(once.standard_error, 4 / std::sqrt(3)) < 1e-15);
  const auto each =
      cross_validate(Mean{}, zeros, response, FixedFolds{labels({4, 3, 2, 1, 0})}, AbsoluteError{});
  CHECK(max_relative_error(each.fold_errors, vec({7, 2, 3, 1.75, 4.25})) < 1e-15);
  CHECK(max_relative_error(each.standard_error,
                           std::sqrt(add_offset(each.fold_errors, -3.6).squaredNorm() / 20)) <
        1e-15);
}

TEST_CASE("Rows tested more than once are ordered by row and then by split", "[assess]") {
  const Given splits{{{{0}, {3, 1}}, {{4, 4}, {1, 2, 1}}}};
  const auto cv = cross_validate(Mean{}, zeros, response, splits);
  CHECK(cv.rows == std::vector<Index>{1, 1, 1, 2, 3});
  CHECK(cv.predictions == vec({1, 10, 10, 10, 1}));
  CHECK_ERROR(InvalidInput, "split 0 names row 5",
              cross_validate(Mean{}, zeros, response, Given{{{{0}, {5}}}}));
  CHECK_ERROR(InvalidInput, "no training or no test rows",
              cross_validate(Mean{}, zeros, response, Given{{{{0}, {}}}}));
  CHECK_ERROR(InvalidInput, "no splits", cross_validate(Mean{}, zeros, response, Given{}));
}

TEST_CASE("Errors name the candidate, the fold and the caller's row", "[assess]") {
  Matrix X = column({1, 2, 3, 4, not_a_number});
  CHECK_ERROR(
      InvalidInput,
      "cross_validate, fold 0: LeastSquares::fit: X must be finite, got NaN at row 4, column 0",
      cross_validate(Wrapped{}, X, response, three_folds));
  CHECK_ERROR(InvalidInput, "fold 0: LinearModel::predict: X must be finite, got NaN at row 4",
              cross_validate(Wrapped{}, X, response, FixedFolds{labels({1, 1, 0, 1, 0})}));
  CHECK_ERROR(
      InvalidInput, "at row 4",
      cross_validate(tuned(std::vector<Wrapped>(2), LeaveOneOut{}), X, response, three_folds));
  CHECK(cross_validate(Mean{}, X, response, three_folds).error >
        0);  // X is the estimator's to check.
  CHECK_ERROR(FitError, "tune, candidate 1, fold 0: the prediction at row 0 is NaN",
              tune(std::vector<Mean>{{0}, {not_a_number}}, zeros, response, three_folds));
  CHECK_ERROR(InvalidInput, "tune, candidate 2: Ridge::fit: lambda",
              tune(std::vector<Ridge>{{1}, {2}, {-1}}, zeros, response, three_folds));
  CHECK_ERROR(InvalidInput, "no candidates",
              tune(std::vector<Mean>{}, zeros, response, three_folds));
  const auto throwing = [](double, double) -> double { throw std::domain_error("mine"); };
  CHECK_THROWS_AS(cross_validate(Mean{}, zeros, response, three_folds, throwing),
                  std::domain_error);
}

TEST_CASE("tune finds the first minimum and those within one standard error", "[assess]") {
  const auto candidates =
      grid({50.0, 1.0, 0.0, 0.0, -50.0}, [](double shift) { return Mean{shift}; });
  const Tuning tuning = tune(candidates, zeros, response, three_folds);
  for (Index c = 0; c < 5; ++c) {
    const auto cv = cross_validate(candidates[c], zeros, response, three_folds);
    CHECK((tuning.errors[c] == cv.error && tuning.standard_errors[c] == cv.standard_error));
  }
  CHECK(tuning.best == 2);
  CHECK(tuning.within_one_se == std::vector<Index>{1, 2, 3});
  std::ostringstream out;
  out << tuning;
  CHECK(out.str().find("best\n3") != std::string::npos);
}

TEST_CASE("Nested cross-validation tunes on the training rows alone", "[assess]") {
  const auto [X, y] = make_linear_sample({.row_count = 48});
  const auto candidates = grid({1, 3, 9, 20}, [](int k) { return KnnRegressor{.k = k}; });
  const FixedFolds inner{labels({0, 1, 2}).replicate(16, 1)};
  const FixedFolds outer{assign_folds(48, 4)};
  Vector expected(48);
  for (const Split& split : outer.split(y)) {
    const Matrix train = take_rows(X, split.train);
    const Vector known = y(split.train);
    const Index best =
        tune(candidates, train, known, FixedFolds{inner.fold_of_row(split.train)}).best;
    expected(split.test) = candidates[best].fit(train, known).predict(take_rows(X, split.test));
  }
  CHECK(cross_validate(tuned(candidates, inner), X, y, outer).predictions == expected);
  const Polynomial unchanged{.degree = 1, .raw = true};
  CHECK(cross_validate(pipeline(unchanged, tuned(candidates, inner)), X, y, outer).predictions ==
        expected);
  CHECK(tuned(candidates, inner, AbsoluteError{}).fit(X, y).tuning().errors ==
        tune(candidates, X, y, inner, AbsoluteError{}).errors);
  CHECK_ERROR(InvalidInput, "51 entries for 48 rows",
              cross_validate(tuned(candidates, FixedFolds{labels({0, 1, 2}).replicate(17, 1)}), X,
                             y, outer));
}

TEST_CASE("Progress rises to its total, and can cancel", "[assess]") {
  const auto [X, y] = make_linear_sample({.row_count = 3000});
  const auto check = [&](const auto& candidates, const FixedFolds& folds) {
    std::vector<Progress> seen;
    Run run{.threads = 2,
            .on_progress = [&](Progress progress) { return seen.push_back(progress), true; }};
    static_cast<void>(tune(candidates, X, y, folds, run));
    CHECK((seen.size() > 2 && seen.back().done == seen.back().total));
    CHECK(std::ranges::is_sorted(seen, {}, &Progress::done));
    int calls = 0;
    run.on_progress = [&](Progress) { return ++calls < 2; };
    CHECK_THROWS_AS(tune(candidates, X, y, folds, run), Cancelled);
    CHECK(calls == 2);
  };
  for (const Index folds : {5, 3000}) {
    check(std::vector<Mean>(2), {assign_folds(3000, folds)});
    check(std::vector<Ridge>(2), {assign_folds(3000, folds)});
    check(std::vector<KnnRegressor>(2), {assign_folds(3000, folds)});
  }
  CHECK_ERROR(InvalidInput, "threads must be >= 0",
              cross_validate(Mean{}, zeros, response, three_folds, Run{.threads = -1}));
}

TEST_CASE("A user's Eigen products give the same bits at any thread count", "[assess]") {
  struct Products {
    [[nodiscard]] static Mean::Model fit(const Matrix& X, const Vector& /*y*/) {
      return {Matrix(X.transpose() * X).sum()};
    }
  };
  const auto [X, y] = make_linear_sample({.row_count = 3000, .column_count = 64});
  const auto error = [&](Index threads) {
    return cross_validate(Products{}, X, y, FixedFolds{assign_folds(3000, 2)}, Run{threads}).error;
  };
  CHECK((error(1) == error(2) && error(1) == error(7)));
}

}  // namespace cross_validate_test
