#include "support/support.hpp"

namespace logistic_test {

/// Labels 0 and 1 whose log odds are linear in X.
Sample<Labels> make_logistic_sample(const SampleShape& shape) {
  const auto [X, signal] = make_linear_sample(shape);
  return {X, (signal.array() > 1).cast<int>()};
}

/// The gradient of the penalised log-likelihood, from the probabilities alone. It is zero at the
/// fit.
double compute_max_gradient(const LogisticModel& model, const Matrix& X, const Labels& y,
                            double lambda) {
  Matrix residuals = -model.probabilities(X);
  for (Index i = 0; i < y.size(); ++i)
    residuals(i, detail::find_class_index(model.classes(), y[i])) += 1;
  Matrix slopes = join_columns({Vector::Zero(X.cols()), model.slopes()});
  if (slopes.cols() == 2) slopes.col(0) = -slopes.col(1);
  slopes.colwise() -= Vector(slopes.rowwise().mean());
  const Matrix gradient = X.transpose() * residuals - lambda * slopes;
  return std::max(gradient.cwiseAbs().maxCoeff(), residuals.colwise().sum().cwiseAbs().maxCoeff());
}

TEST_CASE("Logistic regression reaches the maximum, tall or wide", "[glm]") {
  const auto [rows, columns, classes, lambda] =
      GENERATE(table<Index, Index, int, double>({{300, 5, 2, 0},
                                                 {300, 5, 2, 7},
                                                 {300, 5, 4, 0},
                                                 {300, 5, 4, 3},
                                                 {30, 9000, 2, 50},
                                                 {30, 400, 3, 1},
                                                 {70'000, 9, 2, 0},
                                                 {70'000, 3, 3, 2}}));
  CAPTURE(rows, columns, classes, lambda);
  const auto [X, y] = make_class_sample({rows, columns, 1, classes});
  const LogisticModel model = Logistic{lambda}.fit(X, y);
  CHECK(!model.separated());
  CHECK(compute_max_gradient(model, X, y, lambda) < 1e-10 * static_cast<double>(rows));
  double deviance = 0;
  const Matrix p = model.probabilities(X);
  for (Index i = 0; i < rows; ++i) deviance -= 2 * std::log(p(i, (y[i] + 3) / 5));
  CHECK(max_relative_error(model.deviance(), deviance) < 1e-10);
}

TEST_CASE("Separated data give the limits, and infinite terms are marked", "[glm][hard]") {
  const Matrix x = column({1, 2, 3, 3, 4, 5}) * GENERATE(1e-6, 1.0, 1e6);
  const Labels y = labels({0, 0, 0, 1, 1, 1});
  const LogisticModel model = Logistic{}.fit(x, y);
  CHECK(model.separated());
  CHECK(max_relative_error(model.probabilities(x).col(1), vec({0, 0, 0.5, 0.5, 1, 1})) < 1e-9);
  const Summary s = summary(Logistic{}, x, y);
  CHECK((s.status[1] == TermStatus::infinite && s.estimates[1] == infinity && s.p_values[1] == 1));
  CHECK(format_text(s).find("infinite") != std::string::npos);
  CHECK(!Logistic{1}.fit(x, y).separated());

  const Glm poisson{Family::poisson};
  const Matrix group = column({1, 1, 1, 0, 0, 0});
  const Vector counts = vec({0, 0, 0, 2, 3, 4});
  CHECK(poisson.fit(group, counts).separated());
  CHECK(max_relative_error(poisson.fit(group, counts).predict(group), vec({0, 0, 0, 3, 3, 3})) <
        1e-9);
  const Summary rates = summary(poisson, group, counts);
  CHECK((rates.status[0] == TermStatus::estimated && rates.estimates[1] == -infinity));
  CHECK(max_entrywise_error(vec({rates.estimates[0], rates.standard_errors[0]}),
                            vec({std::log(3), 1.0 / 3})) < 1e-9);
}

TEST_CASE("Separation is found when complete, by one rare column, and among three classes",
          "[glm][long]") {
  auto [X, y] = make_logistic_sample({.row_count = GENERATE(200, 80'000)});
  CHECK(!Logistic{}.fit(X, y).separated());
  const Labels by_sign = (X.col(0).array() > X.col(1).array()).cast<int>();
  const LogisticModel complete = Logistic{}.fit(X, by_sign);
  CHECK(complete.separated());
  CHECK(max_relative_error(complete.probabilities(X).col(1), by_sign.cast<double>()) < 1e-9);

  const Matrix rare = join_columns({X, Vector::Unit(X.rows(), 7)});
  const Summary s = summary(Logistic{}, rare, y);
  CHECK(std::ranges::count(s.status, TermStatus::infinite) == 1);
  Vector without = Vector::Ones(X.rows());
  without[7] = 0;
  const Summary rest = summary(weighted(Logistic{}, without), X, y);
  CHECK(max_relative_error(s.estimates.head(5), rest.estimates) < 1e-8);
  CHECK(max_relative_error(s.standard_errors.head(5), rest.standard_errors) < 1e-8);

  y = (X.col(0).array() > 1).select(2, y);
  const LogisticModel three = Logistic{}.fit(X, y);
  CHECK(three.separated());
  CHECK(max_relative_error(three.probabilities(X).col(2),
                           (y.array() == 2).cast<double>().matrix()) < 1e-9);
}

TEST_CASE("An outlier in a column causes neither missed nor false separation", "[glm]") {
  auto [X, y] = make_logistic_sample({.row_count = 100});
  const double outlier = GENERATE(1e3, 1e5, 1e9);
  Vector rare = Vector::Zero(100);
  for (Index k = 0; k < 5; ++k)
    rare[find_rows(y, 1)[k]] = k < 4 ? 1.0 + static_cast<double>(k) : outlier;
  CHECK(summary(Logistic{}, join_columns({X, rare}), y).estimates[5] == infinity);
  CHECK(summary(Logistic{}, column({outlier, 1, 1, 0}), labels({0, 0, 1, 1})).estimates[1] ==
        -infinity);

  const LogisticModel without = Logistic{}.fit(Matrix(X.topRows(99)), Labels(y.head(99)));
  X(99, 0) = outlier * (2 * y[99] - 1) * without.slopes()(0);
  const LogisticModel with = Logistic{}.fit(X, y);
  CHECK(!with.separated());
  CHECK(max_relative_error(with.slopes(), without.slopes()) < 1e-8);
}

TEST_CASE("A fit whose linear predictors cancel still terminates", "[glm]") {
  const Matrix X{{60, .1, 1, 2, 900, 3},
                 {60, .1, 5, 1, 0, 9},
                 {30, 0, 9, 2, 500, 9},
                 {60, .9, 1, 0, 200, 8},
                 {40, .3, 2, 8, 600, 5}};
  const Labels y = labels({0, 0, 1, 1, 0});
  CHECK(compute_max_gradient(Logistic{1}.fit(X, y), X, y, 1) < 1e-8);
}

TEST_CASE("Dependent and constant columns do not change a logistic fit", "[glm]") {
  const auto [X, y] = make_logistic_sample({.row_count = 100});
  const Matrix more =
      join_columns({X, add_offset(X.col(0) / 10, 273.15), Vector::Constant(100, 0.1)});
  const LogisticModel model = Logistic{}.fit(more, y);
  CHECK(!model.separated());
  CHECK(model.degrees_of_freedom() == 5);
  CHECK(max_relative_error(model.probabilities(more), Logistic{}.fit(X, y).probabilities(X)) <
        1e-9);
  CHECK(Logistic{}.fit(X, Labels::Constant(100, 4)).probabilities(X) == Matrix::Ones(100, 1));
}

TEST_CASE("On many rows, defects outside the subsample are detected", "[glm]") {
  auto [X, y] = make_logistic_sample({.row_count = 70'000});
  X(100, 0) = X(100, 1) = X(101, 0) = X(101, 1) = 1e9;
  y[100] = 1 - y[101];
  const Matrix difference = join_columns({X.col(0) - X.col(1), X.rightCols(3)});
  CHECK(max_relative_error(Logistic{}.fit(X, y).deviance(),
                           Logistic{}.fit(difference, y).deviance()) < 1e-7);
  for (const Index row : {1030, 100}) {
    X(row, 2) = not_a_number;
    CHECK_ERROR(InvalidInput, "at row " + std::to_string(row) + ", column 2", Logistic{}.fit(X, y));
  }
}

}  // namespace logistic_test
