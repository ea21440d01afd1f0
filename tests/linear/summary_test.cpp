#include "support/support.hpp"

namespace summary_test {

const Matrix uv = join_columns({hard::u, hard::v});

// The expected values are from R 4.5's lm(y ~ u + v), and its package sandwich.
TEST_CASE("The summary of least squares is R's", "[summary]") {
  const Summary s = summary(LeastSquares{}, uv, hard::y, {.names = {"u", "v"}});
  CHECK(s.names == std::vector<std::string>{"intercept", "u", "v"});
  CHECK(max_entrywise_error(s.p_values, vec({.8832471007806, .05021003705439, .8046574481199})) <
        1e-10);
  CHECK(max_entrywise_error(s.lower, vec({-3.839801523825, -.001720755295944, -1.088677277035})) <
        1e-10);
  CHECK(max_relative_error(s.lower + s.upper, 2 * s.estimates) < 1e-14);
  CHECK(max_entrywise_error(
            vec({s.r_squared, s.adjusted_r_squared, s.f_statistic, s.f_p_value, s.aic}),
            vec({.7983695652174, .6639492753623, 5.93935309973, .09053867404968, 23.5680905754})) <
        1e-10);
  CHECK(max_entrywise_error(vec({s.leverages[0], s.leverages[5], s.cooks_distances[0],
                                 s.cooks_distances[3], s.variance_inflation[1]}),
                            vec({.5561594202899, .7101449275362, .0007109539296375, 1.058525755133,
                                 1.109601449275})) < 1e-10);
  const Band mean = s.confidence_band(Matrix{{8, 1}});
  const Band single = s.prediction_band(Matrix{{8, 1}});
  CHECK(max_entrywise_error(
            join_columns({mean.fit, mean.lower, mean.upper, single.lower, single.upper}),
            vec({8.132246376812, 3.160672051264, 13.10382070236, 1.760465069408, 14.50402768422})) <
        1e-10);
  CHECK(format_text(s).find("standard error") != std::string::npos);
}

TEST_CASE("Robust and clustered errors are R's", "[summary]") {
  const auto errors = [](const SummaryOptions& options) {
    return summary(LeastSquares{}, uv, hard::y, options).standard_errors;
  };
  using enum Covariance;
  CHECK(max_entrywise_error(errors({.covariance = hc0}),
                            vec({.7131182104593, .1901463139112, .2251455956884})) < 1e-10);
  CHECK(max_entrywise_error(errors({.covariance = hc1}),
                            vec({1.008501444807, .2689074959685, .3184039549312})) < 1e-10);
  CHECK(max_entrywise_error(errors({.covariance = hc2}),
                            vec({.9760337899958, .2776740805518, .3560291402563})) < 1e-10);
  CHECK(max_entrywise_error(errors({.covariance = hc3}),
                            vec({1.388359418461, .4256353951136, .5754810775363})) < 1e-10);
  CHECK(max_entrywise_error(errors({.covariance = hc1, .clusters = labels({1, 1, 2, 2, 3, 3})}),
                            vec({1.233648790245, .265041490915, .4415685689507})) < 1e-10);
  CHECK(max_relative_error(summary(LeastSquares{}, uv, hard::y, {.covariance = hc1}).f_statistic,
                           14.23362903452) < 1e-10);
}

TEST_CASE("With clusters, hc3 is the jackknife over them", "[summary]") {
  const auto [X, y] = make_linear_sample();
  const Labels clusters = assign_folds(60, 7);
  Vector squares = Vector::Zero(5);
  for (int g = 0; g < 7; ++g) {
    const Vector others = (clusters.array() != g).cast<double>();
    squares += (get_coefficients(LeastSquares{}.fit(X, y, others)) -
                get_coefficients(LeastSquares{}.fit(X, y)))
                   .cwiseAbs2();
  }
  const SummaryOptions options{.covariance = Covariance::hc3, .clusters = clusters};
  CHECK(max_entrywise_error(summary(LeastSquares{}, X, y, options).standard_errors,
                            (squares * 6 / 7).cwiseSqrt()) < 1e-10);
  CHECK_ERROR(FitError, "cluster 3 has leverage 1",
              summary(LeastSquares{}, Vector((clusters.array() == 3).cast<double>()), y, options));
}

TEST_CASE("The clustered test of a balanced treatment is the t test of the clusters' means",
          "[summary]") {
  const Vector y = make_linear_sample().y;
  const Labels clusters = Labels::LinSpaced(6, 0, 5).replicate(10, 1);
  const Vector treated = vec({0, 0, 0, 1, 1, 1});
  const Summary s =
      summary(LeastSquares{}, Vector(treated.replicate(10, 1)), y, {.clusters = clusters});
  const Summary expected =
      summary(LeastSquares{}, treated, Vector(y.reshaped(6, 10).rowwise().mean()));
  CHECK(max_entrywise_error(
            vec({s.term_degrees_of_freedom[1], s.p_values[1], s.lower[1], s.f_p_value}),
            vec({4, expected.p_values[1], expected.lower[1], expected.f_p_value})) < 1e-10);
}

TEST_CASE("Offsets, units and rows of weight zero do not change standard errors",
          "[summary][hard]") {
  CHECK(max_relative_error(
            summary(LeastSquares{}, add_offset(hard::u, 1.7e9), hard::y).standard_errors[1],
            0.26238052026583) < 1e-12);
  CHECK(max_entrywise_error(
            summary(LeastSquares{}, join_columns({1e9 * hard::u, 1e-9 * hard::v}), hard::y)
                .standard_errors.tail(2),
            0.31533363118577 * vec({1e-9, 1e9})) < 1e-12);
  const Summary s = summary(weighted(LeastSquares{}, vec({1, 1, 1, 1, 1, 1, 0, 0})),
                            column({1, 2, 3, 4, 5, 6, 7, 8}), vec({1, 3, 2, 5, 4, 7, 100, -100}));
  CHECK(s.residual_degrees_of_freedom == 4);
  CHECK(max_entrywise_error(s.standard_errors, vec({1.0218253197719, 0.26238052026583})) < 1e-12);
  CHECK(s.leverages.tail(2).isZero(0));
}

TEST_CASE("A whole weight in a summary equals repeating the row", "[summary]") {
  const std::vector<Index> rows{0, 0, 1, 2, 2, 2, 3, 4, 5};
  const Covariance covariance = GENERATE(Covariance::classical, Covariance::hc1, Covariance::hc3);
  const Glm glm{GENERATE(Family::gaussian, Family::poisson, Family::gamma)};
  const Summary once =
      summary(weighted(glm, vec({2, 1, 3, 1, 1, 1})), uv, hard::y, {.covariance = covariance});
  const Summary repeated =
      summary(glm, take_rows(uv, rows), Vector(hard::y(rows)), {.covariance = covariance});
  CHECK(max_entrywise_error(once.p_values, repeated.p_values) < 1e-8);
  CHECK(max_entrywise_error(vec({once.aic, once.bic, once.cooks_distances[2]}),
                            vec({repeated.aic, repeated.bic, repeated.cooks_distances[3]})) < 1e-8);
}

TEST_CASE("Terms that cannot be estimated are marked, and the rest are tested without them",
          "[summary]") {
  const Summary s =
      summary(LeastSquares{},
              join_columns({hard::u, Vector::Constant(6, 0.1), hard::v, (hard::u + hard::v) / 10}),
              hard::y);
  using enum TermStatus;
  CHECK(s.status == std::vector{estimated, estimated, aliased, estimated, aliased});
  CHECK(max_entrywise_error(s.p_values,
                            vec({.8832471007806, .05021003705439, 1, .8046574481199, 1})) < 1e-10);
  CHECK(format_text(s).find("aliased") != std::string::npos);
  const Summary none = summary(LeastSquares{}, Vector::Ones(6), hard::y);
  CHECK(max_entrywise_error(vec({none.estimates[0], none.standard_errors[0]}),
                            vec({22.0 / 6, std::sqrt(7.0 / 9)})) < 1e-12);
  const Summary exact = summary(LeastSquares{}, hard::u, Vector(2 * hard::u));
  CHECK(exact.p_values[1] < 1e-50);
  CHECK(format_text(exact).find("nan") == std::string::npos);
}

TEST_CASE("Multinomial errors come from the inverse of the information", "[summary]") {
  const auto [X, y] = make_class_sample({.row_count = 150, .column_count = 2});
  const Matrix Z = join_columns({Vector::Ones(150), X});
  const Matrix p = Logistic{}.fit(X, y).probabilities(X).rightCols(2);
  Matrix information(6, 6);
  for (Index k = 0; k < 2; ++k) {
    for (Index l = 0; l < 2; ++l) {
      const Vector w = p.col(k).array() * ((k == l ? 1 : 0) - p.col(l).array());
      information.block(3 * k, 3 * l, 3, 3) = Z.transpose() * w.asDiagonal() * Z;
    }
  }
  const Summary s = summary(Logistic{}, X, y);
  CHECK(max_relative_error(s.covariance * information, Matrix::Identity(6, 6)) < 1e-9);
  CHECK(s.names[4] == "class 7: column 0");
}

TEST_CASE("A test of one added term agrees with that term's own", "[summary]") {
  const Summary small = summary(LeastSquares{}, hard::u, hard::y);
  const Summary large = summary(LeastSquares{}, uv, hard::y);
  CHECK(max_relative_error(anova({small, large}).p_values[0], large.p_values[2]) < 1e-10);
  const Glm poisson{Family::poisson};
  const Anova ratio =
      anova({summary(poisson, Matrix(6, 0), hard::y), summary(poisson, hard::u, hard::y)});
  CHECK(max_relative_error(ratio.statistics[0], 6.623287252591 - 1.444594651816) < 1e-9);
  CHECK(max_relative_error(ratio.p_values[0], std::erfc(std::sqrt(ratio.statistics[0] / 2))) <
        1e-12);
  CHECK_ERROR(InvalidInput, "has no more terms", anova({large, small}));
  CHECK_ERROR(InvalidInput, "family", anova({summary(poisson, hard::u, hard::y), large}));
}

TEST_CASE("A summary that would mislead is refused", "[summary]") {
  CHECK_ERROR(InvalidInput, "penalty", summary(Glm{.lambda = 1}, uv, hard::y));
  CHECK_ERROR(InvalidInput, "1 names for 2 columns",
              summary(LeastSquares{}, uv, hard::y, {.names = {"u"}}));
  CHECK_ERROR(InvalidInput, "clusters",
              summary(LeastSquares{}, uv, hard::y, {.clusters = Labels::Zero(6)}));
  CHECK_ERROR(FitError, "no degrees of freedom",
              summary(LeastSquares{}, Matrix(uv.topRows(3)), Vector(hard::y.head(3))));
  CHECK_ERROR(FitError, "row 5 has leverage 1",
              summary(LeastSquares{}, join_columns({hard::u, Vector::Unit(6, 5)}), hard::y,
                      {.covariance = Covariance::hc3}));
  CHECK_ERROR(InvalidInput, "needs least squares",
              summary(Glm{Family::poisson}, uv, hard::y).prediction_band(uv));
  Matrix broken = join_columns({uv, uv});
  broken(4, 3) = not_a_number;
  CHECK_ERROR(InvalidInput, "at row 4, column 3", summary(LeastSquares{}, broken, hard::y));
}

TEST_CASE("95% intervals cover 95%", "[summary][simulation]") {
  constexpr Index trials = 4000;
  const auto check = [&](const char* what, Index n,
                         detail::FunctionRef<Summary(const Matrix&, const Vector&, Random&)> fit) {
    const double rate = estimate_rate(trials, [&](Random& random) {
      const Matrix X = random.normal(n, 2);
      const Summary s = fit(X, add_offset(X * vec({0.5, -0.3}), 0.2), random);
      return s.lower[1] <= 0.5 && 0.5 <= s.upper[1];
    });
    CAPTURE(what);
    CHECK(matches_nominal_rate(rate, 0.95, trials));
  };
  check("least squares", 8, [](const Matrix& X, const Vector& eta, Random& random) {
    return summary(LeastSquares{}, X, Vector(eta + random.normal(8, 1)));
  });
  check("uneven noise", 200, [](const Matrix& X, const Vector& eta, Random& random) {
    return summary(LeastSquares{}, X, Vector(eta + X.col(0).cwiseProduct(random.normal(200, 1))),
                   {.covariance = Covariance::hc3});
  });
  check("clusters", 400, [](Matrix X, Vector eta, Random& random) {
    const Vector shared = random.normal(80, 1).replicate(5, 1);
    X.col(0) += shared;
    eta += 0.5 * shared + random.normal(80, 1).replicate(5, 1);
    eta += random.normal(400, 1);
    return summary(LeastSquares{}, X, eta,
                   {.clusters = Labels::LinSpaced(80, 0, 79).replicate(5, 1)});
  });
  check("logistic", 300, [](const Matrix& X, const Vector& eta, Random& random) {
    return summary(Logistic{}, X, Labels(eta.unaryExpr([&](double e) {
                     return random.uniform() * (1 + std::exp(-e)) < 1 ? 1 : 0;
                   })));
  });
  check("Poisson", 100, [](const Matrix& X, Vector y, Random& random) {
    for (double& value : y) {
      double time = std::exp(value);
      for (value = 0; (time += std::log1p(-random.uniform())) > 0;) ++value;
    }
    return summary(Glm{Family::poisson}, X, y);
  });
  check("gamma", 200, [](const Matrix& X, Vector y, Random& random) {
    for (double& value : y) value = std::exp(value) * random.normal(8, 1).squaredNorm() / 8;
    return summary(Glm{Family::gamma, Link::log}, X, y);
  });
  const double rate = estimate_rate(trials, [](Random& random) {
    const Matrix X = random.normal(9, 2);
    const Vector y = X.col(0) + random.normal(9, 1);
    const Band band =
        summary(LeastSquares{}, Matrix(X.topRows(8)), Vector(y.head(8))).prediction_band(X);
    return band.lower[8] <= y[8] && y[8] <= band.upper[8];
  });
  CHECK(matches_nominal_rate(rate, 0.95, trials));
}

TEST_CASE("95% intervals and joint tests hold with few clusters of unequal size",
          "[summary][simulation]") {
  constexpr Index trials = 2000;
  constexpr Index n = 144;
  SummaryOptions options{.clusters = Labels(n)};  // 12 clusters, of 1, 3, ..., 23 rows.
  for (int i = 0; i < n; ++i) options.clusters[i] = static_cast<int>(std::sqrt(i));
  const bool is_logistic = GENERATE(false, true);
  std::atomic<Index> covered_count = 0;
  const double acceptance_rate = estimate_rate(trials, [&](Random& random) {
    const Matrix effects = random.normal(12, 3);
    Matrix values = random.normal(n, 3);
    for (Index i = 0; i < n; ++i) values.row(i) += 0.5 * effects.row(options.clusters[i]);
    const Matrix X = values.leftCols(2);
    Vector y = values.col(2);
    if (is_logistic) y = (y.array() > 0).cast<double>();
    const Summary s =
        summary(Glm{is_logistic ? Family::binomial : Family::gaussian}, X, y, options);
    covered_count += s.lower[1] <= 0 && 0 <= s.upper[1] ? 1 : 0;
    return s.f_p_value > 0.05;
  });
  CAPTURE(is_logistic);
  CHECK(matches_nominal_rate(static_cast<double>(covered_count) / trials, 0.95, trials));
  CHECK(matches_nominal_rate(acceptance_rate, 0.95, trials));
}

}  // namespace summary_test
