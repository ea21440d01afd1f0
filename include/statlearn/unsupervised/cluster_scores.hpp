#pragma once

#include <statlearn/unsupervised/detail/partition_scores.hpp>

namespace statlearn {

struct Silhouette {
  double mean = 0;
  Vector widths = {};  ///< For each row, from -1 to 1.
};

/// (b - a) / max(a, b), where a is a row's mean distance from the rest of its cluster, and b the
/// least such mean for another cluster (Rousseeuw 1987). A row that is alone gets 0. It takes O(n^2
/// p).
template <Features T>
[[nodiscard]] Silhouette silhouette(const T& X, const LabelResponse auto& clusters,
                                    Distance distance = Distance::euclidean) {
  constexpr std::string_view caller_name = "silhouette";
  const OwningSampleView data = detail::make_view(X);
  const auto labels = detail::copy_training_response<Labels>(caller_name, data, clusters);
  const Vector widths = detail::compute_silhouette_widths(caller_name, data, labels, distance);
  return {widths.mean(), widths};
}

/// How far two partitions agree on which pairs of rows belong together: 1 if they are the same,
/// whatever their labels, and 0 on average for unrelated ones (Hubert and Arabie 1985).
template <LabelResponse A, LabelResponse B>
[[nodiscard]] double adjusted_rand_index(const A& first, const B& second) {
  constexpr std::string_view caller_name = "adjusted_rand_index";
  const Labels a = detail::copy_response(caller_name, first);
  const Labels b = detail::copy_response(caller_name, second);
  detail::check_paired(caller_name, a.size(), b.size());
  return detail::compute_adjusted_rand_index(a, b);
}

}  // namespace statlearn
