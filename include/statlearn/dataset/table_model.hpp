#pragma once

#include <map>
#include <variant>

#include <statlearn/dataset/detail/adapter.hpp>
#include <statlearn/dataset/detail/named_results.hpp>
#include <statlearn/dataset/detail/score_table.hpp>

namespace statlearn {

/// Any fitted procedure, with the names, kinds and levels of its training table's columns. It finds
/// its predictors in a new table by name, and reads their cells as it read those of training.
class TableModel : public detail::NamedResults<TableModel> {
 public:
  using Model = std::variant<AnyRegressorModel, AnyClassifierModel>;

  TableModel(detail::TableSchema schema, Model model)
      : schema_(std::move(schema)), model_(std::move(model)) {}

  /// A row for each row of the table: "prediction", and for a classifier that has probabilities
  /// "probability_<class>". Classes are given by name.
  [[nodiscard]] Table predict(const Table& table,
                              UnseenLevels unseen = UnseenLevels::infrequent) const {
    const Matrix X = detail::encode_predictors("TableModel::predict", schema_, table, unseen);
    return is_classifier() ? detail::score_classes(schema_, classifier(), X)
                           : detail::score_values(regressor(), X);
  }

  /// The X that regressor(), classifier() and a RowPredictor take. A category is its level's index
  /// in levels(name), or their count for an unseen level. A missing value is NaN.
  [[nodiscard]] Matrix encode_predictors(const Table& table,
                                         UnseenLevels unseen = UnseenLevels::infrequent) const {
    return detail::encode_predictors("TableModel::encode_predictors", schema_, table, unseen);
  }

  /// The classes of a table's response column, numbered as in training.
  [[nodiscard]] Labels encode_response(const Table& table) const {
    check_kind("TableModel::encode_response", true);
    Labels labels = detail::encode_complete_levels(schema_.response, table);
    for (int& label : labels) label = schema_.classes[label];
    return labels;
  }

  /// For each category that has any, the number of cells whose level the training table lacked.
  [[nodiscard]] std::map<std::string, Index> count_unseen_levels(const Table& table) const {
    std::map<std::string, Index> counts;
    std::vector<double> codes(table.rows());
    for (const detail::ColumnSchema& column : schema_.predictors) {
      if (!column.is_category) continue;
      const Index count = detail::encode_column(column, table, Missing::keep,
                                                UnseenLevels::infrequent, codes.data());
      if (count > 0) counts[column.name] = count;
    }
    return counts;
  }

  /// coefficients(), rules(), impurity_importance() and sets(table, level) give results by name.
  using NamedResults::coefficients;
  using NamedResults::impurity_importance;
  using NamedResults::rules;
  using NamedResults::sets;

  [[nodiscard]] const std::string& response_name() const { return schema_.response.name; }

  [[nodiscard]] std::vector<std::string> predictor_names() const {
    std::vector<std::string> names;
    names.reserve(schema_.predictors.size());
    for (const detail::ColumnSchema& column : schema_.predictors) names.push_back(column.name);
    return names;
  }

  /// The training levels of a predictor. Empty unless it is a category.
  [[nodiscard]] const std::vector<std::string>& levels(std::string_view name) const {
    for (const detail::ColumnSchema& column : schema_.predictors) {
      if (column.name == name) return column.levels;
    }
    detail::fail<InvalidInput>({"TableModel::levels: \"", name, "\" is not a predictor"});
  }

  /// In the order of their labels. Empty for regression.
  [[nodiscard]] const std::vector<std::string>& class_names() const {
    return schema_.response.levels;
  }

  [[nodiscard]] bool is_classifier() const {
    return std::holds_alternative<AnyClassifierModel>(model_);
  }

  [[nodiscard]] const AnyRegressorModel& regressor() const {
    check_kind("TableModel::regressor", false);
    return std::get<AnyRegressorModel>(model_);
  }

  [[nodiscard]] const AnyClassifierModel& classifier() const {
    check_kind("TableModel::classifier", true);
    return std::get<AnyClassifierModel>(model_);
  }

  [[nodiscard]] const detail::TableSchema& get_schema() const { return schema_; }

  [[nodiscard]] const detail::ErasedModel& get_erased() const {
    return is_classifier() ? *classifier().get_erased() : *regressor().get_erased();
  }

  static constexpr const char* saved_name = "TableModel";
  static auto fields(auto visit) {
    return visit("schema", &TableModel::schema_, "model", &TableModel::model_);
  }
  [[nodiscard]] bool is_consistent() const {
    return is_classifier() == (schema_.classes.size() > 0);
  }

 private:
  void check_kind(std::string_view caller_name, bool needs_classifier) const {
    if (is_classifier() == needs_classifier) return;
    detail::fail<InvalidInput>({caller_name, ": the model is a ",
                                is_classifier() ? "classifier" : "regressor", " of \"",
                                response_name(), "\""});
  }

  detail::TableSchema schema_;
  Model model_;
};

/// Fits an estimator to all the rows of a dataset, exactly as the tools fit it to a training set.
template <class E, ResponseType Y>
[[nodiscard]] TableModel fit_model(const E& estimator, const Dataset<Y>& data,
                                   const Run& run = {}) {
  return {data.get_schema(),
          detail::adapt_estimators(estimator, data).fit(data.features(), data.response(), run)};
}

/// It takes a row of encode_predictors, and gives a class as its label.
template <std::same_as<TableModel> Model>
class RowEvaluator<Model> {
 public:
  explicit RowEvaluator(const Model& model)
      : input_count_(std::ssize(model.get_schema().predictors)),
        model_(model.is_classifier() ? model.classifier().get_erased()
                                     : model.regressor().get_erased()),
        evaluator_(model_->make_evaluator()) {
    detail::check_row_length("RowPredictor", input_count_, evaluator_->get_input_count());
  }

  [[nodiscard]] Index get_input_count() const { return input_count_; }
  [[nodiscard]] double predict(RowSpan row) { return evaluator_->predict(row); }
  [[nodiscard]] RowSpan compute_probabilities(RowSpan row) {
    return evaluator_->compute_probabilities(row);
  }

 private:
  Index input_count_;
  std::shared_ptr<const detail::ErasedModel> model_;
  std::unique_ptr<detail::ErasedEvaluator> evaluator_;
};

}  // namespace statlearn
