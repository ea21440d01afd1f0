#pragma once

#include <initializer_list>
#include <limits>
#include <vector>

#include <statlearn/statlearn.hpp>
#include <statlearn/testing/detail/samples.hpp>

using namespace statlearn;

inline constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
using detail::infinity;
using detail::take_rows;

inline Vector vec(std::initializer_list<double> values) {
  return Eigen::Map<const Vector>(values.begin(), std::ssize(values));
}

inline Labels labels(std::initializer_list<int> values) {
  return Eigen::Map<const Labels>(values.begin(), std::ssize(values));
}

inline Matrix column(std::initializer_list<double> values) { return vec(values); }

inline Matrix join_columns(std::initializer_list<Matrix> parts) {
  Matrix result(parts.begin()->rows(), 0);
  for (const Matrix& part : parts) {
    result.conservativeResize(Eigen::NoChange, result.cols() + part.cols());
    result.rightCols(part.cols()) = part;
  }
  return result;
}

inline Matrix add_offset(const Matrix& X, double shift) { return X.array() + shift; }

inline std::vector<Index> find_rows(const Labels& flags, int value) {
  std::vector<Index> rows;
  for (Index i = 0; i < flags.size(); ++i) {
    if (flags[i] == value) rows.push_back(i);
  }
  return rows;
}
