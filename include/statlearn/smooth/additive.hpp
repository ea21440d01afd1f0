#pragma once

#include <statlearn/linear/least_squares.hpp>
#include <statlearn/neighbors/knn.hpp>
#include <statlearn/protocol/out_of_fold.hpp>
#include <statlearn/smooth/additive_model.hpp>
#include <statlearn/smooth/detail/additive_fit.hpp>
#include <statlearn/smooth/kernel_smoother.hpp>
#include <statlearn/smooth/loess.hpp>

namespace statlearn {

/// An intercept plus a smooth function of each column (ESL, 2nd ed., section 9.1): the mean of a
/// real response, or the log odds for two classes. UserSmoothers lists any further types of
/// regressor that serve as smoothers.
template <Regressor... UserSmoothers>
struct AdditiveOf {
  using Smoother = std::variant<SmoothingSpline, LeastSquares, Category, Loess, KernelSmoother,
                                KnnRegressor, UserSmoothers...>;

  /// One for each column, or one for all. One for all is replaced by a line on a column of fewer
  /// than four values. Empty is SmoothingSpline{} for all, which chooses its own smoothness.
  std::vector<Smoother> smoothers;  // GCC 12 can crash on an initialiser here.

  /// Takes (X, y) or (X, y, weights), and then optionally a Run.
  template <class... Data>
  [[nodiscard]] auto fit(const Data&... data) const -> FitResult<AdditiveOf, Data...> {
    return fit_estimator(*this, data...);
  }
};

template <class... UserSmoothers>
struct EstimatorTraits<AdditiveOf<UserSmoothers...>> : ViewEstimatorTraits<Vector, Labels> {
  using Smoother = typename AdditiveOf<UserSmoothers...>::Smoother;
  using TermModel =
      std::variant<detail::SplineCurve, CategoryModel, detail::SmootherModel<Loess>,
                   detail::SmootherModel<KernelSmoother>, detail::SmootherModel<KnnRegressor>,
                   detail::SmootherModel<UserSmoothers>...>;

  static constexpr std::string_view name = "Additive::fit";
  static constexpr Capabilities capabilities{.weights = true};

  template <class Y>
  static AdditiveModel<Y, TermModel> fit(const AdditiveOf<UserSmoothers...>& options,
                                         const DatasetView<Y>& dataset,
                                         const FitContext& /*context*/) {
    return detail::AdditiveFitter<Smoother, TermModel, Y>(name, options.smoothers)
        .run(dataset.features, dataset.response);
  }

  /// As for SmoothingSpline, one for each term that chose its own smoothness and is not a line.
  template <class Y>
  static double count_search_freedom(const AdditiveOf<UserSmoothers...>& options,
                                     const AdditiveModel<Y, TermModel>& model,
                                     const DatasetView<Y>& dataset) {
    const std::vector<Smoother>& smoothers = options.smoothers;
    double count = 0;
    for (Index j = 0; j < dataset.features.cols(); ++j) {
      const Smoother smoother =
          smoothers.empty() ? SmoothingSpline{} : smoothers[smoothers.size() > 1 ? j : 0];
      const auto* spline = std::get_if<SmoothingSpline>(&smoother);
      if (spline != nullptr && EstimatorTraits<SmoothingSpline>::chooses_smoothness(*spline) &&
          model.curve(j).degrees_of_freedom > 1.01) {
        count += 1;
      }
    }
    return count;
  }

  static constexpr auto list_options(auto visit) {
    return visit("smoothers", &AdditiveOf<UserSmoothers...>::smoothers);
  }
};

using Additive = AdditiveOf<>;

STATLEARN_PRECOMPILED_ESTIMATOR(Additive, Vector);
STATLEARN_PRECOMPILED_ESTIMATOR(Additive, Labels);

namespace detail {

using BuiltInTerms = std::vector<FittedTerm<EstimatorTraits<Additive>::TermModel>>;

STATLEARN_PRECOMPILED(Matrix tabulate_terms(const BuiltInTerms&, const SampleView&));
STATLEARN_PRECOMPILED(Vector sum_terms(const BuiltInTerms&, double, const SampleView&));

}  // namespace detail

}  // namespace statlearn
