#pragma once

#include <optional>

#include <statlearn/protocol/out_of_fold.hpp>
#include <statlearn/unsupervised/detail/pca_fit.hpp>

namespace statlearn {

/// Principal components (ESL, 2nd ed., section 14.5.1). The columns are centred and not rescaled.
struct Pca {
  std::optional<Index> components = {};  ///< By default all in which the rows vary.

  /// Takes (X), (X, y), (X, y, weights) or (moments), and then optionally a Run.
  template <class... Data>
  [[nodiscard]] auto fit(const Data&... data) const -> FitResult<Pca, Data...> {
    return fit_estimator(*this, data...);
  }

  bool operator==(const Pca&) const = default;
};

template <>
struct EstimatorTraits<Pca> : ViewEstimatorTraits<NoResponse> {
  static constexpr std::string_view name = "Pca::fit";
  static constexpr Capabilities capabilities{.weights = true, .moments = true};

  template <class Y>
  static PcaModel fit(const Pca& pca, const DatasetView<Y>& dataset,
                      const FitContext& /*context*/) {
    return detail::fit_pca(name, dataset.features, pca.components);
  }

  /// If positive: its output is that many first columns of the output of any Pca with more.
  static Index count_nested_columns(const Pca& pca) { return pca.components.value_or(0); }

  static constexpr auto list_options(auto visit) { return visit("components", &Pca::components); }
};

STATLEARN_PRECOMPILED_FIT(Pca, NoResponse);

}  // namespace statlearn
