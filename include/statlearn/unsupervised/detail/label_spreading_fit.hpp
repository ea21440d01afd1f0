#pragma once

#include <statlearn/neighbors/knn.hpp>
#include <statlearn/unsupervised/label_spreading_model.hpp>
#include <statlearn/unsupervised/unlabelled.hpp>

namespace statlearn::detail {

/// Solves (I - alpha S) f = y by conjugate gradients. S is the similarities, divided by the roots
/// of their sums at both ends, so the condition number is at most (1 + alpha) / (1 - alpha).
template <class = void>
Vector spread_labels(const NeighborGraph<>& graph, const Vector& inverse_roots, double alpha,
                     Vector residual) {
  Vector solution = Vector::Zero(graph.size());
  Vector direction = residual;
  Vector product_vector(graph.size());
  for (double squares = residual.squaredNorm(); squares > 1e-26;) {
    const Vector scaled = direction.cwiseProduct(inverse_roots);
    for (Index v = 0; v < graph.size(); ++v) {
      double sum = 0;
      for (const Edge& edge : graph[v]) sum += edge.value * scaled[edge.to];
      product_vector[v] = direction[v] - alpha * inverse_roots[v] * sum;
    }
    const double step = squares / direction.dot(product_vector);
    solution += step * direction;
    residual -= step * product_vector;
    const double previous = std::exchange(squares, residual.squaredNorm());
    direction = residual + squares / previous * direction;
  }
  return solution;
}

template <class E>
LabelSpreadingModel fit_label_spreading(const E& options, const SampleView& X, const Labels& y,
                                        const FitContext& context) {
  check_finite(context.caller_name, "X", X);
  const Matrix all = options.unlabelled.append_to(X, context);
  check_finite(join({context.caller_name, ", in the unlabelled rows"}), "X",
               make_view(all.bottomRows(all.rows() - X.rows())));
  Vertices<> vertices(context.caller_name, make_view(all), std::min(options.neighbors, all.rows()));
  const NeighborGraph<> graph(
      estimator_name<E>, vertices, make_view(all),
      [](double length, double longest) { return compute_similarity(length, longest); });
  Vector inverse_roots = Vector::Zero(graph.size());
  for (Index v = 0; v < graph.size(); ++v) {
    for (const Edge& edge : graph[v]) inverse_roots[v] += edge.value;
  }
  inverse_roots = inverse_roots.cwiseSqrt().cwiseInverse().cwiseMin(1e10);

  const ClassCoding coding = encode_classes(y);
  check_memory(estimator_name<E>, "the class probabilities", graph.size(), coding.classes.size());
  Matrix scores = Matrix::Zero(graph.size(), coding.classes.size());
  std::vector<bool> has_label(graph.size(), false);
  for (Index i = 0; i < y.size(); ++i) {
    ++scores(vertices.get_vertex(i), coding.codes[i]);
    has_label[vertices.get_vertex(i)] = true;
  }
  const auto unlabelled_count =
      static_cast<double>(std::count(has_label.begin(), has_label.end(), false));
  const double alpha = options.alpha.value_or(
      std::clamp(unlabelled_count / static_cast<double>(graph.size()), 0.2, 0.9999));
  // As alpha grows, the class with most labels dominates the others. This corrects for that, unless
  // Pearson's statistic shows that the classes do differ in size.
  const Vector sizes = scores.colwise().sum();
  const double chi_squared = (sizes.array() - sizes.mean()).square().sum() / sizes.mean();
  const double critical_value = 3 * static_cast<double>(sizes.size() - 1);
  const double power = alpha * (chi_squared > critical_value ? critical_value / chi_squared : 1);
  parallel_for(scores.cols(), [&](Index k) {
    scores.col(k) = spread_labels(graph, inverse_roots, alpha, scores.col(k)).cwiseMax(0) /
                    std::pow(sizes[k], power);
  });

  // A vertex whose scores are within rounding of 0 copies the nearest vertex with larger ones. In a
  // connected component without labels, it copies the nearest labelled row.
  std::vector<Index> sources;
  std::vector<bool> is_set(graph.size(), false);
  for (Index v = 0; v < graph.size(); ++v) {
    if (scores.row(v).sum() < 1e-8 && !has_label[v]) continue;
    scores.row(v) /= scores.row(v).sum();
    sources.push_back(v);
  }
  graph.find_shortest_paths(
      sources, [](const Edge& edge) { return 1 / edge.value; },
      [&](Index v, Index previous, double /*distance*/) {
        if (previous >= 0) scores.row(v) = scores.row(previous);
        is_set[v] = true;
      });
  std::vector<Index> unreached_rows = vertices.first_rows();
  std::erase_if(unreached_rows, [&](Index row) { return is_set[vertices.get_vertex(row)]; });
  if (!unreached_rows.empty()) {
    const Matrix nearest =
        KnnClassifier{1}.fit(X, y).probabilities(OwningSampleView(make_view(all), unreached_rows));
    for (Index i = 0; i < nearest.rows(); ++i)
      scores.row(vertices.get_vertex(unreached_rows[i])) = nearest.row(i);
  }
  return {coding.classes, std::move(vertices), std::move(scores)};
}

}  // namespace statlearn::detail
