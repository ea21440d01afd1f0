#pragma once

#include <statlearn/core/counting_sort.hpp>
#include <statlearn/core/parallel.hpp>
#include <statlearn/core/precompiled.hpp>
#include <statlearn/data/checks.hpp>
#include <statlearn/kernels/padded_matrix.hpp>

namespace statlearn::detail {

struct IndexedValue {
  double value;
  Index row;
};

/// Sorts by value and then by row. A bucket sort on equal slices of the range, to a depth of
/// `max_depth`, takes a fraction of the time of std::sort.
template <class = void>
void sort_by_value(std::span<IndexedValue> items, IndexedValue* scratch, int max_depth = 4) {
  const Index n = std::ssize(items);
  double minimum = infinity;
  double maximum = -infinity;
  for (const IndexedValue& item : items) {
    minimum = std::min(minimum, item.value);
    maximum = std::max(maximum, item.value);
  }
  if (!(minimum < maximum)) return;
  const Index slices = std::min<Index>(n, 1024);
  const double scale = (static_cast<double>(slices) - 0.5) / (maximum - minimum);
  if (n <= 16 || max_depth == 0 || !is_finite(scale) ||
      scale < std::numeric_limits<double>::min()) {
    return std::sort(items.begin(), items.end(), [](const IndexedValue& a, const IndexedValue& b) {
      return a.value < b.value || (a.value == b.value && a.row < b.row);
    });
  }
  const std::vector<Index> starts = counting_sort(
      n, slices, [&](Index i) { return static_cast<Index>((items[i].value - minimum) * scale); },
      [&](Index position, Index i) { scratch[position] = items[i]; });
  for_each_range(slices, n > 32768 ? 16 : slices, [&](Index first, Index count) {
    std::copy(scratch + starts[first], scratch + starts[first + count],
              items.data() + starts[first]);
    for (Index s = first; s < first + count; ++s) {
      const Index size = starts[s + 1] - starts[s];
      if (size > 1)
        sort_by_value(items.subspan(starts[s], size), scratch + starts[s], max_depth - 1);
    }
  });
}

/// The distinct rows of a matrix, sorted by their first column, then their second, and so on.
struct Distinct {
  Matrix values;
  Labels of_row;  ///< Row i is values.row(of_row[i]).

  [[nodiscard]] Index size() const { return values.rows(); }

  /// For each distinct row, the sum of term(i) over its copies.
  template <class Term>
  [[nodiscard]] Vector sums(const Term& term) const {
    Vector result(size());
    prefer_huge_pages(result.data(), size());
    std::fill_n(result.data(), size(), 0.0);
    for (Index i = 0; i < of_row.size(); ++i) result[of_row[i]] += term(i);
    return result;
  }

  /// The sums of the weights in X.
  [[nodiscard]] Vector weights(const SampleView& X) const {
    return sums([&](Index i) { return X.weight(i); });
  }

  /// The weighted means of y, given those sums; 0 where there is no weight.
  [[nodiscard]] Vector means(const SampleView& X, const Vector& y, const Vector& totals) const {
    Vector result = sums([&](Index i) { return X.weight(i) * y[i]; });
    for (Index k = 0; k < size(); ++k) result[k] = totals[k] > 0 ? result[k] / totals[k] : 0;
    return result;
  }
};

/// A copy of X, which must be finite.
template <class = void>
Matrix copy_finite_values(std::string_view caller_name, const SampleView& X) {
  Matrix copy = to_matrix(X);
  if (!all_finite(copy.data(), copy.size())) check_finite(caller_name, "X", X);
  return copy;
}

/// X must have rows, and the range of each column must be finite.
template <class = void>
[[gnu::noinline]] Distinct find_distinct_rows(std::string_view caller_name,
                                              const SampleView& source) {
  const Matrix X = copy_finite_values(caller_name, source);
  const Index n = X.rows();
  const Index p = X.cols();
  for (Index j = 0; j < p; ++j) {
    if (is_finite(X.col(j).maxCoeff() - X.col(j).minCoeff())) continue;
    fail<InvalidInput>({caller_name, ": the range of X overflows; change its units"});
  }
  Buffer<IndexedValue> items(2 * n);
  for (Index i = 0; i < n; ++i) items[i] = {X(i, 0), i};
  sort_by_value({items.data(), items.data() + n}, items.data() + n);
  const auto precedes = [&](const IndexedValue& a, const IndexedValue& b) {
    if (a.value != b.value) return a.value < b.value;
    Index j = 1;
    while (j < p && X(a.row, j) == X(b.row, j)) ++j;
    return j < p && X(a.row, j) < X(b.row, j);
  };
  for (Index first = 0, end = 0; p > 1 && first < n; first = end) {
    while (end < n && items[end].value == items[first].value) ++end;
    std::sort(&items[first], &items[end], precedes);
  }
  Distinct distinct{{}, Labels(n)};
  int last = 0;
  for (Index i = 0; i < n; ++i) {
    if (precedes(items[last], items[i])) items[++last] = items[i];
    distinct.of_row[items[i].row] = last;
  }
  distinct.values.resize(last + 1, p);
  prefer_huge_pages(distinct.values.data(), distinct.values.size());
  for (Index j = 0; j < p; ++j) {
    for (Index k = 0; k <= last; ++k)
      distinct.values(k, j) = j == 0 ? items[k].value : X(items[k].row, j);
  }
  return distinct;
}

STATLEARN_PRECOMPILED(void sort_by_value<>(std::span<IndexedValue>, IndexedValue*, int));
STATLEARN_PRECOMPILED(Matrix copy_finite_values<>(std::string_view, const SampleView&));
STATLEARN_PRECOMPILED(Distinct find_distinct_rows<>(std::string_view, const SampleView&));

}  // namespace statlearn::detail
