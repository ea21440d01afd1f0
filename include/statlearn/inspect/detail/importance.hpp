#pragma once

#include <statlearn/assess/detail/resample.hpp>
#include <statlearn/inspect/detail/predictor.hpp>
#include <statlearn/results/importance.hpp>

namespace statlearn::detail {

/// Scores models with columns shuffled. A held-out row takes its new values from any other row of
/// the data, not only from its own fold, which may be one row or one group. With weights, rows are
/// drawn in proportion to those of the loss, and never if they have weight 0 in the fit.
template <class Y>
class ColumnShuffler {
 public:
  ColumnShuffler(std::string_view caller_name, const SampleView& X, const RowLoss<Y>& loss,
                 ImportanceOptions options, const double* fit_weights = nullptr)
      : caller_name_(caller_name), X_(X), loss_(&loss), options_(std::move(options)) {
    check_at_least(caller_name, "repeats", options_.repeats, 1);
    check_at_least(caller_name, "the number of rows", X.rows(), 2);
    resolve_sets();
    check_memory(caller_name, "the shuffles", X.rows(), options_.repeats);
    std::vector<double> cumulative(X.rows());
    bool has_equal_weights = true;
    for (Index i = 0; i < X.rows(); ++i) {
      const double weight = fit_weights != nullptr && fit_weights[i] == 0 ? 0 : loss.weight(i);
      has_equal_weights = has_equal_weights && weight == loss.weight(0);
      cumulative[i] = (i > 0 ? cumulative[i - 1] : 0) + weight;
    }
    for (Index r = 0; r < options_.repeats; ++r) {
      Random random(options_.seed, first_tool_stream + r);
      std::vector<Index>& donors = donors_.emplace_back(make_sequence(0, X.rows()));
      if (has_equal_weights) {  // Sattolo's shuffle, which moves every row.
        for (Index i = X.rows() - 1; i > 0; --i) std::swap(donors[i], donors[random.below(i)]);
        continue;
      }
      for (Index& donor : donors) {
        donor = std::upper_bound(cumulative.begin(), cumulative.end() - 1,
                                 random.uniform() * cumulative.back()) -
                cumulative.begin();
      }
    }
  }

  /// The moments of the increase in loss for each set, and last those of the loss itself.
  std::vector<LossMoments> score(Predictor<Y> predict, Rows rows, Executor& executor) const {
    const Index size = get_prediction_block_size(X_);
    std::vector<LossMoments> total(options_.sets.size() + 1);
    parallel_reduce(
        divide_up(std::ssize(rows), size),
        [&](Index task) {
          const Rows block =
              rows.subspan(task * size, std::min(size, std::ssize(rows) - task * size));
          try {
            std::vector<LossMoments> part = score_block(predict, block);
            executor.advance(std::ssize(block));
            return part;
          } catch (...) {
            rethrow_prediction_error<Y>(predict, X_, block);
          }
        },
        [&](const std::vector<LossMoments>& part) {
          for (std::size_t s = 0; s < total.size(); ++s) total[s].merge(part[s]);
        });
    return total;
  }

  /// get_estimate(i) pools entry i of the results of `score`.
  [[nodiscard]] Importance make_importance(FunctionRef<Estimate(Index)> get_estimate) const {
    const Index count = std::ssize(options_.sets);
    Importance result{get_estimate(count).error, Vector(count), Vector(count), options_.names};
    for (Index s = 0; s < count; ++s) {
      const Estimate estimate = get_estimate(s);
      result.increases[s] = estimate.error;
      result.standard_errors[s] = estimate.standard_error;
    }
    result.order = argsort_descending(result.increases);
    return result;
  }

 private:
  void resolve_sets() {
    check_has_columns(caller_name_, X_);
    for (Index j = options_.sets.empty() ? 0 : X_.cols(); j < X_.cols(); ++j)
      options_.sets.push_back({j});
    const bool has_names = !options_.names.empty();
    if (has_names && options_.names.size() != options_.sets.size()) {
      fail<InvalidInput>({caller_name_, ": there are ", options_.names.size(), " names for ",
                          options_.sets.size(), " columns or sets"});
    }
    for (const std::vector<Index>& set : options_.sets) {
      std::string name = set.size() == 1 ? "column" : "columns";
      if (X_.column_metadata != nullptr) name.clear();
      for (const Index j : set) {
        check_column(caller_name_, j, X_.cols());
        name += X_.column_metadata != nullptr
                    ? join({name.empty() ? "" : ", ", X_.column_metadata[j].name})
                    : join({" ", j});
      }
      if (!has_names) options_.names.push_back(name);
    }
  }

