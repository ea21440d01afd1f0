#pragma once

#include <memory>
#include <string>
#include <vector>

#include "support/support.hpp"

using ColumnNames = std::vector<std::string>;

inline ColumnMetadata make_category(std::string name, ColumnNames levels) {
  return {std::move(name), std::make_shared<const ColumnNames>(std::move(levels))};
}

/// It refers to both arguments.
inline SampleView attach_metadata(const Matrix& X, const Columns& columns) {
  SampleView view = detail::make_view(X);
  view.column_metadata = columns.data();
  return view;
}

inline ColumnNames get_names(const Columns& columns) {
  ColumnNames names;
  for (const ColumnMetadata& metadata : columns) names.push_back(metadata.name);
  return names;
}

/// Exact equality, in which NaN equals NaN.
inline bool are_identical(const Matrix& a, const Matrix& b) {
  if (a.rows() != b.rows() || a.cols() != b.cols()) return false;
  for (Index i = 0; i < a.size(); ++i) {
    if (a(i) != b(i) && !(detail::is_nan(a(i)) && detail::is_nan(b(i)))) return false;
  }
  return true;
}

/// Whether a RowEvaluator gives each row exactly what the batch does.
template <class Model>
bool transforms_rows_as_batch(const Model& model, const Matrix& X) {
  RowEvaluator<Model> evaluator(model);
  Matrix result(X.rows(), evaluator.get_output_count());
  std::vector<double> row(evaluator.get_input_count());
  for (Index i = 0; i < X.rows(); ++i) {
    for (Index j = 0; j < X.cols(); ++j) row.at(j) = X(i, j);
    const RowSpan output = evaluator.transform(row);
    for (Index k = 0; k < result.cols(); ++k) result(i, k) = output[k];
  }
  return are_identical(result, model.transform(X));
}
