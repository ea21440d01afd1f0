#include "support/support.hpp"

namespace lasso_test {

/// How far slopes are from the optimality conditions, as a fraction of lambda.
double compute_max_violation(const ElasticNet& net, const Matrix& X, const Vector& residuals,
                             const Vector& slopes) {
  const Vector gradient =
      X.transpose() * residuals / X.rows() - net.lambda * (1 - net.alpha) * slopes;
  double maximum = net.intercept ? std::abs(residuals.mean()) : 0;
  for (Index j = 0; j < X.cols(); ++j) {
    const double bound = net.lambda * net.alpha;
    maximum =
        std::max(maximum, slopes[j] != 0 ? std::abs(gradient[j] - std::copysign(bound, slopes[j]))
                                         : std::abs(gradient[j]) - bound);
  }
  return maximum / net.lambda;
}

TEST_CASE("The elastic net meets its optimality conditions", "[lasso][long]") {
  const auto [rows, columns] = GENERATE(table<Index, Index>({{100, 8}, {50, 49}, {30, 600}}));
  auto [X, y] = make_linear_sample({rows, columns});
  if (GENERATE(false, true)) {  // Strong correlation, a copy, a sum and a constant.
    X.colwise() += Vector(10 * X.col(7));
    X.col(1) = X.col(0);
    X.col(4) = X.col(2) + X.col(3);
    X.col(5).setConstant(0.1);
  }
  const ElasticNet net{GENERATE(0.2, 0.002), GENERATE(1.0, 0.3), GENERATE(false, true)};
  CAPTURE(rows, columns, net.lambda, net.alpha, net.intercept);
  const LinearModel model = net.fit(X, y);
  CHECK(compute_max_violation(net, X, y - model.predict(X), model.slopes()) < 1e-7);
  CHECK(max_relative_error(model.rss(), (y - model.predict(X)).squaredNorm()) < 1e-9);
  const Labels sign = (y.array() > 1).cast<int>();
  const LogisticModel classifier = net.fit(X, sign);
  CHECK(compute_max_violation(net, X, sign.cast<double>() - classifier.probabilities(X).col(1),
                              classifier.slopes()) < 1e-6);
}

TEST_CASE("The logistic lasso on nearly equal columns that nearly separate the classes",
          "[lasso]") {
  const auto check = [](double lambda, const Matrix& X, const Labels& y) {
    const LogisticModel model = Lasso{lambda}.fit(X, y);
    CHECK(compute_max_violation({lambda, 1}, X, y.cast<double>() - model.probabilities(X).col(1),
                                model.slopes()) < 1e-4);
  };
  check(0.01,
        Matrix{{202, 203, 203}, {400, 402, 401}, {701, 700, 702}, {900, 903, 902}, {702, 702, 700}},
        labels({1, 0, 1, 1, 0}));
  check(0.001, Matrix{{9001, 9001}, {9002, 9002}, {1003, 1002}, {5003, 5003}},
        labels({0, 1, 0, 1}));
}

TEST_CASE("At a tiny penalty, on separated rows of very uneven weight, the fit is no worse",
          "[lasso]") {
  Random random(
      GENERATE(18, 93, 199));  // With 199, an unchecked last step gave a deviance of 1e27.
  const Matrix X = (random.uniform(250, 10).array() < 0.05).cast<double>();
  const Vector truth = X * random.normal(10, 1);
  const Labels y = (truth.array() > 0).cast<int>();
  const Vector w = (4 * random.normal(250, 1)).array().exp();
  CHECK(Lasso{1e-14}.fit(X, y, w).deviance() <= Lasso{1e-7}.fit(X, y, w).deviance());
}

TEST_CASE("A constant column is excluded from the lasso", "[lasso][hard]") {
  const Matrix X = join_columns({hard::u, Vector::Constant(6, 0.1)});
  CHECK(max_entrywise_error(get_coefficients(Lasso{0.5}.fit(X, hard::y)),
                            vec({2.0 / 3, 6.0 / 7, 0})) < 1e-12);
  CHECK(get_coefficients(Lasso{0.5}.fit(X, Vector::Constant(6, 0.1))) == vec({0.1, 0, 0}));
}

TEST_CASE("At extreme options the elastic net is ridge or least squares", "[lasso]") {
  const auto [X, y] = make_linear_sample();
  CHECK(max_relative_error(ElasticNet{0.1, 0}.fit(X, y).slopes(), Ridge{6}.fit(X, y).slopes()) <
        1e-12);
  CHECK(max_relative_error(Lasso{0}.fit(X, y).slopes(), LeastSquares{}.fit(X, y).slopes()) < 1e-12);
  CHECK(max_relative_error(ElasticNet{0.1, 1e-12}.fit(X, y).degrees_of_freedom(),
                           Ridge{6}.fit(X, y).degrees_of_freedom()) < 1e-9);
  const Labels sign = (y.array() > 1).cast<int>();
  CHECK(max_relative_error(ElasticNet{0.1, 1e-12}.fit(X, sign).slopes(),
                           Logistic{6}.fit(X, sign).slopes()) < 1e-8);
}

TEST_CASE("A path starts where the first slope enters, and each point is that penalty's fit",
          "[lasso]") {
  const auto [X, y] = make_linear_sample({.row_count = 40, .column_count = GENERATE(6, 300)});
  const Labels sign = (y.array() > 1).cast<int>();
  const auto check = [&](const auto& response) {
    const auto steps = penalty_grid(pipeline(Standardize{}, Lasso{}), X, response, {.count = 12});
    const LassoPath path = lasso_path(Lasso{}, X, response, {.count = 12, .standardize = true});
    CHECK(path.slopes.col(0).isZero(0));
    CHECK(steps[0].fit(X, response).slopes().isZero(0));
    CHECK(!pipeline(Standardize{}, Lasso{path.lambdas[0] * (1 - 1e-6)})
               .fit(X, response)
               .slopes()
               .isZero(0));
    for (Index k = 1; k < 12; k += 5) {
      const auto model = steps[k].fit(X, response);
      CHECK(max_relative_error(path.slopes.col(k), model.slopes()) < 1e-7);
      CHECK(max_relative_error(path.intercepts[k], model.intercept()) < 1e-7);
    }
  };
  check(y);
  check(sign);
  const LassoPath plain = lasso_path(Lasso{}, X, y);
  CHECK(max_relative_error(lasso_path(weighted(Lasso{}, Vector::Constant(40, 2)), X, y).slopes,
                           plain.slopes) < 1e-9);
  CHECK(max_relative_error(plain.lambdas[0],
                           (X.transpose() * add_offset(y, -y.mean())).cwiseAbs().maxCoeff() / 40) <
        1e-10);
  CHECK(max_relative_error(plain.lambdas[99] / plain.lambdas[0], X.cols() > 40 ? 1e-2 : 1e-4) <
        1e-12);
}

TEST_CASE("Tuning along a path equals refitting", "[lasso][long]") {
  const auto [X, y] = make_linear_sample({.row_count = 36, .column_count = GENERATE(5, 33, 80)});
  const Index folds = GENERATE(4, 36);
  CAPTURE(X.cols(), folds);
  const Labels sign = (y.array() > 1).cast<int>();
  const std::vector<ElasticNet> nets{{0.01, 1}, {0.3, 1}, {0.05, 0.5},     {0.05, 1},
                                     {5, 1},    {0.1, 0}, {0.05, 1, false}};
  const auto steps = grid(nets, [](const ElasticNet& net) { return pipeline(Standardize{}, net); });
  const Index refits = 3 * folds;  // Three of the candidates have no path to share.
  CHECK(measure_tuning_error(nets, X, y, folds, refits) < 1e-9);
  CHECK(measure_tuning_error(steps, X, y, folds, refits) < 1e-9);
  CHECK(measure_tuning_error(nets, X, sign, folds, refits) < 1e-8);
  CHECK(measure_tuning_error(steps, X, sign, folds, refits) < 1e-8);
  const Vector w = Random(2).normal(36, 1).array().abs().round();
  CHECK(measure_tuning_error(penalty_grid(weighted(Lasso{}, w), X, y, {4, 0.05}), X, y, folds) <
        1e-9);
}

TEST_CASE("The lasso refuses options out of range", "[lasso]") {
  CHECK_ERROR(InvalidInput, "Lasso::fit: lambda", Lasso{-1}.fit(hard::u, hard::y));
  CHECK_ERROR(InvalidInput, "alpha", ElasticNet{1, 2}.fit(hard::u, hard::y));
  CHECK_ERROR(InvalidInput, "two classes", Lasso{}.fit(hard::u, labels({0, 1, 2, 0, 1, 2})));
  CHECK_ERROR(InvalidInput, "count", lasso_path(Lasso{}, hard::u, hard::y, {.count = 0}));
}

}  // namespace lasso_test
