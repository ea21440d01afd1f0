#pragma once

#include <map>
#include <utility>

#include <statlearn/core/precompiled.hpp>
#include <statlearn/data/classes.hpp>
#include <statlearn/unsupervised/detail/row_distances.hpp>

namespace statlearn::detail {

template <class = void>
Vector compute_silhouette_widths(std::string_view caller_name, const SampleView& X,
                                 const Labels& labels, Distance distance) {
  const ClassCoding coding = encode_classes(labels);
  const Index count = coding.classes.size();
  if (count < 2) fail<InvalidInput>({caller_name, ": there must be at least two clusters, got 1"});
  const RowDistances<> distances(caller_name, X, distance);
  const Groups members(coding.codes, count);
  Vector widths(X.rows());
  for_each_range(X.rows(), 16, [&](Index first, Index rows) {
    Matrix sums = Matrix::Zero(rows, count);
    for (Index other = 0; other < X.rows(); ++other) {
      for (Index i = 0; i < rows; ++i) sums(i, coding.codes[other]) += distances(first + i, other);
    }
    for (Index i = 0; i < rows; ++i) {
      const Index cluster = coding.codes[first + i];
      const auto size = [&](Index k) { return static_cast<double>(members[k].size()); };
      double b = infinity;
      for (Index k = 0; k < count; ++k) b = k == cluster ? b : std::min(b, sums(i, k) / size(k));
      const double a = size(cluster) > 1 ? sums(i, cluster) / (size(cluster) - 1) : b;
      widths[first + i] = a == b ? 0 : (b - a) / std::max(a, b);
    }
  });
  return widths;
}

STATLEARN_PRECOMPILED(Vector compute_silhouette_widths<>(std::string_view, const SampleView&,
                                                         const Labels&, Distance));

template <class = void>
double compute_adjusted_rand_index(const Labels& a, const Labels& b) {
  const auto count_pairs = [&](const auto& get_key) {
    std::map<std::pair<int, int>, Index> sizes;
    Index pairs = 0;
    for (Index i = 0; i < a.size(); ++i) pairs += sizes[get_key(i)]++;
    return pairs;
  };
  const Index both = count_pairs([&](Index i) { return std::pair(a[i], b[i]); });
  const Index only_a = count_pairs([&](Index i) { return std::pair(a[i], 0); }) - both;
  const Index only_b = count_pairs([&](Index i) { return std::pair(0, b[i]); }) - both;
  const Index neither = a.size() * (a.size() - 1) / 2 - both - only_a - only_b;
  if (only_a + only_b == 0) return 1;
  const auto multiply_counts = [](Index x, Index y) {
    return static_cast<double>(x) * static_cast<double>(y);
  };
  return 2 * (multiply_counts(both, neither) - multiply_counts(only_a, only_b)) /
         (multiply_counts(both + only_a, only_a + neither) +
          multiply_counts(both + only_b, only_b + neither));
}

STATLEARN_PRECOMPILED(double compute_adjusted_rand_index<>(const Labels&, const Labels&));

}  // namespace statlearn::detail
