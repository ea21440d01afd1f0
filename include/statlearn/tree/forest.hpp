#pragma once

#include <statlearn/protocol/out_of_fold.hpp>
#include <statlearn/tree/detail/forest_traits.hpp>

namespace statlearn {

/// A random forest (Breiman 2001; ESL, 2nd ed., algorithm 15.1).
struct ForestRegressor {
  Index trees = 500;                             ///< More cost time and never overfit.
  std::optional<Index> features_per_split = {};  ///< By default p / 3. All p gives bagging.
  std::optional<Index> min_leaf = {};  ///< Rows in a leaf. By default 5, or n / 20 if that is less.
  Seed seed = 0;
  std::optional<Index> max_depth = {};
  bool bootstrap = true;                ///< Otherwise every tree gets every row.
  bool permutation_importance = false;  ///< Also measure that, on the out-of-bag rows.
  std::vector<Index> categories = {};   ///< Columns whose values are levels, in no order.

  /// Takes (X, y) or (X, y, weights), and then optionally a Run.
  template <class... Data>
  [[nodiscard]] auto fit(const Data&... data) const -> FitResult<ForestRegressor, Data...> {
    return fit_estimator(*this, data...);
  }

  bool operator==(const ForestRegressor&) const = default;
};

template <>
struct EstimatorTraits<ForestRegressor> : detail::ForestTraits<ForestRegressor, Vector> {
  static constexpr std::string_view name = "ForestRegressor::fit";

  static constexpr auto list_options(auto visit) {
    return visit("trees", &ForestRegressor::trees, "features_per_split",
                 &ForestRegressor::features_per_split, "min_leaf", &ForestRegressor::min_leaf,
                 "seed", &ForestRegressor::seed, "max_depth", &ForestRegressor::max_depth,
                 "bootstrap", &ForestRegressor::bootstrap, "permutation_importance",
                 &ForestRegressor::permutation_importance, "categories",
                 &ForestRegressor::categories);
  }
};

/// A random forest whose probabilities are the mean of the class fractions in its leaves. The
/// options are those of ForestRegressor.
struct ForestClassifier {
  Index trees = 500;
  std::optional<Index> features_per_split = {};  ///< By default the square root of p.
  std::optional<Index> min_leaf = {};            ///< By default 1.
  Seed seed = 0;
  std::optional<Index> max_depth = {};
  bool bootstrap = true;
  bool permutation_importance = false;
  std::vector<Index> categories = {};
  Impurity impurity = Impurity::gini;

  /// Takes (X, y) or (X, y, weights), and then optionally a Run.
  template <class... Data>
  [[nodiscard]] auto fit(const Data&... data) const -> FitResult<ForestClassifier, Data...> {
    return fit_estimator(*this, data...);
  }

  bool operator==(const ForestClassifier&) const = default;
};

template <>
struct EstimatorTraits<ForestClassifier> : detail::ForestTraits<ForestClassifier, Labels> {
  static constexpr std::string_view name = "ForestClassifier::fit";

  static constexpr auto list_options(auto visit) {
    return visit("trees", &ForestClassifier::trees, "features_per_split",
                 &ForestClassifier::features_per_split, "min_leaf", &ForestClassifier::min_leaf,
                 "seed", &ForestClassifier::seed, "max_depth", &ForestClassifier::max_depth,
                 "bootstrap", &ForestClassifier::bootstrap, "permutation_importance",
                 &ForestClassifier::permutation_importance, "categories",
                 &ForestClassifier::categories, "impurity", &ForestClassifier::impurity);
  }
};

STATLEARN_PRECOMPILED_ESTIMATOR(ForestRegressor, Vector);
STATLEARN_PRECOMPILED_ESTIMATOR(ForestClassifier, Labels);

}  // namespace statlearn
