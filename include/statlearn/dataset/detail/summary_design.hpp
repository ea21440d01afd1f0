#pragma once

#include <statlearn/assess/detail/row_dependence.hpp>
#include <statlearn/dataset/detail/adapter.hpp>
#include <statlearn/dataset/detail/final_model.hpp>
#include <statlearn/linear/summary_options.hpp>
#include <statlearn/linear/summary_result.hpp>

// From a Dataset to the arguments of summary.

namespace statlearn::detail {

/// The columns of R's model.matrix, and the options that go with them.
struct SummaryDesign {
  Matrix X = {};
  SummaryOptions options = {};
  std::optional<Index> offset_column = {};  ///< In X.
  std::vector<std::string> notes = {};
};

/// Refuses an identifier before its indicators are made, since they take time cubic in their count.
inline void check_level_count(const std::string& name, Index level_count, double observations) {
  constexpr Index max_levels = 1000;
  if (level_count <= max_levels && !is_identifier_column(level_count, observations)) return;
  fail<InvalidInput>(
      {"summary: a category may have at most ", max_levels,
       " levels, with on average 2 or more observations each, but \"", name, "\" has ", level_count,
       " levels in ", observations,
       " observations; leave an identifier out of predictors, or name it as groups"});
}

/// For each predictor, its number of levels in the rows of positive weight, or 0 if it is numeric.
/// Adds the notes on missing values, and on categories that have no contrast.
template <class = void>
std::vector<Index> count_summary_levels(const SampleView& X, std::vector<std::string>& notes) {
  const double observations = sum_weights(X.weights, X.rows()).count_observations();
  std::vector<Index> level_counts(X.cols(), 0);
  Index imputed_count = 0;
  std::string imputed_columns;
  for (Index j = 0; j < X.cols(); ++j) {
    const std::string& name = X.column_metadata[j].name;
    if (X.is_category(j)) {
      level_counts[j] = find_levels("summary", X, j).size();
      check_level_count(name, level_counts[j], observations);
      if (level_counts[j] == 1)
        notes.push_back(join({"The category ", name, " has one level, so it has no contrast."}));
      continue;
    }
    Index count = 0;
    for (Index i = 0; i < X.rows(); ++i) count += X.weight(i) > 0 && is_nan(X(i, j)) ? 1 : 0;
    if (count > 0) imputed_columns += join({imputed_count > 0 ? ", " : "", name});
    imputed_count += count;
  }
  if (imputed_count > 0) {
    notes.push_back(join({"Column means replaced ", imputed_count,
                          imputed_count == 1 ? " missing value in " : " missing values in ",
                          imputed_columns, "; the standard errors do not allow for that."}));
  }
  return level_counts;
}

/// A few long blocks of consecutive times, as in find_row_clusters, with about equal numbers of
/// rows of positive weight. Rows that share a time stay together.
template <class = void>
RowClusters find_time_blocks(const SampleView& X, const Vector& times) {
  const Index row_count = std::ssize(find_positive_weight_rows(X));
  const Index target_count = count_time_blocks(row_count);
  const Timeline timeline = make_timeline(times, times.size());
  RowClusters blocks{Labels(times.size())};
  Index position = 0;
  Index last_block = -1;
  for (Index t = 0; t < timeline.time_count(); ++t) {
    const Index block = position * target_count / row_count;
    for (const Index row : timeline.get_rows(t, t + 1)) {
      blocks.cluster_of_row[row] = static_cast<int>(block);
      if (X.weight(row) == 0) continue;
      ++position;
      if (std::exchange(last_block, block) != block) ++blocks.count;
    }
  }
  return blocks;
}

template <class = void>
void set_default_clusters(const SampleView& X, const RowStructure& structure,
                          SummaryDesign& design) {
  if (design.options.clusters.size() > 0) return;
  if (structure.groups.size() > 0) {
    design.options.clusters = structure.groups;
    design.notes.emplace_back("The standard errors are clustered by the dataset's groups.");
  } else if (structure.times.size() > 0) {
    RowClusters blocks = find_time_blocks(X, structure.times);
    design.options.clusters = std::move(blocks.cluster_of_row);
    design.notes.push_back(join({"The standard errors are clustered by ", blocks.count,
                                 " blocks of consecutive times, to allow for autocorrelation."}));
  }
}

/// `offset_column` is the index of a predictor.
template <class Y>
SummaryDesign make_summary_design(const Dataset<Y>& data, const SummaryOptions& options,
                                  bool has_intercept, std::optional<Index> offset_column) {
  SampleView predictors = data.features();
  if (data.weights().size() > 0) predictors.weights = data.weights().data();
  if (offset_column) {
    check_column("summary, offset_column", *offset_column, predictors.cols());
    if (predictors.is_category(*offset_column)) {
      fail<InvalidInput>({"summary: offset_column must be numeric, got the category \"",
                          predictors.column_metadata[*offset_column].name, "\""});
    }
  }
  SummaryDesign design{.options = options};
  const std::vector<Index> level_counts = count_summary_levels(predictors, design.notes);
  set_default_clusters(predictors, data.get_row_structure(), design);

  // As in R, without an intercept the first category keeps the indicator of its first level.
  OneHotEncoder encoder = make_contrast_encoder();
  encoder.drops_first = false;
  const StepOutput encoded = encode_all_rows(data, encoder);
  std::vector<Index> kept;
  bool spans_constant = has_intercept;
  for (Index j = 0, first = 0; j < predictors.cols(); ++j) {
    if (offset_column == j) design.offset_column = std::ssize(kept);
    const bool drops_first = level_counts[j] > 0 && std::exchange(spans_constant, true);
    const Index width = std::max<Index>(level_counts[j], 1);
    for (Index k = drops_first ? 1 : 0; k < width; ++k) kept.push_back(first + k);
    first += width;
  }
  StepOutput columns = copy_columns(encoded.get_view(predictors), kept);
  design.X = std::move(columns.values);
  if (options.names.empty()) design.options.names = list_names(columns.columns);
  return design;
}

/// Replaces the labels in the terms of a logistic regression by the names of their classes.
template <class = void>
void name_term_classes(const Dataset<Labels>& data, Summary& result) {
  std::vector<Index> rows;
  for (Index i = 0; i < data.rows(); ++i) {
    if (data.weights().size() == 0 || data.weights()[i] > 0) rows.push_back(i);
  }
  const std::vector<std::string> classes = list_class_names(
      data.get_schema(), encode_classes(select_entries(data.response(), rows)).classes);
  const std::size_t term_count = result.names.size() / (classes.size() - 1);
  for (std::size_t t = 0; classes.size() > 2 && t < result.names.size(); ++t) {
    std::string& name = result.names[t];
    name.replace(0, name.find(':'), "class " + classes[1 + t / term_count]);
  }
  result.notes.push_back(join({"The estimates are log odds of ",
                               classes.size() > 2 ? "each class" : "class " + classes[1],
                               " against class ", classes[0], "."}));
}

STATLEARN_PRECOMPILED(SummaryDesign make_summary_design(const Dataset<Vector>&,
                                                        const SummaryOptions&, bool,
                                                        std::optional<Index>));
STATLEARN_PRECOMPILED(SummaryDesign make_summary_design(const Dataset<Labels>&,
                                                        const SummaryOptions&, bool,
                                                        std::optional<Index>));
STATLEARN_PRECOMPILED(void name_term_classes<>(const Dataset<Labels>&, Summary&));

}  // namespace statlearn::detail
