#pragma once

#include <statlearn/metrics/detail/fold_area.hpp>
#include <statlearn/metrics/roc_result.hpp>

namespace statlearn::detail {

template <class = void>
RocCurve make_roc_curve(const RankedScores& ranks) {
  if (ranks.all_negatives == 0) fail<InvalidInput>({"roc_curve: every row is positive"});
  const Index count = ranks.size() + 1;
  RocCurve roc{Vector(count), Vector(count), Vector(count)};
  roc.thresholds[0] = infinity;
  roc.false_positive_rates[0] = roc.true_positive_rates[0] = 0;
  // For each row, the fraction of the other class with which it is concordant.
  RunningMoments of_positives;
  RunningMoments of_negatives;
  for (Index t = 0; t < ranks.size(); ++t) {
    const double positives = ranks.positives[t];
    const double negatives = ranks.negatives[t];
    const double below = 1 - (of_negatives.count + negatives / 2) / ranks.all_negatives;
    const double above = (of_positives.count + positives / 2) / ranks.all_positives;
    roc.auc += negatives * (of_positives.count + positives / 2);
    of_positives.merge({.count = positives, .sum = positives * below});
    of_negatives.merge({.count = negatives, .sum = negatives * above});
    roc.thresholds[t + 1] = ranks.scores[t];
    roc.false_positive_rates[t + 1] = of_negatives.count / ranks.all_negatives;
    roc.true_positive_rates[t + 1] = of_positives.count / ranks.all_positives;
  }
  roc.auc /= ranks.all_positives * ranks.all_negatives;
  roc.standard_error = std::hypot(of_positives.standard_error(), of_negatives.standard_error());
  return roc;
}

template <class = void>
RocCurve compute_roc_curve(const Labels& y, const Vector& scores, std::optional<int> positive) {
  return make_roc_curve(rank_scores("roc_curve", y, scores, positive));
}

template <class = void>
RocCurve compute_roc_curve(const Labels& y, const HeldOutProbabilities& held_out,
                           std::optional<int> positive) {
  const FoldRanking<> folds("roc_curve", y, held_out, positive);
  RocCurve roc = make_roc_curve(folds.average_curves());
  if (folds.fold_count() == 1 && held_out.clusters.size() == 0) return roc;
  const FoldArea<> area(folds, held_out);
  roc.auc = area.get_area();
  roc.standard_error = area.compute_standard_error(folds.fold_count() > 1);
  return roc;
}

template <class = void>
PrecisionRecallCurve make_precision_recall_curve(const RankedScores& ranks) {
  PrecisionRecallCurve curve{Vector(ranks.size()), Vector(ranks.size()), Vector(ranks.size())};
  double true_positives = 0;
  double predicted_positives = 0;
  for (Index t = 0; t < ranks.size(); ++t) {
    true_positives += ranks.positives[t];
    predicted_positives += ranks.positives[t] + ranks.negatives[t];
    curve.thresholds[t] = ranks.scores[t];
    curve.precision[t] = true_positives / predicted_positives;
    curve.recall[t] = true_positives / ranks.all_positives;
    curve.average_precision += curve.precision[t] * ranks.positives[t] / ranks.all_positives;
  }
  return curve;
}

template <class = void>
PrecisionRecallCurve compute_precision_recall_curve(const Labels& y, const Vector& scores,
                                                    std::optional<int> positive) {
  return make_precision_recall_curve(rank_scores("precision_recall_curve", y, scores, positive));
}

template <class = void>
PrecisionRecallCurve compute_precision_recall_curve(const Labels& y,
                                                    const HeldOutProbabilities& held_out,
                                                    std::optional<int> positive) {
  return make_precision_recall_curve(
      FoldRanking<>("precision_recall_curve", y, held_out, positive).average_curves());
}

/// Among the rows that are positive in `given`, the fraction that are positive in `other` too.
template <class = void>
double compute_agreement_rate(std::string_view caller_name, const Labels& given,
                              const Labels& other, std::optional<int> label, const char* verb) {
  check_paired(caller_name, given.size(), other.size());
  Labels all_labels(2 * given.size());
  std::copy_n(other.data(), other.size(),
              std::copy_n(given.data(), given.size(), all_labels.data()));
  const int positive = find_positive_class(caller_name, encode_classes(all_labels).classes, label);
  RunningMoments agreeing;
  for (Index i = 0; i < given.size(); ++i) {
    if (given[i] == positive) agreeing.merge({.count = 1, .sum = other[i] == positive ? 1.0 : 0.0});
  }
  if (agreeing.count == 0)
    fail<FitError>({caller_name, ": no row ", verb, " the positive label, ", positive});
  return agreeing.mean();
}

STATLEARN_PRECOMPILED(RocCurve compute_roc_curve<>(const Labels&, const Vector&,
                                                   std::optional<int>));
STATLEARN_PRECOMPILED(RocCurve compute_roc_curve<>(const Labels&, const HeldOutProbabilities&,
                                                   std::optional<int>));
STATLEARN_PRECOMPILED(PrecisionRecallCurve compute_precision_recall_curve<>(const Labels&,
                                                                            const Vector&,
                                                                            std::optional<int>));
STATLEARN_PRECOMPILED(PrecisionRecallCurve compute_precision_recall_curve<>(
    const Labels&, const HeldOutProbabilities&, std::optional<int>));
STATLEARN_PRECOMPILED(double compute_agreement_rate<>(std::string_view, const Labels&,
                                                      const Labels&, std::optional<int>,
                                                      const char*));

}  // namespace statlearn::detail
