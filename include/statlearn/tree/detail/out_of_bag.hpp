#pragma once

#include <statlearn/core/running_moments.hpp>
#include <statlearn/tree/detail/training.hpp>
#include <statlearn/tree/forest_model.hpp>

namespace statlearn::detail {

/// The rows that one tree did not draw.
struct OutOfBagRows {
  std::vector<std::uint32_t> rows = {};
  std::vector<std::uint32_t> leaves = {};  ///< For each.
  /// If requested: each column's increase in error, and then the error.
  std::vector<double> permutation_errors = {};
};

/// A tree's squared error for one row, or 1 if its most common class is wrong.
template <class = void>
double compute_leaf_loss(const TreeData<>& data, const Tree& tree, Index leaf, Index row) {
  const double* values = tree.values.data();
  if (data.class_count() == 0) return square(data.response[row] - values[tree.starts[leaf]]);
  const Index mode =
      std::max_element(values + tree.starts[leaf], values + tree.starts[leaf + 1]) - values;
  return tree.outputs[mode] == data.coding.codes[row] ? 0 : 1;
}

/// Each row in turn takes one column's value from a random other row. Only the columns on its own
/// path can change its leaf, and only from where they first appear.
template <class = void>
std::vector<double> compute_permutation_errors(const TreeData<>& data, const Tree& tree,
                                               const OutOfBagRows& out_of_bag_rows,
                                               Random& random) {
  const SampleView& X = data.X;
  const Index count = std::ssize(out_of_bag_rows.rows);
  std::vector<double> sums(X.cols() + 1, 0.0);
  std::vector<Index> last_row_of_column(X.cols(), -1);
  double total = 0;
  for (Index i = 0; i < count; ++i) {
    const Index row = out_of_bag_rows.rows[i];
    const double loss = compute_leaf_loss(data, tree, out_of_bag_rows.leaves[i], row);
    const Index donor =
        out_of_bag_rows.rows[count > 1 ? (i + 1 + random.below(count - 1)) % count : i];
    const auto find_child = [&](Index t, Index permuted_column) {
      const Node& node = tree.nodes[t];
      return tree.child(node, X(node.column == permuted_column ? donor : row, node.column));
    };
    for (Index t = 0; !tree.is_leaf(t); t = find_child(t, -1)) {
      const Index j = tree.nodes[t].column;
      if (std::exchange(last_row_of_column[j], i) == i) continue;
      Index leaf = t;
      while (!tree.is_leaf(leaf)) leaf = find_child(leaf, j);
      sums[j] += X.weight(row) * (compute_leaf_loss(data, tree, leaf, row) - loss);
    }
    sums.back() += X.weight(row) * loss;
    total += X.weight(row);
  }
  for (double& sum : sums) sum /= total;
  return sums;
}

/// Accumulates each tree's predictions for its out-of-bag rows.
template <class = void>
class OutOfBagSums {
 public:
  explicit OutOfBagSums(const TreeData<>& data)
      : data_(&data),
        sums_(Matrix::Zero(data.output_count(), data.X.rows())),
        tree_counts_(data.X.rows(), 0) {}

  void add(const Tree& tree, const OutOfBagRows& out_of_bag_rows) {
    for (std::size_t i = 0; i < out_of_bag_rows.rows.size(); ++i) {
      tree.add_values(out_of_bag_rows.leaves[i], &sums_(0, out_of_bag_rows.rows[i]), 1);
      ++tree_counts_[out_of_bag_rows.rows[i]];
    }
    if (permutation_errors_.empty())
      permutation_errors_.resize(out_of_bag_rows.permutation_errors.size());
    for (std::size_t j = 0; j < out_of_bag_rows.permutation_errors.size(); ++j)
      permutation_errors_[j].merge({1, out_of_bag_rows.permutation_errors[j]});
  }

  template <class Y>
  [[nodiscard]] OutOfBag<Y> summarize(const Y& y) const {
    OutOfBag<Y> result;
    for (Index i = 0; i < y.size(); ++i) {
      if (tree_counts_[i] > 0) result.rows.push_back(i);
    }
    Matrix means(result.rows.size(), sums_.rows());
    for (Index i = 0; i < means.rows(); ++i) {
      for (Index k = 0; k < means.cols(); ++k)
        means(i, k) = sums_(k, result.rows[i]) / tree_counts_[result.rows[i]];
    }
    if constexpr (std::same_as<Y, Labels>) {
      result.predictions = find_most_probable(data_->coding.classes, means);
      result.probabilities = std::move(means);
    } else {
      result.predictions = means;
    }
    LossMoments losses;
    for (Index i = 0; i < result.predictions.size(); ++i) {
      const double residual = static_cast<double>(y[result.rows[i]]) - result.predictions[i];
      losses.add(std::same_as<Y, Labels> && residual != 0 ? 1 : square(residual),
                 data_->X.weight(result.rows[i]));
    }
    if (!result.rows.empty()) result.error = losses.mean();
    for (Index& row : result.rows) row = data_->X.source_row(row);
    return result;
  }

  [[nodiscard]] Matrix summarize_permutations() const {
    Matrix errors(permutation_errors_.size(), 2);
    for (Index j = 0; j < errors.rows(); ++j) {
      errors(j, 0) = permutation_errors_[j].mean();
      errors(j, 1) = permutation_errors_[j].standard_error();
    }
    return errors;
  }

 private:
  const TreeData<>* data_;
  Matrix sums_;  ///< A column for each row.
  std::vector<int> tree_counts_;
  std::vector<RunningMoments> permutation_errors_;
};

}  // namespace statlearn::detail
