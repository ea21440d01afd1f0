#pragma once

#include <statlearn/neighbors/detail/knn_fit.hpp>
#include <statlearn/protocol/out_of_fold.hpp>

namespace statlearn::detail {

template <class E>
Pooling make_pooling(const E& options, Index classes) {
  Pooling pooling{.weights = options.weights, .classes = classes};
  if constexpr (AcceptsResponse<E, Vector>) pooling.average = options.average;
  return pooling;
}

/// Held-out predictions for every k from one search per split, or from one in all for
/// leave-one-out. The candidates share a distance.
template <class E, class Y>
class KnnShortcut {
 public:
  KnnShortcut(const Candidates<E>& candidates, const CrossValidationTask<Y>& task)
      : task_(task), options_(candidates[0].estimator), response_(task.response) {
    if constexpr (std::same_as<Y, Labels>) {
      ClassCoding coding = encode_classes(task.response);
      classes_ = std::move(coding.classes);
      response_ = std::move(coding.codes);
    }
    for (Candidates<E>&group : group_candidates(candidates, [](const E& a, const E& b) {
           return make_pooling(a, 0) == make_pooling(b, 0);
         })) {
      std::sort(group.begin(), group.end(),
                [](const auto& a, const auto& b) { return a.estimator.k < b.estimator.k; });
      CandidateGroup candidate_group{make_pooling(group[0].estimator, classes_.size()), {}, {}};
      for (const Candidate<E>& candidate : group) {
        candidate_group.ids.push_back(candidate.id);
        candidate_group.ks.push_back(candidate.estimator.k);
      }
      if (candidate_group.ks.back() > largest_k_) largest_id_ = candidate_group.ids.back();
      largest_k_ = std::max(largest_k_, candidate_group.ks.back());
      groups_.push_back(std::move(candidate_group));
    }
  }

  void run(PredictionSink<Y>& sink) const {
    if (task_.splits.is_leave_one_out()) {
      const std::vector<Index> all = make_sequence(0, task_.features.rows());
      return search(all, all, -1, sink);
    }
    sink.for_each_task(task_.splits.count, [&](Index s, PredictionSink<Y>& part) {
      const Split rows = task_.splits.at(task_.splits.first + s);
      search(rows.train, rows.test, task_.splits.first + s, part);
    });
  }

 private:
  /// Candidates that differ only in k, by increasing k.
  struct CandidateGroup {
    Pooling pooling;
    std::vector<Index> ids;
    std::vector<Index> ks;
  };

  [[nodiscard]] Index count_left_out(Index row) const {
    return task_.splits.copies != nullptr ? task_.splits.copies->get_size(row) : 1;
  }

  /// For split -1, each test row is a training row and is left out of its own neighbours, with any
  /// copies.
  void search(Rows train, Rows test, Index split, PredictionSink<Y>& sink) const {
    Index most_copied_row = 0;
    for (Index row = 0; task_.splits.copies != nullptr && row < task_.features.rows(); ++row) {
      if (count_left_out(row) > count_left_out(most_copied_row)) most_copied_row = row;
    }
    const Index search_k =
        std::min(largest_k_, max_rows + 1) + (split < 0 ? count_left_out(most_copied_row) : 0);
    if (search_k > std::ssize(train)) {  // This throws, naming k and the fold.
      task_.refit(largest_id_, split < 0 ? most_copied_row : split, sink);
    }
    const KnnFit<> fit = sink.with_error_context(-1, split, [&] {
      return KnnFit<>({estimator_name<E>, OwningSampleView(task_.features, train),
                       options_.distance, options_.search, search_k},
                      select_entries(response_, train));
    });
    const Index size = fit.index.choose_block_size(std::ssize(test));
    sink.for_each_task(divide_up(std::ssize(test), size), [&](Index block,
                                                              PredictionSink<Y>& part) {
      const Rows rows = test.subspan(block * size, std::min(size, std::ssize(test) - block * size));
      const Neighborhoods found = part.with_error_context(-1, split, [&] {
        return fit.index.find_nearest(estimator_name<E>, OwningSampleView(task_.features, rows),
                                      search_k);
      });
      for (const CandidateGroup& candidate_group : groups_)
        score(fit, candidate_group, found, rows, split, part);
    });
  }

  void score(const KnnFit<>& fit, const CandidateGroup& candidate_group, const Neighborhoods& found,
             Rows rows, Index split, PredictionSink<Y>& sink) const {
    const Index count = std::ssize(rows);
    std::vector<Matrix> results(candidate_group.ks.size());
    for (Matrix& result : results) result.resize(count, std::max<Index>(classes_.size(), 1));
    Summarizer<> summarizer(fit, candidate_group.pooling);
    for (Index q = 0; q < count; ++q) {
      summarizer.run(found[q], candidate_group.ks, split < 0 ? rows[q] : -1,
                     split < 0 ? response_[rows[q]] : 0, count_left_out(rows[q]),
                     [&](Index c, Index m, double value) { results[c](q, m) = value; });
    }
    for (Index c = 0; c < std::ssize(results); ++c) {
      if constexpr (std::same_as<Y, Labels>) {
        sink.add({candidate_group.ids[c], split, rows, nullptr, &classes_, &results[c]});
      } else {
        sink.add({candidate_group.ids[c], split, rows, results[c].data()});
      }
    }
  }

  const CrossValidationTask<Y>& task_;
  E options_;
  Y response_;  ///< For classes, their codes.
  Labels classes_;
  std::vector<CandidateGroup> groups_;
  Index largest_k_ = 0;
  Index largest_id_ = 0;
};

template <class E, class Y>
bool knn_shortcut(const Candidates<E>& candidates, const CrossValidationTask<Y>& task,
                  PredictionSink<Y>& sink) {
  const auto share_search = [](const E& a, const E& b) { return a.distance == b.distance; };
  for (const Candidates<E>& group : group_candidates(candidates, share_search)) {
    KnnShortcut<E, Y>(group, task).run(sink);
  }
  return true;
}

}  // namespace statlearn::detail
