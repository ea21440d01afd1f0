#pragma once

#include <statlearn/linear/detail/column_subset.hpp>
#include <statlearn/linear/detail/likelihood.hpp>
#include <statlearn/linear/summary_options.hpp>

namespace statlearn::detail {

/// The columns that can be estimated. Of dependent ones the later are left out, as in R, unless X
/// is so ill conditioned that pivoting must choose.
template <class = void>
std::vector<Index> find_estimable_columns(const SampleView& X, const std::vector<Index>& columns,
                                          bool intercept) {
  const ColumnSubset chosen(X, columns);
  std::vector<Index> kept = with_solver({"summary", intercept}, {chosen},
                                        [](LinearSolver<>& solver) { return solver.basis().kept; });
  for (Index& j : kept) j = columns[j];
  std::sort(kept.begin(), kept.end());
  return kept;
}

/// A model for summary.
struct Specification {
  Likelihood<> likelihood;
  bool intercept;
  std::vector<Index> columns;  ///< All but an offset.
  std::optional<Index> offset_column = {};
  Labels classes = {};
  const Shift* shift = nullptr;     ///< For least squares on pseudo-observations.
  WeightTotals weight_totals = {};  ///< Of the original rows.
};

/// A binomial proportion is one draw, however many trials its weight counts, so a robust covariance
/// must not take it as that many identical rows.
inline WeightKind resolve_weight_kind(const Specification& model, const SummaryOptions& options) {
  const Likelihood<>& likelihood = model.likelihood;
  const auto is_proportion = [](double y) { return y > 0 && y < 1; };
  const bool has_proportions =
      likelihood.family == Family::binomial &&
      std::any_of(likelihood.y.data(), likelihood.y.data() + likelihood.y.size(), is_proportion);
  if (options.weight_kind == WeightKind::automatic && is_robust(options) && has_proportions)
    return WeightKind::sampling;
  return model.weight_totals.resolve_kind(options.weight_kind);
}

}  // namespace statlearn::detail
