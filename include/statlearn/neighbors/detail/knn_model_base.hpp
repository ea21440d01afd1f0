#pragma once

#include <statlearn/core/concepts.hpp>
#include <statlearn/core/field_constraints.hpp>
#include <statlearn/core/precompiled.hpp>
#include <statlearn/neighbors/detail/knn_predict.hpp>

namespace statlearn::detail {

/// A k-NN model as it is saved. The search structure is built again on loading.
struct SavedKnn {
  Matrix rows;
  int exponent;
  Vector responses;
  Index k;
  Distance distance;
  Search search;
  Weights weights;
  Average average;
  Index classes;

  static auto fields(auto visit) {
    return visit("rows", require_finite(&SavedKnn::rows), "exponent", &SavedKnn::exponent,
                 "responses", require_finite(&SavedKnn::responses), "k", &SavedKnn::k, "distance",
                 require_at_most(&SavedKnn::distance, Distance::cosine), "search",
                 require_at_most(&SavedKnn::search, Search::kd_tree), "weights",
                 require_at_most(&SavedKnn::weights, Weights::distance), "average",
                 require_at_most(&SavedKnn::average, Average::median), "classes",
                 &SavedKnn::classes);
  }
  [[nodiscard]] bool is_consistent() const {
    for (Index i = 0; classes > 0 && i < responses.size(); ++i) {
      if (responses[i] != std::floor(responses[i]) || responses[i] < 0 ||
          responses[i] >= static_cast<double>(classes))
        return false;
    }
    return rows.cols() > 0 && responses.size() == rows.rows() && k >= 1 && k <= rows.rows() &&
           classes >= 0 && exponent > -2000 && exponent < 2000 &&
           (classes == 0 || average == Average::mean);
  }
};

template <class = void>
KnnPredictor restore_knn(const SavedKnn& saved) {
  NeighborIndex<> index(saved.rows, saved.exponent, saved.distance, saved.search, saved.k);
  return {std::make_shared<const KnnFit<>>(std::move(index), saved.responses),
          saved.k,
          {saved.weights, saved.average, saved.classes}};
}

STATLEARN_PRECOMPILED(KnnPredictor restore_knn<>(const SavedKnn&));

template <class = void>
SavedKnn export_knn(const KnnPredictor& knn) {
  const NeighborIndex<>& index = knn.fit->index;
  Vector responses(index.rows());
  for (Index i = 0; i < index.rows(); ++i) responses[index.members().row(i)] = knn.fit->values[i];
  return {index.copy_stored_rows(), index.exponent(), responses,           knn.k,
          index.metric(),           index.search(),   knn.pooling.weights, knn.pooling.average,
          knn.pooling.classes};
}

STATLEARN_PRECOMPILED(SavedKnn export_knn<>(const KnnPredictor&));

/// The members that the models of both k-NN estimators have.
template <class = void>
class KnnModelBase {
 public:
  KnnModelBase(std::shared_ptr<const KnnFit<>> fit, Index k, const Pooling& pooling)
      : predictor_{std::move(fit), k, pooling} {}

  KnnModelBase(const SavedKnn& saved) : predictor_(restore_knn(saved)) {}

  [[nodiscard]] Neighbors neighbors(const Features auto& X) const {
    return find_neighbors(predictor_, make_view(X));
  }

  /// n / k (ESL, 2nd ed., section 2.3.2).
  [[nodiscard]] double effective_parameters() const {
    return static_cast<double>(predictor_.fit->index.rows()) / static_cast<double>(predictor_.k);
  }

 protected:
  [[nodiscard]] const KnnPredictor& get_predictor() const { return predictor_; }
  [[nodiscard]] SavedKnn export_fit() const { return export_knn(predictor_); }

 private:
  KnnPredictor predictor_;
};

}  // namespace statlearn::detail
