#include <statlearn/io/save.hpp>

#include "support/files.hpp"
#include "support/steps.hpp"

namespace transformed_response_test {

/// y = invert(2 + x + 0.8 noise), with a standard normal noise and three more columns of no use.
Sample<Vector> draw_sample(Index n, Random& random, double (*invert)(double)) {
  Sample<Vector> sample{random.uniform(n, 4), Vector(n)};
  for (Index i = 0; i < n; ++i) sample.y[i] = invert(2 + sample.X(i, 0) + 0.8 * random.normal());
  return sample;
}

double invert_log(double z) { return std::exp(z); }
double invert_sqrt(double z) { return z * z; }

TEST_CASE("A transformed response is fitted on that scale", "[transformed_response]") {
  const Matrix X = Vector::LinSpaced(20, 1, 3);
  const auto check_inverse = [&](TransformedResponseOptions options, double (*invert)(double)) {
    Vector y(20);
    for (Index i = 0; i < 20; ++i) y[i] = invert(2 * X(i));
    const auto model = transformed_response(Ridge{0}, options).fit(X, y);
    CHECK(max_relative_error(model.regressor().slopes()[0], 2) < 1e-12);
    CHECK(max_relative_error(model.predict(column({4}))[0], invert(8)) < 1e-12);
    RowPredictor predictor(model);
    CHECK(max_relative_error(predictor.predict(std::vector{4.0}), invert(8)) < 1e-12);
  };
  check_inverse({}, invert_log);
  check_inverse({ResponseTransform::log1p}, [](double z) { return std::expm1(z); });
  check_inverse({ResponseTransform::sqrt}, invert_sqrt);
  check_inverse({ResponseTransform::box_cox, 0.25},
                [](double z) { return std::pow(1 + z / 4, 4); });
}

TEST_CASE("The factor for a logarithm comes from held-out predictions", "[transformed_response]") {
  Random random(1);
  const auto [X, y] = draw_sample(50, random, invert_log);
  const Vector z = y.array().log();
  const Vector weights = Vector::LinSpaced(50, 1, 3);
  const auto ridge = weighted(Ridge{1}, weights);
  const Vector held_out =
      predict_by_refitting(ridge, X, z, KFold{.folds = 5}.split(z).fold_of_row());
  const double factor = weights.dot(y) / weights.dot(Vector(held_out.array().exp()));
  const Vector expected = factor * ridge.fit(X, z).predict(X).array().exp();
  CHECK(max_relative_error(transformed_response(Ridge{1}).fit(X, y, weights).predict(X), expected) <
        1e-12);

  // With times, each block of 8 rows is predicted from those before it.
  const Vector times = Vector::LinSpaced(50, 0, 49);
  SampleView series = detail::make_view(X);
  series.source_times = times.data();
  double estimated = 0;
  for (Index first = 10; first < 50; first += 8) {
    const LinearModel model = Ridge{1}.fit(Matrix(X.topRows(first)), Vector(z.head(first)));
    for (const double value : model.predict(Matrix(X.middleRows(first, 8))))
      estimated += std::exp(value);
  }
  CHECK(max_relative_error(
            transformed_response(Ridge{1}).fit(series, y).predict(X)[0],
            y.tail(40).sum() / estimated * std::exp(Ridge{1}.fit(X, z).predict(X)[0])) < 1e-12);
}

TEST_CASE("A transformed response names invalid rows and options", "[transformed_response]") {
  const Matrix X = hard::u;
  const Vector y = vec({1, 2, 0, 4, -1, 6});
  const auto fit = [&](TransformedResponseOptions options) {
    return transformed_response(Ridge{}, options).fit(X, y);
  };
  CHECK_ERROR(InvalidInput, "above 0 for this transform, got 0 at row 2; use log1p", fit({}));
  CHECK_ERROR(InvalidInput, "above -1 for this transform, got -1 at row 4",
              fit({ResponseTransform::log1p}));
  CHECK_ERROR(InvalidInput, ">= 0 for this transform, got -1 at row 4",
              fit({ResponseTransform::box_cox, 0.5}));
  CHECK_ERROR(InvalidInput, "lambda must be finite and >= 0",
              fit({ResponseTransform::box_cox, -1}));
  CHECK_ERROR(InvalidInput, "unless transform is box_cox", fit({ResponseTransform::sqrt, 1}));
  CHECK_ERROR(InvalidInput, "got -1 at row 4",
              transformed_response(Ridge{}).fit(X, y, vec({1, 1, 0, 1, 1, 1})));
  const auto model = transformed_response(Ridge{}).fit(X, y, vec({1, 1, 0, 1, 0, 1}));
  CHECK_ERROR(FitError, "at row 1 has no finite inverse", model.predict(column({1, 1e6})));
}

TEST_CASE("The back-transformed mean is unbiased", "[transformed_response][simulation]") {
  const auto measure_bias = [](const AnyRegressor& regressor, ResponseTransform transform) {
    double predicted = 0;
    double expected = 0;
    for (int seed = 0; seed < 30; ++seed) {
      Random random(seed);
      const auto [X, y] =
          draw_sample(400, random, transform == ResponseTransform::sqrt ? invert_sqrt : invert_log);
      const Matrix new_rows = random.uniform(200, 4);
      predicted += transformed_response(regressor, {transform}).fit(X, y).predict(new_rows).sum();
      for (const double x : new_rows.col(0))
        expected += transform == ResponseTransform::sqrt ? invert_sqrt(2 + x) + 0.64
                                                         : invert_log(2 + x + 0.32);
    }
    return predicted / expected - 1;
  };
  // The plain inverse of the true function is too low by 27% for log, and 9% for sqrt. The
  // standard error of each bias is about 0.01.
  for (const AnyRegressor& regressor :
       std::vector<AnyRegressor>{Ridge{0}, ForestRegressor{.trees = 10}}) {
    CHECK(std::abs(measure_bias(regressor, ResponseTransform::log)) < 0.03);
    CHECK(std::abs(measure_bias(regressor, ResponseTransform::sqrt)) < 0.03);
  }
}

TEST_CASE("The steps for tables go from a dataset to a saved model", "[transformed_response]") {
  Random random(1);
  const auto [X, y] = draw_sample(90, random, invert_log);
  Vector area = X.col(0);
  area[5] = not_a_number;
  ColumnNames streets;
  ColumnNames kinds;
  for (Index i = 0; i < 90; ++i) {
    streets.push_back(detail::join({"street ", i % 20}));
    kinds.emplace_back(i % 3 == 0 ? "flat" : "house");
  }
  Table table;
  table.add("street", streets);
  table.add("area", area);
  table.add("kind", kinds);
  table.add("age", Vector(X.col(1)));
  table.add("price", y);
  using Step = AnyTransformer<Vector>;
  const AnyRegressor steps = pipeline(
      Step(TargetEncoder{.columns = {"street"}, .smoothing = 5}),
      Step(RankTransform{.columns = {"age"}}), Step(ColumnTransformer{PowerTransform{}, {"area"}}),
      Step(Interactions{.terms = {{"kind", "area"}}}), AnyRegressor(Ridge{}));
  const TableModel model = fit_model(transformed_response(steps, {ResponseTransform::sqrt}),
                                     make_dataset<Vector>(table, {.response = "price"}));
  const Vector predictions = model.predict(table).vector("prediction");
  CHECK(max_relative_error(predictions.mean(), y.mean()) < 0.05);

  const TemporaryDirectory directory;
  save(model, directory.path / "model.json");
  CHECK(load<TableModel>(directory.path / "model.json").predict(table).vector("prediction") ==
        predictions);
}

}  // namespace transformed_response_test
