#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include <statlearn/core/errors.hpp>

namespace statlearn {

/// What is known of a column besides its values.
struct ColumnMetadata {
  std::string name = {};

  /// Set for a category, whose values are then indices into it. A larger index is a level that the
  /// training table did not have.
  std::shared_ptr<const std::vector<std::string>> levels = {};

  /// For the indicator of a level, the name of its category.
  std::string source_category = {};

  [[nodiscard]] bool is_category() const { return levels != nullptr; }
};

/// An entry for each column of a matrix.
using Columns = std::vector<ColumnMetadata>;

namespace detail {

/// A transformer's model that derives the metadata of its output from that of its input.
template <class M>
concept DescribesColumns = requires(const M& model, std::span<const ColumnMetadata> input) {
  { model.describe_columns(input) } -> std::same_as<Columns>;
};

/// The metadata of a transformer's output. Empty if its model does not give any.
template <class M>
Columns describe_columns([[maybe_unused]] const M& model,
                         [[maybe_unused]] std::span<const ColumnMetadata> input) {
  if constexpr (DescribesColumns<M>) {
    return model.describe_columns(input);
  } else {
    return {};
  }
}

/// Whether a category has so many levels that they name rows and not kinds of rows.
constexpr bool is_identifier_column(Index level_count, double row_count) {
  return level_count > 20 && row_count < 2 * static_cast<double>(level_count);
}

inline std::vector<std::string> list_names(std::span<const ColumnMetadata> columns) {
  std::vector<std::string> names;
  for (const ColumnMetadata& column : columns) names.push_back(column.name);
  return names;
}

/// Numeric columns named `prefix` and their index, counting from `first_index`.
inline Columns make_numbered_columns(std::string_view prefix, Index count, Index first_index = 0) {
  Columns columns(count);
  for (Index j = 0; j < count; ++j) columns[j].name = join({prefix, first_index + j});
  return columns;
}

}  // namespace detail

}  // namespace statlearn
