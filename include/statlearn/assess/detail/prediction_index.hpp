#pragma once

#include <algorithm>
#include <mutex>

#include <statlearn/assess/detail/split_set.hpp>
#include <statlearn/core/counting_sort.hpp>

namespace statlearn::detail {

/// An entry for each held-out prediction of a split set, ordered by row and then by split.
class PredictionIndex {
 public:
  PredictionIndex(std::string_view caller_name, const SplitSet& split_set, Index row_count)
      : split_set_(&split_set), row_count_(row_count) {
    check_memory(caller_name, "the held-out predictions and their rows", split_set.test_row_count,
                 2);
    for (const SplitRange& repeat : split_set.repeats) {
      first_split_.push_back(first_split_.back() + repeat.count);
    }
    if (split_set.repeats[0].fold_of_row == nullptr) list_entries();
  }

  [[nodiscard]] Index get_row(Index entry) const {
    return rows_.empty() ? entry / std::ssize(split_set_->repeats) : rows_[entry];
  }

  [[nodiscard]] Index get_first_split(Index repeat) const { return first_split_[repeat]; }

  /// Counting through all the repeats.
  [[nodiscard]] Index get_split_index(Index entry) const {
    if (!rows_.empty()) return splits_[entry];
    const Index repeat = entry % std::ssize(split_set_->repeats);
    return first_split_[repeat] + (*split_set_->repeats[repeat].fold_of_row)[get_row(entry)];
  }

  [[nodiscard]] std::vector<Index> get_rows() const {
    std::vector<Index> all = make_sequence(0, split_set_->test_row_count);
    for (Index e = 0;
         (split_set_->repeats.size() > 1 || !rows_.empty()) && e < split_set_->test_row_count;
         ++e) {
      all[e] = get_row(e);
    }
    return all;
  }

  /// Copies values for some test rows of one split to their entries. Any thread may call it.
  template <class Value>
  void store(Index repeat, Index split, Rows rows, const Value* source, Value* destination) const {
    if (rows_.empty()) {
      const Index step = std::ssize(split_set_->repeats);
      for (Index i = 0; i < std::ssize(rows); ++i) destination[rows[i] * step + repeat] = source[i];
      return;
    }
    const std::scoped_lock lock(mutex_);  // A split may test one row twice.
    for (Index i = 0; i < std::ssize(rows); ++i) {
      const Index* splits = splits_.data();
      const auto [first, end] =
          std::equal_range(splits + first_entry_[rows[i]], splits + first_entry_[rows[i] + 1],
                           first_split_[repeat] + split);
      std::fill_n(destination + (first - splits), end - first, source[i]);
    }
  }

 private:
  /// A counting sort by row.
  void list_entries() {
    std::vector<Index> test_rows;
    std::vector<Index> test_splits;
    for (Index s = 0; s < split_set_->split_count; ++s) {
      const std::vector<Index> rows = split_set_->get_split(s).test;
      test_rows.insert(test_rows.end(), rows.begin(), rows.end());
      test_splits.resize(test_rows.size(), s);
    }
    rows_.resize(test_rows.size());
    splits_.resize(test_rows.size());
    first_entry_ = counting_sort(
        std::ssize(test_rows), row_count_, [&](Index i) { return test_rows[i]; },
        [&](Index entry, Index i) {
          rows_[entry] = test_rows[i];
          splits_[entry] = test_splits[i];
        });
  }

  const SplitSet* split_set_;
  Index row_count_;
  std::vector<Index> first_split_ = {0};  ///< Of each repeat.

  // All empty for partitions, in which each repeat tests each row once.
  std::vector<Index> rows_;
  std::vector<Index> splits_;
  std::vector<Index> first_entry_;
  mutable std::mutex mutex_;
};

}  // namespace statlearn::detail
