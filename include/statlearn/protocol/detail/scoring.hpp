#pragma once

#include <string>
#include <vector>

#include <statlearn/core/function_ref.hpp>
#include <statlearn/core/running_moments.hpp>
#include <statlearn/protocol/detail/binary_archive.hpp>
#include <statlearn/protocol/prediction_batch.hpp>

namespace statlearn::detail {

/// What a tool wants done with held-out predictions.
template <class Y>
struct ScoringOptions {
  std::string_view caller_name = {};
  bool names_candidates = false;
  std::string_view split_word = "fold";  ///< What errors call a split.
  bool needs_probabilities = false;
  Index slot_count = 1;  ///< Totals per candidate: one for each split, or one for all together.
  Index loss_count = 1;

  /// Called from many threads.
  FunctionRef<LossMoments(const PredictionBatch<Y>&, Index loss)> score = {};
  bool keeps_predictions = false;  ///< Then `score` must see every batch on every process.

  [[nodiscard]] Index get_key(Index candidate, Index loss, Index slot) const {
    return (candidate * loss_count + loss) * slot_count + slot;
  }

  /// For another process.
  [[gnu::cold]] void write_batch(const PredictionBatch<Y>& batch, BinaryArchive& archive) const {
    const Index class_count = needs_probabilities ? batch.classes->size() : 0;
    const Index row_count = std::ssize(batch.rows);
    const Index header[] = {batch.candidate, batch.split, row_count, class_count};
    archive.transfer(header, 4);
    archive.transfer(batch.rows.data(), row_count);
    archive.transfer(batch.predictions, row_count);
    if (class_count == 0) return;
    archive.transfer(batch.classes->data(), class_count);
    archive.transfer(batch.probabilities->data(), row_count * class_count);
  }

  /// Reads what write_batch wrote, and passes it to `score`.
  [[gnu::cold]] void replay_batch(BinaryArchive& archive) const {
    Index header[4] = {};
    archive.transfer(header, 4);
    const auto [candidate, split, row_count, class_count] = header;
    std::vector<Index> rows(row_count);
    Y predictions(row_count);
    Labels classes(class_count);
    Matrix probabilities(row_count, class_count);
    archive.transfer(rows.data(), row_count);
    archive.transfer(predictions.data(), row_count);
    archive.transfer(classes.data(), class_count);
    archive.transfer(probabilities.data(), probabilities.size());
    score({candidate, split, rows, predictions.data(), &classes, &probabilities}, 0);
  }
};

}  // namespace statlearn::detail
