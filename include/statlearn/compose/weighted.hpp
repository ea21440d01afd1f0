#pragma once

#include <optional>
#include <tuple>
#include <utility>

#include <statlearn/compose/detail/steps.hpp>
#include <statlearn/compose/detail/weighted_task.hpp>
#include <statlearn/data/weights.hpp>
#include <statlearn/metrics/detail/row_loss.hpp>
#include <statlearn/numerics/linear_folds.hpp>
#include <statlearn/protocol/out_of_fold.hpp>

namespace statlearn {
namespace detail {

template <class E, class Y>
using WeightedModelOf = std::remove_cvref_t<decltype(std::declval<const E&>().fit(
    std::declval<const Matrix&>(), std::declval<const Y&>(), std::declval<const Vector&>()))>;

}  // namespace detail

/// An estimator that is fitted with a weight for each row. The tools restrict the weights to each
/// training set. Relative weights are rescaled once, so a penalty means the same in every fold.
template <class E>
struct Weighted {
  E estimator;
  detail::SharedWeights weights;

  /// Takes (X, y), and then optionally a Run.
  template <class... Data>
  [[nodiscard]] auto fit(const Data&... data) const -> FitResult<Weighted, Data...> {
    return fit_estimator(*this, data...);
  }

  [[nodiscard]] Weighted subset(const std::vector<Index>& rows) const {
    return detail::select_rows(*this, rows);
  }
};

template <class E>
struct EstimatorTraits<Weighted<E>> : ViewEstimatorTraits<> {
  static constexpr std::string_view name = "weighted";
  static constexpr Capabilities capabilities{.shortcut = detail::any_task};
  using ModelInput = typename EstimatorTraits<E>::ModelInput;

  template <class Y>
  static constexpr bool accepts_response = requires {
    requires !std::same_as<Y, NoResponse> && detail::FitsWeighted<E, Y>;
    requires !detail::UsesViews<E> || detail::FitsAsStep<E, Y>;
  };

  static void visit_children(auto& wrapper, auto visitor) {
    visitor(wrapper.estimator);
    visitor(wrapper.weights);
  }

  static auto map_estimators(const Weighted<E>& wrapper, auto map) {
    return Weighted<decltype(map(wrapper.estimator))>{map(wrapper.estimator), wrapper.weights};
  }

  /// A user's estimator gets every row, also those of weight 0.
  template <class Y>
  static detail::WeightedModelOf<E, Y> fit(const Weighted<E>& wrapper,
                                           const DatasetView<Y>& dataset,
                                           const FitContext& context) {
    const Vector& weights = wrapper.weights.values();
    if constexpr (detail::UsesViews<E>) {
      return detail::fit_with_weights(
          wrapper.estimator, detail::to_step_dataset<E>(dataset),
          detail::normalize_weights(detail::estimator_name<E>, detail::PartialWeights(weights)),
          context);
    } else {
      detail::check_row_count(name, wrapper, dataset.features.rows());
      return detail::call_user_fit(dataset, [&](const Matrix& X) {
        return wrapper.estimator.fit(X, dataset.response, weights);
      });
    }
  }

  /// For a cross-fitted step. A row of weight 0 is transformed as a new row would be.
  template <class Y>
    requires detail::CrossFits<E, Y>
  static std::pair<detail::WeightedModelOf<E, Y>, Matrix> fit_transform(
      const Weighted<E>& wrapper, const DatasetView<Y>& dataset, const FitContext& context) {
    return detail::with_positive_weight_rows(
        name, dataset, wrapper.weights.values(),
        [&](const DatasetView<Y>& subset, const std::vector<Index>& rows) {
          auto [model, cross_fitted] = EstimatorTraits<E>::fit_transform(
              detail::select_rows(wrapper.estimator, rows), subset, context);
          Matrix values = detail::apply_step<E>(model, dataset.features);
          for (Index i = 0; i < cross_fitted.rows(); ++i) values.row(rows[i]) = cross_fitted.row(i);
          return std::pair(std::move(model), std::move(values));
        });
  }

  template <class Y>
    requires detail::HasShortcut<E, Y>
  static bool predict_out_of_fold(const Candidates<Weighted<E>>& candidates,
                                  const CrossValidationTask<Y>& task, PredictionSink<Y>& sink) {
    const auto groups = detail::group_candidates(
        candidates, [](const auto& a, const auto& b) { return a.weights == b.weights; });
    return detail::run_shortcut_by_group(groups, task, sink, [&](const auto& group) {
      const detail::WeightedTask<Y> inner(task, group[0].estimator.weights.values());
      return inner.can_be_fitted() &&
             detail::try_shortcut(detail::select_members(group, inner_estimator), inner.get_task(),
                                  sink);
    });
  }

