#pragma once

#include <map>

#include <statlearn/core/running_moments.hpp>
#include <statlearn/metrics/detail/fold_ranking.hpp>
#include <statlearn/numerics/distributions.hpp>

// The AUC of held-out probabilities, over the pairs within folds, and its standard error.

namespace statlearn::detail {

template <class = void>
class FoldArea {
 public:
  FoldArea(const FoldRanking<>& ranking, const HeldOutProbabilities& held_out)
      : has_clusters_(held_out.clusters.size() > 0),
        by_entry_(held_out.rows.size()),
        by_unit_(held_out.data_rows),
        repeat_count_(static_cast<double>(held_out.rows.size()) / count_tested_rows(held_out)) {
    const auto get_unit = [&](Index e) -> Index {
      return has_clusters_ ? held_out.clusters[held_out.rows[e]] : held_out.rows[e];
    };
    for (Index f = 0; f < ranking.fold_count(); ++f) {
      ranking.count_fold_pairs(f, [&](Index e, const PairCounts& pairs) {
        all_.add(pairs, 0.5);
        by_entry_[e] = pairs;
        by_unit_[get_unit(e)].add(pairs);
      });
      if (!has_clusters_) continue;
      // A pair inside a cluster has been counted from both of its rows.
      std::map<Index, std::vector<Index>> clusters;
      for (const Index e : ranking.get_fold(f)) clusters[get_unit(e)].push_back(e);
      for (const auto& [cluster, members] : clusters) {
        ranking.count_subset_pairs(members, [&](Index e, const PairCounts& pairs) {
          by_unit_[get_unit(e)].add(pairs, -0.5);
        });
      }
    }
  }

  [[nodiscard]] double get_area() const { return all_.concordant / all_.total; }

  /// From the jackknife over rows, with all the repeats of a row deleted at once, or over clusters.
  /// It is widened by Student's t over the normal quantile, so that 1.96 of it covers 95% with few
  /// clusters too.
  [[nodiscard]] double compute_standard_error(bool rows_also_train) const {
    RunningMoments deleted;
    for (const PairCounts& unit : by_unit_) {
      if (unit.total == all_.total) return infinity;
      if (unit.total == 0) continue;
      deleted.merge(
          {.count = 1, .sum = (all_.concordant - unit.concordant) / (all_.total - unit.total)});
    }
    double variance = deleted.scatter * (deleted.count - 1) / deleted.count;
    if (has_clusters_ || variance == 0) variance = std::max(variance, compute_binomial_variance());
    if (rows_also_train) variance += compute_training_variance(variance);
    return std::sqrt(variance) * t_critical(0.95, deleted.count - 1) / t_critical(0.95, infinity);
  }

 private:
  /// A few clusters can agree by chance. This floor is A (1 - A) / m, where m is such that it is
  /// the Mann-Whitney variance at A = 1/2, and A has Agresti and Coull's two successes and
  /// failures.
  [[nodiscard]] double compute_binomial_variance() const {
    double sum = all_.total;
    for (const PairCounts& entry : by_entry_) sum += square(entry.total);
    const double m = 3 * square(all_.total) / (sum * repeat_count_);
    const double area = (get_area() * m + 2) / (m + 4);
    return area * (1 - area) / (m + 4);
  }

  /// A row also moves the models of the other folds, which the jackknife does not see. If those are
  /// fitted to noise, its influence as a training row equals that as a test row, and adds the
  /// variance of one repeat again. That fades once the area is 3 standard errors above 1/2, at a
  /// rate set by simulation.
  [[nodiscard]] double compute_training_variance(double test_variance) const {
    double sum = 0;
    for (const PairCounts& entry : by_entry_)
      sum += square(entry.concordant - get_area() * entry.total);
    const double one_repeat = repeat_count_ * sum / square(all_.total);
    const double squared_z =
        square(std::max(get_area() - 0.5, 0.0)) / std::max(test_variance, one_repeat);
    return one_repeat / std::max(1.0, square(squared_z / 9));
  }

  bool has_clusters_;
  PairCounts all_;
  std::vector<PairCounts> by_entry_;
  std::vector<PairCounts> by_unit_;  ///< Rows, or clusters.
  double repeat_count_;              ///< Entries for each row that has any.
};

}  // namespace statlearn::detail
