#pragma once

#include <statlearn/neighbors/detail/knn_traits.hpp>
#include <statlearn/neighbors/knn_model.hpp>
#include <statlearn/neighbors/options.hpp>
#include <statlearn/protocol/out_of_fold.hpp>

// Both estimators are exact. Rows tied at the k-th distance, to 1e-12 relative, share the remaining
// weight equally, so the order of the rows never matters.

namespace statlearn {

/// Predicts the mean or median response of the k nearest rows (ESL, 2nd ed., eq. 2.8).
struct KnnRegressor {
  Index k = 5;  ///< From 1 to the number of rows. Larger trades variance for bias.
  Weights weights = Weights::uniform;
  Distance distance = Distance::euclidean;
  Search search = Search::automatic;
  Average average = Average::mean;

  /// Takes (X, y), and then optionally a Run.
  template <class... Data>
  [[nodiscard]] auto fit(const Data&... data) const -> FitResult<KnnRegressor, Data...> {
    return fit_estimator(*this, data...);
  }
};

template <>
struct EstimatorTraits<KnnRegressor> : detail::KnnTraits<KnnRegressor, Vector> {
  static constexpr std::string_view name = "KnnRegressor::fit";

  static constexpr auto list_options(auto visit) {
    return visit("k", &KnnRegressor::k, "weights", &KnnRegressor::weights, "distance",
                 &KnnRegressor::distance, "search", &KnnRegressor::search, "average",
                 &KnnRegressor::average);
  }
};

/// Predicts the class with the most votes among the k nearest rows (ESL, 2nd ed., section 13.3).
struct KnnClassifier {
  Index k = 5;  ///< From 1 to the number of rows. Larger trades variance for bias.
  Weights weights = Weights::uniform;
  Distance distance = Distance::euclidean;
  Search search = Search::automatic;

  /// Takes (X, y), and then optionally a Run.
  template <class... Data>
  [[nodiscard]] auto fit(const Data&... data) const -> FitResult<KnnClassifier, Data...> {
    return fit_estimator(*this, data...);
  }
};

template <>
struct EstimatorTraits<KnnClassifier> : detail::KnnTraits<KnnClassifier, Labels> {
  static constexpr std::string_view name = "KnnClassifier::fit";

  static constexpr auto list_options(auto visit) {
    return visit("k", &KnnClassifier::k, "weights", &KnnClassifier::weights, "distance",
                 &KnnClassifier::distance, "search", &KnnClassifier::search);
  }
};

STATLEARN_PRECOMPILED_ESTIMATOR(KnnRegressor, Vector);
STATLEARN_PRECOMPILED_ESTIMATOR(KnnClassifier, Labels);

}  // namespace statlearn
