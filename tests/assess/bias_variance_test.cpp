#include <atomic>

#include <Eigen/LU>

#include "support/support.hpp"

namespace bias_variance_test {

/// The same 30 inputs in every sample, so that a linear smoother S has the closed forms
/// bias = S f - f and variance = sigma^2 |S_i|^2 (ESL, 2nd ed., eq. 7.10 and 7.11).
const Matrix design = Random(5).uniform(30, 2);

Vector wave(const Matrix& X) { return (4 * X.col(0)).array().sin() + X.col(1).array(); }

const RegressionPopulation fixed_design{
    .inputs = [](Index, Random&) { return design; }, .f = wave, .noise_sd = 0.5};

void check_closed_form(const BiasVariance& result, const Matrix& smoother) {
  const double bias_squared = (smoother * wave(design) - result.points.truth).cwiseAbs2().mean();
  const double variance = 0.25 * smoother.rowwise().squaredNorm().mean();
  CHECK(std::abs(result.bias_squared - bias_squared) < 4 * result.standard_errors.bias_squared);
  CHECK(std::abs(result.variance - variance) < 4 * result.standard_errors.variance);
  CHECK(std::abs(result.error - bias_squared - variance - 0.25) < 4 * result.standard_errors.error);
  CHECK(result.standard_errors.error < 0.01 * result.error);
  CHECK(max_entrywise_error(result.points.variance, 0.25 * smoother.rowwise().squaredNorm()) <
        0.15);
  CHECK(max_relative_error(result.points.mean_prediction, smoother * wave(design)) < 0.03);
  CHECK((result.noise == 0.25 &&
         max_relative_error(result.reducible, result.bias_squared + result.variance) < 1e-14));
}

TEST_CASE("Bias and variance meet the closed forms for least squares and k-NN", "[assess][long]") {
  const Matrix points = Random(6).uniform(25, 2);
  const BiasVarianceOptions options{
      .sample_size = 30, .replicates = 2000, .seed = 1, .test_inputs = points};
  const Matrix A = join_columns({Vector::Ones(30), design});
  const Eigen::Matrix3d inverse = Eigen::Matrix3d(A.transpose() * A).inverse();
  check_closed_form(bias_variance(LeastSquares{}, fixed_design, options),
                    join_columns({Vector::Ones(25), points}) * Matrix(inverse) * A.transpose());

  const auto candidates = grid({1, 4, 15}, [](int k) { return KnnRegressor{.k = k}; });
  const std::vector<BiasVariance> curve = bias_variance(candidates, fixed_design, options);
  for (std::size_t c = 0; c < candidates.size(); ++c) {
    Matrix smoother(25, 30);
    for (Index q = 0; q < 25; ++q) {
      const Eigen::ArrayXd distances = (design.rowwise() - points.row(q)).rowwise().norm();
      for (Index i = 0; i < 30; ++i) {
        smoother(q, i) = (distances < distances[i]).count() < candidates[c].k
                             ? 1.0 / double(candidates[c].k)
                             : 0;
      }
    }
    check_closed_form(curve[c], smoother);
    CHECK(bias_variance(candidates[c], fixed_design, options).variance == curve[c].variance);
  }
}

const RegressionPopulation gaussian{
    .inputs = [](Index n, Random& random) { return random.normal(n, 3); },
    .f = [](const Matrix& X) -> Vector { return X.rowwise().sum(); }};

TEST_CASE("Estimates are unbiased, and standard errors match their spread over seeds", "[assess]") {
  // With Gaussian inputs, least squares has variance 1/n + p (1 + 1/n) / (n - p - 2), and no bias.
  constexpr int seeds = 200;
  Matrix results(seeds, 3);
  for (int seed = 0; seed < seeds; ++seed) {
    const auto result =
        bias_variance(LeastSquares{}, gaussian,
                      {.sample_size = 25, .replicates = 20, .test_size = 50, .seed = seed});
    results.row(seed) << result.bias_squared, result.variance, result.standard_errors.variance;
  }
  const detail::RunningMoments bias = detail::compute_running_moments(results.col(0));
  const detail::RunningMoments variance = detail::compute_running_moments(results.col(1));
  CHECK(std::abs(bias.mean()) < 4 * bias.standard_error());
  CHECK(std::abs(variance.mean() - (0.04 + 3 * 1.04 / 20)) < 4 * variance.standard_error());
  CHECK(max_relative_error(results.col(2).norm() / std::sqrt(seeds),
                           variance.standard_error() * std::sqrt(seeds)) < 0.2);
}

/// Predicts 1e9 + 1, 1e9 + 2, and so on, from one fit to the next.
struct Counting {
  std::atomic<int>* fits;
  [[nodiscard]] LinearModel fit(const Matrix& X, const Vector& y) const {
    return LeastSquares{}.fit(X, Vector::Constant(y.size(), 1e9 + ++*fits).eval());
  }
};

TEST_CASE("A large offset does not cancel the variance", "[assess]") {
  RegressionPopulation far = gaussian;
  far.f = [](const Matrix& X) -> Vector { return Vector::Constant(X.rows(), 1e9 + 1.5); };
  far.noise_sd = 0;
  std::atomic<int> fits = 0;
  const BiasVariance result =
      bias_variance(Counting{&fits}, far, {.replicates = 3, .test_size = 2});
  CHECK(max_relative_error(vec({result.variance, result.bias_squared, result.error}),
                           vec({1, -1.0 / 12, 11.0 / 12})) < 1e-15);
}

TEST_CASE("bias_variance is repeatable and checks its options", "[assess]") {
  const auto run = [](const BiasVarianceOptions& options, Index threads = 0) {
    return bias_variance(KnnRegressor{}, gaussian, options, {.threads = threads});
  };
  CHECK(run({.replicates = 50}, 1).points.variance == run({.replicates = 50}, 7).points.variance);
  CHECK_ERROR(InvalidInput, "replicates must be >= 2", run({.replicates = 1}));
  CHECK_ERROR(InvalidInput, "test_size must be >= 1", run({.test_size = 0}));
  CHECK_ERROR(InvalidInput, "replicate 0: KnnRegressor::fit: k must be at most",
              run({.sample_size = 3}));
  CHECK_ERROR(InvalidInput, "inputs is not set",
              bias_variance(KnnRegressor{}, RegressionPopulation{}));
}

/// Predicts the mean of y.
struct Mean {
  double value = 0;
  [[nodiscard]] static Mean fit(const Matrix& /*X*/, const Vector& y) { return {y.mean()}; }
  [[nodiscard]] Vector predict(const Matrix& X) const { return Vector::Constant(X.rows(), value); }
};

TEST_CASE("Cross-validating a mean has the bias and variance of its closed form",
          "[bias_variance]") {
  // The mean of m standard normal rows has the expected error 1 + 1 / m. Leave-one-out is n / (n -
  // 1) times the sample variance, whose own variance is 2 / (n - 1).
  const RegressionPopulation noise{
      .inputs = [](Index n, Random& random) { return random.uniform(n, 1); },
      .f = [](const Matrix& X) -> Vector { return Vector::Zero(X.rows()); }};
  const BiasVarianceOptions options{.sample_size = 6, .replicates = 6000, .test_size = 2};
  const ValidationAccuracy halves = validation_accuracy(Mean{}, noise, KFold{2}, options);
  const ValidationAccuracy left_out = validation_accuracy(Mean{}, noise, LeaveOneOut{}, options);
  CHECK(halves.true_errors == left_out.true_errors);
  CHECK(max_relative_error(halves.true_error, 1 + 1.0 / 6) < 0.01);
  CHECK(std::abs(halves.bias - (1.0 / 3 - 1.0 / 6)) < 3 * halves.bias_standard_error);
  CHECK(std::abs(left_out.bias - (1.0 / 5 - 1.0 / 6)) < 3 * left_out.bias_standard_error);
  const double variance = 1.2 * 1.2 * 2 / 5;
  CHECK(max_relative_error(left_out.variance, variance) < 0.08);
  // The true error, 1 + mean^2, is independent of that, and has the variance 2 / n^2.
  CHECK(max_relative_error(left_out.bias_standard_error, std::sqrt((variance + 2.0 / 36) / 6000)) <
        0.05);
  CHECK(max_relative_error(left_out.root_mean_squared_error,
                           (left_out.estimates - left_out.true_errors).norm() / std::sqrt(6000)) <
        1e-12);
  CHECK(is_thread_count_invariant([&](const Run& run) -> Matrix {
    const auto result =
        validation_accuracy(Mean{}, noise, KFold{2}, {.sample_size = 6, .replicates = 20}, run);
    return join_columns({result.estimates, result.true_errors});
  }));
  CHECK_ERROR(InvalidInput, "folds must be at most",
              validation_accuracy(Mean{}, noise, KFold{7}, options));

  const MixturePopulation classes{.centres = column({0, 2}), .labels = labels({3, 8})};
  const ValidationAccuracy rate =
      validation_accuracy(KnnClassifier{3}, classes, LeaveOneOut{},
                          {.sample_size = 40, .replicates = 100, .test_size = 300});
  CHECK(max_relative_error(rate.true_error,
                           bias_variance(KnnClassifier{3}, classes,
                                         {.sample_size = 40, .replicates = 100, .test_size = 300})
                               .error) < 1e-12);
  CHECK(std::abs(rate.bias) < 3 * rate.bias_standard_error);
}

TEST_CASE("Bias and variance of 0-1 loss", "[assess][long]") {
  // With no signal and P(1) = 0.7, 1-NN says 1 with probability 0.7 everywhere.
  const MixturePopulation coin{
      .centres = Matrix::Zero(2, 1), .labels = labels({4, 9}), .weights = vec({0.3, 0.7})};
  const BiasVarianceOptions options{.sample_size = 51, .replicates = 600, .test_size = 50};
  const auto curve = bias_variance(std::vector<KnnClassifier>{{1}, {51}}, coin, options);
  CHECK(max_relative_error(vec({curve[0].noise, curve[0].bias, curve[0].bias_effect}),
                           vec({0.3, 0, 0})) < 1e-12);
  CHECK(max_relative_error(vec({curve[0].variance, curve[0].error, curve[0].variance_effect}),
                           vec({0.3, 0.42, 0.12})) < 0.03);
  CHECK(std::abs(curve[0].error - 0.42) < 3 * curve[0].standard_error);
  CHECK(curve[1].variance < 0.01);
  const LossMatrix always_four{Matrix{{0, 1}, {0, 1}}, labels({4, 9})};
  const ClassBiasVariance stubborn =
      bias_variance(bayes_classifier(coin, always_four), coin, {.replicates = 3});
  CHECK(max_relative_error(
            vec({stubborn.bias, stubborn.bias_effect, stubborn.variance, stubborn.error}),
            vec({1, 0.4, 0, 0.7})) < 1e-12);
}

TEST_CASE("Resampling recovers the variance without the truth", "[assess]") {
  // With no signal and unit noise, k-NN has variance 1 / k and no bias.
  const Matrix X = Random(1).normal(3000, 2);
  const Vector y = Random(2).normal(3000, 1);
  const double noise = (y.array() - y.mean()).square().mean();
  const auto curve =
      resampled_bias_variance(std::vector<KnnRegressor>{{1}, {4}}, X, y, {.replicates = 10});
  CHECK(max_entrywise_error(vec({curve[0].variance, curve[1].variance, curve[1].bias_and_noise}),
                            noise * vec({1, 0.25, 1})) < 0.06);
  CHECK(curve[0].sample_size == 1200);
  CHECK(format_text(curve).find("cannot be told apart") != std::string::npos);
  const auto votes = resampled_bias_variance(KnnClassifier{1}, X, Labels(assign_folds(3000, 2)),
                                             {.replicates = 10});
  CHECK(max_entrywise_error(vec({votes.variance, votes.error}), vec({0.25, 0.5})) < 0.06);
  CHECK(is_thread_count_invariant([&](const Run& run) {
    return vec({resampled_bias_variance(UserLine{}, X, y, {.replicates = 9}, run).variance});
  }));
}

}  // namespace bias_variance_test
