#include "support/steps.hpp"

namespace column_transformer_test {

constexpr double na = not_a_number;

/// A user's step, with fewer outputs than inputs.
struct FirstMinusSecond {
  struct Model {
    [[nodiscard]] static Matrix transform(const Matrix& X) { return X.col(0) - X.col(1); }
  };
  [[nodiscard]] static Model fit(const Matrix& /*X*/) { return {}; }
};

TEST_CASE("ColumnTransformer applies a step to the chosen columns", "[column_transformer]") {
  const Matrix X{{1, 0, 10, na}, {3, 1, 30, 5}};
  const Columns columns{{"a"}, make_category("hue", {"red", "blue"}), {"b"}, {"c"}};
  const SampleView view = attach_metadata(X, columns);

  const auto same_width = ColumnTransformer{Standardize{}, {"b", "a"}}.fit(view);
  CHECK(are_identical(same_width.transform(X), Matrix{{-1, 0, -1, na}, {1, 1, 1, 5}}));
  CHECK(same_width.step().means() == vec({20, 2}));
  CHECK(get_names(same_width.describe_columns(columns)) == get_names(columns));
  CHECK(same_width.describe_columns(columns)[1].is_category());
  CHECK(same_width.removed_offsets(view) == vec({2, 0, 2, 0}));

  const auto wider = ColumnTransformer{Polynomial{.degree = 3, .raw = true}, {0}}.fit(X);
  CHECK(are_identical(wider.transform(X), Matrix{{1, 0, 10, na, 1, 1}, {3, 1, 30, 5, 9, 27}}));
  CHECK(get_names(wider.describe_columns(columns)) ==
        ColumnNames{"a", "hue", "b", "c", "a^2", "a^3"});
  CHECK(transforms_rows_as_batch(wider, X));

  const auto narrower = ColumnTransformer{FirstMinusSecond{}, std::vector<Index>{2, 0}}.fit(X);
  CHECK(are_identical(narrower.transform(X), Matrix{{0, 9, na}, {1, 27, 5}}));
  CHECK(get_names(narrower.describe_columns(columns)) == ColumnNames{"hue", "b.1", "c"});
  CHECK(transforms_rows_as_batch(narrower, X));

  CHECK_ERROR(InvalidInput, R"(no column "d"; the columns are "a", "hue", "b", "c")",
              ColumnTransformer{Standardize{}, {"d"}}.fit(view));
  CHECK_ERROR(InvalidInput, "number of columns must be >= 1",
              ColumnTransformer{Standardize{}, {}}.fit(view));
  CHECK_ERROR(InvalidInput, "counting within the chosen columns: Standardize::fit",
              ColumnTransformer{Standardize{}, {"c"}}.fit(view));
  CHECK_ERROR(InvalidInput, "X has 2 columns", wider.transform(X.leftCols(2)));
}

TEST_CASE("ColumnTransformer defers only a step that is applied", "[column_transformer]") {
  const auto [X, y] = make_linear_sample();
  CHECK(measure_shortcut_error(pipeline(ColumnTransformer{Polynomial{}, {1}}, Ridge{0}), X, y, 60) <
        1e-9);
  CHECK(measure_shortcut_error(pipeline(ColumnTransformer{Standardize{}, {1}}, Ridge{9}), X, y, 5,
                               any_refit_count) < 1e-12);
}

TEST_CASE("ColumnTransformer forwards cross-fitting, through a pipeline too",
          "[column_transformer]") {
  const Vector y = make_linear_sample().y;
  const Matrix X = join_columns({y, Vector::LinSpaced(60, 0, 59)});
  const ColumnTransformer step{pipeline(TargetEncoder{.smoothing = 0}, Impute{}), {1}};
  Executor executor;
  const auto [model, values] = detail::fit_and_apply_step(
      step, DatasetView<Vector>{detail::make_view(X), y}, {"test", executor});
  CHECK(max_relative_error(values, join_columns({y, Vector::Constant(60, y.mean())})) < 1e-14);
  CHECK(max_relative_error(model.transform(X), values) < 1e-14);  // Limited to their range.
}

}  // namespace column_transformer_test
