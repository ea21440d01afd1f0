#pragma once

#include <statlearn/core/field_constraints.hpp>
#include <statlearn/data/classes.hpp>
#include <statlearn/data/column_metadata.hpp>
#include <statlearn/io/detail/column_schema.hpp>

namespace statlearn::detail {

/// How the columns of the training table became predictors and a response.
struct TableSchema {
  std::vector<ColumnSchema> predictors = {};
  ColumnSchema response = {};

  /// The label of each level of the response: its value in a column of integers, and otherwise its
  /// index. Empty for regression.
  Labels classes = {};

  static auto fields(auto visit) {
    return visit("predictors", &TableSchema::predictors, "response", &TableSchema::response,
                 "classes", require_increasing(&TableSchema::classes));
  }
  [[nodiscard]] bool is_consistent() const {
    return !predictors.empty() && classes.size() == std::ssize(response.levels);
  }
};

template <class = void>
Columns make_column_metadata(const TableSchema& schema) {
  Columns columns;
  for (const ColumnSchema& predictor : schema.predictors) {
    columns.push_back({predictor.name});
    if (predictor.is_category)
      columns.back().levels = std::make_shared<const std::vector<std::string>>(predictor.levels);
  }
  return columns;
}

/// A column for each predictor, in the order of training, with NaN where a cell is missing.
template <class = void>
Matrix encode_predictors(std::string_view caller_name, const TableSchema& schema,
                         const Table& table, UnseenLevels unseen) {
  Matrix X =
      allocate_matrix(caller_name, "the predictors", table.rows(), std::ssize(schema.predictors));
  try {
    for (Index j = 0; j < X.cols(); ++j)
      encode_column(schema.predictors[j], table, Missing::keep, unseen, X.data() + j * X.rows());
  } catch (...) {
    rethrow_with_context(join({caller_name, ": "}));
  }
  return X;
}

/// The level of each cell, none of which may be missing or unseen.
template <class = void>
Labels encode_complete_levels(const ColumnSchema& column, const Table& table) {
  std::vector<double> values(table.rows());
  encode_column(column, table, Missing::refuse, UnseenLevels::refuse, values.data());
  Labels levels(table.rows());
  for (Index i = 0; i < levels.size(); ++i) levels[i] = static_cast<int>(values[i]);
  return levels;
}

/// The name of a class. A loss matrix may add a decision that is no class, and so has only a
/// number.
inline std::string get_class_name(const TableSchema& schema, int label) {
  const Index level = find_class_index(schema.classes, label);
  return level >= 0 ? schema.response.levels[level] : std::to_string(label);
}

STATLEARN_PRECOMPILED(Columns make_column_metadata<>(const TableSchema&));
STATLEARN_PRECOMPILED(Matrix encode_predictors<>(std::string_view, const TableSchema&, const Table&,
                                                 UnseenLevels));
STATLEARN_PRECOMPILED(Labels encode_complete_levels<>(const ColumnSchema&, const Table&));

}  // namespace statlearn::detail
