#pragma once

#include <statlearn/linear/detail/column_subset.hpp>
#include <statlearn/linear/detail/linear_shortcut.hpp>
#include <statlearn/linear/detail/subset_freedom.hpp>
#include <statlearn/linear/detail/subset_selection.hpp>
#include <statlearn/linear/subset_model.hpp>

namespace statlearn::detail {

/// The least squares slopes on `columns`, from X'X where that keeps enough digits.
template <class = void>
Matrix fit_subset_slopes(const LinearSolver<>& solver, const std::vector<Index>& columns) {
  if (!solver.is_wide() && !columns.empty()) {
    const ColumnBasis basis =
        compute_hessian_basis(solver.gram()(columns, columns), Vector::Ones(1));
    if (basis.dependent.empty() && basis.condition <= well_conditioned) {
      Matrix slopes = Matrix::Zero(solver.columns(), 1);
      slopes(columns, 0) = solve_with_root(basis.root, solver.cross()(columns, 0));
      return slopes;
    }
  }
  return fit_columns(solver, columns).map.slopes;
}

/// All the candidates search one X'X for each split.
template <class E>
bool try_subset_shortcut(const Candidates<E>& candidates, const CrossValidationTask<Vector>& task,
                         PredictionSink<Vector>& sink) {
  const auto fit_segment = [&](LinearSolver<>& solver, std::span<const Penalty> all) {
    Correlations<> correlations(solver);
    PathSegment fits{all, solver.make_fit(to_matrix(PaddedMatrix::zero(solver.columns(), 1))).map};
    fits.map.slopes.resize(solver.columns(), std::ssize(all));
    fits.map.level.resize(std::ssize(all));
    for (Index c = 0; c < std::ssize(all); ++c) {
      const std::vector<Index> columns =
          select_subset(estimator_name<E>, EstimatorTraits<E>::get_search(candidates[c].estimator),
                        solver, correlations);
      const Affine map = solver.make_fit(fit_subset_slopes(solver, columns)).map;
      fits.map.slopes.col(c) = map.slopes;
      fits.map.level[c] = map.level[0];
    }
    return fits;
  };
  LinearTask<Vector> linear{task,
                            {task.features, make_view(task.response)},
                            {.caller_name = estimator_name<E>},
                            {},
                            nullptr,
                            emit_fitted,
                            fit_segment};
  // Like a positive penalty, a selection of columns is not invariant under a change of basis.
  for (const Candidate<E>& candidate : candidates) linear.penalties.push_back({candidate.id, 1});
  return try_linear_shortcut(linear, sink);
}

/// The traits of BestSubset and Stepwise, which add get_search.
template <class E>
struct SubsetTraits : ViewEstimatorTraits<Vector> {
  static constexpr Capabilities capabilities{.weights = true, .shortcut = any_task};

  static SubsetModel fit(const E& estimator, const DatasetView<Vector>& dataset,
                         const FitContext& context) {
    const Observations data{dataset.features, make_view(dataset.response)};
    return with_solver(
        {.caller_name = context.caller_name}, data, [&](auto& solver) -> SubsetModel {
          Correlations<> correlations(solver);
          const std::vector<Index> columns = select_subset(
              estimator_name<E>, EstimatorTraits<E>::get_search(estimator), solver, correlations);
          return {LinearModel(fit_columns(solver, columns)), columns};
        });
  }

  static bool predict_out_of_fold(const Candidates<E>& candidates,
                                  const CrossValidationTask<Vector>& task,
                                  PredictionSink<Vector>& sink) {
    return try_subset_shortcut(candidates, task, sink);
  }

  static double count_search_freedom(const E& estimator, const SubsetModel& model,
                                     const DatasetView<Vector>& dataset) {
    return estimate_subset_search_freedom(estimator, model, dataset.features, dataset.response);
  }
};

}  // namespace statlearn::detail
