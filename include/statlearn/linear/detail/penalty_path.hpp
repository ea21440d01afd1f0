#pragma once

#include <Eigen/Eigenvalues>

#include <statlearn/linear/detail/path_segment.hpp>

namespace statlearn::detail {

/// Fits many penalties from one decomposition. With B the root at the least penalty lambda_0 and B'
/// W B = U E U', the root at lambda is B U (I + (lambda - lambda_0) E)^-1/2. Unlike eigenvectors of
/// X'X, this loses nothing to the units of the columns: its relative error is about epsilon times
/// (lambda - lambda_0) trace(E), so penalties further up start a new segment.
template <class = void>
PathSegment fit_decomposed_segment(LinearSolver<>& solver, std::span<const Penalty> penalties,
                                   bool with_leverages) {
  // An eigendecomposition costs about 16 Cholesky factors, but far less than a pass over the rows.
  const Index min_penalty_count = with_leverages ? 2 : 16;
  if (solver.is_wide() || std::ssize(penalties) < min_penalty_count) {
    return fit_single_segment(solver, penalties, with_leverages);
  }
  const double min_lambda = penalties[0].lambda;
  const InverseCholeskyFactor root = solver.root(min_lambda, well_conditioned);
  const Vector weights = solver.penalty(1);
  const Matrix weighted = weights.asDiagonal() * root.B;
  const double trace = weighted.cwiseProduct(root.B).sum();
  Index count = 1;
  while (count < std::ssize(penalties) &&
         (penalties[count].lambda - min_lambda) * trace <= well_conditioned) {
    ++count;
  }
  if (count < min_penalty_count || root.B.cols() == 0) {
    return fit_segment_from_root(solver, penalties.first(1), root);
  }

  const ThreadScope eigen_on_one_thread;
  const Eigen::SelfAdjointEigenSolver<Matrix> eigen(product(transposed(root.B), weighted));
  const Matrix base = solver.solve(root, min_lambda, false).map.slopes;
  PathSegment segment{.penalties = penalties.first(count)};
  segment.root.B = product(root.B, eigen.eigenvectors());
  Matrix damping(root.B.cols(), count);
  // b(lambda) = b_0 - (lambda - lambda_0) (X'X + lambda W)^-1 W b_0.
  const Matrix penalty_gradient =
      product(transposed(segment.root.B), Matrix(weights.asDiagonal() * base));
  Matrix shrinkage(root.B.cols(), count);
  for (Index c = 0; c < count; ++c) {
    const double extra = penalties[c].lambda - min_lambda;
    damping.col(c) = 1 / (1 + extra * eigen.eigenvalues().array());
    shrinkage.col(c) = extra * damping.col(c).cwiseProduct(penalty_gradient.col(0));
  }
  segment.damping = damping;
  segment.map = {.origin = solver.centre().origin.head(solver.columns()),
                 .slopes = base.replicate(1, count) - product(segment.root.B, shrinkage),
                 .level = Vector(count)};
  for (Index c = 0; c < count; ++c) {
    const DoubleDouble<> level = solver.level(&segment.map.slopes(0, c), 0);
    segment.map.level[c] = level.high + level.low;
  }
  return segment;
}

}  // namespace statlearn::detail
