#include "support/support.hpp"

namespace population_test {

double normal_tail(double z) { return std::erfc(z / std::sqrt(2)) / 2; }

TEST_CASE("The Bayes error of two Gaussians is the normal tail", "[simulate][long]") {
  const MixturePopulation population{
      .centres = Matrix{{0, 0}, {3, 4}}, .labels = labels({7, -2}), .sd = 2};
  const Simulation draws{.test_size = 200'000};
  const PredictionError best = prediction_error(bayes_classifier(population), population, draws);
  CHECK(std::abs(best.error - normal_tail(1.25)) < 4 * best.standard_error);
  CHECK((best.reducible == 0 && best.error == bayes_error(population, draws) &&
         best.standard_error < 4e-4));

  // Mistaking class -2 costs 5, which moves the cut by log(5) / 2.5 standard deviations.
  const LossMatrix loss{Matrix{{0, 5}, {1, 0}}, labels({-2, 7})};
  const double shift = std::log(5) / 2.5;
  const double risk = (5 * normal_tail(1.25 + shift) + normal_tail(1.25 - shift)) / 2;
  CHECK(std::abs(bayes_error(population, loss, draws) - risk) < 3e-3);
  const PredictionError zero_one_rule =
      prediction_error(bayes_classifier(population), population, loss, draws);
  CHECK(std::abs(zero_one_rule.error - 3 * normal_tail(1.25)) < 4 * zero_one_rule.standard_error);
  CHECK(prediction_error(bayes_classifier(population, loss), population, loss, draws).reducible ==
        0);
}

TEST_CASE("A mixture's samples and probabilities agree with QDA on them", "[simulate]") {
  const MixturePopulation population{
      .centres = Matrix{{0, 1}, {1, 0}},
      .labels = labels({0, 1}),
      .weights = vec({3, 1}),
      .covariances = {Matrix{{2, 1}, {1, 1}}, Matrix{{0.5, -0.2}, {-0.2, 3}}}};
  Random random(1);
  const auto [X, y] = population.sample(200'000, random);
  const Matrix first = take_rows(X, find_rows(y, 0)).rowwise() - population.centres.row(0);
  CHECK(max_relative_error(first.transpose() * first / 150'000, population.covariances[0]) < 0.02);
  CHECK(max_relative_error(Qda{}.fit(X, y).probabilities(X.topRows(100)),
                           population.probabilities(X.topRows(100))) < 0.02);

  const auto with = [&](const auto& change) {
    MixturePopulation changed = population;
    change(changed);
    return changed.sample(1, random);
  };
  CHECK_ERROR(InvalidInput, "3 labels for 2 centres",
              with([](auto& p) { p.labels = labels({0, 1, 1}); }));
  CHECK_ERROR(InvalidInput, "sd must be", with([](auto& p) { p.sd = 0; }));
  CHECK_ERROR(InvalidInput, "each weight", with([](auto& p) { p.weights[0] = -1; }));
  CHECK_ERROR(InvalidInput, "covariance 1 must be",
              with([](auto& p) { p.covariances[1] = Matrix{{1, 2}, {2, 1}}; }));
}

TEST_CASE("A model's squared error splits into reducible and irreducible parts", "[simulate]") {
  const RegressionPopulation population{
      .inputs = [](Index n, Random& random) { return random.uniform(n, 1); },
      .f = [](const Matrix& X) -> Vector { return X.cwiseAbs2(); },
      .noise_sd = 0.5};
  const LinearModel identity = LeastSquares{}.fit(hard::u, hard::u);
  const PredictionError result = prediction_error(identity, population, {.test_size = 100'000});
  CHECK(result.irreducible == 0.25);
  // The integral of (x - x^2)^2.
  CHECK(std::abs(result.reducible - 1.0 / 30) < 4 * result.standard_error);
  Random random(1);
  const auto [X, y] = population.sample(100'000, random);
  CHECK(max_relative_error(mean_squared_error(y, identity.predict(X)), result.error) < 0.02);
}

struct UserPopulation {
  Index extra = 0;
  [[nodiscard]] static std::pair<Matrix, Vector> sample(Index n, Random& random) {
    return {random.normal(n, 1), Vector::Zero(n)};
  }
  [[nodiscard]] Vector mean(const Matrix& X) const { return Vector::Zero(X.rows() + extra); }
  [[nodiscard]] static Vector noise_variance(const Matrix& X) { return Vector::Zero(X.rows()); }
};

TEST_CASE("A user's population may give a pair, and its sizes are checked", "[simulate]") {
  const LinearModel identity = LeastSquares{}.fit(hard::u, hard::u);
  CHECK(max_relative_error(
            prediction_error(identity, UserPopulation{}, {.test_size = 100'000}).error, 1) < 0.02);
  CHECK_ERROR(FitError, "mean gave 11 rows for 10",
              prediction_error(identity, UserPopulation{1}, {.test_size = 10}));
}

TEST_CASE("The mixture of ESL chapter 2", "[simulate][data]") {
  const Table means = read_dataset("mixture_means");
  const Table lattice = read_dataset("mixture_grid");
  const Table sample = read_dataset("mixture");
  const MixturePopulation population{means.matrix({"x1", "x2"}), means.labels("class"),
                                     std::sqrt(0.2)};
  const Matrix points = lattice.matrix({"x1", "x2"});
  const Vector truth = lattice.vector("prob");
  const Matrix X = sample.matrix({"x1", "x2"});
  const Labels y = sample.labels("y");
  CHECK(max_relative_error(population.probabilities(points).col(1), truth) < 1e-13);
  CHECK(std::abs(bayes_error(population) - 0.20762) < 5e-4);
  CHECK(max_entrywise_error(get_coefficients(LeastSquares{}.fit(X, y.cast<double>())),
                            vec({0.3290614022, -0.02263599938, 0.2495983413})) < 1e-9);
  const auto check = [&](const auto& estimator, Index training, double test) {
    const auto model = estimator.fit(X, y);
    CHECK(count_mismatches(y, model.predict(X)) == training);
    const Vector wrong = (model.predict(points).template cast<double>() - truth).cwiseAbs();
    CHECK(max_relative_error(lattice.vector("marginal").dot(wrong), test) < 1e-9);
  };
  check(IndicatorRegression{}, 54, 0.2862879185);
  check(KnnClassifier{15}, 31, 0.2505966686);
  check(KnnClassifier{7}, 29, 0.2245034993);
  check(KnnClassifier{1}, 0, 0.2955180736);
  check(bayes_classifier(population), 30, 0.2101192033);
}

}  // namespace population_test
