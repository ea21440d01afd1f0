#pragma once

#include <optional>
#include <utility>

#include <statlearn/core/precompiled.hpp>
#include <statlearn/numerics/moments.hpp>
#include <statlearn/protocol/out_of_fold.hpp>

// What the K-fold shortcuts of all methods of moments share: one pass over the data for the moments
// of every training set, and a second for the held-out predictions.

namespace statlearn::detail {

/// When called, gives the training rows of one split, in place, or for split -1 all the rows that
/// have weight. Most fits never call it.
class LazyTrainingRows {
 public:
  LazyTrainingRows(const Observations& data, const SplitRange& splits, Index split)
      : data_(data), splits_(splits), split_(split) {}

  [[gnu::noinline]] Observations operator()() const {
    if (split_ < 0 && data_.X.weights == nullptr) return data_;
    if (!X_) {
      const std::vector<Index> rows =
          split_ < 0 ? find_positive_weight_rows(data_.X) : splits_.at(split_).train;
      X_.emplace(data_.X, rows);
      Y_.emplace(data_.Y, rows);
      if (data_.codes != nullptr) codes_ = select_entries(*data_.codes, rows);
    }
    return {*X_, *Y_, data_.codes != nullptr ? &codes_ : nullptr};
  }

 private:
  Observations data_;
  SplitRange splits_;
  Index split_;
  mutable std::optional<OwningSampleView> X_;
  mutable std::optional<OwningSampleView> Y_;
  mutable Labels codes_;
};

template <class = void>
struct FoldMoments {
  GramMoments<> all;
  std::vector<GramMoments<>> training;  ///< For each fold, those of the other folds.
};

/// Whether the splits are a partition whose moments take less memory than the data, or under 128
/// MiB.
inline bool can_use_fold_moments(const SplitRange& splits, const MomentsShape& shape) {
  if (splits.fold_of_row == nullptr || shape.width() > max_covariance_columns) return false;
  return splits.count * shape.size() <=
         std::max<Index>(splits.fold_of_row->size() * shape.columns, 1 << 24);
}

/// Each training set's moments are merged from the folds before it and those after it. Subtracting
/// the fold from the total would cancel when the fold holds an outlier.
template <class = void>
FoldMoments<> compute_fold_moments(std::string_view caller_name, const Observations& data,
                                   const MomentsShape& shape, const SplitRange& splits) {
  if (splits.copies != nullptr) {  // A row and its copies have the same training set.
    const Labels& group_of_row = splits.copies->group_of_row;
    FoldMoments<> result =
        compute_fold_moments(caller_name, data, shape,
                             {.count = splits.copies->group_count(), .fold_of_row = &group_of_row});
    const std::vector<GramMoments<>> by_group = std::exchange(result.training, {});
    for (const int group : group_of_row) result.training.push_back(by_group[group]);
    return result;
  }
  const std::vector<GramMoments<>> folds =
      compute_moments_by_fold(data, shape, splits.fold_of_row, splits.count);
  FoldMoments<> result{GramMoments<>(shape), std::vector<GramMoments<>>(splits.count)};
  for (Index f = 0; f < splits.count; ++f) {
    result.training[f] = GramMoments<>(shape);
    result.training[f].merge(result.all);
    result.all.merge(folds[f]);
  }
  check_moments(caller_name, result.all, data);
  GramMoments<> later(shape);
  for (Index f = splits.count - 1; f >= 0; --f) {
    result.training[f].merge(later);
    later.merge(folds[f]);
  }
  return result;
}

/// Calls score(rows, sink) on blocks of the given rows.
template <class Y>
void for_each_block(Rows rows, Index columns, PredictionSink<Y>& sink,
                    std::type_identity_t<FunctionRef<void(Rows, PredictionSink<Y>&)>> score) {
  const Index size = get_block_rows(columns);
  const Index task_size = 4 * size;
  sink.for_each_task(divide_up(std::ssize(rows), task_size),
                     [&](Index task, PredictionSink<Y>& part) {
                       const Index end = std::min(std::ssize(rows), (task + 1) * task_size);
                       for (Index first = task * task_size; first < end; first += size) {
                         score(rows.subspan(first, std::min(size, end - first)), part);
                       }
                     });
}

/// Iterates over rows 0..count, and calls accept(first, count) on each run for which a
/// leave-one-out formula is accurate, and refit_row(row) on each other row.
template <class IsAccurate>
void for_each_accurate_run(Index count, const IsAccurate& is_accurate,
                           FunctionRef<void(Index, Index)> accept,
                           FunctionRef<void(Index)> refit_row) {
  Index first = 0;
  for (Index i = 0; i < count; ++i) {
    if (is_accurate(i)) continue;
    accept(first, i - first);
    refit_row(i);
    first = i + 1;
  }
  accept(first, count - first);
}

/// Calls score(fold, rows, sink) on blocks of each fold's rows, reading X once from top to bottom.
template <class Y>
void for_each_fold_block(
    const SplitRange& splits, Index columns, PredictionSink<Y>& sink,
    std::type_identity_t<FunctionRef<void(Index, Rows, PredictionSink<Y>&)>> score) {
  const Labels& fold_of_row = *splits.fold_of_row;
  const Index n = fold_of_row.size();
  const Index size = get_block_rows(columns);
  const Index stripe = splits.count * size * 3 / 4;
  sink.for_each_task(divide_up(n, stripe), [&](Index task, PredictionSink<Y>& part) {
    const Groups folds(task * stripe, std::min(stripe, n - task * stripe), splits.count,
                       [&](Index i) { return fold_of_row[i]; });
    for (Index f = 0; f < splits.count; ++f) {
      const Index count = std::ssize(folds[f]);
      for (Index first = 0; first < count; first += size) {
        score(f, folds[f].subspan(first, std::min(size, count - first)), part);
      }
    }
  });
}

STATLEARN_PRECOMPILED(FoldMoments<> compute_fold_moments<>(std::string_view, const Observations&,
                                                           const MomentsShape&, const SplitRange&));

}  // namespace statlearn::detail
