#pragma once

#include <functional>

#include <statlearn/metrics/detail/row_loss.hpp>
#include <statlearn/protocol/detail/diagnostics.hpp>

namespace statlearn::detail {

template <class Y, class L>
double compute_mean_batch_loss(std::string_view caller_name, const Y& y, const Labels& classes,
                               PredictionBatch<Y> batch, const L& loss) {
  check_options(caller_name, loss);
  check_row_count(caller_name, loss, y.size());

  const std::vector<Index> rows = make_sequence(0, y.size());
  batch.rows = rows;
  Vector losses;
  try {
    losses = compute_batch_losses(loss, y, classes, batch);
    check_each_finite("loss", losses.data(), losses.size(), std::identity());
  } catch (...) {
    rethrow_with_context(join({caller_name, ": "}));
  }
  LossMoments total = accumulate_losses(losses, rows, get_loss_weights(loss));
  total.by_squared_weight = {};  // Only the sum must be in range.
  return compute_checked_mean(caller_name, total, {"any row"});
}

template <class T, class P, class L>
double compute_mean_loss(std::string_view caller_name, const T& y, const P& predicted,
                         const L& loss) {
  using Y = ResponseOf<T>;
  static_assert(std::same_as<Y, ResponseOf<P>>,
                "y and the predictions must both be floating or both be integers: use .cast<>()");
  static_assert(!NeedsProbabilities<L>,
                "this loss needs mean_loss(y, probabilities, classes, loss)");
  if constexpr (require_loss<L, Y>() && std::same_as<Y, ResponseOf<P>> && !NeedsProbabilities<L>) {
    const Y truth = copy_response(caller_name, y);
    const Y values = copy_response(caller_name, predicted, "predicted");
    check_paired(caller_name, truth.size(), values.size());
    return compute_mean_batch_loss<Y>(caller_name, truth, {}, {.predictions = values.data()}, loss);
  } else {
    return 0;
  }
}

}  // namespace statlearn::detail
