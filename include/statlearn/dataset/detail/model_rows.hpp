#pragma once

#include <statlearn/dataset/table_model.hpp>

// The rows of a table or a dataset, numbered as a TableModel's training rows were.

namespace statlearn::detail {

template <class T>
concept TableOrDataset =
    std::same_as<T, Table> || std::same_as<T, Dataset<Vector>> || std::same_as<T, Dataset<Labels>>;

/// A dataset has lost the text of its cells, so it cannot be read again as the model would read it.
inline void check_same_encoding(std::string_view caller_name, const ColumnSchema& trained,
                                const ColumnSchema& given) {
  if (trained.name == given.name && trained.is_category == given.is_category &&
      trained.levels == given.levels)
    return;
  fail<InvalidInput>({caller_name,
                      ": the dataset must have the model's columns in their order and with their "
                      "levels, but differs at \"",
                      trained.name, "\"; pass its table instead"});
}

/// Returns use(X), where X has the model's predictors with their metadata, and any weights.
template <class Use>
auto with_predictors(std::string_view caller_name, const TableModel& model, const Table& table,
                     const Use& use) {
  const Matrix values =
      encode_predictors(caller_name, model.get_schema(), table, UnseenLevels::infrequent);
  const Columns columns = make_column_metadata(model.get_schema());
  SampleView X = make_view(values);
  X.column_metadata = columns.data();
  return use(X);
}

template <class Y, class Use>
auto with_predictors(std::string_view caller_name, const TableModel& model, const Dataset<Y>& data,
                     const Use& use) {
  const std::vector<ColumnSchema>& trained = model.get_schema().predictors;
  const std::vector<ColumnSchema>& given = data.get_schema().predictors;
  if (trained.size() != given.size()) {
    fail<InvalidInput>({caller_name, ": the dataset has ", given.size(),
                        " predictors but the model has ", trained.size(),
                        "; pass its table instead"});
  }
  for (std::size_t j = 0; j < trained.size(); ++j)
    check_same_encoding(caller_name, trained[j], given[j]);
  SampleView X = data.features();
  if (data.weights().size() > 0) X.weights = data.weights().data();
  return use(X);
}

/// Y is the model's kind of response.
template <class Y>
Y read_response(std::string_view caller_name, const TableModel& model, const Table& table) {
  try {
    if constexpr (std::same_as<Y, Labels>) {
      return model.encode_response(table);
    } else {
      Vector y(table.rows());
      encode_column(model.get_schema().response, table, Missing::refuse, UnseenLevels::refuse,
                    y.data());
      return y;
    }
  } catch (...) {
    rethrow_with_context(join({caller_name, ": "}));
  }
}

template <class Y, class Given>
Y read_response(std::string_view caller_name, const TableModel& model, const Dataset<Given>& data) {
  check_same_encoding(caller_name, model.get_schema().response, data.get_schema().response);
  if (model.get_schema().classes != data.get_schema().classes) {
    fail<InvalidInput>({caller_name, ": the dataset gives the classes of \"", model.response_name(),
                        "\" other labels than the model does; pass its table instead"});
  }
  return data.response().template cast<typename Y::Scalar>();  // The check made Given equal to Y.
}

template <class Y>
const AnyModel<Y>& get_any_model(const TableModel& model) {
  if constexpr (std::same_as<Y, Labels>) {
    return model.classifier();
  } else {
    return model.regressor();
  }
}

}  // namespace statlearn::detail
