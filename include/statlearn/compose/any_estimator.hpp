#pragma once

#include <ostream>

#include <statlearn/compose/detail/erased_estimator.hpp>

namespace statlearn {

/// Any estimator for a response of type Y, the user's too, with its shortcuts. With Output = Matrix
/// it is any transformer. Copies share what it holds.
template <class Y, class Output>
class AnyEstimator {
 public:
  template <class E>
    requires(!std::same_as<E, AnyEstimator> &&
             (std::same_as<Output, Matrix> ? detail::TransformerOf<E, Y>
                                           : detail::EstimatorOf<E, Y>))
  AnyEstimator(E estimator)
      : child_{detail::EstimatorHolder<E, Y, Output>::make(std::move(estimator))} {}

  explicit AnyEstimator(typename detail::ErasedEstimator<Y, Output>::Pointer held)
      : child_{std::move(held)} {}

  /// Takes (X, y) or (X, y, weights), and then optionally a Run. Weights for an estimator that
  /// cannot take them are InvalidInput.
  template <class... Data>
  [[nodiscard]] auto fit(const Data&... data) const -> FitResult<AnyEstimator, Data...> {
    return fit_estimator(*this, data...);
  }

  /// The held estimator if its type is E, and otherwise null.
  template <class E>
  [[nodiscard]] const E* get_if() const {
    return static_cast<const E*>(child_.held->get_if(typeid(E)));
  }

  /// Its type, and the options that differ from their defaults.
  [[nodiscard]] std::string to_string() const { return child_.held->format(); }

  friend std::ostream& operator<<(std::ostream& out,
                                  const std::same_as<AnyEstimator> auto& estimator) {
    return out << estimator.to_string();
  }

  /// Whether two transformers are known to be the same.
  bool operator==(const AnyEstimator& other) const
    requires std::same_as<Output, Matrix>
  {
    return child_.held == other.child_.held || child_.held->is_same_step(*other.child_.held);
  }

 private:
  friend struct EstimatorTraits<AnyEstimator>;

  detail::ErasedChild<Y, Output> child_;
};

using AnyRegressor = AnyEstimator<Vector>;
using AnyClassifier = AnyEstimator<Labels>;

/// Any step of a pipeline whose response has the type Y.
template <class Y>
using AnyTransformer = AnyEstimator<Y, Matrix>;

template <class Y, class Output>
struct EstimatorTraits<AnyEstimator<Y, Output>> : ViewEstimatorTraits<Y> {
  using Any = AnyEstimator<Y, Output>;
  static constexpr bool is_transformer = std::same_as<Output, Matrix>;

  static constexpr std::string_view name =
      std::same_as<Y, Labels> ? "AnyClassifier::fit" : "AnyRegressor::fit";

  /// What is held decides at run time.
  static constexpr Capabilities capabilities{
      .weights = true, .removed_offsets = is_transformer, .shortcut = detail::any_task};

  static void visit_children(auto& any, auto visitor) { visitor(any.child_); }
  static std::string format(const Any& any) { return any.to_string(); }
  static Any add_encoders(const Any& any) { return Any(any.child_.held->add_encoders()); }

  static AnyModel<Output> fit(const Any& any, const DatasetView<Y>& dataset,
                              const FitContext& context) {
    check_weights(any, dataset.features.weights);
    return any.child_.held->fit(dataset, context);
  }

  /// The candidates of each type share its shortcut.
  static bool predict_out_of_fold(const Candidates<Any>& candidates,
                                  const CrossValidationTask<Y>& task, PredictionSink<Y>& sink)
    requires(!is_transformer)
  {
    const auto have_same_type = [](const Any& a, const Any& b) {
      return a.child_.held->get_type() == b.child_.held->get_type();
    };
    Candidates<Any> declined;
    for (const Candidates<Any>& group : detail::group_candidates(candidates, have_same_type)) {
      sink.with_error_context(group[0].id, -1,
                              [&] { check_weights(group[0].estimator, task.features.weights); });
      if (!group[0].estimator.child_.held->try_shortcut(group, task, sink))
        declined.insert(declined.end(), group.begin(), group.end());
    }
    if (declined.size() == candidates.size()) return false;
    if (!declined.empty()) detail::refit_each(declined, task, sink);
    return true;
  }

  static std::optional<detail::LinearFolds> fit_linear_folds(const Any& any,
                                                             const AnyModel<Output>& model,
                                                             const CrossValidationTask<Y>& task) {
    return any.child_.held->fit_linear_folds(model, task);
  }

  static std::optional<detail::DeferredStep> defer_step(const Any& any, const SampleView& X,
                                                        const SplitRange& splits,
                                                        PendingTransform earlier) {
    return any.child_.held->defer_step(X, splits, earlier);
  }

  static std::pair<AnyModel<Output>, Matrix> fit_transform(const Any& any,
                                                           const DatasetView<Y>& dataset,
                                                           const FitContext& context)
    requires is_transformer
  {
    return any.child_.held->fit_transform(dataset, context);
  }

  /// A pipeline gives weights only to those of its transformers that take them.
  static void check_weights(const Any& any, const double* weights) {
    if (is_transformer || weights == nullptr || any.child_.held->takes_weights()) return;
    detail::fail<InvalidInput>(
        {any.to_string(), " cannot be fitted with weights: it has no fit(X, y, weights)"});
  }
};

STATLEARN_PRECOMPILED_ESTIMATOR(AnyRegressor, Vector);
STATLEARN_PRECOMPILED_ESTIMATOR(AnyClassifier, Labels);
STATLEARN_PRECOMPILED(
    class detail::EstimatorHolder<detail::Encoded<AnyRegressor>, Vector, Vector, true>);
STATLEARN_PRECOMPILED(
    class detail::EstimatorHolder<detail::Encoded<AnyClassifier>, Labels, Labels, true>);

}  // namespace statlearn
