// conformance_test.cpp checks RowPredictor on every estimator. These are the other cases.
#include <array>

#include "io/saved_models.hpp"
#include "support/row_prediction.hpp"

namespace row_predictor_test {

/// A user's transformer that opts in to the allocation-free path.
struct Total {
  struct Model {
    Index column_count;
    [[nodiscard]] static Matrix transform(const Matrix& X) { return X.rowwise().sum(); }
  };

  [[nodiscard]] static Model fit(const Matrix& X) { return {X.cols()}; }
};

}  // namespace row_predictor_test

template <>
class statlearn::RowEvaluator<row_predictor_test::Total::Model> {
 public:
  explicit RowEvaluator(const row_predictor_test::Total::Model& model)
      : column_count_(model.column_count) {}

  [[nodiscard]] Index get_input_count() const { return column_count_; }
  [[nodiscard]] static Index get_output_count() { return 1; }

  [[nodiscard]] RowSpan transform(RowSpan row) {
    total_ = 0;
    for (const double value : row) total_ += value;
    return {&total_, 1};
  }

 private:
  Index column_count_;
  double total_ = 0;
};

namespace row_predictor_test {

static_assert(std::constructible_from<RowPredictor<LinearModel>, const LinearModel&>);
static_assert(!std::constructible_from<RowPredictor<LinearModel>, LinearModel>);
static_assert(!std::constructible_from<RowPredictor<LinearModel>, SubsetModel>);

TEST_CASE("The call counts see operator new, Eigen and the library's threads", "[row]") {
  const auto count_allocations = [](detail::FunctionRef<void()> call) {
    const long before = get_call_counts().allocations;
    call();
    return get_call_counts().allocations - before;
  };
  if (can_count_allocations()) {
    std::vector<double> list;
    Vector vector;
    CHECK(count_allocations([&] { list.resize(3); }) == 1);
    CHECK(count_allocations([&] { vector.resize(3); }) == 1);
  } else {
    WARN("allocations cannot be counted with this C library");
  }
  const long before = get_call_counts().openmp_calls;
  detail::parallel_for(2, [](Index /*task*/) {});
  CHECK((get_call_counts().openmp_calls > before) == has_threads);
}

TEST_CASE("RowPredictor equals batch prediction for the model of every frozen file", "[row]") {
  for (const save_test::SavedModel& model : save_test::get_standard_models()) {
    CAPTURE(model.name);
    // WithCoding and WithTable are a user's models, which build a table from the rows.
    if (model.name != "coding" && !model.name.starts_with("table_"))
      model.check_rows(RowPath::allocation_free);
  }
}

TEST_CASE("RowPredictor takes any kind of row, and checks the lengths", "[row]") {
  const Matrix X{{0, 0}, {1, 0}, {0, 1}};
  const LinearModel model = LeastSquares{}.fit(X, vec({1, 3, 4}));  // 1 + 2 x0 + 3 x1
  RowPredictor predictor(model);
  const std::array<float, 2> floats{0.5F, 2};
  const std::vector<double> doubles{0.5, 2};
  const Matrix table{{9, 9}, {0.5, 2}};
  const long before = get_call_counts().allocations;
  const std::array predictions{predictor.predict(std::span<const float>(floats)),
                               predictor.predict(floats), predictor.predict(doubles),
                               predictor.predict(table.row(1))};
  const long after = get_call_counts().allocations;
  CHECK(after == before);
  for (const double prediction : predictions) CHECK(max_relative_error(prediction, 8) < 1e-14);
  CHECK_ERROR(InvalidInput,
              "RowPredictor::predict: row has 3 values but the model was fitted on 2 columns",
              predictor.predict(std::vector<double>(3)));
  CHECK_ERROR(InvalidInput, "X must be finite, got NaN at row 0, column 1",
              predictor.predict(std::vector{1.0, not_a_number}));

  const LogisticModel classifier = Logistic{1}.fit(X, labels({4, 7, 7}));
  std::array<double, 3> output{};
  CHECK_ERROR(InvalidInput, "compute_probabilities: output must have length 2, got 3",
              RowPredictor(classifier).compute_probabilities(doubles, output));
}

TEST_CASE("RowPredictor serves a user's model, alone or in a wrapper", "[row]") {
  const auto [X, y] = make_linear_sample({});
  check_row_prediction(UserLine{}.fit(X, y), X, RowPath::fallback);
  check_row_prediction(pipeline(Pca{2}, UserLine{}).fit(X, y), X, RowPath::fallback);
  check_row_prediction(pipeline(Total{}, Ridge{}).fit(X, y), X);

  // It must not inherit the evaluator of its base.
  struct Negated : LinearModel {
    // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method)
    [[nodiscard]] Vector predict(const Matrix& rows) const { return -LinearModel::predict(rows); }
  };
  check_row_prediction(Negated{Ridge{}.fit(X, y)}, X, RowPath::fallback);
}

TEST_CASE("A neighbour search does not allocate where every point ties", "[row]") {
  // The corners of a cube are equally far from its centre, and more than the scan's lists hold.
  Matrix X(1024, 10);
  for (Index i = 0; i < X.size(); ++i) X(i) = 1 + static_cast<double>((i % 1024 >> i / 1024) & 1);
  const Vector y = Random(1).normal(1024, 1);
  Matrix queries = add_offset(Random(2).normal(4, 10), 1.5);
  queries.row(1).setConstant(1.5);
  for (const Search search : {Search::brute_force, Search::kd_tree}) {
    for (const Distance distance : {Distance::euclidean, Distance::manhattan, Distance::cosine}) {
      CAPTURE(search, distance);
      const KnnRegressor knn{
          .k = 40, .distance = distance, .search = search, .average = Average::median};
      check_row_prediction(knn.fit(X, y), queries);
    }
  }
}

TEST_CASE("RowPredictor equals batch prediction on the paths that options and sizes select",
          "[row]") {
  const auto [X, y] = make_linear_sample({.row_count = 600, .column_count = 2});
  const Matrix queries = X.topRows(5) * 1.1;
  check_row_prediction(Loess{.span = 0.03}.fit(X, y), queries);  // It searches a tree.
  check_row_prediction(Loess{}.fit(X, y), queries);
  check_row_prediction(KernelSmoother{.bandwidth = 0.01, .kernel = Kernel::tricube}.fit(X, y),
                       queries);

  const auto [rows, classes] = make_class_sample({.row_count = 200, .column_count = 2});
  const auto product = [](const KernelRow& a, const KernelRow& b) { return a.dot(b); };
  const Labels two_classes = classes.cwiseMin(2);
  check_row_prediction(SvmClassifier{.kernel = product}.fit(rows, two_classes), queries);
  check_row_prediction(SvmClassifier{.gamma = 1e6}.fit(rows, classes), rows.topRows(5));
  check_row_prediction(calibrated(SvmClassifier{}).fit(rows, two_classes), queries);
  check_row_prediction(calibrated(Lda{}).fit(rows, classes), queries);

  const Matrix wide = Random(3).normal(10, 300);
  check_row_prediction(Ridge{}.fit(wide, Vector(y.head(10))), wide);
}

TEST_CASE("A layer large enough for a parallel product starts no threads for one row", "[row]") {
  constexpr Index units = 2048;
  const detail::Rescaling identity{{1, Vector::Zero(units), Vector::Zero(units)},
                                   Vector::Ones(units)};
  std::vector<Matrix> weights;
  weights.emplace_back(Matrix::Zero(units, units + 1));
  weights.emplace_back(Matrix::Ones(1, units + 1));
  const MlpRegressorModel model(identity, weights, Activation::relu, {}, 0, 1, {});
  check_row_prediction(model, Matrix::Ones(1, units));
}

}  // namespace row_predictor_test
