#pragma once

#include "support/matrices.hpp"

inline Vector get_coefficients(const LinearModel& model) {
  Vector result(model.slopes().size() + 1);
  result << model.intercept(), model.slopes();
  return result;
}

/// A model's probabilities if it has them, or else its predictions.
template <class Model>
Matrix compute_output(const Model& model, const Features auto& X) {
  if constexpr (detail::GivesProbabilities<Model>) {
    return model.probabilities(X);
  } else {
    return model.predict(X).template cast<double>();
  }
}

/// A user's estimator, with no shortcut: the line in one column.
struct UserLine {
  Index column = 0;

  struct Model {
    Index column;
    double intercept;
    double slope;
    [[nodiscard]] Vector predict(const Matrix& X) const {
      return intercept + slope * X.col(column).array();
    }
    [[nodiscard]] static double degrees_of_freedom() { return 2; }
  };

  [[nodiscard]] Model fit(const Matrix& X, const Vector& y) const {
    const Vector x = X.col(column).array() - X.col(column).mean();
    const double slope = x.dot(y) / x.squaredNorm();
    return {column, y.mean() - slope * X.col(column).mean(), slope};
  }
};
