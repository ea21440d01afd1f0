#pragma once

#include <numeric>

#include <statlearn/metrics/detail/ranked_scores.hpp>

// The ranking of held-out probabilities. Each fold has its own model, and a fold with many positive
// test rows has few positive training rows, so its scores are all lower. Ranking the folds together
// would count that against the method (Forman and Scholz 2010). So only rows of one fold are
// compared.

namespace statlearn::detail {

/// Pairs of a positive and a negative row, and those in the right order, with ties counting half.
struct PairCounts {
  double concordant = 0;
  double total = 0;

  void add(const PairCounts& other, double factor = 1) {
    concordant += factor * other.concordant;
    total += factor * other.total;
  }
};

template <class = void>
class FoldRanking {
 public:
  FoldRanking(std::string_view caller_name, const Labels& y, const HeldOutProbabilities& held_out,
              std::optional<int> positive)
      : caller_name_(caller_name),
        entries_(caller_name, y, held_out, positive),
        fold_count_(held_out.fold_errors.size()),
        folds_(0, entries_.y.size(), fold_count_, [&](Index e) { return held_out.folds[e]; }),
        rankings_(fold_count_) {
    parallel_for(fold_count_, [&](Index f) { rankings_[f] = rank_entries(folds_[f]); });
    for (const RankedScores& ranks : rankings_)
      pair_count_ += ranks.all_positives * ranks.all_negatives;
    if (pair_count_ > 0) return;
    fail<InvalidInput>({caller_name,
                        ": no fold has both a positive and a negative row, and the "
                        "scores of different folds cannot be compared; use StratifiedKFold"});
  }

  /// Steps whose ROC curve is the mean of the folds' curves at each false positive rate, weighted
  /// by their numbers of pairs. A step's score is the mean of the folds' thresholds there.
  [[nodiscard]] RankedScores average_curves() const {
    if (fold_count_ == 1) return rankings_[0];
    const auto positives =
        static_cast<double>(std::count(entries_.y.begin(), entries_.y.end(), entries_.positive));
    const double negatives = static_cast<double>(entries_.y.size()) - positives;
    RankedScores average;
    double threshold = 0;
    double slope = 0;
    const std::vector<Vertex> vertices = list_vertices(threshold);
    for (auto vertex = vertices.begin(); vertex != vertices.end();) {
      const double rate = vertex->false_positive_rate;
      Vertex sum;
      for (; vertex != vertices.end() && vertex->false_positive_rate == rate; ++vertex)
        sum.add(*vertex);
      threshold += sum.threshold_change_in_jump;
      if (sum.jump > 0) average.append(threshold, sum.jump * positives, 0);
      if (vertex == vertices.end()) break;
      threshold += sum.threshold_change_in_run;
      slope += sum.slope_change;
      const double width = vertex->false_positive_rate - rate;
      average.append(threshold, std::max(slope, 0.0) * width * positives, width * negatives);
    }
    return average;
  }

  [[nodiscard]] Index fold_count() const { return fold_count_; }

  /// The entries of one fold.
  [[nodiscard]] Rows get_fold(Index fold) const { return folds_[fold]; }

  using PairVisitor = FunctionRef<void(Index entry, const PairCounts&)>;

  /// Calls visit(entry, its pairs within its fold) for each entry of a fold.
  void count_fold_pairs(Index fold, PairVisitor visit) const {
    visit_pairs(folds_[fold], rankings_[fold], visit);
  }

  /// The same within any subset of the entries.
  void count_subset_pairs(Rows subset, PairVisitor visit) const {
    visit_pairs(subset, rank_entries(subset), visit);
  }

 private:
  void visit_pairs(Rows subset, const RankedScores& ranks, PairVisitor visit) const {
    if (ranks.size() == 0) return;
    std::vector<double> positives_above(ranks.size());
    std::vector<double> negatives_above(ranks.size());
    std::exclusive_scan(ranks.positives.begin(), ranks.positives.end(), positives_above.begin(),
                        0.0);
    std::exclusive_scan(ranks.negatives.begin(), ranks.negatives.end(), negatives_above.begin(),
                        0.0);
    for (const Index e : subset) {
      const Index t = ranks.find_step(entries_.scores[e]);
      const double negatives_below = ranks.all_negatives - negatives_above[t] - ranks.negatives[t];
      visit(e, is_positive(e)
                   ? PairCounts{negatives_below + ranks.negatives[t] / 2, ranks.all_negatives}
                   : PairCounts{positives_above[t] + ranks.positives[t] / 2, ranks.all_positives});
    }
  }

  /// What changes in the mean curve at one false positive rate: first a jump, then a sloping run.
  struct Vertex {
    double false_positive_rate = 0;
    double jump = 0;
    double threshold_change_in_jump = 0;
    double slope_change = 0;
    double threshold_change_in_run = 0;

    void add(const Vertex& other) {
      jump += other.jump;
      threshold_change_in_jump += other.threshold_change_in_jump;
      slope_change += other.slope_change;
      threshold_change_in_run += other.threshold_change_in_run;
    }
  };

  [[nodiscard]] std::vector<Vertex> list_vertices(double& first_threshold) const {
    std::vector<Vertex> vertices;
    for (const RankedScores& ranks : rankings_) {
      if (ranks.size() == 0) continue;
      const double weight = ranks.all_positives * ranks.all_negatives / pair_count_;
      first_threshold += weight * ranks.scores[0];
      double negatives = 0;
      for (Index t = 0; t < ranks.size(); ++t) {
        const double start = negatives / ranks.all_negatives;
        const double end = (negatives += ranks.negatives[t]) / ranks.all_negatives;
        const double rise = weight * ranks.positives[t] / ranks.all_positives;
        const double change = t > 0 ? weight * (ranks.scores[t] - ranks.scores[t - 1]) : 0;
        if (start == end) {
          vertices.push_back({start, rise, change});
        } else {
          vertices.push_back({start, 0, 0, rise / (end - start), change});
          vertices.push_back({end, 0, 0, -rise / (end - start)});
        }
      }
    }
    std::ranges::sort(vertices, {}, &Vertex::false_positive_rate);
    return vertices;
  }

  [[nodiscard]] bool is_positive(Index entry) const {
    return entries_.y[entry] == entries_.positive;
  }

  [[nodiscard]] bool has_both_classes(Rows subset) const {
    return std::ranges::any_of(subset,
                               [&](Index e) { return is_positive(e) != is_positive(subset[0]); });
  }

  /// Empty unless the subset has a positive and a negative row.
  [[nodiscard]] RankedScores rank_entries(Rows subset) const {
    if (!has_both_classes(subset)) return {};
    return rank_scores(caller_name_, select_entries(entries_.y, subset),
                       select_entries(entries_.scores, subset), entries_.positive);
  }

  std::string_view caller_name_;
  HeldOutScores entries_;
  Index fold_count_;
  Groups folds_;
  std::vector<RankedScores> rankings_;  ///< Of each fold.
  double pair_count_ = 0;
};

}  // namespace statlearn::detail
