#pragma once

#include <algorithm>

#include <statlearn/metrics/detail/row_loss.hpp>

namespace statlearn::detail {

/// A fitted model with its type erased.
template <class Y>
using Predictor = FunctionRef<Predictions<Y>(const Matrix&)>;

/// The model must outlive the result.
template <class Y, class Model>
auto make_predictor(const Model& model, bool with_probabilities) {
  return [&model, with_probabilities](const Matrix& X) {
    Predictions<Y> predictions;
    predictions.make(model, X, with_probabilities);
    return predictions;
  };
}

/// How many rows to alter and predict at a time, so that they stay in cache.
inline Index get_prediction_block_size(const SampleView& X) {
  return std::clamp<Index>(65536 / X.cols(), 256, 4096);
}

/// Call in a catch block around predictions for altered copies of `rows` of X. If the model fails
/// on the unaltered X, that error is thrown, since it names the caller's row.
template <class Y>
[[noreturn]] void rethrow_prediction_error(Predictor<Y> predict, const SampleView& X, Rows rows) {
  try {
    throw;
  } catch (const Cancelled&) {
    throw;
  } catch (...) {
    const Predictions<Y> predictions = predict(to_matrix(X));
    check_predictions(predictions.batch(make_sequence(0, predictions.values.size())));
    rethrow_for_copied_rows(OwningSampleView(X, rows));
  }
}

}  // namespace statlearn::detail
