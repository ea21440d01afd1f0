#pragma once

#include <cstring>
#include <vector>

#include <statlearn/assess/repeated.hpp>
#include <statlearn/protocol/cross_validation_task.hpp>

// From a splitter to validated splits.

namespace statlearn::detail {

/// The splits of a splitter, by repeat. Only `repeated` has more than one.
struct SplitSet {
  std::vector<SplitRange> repeats = {};
  std::vector<RowChecksum> test_rows = {};  ///< Of each repeat.
  Index split_count = 0;
  Index test_row_count = 0;       ///< Test rows, summed over all splits.
  double training_row_count = 0;  ///< Likewise training rows.

  /// Checks and counts the splits of n rows.
  [[gnu::noinline]] void add(std::string_view caller_name, const SplitRange& range, Index n) {
    if (range.count < 1) fail<InvalidInput>({caller_name, ": the splitter gave no splits"});
    repeats.push_back(range);
    test_rows.emplace_back();
    split_count += range.count;
    if (range.fold_of_row != nullptr) return add_partition(caller_name, range, n);
    for (Index s = 0; s < range.count; ++s) {
      const Split split = range.at(s);
      check_split(caller_name, join({"split ", s}), split, n);
      test_rows.back().add_rows(split.test);
      test_row_count += std::ssize(split.test);
      training_row_count += static_cast<double>(split.train.size());
    }
  }

  /// Split s, counting through all the repeats.
  [[nodiscard]] Split get_split(Index s) const {
    const SplitRange* repeat = repeats.data();
    for (; s >= repeat->count; ++repeat) s -= repeat->count;
    return repeat->at(s);
  }

 private:
  void add_partition(std::string_view caller_name, const SplitRange& folds, Index n) {
    std::vector<char> is_used(folds.count, 0);
    RowChecksum rows;
    bool is_valid = folds.fold_of_row->size() == n && folds.count > 1;
    for (Index i = 0; is_valid && i < n; ++i) {
      const int fold = (*folds.fold_of_row)[i];
      is_valid = fold >= 0 && fold < folds.count;
      if (is_valid) is_used[fold] = 1;
      rows.add_row(i);
    }
    test_rows.back() = rows;
    if (!is_valid || std::memchr(is_used.data(), 0, is_used.size()) != nullptr) {
      fail<InvalidInput>({caller_name, ": fold_of_row() must put each of the ", n,
                          " rows in a fold from 0 to ", folds.count - 1,
                          ", with two folds or more and none empty"});
    }
    test_row_count += n;
    training_row_count += static_cast<double>(n) * static_cast<double>(folds.count - 1);
  }
};

/// The storage that a SplitRange refers to.
template <class Range>
struct SplitSource {
  const Range* range = nullptr;
  Labels fold_of_row = {};

  Split operator()(Index s) const { return (*range)[s]; }

  SplitRange make_range(const Range& source_range) {
    range = &source_range;
    SplitRange splits{.count = static_cast<Index>(source_range.size()), .at = *this};
    if constexpr (requires { source_range.fold_of_row(); }) {
      const auto& folds = source_range.fold_of_row();
      fold_of_row.resize(static_cast<Index>(folds.size()));
      for (Index i = 0; i < fold_of_row.size(); ++i) fold_of_row[i] = static_cast<int>(folds[i]);
      splits.fold_of_row = &fold_of_row;
    }
    return splits;
  }
};

/// Splits the rows, validates the splits, and calls work(split_set).
template <class S, class Y>
void with_split_set(std::string_view caller_name, const S& splitter, const Y& y,
                    FunctionRef<void(const SplitSet&)> work) {
  const auto& range = splitter.split(y);
  SplitSet split_set;
  if constexpr (is_repeated_splits<std::remove_cvref_t<decltype(range)>>) {
    const auto& repeats = range.repeats();
    std::vector<SplitSource<std::remove_cvref_t<decltype(repeats[0])>>> sources(repeats.size());
    for (std::size_t r = 0; r < sources.size(); ++r) {
      split_set.add(caller_name, sources[r].make_range(repeats[r]), y.size());
    }
    work(split_set);
  } else {
    SplitSource<std::remove_cvref_t<decltype(range)>> source;
    split_set.add(caller_name, source.make_range(range), y.size());
    work(split_set);
  }
}

STATLEARN_PRECOMPILED(void with_split_set(std::string_view, const KFold&, const Vector&,
                                          FunctionRef<void(const SplitSet&)>));
STATLEARN_PRECOMPILED(void with_split_set(std::string_view, const Repeated<KFold>&, const Vector&,
                                          FunctionRef<void(const SplitSet&)>));
STATLEARN_PRECOMPILED(void with_split_set(std::string_view, const LeaveOneOut&, const Vector&,
                                          FunctionRef<void(const SplitSet&)>));
STATLEARN_PRECOMPILED(void with_split_set(std::string_view, const Holdout&, const Vector&,
                                          FunctionRef<void(const SplitSet&)>));
STATLEARN_PRECOMPILED(void with_split_set(std::string_view, const FixedFolds&, const Vector&,
                                          FunctionRef<void(const SplitSet&)>));
STATLEARN_PRECOMPILED(void with_split_set(std::string_view, const GroupKFold&, const Vector&,
                                          FunctionRef<void(const SplitSet&)>));
STATLEARN_PRECOMPILED(void with_split_set(std::string_view, const TimeSeriesSplit&, const Vector&,
                                          FunctionRef<void(const SplitSet&)>));
STATLEARN_PRECOMPILED(void with_split_set(std::string_view, const KFold&, const Labels&,
                                          FunctionRef<void(const SplitSet&)>));
STATLEARN_PRECOMPILED(void with_split_set(std::string_view, const Repeated<KFold>&, const Labels&,
                                          FunctionRef<void(const SplitSet&)>));
STATLEARN_PRECOMPILED(void with_split_set(std::string_view, const StratifiedKFold&, const Labels&,
                                          FunctionRef<void(const SplitSet&)>));
STATLEARN_PRECOMPILED(void with_split_set(std::string_view, const Repeated<StratifiedKFold>&,
                                          const Labels&, FunctionRef<void(const SplitSet&)>));
STATLEARN_PRECOMPILED(void with_split_set(std::string_view, const LeaveOneOut&, const Labels&,
                                          FunctionRef<void(const SplitSet&)>));
STATLEARN_PRECOMPILED(void with_split_set(std::string_view, const Holdout&, const Labels&,
                                          FunctionRef<void(const SplitSet&)>));
STATLEARN_PRECOMPILED(void with_split_set(std::string_view, const FixedFolds&, const Labels&,
                                          FunctionRef<void(const SplitSet&)>));
STATLEARN_PRECOMPILED(void with_split_set(std::string_view, const GroupKFold&, const Labels&,
                                          FunctionRef<void(const SplitSet&)>));
STATLEARN_PRECOMPILED(void with_split_set(std::string_view, const TimeSeriesSplit&, const Labels&,
                                          FunctionRef<void(const SplitSet&)>));

}  // namespace statlearn::detail
