#pragma once

#include <statlearn/core/field_constraints.hpp>
#include <statlearn/data/checks.hpp>

namespace statlearn {

/// Two clusters that were joined. Numbers below n are rows, and n + m is the cluster that merge m
/// made.
struct Merge {
  Index left = 0;
  Index right = 0;
  double height = 0;

  static auto fields(auto visit) {
    return visit("left", &Merge::left, "right", &Merge::right, "height",
                 detail::require_non_negative(&Merge::height));
  }
};

/// The result of hierarchical clustering.
class Dendrogram {
 public:
  explicit Dendrogram(std::vector<Merge> merges) : merges_(std::move(merges)) {}

  /// The n - 1 merges, the lowest first.
  [[nodiscard]] const std::vector<Merge>& merges() const { return merges_; }
  [[nodiscard]] Index rows() const { return std::ssize(merges_) + 1; }

  /// Each row's cluster when that many are left. They are numbered in the order of their first
  /// rows.
  [[nodiscard]] Labels cut(Index clusters) const {
    if (clusters < 1 || clusters > rows()) {
      detail::fail<InvalidInput>(
          {"Dendrogram::cut: clusters must be from 1 to ", rows(), ", got ", clusters});
    }
    std::vector<Index> roots = detail::make_sequence(0, 2 * rows());
    for (Index m = rows() - clusters - 1; m >= 0; --m)
      roots[merges_[m].left] = roots[merges_[m].right] = roots[rows() + m];
    std::vector<int> label_of_root(roots.size(), -1);
    Labels labels(rows());
    for (int i = 0, next = 0; i < rows(); ++i) {
      if (label_of_root[roots[i]] < 0) label_of_root[roots[i]] = next++;
      labels[i] = label_of_root[roots[i]];
    }
    return labels;
  }

  /// The clusters that the merges up to this height make.
  [[nodiscard]] Labels cut_at(double height) const {
    detail::check_non_negative("Dendrogram::cut_at", "height", height);
    Index clusters = rows();
    for (const Merge& merge : merges_) clusters -= merge.height <= height ? 1 : 0;
    return cut(clusters);
  }

  /// The rows from left to right. With `ends`, the clusters that are left when there are that many.
  [[nodiscard]] std::vector<Index> order(Index ends = detail::max_rows) const {
    std::vector<Index> result;
    for (std::vector<Index> stack{2 * rows() - 2}; !stack.empty();) {
      const Index node = stack.back();
      stack.pop_back();
      if (node < std::max(2 * rows() - ends, rows())) {
        result.push_back(node);
      } else {
        stack.push_back(merges_[node - rows()].right);
        stack.push_back(merges_[node - rows()].left);
      }
    }
    return result;
  }

  static constexpr const char* saved_name = "Dendrogram";
  static auto fields(auto visit) { return visit("merges", &Dendrogram::merges_); }
  [[nodiscard]] bool is_consistent() const {
    std::vector<int> parent_counts(2 * rows(), 0);
    for (Index m = 0; m < rows() - 1; ++m) {
      if (merges_[m].left < 0 || merges_[m].left >= merges_[m].right ||
          merges_[m].right >= rows() + m || ++parent_counts[merges_[m].left] > 1 ||
          ++parent_counts[merges_[m].right] > 1)
        return false;
    }
    return true;
  }

 private:
  std::vector<Merge> merges_;
};

}  // namespace statlearn
