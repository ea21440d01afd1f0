#include "support/support.hpp"

namespace additive_test {

/// A wave, a line and a column without effect, correlated as given.
Sample<Vector> make_three_term_sample(Index n, double correlation, Random random = Random(1)) {
  Matrix X = random.normal(n, 3) * std::sqrt(1 - correlation);
  X.colwise() += Vector(random.normal(n, 1) * std::sqrt(correlation));
  return {X, (2 * X.col(0)).array().sin().matrix() + X.col(1) + 0.5 * random.normal(n, 1)};
}

/// How far a term is from the centred smooth of its partial residual.
template <class E>
double measure_fixed_point_error(const E& smoother, const Vector& x, const Vector& term,
                                 const Vector& residuals) {
  const Vector smooth = smoother.fit(Matrix(x), Vector(term + residuals)).predict(Matrix(x));
  return (add_offset(smooth, -smooth.mean()) - term).cwiseAbs().maxCoeff();
}

TEST_CASE("Each term is the smooth of its partial residual, also on nearly equal columns",
          "[additive]") {
  auto [X, y] = make_three_term_sample(300, GENERATE(0.0, 0.999));
  if (GENERATE(false, true)) X.col(2) = X.col(0).array().exp();
  const SmoothingSpline spline{6};
  const auto model = Additive{{spline}}.fit(X, y);
  const Matrix terms = model.terms(X);
  const Vector residuals = y - model.predict(X);
  for (Index j = 0; j < 3; ++j)
    CHECK(measure_fixed_point_error(spline, X.col(j), terms.col(j), residuals) < 1e-6);
  CHECK(max_relative_error(model.deviance(), residuals.squaredNorm()) < 1e-10);
  CHECK(max_relative_error(model.degrees_of_freedom(), 16) < 1e-7);
}

TEST_CASE("Pooling many values changes a spline term by under a tenth of its standard error",
          "[additive]") {
  auto [X, y] = make_three_term_sample(30'000, 0.5);
  y += 1e6 * X.col(1);
  const SmoothingSpline spline{.lambda = 1};
  const auto model = Additive{{spline, spline, LeastSquares{}}}.fit(X, y);
  const Vector residuals = y - model.predict(X);
  for (Index j = 0; j < 2; ++j) {
    const Matrix x = X.col(j);
    const Vector term = model.terms(X).col(j);
    const SplineModel exact = spline.fit(x, Vector(term + residuals));
    CHECK((exact.predict(x) - term).cwiseQuotient(exact.standard_errors(x)).cwiseAbs().maxCoeff() <
          0.1);
  }
  CHECK(max_relative_error(model.deviance(), residuals.squaredNorm()) < 1e-6);
}

TEST_CASE("Any regressor can smooth a column", "[additive][long]") {
  auto [X, y] = make_three_term_sample(200, 0.3);
  X = join_columns({X, Random(2).normal(200, 2)});
  X.col(4) = X.col(4).array().round();
  const Loess loess{0.3};
  const KnnRegressor knn{40};
  const KernelSmoother kernel{0.5};
  const auto model = AdditiveOf<UserLine>{{loess, UserLine{}, knn, kernel, Category{}}}.fit(X, y);
  const Matrix terms = model.terms(X);
  const Vector residuals = y - model.predict(X);
  CHECK(measure_fixed_point_error(loess, X.col(0), terms.col(0), residuals) < 1e-6);
  CHECK(measure_fixed_point_error(UserLine{}, X.col(1), terms.col(1), residuals) < 1e-6);
  CHECK(measure_fixed_point_error(knn, X.col(2), terms.col(2), residuals) < 1e-6);
  CHECK(measure_fixed_point_error(kernel, X.col(3), terms.col(3), residuals) < 1e-6);
  CHECK(measure_fixed_point_error(Category{}, X.col(4), terms.col(4), residuals) < 1e-6);
  CHECK(std::abs(model.curve(1).degrees_of_freedom - 1) < 0.7);
  CHECK(Category{}.fit(vec({1, 1, 2}), vec({1, 2, 6})).predict(vec({2, 1, 0, 1.5})) ==
        vec({6, 1.5, 3, 3}));
}

TEST_CASE("With lines it is least squares or logistic regression, bands included", "[additive]") {
  const auto [X, y] = make_three_term_sample(150, 0.8);
  const Additive lines{{LeastSquares{}}};
  const auto model = lines.fit(X, y);
  CHECK(max_relative_error(model.predict(Matrix(2 * X)),
                           LeastSquares{}.fit(X, y).predict(Matrix(2 * X))) < 1e-10);
  const TermCurve curve = model.curve(1);
  const double error = summary(LeastSquares{}, X, y).standard_errors[2];
  CHECK(max_relative_error(
            curve.upper - curve.fit,
            1.959963984540054 * error * add_offset(curve.x, -X.col(1).mean()).cwiseAbs()) < 1e-9);
  CHECK(plot_term(curve).svg().find("column 1") != std::string::npos);
  const Labels sign = (y.array() > 0).cast<int>();
  CHECK(max_relative_error(lines.fit(X, sign).probabilities(X),
                           Logistic{}.fit(X, sign).probabilities(X)) < 1e-9);
}

TEST_CASE("A category's band and a line's allow for each other", "[additive]") {
  auto [X, y] = make_three_term_sample(150, 0.8);
  X.col(0) = (X.col(0).array() > 0).cast<double>();
  const auto model = Additive{{Category{}, LeastSquares{}, LeastSquares{}}}.fit(X, y);
  const Vector errors = summary(LeastSquares{}, X, y).standard_errors;
  for (const Index j : {0, 1}) {
    const TermCurve curve = model.curve(j);
    CHECK(max_relative_error(curve.upper - curve.fit,
                             1.959963984540054 * errors[j + 1] *
                                 add_offset(curve.x, -X.col(j).mean()).cwiseAbs()) < 1e-8);
  }
}

TEST_CASE("Local scoring ends where each term smooths the working residual", "[additive]") {
  const auto [X, signal] = make_three_term_sample(400, 0.5);
  const Labels y = (signal.array() > 0).cast<int>();
  const SmoothingSpline spline{.lambda = 0.5};
  const auto model = Additive{{spline}}.fit(X, y);
  const Vector p = model.probabilities(X).col(1);
  const Vector w = p.array() * (1 - p.array());
  const SmoothingSpline rescaled{.lambda = 0.5 / w.mean()};  // Weights below 1 are relative.
  for (Index j = 0; j < 3; ++j) {
    const Vector working = model.terms(X).col(j) + (y.cast<double>() - p).cwiseQuotient(w);
    CHECK(max_relative_error(rescaled.fit(Matrix(X.col(j)), working, w).predict(Matrix(X.col(j))),
                             model.terms(X).col(j)) < 1e-5);
  }
  const Labels separable = (X.col(0).array() > X.col(1).array()).cast<int>();
  CHECK(count_mismatches(separable, Additive{}.fit(X, separable).predict(X)) == 0);
  CHECK(Additive{}.fit(X, Labels::Constant(400, 3)).probabilities(X) == Matrix::Ones(400, 1));
}

TEST_CASE("Chosen smoothness follows each column's truth", "[additive]") {
  const auto [X, y] = make_three_term_sample(GENERATE(1000, 20'000), 0.5);
  const auto model = Additive{}.fit(X, y);
  CHECK(model.curve(0).degrees_of_freedom > 6);
  CHECK(model.curve(1).degrees_of_freedom + model.curve(2).degrees_of_freedom < 7);
  const Vector truth = (2 * X.col(0)).array().sin().matrix() + X.col(1);
  CHECK(mean_squared_error(truth, model.predict(X)) < 0.25 * 40 / static_cast<double>(X.rows()));
}

TEST_CASE("Dependent columns do not prevent backfitting from converging", "[additive]") {
  auto [X, y] = make_three_term_sample(3000, 0);
  X.col(2) = add_offset(1.8 * X.col(0), 32);
  CHECK(std::abs(Additive{}.fit(X, y).deviance() / 3000 - 0.25) < 0.02);

  Matrix codes = Matrix::Zero(100, 5);  // A full set of indicators, two of them for one row each.
  for (Index i = 0; i < 100; ++i) codes(i, i < 2 ? i : 2 + i % 3) = 1;
  const Matrix all = join_columns({X.col(1).head(100), codes});
  const Labels sign = (y.head(100).array() > 0).cast<int>();
  CHECK(Additive{}.fit(all, sign).deviance() < Logistic{}.fit(all, sign).deviance() + 1e-3);
}

/// Not a smoother at all: each fit overshoots.
struct Unstable {
  [[nodiscard]] static UserLine::Model fit(const Matrix& X, const Vector& y) {
    UserLine::Model line = UserLine{}.fit(X, y);
    line.slope = 1 + 9 * std::abs(line.slope);
    return line;
  }
};

TEST_CASE("An additive model rejects invalid input", "[additive]") {
  const auto [X, y] = make_three_term_sample(50, 0.9);
  const Labels sign = (y.array() > 0).cast<int>();
  CHECK_ERROR(InvalidInput, "2 smoothers for 3 columns", Additive{{Loess{}, Loess{}}}.fit(X, y));
  CHECK_ERROR(InvalidInput, "column 1: smoother: x must have at least 60",
              Additive{{Loess{}, SmoothingSpline{60}, Loess{}}}.fit(X, y));
  CHECK_ERROR(InvalidInput, "no fit(X, y, weights)", Additive{{KnnRegressor{}}}.fit(X, sign));
  CHECK_ERROR(InvalidInput, "two classes",
              Additive{}.fit(X, Labels(y.array().round().cast<int>())));
  CHECK_ERROR(FitError, "did not converge", AdditiveOf<Unstable>{{Unstable{}}}.fit(X, y));
}

TEST_CASE("A term's band covers its true curve at about its level", "[additive][simulation]") {
  constexpr Index replicate_count = 1000;
  const double rate = estimate_rate(replicate_count, [](Random& random) {
    const auto [X, y] = make_three_term_sample(300, 0.5, Random(random.below(1 << 30)));
    const TermCurve curve = Additive{}.fit(X, y).curve(0);
    const Index k = (curve.x.array() < X(0, 0)).count();
    return Interval{curve.lower[k], curve.upper[k]}.contains(std::sin(2 * curve.x[k]) -
                                                             (2 * X.col(0)).array().sin().mean());
  });
  CHECK(matches_nominal_rate(rate, 0.95, replicate_count));
}

TEST_CASE("A term's band allows for a column that is a curved function of its own",
          "[additive][simulation]") {
  constexpr Index replicate_count = 400;
  const double rate = estimate_rate(replicate_count, [](Random& random) {
    Matrix X = add_offset(4 * random.uniform(300, 2), -2);
    X.col(1) = X.col(0).cwiseAbs2() + 0.3 * random.normal(300, 1);
    const Vector wave = (2 * X.col(0)).array().sin();
    const Vector y = wave + X.col(1) + 0.5 * random.normal(300, 1);
    const TermCurve curve = Additive{}.fit(X, y).curve(0);
    const Index k = (curve.x.array() < X(0, 0)).count();
    return Interval{curve.lower[k], curve.upper[k]}.contains(std::sin(2 * curve.x[k]) -
                                                             wave.mean());
  });
  CHECK(matches_nominal_rate(rate, 0.95, replicate_count));
}

/// Column 0 explains 99% of column 1, and only one of them has an effect.
struct Concurvity {
  bool is_quadratic = true;
  double noise = 0.5;

  /// Of column 0.
  [[nodiscard]] double compute_effect(double x) const {
    return is_quadratic ? x * x : std::sin(2 * x);
  }

  [[nodiscard]] Sample<Vector> draw_sample(Random& random) const {
    Matrix X = add_offset(4 * random.uniform(300, 2), -2);
    Vector y = noise * random.normal(300, 1);
    const Vector deviations = 0.12 * random.normal(300, 1);
    for (Index i = 0; i < 300; ++i) {
      X(i, 1) = (is_quadratic ? X(i, 0) * X(i, 0) : X(i, 0)) + deviations[i];
      y[i] += compute_effect(X(i, 0));
    }
    return {X, y};
  }
};

TEST_CASE("Bands cover both terms where one column explains 99% of the other",
          "[additive][simulation]") {
  constexpr Index replicate_count = 100;
  const Concurvity design = GENERATE(Concurvity{}, Concurvity{true, 0.1}, Concurvity{false, 0.5});
  const Index column = GENERATE(0, 1);
  const double rate = estimate_rate(replicate_count, [&](Random& random) {
    const auto [X, y] = design.draw_sample(random);
    const TermCurve curve = Additive{}.fit(X, y).curve(column);
    const Index k = std::min<Index>((curve.x.array() < X(0, column)).count(), 100);
    double expected = 0;
    for (Index i = 0; column == 0 && i < 300; ++i)
      expected += (design.compute_effect(curve.x[k]) - design.compute_effect(X(i, 0))) / 300;
    return Interval{curve.lower[k], curve.upper[k]}.contains(expected);
  });
  CHECK(rate > 0.95 - 3 * std::sqrt(0.95 * 0.05 / replicate_count));
}

TEST_CASE("A shared curve goes to the term that the data support", "[additive]") {
  Random random(1);
  const auto [X, y] = Concurvity{.noise = 0.1}.draw_sample(random);
  const TermCurve curve = Additive{}.fit(X, y).curve(1);
  // Column 1 has no effect, but would replace the curve of column 0 with a slope of 1.
  const double unit_slope = add_offset(curve.x, -X.col(1).mean()).norm();
  CHECK(curve.fit.norm() < 0.3 * unit_slope);
  const double margin = (curve.upper - curve.fit).norm();
  CHECK(margin > curve.fit.norm());
  CHECK(margin < 0.5 * unit_slope);
}

TEST_CASE("Bands allow for any regressor, and for a category of many codes", "[additive]") {
  auto [X, y] = make_three_term_sample(400, 0.99);
  const Vector errors = summary(LeastSquares{}, X, y).standard_errors;
  const auto model = AdditiveOf<UserLine>{{UserLine{}, LeastSquares{}, LeastSquares{}}}.fit(X, y);
  for (const Index j : {0, 1}) {
    const TermCurve curve = model.curve(j);
    const double expected = 1.96 * errors[j + 1] * (curve.x[100] - X.col(j).mean());
    CHECK(std::abs((curve.upper[100] - curve.fit[100]) / expected - 1) < 0.02);
  }

  // The slope beside a category is that of the deviations from each code's mean.
  const Matrix codes = (20 * X.col(0)).array().round();
  const Matrix x = X.col(1);
  const auto mixed = Additive{{Category{}, LeastSquares{}}}.fit(join_columns({codes, x}), y);
  REQUIRE(mixed.curve(0).x.size() > 64);
  const double error = std::sqrt(mixed.deviance() / (400 - mixed.degrees_of_freedom())) /
                       (x - Category{}.fit(codes, Vector(x)).predict(codes)).norm();
  const TermCurve line = mixed.curve(1);
  CHECK(max_relative_error(line.upper - line.fit,
                           1.959963984540054 * error * add_offset(line.x, -x.mean()).cwiseAbs()) <
        1e-6);
}

TEST_CASE("A term that others can replace exactly has an unbounded band", "[additive]") {
  auto [X, y] = make_three_term_sample(200, 0);
  X.col(2) = add_offset(1.8 * X.col(0), 32);
  const auto model = Additive{}.fit(X, y);
  CHECK(model.curve(0).upper[0] == detail::infinity);
  CHECK(model.curve(2).lower[0] == -detail::infinity);
  CHECK((model.curve(1).upper - model.curve(1).fit).maxCoeff() < 0.6);
  CHECK(plot_term(model.curve(0)).svg().find("nan") == std::string::npos);
}

}  // namespace additive_test
