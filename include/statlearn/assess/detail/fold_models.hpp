#pragma once

#include <statlearn/assess/detail/split_set.hpp>
#include <statlearn/protocol/out_of_fold.hpp>

namespace statlearn::detail {

/// For the tools that need each split's model, and not only its predictions. Fits the estimator on
/// the training rows of each of `split_indices`, in parallel, and calls use(model, split, position
/// in split_indices), which may move from the model. Errors of both name the fold.
template <class E, class Y, class Use>
void for_each_fold_model(const E& estimator, const DatasetView<Y>& dataset,
                         const SplitSet& split_set, Rows split_indices, const FitContext& context,
                         const Use& use) {
  context.start_progress(std::ssize(split_indices));
  parallel_for(std::ssize(split_indices), [&](Index position) {
    const Split split = split_set.get_split(split_indices[position]);
    const auto format_error_context = [&] {
      return join({context.caller_name, ", fold ", split_indices[position], ": "});
    };
    with_fitted_model(estimator, dataset, split.train, context.without_progress(),
                      format_error_context, [&](auto&& model) {
                        try {
                          use(model, split, position);
                        } catch (...) {
                          rethrow_with_context(format_error_context());
                        }
                      });
    context.advance_progress(1);
  });
}

}  // namespace statlearn::detail
