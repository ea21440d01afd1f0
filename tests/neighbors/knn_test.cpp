#include "support/support.hpp"

namespace knn_test {

using Indices = Eigen::Matrix<Index, -1, -1>;

/// Each training row's weight for one query, straight from the definition.
Vector compute_reference_weights(const Matrix& X, const Eigen::RowVectorXd& query,
                                 const KnnRegressor& knn, Vector& distances) {
  distances.resize(X.rows());
  for (Index i = 0; i < X.rows(); ++i) {
    switch (knn.distance) {
      case Distance::euclidean:
        distances[i] = (X.row(i) - query).stableNorm();
        break;
      case Distance::manhattan:
        distances[i] = (X.row(i) - query).cwiseAbs().sum();
        break;
      case Distance::cosine:
        distances[i] = (X.row(i).stableNormalized() - query.stableNormalized()).squaredNorm() / 2;
    }
  }
  Vector sorted = distances;
  std::sort(sorted.data(), sorted.data() + sorted.size());
  const double last = sorted[knn.k - 1];
  const Eigen::ArrayXd nearer = (distances.array() < last * (1 - 1e-12)).cast<double>();
  const Eigen::ArrayXd tied = ((distances.array() - last).abs() <= last * 1e-12).cast<double>();
  Eigen::ArrayXd weights = nearer + tied * (static_cast<double>(knn.k) - nearer.sum()) / tied.sum();
  if (knn.weights == Weights::distance) {
    weights *= sorted[0] == 0 ? Eigen::ArrayXd((distances.array() == 0).cast<double>())
                              : Eigen::ArrayXd(sorted[0] / distances.array());
  }
  distances = sorted.head(knn.k);
  return weights / weights.sum();
}

double compute_reference_median(const Vector& y, const Vector& weights) {
  double low = infinity;
  double high = infinity;
  for (Index i = 0; i < y.size(); ++i) {
    if (weights[i] == 0) continue;
    const double reached = weights.dot((y.array() <= y[i]).cast<double>().matrix());
    if (reached >= 0.5 - 1e-13) low = std::min(low, y[i]);
    if (reached > 0.5 + 1e-13) high = std::min(high, y[i]);
  }
  return (low + high) / 2;
}

/// 1,500 training rows and then 40 queries.
Matrix make_ill_conditioned_rows(const std::string& kind, Index p) {
  Random random(p);
  Matrix X = random.normal(1540, p);
  if (kind == "offset") X = add_offset(X, 1.7e9);
  if (kind == "tiny") X *= 1e-250;
  if (kind == "huge") X *= 1e250;
  if (kind == "ties") X = (random.uniform(1540, p) * 3).array().ceil();
  if (kind == "heavy tails") X = X.cwiseQuotient(random.normal(1540, p));
  if (kind == "one wide column") X.col(0) *= 1e7;
  if (kind == "far clusters")
    X += 1e8 * (random.uniform(1540, 1) * 2).array().floor().matrix().replicate(1, p);
  if (kind == "far queries") X.bottomRows(40) *= 30;
  if (kind == "sorted") X.col(0) = Vector::LinSpaced(1540, 0.5, 500);
  if (kind == "sparse") X = (X.array() > 1.5).select(X, 0.01);
  return X;
}

TEST_CASE("Every search equals the definition", "[neighbors][long]") {
  const std::string kind =
      GENERATE("plain", "offset", "tiny", "huge", "ties", "heavy tails", "one wide column",
               "far clusters", "far queries", "sorted", "sparse");
  const auto [p, k] = GENERATE(table<Index, Index>({{1, 4}, {3, 1}, {6, 70}, {33, 10}}));
  const Distance distance = GENERATE(Distance::euclidean, Distance::manhattan, Distance::cosine);
  // Angles of 1e-9 are known to few digits, so there the definition itself is not sharp.
  const bool narrow = kind == "offset" || kind == "far clusters" || kind == "one wide column" ||
                      kind == "sparse" || kind == "ties";
  CAPTURE(kind, p, k, distance);
  const Matrix all = make_ill_conditioned_rows(kind, p);
  const Matrix X = all.topRows(1500);
  const Matrix queries = all.bottomRows(40);
  const Vector y = Random(1).normal(1500, 1);
  KnnRegressor knn{
      .k = k, .weights = p % 2 == 0 ? Weights::distance : Weights::uniform, .distance = distance};
  Vector means(40);
  Vector medians(40);
  Matrix distances(40, k);
  for (Index q = 0; q < 40; ++q) {
    Vector nearest;
    const Vector weights = compute_reference_weights(X, queries.row(q), knn, nearest);
    means[q] = weights.dot(y);
    medians[q] = compute_reference_median(y, weights);
    distances.row(q) = nearest;
  }
  const Vector automatic = knn.fit(X, y).predict(queries);
  const Neighbors neighbors = knn.fit(X, y).neighbors(queries);
  for (const Search search : {Search::brute_force, Search::kd_tree}) {
    knn.search = search;
    const KnnRegressorModel model = knn.fit(X, y);
    CHECK(model.predict(queries) == automatic);
    CHECK(model.neighbors(queries).indices == neighbors.indices);
  }
  if (narrow && distance == Distance::cosine) return;
  CHECK(max_relative_error(automatic, means) < 1e-11);
  CHECK(max_relative_error(neighbors.distances, distances) < 1e-11);
  knn.average = Average::median;
  CHECK(max_relative_error(knn.fit(X, y).predict(queries), medians) < 1e-15);
}

TEST_CASE("Distances do not collapse far from the origin", "[neighbors]") {
  const Matrix X = add_offset(column({0, 3, 7, 12, 20}), 1.7e9);
  const Vector y = vec({10, 20, 30, 40, 50});
  const auto model =
      KnnRegressor{.k = 2, .search = GENERATE(Search::brute_force, Search::kd_tree)}.fit(X, y);
  const Index count = GENERATE(1, 1000);
  const Matrix queries = Matrix::Constant(count, 1, 1700000008);
  CHECK(model.predict(queries) == Vector::Constant(count, 35));
  CHECK(model.neighbors(queries).indices == Indices{{2, 3}}.replicate(count, 1));
  CHECK(model.neighbors(queries).distances == Matrix{{1, 4}}.replicate(count, 1));
  CHECK(model.effective_parameters() == 2.5);
  CHECK_ERROR(InvalidInput, "k must be >= 1, got 0", KnnRegressor{.k = 0}.fit(X, y));
  CHECK_ERROR(InvalidInput, "at most the number of rows, 5, got 6", KnnRegressor{.k = 6}.fit(X, y));
  CHECK_ERROR(InvalidInput, "fold 0: KnnRegressor::fit: k must be at most the number of rows, 4",
              cross_validate(KnnRegressor{.k = 5}, X, y, LeaveOneOut{}));
  CHECK_ERROR(
      InvalidInput, "k must be at most",
      cross_validate(KnnRegressor{.k = std::numeric_limits<Index>::max()}, X, y, LeaveOneOut{}));
  CHECK_ERROR(FitError, "row 1 is so far", model.predict(column({1, 1e300})));
}

TEST_CASE("Tied rows share their weight and are listed by row", "[neighbors]") {
  const Search search = GENERATE(Search::brute_force, Search::kd_tree);
  const Matrix X = column({-1, 1}).replicate(50, 1);
  const Vector y = Vector::LinSpaced(100, 0, 99);
  CHECK(max_relative_error(KnnRegressor{.k = 3, .search = search}.fit(X, y).predict(column({0}))[0],
                           49.5) < 1e-15);
  CHECK(KnnRegressor{.k = 3, .search = search}.fit(X, y).neighbors(column({0})).indices ==
        Indices{{0, 1, 2}});
  CHECK(KnnRegressor{.k = 4, .search = search}.fit(X, y).neighbors(column({0})).indices ==
        Indices{{0, 1, 2, 3}});
  CHECK(max_relative_error(KnnRegressor{.k = 2, .search = search}
                               .fit(column({1, -(1 + 0.8e-12), 1 + 1.6e-12}), vec({0, 0, 3}))
                               .predict(column({0}))[0],
                           1) < 1e-15);
  // 0.3 - 0.2 and 0.2 - 0.1 differ in the last bit.
  CHECK(KnnClassifier{.k = 1, .search = search}
            .fit(column({0.3, 0.1}), labels({8, 5}))
            .predict(column({0.2}))[0] == 5);
  const KnnRegressor by_angle{.k = 1, .distance = Distance::cosine, .search = search};
  CHECK(by_angle.fit(Matrix{{1, 3}, {7, 21}, {3, 1}}, vec({1, 2, 9})).predict(Matrix{{5, 15}})[0] ==
        1.5);
  CHECK_ERROR(InvalidInput, "row 1 is all zero", by_angle.fit(Matrix{{1, 3}, {0, 0}}, vec({1, 2})));
}

TEST_CASE("Leave-one-out leaves out the row, not its duplicates", "[neighbors]") {
  const Matrix X = column({0, 0, 0, 5, 5});
  const Vector expected = vec({3, 2.5, 1.5, 16, 8});
  const KnnRegressor knn{.k = 1};
  CHECK(cross_validate(knn, X, vec({1, 2, 4, 8, 16}), LeaveOneOut{}).predictions == expected);
  CHECK(
      cross_validate(knn, Matrix(X.reverse()), vec({16, 8, 4, 2, 1}), LeaveOneOut{}).predictions ==
      expected.reverse());
  CHECK(cross_validate(knn, X, vec({1e20, 2, 4, 8, 16}), LeaveOneOut{}).predictions[0] == 3);
}

TEST_CASE("Repeated points cost a query nothing", "[neighbors][long]") {
  const Matrix X = Matrix{{0, 1}, {1, 1}}.replicate(100'000, 1);
  const Vector y = Vector::LinSpaced(200'000, 0, 199'999);
  const KnnRegressor knn{.k = 3,
                         .search = GENERATE(Search::brute_force, Search::kd_tree),
                         .average = GENERATE(Average::mean, Average::median)};
  const KnnRegressorModel model = knn.fit(X, y);
  // Paying for each tied row would take 2e10 steps.
  const Matrix queries = Matrix{{0.25, 1}}.replicate(200'000, 1);
  CHECK(max_relative_error(model.predict(queries), Vector::Constant(200'000, 99'999)) < 1e-14);
  const Neighbors neighbors = model.neighbors(queries);
  CHECK(neighbors.indices.bottomRows(1) == Indices{{0, 2, 4}});
  CHECK(neighbors.distances == Matrix::Constant(200'000, 3, 0.25));
}

TEST_CASE("A deep tree built in parallel agrees with the scan", "[neighbors]") {
  Random random(2);
  const Matrix X = (random.normal(40'000, 3) * 3).array().exp();
  const Matrix queries = (random.normal(300, 3) * 3).array().exp();
  const Vector y = Vector::Zero(40'000);
  CHECK(KnnRegressor{.search = Search::kd_tree}.fit(X, y).neighbors(queries).indices ==
        KnnRegressor{.search = Search::brute_force}.fit(X, y).neighbors(queries).indices);
}

TEST_CASE("Votes are the means of class indicators", "[neighbors]") {
  auto [X, y] = make_class_sample({.row_count = 300, .column_count = 2});
  X = X.array().round();
  const Weights weights = GENERATE(Weights::uniform, Weights::distance);
  const KnnClassifierModel model = KnnClassifier{7, weights}.fit(X, y);
  const Matrix queries = add_offset(X, GENERATE(0.0, 0.5));
  for (Index k = 0; k < 3; ++k) {
    const Vector indicator = (y.array() == model.classes()[k]).cast<double>();
    CHECK(max_relative_error(model.probabilities(queries).col(k),
                             KnnRegressor{7, weights}.fit(X, indicator).predict(queries)) < 1e-14);
  }
}

TEST_CASE("One search for every k equals refitting", "[neighbors][long]") {
  const Index folds = GENERATE(3, 60);
  const bool ties = GENERATE(false, true);
  auto [X, classes] = make_class_sample({.column_count = GENERATE(2, 9)});
  if (ties) X = X.array().round() + 0.5;
  classes[4] = 99;
  std::vector<KnnRegressor> regressors;
  std::vector<KnnClassifier> classifiers;
  for (const Index k : {7, 1, 40, 2, 7}) {
    for (const Weights weights : {Weights::uniform, Weights::distance}) {
      for (const Distance distance : {Distance::euclidean, Distance::manhattan, Distance::cosine}) {
        classifiers.push_back({k, weights, distance});
        regressors.push_back({k, weights, distance});
        regressors.push_back({k, weights, distance, Search::automatic, Average::median});
      }
    }
  }
  CHECK(measure_tuning_error(regressors, X, make_linear_sample().y, folds) < 1e-13);
  CHECK(measure_tuning_error(classifiers, X, classes, folds) < 1e-13);
}

TEST_CASE("Zip digits: k-NN, least squares and LDA", "[neighbors][data]") {
  const auto read = [](const std::string& name) {
    const Table table = read_dataset(name);
    return Sample<Labels>{table.matrix(table.names_except({"digit"})), table.labels("digit")};
  };
  const Sample<Labels> train = read("zip_train");
  const Sample<Labels> test = read("zip_test");
  CHECK(count_mismatches(test.y, KnnClassifier{1}.fit(train.X, train.y).predict(test.X)) == 113);
  const LdaModel lda = Lda{}.fit(train.X, train.y);
  CHECK(count_mismatches(train.y, lda.predict(train.X)) == 452);
  CHECK(count_mismatches(test.y, lda.predict(test.X)) == 230);

  const auto two_and_three = [](const Sample<Labels>& all) {
    const auto rows = find_rows(all.y / 2, 1);
    return Sample<Labels>{take_rows(all.X, rows), all.y(rows)};
  };
  const Sample<Labels> seen = two_and_three(train);
  const Sample<Labels> unseen = two_and_three(test);
  const auto errors = [&](const auto& model) {
    return std::pair<Index, Index>(count_mismatches(seen.y, model.predict(seen.X)),
                                   count_mismatches(unseen.y, model.predict(unseen.X)));
  };
  const IndicatorModel linear = IndicatorRegression{}.fit(seen.X, seen.y);
  CHECK(errors(linear) == std::pair<Index, Index>(8, 15));
  CHECK(linear.regression().rank() == 256);
  CHECK(max_relative_error(linear.regression().rss()[1], 34.46348123) < 1e-9);
  for (const auto& [k, training, testing] :
       {std::array<Index, 3>{1, 0, 9}, {3, 7, 11}, {5, 8, 11}, {7, 9, 12}, {15, 13, 14}}) {
    CHECK(errors(KnnClassifier{k}.fit(seen.X, seen.y)) == std::pair(training, testing));
  }
}

}  // namespace knn_test
