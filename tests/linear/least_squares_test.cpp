#include "support/support.hpp"

namespace least_squares_test {

using hard::u;
using hard::v;

TEST_CASE("A timestamp column is not mistaken for the intercept", "[linear]") {
  const double offset = GENERATE(1.7e9, 1e15);
  const LinearModel model = LeastSquares{}.fit(add_offset(u, offset), hard::y);
  CHECK(model.rank() == 1);
  CHECK(max_relative_error(model.slopes()[0], 36.0 / 35) < 1e-14);
  CHECK(max_relative_error(model.rss(), 506.0 / 105) < 1e-14);
  CHECK(max_relative_error(model.r_squared(), 1 - (506.0 / 105) / (70.0 / 3)) < 1e-14);
  CHECK(model.degrees_of_freedom() == 2);
  CHECK(max_relative_error(model.predict(column({offset + 7}))[0], 109.0 / 15) < 1e-14);
}

TEST_CASE("Units do not decide the rank", "[linear]") {
  const double unit = GENERATE(1e3, 1e9, 1e100);
  const LinearModel model = LeastSquares{}.fit(join_columns({u * unit, v / unit}), hard::y);
  CHECK(model.rank() == 2);
  CHECK(max_entrywise_error(get_coefficients(model),
                            vec({14.0 / 69, 553.0 / 552 / unit, -47.0 / 552 * unit})) < 1e-13);
  CHECK(max_relative_error(model.rss(), 2597.0 / 552) < 1e-13);
}

TEST_CASE("Dependent columns get the slopes of least norm", "[linear]") {
  const auto check = [](const Matrix& X, const Vector& y, Index rank, const Vector& expected) {
    const LinearModel model = LeastSquares{}.fit(X, y);
    CHECK(model.rank() == rank);
    CHECK(max_relative_error(get_coefficients(model), expected) < 1e-11);
  };
  const Matrix sum = join_columns({u / 10, v / 10, (u + v) / 10});
  const Matrix wide{{1, 0, 2, 1}, {0, 1, 1, 3}, {2, 2, 0, 1}};
  check(sum, hard::y, 2, vec({14.0 / 69, 5765.0 / 828, -3235.0 / 828, 55.0 / 18}));
  check(join_columns({u / 10, add_offset(u / 10, 273.15)}), hard::y, 1,
        vec({-147494.0 / 105, 36.0 / 7, 36.0 / 7}));
  check(wide, vec({1, 2, 4}), 2, vec({2, 1.0 / 3, 2.0 / 3, -2.0 / 3, 0}));
  CHECK(max_relative_error(get_coefficients(Ridge{}.fit(sum, hard::y)),
                           vec({24059.0 / 8364, 23765.0 / 16728, -10235.0 / 16728, 55.0 / 68})) <
        1e-13);
  CHECK(max_relative_error(get_coefficients(Ridge{}.fit(wide, vec({1, 2, 4}))),
                           vec({173, 24, 45, -45, -2}) / 83) < 1e-13);
  CHECK(Ridge{}.fit(sum, hard::y).rank() == 2);
}

TEST_CASE("A column in tiny units does not disturb the least norm", "[linear]") {
  const LinearModel model = LeastSquares{}.fit(join_columns({v * 1e-9, u / 10, u / 10}), hard::y);
  CHECK(max_entrywise_error(model.slopes(), vec({-47.0 / 552 * 1e9, 2765.0 / 552, 2765.0 / 552})) <
        1e-12);
}

TEST_CASE("Wide fits keep the least norm beside a column in huge units", "[linear]") {
  // As a column grows its slope becomes free, so the others tend to a limit, at the rate 1 /
  // size^2.
  Random random(GENERATE(range(0, 6)));
  const Matrix X = random.normal(20, GENERATE(40, 300));
  const Vector y = random.normal(20, 1);
  const Ridge ridge{GENERATE(0.0, 1.0)};
  const Vector large = add_offset(X.col(3), -X.col(3).mean()).normalized();
  Matrix rest = X - large * (large.transpose() * X);
  rest.col(3).setZero();
  const Vector limit = ridge.fit(rest, y).slopes();
  Matrix scaled = X;
  scaled.col(3) *= GENERATE(1e8, 1e15);
  Vector slopes = ridge.fit(scaled, y).slopes();
  slopes[3] = 0;
  CHECK(max_relative_error(slopes, limit) < 1e-11);
}

TEST_CASE("Dependence that holds only to within rounding is no error", "[linear]") {
  // Without an intercept, the timestamp approximates the constant to 8 digits.
  Random random(GENERATE(range(0, 30)));
  Vector x = random.normal(13, 1);
  const Vector timestamps = add_offset(random.uniform(13, 1) * 100, 1.7e9).array().round();
  const Vector y = random.normal(13, 1);
  const auto columns = [&] {
    return join_columns({x, add_offset(2 * x, 1), timestamps, add_offset(2 * timestamps, 1)});
  };
  const LeastSquares through_origin{.intercept = false};
  CHECK(through_origin.fit(columns(), y).rss() <=
        through_origin.fit(join_columns({x, timestamps}), y).rss() * (1 + 1e-6));
  x[4] = 999999;
  CHECK(measure_shortcut_error(Ridge{0, false}, columns(), y, 3) < 1e-6);
}

TEST_CASE("A constant column is no feature", "[linear]") {
  const Matrix constant =
      GENERATE(column({0.1, 0.1, 0.1, 0.1, 0.1, 0.1}),
               column({0.3, 0.1 + 0.2, 0.3, 0.3, 0.1 + 0.2, 0.3}), column({0, 0, 0, 0, 0, 0}));
  const Matrix X = join_columns({u, constant});
  CHECK(LeastSquares{}.fit(X, hard::y).rank() == 1);
  CHECK(max_entrywise_error(get_coefficients(LeastSquares{}.fit(X, hard::y)),
                            vec({1.0 / 15, 36.0 / 35, 0})) < 1e-13);
  CHECK(max_entrywise_error(get_coefficients(Ridge{}.fit(X, hard::y)),
                            vec({29.0 / 111, 36.0 / 37, 0})) < 1e-13);
  CHECK(max_relative_error(get_coefficients(LeastSquares{}.fit(constant, hard::y)),
                           vec({11.0 / 3, 0})) < 1e-15);
  const LinearModel constant_response = LeastSquares{}.fit(u, Vector(constant));
  CHECK(std::abs(constant_response.slopes()[0]) < 1e-16);
  CHECK(std::isfinite(constant_response.r_squared()));
}

TEST_CASE("One row, or an exact fit, is no error", "[linear]") {
  CHECK(LeastSquares{}.fit(Matrix{{1, 2}}, vec({3})).predict(Matrix{{5, 5}})[0] == 3);
  CHECK(LeastSquares{}.fit(column({1}), vec({3})).predict(column({5}))[0] == 3);
  const Matrix X = make_linear_sample({.row_count = 20'000}).X;
  const Vector tiny = Random(9).normal(20'000, 1) * 1e-7;
  const LinearModel model = LeastSquares{}.fit(X, Vector(X.col(2) + tiny));
  CHECK(max_relative_error(model.rss(), LeastSquares{}.fit(X, tiny).rss()) < 1e-8);
}

/// X = A B has the given rank. The slopes must solve the normal equations and lie in its row space.
TEST_CASE("Every solver path meets the conditions for the minimum", "[linear][long]") {
  const auto [n, p, rank] = GENERATE(table<Index, Index, Index>({{50, 7, 7},
                                                                 {5000, 60, 60},
                                                                 {5000, 30, 12},
                                                                 {21, 20, 20},
                                                                 {20, 20, 20},
                                                                 {15, 90, 15},
                                                                 {30, 90, 8}}));
  const double lambda = GENERATE(0.0, 1e-9, 2.5);
  const bool intercept = GENERATE(true, false);
  CAPTURE(n, p, rank, lambda, intercept);
  Random random(n + p);
  const Matrix X = add_offset(random.normal(n, rank), 1) * random.normal(rank, p);
  const Vector y = add_offset(random.normal(n, 1), 3);
  const LinearModel model = Ridge{.lambda = lambda, .intercept = intercept}.fit(X, y);
  const Vector residuals = y - model.predict(X);
  CHECK(max_relative_error(model.predict(X), add_offset(X * model.slopes(), model.intercept())) <
        1e-11);
  CHECK((X.transpose() * residuals - lambda * model.slopes()).norm() < 1e-12 * X.norm() * y.norm());
  CHECK(std::abs(intercept ? residuals.mean() : model.intercept()) < 1e-11);
  CHECK(std::abs(model.rss() - residuals.squaredNorm()) < 1e-11 * y.squaredNorm());
  CHECK(model.rank() == std::min(rank, n - (intercept ? 1 : 0)));

  const Matrix centred = intercept ? Matrix(X.rowwise() - X.colwise().mean()) : X;
  Vector outside = model.slopes();
  Matrix basis = centred.topRows(model.rank()).transpose();
  for (Index c = 0; c < basis.cols(); ++c) {  // Gram-Schmidt, twice.
    for (Index b = 0; b < 2 * c; ++b)
      basis.col(c) -= basis.col(b % c).dot(basis.col(c)) * basis.col(b % c);
    basis.col(c).normalize();
    outside -= basis.col(c).dot(outside) * basis.col(c);
  }
  CHECK(outside.norm() < 1e-10 * model.slopes().norm());

  if (n > 50) return;
  const Matrix identity = Matrix::Identity(n, n);
  const Matrix hat = Ridge{.lambda = lambda, .intercept = intercept}.fit(X, identity).predict(X);
  CHECK(max_relative_error(model.degrees_of_freedom(), hat.trace()) < 1e-9);
  CHECK(max_relative_error(hat * y, model.predict(X)) < 1e-9);
}

TEST_CASE("Nearly dependent columns keep their digits in large data", "[linear]") {
  // Whole numbers, so that the slopes 3, -2 and 1 are exact; the residuals come in opposite pairs.
  const double size = GENERATE(1e2, 1e4, 1e7, 1e10);
  Random random(5);
  Matrix half = (random.normal(10'000, 3) * 4).array().round();
  half.col(0) = (random.normal(10'000, 1) * size).array().round();
  half.col(1) += half.col(0);
  const Matrix X = half.replicate(2, 1);
  Vector y = add_offset(X * vec({3, -2, 1}), 5);
  y.head(10'000).array() += 100;
  y.tail(10'000).array() -= 100;
  const LinearModel model = LeastSquares{}.fit(X, y);
  CHECK(max_entrywise_error(get_coefficients(model), vec({5, 3, -2, 1})) < 1e-11);
  CHECK(max_relative_error(model.rss(), 2e8) < 1e-10);
}

TEST_CASE("A matrix response is fitted column by column", "[linear]") {
  const auto [X, y] = make_linear_sample();
  const Matrix Y = join_columns({y, X.col(0).cwiseAbs2()});
  const MultiLinearModel model = LeastSquares{}.fit(X, Y);
  const LinearModel second = LeastSquares{}.fit(X, Y.col(1));
  CHECK(max_relative_error(model.slopes().col(1), second.slopes()) < 1e-14);
  CHECK(max_relative_error(model.predict(X).col(1), second.predict(X)) < 1e-14);
  CHECK(max_relative_error(model.intercept()[1], second.intercept()) < 1e-14);
  CHECK(max_relative_error(model.r_squared()[1], second.r_squared()) < 1e-14);
  CHECK_ERROR(InvalidInput, "y has no columns", LeastSquares{}.fit(X, Matrix(60, 0)));
}

TEST_CASE("Linear fits refuse what they cannot represent", "[linear]") {
  CHECK_ERROR(InvalidInput, "Ridge::fit: lambda must be finite and >= 0, got -0.5",
              Ridge{.lambda = -0.5}.fit(u, hard::y));
  CHECK_ERROR(InvalidInput, "lambda must be finite", Ridge{.lambda = not_a_number}.fit(u, hard::y));
  CHECK_ERROR(InvalidInput, "column 1 of X are too large",
              LeastSquares{}.fit(join_columns({u, v * 1e200}), u));
  CHECK_ERROR(InvalidInput, "column 0 of X are too small",
              LeastSquares{}.fit(Vector(v * 1e-200), u));
  CHECK_ERROR(FitError, "row 1 is so far",
              LeastSquares{}.fit(u, Vector(u * 1e20)).predict(column({1, 1e300})));
}

TEST_CASE("Indicator regression with two classes cuts the 0/1 fit at one half", "[linear]") {
  const auto [X, y] = make_class_sample({.row_count = 200, .class_count = 2});
  const Vector fit = LeastSquares{}.fit(X, (y.array() == 2).cast<double>()).predict(X);
  const IndicatorModel model = IndicatorRegression{}.fit(X, y);
  CHECK(model.predict(X) == Labels((fit.array() > 0.5).cast<int>() * 5 - 3));
  CHECK(max_relative_error(model.scores(X).rowwise().sum(), Vector::Ones(200)) < 1e-14);
  CHECK(IndicatorRegression{}.fit(column({0.1, 0.7}), labels({9, 4})).predict(column({0.4}))[0] ==
        4);
}

}  // namespace least_squares_test
