#include <statlearn/io/save.hpp>

#include "dataset/tables.hpp"
#include "support/call_counts.hpp"
#include "support/files.hpp"

namespace dataset_test {

TableModel save_and_load(const TableModel& model, const std::string& file_name = "model.cbor") {
  const TemporaryDirectory directory;
  save(model, directory.path / file_name);
  return load<TableModel>(directory.path / file_name);
}

TEST_CASE("A loaded TableModel scores each row of a new file alone as in a batch", "[dataset]") {
  const auto data = make_dataset<Labels>(make_flats(120, 5), make_roles("price"));
  const std::string header = "price,note,area,district\n";
  const std::vector<std::string> lines{"low,a,-1.5,south\n", "low,b,0.25,harbour\n",
                                       "low,c,,north\n", "low,d,2,\n"};
  const Table batch = parse_csv(header + lines[0] + lines[1] + lines[2] + lines[3]);
  for (const AnyClassifier& classifier : std::vector<AnyClassifier>{
           pipeline(Standardize{}, Logistic{1}), ForestClassifier{.trees = 5}}) {
    const TableModel fitted = fit_model(classifier, data);
    const TableModel model = save_and_load(fitted, GENERATE("model.json", "model.cbor"));
    const Table scored = model.predict(batch);
    CHECK(scored.names() == Table::Names{"prediction", "probability_high", "probability_low"});
    CHECK(format_csv(scored) == format_csv(fitted.predict(batch)));
    CHECK(scored.strings("prediction")[0] == "low");
    CHECK(scored.strings("prediction")[3] == "high");
    CHECK(model.encode_response(batch) == labels({1, 1, 1, 1}));
    CHECK(model.count_unseen_levels(batch) == std::map<std::string, Index>{{"district", 1}});
    CHECK_ERROR(InvalidInput, "line 3", model.predict(batch, UnseenLevels::refuse));

    RowPredictor predictor(model);
    const Matrix X = model.encode_predictors(batch);
    for (Index i = 0; i < 4; ++i) {
      const Table alone = model.predict(parse_csv(header + lines[i]));
      const double expected = scored.vector("probability_low")[i];
      CHECK(alone.strings("prediction")[0] == scored.strings("prediction")[i]);
      CHECK(alone.vector("probability_low")[0] == expected);
      const std::array row{X(i, 0), X(i, 1)};
      std::array<double, 2> probabilities{};
      predictor.compute_probabilities(row, probabilities);
      CHECK(max_relative_error(probabilities[1], expected) < 1e-14);
      CHECK(model.class_names()[static_cast<std::size_t>(predictor.predict(row))] ==
            scored.strings("prediction")[i]);
    }
    CHECK(model.predict(batch.subset({})).rows() == 0);
    CHECK_ERROR(InvalidInput, "\"area\"", model.predict(parse_csv("district,Area\nnorth,1\n")));
    CHECK_ERROR(InvalidInput, "\"area\"",
                model.predict(parse_csv("district,area\nnorth,large\nsouth,small\n")));
    CHECK_ERROR(InvalidInput, "\"medium\"",
                model.encode_response(parse_csv("price,area\nmedium,1\n")));
    CHECK_ERROR(InvalidInput, "is a classifier of \"price\"", model.regressor());
  }
}

TEST_CASE("A TableModel equals the fit to its matrix, and keeps integer classes", "[dataset]") {
  Table flats = make_flats();
  const Matrix X = make_indicator_matrix(flats);
  const TableModel model = save_and_load(fit_model(
      conformal(Ridge{0}, LeaveOneOut{}), make_dataset<Vector>(flats, make_roles("rent"))));
  const auto expected = conformal(Ridge{0}, LeaveOneOut{}).fit(X, flats.vector("rent"));
  CHECK(max_relative_error(model.predict(flats).vector("prediction"), expected.predict(X)) < 1e-10);
  CHECK(max_relative_error(model.regressor().intervals(model.encode_predictors(flats), 0.9).upper,
                           expected.intervals(X, 0.9).upper) < 1e-9);

  const Labels grades = flats.labels("price").array() * 7 + 3;
  flats.add("grade", grades);
  const SvmClassifier svm{.kernel = SvmKernel::linear, .tolerance = 1e-9};
  const TableModel grader = fit_model(svm, make_dataset<Labels>(flats, make_roles("grade")));
  CHECK(grader.predict(flats).names() == Table::Names{"prediction"});
  CHECK(grader.predict(flats).labels("prediction") == svm.fit(X, grades).predict(X));
  CHECK(grader.encode_response(flats) == grades);
}

TEST_CASE("One row goes through a TableModel and every step without an allocation", "[dataset]") {
  Table flats = make_flats(120, 5);
  flats.add("cost", flats.vector("rent").array().exp().matrix());
  const auto steps = pipeline(ColumnTransformer{RankTransform{}, {"area"}}, TargetEncoder{},
                              PowerTransform{}, Interactions{{{0, 1}}}, Ridge{});
  const TableModel model = save_and_load(
      fit_model(transformed_response(steps), make_dataset<Vector>(flats, make_roles("cost"))));
  const Matrix rows = model.encode_predictors(flats).transpose();
  Vector predictions(flats.rows());
  RowPredictor predictor(model);
  const CallCounts before = get_call_counts();
  for (Index i = 0; i < flats.rows(); ++i)
    predictions[i] = predictor.predict(std::span(&rows(0, i), 2));
  const CallCounts after = get_call_counts();
  CHECK((after.allocations == before.allocations && after.openmp_calls == before.openmp_calls));
  CHECK(max_entrywise_error(predictions, model.predict(flats).vector("prediction")) < 1e-12);
}

struct MeanOfRent {
  struct Model {
    double mean;

