#include "support/steps.hpp"

namespace target_encoder_test {

constexpr double na = not_a_number;

/// What the next step of a pipeline is trained on.
template <class Step>
Matrix cross_fit(const Step& step, const SampleView& X, const Vector& y) {
  Executor executor;
  return detail::fit_and_apply_step(step, DatasetView<Vector>{X, y}, {"test", executor}).second;
}

TEST_CASE("TargetEncoder shrinks by the variance components", "[target_encoder]") {
  // The level means are 2, 6 and 10. Within them the sum of squares is 6 on 4 degrees of freedom.
  const Matrix X = column({0, 0, 1, 1, 1, na, na});
  const Vector y = vec({1, 3, 5, 6, 7, 9, 11});
  const double noise_variance = 6.0 / 4;
  const double effect_variance = (64 - 2 * noise_variance) / (7 - 17.0 / 7);
  const double effect = 4 * 2 / (2 + noise_variance / effect_variance);
  const Matrix new_rows = column({0, 1, na, 9});
  const TargetEncoderModel model = TargetEncoder{}.fit(X, y);
  CHECK(max_relative_error(model.transform(new_rows), column({6 - effect, 6, 6 + effect, 6})) <
        1e-14);
  CHECK(transforms_rows_as_batch(model, new_rows));
  CHECK(max_relative_error(TargetEncoder{.smoothing = 2}.fit(X, y).transform(new_rows),
                           column({4, 6, 8, 6})) < 1e-14);
  CHECK(max_relative_error(TargetEncoder{}
                               .fit(column({0, 0, 1, 1}), vec({1, 3, 5, 8}), vec({2, 1, 1, 3}))
                               .transform(new_rows),
                           TargetEncoder{}
                               .fit(column({0, 0, 0, 1, 1, 1, 1}), vec({1, 1, 3, 5, 8, 8, 8}))
                               .transform(new_rows)) < 1e-14);
  CHECK_ERROR(InvalidInput, "folds must be >= 2, got 1", TargetEncoder{.folds = 1}.fit(X, y));
  CHECK_ERROR(InvalidInput, "smoothing must be finite", TargetEncoder{.smoothing = -1}.fit(X, y));
}

TEST_CASE("TargetEncoder gives the fractions of the classes", "[target_encoder]") {
  const Matrix X{{0, 5}, {0, 5}, {1, 5}, {1, 5}};
  const Columns columns{make_category("hue", {"red", "blue"}), {"x"}};
  const SampleView view = attach_metadata(X, columns);
  const TargetEncoder encoder{.smoothing = 0};
  const Matrix new_rows{{0, 8}, {2, 8}};
  const TargetEncoderModel binary = encoder.fit(view, labels({7, -1, 7, 7}));
  CHECK(max_relative_error(binary.transform(new_rows), Matrix{{0.5, 8}, {0.75, 8}}) < 1e-15);
  CHECK(!binary.describe_columns(columns)[0].is_category());
  const TargetEncoderModel model = encoder.fit(view, labels({7, -1, 3, 7}));
  CHECK(max_relative_error(model.transform(new_rows),
                           Matrix{{0.5, 8, 0, 0.5}, {0.25, 8, 0.25, 0.5}}) < 1e-15);
  CHECK(get_names(model.describe_columns(columns)) ==
        ColumnNames{"hue[-1]", "x", "hue[3]", "hue[7]"});
}

TEST_CASE("A cross-fitted encoding ignores its row's group and later times", "[target_encoder]") {
  constexpr Index n = 60;
  Matrix X(n, 1);
  Vector y = Random(1).normal(n, 1);
  Labels groups(n);
  Vector times(n);
  for (Index i = 0; i < n; ++i) {
    y[i] += 2 * (X(i) = static_cast<double>(i % 3));
    groups[i] = static_cast<int>(i / 6);
    times[i] = static_cast<double>(i * 7 % 20);
  }
  for (const bool has_groups : {false, true}) {
    for (const bool has_times : {false, true}) {
      CAPTURE(has_groups, has_times);
      SampleView view = detail::make_view(X);
      if (has_groups) view.source_groups = groups.data();
      if (has_times) view.source_times = times.data();
      const Matrix effects = add_offset(cross_fit(TargetEncoder{}, view, y), -y.mean());
      for (const Index row : {2, 17, 42}) {
        Vector changed = y;
        for (Index i = 0; i < n; ++i) {
          if (i == row || (has_groups && groups[i] == groups[row]) ||
              (has_times && times[i] >= times[row]))
            changed[i] += 10;
        }
        CHECK(std::abs(effects(row)) > 1);
        CHECK(std::abs(cross_fit(TargetEncoder{}, view, changed)(row) - changed.mean() -
                       effects(row)) < 1e-12);
      }
    }
  }
}

TEST_CASE("The cross-fitted encoding of an identifier is constant", "[target_encoder]") {
  const Vector y = Random(1).normal(40, 1);
  const Matrix X = Vector::LinSpaced(40, 0, 39);
  const auto is_constant = [](const Matrix& Z) { return Z.maxCoeff() == Z.minCoeff(); };
  const TargetEncoder encoder{.smoothing = 1};
  CHECK(is_constant(cross_fit(encoder, detail::make_view(X), y)));
  CHECK(is_constant(
      cross_fit(weighted(encoder, Vector::LinSpaced(40, 1, 3)), detail::make_view(X), y)));
  const Matrix copies = X.replicate(3, 1);
  CHECK(is_constant(cross_fit(encoder, detail::make_view(copies), y.replicate(3, 1))));
  CHECK(cross_fit(encoder, detail::make_view(X).middle_rows(0, 1), vec({4})) == column({4}));
}

TEST_CASE("Target encoding of an identifier gives chance error", "[target_encoder]") {
  constexpr Index n = 300;
  const Vector y = Random(2).normal(n, 1);
  const Matrix X = Vector::LinSpaced(n, 0, n - 1);
  const KFold folds{.folds = 3};
  const double chance = cross_validate(Ridge{}, Matrix(Matrix::Zero(n, 1)), y, folds).error;
  for (const TargetEncoder& encoder : {TargetEncoder{}, TargetEncoder{.smoothing = 1}}) {
    for (const AnyRegressor& regressor :
         std::vector<AnyRegressor>{Ridge{0}, TreeRegressor{}, BoostingRegressor{.rounds = 20}}) {
      CHECK(max_relative_error(cross_validate(pipeline(encoder, regressor), X, y, folds).error,
                               chance) < 1e-9);
    }
  }

  const Labels classes = (y.array() > 0.5).cast<int>();
  const auto result =
      cross_validate(pipeline(TargetEncoder{}, TreeClassifier{}), X, classes, folds);
  CHECK(result.predictions.maxCoeff() == 0);
}

TEST_CASE("Target encoding finds the effects of many small levels", "[target_encoder]") {
  Random random(3);
  const Vector effects = random.normal(100, 1);
  Matrix X(800, 1);
  Vector y(800);
  for (Index i = 0; i < 800; ++i) {
    X(i) = static_cast<double>(i % 100);
    y[i] = effects[i % 100] + random.normal();
  }
  // With 6.4 training rows for each level, the least possible error is about 1 + 1 / 7.4.
  const AnyRegressor regressor = Ridge{0};
  CHECK(cross_validate(pipeline(TargetEncoder{}, regressor), X, y, KFold{.folds = 5}).error < 1.3);
}

}  // namespace target_encoder_test
