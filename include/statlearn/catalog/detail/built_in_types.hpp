#pragma once

#include <statlearn/statlearn.hpp>

// The types that parse_regressor and parse_classifier know by name, apart from the wrappers.

namespace statlearn::detail {

template <class... Types>
struct TypeList {};

template <class Y>
struct BuiltInTypes;

template <>
struct BuiltInTypes<Vector> {
  static constexpr const char* kind = "regressor";
  using Estimators =
      TypeList<LeastSquares, Ridge, Lasso, ElasticNet, Glm, QuantileRegression, BestSubset,
               Stepwise, KnnRegressor, SmoothingSpline, KernelSmoother, Loess, Category, Additive,
               TreeRegressor, ForestRegressor, BoostingRegressor, SvmRegressor, MlpRegressor>;
  using Splitters = TypeList<KFold, LeaveOneOut, Holdout, GroupKFold, TimeSeriesSplit, FixedFolds>;
  using RepeatableSplitters = TypeList<KFold, Holdout, GroupKFold>;
  using Losses = TypeList<SquaredError, AbsoluteError, Pinball>;
};

template <>
struct BuiltInTypes<Labels> {
  static constexpr const char* kind = "classifier";
  using Estimators = TypeList<Logistic, Lasso, ElasticNet, IndicatorRegression, Lda, Qda,
                              NaiveBayes, KnnClassifier, Additive, TreeClassifier, ForestClassifier,
                              BoostingClassifier, SvmClassifier, MlpClassifier, LabelSpreading>;
  using Splitters = TypeList<KFold, StratifiedKFold, LeaveOneOut, Holdout, GroupKFold,
                             TimeSeriesSplit, FixedFolds>;
  using RepeatableSplitters = TypeList<KFold, StratifiedKFold, Holdout, GroupKFold>;
  using Losses = TypeList<ZeroOne, LossMatrix, Brier, LogLoss>;
};

using BuiltInSteps = TypeList<Standardize, Impute, OneHotEncoder, TargetEncoder, RankTransform,
                              PowerTransform, Polynomial, Interactions, NaturalSpline, BSpline,
                              StepFunction, SelectFeatures, Pca, Isomap, KMeans, GaussianMixture>;

template <class... Types>
std::vector<std::string> list_type_names(TypeList<Types...> /*types*/) {
  return {std::string(get_type_name<Types>())...};
}

}  // namespace statlearn::detail
