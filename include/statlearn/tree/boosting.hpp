#pragma once

#include <statlearn/protocol/out_of_fold.hpp>
#include <statlearn/tree/detail/boosting_traits.hpp>

namespace statlearn {

/// Gradient boosting of regression trees (Friedman 2001; ESL, 2nd ed., section 10.10). Each column
/// is quantised into at most 255 bins, and each tree splits the leaf that gains most.
struct BoostingRegressor {
  Index rounds = 100;          ///< One tree each. Too many overfit: tune it, or set patience.
  double learning_rate = 0.1;  ///< In (0, 1]. Smaller needs more rounds, and often fits better.
  Index max_leaves = 31;
  std::optional<Index> min_leaf = {};  ///< Rows in a leaf. By default min(20, n / 20).
  std::optional<Index> max_depth = {};
  double lambda = 0;           ///< A ridge penalty on the leaves' values.
  double row_fraction = 1;     ///< Each row's probability of being used in a round.
  double column_fraction = 1;  ///< The fraction of the columns that each tree may use.

  /// If set, some rows are held out, and it stops when their loss has not fallen for this many
  /// rounds.
  std::optional<Index> patience = {};
  double validation_fraction = 0.1;  ///< The fraction held out.
  Seed seed = 0;
  std::vector<Index> categories = {};  ///< Columns whose values are levels, in no order.
  BoostingLoss loss = BoostingLoss::squared;
  double quantile = 0.5;  ///< For BoostingLoss::quantile.

  /// If set, it chooses the rows that are held out, in place of validation_fraction.
  ValidationSplitter validation_splitter = {};

  /// Takes (X, y) or (X, y, weights), and then optionally a Run.
  template <class... Data>
  [[nodiscard]] auto fit(const Data&... data) const -> FitResult<BoostingRegressor, Data...> {
    return fit_estimator(*this, data...);
  }

  bool operator==(const BoostingRegressor&) const = default;
};

template <>
struct EstimatorTraits<BoostingRegressor> : detail::BoostingTraits<BoostingRegressor, Vector> {
  static constexpr std::string_view name = "BoostingRegressor::fit";

  static constexpr auto list_options(auto visit) {
    return visit("rounds", &BoostingRegressor::rounds, "learning_rate",
                 &BoostingRegressor::learning_rate, "max_leaves", &BoostingRegressor::max_leaves,
                 "min_leaf", &BoostingRegressor::min_leaf, "max_depth",
                 &BoostingRegressor::max_depth, "lambda", &BoostingRegressor::lambda,
                 "row_fraction", &BoostingRegressor::row_fraction, "column_fraction",
                 &BoostingRegressor::column_fraction, "patience", &BoostingRegressor::patience,
                 "validation_fraction", &BoostingRegressor::validation_fraction, "seed",
                 &BoostingRegressor::seed, "categories", &BoostingRegressor::categories, "loss",
                 &BoostingRegressor::loss, "quantile", &BoostingRegressor::quantile,
                 "validation_splitter", &BoostingRegressor::validation_splitter);
  }
};

/// Gradient boosting of the log loss, with a tree each round for two classes, and one for each
/// class if there are more. The options are those of BoostingRegressor.
struct BoostingClassifier {
  Index rounds = 100;
  double learning_rate = 0.1;
  Index max_leaves = 31;
  std::optional<Index> min_leaf = {};
  std::optional<Index> max_depth = {};
  double lambda = 0.1;  ///< Keeps pure leaves from giving overconfident probabilities.
  double row_fraction = 1;
  double column_fraction = 1;
  std::optional<Index> patience = {};
  double validation_fraction = 0.1;
  Seed seed = 0;
  std::vector<Index> categories = {};
  ValidationSplitter validation_splitter = {};

  /// Takes (X, y) or (X, y, weights), and then optionally a Run.
  template <class... Data>
  [[nodiscard]] auto fit(const Data&... data) const -> FitResult<BoostingClassifier, Data...> {
    return fit_estimator(*this, data...);
  }

  bool operator==(const BoostingClassifier&) const = default;
};

template <>
struct EstimatorTraits<BoostingClassifier> : detail::BoostingTraits<BoostingClassifier, Labels> {
  static constexpr std::string_view name = "BoostingClassifier::fit";

  static constexpr auto list_options(auto visit) {
    return visit("rounds", &BoostingClassifier::rounds, "learning_rate",
                 &BoostingClassifier::learning_rate, "max_leaves", &BoostingClassifier::max_leaves,
                 "min_leaf", &BoostingClassifier::min_leaf, "max_depth",
                 &BoostingClassifier::max_depth, "lambda", &BoostingClassifier::lambda,
                 "row_fraction", &BoostingClassifier::row_fraction, "column_fraction",
                 &BoostingClassifier::column_fraction, "patience", &BoostingClassifier::patience,
                 "validation_fraction", &BoostingClassifier::validation_fraction, "seed",
                 &BoostingClassifier::seed, "categories", &BoostingClassifier::categories,
                 "validation_splitter", &BoostingClassifier::validation_splitter);
  }
};

STATLEARN_PRECOMPILED_ESTIMATOR(BoostingRegressor, Vector);
STATLEARN_PRECOMPILED_ESTIMATOR(BoostingClassifier, Labels);

}  // namespace statlearn
