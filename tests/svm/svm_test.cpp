#include "support/support.hpp"

namespace svm_test {

/// A kernel by its formula, of rows less the training mean.
KernelFunction make_reference_kernel(SvmKernel kind, const Vector& mean, double gamma) {
  return [=](const KernelRow& a, const KernelRow& b) {
    double product = 0;
    double distance = 0;
    for (Index j = 0; j < a.size(); ++j) {
      product += (a[j] - mean[j]) * (b[j] - mean[j]);
      distance += detail::square(a[j] - b[j]);
    }
    if (kind == SvmKernel::linear) return product;
    return kind == SvmKernel::rbf ? std::exp(-gamma * distance) : std::pow(gamma * product + 1, 3);
  };
}

/// The fit to each row, from the dual coefficients alone, and those by row.
template <class Y>
std::pair<Vector, Vector> evaluate_expansion(const SvmModel<Y>& model, const Matrix& X,
                                             const Vector& weights, SvmKernel kind) {
  const Vector mean = X.transpose() * weights / weights.sum();
  const KernelFunction kernel = make_reference_kernel(kind, mean, model.gamma());
  const Matrix points = X.transpose();
  const double level =
      model.intercept() + (kind == SvmKernel::linear ? mean.dot(model.slopes().col(0)) : 0);
  Vector fits = Vector::Constant(X.rows(), level);
  Vector duals = Vector::Zero(X.rows());
  for (Index s = 0; s < std::ssize(model.support()); ++s) {
    const Index row = model.support()[s];
    duals[row] = model.dual_coefficients()(s, 0);
    for (Index i = 0; i < X.rows(); ++i)
      fits[i] += duals[row] * kernel({&points(0, i), X.cols()}, {&points(0, row), X.cols()});
  }
  CHECK(model.support_vectors() == take_rows(X, model.support()));
  CHECK(std::abs(duals.sum()) < 1e-9 * duals.cwiseAbs().sum());
  return {fits, duals};
}

/// How far a row is from its condition: no multiplier without a loss, and a full one with.
double measure_violation(double excess, double multiplier, double cost) {
  if (multiplier < 0 || multiplier > cost) return infinity;
  return std::max(multiplier < cost ? excess : 0, multiplier > 0 ? -excess : 0);
}

TEST_CASE("Both SVMs meet the optimality conditions", "[svm]") {
  // 900 rows take working sets, shrinking and the cache. 90 columns outnumber their rows.
  const auto [kind, rows, columns] =
      GENERATE(std::tuple(SvmKernel::rbf, 900, 4), std::tuple(SvmKernel::polynomial, 150, 4),
               std::tuple(SvmKernel::linear, 500, 4), std::tuple(SvmKernel::linear, 40, 90));
  CAPTURE(kind, rows);
  const auto [X, y] = make_linear_sample({.row_count = rows, .column_count = columns});
  const Labels class_labels = (y.array() > 1).cast<int>() * 5 - 2;
  const Vector weights = 0.75 + Random(3).uniform(rows, 1).array();  // Not relative weights.

  const auto classifier =
      SvmClassifier{.cost = 2, .kernel = kind, .class_weights = {{3, 1.5}}, .tolerance = 1e-7}.fit(
          X, class_labels, weights);
  const auto [values, signed_duals] = evaluate_expansion(classifier, X, weights, kind);
  CHECK(max_relative_error(classifier.decision_values(X), values) < 1e-7);
  CHECK(classifier.predict(X) == Labels((values.array() > 0).cast<int>() * 5 - 2));
  const auto regressor =
      SvmRegressor{
          .cost = 0.5, .epsilon = 0.4, .kernel = kind, .tolerance = 1e-7, .cache_megabytes = 0.3}
          .fit(X, y, weights);
  const auto [fits, duals] = evaluate_expansion(regressor, X, weights, kind);
  CHECK(max_relative_error(regressor.predict(X), fits) < 1e-7);

  double max_error = 0;
  for (Index i = 0; i < rows; ++i) {
    const double side = class_labels[i] > 0 ? 1 : -1;
    const double residual = y[i] - fits[i];
    max_error =
        std::max({max_error,
                  measure_violation(1 - side * values[i], side * signed_duals[i],
                                    (side > 0 ? 3 : 2) * weights[i]),
                  measure_violation(std::abs(residual) - 0.4, residual > 0 ? duals[i] : -duals[i],
                                    0.5 * weights[i])});
  }
  CHECK(max_error < 3e-7);
}

TEST_CASE("A user-defined kernel receives the untransformed rows", "[svm]") {
  const auto [X, y] = make_class_sample({.row_count = 90});
  const Matrix far = add_offset(X, 100);
  const SvmClassifier user_defined{
      .kernel = make_reference_kernel(SvmKernel::polynomial, far.colwise().mean(), 0.2),
      .tolerance = 1e-10};
  const SvmClassifier built_in{.gamma = 0.2, .kernel = SvmKernel::polynomial, .tolerance = 1e-10};
  CHECK(max_relative_error(user_defined.fit(far, y).pairwise_values(far),
                           built_in.fit(far, y).pairwise_values(far)) < 1e-8);
  const auto broken = [](const KernelRow& a, const KernelRow& b) { return std::log(a.dot(b)); };
  CHECK_ERROR(FitError, "the kernel is not finite", SvmClassifier{.kernel = broken}.fit(X, y));
  CHECK_ERROR(InvalidInput, "only the linear kernel", built_in.fit(X, y).slopes());
}

TEST_CASE("A multiclass SVM fits each pair of classes", "[svm]") {
  const auto [X, y] = make_class_sample({.row_count = 100, .class_count = 4});
  for (const SvmKernel kind : {SvmKernel::rbf, SvmKernel::linear}) {
    const SvmClassifier svm{.gamma = 0.3, .kernel = kind, .tolerance = 1e-10};
    const SvmClassifierModel model = svm.fit(X, y);
    const Matrix pairs = model.pairwise_values(X);
    Matrix minimum = Matrix::Constant(100, 4, infinity);
    for (int b = 1, machine = 0; b < 4; ++b) {
      for (int a = 0; a < b; ++a, ++machine) {
        const Labels is_used = (y.array() == 5 * a - 3 || y.array() == 5 * b - 3).cast<int>();
        const SvmClassifierModel two = svm.fit(X, y, is_used);
        CHECK(max_relative_error(pairs.col(machine), two.decision_values(X)) < 1e-8);
        CHECK(two.support_vectors() == take_rows(X, two.support()));
        minimum.col(a) = minimum.col(a).cwiseMin(-pairs.col(machine));
        minimum.col(b) = minimum.col(b).cwiseMin(pairs.col(machine));
      }
    }
    CHECK(model.decision_values(X) == minimum);
    CHECK(model.predict(X) == detail::find_most_probable(model.classes(), minimum.array().exp()));
  }
  CHECK(SvmClassifier{}.fit(X, Labels(Labels::Constant(100, 7))).predict(X).isConstant(7));
}

TEST_CASE("The defaults of the SVMs follow the scale of the data", "[svm]") {
  const auto [X, y] = make_linear_sample();
  Vector sorted = y;
  std::ranges::sort(sorted);
  const double deviation =
      std::min(std::sqrt(detail::compute_running_moments(y).scatter / 60),
               (sorted[44] + sorted[45] - sorted[14] - sorted[15]) / 2 / 1.349);
  const double variance = (X.rowwise() - X.colwise().mean()).squaredNorm() / 60;
  CHECK(max_relative_error(
            SvmRegressor{}.fit(X, y).predict(X),
            SvmRegressor{deviation, 1 / variance, deviation / 10}.fit(X, y).predict(X)) < 1e-4);
  CHECK(SvmRegressor{}.fit(X, Vector(Vector::Constant(60, 3))).predict(X).isConstant(3));

  const auto with_outlier = [&](double size) {
    return SvmRegressor{}.fit(X, Vector(y + size * Vector::Unit(60, 0))).predict(X);
  };
  CHECK(max_relative_error(with_outlier(1e5), with_outlier(50)) < 1e-3);

  Labels class_labels = Labels::Zero(60);
  class_labels.head(15).setOnes();
  const SvmClassifier manual{.class_weights = {{0, 30.0 / 45}, {1, 2}}};
  CHECK(SvmClassifier{.balanced = true}.fit(X, class_labels).decision_values(X) ==
        manual.fit(X, class_labels).decision_values(X));
}

TEST_CASE("Offsets and far clusters cost an SVM no precision", "[svm][hard]") {
  const Matrix x = add_offset(column({0, 1, 3, 4}), 5e6);
  const SvmClassifierModel model =
      SvmClassifier{.cost = 10, .kernel = SvmKernel::linear}.fit(x, labels({0, 0, 1, 1}));
  CHECK(max_relative_error(model.decision_values(x), vec({-2, -1, 1, 2})) < 1e-7);
  CHECK(max_relative_error(model.slopes()(0, 0), 1) < 1e-7);
  CHECK(max_relative_error(model.intercept(), -5'000'002) < 1e-7);

  const auto [X, y] = make_class_sample({.row_count = 60, .class_count = 2});
  const auto separation = [&](double distance) {
    Matrix moved = (X * 64).array().round() / 64;
    moved.topRows(30).array() += distance;
    return SvmClassifier{.gamma = 0.25, .tolerance = 1e-10}.fit(moved, y).decision_values(moved);
  };
  CHECK(max_relative_error(separation(1e7), separation(50)) < 1e-8);
}

TEST_CASE("The linear SVM converges for columns on different scales", "[svm]") {
  auto [X, y] = make_class_sample({.row_count = 400, .class_count = 2});
  X = join_columns({X * vec({1e-3, 1, 1e3, 1e5}).asDiagonal(), X.col(2) * 1e3});
  const SvmClassifierModel model = SvmClassifier{.kernel = SvmKernel::linear}.fit(X, y);
  const Vector margins = model.decision_values(X).col(0).cwiseProduct(
      (y.array() > 0).cast<double>().matrix() * 2 - Vector::Ones(400));
  const double primal = model.slopes().squaredNorm() / 2 + (1 - margins.array()).max(0).sum();
  CHECK(max_relative_error(
            model.dual_coefficients().cwiseAbs().sum() - model.slopes().squaredNorm() / 2, primal) <
        1e-5);
}

TEST_CASE("Wide data on different scales is separated too", "[svm]") {
  auto [X, y] = make_class_sample({.row_count = 40, .column_count = 41, .class_count = 2});
  X.col(0) *= 3000;
  const Matrix values =
      SvmClassifier{.cost = 100, .kernel = SvmKernel::linear}.fit(X, y).decision_values(X);
  CHECK(max_relative_error(values.cwiseAbs().minCoeff(), 1) < 1e-6);
}

TEST_CASE("The linear kernel gives the same through the dual", "[svm][simulation]") {
  const auto [X, y] = make_class_sample({.row_count = 1001, .column_count = 3, .class_count = 2});
  const Matrix padded = join_columns({X, Matrix::Zero(1001, 998)});
  const SvmClassifier svm{.cost = 0.05, .kernel = SvmKernel::linear, .tolerance = 1e-8};
  CHECK(max_relative_error(svm.fit(padded, y).decision_values(padded),
                           svm.fit(X, y).decision_values(X)) < 1e-6);
}

TEST_CASE("An SVM reports non-convergence and invalid options", "[svm]") {
  const auto data = make_class_sample({.row_count = 200, .class_count = 2});
  for (const SvmKernel kind : {SvmKernel::rbf, SvmKernel::linear}) {
    CHECK_ERROR(FitError, "no convergence within 3 iterations",
                SvmClassifier{.kernel = kind, .max_iterations = 3}.fit(data.X, data.y));
  }
  CHECK_ERROR(InvalidInput, "cost must be finite and above 0",
              SvmClassifier{.cost = 0}.fit(data.X, data.y));
  CHECK_ERROR(InvalidInput, "gamma must be", SvmClassifier{.gamma = -1}.fit(data.X, data.y));
  CHECK_ERROR(InvalidInput, "class weight",
              SvmClassifier{.class_weights = {{2, 0}}}.fit(data.X, data.y));
  CHECK_ERROR(InvalidInput, "epsilon must be",
              SvmRegressor{.epsilon = -1}.fit(data.X, Vector(data.X.col(0))));
}

TEST_CASE("The SVM on spam is that of e1071", "[svm][data]") {
  const TrainAndTest data = read_spam_split();
  const double gamma = 3064.0 / 3065 / 57;  // R standardises with the divisor n - 1.
  for (const auto& [cost, errors, vectors] : {std::tuple(1.0, 108, 924), {10, 103, 764}}) {
    const auto model =
        pipeline(Standardize{}, SvmClassifier{cost, gamma}).fit(data.train.X, data.train.y);
    CHECK(count_mismatches(data.test.y, model.predict(data.test.X)) == errors);
    // Repeated rows can share their coefficients in any way, so the count is not unique.
    CHECK(std::abs(std::ssize(model.last().support()) - vectors) <= 5);
  }
}

}  // namespace svm_test
