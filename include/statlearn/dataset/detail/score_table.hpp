#pragma once

#include <statlearn/compose/any_model.hpp>
#include <statlearn/dataset/detail/table_schema.hpp>

namespace statlearn::detail {

/// Whether each class is named by its label, as in a column of integers.
inline bool has_numeric_classes(const TableSchema& schema) {
  for (Index k = 0; k < schema.classes.size(); ++k) {
    if (schema.response.levels[k] != std::to_string(schema.classes[k])) return false;
  }
  return true;
}

/// See TableModel::predict.
template <class = void>
Table score_classes(const TableSchema& schema, const AnyClassifierModel& model, const Matrix& X) {
  Table scored;
  const Labels labels = model.predict(X);
  if (has_numeric_classes(schema)) {
    scored.add("prediction", labels);
  } else {
    std::vector<std::string> names;
    names.reserve(labels.size());
    for (const int label : labels) names.push_back(get_class_name(schema, label));
    scored.add("prediction", names);
  }
  if (!model.has_probabilities()) return scored;
  const Labels classes = model.classes();
  const Matrix probabilities = model.probabilities(X);
  check_probabilities(probabilities, X.rows(), classes.size());
  check_finite("TableModel::predict", "probabilities", make_view(probabilities));
  for (Index k = 0; k < schema.classes.size(); ++k) {
    const Index column =
        find_class_index(classes, schema.classes[k]);  // Absent if it had no weight.
    Vector values(X.rows());
    for (Index i = 0; i < X.rows(); ++i) values[i] = column >= 0 ? probabilities(i, column) : 0;
    scored.add("probability_" + schema.response.levels[k], values);
  }
  return scored;
}

template <class = void>
Table score_values(const AnyRegressorModel& model, const Matrix& X) {
  Table scored;
  scored.add("prediction", copy_response("TableModel::predict", model.predict(X), "prediction"));
  return scored;
}

STATLEARN_PRECOMPILED(Table score_classes<>(const TableSchema&, const AnyClassifierModel&,
                                            const Matrix&));
STATLEARN_PRECOMPILED(Table score_values<>(const AnyRegressorModel&, const Matrix&));

}  // namespace statlearn::detail
