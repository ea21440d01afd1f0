#pragma once

#include <statlearn/protocol/out_of_fold.hpp>
#include <statlearn/unsupervised/detail/label_spreading_fit.hpp>

namespace statlearn {

/// Spreads labels over the graph of nearest neighbours of all the rows (Zhou and others 2004). The
/// columns are not rescaled.
struct LabelSpreading {
  Unlabelled unlabelled = {};
  Index neighbors = 10;

  /// The weight of a row's neighbours against its own label: above 0, at most 0.9999. By default it
  /// is the fraction of the rows that have no label, but at least 0.2.
  std::optional<double> alpha = {};

  /// Takes (X, y), and then optionally a Run.
  template <class... Data>
  [[nodiscard]] auto fit(const Data&... data) const -> FitResult<LabelSpreading, Data...> {
    return fit_estimator(*this, data...);
  }
};

template <>
struct EstimatorTraits<LabelSpreading> : ViewEstimatorTraits<Labels> {
  static constexpr std::string_view name = "LabelSpreading::fit";
  static constexpr Capabilities capabilities{.unlabelled_rows = true};

  static void validate_options(const LabelSpreading& options, const FitContext& context) {
    detail::check_at_least(context.caller_name, "neighbors", options.neighbors, 1);
    if (!options.alpha || (*options.alpha > 0 && *options.alpha <= 0.9999)) return;
    detail::fail<InvalidInput>(
        {context.caller_name, ": alpha must be above 0 and at most 0.9999, got ", *options.alpha});
  }

  template <class Y>
  static LabelSpreadingModel fit(const LabelSpreading& options, const DatasetView<Y>& dataset,
                                 const FitContext& context) {
    return detail::fit_label_spreading(options, dataset.features, dataset.response, context);
  }

  static constexpr auto list_options(auto visit) {
    return visit("unlabelled", &LabelSpreading::unlabelled, "neighbors", &LabelSpreading::neighbors,
                 "alpha", &LabelSpreading::alpha);
  }
};

STATLEARN_PRECOMPILED_ESTIMATOR(LabelSpreading, Labels);

}  // namespace statlearn
