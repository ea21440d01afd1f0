#include "support/support.hpp"

namespace spline_test {

SmoothingSpline make_spline(double lambda) { return {.lambda = lambda}; }

/// x from 0 to 1, a wavy mean and noise.
Sample<Vector> make_sine_wave(Index n, Seed seed = 1, double noise = 0.3) {
  Random random(seed);
  const Matrix x = random.uniform(n, 1);
  return {x, (7 * x).array().sin().matrix() + noise * random.normal(n, 1)};
}

/// The smoother matrix (I + lambda Q R^-1 Q')^-1 at increasing x (Green and Silverman 1994,
/// section 2.1).
Matrix make_dense_smoother(const Vector& x, double lambda) {
  const Index n = x.size();
  Matrix Q = Matrix::Zero(n, n - 2);
  Matrix R = Matrix::Zero(n - 2, n - 2);
  for (Index j = 0; j + 2 < n; ++j) {
    const double left = x[j + 1] - x[j];
    const double right = x[j + 2] - x[j + 1];
    Q.col(j).segment(j, 3) << 1 / left, -1 / left - 1 / right, 1 / right;
    R(j, j) = (left + right) / 3;
    if (j + 3 < n) R(j, j + 1) = R(j + 1, j) = right / 6;
  }
  const Matrix system = R + lambda * Q.transpose() * Q;
  return Matrix::Identity(n, n) -
         lambda * Q * LeastSquares{false}.fit(system, Matrix(Q.transpose())).slopes();
}

TEST_CASE("The smoothing spline equals the dense solution", "[spline]") {
  const Index n = GENERATE(4, 64, 65, 150);
  const double lambda = GENERATE(1e-6, 0.3, 500.0);
  const Vector x = Vector::LinSpaced(n, 1, static_cast<double>(n)) + 0.9 * Random(1).uniform(n, 1);
  const Vector y = make_sine_wave(n).y;
  const Matrix S = make_dense_smoother(x, lambda);
  const SplineModel model = make_spline(lambda).fit(x, y);
  CHECK(max_relative_error(model.predict(x), S * y) < 1e-10);
  CHECK(max_relative_error(model.degrees_of_freedom(), S.trace()) < 1e-10);
  CHECK(max_relative_error(SmoothingSpline{S.trace()}.fit(x, y).lambda(), lambda) < 1e-6);
  if (lambda < 0.1) return;
  const double rss = (y - S * y).squaredNorm();
  CHECK(max_relative_error(model.rss(), rss) < 1e-9);
  CHECK(max_relative_error(
            model.standard_errors(x),
            (S.diagonal() * rss / (static_cast<double>(n) - S.trace())).cwiseSqrt()) < 1e-9);
}

TEST_CASE("Repeated x, in any order, at any offset and nearly equal", "[spline][hard]") {
  const Vector x = vec({0, 0, 1, 2, 2, 2, 3, 4});
  const Vector y = vec({1, 3, 2, 5, 4, 6, 3, 7});
  const Vector queries = vec({0, 1, 2, 3, 4, 6});
  const Vector expected = vec({1.906678268436, 3.069393082445, 4.240519179175, 5.095279530128,
                               6.30041331303, 8.9438764411573});
  CHECK(max_relative_error(make_spline(1).fit(x, y).predict(queries), expected) < 1e-12);
  CHECK(max_relative_error(make_spline(1)
                               .fit(add_offset(x.reverse(), 1.7e9), Vector(y.reverse()))
                               .predict(add_offset(queries, 1.7e9)),
                           expected) < 1e-12);
  CHECK(max_relative_error(make_spline(1)
                               .fit(Vector(x + vec({0, 1e-200, 0, 0, 4e-16, 1e-14, 0, 0})), y)
                               .predict(queries),
                           expected) < 1e-12);
}

TEST_CASE("Derivatives follow the curve, which is linear beyond its ends", "[spline]") {
  const auto [x, y] = make_sine_wave(40);
  const SplineModel model = SmoothingSpline{GENERATE(6.0, 30.0)}.fit(x, y);
  const Matrix grid = Vector::LinSpaced(97, -0.5, 1.5);
  const double h = 1e-7;
  CHECK(max_relative_error(model.derivative(grid), (model.predict(add_offset(grid, h)) -
                                                    model.predict(add_offset(grid, -h))) /
                                                       (2 * h)) < 1e-6);
  CHECK(max_relative_error(model.derivative(grid, 2), (model.derivative(add_offset(grid, h)) -
                                                       model.derivative(add_offset(grid, -h))) /
                                                          (2 * h)) < 1e-6);
  CHECK(model.derivative(vec({-1, 2}), 2).isZero(0));
  const Matrix just_before = x * (1 - 1e-15);
  CHECK(max_relative_error(model.predict(just_before), model.predict(x)) < 1e-10);
  CHECK(max_relative_error(model.derivative(just_before), model.derivative(x)) < 1e-9);
}

TEST_CASE("At its limits the spline is a line, or passes through the rows", "[spline]") {
  const auto [x, y] = make_sine_wave(30);
  const Band line = summary(LeastSquares{}, x, y).confidence_band(hard::v);
  CHECK(max_relative_error(SmoothingSpline{2}.fit(x, y).confidence_band(hard::v).upper,
                           line.upper) < 1e-10);
  CHECK(max_relative_error(make_spline(0).fit(x, y).predict(x), y) < 1e-12);
  CHECK(SmoothingSpline{}.fit(x, Vector(3 * x)).degrees_of_freedom() < 2 + 1e-9);
  CHECK(max_relative_error(SmoothingSpline{}.fit(x, Vector::Constant(30, 0.1)).predict(x),
                           Vector::Constant(30, 0.1)) < 1e-15);
}

TEST_CASE("No lambda has a lower score than the chosen one", "[spline]") {
  auto [x, y] = make_sine_wave(60, GENERATE(1, 2, 3));
  if (GENERATE(false, true)) x = (20 * x).array().round();
  const auto gcv = [&](const SplineModel& model) {
    return model.rss() / std::pow(60 - model.degrees_of_freedom(), 2);
  };
  const auto left_out = [&](double lambda) {
    return cross_validate(make_spline(lambda), x, y, LeaveOneOut{}).error;
  };
  const SplineModel by_gcv = SmoothingSpline{}.fit(x, y);
  const double by_leaving_out =
      SmoothingSpline{.selection = Selection::leave_one_out}.fit(x, y).lambda();
  for (const double factor : {0.001, 0.1, 0.99, 1.01, 10.0, 1000.0}) {
    CHECK(gcv(by_gcv) < gcv(make_spline(factor * by_gcv.lambda()).fit(x, y)));
    CHECK(left_out(by_leaving_out) < left_out(factor * by_leaving_out));
  }
  const Vector w = Random(2).normal(60, 1).array().abs().round();
  CHECK(measure_shortcut_error(weighted(make_spline(by_leaving_out), w), x, y, 60) < 1e-10);
  CHECK(measure_tuning_error(std::vector{make_spline(1e-7), SmoothingSpline{5}, make_spline(1)}, x,
                             y, 60, 60) < 1e-9);
}

TEST_CASE("The size of the weights does not change the chosen smoothness", "[spline]") {
  const auto [x, y] = make_sine_wave(200);
  const Vector w = Vector::Constant(200, GENERATE(0.005, 1.2, 10.0));
  for (const SmoothingSpline spline :
       {SmoothingSpline{}, SmoothingSpline{.selection = Selection::leave_one_out}}) {
    CHECK(max_relative_error(spline.fit(x, y, w).confidence_band(x).upper,
                             spline.fit(x, y).confidence_band(x).upper) < 1e-9);
  }
  CHECK(max_relative_error(Additive{}.fit(x, y, w).curve(0).upper,
                           Additive{}.fit(x, y).curve(0).upper) < 1e-7);
}

// So many even points act as a continuum, where a cosine is shrunk by
// 1 / (1 + lambda omega^4 / n) away from the ends, and the trace is 1 + (n / lambda)^(1/4) /
// sqrt(8).
TEST_CASE("The spline stays accurate at a million distinct points", "[spline][long]") {
  const Index n = 1'000'000;
  const Vector x = (Vector::LinSpaced(n, 0, n - 1).array() + 0.5) / n;
  const double omega = 150;
  const double lambda = n / std::pow(omega, 4);
  const SplineModel model = make_spline(lambda).fit(x, Vector((omega * x).array().cos()));
  const Vector middle = Vector::LinSpaced(50, 0.4, 0.6);
  CHECK(max_relative_error(model.predict(middle), (omega * middle).array().cos().matrix() / 2) <
        1e-10);
  // A spline's second derivative is straight between knots, which departs from a cosine by up to
  // 3e-9 here.
  CHECK(max_relative_error(model.derivative(middle, 2),
                           -omega * omega * (omega * middle).array().cos().matrix() / 2) < 1e-8);
  CHECK(max_relative_error(model.degrees_of_freedom(), 1 + omega / std::sqrt(8)) < 1e-8);
  const Vector scattered = Random(1).uniform(n, 1);
  CHECK(max_relative_error(SmoothingSpline{8}.fit(scattered, Vector(3 * scattered)).predict(middle),
                           3 * middle) < 1e-10);
}

TEST_CASE("A spline rejects invalid input", "[spline]") {
  CHECK_ERROR(InvalidInput, "one column, got 2",
              SmoothingSpline{}.fit(join_columns({hard::u, hard::v}), hard::y));
  CHECK_ERROR(InvalidInput, "at least 4 distinct values, got 3",
              SmoothingSpline{}.fit(vec({1, 1, 2, 2, 3, 3}), hard::y));
  CHECK_ERROR(InvalidInput, "at least 7 distinct", SmoothingSpline{6.5}.fit(hard::u, hard::y));
  CHECK_ERROR(InvalidInput, "not both", SmoothingSpline{3, 1}.fit(hard::u, hard::y));
  CHECK_ERROR(InvalidInput, ">= 2", SmoothingSpline{1}.fit(hard::u, hard::y));
  CHECK_ERROR(FitError, "no residual degrees of freedom",
              make_spline(0).fit(hard::u, hard::y).standard_errors(hard::u));
}

TEST_CASE("Bands cover the true curve at about their level, on average over x",
          "[spline][simulation]") {
  constexpr Index replicate_count = 1500;
  const double spline = estimate_rate(replicate_count, [](Random& random) {
    const auto [x, y] = make_sine_wave(200, random.below(1 << 30));
    const Band band = SmoothingSpline{}.fit(x, y).confidence_band(Matrix(x.topRows(1)));
    return Interval{band.lower[0], band.upper[0]}.contains(std::sin(7 * x(0)));
  });
  CHECK(matches_nominal_rate(spline, 0.95, replicate_count));
}

TEST_CASE("Spline bases span the truncated powers", "[bases]") {
  const auto [x, y] = make_sine_wave(50);
  const std::vector<double> knots =
      GENERATE(std::vector{0.4}, std::vector{0.2, 0.5}, std::vector{0.7, 0.1, 0.35, 0.6});
  const Matrix grid = Vector::LinSpaced(41, -0.5, 1.5);
  const auto power = [](const Matrix& v, double knot, int degree) -> Matrix {
    return (v.array() >= knot).select((v.array() - knot).pow(degree), 0);
  };
  const auto check = [&](const auto& basis, const auto& expand) {
    CHECK(basis.fit(x).transform(x).cols() == expand(x).cols());
    CHECK(max_relative_error(pipeline(basis, LeastSquares{}).fit(x, y).predict(grid),
                             LeastSquares{}.fit(expand(x), y).predict(expand(grid))) < 1e-9);
  };
  const auto truncated = [&](int degree) {
    return [&, degree](const Matrix& v) {
      Matrix all(v.rows(), 0);
      for (int d = 1; d <= degree; ++d) all = join_columns({all, v.array().pow(d)});
      for (const double knot : knots) all = join_columns({all, power(v, knot, degree)});
      return all;
    };
  };
  check(StepFunction{.knots = knots}, truncated(0));
  for (const int degree : {1, 2, 3})
    check(BSpline{.knots = knots, .degree = degree}, truncated(degree));
  check(NaturalSpline{.knots = knots}, [&](const Matrix& v) {  // ESL, 2nd ed., eq. 5.4.
    const auto d = [&](double knot) -> Matrix {
      return (power(v, knot, 3) - power(v, x.maxCoeff(), 3)) / (x.maxCoeff() - knot);
    };
    Matrix all = v;
    for (const double knot : knots) all = join_columns({all, d(knot) - d(x.minCoeff())});
    return all;
  });
}

TEST_CASE("Knots go at quantiles, and other columns pass through", "[bases]") {
  const Matrix X = join_columns({hard::v, hard::y, vec({0, 0, 0, 0, 0, 1}), Vector::Ones(6)});
  const BasisModel model = NaturalSpline{.columns = {1, 2, 3}}.fit(X);
  CHECK(max_relative_error(model.knots(1), vec({2.25, 3.5, 4.75})) < 1e-15);
  const Matrix Z = model.transform(X);
  REQUIRE(Z.cols() == 7);
  CHECK(join_columns({Z.col(0), Z.rightCols(2)}) == join_columns({hard::v, X.rightCols(2)}));
  CHECK(NaturalSpline{2}.fit(vec({0, 0, 0, 0, 0, 1, 2, 7})).knots(0) == vec({1.5}));
  CHECK(StepFunction{}.fit(X.col(2)).transform(X.col(2)) == X.col(2));
  CHECK_ERROR(InvalidInput, "degrees_of_freedom must be >= 3", BSpline{2}.fit(X));
  CHECK_ERROR(InvalidInput, "knots must be finite", BSpline{.knots = {infinity}}.fit(X));
}

TEST_CASE("Distinct rows come out sorted, however the values are spread", "[numerics]") {
  Matrix X = Random(1).normal(40'000, GENERATE(1, 2));
  const int kind = GENERATE(0, 1, 2);
  if (kind == 1) X = (100 * X).array().exp();
  if (kind == 2) X = (3 * X).array().round();
  const detail::Distinct distinct = detail::find_distinct_rows("test", detail::make_view(X));
  CHECK(take_rows(distinct.values, {distinct.of_row.begin(), distinct.of_row.end()}) == X);
  Index in_order = 0;
  for (Index k = 1; k < distinct.size(); ++k) {
    const Vector a = distinct.values.row(k - 1);
    const Vector b = distinct.values.row(k);
    in_order += std::lexicographical_compare(a.begin(), a.end(), b.begin(), b.end()) ? 1 : 0;
  }
  CHECK(in_order == distinct.size() - 1);
}

}  // namespace spline_test
