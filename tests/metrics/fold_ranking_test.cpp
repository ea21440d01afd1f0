// Curves of held-out probabilities: folds are not ranked together, and repeats are not new rows.
#include "support/support.hpp"

namespace fold_ranking_test {

/// Scores by the first column, plus a shift that depends on the training rows.
struct ShiftedScores {
  double shift_factor = 0;

  struct Model {
    double shift;
    [[nodiscard]] static Labels classes() { return labels({0, 1}); }
    [[nodiscard]] static Labels predict(const Matrix& X) { return Labels::Zero(X.rows()); }
    [[nodiscard]] Matrix probabilities(const Matrix& X) const {
      const Vector p = 1 / (1 + (-X.col(0).array() - shift).exp());
      return join_columns({1 - p.array(), p});
    }
  };
  [[nodiscard]] Model fit(const Matrix& /*X*/, const Labels& y) const {
    return {shift_factor * (y.cast<double>().mean() - 0.3)};
  }
};

/// With many ties.
Sample<Labels> draw_scores(Index n) {
  Random random(4);
  const Labels y = (random.uniform(n, 1).array() < 0.3).cast<int>();
  return {(2 * (random.normal(n, 1) + y.cast<double>())).array().round() / 2, y};
}

/// The AUC over pairs within a fold, by brute force, without the rows of one cluster.
double count_pairs(const Vector& scores, const Labels& y, const Labels& folds,
                   const Labels& clusters, int deleted_cluster) {
  double concordant = 0;
  double total = 0;
  for (const Index i : find_rows(y, 1)) {
    for (const Index j : find_rows(y, 0)) {
      if (folds[i] != folds[j] || clusters[i] == deleted_cluster || clusters[j] == deleted_cluster)
        continue;
      concordant += scores[i] == scores[j] ? 0.5 : static_cast<double>(scores[i] > scores[j]);
      total += 1;
    }
  }
  return concordant / total;
}

TEST_CASE("Held-out AUC counts the pairs within folds, and its standard error deletes groups",
          "[metrics]") {
  auto [X, y] = draw_scores(600);
  const GroupKFold splitter{assign_folds(600, 11), 4};
  X += (splitter.groups.array() < 6 && y.array() == 1).cast<double>().matrix() *
       3;  // Groups differ.
  const Labels folds = splitter.split(y).fold_of_row();
  const RocCurve roc = roc_curve(y, held_out_probabilities(ShiftedScores{30}, X, y, splitter));
  CHECK(max_relative_error(roc.auc, count_pairs(X, y, folds, splitter.groups, -1)) < 1e-14);
  Vector deleted(11);
  for (int g = 0; g < 11; ++g) deleted[g] = count_pairs(X, y, folds, splitter.groups, g);
  const double jackknife = std::sqrt((deleted.array() - deleted.mean()).square().sum() * 10 / 11);
  const double widened = jackknife * 2.228138852 / 1.959963985;  // Student's t with 10 df.
  CHECK((roc.standard_error > widened && roc.standard_error < 1.01 * widened));

  const Index steps = roc.thresholds.size() - 1;
  const Vector widths = roc.false_positive_rates.tail(steps) - roc.false_positive_rates.head(steps);
  const Vector rises = roc.true_positive_rates.tail(steps) - roc.true_positive_rates.head(steps);
  CHECK(max_relative_error(widths.dot(roc.true_positive_rates.head(steps) + rises / 2), roc.auc) <
        1e-13);
  CHECK((widths.minCoeff() >= 0 && rises.minCoeff() >= 0));
  CHECK((roc.thresholds.tail(steps).array() < roc.thresholds.head(steps).array()).all());
  CHECK((roc.false_positive_rates[steps] == 1 && roc.true_positive_rates[steps] == 1));
}

TEST_CASE("A shift in each fold's scores changes no curve", "[metrics]") {
  const auto [X, y] = draw_scores(120);
  const auto plain = held_out_probabilities(ShiftedScores{0}, X, y, KFold{});
  const auto moved = held_out_probabilities(ShiftedScores{100}, X, y, KFold{});
  CHECK(auc(y, Vector(moved.probabilities.col(1))) <
        auc(y, Vector(plain.probabilities.col(1))) - 0.1);
  CHECK(roc_curve(y, moved).true_positive_rates == roc_curve(y, plain).true_positive_rates);
  CHECK(precision_recall_curve(y, moved).precision == precision_recall_curve(y, plain).precision);
  const auto perfect =
      held_out_probabilities(ShiftedScores{100}, Matrix(y.cast<double>()), y, KFold{});
  CHECK(auc(y, perfect) == 1);
  CHECK(max_relative_error(precision_recall_curve(y, perfect).average_precision, 1) < 1e-14);
  CHECK_ERROR(InvalidInput, "no fold has both a positive and a negative row",
              auc(y, held_out_probabilities(ShiftedScores{}, X, y, LeaveOneOut{})));
}

TEST_CASE("Repeats are not new rows", "[metrics]") {
  const auto [X, y] = draw_scores(400);
  const auto held_out =
      held_out_probabilities(ShiftedScores{}, X, y, repeated(StratifiedKFold{}, 10));
  const Vector scores = ShiftedScores::Model{0}.probabilities(X).col(1);
  CHECK(max_relative_error(roc_curve(y, held_out).standard_error,
                           roc_curve(y, scores).standard_error) < 0.05);
  const CalibrationCurve expected = calibration_curve(y, scores);
  const CalibrationCurve actual = calibration_curve(y, held_out);
  CHECK(actual.counts == expected.counts);
  CHECK(max_relative_error(actual.observed, expected.observed) < 1e-13);
  CHECK(max_relative_error(actual.standard_errors, expected.standard_errors) < 1e-13);
}

}  // namespace fold_ranking_test
