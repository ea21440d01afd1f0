#pragma once

#include <statlearn/core/running_moments.hpp>
#include <statlearn/data/checks.hpp>
#include <statlearn/data/classes.hpp>
#include <statlearn/metrics/losses.hpp>
#include <statlearn/protocol/children.hpp>
#include <statlearn/protocol/prediction_batch.hpp>

namespace statlearn {

template <class L>
struct WeightedLoss;

}  // namespace statlearn

namespace statlearn::detail {

/// The loss of each row of a batch. `classes` are those of the whole response: a class that the
/// model never saw gets probability 0, in its right column.
template <class Y, class L>
Vector compute_batch_losses(const L& loss, const Y& y, const Labels& classes,
                            const PredictionBatch<Y>& batch) {
  const Index n = std::ssize(batch.rows);
  Vector losses(n);
  if constexpr (NeedsProbabilities<L>) {
    std::vector<Index> column(batch.classes->size());
    for (Index k = 0; k < batch.classes->size(); ++k) {
      column[k] = find_class_index(classes, (*batch.classes)[k]);
    }
    // A model may also know classes that the response lacks. They go last.
    Index count = classes.size();
    for (Index& position : column) position = position < 0 ? count++ : position;
    Eigen::RowVectorXd row = Eigen::RowVectorXd::Zero(count);
    for (Index i = 0; i < n; ++i) {
      for (Index k = 0; k < std::ssize(column); ++k) row[column[k]] = (*batch.probabilities)(i, k);
      losses[i] = loss(find_class_index(classes, y[batch.rows[i]]), std::as_const(row));
    }
  } else {
    for (Index i = 0; i < n; ++i) losses[i] = loss(y[batch.rows[i]], batch.predictions[i]);
  }
  return losses;
}

/// Names the first row whose value is not finite. get_row(i) is the caller's index of values[i].
[[gnu::cold]] inline void check_each_finite(const char* quantity, const double* values, Index count,
                                            FunctionRef<Index(Index)> get_row) {
  for (Index i = 0; i < count; ++i) {
    if (is_finite(values[i])) continue;
    fail<FitError>(
        {"the ", quantity, " at row ", get_row(i), " is ", is_nan(values[i]) ? "NaN" : "infinite"});
  }
}

/// Throws for a non-finite prediction, which a loss might map to a finite value.
template <class Y>
void check_predictions(const PredictionBatch<Y>& batch, [[maybe_unused]] const SampleView& X = {}) {
  const Index n = std::ssize(batch.rows);
  if constexpr (std::same_as<Y, Vector>) {
    if (all_finite(batch.predictions, n)) return;
    check_each_finite("prediction", batch.predictions, n,
                      [&](Index i) { return X.source_row(batch.rows[i]); });
  }
}

template <class L>
inline constexpr bool is_weighted_loss = false;

template <class L>
inline constexpr bool is_weighted_loss<WeightedLoss<L>> = true;

/// The weights of a weighted(loss, w), and otherwise `default_weights`.
template <class L>
const double* get_loss_weights([[maybe_unused]] const L& loss,
                               [[maybe_unused]] const double* default_weights = nullptr) {
  if constexpr (is_weighted_loss<L>) {
    return loss.weights.values().data();
  } else {
    return default_weights;
  }
}

/// `weights` has an entry for each row of the data, or is null.
template <class = void>
LossMoments accumulate_losses(const Vector& losses, Rows rows, const double* weights) {
  if (weights == nullptr) {
    const RunningMoments unweighted = compute_running_moments(losses);
    return {unweighted.count, unweighted.count, unweighted.sum, unweighted};
  }
  LossMoments result;
  for (Index i = 0; i < losses.size(); ++i) result.add(losses[i], weights[rows[i]]);
  return result;
}

/// The mean loss. Throws if it is undefined or overflows, naming the rows by `row_description`.
inline double compute_checked_mean(std::string_view caller_name, const LossMoments& losses,
                                   MessageParts row_description) {
  if (losses.weight == 0)
    fail<InvalidInput>({caller_name, ": the loss gives no weight to ", join(row_description)});
  if (!is_finite(losses.sum + losses.by_squared_weight.scatter)) {
    fail<FitError>(
        {caller_name, ": the losses are too large to sum and square; change the units of y"});
  }
  return losses.mean();
}

/// A loss of any type, bound to a response. Both must outlive it. `default_weights` apply unless
/// the loss has weights of its own.
template <class Y>
class RowLoss {
 public:
  template <class L>
  RowLoss(std::string_view caller_name, const L& loss, const Y& y, const SampleView& X = {},
          const double* default_weights = nullptr)
      : X_(X),
        y_(&y),
        loss_(&loss),
        evaluate_([](const RowLoss& self, const PredictionBatch<Y>& batch) {
          return compute_batch_losses(*static_cast<const L*>(self.loss_), *self.y_, self.classes_,
                                      batch);
        }),
        needs_probabilities_(NeedsProbabilities<L>),
        weights_(get_loss_weights(loss, default_weights)) {
    check_options(caller_name, loss);
    check_row_count(caller_name, loss, y.size());
    if constexpr (NeedsProbabilities<L>) classes_ = encode_classes(y).classes;
  }