  template <class Model>
    requires detail::HasLinearFolds<E>
  static std::optional<detail::LinearFolds> fit_linear_folds(
      const Weighted<E>& wrapper, const Model& model, const CrossValidationTask<Vector>& task) {
    const detail::WeightedTask<Vector> inner(task, wrapper.weights.values());
    if (!inner.can_be_fitted()) return {};
    return EstimatorTraits<E>::fit_linear_folds(wrapper.estimator, model, inner.get_task());
  }

  static constexpr auto inner_estimator = &Weighted<E>::estimator;
  static constexpr bool adapts_to_response = false;
  static const auto& get_inner_model(const auto& model) { return model; }

  template <class Y, class Use>
  static auto with_inner_dataset(const Weighted<E>& wrapper, DatasetView<Y> dataset,
                                 const FitContext& /*context*/, const Use& use) {
    dataset.features.weights = wrapper.weights.values().data();
    return use(std::as_const(dataset));
  }

  static std::string format_with(const Weighted<E>& wrapper, auto format) {
    return detail::join(
        {"weighted(", format(wrapper.estimator), ", ", format(wrapper.weights.values()), ")"});
  }
};

/// A loss whose mean over rows is weighted.
template <class L>
struct WeightedLoss {
  L loss;
  detail::SharedWeights weights;

  static constexpr bool needs_probabilities = detail::NeedsProbabilities<L>;

  /// The loss of one row, before its weight.
  template <class Truth, class Prediction>
    requires std::invocable<const L&, const Truth&, const Prediction&>
  double operator()(const Truth& truth, const Prediction& predicted) const {
    return loss(truth, predicted);
  }

  [[nodiscard]] WeightedLoss subset(const std::vector<Index>& rows) const {
    return {loss, weights.subset(rows)};
  }

  void check_options(std::string_view caller_name) const {
    detail::check_options(caller_name, loss);
  }

  void check_row_count(std::string_view caller_name, Index rows) const {
    weights.check_row_count(caller_name, rows);
  }

  [[nodiscard]] std::string format_with(auto format) const {
    return detail::join({"weighted(", format(loss), ", ", format(weights.values()), ")"});
  }
};

/// weighted(estimator, w) fits with the weights, and weighted(loss, w) scores with them.
template <class T>
[[nodiscard]] auto weighted(T estimator_or_loss, const RowWeights auto& weights) {
  detail::SharedWeights shared(detail::normalize_weights("weighted", weights));
  if constexpr (detail::FitsWeighted<T, Vector> || detail::FitsWeighted<T, Labels>) {
    return Weighted<T>{std::move(estimator_or_loss), std::move(shared)};
  } else {
    static_assert(!detail::Fits<T, Vector> && !detail::Fits<T, Labels>,
                  "to be weighted, the estimator needs a const member fit(X, y, weights)");
    static_assert(!detail::is_weighted_loss<T>, "this loss has weights already");
    return WeightedLoss<T>{std::move(estimator_or_loss), std::move(shared)};
  }
}

/// Candidates that share one copy of the weights.
template <class E>
[[nodiscard]] std::vector<Weighted<E>> weighted(const std::vector<E>& candidates,
                                                const RowWeights auto& weights) {
  static_assert(detail::FitsWeighted<E, Vector> || detail::FitsWeighted<E, Labels>,
                "to be weighted, the estimator needs a const member fit(X, y, weights)");
  const detail::SharedWeights shared(detail::normalize_weights("weighted", weights));
  std::vector<Weighted<E>> wrappers;
  wrappers.reserve(candidates.size());
  for (const E& candidate : candidates) wrappers.push_back({candidate, shared});
  return wrappers;
}

/// Each loss of a tuple.
template <class... Losses>
[[nodiscard]] std::tuple<WeightedLoss<Losses>...> weighted(const std::tuple<Losses...>& losses,
                                                           const RowWeights auto& weights) {
  const detail::SharedWeights shared(detail::normalize_weights("weighted", weights));
  return std::apply(
      [&](const Losses&... loss) { return std::tuple(WeightedLoss<Losses>{loss, shared}...); },
      losses);
}

}  // namespace statlearn
