#include <atomic>

#include "support/support.hpp"

namespace protocol_test {

/// A user's wrapper, which limits the predictions of another estimator.
template <class E>
struct Clipped {
  E estimator;
  double limit;

  struct Model {
    ModelOf<E, Vector> inner;
    double limit;
    [[nodiscard]] Vector predict(const Matrix& X) const { return inner.predict(X).cwiseMin(limit); }
  };

  [[nodiscard]] Model fit(const Matrix& X, const Vector& y) const {
    return {estimator.fit(X, y), limit};
  }
};

}  // namespace protocol_test

template <class E>
struct statlearn::EstimatorTraits<protocol_test::Clipped<E>>
    : DefaultEstimatorTraits<protocol_test::Clipped<E>> {
  static void visit_children(auto& wrapper, auto visitor) { visitor(wrapper.estimator); }
};

namespace protocol_test {

/// Held-out predictions for two folds of 30 consecutive rows, by predict(X, y, weights, test X).
Vector predict_halves(
    const Sample<Vector>& sample, const Vector& weights,
    detail::FunctionRef<Vector(const Matrix&, const Vector&, const Vector&, const Matrix&)>
        predict) {
  Vector predictions(60);
  for (const Index first : {0, 30}) {
    predictions.segment(first, 30) =
        predict(sample.X.middleRows(30 - first, 30), sample.y.segment(30 - first, 30),
                weights.segment(30 - first, 30), sample.X.middleRows(first, 30));
  }
  return predictions;
}

TEST_CASE("visit_children makes the tools restrict the weights in a user's wrapper", "[protocol]") {
  const Sample<Vector> sample = make_linear_sample();
  const Vector weights = detail::make_whole_weights(60);
  const Vector expected = predict_halves(
      sample, weights,
      [](const Matrix& X, const Vector& y, const Vector& w, const Matrix& test) -> Vector {
        return Ridge{}.fit(X, y, w).predict(test).cwiseMin(1);
      });
  const Clipped<Weighted<Ridge>> wrapper{weighted(Ridge{}, weights), 1};
  const KFold halves{.folds = 2, .shuffle = false};
  CHECK(max_relative_error(cross_validate(wrapper, sample.X, sample.y, halves).predictions,
                           expected) < 1e-13);
  const auto nested = tuned(std::vector{wrapper}, KFold{3});
  CHECK(max_relative_error(cross_validate(nested, sample.X, sample.y, halves).predictions,
                           expected) < 1e-13);
  CHECK_ERROR(InvalidInput, "weights has 60 entries for 6 rows",
              cross_validate(wrapper, Matrix(hard::u), hard::y, halves));
}

/// A const member makes this and the next type copyable but not assignable.
struct ConstScaling {
  const double factor;

  struct Model {
    const double factor;
    [[nodiscard]] Matrix transform(const Matrix& X) const { return factor * X; }
  };
  [[nodiscard]] Model fit(const Matrix& /*X*/) const { return {factor}; }
};

struct ConstRidge {
  const double lambda;

