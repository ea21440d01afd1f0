#pragma once

#include <cstdint>
#include <limits>

#include <statlearn/protocol/detail/loss_totals.hpp>
#include <statlearn/protocol/prediction_batch.hpp>

namespace statlearn::detail {

/// The indices that a batch of one CrossValidationTask may have. The ranges are inclusive.
struct BatchBounds {
  Index first_candidate = 0;
  Index last_candidate = std::numeric_limits<Index>::max();
  Index first_split = -1;
  Index last_split = std::numeric_limits<Index>::max();
  Index last_row = std::numeric_limits<Index>::max();
  const Labels* fold_of_row = nullptr;  ///< Set if the splits are a partition.

  /// Throws unless the batch, which has a row, is within the bounds. Returns its checksum.
  template <class Y>
  [[nodiscard]] RowChecksum check_batch(const PredictionBatch<Y>& batch) const {
    check_index("candidate", batch.candidate, first_candidate, last_candidate);
    check_index("split", batch.split, first_split, last_split);
    RowChecksum checksum;
    check_index("row", static_cast<Index>(checksum.add_rows(batch.rows)), 0, last_row);
    // Only the first row is looked up, so that this costs nothing per row.
    const Index row = batch.rows.front();
    if (fold_of_row != nullptr && batch.split >= 0 && (*fold_of_row)[row] != batch.split) {
      fail<FitError>({"predict_out_of_fold added row ", row, " to split ", batch.split,
                      ", but it is a test row of split ", (*fold_of_row)[row]});
    }
    return checksum;
  }

 private:
  static void check_index(const char* name, Index index, Index first, Index last) {
    if (index >= first && index <= last) return;
    fail<FitError>({"predict_out_of_fold added a batch with ", name, " ", index,
                    ", which must be from ", first, " to ", last});
  }
};

}  // namespace statlearn::detail
