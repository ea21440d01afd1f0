#include "support/support.hpp"

// Fits are checked against an objective that is written out here from its definition.

namespace glm_optimality_test {

using Real = long double;
using enum Family;

struct Problem {
  Glm glm;
  Matrix X;  ///< Two columns, of which the second may be the offset.
  Vector y;
  Vector weights;
};

Real compute_mean(Link link, Real eta) {
  if (link == Link::log) return std::exp(eta);
  if (link == Link::logit) return 1 / (1 + std::exp(-eta));
  if (link == Link::probit) return std::erfc(-eta / std::sqrt(2.0L)) / 2;
  if (link == Link::cloglog) return -std::expm1(-std::exp(eta));
  if (link == Link::inverse) return 1 / eta;
  if (link == Link::sqrt) return eta * std::abs(eta);
  return eta;
}

/// Infinite outside the range of the family, with a margin for the rounding of the coefficients.
Real compute_unit_deviance(const Glm& glm, Real y, Real eta) {
  const Real mean = compute_mean(glm.link, eta);
  if (glm.link == Link::sqrt && eta < -1e-13) return infinity;
  if (glm.family == gaussian) return (y - mean) * (y - mean);
  if (mean < -1e-13 || (glm.family == binomial && mean > 1 + 1e-13)) return infinity;
  const auto log_term = [](Real a, Real b) {
    return a > 0 ? a * std::log(a / std::max<Real>(b, 0)) : 0;
  };
  if (glm.family == poisson) return 2 * (log_term(y, mean) - y + mean);
  if (glm.family == Family::gamma)
    return mean > 0 ? 2 * (y / mean - 1 - std::log(y / mean)) : infinity;
  Real complement = 1 - mean;
  if (glm.link == Link::logit || glm.link == Link::probit)
    complement = compute_mean(glm.link, -eta);
  if (glm.link == Link::cloglog) complement = std::exp(-std::exp(eta));
  return 2 * (log_term(y, mean) + log_term(1 - y, complement));
}

/// The intercept and the two slopes.
using Coefficients = std::array<double, 3>;

double compute_deviance(const Problem& problem, const Coefficients& b) {
  Real sum = 0;
  for (Index i = 0; i < problem.y.size(); ++i) {
    const Real eta = b[0] + Real{b[1]} * problem.X(i, 0) + Real{b[2]} * problem.X(i, 1);
    sum += problem.weights[i] * compute_unit_deviance(problem.glm, problem.y[i], eta);
  }
  return static_cast<double>(sum);
}

double compute_objective(const Problem& problem, const Coefficients& b) {
  const double squares = b[1] * b[1] + (problem.glm.offset_column ? 0 : b[2] * b[2]);
  return compute_deviance(problem, b) + problem.glm.lambda * squares;
}

/// The most that a short step lowers the objective. The directions keep two coefficients or linear
/// predictors fixed, so they include every edge of the cone of feasible directions.
double find_largest_descent(const Problem& problem, const Coefficients& b) {
  std::vector<Coefficients> normals{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
  for (Index i = 0; i < problem.y.size(); ++i) {
    const auto mean = static_cast<double>(
        compute_mean(problem.glm.link, b[0] + b[1] * problem.X(i, 0) + b[2] * problem.X(i, 1)));
    if (std::abs(mean) < 1e-3 || std::abs(mean - 1) < 1e-3 || i == 0)
      normals.push_back({1, problem.X(i, 0), problem.X(i, 1)});
  }
  const double objective = compute_objective(problem, b);
  double descent = 0;
  for (std::size_t k = 0; k < normals.size(); ++k) {
    for (std::size_t l = 0; l < k; ++l) {
      const Coefficients& u = normals[k];
      const Coefficients& v = normals[l];
      const Coefficients d{u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2],
                           u[0] * v[1] - u[1] * v[0]};
      if ((!problem.glm.intercept && d[0] != 0) || (problem.glm.offset_column && d[2] != 0))
        continue;
      for (const double step : {1e-3, -1e-3, 1e-5, -1e-5}) {
        const Coefficients moved{b[0] + step * d[0], b[1] + step * d[1], b[2] + step * d[2]};
        descent = std::max(descent, objective - compute_objective(problem, moved));
      }
    }
  }
  return descent;
}

Problem make_problem(Family family, Link link, Index seed) {
  Random random(seed, 10 * static_cast<int>(family) + static_cast<int>(link));
  const Index n = 5 + random.below(8);
  Problem problem{{family, link}, random.normal(n, 2), Vector(n), Vector::Ones(n)};
  if (seed % 2 == 0) problem.X.col(0).setLinSpaced(0, static_cast<double>(n - 1));
  if (seed % 3 == 0) problem.X.col(1) = (problem.X.col(1).array() > 0.5).cast<double>();
  const Index variant = random.below(6);
  if (variant == 0) problem.glm.lambda = 0.5;
  if (variant == 1) problem.glm.offset_column = 1;
  if (variant == 1) problem.X.col(1) /= 8;
  if (variant == 2) problem.glm.intercept = false;
  if (variant == 2) problem.X = problem.X.cwiseAbs().array() + 0.1;
  const double slope = random.normal() / (seed % 2 == 0 ? 4 : 1);
  for (Index i = 0; i < n; ++i) {
    if (variant == 3) problem.weights[i] = 1 + 20 * random.uniform();
    const double level = std::exp(slope * problem.X(i, 0) + random.normal());
    double& y = problem.y[i] = level;
    if (family == gaussian) y = level + 0.3 * random.normal();
    if (family == poisson) y = std::floor(level);
    if (family == binomial)
      y = std::min(std::floor(variant == 3 ? 2 * level : level) / (variant == 3 ? 4 : 1), 1.0);
  }
  return problem;
}

std::vector<std::pair<Family, Link>> list_families_and_links() {
  std::vector<std::pair<Family, Link>> pairs{
      {binomial, Link::logit}, {binomial, Link::probit}, {binomial, Link::cloglog}};
  for (const Family family : {gaussian, binomial, poisson, Family::gamma}) {
    for (const Link link : {Link::identity, Link::log, Link::inverse, Link::sqrt})
      pairs.emplace_back(family, link);
  }
  return pairs;
}

void check_problem(const Problem& problem) {
  const auto estimator = weighted(problem.glm, problem.weights);
  std::optional<GlmModel> model;
  const std::string error = capture_error([&] { model = estimator.fit(problem.X, problem.y); });
  if (!model) {
    // Only under the inverse link can a small problem lack a fit.
    CHECK(problem.glm.link == Link::inverse);
    check_message(error, "FitError", "has no maximum");
    return;
  }
  const Coefficients b{model->intercept(), model->slopes()[0], model->slopes()[1]};
  const double deviance = compute_deviance(problem, b);
  CHECK(std::abs(model->deviance() - deviance) < 1e-8 * (1 + model->deviance()));
  CHECK(find_largest_descent(problem, b) < 1e-8 * (1 + deviance));
  if (problem.glm.lambda > 0) return;
  CHECK(std::abs(summary(estimator, problem.X, problem.y).deviance - deviance) <
        1e-7 * (1 + deviance));
}

TEST_CASE("No feasible step improves a fit, for any family and link", "[glm][long]") {
  for (const auto& [family, link] : list_families_and_links()) {
    for (Index seed = 0; seed < 30; ++seed) {
      CAPTURE(family, link, seed);
      check_problem(make_problem(family, link, seed));
    }
  }
}

TEST_CASE("A Gaussian fit with the inverse link is no worse than that of R's glm", "[glm][long]") {
  // R's deviances, from glm.fit with maxit = 100. The first five problems have several local
  // maxima, and in the other six a descent method can diverge.
  const std::vector<std::pair<Index, double>> cases{
      {48, 2945.723},   {291, 336.1893},  {1215, 49.7178}, {1387, 12005.94},
      {1487, 180.0028}, {90, 39.80495},   {367, 1.50634},  {458, 5.536595},
      {638, 8.730897},  {956, 0.3716944}, {1414, 366.9474}};
  for (const auto& [seed, r_deviance] : cases) {
    CAPTURE(seed);
    const Problem problem = make_problem(gaussian, Link::inverse, seed);
    CHECK(problem.glm.fit(problem.X, problem.y, problem.weights).deviance() <
          r_deviance * (1 + 1e-6));
    check_problem(problem);
  }
}

TEST_CASE("A response next to a pole of the inverse link does not prevent a fit", "[glm]") {
  // The curvatures of the rows span a factor of 1e18. The expected deviance is that of R's glm.
  const Problem problem = make_problem(gaussian, Link::inverse, 3625);
  CHECK(max_relative_error(problem.glm.fit(problem.X, problem.y, problem.weights).deviance(),
                           952.334355) < 1e-6);
}

TEST_CASE("A Gaussian fit with the inverse link is refused if its means must tend to 0", "[glm]") {
  const Glm glm{gaussian, Link::inverse};
  CHECK_ERROR(FitError, "has no maximum", glm.fit(column({0, 0, 1, 1}), vec({1, 2, 0, 0})));
}

/// The largest violation of the subgradient conditions of -log-likelihood + l1 |b|_1 + l2 |b|^2 /
/// 2, each relative to the size of its column.
double find_largest_violation(const LogisticModel& model, const Matrix& X, const Labels& y,
                              const Vector& weights, double l1, double l2) {
  Matrix residuals = -model.probabilities(X);
  for (Index i = 0; i < y.size(); ++i) residuals(i, y[i]) += 1;
  residuals = weights.asDiagonal() * residuals;
  Matrix slopes = join_columns({Vector::Zero(X.cols()), model.slopes()});
  if (slopes.cols() > 2) slopes.colwise() -= Vector(slopes.rowwise().mean());
  double largest = 0;
  for (Index k = 1; k < slopes.cols(); ++k) {
    largest = std::max(largest, std::abs(residuals.col(k).sum()) / weights.sum());
    for (Index j = 0; j < X.cols(); ++j) {
      const double b = slopes(j, k);
      const double score = X.col(j).dot(residuals.col(k)) - l2 * b;
      const double violation =
          b != 0 ? std::abs(score - std::copysign(l1, b)) : std::abs(score) - l1;
      largest = std::max(largest, violation / weights.dot(X.col(j).cwiseAbs()));
    }
  }
  return largest;
}

TEST_CASE("Logistic fits satisfy their optimality conditions on small, skewed data",
          "[glm][long]") {
  for (Index seed = 0; seed < 200; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    const Index n = 5 + random.below(20);
    const int class_count = 2 + static_cast<int>(seed % 3);
    Matrix X = random.normal(n, 1 + random.below(4));
    if (seed % 2 == 0) X = (2 * X).array().exp();
    const Vector weights = 1 + (3 * random.normal(n, 1)).array().exp();
    Labels y(n);
    for (int i = 0; i < n; ++i)
      y[i] = i < class_count
                 ? i
                 : static_cast<int>((X(i, 0) > 1 ? 1 : 0) + random.below(class_count - 1));
    for (const double lambda : {0.0, 1e-6, 1.0})
      CHECK(find_largest_violation(Logistic{lambda}.fit(X, y, weights), X, y, weights, 0, lambda) <
            1e-7);
    if (class_count > 2) continue;
    for (const double lambda : {1e-5, 1e-2}) {
      const double l1 = lambda * weights.sum();
      CHECK(find_largest_violation(Lasso{lambda}.fit(X, y, weights), X, y, weights, l1, 0) < 1e-7);
      CHECK(find_largest_violation(ElasticNet{lambda}.fit(X, y, weights), X, y, weights, l1 / 2,
                                   l1 / 2) < 1e-7);
    }
  }
}

TEST_CASE("A class that a narrow margin separates reaches its limit beside classes that overlap",
          "[glm]") {
  // In the limit class 0 has probability 1 on its rows and 0 elsewhere, so the deviance is that of
  // the fit to the other rows.
  const Labels y = labels({0, 0, 1, 2, 1, 2, 2, 1, 2, 1, 2, 1});
  for (const double margin : {1e-3, 1e-4, 1e-5}) {
    CAPTURE(margin);
    const Matrix X = column({0.01, 0.02, 0.02 + margin, 0.08, 0.1, 0.3, 2, 3, 25, 35, 50, 120});
    const LogisticModel model = Logistic{}.fit(X, y);
    CHECK(model.separated());
    const double expected = Logistic{}.fit(Matrix(X.bottomRows(10)), Labels(y.tail(10))).deviance();
    CHECK(max_relative_error(model.deviance(), expected) < 1e-6);
  }
}

}  // namespace glm_optimality_test
