#pragma once

#include <statlearn/dataset/detail/read_dataset.hpp>

namespace statlearn {

/// Vector for regression, or Labels for classification.
template <class Y>
concept ResponseType = std::same_as<Y, Vector> || std::same_as<Y, Labels>;

/// A table with a response, and optionally groups, times and weights. Every tool takes one in place
/// of X and y. It never changes, and copies share its rows.
template <ResponseType Y>
class Dataset {
 public:
  Dataset(std::shared_ptr<const detail::TableSchema> schema, detail::DatasetRows<Y> rows)
      : schema_(std::move(schema)),
        columns_(std::make_shared<const Columns>(detail::make_column_metadata(*schema_))),
        rows_(std::make_shared<const detail::DatasetRows<Y>>(std::move(rows))) {}

  [[nodiscard]] Index rows() const { return rows_->response.size(); }
  [[nodiscard]] const Y& response() const { return rows_->response; }

  /// Each is empty if no column has that role. Groups are numbered from 0.
  [[nodiscard]] const Labels& groups() const { return rows_->structure.groups; }
  [[nodiscard]] const Vector& times() const { return rows_->structure.times; }
  [[nodiscard]] const Vector& weights() const { return rows_->weights; }

  [[nodiscard]] std::vector<std::string> predictor_names() const {
    return detail::list_names(*columns_);
  }

  /// In the order of their labels.
  [[nodiscard]] const std::vector<std::string>& class_names() const
    requires std::same_as<Y, Labels>
  {
    return schema_->response.levels;
  }

  /// The predictors with their metadata, groups and times. A category is its level's index, and a
  /// missing value is NaN.
  [[nodiscard]] SampleView features() const {
    SampleView X = detail::make_view(rows_->features);
    X.column_metadata = columns_->data();
    if (groups().size() > 0) X.source_groups = groups().data();
    if (times().size() > 0) X.source_times = times().data();
    return X;
  }

  /// Some of the rows, in the given order.
  [[nodiscard]] Dataset subset(const std::vector<Index>& indices) const {
    const auto select = [&]<class Values>(const Values& values) {
      return values.size() > 0
                 ? detail::select_checked_entries("Dataset::subset", "the dataset", values, indices)
                 : Values();
    };
    detail::DatasetRows<Y> part{.response = select(response()),
                                .structure = {select(groups()), select(times())},
                                .weights = select(weights())};
    part.features = to_matrix(OwningSampleView(features(), indices));
    Dataset result = *this;
    result.rows_ = std::make_shared<const detail::DatasetRows<Y>>(std::move(part));
    return result;
  }

  [[nodiscard]] const detail::TableSchema& get_schema() const { return *schema_; }
  [[nodiscard]] const detail::RowStructure& get_row_structure() const { return rows_->structure; }

 private:
  std::shared_ptr<const detail::TableSchema> schema_;
  std::shared_ptr<const Columns> columns_;
  std::shared_ptr<const detail::DatasetRows<Y>> rows_;
};

/// Gives the columns of a table their roles. Only the predictors may have missing values. Classes
/// are numbered as by Table::labels.
template <ResponseType Y>
[[nodiscard]] Dataset<Y> make_dataset(const Table& table, const DatasetOptions& options) {
  const auto schema = std::make_shared<detail::TableSchema>();
  detail::DatasetRows<Y> rows = detail::read_dataset<Y>(table, options, *schema);
  return {schema, std::move(rows)};
}

}  // namespace statlearn
