#include "support/support.hpp"

namespace glm_range_test {

TEST_CASE("A Glm refuses responses and links that are invalid for its family", "[glm]") {
  CHECK_ERROR(InvalidInput, "got -1 at row 1", Glm{Family::poisson}.fit(hard::u, hard::v));
  CHECK_ERROR(InvalidInput, "from 0 to 1", Glm{Family::binomial}.fit(hard::u, hard::y));
  CHECK_ERROR(InvalidInput, "> 0 for the gamma",
              Glm{Family::gamma}.fit(hard::u, Vector(hard::v.cwiseAbs())));
  CHECK_ERROR(InvalidInput, "need the binomial",
              Glm{Family::poisson, Link::probit}.fit(hard::u, hard::y));
  CHECK_ERROR(InvalidInput, "lambda", Logistic{-1}.fit(hard::u, labels({0, 1, 0, 1, 1, 1})));
  CHECK_ERROR(FitError, "no coefficients put every fitted mean inside",
              Glm{.family = Family::poisson, .link = Link::identity, .intercept = false}.fit(
                  hard::v, hard::y));
}

TEST_CASE("A maximum on the boundary of the range is found", "[glm]") {
  const Vector x = Vector::LinSpaced(10, 0, 9);
  const Vector y = (x.array() > 6).cast<double>();
  const Glm log_binomial{Family::binomial, Link::log};
  const GlmModel model = log_binomial.fit(x, y);
  CHECK(max_entrywise_error(vec({model.slopes()[0], model.deviance()}), vec({0.481437, 4.184525})) <
        2e-6);  // R
  CHECK(max_relative_error(model.predict(x)[9], 1) < 1e-9);
  CHECK_ERROR(FitError, "at a bound", approximate_leave_one_out(log_binomial, x, y));

  // Through the origin, the row at 0 has the mean 0 whatever the slope.
  const Glm proportional{.family = Family::poisson, .link = Link::identity, .intercept = false};
  CHECK(max_relative_error(summary(proportional, x, y).standard_errors[0], std::sqrt(3.0) / 45) <
        1e-10);
}

TEST_CASE("The default gamma link is log", "[glm]") {
  const Vector x = Vector::LinSpaced(20, 1, 20);
  const Vector y = (x / 4).array().exp();
  CHECK(max_relative_error(Glm{Family::gamma}.fit(x, y).predict(column({21}))[0], std::exp(5.25)) <
        1e-10);
  const Glm inverse{Family::gamma, Link::canonical};
  CHECK_ERROR(FitError, "row 1 has the linear predictor",
              inverse.fit(x, y).predict(column({3, 21})));
  CHECK_ERROR(FitError, "use Link::log", summary(inverse, x, y).confidence_band(column({21})));
}

TEST_CASE("No prediction or band leaves the range of the family", "[glm]") {
  const Vector y = hard::y / 8;
  for (const Family family : {Family::binomial, Family::poisson, Family::gamma}) {
    for (const Link link : {Link::identity, Link::log, Link::inverse, Link::sqrt}) {
      const GlmModel model = Glm{family, link}.fit(hard::u, y);
      const Summary s = summary(Glm{family, link}, hard::u, y);
      for (const double x : {-50.0, -1.0, 0.5, 7.0, 9.0, 50.0}) {
        CAPTURE(family, link, x);
        const Matrix row = column({x});
        const bool has_no_mean = model.linear_predictor(row)[0] <= 0 &&
                                 ((family == Family::gamma && link == Link::identity) ||
                                  (family != Family::binomial && link == Link::inverse));
        if (has_no_mean) {
          CHECK_ERROR(FitError, "no positive mean", model.predict(row));
          continue;
        }
        const Band band = s.confidence_band(row);
        CHECK(max_relative_error(band.fit, model.predict(row)) < 1e-7);
        CHECK((band.lower[0] <= band.fit[0] && band.fit[0] <= band.upper[0]));
        CHECK((family == Family::gamma ? band.lower[0] > 0 : band.lower[0] >= 0));
        CHECK((family != Family::binomial || band.upper[0] <= 1));
      }
    }
  }
}

}  // namespace glm_range_test