    [[nodiscard]] Vector predict(const Matrix& X) const { return Vector::Constant(X.rows(), mean); }
    static constexpr const char* saved_name = "MeanOfRentModel";
    static auto fields(auto visit) { return visit("mean", &Model::mean); }
  };

  [[nodiscard]] static Model fit(const Matrix& /*X*/, const Vector& y) { return {y.mean()}; }
};

TEST_CASE("A TableModel with a user's model loads if that is named", "[dataset]") {
  const TemporaryDirectory directory;
  const fs::path path = directory.path / "model.json";
  const Table flats = make_flats();
  save(fit_model(MeanOfRent{}, make_dataset<Vector>(flats, make_roles("rent"))), path);
  CHECK(load<TableModel, MeanOfRent::Model>(path).predict(flats).vector("prediction")[7] ==
        flats.vector("rent").mean());
  CHECK_ERROR(InvalidInput, "holds MeanOfRentModel, which is not a built-in",
              load<TableModel>(path));
  CHECK_ERROR(InvalidInput, "use load<TableModel>", load<AnyRegressorModel>(path));
}

TEST_CASE("Real tables go from a file to an error estimate to a saved model", "[data][once]") {
  const Table adult = read_dataset("suite/adult");
  const auto income = make_dataset<Labels>(adult, {.response = "income"});
  CHECK(cross_validate(BoostingClassifier{.rounds = 100}, income, StratifiedKFold{3}, LogLoss{})
            .error < 0.29);
  const auto logistic = pipeline(Standardize{}, Logistic{1});
  CHECK(cross_validate(logistic, income, StratifiedKFold{3}, LogLoss{}).error < 0.33);
  const TableModel model = save_and_load(fit_model(logistic, income));
  CHECK(misclassification_rate(model.encode_response(adult),
                               model.predict(adult).labels("prediction", model.class_names())) <
        0.15);

  const Table ames = read_dataset("suite/ames");
  const auto prices = make_dataset<Vector>(ames, {.response = "log_price"});
  const auto ridge = pipeline(Standardize{}, Ridge{100});
  const double variance = (prices.response().array() - prices.response().mean()).square().mean();
  CHECK(cross_validate(ridge, prices, KFold{5}).error < 0.2 * variance);
  CHECK(cross_validate(pipeline(TargetEncoder{}, ridge), prices, KFold{5}).error < 0.2 * variance);
  CHECK(mean_squared_error(
            prices.response(),
            save_and_load(fit_model(ridge, prices)).predict(ames).vector("prediction")) < 0.016);

  Table bike = read_dataset("suite/bike");
  bike.add("time", Vector::LinSpaced(bike.rows(), 0, 1));
  const auto demand = make_dataset<Vector>(bike, {.response = "count", .times = "time"});
  const BoostingRegressor boosting{.rounds = 100, .patience = 10};
  CHECK(cross_validate(boosting, demand, TimeSeriesSplit{3}).error <
        0.4 * cross_validate(BoostingRegressor{.rounds = 0}, demand, TimeSeriesSplit{3}).error);
  CHECK(save_and_load(fit_model(boosting, demand)).predict(bike).rows() == 17'379);
}

}  // namespace dataset_test
