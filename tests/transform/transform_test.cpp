#include <atomic>

#include "support/support.hpp"

namespace transform_test {

TEST_CASE("Standardize divides by n and leaves constant columns unscaled", "[transform]") {
  const Matrix X = join_columns({add_offset(hard::u, 1e15), Vector::Constant(6, 0.1),
                                 column({0.3, 0.1 + 0.2, 0.3, 0.3, 0.3, 0.3})});
  const StandardizeModel model = Standardize{}.fit(X);
  const Matrix zeros = Matrix::Zero(6, 2);
  CHECK(max_relative_error(model.transform(X).col(0),
                           add_offset(hard::u, -3.5) / std::sqrt(35.0 / 12)) < 1e-15);
  CHECK(model.transform(X).rightCols(2) == zeros);
  CHECK(max_relative_error(model.transform(Matrix{{0, 0.2, 0.5}}).rightCols(2),
                           Matrix{{0.1, 0.2}}) < 1e-15);
  CHECK(max_relative_error(model.scales(), vec({std::sqrt(35.0 / 12), 1, 1})) < 1e-15);
}

TEST_CASE("Dependence hidden by rounding stays hidden after centring steps", "[transform]") {
  const Vector seconds = Vector::LinSpaced(12, 1.7e9, 1.7e9 + 11 * 3607);
  const Matrix X = join_columns({seconds, seconds / 86400});
  const auto [unused, y] = make_linear_sample({.row_count = 12});
  CHECK(pipeline(Standardize{}, LeastSquares{}).fit(X, y).last().rank() == 1);
  CHECK(pipeline(Polynomial{}, Impute{}, Standardize{}, LeastSquares{}).fit(X, y).last().rank() ==
        2);
  const Labels classes = labels({1, 0, 0}).replicate(4, 1);
  for (const Index folds : {4, 12}) {
    CHECK(measure_shortcut_error(pipeline(Standardize{}, Ridge{0}), X, y, folds) < 1e-9);
    CHECK(measure_shortcut_error(pipeline(Standardize{}, Lda{}), X, classes, folds) < 1e-9);
  }
}

TEST_CASE("A pipeline takes a matrix response", "[transform]") {
  const auto [X, y] = make_linear_sample();
  const Matrix Y = join_columns({y, y.cwiseAbs()});
  CHECK(max_relative_error(pipeline(Standardize{}, LeastSquares{}).fit(X, Y).predict(X),
                           LeastSquares{}.fit(X, Y).predict(X)) < 1e-13);
}

TEST_CASE("Impute learns its averages inside each fold", "[transform]") {
  const double na = not_a_number;
  const Matrix X{{1, na, 5}, {na, na, 6}, {2, na, 7}, {9, na, 8}, {4, na, 9}};
  CHECK(Impute{}.fit(X).fills() == vec({4, 0, 7}));
  CHECK(Impute{.average = Average::median}.fit(X).fills() == vec({3, 0, 7}));
  CHECK(Impute{.indicators = true}.fit(X).transform(Matrix{{na, 3, na}}) ==
        Matrix{{4, 3, 7, 1, 0}});
  CHECK_ERROR(InvalidInput, "infinity at row 1, column 0", Impute{}.fit(column({1, infinity})));
  // Row 1 is filled with the mean of rows 2 to 4, which is 5, and y = x on those.
  const auto cv = cross_validate(pipeline(Impute{}, Ridge{0}), Matrix(X.col(0)),
                                 vec({1, 4, 2, 9, 4}), FixedFolds{labels({0, 0, 1, 2, 3})});
  CHECK(max_relative_error(cv.predictions[1], 5) < 1e-14);
}

TEST_CASE("Leave-one-out equals refitting at the edge of full rank", "[transform]") {
  auto [X, y] =
      make_linear_sample({.row_count = 40, .column_count = 2, .seed = GENERATE(range(0, 10))});
  X(0, 0) = 999999;
  const auto steps = pipeline(Polynomial{.degree = 3, .interactions = true}, Ridge{0});
  const Vector refitted = predict_by_refitting(steps, X, y, Labels::LinSpaced(40, 0, 39));

  CHECK(max_relative_error(cross_validate(steps, X, y, LeaveOneOut{}).predictions.tail(39),
                           refitted.tail(39)) < 1e-6);
}

TEST_CASE("Polynomial makes its columns in the documented order", "[transform]") {
  const Matrix X{{2, 10, 3}, {4, 30, 5}, {6, 20, 7}};
  const auto expand = [&](const Polynomial& polynomial, const Matrix& rows) {
    return polynomial.fit(X).transform(rows);
  };
  CHECK(expand({.degree = 2}, Matrix{{5, 40, 3}}) == Matrix{{0.5, 0.25, 2, 4, -1, 1}});
  CHECK(expand({.degree = 3, .columns = {1}}, Matrix{{5, 40, 3}}) == Matrix{{5, 2, 4, 8, 3}});
  CHECK(expand({.degree = 3, .columns = {0, 2}, .interactions = true, .raw = true},
               Matrix{{2, 7, 3}}) == Matrix{{2, 4, 8, 7, 3, 9, 27, 6, 18, 12}});
  Vector monomials =
      expand({.degree = 4, .interactions = true, .raw = true}, Matrix{{2, 3, 5}}).transpose();
  std::sort(monomials.data(), monomials.data() + monomials.size());
  CHECK(monomials.size() == 34);
  CHECK(std::adjacent_find(monomials.begin(), monomials.end()) == monomials.end());
  CHECK_ERROR(InvalidInput, "degree must be >= 1", expand({.degree = 0}, X));
  CHECK_ERROR(InvalidInput, "columns must be from 0 to 2, got 3", expand({.columns = {3}}, X));
  CHECK_ERROR(InvalidInput, "more than 1000000 columns",
              expand({.degree = 500, .interactions = true}, X));
}

TEST_CASE("Polynomials of timestamps are exact", "[transform]") {
  const Vector t = Vector::LinSpaced(30, 0, 29);
  const Vector y = t.array().cube() - 20 * t.array().square();
  const auto model = pipeline(Polynomial{.degree = 3}, LeastSquares{}).fit(add_offset(t, 1.7e9), y);
  CHECK(max_relative_error(model.predict(column({1.7e9 + 40}))[0], 32'000) < 1e-13);
}

TEST_CASE("Scaling is learned inside each fold, and rows are pooled", "[transform]") {
  const auto cv =
      cross_validate(pipeline(Standardize{}, Ridge{}), column({1, 2, 3, 4, 5, 6, 30}),
                     vec({1, 3, 2, 5, 4, 7, 8}), FixedFolds{labels({0, 0, 0, 1, 1, 2, 2})});
  CHECK(max_relative_error(cv.error, 29.670314835005) < 1e-12);
  CHECK(max_relative_error(cv.fold_errors.mean(), 32.82507039828) < 1e-12);
}

TEST_CASE("Shortcuts through a polynomial equal refitting", "[transform]") {
  const std::string kind = GENERATE("plain", "binary", "rare value", "outlier", "few rows");
  auto [X, y] = make_linear_sample({.row_count = kind == "few rows" ? 9 : 50, .column_count = 2});
  if (kind == "binary") X.col(1) = (X.col(1).array() > 0).cast<double>();
  if (kind == "rare value")
    X.col(1) = (X.col(1).array() > 0).cast<double>().matrix() + 3 * Vector::Unit(50, 7);
  if (kind == "outlier") X(3, 0) = 300;
  const Index folds = GENERATE_COPY(Index{3}, y.size());
  CAPTURE(kind, folds);
  const std::vector<Polynomial> bases{
      {1}, {3}, {.degree = 2, .interactions = true}, {.degree = 2, .raw = true}, {3}};
  // The two cubics always share their fits. The others need least squares, or raw powers, to do so.
  const bool is_regular = kind == "plain" || kind == "binary";
  const auto get_limit = [&](Index unshared) { return (is_regular ? unshared : 3) * folds; };
  CHECK(measure_tuning_error(
            grid(bases, [](const Polynomial& basis) { return pipeline(basis, Ridge{0}); }), X, y,
            folds, get_limit(0)) < 1e-7);
  CHECK(measure_tuning_error(
            grid(bases, [](const Polynomial& basis) { return pipeline(basis, Ridge{0.5}); }), X, y,
            folds, get_limit(2)) < 1e-9);
  CHECK(measure_tuning_error(
            grid(bases,
                 [](const Polynomial& basis) { return pipeline(Standardize{}, basis, Ridge{0}); }),
            X, y, folds, get_limit(1)) < 1e-7);
  CHECK(measure_tuning_error(grid(bases,
                                  [](const Polynomial& basis) {
                                    return pipeline(basis, Standardize{}, Ridge{0.5});
                                  }),
                             X, y, folds, get_limit(3)) < 1e-9);
}

/// A user's supervised step: keeps the column that covaries most with y, and counts its fits.
struct BestColumn {
  std::atomic<int>* fits = nullptr;
  int variant = 0;

  struct Model {
    Index best;
    [[nodiscard]] Matrix transform(const Matrix& X) const { return X.col(best); }
  };

  [[nodiscard]] Model fit(const Matrix& X, const Vector& y) const {
    ++*fits;
    Model model{0};
    (X.transpose() * add_offset(y, -y.mean())).col(0).cwiseAbs().maxCoeff(&model.best);
    return model;
  }

  bool operator==(const BestColumn&) const = default;
};

TEST_CASE("A step that candidates share is fitted once per split", "[transform]") {
  const auto [X, y] = make_linear_sample({.column_count = 30});
  std::atomic<int> fits = 0;
  const auto candidates = grid(std::views::iota(1, 13), [&](int k) {
    return pipeline(Standardize{}, BestColumn{&fits, k % 2}, KnnRegressor{.k = k});
  });
  static_cast<void>(tune(candidates, X, y, FixedFolds{assign_folds(60, 5)}));
  CHECK(fits == 2 * 5);
  CHECK(measure_tuning_error(candidates, X, y, 5) < 1e-13);
}

TEST_CASE("fit_transform fits on the rows that it transforms", "[transform]") {
  CHECK(fit_transform(Standardize{}, column({1, 5})) == column({-1, 1}));
}

}  // namespace transform_test
