#pragma once

#include <ostream>

#include <statlearn/data/classes.hpp>
#include <statlearn/metrics/detail/mean_loss.hpp>
#include <statlearn/metrics/losses.hpp>
#include <statlearn/text/text_table.hpp>

namespace statlearn {

/// (1/n) times the sum of loss(y[i], predicted[i]).
template <class L>
[[nodiscard]] double mean_loss(const Response auto& y, const Response auto& predicted,
                               const L& loss) {
  return detail::compute_mean_loss("mean_loss", y, predicted, loss);
}

/// The same for a loss on probabilities, which have a column for each of `classes`.
template <detail::NeedsProbabilities L>
[[nodiscard]] double mean_loss(const LabelResponse auto& y, const Matrix& probabilities,
                               const Labels& classes, const L& loss) {
  constexpr std::string_view caller_name = "mean_loss";
  const Labels truth = detail::copy_response(caller_name, y);
  detail::check_paired(caller_name, truth.size(), probabilities.rows());
  detail::check_finite(caller_name, "probabilities", detail::make_view(probabilities));
  if (detail::encode_classes(classes).classes.size() != classes.size() ||
      classes.size() != probabilities.cols()) {
    detail::fail<InvalidInput>({caller_name, ": classes must name each of the ",
                                probabilities.cols(), " columns of probabilities once"});
  }
  Labels all_labels(truth.size() + classes.size());
  all_labels << truth, classes;
  return detail::compute_mean_batch_loss<Labels>(
      caller_name, truth, detail::encode_classes(all_labels).classes,
      {.classes = &classes, .probabilities = &probabilities}, loss);
}

[[nodiscard]] double mean_squared_error(const Response auto& y, const Response auto& predicted) {
  return detail::compute_mean_loss("mean_squared_error", y, predicted, SquaredError{});
}

template <Response T>
[[nodiscard]] double misclassification_rate(const T& y, const Response auto& predicted) {
  if constexpr (detail::require_labels<T>()) {
    return detail::compute_mean_loss("misclassification_rate", y, predicted, ZeroOne{});
  } else {
    return 0;
  }
}

struct ConfusionMatrix {
  Labels classes;  ///< Those in the truth or the predictions, sorted.

  /// counts(i, j): rows of class classes[i] that were predicted as classes[j].
  Eigen::Matrix<Index, Eigen::Dynamic, Eigen::Dynamic> counts;

  std::vector<std::string> class_names = {};  ///< For each of `classes`, if they are a table's.

  friend std::ostream& operator<<(std::ostream& out, const ConfusionMatrix& confusion) {
    const auto get_name = [&](Index k) {
      return confusion.class_names.empty() ? std::to_string(confusion.classes[k])
                                           : confusion.class_names.at(k);
    };
    TextTable table;
    for (Index i = -1; i < confusion.classes.size(); ++i) {
      std::vector<std::string> cells{i < 0 ? "true \\ predicted" : get_name(i)};
      for (Index j = 0; j < confusion.classes.size(); ++j) {
        cells.push_back(i < 0 ? get_name(j) : std::to_string(confusion.counts(i, j)));
      }
      table.add_row(std::move(cells));
    }
    return out << table;
  }
};

[[nodiscard]] ConfusionMatrix confusion_matrix(const LabelResponse auto& y,
                                               const LabelResponse auto& predicted) {
  constexpr std::string_view caller_name = "confusion_matrix";
  const Index n = std::ssize(y);
  detail::check_paired(caller_name, n, std::ssize(predicted));
  Labels all_labels(2 * n);
  all_labels << detail::copy_response(caller_name, y),
      detail::copy_response(caller_name, predicted, "predicted");
  const detail::ClassCoding coding = detail::encode_classes(all_labels);
  detail::check_memory(caller_name, "the counts", coding.classes.size(), coding.classes.size());
  ConfusionMatrix confusion{coding.classes, {}};
  confusion.counts.setZero(coding.classes.size(), coding.classes.size());
  for (Index i = 0; i < n; ++i) ++confusion.counts(coding.codes[i], coding.codes[n + i]);
  return confusion;
}

}  // namespace statlearn
