#pragma once

#include <Eigen/Eigenvalues>

#include <statlearn/numerics/find_basis.hpp>

namespace statlearn::detail {

/// Eigenvalues, the largest first, and a column for each.
struct Spectrum {
  Vector values;
  Matrix vectors;
};

/// Of a symmetric matrix, from its upper triangle.
template <class = void>
Spectrum compute_spectrum(std::string_view caller_name, const Matrix& upper) {
  const Eigen::SelfAdjointEigenSolver<Matrix> solver(upper.transpose());
  if (solver.info() != Eigen::Success)
    fail<FitError>({caller_name, ": the eigenvalues did not converge"});
  return {solver.eigenvalues().reverse(), solver.eigenvectors().rowwise().reverse()};
}

/// The sign that makes the largest entry positive. Of entries equal to nine digits the first
/// counts.
template <class = void>
double find_leading_sign(const Eigen::Ref<const Vector>& values) {
  const double tied = values.cwiseAbs().maxCoeff() * (1 - 1e-9);
  Index first = 0;
  while (std::abs(values[first]) < tied) ++first;
  return values[first] < 0 ? -1 : 1;
}

/// The spectrum of A'A, given that matrix and the centred rows A. Forming it rounds away what is
/// under 1e-16 of the largest value. So where requested values are small, their axes are found
/// again from the rows' projections on them alone. That gives the accuracy of a singular value
/// decomposition.
template <class = void>
Spectrum compute_principal_axes(std::string_view caller_name, const Matrix& scatter,
                                const CentredParts& rows, Index component_count) {
  Spectrum spectrum = compute_spectrum(caller_name, scatter);
  const Index p = scatter.rows();
  for (Index first = 0; spectrum.values[first] > 1e-30 * spectrum.values[0];) {
    const double threshold = 1e-6 * spectrum.values[first];
    while (first < component_count && spectrum.values[first] >= threshold) ++first;
    if (first == component_count) break;
    const Index count = p - first;
    const Matrix axes = spectrum.vectors.rightCols(count);
    Matrix projected_scatter = Matrix::Zero(count, count);
    const auto add = [&](const Block& sum, const Block& block) {
      const PaddedMatrix scores(block.rows, count);
      multiply(scores, block, axes);
      const PaddedMatrix by_columns(count, block.rows);
      pack(view_block(scores), nullptr, by_columns, true);
      multiply(sum, by_columns, scores, {.add = true, .upper = true});
    };
    reduce_blocks(rows, Vector::Ones(p), count, count, add,
                  [&](const Block& sum) { projected_scatter += to_matrix(sum); });
    const Spectrum refined = compute_spectrum(caller_name, projected_scatter);
    spectrum.values.tail(count) = refined.values;
    spectrum.vectors.rightCols(count) = product(axes, refined.vectors);
  }
  return spectrum;
}

}  // namespace statlearn::detail
