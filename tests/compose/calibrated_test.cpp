#include "support/support.hpp"

namespace calibrated_test {

/// Scores each row by its first column, and remembers nothing else.
struct FirstColumn {
  struct Model {
    Labels seen;
    [[nodiscard]] const Labels& classes() const { return seen; }
    [[nodiscard]] static Vector decision_values(const Matrix& X) { return X.col(0); }
    [[nodiscard]] Labels predict(const Matrix& X) const {
      return Labels::Constant(X.rows(), seen[0]);
    }
  };
  [[nodiscard]] static Model fit(const Matrix& /*X*/, const Labels& y) {
    return {detail::encode_classes(y).classes};
  }
};

TEST_CASE("Calibration fits Platt's targets", "[calibrated]") {
  // With two scores, the curve passes through the mean target at each.
  const Matrix x = column({0, 0, 0, 0, 0, 1, 1, 1});
  const auto model =
      calibrated(FirstColumn{}, LeaveOneOut{}).fit(x, labels({4, 4, 4, 4, 9, 9, 9, 4}));
  const double negative_target = 1.0 / 7;
  const double positive_target = 4.0 / 5;
  CHECK(max_relative_error(model.probabilities(column({0, 1})).col(1),
                           vec({(4 * negative_target + positive_target) / 5,
                                (negative_target + 2 * positive_target) / 3})) < 1e-9);
  CHECK(model.predict(column({0, 1})) == labels({4, 9}));
}

TEST_CASE("Calibration learns from held-out scores, not from the fit", "[calibrated]") {
  Random random(1);
  const Matrix X = random.normal(300, 5);
  const Labels noise = (random.uniform(300, 1).array() < 0.3).cast<int>();
  const Matrix probabilities =
      calibrated(SvmClassifier{.cost = 100, .gamma = 1}).fit(X, noise).probabilities(X);
  CHECK((probabilities.col(1).array() - 0.3).abs().maxCoeff() < 0.2);
  const Matrix corrected = calibrated(KnnClassifier{1}).fit(X, noise).probabilities(X);
  CHECK((corrected.col(1).array() - 0.3).abs().maxCoeff() < 0.1);
}

TEST_CASE("A calibrated SVM agrees with the true model's fit, and takes costs", "[calibrated]") {
  Random random(2);
  const Matrix X = random.normal(3000, 2);
  const Vector truth = 1 / (1 + (X.col(1) - 2 * X.col(0)).array().exp());
  const Labels y = (random.uniform(3000, 1).array() < truth.array()).cast<int>();
  const auto svm = calibrated(pipeline(Standardize{}, SvmClassifier{.kernel = SvmKernel::linear}));
  const auto model = bayes_rule(svm, LossMatrix{Matrix{{0, 1}, {9, 0}}, labels({0, 1})}).fit(X, y);
  CHECK((model.probabilities(X) - Logistic{}.fit(X, y).probabilities(X)).cwiseAbs().mean() < 0.01);
  CHECK(count_mismatches((truth.array() > 0.1).cast<int>(), model.predict(X)) < 60);
}

TEST_CASE("Calibration keeps the order of weak scores, and ignores constant ones", "[calibrated]") {
  Matrix X = Random(1).normal(102, 2);
  const Labels y = Labels::NullaryExpr(102, [](Index i) { return static_cast<int>(i % 2); });
  X.col(0) += 4 * y.cast<double>();
  CHECK(count_mismatches(y, calibrated(SvmClassifier{.cost = 0.001}).fit(X, y).predict(X)) < 10);

  X = Random(19).normal(1000, 3);
  const Labels rare = ((X.col(0) + 1.5 * Random(69).normal(1000, 1)).array() > 2.4).cast<int>();
  const Matrix probabilities =
      calibrated(SvmClassifier{.kernel = SvmKernel::linear}).fit(X, rare).probabilities(X);
  CHECK((probabilities.col(1).maxCoeff() < 0.5 &&
         std::abs(probabilities.col(1).mean() - rare.cast<double>().mean()) < 0.02));
}

TEST_CASE("Probabilities at or near 0 and 1 do not dominate the calibration",
          "[calibrated][long]") {
  Random random(1);
  const auto get_truth = [](const Matrix& X) -> Vector {
    return 0.01 + 0.98 / (1 + (3 - 2 * (X.col(0) + X.col(1)).array()).exp());
  };
  const Matrix X = random.normal(3000, 4);
  const Labels y = (random.uniform(3000, 1).array() < get_truth(X).array()).cast<int>();
  const Matrix fresh = random.normal(3000, 4);
  const auto compute_error = [&](const auto& model, const Matrix& rows) {
    return mean_squared_error(get_truth(fresh), Vector(model.probabilities(rows).col(1)));
  };
  for (const Index k : {5, 15}) {
    const auto model = calibrated(KnnClassifier{k}).fit(X, y);
    CHECK(compute_error(model, fresh) < 1.05 * compute_error(model.classifier(), fresh));
  }
  // Twelve copies of each column make naive Bayes certain of most rows.
  const auto model = calibrated(NaiveBayes{}).fit(X.replicate(1, 12), y);
  CHECK(compute_error(model, fresh.replicate(1, 12)) < 0.004);
}

TEST_CASE("Repeats of the splitter add no rows to a calibration", "[calibrated]") {
  const Matrix x = column({0, 0, 0, 0, 0, 1, 1, 1, 1, 1});
  const Labels y = x.cast<int>();
  const auto model = calibrated(FirstColumn{}, repeated(StratifiedKFold{5}, 7)).fit(x, y);
  CHECK(max_relative_error(model.probabilities(column({0, 1})).col(1), vec({1 / 7.0, 6 / 7.0})) <
        1e-9);
}

TEST_CASE("Calibration handles a class that some folds lack", "[calibrated]") {
  auto [X, y] = make_class_sample({.row_count = 60, .class_count = 2});
  y[0] = 50;
  const Matrix probabilities = calibrated(SvmClassifier{}).fit(X, y).probabilities(X);
  CHECK((probabilities.allFinite() && probabilities.cols() == 3 &&
         probabilities.col(2).maxCoeff() < 0.05));
}

}  // namespace calibrated_test