  [[nodiscard]] std::vector<LossMoments> score_block(Predictor<Y> predict, Rows rows) const {
    const Matrix original = to_matrix(OwningSampleView(X_, rows));
    Matrix shuffled = original;
    const auto compute_losses = [&] { return (*loss_)(predict(shuffled).batch(rows)); };
    const Vector baseline = compute_losses();
    std::vector<LossMoments> moments;
    for (const std::vector<Index>& set : options_.sets) {
      Vector increase = Vector::Zero(baseline.size());
      for (const std::vector<Index>& donor : donors_) {
        for (const Index j : set) {
          for (Index i = 0; i < increase.size(); ++i) shuffled(i, j) = X_(donor[rows[i]], j);
        }
        increase += (compute_losses() - baseline) / static_cast<double>(donors_.size());
      }
      for (const Index j : set) std::copy_n(&original(0, j), increase.size(), &shuffled(0, j));
      moments.push_back(loss_->accumulate(increase, rows));
    }
    moments.push_back(loss_->accumulate(baseline, rows));
    return moments;
  }

  std::string_view caller_name_;
  SampleView X_;
  const RowLoss<Y>* loss_;
  ImportanceOptions options_;
  std::vector<std::vector<Index>> donors_;
};

/// Scores one split's model on its test rows.
template <class Y>
using ScoreSplit = FunctionRef<void(Predictor<Y>, const Split&, Index split_index)>;

/// for_each_model(context, score) fits each split, and calls `score` with its model.
template <class Y>
Importance compute_held_out_importance(
    const ToolInput<Y>& input, const SplitSet& split_set, const RowLoss<Y>& loss,
    const double* fit_weights, FunctionRef<void(const FitContext&, ScoreSplit<Y>)> for_each_model,
    const ImportanceOptions& options, const Run& run) {
  const ColumnShuffler<Y> shuffler(input.caller_name, input.X, loss, options, fit_weights);
  Executor executor(input.caller_name, run, split_set.test_row_count);
  std::vector<std::vector<LossMoments>> moments(split_set.split_count);
  for_each_model({input.caller_name, executor},
                 [&](Predictor<Y> predict, const Split& split, Index s) {
                   moments[s] = shuffler.score(predict, split.test, executor);
                 });
  return shuffler.make_importance([&](Index set) {
    return pool_splits(input.caller_name, split_set, [&](Index s) { return moments[s][set]; });
  });
}

template <class Y>
Importance compute_model_importance(std::string_view caller_name, Predictor<Y> predict,
                                    const SampleView& X, const RowLoss<Y>& loss,
                                    const ImportanceOptions& options, const Run& run) {
  const ColumnShuffler<Y> shuffler(caller_name, X, loss, options);
  Executor executor(caller_name, run, X.rows());
  std::vector<LossMoments> moments;
  try {
    moments = shuffler.score(predict, make_sequence(0, X.rows()), executor);
  } catch (...) {
    rethrow_with_context(join({caller_name, ": "}));
  }
  return shuffler.make_importance([&](Index set) {
    return Estimate{compute_checked_mean(caller_name, moments[set], {"any row"}),
                    moments[set].standard_error()};
  });
}

STATLEARN_PRECOMPILED(Importance compute_held_out_importance<Vector>(
    const ToolInput<Vector>&, const SplitSet&, const RowLoss<Vector>&, const double*,
    FunctionRef<void(const FitContext&, ScoreSplit<Vector>)>, const ImportanceOptions&,
    const Run&));
STATLEARN_PRECOMPILED(Importance compute_held_out_importance<Labels>(
    const ToolInput<Labels>&, const SplitSet&, const RowLoss<Labels>&, const double*,
    FunctionRef<void(const FitContext&, ScoreSplit<Labels>)>, const ImportanceOptions&,
    const Run&));
STATLEARN_PRECOMPILED(Importance compute_model_importance<Vector>(
    std::string_view, Predictor<Vector>, const SampleView&, const RowLoss<Vector>&,
    const ImportanceOptions&, const Run&));
STATLEARN_PRECOMPILED(Importance compute_model_importance<Labels>(
    std::string_view, Predictor<Labels>, const SampleView&, const RowLoss<Labels>&,
    const ImportanceOptions&, const Run&));

}  // namespace statlearn::detail
