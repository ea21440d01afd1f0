#include "support/support.hpp"

namespace stream_moments_test {

/// Chunks of these sizes in turn. Every other one goes to a second object, which is merged in.
template <class Y>
Moments accumulate_chunks(const Matrix& X, const Y& y, const std::vector<Index>& sizes) {
  std::array<Moments, 2> halves;
  for (Index first = 0, chunk = 0; first < X.rows(); ++chunk) {
    const Index count = std::min(sizes[chunk % sizes.size()], X.rows() - first);
    halves[chunk % 2].add(Matrix(X.middleRows(first, count)), Y(y.segment(first, count)));
    first += count;
  }
  halves[0].merge(halves[1]);
  return halves[0];
}

template <class E, class Y>
double measure_streaming_error(const E& estimator, const Moments& moments, const Matrix& X,
                               const Y& y) {
  return max_relative_error(compute_output(estimator.fit(moments), X),
                            compute_output(estimator.fit(X, y), X));
}

TEST_CASE("Fits from moments equal fits from rows, under large and drifting offsets", "[stream]") {
  auto [X, y] = make_linear_sample({.row_count = 3000});
  if (GENERATE(false, true)) {
    X.col(0) = add_offset(X.col(0), 1.7e9);
    X.col(1) += Vector::LinSpaced(3000, 0, 1e6);
    X = join_columns({X, X.col(2) + X.col(3), Vector::Constant(3000, 0.1)});
  }
  const Moments moments = accumulate_chunks(
      X, y, GENERATE(std::vector<Index>{1, 0, 700, 3, 90}, std::vector<Index>{20}));
  CHECK((moments.rows() == 3000 && moments.columns() == X.cols()));
  const LinearModel model = LeastSquares{}.fit(moments);
  const LinearModel expected = LeastSquares{}.fit(X, y);
  CHECK(max_relative_error(get_coefficients(model), get_coefficients(expected)) < 1e-10);
  CHECK(
      (max_relative_error(model.rss(), expected.rss()) < 1e-10 && model.rank() == expected.rank()));
  CHECK(measure_streaming_error(LeastSquares{}, moments, X, y) < 1e-10);
  CHECK(measure_streaming_error(Ridge{300}, moments, X, y) < 1e-10);
  CHECK(measure_streaming_error(Lasso{0.1}, moments, X, y) < 1e-10);
  CHECK(measure_streaming_error(pipeline(Standardize{}, ElasticNet{0.1}), moments, X, y) < 1e-10);
  CHECK(max_relative_error(Pca{3}.fit(moments).transform(X).rightCols(2),
                           Pca{3}.fit(X).transform(X).rightCols(2)) < 1e-9);
  CHECK(max_entrywise_error(Pca{3}.fit(moments).variances(), Pca{3}.fit(X).variances()) < 1e-10);

  const Summary actual = summary(LeastSquares{}, moments);
  const Summary direct = summary(LeastSquares{}, X, y);
  CHECK((actual.status == direct.status && actual.leverages.size() == 0));
  CHECK(max_relative_error(actual.statistics, direct.statistics) < 1e-9);
  CHECK(max_entrywise_error(
            vec({actual.aic, actual.f_statistic, actual.r_squared, actual.standard_errors[0]}),
            vec({direct.aic, direct.f_statistic, direct.r_squared, direct.standard_errors[0]})) <
        1e-10);
}

TEST_CASE("Moments keep the accuracy of ill-conditioned columns", "[stream]") {
  Matrix X(2000, 6);
  for (Index i = 0; i < 2000; ++i) {
    for (Index j = 0; j < 6; ++j) X(i, j) = std::pow(18 + i * 37 % 63, j + 1);
  }
  const Vector y = X * vec({1e7, -1e6, 1e4, -1e2, 1, -1. / 256});
  const Moments moments = accumulate_chunks(X, y, {150});
  CHECK(max_entrywise_error(LeastSquares{}.fit(moments).slopes(),
                            vec({1e7, -1e6, 1e4, -1e2, 1, -1. / 256})) < 1e-9);
  CHECK(measure_streaming_error(LeastSquares{false}, moments, X, y) < 1e-13);

  const auto wide = make_linear_sample({.row_count = 6, .column_count = 9});
  CHECK(max_relative_error(
            get_coefficients(LeastSquares{}.fit(accumulate_chunks(wide.X, wide.y, {2}))),
            get_coefficients(LeastSquares{}.fit(wide.X, wide.y))) < 1e-12);
}

TEST_CASE("Moments of many columns take many chunks", "[stream]") {
  const Matrix X = Random(1).normal(2000, 40);
  const Vector y = X.col(0) + Random(2).normal(2000, 1);
  CHECK(measure_streaming_error(LeastSquares{}, accumulate_chunks(X, y, {100}), X, y) < 1e-12);
  CHECK(measure_streaming_error(LeastSquares{},
                                accumulate_chunks(Matrix(X.topRows(60)), Vector(y.head(60)), {1}),
                                Matrix(X.topRows(60)), Vector(y.head(60))) < 1e-12);
}

TEST_CASE("Values are too small for moments only if all of them are", "[stream]") {
  auto [X, y] = make_linear_sample({.row_count = 120});
  for (Index i = 0; i < 120; ++i) X(i, 1) = std::exp(-4.0 * static_cast<double>(i));
  CHECK(measure_streaming_error(LeastSquares{}, accumulate_chunks(X, y, {40}), X, y) < 1e-12);
  CHECK_ERROR(InvalidInput, "column 0 are too small",
              LeastSquares{}.fit(accumulate_chunks(Matrix(X * 1e-200), y, {40})));
}

TEST_CASE("Class moments give the Gaussian classifiers", "[stream]") {
  auto [X, y] = make_class_sample({.row_count = 900});
  X.col(1) = add_offset(X.col(1), 1.7e9);
  y.head(300).setConstant(2);  // So that the first chunks lack some classes.
  const Moments moments = accumulate_chunks(X, y, {250, 7});
  CHECK(measure_streaming_error(Lda{}, moments, X, y) < 1e-10);
  CHECK(measure_streaming_error(Qda{}, moments, X, y) < 1e-10);
  CHECK(measure_streaming_error(Qda{0.2, vec({0.5, 0.3, 0.2})}, moments, X, y) < 1e-10);
  CHECK(measure_streaming_error(NaiveBayes{}, moments, X, y) < 1e-10);
  CHECK(max_relative_error(Lda{}.fit(moments).transform(X), Lda{}.fit(X, y).transform(X)) < 1e-10);
  CHECK(max_relative_error(Pca{}.fit(moments).transform(X), Pca{}.fit(X).transform(X)) < 1e-10);
  CHECK_ERROR(InvalidInput, "with a floating response", Lasso{}.fit(moments));
  CHECK_ERROR(FitError, "singular",
              Qda{}.fit(accumulate_chunks(Matrix(X.bottomRows(9)), Labels(y.tail(9)), {4})));
}

TEST_CASE("Moments take weights, and a bad chunk changes nothing", "[stream]") {
  auto [X, y] = make_linear_sample({.row_count = 200});
  const Vector weights = (Random(2).uniform(200, 1) * 3).array().floor() * 0.7;
  Moments moments;
  CHECK_ERROR(InvalidInput, "no rows", Ridge{}.fit(moments));
  moments.add(X, y, weights);
  moments.add(X, y, Vector(Vector::Zero(200)));
  Matrix broken = X;
  broken(150, 2) = not_a_number;
  CHECK_ERROR(InvalidInput, "NaN at row 150, column 2", moments.add(broken, y));
  CHECK_ERROR(InvalidInput, "have 3 columns but the earlier ones had 4",
              moments.add(Matrix(X.leftCols(3)), y));
  CHECK_ERROR(InvalidInput, "have no response but the earlier ones had a real response",
              moments.add(X));
  CHECK_ERROR(InvalidInput, "need the rows",
              summary(LeastSquares{}, moments, {.covariance = Covariance::hc1}));
  CHECK(max_relative_error(get_coefficients(Ridge{5}.fit(moments)),
                           get_coefficients(Ridge{5}.fit(X, y, weights))) < 1e-12);
  moments.merge(moments);
  CHECK(max_relative_error(get_coefficients(Ridge{10}.fit(moments)),
                           get_coefficients(Ridge{5}.fit(X, y, weights))) < 1e-12);
}

TEST_CASE("Moments by fold give cross-validation over a path", "[stream]") {
  auto [X, y] = make_linear_sample({.row_count = 500});
  X.col(0) = add_offset(X.col(0), 1.7e9);
  const FixedFolds folds{assign_folds(500, 5)};
  FoldedMoments moments(5);
  for (const Index first : {0, 250})
    moments.add(Matrix(X.middleRows(first, 250)), Vector(y.segment(first, 250)),
                FixedFolds{folds.fold_of_row.segment(first, 250)});
  const auto steps = pipeline(Standardize{}, ElasticNet{});
  const auto path = penalty_grid(steps, moments.total(), {.count = 8});
  CHECK(max_relative_error(path[0].rest.lambda, penalty_grid(steps, X, y)[0].rest.lambda) < 1e-10);
  const Tuning actual = tune(path, moments);
  const Tuning expected = tune(path, X, y, folds);
  CHECK((max_relative_error(actual.errors, expected.errors) < 1e-10 &&
         max_relative_error(actual.standard_errors, expected.standard_errors) < 1e-9));
  CHECK(max_relative_error(cross_validate(Ridge{3}, moments).fold_errors,
                           cross_validate(Ridge{3}, X, y, folds).fold_errors) < 1e-10);

  CHECK(max_entrywise_error(summary(LeastSquares{}, moments.total()).standard_errors,
                            summary(LeastSquares{}, X, y).standard_errors) < 1e-10);

  FoldedMoments whole(5, 7);
  FoldedMoments pieces(5, 7);
  whole.add(X, y);
  pieces.add(Matrix(X.topRows(3)), Vector(y.head(3)));
  CHECK_ERROR(InvalidInput, "only 3 of the 5 folds have rows", cross_validate(Ridge{3}, pieces));
  pieces.add(Matrix(X.bottomRows(497)), Vector(y.tail(497)));
  CHECK(max_relative_error(cross_validate(Ridge{3}, pieces).fold_errors,
                           cross_validate(Ridge{3}, whole).fold_errors) < 1e-10);
}

TEST_CASE("Streamed fits equal those in memory on the published data", "[stream][data]") {
  const Table wage = read_dataset("wage");
  Matrix powers(wage.rows(), 5);
  for (Index j = 0; j < 5; ++j)
    powers.col(j) = wage.vector("age").array().pow(static_cast<double>(j + 1));
  const Table prostate = read_dataset("prostate");
  for (const auto& [X, y] : {Sample<Vector>{powers, wage.vector("wage")},
                             Sample<Vector>{prostate.matrix(prostate.names_except({"lpsa"})),
                                            prostate.vector("lpsa")}}) {
    const Moments moments = accumulate_chunks(X, y, {40});
    CHECK(max_entrywise_error(get_coefficients(LeastSquares{}.fit(moments)),
                              get_coefficients(LeastSquares{}.fit(X, y))) < 1e-10);
    CHECK(max_entrywise_error(summary(LeastSquares{}, moments).standard_errors,
                              summary(LeastSquares{}, X, y).standard_errors) < 1e-10);
    CHECK(measure_streaming_error(Ridge{10}, moments, X, y) < 1e-10);
  }
  const auto [X, y] = read_spam_split().train;
  CHECK(measure_streaming_error(Lda{}, accumulate_chunks(X, y, {500}), X, y) < 1e-10);
  CHECK(measure_streaming_error(NaiveBayes{}, accumulate_chunks(X, y, {500}), X, y) < 1e-10);
}

}  // namespace stream_moments_test
