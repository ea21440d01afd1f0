// Each interval covers, and each test rejects, at its stated rate. docs/uncertainty.md has the
// figures, which `unit_tests "[simulation]" --success` prints.
#include "support/support.hpp"

namespace rates_test {

/// y = the sum of the first two columns + unit noise.
Sample<Vector> draw(Index n, Index p, Random& random) {
  const Matrix X = random.normal(n, p);
  return {X, X.col(0) + X.col(1) + random.normal(n, 1)};
}

/// Whether a rate is at most the stated one, to within three standard errors, and not far below it.
bool at_most(double rate, double stated, Index trials) {
  return matches_nominal_rate(rate, stated, trials) || (rate < stated && rate > stated / 10);
}

TEST_CASE("compare rejects equal estimators at no more than its level", "[simulation]") {
  const auto rejections = [](const auto& splitter) {
    return estimate_rate(2000, [&](Random& random) {
      const auto [X, y] = draw(100, 2, random);
      return compare(UserLine{0}, UserLine{1}, X, y, splitter).p_value <= 0.05;
    });
  };
  CHECK(matches_nominal_rate(rejections(repeated(KFold{}, 10)), 0.05, 2000));
  CHECK(matches_nominal_rate(rejections(Holdout{}), 0.05, 2000));
  CHECK(at_most(rejections(KFold{}), 0.05, 2000));
}

TEST_CASE("The permutation test rejects at its level", "[simulation]") {
  const auto rejections = [](const auto& splitter, auto make) {
    return estimate_rate(1500, [&](Random& random) {
      const Matrix X = join_columns({make(random), make(random)});
      return permutation_test(Ridge{}, X, Vector(make(random)), splitter, {19, random.bits()})
                 .p_value <= 0.05;
    });
  };
  CHECK(matches_nominal_rate(
      rejections(KFold{5}, [](Random& random) { return random.normal(60, 1); }), 0.05, 1500));
  const Labels groups = assign_folds(60, 12);
  CHECK(matches_nominal_rate(
      rejections(GroupKFold{groups},
                 [&](Random& random) -> Matrix { return Vector(random.normal(12, 1))(groups); }),
      0.05, 1500));
  const auto drifting = [](Random& random) {
    Matrix x = random.normal(200, 1);
    for (Index i = 1; i < 200; ++i) x(i) = 0.8 * x(i - 1) + 0.6 * x(i);
    return x;
  };
  CHECK(matches_nominal_rate(rejections(TimeSeriesSplit{}, drifting), 0.05, 1500));
}

TEST_CASE("The nested interval covers the fitted model's error", "[simulation]") {
  CHECK(matches_nominal_rate(
      estimate_rate(
          600,
          [](Random& random) {
            const auto [X, y] = draw(100, 20, random);
            const LinearModel model = Ridge{0}.fit(X, y);
            const Vector wrong = model.slopes() - Vector::Unit(20, 0) - Vector::Unit(20, 1);
            const double truth = 1 + wrong.squaredNorm() + model.intercept() * model.intercept();
            return error_interval(Ridge{0}, X, y, {.level = 0.9, .repeats = 20}).contains(truth);
          }),
      0.9, 600));
  CHECK(matches_nominal_rate(
      estimate_rate(
          600,
          [](Random& random) {
            const MixturePopulation classes{Matrix::Identity(2, 10), labels({0, 1})};
            const auto [X, y] = classes.sample(100, random);
            const double truth =
                prediction_error(Lda{}.fit(X, y), classes, {5000, random.bits()}).error;
            return error_interval(Lda{}, X, y, {.level = 0.9, .repeats = 20}).contains(truth);
          }),
      0.9, 600));
}

TEST_CASE("Bootstrap intervals cover", "[simulation]") {
  for (const bool corrected : {false, true}) {
    CHECK(matches_nominal_rate(
        estimate_rate(1500,
                      [&](Random& random) {
                        const Vector x = -(1 - random.uniform(200, 1).array()).log();
                        const Bootstrap result = bootstrap([](const Vector& v) { return v.mean(); },
                                                           x, {999, random.bits()});
                        return (corrected ? result.bca(0.9) : result.percentile(0.9)).contains(1);
                      }),
        0.9, 1500));
  }
}

TEST_CASE("Conformal intervals and sets cover", "[simulation]") {
  // With 99 held-out rows, 0.9 can be met exactly. The line is wrong and the noise uneven, on
  // purpose.
  const auto covered = [](Index n, const auto& splitter) {
    return estimate_rate(4000, [&](Random& random) {
      auto [X, y] = draw(n + 1, 3, random);
      y += X.col(2).cwiseProduct(y).cwiseAbs();
      const auto model = conformal(Ridge{}, splitter).fit(Matrix(X.topRows(n)), Vector(y.head(n)));
      return model.intervals(Matrix(X.bottomRows(1)), 0.9).coverage(y.tail(1)) == 1;
    });
  };
  CHECK(matches_nominal_rate(covered(198, Holdout{0.5}), 0.9, 4000));
  CHECK(matches_nominal_rate(covered(99, KFold{}), 0.9, 4000));
  CHECK(matches_nominal_rate(covered(99, LeaveOneOut{}), 0.9, 4000));
  const auto in_set = [](Index n, const auto& splitter) {
    return estimate_rate(4000, [&](Random& random) {
      const MixturePopulation classes{Matrix::Identity(3, 3), labels({0, 1, 2})};
      const auto [X, y] = classes.sample(n, random);
      const auto fresh = classes.sample(1, random);
      return conformal(Lda{}, splitter).fit(X, y).sets(fresh.X, 0.9).coverage(fresh.y) == 1;
    });
  };
  CHECK(matches_nominal_rate(in_set(198, Holdout{0.5}), 0.9, 4000));
  CHECK(matches_nominal_rate(in_set(99, KFold{}), 0.9, 4000));
}

}  // namespace rates_test
