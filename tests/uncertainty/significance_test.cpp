#include "support/support.hpp"

namespace significance_test {

TEST_CASE("Tails and quantiles agree with R", "[numerics]") {
  using namespace detail;
  CHECK(max_entrywise_error(vec({t_tails(2.5, 9.0), t_tails(25.0, 2994.0), t_tails(1e-4, 1e6),
                                 t_tails(3.0, 1e7), t_critical(0.95, 4.0), normal_quantile(1e-10)}),
                            vec({0.03386182768299, 1.933170845456e-125, 0.999920211564,
                                 0.002699802711037, 2.776445105198, -6.361340902404})) < 1e-7);
}

TEST_CASE("compare is the corrected t test on the same splits", "[uncertainty]") {
  const auto [X, y] = make_linear_sample();
  const auto splitter = repeated(KFold{.folds = 5}, 3);
  const Comparison result = compare(Ridge{}, UserLine{}, X, y, splitter);
  const Vector d = cross_validate(Ridge{}, X, y, splitter).fold_errors -
                   cross_validate(UserLine{}, X, y, splitter).fold_errors;
  const double error = std::sqrt((1 / 15.0 + 1 / 4.0) * (d.array() - d.mean()).square().sum() / 14);
  CHECK(max_relative_error(result.fold_differences, d) < 1e-13);
  CHECK(max_entrywise_error(vec({result.difference, result.standard_error,
                                 result.degrees_of_freedom, result.p_value}),
                            vec({result.error_a - result.error_b, error, 14,
                                 detail::t_tails(d.mean() / error, 14.0)})) < 1e-11);
  CHECK(std::abs(result.interval(1 - result.p_value).upper) < 1e-9);
  CHECK(compare(Ridge{}, UserLine{}, X, y, Holdout{}).degrees_of_freedom == 14);
  CHECK(compare(Ridge{}, UserLine{}, X, y, Run{}).degrees_of_freedom == 99);
  CHECK(compare(UserLine{}, UserLine{}, X, y, LeaveOneOut{}).p_value == 1);
  CHECK(is_thread_count_invariant([&](const Run& run) {
    return compare(Ridge{}, UserLine{}, X, y, splitter, run).fold_differences;
  }));
  CHECK_ERROR(InvalidInput, "level must be above 0 and below 1", result.interval(95));
  CHECK_ERROR(InvalidInput, "compare, A: Ridge::fit: lambda",
              compare(Ridge{-1}, UserLine{}, X, y, Holdout{}));
}

TEST_CASE("A permutation test finds signal, and keeps dependence", "[uncertainty]") {
  const auto [X, y] = make_linear_sample();
  const PermutationTest test = permutation_test(Ridge{}, X, y, KFold{}, {.permutations = 99});
  CHECK((test.p_value == 0.01 && test.error == cross_validate(Ridge{}, X, y, KFold{}).error));
  CHECK(permutation_test(Ridge{}, X, Vector(0 * y), KFold{}, {.permutations = 9}).p_value == 1);
  CHECK(is_thread_count_invariant([&](const Run& run) {
    return permutation_test(Ridge{}, X, y, KFold{}, {.permutations = 20}, run).null_errors;
  }));
  CHECK_THROWS_AS(permutation_test(Ridge{}, X, y, KFold{}, {},
                                   Run{.on_progress = [](Progress p) { return p.done < 5; }}),
                  Cancelled);

  Random random(1);
  const GroupKFold groups{assign_folds(60, 12)};
  CHECK(Labels(groups.groups(groups.permutation(y, random))) == groups.groups);
  const Labels moved = groups.groups(groups.permutation(groups.groups, random));
  CHECK(moved != groups.groups);
  for (int g = 0; g < 12; ++g)
    CHECK(moved(find_rows(groups.groups, g)).minCoeff() ==
          moved(find_rows(groups.groups, g)).maxCoeff());
  const std::vector<Index> rotated = TimeSeriesSplit{}.permutation(y, random);
  for (Index i = 0; i < 60; ++i) CHECK(rotated[i] == (rotated[0] + i) % 60);
}

TEST_CASE("The nested interval equals the paper's algorithm, run plainly", "[uncertainty]") {
  const auto [X, y] =
      make_linear_sample({.row_count = 40, .column_count = 12, .seed = GENERATE(1, 2, 3, 4)});
  constexpr int K = 4;
  const ErrorInterval result =
      error_interval(Ridge{}, X, y, {.level = 0.9, .folds = K, .repeats = 5});
  double mse = 0;
  double nested = 0;
  double plain = 0;
  double naive = 0;
  for (Index r = 0; r < 5; ++r) {
    const Partition folds = KFold{K, Random(0, detail::first_tool_stream + r).bits()}.split(y);
    const Vector outer = (predict_by_refitting(Ridge{}, X, y, folds.fold_of_row()) - y).cwiseAbs2();
    for (const Split& split : folds) {
      const Vector rest = y(split.train);
      const double inner =
          mean_squared_error(rest, predict_by_refitting(Ridge{}, take_rows(X, split.train), rest,
                                                        folds.fold_of_row()(split.train)));
      const detail::RunningMoments held_out = detail::compute_running_moments(outer(split.test));
      mse += (std::pow(inner - held_out.mean(), 2) - held_out.scatter / 90) / (5 * K);
      nested += inner / (5 * K);
    }
    plain += outer.mean() / 5;
    naive += std::pow(detail::compute_running_moments(outer).standard_error(), 2) / 5;
  }
  const double variance = std::clamp(0.75 * mse, naive, K * naive);
  const double centre = nested - 1.5 * (nested - plain);
  CHECK(max_entrywise_error(vec({result.error, result.upper, result.naive_standard_error}),
                            vec({centre, centre + 1.6448536269514722 * std::sqrt(variance),
                                 std::sqrt(naive)})) < 1e-11);
  CHECK(is_thread_count_invariant([&](const Run& run) {
    return vec({error_interval(Ridge{}, X, y, {.repeats = 4}, run).upper});
  }));
  CHECK_ERROR(InvalidInput, "each of the 21 folds needs 2 rows",
              error_interval(Ridge{}, X, y, {.folds = 21}));

  const auto crowded = make_linear_sample({.row_count = 100, .column_count = 75});
  CHECK_ERROR(FitError, "too steeply",
              error_interval(Ridge{0}, crowded.X, crowded.y, {.repeats = 1}));

  const Labels apart = (X.col(0).array() > 0).cast<int>();
  const ErrorInterval perfect =
      error_interval(Lda{}, Matrix(X.col(0) + 100 * apart.cast<double>()), apart, {.repeats = 2});
  CHECK((perfect.error == 0 && perfect.lower == 0 && perfect.upper > 0.02));
}

TEST_CASE("The permutation test refuses a series that is not stationary", "[uncertainty]") {
  Random random(3);
  const Matrix X = random.normal(200, 2);
  const Vector noise = random.normal(200, 1);
  const auto run_test = [&](const auto& estimator, const auto& y) {
    return permutation_test(estimator, X, y, TimeSeriesSplit{}, {.permutations = 3});
  };
  CHECK(run_test(Ridge{}, Vector(X.col(0) + noise)).p_value == 0.25);
  const Vector rising = noise + Vector::LinSpaced(200, -2, 2);
  CHECK_ERROR(FitError, "y has a trend", run_test(Ridge{}, rising));
  CHECK_ERROR(FitError, "y has a trend", run_test(Lda{}, Labels((rising.array() > 0).cast<int>())));
  const Vector arch = Vector::LinSpaced(200, 0, 3.14).array().sin() + 0.01 * noise.array();
  CHECK_ERROR(FitError, "y has a unit root", run_test(Ridge{}, arch));
}

}  // namespace significance_test
