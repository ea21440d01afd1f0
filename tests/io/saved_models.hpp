#pragma once

#include "io/round_trip.hpp"

// The models of the frozen files in io/saved. A new estimator needs no line here: the list in
// conformance_test.cpp saves and loads it.

namespace save_test {

/// A user's model, which lists its fields and holds a coding.
struct WithCoding {
  Coding coding;

  [[nodiscard]] Matrix transform(const Matrix& X) const {
    Table table;
    table.add("amount", X.col(0));
    table.add("city", Table::Names{"York", "K\xC3\xB6ln"});
    return coding.matrix(table);
  }

  static auto fields(auto visit) { return visit("coding", &WithCoding::coding); }
};

/// A table with a column of each kind, made from two columns of X.
inline Table make_table(const Matrix& X) {
  Table table;
  Table::Names cities;
  for (const double value : X.col(1)) cities.emplace_back(value > 0 ? "York" : "K\xC3\xB6ln");
  table.add("amount", X.col(0));
  table.add("city", cities);
  return table;
}

/// A TableModel that takes a matrix, and gives the last column that it scores.
struct WithTable {
  TableModel model;

  template <class Y>
  static WithTable fit(const AnyEstimator<Y>& estimator, const Matrix& X, const Y& y) {
    Table table = make_table(X);
    table.add("y", y);
    return {fit_model(estimator, make_dataset<Y>(table, {.response = "y"}))};
  }

  [[nodiscard]] Matrix transform(const Matrix& X) const {
    const Table scored = model.predict(make_table(X));
    return scored.vector(scored.names().back());
  }

