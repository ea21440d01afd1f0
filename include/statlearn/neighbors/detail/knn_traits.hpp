#pragma once

#include <statlearn/neighbors/detail/knn_shortcut.hpp>
#include <statlearn/neighbors/knn_model.hpp>

namespace statlearn::detail {

template <class E, class Y>
struct KnnTraits : ViewEstimatorTraits<Y> {
  static constexpr Capabilities capabilities{.shortcut = {.copies = true}};

  using Model = std::conditional_t<std::same_as<Y, Labels>, KnnClassifierModel, KnnRegressorModel>;

  static void validate_options(const E& options, const FitContext& context) {
    check_at_least(context.caller_name, "k", options.k, 1);
  }

  static Model fit(const E& options, const DatasetView<Y>& dataset, const FitContext& context) {
    const SampleView& X = dataset.features;
    if (options.k > X.rows()) {
      fail<InvalidInput>({context.caller_name, ": k must be at most the number of rows, ", X.rows(),
                          ", got ", options.k});
    }
    const auto build_index = [&](const Y& y) {
      return std::make_shared<const KnnFit<>>(
          NeighborIndex<>(context.caller_name, X, options.distance, options.search, options.k), y);
    };
    if constexpr (std::same_as<Y, Labels>) {
      const ClassCoding coding = encode_classes(dataset.response);
      return {{build_index(coding.codes), options.k, make_pooling(options, coding.classes.size())},
              coding.classes};
    } else {
      return {build_index(dataset.response), options.k, make_pooling(options, 0)};
    }
  }

  static bool predict_out_of_fold(const Candidates<E>& candidates,
                                  const CrossValidationTask<Y>& task, PredictionSink<Y>& sink) {
    return knn_shortcut(candidates, task, sink);
  }
};

}  // namespace statlearn::detail
