#pragma once

#include <cmath>
#include <vector>

#include <statlearn/core/random.hpp>
#include <statlearn/simulate/sample.hpp>

// Generated data for the conformance checks.

namespace statlearn::detail {

struct SampleShape {
  Index row_count = 60;
  Index column_count = 4;
  Seed seed = 1;
  int class_count = 3;
};

/// Correlated columns, and a response near 1 in size.
inline Sample<Vector> make_linear_sample(const SampleShape& shape = {}) {
  Random random(shape.seed);
  Matrix X = random.normal(shape.row_count, shape.column_count);
  for (Index j = 1; j < X.cols(); ++j) X.col(j) += 0.5 * X.col(j - 1);
  const Vector slopes = random.normal(shape.column_count, 1) / std::sqrt(shape.column_count);
  const Vector y = X * slopes + Matrix(random.normal(shape.row_count, 1).array() + 1);
  return {X, y};
}

/// Overlapping classes of unequal size and spread, labelled -3, 2, 7 and so on.
inline Sample<Labels> make_class_sample(const SampleShape& shape = {}) {
  Sample<Labels> sample{make_linear_sample(shape).X, Labels(shape.row_count)};
  const Matrix means = Random(shape.seed, 1).normal(shape.class_count, shape.column_count);
  for (Index i = 0; i < shape.row_count; ++i) {
    const int k = static_cast<int>(i % (shape.class_count + 1)) % shape.class_count;
    sample.X.row(i) = sample.X.row(i) * (1 + 0.2 * k) + means.row(k);
    sample.y[i] = 5 * k - 3;
  }
  return sample;
}

/// Whole numbers from 0 to 3.
inline Vector make_whole_weights(Index row_count) {
  return (4 * Random(7).uniform(row_count, 1)).array().floor();
}

/// Fractions from 0.3 to 3.3.
inline Vector make_uneven_weights(Index row_count) {
  return 0.3 + 3 * Random(8).uniform(row_count, 1).array();
}

/// Each row's index, as many times as its whole weight.
inline std::vector<Index> list_repeated_rows(const Vector& weights) {
  std::vector<Index> rows;
  for (Index i = 0; i < weights.size(); ++i) {
    rows.insert(rows.end(), static_cast<std::size_t>(weights[i]), i);
  }
  return rows;
}

inline Matrix take_rows(const Matrix& X, const std::vector<Index>& rows) {
  Matrix part(std::ssize(rows), X.cols());
  for (Index i = 0; i < part.rows(); ++i) part.row(i) = X.row(rows[i]);
  return part;
}

}  // namespace statlearn::detail
