#include <statlearn/io/save.hpp>

#include "dataset/tables.hpp"

namespace parse_test {

using detail::BuiltInTypes;
using detail::list_type_names;

std::string make_object(const std::string& type, const std::string& members = "") {
  return R"({"type": ")" + type + '"' + (members.empty() ? "" : ", ") + members + "}";
}

std::string make_pipeline(const std::string& steps) {
  return make_object("pipeline", R"("steps": [)" + steps + "]");
}

TEST_CASE("Each built-in type is parsed from its name", "[parse]") {
  for (const std::string& name : list_type_names(BuiltInTypes<Vector>::Estimators{}))
    CHECK(parse_regressor(make_object(name)).to_string() == name + "{}");
  for (const std::string& name : list_type_names(BuiltInTypes<Labels>::Estimators{}))
    CHECK(parse_classifier(make_object(name)).to_string() == name + "{}");
  for (const std::string& name : list_type_names(detail::BuiltInSteps{})) {
    const bool needs_terms = name == "Interactions";
    const std::string step = make_object(name, needs_terms ? R"("terms": [[0, 1]])" : "");
    CHECK(parse_classifier(make_pipeline(step + "," + make_object("Lda"))).to_string() ==
          "pipeline(" + name + (needs_terms ? "{.terms = {{0, 1}}}" : "{}") + ", Lda{})");
  }
  for (const std::string& name : list_type_names(BuiltInTypes<Labels>::Splitters{})) {
    const std::string members =
        R"("classifier": {"type": "Lda"}, "splitter": )" + make_object(name);
    CHECK(parse_classifier(make_object("calibrated", members)).to_string() ==
          "calibrated(Lda{}, " + name + "{})");
  }
}

TEST_CASE("Options are parsed to their values", "[parse]") {
  const std::string_view text = R"({"epochs": 1e3, "type": "MlpRegressor", "hidden": [7.0],
      "patience": null, "activation": "tanh", "seed": 18446744073709551615})";
  const AnyRegressor parsed = parse_regressor(text);
  const auto* mlp = parsed.get_if<MlpRegressor>();
  REQUIRE(mlp != nullptr);
  CHECK(mlp->epochs == 1000);
  CHECK(mlp->hidden == std::vector<Index>{7});
  CHECK(!mlp->patience);
  CHECK(mlp->activation == Activation::tanh);
  CHECK(mlp->seed.value == ~std::uint64_t{0});
}

/// The same text, predictions and number of refits, which it returns.
template <class Y, class E>
Index check_same_estimator(const AnyEstimator<Y>& parsed, const E& written,
                           const Sample<Y>& sample) {
  CHECK(parsed.to_string() == detail::format_estimator(written));
  const auto actual = cross_validate(parsed, sample.X, sample.y, KFold{3});
  const auto expected = cross_validate(written, sample.X, sample.y, KFold{3});
  CHECK(actual.predictions == expected.predictions);
  CHECK(actual.refit_count == expected.refit_count);
  return actual.refit_count;
}

TEST_CASE("A parsed regressor equals the one written in C++", "[parse]") {
  const Sample<Vector> sample = make_linear_sample({.row_count = 60});
  CHECK(check_same_estimator(parse_regressor(R"({"type": "Ridge", "lambda": 3})"), Ridge{3},
                             sample) == 0);
  CHECK(check_same_estimator(
            parse_regressor(make_pipeline(R"({"type": "Standardize"}, {"type": "Ridge"})")),
            pipeline(Standardize{}, Ridge{}), sample) == 0);

  const AnyRegressor parsed = parse_regressor(R"({"type": "tuned",
      "candidates": [{"type": "Ridge"}, {"type": "Ridge", "lambda": 5}],
      "splitter": {"type": "repeated", "splitter": {"type": "KFold", "folds": 4}, "times": 2},
      "loss": {"type": "Pinball", "quantile": 0.9}})");
  check_same_estimator(
      parsed, tuned(std::vector<Ridge>{{1}, {5}}, repeated(KFold{4}, 2), Pinball{0.9}), sample);

  const auto model = parse_regressor(R"({"type": "conformal", "estimator": {"type": "Ridge"},
      "splitter": {"type": "LeaveOneOut"}})")
                         .fit(sample.X, sample.y);
  CHECK(model.intervals(sample.X, 0.8).upper ==
        conformal(Ridge{}, LeaveOneOut{}).fit(sample.X, sample.y).intervals(sample.X, 0.8).upper);

  const Sample<Vector> positive{sample.X, sample.y.cwiseAbs()};
  check_same_estimator(parse_regressor(R"({"type": "transformed_response",
      "regressor": {"type": "Ridge"}, "options": {"transform": "sqrt"}})"),
                       transformed_response(Ridge{}, {.transform = ResponseTransform::sqrt}),
                       positive);
}

