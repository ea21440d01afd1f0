#pragma once

#include <algorithm>

#include <statlearn/core/counting_sort.hpp>
#include <statlearn/core/types.hpp>

namespace statlearn::detail {

/// The position of a label among sorted classes, or -1.
inline Index find_class_index(const Labels& classes, int label) {
  const int* end = classes.data() + classes.size();
  const int* found = std::lower_bound(classes.data(), end, label);
  return found != end && *found == label ? found - classes.data() : -1;
}

/// Labels as positions among their distinct values.
struct ClassCoding {
  Labels classes;  ///< Sorted.
  Labels codes;    ///< y[i] is classes[codes[i]].
};

[[gnu::noinline]] inline ClassCoding encode_classes(const Labels& y) {
  const Index n = y.size();
  ClassCoding coding{.classes = {}, .codes = Labels(n)};
  if (n == 0) return coding;
  const Index least = y.minCoeff();
  const Index range = y.maxCoeff() - least + 1;
  std::vector<int> distinct;
  if (range <= 2 * n) {  // A table with an entry per value is affordable, and needs no sorting.
    std::vector<int> code(range, 0);
    for (Index i = 0; i < n; ++i) code[y[i] - least] = 1;
    for (Index value = 0; value < range; ++value) {
      if (code[value] == 0) continue;
      code[value] = static_cast<int>(distinct.size());
      distinct.push_back(static_cast<int>(least + value));
    }
    for (Index i = 0; i < n; ++i) coding.codes[i] = code[y[i] - least];
  } else {
    distinct.assign(y.data(), y.data() + n);
    std::sort(distinct.begin(), distinct.end());
    distinct.erase(std::unique(distinct.begin(), distinct.end()), distinct.end());
  }
  coding.classes = Eigen::Map<const Labels>(distinct.data(), std::ssize(distinct));
  if (range > 2 * n) {
    for (Index i = 0; i < n; ++i) {
      coding.codes[i] = static_cast<int>(find_class_index(coding.classes, y[i]));
    }
  }
  return coding;
}

/// The class with the highest score; of tied classes, the smallest. The scores are probabilities or
/// estimates of them, so the highest is positive and not far below 1 / K.
inline int find_most_probable_class(const Labels& classes, const double* scores, Index stride) {
  double highest = scores[0];
  for (Index k = 1; k < classes.size(); ++k) highest = std::max(highest, scores[k * stride]);
  const double tied = highest * (1 - tie_tolerance);
  Index first = 0;
  for (Index k = classes.size() - 1; k >= 0; --k) first = scores[k * stride] >= tied ? k : first;
  return classes[first];
}

inline int find_most_probable_class(const Labels& classes, std::span<const double> scores) {
  return find_most_probable_class(classes, scores.data(), 1);
}

/// The same for each row.
inline Labels find_most_probable(const Labels& classes, const Matrix& scores) {
  Labels best(scores.rows());
  for (Index i = 0; i < scores.rows(); ++i)
    best[i] = find_most_probable_class(classes, scores.data() + i, scores.rows());
  return best;
}

/// Rows sorted by group, and by row within a group.
class Groups {
 public:
  Groups() = default;

  /// Groups rows first..first + count by group_of(row), which is in 0..groups.
  template <class GroupOf>
  Groups(Index first, Index count, Index groups, const GroupOf& group_of) : rows_(count) {
    starts_ = counting_sort(
        count, groups, [&](Index i) { return group_of(first + i); },
        [&](Index position, Index i) { rows_[position] = first + i; });
  }

  /// Groups all rows by their code.
  Groups(const Labels& codes, Index groups)
      : Groups(0, codes.size(), groups, [&](Index row) { return codes[row]; }) {}

  Rows operator[](Index group) const {
    return {rows_.data() + starts_[group], rows_.data() + starts_[group + 1]};
  }

 private:
  std::vector<Index> starts_;
  std::vector<Index> rows_;
};

}  // namespace statlearn::detail
