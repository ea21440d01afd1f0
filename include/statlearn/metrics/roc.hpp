#pragma once

#include <statlearn/metrics/detail/roc.hpp>
#include <statlearn/metrics/roc_result.hpp>

// How well scores put the positive rows first. A row is called positive if its score is at or above
// the threshold, so rows that tie always go together.

namespace statlearn {

/// `positive` may be left out if y has two classes: it is then the larger label. With more, the
/// curve is that of one class against the rest.
template <detail::ClassScores Scores>
[[nodiscard]] RocCurve roc_curve(const LabelResponse auto& y, const Scores& scores,
                                 std::optional<int> positive = {}) {
  constexpr std::string_view caller_name = "roc_curve";
  return detail::compute_roc_curve(detail::copy_response(caller_name, y),
                                   detail::convert_scores(caller_name, scores), positive);
}

template <detail::ClassScores Scores>
[[nodiscard]] double auc(const LabelResponse auto& y, const Scores& scores,
                         std::optional<int> positive = {}) {
  return roc_curve(y, scores, positive).auc;
}

template <detail::ClassScores Scores>
[[nodiscard]] PrecisionRecallCurve precision_recall_curve(const LabelResponse auto& y,
                                                          const Scores& scores,
                                                          std::optional<int> positive = {}) {
  constexpr std::string_view caller_name = "precision_recall_curve";
  return detail::compute_precision_recall_curve(
      detail::copy_response(caller_name, y), detail::convert_scores(caller_name, scores), positive);
}

/// The fraction of the rows predicted positive that are positive.
[[nodiscard]] double precision(const LabelResponse auto& y, const LabelResponse auto& predicted,
                               std::optional<int> positive = {}) {
  constexpr std::string_view caller_name = "precision";
  detail::check_paired(caller_name, std::ssize(y), std::ssize(predicted));
  return detail::compute_agreement_rate(
      caller_name, detail::copy_response(caller_name, predicted, "predicted"),
      detail::copy_response(caller_name, y), positive, "is predicted to have");
}

/// The fraction of the positive rows that are predicted positive.
[[nodiscard]] double recall(const LabelResponse auto& y, const LabelResponse auto& predicted,
                            std::optional<int> positive = {}) {
  constexpr std::string_view caller_name = "recall";
  return detail::compute_agreement_rate(caller_name, detail::copy_response(caller_name, y),
                                        detail::copy_response(caller_name, predicted, "predicted"),
                                        positive, "has");
}

}  // namespace statlearn