TEST_CASE("A parsed classifier equals the one written in C++", "[parse]") {
  const Sample<Vector> linear = make_linear_sample({.row_count = 60});
  Sample<Labels> sample{linear.X, Labels(60)};
  for (Index i = 0; i < 60; ++i) sample.y[i] = linear.y[i] > linear.y.mean() ? 1 : 0;

  CHECK(check_same_estimator(parse_classifier(R"({"type": "KnnClassifier", "k": 7})"),
                             KnnClassifier{7}, sample) == 0);
  CHECK(check_same_estimator(parse_classifier(R"({"type": "bayes_rule",
      "classifier": {"type": "Lda"}, "loss": {"costs": [[0, 1], [20, 0]]}})"),
                             bayes_rule(Lda{}, {Matrix{{0, 1}, {20, 0}}}), sample) == 0);

  const auto model = parse_classifier(R"({"type": "calibrated", "classifier": {"type": "Lda"}})")
                         .fit(sample.X, sample.y);
  CHECK(model.probabilities(sample.X) ==
        calibrated(Lda{}).fit(sample.X, sample.y).probabilities(sample.X));

  const AnyClassifier parsed = parse_classifier(R"({"type": "tuned", "loss": "Brier",
      "candidates": [{"type": "Lda"}, {"type": "Lda", "shrinkage": 0.9}],
      "splitter": {"type": "StratifiedKFold", "folds": 3}})");
  check_same_estimator(parsed, tuned(std::vector<Lda>{{0}, {0.9}}, StratifiedKFold{3}, Brier{}),
                       sample);
}

TEST_CASE("Steps nest, and a validation splitter is followed", "[parse]") {
  const Sample<Vector> sample = make_linear_sample({.row_count = 60});
  const AnyRegressor nested = parse_regressor(make_pipeline(R"(
      {"type": "ColumnTransformer", "columns": [1], "step":
          {"type": "pipeline", "steps": [{"type": "Standardize"}, {"type": "Polynomial"}]}},
      {"type": "Impute"}, {"type": "Ridge"})"));
  const auto written =
      pipeline(ColumnTransformer{pipeline(Standardize{}, Polynomial{}), {1}}, Impute{}, Ridge{});
  CHECK(
      nested.to_string() ==
      "pipeline(ColumnTransformer{pipeline(Standardize{}, Polynomial{}), {1}}, Impute{}, Ridge{})");
  CHECK(nested.fit(sample.X, sample.y).predict(sample.X) ==
        written.fit(sample.X, sample.y).predict(sample.X));

  check_same_estimator(
      parse_regressor(R"({"type": "BoostingRegressor", "rounds": 5, "patience": 2,
      "validation_splitter": {"type": "TimeSeriesSplit", "folds": 2}})"),
      BoostingRegressor{.rounds = 5, .patience = 2, .validation_splitter = TimeSeriesSplit{2}},
      sample);
}

TEST_CASE("A parsed estimator follows a dataset's encodings, groups and times", "[parse]") {
  const Table flats = dataset_test::make_flats(120, 5);
  DatasetOptions roles = dataset_test::make_roles("rent");
  roles.groups = "building";
  const auto grouped = make_dataset<Vector>(flats, roles);
  const AnyRegressor parsed = parse_regressor(R"({"type": "tuned", "candidates": [
      {"type": "pipeline", "steps": [{"type": "Standardize"}, {"type": "Ridge", "lambda": 1}]},
      {"type": "pipeline", "steps": [{"type": "Standardize"}, {"type": "Ridge", "lambda": 4}]}],
      "splitter": {"type": "GroupKFold"}})");
  const std::vector candidates{pipeline(Standardize{}, Ridge{1}),
                               pipeline(Standardize{}, Ridge{4})};
  CHECK(cross_validate(parsed, grouped, KFold{6}).predictions ==
        cross_validate(tuned(candidates, GroupKFold{}), grouped, KFold{6}).predictions);

  // The default splitter of calibrated would shuffle, so it gives way to a TimeSeriesSplit.
  roles = dataset_test::make_roles("price");
  roles.times = "day";
  const auto timed = make_dataset<Labels>(flats, roles);
  const auto compute_error = [&](const std::string& splitter) {
    const std::string members = R"("classifier": {"type": "Logistic", "lambda": 1})" + splitter;
    return cross_validate(parse_classifier(make_object("calibrated", members)), timed,
                          TimeSeriesSplit{1}, Brier{})
        .error;
  };
  CHECK(compute_error("") == compute_error(R"(, "splitter": {"type": "TimeSeriesSplit"})"));
}

void check_classifier_error(const std::string& text, const std::string& message) {
  CHECK_ERROR(InvalidInput, "parse_classifier: " + message, parse_classifier(text));
}

void check_knn_error(const std::string& members, const std::string& message) {
  check_classifier_error(make_object("KnnClassifier", members), message);
}

