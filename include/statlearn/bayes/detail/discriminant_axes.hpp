#pragma once

#include <Eigen/Eigenvalues>

#include <statlearn/bayes/detail/lda_method.hpp>
#include <statlearn/bayes/gaussian_model.hpp>
#include <statlearn/core/precompiled.hpp>

namespace statlearn::detail {

/// The map to Fisher's discriminant coordinates.
template <class = void>
Affine find_discriminant_axes(const GaussianFit& fit) {
  const ThreadScope eigen_on_one_thread;
  const Frame& frame = fit.frames[0];
  Matrix means = LdaMethod<>::whiten_means(fit);
  const Matrix centre = product(means, Matrix(fit.priors));
  means.colwise() -= centre.col(0);
  const Matrix weighted = means * Matrix(fit.priors).cwiseSqrt().asDiagonal();
  // The axes lie in the span of the K means, so a K x K problem finds them.
  const Eigen::SelfAdjointEigenSolver<Matrix> eigen(product(transposed(weighted), weighted));
  const Index count = std::min(means.cols() - 1, means.rows());
  Matrix axes =
      product(weighted, Matrix(eigen.eigenvectors().rightCols(count).rowwise().reverse()));
  for (Index a = 0; a < count; ++a) {
    // Where the means span fewer dimensions, the rest of the coordinates are zero.
    const double length = axes.col(a).norm();
    const bool is_significant = square(length) > 1e-12 * eigen.eigenvalues()[means.cols() - 1];
    const Matrix projections = product(transposed(means), Matrix(axes.col(a)));
    Index k = 0;
    while (std::abs(projections(k)) < 1e-6 * projections.cwiseAbs().maxCoeff()) ++k;
    axes.col(a) *= is_significant ? std::copysign(1 / length, -projections(k)) : 0;
  }
  return {frame.origin, product(frame.root, axes), -product(transposed(axes), centre)};
}

STATLEARN_PRECOMPILED(Affine find_discriminant_axes<>(const GaussianFit&));

/// The base of LdaModel. As a template, it instantiates the eigensolver only in programs that call
/// directions().
template <class = void>
class DiscriminantModel : public GaussianModel {
 public:
  using GaussianModel::GaussianModel;

  [[nodiscard]] Matrix directions() const { return find_discriminant_axes(fitted()).slopes; }
};

}  // namespace statlearn::detail
