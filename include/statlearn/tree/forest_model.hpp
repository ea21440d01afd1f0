#pragma once

#include <optional>

#include <statlearn/core/field_constraints.hpp>
#include <statlearn/results/importance.hpp>
#include <statlearn/tree/detail/ensemble_model.hpp>

namespace statlearn {

/// Each training row as predicted by the trees that did not draw it (ESL, 2nd ed., section 15.3.1).
template <class Y>
struct OutOfBag {
  double error = 0;              ///< The mean squared error, or the misclassification rate.
  std::vector<Index> rows = {};  ///< All the rows, apart from any that every tree drew.
  Y predictions = {};            ///< For each of `rows`.
  Matrix probabilities = {};     ///< The same, for a classifier.

  static auto fields(auto visit) {
    return visit("error", &OutOfBag::error, "rows", detail::require_non_negative(&OutOfBag::rows),
                 "predictions", detail::require_not_nan(&OutOfBag::predictions), "probabilities",
                 detail::require_non_negative(&OutOfBag::probabilities));
  }
  [[nodiscard]] bool is_consistent() const {
    return predictions.size() == std::ssize(rows) &&
           (probabilities.size() == 0 || probabilities.rows() == std::ssize(rows));
  }
};

/// The model of a ForestRegressor or a ForestClassifier: the mean of its trees' means or class
/// fractions.
template <class Y>
class ForestModel : public detail::EnsembleModel<Y> {
 public:
  ForestModel(detail::Ensemble ensemble, OutOfBag<Y> out_of_bag, Matrix permutation_errors)
      : detail::EnsembleModel<Y>(std::move(ensemble)),
        out_of_bag_(std::move(out_of_bag)),
        permutation_errors_(std::move(permutation_errors)) {}

  [[nodiscard]] Index trees() const { return std::ssize(this->ensemble().trees); }

  [[nodiscard]] const OutOfBag<Y>& out_of_bag() const {
    check_out_of_bag("out_of_bag");
    return out_of_bag_;
  }

  /// What shuffling a column adds to a tree's error on its own out-of-bag rows, averaged over the
  /// trees (ESL, 2nd ed., section 15.3.2). The standard errors are from the spread of the trees.
  [[nodiscard]] Importance permutation_importance(std::vector<std::string> names = {}) const {
    constexpr std::string_view caller_name = "permutation_importance";
    check_out_of_bag(caller_name);
    if (permutation_errors_.size() == 0)
      detail::fail<InvalidInput>(
          {caller_name, ": fit the forest with .permutation_importance = true"});
    const Index columns = this->ensemble().columns();
    for (Index j = names.empty() ? 0 : columns; j < columns; ++j)
      names.push_back(detail::join({"column ", j}));
    if (std::ssize(names) != columns) {
      detail::fail<InvalidInput>(
          {caller_name, ": there are ", names.size(), " names for ", columns, " columns"});
    }
    const Vector increases = permutation_errors_.col(0).head(columns);
    return {permutation_errors_(columns, 0), increases, permutation_errors_.col(1).head(columns),
            std::move(names), detail::argsort_descending(increases)};
  }

  static constexpr const char* saved_name =
      std::same_as<Y, Labels> ? "ForestClassifierModel" : "ForestRegressorModel";
  static auto fields(auto visit) {
    return visit("ensemble", &ForestModel::ensemble, "out_of_bag", &ForestModel::out_of_bag_,
                 "shuffled", &ForestModel::permutation_errors_);
  }
  [[nodiscard]] bool is_consistent() const {
    return detail::EnsembleModel<Y>::is_consistent() &&
           (permutation_errors_.size() == 0 ||
            (permutation_errors_.rows() == this->ensemble().columns() + 1 &&
             permutation_errors_.cols() == 2));
  }

 private:
  void check_out_of_bag(std::string_view caller_name) const {
    if (!out_of_bag_.rows.empty()) return;
    detail::fail<FitError>({caller_name,
                            ": no row is out of bag, because every tree drew every row; set "
                            "bootstrap = true or use cross_validate"});
  }

  OutOfBag<Y> out_of_bag_;
  /// The mean over the trees and its standard error, with a row for the increase in error from each
  /// column and a last row for the error itself. Empty unless it was requested.
  Matrix permutation_errors_;
};

template <class Y>
class RowEvaluator<ForestModel<Y>> : public detail::EnsembleEvaluator<Y> {
 public:
  using detail::EnsembleEvaluator<Y>::EnsembleEvaluator;
};

using ForestRegressorModel = ForestModel<Vector>;
using ForestClassifierModel = ForestModel<Labels>;

}  // namespace statlearn