TEST_CASE("Malformed JSON is InvalidInput", "[parse]") {
  check_classifier_error("", "malformed JSON at byte 1");
  check_classifier_error("{\n\"type\" 1}",
                         "malformed JSON at byte 10: parse error at line 2, column 8");
  check_classifier_error(std::string("{}\0x", 4), "malformed JSON at byte 3");
  check_knn_error(R"("k": 1e999)", "malformed JSON at byte 36: number overflow");
  check_classifier_error(make_pipeline(R"({"k": 1}, {"k": 1, "k": 2})"),
                         "$.steps[1].k: duplicate key");
  check_classifier_error(std::string(100000, '['),
                         "arrays and objects exceed the nesting limit of 512");
  std::string steps;
  for (int s = 0; s < 600; ++s) steps += R"({"type": "Impute"},)";
  check_classifier_error(make_pipeline(steps + make_object("Lda")),
                         "$.steps[511]: steps exceed the nesting limit of 512");
  CHECK_ERROR(InvalidInput, "null pointer", parse_regressor(static_cast<const char*>(nullptr)));
}

TEST_CASE("A wrong name gets the nearest and the valid ones", "[parse]") {
  check_classifier_error(
      make_object("KnnClasifier"),
      R"($.type: "KnnClasifier" is not a classifier; did you mean "KnnClassifier"? Valid names: Logistic, )");
  check_knn_error(
      R"("distanse": 1)",
      R"($.distanse: "distanse" is not an option of KnnClassifier; did you mean "distance"? Valid names: k, weights, distance, search)");
  check_knn_error(
      R"("distance": "l1")",
      R"($.distance: "l1" is not an enumerator of Distance. Valid names: euclidean, manhattan, cosine)");
  check_classifier_error(
      make_object("calibrated", R"("clasifier": 1)"),
      R"($.clasifier: "clasifier" is not an option of calibrated; did you mean "classifier"?)");
}

TEST_CASE("A type of the wrong kind is InvalidInput", "[parse]") {
  check_classifier_error(make_object("Ridge"),
                         "$.type: Ridge is a regressor, not a classifier; use parse_regressor");
  CHECK_ERROR(InvalidInput, "calibrated is a classifier, not a regressor; use parse_classifier",
              parse_regressor(make_object("calibrated")));
  check_classifier_error(make_object("Pca"), "$.type: Pca is a transformer");
  check_classifier_error(make_pipeline(make_object("Lda") + "," + make_object("Lda")),
                         R"($.steps[0].type: "Lda" is not a transformer)");
  CHECK_ERROR(InvalidInput,
              R"($.splitter.type: "StratifiedKFold" is not a splitter for a regressor)",
              parse_regressor(R"({"type": "conformal", "estimator": {"type": "Ridge"},
                  "splitter": {"type": "StratifiedKFold"}})"));
}

TEST_CASE("A wrong or missing value is InvalidInput", "[parse]") {
  check_classifier_error("[]", R"($: expected an object with the key "type", got an array)");
  check_classifier_error("{}", R"($: the key "type" is required)");
  check_knn_error(R"("k": 7.5)", "$.k: expected an integer, got 7.5");
  check_knn_error(R"("k": "7")", R"($.k: expected an integer, got "7")");
  check_knn_error(R"("k": null)", "$.k: expected an integer, got null");
  for (const std::string k : {"9223372036854775808", "-9223372036854775809", "1e19"})
    check_knn_error(R"("k": )" + k, "$.k: expected an integer from -9223372036854775808 to ");
  check_classifier_error(make_object("ForestClassifier", R"("seed": -1)"),
                         "$.seed: expected an integer from 0 to 18446744073709551615, got -1");
  check_classifier_error(make_object("Logistic", R"("intercept": 1)"),
                         "$.intercept: expected true or false, got 1");
  check_classifier_error(make_object("SvmClassifier", R"("class_weights": {"spam": 2})"),
                         "$.class_weights: each key must be an integer class label");
  check_classifier_error(make_object("LabelSpreading", R"("unlabelled": [])"),
                         "$.unlabelled: JSON cannot express this option");
  check_classifier_error(make_object("weighted"), "$.type: JSON cannot express the data");
  check_classifier_error(make_pipeline(make_object("Lda")), "$.steps: expected at least 2 steps");
  check_classifier_error(make_object("tuned", R"("candidates": [])"),
                         "$.candidates: expected at least 1 candidate");
  const std::string rule = R"("classifier": {"type": "Lda"}, "loss": )";
  check_classifier_error(make_object("bayes_rule", rule + R"({"costs": [[0, 1], [1]]})"),
                         "$.loss.costs: rows must have one length, got 2 and 1");
  check_classifier_error(make_object("bayes_rule", rule + R"({"costs": [[0, 1]]})"),
                         "$.loss: LossMatrix: ");
}

TEST_CASE("Options are validated as they are parsed", "[parse]") {
  check_knn_error(R"("k": 0)", "$: KnnClassifier: k must be");
  check_classifier_error(make_pipeline(R"({"type": "Impute"}, {"type": "Logistic", "lambda": -1})"),
                         "$.steps[1]: Logistic: lambda must be");
}

}  // namespace parse_test
