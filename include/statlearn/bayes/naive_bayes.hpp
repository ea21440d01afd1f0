#pragma once

#include <statlearn/bayes/detail/naive_bayes_method.hpp>
#include <statlearn/bayes/gaussian_model.hpp>
#include <statlearn/protocol/out_of_fold.hpp>

namespace statlearn {

/// Gaussian naive Bayes: the columns are independent within each class, with variances of divisor
/// n_k - 1 (ESL, 2nd ed., section 6.6.3). Where a column is constant within a class, its variance
/// there is 1e-9 of that same column's pooled variance.
struct NaiveBayes {
  Vector priors = {};  ///< As in Lda.
  Labels classes = {};

  /// Takes (X, y), (X, y, weights) or (moments), and then optionally a Run.
  template <class... Data>
  [[nodiscard]] auto fit(const Data&... data) const -> FitResult<NaiveBayes, Data...> {
    return fit_estimator(*this, data...);
  }
};

template <>
struct EstimatorTraits<NaiveBayes>
    : detail::GaussianTraits<NaiveBayes, detail::NaiveBayesMethod<>, GaussianModel> {
  static constexpr std::string_view name = "NaiveBayes::fit";

  static constexpr auto list_options(auto visit) {
    return visit("priors", &NaiveBayes::priors, "classes", &NaiveBayes::classes);
  }
};

STATLEARN_PRECOMPILED_ESTIMATOR(NaiveBayes, Labels);

}  // namespace statlearn
