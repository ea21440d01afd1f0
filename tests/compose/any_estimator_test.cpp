#include "support/support.hpp"

namespace any_estimator_test {

static_assert(std::same_as<ModelOf<Ridge>, LinearModel>);
static_assert(std::same_as<ModelOf<Logistic>, LogisticModel>);
static_assert(std::same_as<ModelOf<Lasso, Labels>, LogisticModel>);
static_assert(std::same_as<ModelOf<Pca>, PcaModel>);
static_assert(std::same_as<ModelOf<AnyClassifier>, AnyClassifierModel>);
static_assert(std::convertible_to<Ridge, AnyRegressor> &&
              !std::convertible_to<Ridge, AnyClassifier>);

struct Midrange {
  struct Model {
    double value;
    [[nodiscard]] Vector predict(const Matrix& X) const {
      return Vector::Constant(X.rows(), value);
    }
  };

  [[nodiscard]] static Model fit(const Matrix& /*X*/, const Vector& y) {
    return {(y.minCoeff() + y.maxCoeff()) / 2};
  }
};

TEST_CASE("Erased candidates keep their results and their shortcuts", "[any]") {
  const Sample<Vector> sample = make_linear_sample({.row_count = 40});
  const Matrix& X = sample.X;
  const Vector& y = sample.y;
  const std::vector<AnyRegressor> candidates{Midrange{}, Ridge{1}, KnnRegressor{3}, Ridge{10}};
  const Tuning tuning = tune(candidates, X, y, LeaveOneOut{});
  CHECK(tuning.refit_count == 40);
  const auto get_error = [&](const auto& estimator) {
    return mean_squared_error(y,
                              predict_by_refitting(estimator, X, y, Labels::LinSpaced(40, 0, 39)));
  };
  CHECK(max_entrywise_error(tuning.errors,
                            vec({get_error(Midrange{}), get_error(Ridge{1}),
                                 get_error(KnnRegressor{3}), get_error(Ridge{10})})) < 1e-12);
  CHECK(measure_shortcut_error(pipeline(AnyTransformer<Vector>(Standardize{}), candidates[1]), X, y,
                               5) < 1e-12);
  CHECK(candidates[3].get_if<Ridge>()->lambda == 10);
  CHECK(candidates[3].get_if<Midrange>() == nullptr);
  CHECK(candidates[1].fit(X, y).get_if<LinearModel>()->slopes() == Ridge{1}.fit(X, y).slopes());
  CHECK(AnyRegressorModel(Midrange::Model{2}).predict(X) == Vector::Constant(40, 2));
}

TEST_CASE("Weights inside or outside an erased estimator follow their rows", "[any]") {
  const auto [X, y] = make_linear_sample({.row_count = 40});
  const Vector w = Vector::LinSpaced(40, 0, 5);
  const Vector expected = predict_by_refitting(weighted(Ridge{}, w), X, y, assign_folds(40, 4));
  for (const AnyRegressor& any :
       {AnyRegressor(weighted(Ridge{}, w)), AnyRegressor(weighted(AnyRegressor(Ridge{}), w))}) {
    CHECK(max_relative_error(predict_by_refitting(any, X, y, assign_folds(40, 4)), expected) <
          1e-12);
    CHECK(measure_shortcut_error(any, X, y, 4) < 1e-12);
    CHECK_ERROR(InvalidInput, "40 entries for 30 rows",
                cross_validate(any, X.topRows(30), y.head(30), KFold{}));
  }
  CHECK_ERROR(InvalidInput, "cannot be fitted with weights", AnyRegressor(Midrange{}).fit(X, y, w));
}

TEST_CASE("Unlabelled rows behind an erased estimator still pass through the earlier steps",
          "[any]") {
  const auto [X, y] = make_class_sample({.row_count = 60});
  Matrix unlabelled = X.topRows(20) * 1.1;
  unlabelled(3, 1) = not_a_number;
  const auto steps = pipeline(Impute{}, AnyClassifier(self_training(Lda{}, unlabelled)));
  CHECK(measure_shortcut_error(steps, X, y, 3, any_refit_count) < 1e-12);
}

TEST_CASE("An erased classifier has only the members of what it holds", "[any]") {
  const auto [X, y] = make_class_sample({.row_count = 60});
  const AnyClassifier svm = SvmClassifier{};
  const AnyClassifierModel model = AnyClassifier(tuned(std::vector{svm}, KFold{2})).fit(X, y);
  CHECK((!model.has_probabilities() && model.has_decision_values()));
  CHECK_ERROR(InvalidInput, "calibrated(classifier) gives them", model.probabilities(X));
  CHECK_ERROR(InvalidInput, "calibrated(classifier) gives them",
              cross_validate(svm, X, y, KFold{2}, LogLoss{}));
  CHECK(calibrated(svm).fit(X, y).probabilities(X) ==
        calibrated(SvmClassifier{}).fit(X, y).probabilities(X));
  CHECK(calibrated(AnyClassifier(KnnClassifier{})).fit(X, y).probabilities(X) ==
        calibrated(KnnClassifier{}).fit(X, y).probabilities(X));
}

}  // namespace any_estimator_test
