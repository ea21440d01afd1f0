#include "support/support.hpp"

namespace glm_test {

TEST_CASE("Each family and link gives R's fit, errors, deviances and AIC", "[glm]") {
  using enum Family;
  struct Case {
    Family family;
    Link link;
    Vector expected;
  };
  // glm(y ~ u) in R 4.5; for the binomial, y successes in 8 trials.
  const Case cases[] = {{gamma, Link::canonical,
                         vec({.6269285876042, -.08202556765571, .1558631672889, .02993787568088,
                              .7003994913767, 2.124592025888, 23.72356336835})},
                        {gamma, Link::log,
                         vec({.06893131194359, .31413393684, .3537279741976, .09082895883148,
                              .5539973069298, 2.124592025888, 22.29224335541})},
                        {gamma, Link::identity,
                         vec({.07615947527583, 1.032818163477, .5000709946281, .2425609533235,
                              .4327094603704, 2.124592025888, 20.7894825152})},
                        {gaussian, Link::log,
                         vec({.1710622190694, .2888769581286, .4110267166205, .08081112270554,
                              4.462046740975, 23.33333333333, 21.25035101087})},
                        {poisson, Link::canonical,
                         vec({.1418330745129, .2952973085471, .6201827543961, .1348680685156,
                              1.444594651816, 6.623287252591, 23.60408326546})},
                        {poisson, Link::sqrt,
                         vec({.8791855322653, .2787304919541, .4654746681256, .1195228609334,
                              1.372217709227, 6.623287252591, 23.53170632287})},
                        {poisson, Link::identity,
                         vec({.1378707038188, 1.008227417957, 1.231549252968, .4122479710708,
                              1.355851299199, 6.623287252591, 23.51533991284})},
                        {binomial, Link::canonical,
                         vec({-2.273495129455, .5902230431683, .8176017941592, .2068062808259,
                              2.967244700933, 12.89402313815, 20.70105825095})},
                        {binomial, Link::probit,
                         vec({-1.388520859207, .3618090096804, .471444517503, .1198114742158,
                              2.929502216483, 12.89402313815, 20.6633157665})},
                        {binomial, Link::cloglog,
                         vec({-2.119956961802, .4386732189876, .6503594578625, .1449679862704,
                              2.76532117367, 12.89402313815, 20.49913472368})}};
  for (const Case& reference : cases) {
    CAPTURE(reference.family, reference.link);
    const double trials = reference.family == binomial ? 8 : 1;
    const auto glm = weighted(Glm{reference.family, reference.link}, Vector::Constant(6, trials));
    const Vector y = hard::y / trials;
    const Summary s = summary(glm, hard::u, y);
    CHECK(max_entrywise_error(vec({s.estimates[0], s.estimates[1], s.standard_errors[0],
                                   s.standard_errors[1], s.deviance, s.null_deviance, s.aic}),
                              reference.expected) < 1e-6);
    const GlmModel model = glm.fit(hard::u, y);
    CHECK(max_entrywise_error(vec({model.intercept(), model.slopes()[0]}), s.estimates) < 1e-9);
    CHECK(max_relative_error(2 * (model.parameter_count() - model.log_likelihood()), s.aic) <
          1e-12);
    CHECK(max_relative_error(model.predict(hard::u), s.confidence_band(hard::u).fit) < 1e-9);
  }
}

TEST_CASE("An offset is a column with slope 1", "[glm]") {
  const Glm glm{.family = Family::poisson, .offset_column = 0};
  const Matrix X = join_columns({hard::v / 2, hard::u});
  const GlmModel model = glm.fit(X, hard::y);
  CHECK(max_entrywise_error(vec({model.intercept(), model.slopes()[0], model.slopes()[1]}),
                            vec({-1.58662970577, 1, .5968385170799})) < 1e-9);
  CHECK(max_relative_error(model.predict(X), model.linear_predictor(X).array().exp().matrix()) <
        1e-14);
  const Summary s = summary(glm, X, hard::y);
  CHECK(max_entrywise_error(vec({s.standard_errors[0], s.standard_errors[1], s.deviance,
                                 s.null_deviance, s.cooks_distances[5], s.f_p_value}),
                            vec({.8548193812613, .1917022820206, 16.20412736303, 28.57992034603,
                                 3.880804868308, .0004349360428893})) < 1e-6);
  CHECK(
      max_entrywise_error(summary(glm, X, hard::y, {.covariance = Covariance::hc0}).standard_errors,
                          vec({1.53206398468, .3584849429019})) < 1e-6);
  const double rate = hard::y.sum() / (hard::v / 2).array().exp().sum();
  CHECK(max_relative_error(glm.fit(Matrix(X.col(0)), hard::y).intercept(), std::log(rate)) < 1e-12);
  CHECK_ERROR(InvalidInput, "rescaled the offset", pipeline(Standardize{}, glm).fit(X, hard::y));
  CHECK_ERROR(InvalidInput, "column", Glm{.offset_column = 2}.fit(X, hard::y));
}

TEST_CASE("A Gaussian Glm is ridge, with or without an intercept", "[glm]") {
  const auto [X, y] = make_linear_sample({.row_count = 40, .column_count = GENERATE(4, 90)});
  const double lambda = GENERATE(0.0, 2.5);
  const bool intercept = GENERATE(false, true);
  const LinearModel ridge = Ridge{lambda, intercept}.fit(X, y);
  const GlmModel model = Glm{.lambda = lambda, .intercept = intercept}.fit(X, y);
  CHECK(max_relative_error(model.slopes(), ridge.slopes()) < 1e-10);
  CHECK(max_relative_error(model.degrees_of_freedom(), ridge.degrees_of_freedom()) < 1e-10);
}

TEST_CASE("A row whose fitted mean underflows still contributes to the gradient", "[glm]") {
  const Matrix x = column({0, 1, 2, 200});
  const Vector counts = vec({1e6, 1e3, 1, 1});
  const Vector residuals = counts - Glm{Family::poisson}.fit(x, counts).predict(x);
  CHECK(std::abs(residuals.sum()) + std::abs(residuals.dot(x.col(0))) < 1e-6);

  Matrix X = Random(1).normal(20'000, 1);
  Vector y = ((2 * X + Random(2).normal(20'000, 1)).array() > 0).cast<double>();
  X(0) = -30;
  y[0] = 1;
  const GlmModel probit = Glm{Family::binomial, Link::probit}.fit(X, y);
  const auto deviance = [&](double slope) {
    long double sum = 0;
    for (Index i = 0; i < y.size(); ++i)
      sum -= 2 * std::log(std::erfc((1 - 2 * y[i]) * (probit.intercept() + slope * X(i)) /
                                    std::sqrt(2.0L)) /
                          2);
    return static_cast<double>(sum);
  };
  const double slope = probit.slopes()[0];
  CHECK(max_relative_error(probit.deviance(), deviance(slope)) < 1e-11);
  CHECK(deviance(slope) < std::min(deviance(slope + 1e-5), deviance(slope - 1e-5)));
}

TEST_CASE("Information criteria use a family's own likelihood, also in a pipeline", "[glm]") {
  const Glm poisson{Family::poisson};
  CHECK(max_relative_error(
            information_criteria(pipeline(Standardize{}, poisson), hard::u, hard::y).aic,
            23.60408326546) < 1e-10);
}

TEST_CASE("Unscaled counts do not stall the solver", "[glm][hard]") {
  const GlmModel model =
      Glm{Family::poisson}.fit(1000 * hard::u, vec({1200, 3100, 8000, 22000, 59000, 163000}));
  CHECK(max_entrywise_error(vec({model.intercept(), model.slopes()[0]}),
                            vec({5.9994577158943, 0.00099971522687131})) < 1e-12);
}

TEST_CASE("One step is close to leaving each row out", "[glm][long]") {
  const auto [X, y] = make_linear_sample({.row_count = 200, .column_count = 10});
  const Labels sign = (y.array() > 1).cast<int>();
  const auto compare_with_refits = [&](const auto& estimator, const auto& response,
                                       const auto& loss) {
    return max_relative_error(approximate_leave_one_out(estimator, X, response, loss).error,
                              cross_validate(estimator, X, response, LeaveOneOut{}, loss).error);
  };
  CHECK(compare_with_refits(Glm{.lambda = 3}, y, SquaredError{}) <
        1e-12);  // The step is exact for a quadratic.
  CHECK(compare_with_refits(Glm{Family::poisson}, Vector(y.array().abs().round()), SquaredError{}) <
        0.002);
  CHECK(compare_with_refits(Logistic{}, sign, LogLoss{}) < 0.005);
  CHECK(compare_with_refits(Logistic{1}, Labels(sign + (y.array() > 2).cast<int>().matrix()),
                            LogLoss{}) < 0.005);
  CHECK(compare_with_refits(pipeline(Standardize{}, Lasso{0.05}), y, SquaredError{}) < 0.01);
  CHECK(compare_with_refits(ElasticNet{0.02}, sign, LogLoss{}) < 0.01);
  const std::vector<Lasso> two{{0.3}, {0.01}};
  CHECK(approximate_leave_one_out(two, X, y).errors[1] ==
        approximate_leave_one_out(two[1], X, y).error);
  CHECK_ERROR(FitError, "separated",
              approximate_leave_one_out(Logistic{}, hard::u, labels({0, 0, 0, 1, 1, 1})));
  CHECK_ERROR(
      FitError, "row 5",
      approximate_leave_one_out(Glm{}, join_columns({hard::u, Vector::Unit(6, 5)}), hard::y));
}

TEST_CASE("A saddle point is not returned as a fit", "[glm]") {
  // By symmetry the score is zero at slope 0, where the deviance has a local maximum in the slope.
  const Matrix x = column({-1, 0, 1});
  const Vector y = vec({1, 100, 1});
  const double flat_deviance = -2 * (y.array() / 34).log().sum();
  CHECK(Glm{Family::gamma, Link::identity}.fit(x, y).deviance() < flat_deviance - 1);
}

TEST_CASE("Huge offsets do not loosen the tolerance", "[glm]") {
  const Glm glm{.family = Family::poisson, .offset_column = 1};
  const double slope = Glm{Family::poisson}.fit(hard::u, hard::y).slopes()[0];
  for (const double scale : {30.0, 200.0})
    CHECK(max_relative_error(
              glm.fit(join_columns({hard::u, scale * hard::u}), hard::y).slopes()[0] + scale,
              slope) < 1e-9);
}

}  // namespace glm_test
