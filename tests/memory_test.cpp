// Each request here needs a terabyte or more.
#include "support/support.hpp"

namespace memory_test {

constexpr Index many = 400'000;

TEST_CASE("A result too large for memory is refused with its size", "[memory]") {
  CHECK_ERROR(InvalidInput,
              "the draws, 1000000 x 1000000, would take 8000 GB, and this machine has",
              Random().normal(1'000'000, 1'000'000));
  const auto [X, y] = make_linear_sample({.row_count = 20, .column_count = 3});
  const Matrix tall = Matrix::Zero(4'000'000, 3);
  CHECK_ERROR(InvalidInput, "the new columns, 4000000 x 39710, would take 1270.7 GB",
              Polynomial{.degree = 60, .interactions = true}.fit(X).transform(tall));
  CHECK_ERROR(InvalidInput, "would take",
              LeastSquares{}.fit(Matrix::Zero(many, many), Vector(Vector::Zero(many))));
  CHECK_ERROR(InvalidInput, "the nodes of the trees",
              ForestRegressor{.trees = Index{1} << 40}.fit(X, y));
  CHECK_ERROR(InvalidInput, "the path", lasso_path(Lasso{}, X, y, {.count = Index{1} << 40}));
  CHECK_ERROR(InvalidInput, "the folds of all the repeats",
              cross_validate(UserLine{}, X, y, repeated(KFold{}, Index{1} << 40)));
  CHECK_ERROR(
      InvalidInput, "the replicates",
      bootstrap([](const Vector& v) { return v.mean(); }, y, {.replicates = Index{1} << 40}));
  CHECK_ERROR(InvalidInput, "the errors of the permutations",
              permutation_test(UserLine{}, X, y, KFold{}, {.permutations = Index{1} << 40}));
  CHECK_ERROR(InvalidInput, "the trees", BoostingRegressor{.rounds = Index{1} << 40}.fit(X, y));

  const Vector x = Vector::LinSpaced(many, 0, 1);
  CHECK_ERROR(InvalidInput, "400000 x 400000", KnnRegressor{many}.fit(x, x).neighbors(x));
  CHECK_ERROR(InvalidInput, "400000 x 400000", GaussianMixture{many}.fit(x));
  CHECK_ERROR(InvalidInput, "a batch's units",
              MlpRegressor{.hidden = {many}, .batch_size = many}.fit(x, x));
  CHECK_ERROR(InvalidInput, "the graph", Isomap{.components = 1, .neighbors = many}.fit(x));
}

TEST_CASE("A class for every row is refused where that cannot fit in memory", "[memory]") {
  const Matrix x = Vector::LinSpaced(many, 0, 1);
  const Labels ids = Labels::LinSpaced(many, 1, many);
  CHECK_ERROR(InvalidInput, "400000 x 400000", confusion_matrix(ids, ids));
  CHECK_ERROR(InvalidInput, "400000 x 400000", IndicatorRegression{}.fit(x, ids));
  CHECK_ERROR(InvalidInput, "400000 x 400000", ForestClassifier{}.fit(x, ids));
  CHECK_ERROR(InvalidInput, "400000 x 400000", BoostingClassifier{}.fit(x, ids));
  CHECK_ERROR(InvalidInput, "400000 x 400000", KnnClassifier{}.fit(x, ids).probabilities(x));
}

}  // namespace memory_test
