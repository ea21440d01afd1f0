#pragma once

#include <statlearn/protocol/out_of_fold.hpp>
#include <statlearn/unsupervised/detail/mixture_fit.hpp>

namespace statlearn {

/// A mixture of Gaussians, fitted by EM from starts that k-means finds on standardised columns,
/// and on those columns and principal components that show clusters on their own.
struct GaussianMixture {
  Index components = 2;
  CovarianceForm covariance = CovarianceForm::full;
  Index restarts = 5;  ///< On all the columns. The run with the highest likelihood is kept.
  Index max_iterations = 500;
  double tolerance = 1e-6;  ///< For the change in the log-likelihood of a row.

  /// Each component also counts this many rows with the covariance found within the starting
  /// clusters, so none can collapse onto a few rows (Fraley and Raftery 2007). 0 is plain maximum
  /// likelihood.
  double prior_rows = 1;
  Seed seed = 0;

  /// Takes (X), and then optionally a Run.
  template <class... Data>
  [[nodiscard]] auto fit(const Data&... data) const -> FitResult<GaussianMixture, Data...> {
    return fit_estimator(*this, data...);
  }
};

template <>
struct EstimatorTraits<GaussianMixture> : ViewEstimatorTraits<NoResponse> {
  static constexpr std::string_view name = "GaussianMixture::fit";

  static void validate_options(const GaussianMixture& options, const FitContext& context) {
    detail::check_at_least(context.caller_name, "components", options.components, 1);
    detail::check_at_least(context.caller_name, "restarts", options.restarts, 1);
    detail::check_at_least(context.caller_name, "max_iterations", options.max_iterations, 1);
    detail::check_non_negative(context.caller_name, "tolerance", options.tolerance);
    detail::check_non_negative(context.caller_name, "prior_rows", options.prior_rows);
  }

  template <class Y>
  static GaussianMixtureModel fit(const GaussianMixture& options, const DatasetView<Y>& dataset,
                                  const FitContext& context) {
    return detail::fit_mixture(options, dataset.features, context);
  }

  static constexpr auto list_options(auto visit) {
    return visit("components", &GaussianMixture::components, "covariance",
                 &GaussianMixture::covariance, "restarts", &GaussianMixture::restarts,
                 "max_iterations", &GaussianMixture::max_iterations, "tolerance",
                 &GaussianMixture::tolerance, "prior_rows", &GaussianMixture::prior_rows, "seed",
                 &GaussianMixture::seed);
  }
};

STATLEARN_PRECOMPILED_FIT(GaussianMixture, NoResponse);

}  // namespace statlearn
