#include "support/steps.hpp"

namespace transform_columns_test {

TEST_CASE("Interactions multiplies columns, and categories by their indicators", "[transform]") {
  const Matrix X{{0, 2, 3}, {1, 5, 7}, {0, -1, 4}, {1, 6, 1}};
  const Columns columns{make_category("sex", {"f", "m"}), {"age"}, {"dose"}};
  const SampleView view = attach_metadata(X, columns);
  for (const ColumnKey& sex : {ColumnKey("sex"), ColumnKey(0)}) {
    const Interactions interactions{.terms = {{"age", "dose"}, {sex, "age"}}};
    const auto model =
        pipeline(OneHotEncoder{.keeps_indices = true}, interactions).fit(view, Vector(X.col(1)));
    CHECK(get_names(model.describe_columns(columns)) ==
          ColumnNames{"sex=f", "age", "dose", "sex=m", "age:dose", "sex=f:age", "sex=m:age"});
    CHECK(model.transform(X.topRows(2)) == Matrix{{1, 2, 3, 0, 6, 2, 0}, {0, 5, 7, 1, 35, 0, 5}});
    CHECK(transforms_rows_as_batch(model, X));
    CHECK_ERROR(InvalidInput, "put a OneHotEncoder before", interactions.fit(view));
  }
  CHECK_ERROR(InvalidInput, "must be >= 2, got 1", Interactions{.terms = {{1}}}.fit(X));
  CHECK_ERROR(InvalidInput, "number of terms must be >= 1", Interactions{}.fit(X));
  const InteractionsModel model = Interactions{.terms = {{0, 1, 1}}}.fit(X);
  CHECK_ERROR(InvalidInput, "got NaN at row 0, column 2",
              model.transform(Matrix{{1, 1, not_a_number}}));
  CHECK_ERROR(FitError, "overflows", model.transform(Matrix{{1, 1e200, 1}}));
}

TEST_CASE("Interactions keeps the next step's shortcut", "[transform]") {
  const auto [X, y] = make_linear_sample();
  CHECK(measure_shortcut_error(pipeline(Interactions{.terms = {{0, 2}}}, Ridge{0.5}), X, y, 60) <
        1e-10);
}

TEST_CASE("Each step names its columns, and transforms a row as in a batch", "[transform]") {
  const Sample<Vector> sample = make_linear_sample({.column_count = 2});
  const Matrix& X = sample.X;
  const Columns columns{{"a"}, {"b"}};
  const auto check_model = [&](const auto& model, const ColumnNames& expected) {
    CHECK(get_names(model.describe_columns(columns)) == expected);
    CHECK_ERROR(InvalidInput, "input has 3 entries", model.describe_columns(Columns(3)));
    CHECK(transforms_rows_as_batch(model, X));
    RowEvaluator<std::remove_cvref_t<decltype(model)>> evaluator(model);
    CHECK_ERROR(InvalidInput, "got NaN at row 0, column 0",
                evaluator.transform(std::vector{not_a_number, 1.0}));
  };
  check_model(Standardize{}.fit(X), {"a", "b"});
  check_model(Polynomial{.degree = 3, .interactions = true}.fit(X),
              {"a", "a^2", "a^3", "b", "b^2", "b^3", "a:b", "a:b^2", "a^2:b"});
  check_model(NaturalSpline{.degrees_of_freedom = 2, .columns = {0}}.fit(X),
              {"spline(a)1", "spline(a)2", "b"});
  check_model(StepFunction{.steps = 3, .columns = {1}}.fit(X), {"a", "step(b)1", "step(b)2"});
  check_model(SelectFeatures{1}.fit(X, Vector(X.col(1))), {"b"});

  const Columns categories{make_category("a", {"x", "y"}), {"b"}};
  CHECK(!Standardize{}.fit(X).describe_columns(categories)[0].is_category());
}

TEST_CASE("Projections number their columns", "[transform]") {
  const auto [X, y] = make_class_sample({.row_count = 40});
  const auto name_outputs = [](const auto& model) {
    return get_names(detail::describe_columns(model, Columns(4)));
  };
  CHECK(name_outputs(Pca{2}.fit(X)) == ColumnNames{"PC1", "PC2"});
  CHECK(name_outputs(Lda{}.fit(X, y)) == ColumnNames{"LD1", "LD2"});
  CHECK(name_outputs(Isomap{.neighbors = 20}.fit(X)) == ColumnNames{"isomap1", "isomap2"});
  CHECK(name_outputs(KMeans{2}.fit(X)) ==
        ColumnNames{"distance_to_cluster_0", "distance_to_cluster_1"});
  CHECK(name_outputs(GaussianMixture{1}.fit(X)) == ColumnNames{"probability_of_component_0"});
}

}  // namespace transform_columns_test
