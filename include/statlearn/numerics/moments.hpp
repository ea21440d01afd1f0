#pragma once

#include <cmath>

#include <statlearn/core/parallel.hpp>
#include <statlearn/core/precompiled.hpp>
#include <statlearn/data/checks.hpp>
#include <statlearn/data/classes.hpp>
#include <statlearn/numerics/gram_moments.hpp>

// The passes over the rows that compute GramMoments.

namespace statlearn::detail {

/// Rows of X, perhaps with a response beside them, and perhaps with a class 0..K-1 each.
struct Observations {
  SampleView X;
  SampleView Y = {};
  const Labels* codes = nullptr;
};

/// The moments of each fold of rows first..first + count, reading X once.
template <class = void>
std::vector<GramMoments<>> compute_range_moments(const Observations& data,
                                                 const MomentsShape& shape,
                                                 const Labels* fold_of_row, Index folds,
                                                 Index first, Index count) {
  std::vector<GramMoments<>> moments(folds);
  for (GramMoments<>& fold : moments) fold = GramMoments<>(shape);
  const Index groups = folds * shape.classes;
  const double* weights = data.X.weights;
  if (groups == 1 &&
      (weights == nullptr || std::count(weights + first, weights + first + count, 0.0) == 0)) {
    moments[0].add(data.X.middle_rows(first, count), data.Y.middle_rows(first, count), 0);
    return moments;
  }
  // A stripe of rows stays in cache while each group reads its rows.
  const Index stripe = std::max<Index>(groups, weights != nullptr ? 4 : 1) * 96;
  for (Index begin = first; begin < first + count; begin += stripe) {
    const Groups rows(begin, std::min(stripe, first + count - begin), groups + 1, [&](Index i) {
      if (data.X.weight(i) == 0) return groups;
      return (fold_of_row != nullptr ? (*fold_of_row)[i] : 0) * shape.classes +
             (data.codes != nullptr ? (*data.codes)[i] : 0);
    });
    for (Index g = 0; g < groups; ++g) {
      if (rows[g].empty()) continue;
      moments[g / shape.classes].add(OwningSampleView(data.X, rows[g]),
                                     OwningSampleView(data.Y, rows[g]), g % shape.classes);
    }
  }
  return moments;
}

/// The moments of each fold, in one parallel pass. Without fold_of_row there is one fold.
template <class = void>
[[gnu::noinline]] std::vector<GramMoments<>> compute_moments_by_fold(const Observations& data,
                                                                     const MomentsShape& shape,
                                                                     const Labels* fold_of_row,
                                                                     Index folds) {
  // A task has enough rows that merging it costs little, and that its moments are smaller than it.
  const Index n = data.X.rows();
  const Index min_task_rows =
      std::max({folds * shape.matrices() * std::max<Index>(384, 2 * shape.width()),
                folds * shape.classes * 96, 32768 / (shape.columns + 1)});
  const Index tasks = std::clamp<Index>(n / min_task_rows / 2 * 2, 1, 64);
  if (tasks == 1) return compute_range_moments(data, shape, fold_of_row, folds, 0, n);
  std::vector<GramMoments<>> total;
  parallel_reduce(
      tasks,
      [&](Index task) {
        const Index first = n * task / tasks;
        return compute_range_moments(data, shape, fold_of_row, folds, first,
                                     n * (task + 1) / tasks - first);
      },
      [&](std::vector<GramMoments<>>& part) {
        if (total.empty()) return total.swap(part);
        for (Index f = 0; f < folds; ++f) total[f].merge(part[f]);
      });
  return total;
}

/// Squares of values of this size, and of their inverses, are far from overflow.
inline constexpr double max_magnitude = 1e120;

/// A covariance matrix of this many columns takes 2 GiB.
inline constexpr Index max_covariance_columns = 16384;

/// Refuses data that is not finite, or whose squares overflow or vanish. The moments show both.
template <class = void>
[[gnu::noinline]] void check_moments(std::string_view caller_name, const GramMoments<>& moments,
                                     const Observations& data) {
  const Index p = data.X.cols();
  double count = 0;
  for (Index k = 0; k < moments.shape().classes; ++k) count += moments.mean(k).count;
  for (Index j = 0; j < moments.shape().columns; ++j) {
    const double size = std::sqrt(moments.uncentred(j) / count);
    if (size >= 1 / max_magnitude && size <= max_magnitude) continue;
    const SampleView& values = j < p ? data.X : data.Y;
    const Index column = j < p ? j : j - p;
    // Ordinary values in rows of negligible weight, beside zeros, also make small squares.
    double largest = 0;
    for (Index i = 0; size < 1 && i < values.rows(); ++i) {
      if (data.X.weight(i) > 0) largest = std::max(largest, std::abs(values(i, column)));
    }
    if (size < 1 && (largest == 0 || largest >= 1 / max_magnitude)) continue;
    check_finite(caller_name, "X", data.X);
    check_finite(caller_name, "y", data.Y);
    fail<InvalidInput>({caller_name, ": the values in column ", column, " of ", j < p ? "X" : "y",
                        " are too ", size < 1 ? "small" : "large",
                        " to square; change its units so that they are between 1e-120 and 1e120"});
  }
}

/// The checked moments of all the rows.
template <class = void>
[[gnu::noinline]] GramMoments<> compute_moments(std::string_view caller_name,
                                                const Observations& data,
                                                const MomentsShape& shape) {
  if (shape.width() > max_covariance_columns) {
    fail<InvalidInput>({caller_name, ": this needs a covariance matrix, which is limited to ",
                        max_covariance_columns, " columns, got ", shape.columns});
  }
  check_memory(caller_name, "the covariance matrices", shape.matrices() * shape.columns,
               shape.width());
  GramMoments<> moments = std::move(compute_moments_by_fold(data, shape, nullptr, 1)[0]);
  check_moments(caller_name, moments, data);
  return moments;
}

STATLEARN_PRECOMPILED(std::vector<GramMoments<>> compute_moments_by_fold<>(const Observations&,
                                                                           const MomentsShape&,
                                                                           const Labels*, Index));
STATLEARN_PRECOMPILED(void check_moments<>(std::string_view, const GramMoments<>&,
                                           const Observations&));
STATLEARN_PRECOMPILED(GramMoments<> compute_moments<>(std::string_view, const Observations&,
                                                      const MomentsShape&));

}  // namespace statlearn::detail
