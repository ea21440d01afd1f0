#include "support/support.hpp"

namespace mlp_test {

/// A network's outputs by the formula, with a column for each observation.
Matrix compute_reference_outputs(const std::vector<Matrix>& weights, Activation activation,
                                 bool softmax, Matrix units) {
  for (const Matrix& layer : weights) {
    Matrix sums = layer.leftCols(layer.cols() - 1).lazyProduct(units);
    units = sums.colwise() + layer.col(layer.cols() - 1);
    for (Index i = 0; &layer != &weights.back() && i < units.size(); ++i) {
      units(i) = activation == Activation::relu ? std::max(units(i), 0.0) : std::tanh(units(i));
    }
  }
  for (Index i = 0; softmax && i < units.cols(); ++i)
    units.col(i) = units.col(i).array().exp() / units.col(i).array().exp().sum();
  return units;
}

TEST_CASE("The gradients of a network equal finite differences", "[mlp]") {
  const Activation activation = GENERATE(Activation::relu, Activation::tanh);
  const Index outputs = GENERATE(1, 3);
  const double dropout = GENERATE(0.0, 0.3);
  const Index n = 150;  // Enough to be cut into parts.
  Random random(1);
  detail::Network network = detail::initialize_network(MlpClassifier{{33, 21}, activation}, 4,
                                                       outputs, outputs > 1, random);
  Matrix inputs = random.normal(5, n);
  inputs.row(4).setOnes();
  const Vector targets = (random.uniform(n, 1) * 3).array().floor();
  const detail::TrainingSet examples{detail::to_padded_matrix(inputs), targets,
                                     random.uniform(n, 1)};
  const std::vector<Index> rows = detail::make_sequence(0, n);
  detail::BatchLoss<> loss(network, examples, n);

  const Matrix plain =
      compute_reference_outputs(network.copy_weights(), activation, outputs > 1, inputs.topRows(4));
  double expected = 0;
  for (Index i = 0; i < n; ++i) {
    expected +=
        examples.weights[i] * (outputs > 1 ? -std::log(plain(static_cast<Index>(targets[i]), i))
                                           : detail::square(plain(0, i) - targets[i]));
  }
  CHECK(max_relative_error(loss.evaluate(rows), expected) < 1e-13);

  loss.evaluate(rows, 0.5, dropout, 7);
  double max_error = 0;
  for (Index l = 0; l < 3; ++l) {
    const detail::PaddedMatrix& layer = network.weights[l];
    const Vector gradient = loss.gradient(l, 0, layer.cols);
    for (Index attempt = 0; attempt < 8; ++attempt) {
      const Index index = random.below(layer.rows) +
                          layer.stride * (attempt < 2 ? layer.cols - 1 : random.below(layer.cols));
      const auto evaluate_loss = [&](double step) {
        const double before = std::exchange(layer.data[index], layer.data[index] + step);
        const double value = loss.evaluate(rows, 0, dropout, 7);
        layer.data[index] = before;
        return 0.5 * value;
      };
      max_error = std::max(max_error, std::abs((evaluate_loss(1e-6) - evaluate_loss(-1e-6)) / 2e-6 -
                                               gradient[index]));
    }
  }
  CHECK(max_error < 1e-6);
}

TEST_CASE("Adam's steps follow the formula", "[mlp]") {
  const auto [X, y] = make_linear_sample({.row_count = 30, .column_count = 2});
  const Matrix Z = join_columns({Standardize{}.fit(X).transform(X), Vector::Ones(30)});
  const Vector t = Standardize{}.fit(y).transform(y);
  MlpRegressor mlp{
      .hidden = {}, .epochs = 1, .batch_size = 30, .learning_rate = 1e-300, .weight_decay = 2};
  Eigen::ArrayXd w = mlp.fit(X, y).weights()[0].transpose();
  Eigen::ArrayXd mean = 0 * w;
  Eigen::ArrayXd square = 0 * w;
  for (int step = 1; step <= 20; ++step) {
    const Eigen::ArrayXd gradient = 2 * Z.transpose() * (Z * w.matrix() - t) / 30;
    mean = 0.9 * mean + 0.1 * gradient;
    square = 0.999 * square + 0.001 * gradient.square();
    w.head(2) *= 1 - 0.05 * 2;
    w -= 0.05 * mean / (1 - std::pow(0.9, step)) /
         ((square / (1 - std::pow(0.999, step))).sqrt() + 1e-8);
  }
  mlp.epochs = 20;
  mlp.learning_rate = 0.05;
  // The bias starts at its optimum, where Adam magnifies rounding. The slopes do not depend on it.
  CHECK(max_relative_error(mlp.fit(X, y).weights()[0].transpose().topRows(2), w.head(2).matrix()) <
        1e-12);
}

TEST_CASE("A network predicts by its weights, and dropout keeps the mean", "[mlp]") {
  const auto [X, y] = make_class_sample({.row_count = 200});
  const MlpClassifierModel model =
      MlpClassifier{.hidden = {9, 5}, .activation = Activation::tanh, .epochs = 3, .dropout = 0.2}
          .fit(X, y);
  const Matrix inputs = Standardize{}.fit(X).transform(X).transpose();
  CHECK(max_relative_error(
            model.probabilities(X).transpose(),
            compute_reference_outputs(model.weights(), Activation::tanh, true, inputs)) < 1e-13);

  // Each of 100 units gives 1, so the output is binomial, scaled to a mean of 100.
  const detail::Network ones{
      {detail::to_padded_matrix(Matrix::Ones(100, 1)),
       detail::to_padded_matrix(join_columns({Matrix::Ones(1, 100), Matrix::Zero(1, 1)}))}};
  detail::Propagation<> pass(ones, 2000, true);
  const detail::RunningMoments actual = detail::compute_running_moments(
      detail::to_matrix(pass.forward(detail::to_padded_matrix(Matrix::Ones(1, 2000)), 0.2)));
  CHECK((max_relative_error(actual.mean(), 100) < 0.004 &&
         max_relative_error(actual.scatter / 2000, 25) < 0.1));
}

TEST_CASE("The default network learns from raw columns, and from very few rows", "[mlp]") {
  Random random(1);
  const Matrix u = random.uniform(500, 2);
  const Vector truth = 1e7 + 1e3 * ((6 * u.col(0)).array().sin() + u.col(1).array().square());
  const Matrix X = join_columns(
      {add_offset(1e6 * u.col(0), 1.7e9), 1e-6 * u.col(1), Vector::Constant(500, 0.1)});
  CHECK(mean_squared_error(
            truth, MlpRegressor{}.fit(X, Vector(truth + 100 * random.normal(500, 1))).predict(X)) <
        70 * 70);
  const Matrix square{{0, 0}, {0, 1}, {1, 0}, {1, 1}};
  CHECK(MlpClassifier{}.fit(square, labels({0, 1, 1, 0})).predict(square) == labels({0, 1, 1, 0}));
  CHECK(MlpRegressor{.epochs = 1}.fit(square, vec({3, 3, 3, 3})).predict(square).isConstant(3));
}

TEST_CASE("A network stops early, and keeps its best epoch", "[mlp]") {
  const auto [X, y] = make_linear_sample({.row_count = 120, .column_count = 10});
  MlpRegressor mlp{.patience = 5, .validation_fraction = 0.3};
  const MlpRegressorModel model = mlp.fit(X, Vector(10 * y));
  const LossCurves& history = model.history();
  REQUIRE((history.validation.size() == history.kept + 5 &&
           history.training.size() == history.kept + 5));
  CHECK(history.validation[history.kept - 1] == history.validation.minCoeff());
  CHECK((history.validation.minCoeff() > 50 &&
         history.validation.minCoeff() < 250));  // The noise is 100.
  mlp.epochs = history.kept;
  CHECK(mlp.fit(X, Vector(10 * y)).predict(X) == model.predict(X));
  CHECK(plot_history(history).svg().find(detail::join({"best at ", history.kept})) !=
        std::string::npos);
  mlp.patience = std::nullopt;
  CHECK(mlp.fit(X, y).history().validation.size() == 0);
}

TEST_CASE("An outlier among the held-out rows does not stop the training", "[mlp]") {
  const Matrix X = Random(1).normal(300, 2);
  const Vector y = X.rowwise().sum();
  Matrix contaminated = X;
  contaminated(1, 0) = 100;
  const MlpRegressorModel model = MlpRegressor{.epochs = 60}.fit(contaminated, y);
  CHECK(mean_squared_error(y, model.predict(X)) < 0.05);
}

TEST_CASE("A network's fit follows the row weights", "[mlp]") {
  const Matrix x = Matrix::Zero(80, 1);
  const Labels y = Labels::LinSpaced(80, 0, 1);
  const Vector weights = 1 + 8 * y.cast<double>().array();
  const MlpClassifier mlp{.hidden = {}, .epochs = 400, .batch_size = 80, .learning_rate = 0.05};
  CHECK(max_relative_error(mlp.fit(x, y, weights).probabilities(x)(0, 1),
                           weights.dot(y.cast<double>()) / weights.sum()) < 1e-6);
}

TEST_CASE("A network reports progress, can be cancelled, and does not hide divergence", "[mlp]") {
  const auto data = make_linear_sample({.row_count = 400, .column_count = 40});
  Index done = 0;
  const Run run{.on_progress = [&](Progress progress) {
    return (done = progress.done) < 3 && progress.total == 200;
  }};
  CHECK_THROWS_AS(MlpRegressor{.run = run}.fit(data.X, data.y), Cancelled);
  CHECK(done == 3);
  for (const double rate : {1e3, 1e200}) {
    CHECK_ERROR(
        FitError, "diverged",
        MlpRegressor{.hidden = {9, 9}, .epochs = 3, .learning_rate = rate, .weight_decay = 0}.fit(
            data.X, data.y));
  }
  CHECK_ERROR(InvalidInput, "each hidden layer must be >= 1",
              MlpRegressor{{4, 0}}.fit(data.X, data.y));
  CHECK_ERROR(InvalidInput, "at most 1e+08 weights",
              MlpRegressor{{100'000, 100'000}}.fit(data.X, data.y));
  CHECK_ERROR(InvalidInput, "dropout must be", MlpRegressor{.dropout = 1}.fit(data.X, data.y));
  CHECK(is_thread_count_invariant([&](const Run& threads) {
    return Matrix(MlpRegressor{.epochs = 2, .batch_size = 300, .dropout = 0.1, .run = threads}
                      .fit(data.X, data.y)
                      .predict(data.X));
  }));
}

TEST_CASE("The default network on spam and on the zip digits", "[mlp][data][once]") {
  CHECK(read_spam_split().count_test_errors(MlpClassifier{}) < 0.065 * 1536);
  CHECK(read_zip_split().count_test_errors(MlpClassifier{}) < 0.07 * 2007);
}

}  // namespace mlp_test
