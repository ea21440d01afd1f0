#pragma once

#include <statlearn/bayes/detail/qda_method.hpp>
#include <statlearn/bayes/gaussian_model.hpp>
#include <statlearn/protocol/out_of_fold.hpp>

namespace statlearn {

/// Quadratic discriminant analysis: each class is Gaussian with its own covariance, of divisor
/// n_k - 1 (ESL, 2nd ed., eq. 4.12). Without shrinkage, a singular one is a FitError.
struct Qda {
  double shrinkage = 0;  ///< From 0 to 1: how far each moves toward the pooled one's diagonal.
  Vector priors = {};    ///< As in Lda.
  Labels classes = {};

  /// Takes (X, y), (X, y, weights) or (moments), and then optionally a Run.
  template <class... Data>
  [[nodiscard]] auto fit(const Data&... data) const -> FitResult<Qda, Data...> {
    return fit_estimator(*this, data...);
  }
};

template <>
struct EstimatorTraits<Qda> : detail::GaussianTraits<Qda, detail::QdaMethod<>, GaussianModel> {
  static constexpr std::string_view name = "Qda::fit";

  static constexpr auto list_options(auto visit) {
    return visit("shrinkage", &Qda::shrinkage, "priors", &Qda::priors, "classes", &Qda::classes);
  }
};

STATLEARN_PRECOMPILED_ESTIMATOR(Qda, Labels);

}  // namespace statlearn
