#include "dataset/tables.hpp"

namespace dataset_summary_test {

const std::string reference_directory = STATLEARN_SOURCE_DIR "/tests/reference/";

Table read_trial() { return read_csv(reference_directory + "trial.csv"); }

DatasetOptions make_roles(const std::string& response) {
  return {.response = response, .predictors = {"site", "dose", "batch"}, .categories = {"batch"}};
}

/// The terms, their order and their values are those that tests/reference/dataset.R recorded.
void check_against_r(const std::string& model, const Summary& actual, double tolerance = 1e-7) {
  CAPTURE(model);
  const Table all = read_csv(reference_directory + "trial_summaries.csv");
  const std::vector<std::string> models = all.strings("model");
  std::vector<Index> rows;
  for (Index i = 0; i < all.rows(); ++i) {
    if (models[i] == model) rows.push_back(i);
  }
  const Table expected = all.subset(rows);
  REQUIRE(actual.names == expected.strings("term"));
  CHECK(max_relative_error(actual.estimates, expected.vector("estimate")) < tolerance);
  CHECK(max_relative_error(actual.standard_errors, expected.vector("standard_error")) < tolerance);
}

bool has_note(const Summary& result, const std::string& text) {
  return format_text(result).find(text) != std::string::npos;
}

TEST_CASE("The summary of a dataset equals R's lm with factors", "[dataset]") {
  const Table trial = read_trial();
  DatasetOptions roles = make_roles("score");
  const Summary full = summary(LeastSquares{}, make_dataset<Vector>(trial, roles));
  check_against_r("lm", full);
  CHECK(full.notes.empty());

  const auto dose = make_dataset<Vector>(trial, {.response = "score", .predictors = {"dose"}});
  const Anova nested = anova({summary(LeastSquares{}, dose), full});
  CHECK(std::abs(nested.statistics[0] - 0.67618) < 1e-5);
  CHECK(std::abs(nested.p_values[0] - 0.61227) < 1e-5);

  roles.weights = "weight";
  check_against_r("weighted", summary(LeastSquares{}, make_dataset<Vector>(trial, roles)));

  roles = make_roles("score");
  roles.predictors = {"dose", "site", "batch"};
  check_against_r("no_intercept",
                  summary(LeastSquares{.intercept = false}, make_dataset<Vector>(trial, roles)));
}

TEST_CASE("The summary of a dataset equals R's glm and multinom", "[dataset]") {
  const Table trial = read_trial();
  const auto events = make_dataset<Vector>(
      trial, {.response = "events", .predictors = {"site", "log_time", "dose"}});
  check_against_r("offset", summary(Glm{.family = Family::poisson, .offset_column = 1}, events));
  CHECK_ERROR(InvalidInput, "got the category \"site\"", summary(Glm{.offset_column = 0}, events));
  CHECK_ERROR(InvalidInput, "from 0 to 2, got 3", summary(Glm{.offset_column = 3}, events));

  const Summary cured = summary(Logistic{}, make_dataset<Labels>(trial, make_roles("cured")));
  check_against_r("binomial", cured, 1e-6);
  CHECK(has_note(cured, "log odds of class yes against class no"));

  const auto grades =
      make_dataset<Labels>(trial, {.response = "grade", .predictors = {"site", "dose"}});
  check_against_r("multinomial", summary(Logistic{}, grades), 1e-5);  // R's BFGS stops early.
}

TEST_CASE("The summary of a dataset clusters by its groups, or by blocks of time", "[dataset]") {
  const Table trial = read_trial();
  DatasetOptions roles = make_roles("score");
  roles.groups = "patient";
  const auto grouped = make_dataset<Vector>(trial, roles);
  const Summary by_patient = summary(LeastSquares{}, grouped);
  check_against_r("clustered", by_patient);
  CHECK(has_note(by_patient, "clustered by the dataset's groups"));

  // The patients are 1 to 12 in turn, so as times they make three blocks of four.
  SummaryOptions options{.clusters = Labels(trial.rows())};
  for (int i = 0; i < trial.rows(); ++i) options.clusters[i] = i % 12 / 4;
  const Summary expected = summary(LeastSquares{}, grouped, options);
  CHECK(!has_note(expected, "clustered by"));
  CHECK(expected.standard_errors != by_patient.standard_errors);
  std::swap(roles.groups, roles.times);
  const Summary by_time = summary(LeastSquares{}, make_dataset<Vector>(trial, roles));
  CHECK(by_time.standard_errors == expected.standard_errors);
  CHECK(has_note(by_time, "3 blocks of consecutive times"));
}

TEST_CASE("The summary of a dataset imputes numbers, and says so", "[dataset]") {
  const Table table = parse_csv(
      "y,x,kind,unit,w\n1,1,a,m,1\n3,,b,m,1\n2,2,,m,1\n6,6,b,m,1\n4,,a,m,1\n5,3,,m,1\n9,,c,m,0\n");
  const Summary result =
      summary(LeastSquares{}, make_dataset<Vector>(table, {.response = "y", .weights = "w"}));
  const Matrix X{{1, 0, 0}, {3, 1, 0}, {2, 0, 1}, {6, 1, 0}, {3, 0, 0}, {3, 0, 1}};
  const Summary expected = summary(LeastSquares{}, X, vec({1, 3, 2, 6, 4, 5}));
  CHECK(result.names == std::vector<std::string>{"intercept", "x", "kind=b", "kind=(missing)"});
  CHECK(max_relative_error(result.estimates, expected.estimates) < 1e-12);
  CHECK(has_note(result, "2 missing values in x; the standard errors do not allow"));
  CHECK(has_note(result, "unit has one level"));

  const auto constant = make_dataset<Vector>(table, {.response = "y", .predictors = {"unit"}});
  CHECK(max_relative_error(summary(LeastSquares{}, constant).estimates, vec({30.0 / 7})) < 1e-12);
}

TEST_CASE("summary refuses an identifier by name", "[dataset]") {
  for (const Index row_count : {30, 100000}) {
    Table table;
    table.add("y", Vector::LinSpaced(row_count, 0, 1));
    table.add("id", Vector::LinSpaced(row_count, 1, static_cast<double>(row_count)));
    const auto data = make_dataset<Vector>(table, {.response = "y", .categories = {"id"}});
    CHECK_ERROR(InvalidInput, "\"id\" has " + std::to_string(row_count) + " levels",
                summary(LeastSquares{}, data));
  }
}

TEST_CASE("The lasso path of a dataset is named, and weighted", "[dataset]") {
  const Table flats = dataset_test::make_flats();
  DatasetOptions roles = dataset_test::make_roles("rent");
  roles.weights = "count";
  const LassoPath path = lasso_path(Lasso{}, make_dataset<Vector>(flats, roles), {.count = 5});
  const LassoPath expected =
      lasso_path(weighted(Lasso{}, flats.vector("count")),
                 dataset_test::make_indicator_matrix(flats), flats.vector("rent"), {.count = 5});
  CHECK(path.names ==
        std::vector<std::string>{"district=centre", "district=north", "district=south", "area"});
  CHECK(path.slopes == expected.slopes);
  CHECK(plot_path(path).svg() == plot_path(expected, path.names).svg());
}

}  // namespace dataset_summary_test