  static auto fields(auto visit) { return visit("model", &WithTable::model); }
};

/// A model for each frozen file. With `skip_failed_fits`, those that the data allows.
inline std::vector<SavedModel> fit_every_model(const Matrix& X, const Vector& y,
                                               const Labels& classes,
                                               bool skip_failed_fits = false) {
  std::vector<SavedModel> models;
  const auto add_model = [&](detail::FunctionRef<SavedModel()> fit) {
    const std::string error = capture_error([&] { models.push_back(fit()); });
    if (!skip_failed_fits) CHECK(error == "nothing");
  };
#define ADD_MODEL(...) add_model([&] { return describe_model(__VA_ARGS__); })
  const Matrix ties = X.array().round() + 0.5;
  const Matrix queries = X.topRows(4) * 1.1;
  const LossMatrix costs{Matrix{{0, 1, 2}, {5, 0, 1}, {20, 2, 0}}, labels({-3, 2, 7})};
  Matrix incomplete = X;
  incomplete(1, 1) = not_a_number;
  ADD_MODEL("linear", Ridge{}.fit(X, y), queries);
  ADD_MODEL("multi_linear", LeastSquares{}.fit(X, Matrix(X.cwiseAbs())), queries);
  ADD_MODEL("indicator", IndicatorRegression{}.fit(X, classes), queries);
  ADD_MODEL("glm", Glm{Family::gamma, Link::log}.fit(X, Vector(y.cwiseAbs())), queries);
  ADD_MODEL("logistic", Logistic{1}.fit(X, classes), queries);
  ADD_MODEL("subset", BestSubset{1}.fit(X, y), queries);
  ADD_MODEL("quantile", QuantileRegression{}.fit(X, y), queries);
  const Matrix x = X.col(0);
  ADD_MODEL("spline", SmoothingSpline{4}.fit(x, y), queries.col(0));
  ADD_MODEL("category", Category{}.fit(Matrix(ties.col(0)), y), ties.col(0));
  ADD_MODEL("kernel", KernelSmoother{}.fit(X, y), queries);
  ADD_MODEL("loess", Loess{.robustness_iterations = 1}.fit(X, y), queries);
  ADD_MODEL("loess_interpolated", Loess{.surface = Surface::interpolated}.fit(X, y), queries);
  ADD_MODEL("additive", Additive{{SmoothingSpline{3}, KnnRegressor{}}}.fit(X, y), queries);
  ADD_MODEL("additive_classes",
            Additive{{KernelSmoother{1}, Category{}}}.fit(ties, Labels(classes.cwiseMin(2))),
            ties.topRows(4));
  ADD_MODEL("bases", NaturalSpline{.columns = {1}}.fit(X), queries);
  ADD_MODEL("knn_regressor",
            KnnRegressor{.k = 3, .average = Average::median}.fit(Matrix(ties * 1e200), y),
            queries * 1e200);
  ADD_MODEL(
      "knn_classifier",
      KnnClassifier{3, Weights::distance, Distance::cosine, Search::brute_force}.fit(ties, classes),
      queries);
  ADD_MODEL("lda", Lda{.priors = vec({0.5, 0.5, 0})}.fit(X, classes), queries);
  ADD_MODEL("qda", Qda{}.fit(X, classes), queries);
  ADD_MODEL("naive_bayes", NaiveBayes{}.fit(X, classes), queries);
  ADD_MODEL("bayes_rule", bayes_rule(Lda{}, costs).fit(X, classes), queries);
  ADD_MODEL("standardize", Standardize{}.fit(X), queries);
  ADD_MODEL("polynomial", Polynomial{.interactions = true}.fit(X), queries);
  ADD_MODEL("impute", Impute{.indicators = true}.fit(incomplete), incomplete.topRows(3));
  ADD_MODEL("pipeline", pipeline(Standardize{}, Polynomial{}, Ridge{}).fit(X, y), queries);
  ADD_MODEL("tuned",
            tuned(std::vector<Ridge>{{0.1}, {100}}, FixedFolds{assign_folds(20, 4)}).fit(X, y),
            queries);
  ADD_MODEL("select_features", SelectFeatures{1}.fit(X, y), queries);
  ADD_MODEL("cv_plus", conformal(Ridge{}, KFold{4}).fit(X, y), queries);
  ADD_MODEL("jackknife_plus", conformal(Ridge{}, LeaveOneOut{}).fit(X, y), queries);
  ADD_MODEL("conformal_sets", conformal(Lda{}, KFold{2}).fit(X, classes), queries);
  const Matrix mixed = join_columns({incomplete, ties.col(0)});
  ADD_MODEL("tree_regressor",
            TreeRegressor{.categories = {2}}.fit(mixed, Vector(y + ties.col(0).cwiseAbs() * 9)),
            mixed);
  ADD_MODEL("tree_classifier", TreeClassifier{}.fit(mixed, classes), mixed);
  ADD_MODEL("forest_regressor",
            ForestRegressor{.trees = 2, .permutation_importance = true}.fit(mixed, y), mixed);
  ADD_MODEL("forest_classifier", ForestClassifier{.trees = 2}.fit(mixed, classes), mixed);
  ADD_MODEL("boosting_regressor", BoostingRegressor{.rounds = 3, .patience = 2}.fit(mixed, y),
            mixed);
  ADD_MODEL("boosting_classifier",
            BoostingClassifier{.rounds = 2, .max_leaves = 3}.fit(mixed, classes), mixed);
  ADD_MODEL("svm_regressor", SvmRegressor{.kernel = SvmKernel::polynomial}.fit(X, y), queries);
  ADD_MODEL("svm_linear", SvmClassifier{.kernel = SvmKernel::linear}.fit(X, classes), X);
  ADD_MODEL("calibrated", calibrated(SvmClassifier{}).fit(X, classes), queries);
  ADD_MODEL("mlp_regressor", MlpRegressor{.hidden = {3}, .epochs = 4}.fit(X, y), queries);
  ADD_MODEL("mlp_classifier", MlpClassifier{{3, 2}, Activation::tanh, 4}.fit(X, classes), queries);
  ADD_MODEL("pca", Pca{1}.fit(X), queries);
  ADD_MODEL("kmeans", KMeans{3}.fit(X), X);
  ADD_MODEL("gaussian_mixture", GaussianMixture{}.fit(X), queries);
  ADD_MODEL("diagonal_mixture", GaussianMixture{2, CovarianceForm::diagonal}.fit(X), queries);
  ADD_MODEL("dendrogram", Hierarchical{}.fit(X), queries);
  ADD_MODEL("isomap", Isomap{.landmarks = 4}.fit(ties), queries);
  ADD_MODEL("label_spreading", LabelSpreading{ties}.fit(X, classes), queries);
  ADD_MODEL("self_training", self_training(Lda{}, ties, {0.5}).fit(X, classes), queries);
  ADD_MODEL("bayes_classifier",
            bayes_classifier(MixturePopulation{X.topRows(3), costs.classes}, costs), queries);
  std::istringstream file("amount,city\n1,York\n2,K\xC3\xB6ln\n3,Hull\n");
  ADD_MODEL("coding", WithCoding{Design{{"amount", "city"}}.fit(read_csv(file))}, column({5, 6}));
  ADD_MODEL("one_hot", OneHotEncoder{.columns = {1}}.fit(ties), ties.topRows(4));
  ADD_MODEL("target_encoder", TargetEncoder{.smoothing = 2}.fit(ties, classes), ties.topRows(4));
  ADD_MODEL("rank", RankTransform{}.fit(X), queries);
  ADD_MODEL("power", PowerTransform{}.fit(X), queries);
  ADD_MODEL("interactions", Interactions{.terms = {{0, 1}}}.fit(X), queries);
  ADD_MODEL("column_transformer", ColumnTransformer{Polynomial{}, {1}}.fit(X), queries);
  ADD_MODEL("transformed_response", transformed_response(Ridge{}).fit(X, Vector(y.cwiseAbs())),
            queries);
  ADD_MODEL("table_regressor", WithTable::fit<Vector>(Ridge{}, X, y), queries);
  ADD_MODEL("table_classifier", WithTable::fit<Labels>(TreeClassifier{}, X, classes), queries);
#undef ADD_MODEL
  return models;
}

inline const std::vector<SavedModel>& get_standard_models() {
  const Sample<Vector> sample = make_linear_sample({.row_count = 20, .column_count = 2});
  static const auto models =
      fit_every_model(sample.X, sample.y, make_class_sample({.row_count = 20}).y);
  return models;
}

inline const fs::path saved_directory = STATLEARN_SOURCE_DIR "/tests/io/saved";

}  // namespace save_test
