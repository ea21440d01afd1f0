#include "support/support.hpp"

namespace select_features_test {

TEST_CASE("Columns are ranked by their own R^2", "[transform]") {
  auto [X, y] = make_linear_sample({.row_count = GENERATE(50, 20'000), .column_count = 6});
  const Labels classes = make_class_sample({.row_count = X.rows()}).y;
  X.col(1) = add_offset(X.col(1), 1e6);
  X.col(4).setConstant(0.1);
  const SelectFeaturesModel real = SelectFeatures{3}.fit(X, y);
  const SelectFeaturesModel labelled = SelectFeatures{3}.fit(X, classes);
  const Matrix dummies = detail::make_indicators(detail::encode_classes(classes));
  for (const Index j : {0, 1, 2, 3, 5}) {
    CHECK(std::abs(real.r_squared()[j] - LeastSquares{}.fit(Matrix(X.col(j)), y).r_squared()) <
          1e-10);
    CHECK(std::abs(labelled.r_squared()[j] -
                   LeastSquares{}.fit(dummies, Vector(X.col(j))).r_squared()) < 1e-10);
  }
  CHECK((real.r_squared()[4] == 0 && labelled.r_squared()[4] == 0));
  CHECK((real.r_squared().array() >= real.r_squared()(real.columns()).minCoeff()).count() == 3);
  CHECK(real.transform(X) == X(detail::make_sequence(0, X.rows()), real.columns()));
  CHECK(SelectFeatures{2}
            .fit(join_columns({hard::v, 3 * hard::u, hard::u / 7, 0.1 * hard::u}), hard::y)
            .columns() == std::vector<Index>{1, 2});
  CHECK_ERROR(InvalidInput, "from 1 to the number of columns, 6, got 10",
              SelectFeatures{}.fit(X, y));
}

/// The nearest class mean.
struct Centroid {
  [[nodiscard]] static KnnClassifierModel fit(const Matrix& X, const Labels& y) {
    const GaussianModel means = NaiveBayes{}.fit(X, y);
    return KnnClassifier{1}.fit(means.means(), means.classes());
  }
};

TEST_CASE("Lymphoma: selecting inside the folds gives chance error, outside an optimistic one",
          "[data]") {
  const Table table = read_dataset("lymphoma");
  const Matrix X = table.matrix(table.names_except({"class"}));
  const Labels y = table.labels("class");
  const SelectFeatures best{66};
  const auto errors = [&](const Labels& truth) -> Vector {
    const Matrix chosen = best.fit(X, truth).transform(X);
    return vec({cross_validate(pipeline(best, KnnClassifier{1}), X, truth, LeaveOneOut{}).error,
                cross_validate(pipeline(best, Centroid{}), X, truth, LeaveOneOut{}).error,
                cross_validate(KnnClassifier{1}, chosen, truth, LeaveOneOut{}).error,
                cross_validate(Centroid{}, chosen, truth, LeaveOneOut{}).error}) *
           62;
  };
  const double r_squared = best.fit(X, y).r_squared()[3762];
  CHECK(max_relative_error(r_squared / (1 - r_squared) * 59 / 2, 125.8171088) < 1e-9);
  CHECK(max_relative_error(errors(y), vec({0, 2, 0, 0})) < 1e-12);
  CHECK(max_relative_error(errors(Labels::NullaryExpr(62, [&](Index i) { return y[25 * i % 62]; })),
                           vec({31, 42, 20, 19})) < 1e-12);
}

}  // namespace select_features_test
