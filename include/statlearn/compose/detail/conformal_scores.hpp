#pragma once

#include <algorithm>
#include <optional>
#include <tuple>

#include <statlearn/core/field_constraints.hpp>
#include <statlearn/data/checks.hpp>
#include <statlearn/numerics/linear_folds.hpp>

// The held-out scores that a conformal model stores.

namespace statlearn::detail {

/// The rank among n held-out scores that covers a new one with probability `level`.
inline Index compute_conformal_rank(std::string_view caller_name, double level, Index n) {
  check_level(caller_name, level);
  const auto rank = static_cast<Index>(std::ceil(level * static_cast<double>(n + 1) * (1 - 1e-14)));
  if (rank <= n) return rank;
  fail<InvalidInput>({caller_name, ": level ", level, " needs at least ",
                      std::ceil(level / (1 - level) - 1e-6), " held-out rows, but there are ", n,
                      " (with GroupKFold, a group counts as one); lower the level"});
}

/// A new group is exchangeable with the G groups, and its rows are not with their rows.
/// Hierarchical conformal prediction (Lee, Barber and Willett 2023) gives each group the same total
/// weight, and takes the quantile of the scores at level x (G + 1) / G. This keeps the quantiles at
/// 1 / G, 2 / G and so on, each in its own list, so that compute_conformal_rank selects that one,
/// rounded up.
template <class = void>
void keep_one_score_per_group(std::span<Vector> scores, std::span<const Labels> group_of_score,
                              Index group_count) {
  std::vector<double> sizes(group_count, 0.0);
  std::vector<std::tuple<double, Index, int>> sorted;  // The score, its list and its group.
  for (Index list = 0; list < std::ssize(scores); ++list) {
    for (Index i = 0; i < scores[list].size(); ++i) {
      sizes[group_of_score[list][i]] += 1;
      sorted.emplace_back(scores[list][i], list, group_of_score[list][i]);
    }
  }
  std::ranges::sort(sorted);
  std::vector<std::vector<double>> kept(scores.size());
  double weight = 0;  // Since the last score that was kept.
  for (const auto& [score, list, group] : sorted) {
    weight += 1 / sizes[group];
    if (weight < 1 - 1e-7) continue;
    kept[list].push_back(score);
    weight -= 1;
  }
  for (std::size_t list = 0; list < scores.size(); ++list) {
    scores[list] = Eigen::Map<const Vector>(kept[list].data(), std::ssize(kept[list]));
  }
}

/// The leave-one-out fits of a linear method, by increasing absolute residual.
struct RankedShifts {
  Vector residuals = {};
  Matrix shifts = {};  ///< As in LinearFolds.
  double longest = 0;  ///< The largest length of a column of shifts.

  /// Which of them can be the rank-th smallest of prediction + residual, among these and `others`
  /// more, if no fit's prediction is further than `radius` from that of the fit on all rows.
  [[nodiscard]] std::pair<Index, Index> find_window(Index rank, Index other_count,
                                                    double radius) const {
    const double* first = residuals.data();
    const double* end = first + residuals.size();
    const double margin = 2 * radius * (1 + 1e-9);
    return {rank > other_count
                ? std::lower_bound(first, end, first[rank - other_count - 1] - margin) - first
                : 0,
            rank <= residuals.size()
                ? std::upper_bound(first, end, first[rank - 1] + margin) - first
                : residuals.size()};
  }

  static auto fields(auto visit) {
    return visit("residuals", require_sorted(&RankedShifts::residuals), "shifts",
                 require_finite(&RankedShifts::shifts), "longest",
                 require_non_negative(&RankedShifts::longest));
  }
  [[nodiscard]] bool is_consistent() const { return shifts.cols() == residuals.size(); }
};

/// Leaves out the rows that must be refitted.
template <class = void>
RankedShifts rank_shifts(const LinearFolds& fits) {
  std::vector<std::pair<double, Index>> order;
  for (Index i = 0; i < fits.residuals.size(); ++i) {
    if (!is_nan(fits.residuals[i])) order.emplace_back(std::abs(fits.residuals[i]), i);
  }
  std::sort(order.begin(), order.end());
  RankedShifts ranked{Vector(order.size()), Matrix(fits.shifts.rows(), order.size())};
  prefer_huge_pages(ranked.shifts.data(), ranked.shifts.size());
  for (Index i = 0; i < std::ssize(order); ++i) {
    ranked.residuals[i] = order[i].first;
    const auto shift = fits.shifts.col(order[i].second);
    std::copy_n(shift.data(), shift.size(), &ranked.shifts(0, i));
    ranked.longest = std::max(ranked.longest, shift.norm());
  }
  return ranked;
}

/// The held-out scores of a conformal model.
struct ConformalScores {
  /// Sorted: a list for each of the model's fitted models, and then for each output of `map`,
  /// unless that goes with `left_out`.
  std::vector<Vector> by_fit = {};
  std::optional<Affine> map = {};  ///< As in LinearFolds.
  std::optional<RankedShifts> left_out = {};

  [[nodiscard]] Index count() const {
    Index n = left_out ? left_out->residuals.size() : 0;
    for (const Vector& scores : by_fit) n += scores.size();
    return n;
  }

  /// How many of the lists belong to fitted models.
  [[nodiscard]] Index count_models() const {
    return std::ssize(by_fit) - (map && !left_out ? map->level.size() : 0);
  }

  static auto fields(auto visit) {
    return visit("by_fit", require_sorted(&ConformalScores::by_fit), "map",
                 require_finite(&ConformalScores::map), "left_out", &ConformalScores::left_out);
  }
  [[nodiscard]] bool is_consistent() const {
    return !left_out || (map && map->level.size() == left_out->shifts.rows());
  }
};

template <class = void>
void sort_scores(ConformalScores& scores) {
  parallel_for(std::ssize(scores.by_fit), [&](Index f) {
    std::sort(scores.by_fit[f].data(), scores.by_fit[f].data() + scores.by_fit[f].size());
  });
}

STATLEARN_PRECOMPILED(void keep_one_score_per_group<>(std::span<Vector>, std::span<const Labels>,
                                                      Index));
STATLEARN_PRECOMPILED(RankedShifts rank_shifts<>(const LinearFolds&));
STATLEARN_PRECOMPILED(void sort_scores<>(ConformalScores&));

}  // namespace statlearn::detail
