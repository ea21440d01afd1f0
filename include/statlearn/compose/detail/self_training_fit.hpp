#pragma once

#include <utility>

#include <statlearn/protocol/out_of_fold.hpp>
#include <statlearn/unsupervised/unlabelled.hpp>

namespace statlearn::detail {

/// The last model, and the number of unlabelled rows that it was fitted on.
template <class C>
std::pair<ModelOf<C, Labels>, Index> fit_self_training(const C& classifier,
                                                       const Unlabelled& unlabelled_rows,
                                                       double threshold, Index max_rounds,
                                                       const DatasetView<Labels>& dataset,
                                                       const FitContext& context) {
  const Index n = dataset.features.rows();
  const Matrix values = unlabelled_rows.append_to(dataset.features, context);
  std::vector<Index> source_rows = make_sequence(0, values.rows());
  for (Index i = 0; i < n; ++i) source_rows[i] = dataset.features.source_row(i);
  SampleView stacked = make_view(values);
  SampleView unlabelled = stacked.middle_rows(n, values.rows() - n);
  stacked.source_row_indices = source_rows.data();
  unlabelled.first_source_row = 0;
  Labels y = dataset.response;
  y.conservativeResize(stacked.rows());

  std::vector<Index> train = make_sequence(0, n);
  std::vector<Index> pending = make_sequence(0, unlabelled.rows());
  for (Index round = 0;; ++round) {
    const DatasetSubset<Labels> subset({stacked, y}, train);
    const MaterializedDataset<C, Labels> input(subset.get_view());
    auto model = fit_dataset<C, Labels>(classifier, input, context);
    const Index added = std::ssize(train) - n;
    if (round == max_rounds || pending.empty()) return {std::move(model), added};

    const Matrix probabilities =
        Unlabelled::with_error_context(context.caller_name, [&]() -> Matrix {
          const OwningSampleView rows(unlabelled, pending);
          return model.probabilities(to_model_input<C>(rows));
        });
    const Labels& classes = model.classes();
    check_probabilities(probabilities, std::ssize(pending), classes.size());
    // The most probable classes, whatever costs the model's own decisions have.
    const Labels labels = find_most_probable(classes, probabilities);
    std::vector<Index> uncertain;
    for (Index i = 0; i < labels.size(); ++i) {
      if (probabilities.row(i).maxCoeff() >= threshold) {
        train.push_back(n + pending[i]);
        y[n + pending[i]] = labels[i];
      } else {
        uncertain.push_back(pending[i]);
      }
    }
    if (uncertain.size() == pending.size()) return {std::move(model), added};
    pending = std::move(uncertain);
  }
}

}  // namespace statlearn::detail
