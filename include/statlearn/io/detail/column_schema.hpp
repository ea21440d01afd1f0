#pragma once

#include <string>

#include <statlearn/io/detail/column_encoder.hpp>
#include <statlearn/io/table.hpp>

namespace statlearn::detail {

/// Text is always a category. Truth values and dates are numbers unless `is_category`.
template <class = void>
ColumnSchema learn_column_schema(const Table& table, const std::string& name, bool is_category) {
  const Column& column = table.column(name, Missing::keep);
  is_category = is_category || column.kind == ColumnKind::text;
  return {name, is_category, is_category ? table.levels(name) : Table::Names{}, column.format};
}

/// Writes table.rows() numbers or level indices: NaN for a missing cell, and levels.size() for an
/// unseen level. Returns the count of unseen cells.
template <class = void>
Index encode_column(const ColumnSchema& schema, const Table& table, Missing missing,
                    UnseenLevels unseen_levels, double* output) {
  return table.make_encoder(schema).encode(
      missing, unseen_levels, join({"the ", schema.levels.size(), " levels of the training data"}),
      output);
}

}  // namespace statlearn::detail
