#pragma once

#include <set>

#include <statlearn/data/detail/row_units.hpp>
#include <statlearn/data/weights.hpp>
#include <statlearn/dataset/dataset_options.hpp>
#include <statlearn/dataset/detail/table_schema.hpp>

namespace statlearn::detail {

/// The rows of a Dataset.
template <class Y>
struct DatasetRows {
  Matrix features = {};
  Y response = {};
  RowStructure structure = {};
  Vector weights = {};  ///< Through normalize_weights, or empty.
};

template <class = void>
std::vector<std::string> list_predictors(const Table& table, const DatasetOptions& options) {
  if (options.response.empty()) fail<InvalidInput>({"response must name a column"});
  std::vector<std::string> other_roles{options.response};
  for (const std::string& name : {options.groups, options.times, options.weights}) {
    if (name == options.response)
      fail<InvalidInput>(
          {"the response \"", name, "\" cannot also be the groups, times or weights"});
    if (!name.empty()) other_roles.push_back(name);
  }
  const std::vector<std::string> remaining = table.names_except(other_roles);
  const std::vector<std::string>& predictors =
      options.predictors.empty() ? remaining : options.predictors;
  if (predictors.empty()) fail<InvalidInput>({"the table has no column left to be a predictor"});
  std::set<std::string> distinct;
  for (const std::string& name : predictors) {
    if (name == options.response)
      fail<InvalidInput>({"the response \"", name, "\" cannot also be a predictor"});
    if (!distinct.insert(name).second)
      fail<InvalidInput>({"predictors names \"", name, "\" twice"});
  }
  for (const std::string& name : options.categories) {
    if (!distinct.contains(name))
      fail<InvalidInput>({"categories names \"", name, "\", which is not a predictor"});
  }
  return predictors;
}

/// A column with a role that needs a value in every row.
inline void check_complete(const Table& table, std::string_view role, const std::string& name) {
  const std::vector<double>& values = table.column(name, Missing::keep).values;
  const auto missing =
      std::find_if(values.begin(), values.end(), [](double value) { return is_nan(value); });
  if (missing == values.end()) return;
  table.throw_cell_error(
      name, missing - values.begin(),
      {"the ", role, " is missing; remove such rows with drop_incomplete(table, {\"", name,
       "\"})"});
}

template <class = void>
Vector read_role_numbers(const Table& table, std::string_view role, const std::string& name,
                         std::string_view remedy = "") {
  if (name.empty()) return {};
  check_complete(table, role, name);
  if (table.kind(name) == ColumnKind::text)
    fail<InvalidInput>({"the ", role, " \"", name, "\" must be numbers, got text", remedy});
  return table.vector(name);
}

/// Learns `schema.classes` too.
template <class = void>
Labels read_classes(const Table& table, TableSchema& schema) {
  const std::string& name = schema.response.name;
  if (schema.response.levels.size() < 2) {
    fail<InvalidInput>({"the response \"", name, "\" must have 2 or more classes, got only \"",
                        schema.response.levels.at(0), "\""});
  }
  Labels labels = table.labels(name);
  schema.classes = encode_classes(labels).classes;
  return labels;
}

/// Learns `schema` from the table, and encodes the rows by it.
template <class Y>
DatasetRows<Y> read_dataset(const Table& table, const DatasetOptions& options,
                            TableSchema& schema) {
  constexpr std::string_view caller_name = "make_dataset";
  DatasetRows<Y> rows;
  try {
    for (const std::string& name : list_predictors(table, options)) {
      const bool is_category =
          std::count(options.categories.begin(), options.categories.end(), name) > 0;
      schema.predictors.push_back(learn_column_schema(table, name, is_category));
    }
    if (table.rows() == 0) fail<InvalidInput>({"the table has no rows"});
    if constexpr (std::same_as<Y, Labels>) {
      check_complete(table, "response", options.response);
      schema.response = learn_column_schema(table, options.response, true);
      rows.response = read_classes(table, schema);
    } else {
      rows.response = read_role_numbers(table, "response", options.response,
                                        "; for classes use make_dataset<Labels>");
      schema.response = learn_column_schema(table, options.response, false);
    }
    if (!options.groups.empty()) {
      check_complete(table, "group", options.groups);
      rows.structure.groups =
          encode_complete_levels(learn_column_schema(table, options.groups, true), table);
    }
    rows.structure.times = read_role_numbers(table, "time", options.times);
    rows.weights = read_role_numbers(table, "weight", options.weights);
  } catch (...) {
    rethrow_with_context(join({caller_name, ": "}));
  }
  rows.weights = normalize_weights(caller_name, rows.weights);
  rows.features = encode_predictors(caller_name, schema, table, UnseenLevels::refuse);
  return rows;
}

STATLEARN_PRECOMPILED(DatasetRows<Vector> read_dataset<Vector>(const Table&, const DatasetOptions&,
                                                               TableSchema&));
STATLEARN_PRECOMPILED(DatasetRows<Labels> read_dataset<Labels>(const Table&, const DatasetOptions&,
                                                               TableSchema&));

}  // namespace statlearn::detail
