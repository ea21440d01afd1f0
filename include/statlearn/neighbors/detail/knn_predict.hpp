#pragma once

#include <memory>
#include <utility>

#include <statlearn/core/precompiled.hpp>
#include <statlearn/data/classes.hpp>
#include <statlearn/neighbors/detail/knn_fit.hpp>
#include <statlearn/neighbors/neighbor_list.hpp>
#include <statlearn/protocol/row_evaluator.hpp>

namespace statlearn::detail {

/// All that a k-NN model predicts from.
struct KnnPredictor {
  std::shared_ptr<const KnnFit<>> fit;
  Index k;
  Pooling pooling;
};

/// Calls use(first, count, neighborhoods) for blocks of the rows of X, in parallel.
template <class = void>
void search_blocks(std::string_view caller_name, const KnnPredictor& knn, const SampleView& X,
                   FunctionRef<void(Index, Index, const Neighborhoods&)> use) {
  const NeighborIndex<>& index = knn.fit->index;
  check_columns(caller_name, X, index.columns());
  for_each_range(
      X.rows(), NeighborIndex<>::choose_block_size(X.rows()), [&](Index first, Index count) {
        use(first, count, index.find_nearest(caller_name, X.middle_rows(first, count), knn.k));
      });
}

/// Fills a row of `summaries` for each query: its prediction, or its fraction of each class.
template <class = void>
void summarize_neighborhoods(std::string_view caller_name, Index k, const Neighborhoods& found,
                             Summarizer<>& summarizer, Matrix& summaries) {
  for (Index q = 0; q < summaries.rows(); ++q) {
    summarizer.run(found[q], {&k, 1}, -1, 0, 0,
                   [&](Index /*c*/, Index m, double value) { summaries(q, m) = value; });
  }
  if (!all_finite(summaries.data(), summaries.size()))
    fail<FitError>({caller_name, ": the mean of y overflows"});
}

/// Calls use(first, summaries) for blocks of the rows of X, with a row of summaries for each.
template <class = void>
void summarize_blocks(std::string_view caller_name, const KnnPredictor& knn, const SampleView& X,
                      FunctionRef<void(Index, const Matrix&)> use) {
  search_blocks(caller_name, knn, X, [&](Index first, Index count, const Neighborhoods& found) {
    Summarizer<> summarizer(*knn.fit, knn.pooling);
    Matrix block(count, std::max<Index>(knn.pooling.classes, 1));
    summarize_neighborhoods(caller_name, knn.k, found, summarizer, block);
    use(first, block);
  });
}

template <class = void>
Vector predict_knn_values(const KnnPredictor& knn, const SampleView& X) {
  Vector result(X.rows());
  summarize_blocks("KnnRegressorModel::predict", knn, X, [&](Index first, const Matrix& block) {
    std::copy_n(block.data(), block.rows(), result.data() + first);
  });
  return result;
}

STATLEARN_PRECOMPILED(Vector predict_knn_values<>(const KnnPredictor&, const SampleView&));

template <class = void>
Labels predict_knn_labels(const KnnPredictor& knn, const Labels& classes, const SampleView& X) {
  Labels result(X.rows());
  summarize_blocks("KnnClassifierModel::predict", knn, X, [&](Index first, const Matrix& block) {
    result.segment(first, block.rows()) = find_most_probable(classes, block);
  });
  return result;
}

STATLEARN_PRECOMPILED(Labels predict_knn_labels<>(const KnnPredictor&, const Labels&,
                                                  const SampleView&));

template <class = void>
Matrix compute_knn_probabilities(const KnnPredictor& knn, const SampleView& X) {
  constexpr std::string_view caller_name = "KnnClassifierModel::probabilities";
  Matrix result = allocate_matrix(caller_name, "the result", X.rows(), knn.pooling.classes);
  summarize_blocks(caller_name, knn, X, [&](Index first, const Matrix& block) {
    result.middleRows(first, block.rows()) = block;
  });
  return result;
}

STATLEARN_PRECOMPILED(Matrix compute_knn_probabilities<>(const KnnPredictor&, const SampleView&));

/// The common part of the RowEvaluators of both k-NN models.
template <class = void>
class KnnEvaluator {
 public:
  explicit KnnEvaluator(const KnnPredictor& knn);

  [[nodiscard]] Index get_input_count() const { return knn_->fit->index.columns(); }

 protected:
  RowSpan summarize(std::string_view caller_name, RowSpan row);

 private:
  const KnnPredictor* knn_;
  SearchWorkspace<> search_;
  Summarizer<> summarizer_;
  Matrix summary_;
};

template <class Lazy>
KnnEvaluator<Lazy>::KnnEvaluator(const KnnPredictor& knn)
    : knn_(&knn),
      search_(knn.fit->index.make_row_workspace(knn.k)),
      summarizer_(*knn.fit, knn.pooling),
      summary_(1, std::max<Index>(knn.pooling.classes, 1)) {
  summarizer_.reserve(knn.fit->index.count_points());
}

template <class Lazy>
RowSpan KnnEvaluator<Lazy>::summarize(std::string_view caller_name, RowSpan row) {
  const Neighborhoods& found = knn_->fit->index.find_nearest(caller_name, view_row(row), search_);
  summarize_neighborhoods(caller_name, knn_->k, found, summarizer_, summary_);
  return to_row_span(summary_);
}

STATLEARN_PRECOMPILED(class KnnEvaluator<>);

/// Fills row `query` of the result from its hits, with tied rows in row order.
template <class = void>
void list_neighbor_rows(const NeighborIndex<>& index, Index k, std::span<const Hit> hits,
                        Index query, Neighbors& result) {
  const PointMembers& members = index.members();
  std::vector<std::pair<Index, double>> tied;
  for (Index first = 0, listed = 0; listed < k;) {
    tied.clear();
    for (const Index end = index.find_end_of_ties(hits, first); first < end; ++first) {
      const Index point = hits[first].point;
      for (Index i = 0; i < std::min(members.count(point), k - listed); ++i) {
        tied.emplace_back(members.row(members.begin(point) + i), index.distance(hits[first].key));
      }
    }
    std::sort(tied.begin(), tied.end());
    for (Index i = 0; i < std::ssize(tied) && listed < k; ++i, ++listed) {
      result.indices(query, listed) = tied[i].first;
      result.distances(query, listed) = tied[i].second;
    }
  }
}

template <class = void>
Neighbors find_neighbors(const KnnPredictor& knn, const SampleView& X) {
  check_memory("neighbors", "the result", X.rows(), knn.k, sizeof(Index) + sizeof(double));
  Neighbors result;
  result.indices.resize(X.rows(), knn.k);
  result.distances.resize(X.rows(), knn.k);
  search_blocks("neighbors", knn, X, [&](Index first, Index count, const Neighborhoods& found) {
    for (Index q = 0; q < count; ++q)
      list_neighbor_rows(knn.fit->index, knn.k, found[q], first + q, result);
  });
  return result;
}

STATLEARN_PRECOMPILED(Neighbors find_neighbors<>(const KnnPredictor&, const SampleView&));

}  // namespace statlearn::detail
