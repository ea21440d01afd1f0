#include "dataset/tables.hpp"

namespace dataset_test {

TEST_CASE("make_dataset gives the columns their roles", "[dataset]") {
  const Table flats = make_flats();
  const auto data = make_dataset<Labels>(flats, {.response = "price",
                                                 .categories = {"rent"},
                                                 .groups = "building",
                                                 .times = "day",
                                                 .weights = "count"});
  CHECK(data.predictor_names() == Table::Names{"district", "area", "rent"});
  CHECK(data.class_names() == Table::Names{"high", "low"});
  CHECK(data.response() == flats.labels("price"));
  CHECK(data.groups() == flats.labels("building"));
  CHECK(data.times() == flats.vector("day"));
  CHECK(data.weights() == flats.vector("count"));
  CHECK((data.features().is_category(0) && !data.features().is_category(1) &&
         data.features().is_category(2)));
  const auto part = data.subset({5, 5, 2});
  CHECK(part.times() == vec({35, 35, 14}));
  CHECK(part.features()(2, 1) == flats.vector("area")[2]);
  CHECK_ERROR(InvalidInput, "none for row 120", data.subset({120}));
}

TEST_CASE("make_dataset names the cause of a refusal", "[dataset]") {
  const Table table = parse_csv("x,city,y,same,gap\n1,York,2.5,a,1\n2,Hull,3,a,\n4,York,1,a,3\n");
  const auto make = [&](const DatasetOptions& options) {
    return make_dataset<Vector>(table, options);
  };
  CHECK_ERROR(InvalidInput, "make_dataset: response must name a column", make({}));
  CHECK_ERROR(InvalidInput, "no column \"Y\"", make({.response = "Y"}));
  CHECK_ERROR(InvalidInput, "cannot also be a predictor",
              make({.response = "y", .predictors = {"x", "y"}}));
  CHECK_ERROR(InvalidInput, "cannot also be the groups", make({.response = "y", .groups = "y"}));
  CHECK_ERROR(InvalidInput, "names \"x\" twice", make({.response = "y", .predictors = {"x", "x"}}));
  CHECK_ERROR(InvalidInput, "which is not a predictor",
              make({.response = "y", .categories = {"z"}}));
  CHECK_ERROR(InvalidInput, "use make_dataset<Labels>", make({.response = "city"}));
  CHECK_ERROR(InvalidInput, "line 3, column \"gap\": the response is missing",
              make({.response = "gap"}));
  CHECK_ERROR(InvalidInput, "the group is missing", make({.response = "y", .groups = "gap"}));
  CHECK_ERROR(InvalidInput, "must be numbers, got text", make({.response = "y", .times = "city"}));
  CHECK_ERROR(InvalidInput, "2 or more classes", make_dataset<Labels>(table, {.response = "same"}));
  CHECK_ERROR(InvalidInput, "2.5 is not an integer label",
              make_dataset<Labels>(table, {.response = "y"}));
  CHECK_ERROR(InvalidInput, "has no rows",
              make_dataset<Vector>(table.subset({}), {.response = "y"}));
}

TEST_CASE("Text in a dataset equals its indicators, and keeps the shortcuts", "[dataset]") {
  const Table flats = make_flats();
  const Matrix X = make_indicator_matrix(flats);
  const auto data = make_dataset<Vector>(flats, make_roles("rent"));
  for (const Index fold_count : {5, 120}) {
    const FixedFolds folds{assign_folds(120, fold_count)};
    const auto result = cross_validate(Ridge{3}, data, folds);
    CHECK(result.refit_count == 0);
    CHECK(max_relative_error(result.predictions, predict_by_refitting(Ridge{3}, X, data.response(),
                                                                      folds.fold_of_row)) < 1e-11);
  }
  const std::vector<KnnClassifier> candidates{{3}, {9}};
  const auto classes = make_dataset<Labels>(flats, make_roles("price"));
  const Tuning tuning = tune(candidates, classes, StratifiedKFold{}, {.threads = 1});
  CHECK(tuning.refit_count == 0);
  CHECK(tuning.errors == tune(candidates, X, classes.response(), StratifiedKFold{}).errors);
}

TEST_CASE("Missing values in a dataset are imputed from each training set alone", "[dataset]") {
  const Table flats = make_flats(120, 5);
  const Matrix X = make_indicator_matrix(flats);
  const auto data = make_dataset<Vector>(flats, make_roles("rent"));
  Vector expected(120);
  for (const Split& split : KFold{4}.split(data.response())) {
    const Vector area = X(split.train, 3);
    const double mean = area.array().isNaN().select(0, area).sum() /
                        static_cast<double>((!area.array().isNaN()).count());
    const Matrix filled = X.array().isNaN().select(mean, X);
    expected(split.test) =
        Ridge{}
            .fit(take_rows(filled, split.train), Vector(data.response()(split.train)))
            .predict(take_rows(filled, split.test));
  }
  CHECK(max_relative_error(cross_validate(Ridge{}, data, KFold{4}).predictions, expected) < 1e-12);
}

TEST_CASE("Trees take a dataset's categories and missing values as they are", "[dataset]") {
  const Table flats = make_flats(120, 5);
  const auto data = make_dataset<Vector>(flats, make_roles("rent"));
  const Matrix X =
      join_columns({flats.labels("district").cast<double>(), flats.vector("area", Missing::keep)});
  const auto predict = [&](const TreeRegressor& tree) {
    return cross_validate(tree, X, data.response(), KFold{3}).predictions;
  };
  const Vector actual = cross_validate(TreeRegressor{.max_depth = 2}, data, KFold{3}).predictions;
  CHECK(actual == predict({.max_depth = 2, .categories = {0}}));
}

TEST_CASE("An identifier does not change a tree's predictions", "[dataset]") {
  Table flats = make_flats();
  std::vector<std::string> identifiers(120);
  for (Index i = 0; i < 120; ++i) identifiers[i] = detail::join({"flat ", i});
  flats.add("id", identifiers);
  const auto without = make_dataset<Vector>(flats, make_roles("rent"));
  const auto with =
      make_dataset<Vector>(flats, {.response = "rent", .predictors = {"district", "area", "id"}});
  for (const AnyRegressor& trees :
       std::vector<AnyRegressor>{TreeRegressor{.max_depth = 3}, BoostingRegressor{.rounds = 10}}) {
    CHECK(max_relative_error(
              cross_validate(trees, with, KFold{3}, SquaredError{}, {.threads = 1}).predictions,
              cross_validate(trees, without, KFold{3}).predictions) < 1e-12);
  }
  const ForestRegressor forest{.trees = 20, .features_per_split = 2};
  CHECK(cross_validate(forest, with, KFold{3}).error <
        1.3 * cross_validate(forest, without, KFold{3}).error);
}

TEST_CASE("An encoder in a ColumnTransformer encodes numbers too", "[dataset]") {
  const auto data =
      make_dataset<Vector>(make_flats(), {.response = "rent", .predictors = {"area", "count"}});
  using Step = AnyTransformer<Vector>;
  const auto predict = [&](const Step& step) {
    return cross_validate(pipeline(step, AnyRegressor(Ridge{})), data, KFold{3}).predictions;
  };
  CHECK(max_relative_error(predict(ColumnTransformer{OneHotEncoder{}, {"count"}}),
                           predict(OneHotEncoder{.columns = {"count"}})) < 1e-12);
  CHECK(
      max_relative_error(predict(ColumnTransformer{Step(TargetEncoder{.smoothing = 1}), {"count"}}),
                         predict(TargetEncoder{.columns = {"count"}, .smoothing = 1})) < 1e-12);
}

TEST_CASE("Options that index columns keep their meaning behind the automatic encoders",
          "[dataset]") {
  const Table flats = make_flats();
  const auto data = make_dataset<Vector>(flats, make_roles("rent"));
  const auto make = [](Index area_column) {
    return pipeline(Polynomial{.degree = 3, .columns = {area_column}}, Ridge{});
  };
  CHECK(max_relative_error(
            cross_validate(make(1), data, KFold{4}).predictions,
            cross_validate(make(3), make_indicator_matrix(flats), data.response(), KFold{4})
                .predictions) < 1e-11);
  CHECK_ERROR(InvalidInput, "got the category \"district\"",
              fit_model(Glm{.offset_column = 0}, data));
}

TEST_CASE("A rare level's target encoding stays in the range that the next step saw", "[dataset]") {
  Table flats = make_flats();
  std::vector<std::string> heating(120, "gas");
  heating[7] = "none";
  flats.add("heating", heating);
  const auto data = make_dataset<Vector>(flats, {.response = "rent", .predictors = {"heating"}});
  const auto model = pipeline(TargetEncoder{.smoothing = 1}, Standardize{}, Ridge{})
                         .fit(data.features(), data.response());
  // No standardised value of n can exceed sqrt(n).
  CHECK(model.last_input(data.features()).cwiseAbs().maxCoeff() < std::sqrt(120));
}

TEST_CASE("A dataset's weights reach the fits and the losses", "[dataset]") {
  const Table flats = make_flats(240);
  const Matrix X = make_indicator_matrix(flats);
  const Vector y = flats.vector("rent");
  const Vector w = flats.vector("count");
  DatasetOptions roles = make_roles("rent");
  roles.weights = "count";
  const auto data = make_dataset<Vector>(flats, roles);
  const auto actual = cross_validate(Ridge{}, data, KFold{5});
  const auto expected =
      cross_validate(weighted(Ridge{}, w), X, y, KFold{5}, weighted(SquaredError{}, w));
  CHECK(actual.refit_count == 0);
  CHECK(max_relative_error(actual.error, expected.error) < 1e-12);
  CHECK(max_relative_error(fit_model(Ridge{}, data).predict(flats).vector("prediction"),
                           Ridge{}.fit(X, y, w).predict(X)) < 1e-12);
  CHECK(max_relative_error(*information_criteria(Ridge{}, data).gcv,
                           *information_criteria(weighted(Ridge{}, w), X, y).gcv) < 1e-10);
  CHECK_ERROR(InvalidInput, "conformal(Ridge{.lambda = 0}, KFold{}) cannot be fitted with weights",
              cross_validate(conformal(Ridge{0}, KFold{}), data, KFold{}));
}

TEST_CASE("Every tool gives a dataset the result of its matrix", "[dataset]") {
  const Table flats = make_flats();
  const Matrix X = make_indicator_matrix(flats);
  const auto data = make_dataset<Vector>(flats, make_roles("rent"));
  const Vector& y = data.response();
  const Ridge ridge;
  const KFold folds{3};
  const auto check_close = [](double actual, double expected) {
    CHECK(max_relative_error(actual, expected) < 1e-9);
  };
  const std::tuple losses{SquaredError{}, AbsoluteError{}};
  check_close(cross_validate(ridge, data, folds, losses).errors[1],
              cross_validate(ridge, X, y, folds, AbsoluteError{}).error);
  check_close(optimism(ridge, data, folds).training_error,
              optimism(ridge, X, y, folds).training_error);
  CHECK(format_text(learning_curve(ridge, data, folds, {.sizes = {40, 80}})) ==
        format_text(learning_curve(ridge, X, y, folds, {.sizes = {40, 80}})));
  check_close(compare(ridge, Ridge{50}, data).p_value, compare(ridge, Ridge{50}, X, y).p_value);
  check_close(permutation_test(ridge, data, folds, {.permutations = 3}).null_errors[2],
              permutation_test(ridge, X, y, folds, {.permutations = 3}).null_errors[2]);
  CHECK(format_text(bootstrap_error(ridge, data, {.replicates = 20})) ==
        format_text(bootstrap_error(ridge, X, y, {.replicates = 20})));
  CHECK(format_text(error_interval(ridge, data, {.folds = 3, .repeats = 2})) ==
        format_text(error_interval(ridge, X, y, {.folds = 3, .repeats = 2})));
  CHECK(format_text(resampled_bias_variance(ridge, data, {.replicates = 20})) ==
        format_text(resampled_bias_variance(ridge, X, y, {.replicates = 20})));
  check_close(penalty_grid(Lasso{}, data, {.count = 4})[2].lambda,
              penalty_grid(Lasso{}, X, y, {.count = 4})[2].lambda);
  const auto get_area_slope = [](const Matrix& rows, const Vector& rents) {
    return LeastSquares{}.fit(rows, rents).slopes()[rows.cols() - 1];
  };
  check_close(bootstrap(get_area_slope, data, {.replicates = 20}).standard_errors[0],
              bootstrap(get_area_slope, X, y, {.replicates = 20}).standard_errors[0]);

  const auto classes = make_dataset<Labels>(flats, make_roles("price"));
  const Logistic logistic{1};
  CHECK(max_relative_error(
            held_out_probabilities(logistic, classes, folds).probabilities,
            held_out_probabilities(logistic, X, classes.response(), folds).probabilities) < 1e-7);
  CHECK(max_relative_error(
            approximate_leave_one_out(logistic, classes, LogLoss{}).error,
            approximate_leave_one_out(logistic, X, classes.response(), LogLoss{}).error) < 1e-7);
}

}  // namespace dataset_test
