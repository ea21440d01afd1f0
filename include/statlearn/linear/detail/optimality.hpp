#pragma once

#include <statlearn/linear/detail/design_matrix.hpp>

namespace statlearn::detail {

/// The sizes against which a score is judged.
struct ScoreScale {
  double deviance;        ///< A deviance that is typical of the problem.
  double null_curvature;  ///< Fisher's information for each unit of weight, with no slopes.
  double magnitude;       ///< Of the terms that were summed for the deviance.
};

/// Whether the first-order optimality conditions hold for every coefficient: `gradient`, the score
/// less that of any ridge penalty, is 0, or with `l1` lies in the subdifferential of that penalty.
///
/// Newton's decrement ignores any direction that the factorisation of the Hessian has dropped, and
/// is small wherever the curvature is huge. So this measures each score by the information of the
/// null model, and takes from `hessian` only the rounding error to allow.
template <class = void>
bool satisfies_optimality(const Matrix& gradient, const Matrix& theta, const Vector& l1,
                          const Matrix& hessian, const Vector& lengths, const ScoreScale& scale) {
  const auto root_diagonal = [&](Index j) { return std::sqrt(std::abs(hessian(j, j))); };
  double rounding = 1e-9 * std::sqrt(scale.deviance) + 1e-13 * std::sqrt(scale.magnitude);
  for (Index j = 0; j < theta.size(); ++j)
    rounding += 1e-14 * root_diagonal(j) * std::abs(theta(j));
  const double tolerance = 1e-6 * std::sqrt(scale.null_curvature * scale.deviance);
  for (Index j = 0; j < theta.size(); ++j) {
    const double length = lengths[j % lengths.size()];
    const double penalty = l1.size() > 0 ? l1[j] : 0;
    const double violation = theta(j) != 0
                                 ? std::abs(gradient(j) - std::copysign(penalty, theta(j)))
                                 : std::abs(gradient(j)) - penalty;
    if (length > 0 && !(violation <= tolerance * length + rounding * root_diagonal(j)))
      return false;
  }
  return true;
}

}  // namespace statlearn::detail
