// The one list of the library's estimators. A line here gives an estimator the conformance suite,
// the rule for weights, a round trip through save and load, and the checks of RowPredictor.
#include <statlearn/testing.hpp>

#include "io/round_trip.hpp"

namespace conformance_test {

/// Its unlabelled rows are those of X, so they follow its changes of units, storage and size.
struct SelfTrainedOnFeatures {
  template <class... Data>
  [[nodiscard]] auto fit(const Data&... data) const -> FitResult<SelfTrainedOnFeatures, Data...> {
    return fit_estimator(*this, data...);
  }
};

/// transformed_response, on a response that is mapped into the domain of its logarithm.
struct LogOfPositiveResponse {
  template <class... Data>
  [[nodiscard]] auto fit(const Data&... data) const -> FitResult<LogOfPositiveResponse, Data...> {
    return fit_estimator(*this, data...);
  }
};

/// A Dendrogram has no transform. This gives each row the height at which the nearest training row
/// is first merged.
struct MergeHeights {
  struct Model {
    KnnRegressorModel lookup;
    [[nodiscard]] Matrix transform(const Features auto& X) const { return lookup.predict(X); }
    static auto fields(auto visit) { return visit("lookup", &Model::lookup); }
  };

  [[nodiscard]] static Model fit(const Features auto& X) {
    const Dendrogram tree = Hierarchical{Linkage::average}.fit(X);
    Vector heights(X.rows());
    for (const auto& [left, right, height] : tree.merges()) {
      for (const Index row : {left, right}) {
        if (row < X.rows()) heights[row] = height;
      }
    }
    return {KnnRegressor{.k = 1}.fit(X, heights)};
  }
};

}  // namespace conformance_test

template <>
struct statlearn::EstimatorTraits<conformance_test::SelfTrainedOnFeatures>
    : ViewEstimatorTraits<Labels> {
  static constexpr std::string_view name = "SelfTrainedOnFeatures::fit";

  static SelfTrainedModel<Lda> fit(const conformance_test::SelfTrainedOnFeatures& /*estimator*/,
                                   const DatasetView<Labels>& dataset, const FitContext& context) {
    return fit_dataset(self_training(Lda{}, dataset.features, {.threshold = 0.6, .rounds = 2}),
                       dataset, context);
  }
};

template <>
struct statlearn::EstimatorTraits<conformance_test::LogOfPositiveResponse>
    : ViewEstimatorTraits<Vector> {
  static constexpr std::string_view name = "LogOfPositiveResponse::fit";

  static ModelOf<TransformedResponse<Ridge>> fit(
      const conformance_test::LogOfPositiveResponse& /*estimator*/,
      const DatasetView<Vector>& dataset, const FitContext& context) {
    const Vector positive = dataset.response.array().abs() + 1;
    return fit_dataset(transformed_response(Ridge{0}),
                       DatasetView<Vector>{dataset.features, positive}, context);
  }
};

template <>
struct statlearn::EstimatorTraits<conformance_test::MergeHeights>
    : DefaultEstimatorTraits<conformance_test::MergeHeights> {
  using ModelInput = SampleView;
};

