#include "support/support.hpp"

namespace linear_published_test {

TEST_CASE("Least squares is within one digit of the ceiling on every NIST set", "[linear][data]") {
  const auto [name, degree, ceiling] =
      GENERATE(table<std::string, int, double>({{"Norris", 1, 14.1},
                                                {"Pontius", 2, 13.5},
                                                {"NoInt1", 1, 14.7},
                                                {"NoInt2", 1, 15},
                                                {"Filip", 10, 7.6},
                                                {"Longley", 0, 14.6},
                                                {"Wampler1", 5, 15},
                                                {"Wampler2", 5, 13.2},
                                                {"Wampler3", 5, 15},
                                                {"Wampler4", 5, 15},
                                                {"Wampler5", 5, 15}}));
  const Table data = read_dataset("nist/" + name);
  Matrix X = data.matrix(data.names_except({"y"}));
  if (degree > 0) X.conservativeResize(Eigen::NoChange, degree);
  for (int d = 1; d < degree; ++d)
    X.col(d) = X.col(0).unaryExpr([d](double x) { return std::pow(x, d + 1); });
  const bool intercept = !name.starts_with("NoInt");
  const LinearModel model = LeastSquares{intercept}.fit(X, data.vector("y"));

  const auto certified = [&](const std::string& file, const std::string& field) -> Vector {
    const Table all = read_dataset("nist/" + file);
    const std::vector<std::string> sets = all.levels("dataset");
    const auto code = static_cast<int>(std::ranges::find(sets, name) - sets.begin());
    return all.vector(field)(find_rows(all.labels("dataset"), code));
  };
  const double error = max_entrywise_error(intercept ? get_coefficients(model) : model.slopes(),
                                           certified("certified", "estimate"));
  const double digits = std::min(15.0, -std::log10(error));
  CAPTURE(name, digits);
  CHECK(digits >= ceiling - 1);
  CHECK(max_relative_error(model.r_squared(), certified("certified_fit", "r_squared")[0]) < 1e-9);
  const double sd =
      std::sqrt(model.rss() / (static_cast<double>(X.rows()) - model.degrees_of_freedom()));
  CHECK(max_relative_error(sd, certified("certified_fit", "residual_sd")[0]) < 1e-7);

  // Two sets are fitted exactly, and their errors are certified as 0.
  const Vector errors = summary(LeastSquares{intercept}, X, data.vector("y")).standard_errors;
  const double error_digits =
      std::min(15.0, -std::log10(max_entrywise_error(errors, certified("certified", "std_error"))));
  CAPTURE(error_digits);
  CHECK(error_digits >= std::min(ceiling - 1, 12.0));
}

TEST_CASE("Auto: leave-one-out error of polynomials", "[linear][data]") {
  const Table cars = read_dataset("auto");
  const Matrix X = cars.matrix({"horsepower"});
  const Vector y = cars.vector("mpg");
  const auto degrees =
      grid(std::views::iota(1, 11), [](int d) { return pipeline(Polynomial{d}, LeastSquares{}); });
  CHECK(max_entrywise_error(
            tune(degrees, X, y, LeaveOneOut{}).errors,
            vec({24.23151352, 19.24821312, 19.33498406, 19.42443031, 19.03321385, 18.97864366,
                 18.83304507, 18.96115071, 19.06862998, 19.49093230})) < 1e-9);
  CHECK(max_entrywise_error(get_coefficients(LeastSquares{}.fit(X, y)),
                            vec({39.93586102, -0.1578447334})) < 1e-9);
}

TEST_CASE("Wage: powers of age with education, mapped and raw", "[linear][data]") {
  const Table wage = read_dataset("wage");
  const Labels education = wage.labels("education");
  const Vector y = wage.vector("wage");
  Matrix X = wage.matrix({"age"}).replicate(1, 5);
  for (int level = 1; level < 5; ++level)
    X.col(level) = (education.array() == level).cast<double>();
  const bool raw = GENERATE(false, true);
  const auto degrees = grid(std::views::iota(1, 11), [&](int d) {
    return pipeline(Polynomial{.degree = d, .columns = {0}, .raw = raw}, LeastSquares{});
  });
  Vector training(10);
  for (int d = 0; d < 10; ++d) training[d] = mean_squared_error(y, degrees[d].fit(X, y).predict(X));
  CHECK(max_entrywise_error(training, vec({1289.330802, 1241.798436, 1239.936216, 1239.925636,
                                           1238.990707, 1238.353709, 1237.073215, 1237.072996,
                                           1235.928954, 1235.598349})) < 1e-9);
  const Tuning tuning = tune(degrees, X, y, LeaveOneOut{});
  CHECK(max_entrywise_error(tuning.errors, vec({1294.632339, 1247.462955, 1246.108172, 1246.640161,
                                                1246.316251, 1246.107238, 1245.431606, 1246.087524,
                                                1245.515413, 1245.859896})) < 1e-9);
  CHECK(tuning.best == 6);
  const Vector rss = vec({5022216.105, 4793430.095, 4777674.401, 4771604.249, 4770321.686});
  for (int d = 0; d < 5; ++d)
    CHECK(max_relative_error(degrees[d].fit(Matrix(X.col(0)), y).last().rss(), rss[d]) < 1e-9);
  std::vector<Summary> nested;
  for (int d = 1; d <= 5; ++d) {
    const Matrix age = X.col(0);
    nested.push_back(
        summary(LeastSquares{}, Polynomial{.degree = d, .raw = raw}.fit(age).transform(age), y));
  }
  const Anova tests = anova(nested);
  CHECK(max_entrywise_error(tests.statistics,
                            vec({143.5931074, 9.888755924, 3.809813395, 0.8049758329})) < 1e-9);
  CHECK(max_entrywise_error(tests.p_values,
                            vec({2.3677337e-32, 0.0016792128, 0.051046231, 0.36968197})) < 1e-7);
  const Matrix quadratic = degrees[1].first.fit(X).transform(X);
  CHECK(max_relative_error(2 * QuantileRegression{}.fit(quadratic, y).objective(), 71546.71457) <
        1e-10);
  CHECK(max_relative_error(summary(LeastSquares{}, quadratic, y).p_values[6], 1.989941485326e-105) <
        1e-9);  // From R's lm.
  if (!raw) return;
  CHECK(max_entrywise_error(get_coefficients(degrees[1].fit(X, y).last()),
                            vec({-11.81674568, 4.211807801, -0.04204718726, 10.80191418,
                                 23.23057270, 38.00966114, 62.76451821})) < 1e-9);
}

TEST_CASE("Prostate: least squares, ridge, lasso and subsets", "[linear][data]") {
  const Table prostate = read_dataset("prostate");
  const Matrix raw = prostate.matrix(prostate.names_except({"lpsa", "train"}));
  const Matrix X = Standardize{}.fit(raw).transform(raw) * std::sqrt(96.0 / 97);
  const Vector y = prostate.vector("lpsa");
  const auto train = find_rows(prostate.labels("train"), 1);
  const auto test = find_rows(prostate.labels("train"), 0);
  const auto check = [&](Index columns, double lambda, double df, double error,
                         const Vector& expected) {
    const LinearModel model =
        Ridge{lambda}.fit(take_rows(X.leftCols(columns), train), Vector(y(train)));
    CHECK(max_entrywise_error(get_coefficients(model), expected) < 1e-9);
    CHECK(max_relative_error(model.degrees_of_freedom() - 1, df) < 1e-9);
    CHECK(max_relative_error(mean_squared_error(Vector(y(test)), model.predict(take_rows(
                                                                     X.leftCols(columns), test))),
                             error) < 1e-9);
  };
  check(8, 0, 8, 0.5212740057,
        vec({2.464932921, 0.6795281412, 0.2630530652, -0.1414648335, 0.2101465572, 0.3052005971,
             -0.2884927725, -0.02130503880, 0.2669557621}));
  check(2, 0, 2, 0.4924823490, vec({2.477357341, 0.7397136699, 0.3163281882}));
  check(8, 1, 7.756580837, 0.5126628970,
        vec({2.465734587, 0.6566605806, 0.2630281564, -0.1346764244, 0.2076546104, 0.2989812237,
             -0.2571564633, -0.01202531212, 0.2490505139}));
  check(8, 24, 4.999927001, 0.4903613203,
        vec({2.464172318, 0.4209763785, 0.2387863445, -0.04801438810, 0.1623127712, 0.2271214307,
             -8.163424655e-05, 0.04107760821, 0.1324456006}));

  const Matrix Z = take_rows(X, train);
  const Vector known = y(train);
  const Summary full = summary(LeastSquares{}, Z, known);
  CHECK(max_entrywise_error(
            full.standard_errors,
            vec({0.08931497862, 0.1266290274, 0.09562820991, 0.1013424481, 0.1022190356,
                 0.1236002661, 0.1545293374, 0.1452472291, 0.1536135693})) < 1e-9);
  const Summary four = summary(
      LeastSquares{},
      Matrix(take_rows(Z.transpose(), BestSubset{4}.fit(Z, known).columns()).transpose()), known);
  CHECK(max_relative_error(anova({four, full}).statistics[0], 1.669754885) < 1e-9);
  const Vector rss = vec({44.52858266, 37.09184563, 34.90774886, 32.81499475, 32.06944733,
                          30.53977813, 29.43730032, 29.42638446});
  for (Index size = 1; size <= 8; ++size) {
    CHECK(max_relative_error(BestSubset{size}.fit(Z, known).rss(), rss[size - 1]) < 1e-9);
    CHECK(max_relative_error(Stepwise{size}.fit(Z, known).rss(), rss[size - 1]) < 1e-9);
  }

  const auto check_lasso = [&](const auto& model, double error, const Vector& expected) {
    CHECK(max_relative_error(model.intercept(), expected[0]) < 1e-8);
    CHECK(max_relative_error(model.slopes(), expected.tail(8)) < 1e-8);
    CHECK((model.slopes().array() == 0).count() == (expected.array() == 0).count());
    CHECK(max_relative_error(mean_squared_error(Vector(y(test)), model.predict(take_rows(X, test))),
                             error) < 1e-8);
  };
  check_lasso(Lasso{0.01}.fit(Z, known), 0.4988534467,
              vec({2.467035365, 0.6505546770, 0.2589160995, -0.1205049363, 0.1985894677,
                   0.2842500825, -0.2246421961, 0, 0.2199538196}));
  check_lasso(Lasso{0.1}.fit(Z, known), 0.4527479387,
              vec({2.465369564, 0.5482679250, 0.2178536392, 0, 0.09892446920, 0.1642055558, 0, 0,
                   0.06645410397}));
  check_lasso(
      pipeline(Standardize{}, Lasso{0.209}).fit(Z, known), 0.4785223337,
      vec({2.468350071, 0.5328565190, 0.1694979583, 0, 0.002320357876, 0.09376039720, 0, 0, 0}));
  CHECK(max_relative_error(penalty_grid(Lasso{}, Z, known)[0].lambda, 0.9196376308) < 1e-9);
}

}  // namespace linear_published_test
