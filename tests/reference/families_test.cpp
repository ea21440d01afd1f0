#include "support/support.hpp"

// The expected values are R's, printed by families.R on the same data.

namespace families_test {

constexpr int row_count = 90;

/// Scattered values in [0, 1), by integer arithmetic.
Vector make_column(int a, int b) {
  Vector values(row_count);
  for (int i = 1; i <= row_count; ++i) values[i - 1] = (a * i * i + b * i) % 10007 / 10007.0;
  return values;
}

struct ReferenceData {
  Matrix X =
      join_columns({make_column(1237, 4111), make_column(3571, 907), make_column(6841, 2753)});
  Matrix x = X.col(0);
  Vector y = Vector(row_count);
  Labels positive = Labels(row_count);
  Labels label = Labels(row_count);
  Matrix Z = X;          ///< In three overlapping clusters.
  Matrix separated = X;  ///< In two that do not overlap.
  Matrix queries{{0.15, 0.8, 0.3}, {0.5, 0.45, 0.6}, {0.85, 0.2, 0.5}};
  Matrix x_queries = queries.col(0);

  ReferenceData() {
    const Vector noise = add_offset(make_column(8191, 5099), -0.5);
    for (Index i = 0; i < row_count; ++i) {
      y[i] = std::sin(6 * X(i, 0)) + 2 * X(i, 1) * X(i, 1) + noise[i];
      positive[i] = X(i, 0) + X(i, 1) + noise[i] > 1 ? 1 : 0;
      const double score = X(i, 0) + X(i, 1) * X(i, 2) + noise[i] / 2;
      label[i] = (score >= 0.55 ? 1 : 0) + (score >= 0.95 ? 1 : 0);
      if (i % 3 < 2) Z(i, i % 3) += 0.7;
      if (i % 2 == 0) separated(i, 0) += 1.2;
    }
  }

