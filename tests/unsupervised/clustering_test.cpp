#include "support/support.hpp"

namespace clustering_test {

/// Round clusters of unit spread, whose centres are about `separation` from each other.
Sample<Labels> make_blobs(Index rows, Index columns, int count, double separation, Seed seed = 1) {
  Random random(seed);
  const Matrix centres = separation * random.normal(count, columns);
  Sample<Labels> data{random.normal(rows, columns), Labels(rows)};
  for (Index i = 0; i < rows; ++i)
    data.X.row(i) += centres.row(data.y[i] = static_cast<int>(i % count));
  return data;
}

Labels find_reference_nearest(const Matrix& X, const Matrix& centres) {
  Labels nearest(X.rows());
  for (Index i = 0; i < X.rows(); ++i)
    (centres.rowwise() - X.row(i)).rowwise().squaredNorm().minCoeff(&nearest[i]);
  return nearest;
}

TEST_CASE("k-means takes Lloyd's steps", "[kmeans]") {
  Matrix X = make_blobs(2500, 5, 4, 1).X;
  X(77, 0) = 25;  // Outside the radius of the quantised copy.
  Matrix centres = X.topRows(7);
  const KMeansModel model =
      KMeans{.clusters = 7, .max_iterations = 12, .tolerance = 0, .start = centres}.fit(X);
  for (int iteration = 0; iteration < 12; ++iteration) {
    const Labels nearest = find_reference_nearest(X, centres);
    for (int c = 0; c < 7; ++c)
      centres.row(c) = take_rows(X, find_rows(nearest, c)).colwise().mean();
  }
  const Labels nearest = find_reference_nearest(X, centres);
  CHECK(max_relative_error(model.centres(), centres) < 1e-13);
  CHECK((model.labels() == nearest && model.predict(X) == nearest));
  CHECK((model.iterations() == 12 && !model.converged()));
  CHECK(max_relative_error(model.transform(X).col(3),
                           (X.rowwise() - centres.row(3)).rowwise().norm()) < 1e-13);
  CHECK(max_relative_error(model.within_sum_of_squares(),
                           model.transform(X).rowwise().minCoeff().squaredNorm()) < 1e-13);
}

TEST_CASE("k-means finds many clusters, also when some are very far away", "[kmeans]") {
  auto [X, y] = make_blobs(600, 3, 20, 100);
  CHECK(adjusted_rand_index(KMeans{20, 1}.fit(X).labels(), y) == 1);
  for (Index i = 0; i < 600; ++i) X(i, 0) += y[i] < 10 ? 1e12 : 0;
  const KMeansModel model = KMeans{20}.fit(X);
  CHECK((adjusted_rand_index(model.labels(), y) == 1 && model.converged()));
  CHECK(model.labels() == KMeans{.clusters = 20, .seed = 5}.fit(X).labels());
  CHECK(max_relative_error(model.within_sum_of_squares(), 580 * 3) < 0.1);
}

TEST_CASE("Rounding does not number clusters that tie in a coordinate", "[kmeans][mixture][hard]") {
  // Three clusters, far apart, hold the same first coordinates in different orders.
  Random random(GENERATE(1, 2, 3, 4));
  const Matrix across = add_offset(random.normal(20, 1), GENERATE(0.0, 1e6));
  Matrix X = random.normal(60, 5);
  Labels expected(60);
  for (int c = 0; c < 3; ++c) {
    std::vector<Index> order = detail::make_sequence(0, 20);
    random.shuffle(order);
    for (int i = 0; i < 20; ++i) {
      X(20 * c + i, 0) = across(order[i], 0);
      for (int j = 1; j < 5; ++j) X(20 * c + i, j) += 100 * c;
      expected[20 * c + i] = c;
    }
  }
  CHECK(KMeans{3}.fit(X).labels() == expected);
  CHECK(GaussianMixture{.components = 3, .restarts = 20}.fit(X).predict(X) == expected);
}

TEST_CASE("No cluster is empty", "[kmeans][hard]") {
  const KMeansModel model =
      KMeans{.clusters = 3, .start = column({0, 10, 100})}.fit(column({0, 1, 10, 11}));
  CHECK(model.within_sum_of_squares() == 0.5);
  CHECK(
      (model.centres().allFinite() && detail::encode_classes(model.labels()).classes.size() == 3));
  CHECK_ERROR(FitError, "only 2 distinct rows", KMeans{3}.fit(column({0, 0, 0, 5, 5})));
  CHECK_ERROR(InvalidInput, "start must be 3 x 1",
              KMeans{.clusters = 3, .start = column({0})}.fit(column({0, 1, 2})));
  CHECK(KMeans{}.fit(column({0, 4})).predict(column({2}))[0] == 0);
}

TEST_CASE("A mixture is a fixed point of EM, with the likelihood of the formula", "[mixture]") {
  const CovarianceForm form = GENERATE(CovarianceForm::full, CovarianceForm::diagonal);
  const Matrix X = make_class_sample({.row_count = 300, .column_count = 2, .seed = 4}).X;
  const GaussianMixtureModel model = GaussianMixture{2, form, 1, 3000, 1e-14, 0}.fit(X);
  Matrix terms(300, 2);
  for (Index k = 0; k < 2; ++k) {
    const Matrix S = model.covariance(k);
    const double determinant = S(0, 0) * S(1, 1) - S(0, 1) * S(1, 0);
    for (Index i = 0; i < 300; ++i) {
      const double a = X(i, 0) - model.means()(k, 0);
      const double b = X(i, 1) - model.means()(k, 1);
      const double distance =
          (a * a * S(1, 1) - 2 * a * b * S(0, 1) + b * b * S(0, 0)) / determinant;
      terms(i, k) = model.weights()[k] * std::exp(-distance / 2) /
                    (2 * std::numbers::pi * std::sqrt(determinant));
    }
  }
  const Vector density = terms.rowwise().sum();
  const Matrix responsibilities = density.cwiseInverse().asDiagonal() * terms;
  CHECK(max_relative_error(model.probabilities(X), responsibilities) < 1e-12);
  CHECK(max_relative_error(model.log_density(X), density.array().log()) < 1e-13);
  CHECK(max_relative_error(model.bic(),
                           -2 * density.array().log().sum() +
                               std::log(300) * (form == CovarianceForm::full ? 11 : 9)) < 1e-13);
  const Matrix centred = X.rowwise() - model.means().row(1);
  Matrix scatter =
      detail::product(centred.transpose(), Matrix(responsibilities.col(1).asDiagonal() * centred)) /
      responsibilities.col(1).sum();
  if (form == CovarianceForm::diagonal) scatter(0, 1) = scatter(1, 0) = 0;
  CHECK((model.converged() &&
         max_relative_error(model.weights()[1], responsibilities.col(1).mean()) < 1e-6));
  CHECK(max_relative_error(model.covariance(1), scatter) < 1e-5);
}

TEST_CASE("BIC finds the number of components, none of which collapses", "[mixture]") {
  auto [X, y] = make_blobs(300, 2, 3, 8);
  Vector scores(5);
  for (Index k = 0; k < 5; ++k)
    scores[k] = GaussianMixture{.components = k + 1, .restarts = 2}.fit(X).bic();
  CHECK(scores[2] == scores.minCoeff());

  X.topRows(3).setConstant(60);
  X.row(3).setConstant(-60);
  const GaussianMixtureModel model = GaussianMixture{5}.fit(X);
  for (Index k = 0; k < 5; ++k) CHECK(model.covariance(k).diagonal().minCoeff() > 0.1);
  CHECK(model.probabilities(Matrix{{1e6, -1e6}}).sum() == 1);
  CHECK_ERROR(FitError, "has collapsed", GaussianMixture{.components = 5, .prior_rows = 0}.fit(X));
  CHECK(GaussianMixture{}
            .fit(join_columns({X, X.col(0), Vector::Ones(300)}))
            .log_density(Matrix{{0, 0, 0, 1}})
            .allFinite());
}

TEST_CASE("Redundant columns do not change a mixture, and a tight component stays tight",
          "[mixture]") {
  Matrix x = Random(1).normal(600, 1);
  x.topRows(200).array() += 3;
  const Vector expected = GaussianMixture{.restarts = 1}.fit(x).weights();
  CHECK(max_relative_error(GaussianMixture{.restarts = 1}
                               .fit(join_columns({x, 2 * x, Matrix::Constant(600, 1, 5)}))
                               .weights(),
                           expected) < 0.01);
  CHECK(max_relative_error(GaussianMixture{2, CovarianceForm::diagonal, 1}
                               .fit(join_columns({x, Matrix::Constant(600, 1, 5)}))
                               .weights(),
                           expected) < 0.01);
  x.topRows(200) = add_offset(100 * x.topRows(200), 2000);
  CHECK(max_relative_error(GaussianMixture{}.fit(x).covariance(0)(0, 0), 1) < 0.2);
}

TEST_CASE("A mixture finds clusters beside many noise columns, in any units", "[mixture][long]") {
  const int components = GENERATE(2, 3);
  Random random(components);
  Matrix X = random.normal(600, 31);
  Labels expected(600);
  for (int i = 0; i < 600; ++i) expected[i] = i % components;
  X.col(0) += 10 * expected.cast<double>();
  const auto compute_agreement = [&](const Matrix& Z, CovarianceForm form) {
    const GaussianMixture mixture{.components = components, .covariance = form, .restarts = 1};
    return adjusted_rand_index(expected, mixture.fit(Z).predict(Z));
  };
  Matrix rescaled = X;
  for (Index j = 0; j < 31; ++j) rescaled.col(j) *= std::pow(10, j % 7 - 3);
  for (const CovarianceForm form : {CovarianceForm::full, CovarianceForm::diagonal}) {
    CHECK(compute_agreement(X, form) == 1);
    CHECK(compute_agreement(rescaled, form) == 1);
  }
  // Under a large common factor, no single column shows the clusters.
  X.colwise() += Vector(30 * random.normal(600, 1));
  CHECK(compute_agreement(X, CovarianceForm::full) == 1);
}

TEST_CASE("k-means finds clusters in far more columns than rows", "[kmeans]") {
  Matrix X = Random(1).normal(60, 1000);
  Labels expected(60);
  for (int i = 0; i < 60; ++i) {
    expected[i] = i % 3;
    X(i, i % 3) += 8;
  }
  const KMeansModel model = KMeans{.clusters = 3, .restarts = 1}.fit(X);
  CHECK(adjusted_rand_index(expected, model.labels()) == 1);
  CHECK(model.predict(X) == model.labels());
}

TEST_CASE("A fitted mixture is a population", "[mixture]") {
  const GaussianMixtureModel model = GaussianMixture{}.fit(make_blobs(400, 2, 2, 2).X);
  Random random(2);
  const Sample<Labels> drawn = model.sample(20'000, random);
  CHECK(max_relative_error(drawn.y.cast<double>().mean(), model.weights()[1]) < 0.03);
  CHECK(max_relative_error(model.population().probabilities(drawn.X),
                           model.probabilities(drawn.X)) < 1e-10);
  const auto parts = bias_variance(Lda{}, model, {.replicates = 20});
  CHECK((parts.error >= parts.noise && parts.error < parts.noise + 0.02));
}

/// The distance between two clusters, by its definition.
double compute_reference_linkage(const Matrix& X, const std::vector<Index>& a,
                                 const std::vector<Index>& b, Linkage linkage) {
  Matrix pairs(a.size(), b.size());
  for (Index i = 0; i < pairs.size(); ++i)
    pairs(i) = (X.row(a[i % pairs.rows()]) - X.row(b[i / pairs.rows()])).norm();
  if (linkage == Linkage::complete) return pairs.maxCoeff();
  if (linkage == Linkage::single) return pairs.minCoeff();
  if (linkage == Linkage::average) return pairs.mean();
  const auto harmonic =
      2.0 * static_cast<double>(pairs.size()) / static_cast<double>(a.size() + b.size());
  return std::sqrt(harmonic) *
         (take_rows(X, a).colwise().mean() - take_rows(X, b).colwise().mean()).norm();
}

TEST_CASE("Each merge joins the closest pair of clusters", "[hierarchical]") {
  const Linkage linkage =
      GENERATE(Linkage::complete, Linkage::single, Linkage::average, Linkage::ward);
  Matrix X = make_blobs(24, 2, 3, 1).X;
  X.topRows(12) = X.topRows(12).array().round();  // With ties and repeats.
  const Dendrogram tree = Hierarchical{linkage}.fit(X);
  std::vector<std::vector<Index>> members(24);
  for (Index i = 0; i < 24; ++i) members[i] = {i};
  std::vector<Index> active = detail::make_sequence(0, 24);
  double max_error = 0;
  for (const auto& [left, right, height] : tree.merges()) {
    double minimum = infinity;
    for (const Index a : active) {
      for (const Index b : active)
        minimum =
            a < b ? std::min(minimum, compute_reference_linkage(X, members[a], members[b], linkage))
                  : minimum;
    }
    max_error = std::max(
        {max_error, std::abs(height - minimum),
         std::abs(height - compute_reference_linkage(X, members[left], members[right], linkage))});
    std::vector<Index> joined = members[left];
    joined.insert(joined.end(), members[right].begin(), members[right].end());
    REQUIRE(std::erase(active, left) + std::erase(active, right) == 2);
    active.push_back(std::ssize(members));
    members.push_back(joined);
    const Labels clusters = tree.cut(std::ssize(active));
    std::ranges::sort(joined);
    CHECK(find_rows(clusters, clusters[joined[0]]) == joined);
  }
  CHECK(max_error < 1e-12);
  CHECK(tree.order() == members.back());
}

TEST_CASE("A dendrogram is cut and drawn, and takes any dissimilarities", "[hierarchical]") {
  const Dendrogram tree = Hierarchical{}.fit_distances(Matrix{{0, 9, 9}, {4, 0, 9}, {1, 3, 0}});
  CHECK((tree.cut_at(1) == labels({0, 1, 0}) && tree.cut_at(0.5) == labels({0, 1, 2}) &&
         tree.merges()[1].height == 4));
  CHECK(Hierarchical{.distance = Distance::manhattan}
            .fit(Matrix{{0, 0}, {1, 2}})
            .merges()[0]
            .height == 3);
  CHECK(plot_dendrogram(tree, {"a", "<b>", "c"}).svg().find(escape_markup("<b>")) !=
        std::string::npos);
  CHECK(plot_dendrogram(Hierarchical{}.fit(make_blobs(100, 2, 3, 1).X)).svg().find(">(2)<") !=
        std::string::npos);
  CHECK_ERROR(InvalidInput, "clusters must be from 1 to 3", tree.cut(4));
  CHECK_ERROR(InvalidInput, "got -1 at row 1, column 0",
              Hierarchical{}.fit_distances(Matrix{{0, 0}, {-1, 0}}));
  CHECK_ERROR(InvalidInput, "at most 40000 rows",
              Hierarchical{}.fit(Matrix(Matrix::Zero(40'001, 1))));
}

TEST_CASE("Hierarchical clustering reports each merge, and can be cancelled", "[hierarchical]") {
  const Matrix X = Random(1).normal(20, 2);
  Progress last;
  Index stop_at = 100;
  const Run run{.on_progress = [&](Progress progress) {
    last = progress;
    return progress.done < stop_at;
  }};
  CHECK(Hierarchical{}.fit(X, run).order() == Hierarchical{}.fit(X).order());
  CHECK((last.done == 19 && last.total == 19));
  stop_at = 5;
  CHECK_THROWS_AS(Hierarchical{}.fit(X, run), Cancelled);
  CHECK(last.done == 5);
  CHECK_ERROR(InvalidInput, "Hierarchical::fit: X has no rows", Hierarchical{}.fit(Matrix(0, 2)));
  CHECK_ERROR(InvalidInput, "Hierarchical::fit: X has no columns",
              Hierarchical{}.fit(Matrix(3, 0)));
}

TEST_CASE("Silhouettes and the adjusted Rand index, by hand", "[clustering]") {
  const Silhouette actual = silhouette(column({0, 2, 5, 6, 20}), labels({7, 7, 1, 1, 3}));
  CHECK(max_relative_error(actual.widths, vec({3.5 / 5.5, 1.5 / 3.5, 0.75, 0.8, 0})) < 1e-15);
  CHECK(max_relative_error(actual.mean, actual.widths.mean()) == 0);
  CHECK_ERROR(InvalidInput, "at least two clusters", silhouette(column({0, 1}), labels({1, 1})));
  // Of 15 pairs, 6 and 3 are together, and 2 in both.
  CHECK(max_relative_error(
            adjusted_rand_index(labels({0, 0, 0, 1, 1, 1}), labels({5, 5, 2, 2, 9, 9})),
            (2 - 1.2) / (4.5 - 1.2)) < 1e-15);
  CHECK(adjusted_rand_index(labels({1, 1}), labels({4, 4})) == 1);
}

TEST_CASE("Clusters of the prostate data are those of kmeans and hclust", "[clustering][data]") {
  const Matrix X = read_dataset("prostate").matrix({"lcavol", "lweight", "lbph", "lpsa"});
  const KMeansModel model = KMeans{.clusters = 4, .start = X.topRows(4)}.fit(X);
  CHECK(max_relative_error(model.within_sum_of_squares(), 149.2002250962) < 1e-11);
  CHECK(max_relative_error(KMeans{3}.fit(X).within_sum_of_squares(), 183.6327101326) < 1e-11);
  const std::array<Linkage, 4> linkages{Linkage::complete, Linkage::single, Linkage::average,
                                        Linkage::ward};
  const Vector sums = vec({119.6061234279, 59.59080588088, 89.64250796794, 161.683810297});
  for (Index l = 0; l < 4; ++l) {
    const Dendrogram tree = Hierarchical{linkages[l]}.fit(X);
    double sum = 0;
    for (const Merge& merge : tree.merges()) sum += merge.height;
    CHECK(max_relative_error(sum, sums[l]) < 1e-11);
  }
}

TEST_CASE("Clustering recovers the three kinds of lymphoma", "[clustering][data]") {
  const Table table = read_dataset("lymphoma");
  const Matrix X = table.matrix(table.names_except({"class"}));
  const Labels class_labels = table.labels("class");
  // One of the 62 patients is misplaced.
  CHECK(adjusted_rand_index(Hierarchical{Linkage::ward}.fit(X).cut(3), class_labels) > 0.94);
  CHECK(adjusted_rand_index(KMeans{3}.fit(Pca{2}.fit(X).transform(X)).labels(), class_labels) >
        0.94);
}

}  // namespace clustering_test
