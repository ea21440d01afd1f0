#include <Eigen/Cholesky>

#include "support/support.hpp"

namespace gaussian_test {

/// Posteriors from the formulas, with covariance(class covariance, pooled) for each class.
template <class Covariance>
Matrix compute_reference_posteriors(const Matrix& X, const Labels& y, const Vector& priors,
                                    const Covariance& covariance) {
  std::vector<Matrix> centred;
  std::vector<Matrix> scatters;
  Matrix pooled = Matrix::Zero(X.cols(), X.cols());
  for (const int label : {-3, 2, 7}) {
    const Matrix rows = take_rows(X, find_rows(y, label));
    const Matrix class_values = rows.rowwise() - rows.colwise().mean();
    centred.emplace_back(X.rowwise() - rows.colwise().mean());
    scatters.emplace_back(class_values.transpose() * class_values /
                          static_cast<double>(rows.rows() - 1));
    pooled += class_values.transpose() * class_values / static_cast<double>(X.rows() - 3);
  }
  Matrix result(X.rows(), 3);
  for (int k = 0; k < 3; ++k) {
    const Eigen::LDLT<Matrix> factor(covariance(scatters[k], pooled));
    for (Index i = 0; i < X.rows(); ++i) {
      const Vector x = centred[k].row(i);
      result(i, k) =
          priors[k] * std::exp(-x.dot(factor.solve(x)) / 2) / std::sqrt(factor.vectorD().prod());
    }
  }
  return result.array().colwise() / result.array().rowwise().sum();
}

TEST_CASE("Gaussian classifiers equal their formulas", "[bayes]") {
  const Sample<Labels> data =
      make_class_sample({.row_count = 400, .column_count = GENERATE(1, 13)});
  const double shrinkage = GENERATE(0.0, 0.3, 1.0);
  const Vector given = GENERATE(Vector(), vec({0.1, 0.9, 0}));
  const Vector priors = given.size() > 0 ? given : vec({0.5, 0.25, 0.25});
  const auto shrink = [&](const Matrix& class_values, const Matrix& pooled) -> Matrix {
    return (1 - shrinkage) * class_values + shrinkage * Matrix(pooled.diagonal().asDiagonal());
  };
  const auto check = [&](const GaussianModel& model, const auto& covariance) {
    CHECK(max_relative_error(model.probabilities(data.X),
                             compute_reference_posteriors(data.X, data.y, priors, covariance)) <
          1e-12);
    CHECK(max_relative_error(model.priors(), priors) < 1e-15);
    CHECK(max_relative_error(model.means().row(1),
                             take_rows(data.X, find_rows(data.y, 2)).colwise().mean()) < 1e-14);
  };
  check(Lda{shrinkage, given}.fit(data.X, data.y),
        [&](const Matrix&, const Matrix& pooled) { return shrink(pooled, pooled); });
  check(Qda{shrinkage, given}.fit(data.X, data.y), shrink);
  check(NaiveBayes{given}.fit(data.X, data.y),
        [](const Matrix& class_values, const Matrix&) -> Matrix {
          return class_values.diagonal().asDiagonal();
        });
}

TEST_CASE("Naive Bayes neither underflows nor erases a narrow column", "[bayes]") {
  const Labels y = labels({0, 0, 0, 1, 1, 1});
  Matrix query = Matrix::Constant(1, 2000, 0.5);
  query(0, 0) = 1.5;
  const Matrix repeated = column({-1, 0, 1, 0, 1, 2}).replicate(1, 2000);
  CHECK(max_relative_error(NaiveBayes{}.fit(repeated, y).probabilities(query)(0, 1),
                           0.73105857863) < 1e-11);
  const Matrix X =
      join_columns({column({1, 2, 3, 5, 6, 7}) / 1000, column({1, 2, 3, 1, 2, 3}) * 1e6});
  CHECK(max_relative_error(NaiveBayes{}.fit(X, y).probabilities(Matrix{{0.003, 2e6}})(0, 0),
                           0.98201379003791) < 1e-12);
  CHECK(NaiveBayes{}.fit(column({0, 0, 0, 0, 1, 2}), y).predict(column({0, 0.01})) ==
        labels({0, 1}));
  CHECK(NaiveBayes{}.fit(column({0, 0, 0, 1, 1, 1}), y).predict(column({0.4, 0.6})) ==
        labels({0, 1}));
}

TEST_CASE("Constant columns give the priors", "[bayes]") {
  const Matrix X = Matrix::Constant(5, 2, 0.1);
  const Labels y = labels({0, 0, 0, 1, 1});
  for (const GaussianModel& model :
       {GaussianModel(Lda{}.fit(X, y)), Qda{}.fit(X, y), NaiveBayes{}.fit(X, y)}) {
    CHECK(max_relative_error(model.probabilities(Matrix{{5, 0.1}}), Matrix{{0.6, 0.4}}) < 1e-15);
    CHECK_ERROR(InvalidInput, "NaN at row 0, column 1", model.predict(Matrix{{5, not_a_number}}));
  }
}

TEST_CASE("No tolerance is absolute", "[bayes]") {
  const double scale = GENERATE(1.0, 1e-2, 1e-6, 1e-100, 1e100);
  const Matrix X = Matrix{{0, 0}, {1, 2}, {2, 1}, {3, 3}, {2, 0}, {4, 1}, {5, 4}, {7, 2}} * scale;
  const Labels y = labels({0, 0, 0, 0, 1, 1, 1, 1});
  const Matrix query = Matrix{{3, 2}} * scale;
  CHECK(max_relative_error(Lda{}.fit(X, y).probabilities(query)(0, 0), 0.60888384964068) < 1e-12);
  CHECK(max_relative_error(Qda{}.fit(X, y).probabilities(query)(0, 0), 0.61898581716208) < 1e-12);
}

TEST_CASE("A one-member or constant class is fitted or reported", "[bayes]") {
  const Matrix X = column({0, 1, 2, 4, 5, 6, 9});
  const Labels y = labels({0, 0, 0, 1, 1, 1, 2});
  CHECK(max_entrywise_error(Lda{}.fit(X, y).probabilities(column({7})),
                            vec({8.4401373915852e-8, 0.74999993669897, 0.24999997889966})) < 1e-12);
  CHECK_ERROR(FitError, "Qda::fit: class 2 has 1 row for 1 column", Qda{}.fit(X, y));
  CHECK(Qda{.shrinkage = 0.5}.fit(X, y).predict(column({9}))[0] == 2);
  // The class of one row takes the pooled variance, which here is that of the others too.
  CHECK(max_relative_error(NaiveBayes{}.fit(X, y).probabilities(column({7})),
                           Matrix{{8.4401373915852e-8, 0.74999993669897, 0.24999997889966}}) <
        1e-12);
  CHECK_ERROR(FitError, "column 0 differs between the classes",
              Lda{}.fit(column({0, 0, 1, 1}), labels({0, 0, 1, 1})));
  CHECK_ERROR(FitError, "each class has one row", Lda{}.fit(column({0, 1}), labels({0, 1})));
  const Matrix line{{0, 0}, {1, 1}, {2, 2}, {2, 0}, {4, 1}, {5, 4}};
  CHECK_ERROR(FitError, "class 6 has 3 rows", Qda{}.fit(line, labels({6, 6, 6, 1, 1, 1})));
  const auto wide = make_class_sample({.row_count = 20, .column_count = 50});
  CHECK_ERROR(FitError, "set shrinkage", Lda{}.fit(wide.X, wide.y));
  CHECK(count_mismatches(wide.y, Lda{.shrinkage = 0.2}.fit(wide.X, wide.y).predict(wide.X)) == 0);
}

TEST_CASE("Redundant columns, mixing of columns and a distant class change nothing", "[bayes]") {
  const auto [X, y] = make_class_sample({.row_count = 200});
  const Matrix redundant =
      join_columns({X, add_offset(X.col(0) - X.col(2), 273.15), Vector::Ones(200)});
  Matrix mixed = X;
  mixed.col(1) = X.col(0) + 1e-7 * X.col(1);
  const Matrix lda = Lda{}.fit(X, y).probabilities(X);
  const Matrix qda = Qda{}.fit(X, y).probabilities(X);
  CHECK(max_relative_error(Lda{}.fit(redundant, y).probabilities(redundant), lda) < 1e-11);
  CHECK(max_relative_error(Qda{}.fit(redundant, y).probabilities(redundant), qda) < 1e-11);
  CHECK(max_relative_error(Lda{}.fit(mixed, y).probabilities(mixed), lda) < 1e-7);
  CHECK(max_relative_error(Qda{}.fit(mixed, y).probabilities(mixed), qda) < 1e-7);

  const auto with_first_class_at = [&](double distance) {
    Matrix moved = (X * 1024).array().round();
    for (const Index i : find_rows(y, -3)) moved(i, 0) += distance;
    return Lda{}.fit(moved, y).probabilities(moved);
  };
  CHECK(max_relative_error(with_first_class_at(1e14), with_first_class_at(4e4)) < 1e-11);
}

TEST_CASE("Bad priors and shrinkage are refused", "[bayes]") {
  const Sample<Labels> data = make_class_sample();
  const auto fit = [&](const Lda& lda) { return lda.fit(data.X, data.y); };
  CHECK_ERROR(InvalidInput, "shrinkage must be between 0 and 1, got 2", fit({.shrinkage = 2}));
  CHECK_ERROR(InvalidInput, "2 priors for 3 classes", fit({.priors = vec({0.5, 0.5})}));
  CHECK_ERROR(InvalidInput, "must sum to 1, got 1.5", fit({.priors = vec({0.5, 0.5, 0.5})}));
  CHECK_ERROR(InvalidInput, "each prior", fit({.priors = vec({-0.5, 0.5, 1})}));
  CHECK_ERROR(InvalidInput, "class 7 has no prior",
              fit({.priors = vec({0.5, 0.5}), .classes = labels({2, -3})}));
  CHECK(max_relative_error(
            fit({.priors = vec({0.1, 0.2, 0.2, 0.5}), .classes = labels({7, 2, -3, 1})}).priors(),
            vec({0.4, 0.4, 0.2})) < 1e-15);
}

TEST_CASE("Fisher's coordinates whiten the classes and order their separation", "[bayes]") {
  const auto [X, y] = make_class_sample({.row_count = 500, .column_count = 6, .class_count = 4});
  const LdaModel model = Lda{}.fit(X, y);
  const Matrix Z = model.transform(X);
  REQUIRE(Z.cols() == 3);
  Matrix within = Matrix::Zero(3, 3);
  for (const int label : model.classes()) {
    const Matrix rows = take_rows(Z, find_rows(y, label));
    const Matrix centred = rows.rowwise() - rows.colwise().mean();
    within += centred.transpose() * centred;
  }
  CHECK(max_relative_error(within / 496, Matrix::Identity(3, 3)) < 1e-12);
  const Matrix between = Z.transpose() * Z - within;
  CHECK(max_relative_error(between, between.diagonal().asDiagonal()) < 1e-12);
  CHECK((between(0, 0) > between(1, 1) && between(1, 1) > between(2, 2)));
  CHECK(model.transform(model.means()).row(0).maxCoeff() < 0);
  CHECK(max_relative_error((X.rowwise() - X.colwise().mean()) * model.directions(), Z) < 1e-12);
  CHECK(max_relative_error(Lda{}.fit(Z, y).probabilities(Z), model.probabilities(X)) < 1e-12);
}

TEST_CASE("Gaussian shortcuts equal refitting", "[bayes]") {
  const std::string kind =
      GENERATE("plain", "offset", "dependent", "collinear", "outlier", "sparse", "far class");
  const Index folds = GENERATE(5, 80);
  const Vector priors = GENERATE(Vector(), vec({0.2, 0.3, 0.5}));
  CAPTURE(kind, folds, priors.size());
  auto [X, y] = make_class_sample({.row_count = 80});
  if (kind == "offset") X = add_offset(X, 1.7e9);
  if (kind == "dependent") X.col(3) = X.col(0) + X.col(1);
  if (kind == "collinear") X.col(3) = X.col(0) + 1e-4 * X.col(3);
  if (kind == "outlier") X(9, 1) = 1e7;
  if (kind == "far class") X.col(0) += 1e6 * (y.array() == -3).cast<double>().matrix();
  if (kind == "sparse") {
    X.col(1) = Vector::Unit(80, 17);
    X.col(2) = (X.col(2).array() > 0 && y.array() == 2).cast<double>();
  }
  // Only a row that holds all the variance of a column is refitted.
  const Index refits = folds == 80 && (kind == "outlier" || kind == "sparse") ? 1 : 0;
  CHECK(measure_tuning_error(std::vector<Lda>{{0, priors}, {0.4, priors}}, X, y, folds,
                             2 * refits) < 1e-10);
  CHECK(measure_shortcut_error(Lda{0, priors}, X, y, folds, refits) < 1e-9);
  CHECK(measure_shortcut_error(Qda{0.4, priors}, X, y, folds, refits) < 1e-9);
  if (kind != "sparse") CHECK(measure_shortcut_error(Qda{0, priors}, X, y, folds, refits) < 1e-9);
  CHECK(measure_shortcut_error(NaiveBayes{priors}, X, y, folds, refits) < 1e-9);
  CHECK(measure_shortcut_error(pipeline(Standardize{}, Lda{0.2, priors}), X, y, folds, refits) <
        1e-9);
}

TEST_CASE("A class that a training fold lacks gets probability 0 in its own column", "[bayes]") {
  const Matrix X = column({0, 1, 2, 4, 7, 8, 9});
  const Labels y = labels({0, 0, 0, 1, 2, 2, 2});
  const double expected = std::pow(0.97068776924864, 2) + 1 + std::pow(0.029312230751356, 2);
  CHECK(max_relative_error(cross_validate(Lda{}, X, y, LeaveOneOut{}, Brier{}).fold_errors[3],
                           expected) < 1e-12);
  CHECK(max_relative_error(cross_validate(Lda{}, X, y, LeaveOneOut{}).error, 1.0 / 7) < 1e-15);
  const Lda with_priors{.priors = vec({0.25, 0.5, 0.25})};
  CHECK(max_relative_error(cross_validate(with_priors, X, y, LeaveOneOut{}, Brier{}).fold_errors[3],
                           expected) < 1e-12);
  CHECK_ERROR(FitError, "fold 0: Qda::fit: class 1 has 1 row",
              cross_validate(Qda{}, X, y, LeaveOneOut{}));
  CHECK_ERROR(FitError, "the loss at row 3 is infinite",
              cross_validate(Lda{}, X, y, LeaveOneOut{}, LogLoss{.floor = 0}));
}

TEST_CASE("A class of two rows does not stop an assessment", "[bayes]") {
  auto [X, y] = make_class_sample({.row_count = 200, .class_count = 2});
  y.head(2).setConstant(9);
  CHECK(cross_validate(NaiveBayes{}, X, y, StratifiedKFold{}).error < 0.3);
  CHECK(measure_shortcut_error(NaiveBayes{}, X, y, 10) < 1e-10);
  CHECK(measure_shortcut_error(NaiveBayes{}, X, y, 200, 2) < 1e-10);
}

TEST_CASE("Vowel: indicator regression, LDA and QDA", "[bayes][data]") {
  const Table train = read_dataset("vowel_train");
  const Table test = read_dataset("vowel_test");
  const auto names = train.names_except({"y"});
  const auto errors = [&](const auto& estimator) {
    const auto model = estimator.fit(train.matrix(names), train.labels("y"));
    return std::vector{count_mismatches(train.labels("y"), model.predict(train.matrix(names))),
                       count_mismatches(test.labels("y"), model.predict(test.matrix(names)))};
  };
  CHECK(errors(IndicatorRegression{}) == std::vector<Index>{252, 308});
  CHECK(errors(Lda{}) == std::vector<Index>{167, 257});
  CHECK(errors(Qda{}) == std::vector<Index>{6, 244});
}

TEST_CASE("Spam: the one-line rule and LDA", "[bayes][data]") {
  const Table spam = read_dataset("spam");
  const Matrix X = spam.matrix(spam.names_except({"type", "test"}));
  const Labels y = spam.labels("type");
  const Labels rule = (spam.vector("capitalTotal").array() > 100).cast<int>();
  CHECK(max_relative_error(misclassification_rate(y, rule), 0.3081938709) < 1e-9);
  CHECK((confusion_matrix(y, rule).counts(0, 1) == 919 &&
         confusion_matrix(y, rule).counts(1, 0) == 499));
  const auto train = find_rows(spam.labels("test"), 0);
  const auto test = find_rows(spam.labels("test"), 1);
  CHECK(count_mismatches(
            y(test),
            Lda{}.fit(take_rows(X, train), Labels(y(train))).predict(take_rows(X, test))) == 188);
  CHECK(measure_shortcut_error(Lda{}, X, y, 10) < 1e-11);
  CHECK(measure_shortcut_error(NaiveBayes{}, X, y, 10) < 1e-11);
}

}  // namespace gaussian_test
