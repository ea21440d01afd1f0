#pragma once

#include <statlearn/protocol/out_of_fold.hpp>
#include <statlearn/smooth/detail/loess_fit.hpp>

namespace statlearn {

/// Local polynomial regression (Cleveland and Devlin 1988): least squares with the weights (1 - (d
/// / h)^3)^3, where h is the distance to the floor(span n)-th nearest row.
struct Loess {
  double span = 0.75;  ///< Above 1, h is the distance to the furthest row times its root.
  Index degree = 2;    ///< 0, 1 or 2.

  /// Each refits, with lower weights for rows that have larger residuals. R's "symmetric" is 3.
  Index robustness_iterations = 0;
  bool normalize = true;  ///< Measure distance in each column's standard deviations.
  Surface surface = Surface::automatic;

  static constexpr Index max_columns = 6;

  /// Takes (X, y) or (X, y, weights), and then optionally a Run.
  template <class... Data>
  [[nodiscard]] auto fit(const Data&... data) const -> FitResult<Loess, Data...> {
    return fit_estimator(*this, data...);
  }
};

template <>
struct EstimatorTraits<Loess> : ViewEstimatorTraits<Vector> {
  static constexpr std::string_view name = "Loess::fit";
  static constexpr Capabilities capabilities{.weights = true};

  static void validate_options(const Loess& options, const FitContext& context) {
    if (options.span <= 0 || !detail::is_finite(options.span))
      detail::fail<InvalidInput>(
          {context.caller_name, ": span must be finite and above 0, got ", options.span});
    if (options.degree < 0 || options.degree > 2)
      detail::fail<InvalidInput>(
          {context.caller_name, ": degree must be 0, 1 or 2, got ", options.degree});
    detail::check_at_least(context.caller_name, "robustness_iterations",
                           options.robustness_iterations, 0);
  }

  template <class Y>
  static LoessModel fit(const Loess& options, const DatasetView<Y>& dataset,
                        const FitContext& /*context*/) {
    return detail::fit_loess(options, dataset.features, dataset.response);
  }

  static constexpr auto list_options(auto visit) {
    return visit("span", &Loess::span, "degree", &Loess::degree, "robustness_iterations",
                 &Loess::robustness_iterations, "normalize", &Loess::normalize, "surface",
                 &Loess::surface);
  }
};

STATLEARN_PRECOMPILED_ESTIMATOR(Loess, Vector);

}  // namespace statlearn
