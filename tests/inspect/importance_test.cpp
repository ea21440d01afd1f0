#include "support/support.hpp"

namespace importance_test {

TEST_CASE("Shuffling a column of a linear truth adds 2 b^2 var(x)", "[inspect]") {
  Random random(1);
  const Matrix X = random.normal(5000, 3);
  const Vector y = X * vec({1, 0, -2}) + random.normal(5000, 1);
  const FixedFolds folds{assign_folds(5000, 5)};
  const Importance result =
      permutation_importance(Ridge{}, X, y, folds, {.names = {"a", "b", "c"}});
  CHECK(max_relative_error(result.increases, vec({2, 0, 8})) < 0.04);
  CHECK(result.order == std::vector<Index>{2, 0, 1});
  CHECK(max_relative_error(result.error, cross_validate(Ridge{}, X, y, folds).error) < 1e-12);
  CHECK(format_text(result).find("\nc ") < format_text(result).find("\na "));
  CHECK(is_thread_count_invariant([&](const Run& run) {
    return permutation_importance(UserLine{}, X, y, folds, {}, run).increases;
  }));

  const Importance together =
      permutation_importance(Ridge{}.fit(X, y), X, y, {.sets = {{0, 2}, {1}}});
  CHECK((max_relative_error(together.increases, vec({10, 0})) < 0.04 &&
         together.names[0] == "columns 0 2"));
  // A fold of one row has nothing to shuffle within itself.
  const Matrix few = X.topRows(300);
  CHECK(max_relative_error(permutation_importance(Ridge{}, few, Vector(y.head(300)),
                                                  FixedFolds{assign_folds(300, 300)})
                               .increases,
                           vec({2, 0, 8})) < 0.2);
  CHECK_ERROR(InvalidInput, "from 0 to 2, got 3",
              permutation_importance(Ridge{}, X, y, folds, {.sets = {{3}}}));
  Matrix broken = X;
  broken(4900, 1) = not_a_number;
  CHECK_ERROR(InvalidInput, "at row 4900", permutation_importance(Ridge{}.fit(X, y), broken, y));
  CHECK_ERROR(InvalidInput, "1 names for 3",
              permutation_importance(Ridge{}, X, y, folds, {.names = {"a"}}));
}

TEST_CASE("Importance is judged on held-out rows", "[inspect]") {
  const Matrix X = Random(1).normal(1500, 2);
  const Importance noise =
      permutation_importance(KnnClassifier{1}, X, Labels(assign_folds(1500, 2)), KFold{});
  CHECK(noise.increases.cwiseAbs().maxCoeff() < 0.05);  // On its training rows it would be 0.5.
}

TEST_CASE("Partial dependence is the mean prediction with one column fixed", "[inspect]") {
  const auto [X, y] = make_class_sample({.row_count = 9000});
  const LdaModel model = Lda{}.fit(X, y);
  const PartialDependence result = partial_dependence(model, X, 1, {.points = 5});
  CHECK((result.values[0] == X.col(1).minCoeff() && result.values[4] == X.col(1).maxCoeff()));
  CHECK(result.classes == model.classes());
  Matrix fixed = X;
  fixed.col(1).setConstant(result.values[2]);
  CHECK(max_relative_error(result.means.row(2), model.probabilities(fixed).colwise().mean()) <
        1e-13);
  CHECK(is_thread_count_invariant(
      [&](const Run& run) { return partial_dependence(model, X, 1, {.points = 3}, run).means; }));
  const IndicatorModel votes = IndicatorRegression{}.fit(X, y);
  CHECK(partial_dependence(votes, X, 1, {.values = {result.values[2]}}).means(0, 1) ==
        static_cast<double>(find_rows(votes.predict(fixed), 2).size()) / 9000);

  const Matrix levels = column({3, 1, 3, not_a_number, 2});
  const PartialDependence line = partial_dependence(UserLine::Model{0, 1, 2}, levels, 0);
  CHECK(join_columns({line.values, line.means}) == Matrix{{1, 3}, {2, 5}, {3, 7}});
  CHECK_ERROR(InvalidInput, "one response at a time", partial_dependence(Ridge{}.fit(X, X), X, 0));
  CHECK_ERROR(InvalidInput, "from 0 to 3, got 4", partial_dependence(model, X, 4));
}

}  // namespace importance_test
