#include "support/support.hpp"

namespace scores_test {

TEST_CASE("Several losses come from one set of fits", "[assess]") {
  const auto [X, y] = make_class_sample();
  const FixedFolds folds{assign_folds(60, GENERATE(4, 60))};
  const std::tuple losses{ZeroOne{}, Brier{}, weighted(LogLoss{}, Vector(X.col(0).cwiseAbs()))};
  Progress last;
  const Run run{.on_progress = [&](Progress now) { return (last = now).done >= 0; }};
  const Scores scores = cross_validate(Lda{}, X, y, folds, losses, run);
  CHECK(last.done == 60);
  const auto brier = cross_validate(Lda{}, X, y, folds, Brier{});
  CHECK(scores.errors == vec({cross_validate(Lda{}, X, y, folds).error, brier.error,
                              cross_validate(Lda{}, X, y, folds, std::get<2>(losses)).error}));
  CHECK(scores.standard_errors[1] == brier.standard_error);
  CHECK(format_text(scores).find("weighted log loss") != std::string::npos);
  const auto tunings = tune(std::vector<Lda>{{0.5}, {0}}, X, y, folds, losses);
  for (Index l = 0; l < 3; ++l) CHECK(tunings[l].errors[1] == scores.errors[l]);
}

TEST_CASE("Held-out probabilities have a column for every class", "[assess]") {
  const auto held_out = held_out_probabilities(Lda{}, column({0, 1, 2, 4, 7, 8, 9}),
                                               labels({0, 0, 0, 1, 2, 2, 2}), LeaveOneOut{});
  CHECK(max_relative_error(held_out.probabilities.row(3),
                           Matrix{{0.97068776924864, 0, 0.029312230751356}}) < 1e-12);
  CHECK(max_relative_error(held_out.error, 1 / 7.0) < 1e-15);
  const auto [X, y] = make_class_sample();
  const auto twice = held_out_probabilities(Lda{}, X, y, repeated(Holdout{}, 2), Brier{});
  const Labels truth = y(twice.rows);
  CHECK(max_relative_error(mean_loss(truth, twice.probabilities, twice.classes, Brier{}),
                           twice.error) < 1e-14);
  CHECK_ERROR(InvalidInput, "y has 120 entries for 60 rows",
              auc(Labels(y.replicate(2, 1)), twice, 2));
  const auto once = held_out_probabilities(Lda{}, X, y, Holdout{});
  const RocCurve expected = roc_curve(Labels(y(once.rows)), Vector(once.probabilities.col(1)), 2);
  CHECK(roc_curve(y, once, 2).thresholds == expected.thresholds);
  CHECK(vec({auc(y, once, 2), roc_curve(y, once, 2).standard_error}) ==
        vec({expected.auc, expected.standard_error}));
}

TEST_CASE("Optimism sets training error beside test error", "[assess]") {
  const auto [X, y] = make_linear_sample();
  const FixedFolds folds{assign_folds(60, 4)};
  const auto curve = optimism(std::vector<Ridge>{{0}, {50}}, X, y, folds, AbsoluteError{});
  CHECK(max_relative_error(curve[1].training_error,
                           mean_loss(y, Ridge{50}.fit(X, y).predict(X), AbsoluteError{})) < 1e-13);
  CHECK(max_relative_error(curve[1].test_error,
                           cross_validate(Ridge{50}, X, y, folds, AbsoluteError{}).error) < 1e-13);
  const Optimism nearest = optimism(KnnRegressor{1}, X, y, folds);
  CHECK((nearest.training_error == 0 && nearest.optimism == nearest.test_error));
}

TEST_CASE("Information criteria", "[assess]") {
  const Matrix X = join_columns({hard::u, hard::v});
  const Criteria line = information_criteria(UserLine{}, X, hard::y, {.noise_variance = 3});
  // AIC(lm(y ~ u)) and BIC in R; the RSS is 506 / 105.
  CHECK(max_entrywise_error(vec({line.aic, line.bic}), vec({21.71216349787, 21.08744190555})) <
        1e-11);
  CHECK(max_entrywise_error(vec({*line.cp, *line.gcv}),
                            vec({506 / 630.0 + 2, 506 / 630.0 * 2.25})) < 1e-14);
  const auto both = information_criteria(std::vector<Ridge>{{1e30}, {0}}, X, hard::y);
  CHECK(max_relative_error(*both[0].cp, 70 / 18.0 + 2 * (2597 / 552.0 / 3) / 6) < 1e-12);
  const Criteria doubled =
      information_criteria(weighted(Ridge{0}, Vector::Constant(6, 2)), X, hard::y);
  CHECK(max_relative_error(doubled.bic, information_criteria(Ridge{0}, Matrix(X.replicate(2, 1)),
                                                             Vector(hard::y.replicate(2, 1)))
                                            .bic) < 1e-13);
  CHECK(max_relative_error(information_criteria(pipeline(Standardize{}, Ridge{0}), X, hard::y).aic,
                           both[1].aic) < 1e-13);
  CHECK(information_criteria(std::vector<KnnRegressor>{{1}, {2}}, X, hard::y)[0].aic == infinity);
  CHECK_ERROR(FitError, "give noise_variance", information_criteria(KnnRegressor{1}, X, hard::y));
}

TEST_CASE("A learning curve follows the theory of least squares", "[assess]") {
  const auto [X, y] = make_linear_sample({.row_count = 4000});
  const auto curve =
      learning_curve(Ridge{0}, X, y, repeated(KFold{}, 20), {.sizes = {20, 50, 3600}});
  const double noise = Ridge{0}.fit(X, y).rss() / 3995;
  for (Index s = 0; s < 2; ++s) {
    const auto m = static_cast<double>(curve.sizes[s]);
    CHECK(max_relative_error(curve.test_errors[s], noise * (1 + 1 / m) * (m - 2) / (m - 6)) < 0.05);
    CHECK(max_relative_error(curve.training_errors[s], noise * (m - 5) / m) < 0.06);
  }
  const auto cv = cross_validate(Ridge{0}, X, y, repeated(KFold{}, 20));
  CHECK(max_entrywise_error(vec({curve.test_errors[2], curve.standard_errors[2]}),
                            vec({cv.error, cv.standard_error})) < 1e-11);
  CHECK(is_thread_count_invariant([&](const Run& run) {
    return learning_curve(UserLine{}, X, y, KFold{}, {}, run).test_errors;
  }));
  CHECK_ERROR(InvalidInput, "smallest training set, 3600, got 3601",
              learning_curve(UserLine{}, X, y, KFold{}, {.sizes = {3601}}));

  Labels rare = Labels::Zero(100);
  rare.tail(6).setOnes();
  Random random(1);
  const std::vector<Index> order =
      detail::make_sampling_order(detail::make_sequence(0, 100), rare, random);
  CHECK((rare[order[0]] + rare[order[1]] == 1 && rare(order).head(50).sum() == 3));
}

TEST_CASE("Scores gathers the results of different methods", "[scores]") {
  const auto [X, y] = make_linear_sample();
  const auto line = cross_validate(UserLine{}, X, y, KFold{});
  Scores scores;
  scores.add("line", line);
  scores.add("known", PredictionError{.error = 2, .standard_error = 0.5});
  CHECK(scores.names == std::vector<std::string>{"line", "known"});
  CHECK(scores.errors == vec({line.error, 2}));
  CHECK(scores.standard_errors == vec({line.standard_error, 0.5}));
}

}  // namespace scores_test
