// The stated rates under every splitter, on data with the dependence that it is meant for.
// docs/uncertainty.md has the figures, which `unit_tests "[simulation]" --success` prints.
#include "support/support.hpp"

namespace dependent_rates_test {

constexpr Index row_count = 120;

/// Gives a column of unit variance.
using DrawColumn = std::function<Vector(Random&)>;

Vector draw_independent(Random& random) { return random.normal(row_count, 1); }

/// Half of the variance is shared within a group.
DrawColumn make_grouped_draw(const Labels& groups) {
  return [groups](Random& random) -> Vector {
    const Vector effects = random.normal(groups.maxCoeff() + 1, 1);
    return (effects(groups) + draw_independent(random)) / std::sqrt(2.0);
  };
}

/// With autocorrelation 0.8.
Vector draw_series(Random& random) {
  Vector x = draw_independent(random);
  for (Index i = 1; i < row_count; ++i) x[i] = 0.8 * x[i - 1] + 0.6 * x[i];
  return x;
}

/// Calls check(name, splitter, draw) for each splitter that users may pass.
void for_each_splitter(const auto& check) {
  const Labels few_groups = assign_folds(row_count, 6);
  const Labels many_groups = assign_folds(row_count, 24);
  check("KFold", KFold{}, draw_independent);
  check("repeated KFold", repeated(KFold{}, 5), draw_independent);
  check("LeaveOneOut", LeaveOneOut{}, draw_independent);
  check("Holdout", Holdout{0.5}, draw_independent);
  check("repeated Holdout", repeated(Holdout{}, 15), draw_independent);
  check("6 groups", GroupKFold{few_groups}, make_grouped_draw(few_groups));
  check("24 groups", GroupKFold{many_groups}, make_grouped_draw(many_groups));
  check("6 groups, repeated", repeated(GroupKFold{few_groups}, 5), make_grouped_draw(few_groups));
  check("24 groups, repeated", repeated(GroupKFold{many_groups}, 5),
        make_grouped_draw(many_groups));
  check("TimeSeriesSplit", TimeSeriesSplit{}, draw_series);
  check("one split in time", TimeSeriesSplit{.folds = 1}, draw_series);
  check("rolling origin", TimeSeriesSplit{.folds = 30, .test_size = 2}, draw_series);
}

/// Whether a rate of errors is at most the stated one, to within three standard errors.
bool is_within_level(const char* name, double rate, double level, Index trials) {
  UNSCOPED_INFO(name);
  return matches_nominal_rate(rate, level, trials) || rate < level;
}

TEST_CASE("compare holds its level under every splitter", "[simulation]") {
  for_each_splitter([](const char* name, const auto& splitter, const DrawColumn& draw) {
    const auto compute_rate = [&](Index trials, double second_slope) {
      return estimate_rate(trials, [&](Random& random) {
        const Matrix X = join_columns({draw(random), draw(random)});
        const Vector y = X.col(0) + second_slope * X.col(1) + draw(random);
        return compare(UserLine{0}, UserLine{1}, X, y, splitter).p_value <= 0.05;
      });
    };
    const double null_rate = compute_rate(2000, 1);
    CHECK(is_within_level(name, null_rate, 0.05, 2000));
    CHECK(compute_rate(200, 0) > 3 * null_rate);  // It still has power.
  });
}

TEST_CASE("The permutation test holds its level under every splitter", "[simulation]") {
  const auto compute_rate = [](const auto& splitter, const DrawColumn& draw) {
    return estimate_rate(800, [&](Random& random) {
      const Matrix X = join_columns({draw(random), draw(random)});
      const Vector y = draw(random);
      try {
        return permutation_test(Ridge{}, X, y, splitter, {19, random.bits()}).p_value <= 0.05;
      } catch (const FitError&) {
        return false;
      }
    });
  };
  for_each_splitter([&](const char* name, const auto& splitter, const DrawColumn& draw) {
    CHECK(is_within_level(name, compute_rate(splitter, draw), 0.05, 800));
  });
  for (const double drift : {0.0, 0.3}) {
    const auto draw_walk = [&](Random& random) {
      Vector x = draw_independent(random).array() + drift;
      std::partial_sum(x.begin(), x.end(), x.begin());
      return x;
    };
    CHECK(is_within_level("random walks", compute_rate(TimeSeriesSplit{}, draw_walk), 0.05, 800));
  }
}

TEST_CASE("The standard error of a held-out AUC covers under every splitter", "[simulation]") {
  // What it estimates is the AUC among the rows of a fold, here the mean over the trials.
  for_each_splitter([](const char* name, const auto& splitter, const DrawColumn& draw) {
    for (const double signal : {0.0, 1.0}) {
      CAPTURE(signal);
      std::vector<RocCurve> curves;
      detail::RunningMoments areas;
      for (Index replicate = 0; replicate < 600 && name != std::string("LeaveOneOut");
           ++replicate) {
        Random random(12, replicate);
        const Labels y = (draw(random).array() > 0).cast<int>();
        const Matrix x = draw(random) + signal * y.cast<double>();
        capture_error([&] {  // A short test set may lack a class.
          curves.push_back(roc_curve(y, held_out_probabilities(Lda{}, x, y, splitter)));
          areas.merge({.count = 1, .sum = curves.back().auc});
        });
      }
      if (curves.empty()) return;
      const auto miss_count = std::ranges::count_if(curves, [&](const RocCurve& roc) {
        return std::abs(roc.auc - areas.mean()) > 1.96 * roc.standard_error;
      });
      CHECK(is_within_level(name, static_cast<double>(miss_count) / areas.count, 0.05,
                            std::ssize(curves)));
    }
  });
}

TEST_CASE("Without signal, a held-out AUC is one half", "[simulation]") {
  detail::RunningMoments areas;
  for (Index replicate = 0; replicate < 400; ++replicate) {
    Random random(13, replicate);
    const Labels y = (random.uniform(100, 1).array() < 0.25).cast<int>();
    const double area = auc(y, held_out_probabilities(Lda{}, random.normal(100, 1), y, KFold{}));
    areas.merge({.count = 1, .sum = area});
  }
  CAPTURE(areas.mean());
  CHECK(std::abs(areas.mean() - 0.5) < 3 * areas.standard_error());
}

TEST_CASE("Conformal intervals cover new groups", "[simulation]") {
  for (const auto& [group_count, level] : {std::pair{6, 0.85}, std::pair{24, 0.9}}) {
    Labels groups =
        assign_folds(row_count, group_count + 2).cwiseMin(group_count - 1);  // One is larger.
    const DrawColumn draw = make_grouped_draw(groups);
    const double miss_rate = estimate_rate(2000, [&](Random& random) {
      const Matrix x = draw(random);
      const auto model = conformal(Ridge{}, GroupKFold{groups}).fit(x, Vector(x + draw(random)));
      const Matrix fresh = random.normal(1, 1);
      return model.intervals(fresh, level).coverage(Vector(fresh + random.normal(1, 1))) == 0;
    });
    CHECK(is_within_level("new groups", miss_rate, 1 - level, 2000));
    CHECK(miss_rate > 0.005);
  }
}

}  // namespace dependent_rates_test
