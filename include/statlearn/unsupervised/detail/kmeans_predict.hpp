#pragma once

#include <statlearn/core/precompiled.hpp>
#include <statlearn/numerics/affine_evaluator.hpp>
#include <statlearn/unsupervised/detail/nearest_centre.hpp>

namespace statlearn::detail {

/// Sets clusters[i] for `count` rows of X from row `first` on.
template <class = void>
void assign_block(std::string_view caller_name, const CentreFinder<>& finder, const SampleView& X,
                  Index first, Index count, int* clusters) {
  finder.find(X.middle_rows(first, count), [&](Index i, int centre, double /*lead*/) {
    if (double norm = finder.norm(i); !is_finite(norm))
      check_result(caller_name, X, first + i, {&norm, 1, 1, 1});
    clusters[first + i] = centre;
  });
}

/// `centres` has a column for each cluster, relative to `origin`.
template <class = void>
Labels assign_clusters(const Matrix& centres, const Vector& origin, const SampleView& X) {
  constexpr std::string_view caller_name = "KMeansModel::predict";
  check_columns(caller_name, X, origin.size());
  Labels result(X.rows());
  for_each_range(X.rows(), 32 * CentreFinder<>::block, [&](Index begin, Index count) {
    const CentreFinder<> finder(centres, origin, std::min(count, CentreFinder<>::block));
    for (Index first = begin; first < begin + count; first += CentreFinder<>::block) {
      assign_block(caller_name, finder, X, first,
                   std::min(CentreFinder<>::block, begin + count - first), result.data());
    }
  });
  return result;
}

STATLEARN_PRECOMPILED(Labels assign_clusters<>(const Matrix&, const Vector&, const SampleView&));

template <class = void>
Matrix compute_centre_distances(const Matrix& centres, const Vector& origin, const SampleView& X) {
  constexpr std::string_view caller_name = "KMeansModel::transform";
  check_columns(caller_name, X, origin.size());
  check_memory(caller_name, "the distances", X.rows(), centres.cols());
  Matrix result(X.rows(), centres.cols());
  map_rows(caller_name, X, result, [&](const SampleView& block) {
    return compute_squared_distances_to(block, origin, centres);
  });
  return result.cwiseSqrt();
}

STATLEARN_PRECOMPILED(Matrix compute_centre_distances<>(const Matrix&, const Vector&,
                                                        const SampleView&));

/// The RowEvaluator of a KMeansModel.
template <class = void>
class KMeansEvaluator {
 public:
  KMeansEvaluator(const Matrix& centres, const Vector& origin);

  [[nodiscard]] Index get_input_count() const { return centres_->rows(); }
  [[nodiscard]] Index get_output_count() const { return centres_->cols(); }
  [[nodiscard]] int predict(RowSpan row);
  [[nodiscard]] RowSpan transform(RowSpan row);

 private:
  const Matrix* centres_;
  const Vector* origin_;
  CentreFinder<> finder_;
  PaddedMatrix centred_;
  RowBlock distances_;
};

template <class Lazy>
KMeansEvaluator<Lazy>::KMeansEvaluator(const Matrix& centres, const Vector& origin)
    : centres_(&centres),
      origin_(&origin),
      finder_(centres, origin, 1),
      centred_(1, centres.rows()),
      distances_(centres.cols()) {}

template <class Lazy>
int KMeansEvaluator<Lazy>::predict(RowSpan row) {
  int cluster = 0;
  assign_block("KMeansModel::predict", finder_, view_row(row), 0, 1, &cluster);
  return cluster;
}

template <class Lazy>
RowSpan KMeansEvaluator<Lazy>::transform(RowSpan row) {
  pack(view_row(row), origin_->data(), centred_);
  compute_squared_distances_to(centred_, *centres_, distances_);
  for (Index c = 0; c < distances_.cols; ++c) distances_(0, c) = std::sqrt(distances_(0, c));
  return distances_.gather_checked("KMeansModel::transform", row);
}

STATLEARN_PRECOMPILED(class KMeansEvaluator<>);

}  // namespace statlearn::detail
