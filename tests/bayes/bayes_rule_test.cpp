#include "support/support.hpp"

namespace bayes_rule_test {

/// A user's classifier whose probabilities are the rows of X themselves.
struct Echo {
  struct Model {
    Labels known;
    [[nodiscard]] Labels classes() const { return known; }
    [[nodiscard]] static Matrix probabilities(const Matrix& X) { return X; }
    [[nodiscard]] Labels predict(const Matrix& X) const {
      return Labels::Constant(X.rows(), known[0]);
    }
  };
  [[nodiscard]] static Model fit(const Matrix& /*X*/, const Labels& y) { return {y}; }
};

int decide(const LossMatrix& loss, const Labels& classes, const Matrix& posterior) {
  return bayes_rule(Echo{}, loss)
      .fit(Matrix::Ones(classes.size(), 1), classes)
      .predict(posterior)[0];
}

TEST_CASE("Rows of the loss matrix are the truth, and columns the decision", "[bayes]") {
  const Matrix costs{{0, 1, 2}, {5, 0, 1}, {20, 2, 0}};
  const Matrix posterior{{0.7, 0.2, 0.1}};
  const Labels classes = labels({0, 1, 2});
  CHECK(decide({costs}, classes, posterior) == 1);
  CHECK(decide({costs.transpose()}, classes, posterior) == 0);
  CHECK(decide({costs.reverse(), labels({9, 5, -1})}, labels({-1, 5, 9}), posterior) == 5);
  CHECK(decide({costs}, labels({0, 2}), Matrix{{0.7, 0.3}}) == 1);
  CHECK(decide({Matrix{{0, 7}, {3, 0}}, labels({8, 4})}, labels({4, 8}),
               Matrix{{0.7, 0.1 + 0.2}}) == 4);

  CHECK_ERROR(InvalidInput, "must be square", decide({costs.topRows(2)}, classes, posterior));
  CHECK_ERROR(InvalidInput, "label 2 is not one of its 2 classes",
              decide({costs.topLeftCorner(2, 2)}, classes, posterior));
  CHECK_ERROR(InvalidInput, "must be finite", decide({costs * infinity}, classes, posterior));
  CHECK_ERROR(InvalidInput, "names class 1 twice",
              decide({costs, labels({0, 1, 1})}, classes, posterior));
  CHECK_ERROR(InvalidInput, "names 2 classes", decide({costs, labels({0, 1})}, classes, posterior));
  CHECK_ERROR(FitError, "not finite at row 0", decide({costs}, classes, posterior * not_a_number));
}

TEST_CASE("The Bayes rule keeps its classifier's shortcuts", "[bayes]") {
  const auto [X, y] = make_class_sample({.row_count = 90});
  const LossMatrix loss{Matrix{{0, 1, 2}, {5, 0, 1}, {20, 2, 0}}, labels({-3, 2, 7})};
  const FixedFolds folds{assign_folds(90, GENERATE(5, 90))};
  const auto check = [&](const auto& rule, Index expected_refits) {
    Labels expected(90);
    for (const Split& split : folds.split(y)) {
      expected(split.test) = rule.fit(take_rows(X, split.train), Labels(y(split.train)))
                                 .predict(take_rows(X, split.test));
    }
    const auto cv = cross_validate(rule, X, y, folds, loss);
    CHECK(cv.predictions == expected);
    CHECK(cv.refit_count == expected_refits);
    CHECK(max_relative_error(cv.error, mean_loss(y, expected, loss)) < 1e-14);
    CHECK(cv.predictions != cross_validate(rule.classifier, X, y, folds, loss).predictions);
  };
  check(bayes_rule(Lda{}, loss), 0);
  check(bayes_rule(pipeline(Standardize{}, KnnClassifier{}), loss), folds.split(y).size());
}

TEST_CASE("Default: LDA at thresholds 0.5 and 0.2", "[bayes][data]") {
  const Table table = read_dataset("default");
  const Matrix X = join_columns({table.vector("balance"), table.labels("student").cast<double>()});
  const Labels y = table.labels("default");
  using Counts = decltype(ConfusionMatrix::counts);
  CHECK(confusion_matrix(y, Lda{}.fit(X, y).predict(X)).counts == Counts{{9644, 23}, {252, 81}});
  const auto cautious = bayes_rule(Lda{}, LossMatrix{Matrix{{0, 1}, {4, 0}}});
  CHECK(confusion_matrix(y, cautious.fit(X, y).predict(X)).counts ==
        Counts{{9432, 235}, {138, 195}});
}

}  // namespace bayes_rule_test
