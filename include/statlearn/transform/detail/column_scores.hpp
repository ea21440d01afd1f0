#pragma once

#include <algorithm>

#include <statlearn/core/precompiled.hpp>
#include <statlearn/core/running_moments.hpp>
#include <statlearn/data/weights.hpp>
#include <statlearn/numerics/affine.hpp>
#include <statlearn/numerics/find_basis.hpp>

namespace statlearn::detail {

/// The fraction of each column's sum of squares that lies between the classes.
template <class = void>
Vector compute_column_r_squared(std::string_view caller_name, const SampleView& X,
                                const Labels& y) {
  const ClassCoding coding = encode_classes(y);
  const Index classes = coding.classes.size();
  const GramMoments<> moments = compute_moments(caller_name, {.X = X, .codes = &coding.codes},
                                                {X.cols(), classes, Scatter::diagonal});
  Vector r_squared(X.cols());
  for (Index j = 0; j < X.cols(); ++j) {
    RunningMoments between;
    for (Index k = 0; k < classes; ++k) {
      const Mean& mean = moments.mean(k);
      between.merge({.count = mean.count, .sum = mean.count * mean.minus(moments.mean(0), j)});
    }
    const double total = between.scatter + moments.within(j);
    r_squared[j] = is_constant(total, moments.uncentred(j)) ? 0 : between.scatter / total;
  }
  return r_squared;
}

/// Each column's squared correlation with y.
template <class = void>
Vector compute_column_r_squared(std::string_view caller_name, const SampleView& X,
                                const Vector& y) {
  const Index p = X.cols();
  const GramMoments<> moments =
      compute_moments(caller_name, {X, make_view(y)}, {p + 1, 1, Scatter::diagonal});
  const Mean& mean = moments.mean();
  ColumnScale scale(p + 1);
  Vector unit(p + 1);
  for (Index j = 0; j <= p; ++j) {
    scale.set(j, moments.within(j), moments.uncentred(j));
    unit[j] = scale.length[j] > 0 ? 1 / scale.length[j] : 0;
  }
  Vector centred(y.size());
  for (Index i = 0; i < y.size(); ++i) {
    centred[i] = X.weight(i) * ((y[i] - mean.origin[p]) - mean.offset[p]) * unit[p];
  }
  Vector r_squared = compute_centred_products(X, mean, centred);
  for (Index j = 0; j < p; ++j) r_squared[j] = std::min(square(r_squared[j] * unit[j]), 1.0);
  return r_squared;
}

/// The positions of the `count` highest scores, in order of position. Of scores that tie to within
/// rounding the first are taken, so the order of the rows never decides.
template <class = void>
std::vector<Index> select_highest(const Vector& scores, Index count) {
  Vector sorted = scores;
  double* threshold = sorted.data() + sorted.size() - count;
  std::nth_element(sorted.data(), threshold, sorted.data() + sorted.size());
  const double tolerance = tie_tolerance * std::sqrt(*threshold) + square(tie_tolerance);
  Index ties = count;
  for (const double score : scores) ties -= score > *threshold + tolerance ? 1 : 0;
  std::vector<Index> chosen;
  for (Index j = 0; j < scores.size(); ++j) {
    if (scores[j] > *threshold + tolerance || (scores[j] >= *threshold - tolerance && ties-- > 0))
      chosen.push_back(j);
  }
  return chosen;
}

/// X must have `column_count` columns, and all must be finite.
template <class = void>
Matrix copy_selected_columns(const std::vector<Index>& columns, Index column_count,
                             const SampleView& X) {
  constexpr std::string_view caller_name = "SelectFeaturesModel::transform";
  check_columns(caller_name, X, column_count);
  Matrix result(X.rows(), std::ssize(columns));
  for_each_block(X, [&](Index first, const SampleView& block) {
    const PaddedMatrix all = packed(block, nullptr);
    check_result(caller_name, X, first, all);
    for (Index c = 0; c < result.cols(); ++c) {
      std::copy_n(all.col(columns[c]), all.rows, &result(first, c));
    }
  });
  return result;
}

STATLEARN_PRECOMPILED(Matrix copy_selected_columns<>(const std::vector<Index>&, Index,
                                                     const SampleView&));

}  // namespace statlearn::detail