  [[nodiscard]] bool needs_probabilities() const { return needs_probabilities_; }
  [[nodiscard]] double weight(Index row) const { return weights_ != nullptr ? weights_[row] : 1; }

  /// The loss of each row of a batch, all finite.
  Vector operator()(const PredictionBatch<Y>& batch) const {
    check_predictions(batch, X_);
    Vector losses = evaluate_(*this, batch);
    if (!all_finite(losses.data(), losses.size())) {
      check_each_finite("loss", losses.data(), losses.size(),
                        [&](Index i) { return X_.source_row(batch.rows[i]); });
    }
    return losses;
  }

  /// The weighted moments of `losses`, which has an entry for each of `rows`.
  [[nodiscard]] LossMoments accumulate(const Vector& losses, Rows rows) const {
    return accumulate_losses(losses, rows, weights_);
  }

 private:
  SampleView X_;  ///< For the caller's row indices.
  const Y* y_;
  const void* loss_;
  Vector (*evaluate_)(const RowLoss&, const PredictionBatch<Y>&);
  bool needs_probabilities_;
  Labels classes_;
  const double* weights_;
};

STATLEARN_PRECOMPILED(LossMoments accumulate_losses<>(const Vector&, Rows, const double*));
STATLEARN_PRECOMPILED(class RowLoss<Vector>);
STATLEARN_PRECOMPILED(class RowLoss<Labels>);
STATLEARN_PRECOMPILED(Vector compute_batch_losses(const SquaredError&, const Vector&, const Labels&,
                                                  const PredictionBatch<Vector>&));
STATLEARN_PRECOMPILED(Vector compute_batch_losses(const AbsoluteError&, const Vector&,
                                                  const Labels&, const PredictionBatch<Vector>&));
STATLEARN_PRECOMPILED(Vector compute_batch_losses(const Pinball&, const Vector&, const Labels&,
                                                  const PredictionBatch<Vector>&));
STATLEARN_PRECOMPILED(Vector compute_batch_losses(const ZeroOne&, const Labels&, const Labels&,
                                                  const PredictionBatch<Labels>&));
STATLEARN_PRECOMPILED(Vector compute_batch_losses(const Brier&, const Labels&, const Labels&,
                                                  const PredictionBatch<Labels>&));
STATLEARN_PRECOMPILED(Vector compute_batch_losses(const LogLoss&, const Labels&, const Labels&,
                                                  const PredictionBatch<Labels>&));
STATLEARN_PRECOMPILED(Vector compute_batch_losses(const LossMatrix&, const Labels&, const Labels&,
                                                  const PredictionBatch<Labels>&));

}  // namespace statlearn::detail
