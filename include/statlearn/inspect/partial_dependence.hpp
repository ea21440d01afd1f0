#pragma once

#include <statlearn/inspect/detail/partial_dependence.hpp>
#include <statlearn/results/partial_dependence.hpp>

namespace statlearn {

/// The mean prediction over the rows of X, as one column is set to each of several values (ESL, 2nd
/// ed., eq. 10.48). It tells what the model does, not what causes what.
template <detail::HasPredict Model>
[[nodiscard]] PartialDependence partial_dependence(const Model& model, const Features auto& X,
                                                   Index column,
                                                   const DependenceOptions& options = {},
                                                   const Run& run = {}) {
  using Y = detail::ResponseOf<detail::PredictionOf<Model>>;
  return detail::compute_partial_dependence<Y>(detail::make_dependence_predictor<Y>(model),
                                               detail::make_view(X), column, options, run);
}

}  // namespace statlearn
