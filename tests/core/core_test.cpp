#include <atomic>

#include "support/support.hpp"

namespace core_test {

static_assert(Regressor<LeastSquares> && Regressor<Ridge> && Regressor<KnnRegressor>);
static_assert(!Classifier<LeastSquares> && !Regressor<Lda> && !Regressor<int>);
static_assert(Classifier<IndicatorRegression> && !ProbabilisticClassifier<IndicatorRegression>);
static_assert(ProbabilisticClassifier<Lda> && ProbabilisticClassifier<KnnClassifier>);
static_assert(Transformer<Standardize> && Transformer<Lda> && !Transformer<Ridge>);
static_assert(Regressor<Pipeline<Standardize, Ridge>> && !Classifier<Pipeline<Standardize, Ridge>>);
static_assert(ProbabilisticClassifier<Tuned<BayesRule<Qda>, KFold>>);
static_assert(Splitter<KFold> && Splitter<StratifiedKFold> && Splitter<Holdout> && !Splitter<Lda>);
static_assert(Loss<SquaredError> && Loss<Brier> && Loss<LossMatrix> && !Loss<KFold>);
static_assert(Population<RegressionPopulation> && Population<MixturePopulation> &&
              !Population<int>);
static_assert(std::is_aggregate_v<Ridge> && std::is_aggregate_v<Lda> &&
              std::ranges::range<Partition>);

TEST_CASE("Random gives the published generator's numbers", "[core]") {
  // From a separate implementation of SplitMix64 and xoshiro256++ in Python's exact integers.
  Random random(42);
  CHECK(random.bits() == 15021278609987233951ULL);
  CHECK(random.bits() == 5881210131331364753ULL);
  std::vector<Index> order = detail::make_sequence(0, 10);
  Random(1).shuffle(order);
  CHECK(order == std::vector<Index>{1, 4, 5, 3, 6, 2, 9, 0, 8, 7});
  CHECK(Random(1, 1).bits() != Random(1, 2).bits());
  CHECK(Random(1, 2).bits() != Random(2, 1).bits());
}

TEST_CASE("Random's distributions have their moments", "[core]") {
  constexpr Index n = 200'000;
  Random random(7);
  const Eigen::ArrayXd normal = random.normal(n, 1);
  const Eigen::ArrayXd uniform = random.uniform(n, 1);
  const double four_se = 4 / std::sqrt(n);
  CHECK(std::abs(normal.mean()) < four_se);
  CHECK(std::abs(normal.square().mean() - 1) < four_se * std::sqrt(2));
  CHECK(std::abs(normal.square().square().mean() - 3) < four_se * std::sqrt(96));
  CHECK(std::abs((normal.head(n - 1) * normal.tail(n - 1)).mean()) < four_se);
  CHECK(std::abs(uniform.mean() - 0.5) < four_se / std::sqrt(12));
  CHECK((uniform.minCoeff() >= 0 && uniform.maxCoeff() < 1));
  CHECK_ERROR(InvalidInput, "count must be >= 1", random.below(0));
}

TEST_CASE("Stored matrices are read in place", "[core]") {
  const Matrix X = Random(1).normal(9, 5);
  const Eigen::MatrixXf single = X.cast<float>();
  CHECK(detail::make_view(X.block(2, 1, 4, 3)).values == &X(2, 1));
  CHECK(detail::make_view(X.transpose()).values == X.data());
  CHECK(detail::make_view(single.array()).values == single.data());
  CHECK(detail::to_matrix(detail::make_view(X.row(3))) == X.row(3));
  CHECK(detail::to_matrix(detail::make_view(X.diagonal())) == X.diagonal());
  CHECK(detail::to_matrix(detail::make_view(X.array() * 2)) == 2 * X);
  const auto every_other = X(Eigen::seq(1, 7, 2), Eigen::seq(0, 4, 2));
  CHECK(detail::to_matrix(detail::make_view(every_other)) == Matrix(every_other));
  const std::vector<Index> outer{8, 3, 5};
  const std::vector<Index> inner{2, 0};
  const OwningSampleView part(detail::make_view(X), outer);
  CHECK(detail::to_matrix(OwningSampleView(part, inner)) == take_rows(X, {5, 8}));
}

TEST_CASE("Parallel loops merge in order and throw the earliest error", "[core]") {
  const detail::ThreadScope threads(GENERATE(1, 2, 7));
  std::vector<Index> merged;
  detail::parallel_reduce(
      50, [](Index task) { return task; }, [&](Index task) { merged.push_back(task); });
  CHECK(merged == detail::make_sequence(0, 50));
  CHECK_ERROR(FitError, "task 11", detail::parallel_for(50, [](Index task) {
                if (task > 10) detail::fail<FitError>({"task ", task});
              }));
}

TEST_CASE("Classes may be any integers", "[core]") {
  constexpr int low = std::numeric_limits<int>::min();
  constexpr int high = std::numeric_limits<int>::max();
  const auto sparse = detail::encode_classes(labels({high, low, 0, high}));
  CHECK(sparse.classes == labels({low, 0, high}));
  CHECK(sparse.codes == labels({2, 0, 1, 2}));
  CHECK(detail::encode_classes(labels({5, 3, 5})).codes == labels({1, 0, 1}));
  const Eigen::Matrix<long long, 2, 1> too_large(1, 1LL << 40);
  CHECK_ERROR(InvalidInput, "row 1 does not fit",
              KnnClassifier{.k = 1}.fit(column({1, 2}), too_large));
}

TEST_CASE("A table of text lines up, and rounds as asked", "[core]") {
  CHECK(format_text(
            TextTable({"rule", "k", "error"}, 2).row({"na\xC3\xAFve", 15, 0.126}).row({"1-NN"})) ==
        "rule    k  error\nna\xC3\xAFve  15   0.13\n1-NN\n");
  CHECK(format_text(TextTable({'x', -0.001, -0.01}, 2)) == "x  0.00  -0.01\n");
  CHECK(format_text(TextTable({1.0 / 3, 1234567})) == "0.333333  1234567\n");
  CHECK(format_text(TextTable({-std::numeric_limits<double>::max()}, 20)).size() ==
        1 + 309 + 21 + 1);
  CHECK_ERROR(InvalidInput, "decimals must be from 0 to 20, got -1", TextTable({"a"}, -1));
}

}  // namespace core_test
