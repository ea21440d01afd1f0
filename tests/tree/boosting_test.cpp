#include "tree/plain_tree.hpp"

namespace boosting_test {

using namespace plain_tree;

/// The midpoint of the values that minimise the check loss.
double compute_reference_quantile(const Vector& values, const RowSet& rows, double fraction) {
  std::vector<double> sorted;
  for (const Index i : rows) sorted.push_back(values[i]);
  std::ranges::sort(sorted);
  const double position = fraction * static_cast<double>(rows.size());
  return (sorted[static_cast<Index>(position - 1e-9)] +
          sorted[static_cast<Index>(position + 1e-9)]) /
         2;
}

TEST_CASE("Boosting a real response follows the definition", "[boosting]") {
  const BoostingLoss loss =
      GENERATE(BoostingLoss::squared, BoostingLoss::absolute, BoostingLoss::quantile);
  const bool squared = loss == BoostingLoss::squared;
  const double fraction = loss == BoostingLoss::quantile ? 0.7371 : 0.5;
  // With few values in many rows, each root's histogram comes from the leaves before it.
  auto [X, y] = make_mixed_sample(901, 3);
  X = X.array().round();
  const RowSet all = detail::make_sequence(0, 901);
  Problem problem{.X = X, .Y = y, .categories = {3}, .min_leaf = 1};
  Vector fit =
      Vector::Constant(901, squared ? y.mean() : compute_reference_quantile(y, all, fraction));
  for (int round = 0; round < 5; ++round) {
    const Vector residuals = y - fit;
    problem.Y = residuals;
    if (!squared)
      problem.Y = residuals.unaryExpr(
          [&](double r) { return (r > 0 ? fraction : 0) - (r < 0 ? 1 - fraction : 0); });
    for (const RowSet& leaf : problem.grow_best_first(5)) {
      const double step =
          squared ? problem.mean(leaf, 0) : compute_reference_quantile(residuals, leaf, fraction);
      for (const Index i : leaf) fit[i] += 0.3 * step;
    }
  }
  const BoostingRegressor boosting{.rounds = 5,
                                   .learning_rate = 0.3,
                                   .max_leaves = 5,
                                   .min_leaf = 1,
                                   .categories = {3},
                                   .loss = loss,
                                   .quantile = fraction};
  CHECK(max_relative_error(boosting.fit(X, y).predict(X), fit) < 1e-11);
}

TEST_CASE("Boosting the log loss takes Newton's steps", "[boosting]") {
  const int classes = GENERATE(2, 3);
  const auto [X, y] = make_mixed_sample(120, 4);
  const Matrix truth = indicators(discretize(y, classes));
  Matrix scores = truth.colwise().mean().array().log().replicate(120, 1);
  const auto softmax = [&]() -> Matrix {
    return scores.array().exp().colwise() / scores.array().exp().rowwise().sum();
  };
  for (int round = 0; round < 3; ++round) {
    const Matrix p = softmax();
    for (Index k = classes == 2 ? 1 : 0; k < classes; ++k) {
      const Vector curvature = p.col(k).array() * (1 - p.col(k).array());
      const Problem problem{X,
                            (truth.col(k) - p.col(k)).cwiseQuotient(curvature),
                            curvature,
                            {},
                            8 * curvature.mean()};
      for (const RowSet& leaf : problem.grow_best_first(2)) {
        for (const Index i : leaf)
          scores(i, k) += 0.5 * (classes == 2 ? 1 : 2.0 / 3) * problem.mean(leaf, 0);
      }
    }
  }
  const BoostingClassifier boosting{
      .rounds = 3, .learning_rate = 0.5, .max_leaves = 2, .min_leaf = 8, .lambda = 0};
  CHECK(max_relative_error(boosting.fit(X, discretize(y, classes)).probabilities(X), softmax()) <
        1e-11);
}

TEST_CASE("Lambda shrinks the leaves, and weighs against small ones", "[boosting]") {
  const Matrix x = column({0, 1, 2, 3, 4, 5, 6, 7});
  const Vector y = vec({-7, -1, -1, -1, 2.5, 2.5, 2.5, 2.5});
  BoostingRegressor boosting{.rounds = 1, .learning_rate = 1, .max_leaves = 2};
  CHECK(max_relative_error(boosting.fit(x, y).predict(x), vec({-7, 1, 1, 1, 1, 1, 1, 1})) < 1e-14);
  boosting.lambda = 6;
  CHECK(max_relative_error(boosting.fit(x, y).predict(x), vec({-1, -1, -1, -1, 1, 1, 1, 1})) <
        1e-14);
  boosting.max_leaves = 8;  // 49 / 7 + 9 / 9 is less than 100 / 10.
  CHECK(max_relative_error(boosting.fit(x, y).predict(x), vec({-1, -1, -1, -1, 1, 1, 1, 1})) <
        1e-14);
}

TEST_CASE("Bins are even, take a byte each, and spend only one on a common value", "[boosting]") {
  Matrix X = Random(1).normal(20'000, 30);
  X.col(1) = (X.col(1).array() - 1.5).max(0);
  const detail::Bins<> bins("test", detail::make_view(X), {});
  CHECK(bins.stride() == 32);
  for (const Index j : {0, 1}) {
    Labels counts = Labels::Zero(256);
    bool inside = true;
    for (Index i = 0; i < X.rows(); ++i) {
      const int code = bins.codes()[i * 32 + j];
      inside = inside && bins[j].lowest[code] <= X(i, j) && X(i, j) <= bins[j].highest[code];
      ++counts[code];
    }
    CHECK((inside && bins[j].size() > 220 && bins[j].size() <= 256));
    CHECK(counts.tail(254).maxCoeff() <= (j == 0 ? 80 : 6));
  }
}

TEST_CASE("Boosting gives the same bits at any thread count", "[boosting][long]") {
  const auto data = make_mixed_sample(30'000, 5);
  const Vector weights = Random(1).uniform(30'000, 1);
  const auto same = [&](const auto& boosting, const auto& y) {
    return is_thread_count_invariant([&](const Run& run) {
      const detail::ThreadScope scope(run.threads);
      return join_columns({compute_output(boosting.fit(data.X, y), data.X),
                           compute_output(boosting.fit(data.X, y, weights), data.X)});
    });
  };
  CHECK(same(BoostingRegressor{.rounds = 3, .categories = {3}}, data.y));
  CHECK(
      same(BoostingRegressor{.rounds = 3, .patience = 2, .loss = BoostingLoss::absolute}, data.y));
  CHECK(same(BoostingClassifier{.rounds = 2, .row_fraction = 0.6, .column_fraction = 0.6},
             discretize(data.y, 3)));
}

TEST_CASE("Sampling uses its fraction of the rows and columns, and updates every row",
          "[boosting]") {
  const auto data = make_friedman_sample(200, 10, 1);
  BoostingRegressor boosting{
      .rounds = 1, .learning_rate = 1, .max_leaves = 200, .min_leaf = 1, .row_fraction = 0.3};
  const auto drawn =
      ((boosting.fit(data.X, data.y).predict(data.X) - data.y).array().abs() < 1e-9).count();
  CHECK((drawn > 40 && drawn < 80));
  boosting.column_fraction = 0.3;
  CHECK((boosting.fit(data.X, data.y).impurity_importance().array() > 0).count() == 3);

  // If a round left the rows outside its sample behind, the next would add their step again.
  const Matrix x = data.X.col(0).array().round();
  const Vector y = x;
  CHECK(max_relative_error(BoostingRegressor{.rounds = 4, .learning_rate = 0.5, .row_fraction = 0.5}
                               .fit(x, y)
                               .predict(x),
                           add_offset(y * 15 / 16, y.mean() / 16)) < 1e-12);
  CHECK(BoostingRegressor{.row_fraction = 1e-9}.fit(x, y).predict(x).isConstant(y.mean()));
}

TEST_CASE("Early stopping keeps the round that is best on rows that it did not fit", "[boosting]") {
  const auto [X, y] = make_friedman_sample(400, 6, 1);
  const BoostingRegressorModel model =
      BoostingRegressor{
          .rounds = 5000, .learning_rate = 0.3, .patience = 10, .validation_fraction = 0.25}
          .fit(X, y);
  const Vector& losses = model.validation_losses();
  REQUIRE(losses.size() == model.rounds() + 11);
  CHECK(losses[model.rounds()] == losses.minCoeff());
  const Split rows = detail::make_validation_split("", detail::make_view(X), y, {}, 0.25,
                                                   Random(0, detail::first_tree_stream));
  const auto plain = BoostingRegressor{model.rounds(), 0.3}.fit(
      take_rows(X, rows.train), detail::select_entries(y, rows.train));
  CHECK((rows.test.size() == 100 && plain.predict(X) == model.predict(X)));
  CHECK(plain.impurity_importance() == model.impurity_importance());
  CHECK(max_relative_error(losses.minCoeff(),
                           mean_squared_error(detail::select_entries(y, rows.test),
                                              plain.predict(take_rows(X, rows.test)))) < 1e-13);

  Labels class_labels = (y.array() > 14).cast<int>();
  class_labels[7] = 9;
  CHECK(BoostingClassifier{.patience = 3, .validation_fraction = 0.9}
            .fit(X, class_labels)
            .classes() == labels({0, 1, 9}));
  CHECK_ERROR(FitError, "too few rows",
              BoostingClassifier{.patience = 3}.fit(column({1, 2}), labels({0, 1})));
}

TEST_CASE("Boosting sends unseen values to the child with more rows, not more curvature",
          "[boosting]") {
  Matrix x(1000, 1);
  Labels y(1000);
  for (Index i = 0; i < 1000; ++i) {
    x(i, 0) = i < 100 ? 1 : 0;
    y[i] = i < 50 || i >= 995 ? 1 : 0;
  }
  for (const BoostingClassifier& boosting :
       {BoostingClassifier{}, BoostingClassifier{.categories = {0}}}) {
    const Matrix actual = boosting.fit(x, y).probabilities(column({0, not_a_number, -7, 1}));
    CHECK(max_relative_error(actual.col(1), vec({5.0 / 900, 5.0 / 900, 5.0 / 900, 0.5})) < 1e-3);
  }
}

TEST_CASE("Rounds are tuned from one fit", "[boosting]") {
  const auto [X, y] = make_mixed_sample(100, 1);
  std::vector<BoostingRegressor> candidates;
  for (const Index rounds : {30, 0, 1, 7, 60}) {
    candidates.push_back({.rounds = rounds, .row_fraction = 0.7});
    candidates.push_back({.rounds = rounds, .learning_rate = 0.5, .patience = 4});
  }
  CHECK(measure_tuning_error(candidates, X, y, 4) < 1e-14);
  CHECK(measure_tuning_error(std::vector<BoostingClassifier>{{8}, {2}, {5}}, X, discretize(y, 4),
                             3) < 1e-14);
}

TEST_CASE("Boosting finds a quantile, and is stable with rare or single classes", "[boosting]") {
  Random random(1);
  const Matrix X = random.uniform(8000, 2);
  const Vector y = X.col(0).cwiseProduct(random.normal(8000, 1));
  const BoostingRegressor upper{
      .rounds = 60, .max_leaves = 4, .loss = BoostingLoss::quantile, .quantile = 0.9};
  CHECK(mean_squared_error(Vector(1.28155 * X.col(0)), upper.fit(X, y).predict(X)) < 0.003);

  const Labels rare = (y.array() > 2.3).cast<int>();
  const Labels predicted =
      BoostingClassifier{.rounds = 30, .lambda = 0}.fit(X, rare).predict(random.uniform(8000, 2));
  CHECK((rare.sum() > 5 && predicted.sum() <= rare.sum()));
  CHECK(BoostingClassifier{}.fit(X, Labels(Labels::Constant(8000, 4))).probabilities(X).isOnes());
}

TEST_CASE("With a bin for each value, boosting is a sum of CART's trees", "[boosting]") {
  // Columns that nearly fill a byte take a path of their own, and so do those split on often.
  const Matrix X = (240 * Random(1).uniform(3000, GENERATE(3, 35))).array().floor();
  const Vector y = (X.col(0) / 20).array().sin() + X.col(X.cols() - 1).array() / 100 +
                   Random(2).normal(3000, 1).array();
  Vector fit = Vector::Zero(3000);
  for (int round = 0; round < 4; ++round)
    fit += TreeRegressor{.min_leaf = 20, .max_leaves = 8}.fit(X, Vector(y - fit)).predict(X);
  CHECK(
      max_relative_error(
          BoostingRegressor{.rounds = 4, .learning_rate = 1, .max_leaves = 8}.fit(X, y).predict(X),
          fit) < 1e-10);
}

TEST_CASE("Beyond its histogram limit, boosting grows the same tree", "[boosting]") {
  const auto sample = make_mixed_sample(600, 5);
  const detail::TreeData<> data("test", detail::make_view(sample.X), sample.y, {3});
  std::vector<Eigen::Array2d> derivatives;  // Whole numbers, so that their sums are exact.
  for (const double y : sample.y) derivatives.emplace_back(1.0, std::round(1000 * y));
  const auto grow = [&](Index max_retained_bins) {
    detail::HistogramSearch<> search(data, {.max_retained_bins = max_retained_bins}, 1);
    const detail::GrownTree grown =
        search.grow_tree(derivatives.data(), detail::make_sequence(0, sample.X.cols()),
                         [](Index /*row*/) { return true; }, {.max_leaves = 31});
    std::vector<double> description = grown.gains;
    for (const detail::Node& node : grown.tree.nodes)
      description.insert(description.end(), {node.threshold, 1.0 * node.left, 1.0 * node.column});
    return std::pair(description, search.count_allocated_bins());
  };
  const auto [expected, uncapped] = grow(Index{1} << 24);
  const auto [none_retained, one_histogram] = grow(0);
  const auto [some_retained, capped] = grow(4 * one_histogram);
  CHECK(expected.size() == 4 * std::size_t{61});
  CHECK((none_retained == expected && some_retained == expected));
  CHECK((capped <= 6 * one_histogram && uncapped > 10 * one_histogram));
}

}  // namespace boosting_test
