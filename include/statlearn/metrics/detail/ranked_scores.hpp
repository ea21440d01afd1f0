#pragma once

#include <algorithm>
#include <functional>
#include <optional>

#include <statlearn/core/parallel.hpp>
#include <statlearn/data/checks.hpp>
#include <statlearn/data/classes.hpp>
#include <statlearn/results/cross_validation.hpp>

namespace statlearn::detail {

/// The class that counts as positive: the given one, or the larger of two.
inline int find_positive_class(std::string_view caller_name, const Labels& classes,
                               std::optional<int> positive) {
  if (positive) return *positive;
  if (classes.size() == 2) return classes[1];
  fail<InvalidInput>({caller_name, ": y has ", classes.size(),
                      classes.size() == 1 ? " class" : " classes",
                      ", not 2, so say which label is positive"});
}

/// The distinct scores from the highest down, with how many positive and negative rows have each.
struct RankedScores {
  std::vector<double> scores = {};
  std::vector<double> positives = {};
  std::vector<double> negatives = {};
  double all_positives = 0;
  double all_negatives = 0;

  [[nodiscard]] Index size() const { return std::ssize(scores); }

  /// The index of one of the scores.
  [[nodiscard]] Index find_step(double score) const {
    return std::ranges::lower_bound(scores, score, std::greater{}) - scores.begin();
  }

  void append(double score, double positive_count, double negative_count) {
    scores.push_back(score);
    positives.push_back(positive_count);
    negatives.push_back(negative_count);
    all_positives += positive_count;
    all_negatives += negative_count;
  }
};

template <class = void>
RankedScores rank_scores(std::string_view caller_name, const Labels& y, const Vector& values,
                         std::optional<int> positive_label) {
  check_paired(caller_name, y.size(), values.size());
  const int positive =
      positive_label ? *positive_label
                     : find_positive_class(caller_name, encode_classes(y).classes, positive_label);
  std::vector<double> by_class[2];
  for (Index i = 0; i < y.size(); ++i) by_class[y[i] == positive ? 1 : 0].push_back(values[i]);
  if (by_class[1].empty())
    fail<InvalidInput>({caller_name, ": no row has the positive label, ", positive});
  RankedScores ranks;
  ranks.all_negatives = static_cast<double>(by_class[0].size());
  ranks.all_positives = static_cast<double>(by_class[1].size());
  for_each_range(2, y.size() > 4096 ? 1 : 2, [&](Index first, Index count) {
    for (std::vector<double>& class_scores : std::span(by_class + first, count))
      std::sort(class_scores.begin(), class_scores.end());
  });
  const auto get_highest = [](const std::vector<double>& class_scores) {
    return class_scores.empty() ? -infinity : class_scores.back();
  };
  while (!by_class[0].empty() || !by_class[1].empty()) {
    ranks.scores.push_back(std::max(get_highest(by_class[0]), get_highest(by_class[1])));
    ranks.negatives.push_back(0);
    ranks.positives.push_back(0);
    for (; get_highest(by_class[0]) == ranks.scores.back(); by_class[0].pop_back())
      ranks.negatives.back() += 1;
    for (; get_highest(by_class[1]) == ranks.scores.back(); by_class[1].pop_back())
      ranks.positives.back() += 1;
  }
  return ranks;
}

/// For each held-out prediction: its row's label, and the probability of the positive class.
struct HeldOutScores {
  int positive;
  Labels y;
  Vector scores;

  HeldOutScores(std::string_view caller_name, const Labels& labels,
                const HeldOutProbabilities& held_out, std::optional<int> positive_label)
      : positive(find_positive_class(caller_name, held_out.classes, positive_label)) {
    const Index column = find_class_index(held_out.classes, positive);
    if (column < 0)
      fail<InvalidInput>({caller_name, ": no row has the positive label, ", positive});
    check_entry_count(caller_name, "y", labels.size(), held_out.data_rows);
    check_entry_count(caller_name, "folds", std::ssize(held_out.folds), std::ssize(held_out.rows));
    y = select_entries(labels, held_out.rows);
    scores = held_out.probabilities.col(column);
  }
};

/// The number of distinct rows that were held out.
inline double count_tested_rows(const HeldOutProbabilities& held_out) {
  const std::vector<Index>& rows = held_out.rows;
  double count = 0;
  for (std::size_t e = 0; e < rows.size(); ++e) count += e == 0 || rows[e] != rows[e - 1] ? 1 : 0;
  return count;
}

/// A score for each row, higher for the positive class, or held-out probabilities.
template <class T>
concept ClassScores = Response<T> || std::same_as<T, HeldOutProbabilities>;

/// Scores as a finite Vector. Held-out probabilities pass through.
template <ClassScores Scores>
decltype(auto) convert_scores([[maybe_unused]] std::string_view caller_name, const Scores& scores) {
  if constexpr (Response<Scores>) {
    return copy_as_real(caller_name, scores, "scores");
  } else {
    return (scores);
  }
}

STATLEARN_PRECOMPILED(RankedScores rank_scores<>(std::string_view, const Labels&, const Vector&,
                                                 std::optional<int>));

}  // namespace statlearn::detail
