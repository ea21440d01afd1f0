#include "tree/plain_tree.hpp"

namespace cart_test {

using namespace plain_tree;

/// The training rows of each node, by the rules that the nodes state.
std::vector<RowSet> find_rows_by_node(const Problem& problem, const std::vector<TreeNode>& nodes) {
  std::vector<RowSet> rows(nodes.size());
  rows[0] = detail::make_sequence(0, problem.X.rows());
  for (std::size_t t = 0; t < nodes.size(); ++t) {
    const TreeNode& node = nodes[t];
    if (node.left < 0) continue;
    const auto parts = problem.sides(rows[t], node.column, [&](double x) {
      if (std::isnan(x)) return node.missing_right;
      return node.is_category ? std::ranges::count(node.levels, x) > 0 : x >= node.threshold;
    });
    rows[node.left] = parts[0];
    rows[node.right] = parts[1];
  }
  return rows;
}

void check_against_definition(const Problem& problem, const std::vector<TreeNode>& nodes,
                              const Matrix& fitted, const Vector& importance) {
  const std::vector<RowSet> rows = find_rows_by_node(problem, nodes);
  Vector gains = Vector::Zero(problem.X.cols());
  Matrix expected(fitted.rows(), fitted.cols());
  double max_error = 0;
  for (std::size_t t = 0; t < nodes.size(); ++t) {
    const double best =
        problem.impurity(rows[t]) > 1e-20 ? problem.find_best_split(rows[t]).gain : -1;
    const double gain =
        nodes[t].left < 0 ? -1 : problem.gain(rows[t], {rows[nodes[t].left], rows[nodes[t].right]});
    max_error = std::max(
        {max_error, std::abs(gain - best), std::abs(nodes[t].rows - problem.weight(rows[t]))});
    if (nodes[t].left >= 0) gains[nodes[t].column] += gain;
    for (Index k = 0; k < fitted.cols(); ++k) {
      const double mean = problem.mean(rows[t], k);
      for (const Index i : rows[t]) expected(i, k) = mean;
    }
  }
  CHECK(nodes.size() > 20);
  CHECK(max_error < 1e-9);
  CHECK(max_relative_error(fitted, expected) < 1e-13);
  CHECK(max_relative_error(importance, gains / gains.sum()) < 1e-12);
}

TEST_CASE("Every split of a tree is the best that there is", "[tree][long]") {
  const Index rows = GENERATE(90, 330);  // More values than bins, too.
  const auto [X, y] = make_mixed_sample(rows, rows);
  // Levels taken in order are sure to hold the best subset only if any size of leaf will do.
  const Index min_leaf = rows > 100 ? 7 : 1;
  const std::vector<Index> categories = rows > 100 ? std::vector<Index>() : std::vector<Index>{3};
  const Vector weights = (Random(4).uniform(rows, 1).array() * 3 + 1).floor();
  const auto regression =
      TreeRegressor{.min_leaf = min_leaf, .categories = categories}.fit(X, y, weights);
  Problem problem{X, y, weights, categories, static_cast<double>(min_leaf)};
  check_against_definition(problem, regression.nodes(), regression.predict(X),
                           regression.impurity_importance());
  for (const int classes : {2, 3, 4}) {
    for (const Impurity impurity : {Impurity::gini, Impurity::entropy}) {
      CAPTURE(rows, classes, impurity);
      const Labels class_labels = discretize(y, classes);
      const auto model =
          TreeClassifier{.min_leaf = min_leaf, .categories = categories, .impurity = impurity}.fit(
              X, class_labels, weights);
      problem.Y = indicators(class_labels);
      problem.entropy = impurity == Impurity::entropy;
      check_against_definition(problem, model.nodes(), model.probabilities(X),
                               model.impurity_importance());
    }
  }
}

TEST_CASE("The limits on a tree's size hold", "[tree]") {
  const auto [X, y] = make_mixed_sample(100, 1);
  const Problem problem{.X = X, .Y = y, .min_leaf = 5};
  Vector expected(100);
  for (const RowSet& leaf : problem.grow_best_first(9)) {
    for (const Index i : leaf) expected[i] = problem.mean(leaf, 0);
  }
  CHECK(max_relative_error(TreeRegressor{.max_leaves = 9}.fit(X, y).predict(X), expected) < 1e-13);
  CHECK(TreeRegressor{.min_leaf = 1, .max_depth = 2}.fit(X, y).leaves() == 4);
  for (const TreeNode& node : TreeRegressor{.min_leaf = 1, .min_split = 30}.fit(X, y).nodes()) {
    CHECK((node.left >= 0) == (node.rows >= 30));
  }
}

TEST_CASE("Pruning finds the subtree of least cost, and tune shares one tree", "[tree]") {
  const auto [X, y] = make_mixed_sample(200, 2);
  const Labels class_labels = discretize(y, 3);
  const Problem problem{X, y};
  const auto check = [&](const auto& tree, const auto& response, auto get_cost) {
    const std::vector<TreeNode> full = tree.fit(X, response).nodes();
    const auto candidates = penalty_grid(tree, X, response);
    Index leaves = 0;
    for (const auto& candidate : candidates) {
      const auto least_cost = [&](const std::vector<TreeNode>& nodes, bool may_prune) {
        const std::vector<RowSet> rows = find_rows_by_node(problem, nodes);
        std::vector<double> costs(nodes.size());
        for (Index t = std::ssize(nodes) - 1; t >= 0; --t) {
          const TreeNode& node = nodes[t];
          const double alone =
              node.left < 0 || may_prune ? get_cost(node, rows[t]) + candidate.alpha : infinity;
          costs[t] = node.left < 0 ? alone : std::min(alone, costs[node.left] + costs[node.right]);
        }
        return costs[0];
      };
      const auto pruned = candidate.fit(X, response);
      CHECK(max_relative_error(least_cost(pruned.nodes(), false), least_cost(full, true)) < 1e-12);
      CHECK((leaves == 0 ? pruned.leaves() == 1 : pruned.leaves() > leaves));
      leaves = pruned.leaves();
    }
    CHECK(candidates.size() > 5);
    CHECK(measure_tuning_error(candidates, X, response, 5) < 1e-12);
    const auto few = penalty_grid(tree, X, response, {.count = 4});
    CHECK((few.size() == 4 && few[0] == candidates[0] && few[3] == candidates.back()));
  };
  check(TreeRegressor{}, y,
        [&](const TreeNode& /*node*/, const RowSet& rows) { return problem.impurity(rows); });
  check(TreeClassifier{.categories = {3}}, class_labels,
        [](const TreeNode& node, const RowSet& /*rows*/) {
          return node.rows * (1 - node.probabilities.maxCoeff());
        });

  Vector weights = Vector::Ones(200);
  weights.head(50).setZero();
  const auto counted = penalty_grid(weighted(TreeRegressor{}, weights), X, y);
  CHECK(counted[3].estimator ==
        penalty_grid(TreeRegressor{}, Matrix(X.bottomRows(150)), Vector(y.tail(150)))[3]);
  CHECK(measure_tuning_error(counted, X, y, 4) < 1e-12);
  CHECK(penalty_grid(TreeRegressor{}, X, Vector(Vector::Ones(200))).size() == 1);
  // No split here saves a mistake.
  const Matrix x = Vector::LinSpaced(200, 0, 199);
  const Labels rare =
      x.unaryExpr([](double value) { return static_cast<int>(value) % 20 == 7 ? 1 : 0; });
  CHECK(penalty_grid(TreeClassifier{}, x, rare)[0].fit(x, rare).leaves() == 1);
}

TEST_CASE("Rounding loses no split", "[tree][hard]") {
  const Vector s = vec({0, 0, 0, 0, 1, 1, 1, 1});
  const Matrix x = column({0, 1, 2, 3, 4, 5, 6, 7});
  const std::vector<Sample<Vector>> cases{{add_offset(x, 1.7e9), s},
                                          {x, add_offset(s, 1e9)},
                                          {x, 1e-9 * s},
                                          {column({1 + 0x1p-52, 1 + 0x1p-51}), vec({0, 1})},
                                          {column({-1.7e308, 1.7e308}), vec({0, 1})},
                                          {column({0, 5e-324}), vec({0, 1})}};
  for (const auto& [X, y] : cases) {
    const TreeRegressorModel tree = TreeRegressor{}.fit(X, y);
    CHECK(tree.leaves() == 2);
    CHECK(tree.predict(X) == y);
    CHECK(ForestRegressor{.trees = 2, .bootstrap = false}.fit(X, y).predict(X) == y);
    const Vector boosted = BoostingRegressor{.rounds = 1, .learning_rate = 1}.fit(X, y).predict(X);
    CHECK(max_relative_error(add_offset(boosted, -y[0]), add_offset(y, -y[0])) < 1e-14);
  }
  for (const double unit : {0.1, 0.3, 1.0, 7e-5}) {  // A value midway goes right in any units.
    CHECK(
        TreeRegressor{}.fit(column({unit, 5 * unit}), vec({0, 1})).predict(column({3 * unit}))[0] ==
        1);
  }
  CHECK(TreeRegressor{}
            .fit(column({9.6 - 10, 9.8 - 10}), vec({0, 1}))
            .predict(column({9.7 - 10}))[0] == 1);
  CHECK_ERROR(InvalidInput, "change its units", TreeRegressor{}.fit(x, Vector(1e200 * s)));
  CHECK_ERROR(InvalidInput, "change its units", TreeRegressor{}.fit(x, Vector(1e-200 * s)));
}

TEST_CASE("A split that gains nothing can lead to one that does, however deep", "[tree]") {
  const Matrix square{{0, 0}, {0, 1}, {1, 0}, {1, 1}};
  CHECK(TreeClassifier{}.fit(square, labels({0, 1, 1, 0})).predict(square) == labels({0, 1, 1, 0}));
  const Matrix x = Vector::LinSpaced(1500, 0, 1499);
  const Labels y = x.unaryExpr([](double value) { return static_cast<int>(value) % 2; });
  const TreeClassifierModel chain = TreeClassifier{.alpha = 0.1, .min_leaf = 1}.fit(x, y);
  CHECK(chain.predict(x) == y);
  CHECK(chain.rules().find(std::string(2 * 1498, ' ') + "x0") != std::string::npos);
}

TEST_CASE("A tree sends unseen values to the larger child", "[tree]") {
  const Matrix x = column({1, 2, 3, 4, 5});
  const Matrix unseen = column({not_a_number, 2.5});
  CHECK(TreeRegressor{}.fit(x, vec({0, 0, 0, 1, 1})).predict(unseen) == vec({0, 0}));
  CHECK(TreeRegressor{}.fit(x, vec({0, 1, 1, 1, 1})).predict(unseen) == vec({1, 1}));
  CHECK(TreeRegressor{.categories = {0}}.fit(x, vec({0, 1, 0, 1, 0})).predict(unseen) ==
        vec({0, 0}));
  CHECK(TreeRegressor{.categories = {0}}.fit(x, vec({1, 0, 1, 0, 1})).predict(unseen) ==
        vec({1, 1}));
  CHECK(TreeRegressor{}
            .fit(Matrix(Matrix::Constant(5, 1, not_a_number)), vec({0, 0, 0, 1, 1}))
            .predict(unseen) == vec({0.4, 0.4}));
}

TEST_CASE("Levels with equal means are tied, whatever the rounding", "[tree]") {
  for (int seed = 0; seed < 12; ++seed) {
    Random random(seed);
    const Matrix x = (random.uniform(200, 1) * 60).array().floor();
    const Vector y = (random.uniform(200, 1) * 5).array().floor();
    const auto change = [&](const auto& estimator) {
      return max_relative_error(
          estimator.fit(Matrix(x.reverse()), Vector(2.54 * y.reverse())).predict(x),
          2.54 * estimator.fit(x, y).predict(x));
    };
    CHECK(change(TreeRegressor{.categories = {0}}) < 1e-12);
    CHECK(change(BoostingRegressor{.rounds = 10, .categories = {0}}) < 1e-12);
  }
}

TEST_CASE("The scale of the weights does not limit the size of a tree", "[tree]") {
  const auto data = make_friedman_sample(300, 5, 1);
  const auto leaves = [&](const Vector& weights) {
    return TreeRegressor{}.fit(data.X, data.y, weights).leaves();
  };
  Vector weights = Vector::Ones(300);
  CHECK(leaves(weights / 300) == leaves(weights));
  weights[0] = 1e6 + 0.5;
  CHECK(leaves(weights) > 40);
}

TEST_CASE("A category may have more levels than a byte holds", "[tree]") {
  const Index levels = GENERATE(40, 600);
  Matrix X = Random(1).normal(6000, 2);
  Labels y(6000);
  for (Index i = 0; i < 6000; ++i) {
    X(i, 1) = i % levels == 7 ? not_a_number : static_cast<double>(i % levels);
    y[i] = static_cast<int>(detail::mix_bits(i % levels) % 4);
  }
  const TreeClassifierModel tree = TreeClassifier{.categories = {1}}.fit(X, y);
  CHECK((tree.leaves() == 4 && tree.predict(X) == y));
  CHECK(ForestClassifier{.trees = 9, .features_per_split = 2, .categories = {1}}.fit(X, y).predict(
            X) == y);
  const Vector real = y.cast<double>();
  CHECK(max_relative_error(BoostingRegressor{.rounds = 2, .learning_rate = 1, .categories = {1}}
                               .fit(X, real)
                               .predict(X),
                           real) < 1e-10);
}

TEST_CASE("A tree prints as rules, and is drawn", "[tree]") {
  const double missing = not_a_number;
  const Matrix X{{1, 0},       {2, 0}, {3, 1}, {4, 1}, {1, 2}, {4, 2},
                 {missing, 2}, {5, 2}, {6, 2}, {1, 1}, {9, 0}};
  const Labels y = labels({0, 0, 0, 0, 1, 2, 1, 2, 2, 0, 0});
  const TreeClassifierModel model = TreeClassifier{.categories = {1}}.fit(X, y);
  const TreeNames names{{"age", "<town>"}, {"no", "maybe", "yes"}, {{1, {"Ayr", "Bath", "Cork"}}}};
  CHECK(model.rules(names) ==
        "<town> not in {Cork}: no (100% of 6 rows)\n"
        "<town> in {Cork}\n"
        "  age < 2.5 or missing: maybe (100% of 2 rows)\n"
        "  age >= 2.5: yes (100% of 3 rows)\n");
  CHECK(format_text(TreeRegressor{}.fit(column({1.7e9, 1.7e9 + 1}), vec({1, 2}))) ==
        "x0 < 1700000000.5: 1 (1 row)\nx0 >= 1700000000.5: 2 (1 row)\n");
  CHECK(format_text(TreeRegressor{}.fit(column({1, missing}), vec({1, 2}))) ==
        "x0 is not missing: 1 (1 row)\nx0 is missing: 2 (1 row)\n");
  CHECK(format_text(TreeRegressor{}.fit(column({1, 1}), vec({1, 2}))) == "always: 1.5 (2 rows)\n");
  CHECK(
      format_text(TreeRegressor{}.fit(column({0.10000002, 0.10000004, 0.10000006}), vec({0, 5, 6})))
          .find("x0 < 0.10000005") != std::string::npos);
  CHECK_ERROR(InvalidInput, "1 names for 2 columns", model.rules({{"age"}}));
  CHECK_ERROR(InvalidInput, "1 names for 3 classes", plot_tree(model, {.classes = {"no"}}));

  const auto boxes = [](const std::string& svg) {
    Index count = 0;
    for (std::size_t index = 0; (index = svg.find("<rect x", index + 1)) != std::string::npos;)
      ++count;
    return count;
  };
  const std::string svg = plot_tree(model, names).svg();
  CHECK((boxes(svg) == 3 && svg.find(escape_markup("<town>")) != std::string::npos));
  const auto large = make_friedman_sample(1000, 5, 1);
  CHECK(boxes(plot_tree(TreeRegressor{}.fit(large.X, large.y)).svg()) == 24);
}

TEST_CASE("The options of trees are checked", "[tree]") {
  const auto data = make_mixed_sample(30, 1);
  const auto check_rejected = [&](const char* message, const auto& estimator) {
    CHECK_ERROR(InvalidInput, message, estimator.fit(data.X, data.y));
  };
  check_rejected("alpha must be", TreeRegressor{.alpha = -1});
  check_rejected("min_leaf must be >= 1", TreeRegressor{.min_leaf = 0});
  check_rejected("min_split must be >= 2", TreeRegressor{.min_split = 1});
  check_rejected("max_depth must be >= 1", TreeRegressor{.max_depth = 0});
  check_rejected("max_leaves must be >= 2", TreeRegressor{.max_leaves = 0});
  check_rejected("columns must be from 0 to 3, got 4", TreeRegressor{.categories = {4}});
  check_rejected("trees must be >= 1", ForestRegressor{.trees = 0});
  check_rejected("features_per_split must be at most", ForestRegressor{.features_per_split = 5});
  check_rejected("rounds must be >= 0", BoostingRegressor{.rounds = -1});
  check_rejected("learning_rate must be above 0", BoostingRegressor{.learning_rate = not_a_number});
  check_rejected("max_leaves must be >= 2", BoostingRegressor{.max_leaves = 1});
  check_rejected("row_fraction must be above 0", BoostingRegressor{.row_fraction = 0});
  check_rejected("patience must be >= 1", BoostingRegressor{.patience = 0});
  check_rejected("validation_fraction must be above 0 and below 1",
                 BoostingRegressor{.validation_fraction = 1});
  check_rejected("quantile needs .loss", BoostingRegressor{.quantile = 0.9});
}

}  // namespace cart_test
