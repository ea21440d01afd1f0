#include <fstream>

#include "support/support.hpp"

// Compares with the values that tests/reference/linear.R recorded, on the same data by formula.

namespace linear_reference_test {

Vector read_reference(const std::string& key) {
  std::ifstream file(STATLEARN_SOURCE_DIR "/tests/reference/linear.txt");
  std::string line;
  while (std::getline(file, line) && !line.starts_with(key + ' ')) line.clear();
  REQUIRE(!line.empty());
  std::istringstream fields(line.substr(key.size()));
  std::vector<double> values;
  for (double value = 0; fields >> value;) values.push_back(value);
  return Eigen::Map<const Vector>(values.data(), std::ssize(values));
}

Vector make_uniform(Index n, Index stream) {
  Vector values(n);
  for (Index i = 1; i <= n; ++i)
    values[i - 1] =
        (static_cast<double>((7919 * stream * stream * i * i + 31 * stream * i) % 10007) + 0.5) /
        10007;
  return values;
}

Matrix make_columns(Index n, Index p) {
  Matrix X(n, p);
  for (Index j = 0; j < p; ++j) X.col(j) = add_offset(2 * make_uniform(n, j + 1), -1);
  return X;
}

/// The remainders of 1..n.
Labels make_remainders(Index n, int divisor) {
  Labels remainders(n);
  for (int i = 0; i < n; ++i) remainders[i] = (i + 1) % divisor;
  return remainders;
}

Vector make_weights(Index n, const std::string& kind) {
  if (kind == "frequency") return add_offset(make_remainders(n, 3).cast<double>(), 1);
  if (kind == "sampling") return add_offset(3 * make_uniform(n, 21), 0.5);
  return Vector::Ones(n);
}

Vector make_response(const Matrix& X, Family family, double rate) {
  Vector y = make_uniform(X.rows(), 20);
  for (Index i = 0; i < y.size(); ++i) {
    const double u = y[i];
    const double mean = rate * (1 + 0.3 * X(i, 0) - 0.2 * X(i, 1));
    if (family == Family::gaussian) y[i] = mean * (2.5 + u);
    if (family == Family::binomial) y[i] = u < mean ? 1 : 0;
    if (family == Family::poisson) y[i] = std::floor(4 * mean + u * u * u);
    if (family == Family::gamma) y[i] = mean * (0.2 + u);
  }
  return y;
}

/// Checks the estimates, and the standard errors of each covariance.
Summary check_standard_errors(const Vector& expected, const Weighted<Glm>& glm, const Matrix& X,
                              const Vector& y) {
  using enum Covariance;
  const SummaryOptions all_options[] = {
      {},
      {.covariance = hc0},
      {.covariance = hc1},
      {.covariance = hc2},
      {.covariance = hc3},
      {.covariance = hc1, .clusters = make_remainders(y.size(), 12)}};
  Index offset = 3;
  for (const SummaryOptions& options : all_options) {
    CAPTURE(offset);
    const Summary result = summary(glm, X, y, options);
    CHECK(max_relative_error(result.estimates, expected.head(3)) < 1e-7);
    CHECK(max_entrywise_error(result.standard_errors, expected.segment(offset, 3)) < 1e-7);
    offset += 3;
  }
  return summary(glm, X, y);
}

void check_summaries(const std::string& events, Family family, const std::vector<Link>& links,
                     Index n, double rate) {
  const std::array family_names{"gaussian", "binomial", "poisson", "gamma"};
  const std::array link_names{"",       "identity", "log",     "logit",
                              "probit", "cloglog",  "inverse", "sqrt"};
  const Matrix X = make_columns(n, 2);
  const Vector y = make_response(X, family, rate);
  for (const Link link : links) {
    for (const std::string weights : {"none", "frequency", "sampling"}) {
      const std::string key =
          detail::join({"summary/", events, "/", family_names.at(static_cast<int>(family)), "/",
                        link_names.at(static_cast<int>(link)), "/", weights});
      CAPTURE(key);
      const Vector expected = read_reference(key);
      const Summary s = check_standard_errors(
          expected, weighted(Glm{family, link}, make_weights(n, weights)), X, y);
      CHECK(max_entrywise_error(
                vec({s.deviance, s.null_deviance, s.leverages[0], s.cooks_distances[0]}),
                expected.segment(21, 4)) < 1e-7);
      // For a binomial's AIC, R rounds the weights.
      if (family != Family::binomial || weights != "sampling")
        CHECK(max_entrywise_error(vec({s.aic, s.bic}), expected.tail(2)) < 1e-7);
    }
  }
}

TEST_CASE("Summaries are R's for every family, link, kind of weight and covariance",
          "[summary][long]") {
  using enum Link;
  for (const Family family : {Family::gaussian, Family::binomial, Family::poisson, Family::gamma})
    check_summaries("common", family, {identity, log, inverse, sqrt}, 120, 0.3);
  check_summaries("common", Family::binomial, {logit, probit, cloglog}, 120, 0.3);
  check_summaries("rare", Family::binomial, {log, logit, probit, cloglog}, 4000, 0.002);
  check_summaries("rare", Family::poisson, {log}, 4000, 0.002);
}

TEST_CASE("Robust errors of binomial proportions are R's", "[summary]") {
  const Matrix X = make_columns(120, 2);
  const Vector trials = add_offset(make_remainders(120, 7).cast<double>(), 5);
  const Vector y =
      (trials.array() * make_response(X, Family::gamma, 0.5).array()).floor() / trials.array();
  const Vector expected = read_reference("summary/proportions");
  const Summary s = check_standard_errors(expected, weighted(Glm{Family::binomial}, trials), X, y);
  CHECK(max_relative_error(s.aic, expected[25]) < 1e-8);
}

TEST_CASE("Clustered errors and their degrees of freedom are those of CR2's definition",
          "[summary]") {
  const Matrix X = make_columns(120, 2);
  SummaryOptions options{.clusters = Labels(120)};
  for (int i = 0; i < 120; ++i)
    options.clusters[i] = static_cast<int>(std::sqrt(i / 2.0)) + (i == 119 ? 10 : 0);
  const auto check_cr2 = [](const std::string& key, const Summary& s, Index first, Index count) {
    CAPTURE(key);
    const Vector expected = read_reference("cr2/" + key);
    CHECK(max_entrywise_error(s.standard_errors.segment(first, count),
                              expected.segment(first, count)) < 1e-6);
    CHECK(max_entrywise_error(s.term_degrees_of_freedom.segment(first, count),
                              expected.segment(expected.size() / 2 + first, count)) < 1e-6);
  };
  for (const auto& [name, family] : {std::pair{"gaussian/", Family::gaussian},
                                     {"binomial/", Family::binomial},
                                     {"poisson/", Family::poisson},
                                     {"gamma/", Family::gamma}}) {
    for (const std::string weights : {"none", "frequency", "sampling"}) {
      check_cr2(name + weights,
                summary(weighted(Glm{family}, make_weights(120, weights)), X,
                        make_response(X, family, 0.3), options),
                0, 3);
    }
  }
  const Labels classes = (3 * make_uniform(120, 20)).cast<int>();
  check_cr2("multinomial", summary(Logistic{}, X, classes, options), 0, 6);

  // A cluster's own indicator has no test, and its rows no band. The other terms keep theirs.
  const auto make_indicator = [&](int cluster) -> Matrix {
    return (options.clusters.array() == cluster).cast<double>();
  };
  const Matrix Z = join_columns({X, make_indicator(3), make_indicator(5)});
  const Summary s = summary(LeastSquares{}, Z, make_response(X, Family::gaussian, 0.3), options);
  check_cr2("indicators", s, 0, 3);
  CHECK((s.status[3] == TermStatus::untestable && s.status[4] == TermStatus::untestable));
  const Band band = s.confidence_band(Z);
  for (Index i = 0; i < 120; ++i) CHECK((band.upper[i] == infinity) == (Z(i, 2) + Z(i, 3) > 0));
}

struct Data {
  Matrix X = make_columns(120, 8);
  Vector y;
  std::string weight_kind;
  Vector weights;

