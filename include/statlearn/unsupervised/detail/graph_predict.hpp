#pragma once

#include <statlearn/core/precompiled.hpp>
#include <statlearn/numerics/affine.hpp>
#include <statlearn/unsupervised/detail/neighbor_graph.hpp>

namespace statlearn::detail {

/// Sets row i of `result` to Isomap's coordinates: `map` of the squared geodesic distances from the
/// landmarks. `paths` is a workspace with an entry for each landmark.
template <class = void>
void embed_row(const Matrix& geodesics, const Affine& map, EdgeSpan edges, Vector& paths,
               Matrix& result, Index i) {
  paths.setConstant(infinity);
  for (const Edge& edge : edges)
    paths = paths.array().min(geodesics.col(edge.to).array() + edge.value);
  paths = paths.cwiseAbs2() - map.origin;
  for (Index k = 0; k < result.cols(); ++k)
    result(i, k) = map.level[k] + paths.dot(map.slopes.col(k));
}

STATLEARN_PRECOMPILED(void embed_row<>(const Matrix&, const Affine&, EdgeSpan, Vector&, Matrix&,
                                       Index));

template <class = void>
Matrix embed_rows(const Vertices<>& vertices, const Matrix& geodesics, const Affine& map,
                  const SampleView& X) {
  constexpr std::string_view caller_name = "IsomapModel::transform";
  Matrix result(X.rows(), map.level.size());
  vertices.for_each_query(caller_name, X, 0, [&](Index i, EdgeSpan edges) {
    Vector paths(geodesics.rows());
    embed_row(geodesics, map, edges, paths, result, i);
  });
  check_result(caller_name, X, 0, {result.data(), result.rows(), result.cols(), result.rows()});
  return result;
}

STATLEARN_PRECOMPILED(Matrix embed_rows<>(const Vertices<>&, const Matrix&, const Affine&,
                                          const SampleView&));

/// Sets row i of `result` to the mean of its neighbours' scores, weighted by similarity. `scores`
/// has a row for each vertex and a column for each class.
template <class = void>
void average_scores(const Matrix& scores, EdgeSpan edges, Matrix& result, Index i) {
  result.row(i).setZero();
  for (const Edge& edge : edges.first(edges[0].value == 0 ? 1 : edges.size())) {
    result.row(i) += compute_similarity(edge.value, edges.back().value) * scores.row(edge.to);
  }
  result.row(i) /= result.row(i).sum();
}

STATLEARN_PRECOMPILED(void average_scores<>(const Matrix&, EdgeSpan, Matrix&, Index));

template <class = void>
Matrix average_vertex_probabilities(const Vertices<>& vertices, const Matrix& scores,
                                    const SampleView& X) {
  Matrix result(X.rows(), scores.cols());
  vertices.for_each_query("LabelSpreadingModel::probabilities", X, 0, [&](Index i, EdgeSpan edges) {
    average_scores(scores, edges, result, i);
  });
  return result;
}

STATLEARN_PRECOMPILED(Matrix average_vertex_probabilities<>(const Vertices<>&, const Matrix&,
                                                            const SampleView&));

}  // namespace statlearn::detail
