#pragma once

#include <concepts>
#include <initializer_list>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <statlearn/core/types.hpp>

namespace statlearn {

/// A column, by name or by index.
struct ColumnKey {
  std::optional<std::string> name = {};
  Index index = 0;  ///< Used if there is no name.

  ColumnKey(const char* column_name) : name(column_name) {}
  ColumnKey(std::string column_name) : name(std::move(column_name)) {}
  ColumnKey(std::integral auto column_index) : index(static_cast<Index>(column_index)) {}

  bool operator==(const ColumnKey&) const = default;

  [[nodiscard]] std::string format_with(auto format) const {
    return name ? format(*name) : format(index);
  }
};

/// A list of columns: {"age", "income"}, {0, 3}, or a std::vector of names or of indices.
struct ColumnSelection {
  std::vector<ColumnKey> keys;

  ColumnSelection() = default;
  ColumnSelection(std::initializer_list<ColumnKey> columns) : keys(columns) {}

  template <std::convertible_to<ColumnKey> Key>
  ColumnSelection(const std::vector<Key>& columns) : keys(columns.begin(), columns.end()) {}

  bool operator==(const ColumnSelection&) const = default;

  [[nodiscard]] std::string format_with(auto format) const { return format(keys); }
};

}  // namespace statlearn
