#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include <statlearn/linear/detail/linear_solver.hpp>

namespace statlearn::detail {

struct Penalty {
  Index candidate;
  double lambda;
};

/// Inserts `added` in order of lambda, after any equal ones.
inline void insert_penalty(std::vector<Penalty>& penalties, const Penalty& added) {
  penalties.insert(std::ranges::upper_bound(penalties, added.lambda, {}, &Penalty::lambda), added);
}

/// The fits for a run of penalties that share a root.
struct PathSegment {
  std::span<const Penalty> penalties = {};
  Affine map = {};  ///< The responses of the first penalty, then of the second, and so on.
  InverseCholeskyFactor root = {};  ///< The leverages are (x' root)^2 damping.
  Matrix damping = {};
};

/// Makes the segment that starts at the first of some increasing penalties.
using MakeSegment = PathSegment (*)(LinearSolver<>&, std::span<const Penalty>, bool with_leverages);

template <class = void>
PathSegment fit_segment_from_root(LinearSolver<>& solver, std::span<const Penalty> penalties,
                                  InverseCholeskyFactor root) {
  PathSegment segment{.penalties = penalties,
                      .map = solver.solve(root, penalties[0].lambda, false).map};
  segment.damping.resize(root.B.cols(), 1);
  std::fill_n(segment.damping.data(), segment.damping.size(), 1.0);
  segment.root = std::move(root);
  return segment;
}

template <class = void>
PathSegment fit_single_segment(LinearSolver<>& solver, std::span<const Penalty> penalties,
                               bool with_leverages) {
  const double lambda = penalties[0].lambda;
  if (!with_leverages) return {penalties.first(1), solver.solve(lambda, false).map};
  return fit_segment_from_root(solver, penalties.first(1), solver.root(lambda, well_conditioned));
}

}  // namespace statlearn::detail
