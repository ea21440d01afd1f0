#include "support/support.hpp"

// Inputs on which a summary, a test or a criterion could mislead.

namespace inference_test {

const Matrix uv = join_columns({hard::u, hard::v});

Vector make_range(Index first, Index count) {
  return Vector::LinSpaced(count, static_cast<double>(first),
                           static_cast<double>(first + count - 1));
}

bool contains(const std::string& text, const char* part) {
  return text.find(part) != std::string::npos;
}

TEST_CASE("Rare events keep their information, under every link", "[summary]") {
  // Two groups with 4 and 40 events. Each has the variance V(mean) / (size slope^2).
  const double size = GENERATE(5e5, 1e10);
  const Vector weights = vec({4, size - 4, 40, size - 40});
  const Matrix x = column({0, 0, 1, 1});
  const Vector y = vec({1, 0, 1, 0});
  for (const Link link : {Link::logit, Link::probit, Link::cloglog, Link::log, Link::identity,
                          Link::sqrt, Link::inverse}) {
    for (const Family family : {Family::binomial, Family::poisson}) {
      if (family == Family::poisson && link >= Link::logit && link <= Link::cloglog) continue;
      CAPTURE(size, family, link);
      double variance = 0;
      for (const double mean : {4 / size, 40 / size}) {
        const double slope = detail::inverse_link(link, detail::apply_link(link, mean)).slope;
        variance += mean * (family == Family::binomial ? 1 - mean : 1) / (size * slope * slope);
      }
      const Summary s = summary(weighted(Glm{family, link}, weights), x, y);
      CHECK(max_relative_error(s.standard_errors[1], std::sqrt(variance)) < 1e-6);
    }
  }
}

TEST_CASE("Rare events among a million rows keep their information", "[summary][long]") {
  constexpr Index n = 1'000'000;
  Vector x(n);
  Labels y(n);
  for (Index i = 0; i < n; ++i) {
    x[i] = static_cast<double>(i % 2);
    y[i] = i < (i % 2 == 0 ? 8 : 80) ? 1 : 0;
  }
  const double variance = 1.0 / 4 + 1.0 / 40 + 1.0 / 499'996 + 1.0 / 499'960;
  CHECK(max_relative_error(summary(Logistic{}, x, y).standard_errors[1], std::sqrt(variance)) <
        1e-8);
}

TEST_CASE("Rare events keep their information beside a separated term", "[summary]") {
  const Matrix X{{0, 0}, {0, 0}, {1, 0}, {1, 0}, {0, 1}};
  const Summary s =
      summary(weighted(Logistic{}, vec({4, 1e10, 1e5, 1e5, 1e3})), X, labels({1, 0, 1, 0, 1}));
  CHECK(s.status[2] == TermStatus::infinite);
  CHECK(max_relative_error(s.standard_errors[1], std::sqrt(1.0 / 4 + 1e-10 + 2e-5)) < 1e-8);
}

TEST_CASE("A single event, and a rare class, have finite errors", "[summary]") {
  const Summary single =
      summary(weighted(Logistic{}, vec({1e9, 1, 1e9})), column({-1, 0, 1}), labels({0, 1, 0}));
  CHECK(max_relative_error(single.standard_errors[1], 1) < 1e-6);
  const Vector counts = vec({1e10, 3, 5e9, 1e10, 30, 2e9});
  const Summary classes =
      summary(weighted(Logistic{}, counts), column({0, 0, 0, 1, 1, 1}), labels({0, 1, 2, 0, 1, 2}));
  CHECK(max_relative_error(classes.standard_errors[1], std::sqrt(1.0 / 3 + 1.0 / 30 + 2e-10)) <
        1e-6);
}

TEST_CASE("Local scoring chooses the same smoothness however rare the events are", "[additive]") {
  Random random(1);
  const Matrix x = random.uniform(200, 1);
  Labels y(200);
  for (Index i = 0; i < 200; ++i) y[i] = random.uniform() < 0.4 + 0.35 * std::sin(6 * x(i)) ? 1 : 0;
  // Thinning rare events only moves the intercept.
  const auto fit_curve = [&](double non_event_weight) {
    const Vector weights = (y.array() == 1).select(Vector::Ones(200), non_event_weight);
    return Additive{}.fit(x, y, weights).curve(0);
  };
  CHECK(fit_curve(1e4).degrees_of_freedom > 2);
  CHECK(max_relative_error(fit_curve(1e9).fit, fit_curve(1e4).fit) < 0.01);
}

TEST_CASE("The model with no slopes cannot stop a summary", "[summary]") {
  const Vector x = make_range(0, 6);
  const Glm counts{.family = Family::poisson, .link = Link::identity, .offset_column = 1};
  const Summary s = summary(counts, join_columns({x, -10 * x}), vec({3, 4, 6, 7, 9, 10}));
  CHECK(max_entrywise_error(vec({s.estimates[1], s.standard_errors[1]}),
                            vec({11.448461, 0.572786})) < 1e-6);
  CHECK(s.f_statistic.has_value());

  // No intercept alone keeps these probabilities within 0 to 1.
  const Glm proportions{.family = Family::binomial, .link = Link::identity, .offset_column = 1};
  const Summary no_null = summary(proportions, join_columns({x, -x}), Vector(hard::y / 8));
  CHECK(no_null.status[1] == TermStatus::estimated);
  CHECK((!no_null.f_p_value.has_value() && no_null.r_squared == -infinity));
  CHECK(contains(format_text(no_null), "has no valid fit"));
}

TEST_CASE("A joint test that does not exist cannot be read as a number", "[summary]") {
  const Vector x = make_range(0, 40);
  const Matrix X = join_columns({x, Vector::Unit(40, 3), Vector::Unit(40, 7)});
  const Vector y = 5 * x.array() + x.array().sin();
  const Labels signs = (x.array() > 20).cast<int>();
  const Summary summaries[] = {
      summary(LeastSquares{}, join_columns({X, Vector::Unit(40, 11)}), y,
              {.covariance = Covariance::hc0}),
      summary(LeastSquares{}, X, y, {.covariance = Covariance::hc1}),
      summary(LeastSquares{}, uv, hard::y, {.clusters = labels({0, 1, 0, 1, 0, 1})}),
      summary(Logistic{}, x, signs, {.covariance = Covariance::hc0}),
      summary(LeastSquares{}, Matrix(40, 0), y),
      summary(LeastSquares{}, x, Vector(Vector::Ones(40)))};
  for (const Summary& s : summaries) {
    CAPTURE(format_text(s));
    CHECK(!s.f_statistic.has_value());
    CHECK_ERROR(FitError, "unavailable", s.f_p_value < 0.05);
    CHECK(format_text(s.f_p_value) == "unavailable");
    CHECK((contains(format_text(s), "The joint test is unavailable") &&
           !contains(format_text(s), "nan")));
  }
  const Summary classical = summary(LeastSquares{}, x, y);
  const double f = classical.f_statistic;
  CHECK(max_relative_error(f, detail::square(classical.statistics[1])) < 1e-10);
  CHECK(format_text(TextTable().row({classical.f_statistic})) == format_text(TextTable().row({f})));
}

TEST_CASE("A term without a Wald test is marked", "[summary]") {
  const Labels clusters = labels({0, 0, 1, 1, 2, 2});
  const Summary clustered =
      summary(LeastSquares{}, join_columns({vec({0, 0, 1, 1, 0, 0}), vec({0, 0, 0, 0, 1, 1})}),
              hard::y, {.clusters = clusters});
  const Summary on_boundary =
      summary(Glm{Family::poisson, Link::identity}, hard::u, vec({0, 0, 0, 1, 5, 20}));
  for (const Summary& s : {clustered, on_boundary}) {
    CHECK(s.status[1] == TermStatus::untestable);
    CHECK((s.p_values[1] == 1 && s.standard_errors[1] == infinity));
    CHECK((contains(format_text(s), "unavailable") && !contains(format_text(s), "nan")));
  }
  CHECK(max_relative_error(on_boundary.estimates[1], 26.0 / 15) < 1e-9);
  CHECK(on_boundary.confidence_band(hard::u).upper[0] == infinity);
}

TEST_CASE("Weights that are not all whole are sampling weights", "[summary]") {
  const Vector x = make_range(1, 100);
  const Vector y = x.array().square().sin();
  Vector weights = Vector::Ones(100);
  for (Index i = 0; i < 100; i += 5) weights[i] = 10;
  const auto get_error = [&](double scale, WeightKind kind) {
    return summary(weighted(LeastSquares{}, scale * weights), x, y,
                   {.covariance = Covariance::hc0, .weight_kind = kind})
        .standard_errors[1];
  };
  for (const double scale : {1 / 2.8, 1e-9, 1234.5})
    CHECK(max_relative_error(get_error(scale, WeightKind::automatic), 0.004933) < 2e-4);
  CHECK(max_relative_error(get_error(1, WeightKind::sampling), 0.004933) < 2e-4);
  CHECK(max_relative_error(get_error(1 / 2.8, WeightKind::frequency), 0.002858) < 2e-4);

  const auto estimator = weighted(LeastSquares{}, 1234.5 * weights);
  const Summary s = summary(estimator, x, y);
  CHECK((s.weight_kind == WeightKind::sampling && s.observations == 100));
  const Criteria criteria = information_criteria(estimator, x, y);
  CHECK(max_entrywise_error(vec({criteria.aic, criteria.bic}), vec({s.aic, s.bic})) < 1e-12);
  CHECK(max_relative_error(information_criteria(weighted(Glm{}, weights / 2.8), x, y).bic, s.bic) <
        1e-12);
  CHECK(max_relative_error(
            *criteria.cp, *information_criteria(weighted(LeastSquares{}, weights / 2.8), x, y).cp) <
        1e-12);
  CHECK(max_relative_error(anova({summary(estimator, Matrix(100, 0), y), s}).p_values[0],
                           s.p_values[1]) < 1e-10);

  for (const double scale : {1234.5, 1e-3}) {
    Moments moments;
    moments.add(x.head(30), y.head(30), scale * weights.head(30));
    moments.add(x.tail(70), y.tail(70), scale * weights.tail(70));
    const Summary from_moments = summary(LeastSquares{}, moments);
    CHECK(max_entrywise_error(from_moments.p_values, s.p_values) < 1e-10);
    CHECK(max_relative_error(from_moments.bic, s.bic) < 1e-12);
  }
}

TEST_CASE("Equal weights below 1 give the unweighted summary", "[summary]") {
  const auto [X, y] = make_class_sample({.row_count = 600, .class_count = 2});
  const Summary plain = summary(Logistic{}, X, y);
  const Summary scaled = summary(weighted(Logistic{}, Vector::Constant(600, 1.0 / 600)), X, y);
  CHECK(max_relative_error(scaled.covariance, plain.covariance) < 1e-12);
  CHECK(max_relative_error(scaled.bic, plain.bic) < 1e-12);
}

TEST_CASE("anova refuses fits that are not nested", "[summary]") {
  const auto [X, y] = make_linear_sample({.row_count = 200});
  const Matrix x = X.col(0);
  const Summary small = summary(LeastSquares{}, x, y);
  const Summary large = summary(LeastSquares{}, X, y);
  CHECK_ERROR(InvalidInput, "response", anova({small, summary(LeastSquares{}, X, Vector(y / 2))}));
  CHECK_ERROR(InvalidInput, "rows",
              anova({small, summary(LeastSquares{}, Matrix(X.topRows(150)), Vector(y.head(150)))}));
  Vector weights = Vector::Ones(200);
  weights.head(2) << 0.5, 1.5;
  CHECK_ERROR(InvalidInput, "weights",
              anova({small, summary(weighted(LeastSquares{}, weights), X, y)}));
  const Matrix noise = Random(2).normal(200, 1);
  CHECK_ERROR(InvalidInput, "does not span", anova({summary(LeastSquares{}, noise, y), large}));
  CHECK_ERROR(InvalidInput, "does not span",
              anova({summary(Glm{.offset_column = 1}, join_columns({x, noise}), y), large}));
  const Labels signs = (y.array() > 1).cast<int>();
  CHECK_ERROR(InvalidInput, "does not span",
              anova({summary(Logistic{}, noise, signs), summary(Logistic{}, X, signs)}));
  Moments halved;
  halved.add(X, Vector(y / 2));
  CHECK_ERROR(InvalidInput, "response", anova({small, summary(LeastSquares{}, halved)}));
}

TEST_CASE("anova accepts nested fits in any basis", "[summary]") {
  const auto [X, y] = make_linear_sample({.row_count = 200});
  const Summary small = summary(LeastSquares{}, Matrix(X.col(0) + X.col(1)), y);
  const Summary large = summary(LeastSquares{}, X, y);
  const double expected = (small.deviance - large.deviance) / 3 / large.dispersion;
  Moments moments;
  moments.add(X, y);
  for (const Summary& same : {large, summary(Glm{}, add_offset(X * 1e3, 1e9), y),
                              summary(LeastSquares{}, Matrix(X.cast<float>().cast<double>()), y),
                              summary(LeastSquares{}, moments)})
    CHECK(max_relative_error(anova({small, same}).statistics[0], expected) < 1e-5);
  // Fixing a slope at 1 is a restriction of the model that estimates it.
  CHECK(max_relative_error(anova({summary(Glm{.offset_column = 0}, X, y), large}).statistics[0],
                           detail::square((large.estimates[1] - 1) / large.standard_errors[1])) <
        1e-9);
}

TEST_CASE("Information criteria count a search for columns", "[assess][simulation]") {
  // On noise of variance 1 the in-sample error is 1 + mean(fitted^2), which Cp estimates.
  double total_cp = 0;
  double total_error = 0;
  for (Index seed = 0; seed < 20; ++seed) {
    Random random(seed);
    const Matrix X = random.normal(100, 60);
    const Vector y = random.normal(100, 1);
    const Stepwise stepwise{.size = 15};
    total_cp += *information_criteria(stepwise, X, y).cp;
    total_error += 1 + stepwise.fit(X, y).predict(X).squaredNorm() / 100;
  }
  CHECK(max_relative_error(total_cp, total_error) < 0.1);
}

TEST_CASE("A search is counted behind wrappers, and only where it had a choice", "[assess]") {
  const auto [X, y] = make_linear_sample({.row_count = 40, .column_count = 8});
  const Vector noise = Random(3).normal(40, 1);
  const double freedom = information_criteria(BestSubset{2}, X, noise).degrees_of_freedom;
  CHECK(freedom > 4);
  const auto wrapped = weighted(pipeline(Standardize{}, BestSubset{2}), Vector::Ones(40));
  CHECK(max_relative_error(information_criteria(wrapped, X, noise).degrees_of_freedom, freedom) <
        1e-9);
  CHECK(information_criteria(BestSubset{8}, X, y).degrees_of_freedom == 9);
  CHECK(information_criteria(BestSubset{1}, X, Vector(50 * X.col(2) + noise)).degrees_of_freedom ==
        2);

  const Vector x = make_range(0, 40) / 6;
  const Vector wave = x.array().sin() + 0.2 * noise.array();
  const SplineModel spline = SmoothingSpline{}.fit(x, wave);
  CHECK(information_criteria(SmoothingSpline{}, x, wave).degrees_of_freedom ==
        spline.degrees_of_freedom() + 1);
  CHECK(max_relative_error(information_criteria(SmoothingSpline{5}, x, wave).degrees_of_freedom,
                           5) < 1e-6);
  CHECK(information_criteria(Additive{}, x, wave).degrees_of_freedom ==
        Additive{}.fit(x, wave).degrees_of_freedom() + 1);
}

}  // namespace inference_test
