#include <statlearn/io/save.hpp>

#include "dataset/tables.hpp"
#include "support/files.hpp"

namespace dataset_names_test {

using dataset_test::districts;
using dataset_test::make_flats;
using dataset_test::make_roles;
using Names = std::vector<std::string>;

const Names term_names{"district=centre", "district=north", "district=south", "area", "day"};

TableModel reload_model(const TableModel& model) {
  const TemporaryDirectory directory;
  save(model, directory.path / "model.cbor");
  return load<TableModel>(directory.path / "model.cbor");
}

/// The days are far from mean 0 and variance 1, so Standardize changes their coefficient.
template <class Y>
Dataset<Y> make_data(const Table& flats, const std::string& response) {
  return make_dataset<Y>(flats, {.response = response, .predictors = {"district", "area", "day"}});
}

/// The intercept plus the sum of slope times value, with the values found by name in the table.
Vector compute_linear_predictor(const Coefficients& coefficients, const Table& table,
                                const std::string& output = "") {
  Vector sums = Vector::Constant(table.rows(), coefficients.intercept(output));
  for (const std::string& name : coefficients.names) {
    const std::size_t split = name.find('=');
    const double slope = coefficients.slope(name, output);
    if (split == std::string::npos) {
      sums += slope * table.vector(name);
      continue;
    }
    const Names cells = table.strings(name.substr(0, split));
    for (Index i = 0; i < sums.size(); ++i)
      sums[i] += cells[i] == name.substr(split + 1) ? slope : 0;
  }
  return sums;
}

void check_contains(const std::string& text, const std::string& substring) {
  CAPTURE(text, substring);
  CHECK(text.find(substring) != std::string::npos);
}

/// A step that does not describe its columns.
struct SumColumns {
  [[nodiscard]] SumColumns fit(const Matrix& /*X*/) const { return {}; }
  [[nodiscard]] Matrix transform(const Matrix& X) const { return X.rowwise().sum(); }
};

TEST_CASE("Named coefficients reproduce a regressor's predictions from the table", "[dataset]") {
  const Table flats = make_flats();
  const auto data = make_data<Vector>(flats, "rent");
  const AnyTransformer<Vector> standardize = Standardize{};
  const auto standardized = [&](const AnyRegressor& regressor) -> AnyRegressor {
    return pipeline(standardize, regressor);
  };
  const auto after = [](const AnyTransformer<Vector>& step, const AnyRegressor& regressor) {
    return AnyRegressor(pipeline(step, regressor));
  };
  const AnyRegressor ridge = Ridge{.lambda = 20};
  const std::vector<AnyRegressor> regressors{
      ridge,
      standardized(ridge),
      standardized(standardized(Lasso{.lambda = 0.01})),
      standardized(BestSubset{.size = 2}),
      standardized(QuantileRegression{}),
      standardized(Glm{.lambda = 3}),
      standardized(SvmRegressor{.kernel = SvmKernel::linear}),
      after(ColumnTransformer{standardize, {"day", "area"}}, ridge),
      tuned(std::vector{standardized(ridge), standardized(Ridge{})}, KFold{.folds = 3}),
      conformal(standardized(ridge), KFold{.folds = 3}),
      weighted(standardized(ridge), flats.vector("count"))};
  for (const AnyRegressor& regressor : regressors) {
    CAPTURE(regressor.to_string());
    const TableModel model = fit_model(regressor, data);
    const Coefficients coefficients = model.coefficients();
    CHECK(coefficients.names == term_names);
    CHECK(max_relative_error(compute_linear_predictor(coefficients, flats),
                             model.predict(flats).vector("prediction")) < 1e-11);
    CHECK(format_text(reload_model(model).coefficients()) == format_text(coefficients));
  }

  const TableModel selected =
      fit_model(standardized(after(SelectFeatures{.count = 2}, ridge)), data);
  CHECK(selected.coefficients().names.size() == 2);
  CHECK(max_relative_error(compute_linear_predictor(selected.coefficients(), flats),
                           selected.predict(flats).vector("prediction")) < 1e-11);

  const TableModel summed = fit_model(standardized(after(SumColumns{}, ridge)), data);
  const Coefficients numbered = summed.coefficients();
  const Matrix input = summed.regressor().last_input(summed.encode_predictors(flats));
  CHECK(max_relative_error(numbered.intercept() + numbered.slope("x0") * input(0, 0),
                           summed.predict(flats).vector("prediction")[0]) < 1e-11);
  check_contains(format_text(numbered), "its input was standardised");

  CHECK_ERROR(InvalidInput, "name must be one of \"x0\", got \"area\"", numbered.slope("area"));
  CHECK_ERROR(InvalidInput, "must be linear, got SvmRegressorModel; use partial_dependence",
              fit_model(SvmRegressor{}, data).coefficients());
  CHECK_ERROR(InvalidInput, "a single tree, got LinearModel", selected.rules());
  CHECK_ERROR(InvalidInput, "use permutation_importance", selected.impurity_importance());
}

TEST_CASE("The coefficients of a transformed response are on its scale", "[dataset]") {
  Table flats = make_flats();
  flats.add("exp_rent", Vector(flats.vector("rent").array().exp()));
  const AnyRegressor ridge = Ridge{};
  const Coefficients actual =
      reload_model(fit_model(transformed_response(ridge), make_data<Vector>(flats, "exp_rent")))
          .coefficients();
  const Coefficients expected = fit_model(ridge, make_data<Vector>(flats, "rent")).coefficients();
  CHECK(max_relative_error(actual.slopes, expected.slopes) < 1e-11);
  check_contains(format_text(actual), "scale of the transformed response");
}

TEST_CASE("A classifier's coefficients are named by its classes", "[dataset]") {
  const Table flats = make_flats();
  const auto data =
      make_dataset<Labels>(flats, {.response = "district", .predictors = {"price", "rent", "day"}});
  const AnyTransformer<Labels> standardize = Standardize{};
  const AnyClassifier logistic = pipeline(standardize, AnyClassifier(Logistic{.lambda = 1}));
  const TableModel model = fit_model(logistic, data);
  const Coefficients coefficients = model.coefficients();
  const Table scored = model.predict(flats);
  REQUIRE(coefficients.output_names == Names{"north", "south"});
  for (const std::string& name : coefficients.output_names) {
    const Vector odds =
        scored.vector("probability_" + name).cwiseQuotient(scored.vector("probability_centre"));
    CHECK(max_relative_error(compute_linear_predictor(coefficients, flats, name),
                             Vector(odds.array().log())) < 1e-11);
  }
  check_contains(format_text(coefficients), "log odds against class centre");
  CHECK_ERROR(InvalidInput, "output must be one of \"north\", \"south\"",
              coefficients.slope("day"));

  const std::vector<AnyClassifier> wrappers{
      calibrated(logistic), bayes_rule(logistic, {Matrix::Ones(3, 3) - Matrix::Identity(3, 3)}),
      self_training(logistic, {}), conformal(logistic, KFold{.folds = 3})};
  for (const AnyClassifier& wrapper : wrappers)
    CHECK(reload_model(fit_model(wrapper, data)).coefficients().slopes == coefficients.slopes);
  check_contains(format_text(fit_model(wrappers[0], data).coefficients()), "before calibration");
  check_contains(format_text(fit_model(wrappers[3], data).sets(flats, 0.9)), "{centre");

  const auto numbers =
      make_dataset<Labels>(flats, {.response = "district", .predictors = {"rent", "area"}});
  const Matrix X = flats.matrix({"rent", "area"});
  const SvmClassifier svm{.kernel = SvmKernel::linear};
  const Coefficients margins = fit_model(svm, numbers).coefficients();
  CHECK(max_relative_error(compute_linear_predictor(margins, flats, "south vs centre"),
                           Vector(svm.fit(X, numbers.response()).pairwise_values(X).col(1))) <
        1e-11);
  const Coefficients indicators = fit_model(IndicatorRegression{}, numbers).coefficients();
  CHECK(max_relative_error(
            compute_linear_predictor(indicators, flats, "south"),
            Vector(IndicatorRegression{}.fit(X, numbers.response()).scores(X).col(2))) < 1e-11);
}

TEST_CASE("A tree's rules, plot and importances use the table's names and units", "[dataset]") {
  const Table table = parse_csv(
      "size,colour,kind\n10,red,pear\n20,red,pear\n30,red,pear\n40,red,pear\n10,<blue>,fig\n"
      "20,<blue>,fig\n30,<blue>,plum\n40,<blue>,plum\n");
  const auto data = make_dataset<Labels>(table, {.response = "kind"});
  const TableModel model = reload_model(fit_model(TreeClassifier{}, data));
  check_contains(model.rules(), "size < 25: fig (100% of 2 rows)");
  check_contains(model.rules(), "colour in {");
  check_contains(plot_tree(model).svg(), ">plum<");
  check_contains(plot_tree(model, {.class_names = {"a", "b", "c"}}).svg(), ">c<");

  // Gini impurity times rows is 5 at the root, and 2 after the split on colour.
  const ImpurityImportance importance = model.impurity_importance();
  CHECK(std::abs(importance.fraction("colour") - 0.6) < 1e-12);
  CHECK(std::abs(importance.fraction("size") - 0.4) < 1e-12);
  check_contains(plot_importance(importance).svg(), ">colour<");

  const AnyTransformer<Labels> standardize = Standardize{};
  const TableModel encoded =
      fit_model(pipeline(standardize, AnyClassifier(TreeClassifier{})), data);
  check_contains(encoded.rules(), "size < 25: fig");
  check_contains(plot_tree(encoded).svg(), ">colour=&#60;blue");
  CHECK(format_text(encoded.impurity_importance()) == format_text(importance));

  const auto flats = make_data<Vector>(make_flats(), "rent");
  const TableModel forest = fit_model(ForestRegressor{.trees = 10}, flats);
  for (const TableModel& ensemble : {forest, fit_model(BoostingRegressor{.rounds = 10}, flats)}) {
    const ImpurityImportance shares = ensemble.impurity_importance();
    CHECK(shares.names[shares.order[2]] == "day");
  }
  CHECK_ERROR(InvalidInput, "plot_tree: the model must be a single tree", plot_tree(forest));
}

TEST_CASE("Permutation importance shuffles a table's category as one column", "[dataset]") {
  const Table flats = make_flats();
  const auto data = make_dataset<Vector>(flats, make_roles("rent"));
  const Matrix X = dataset_test::make_indicator_matrix(flats);
  const Vector& y = data.response();
  const ImportanceOptions sets{.sets = {{0, 1, 2}, {3}}};
  const Importance held_out = permutation_importance(Ridge{}, data, KFold{.folds = 3});
  CHECK(held_out.names == Names{"district", "area"});
  CHECK(max_relative_error(
            held_out.increases,
            permutation_importance(Ridge{}, X, y, KFold{.folds = 3}, sets).increases) < 1e-11);
  check_contains(plot_importance(held_out).svg(), ">district<");

  // A table without the centre numbers the other districts differently.
  std::vector<Index> rows;
  for (Index i = 0; i < flats.rows(); ++i) {
    if (i % 3 > 0) rows.push_back(i);
  }
  const Table outskirts = parse_csv(format_csv(flats.subset(rows)));
  const TableModel model = fit_model(Ridge{}, data);
  const Importance expected =
      permutation_importance(Ridge{}.fit(X, y), take_rows(X, rows), outskirts.vector("rent"), sets);
  const Importance actual = permutation_importance(model, outskirts);
  CHECK(max_relative_error(actual.increase("district"), expected.increases[0]) < 1e-11);
  CHECK(permutation_importance(model, data.subset(rows)).increases == actual.increases);
  CHECK(permutation_importance(model, outskirts, {.sets = {{1, 0}}}).names ==
        Names{"area, district"});
  CHECK_ERROR(InvalidInput, "differs at \"district\"; pass its table",
              permutation_importance(model, make_dataset<Vector>(outskirts, make_roles("rent"))));
  CHECK_ERROR(InvalidInput, "the loss does not apply",
              permutation_importance(model, flats, {}, LogLoss{}));
}

TEST_CASE("Partial dependence takes each level of a category, by name", "[dataset]") {
  const Table flats = make_flats();
  DatasetOptions roles = make_roles("rent");
  roles.weights = "count";
  const auto data = make_dataset<Vector>(flats, roles);
  const TableModel model = fit_model(Ridge{}, data);
  const Coefficients coefficients = model.coefficients();
  const PartialDependence result = partial_dependence(model, data, "district", {.points = 2});
  REQUIRE(result.level_names == districts);
  const double mean_area = data.weights().dot(flats.vector("area")) / data.weights().sum();
  for (Index v = 0; v < 3; ++v) {
    const double expected = coefficients.intercept() + coefficients.slope("area") * mean_area +
                            coefficients.slope("district=" + districts[v]);
    CHECK(max_relative_error(result.means(v, 0), expected) < 1e-11);
  }
  check_contains(format_text(result), "district  mean prediction\ncentre");
  check_contains(plot_partial_dependence(result).svg(), ">south<");
  CHECK_ERROR(InvalidInput, "level indices from 0 to 2, got 0.5",
              partial_dependence(model, flats, "district", {.values = {0.5}}));
  CHECK_ERROR(InvalidInput, "one of \"district\", \"area\", got \"day\"",
              partial_dependence(model, flats, "day"));

  const TableModel classifier =
      fit_model(Logistic{.lambda = 1}, make_dataset<Labels>(flats, make_roles("price")));
  const PartialDependence by_area = partial_dependence(classifier, flats, "area", {.points = 3});
  CHECK(by_area.class_names == Names{"high", "low"});
  CHECK(by_area.means(0, 0) < by_area.means(2, 0));
  check_contains(format_text(by_area), "high");
  check_contains(plot_partial_dependence(by_area).svg(), ">high<");
  check_contains(plot_partial_dependence(by_area).svg(), ">area<");

  const auto by_day = make_dataset<Vector>(
      flats, {.response = "rent", .predictors = {"day"}, .categories = {"day"}});
  const PartialDependence many = partial_dependence(fit_model(Ridge{}, by_day), flats, "day");
  CHECK(many.level_names == flats.levels("day"));
  check_contains(plot_partial_dependence(many).svg(), ">117<");
}

TEST_CASE("Confusion matrices and curves name their classes", "[dataset]") {
  const Table training = parse_csv("x,kind\n1,a<b\n2,a<b\n3,fig\n4,fig\n5,plum\n6,plum\n");
  const auto data = make_dataset<Labels>(training, {.response = "kind"});
  const TableModel model = fit_model(TreeClassifier{}, data);
  const ConfusionMatrix confusion =
      confusion_matrix(model, parse_csv("kind,x\nplum,6\nplum,3\nplum,5\n"));
  CHECK(format_text(confusion) ==
        "true \\ predicted  fig  plum\n"
        "fig                 0     0\n"
        "plum                1     2\n");
  check_contains(plot_confusion(confusion_matrix(model, data)).svg(), ">a&#60;b<");
  CHECK(confusion_matrix(data, labels({0, 0, 1, 1, 2, 7})).class_names ==
        Names{"a<b", "fig", "plum", "7"});

  // Text is labelled from 0, and integers by their value.
  Table digits = training.subset({0, 5});
  digits.add("code", Names{"1", "2"});
  const DatasetOptions coded{.response = "code", .predictors = {"x"}};
  CHECK_ERROR(InvalidInput, "other labels than the model",
              confusion_matrix(fit_model(TreeClassifier{}, make_dataset<Labels>(digits, coded)),
                               make_dataset<Labels>(parse_csv("x,code\n1,1\n6,2\n"), coded)));

  const auto flats = make_dataset<Labels>(make_flats(), make_roles("price"));
  const HeldOutProbabilities cv = held_out_probabilities(Logistic{.lambda = 1}, flats, Holdout{});
  const ConfusionMatrix held_out = confusion_matrix(flats, cv);
  const auto count = static_cast<double>(cv.rows.size());
  CHECK(std::abs(static_cast<double>(held_out.counts.trace()) - count * (1 - cv.error)) < 1e-9);

  const RocCurve roc = roc_curve(flats, cv, "high");
  CHECK(roc.true_positive_rates == roc_curve(flats.response(), cv, 0).true_positive_rates);
  check_contains(plot_roc(roc).svg(), "ROC curve for class high");
  check_contains(plot_precision_recall(precision_recall_curve(flats, cv)).svg(), "class low");
  check_contains(plot_calibration(calibration_curve(flats, cv, "high", 3)).svg(), "class high");
  CHECK_ERROR(InvalidInput, "positive must be one of", roc_curve(flats, cv, "mid"));
}

}  // namespace dataset_names_test
