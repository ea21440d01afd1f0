#pragma once

#include <statlearn/assess/detail/bound_splitters.hpp>
#include <statlearn/assess/detail/split_set.hpp>
#include <statlearn/compose/detail/one_of.hpp>
#include <statlearn/data/row_copies.hpp>

// The splits that an estimator makes inside its own fit. They respect the groups and times of its
// rows. Without those they keep the copies of a row together, since a copy in the training rows
// leaks the held-out row.

namespace statlearn::detail {

/// The splitters that decide nothing but the sizes. Any other is followed row by row.
template <class S>
inline constexpr bool splits_any_rows =
    std::same_as<S, KFold> || std::same_as<S, StratifiedKFold> || std::same_as<S, Holdout>;

template <class S>
inline constexpr bool splits_any_rows<Repeated<S>> = splits_any_rows<S>;

template <class S>
S limit_fold_count(S splitter, [[maybe_unused]] Index max_folds) {
  if constexpr (!std::same_as<S, Holdout>) splitter.folds = std::min(splitter.folds, max_folds);
  return splitter;
}

template <class S>
Repeated<S> limit_fold_count(const Repeated<S>& repeats, Index max_folds) {
  return {limit_fold_count(repeats.splitter, max_folds), repeats.times};
}

/// Turns splits of groups into splits of their rows.
class ExpandedSplits {
 public:
  ExpandedSplits(const SplitRange& of_groups, const RowGroups& groups)
      : of_groups_(of_groups), groups_(&groups) {
    if (of_groups.fold_of_row == nullptr) return;
    fold_of_row_ = groups.group_of_row;
    for (int& fold : fold_of_row_) fold = (*of_groups.fold_of_row)[fold];
  }

  Split operator()(Index split_index) const {
    const Split split = of_groups_.at(split_index);
    return {list_rows(split.train), list_rows(split.test)};
  }

  [[nodiscard]] SplitRange get_splits() const {
    return {.count = of_groups_.count,
            .at = *this,
            .fold_of_row = fold_of_row_.size() > 0 ? &fold_of_row_ : nullptr};
  }

 private:
  [[nodiscard]] std::vector<Index> list_rows(Rows groups) const {
    std::vector<bool> is_listed(groups_->group_count(), false);
    for (const Index group : groups) is_listed[group] = true;
    std::vector<Index> rows;
    for (Index i = 0; i < groups_->group_of_row.size(); ++i) {
      if (is_listed[groups_->group_of_row[i]]) rows.push_back(i);
    }
    return rows;
  }

  SplitRange of_groups_;
  const RowGroups* groups_;
  Labels fold_of_row_;
};

inline void with_expanded_splits(std::string_view caller_name, const SplitSet& of_groups,
                                 const RowGroups& groups, FunctionRef<void(const SplitSet&)> work) {
  std::vector<ExpandedSplits> repeats;
  repeats.reserve(of_groups.repeats.size());  // The split set points into them.
  SplitSet split_set;
  for (const SplitRange& splits : of_groups.repeats) {
    split_set.add(caller_name, repeats.emplace_back(splits, groups).get_splits(),
                  groups.group_of_row.size());
  }
  work(split_set);
}

/// Still a split for each row, so that the leave-one-out formulas apply.
inline void with_copies_left_out(SplitSet split_set, const RowGroups& copies,
                                 FunctionRef<void(const SplitSet&)> work) {
  const auto make_split = [&](Index row) {
    const Labels& group_of_row = copies.group_of_row;
    Split split{.train = make_sequence(0, group_of_row.size()), .test = {row}};
    std::erase_if(split.train, [&](Index i) { return group_of_row[i] == group_of_row[row]; });
    return split;
  };
  split_set.repeats[0].at = make_split;
  split_set.repeats[0].copies = &copies;
  work(split_set);
}

/// with_split_set, in which the library's splitters take a row and its copies as one row.
template <class S, class Y>
void with_splits_of_copies(std::string_view caller_name, const S& splitter, const RowGroups& copies,
                           const Y& y, FunctionRef<void(const SplitSet&)> work) {
  if constexpr (std::same_as<S, LeaveOneOut>) {
    if (!copies.empty()) {
      return with_split_set(caller_name, splitter, y, [&](const SplitSet& split_set) {
        with_copies_left_out(split_set, copies, work);
      });
    }
  } else if constexpr (splits_any_rows<S>) {
    if (!copies.empty()) {
      return with_split_set(caller_name, limit_fold_count(splitter, copies.group_count()),
                            select_entries(y, copies.first_rows), [&](const SplitSet& split_set) {
                              with_expanded_splits(caller_name, split_set, copies, work);
                            });
    }
  }
  with_split_set(caller_name, splitter, y, work);
}

/// Calls work(split_set) with the splits that a fit to `dataset` makes by `splitter`.
template <class S, class Y>
void with_inner_splits(std::string_view caller_name, const S& splitter,
                       const DatasetView<Y>& dataset, FunctionRef<void(const SplitSet&)> work) {
  const SampleView& X = dataset.features;
  if (X.has_dependent_rows()) {
    return with_split_set(caller_name, bind_splitter(splitter, get_row_structure(X), true),
                          dataset.response, work);
  }
  RowGroups copies;
  if constexpr (splits_any_rows<S> || std::same_as<S, LeaveOneOut>)
    copies = find_row_copies(X, dataset.response);
  with_splits_of_copies(caller_name, splitter, copies, dataset.response, work);
}

template <class... Splitters, class Y>
void with_inner_splits(std::string_view caller_name, const OneOf<Splitters...>& splitter,
                       const DatasetView<Y>& dataset, FunctionRef<void(const SplitSet&)> work) {
  visit_held(splitter,
             [&](const auto& held) { with_inner_splits(caller_name, held, dataset, work); });
}

STATLEARN_PRECOMPILED(RowGroups find_row_copies(const SampleView&, const Vector&));
STATLEARN_PRECOMPILED(RowGroups find_row_copies(const SampleView&, const Labels&));
STATLEARN_PRECOMPILED(void with_inner_splits(std::string_view, const KFold&,
                                             const DatasetView<Vector>&,
                                             FunctionRef<void(const SplitSet&)>));
STATLEARN_PRECOMPILED(void with_inner_splits(std::string_view, const LeaveOneOut&,
                                             const DatasetView<Vector>&,
                                             FunctionRef<void(const SplitSet&)>));
STATLEARN_PRECOMPILED(void with_inner_splits(std::string_view, const Holdout&,
                                             const DatasetView<Vector>&,
                                             FunctionRef<void(const SplitSet&)>));
STATLEARN_PRECOMPILED(void with_inner_splits(std::string_view, const KFold&,
                                             const DatasetView<Labels>&,
                                             FunctionRef<void(const SplitSet&)>));
STATLEARN_PRECOMPILED(void with_inner_splits(std::string_view, const StratifiedKFold&,
                                             const DatasetView<Labels>&,
                                             FunctionRef<void(const SplitSet&)>));
STATLEARN_PRECOMPILED(void with_inner_splits(std::string_view, const LeaveOneOut&,
                                             const DatasetView<Labels>&,
                                             FunctionRef<void(const SplitSet&)>));
STATLEARN_PRECOMPILED(void with_inner_splits(std::string_view, const Holdout&,
                                             const DatasetView<Labels>&,
                                             FunctionRef<void(const SplitSet&)>));

}  // namespace statlearn::detail
