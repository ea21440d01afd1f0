// The reference values are from tests/reference/steps.R.
#include "support/steps.hpp"

namespace curves_test {

constexpr double na = not_a_number;

TEST_CASE("RankTransform gives ties their average rank", "[transform]") {
  const Matrix X = column({3, 1, 3, 10, 3, 2, na});
  const RankTransformModel uniform = RankTransform{}.fit(X);
  CHECK(max_relative_error(uniform.transform(column({1, 2, 3, 10, 6.5, -4, 99})),
                           column({0.5, 1.5, 3.5, 5.5, 4.5, 0.5, 5.5}) / 6) < 1e-15);
  CHECK(max_relative_error(
            RankTransform{.scores = RankScores::normal}.fit(X).transform(column({3, 1, 2})),
            column({0.210428394248, -1.382994127101, -0.674489750196})) < 1e-11);
  CHECK(transforms_rows_as_batch(uniform, X));
  CHECK(RankTransform{}.fit(column({-1.5e308, 1.5e308})).transform(column({0})) == column({0.5}));
}

TEST_CASE("RankTransform keeps few knots, with a bounded error", "[transform]") {
  Matrix X = Random(1).normal(3000, 1);
  for (Index i = 0; i < X.rows(); ++i) X(i) = i % 3 == 0 ? 1 : std::exp(3 * X(i));
  for (const RankScores scores : {RankScores::uniform, RankScores::normal}) {
    const Matrix exact = RankTransform{.scores = scores, .resolution = 3000}.fit(X).transform(X);
    const Matrix thinned = RankTransform{.scores = scores, .resolution = 20}.fit(X).transform(X);
    const double error = (thinned - exact).cwiseAbs().maxCoeff();
    CHECK((error > 0 && error <= (exact.maxCoeff() - exact.minCoeff()) / 20));

    std::vector<detail::WeightedValue> values(X.rows());
    for (Index i = 0; i < X.rows(); ++i) values[i] = {X(i), 1};
    CHECK(detail::fit_rank_curve(values, scores == RankScores::normal, 20).knots.size() <= 42);
  }
}

TEST_CASE("PowerTransform matches the Yeo-Johnson fit of R's recipes", "[transform]") {
  const Matrix X = join_columns({column({0.2, 0.5, 0.5, 1.1, 1.9, 2.4, 3.8, 7.5, 16, 41}),
                                 column({-3.1, -1.2, -0.4, 0, 0.3, 0.9, 2.2, 4.7, 11, 35}),
                                 column({-90, -41, -22, -15, -9, -8, -6.5, -4, -3, -2.5})});
  const PowerTransformModel model = PowerTransform{}.fit(X);
  CHECK(max_entrywise_error(model.lambdas(),
                            vec({-0.452022955148, 0.331729723291, 2.36095211643})) < 1e-6);
  CHECK(max_entrywise_error(model.transform(Matrix{{-7, -7, -7}, {0.1, 0.1, 0.1}, {60, 60, 60}}),
                            Matrix{{-128.758898138870, -6.141844297146, 0.289473534469},
                                   {-1.586299236114, -0.213243670312, 4.36876037676},
                                   {1.806197001836, 2.531462612143, 18067.8560024}}) < 1e-6);
  CHECK(transforms_rows_as_batch(model, X));
}

TEST_CASE("PowerTransform keeps the spread of columns in any units", "[transform]") {
  const Matrix skewed = column({0, 1, 2, 3, 5, 8, 13, 21, 34, 55});
  for (const Matrix& X :
       {add_offset(skewed, 1990), add_offset(skewed, -1.7e9), Matrix(skewed * 1e-200),
        Matrix(skewed * 1e200), Matrix(skewed * -1e200)}) {
    CAPTURE(X(1));
    const Matrix Z = PowerTransform{}.fit(X).transform(X);
    CHECK(std::abs(Z.mean()) < 1e-12);
    CHECK(std::abs(Z.squaredNorm() - 10) < 1e-10);
    for (Index i = 1; i < 10; ++i) CHECK(Z(i) != Z(i - 1));
  }
  CHECK(PowerTransform{}.fit(column({7, 7})).transform(column({7})) == column({0}));
  CHECK_ERROR(FitError, "change its units", PowerTransform{}.fit(column({-1e200, 0, 1e200})));
  CHECK_ERROR(FitError, "overflows for -1e+300 at row 0, column 0",
              PowerTransform{}.fit(skewed).transform(column({-1e300})));
}

TEST_CASE("RankTransform and PowerTransform pass NaN and categories through", "[transform]") {
  const Matrix X{{2, 1, 1, na}, {0, na, 0, na}, {na, 4, 1, na}, {1, 9, 0, na}};
  const Columns columns{
      make_category("hue", {"a", "b", "c"}), {"x"}, {"sex=f", {}, "sex"}, {"empty"}};
  const SampleView view = attach_metadata(X, columns);
  for (Matrix Z :
       {RankTransform{}.fit(view).transform(X), PowerTransform{}.fit(view).transform(X)}) {
    CHECK((Z(0, 1) < Z(2, 1) && Z(2, 1) < 1));
    for (const Index i : {0, 2, 3}) Z(i, 1) = X(i, 1);
    CHECK(are_identical(Z, X));
  }
  const Matrix infinite = column({1, infinity});
  CHECK_ERROR(InvalidInput, "infinity at row 1, column 0", PowerTransform{}.fit(infinite));
  CHECK_ERROR(InvalidInput, "infinity at row 1", RankTransform{}.fit(hard::u).transform(infinite));
  CHECK(RankTransform{}.fit(view).describe_columns(columns)[0].is_category());
  CHECK_ERROR(InvalidInput, R"("hue" must be numeric)",
              RankTransform{.columns = {"hue"}}.fit(view));
}

}  // namespace curves_test
