#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <vector>

#include <statlearn/data/checks.hpp>
#include <statlearn/transform/column_selection.hpp>

namespace statlearn::detail {

/// The name of column j, or "x" and its index if it has none.
inline std::string get_column_name(std::span<const ColumnMetadata> columns, Index j) {
  return j < std::ssize(columns) && !columns[j].name.empty() ? columns[j].name : join({"x", j});
}

/// Checks the argument of a model's describe_columns.
inline void check_metadata_count(std::span<const ColumnMetadata> input, Index input_count) {
  if (std::ssize(input) == input_count) return;
  fail<InvalidInput>({"describe_columns: input has ", input.size(),
                      " entries but the model was fitted on ", input_count, " columns"});
}

[[noreturn, gnu::cold]] inline void fail_unknown_column(std::string_view caller_name,
                                                        const std::string& name,
                                                        std::span<const ColumnMetadata> columns) {
  if (columns.empty()) {
    fail<InvalidInput>({caller_name, ": columns has the name \"", name,
                        "\", but X has no column names; give an index, or fit a Dataset"});
  }
  constexpr Index max_listed = 50;
  std::string names;
  for (Index j = 0; j < std::min(std::ssize(columns), max_listed); ++j)
    names += join({j > 0 ? ", \"" : "\"", columns[j].name, "\""});
  if (std::ssize(columns) > max_listed)
    names += join({" and ", std::ssize(columns) - max_listed, " more"});
  fail<InvalidInput>({caller_name, ": there is no column \"", name, "\"; the columns are ", names});
}

/// The column with that index or name. The name of a category that has been encoded gives all its
/// indicators.
template <class = void>
std::vector<Index> find_columns(std::string_view caller_name, const ColumnKey& key,
                                const SampleView& X) {
  if (!key.name) {
    check_column(caller_name, key.index, X.cols());
    return {key.index};
  }
  const std::span<const ColumnMetadata> columns = X.get_columns();
  std::vector<Index> found;
  for (Index j = 0; !key.name->empty() && j < std::ssize(columns); ++j) {
    if (columns[j].name == *key.name || columns[j].source_category == *key.name) found.push_back(j);
  }
  if (found.empty()) fail_unknown_column(caller_name, *key.name, columns);
  return found;
}

/// The indices of the selected columns, in the order given and without repeats.
template <class = void>
std::vector<Index> find_columns(std::string_view caller_name, const ColumnSelection& selection,
                                const SampleView& X) {
  std::vector<Index> indices;
  std::vector<bool> is_listed(X.cols(), false);
  for (const ColumnKey& key : selection.keys) {
    for (const Index j : find_columns(caller_name, key, X)) {
      if (!is_listed[j]) indices.push_back(j);
      is_listed[j] = true;
    }
  }
  return indices;
}

inline void check_numeric_columns(std::string_view caller_name, Rows columns, const SampleView& X,
                                  std::string_view remedy) {
  for (const Index j : columns) {
    if (!X.is_category(j)) continue;
    fail<InvalidInput>({caller_name, ": column \"", get_column_name(X.get_columns(), j),
                        "\" must be numeric, but is a category; ", remedy});
  }
}

/// The columns that an encoder works on: those selected, or else the categories of the metadata,
/// or without metadata all columns.
template <class = void>
std::vector<Index> find_category_columns(std::string_view caller_name,
                                         const ColumnSelection& selection, const SampleView& X) {
  if (!selection.keys.empty()) return find_columns(caller_name, selection, X);
  std::vector<Index> indices;
  for (Index j = 0; j < X.cols(); ++j) {
    if (X.column_metadata == nullptr || X.is_category(j)) indices.push_back(j);
  }
  return indices;
}

}  // namespace statlearn::detail
