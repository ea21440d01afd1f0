#include "support/support.hpp"

namespace quantile_test {

double sum_pinball_loss(const Vector& residuals, double quantile) {
  return (quantile * residuals).cwiseMax((quantile - 1) * residuals).sum();
}

/// Some best line passes through two of the points.
double find_min_loss_by_pairs(const Vector& x, const Vector& y, double quantile) {
  double min_loss = infinity;
  for (Index a = 0; a < x.size(); ++a) {
    for (Index b = 0; b < a; ++b) {
      if (x[a] == x[b]) continue;
      const double slope = (y[b] - y[a]) / (x[b] - x[a]);
      min_loss =
          std::min(min_loss,
                   sum_pinball_loss(add_offset(y - slope * add_offset(x, -x[a]), -y[a]), quantile));
    }
  }
  return min_loss;
}

TEST_CASE("Quantile regression reaches the minimum objective, also with ties and heavy tails",
          "[quantile]") {
  const double quantile = GENERATE(0.001, 0.25, 0.5, 0.9);
  for (Index seed = 0; seed < 40; ++seed) {
    CAPTURE(quantile, seed);
    auto [X, y] = make_linear_sample({.row_count = 5 + seed, .column_count = 1, .seed = seed});
    if (seed % 3 == 1) y.array() /= Random(seed, 1).normal(y.size(), 1).array().square();
    if (seed % 3 == 2) X = X.array().round(), y = y.array().round();
    const QuantileModel model = QuantileRegression{quantile}.fit(X, y);
    CHECK(max_relative_error(model.objective(), find_min_loss_by_pairs(X, y, quantile)) < 1e-10);
    CHECK(max_relative_error(model.objective(), sum_pinball_loss(y - model.predict(X), quantile)) <
          1e-10);
  }
}

TEST_CASE("At the minimum the subgradient conditions hold", "[quantile][long]") {
  const auto [X, y] = make_linear_sample({.row_count = GENERATE(500, 60'000), .column_count = 6});
  const double quantile = GENERATE(0.5, 0.97);
  const Vector residuals = y - QuantileRegression{quantile}.fit(X, y).predict(X);
  const Matrix Z = join_columns({Vector::Ones(X.rows()), X});
  const Labels on_plane = (residuals.array().abs() < 1e-11).cast<int>();
  REQUIRE(on_plane.sum() == 7);
  const Vector signs =
      (quantile - (residuals.array() < 0).cast<double>()) * (1 - on_plane.array()).cast<double>();
  const Matrix basis = take_rows(Z, find_rows(on_plane, 1)).transpose();
  const Vector multipliers =
      LeastSquares{false}.fit(basis, Vector(-Z.transpose() * signs)).slopes();
  CHECK((multipliers.minCoeff() >= quantile - 1 && multipliers.maxCoeff() <= quantile));
}

TEST_CASE("The median ignores how far out an outlier is", "[quantile]") {
  auto [X, y] = make_linear_sample({.row_count = 61});
  y[3] = 100;
  const Vector expected = QuantileRegression{}.fit(X, y).predict(X);
  y[3] = 1e15;
  CHECK(max_relative_error(QuantileRegression{}.fit(X, y).predict(X), expected) < 1e-9);
  const Matrix twice = join_columns({X, X});
  CHECK(max_relative_error(QuantileRegression{}.fit(twice, y).predict(twice), expected) < 1e-9);
}

TEST_CASE("Most of y may tie at the quantile", "[quantile]") {
  const Matrix two{{0, 1}, {1, 0}, {1, 0}, {1, 0}, {1, 1}, {1, 0}, {0, 0}};
  CHECK(max_relative_error(QuantileRegression{}.fit(two, vec({0, 1, 1, 0, 0, 0, 1})).objective(),
                           1) < 1e-12);
  for (Index seed = 0; seed < 100; ++seed) {
    const auto [X, signal] =
        make_linear_sample({.row_count = 7 + seed, .column_count = 8, .seed = seed});
    const Matrix dummies = (X.array() > 0).cast<double>();
    const Vector y = (signal.array() - 1).round().max(0);
    CHECK(QuantileRegression{}.fit(dummies, y).objective() <= y.sum() / 2 + 1e-10);
  }
}

TEST_CASE("Quantile regression on degenerate data", "[quantile]") {
  CHECK(max_relative_error(QuantileRegression{0.7}.fit(Vector::Ones(6), hard::y).intercept(), 5) <
        1e-12);
  CHECK(QuantileRegression{}.fit(hard::u, Vector::Constant(6, 0.1)).intercept() == 0.1);
  const auto [X, y] = make_linear_sample({.row_count = 5, .column_count = 20});
  CHECK(max_relative_error(QuantileRegression{}.fit(X, y).predict(X), y) < 1e-10);
  CHECK_ERROR(InvalidInput, "above 0 and below 1", QuantileRegression{1}.fit(X, y));
}

}  // namespace quantile_test
