#include "support/support.hpp"

namespace local_test {

Sample<Vector> make_curved_sample(Index n, Index p) {
  Random random(1);
  const Matrix X = random.normal(n, p);
  return {X, X.rowwise().sum().array().sin().matrix() + 0.3 * random.normal(n, 1)};
}

/// Loess by its definition, with a weighted least squares fit for each query.
Vector fit_reference_loess(const Loess& loess, const Matrix& X, const Vector& y,
                           const Matrix& queries, const Vector& robustness_weights) {
  Vector result(queries.rows());
  for (Index q = 0; q < queries.rows(); ++q) {
    const Vector distances = (X.rowwise() - queries.row(q)).rowwise().norm();
    Vector sorted = distances;
    std::sort(sorted.begin(), sorted.end());
    const double h = sorted[static_cast<Index>(
                                std::min(loess.span, 1.0) * static_cast<double>(y.size()) + 1e-9) -
                            1] *
                     std::sqrt(std::max(loess.span, 1.0));
    const Vector w =
        (1 - (distances / h).array().cube()).max(0).cube() * robustness_weights.array();
    const auto local = pipeline(
        Polynomial{.degree = std::max<Index>(loess.degree, 1), .interactions = true}, Ridge{0});
    result[q] = loess.degree == 0 ? w.dot(y) / w.sum()
                                  : local.fit(X, y, w).predict(Matrix(queries.row(q)))[0];
  }
  return result;
}

TEST_CASE("Loess equals weighted least squares at each query", "[loess]") {
  const auto [X, y] = make_curved_sample(1000, GENERATE(1, 2, 3));
  const Loess loess{
      .span = GENERATE(0.03, 0.4, 1.5), .degree = GENERATE(0, 1, 2), .normalize = false};
  CAPTURE(X.cols(), loess.span, loess.degree);
  const Matrix queries = 1.5 * X.topRows(12);
  CHECK(max_relative_error(loess.fit(X, y).predict(queries),
                           fit_reference_loess(loess, X, y, queries, Vector::Ones(1000))) < 1e-8);
}

TEST_CASE("Robust loess reweighs by the bisquare, and so ignores outliers", "[loess]") {
  auto [x, y] = make_curved_sample(61, 1);
  x = (8 * x).array().round() / 8;
  y[5] = 30;
  const Loess loess{.span = 0.6, .degree = 1, .robustness_iterations = 3};
  Vector robustness_weights = Vector::Ones(61);
  for (int round = 0; round < 3; ++round) {
    const Vector residuals =
        (y - fit_reference_loess(loess, x, y, x, robustness_weights)).cwiseAbs();
    Vector sorted = residuals;
    std::sort(sorted.begin(), sorted.end());
    robustness_weights = (1 - (residuals / (6 * sorted[30])).array().square()).max(0).square();
  }
  CHECK(robustness_weights[5] == 0);
  CHECK(max_relative_error(loess.fit(x, y).predict(x),
                           fit_reference_loess(loess, x, y, x, robustness_weights)) < 1e-10);
}

TEST_CASE("An interpolated surface stays close to the direct one", "[loess][long]") {
  const auto [X, y] = make_curved_sample(6000, GENERATE(1, 2));
  const double span = GENERATE(0.1, 0.75);
  const LoessModel blended = Loess{span}.fit(X, y);
  REQUIRE(blended.is_interpolated());
  const Matrix queries = X.topRows(300);
  const Vector direct = Loess{.span = span, .surface = Surface::direct}.fit(X, y).predict(queries);
  CAPTURE(X.cols(), span);
  CHECK(std::sqrt(mean_squared_error(direct, blended.predict(queries))) < 0.03);
  const Vector quadratic = X.rowwise().sum().array().square();
  CHECK(max_relative_error(Loess{span}.fit(X, quadratic).predict(queries), quadratic.head(300)) <
        1e-10);
  CHECK(is_thread_count_invariant([&](const Run& run) -> Matrix {
    const detail::ThreadScope scope(run.threads);
    return Loess{span}.fit(X, y).predict(X);
  }));
}

TEST_CASE("On skewed or tied columns an interpolated surface fits as well as the direct one",
          "[loess][long]") {
  auto [X, y] = make_curved_sample(5001, GENERATE(1, 2, 3));
  const std::array<Matrix, 3> class_labels{
      (2 * X).array().exp(), X.cwiseQuotient(Random(2).normal(5001, X.cols())), X.cwiseMax(0.5)};
  X = class_labels[GENERATE(0, 1, 2)];
  const Matrix subset = X.topRows(1000);
  const auto error = [&](Surface surface) {
    return mean_squared_error(Vector(y.head(1000)),
                              Loess{.surface = surface}.fit(X, y).predict(subset));
  };
  CHECK(error(Surface::interpolated) < 1.05 * error(Surface::direct));
}

TEST_CASE("Where ties leave loess too few values, it fits what they allow", "[loess]") {
  const Vector x = vec({0, 0, 0, 0, 0, 1, 1, 1, 1, 1});
  const Vector y = Vector::LinSpaced(10, 1, 10);
  CHECK(max_relative_error(Loess{0.5}.fit(x, y).predict(vec({0, 0.2, 0.5, 1})),
                           vec({3, 3, 5.5, 8})) < 1e-14);
  CHECK(max_relative_error(Loess{2}.fit(x, y).predict(vec({0, 1})), vec({3, 8})) < 1e-13);
  CHECK_ERROR(InvalidInput, "span = 0.3 selects 3 rows", Loess{0.3}.fit(x, y));
  CHECK_ERROR(InvalidInput, "degree must be", Loess{0.5, 3}.fit(x, y));
  CHECK_ERROR(InvalidInput, "at most 6 columns", Loess{}.fit(Matrix::Ones(10, 7), y));
}

TEST_CASE("The kernel smoother is the weighted mean", "[kernel]") {
  auto [X, y] = make_curved_sample(200, GENERATE(1, 3));
  if (GENERATE(false, true)) X = X.array().round();
  const Matrix queries = 0.7 * X.topRows(20);
  using enum Kernel;
  for (const Kernel kernel : {gaussian, epanechnikov, tricube, triangular, uniform}) {
    Vector expected(20);
    for (Index q = 0; q < 20; ++q) {
      const Eigen::ArrayXd u = (X.rowwise() - queries.row(q)).rowwise().norm() / 1.45;
      const Eigen::ArrayXd all[] = {(-u.square() / 2).exp(), 1 - u.square(), (1 - u.cube()).cube(),
                                    1 - u, (u <= 1).cast<double>()};
      const Vector w = all[static_cast<int>(kernel)].max(0);
      expected[q] = w.dot(y) / w.sum();
    }
    CHECK(max_relative_error(KernelSmoother{1.45, kernel}.fit(X, y).predict(queries), expected) <
          1e-12);
    CHECK(measure_shortcut_error(
              weighted(KernelSmoother{0.2, kernel}, Vector::LinSpaced(200, 1, 3)), X, y, 200) <
          1e-10);
  }
}

TEST_CASE("Far from every row, a kernel smoother gives the nearest", "[kernel]") {
  const KernelModel model =
      KernelSmoother{0.01, GENERATE(Kernel::gaussian, Kernel::tricube)}.fit(hard::u, hard::y);
  CHECK(max_relative_error(model.predict(vec({-1e6, 2.4, 2.5, 1e6})), vec({1, 3, 2.5, 7})) < 1e-9);
  CHECK_ERROR(InvalidInput, "bandwidth must be", KernelSmoother{0}.fit(hard::u, hard::y));
}

}  // namespace local_test