  explicit Data(const std::string& kind) : weight_kind(kind), weights(make_weights(120, kind)) {
    for (Index j = 1; j < 8; ++j) X.col(j) += 1.2 * X.col(j - 1);
    X.col(1) = 0.5 * X.col(1) + X.col(0) - 0.8 * X.col(2);
    y = add_offset(X * vec({1, 0, -0.8, 0.3, 0, 0, 0.5, -0.3}) + 3 * make_uniform(120, 20), -0.5);
  }

  [[nodiscard]] Vector get_expected(const std::string& method) const {
    return read_reference(method + '/' + weight_kind);
  }

  template <class E, class Y>
  void check_coefficients(const std::string& method, const E& estimator, const Y& response) const {
    CAPTURE(method, weight_kind);
    const auto model = estimator.fit(X, response, weights);
    const Vector expected = get_expected(method);
    CHECK(max_relative_error(model.intercept(), expected[0]) < 1e-7);
    CHECK(max_relative_error(model.slopes(), expected.tail(8)) < 1e-7);
  }
};

TEST_CASE("Penalised fits are glmnet's", "[lasso]") {
  const Data data(GENERATE("none", "frequency"));
  const Labels classes = (data.y.array() > 1).cast<int>();
  data.check_coefficients("ridge", Ridge{10}, data.y);
  data.check_coefficients("lasso", Lasso{0.05}, data.y);
  data.check_coefficients("elastic_net", ElasticNet{0.1, 0.3}, data.y);
  data.check_coefficients("logistic_ridge", Logistic{10}, classes);
  data.check_coefficients("logistic_lasso", Lasso{0.02}, classes);
  data.check_coefficients("logistic_elastic_net", ElasticNet{0.05, 0.3}, classes);
  data.check_coefficients("poisson_ridge", Glm{.family = Family::poisson, .lambda = 10},
                          Vector(data.y.array().abs().floor()));
}

TEST_CASE("Multinomial estimates and errors are nnet's", "[glm]") {
  const Data data(GENERATE("none", "frequency"));
  const Labels classes = (data.y.array() > 0.5).cast<int>() + (data.y.array() > 1.5).cast<int>();
  const Summary s = summary(weighted(Logistic{}, data.weights), data.X, classes);
  // nnet's quasi-Newton method keeps about half the digits.
  CHECK(max_relative_error(s.estimates, data.get_expected("multinomial").head(18)) < 1e-6);
  CHECK(max_entrywise_error(s.standard_errors, data.get_expected("multinomial").tail(18)) < 1e-6);
}

TEST_CASE("Quantile regression is quantreg's", "[quantile]") {
  const Data data(GENERATE("none", "frequency"));
  for (const double quantile : {0.13, 0.51, 0.87})
    data.check_coefficients(detail::join({"quantile/", quantile}), QuantileRegression{quantile},
                            data.y);
}

TEST_CASE("The RSS of each subset size is leaps's", "[subsets]") {
  const Data data(GENERATE("none", "frequency"));
  Matrix rss(8, 3);
  for (Index size = 1; size <= 8; ++size) {
    rss(size - 1, 0) = BestSubset{size}.fit(data.X, data.y, data.weights).rss();
    rss(size - 1, 1) = Stepwise{size}.fit(data.X, data.y, data.weights).rss();
    rss(size - 1, 2) = Stepwise{size, Direction::backward}.fit(data.X, data.y, data.weights).rss();
  }
  CHECK(max_entrywise_error(rss, join_columns({data.get_expected("subsets/exhaustive"),
                                               data.get_expected("subsets/forward"),
                                               data.get_expected("subsets/backward")})) < 1e-9);
}

}  // namespace linear_reference_test
