#pragma once

#include <cmath>

#include <statlearn/statlearn.hpp>

#include "comparison.hpp"

// What the four lists of methods share. Each is its own source file, which bounds the memory that
// the compiler needs.

inline constexpr const char* baseline_name = "baseline";
inline constexpr const char* too_slow = "it would take many minutes on this much data";

/// Predicts the training mean, or the commonest class, whatever the predictors say.
template <class Y>
struct Baseline {
  struct Model {
    typename Y::Scalar value;
    [[nodiscard]] Y predict(const sl::Matrix& X) const { return Y::Constant(X.rows(), value); }
  };

  [[nodiscard]] static Model fit(const sl::Matrix& /*X*/, const Y& y) {
    if constexpr (std::same_as<Y, sl::Vector>) {
      return {y.mean()};
    } else {
      std::vector<sl::Index> counts(y.maxCoeff() + 1, 0);
      for (const int label : y) ++counts[label];
      return {static_cast<int>(std::ranges::max_element(counts) - counts.begin())};
    }
  }
};

template <class Knn, class Y>
void evaluate_knn(MethodComparison<Y>& comparison) {
  const auto rows = static_cast<double>(comparison.rows());
  if (comparison.columns() > 5 &&
      rows * rows * static_cast<double>(comparison.columns() + 8) > 1e12) {
    return comparison.skip("k-NN", too_slow);
  }
  Setting k{"k", {1}, true};
  for (const double value : {2, 3, 5, 7, 10, 15, 20, 30, 50, 75, 100}) {
    if (value <= static_cast<double>(comparison.get_min_training_rows())) k.values.push_back(value);
  }
  comparison.evaluate("k-NN", k,
                      [](double value) { return Knn{.k = static_cast<sl::Index>(value)}; });
}

/// Roughly the arithmetic in one Newton step, with that many linear predictors.
template <class Y>
double estimate_newton_work(const MethodComparison<Y>& comparison, sl::Index outputs = 1) {
  const auto coefficients =
      static_cast<double>(std::min(comparison.rows(), comparison.columns()) * outputs);
  return (static_cast<double>(comparison.rows()) + coefficients) * coefficients * coefficients;
}

/// On standardised columns, every slope is zero once lambda passes the spread of the response.
template <class Y>
void evaluate_lasso(MethodComparison<Y>& comparison, const char* name, double spread) {
  Setting lambda{"lambda", {}, true};
  const double top = std::ceil(std::log10(spread));
  const int steps = comparison.columns() < comparison.rows() ? 20 : 12;
  for (int step = 0; step <= steps; ++step) lambda.values.push_back(std::pow(10, top - step / 4.0));
  comparison.evaluate(name, lambda, [](double value) { return sl::Lasso{.lambda = value}; });
}

template <class Y>
void evaluate_additive(MethodComparison<Y>& comparison, double max_cells) {
  if (5 * comparison.columns() > comparison.get_min_training_rows())
    return comparison.skip("additive splines", "it needs five rows for each column");
  const bool is_fast = comparison.columns() <= 300 &&
                       static_cast<double>(comparison.rows() * comparison.columns()) <= max_cells;
  comparison.evaluate_if(is_fast, too_slow, "additive splines", sl::Additive{});
}

/// A tree that is pruned by cross-validation. Its penalties come from its own training rows.
template <class Tree, class Y>
struct PrunedTree {
  sl::KFold folds;

  [[nodiscard]] auto fit(const sl::Matrix& X, const Y& y) const {
    const auto candidates = sl::penalty_grid(Tree{}, X, y, {.count = 30});
    return candidates[sl::tune(candidates, X, y, folds).best].fit(X, y);
  }
};

template <class Tree, class Forest, class Boosting, class Y>
void evaluate_trees(MethodComparison<Y>& comparison, sl::Index outputs = 1) {
  const auto cells = static_cast<double>(comparison.rows() * comparison.columns());
  comparison.evaluate_if(cells <= 3e6, too_slow, "pruned tree",
                         PrunedTree<Tree, Y>{comparison.inner_folds()});
  comparison.evaluate_if(cells <= 2e7, too_slow, "random forest",
                         Forest{.trees = cells <= 1e6 ? 500 : 100});
  // Each leaf costs a pass over the bins, however few the rows.
  const double work =
      (cells + 2000 * static_cast<double>(comparison.columns())) * static_cast<double>(outputs);
  if (work > 1e6) return comparison.evaluate_if(work <= 1e8, too_slow, "boosting", Boosting{});
  comparison.evaluate(
      "boosting", {"rounds", {5, 10, 20, 35, 50, 75, 100, 150, 200}, true},
      [](double value) { return Boosting{.rounds = static_cast<sl::Index>(value)}; });
}

/// `unit` is the usual cost.
template <class Svm, class Mlp, class Y>
void evaluate_svm_and_network(MethodComparison<Y>& comparison, double unit) {
  const auto rows = static_cast<double>(comparison.rows());
  const auto columns = static_cast<double>(comparison.columns());
  const double work = rows * rows * (columns + 30);
  if (work <= 5e9) {
    comparison.evaluate("SVM", {"cost", {0.1 * unit, 0.3 * unit, unit, 3 * unit, 10 * unit}, true},
                        [](double value) { return Svm{.cost = value}; });
  } else {
    comparison.evaluate_if(work <= 2e11, too_slow, "SVM", Svm{});
  }
  comparison.evaluate_if(rows * (columns + 30) <= 2e7, too_slow, "neural network", Mlp{});
}

inline double compute_standard_deviation(const sl::Vector& y) {
  return (y.array() - y.mean()).matrix().stableNorm() / std::sqrt(y.size());
}

void evaluate_parametric_methods(MethodComparison<sl::Vector>& comparison);
void evaluate_flexible_methods(MethodComparison<sl::Vector>& comparison);
void evaluate_parametric_methods(MethodComparison<sl::Labels>& comparison);
void evaluate_flexible_methods(MethodComparison<sl::Labels>& comparison);
