#pragma once

#include <algorithm>

#include <statlearn/assess/detail/fold_models.hpp>
#include <statlearn/compose/detail/inner_splits.hpp>
#include <statlearn/compose/detail/platt_scaling.hpp>

// Platt scaling of a classifier's held-out scores.

namespace statlearn::detail {

inline constexpr StratifiedKFold default_calibration_splitter{.folds = 5};

/// Fills `scores`, which has a column for each class, from a classifier's decision values, or with
/// the log odds of its probabilities.
template <class = void>
void convert_to_class_scores(const Eigen::Map<const Matrix>& values, bool are_probabilities,
                             Matrix& scores) {
  const bool is_one_for_two = !are_probabilities && scores.cols() == 2 && values.cols() == 1;
  if (values.rows() == scores.rows() && (is_one_for_two || values.cols() == scores.cols())) {
    if (are_probabilities) {
      scores = ((values.array() + 1e-12) / (1 - values.array() + 1e-12)).log();
    } else if (is_one_for_two) {
      for (Index i = 0; i < scores.rows(); ++i) {
        scores(i, 0) = -values(i, 0);
        scores(i, 1) = values(i, 0);
      }
    } else {
      std::copy_n(values.data(), values.size(), scores.data());
    }
    if (all_finite(scores.data(), scores.size())) return;
  }
  fail<FitError>(
      {"calibrated: the classifier must give a finite score for each row and each of its ",
       scores.cols(), " classes"});
}

/// A column for each of the model's classes: its decision values, or else its log odds.
template <class Model, class Data>
Matrix compute_class_scores(const Model& model, const Data& X) {
  const bool are_probabilities = !has_decision_values(model);
  Matrix values;
  if constexpr (GivesDecisionValues<Model>) {
    if (!are_probabilities) values = model.decision_values(X).template cast<double>();
  }
  if constexpr (GivesProbabilities<Model>) {
    if (are_probabilities) values = model.probabilities(X).template cast<double>();
  }
  Matrix scores(X.rows(), model.classes().size());
  convert_to_class_scores({values.data(), values.rows(), values.cols()}, are_probabilities, scores);
  return scores;
}

/// A classifier's model with its type erased.
struct ClassScorer {
  Labels classes;
  FunctionRef<Matrix(const SampleView&)> compute_scores;
};

/// A row's weight is divided among the splits that hold it out, so repeats add no rows.
template <class = void>
Vector compute_held_out_weights(const SampleView& X, const double* fit_weights,
                                const SplitSet& split_set) {
  Vector weights = Vector::Zero(X.rows());
  for (const SplitRange& splits : split_set.repeats) {
    if (splits.fold_of_row != nullptr) {
      weights.array() += 1;
      continue;
    }
    for (Index s = 0; s < splits.count; ++s) {
      for (const Index row : splits.at(s).test) weights[row] += 1;
    }
  }
  for (Index i = 0; i < X.rows(); ++i) {
    weights[i] =
        (fit_weights != nullptr ? fit_weights[i] : X.weight(i)) / std::max(weights[i], 1.0);
  }
  return weights;
}

/// One split's held-out scores for each class of the full fit. A fold's model gives none for a
/// class that it was not trained on, and none at all if it was trained on one. Its scores are
/// shifted by their median difference from those of the full fit, on rows that trained both.
/// Otherwise intercepts that follow each fold's class fractions could outweigh the scores, and
/// reverse their order.
template <class = void>
std::vector<BinaryScores> collect_held_out_scores(const ClassScorer& full_fit,
                                                  const ClassScorer& fold_fit,
                                                  const DatasetView<Labels>& dataset,
                                                  const Vector& weights, Split split) {
  const auto has_no_weight = [&](Index row) { return weights[row] == 0; };
  std::erase_if(split.test, has_no_weight);
  std::erase_if(split.train, has_no_weight);
  Random(0).shuffle(split.train);
  split.train.resize(std::min<std::size_t>(split.train.size(), 256));
  const OwningSampleView reference_rows(dataset.features, split.train);
  const Matrix test_scores =
      fold_fit.compute_scores(OwningSampleView(dataset.features, split.test));
  const Matrix fold_scores = fold_fit.compute_scores(reference_rows);
  const Matrix full_scores = full_fit.compute_scores(reference_rows);

  std::vector<BinaryScores> by_class(full_fit.classes.size());
  for (Index k = 0; fold_fit.classes.size() > 1 && k < fold_fit.classes.size(); ++k) {
    const Index class_index = find_class_index(full_fit.classes, fold_fit.classes[k]);
    BinaryScores& held_out = by_class.at(class_index);
    Vector differences = full_scores.col(class_index) - fold_scores.col(k);
    double* median = &differences[differences.size() / 2];
    std::nth_element(differences.data(), median, differences.data() + differences.size());
    for (Index i = 0; i < test_scores.rows(); ++i) {
      held_out.scores.push_back(test_scores(i, k) + *median);
      held_out.weights.push_back(weights[split.test[i]]);
      held_out.is_member.push_back(dataset.response[split.test[i]] == fold_fit.classes[k]);
    }
  }
  return by_class;
}

/// CalibratedModel's lines for `full_model`, which is the fit of `classifier` to `dataset`.
template <class C, class S, class Model>
Matrix fit_calibration_lines(const C& classifier, const S& splitter, const Model& full_model,
                             const DatasetView<Labels>& dataset, const FitContext& context) {
  const SampleView& X = dataset.features;
  const auto bind_model = [](const Model& model) {
    return [&model](const SampleView& rows) {
      return compute_class_scores(model, to_model_input<C>(rows));
    };
  };
  std::vector<std::vector<BinaryScores>> by_split;
  const auto score_splits = [&](const SplitSet& split_set) {
    const Vector weights = compute_held_out_weights(X, find_fit_weights(classifier), split_set);
    by_split.resize(split_set.split_count);
    const auto score_split = [&](const Model& model, const Split& split, Index s) {
      by_split[s] =
          collect_held_out_scores({full_model.classes(), bind_model(full_model)},
                                  {model.classes(), bind_model(model)}, dataset, weights, split);
    };
    for_each_fold_model(classifier, dataset, split_set, make_sequence(0, split_set.split_count),
                        context, score_split);
  };
  visit_held(splitter, [&]<class Held>(const Held& held) {
    if constexpr (std::same_as<Held, StratifiedKFold>) {
      // The default splitter would shuffle a time series.
      if (X.source_times != nullptr && held.shuffle)
        return with_inner_splits(context.caller_name, TimeSeriesSplit{held.folds}, dataset,
                                 score_splits);
    }
    with_inner_splits(context.caller_name, held, dataset, score_splits);
  });
  return fit_platt_lines(by_split, !has_decision_values(full_model));
}

STATLEARN_PRECOMPILED(void convert_to_class_scores<>(const Eigen::Map<const Matrix>&, bool,
                                                     Matrix&));
STATLEARN_PRECOMPILED(Vector compute_held_out_weights<>(const SampleView&, const double*,
                                                        const SplitSet&));
STATLEARN_PRECOMPILED(std::vector<BinaryScores> collect_held_out_scores<>(
    const ClassScorer&, const ClassScorer&, const DatasetView<Labels>&, const Vector&, Split));

}  // namespace statlearn::detail