  /// The class probabilities at the second query.
  template <class E>
  [[nodiscard]] Vector predict_probabilities(const E& classifier) const {
    return classifier.fit(X, label).probabilities(queries).row(1);
  }
};

// smooth.spline is not exact, and minimises its scores only to a tolerance.
TEST_CASE_METHOD(ReferenceData, "Smoothing splines agree with smooth.spline", "[reference]") {
  const SplineModel model = SmoothingSpline{.lambda = 0.002}.fit(x, y);
  CHECK(max_relative_error(model.predict(x_queries),
                           vec({1.3129731131, 0.77971840444, -0.22657988186})) < 1e-3);
  CHECK(max_relative_error(model.derivative(x_queries),
                           vec({4.2324261787, -7.8592092207, 1.0025730058})) < 1e-3);
  CHECK(max_relative_error(model.degrees_of_freedom(), 6.1295501089) < 1e-3);
  CHECK(max_relative_error(SmoothingSpline{}.fit(x, y).degrees_of_freedom(), 5.6270827821) < 1e-3);
  CHECK(max_relative_error(
            SmoothingSpline{.selection = Selection::leave_one_out}.fit(x, y).degrees_of_freedom(),
            5.5646513425) < 1e-3);
}

TEST_CASE_METHOD(ReferenceData, "Loess agrees with loess", "[reference]") {
  CHECK(max_relative_error(Loess{0.4}.fit(x, y).predict(x_queries),
                           vec({1.3157741806, 0.72275970203, -0.19859870461})) < 1e-9);
  CHECK(max_relative_error(Loess{.span = 0.5, .degree = 1, .normalize = false}
                               .fit(Matrix(X.leftCols(2)), y)
                               .predict(Matrix(queries.leftCols(2))),
                           vec({1.8975018464, 0.49955596596, -0.60192156023})) < 1e-9);
  CHECK(max_relative_error(
            Loess{.span = 0.4, .robustness_iterations = 3}.fit(x, y).predict(x_queries),
            vec({1.3127848558, 0.68204634149, -0.21647164909})) < 1e-9);
}

TEST_CASE_METHOD(ReferenceData, "Additive models agree with mgcv", "[reference]") {
  const Matrix rounded = (20 * X.leftCols(2)).array().round() / 20;
  const Matrix at = queries.leftCols(2);
  const Additive additive{{SmoothingSpline{.lambda = 0.01}}};
  CHECK(max_relative_error(additive.fit(rounded, y).predict(at),
                           vec({2.058362479, 0.49956681225, -0.80800061881})) < 1e-6);
  CHECK(max_relative_error(additive.fit(rounded, positive).probabilities(at).col(1),
                           vec({0.3921364395, 0.31215570796, 0.3972076905})) < 1e-6);
}

TEST_CASE_METHOD(ReferenceData, "Transformers agree with ns, bs, polym and scale", "[reference]") {
  CHECK(max_relative_error(pipeline(NaturalSpline{4}, LeastSquares{}).fit(x, y).predict(x_queries),
                           vec({1.4126131811, 0.76957159612, -0.31461662625})) < 1e-9);
  CHECK(max_relative_error(pipeline(BSpline{6}, LeastSquares{}).fit(x, y).predict(x_queries),
                           vec({1.2484976534, 0.75547284244, -0.2271293066})) < 1e-9);
  CHECK(max_relative_error(pipeline(Polynomial{.degree = 2, .interactions = true}, LeastSquares{})
                               .fit(X, y)
                               .predict(queries),
                           vec({2.2406974048, 0.43105276777, -0.65862689693})) < 1e-9);
  CHECK(max_relative_error(Standardize{}.fit(X).transform(X).row(0).transpose(),
                           vec({0.092911315903, -0.22898192755, 1.5131992259})) < 1e-9);
}

TEST_CASE_METHOD(ReferenceData, "Nearest neighbours agree with class", "[reference]") {
  CHECK(max_relative_error(
            KnnClassifier{15}.fit(X, positive).probabilities(queries).rowwise().maxCoeff(),
            vec({0.53333333333, 0.53333333333, 0.6})) < 1e-9);
  CHECK(count_mismatches(
            positive, cross_validate(KnnClassifier{7}, X, positive, LeaveOneOut{}).predictions) ==
        22);
}

TEST_CASE_METHOD(ReferenceData, "The Gaussian classifiers agree with MASS and e1071",
                 "[reference]") {
  CHECK(max_relative_error(predict_probabilities(Lda{}),
                           vec({0.067632106056, 0.86386419533, 0.068503698613})) < 1e-9);
  CHECK(max_relative_error(predict_probabilities(Qda{}),
                           vec({0.016487275914, 0.84591217883, 0.13760054526})) < 1e-9);
  CHECK(max_relative_error(predict_probabilities(NaiveBayes{}),
                           vec({0.20664655224, 0.57676647584, 0.21658697191})) < 1e-9);
}

TEST_CASE_METHOD(ReferenceData, "Trees, forests and boosting agree with rpart", "[reference]") {
  const Vector expected = vec({2.1869434226, 0.048405788681, -0.8476137645});
  const auto tree = TreeRegressor{.min_leaf = 5}.fit(X, y);
  CHECK(max_relative_error(tree.predict(queries), expected) < 1e-9);
  CHECK(tree.leaves() == 13);
  CHECK(max_relative_error(TreeRegressor{.alpha = 2, .min_leaf = 5}.fit(X, y).predict(queries),
                           vec({1.9150780267, 0.048405788681, -0.68710600818})) < 1e-9);
  CHECK(max_relative_error(predict_probabilities(TreeClassifier{.min_leaf = 5, .max_depth = 3}),
                           vec({0.3125, 0.59375, 0.09375})) < 1e-9);

  // With every row and every column, each tree of a forest is that tree.
  const ForestRegressor forest{
      .trees = 2, .features_per_split = 3, .min_leaf = 5, .bootstrap = false};
  CHECK(max_relative_error(forest.fit(X, y).predict(queries), expected) < 1e-9);

  // In R, rpart is fitted to the residuals in a loop.
  const BoostingRegressor boosting{
      .rounds = 20, .learning_rate = 0.1, .min_leaf = 5, .max_depth = 2};
  CHECK(max_relative_error(boosting.fit(X, y).predict(queries),
                           vec({1.7862721328, 0.56807516016, -0.45483012663})) < 1e-6);
}

TEST_CASE_METHOD(ReferenceData, "Support vector machines agree with e1071", "[reference]") {
  CHECK(max_relative_error(SvmClassifier{.cost = 3, .gamma = 2, .tolerance = 1e-9}
                               .fit(X, positive)
                               .decision_values(queries),
                           vec({-0.33840506579, -0.31273676487, 0.22713723673})) < 1e-4);
  CHECK(max_relative_error(SvmClassifier{.cost = 3, .kernel = SvmKernel::linear, .tolerance = 1e-9}
                               .fit(X, positive)
                               .decision_values(queries),
                           vec({-0.5471972828, -0.34485091035, 0.08004031212})) < 1e-4);
  CHECK(
      max_relative_error(
          SvmRegressor{.cost = 3, .gamma = 2, .epsilon = 0.1, .tolerance = 1e-9}.fit(X, y).predict(
              queries),
          vec({2.1942249563, 0.46256778306, -0.68017248114})) < 1e-4);
}

TEST_CASE_METHOD(ReferenceData, "Networks without a hidden layer reach the optimum of nnet",
                 "[reference]") {
  const MlpClassifier classifier{.hidden = {},
                                 .epochs = 1000,
                                 .batch_size = row_count,
                                 .learning_rate = 0.1,
                                 .weight_decay = 0,
                                 .patience = std::nullopt};
  CHECK(max_relative_error(predict_probabilities(classifier),
                           vec({0.0021731741941, 0.91621658526, 0.081610240541})) < 1e-4);
  const MlpRegressor regressor{.hidden = {},
                               .epochs = 300,
                               .batch_size = row_count,
                               .learning_rate = 0.03,
                               .weight_decay = 0,
                               .patience = std::nullopt};
  CHECK(max_relative_error(regressor.fit(X, y).predict(queries),
                           vec({2.0362778164, 0.51562625325, -0.72213244531})) < 1e-4);
}

TEST_CASE_METHOD(ReferenceData, "Projections agree with prcomp and cmdscale", "[reference]") {
  const PcaModel pca = Pca{}.fit(Z);
  CHECK(max_relative_error(pca.variances(), vec({0.22612248014, 0.13427747525, 0.085381449853})) <
        1e-9);
  CHECK(max_relative_error(pca.axes().col(0).cwiseAbs(),
                           vec({0.74933067333, 0.63757495723, 0.17889023429})) < 1e-9);

  // On the complete graph, Isomap is classical scaling.
  const Matrix scores = Isomap{.neighbors = row_count - 1}.fit(Z).transform(Z);
  CHECK(max_relative_error(scores.row(0).transpose().cwiseAbs(),
                           vec({0.47218064841, 0.16825392985})) < 1e-9);
}

TEST_CASE_METHOD(ReferenceData, "Clusters agree with kmeans, silhouette and hclust",
                 "[reference]") {
  const KMeansModel kmeans = KMeans{.clusters = 3, .restarts = 50}.fit(Z);
  CHECK(max_relative_error(kmeans.within_sum_of_squares(), 17.949551755) < 1e-9);
  CHECK(max_relative_error(silhouette(Z, kmeans.labels()).mean, 0.31627517839) < 1e-9);

  const auto get_top_heights = [&](Linkage linkage) {
    const Dendrogram tree = Hierarchical{linkage}.fit(Z);
    const auto last = tree.merges().end();
    return vec({last[-3].height, last[-2].height, last[-1].height});
  };
  CHECK(max_relative_error(get_top_heights(Linkage::complete),
                           vec({1.4053039307, 1.8138750828, 2.0214829387})) < 1e-9);
  CHECK(max_relative_error(get_top_heights(Linkage::single),
                           vec({0.34194650521, 0.40603939959, 0.44605354302})) < 1e-9);
  CHECK(max_relative_error(get_top_heights(Linkage::average),
                           vec({0.78238948579, 0.95030962362, 1.0482565094})) < 1e-9);
  CHECK(max_relative_error(get_top_heights(Linkage::ward),
                           vec({2.8802537809, 4.0859624212, 4.8184048878})) < 1e-9);
}

TEST_CASE_METHOD(ReferenceData, "Gaussian mixtures agree with mclust", "[reference]") {
  const auto compute_scores = [&](CovarianceForm form) {
    const GaussianMixtureModel model =
        GaussianMixture{.covariance = form, .tolerance = 1e-13, .prior_rows = 0}.fit(separated);
    return vec({model.log_likelihood(), model.bic()});
  };
  CHECK(max_entrywise_error(compute_scores(CovarianceForm::full),
                            vec({-89.224214734, 263.9448132})) < 1e-9);
  CHECK(max_entrywise_error(compute_scores(CovarianceForm::diagonal),
                            vec({-90.164335893, 238.8261975})) < 1e-9);
}

TEST_CASE("The AUC and DeLong's standard error agree with pROC", "[reference]") {
  const Table spam = read_csv(STATLEARN_SOURCE_DIR "/examples/data/spam.csv");
  const auto compute_auc_and_error = [&](const char* name) {
    const auto curve = roc_curve(spam.labels("type"), spam.vector(name));
    return vec({curve.auc, curve.standard_error});
  };
  CHECK(max_entrywise_error(compute_auc_and_error("charDollar"),
                            vec({0.77213944246, 0.0064365335344})) < 1e-9);
  CHECK(max_entrywise_error(compute_auc_and_error("capitalAve"),
                            vec({0.7882004153, 0.0068954655218})) < 1e-9);
}

}  // namespace families_test
