#include "support/support.hpp"

namespace tree_published_test {

TEST_CASE("Pruned trees on spam are those of rpart", "[tree][data][once]") {
  const TrainAndTest data = read_spam_split();
  const auto& [X, y] = data.train;
  TreeClassifier tree{.min_leaf = 7, .min_split = 20, .impurity = Impurity::entropy};
  for (const auto& [alpha, leaves, training, test] :
       {std::tuple(20.0, 7, 284, 156), {6, 10, 253, 153}, {2.8, 36, 151, 125}}) {
    tree.alpha = alpha;
    const TreeClassifierModel model = tree.fit(X, y);
    CHECK(model.rules().starts_with("x52 < 0.0555\n"));
    CHECK(model.leaves() == leaves);
    CHECK(count_mismatches(y, model.predict(X)) == training);
    CHECK(count_mismatches(data.test.y, model.predict(data.test.X)) == test);
  }
  for (const TreeClassifier& full : {tree, TreeClassifier{}}) {
    const auto candidates = penalty_grid(full, X, y);
    const Index errors =
        data.count_test_errors(candidates[tune(candidates, X, y, KFold{}).within_one_se[0]]);
    CAPTURE(errors);
    CHECK((errors >= 120 && errors <= 154));
  }
}

TEST_CASE("Forests and boosting miss at most 5.2% of the spam test rows", "[tree][data][once]") {
  const TrainAndTest data = read_spam_split();
  CHECK(data.count_test_errors(ForestClassifier{}) <= 79);
  CHECK(data.count_test_errors(BoostingClassifier{}) <= 79);
  CHECK(std::abs(data.count_test_errors(
                     BoostingClassifier{.rounds = 500, .max_leaves = 5, .lambda = 0}) -
                 76) <= 5);
}

}  // namespace tree_published_test
