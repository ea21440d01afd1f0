#include "support/support.hpp"

namespace graph_test {

double correlation(const Vector& a, const Vector& b) {
  return add_offset(a, -a.mean())
      .col(0)
      .normalized()
      .dot(add_offset(b, -b.mean()).col(0).normalized());
}

TEST_CASE("Isomap unrolls a Swiss roll, and places new rows on it", "[isomap]") {
  const Matrix u = Random(1).uniform(2300, 2);
  const Eigen::ArrayXd t = 1.5 * std::numbers::pi * (1 + 2 * u.col(0).array());
  const Matrix X = join_columns({t * t.cos(), 21 * u.col(1), t * t.sin()});
  const Vector along = (t * (1 + t * t).sqrt() + (t + (1 + t * t).sqrt()).log()) / 2;
  const IsomapModel model = Isomap{.landmarks = 50}.fit(Matrix(X.topRows(2000)));
  for (const auto& [first, count] : {std::pair(0, 2000), std::pair(2000, 300)}) {
    const Matrix Z = model.transform(Matrix(X.middleRows(first, count)));
    CHECK(std::abs(correlation(Z.col(0), along.segment(first, count))) > 0.999);
    CHECK(std::abs(correlation(Z.col(1), u.col(1).segment(first, count))) > 0.97);
  }
  CHECK(model.explained().sum() > 0.95);
}

TEST_CASE(
    "With every row a neighbour Isomap is classical scaling, and on a path it measures along it",
    "[isomap]") {
  const Matrix X = make_linear_sample({.row_count = 30, .column_count = 3}).X;
  CHECK(max_relative_error(Isomap{3, 30}.fit(X).transform(X).cwiseAbs(),
                           Pca{}.fit(X).transform(X).cwiseAbs()) < 1e-11);
  const Matrix corner{{0, 0}, {1, 0}, {3, 0}, {3, 3}, {3, 7}, {3, 7}};
  const Matrix actual = Isomap{2, 1}.fit(corner).transform(corner);
  CHECK(max_relative_error(actual, join_columns({column({-4, -3, -1, 2, 6, 6}), Vector::Zero(6)})) <
        1e-13);
  CHECK_ERROR(FitError, "has 2 connected components, the largest with 3 of the 5 distinct rows",
              Isomap{1, 1}.fit(column({0, 1, 3, 50, 51})));
  CHECK_ERROR(InvalidInput, "landmarks must be >= 3", Isomap{.landmarks = 2}.fit(X));
}

TEST_CASE("Label spreading equals the iteration that defines it", "[spreading]") {
  const auto [X, y] = make_class_sample({.row_count = 40, .column_count = 2});
  Matrix W = Matrix::Zero(40, 40);
  for (Index i = 0; i < 40; ++i) {
    const Vector distances = (X.rowwise() - X.row(i)).rowwise().norm();
    Vector sorted = distances;
    std::ranges::sort(sorted);
    for (Index j = 0; j < 40; ++j) {
      if (j != i && distances[j] <= sorted[6])
        W(i, j) = W(j, i) =
            std::max(W(i, j), std::exp(-4 * detail::square(distances[j] / sorted[6])));
    }
  }
  const Vector scales = W.rowwise().sum().cwiseSqrt().cwiseInverse();
  const Matrix S = scales.asDiagonal() * W * scales.asDiagonal();
  Matrix Y = Matrix::Zero(40, 3);
  for (Index i = 0; i < 8; ++i) Y(i, (y[i] + 3) / 5) = 1;
  Matrix F = Y;
  for (int step = 0; step < 400; ++step) F = 0.8 * detail::product(S, F) + 0.2 * Y;
  for (Index k = 0; k < 3; ++k) F.col(k) /= std::pow(Y.col(k).sum(), 0.8);
  const auto model =
      LabelSpreading{X.bottomRows(32), 6}.fit(Matrix(X.topRows(8)), Labels(y.head(8)));
  CHECK(max_relative_error(model.probabilities(X),
                           F.rowwise().sum().cwiseInverse().asDiagonal() * F) < 1e-9);
}

TEST_CASE("A class that is rare stays rare", "[spreading]") {
  const Matrix X = Random(1).normal(3000, 2);
  const Labels y = ((X.col(0) + Random(2).normal(3000, 1)).array() > 2.5).cast<int>();
  const auto model =
      LabelSpreading{X.bottomRows(2600)}.fit(Matrix(X.topRows(400)), Labels(y.head(400)));
  CHECK(max_relative_error(model.probabilities(X).col(1).mean(),
                           y.head(400).cast<double>().mean()) < 0.25);
}

TEST_CASE("Labels spread along long chains, and to unlabelled components", "[spreading]") {
  Matrix chains(4003, 2);
  for (Index i = 0; i < 4000; ++i)
    chains.row(i) << static_cast<double>(i % 2000), i < 2000 ? 0 : 30;
  chains.bottomRows(3) << 0, -500, 1, -500, 2, -500;
  const Labels actual =
      LabelSpreading{chains, 2}.fit(Matrix{{0, 0}, {1999, 30}}, labels({4, 8})).predict(chains);
  CHECK((actual.head(2000).isConstant(4) && actual.segment(2000, 2000).isConstant(8) &&
         actual.tail(3).isConstant(4)));
}

TEST_CASE("Unlabelled rows go through a pipeline's steps, and held-out labels do not leak",
          "[spreading]") {
  auto [X, y] = make_class_sample({.row_count = 150});
  X.col(0) = add_offset(X.col(0) * 1000, 5000);
  const Matrix labelled = X.topRows(30);
  const Labels known = y.head(30);
  const auto manual = pipeline(Standardize{}, Pca{2}).fit(labelled, known);
  const Matrix Z = manual.transform(X);
  const auto steps =
      grid({2, 3}, [&](int k) { return pipeline(Standardize{}, Pca{k}, LabelSpreading{X}); });
  CHECK(max_relative_error(steps[0].fit(labelled, known).probabilities(X),
                           LabelSpreading{Z}.fit(Matrix(Z.topRows(30)), known).probabilities(Z)) <
        1e-9);
  CHECK(measure_tuning_error(steps, labelled, known, 3, any_refit_count) < 1e-9);

  // The held-out rows are among the unlabelled ones, and their labels are noise.
  const Labels noise = (Random(5).uniform(150, 1).array() < 0.5).cast<int>();
  CHECK(cross_validate(LabelSpreading{X}, X, noise, KFold{5}).error > 0.35);

  CHECK_ERROR(InvalidInput, "X has 4 columns but the unlabelled rows have 2",
              LabelSpreading{Z}.fit(labelled, known));
  X(77, 1) = not_a_number;
  CHECK_ERROR(InvalidInput,
              "LabelSpreading::fit, in the unlabelled rows: X must be finite, got NaN at row 77",
              LabelSpreading{X}.fit(labelled, known));
  CHECK_ERROR(InvalidInput, "at row 77", self_training(Lda{}, X).fit(labelled, known));
}

TEST_CASE("Self-training adds the rows of which the classifier is sure", "[self_training]") {
  const auto [X, y] = make_class_sample({.row_count = 200});
  const Matrix unlabelled = X.bottomRows(176);
  const auto first = Lda{}.fit(Matrix(X.topRows(24)), Labels(y.head(24)));
  Labels is_used = (first.probabilities(X).rowwise().maxCoeff().array() >= 0.8).cast<int>();
  Labels guesses = first.predict(X);
  is_used.head(24).setOnes();
  guesses.head(24) = y.head(24);
  const auto once =
      self_training(Lda{}, unlabelled, {0.8, 1}).fit(Matrix(X.topRows(24)), Labels(y.head(24)));
  CHECK((once.added() == is_used.sum() - 24 && once.added() > 20 && once.added() < 176));
  CHECK(max_relative_error(once.probabilities(X), Lda{}.fit(X, guesses, is_used).probabilities(X)) <
        1e-12);
  CHECK(self_training(Lda{}, unlabelled, {0.8})
            .fit(Matrix(X.topRows(24)), Labels(y.head(24)))
            .added() > once.added());
}

TEST_CASE("With 100 labels, the other zip digits help", "[spreading][data][once]") {
  const TrainAndTest all = read_zip_split();
  const TrainAndTest few{{all.train.X.topRows(100), all.train.y.head(100)}, all.test};
  const Matrix unlabelled = all.train.X.bottomRows(7191);
  const Index alone =
      std::min({few.count_test_errors(LabelSpreading{}), few.count_test_errors(KnnClassifier{1}),
                few.count_test_errors(SvmClassifier{10})});
  const Index helped = few.count_test_errors(LabelSpreading{unlabelled});
  CAPTURE(alone, helped);
  CHECK(3 * helped < 2 * alone);
}

}  // namespace graph_test
