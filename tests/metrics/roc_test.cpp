#include "support/support.hpp"

namespace roc_test {

TEST_CASE("AUC is the count of pairs, with ties", "[metrics]") {
  Random random(GENERATE(1, 2, 3));
  const Labels y = (random.uniform(300, 1).array() < 0.3).cast<int>() * 5 - 2;
  const Vector scores = (3 * random.normal(300, 1) + y.cast<double>()).array().round();
  const std::vector<Index> positives = find_rows(y, 3);
  const std::vector<Index> negatives = find_rows(y, -2);
  Matrix wins(positives.size(), negatives.size());
  for (Index i = 0; i < wins.rows(); ++i) {
    for (Index j = 0; j < wins.cols(); ++j) {
      const double lead = scores[positives[i]] - scores[negatives[j]];
      wins(i, j) = lead == 0 ? 0.5 : static_cast<double>(lead > 0);
    }
  }
  const RocCurve roc = roc_curve(y, scores);
  CHECK(roc.auc == wins.sum() / static_cast<double>(wins.size()));
  CHECK(max_relative_error(auc(y, scores, -2), 1 - roc.auc) < 1e-15);
  CHECK(max_relative_error(
            roc.standard_error,
            std::hypot(detail::compute_running_moments(wins.rowwise().mean()).standard_error(),
                       detail::compute_running_moments(wins.colwise().mean()).standard_error())) <
        1e-12);
  const PrecisionRecallCurve curve = precision_recall_curve(y, scores);
  for (Index t = 0; t < curve.thresholds.size(); ++t) {
    const Labels called = (scores.array() >= curve.thresholds[t]).cast<int>() * 5 - 2;
    CHECK(vec({curve.precision[t], curve.recall[t], roc.true_positive_rates[t + 1]}) ==
          vec({precision(y, called), recall(y, called), recall(y, called)}));
    CHECK(std::abs(roc.false_positive_rates[t + 1] - (1 - recall(y, called, -2))) < 1e-15);
  }
}

TEST_CASE("Hard case 11a: ten billion pairs", "[metrics]") {
  const Labels y = Labels::NullaryExpr(200'000, [](Index i) { return static_cast<int>(i % 2); });
  const Vector scores = Vector::NullaryExpr(
      200'000, [](Index i) { return static_cast<double>(i / 2 % 10 + 3 * (i % 2)); });
  CHECK(auc(y, scores) == 151 / 200.0);
}

TEST_CASE("Precision, calibration, and requests without an answer", "[metrics]") {
  const Labels y = labels({0, 0, 1, 1, 0, 1});
  const Vector p = vec({0.1, 0.4, 0.35, 0.8, 0.4, 0.4});
  CHECK(max_relative_error(precision_recall_curve(y, p).average_precision,
                           (1 + 2 / 4.0 + 3 / 5.0) / 3) < 1e-15);
  const CalibrationCurve curve = calibration_curve(y, p, {.bins = 2});
  CHECK(curve.counts == std::vector<Index>{2, 4});
  CHECK(max_relative_error(join_columns({curve.predicted, curve.observed}),
                           Matrix{{0.225, 0.5}, {0.5, 0.5}}) < 1e-15);
  CHECK(max_relative_error(curve.standard_errors[1], std::sqrt(3 * 0.24 + 0.16) / 4) < 1e-15);
  CHECK_ERROR(InvalidInput, "each probability must be between 0 and 1, got 7",
              calibration_curve(y, hard::y));
  CHECK_ERROR(InvalidInput, "y has 3 classes, not 2", auc(labels({0, 1, 2, 0, 1, 2}), p));
  CHECK_ERROR(InvalidInput, "no row has the positive label, 4", auc(y, p, 4));
  CHECK_ERROR(InvalidInput, "every row is positive", auc(Labels(0 * y), p, 0));
  CHECK_ERROR(InvalidInput, "scores must be finite", auc(y, Vector(p / 0.0)));
  CHECK_ERROR(FitError, "no row is predicted to have the positive label",
              precision(y, Labels(0 * y)));
}

}  // namespace roc_test