  [[nodiscard]] LinearModel fit(const Matrix& X, const Vector& y) const {
    return Ridge{lambda}.fit(X, y);
  }
  [[nodiscard]] LinearModel fit(const Matrix& X, const Vector& y, const Vector& weights) const {
    return Ridge{lambda}.fit(X, y, weights);
  }
};

TEST_CASE("An estimator or a step need not be assignable", "[protocol]") {
  static_assert(!std::is_move_assignable_v<ConstScaling> && !std::is_move_assignable_v<ConstRidge>);
  const Sample<Vector> sample = make_linear_sample();
  const Vector weights = detail::make_whole_weights(60);
  const KFold halves{.folds = 2, .shuffle = false};
  // Doubling X is equivalent to dividing the penalty by 4.
  const Vector expected = predict_halves(
      sample, weights,
      [](const Matrix& X, const Vector& y, const Vector& w, const Matrix& test) -> Vector {
        return Ridge{1}.fit(X, y, w).predict(test);
      });
  const auto candidates = grid({1e9, 4.0}, [&](double lambda) {
    return pipeline(ConstScaling{2}, weighted(ConstRidge{lambda}, weights));
  });
  CHECK(max_relative_error(tune(candidates, sample.X, sample.y, halves).errors[1],
                           mean_squared_error(sample.y, expected)) < 1e-12);
  const auto nested = cross_validate(tuned(candidates, KFold{3}), sample.X, sample.y, halves);
  CHECK(max_relative_error(nested.predictions, expected) < 1e-12);
}

TEST_CASE("support() has the caller's row indices behind every wrapper", "[protocol]") {
  const Sample<Labels> sample = make_class_sample({.row_count = 40, .class_count = 2});
  const Matrix& X = sample.X;
  const Labels& y = sample.y;
  Vector weights = Vector::Ones(40);
  weights.head(10).setZero();
  const auto fit_last_rows = [&](const Matrix& features) {
    std::vector<Index> rows =
        SvmClassifier{}.fit(Matrix(features.bottomRows(30)), Labels(y.tail(30))).support();
    for (Index& row : rows) row += 10;
    return rows;
  };
  const std::vector<Index> expected = fit_last_rows(X);
  const SvmClassifier svm;
  const LossMatrix costs{Matrix{{0, 1}, {5, 0}}, labels({-3, 2})};
  CHECK(svm.fit(X, y, weights).support() == expected);
  CHECK(weighted(svm, weights).fit(X, y).support() == expected);
  CHECK(tuned(std::vector{svm}, KFold{3}).fit(X, y, weights).best().support() == expected);
  CHECK(calibrated(svm).fit(X, y, weights).classifier().support() == expected);
  CHECK(bayes_rule(calibrated(svm), costs).fit(X, y, weights).classifier().classifier().support() ==
        expected);
  const auto model = pipeline(Standardize{}, svm).fit(X, y, weights);
  CHECK(model.last().support() == fit_last_rows(model.last_input(X)));
}

TEST_CASE("out_of_bag().rows has the caller's row indices behind every wrapper", "[protocol]") {
  const auto [X, y] = make_class_sample({.row_count = 40, .class_count = 2});
  Vector weights = Vector::Ones(40);
  weights.head(10).setZero();
  const std::vector<Index> expected = detail::list_repeated_rows(weights);
  const ForestClassifier forest{.trees = 40};  // Enough for each row to be out of some bag.
  const LossMatrix costs{Matrix{{0, 1}, {5, 0}}, labels({-3, 2})};
  CHECK(forest.fit(X, y, weights).out_of_bag().rows == expected);
  CHECK(weighted(forest, weights).fit(X, y).out_of_bag().rows == expected);
  CHECK(pipeline(Standardize{}, forest).fit(X, y, weights).last().out_of_bag().rows == expected);
  CHECK(tuned(std::vector{forest}, KFold{3}).fit(X, y, weights).best().out_of_bag().rows ==
        expected);
  CHECK(calibrated(forest).fit(X, y, weights).classifier().out_of_bag().rows == expected);
  CHECK(bayes_rule(forest, costs).fit(X, y, weights).classifier().out_of_bag().rows == expected);
}

struct ImmovableMean {
  struct Model {
    std::atomic<double> mean;
    [[nodiscard]] Vector predict(const Matrix& X) const {
      return Vector::Constant(X.rows(), mean.load());
    }
  };

  [[nodiscard]] static Model fit(const Matrix& /*X*/, const Vector& y) { return {y.mean()}; }
};

TEST_CASE("A model that cannot be moved can be cross-validated", "[protocol]") {
  const Matrix X = Matrix::Zero(3, 1);
  const auto result = cross_validate(ImmovableMean{}, X, Vector{{1, 3, 8}}, LeaveOneOut{});
  CHECK(result.predictions == Vector{{5.5, 4.5, 2}});
}

}  // namespace protocol_test
