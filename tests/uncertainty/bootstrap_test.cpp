#include "support/support.hpp"

namespace bootstrap_test {

double mean_of(const Vector& x) { return x.mean(); }

TEST_CASE("The bootstrap of a mean matches its closed forms", "[uncertainty]") {
  const Index n = GENERATE(30, 3000);
  const Vector x = Random(1).normal(n, 1).array().exp();
  const Bootstrap result = bootstrap(mean_of, x, {.replicates = 1999});
  const Eigen::ArrayXd u = x.array() - x.mean();
  CHECK(max_relative_error(result.standard_errors[0],
                           std::sqrt(u.square().sum()) / static_cast<double>(n)) < 0.05);
  CHECK(std::abs(result.bias[0]) < 0.08 * result.standard_errors[0]);
  // 3,000 rows are left out in 500 sets, whose skewness has standard error sqrt(6 / 500).
  CHECK(std::abs(result.acceleration[0] - u.cube().sum() / 6 / std::pow(u.square().sum(), 1.5)) <
        (n == 30 ? 1e-12 : 2 * std::sqrt(6 / 500.0) / 6));

  Vector sorted = result.replicates;
  std::sort(sorted.begin(), sorted.end());
  CHECK(max_entrywise_error(vec({result.percentile().lower, result.percentile().upper}),
                            vec({sorted[49], sorted[1949]})) < 1e-13);
  // Efron and Tibshirani's eq. 14.10, read backwards from each end's rank among the replicates.
  const auto z_at = [&](double value) {
    return detail::normal_quantile(static_cast<double>((sorted.array() < value).count()) / 1999);
  };
  const double z0 = z_at(x.mean());
  for (const auto& [end, z] :
       {std::pair{result.bca(0.8).lower, -1.28155}, std::pair{result.bca(0.8).upper, 1.28155}}) {
    const double w = z_at(end) - z0;
    CHECK(std::abs(w / (1 + result.acceleration[0] * w) - z0 - z) < 0.01);
  }
  CHECK(result.bca().upper > result.percentile().upper);
}

TEST_CASE("The bootstrap takes pairs, groups and row numbers", "[uncertainty]") {
  const auto [X, y] = make_linear_sample();
  const auto slopes = [](const Matrix& A, const Vector& b) { return Ridge{}.fit(A, b).slopes(); };
  const auto by_rows = [&](const std::vector<Index>& rows) {
    return slopes(take_rows(X, rows), y(rows));
  };
  const BootstrapOptions few{.replicates = 50};
  const Bootstrap result = bootstrap(slopes, X, y, few);
  CHECK((result.estimates == slopes(X, y) &&
         result.replicates == bootstrap(by_rows, 60, few).replicates));
  CHECK(is_thread_count_invariant(
      [&](const Run& run) { return bootstrap(slopes, X, y, few, run).replicates; }));
  const Labels groups = Labels::LinSpaced(60, 0, 59).replicate(3, 1);
  CHECK(
      max_relative_error(bootstrap(mean_of, Vector(y.replicate(3, 1)), {50, 0, groups}).replicates,
                         bootstrap(mean_of, y, few).replicates) < 1e-14);
  CHECK(bootstrap(mean_of, Vector::Ones(9).eval()).bca().upper == 1);

  CHECK_ERROR(InvalidInput, "level 0.99 needs at least 199 replicates, got 50",
              result.percentile(0.99));
  CHECK_ERROR(InvalidInput, "no entry 4 among 4", result.bca(0.9, 4));
  const auto distinct = [](const std::vector<Index>& rows) {
    return std::adjacent_find(rows.begin(), rows.end()) == rows.end() ? 0.0 : not_a_number;
  };
  CHECK_ERROR(FitError, "bootstrap, replicate 0: the statistic is not finite",
              bootstrap(distinct, 60));
  const auto repeats = [](std::vector<Index> rows) {
    return static_cast<double>(rows.end() - std::unique(rows.begin(), rows.end()));
  };
  CHECK_ERROR(FitError, "beyond all 2000 replicates", bootstrap(repeats, 60).bca());
  CHECK(format_text(bootstrap(repeats, 60)).find("too few replicates") != std::string::npos);
}

TEST_CASE("Out-of-bag and .632+ error", "[uncertainty]") {
  const auto [X, y] = make_linear_sample({.row_count = 30});
  const BootstrapError result = bootstrap_error(Ridge{}, X, y, {.replicates = 40});
  Vector sums = Vector::Zero(30);
  Vector counts = sums;
  for (Index b = 0; b < 40; ++b) {
    Random random(0, detail::first_tool_stream + b);
    std::vector<Index> rows(30);
    for (Index& row : rows) row = random.below(30);
    Vector left_out = Vector::Ones(30);
    left_out(rows).setZero();
    sums += left_out.cwiseProduct(
        (Ridge{}.fit(take_rows(X, rows), Vector(y(rows))).predict(X) - y).cwiseAbs2());
    counts += left_out;
  }
  const Vector fitted = Ridge{}.fit(X, y).predict(X);
  const double training = mean_squared_error(y, fitted);
  const double out_of_bag = sums.cwiseQuotient(counts).mean();
  const double gamma =
      y.squaredNorm() / 30 - 2 * y.mean() * fitted.mean() + fitted.squaredNorm() / 30;
  const double w = 0.632 / (1 - 0.368 * (out_of_bag - training) / (gamma - training));
  CHECK(max_entrywise_error(vec({result.out_of_bag, result.no_information, result.error_632_plus}),
                            vec({out_of_bag, gamma, (1 - w) * training + w * out_of_bag})) < 1e-12);
  CHECK(is_thread_count_invariant([&](const Run& run) {
    return vec({bootstrap_error(UserLine{}, X, y, {}, run).error_632_plus});
  }));

  // ESL, section 7.11: 1-NN on labels that are pure noise. The .632 estimate is fooled, and .632+
  // is not.
  const auto noise = bootstrap_error(KnnClassifier{1}, Random(1).normal(3000, 2),
                                     Labels(assign_folds(3000, 2)), {.replicates = 20});
  CHECK(max_relative_error(vec({noise.error_632, noise.no_information, noise.error_632_plus}),
                           vec({0.316, 0.5, 0.5})) < 0.05);
}

}  // namespace bootstrap_test
