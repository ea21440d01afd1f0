#include "support/support.hpp"

namespace pca_test {

/// Orthonormal columns.
Matrix make_orthonormal(Index rows, Index columns, Seed seed, bool centred) {
  Matrix Q = Random(seed).normal(rows, columns);
  for (Index j = 0; j < columns; ++j) {
    for (int pass = 0; pass < 2; ++pass) {
      if (centred) Q.col(j).array() -= Q.col(j).mean();
      for (Index k = 0; k < j; ++k) Q.col(j) -= Q.col(k).dot(Q.col(j)) * Q.col(k);
    }
    Q.col(j).normalize();
  }
  return Q;
}

TEST_CASE("Principal components are those that the data was made from", "[pca]") {
  const auto [n, p] = GENERATE(std::pair(300, 7), std::pair(9, 40));
  const Vector sizes = vec({5, 2, 1e-4, 1e-9});
  const Matrix U = make_orthonormal(n, 4, 1, true);
  Matrix V = make_orthonormal(p, 4, 2, false);
  for (Index k = 0; k < 4; ++k) V.col(k) *= V.col(k).maxCoeff() > -V.col(k).minCoeff() ? 1 : -1;
  const Matrix X = detail::product(U * sizes.asDiagonal(), V.transpose());
  const PcaModel model = Pca{}.fit(X);
  // And there are no more.
  CHECK(max_entrywise_error(model.variances(), sizes.cwiseAbs2() / (n - 1)) < 1e-5);
  CHECK((max_relative_error(model.axes().leftCols(2), V.leftCols(2)) < 1e-13 &&
         max_relative_error(model.axes(), V) < 1e-5));
  CHECK(max_relative_error(model.explained(), sizes.cwiseAbs2() / sizes.squaredNorm()) < 1e-13);
  CHECK(max_relative_error(model.transform(X).leftCols(2),
                           U.leftCols(2) * sizes.head(2).asDiagonal()) < 1e-13);

  const PcaModel first = Pca{1}.fit(add_offset(X, 3));
  CHECK(max_relative_error(first.inverse_transform(first.transform(add_offset(X, 3))),
                           add_offset(5 * detail::product(U.col(0), V.col(0).transpose()), 3)) <
        1e-14);
  CHECK(Pca{6}.fit(X).transform(X).rightCols(2).isZero(0));
  CHECK_ERROR(InvalidInput, "components must be from 1 to", Pca{10}.fit(X));
  CHECK(plot_scree(model).svg().find("so far") != std::string::npos);
}

TEST_CASE("An offset does not disturb principal components", "[pca][hard]") {
  const Matrix X = add_offset(Matrix{{2, 2}, {-2, -2}, {1, -1}, {-1, 1}}.replicate(10, 1), 1e9);
  const PcaModel model = Pca{}.fit(X);
  CHECK(max_entrywise_error(model.variances(), vec({160.0 / 39, 40.0 / 39})) < 1e-14);
  CHECK(max_relative_error(model.axes(), Matrix{{1, 1}, {1, -1}} / std::sqrt(2)) < 1e-14);
  CHECK(Pca{}.fit(Matrix(Matrix::Ones(1, 3))).transform(Matrix(Matrix::Zero(2, 3))).isZero(0));
}

TEST_CASE("Whole weights repeat rows in principal components", "[pca]") {
  const Matrix X = make_linear_sample({.row_count = 4, .column_count = GENERATE(3, 9)}).X;
  const PcaModel repeated = Pca{3}.fit(take_rows(X, {0, 1, 1, 1, 2, 3, 3}));
  const PcaModel weighted = Pca{3}.fit(X, Vector(Vector::Zero(4)), vec({1, 3, 1, 2}));
  CHECK(max_relative_error(weighted.transform(X), repeated.transform(X)) < 1e-12);
  CHECK(max_relative_error(weighted.variances(), repeated.variances()) < 1e-13);
}

TEST_CASE("The variances of components count weights as rows, and small ones as relative",
          "[pca]") {
  const auto variance = [](double sum) {
    return Pca{}.fit(column({-1, 1}), vec({0, 0}), vec({sum / 2, sum / 2})).variances()[0];
  };
  for (const double sum : {0.01, 1.0, 2 - 1e-8, 2.0, 2 + 1e-8})
    CHECK(max_relative_error(variance(sum), 2) < 1e-7);
  CHECK(max_relative_error(variance(5), 1.25) < 1e-14);
}

TEST_CASE("The number of components is tuned from one decomposition per fold", "[pca]") {
  const auto [X, y] = make_linear_sample({.column_count = 6});
  const auto candidates =
      grid({3, 1, 6, 2}, [](int k) { return pipeline(Standardize{}, Pca{k}, Ridge{0}); });
  CHECK(measure_tuning_error(candidates, X, y, 5) < 1e-12);
  CHECK(max_relative_error(candidates[2].fit(X, y).predict(X), Ridge{0}.fit(X, y).predict(X)) <
        1e-12);
}

TEST_CASE("Principal components of the prostate data are those of prcomp", "[pca][data]") {
  const Table table = read_dataset("prostate");
  const Matrix all = table.matrix(table.names_except({"lpsa", "train"}));
  const PcaModel model = Pca{}.fit(all);
  CHECK(max_entrywise_error(
            model.variances().cwiseSqrt(),
            vec({28.30856827622, 7.156193876192, 1.403888977443, 1.326102459698, 0.6914354656963,
                 0.4734590774244, 0.3484167364034, 0.2891357397172})) < 1e-11);
  CHECK(max_relative_error(model.axes().col(1),
                           vec({0.01676691860344, 0.02005182590809, 0.9939641797037,
                                0.0716174199528, -0.0011398986686, -0.01207157055824,
                                0.004964119333841, -0.07779000371521})) < 1e-11);

  // ESL standardises on all the rows.
  const Matrix X = Standardize{}.fit(all).transform(all);
  const Vector y = table.vector("lpsa");
  const std::vector<Index> train = find_rows(table.labels("train"), 1);
  const std::vector<Index> test = find_rows(table.labels("train"), 0);
  const auto regression =
      pipeline(Pca{7}, Ridge{0}).fit(take_rows(X, train), detail::select_entries(y, train));
  CHECK(max_relative_error(mean_squared_error(detail::select_entries(y, test),
                                              regression.predict(take_rows(X, test))),
                           0.4493599709) < 1e-9);
}

}  // namespace pca_test
