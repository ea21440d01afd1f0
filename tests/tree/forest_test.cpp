#include "tree/plain_tree.hpp"

namespace forest_test {

using namespace plain_tree;

TEST_CASE("A forest that draws nothing is one tree", "[forest]") {
  const auto [X, y] = make_mixed_sample(200, 1);
  const ForestRegressor forest{
      .trees = 3, .features_per_split = 4, .min_leaf = 8, .bootstrap = false, .categories = {3}};
  const TreeRegressorModel tree = TreeRegressor{.min_leaf = 8, .categories = {3}}.fit(X, y);
  const ForestRegressorModel model = forest.fit(X, y);
  CHECK(max_relative_error(model.predict(X), tree.predict(X)) < 1e-14);
  CHECK(max_relative_error(model.impurity_importance(), tree.impurity_importance()) < 1e-12);
  CHECK_ERROR(FitError, "every tree drew every row", model.out_of_bag());
}

TEST_CASE("A forest resolves what lies within one bin", "[forest]") {
  const Matrix x = Vector::LinSpaced(5000, 0, 4999);
  const Vector y =
      x.unaryExpr([](double value) { return value >= 1234 && value < 1240 ? 1.0 : 0.0; });
  CHECK(ForestRegressor{.trees = 1, .min_leaf = 1, .bootstrap = false}.fit(x, y).predict(x) == y);
}

TEST_CASE("Out-of-bag predictions come from the trees that did not draw the row", "[forest]") {
  // With distinct responses and leaves of one row, a tree drew just the rows that it gets right.
  const auto [X, y] = make_friedman_sample(60, 5, 1);
  Vector sums = Vector::Zero(60);
  Vector counts = Vector::Zero(60);
  Vector before = Vector::Zero(60);
  ForestRegressor forest{.min_leaf = 1};
  for (forest.trees = 1; forest.trees <= 6; ++forest.trees) {
    const Vector total = forest.fit(X, y).predict(X) * static_cast<double>(forest.trees);
    for (Index i = 0; i < 60; ++i) {
      if (std::abs(total[i] - before[i] - y[i]) < 1e-9) continue;
      sums[i] += total[i] - before[i];
      ++counts[i];
    }
    before = total;
  }
  forest.trees = 6;
  const OutOfBag<Vector> actual = forest.fit(X, y).out_of_bag();
  const RowSet rows = find_rows((counts.array() > 0).cast<int>(), 1);
  const Vector expected = detail::select_entries(Vector(sums.array() / counts.array()), rows);
  CHECK((actual.rows == rows && rows.size() < 60));
  CHECK(max_relative_error(actual.predictions, expected) < 1e-12);
  CHECK(max_relative_error(actual.error,
                           mean_squared_error(detail::select_entries(y, rows), expected)) < 1e-12);
  CHECK(std::abs(counts.mean() / 6 - std::exp(-1)) < 0.05);

  // Rows keep the caller's numbers when some have no weight.
  Vector weights = Vector::Ones(61);
  weights[0] = 0;
  const RowSet all = [] {
    RowSet more = detail::make_sequence(-1, 61);
    more[0] = 0;
    return more;
  }();
  const OutOfBag<Vector> after =
      forest.fit(take_rows(X, all), detail::select_entries(y, all), weights).out_of_bag();
  CHECK((after.predictions == actual.predictions && after.rows[0] == rows[0] + 1));
}

TEST_CASE("The out-of-bag error is near the test error", "[forest]") {
  const auto train = make_friedman_sample(1500, 8, 1);
  const auto test = make_friedman_sample(4000, 8, 2);
  const auto class_labels = [](const Vector& y) { return discretize(add_offset(y / 4, -3.6), 3); };
  const ForestRegressorModel real = ForestRegressor{.trees = 80}.fit(train.X, train.y);
  CHECK(max_relative_error(real.out_of_bag().error,
                           mean_squared_error(test.y, real.predict(test.X))) < 0.15);
  const ForestClassifierModel model =
      ForestClassifier{.trees = 80}.fit(train.X, class_labels(train.y));
  const OutOfBag<Labels>& actual = model.out_of_bag();
  CHECK(std::abs(actual.error - static_cast<double>(
                                    count_mismatches(class_labels(test.y), model.predict(test.X))) /
                                    4000) < 0.03);
  CHECK(max_relative_error(actual.error * 1500, static_cast<double>(count_mismatches(
                                                    class_labels(train.y), actual.predictions))) <
        1e-12);
  CHECK(max_relative_error(actual.probabilities.rowwise().sum(), Vector::Ones(1500)) < 1e-13);
  CHECK_ERROR(InvalidInput, ".permutation_importance = true", model.permutation_importance());
}

TEST_CASE("Shuffling a column adds twice the variance that it explains", "[forest]") {
  const Matrix X = (Random(1).uniform(3000, 3) * 2).array().floor();
  const Vector y = 4 * X.col(2) + 2 * X.col(0);
  const ForestRegressor forest{
      .trees = 30, .features_per_split = 3, .permutation_importance = true};
  const Importance actual = forest.fit(X, y).permutation_importance({"a", "b", "c"});
  CHECK(max_relative_error(actual.increases, vec({2, 0, 8})) < 0.02);
  CHECK((actual.error == 0 && actual.order == RowSet{2, 0, 1} && actual.names[2] == "c"));
  CHECK((actual.standard_errors[2] > 0.02 &&
         actual.standard_errors[2] < 0.08));  // 8 / sqrt(1100 * 30).
  const ForestClassifier classifier{
      .trees = 30, .features_per_split = 3, .permutation_importance = true};
  CHECK(max_relative_error(
            classifier.fit(X, Labels(X.col(1).cast<int>())).permutation_importance().increases,
            vec({0, 0.5, 0})) < 0.03);
}

TEST_CASE("Rows keep their weights, and heavy ones are out of some bags too", "[forest]") {
  const Matrix x = Matrix::Zero(400, 1);
  const Vector y = Vector::LinSpaced(400, 0, 1);
  for (const double unit : {1e-6, 1e6}) {
    const Vector weights = (y.array().square() * 50 + 1).round() * unit;
    CHECK(max_relative_error(ForestRegressor{.trees = 200}.fit(x, y, weights).predict(x)[0],
                             y.dot(weights) / weights.sum()) < 0.004);
    CHECK(ForestRegressor{.trees = 30}.fit(x, y, weights).out_of_bag().rows.size() == 400);
  }
}

TEST_CASE("Forests of several sizes are tuned from one fit", "[forest]") {
  const auto [X, y] = make_mixed_sample(80, 1);
  const std::vector<ForestClassifier> forests{{9}, {1}, {4, 3}, {40}, {2, 3}};
  CHECK(measure_tuning_error(forests, X, discretize(y, 3), 4) < 1e-14);
  CHECK(ForestRegressor{.trees = 5, .seed = 1}.fit(X, y).predict(X) !=
        ForestRegressor{.trees = 5}.fit(X, y).predict(X));
}

}  // namespace forest_test
