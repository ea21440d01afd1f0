#pragma once

#include <statlearn/linear/detail/linear_solver.hpp>

// When least squares on some columns predicts as it would on another basis of their span, such as
// the one that a pipeline would make from each training set.

namespace statlearn::detail {

/// Whether every direction of the basis is at least 1 / max_ratio of the size of the values, and
/// every column 1e-6 of it. Otherwise the rounding of another basis could change the fit, or its
/// rank. `with_means` measures sizes from zero, for columns that were computed on that scale.
template <class = void>
bool is_far_from_rank_cut_off(LinearSolver<>& solver, bool with_means, double max_ratio) {
  const Vector& length = solver.scale().length;
  Vector size = length;
  for (Index j = 0; with_means && j < size.size(); ++j) {
    size[j] += std::abs(solver.centre()[j]) * std::sqrt(solver.centre().count);
    if (length[j] > 0 && size[j] > 1e6 * length[j]) return false;
  }
  return sum_weighted_squares(solver.basis().root, size) <= square(max_ratio);
}

/// The rows of weight 0 that break a dependence among the columns of the other rows. The prediction
/// there comes from the choice of least norm, which depends on the basis.
template <class = void>
std::vector<Index> find_rows_outside_span(LinearSolver<>& solver, const SampleView& X) {
  std::vector<Index> rows;
  if (X.weights == nullptr) return rows;
  const ColumnBasis& basis = solver.basis();
  const Mean& mean = solver.centre();
  const auto breaks_dependence = [&](Index i, Index d) {
    double residual = 0;
    double rounding = 0;
    const auto add_term = [&](Index j, double coefficient) {
      const double centred = (X(i, j) - mean.origin[j]) - mean.offset[j];
      residual += coefficient * centred;
      rounding += std::abs(coefficient) * solver.scale().rounding[j] / std::sqrt(mean.count);
    };
    add_term(basis.dependent[d], -1);
    for (Index c = 0; c < basis.rank(); ++c) add_term(basis.kept[c], basis.dependence(c, d));
    return std::abs(residual) > 100 * rounding;
  };
  for (Index i = 0; i < X.rows(); ++i) {
    Index d = 0;
    const Index count = X.weights[i] == 0 ? std::ssize(basis.dependent) : 0;
    while (d < count && !breaks_dependence(i, d)) ++d;
    if (d < count) rows.push_back(i);
  }
  return rows;
}

}  // namespace statlearn::detail
