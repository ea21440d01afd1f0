#pragma once

#include <statlearn/tree/detail/bins.hpp>

namespace statlearn::detail {

/// Partitioning rows by one column of row-major codes fetches a cache line for each byte. So the
/// columns that are split on most get a contiguous copy.
template <class = void>
class ColumnCopies {
 public:
  /// Up to `max_copies` columns are copied.
  ColumnCopies(const Bins<>& bins, Index rows, Index max_copies)
      : bins_(&bins),
        rows_(rows),
        remaining_copies_(max_copies),
        partitioned_rows_(bins.columns(), 0),
        copies_(bins.columns()) {}

  /// Records that `count` rows will be partitioned by column j. Returns its copy, or null.
  const std::uint8_t* prepare_partition(Index j, Index count) {
    partitioned_rows_[j] += count;
    if (copies_[j].size() == 0 && remaining_copies_ > 0 && partitioned_rows_[j] > 2 * rows_)
      copy_column(j);
    return copies_[j].data();
  }

 private:
  void copy_column(Index j) {
    --remaining_copies_;
    copies_[j] = Buffer<std::uint8_t>(rows_);
    for_each_range(rows_, 65536, [&](Index first, Index count) {
      const std::uint8_t* source = bins_->codes() + j;
      std::uint8_t* output = copies_[j].data();
      for (Index i = first, stride = bins_->stride(); i < first + count; ++i)
        output[i] = source[i * stride];
    });
  }

  const Bins<>* bins_;
  Index rows_;
  Index remaining_copies_;
  std::vector<Index> partitioned_rows_;
  std::vector<Buffer<std::uint8_t>> copies_;
};

}  // namespace statlearn::detail
