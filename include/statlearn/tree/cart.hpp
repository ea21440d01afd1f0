#pragma once

#include <statlearn/protocol/out_of_fold.hpp>
#include <statlearn/tree/detail/cart_traits.hpp>
#include <statlearn/tree/tree_model.hpp>

// Trees, forests and boosting take NaN in X as a missing value. Their sizes count rows by weight.

namespace statlearn {

/// A regression tree, grown by exact splits and then pruned (ESL, 2nd ed., section 9.2.2).
struct TreeRegressor {
  double alpha = 0;  ///< The cost of a leaf, in squared error. 0 prunes nothing; see penalty_grid.
  std::optional<Index> min_leaf = {};  ///< Rows in a leaf. By default 5, or n / 20 if that is less.
  Index min_split = 2;                 ///< Rows that a node needs to be split.
  std::optional<Index> max_depth = {};
  std::optional<Index> max_leaves = {};  ///< If set, the leaf that gains most is split first.
  std::vector<Index> categories = {};    ///< Columns whose values are levels, in no order.

  /// Takes (X, y) or (X, y, weights), and then optionally a Run.
  template <class... Data>
  [[nodiscard]] auto fit(const Data&... data) const -> FitResult<TreeRegressor, Data...> {
    return fit_estimator(*this, data...);
  }

  bool operator==(const TreeRegressor&) const = default;
};

template <>
struct EstimatorTraits<TreeRegressor> : detail::CartTraits<TreeRegressor, Vector> {
  static constexpr std::string_view name = "TreeRegressor::fit";

  static constexpr auto list_options(auto visit) {
    return visit("alpha", &TreeRegressor::alpha, "min_leaf", &TreeRegressor::min_leaf, "min_split",
                 &TreeRegressor::min_split, "max_depth", &TreeRegressor::max_depth, "max_leaves",
                 &TreeRegressor::max_leaves, "categories", &TreeRegressor::categories);
  }
};

/// A classification tree (ESL, 2nd ed., section 9.2.3). The options are those of TreeRegressor.
struct TreeClassifier {
  double alpha = 0;  ///< The cost of a leaf, in rows misclassified.
  std::optional<Index> min_leaf = {};
  Index min_split = 2;
  std::optional<Index> max_depth = {};
  std::optional<Index> max_leaves = {};
  std::vector<Index> categories = {};
  Impurity impurity = Impurity::gini;

  /// Takes (X, y) or (X, y, weights), and then optionally a Run.
  template <class... Data>
  [[nodiscard]] auto fit(const Data&... data) const -> FitResult<TreeClassifier, Data...> {
    return fit_estimator(*this, data...);
  }

  bool operator==(const TreeClassifier&) const = default;
};

template <>
struct EstimatorTraits<TreeClassifier> : detail::CartTraits<TreeClassifier, Labels> {
  static constexpr std::string_view name = "TreeClassifier::fit";

  static constexpr auto list_options(auto visit) {
    return visit("alpha", &TreeClassifier::alpha, "min_leaf", &TreeClassifier::min_leaf,
                 "min_split", &TreeClassifier::min_split, "max_depth", &TreeClassifier::max_depth,
                 "max_leaves", &TreeClassifier::max_leaves, "categories",
                 &TreeClassifier::categories, "impurity", &TreeClassifier::impurity);
  }
};

STATLEARN_PRECOMPILED_ESTIMATOR(TreeRegressor, Vector);
STATLEARN_PRECOMPILED_ESTIMATOR(TreeClassifier, Labels);

}  // namespace statlearn
