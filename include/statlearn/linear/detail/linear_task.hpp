#pragma once

#include <statlearn/linear/detail/change_of_basis.hpp>
#include <statlearn/linear/detail/path_segment.hpp>
#include <statlearn/numerics/fold_moments.hpp>
#include <statlearn/protocol/out_of_fold.hpp>

namespace statlearn::detail {

/// A cross-validation task for linear fits that differ only in their penalty.
template <class Y>
struct LinearTask {
  const CrossValidationTask<Y>& task;
  Observations data;
  LinearOptions options;
  std::vector<Penalty> penalties;  ///< Increasing.
  MakeSegment make_segment;

  /// Gives the sink one candidate's fitted responses for some rows.
  FunctionRef<void(Index candidate, Index split, Rows, const Block& fitted, PredictionSink<Y>&)>
      emit;

  /// If set, it replaces make_segment for a method that selects columns, and so has no leverages.
  FunctionRef<PathSegment(LinearSolver<>&, std::span<const Penalty>)> make_selection_segment = {};

  /// Whether a fit on the given columns is equivalent to one on those that a pipeline would make.
  [[nodiscard]] bool applies() const {
    if (task.pending_transform == PendingTransform::none) return true;
    if (!options.intercept || data.X.cols() >= data.X.rows()) return false;
    const bool leave_one_out = task.splits.is_leave_one_out();
    if (penalties.back().lambda > 0 &&
        (leave_one_out || task.pending_transform == PendingTransform::change_of_basis)) {
      return false;
    }
    return leave_one_out || can_use_fold_moments(task.splits, get_linear_shape(data));
  }

  /// A change of basis does not change the predictions of least squares if the held-out rows are in
  /// the span of the training rows, which they are if the rank is that of all the rows.
  bool is_equivalent(LinearSolver<>& solver, Index full_rank) const {
    if (task.pending_transform == PendingTransform::none) return true;
    for (const Penalty& penalty : penalties) {
      if (penalty.lambda == 0 || make_selection_segment) continue;
      if (!solver.try_gram_root(penalty.lambda, well_conditioned)) return false;
      break;
    }
    if (penalties[0].lambda > 0) return true;
    return solver.basis().rank() == full_rank &&
           is_far_from_rank_cut_off(
               solver, task.pending_transform == PendingTransform::change_of_basis, 1e6);
  }

  /// For each split of a partition, whether it holds out a row whose prediction depends on the
  /// basis.
  [[nodiscard]] std::vector<bool> find_splits_outside_span(LinearSolver<>& solver) const {
    std::vector<bool> is_outside(task.splits.count, false);
    if (task.pending_transform == PendingTransform::none || penalties[0].lambda > 0)
      return is_outside;
    for (const Index row : find_rows_outside_span(solver, data.X)) {
      is_outside[(*task.splits.fold_of_row)[row]] = true;
    }
    return is_outside;
  }

  void refit_split(Index split, PredictionSink<Y>& sink) const {
    for (const Penalty& penalty : penalties) task.refit(penalty.candidate, split, sink);
  }
};

inline constexpr auto emit_fitted = [](Index candidate, Index split, Rows rows, const Block& fitted,
                                       auto& sink) {
  sink.add({candidate, split, rows, fitted.data});
};

}  // namespace statlearn::detail
