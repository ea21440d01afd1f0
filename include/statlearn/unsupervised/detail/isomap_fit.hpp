#pragma once

#include <statlearn/protocol/estimator_traits.hpp>
#include <statlearn/unsupervised/detail/principal_axes.hpp>
#include <statlearn/unsupervised/isomap_model.hpp>

namespace statlearn::detail {

/// The doubly centred squared distances, times -1/2, are the products of the coordinates (ESL,
/// 2nd ed., section 14.8). A point with squared distances d lies at -(d - mean)' v / (2
/// sqrt(eigenvalue)).
template <class E>
std::pair<Affine, Vector> run_classical_scaling(const E& options, Matrix squares) {
  const Vector means = squares.rowwise().mean();
  for (Index l = 0; l < squares.cols(); ++l)
    squares.col(l) = (means.array() + (means[l] - means.mean()) - squares.col(l).array()) / 2;
  const Spectrum spectrum = compute_spectrum(estimator_name<E>, squares);
  Matrix slopes = Matrix::Zero(squares.rows(), options.components);
  Vector explained = Vector::Zero(options.components);
  for (Index k = 0; k < options.components && spectrum.values[k] > 1e-12 * spectrum.values[0];
       ++k) {
    slopes.col(k) = spectrum.vectors.col(k) / (-2 * std::sqrt(spectrum.values[k]));
    explained[k] = spectrum.values[k] / spectrum.values.cwiseMax(0).sum();
  }
  return {{means, slopes, Vector::Zero(options.components)}, explained};
}

/// Rotates from the landmarks' principal axes to those of all the vertices, with the largest
/// coordinate on each positive.
template <class E>
void align_axes(const E& options, Affine& map, const Matrix& geodesics) {
  const Matrix slopes = map.slopes;
  Matrix points(options.components, geodesics.cols());
  for (Index v = 0; v < points.cols(); ++v)
    points.col(v) = slopes.transpose() * (geodesics.col(v).cwiseAbs2() - map.origin);
  const Matrix centre = points.rowwise().mean();
  points.colwise() -= centre.col(0);
  Matrix rotation = compute_spectrum(estimator_name<E>, points * points.transpose()).vectors;
  for (Index k = 0; k < options.components; ++k)
    rotation.col(k) *= find_leading_sign((points.transpose() * rotation.col(k)).eval());
  map.slopes = slopes * rotation;
  map.level = -(rotation.transpose() * centre);
}

template <class E>
IsomapModel fit_isomap(const E& options, const SampleView& X) {
  Vertices<> vertices(estimator_name<E>, X, std::min(options.neighbors, X.rows()));
  const NeighborGraph<> graph(estimator_name<E>, vertices, X,
                              [](double length, double /*longest*/) { return length; });
  if (const std::vector<Index> component_sizes = graph.find_component_sizes();
      component_sizes.size() > 1) {
    fail<FitError>(
        {estimator_name<E>, ": with neighbors = ", options.neighbors, " the neighbor graph has ",
         component_sizes.size(), " connected components, the largest with ",
         *std::max_element(component_sizes.begin(), component_sizes.end()), " of the ",
         graph.size(), " distinct rows; raise neighbors, or fit each component separately"});
  }
  if (options.components > graph.size())
    fail<FitError>({estimator_name<E>, ": there are only ", graph.size(), " distinct rows for ",
                    options.components, " components"});
  std::vector<Index> landmarks = make_sequence(0, graph.size());
  Random(options.seed).shuffle(landmarks);
  landmarks.resize(std::min(options.landmarks, graph.size()));
  std::sort(landmarks.begin(), landmarks.end());
  const Index count = std::ssize(landmarks);
  if (count > max_covariance_columns)
    fail<InvalidInput>({estimator_name<E>, ": landmarks must be at most ", max_covariance_columns,
                        ", got ", options.landmarks});

  check_memory(estimator_name<E>, "the distances from the landmarks", count, graph.size());
  Matrix geodesics(count, graph.size());
  // A thread fills whole cache lines.
  for_each_range(count, 8, [&](Index first, Index block_count) {
    for (Index l = first; l < first + block_count; ++l) {
      graph.find_shortest_paths(
          {&landmarks[l], 1}, [](const Edge& edge) { return edge.value; },
          [&](Index v, Index /*before*/, double distance) { geodesics(l, v) = distance; });
    }
  });
  Matrix squares(count, count);
  for (Index l = 0; l < count; ++l) squares.col(l) = geodesics.col(landmarks[l]).cwiseAbs2();
  const double largest = squares.maxCoeff();
  if (largest > 1e240 || (count > 1 && largest < 1e-240))
    fail<InvalidInput>(
        {estimator_name<E>, ": the squares of X are out of range; change its units"});
  auto [map, explained] = run_classical_scaling(options, std::move(squares));
  align_axes(options, map, geodesics);
  return {std::move(vertices), std::move(geodesics), std::move(map), std::move(explained)};
}

}  // namespace statlearn::detail
