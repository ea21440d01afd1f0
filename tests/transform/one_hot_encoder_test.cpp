#include "support/steps.hpp"

namespace one_hot_encoder_test {

constexpr double na = not_a_number;

/// Level 0 is the most frequent, and the last levels are rare or absent. Some values are missing.
Vector draw_levels(Index row_count, double level_count, Random& random) {
  Vector levels(row_count);
  for (double& level : levels)
    level = random.uniform() < 0.1 ? na : std::floor(level_count * std::pow(random.uniform(), 3));
  return levels;
}

TEST_CASE("OneHotEncoder pools rare levels, and treats NaN as a level", "[one_hot]") {
  const Matrix X{{2, 1.5}, {0, na}, {2, 3}, {na, 4}, {na, 5}, {0, 6}, {1, 7}, {3, 8}};
  const Columns columns{make_category("hue", {"red", "green", "blue", "grey", "unused"}), {"x"}};
  const Matrix new_rows{{2, 9}, {na, na}, {1, 9}, {7, 9}};

  const OneHotModel model = OneHotEncoder{}.fit(attach_metadata(X, columns));
  const Columns output = model.describe_columns(columns);
  CHECK(get_names(output) ==
        ColumnNames{"hue=red", "hue=blue", "hue=(missing)", "hue=(infrequent)", "x"});
  CHECK((output[3].source_category == "hue" && !output[3].is_category()));
  CHECK(are_identical(model.transform(new_rows),
                      Matrix{{0, 1, 0, 0, 9}, {0, 0, 1, 0, na}, {0, 0, 0, 1, 9}, {0, 0, 0, 1, 9}}));
  CHECK(transforms_rows_as_batch(model, new_rows));

  const OneHotModel indexed =
      OneHotEncoder{.columns = {0}, .max_levels = 2, .keeps_indices = true}.fit(X);
  CHECK(get_names(indexed.describe_columns(columns)) ==
        ColumnNames{"hue=red", "x", "hue=blue", "hue=(infrequent)"});
  CHECK(are_identical(indexed.transform(new_rows),
                      Matrix{{0, 9, 1, 0}, {0, na, 0, 1}, {0, 9, 0, 1}, {0, 9, 0, 1}}));

  // Without a pool, an unseen level has no indicator.
  const OneHotModel contrasts =
      OneHotEncoder{.columns = {"hue"}, .min_count = 1, .drops_first = true}.fit(
          attach_metadata(X, columns));
  CHECK(contrasts.transform(Matrix{{0, 9}, {1, 9}, {7, 9}}) ==
        Matrix{{0, 0, 0, 0, 9}, {1, 0, 0, 0, 9}, {0, 0, 0, 0, 9}});
}

TEST_CASE("The default min_count grows with the total weight", "[one_hot]") {
  const Matrix X = column({2, 3, 4, 5, 9});
  const auto count_outputs = [&](double total_weight) {
    return OneHotEncoder{}
        .fit(X, Vector(X), vec({2, 3, 4, 5, total_weight - 14}))
        .get_output_count();
  };
  CHECK(count_outputs(124) == 5);
  CHECK(count_outputs(624) == 5);  // Four levels and the pool.
  CHECK(count_outputs(625) == 4);
  CHECK(count_outputs(3125) == 3);
  CHECK(count_outputs(1e9) == 3);
  CHECK(OneHotEncoder{}.fit(Vector::LinSpaced(500, 0, 499)).get_output_count() == 1);
}

TEST_CASE("OneHotEncoder rejects invalid options and columns", "[one_hot]") {
  const Matrix X{{0, 1}, {1, infinity}};
  const Columns columns{{"a"}, {"b"}};
  CHECK_ERROR(InvalidInput, R"(no column "c"; the columns are "a", "b")",
              OneHotEncoder{.columns = {"c"}}.fit(attach_metadata(X, columns)));
  CHECK_ERROR(InvalidInput, "X has no column names", OneHotEncoder{.columns = {"a"}}.fit(X));
  CHECK_ERROR(InvalidInput, "from 0 to 1, got 2", OneHotEncoder{.columns = {2}}.fit(X));
  CHECK_ERROR(InvalidInput, "infinity at row 1, column 1", OneHotEncoder{}.fit(X));
  CHECK_ERROR(InvalidInput, "max_levels must be >= 1, got 0",
              OneHotEncoder{.max_levels = 0}.fit(X));
  CHECK_ERROR(InvalidInput, "min_count must be finite", OneHotEncoder{.min_count = -1}.fit(X));
}

TEST_CASE("OneHotEncoder lists exactly the folds that change its columns", "[one_hot]") {
  Index changed_count = 0;
  Index unchanged_count = 0;
  for (int seed = 0; seed < 120; ++seed) {
    CAPTURE(seed);
    Random random(seed);
    const Index n = seed % 10 == 0 ? 125 : 12 + random.below(30);
    const Matrix X = draw_levels(n, static_cast<double>(3 + random.below(9)), random);
    Vector weights = Vector::Ones(n);
    for (Index i = 3; seed % 4 > 1 && i < n; ++i)
      weights[i] = seed % 4 == 2 ? static_cast<double>(random.below(3)) : 2 * random.uniform();
    OneHotEncoder encoder{.max_levels = 1 + random.below(8)};
    if (seed % 7 < 3) encoder.min_count = seed % 7;

    const Index fold_count = seed % 3 == 0 ? 5 : n;
    const Labels fold_of_row = assign_folds(n, fold_count);
    detail::RowGroups copies{fold_of_row, std::vector<Index>((n + 1) / 2)};
    for (int& group : copies.group_of_row) group /= 2;
    const bool has_copies = seed % 3 == 1;

    SampleView view = detail::make_view(X);
    view.weights = weights.data();
    const auto list_indicators = [&](int left_out) {
      std::vector<Index> rows;
      for (Index i = 0; i < n; ++i) {
        const bool is_left_out =
            has_copies ? fold_of_row[i] / 2 == left_out / 2 : fold_of_row[i] == left_out;
        if (weights[i] > 0 && !is_left_out) rows.push_back(i);
      }
      return get_names(encoder.fit(OwningSampleView(view, rows)).describe_columns(Columns(1)));
    };
    const ColumnNames whole = list_indicators(-2);
    std::vector<Index> expected;
    for (int fold = 0; fold < fold_count; ++fold) {
      if (list_indicators(fold) != whole) expected.push_back(fold);
    }
    const SplitRange splits{
        .count = fold_count, .fold_of_row = &fold_of_row, .copies = has_copies ? &copies : nullptr};
    const detail::DeferredStep deferred =
        EstimatorTraits<OneHotEncoder>::defer_step(encoder, view, splits, PendingTransform::none)
            .value_or(detail::DeferredStep{});
    CHECK((deferred.is_applied && deferred.inexact_splits == expected));
    changed_count += std::ssize(expected);
    unchanged_count += fold_count - std::ssize(expected);
  }
  CHECK(std::min(changed_count, unchanged_count) > 200);
}

TEST_CASE("Shortcuts behind OneHotEncoder equal refitting", "[one_hot]") {
  auto [X, y] = make_linear_sample({.row_count = 60, .column_count = 3});
  for (Index i = 0; i < 60; ++i) X(i, 1) = i % 4 == 3 ? na : static_cast<double>(i % 4);
  // Level 4 is pooled without either of its rows. Levels 5 to 7 always are.
  X.col(1).head(5) = vec({4, 4, 5, 6, 7});
  const Labels classes = (y.array() > 1).cast<int>();
  const Vector weights = Vector::LinSpaced(60, 1.1, 1.9);
  const OneHotEncoder encoder{.columns = {1}, .keeps_indices = true};
  const auto ridge = pipeline(encoder, Impute{}, Ridge{0.5});
  const auto lda = pipeline(encoder, Impute{}, Lda{});
  for (const Index fold_count : {10, 60}) {
    CAPTURE(fold_count);
    const FixedFolds splitter{assign_folds(60, fold_count)};
    const Index refit_count = splitter.fold_of_row[0] == splitter.fold_of_row[1] ? 1 : 2;
    CHECK(cross_validate(ridge, X, y, splitter).refit_count == refit_count);
    CHECK(measure_shortcut_error(ridge, X, y, fold_count, refit_count) < 1e-10);
    CHECK(measure_shortcut_error(weighted(ridge, weights), X, y, fold_count, refit_count) < 1e-10);
    CHECK(measure_shortcut_error(lda, X, classes, fold_count, refit_count) < 1e-9);
  }

  // With nothing to encode or to fill, both steps leave the next one's shortcut whole.
  X.col(1) = y.cwiseAbs();
  const Columns numeric_columns(3);
  const auto result =
      cross_validate(pipeline(OneHotEncoder{}, Impute{}, Ridge{0.5}),
                     attach_metadata(X, numeric_columns), y, FixedFolds{assign_folds(60, 60)});
  CHECK(result.refit_count == 0);
  CHECK(max_relative_error(result.predictions,
                           predict_by_refitting(Ridge{0.5}, X, y, assign_folds(60, 60))) < 1e-10);
}

TEST_CASE("Impute fills a category with its most frequent level", "[transform]") {
  const Matrix X{{0, 1}, {2, na}, {na, 2}, {2, 6}, {na, 3}, {na, 3}};
  const Columns columns{make_category("hue", {"red", "green", "blue"}), {"x"}};
  const ImputeModel model = Impute{.indicators = true}.fit(attach_metadata(X, columns));
  CHECK(model.fills() == vec({2, 3}));
  CHECK(get_names(model.describe_columns(columns)) ==
        ColumnNames{"hue", "x", "is_missing(hue)", "is_missing(x)"});
  CHECK(model.describe_columns(columns)[0].is_category());
  CHECK(transforms_rows_as_batch(model, X));
  CHECK(Impute{}.fit(attach_metadata(X, columns), Vector(6), vec({3, 1, 1, 1, 1, 1})).fills()[0] ==
        0);
}

TEST_CASE("Impute fills the unlabelled rows where X is complete", "[transform]") {
  const auto [X, y] = make_class_sample();
  Matrix unlabelled = make_class_sample({.seed = 2}).X;
  unlabelled(3, 1) = na;
  const auto steps = pipeline(Impute{}, LabelSpreading{.unlabelled = unlabelled});
  CHECK(measure_shortcut_error(steps, X, y, 3, any_refit_count) < 1e-12);
}

}  // namespace one_hot_encoder_test
