#pragma once

#include <map>
#include <optional>

#include <statlearn/protocol/out_of_fold.hpp>
#include <statlearn/svm/detail/svm_fit.hpp>

namespace statlearn {

/// The support vector classifier: minimises |w|^2 / 2 + cost * the sum of hinge losses (ESL, 2nd
/// ed., sections 12.2 and 12.3), for each pair of classes. The columns are not rescaled.
struct SvmClassifier {
  double cost = 1;                   ///< Above 0. Larger fits the training rows more closely.
  std::optional<double> gamma = {};  ///< By default 1 over the sum of the columns' variances.
  AnyKernel kernel = SvmKernel::rbf;
  Index degree = 3;                          ///< Of the polynomial kernel.
  double offset = 1;                         ///< Likewise.
  std::map<int, double> class_weights = {};  ///< Factors of the cost, by label. Other labels get 1.
  bool balanced = false;  ///< Also divide the cost by each class's size, relative to the mean size.
  double tolerance = 1e-4;  ///< For the violation of the optimality conditions, in margins.
  std::optional<Index> max_iterations = {};  ///< By default ten million, or 100 n if that is more.
  double cache_megabytes = 200;              ///< For columns of the kernel matrix, for each thread.

  /// Takes (X, y) or (X, y, weights), and then optionally a Run.
  template <class... Data>
  [[nodiscard]] auto fit(const Data&... data) const -> FitResult<SvmClassifier, Data...> {
    return fit_estimator(*this, data...);
  }
};

template <>
struct EstimatorTraits<SvmClassifier> : detail::SvmTraits<SvmClassifier, Labels> {
  static constexpr std::string_view name = "SvmClassifier::fit";

  static constexpr auto list_options(auto visit) {
    return visit("cost", &SvmClassifier::cost, "gamma", &SvmClassifier::gamma, "kernel",
                 &SvmClassifier::kernel, "degree", &SvmClassifier::degree, "offset",
                 &SvmClassifier::offset, "class_weights", &SvmClassifier::class_weights, "balanced",
                 &SvmClassifier::balanced, "tolerance", &SvmClassifier::tolerance, "max_iterations",
                 &SvmClassifier::max_iterations, "cache_megabytes",
                 &SvmClassifier::cache_megabytes);
  }
};

/// Support vector regression: the same, with the loss max(|residual| - epsilon, 0) (ESL, 2nd ed.,
/// section 12.3.6). The other options are those of SvmClassifier.
struct SvmRegressor {
  std::optional<double> cost = {};  ///< By default the spread of y, which outliers do not inflate.
  std::optional<double> gamma = {};
  std::optional<double> epsilon = {};  ///< By default a tenth of that.
  AnyKernel kernel = SvmKernel::rbf;
  Index degree = 3;
  double offset = 1;
  double tolerance = 1e-4;  ///< In units of that spread.
  std::optional<Index> max_iterations = {};
  double cache_megabytes = 200;

  /// Takes (X, y) or (X, y, weights), and then optionally a Run.
  template <class... Data>
  [[nodiscard]] auto fit(const Data&... data) const -> FitResult<SvmRegressor, Data...> {
    return fit_estimator(*this, data...);
  }
};

template <>
struct EstimatorTraits<SvmRegressor> : detail::SvmTraits<SvmRegressor, Vector> {
  static constexpr std::string_view name = "SvmRegressor::fit";

  static constexpr auto list_options(auto visit) {
    return visit("cost", &SvmRegressor::cost, "gamma", &SvmRegressor::gamma, "epsilon",
                 &SvmRegressor::epsilon, "kernel", &SvmRegressor::kernel, "degree",
                 &SvmRegressor::degree, "offset", &SvmRegressor::offset, "tolerance",
                 &SvmRegressor::tolerance, "max_iterations", &SvmRegressor::max_iterations,
                 "cache_megabytes", &SvmRegressor::cache_megabytes);
  }
};

STATLEARN_PRECOMPILED_ESTIMATOR(SvmRegressor, Vector);
STATLEARN_PRECOMPILED_ESTIMATOR(SvmClassifier, Labels);

}  // namespace statlearn
