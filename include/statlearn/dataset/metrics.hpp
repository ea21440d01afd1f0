#pragma once

#include <statlearn/dataset/detail/model_rows.hpp>
#include <statlearn/metrics/calibration.hpp>
#include <statlearn/metrics/metrics.hpp>
#include <statlearn/metrics/roc.hpp>
#include <statlearn/text/name_lookup.hpp>

// The metrics of classification, with the classes by name. They count rows, whatever their weights.

namespace statlearn {

namespace detail {

inline ConfusionMatrix name_classes(ConfusionMatrix confusion, const TableSchema& schema) {
  confusion.class_names = list_class_names(schema, confusion.classes);
  return confusion;
}

/// Returns make(label of the positive class), with the name of that class.
template <class Make>
auto make_class_curve(std::string_view caller_name, const Dataset<Labels>& data,
                      std::string_view positive, const Make& make) {
  const std::vector<std::string>& names = data.class_names();
  const Index k = positive.empty() && names.size() == 2
                      ? 1
                      : find_name(caller_name, "positive", positive, names);
  auto curve = make(data.get_schema().classes[k]);
  curve.class_name = names[k];
  return curve;
}

}  // namespace detail

/// For a classifier's predictions on a table, or on a dataset that is encoded as its training
/// dataset was.
template <detail::TableOrDataset Data>
[[nodiscard]] ConfusionMatrix confusion_matrix(const TableModel& model, const Data& data) {
  constexpr std::string_view caller_name = "confusion_matrix";
  if (!model.is_classifier()) {
    detail::fail<InvalidInput>({caller_name,
                                ": the model must be a classifier, got a regressor of \"",
                                model.response_name(), "\""});
  }
  const auto y = detail::read_response<Labels>(caller_name, model, data);
  const Labels predicted = detail::with_predictors(
      caller_name, model, data, [&](const SampleView& X) { return model.classifier().predict(X); });
  return detail::name_classes(confusion_matrix(y, predicted), model.get_schema());
}

/// `predicted` has a label for each row of the dataset.
[[nodiscard]] ConfusionMatrix confusion_matrix(const Dataset<Labels>& data,
                                               const LabelResponse auto& predicted) {
  return detail::name_classes(confusion_matrix(data.response(), predicted), data.get_schema());
}

/// For the held-out predictions of any splitter, which may test a row never or several times.
[[nodiscard]] inline ConfusionMatrix confusion_matrix(const Dataset<Labels>& data,
                                                      const CrossValidation<Labels>& cv) {
  const Labels y =
      detail::select_checked_entries("confusion_matrix", "the dataset", data.response(), cv.rows);
  return detail::name_classes(confusion_matrix(y, cv.predictions), data.get_schema());
}

/// `positive` names a class. It may be omitted if there are two: it is then the second.
template <detail::ClassScores Scores>
[[nodiscard]] RocCurve roc_curve(const Dataset<Labels>& data, const Scores& scores,
                                 std::string_view positive = "") {
  return detail::make_class_curve("roc_curve", data, positive, [&](int label) {
    return roc_curve(data.response(), scores, label);
  });
}

template <detail::ClassScores Scores>
[[nodiscard]] PrecisionRecallCurve precision_recall_curve(const Dataset<Labels>& data,
                                                          const Scores& scores,
                                                          std::string_view positive = "") {
  return detail::make_class_curve("precision_recall_curve", data, positive, [&](int label) {
    return precision_recall_curve(data.response(), scores, label);
  });
}

template <detail::ClassScores Probabilities>
[[nodiscard]] CalibrationCurve calibration_curve(const Dataset<Labels>& data,
                                                 const Probabilities& probabilities,
                                                 std::string_view positive = "",
                                                 Index bins = CalibrationOptions().bins) {
  return detail::make_class_curve("calibration_curve", data, positive, [&](int label) {
    return calibration_curve(data.response(), probabilities, {bins, label});
  });
}

}  // namespace statlearn
