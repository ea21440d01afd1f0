#pragma once

#include <statlearn/linear/detail/elastic_net_traits.hpp>
#include <statlearn/protocol/out_of_fold.hpp>

namespace statlearn {

/// Minimises RSS / 2n, or for two classes -log-likelihood / n, plus lambda (alpha |b|_1 + (1 -
/// alpha) |b|^2 / 2) (ESL, 2nd ed., eq. 3.91). The intercept is free, and the columns keep their
/// units. The model is a LinearModel for a floating response, and a LogisticModel for labels.
struct ElasticNet {
  double lambda = 1;   ///< Finite and >= 0. penalty_grid gives the range that is worth trying.
  double alpha = 0.5;  ///< From 0, which is ridge, to 1, which is the lasso.
  bool intercept = true;

  /// Takes (X, y), (X, y, weights) or (moments), and then optionally a Run.
  template <class... Data>
  [[nodiscard]] auto fit(const Data&... data) const -> FitResult<ElasticNet, Data...> {
    return fit_estimator(*this, data...);
  }
};

template <>
struct EstimatorTraits<ElasticNet> : detail::ElasticNetTraits<ElasticNet> {
  static constexpr std::string_view name = "ElasticNet::fit";
  static double get_alpha(const ElasticNet& net) { return net.alpha; }

  static constexpr auto list_options(auto visit) {
    return visit("lambda", &ElasticNet::lambda, "alpha", &ElasticNet::alpha, "intercept",
                 &ElasticNet::intercept);
  }
};

/// The elastic net with alpha = 1: minimises RSS / 2n + lambda |b|_1 (ESL, 2nd ed., eq. 3.52), or
/// for two classes -log-likelihood / n + lambda |b|_1. It sets slopes to exactly zero.
struct Lasso {
  double lambda = 1;  ///< Finite and >= 0. penalty_grid gives the range that is worth trying.
  bool intercept = true;

  /// Takes (X, y), (X, y, weights) or (moments), and then optionally a Run.
  template <class... Data>
  [[nodiscard]] auto fit(const Data&... data) const -> FitResult<Lasso, Data...> {
    return fit_estimator(*this, data...);
  }
};

template <>
struct EstimatorTraits<Lasso> : detail::ElasticNetTraits<Lasso> {
  static constexpr std::string_view name = "Lasso::fit";
  static double get_alpha(const Lasso& /*lasso*/) { return 1; }

  static constexpr auto list_options(auto visit) {
    return visit("lambda", &Lasso::lambda, "intercept", &Lasso::intercept);
  }
};

STATLEARN_PRECOMPILED_ESTIMATOR(ElasticNet, Vector);
STATLEARN_PRECOMPILED_ESTIMATOR(ElasticNet, Labels);
STATLEARN_PRECOMPILED_ESTIMATOR(Lasso, Vector);
STATLEARN_PRECOMPILED_ESTIMATOR(Lasso, Labels);

}  // namespace statlearn
