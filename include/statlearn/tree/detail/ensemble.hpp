#pragma once

#include <statlearn/core/field_constraints.hpp>
#include <statlearn/core/parallel.hpp>
#include <statlearn/data/checks.hpp>
#include <statlearn/data/classes.hpp>
#include <statlearn/kernels/pack.hpp>
#include <statlearn/kernels/softmax.hpp>
#include <statlearn/tree/detail/traversal.hpp>

namespace statlearn::detail {

enum class Combination : char { mean, sum, softmax };

/// Trees whose values are added up. There is an output for each class, or one for a real response.
struct Ensemble {
  Labels classes = {};
  Combination combination = Combination::mean;
  Vector start = {};  ///< Added to each output.
  std::vector<Tree> trees = {};
  Vector gains = {};  ///< For each column, the impurity or loss that its splits removed.

  [[nodiscard]] Index columns() const { return gains.size(); }

  static auto fields(auto visit) {
    return visit("classes", require_increasing(&Ensemble::classes), "combination",
                 require_at_most(&Ensemble::combination, Combination::softmax), "start",
                 require_finite(&Ensemble::start), "trees", &Ensemble::trees, "gains",
                 require_not_nan(&Ensemble::gains));
  }
  template <class = void>
  [[nodiscard]] bool is_consistent() const {
    const bool has_probabilities = classes.size() > 0 && combination == Combination::mean;
    for (const Tree& tree : trees) {
      for (const double value : tree.values) {
        if (has_probabilities && (value < 0 || value > 1 + 1e-6)) return false;
      }
    }
    return columns() > 0 && start.size() == std::max<Index>(classes.size(), 1) &&
           combination != (classes.size() > 0 ? Combination::sum : Combination::softmax) &&
           (combination != Combination::mean || !trees.empty()) &&
           std::all_of(trees.begin(), trees.end(), [&](const Tree& tree) {
             return tree.is_valid_for(columns(), start.size());
           });
  }
};

/// The sums of an ensemble's first trees for a block of rows.
template <class = void>
class TreeSums {
 public:
  TreeSums(const Ensemble& ensemble, Index row_count)
      : ensemble_(&ensemble),
        rows_(ensemble.columns(), row_count),
        sums_(row_count, ensemble.start.size()) {}

  TreeSums(std::string_view caller_name, const Ensemble& ensemble, const SampleView& X)
      : TreeSums(ensemble, X.rows()) {
    load_rows(caller_name, X);
  }

  /// Starts again from no trees. X has the row count given to the constructor.
  void load_rows(std::string_view caller_name, const SampleView& X) {
    sums_.set_zero();
    added_tree_count_ = 0;
    is_complete_ = true;
    pack(X, nullptr, rows_, true);
    for (Index i = 0; i < X.rows() && is_complete_; ++i)
      is_complete_ = all_finite(rows_.col(i), X.cols());
    if (!is_complete_) check_not_infinite(caller_name, X);
  }

  /// Enough rows to amortise loading each tree into cache, and few enough to stay in cache.
  static Index choose_block_size(const SampleView& X) {
    const Index rows_per_thread = divide_up(X.rows(), count_free_threads());
    return round_up(std::clamp<Index>(std::min(65536 / X.cols(), rows_per_thread), 32, 2048),
                    traversal_lanes);
  }

  /// The predictions, or the probabilities, of the first `count` trees. `count` must not decrease.
  void compute_outputs(Index count, const Block& result) {
    add_trees(count);
    const double divisor =
        ensemble_->combination == Combination::mean ? static_cast<double>(count) : 1;
    for (Index k = 0; k < result.cols; ++k) {
      for (Index i = 0; i < result.rows; ++i)
        result(i, k) = ensemble_->start[k] + sums_(i, k) / divisor;
    }
    if (ensemble_->combination == Combination::softmax) dispatch(SoftmaxKernel{result});
  }

  [[nodiscard]] PaddedMatrix compute_outputs(Index count) {
    PaddedMatrix result(sums_.rows, sums_.cols);
    compute_outputs(count, result);
    return result;
  }

 private:
  struct PackedRow {
    const double* values;
    double operator()(Index column) const { return values[column]; }
  };

  void add_trees(Index end) {
    const std::span<const Tree> trees(ensemble_->trees.data() + added_tree_count_,
                                      end - added_tree_count_);
    const bool is_numeric =
        is_complete_ && std::all_of(trees.begin(), trees.end(),
                                    [](const Tree& tree) { return tree.levels.empty(); });
    is_numeric ? accumulate<true>(trees) : accumulate<false>(trees);
    added_tree_count_ = end;
  }

  /// Groups of rows traverse one tree together. Each remaining row traverses several trees at once.
  template <bool IsNumeric>
  void accumulate(std::span<const Tree> trees) {
    const Index grouped_rows = sums_.rows - sums_.rows % traversal_lanes;
    for (const Tree& tree : trees.first(grouped_rows > 0 ? trees.size() : 0)) {
      traverse<IsNumeric>(
          grouped_rows, [&](Index /*i*/) -> const Tree& { return tree; },
          [&](Index i) { return PackedRow{rows_.col(i)}; },
          [&](Index i, Index leaf) { tree.add_values(leaf, sums_.data + i, sums_.stride); });
    }
    for (Index i = grouped_rows; i < sums_.rows; ++i) {
      traverse<IsNumeric>(
          std::ssize(trees), [&](Index t) -> const Tree& { return trees[t]; },
          [&](Index /*t*/) { return PackedRow{rows_.col(i)}; },
          [&](Index t, Index leaf) { trees[t].add_values(leaf, sums_.data + i, sums_.stride); });
    }
  }

  const Ensemble* ensemble_;
  PaddedMatrix rows_;  ///< A column for each row.
  PaddedMatrix sums_;
  bool is_complete_ = true;
  Index added_tree_count_ = 0;
};

}  // namespace statlearn::detail
