#pragma once

#include <statlearn/assess/detail/row_dependence.hpp>
#include <statlearn/compose/conformal_model.hpp>
#include <statlearn/compose/detail/conformal_fit.hpp>
#include <statlearn/compose/detail/inner_splits.hpp>
#include <statlearn/protocol/detail/diagnostics.hpp>

// Split conformal prediction (Lei et al. 2018), and CV+ and jackknife+ (Barber, Candes, Ramdas and
// Tibshirani 2021). They are one formula, for one split, K folds or n.

namespace statlearn {

/// An estimator whose model has intervals(X, level), or for a probabilistic classifier sets(X,
/// level).
template <class E, class S>
struct Conformal {
  E estimator;
  S splitter;

  /// Takes (X, y), and then optionally a Run.
  template <class... Data>
  [[nodiscard]] auto fit(const Data&... data) const -> FitResult<Conformal, Data...> {
    return fit_estimator(*this, data...);
  }
};

template <class E, class S>
struct EstimatorTraits<Conformal<E, S>> : ViewEstimatorTraits<> {
  static constexpr std::string_view name = "conformal";

  template <class Y>
  static constexpr bool accepts_response = detail::FitsOneResponse<E, Y>;

  static void visit_children(auto& wrapper, auto visitor) {
    visitor(wrapper.splitter);
    visitor(wrapper.estimator);
  }

  static auto map_estimators(const Conformal<E, S>& wrapper, auto map) {
    return conformal(map(wrapper.estimator), wrapper.splitter);
  }

  template <class Y>
  static ConformalModel<E, Y> fit(const Conformal<E, S>& wrapper, const DatasetView<Y>& dataset,
                                  const FitContext& context) {
    std::optional<ConformalModel<E, Y>> model;
    if constexpr (!detail::require_estimator<E, Y>() || !detail::require_splitter<S, Y>()) {
    } else if constexpr (detail::is_specialization_of<S, detail::OneOf>) {
      detail::visit_held(wrapper.splitter, [&]<class Held>(const Held& held) {
        model.emplace(
            EstimatorTraits<Conformal<E, Held>>::fit({wrapper.estimator, held}, dataset, context));
      });
    } else if constexpr (std::same_as<Y, Vector> || ProbabilisticClassifier<E>) {
      const SampleView& X = dataset.features;
      const auto splitter =
          detail::bind_splitter(wrapper.splitter, detail::get_row_structure(X), true);
      const detail::RowDependence dependence = detail::get_row_dependence(splitter);
      if (dependence.is_time_series()) {
        detail::fail<InvalidInput>(
            {name,
             ": the rows of a time series are not exchangeable, so no "
             "level of coverage holds; for a stationary series, use GroupKFold "
             "with long blocks of time as the groups"});
      }
      // Groups are exchangeable units already, whatever copies they hold.
      const detail::RowGroups copies = dependence.groups != nullptr
                                           ? detail::RowGroups{}
                                           : detail::find_row_copies(X, dataset.response);
      const auto fit_on_splits = [&](const detail::SplitSet& split_set) {
        model.emplace(detail::ConformalFitter<E, Y>(
                          wrapper.estimator, dataset, context, split_set, copies,
                          detail::find_row_clusters(dependence, split_set, X.rows()))
                          .run());
      };
      detail::with_inner_splits(name, wrapper.splitter, dataset, fit_on_splits);
    } else {
      [[maybe_unused]] constexpr bool is_valid = detail::require_probabilities<E>();
    }
    return std::move(*model);
  }

  static std::string format_with(const Conformal<E, S>& wrapper, auto format) {
    return detail::join(
        {"conformal(", format(wrapper.estimator), ", ", format(wrapper.splitter), ")"});
  }
};

/// With Holdout this is split conformal prediction, with KFold CV+, and with LeaveOneOut
/// jackknife+.
template <class E, class S>
[[nodiscard]] Conformal<E, S> conformal(E estimator, S splitter) {
  return {std::move(estimator), std::move(splitter)};
}

}  // namespace statlearn