namespace conformance_test {

/// How an estimator differs from one that passes every check.
struct Profile {
  Scaling scaling = Scaling::by_column;
  Shortcuts shortcuts = Shortcuts::none;  ///< Required with weights too.
  bool is_univariate = false;
  Index thread_check_row_count = 17'500;  ///< Fewer where the work is quadratic in it.
  bool accepts_missing = false;
  bool samples_rows = false;  ///< It draws bootstrap samples, batches or folds by row index.
  bool has_penalty_in_response_units = false;
};

CheckOptions make_options(const Profile& profile, bool takes_weights) {
  CheckOptions options{.required_shortcuts = profile.shortcuts,
                       .invariances = {.shift = true,
                                       .scaling = profile.scaling,
                                       .row_order = !profile.samples_rows,
                                       .response_units = !profile.has_penalty_in_response_units},
                       .input_validation = profile.accepts_missing
                                               ? InputValidation::finite_or_missing
                                               : InputValidation::finite,
                       .tolerances = {.prediction = 1e-14},
                       .column_count = profile.is_univariate ? 1 : 4,
                       .thread_check_row_count = profile.thread_check_row_count};
  if (takes_weights) {
    options.weights = {.repeat_rows = !profile.samples_rows,
                       .rescaled = true,
                       .required_shortcuts = profile.shortcuts};
  }
  return options;
}

void check_deployment(const save_test::SavedModel& model) {
  // MergeHeights::Model is a user's model, without a RowEvaluator.
  model.check_rows(model.name == "Hierarchical" ? RowPath::fallback : RowPath::allocation_free);
  const TemporaryDirectory directory;
  for (const char* file_name : {"model.json", "model.cbor"}) {
    save_test::check_round_trip(model, directory.path / file_name);
  }
}

template <class E>
void check_supervised(const char* name, const E& estimator, const Profile& profile = {}) {
  DYNAMIC_SECTION(name) {
    const CheckOptions options = make_options(profile, detail::capabilities_of<E>.weights);
    CHECK_NOTHROW(check_estimator(estimator, options));
    const SampleShape shape{.column_count = options.column_count};
    if constexpr (Regressor<E>) {
      const auto [X, y] = make_linear_sample(shape);
      check_deployment(save_test::describe_model(name, estimator.fit(X, y), X));
    } else {
      const auto [X, y] = make_class_sample(shape);
      check_deployment(save_test::describe_model(name, estimator.fit(X, y), X));
    }
  }
}

/// Its outputs are proportional to the scale of X to the power `scaling_power`.
template <class E>
void check_unsupervised(const char* name, const E& estimator, double scaling_power) {
  DYNAMIC_SECTION(name) {
    CheckOptions options =
        make_options({.scaling = Scaling::common}, detail::capabilities_of<E>.weights);
    options.invariances.response_units = false;
    options.invariances.scaling_power = scaling_power;
    options.tolerances = {.prediction = 1e-13, .invariance = 1e-9, .row_order = 1e-6};
    options.thread_check_row_count = 2500;
    CHECK_NOTHROW(check_estimator(estimator, options));
    const Matrix X = make_class_sample({.row_count = 80}).X;
    check_deployment(save_test::describe_model(name, estimator.fit(X), X));
  }
}

TEST_CASE("Every estimator conforms", "[conformance]") {
  using enum Scaling;
  constexpr Shortcuts k_fold = Shortcuts::k_fold;
  constexpr Shortcuts both = Shortcuts::both;
  const Profile tree{.scaling = common, .accepts_missing = true};
  const Profile forest{.scaling = common, .accepts_missing = true, .samples_rows = true};
  const Profile network{.scaling = common, .samples_rows = true};
  const Profile kernel{.scaling = common, .thread_check_row_count = 1120};
  const LossMatrix costs{Matrix{{0, 1, 2}, {5, 0, 1}, {20, 2, 0}}, labels({-3, 2, 7})};

  check_supervised("LeastSquares", LeastSquares{}, {by_column, both});
  check_supervised("Ridge", Ridge{}, {none, both});
  check_supervised("IndicatorRegression", IndicatorRegression{}, {by_column, both});
  check_supervised("Glm", Glm{});
  check_supervised("Logistic", Logistic{});
  check_supervised("Logistic, penalised", Logistic{1}, {none});
  check_supervised("Lasso", Lasso{0.1},
                   {.scaling = none, .shortcuts = k_fold, .has_penalty_in_response_units = true});
  check_supervised("Standardize, ElasticNet", pipeline(Standardize{}, ElasticNet{0.1}),
                   {.shortcuts = k_fold, .has_penalty_in_response_units = true});
  check_supervised("BestSubset", BestSubset{2}, {by_column, k_fold});
  check_supervised("Stepwise", Stepwise{}, {by_column, k_fold});
  check_supervised("Stepwise, both directions", Stepwise{.direction = Direction::both},
                   {by_column, k_fold});
  check_supervised("QuantileRegression", QuantileRegression{0.37});
  check_supervised("KnnRegressor", KnnRegressor{}, {common, both});
  check_supervised("KnnRegressor, median",
                   KnnRegressor{.distance = Distance::manhattan, .average = Average::median},
                   {common, both});
  check_supervised("KnnClassifier", KnnClassifier{.search = Search::kd_tree}, {common, both});
  check_supervised("SmoothingSpline", SmoothingSpline{}, {.is_univariate = true});
  check_supervised("Category", Category{}, {.is_univariate = true});
  check_supervised("Loess", Loess{}, {.thread_check_row_count = 14'000});
  check_supervised("KernelSmoother", KernelSmoother{}, kernel);
  check_supervised("Additive", Additive{});
  check_supervised("NaturalSpline, Ridge", pipeline(NaturalSpline{}, Ridge{0}));
  check_supervised("Lda", Lda{}, {by_column, both});
  check_supervised("Qda", Qda{}, {by_column, both});
  check_supervised("Qda, shrunken", Qda{.shrinkage = 0.3}, {by_column, both});
  check_supervised("NaiveBayes", NaiveBayes{}, {by_column, both});
  check_supervised("TreeRegressor", TreeRegressor{}, tree);
  check_supervised(
      "TreeRegressor, pruned", TreeRegressor{.alpha = 1},
      {.scaling = common, .accepts_missing = true, .has_penalty_in_response_units = true});
  check_supervised("TreeClassifier", TreeClassifier{.alpha = 0.5}, tree);
  check_supervised("ForestRegressor", ForestRegressor{.trees = 5}, forest);
  check_supervised("ForestRegressor, every row", ForestRegressor{.trees = 3, .bootstrap = false},
                   tree);
  check_supervised("ForestClassifier", ForestClassifier{.trees = 5}, forest);
  check_supervised("BoostingRegressor", BoostingRegressor{.rounds = 8}, tree);
  check_supervised("BoostingRegressor, absolute",
                   BoostingRegressor{.rounds = 4, .loss = BoostingLoss::absolute}, tree);
  check_supervised("BoostingClassifier", BoostingClassifier{.rounds = 4}, tree);
  check_supervised("SvmRegressor", SvmRegressor{.tolerance = 1e-12}, kernel);
  check_supervised("SvmClassifier", SvmClassifier{.kernel = SvmKernel::linear, .tolerance = 1e-9},
                   {.scaling = none, .thread_check_row_count = 1120});
  check_supervised("calibrated", calibrated(SvmClassifier{.tolerance = 1e-12}, StratifiedKFold{2}),
                   {.scaling = common, .thread_check_row_count = 1120, .samples_rows = true});
  check_supervised("MlpRegressor", MlpRegressor{.hidden = {6}, .epochs = 2}, network);
  check_supervised("MlpClassifier",
                   MlpClassifier{.hidden = {6, 4}, .activation = Activation::tanh, .epochs = 2},
                   network);
  check_supervised("Pca, Ridge", pipeline(Pca{2}, Ridge{0}), {common});
  check_supervised("LabelSpreading", LabelSpreading{},
                   {.scaling = common, .thread_check_row_count = 14'000});
  check_supervised("self_training", SelfTrainedOnFeatures{});
  check_supervised("bayes_rule", bayes_rule(Lda{}, costs), {by_column, both});
  check_supervised("Standardize, Ridge", pipeline(Standardize{}, Ridge{}), {by_column, k_fold});
  check_supervised("Polynomial, Ridge", pipeline(Polynomial{}, Ridge{0}), {by_column, both});
  check_supervised("SelectFeatures, Ridge", pipeline(SelectFeatures{2}, Ridge{0}));
  check_supervised("conformal", conformal(Ridge{0}, KFold{}));
  check_supervised("tuned", tuned(std::vector<Ridge>{{0.1}, {100}}, LeaveOneOut{}), {none});
  check_supervised("transformed_response", LogOfPositiveResponse{},
                   {.samples_rows = true, .has_penalty_in_response_units = true});
  CHECK_NOTHROW(check_estimator(AnyRegressor(Ridge{}), make_options({none, both}, true)));
  CHECK_NOTHROW(check_estimator(AnyClassifier(Lda{}), make_options({by_column, both}, true)));

  check_unsupervised("Pca", Pca{}, 1);
  check_unsupervised("KMeans", KMeans{.restarts = 3}, 1);
  check_unsupervised("GaussianMixture",
                     GaussianMixture{.restarts = 2, .max_iterations = 20, .tolerance = 0}, 0);
  check_unsupervised("Isomap", Isomap{.neighbors = 25, .landmarks = 80}, 1);
  check_unsupervised("Hierarchical", MergeHeights{}, 1);
}

/// For a step whose output depends on the origin and the units of X.
template <class E>
void check_step(const char* name, const E& step, InputValidation input_validation) {
  DYNAMIC_SECTION(name) {
    CHECK_NOTHROW(check_estimator(step, {.invariances = {.row_order = true},
                                         .input_validation = input_validation,
                                         .weights = {.repeat_rows = true, .rescaled = true}}));
    const auto [X, y] = make_linear_sample();
    check_deployment(save_test::describe_model(name, step.fit(X, y), X));
  }
}

TEST_CASE("The steps for tables conform", "[conformance]") {
  using enum InputValidation;
  check_step("OneHotEncoder", OneHotEncoder{.min_count = 1, .max_levels = 200}, finite_or_missing);
  check_step("TargetEncoder", TargetEncoder{.smoothing = 2}, finite_or_missing);
  check_step("RankTransform", RankTransform{}, none);    // NaN stays NaN.
  check_step("PowerTransform", PowerTransform{}, none);  // NaN stays NaN.
  check_step("Interactions", Interactions{.terms = {{0, 2}}}, none);
  check_step("ColumnTransformer", ColumnTransformer{Polynomial{}, {2, 0}}, none);
}

TEST_CASE("An L1 penalty is in the units of the response", "[conformance]") {
  const Sample<Vector> sample = make_linear_sample({.row_count = 80});
  const auto measure_error = [&](const auto& estimator, const auto& rescaled) {
    const Matrix& X = sample.X;
    return max_relative_error(rescaled.fit(X, Vector(add_offset(sample.y * 1e6, 1e7))).predict(X),
                              add_offset(estimator.fit(X, sample.y).predict(X) * 1e6, 1e7));
  };
  CHECK(measure_error(Lasso{0.1}, Lasso{1e5}) < 1e-10);
  const ElasticNet net{0.1};
  const double l1_penalty = 1e6 * net.lambda * net.alpha;
  const double lambda = l1_penalty + net.lambda * (1 - net.alpha);
  CHECK(measure_error(pipeline(Standardize{}, net),
                      pipeline(Standardize{}, ElasticNet{.lambda = lambda,
                                                         .alpha = l1_penalty / lambda})) < 1e-10);
}

}  // namespace conformance_test
