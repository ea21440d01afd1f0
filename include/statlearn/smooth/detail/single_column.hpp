#pragma once

#include <statlearn/numerics/affine.hpp>
#include <statlearn/protocol/row_evaluator.hpp>

namespace statlearn::detail {

/// f(x) for each row of a one-column X.
template <class F>
Vector map_column(std::string_view caller_name, const SampleView& X, const F& f) {
  check_columns(caller_name, X, 1);
  Vector result(X.rows());
  map_rows(caller_name, X, result, [&](const SampleView& block) {
    PaddedMatrix values = packed(block, nullptr);
    for (Index i = 0; i < values.rows; ++i) {
      if (is_finite(values(i, 0))) values(i, 0) = f(values(i, 0));
    }
    return values;
  });
  return result;
}

/// The same for one row.
template <class F>
double map_value(std::string_view caller_name, RowSpan row, const F& f) {
  double value = is_finite(row[0]) ? f(row[0]) : row[0];
  if (!is_finite(value)) check_result(caller_name, view_row(row), 0, {&value, 1, 1, 1});
  return value;
}

inline void check_one_column(std::string_view caller_name, const SampleView& X) {
  if (X.cols() == 1) return;
  fail<InvalidInput>(
      {caller_name, ": X must have one column, got ", X.cols(), "; for several, use Additive"});
}

/// How many of some sorted values are at most x. It has no branch to mispredict.
inline Index count_up_to(const Vector& sorted, double x) {
  const double* first = sorted.data();
  for (Index size = sorted.size(); size > 1; size -= size / 2)
    first += first[size / 2] <= x ? size / 2 : 0;
  return first - sorted.data() + (sorted.size() > 0 && *first <= x ? 1 : 0);
}

}  // namespace statlearn::detail
