#pragma once

#include <algorithm>
#include <vector>

#include <statlearn/data/dataset_view.hpp>
#include <statlearn/data/duplicate_rows.hpp>
#include <statlearn/protocol/fit_context.hpp>
#include <statlearn/protocol/prediction_sink.hpp>

namespace statlearn {

/// An estimator, and its index in the caller's list.
template <class E>
struct Candidate {
  Index id;
  E estimator;
};

/// In increasing order of id.
template <class E>
using Candidates = std::vector<Candidate<E>>;

/// Splits first..first + count of a splitter.
struct SplitRange {
  Index first = 0;
  Index count = 0;
  detail::FunctionRef<Split(Index)> at = {};
  const Labels* fold_of_row = nullptr;  ///< Set if these are all the splits of a partition.

  /// If set, there is a split for each row, whose training set also leaves out the row's copies.
  const detail::RowGroups* copies = nullptr;

  [[nodiscard]] bool is_leave_one_out() const {
    return fold_of_row != nullptr && fold_of_row->size() == count;
  }

  [[nodiscard]] SplitRange select_split(Index split) const {
    return {.first = split, .count = 1, .at = at};
  }
};

/// A pipeline step that has not been applied to the features of a task, because the shortcut of the
/// next step can allow for it.
enum class PendingTransform : char {
  none,
  standardization,  ///< The columns would be standardised on each split's training rows.
  change_of_basis,  ///< They would be another basis, which with a constant has the same span.
};

/// The data and the splits on which candidates are assessed.
template <class Y>
struct CrossValidationTask : DatasetView<Y> {
  SplitRange splits;
  FitContext context;
  PendingTransform pending_transform = PendingTransform::none;

  /// The plain refit of one candidate on one split, for a case that a shortcut cannot do.
  detail::FunctionRef<void(Index candidate, Index split, PredictionSink<Y>&)> refit = {};
};

namespace detail {

/// How a transformer lets the next step's shortcut run on all the splits at once.
struct DeferredStep {
  PendingTransform pending_transform = PendingTransform::none;
  bool is_applied = false;   ///< The shortcut gets X as transformed by a fit to all the rows.
  bool is_identity = false;  ///< On every split it would leave X as it is.

  /// The splits for which that does not hold, in increasing order. They are refitted.
  std::vector<Index> inexact_splits = {};
};

/// For leave-one-out formulas: X, with weight(i) the weight that the training set of row i lacks.
class LeftOutView : public SampleView {
 public:
  LeftOutView(const SampleView& X, const SplitRange& splits) : SampleView(X) {
    if (splits.copies == nullptr) return;
    const Labels& group_of_row = splits.copies->group_of_row;
    std::vector<double> sums(splits.copies->group_count(), 0.0);
    for (Index i = 0; i < X.rows(); ++i) sums[group_of_row[i]] += X.weight(i);
    weights_.resize(X.rows());
    for (Index i = 0; i < X.rows(); ++i) weights_[i] = sums[group_of_row[i]];
    weights = weights_.data();
  }

  LeftOutView(const LeftOutView&) = delete;
  LeftOutView& operator=(const LeftOutView&) = delete;
  ~LeftOutView() = default;

 private:
  std::vector<double> weights_;
};

template <class E>
Candidates<E> make_candidates(std::string_view caller_name, const std::vector<E>& estimators) {
  if (estimators.empty()) fail<InvalidInput>({caller_name, ": there are no candidates"});
  Candidates<E> candidates;
  candidates.reserve(estimators.size());
  for (const E& estimator : estimators) candidates.push_back({std::ssize(candidates), estimator});
  return candidates;
}

/// The candidate with this id. Every list keeps the caller's order.
template <class E>
const Candidate<E>& find_candidate(const Candidates<E>& candidates, Index id) {
  return *std::partition_point(candidates.begin(), candidates.end(),
                               [&](const Candidate<E>& other) { return other.id < id; });
}

/// Sorts candidates into groups that can share work.
template <class E, class CanShare>
std::vector<Candidates<E>> group_candidates(const Candidates<E>& candidates,
                                            const CanShare& can_share) {
  std::vector<Candidates<E>> groups;
  for (const Candidate<E>& candidate : candidates) {
    std::size_t g = 0;
    while (g < groups.size() && !can_share(groups[g][0].estimator, candidate.estimator)) ++g;
    if (g == groups.size()) groups.emplace_back();
    groups[g].push_back(candidate);
  }
  return groups;
}

/// One member of each candidate, under the same ids.
template <class E, class Member>
Candidates<Member> select_members(const Candidates<E>& candidates, Member E::* member) {
  Candidates<Member> result;
  result.reserve(candidates.size());
  for (const Candidate<E>& candidate : candidates) {
    result.push_back({candidate.id, candidate.estimator.*member});
  }
  return result;
}

}  // namespace detail
}  // namespace statlearn
