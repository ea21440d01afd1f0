#pragma once

#include <statlearn/protocol/fit_estimator.hpp>

// An estimator that chooses its model by looking at y spends degrees of freedom beyond those of the
// model. Its traits report them by count_search_freedom(estimator, model, dataset).

namespace statlearn::detail {

template <class E, class Y>
consteval bool has_search_freedom() {
  if constexpr (DataAdapter<E>) {
    return has_search_freedom<InnerEstimator<E>, Y>();
  } else {
    return requires(const E& estimator, const ModelOf<E, Y>& model, const DatasetView<Y>& dataset) {
      EstimatorTraits<E>::count_search_freedom(estimator, model, dataset);
    };
  }
}

/// `model` is the fit of `estimator` to `dataset`.
template <class E, class Model, class Y>
double count_search_freedom([[maybe_unused]] const E& estimator,
                            [[maybe_unused]] const Model& model,
                            [[maybe_unused]] const DatasetView<Y>& dataset) {
  using Traits = EstimatorTraits<E>;
  if constexpr (!has_search_freedom<E, Y>()) {
    return 0;
  } else if constexpr (DataAdapter<E>) {
    Executor executor;
    return Traits::with_inner_dataset(
        estimator, dataset, {Traits::name, executor}, [&](const DatasetView<Y>& inner) {
          return count_search_freedom(estimator.*Traits::inner_estimator,
                                      Traits::get_inner_model(model), inner);
        });
  } else {
    return Traits::count_search_freedom(estimator, model, dataset);
  }
}

}  // namespace statlearn::detail
