#pragma once

#include <optional>

#include <statlearn/core/precompiled.hpp>
#include <statlearn/data/dataset_view.hpp>
#include <statlearn/linear/detail/column_subset.hpp>
#include <statlearn/linear/detail/glm_fit.hpp>

// From the options of Glm to its likelihood and its fit.

namespace statlearn::detail {

inline void check_family_response(std::string_view caller_name, Family family, double value,
                                  Index row) {
  const char* rule = nullptr;
  if (family == Family::binomial && (value < 0 || value > 1)) rule = "from 0 to 1 for the binomial";
  if (family == Family::poisson && value < 0) rule = ">= 0 for the Poisson";
  if (family == Family::gamma && value <= 0) rule = "> 0 for the gamma";
  if (rule == nullptr) return;
  fail<InvalidInput>({caller_name, ": y must be ", rule, " family, got ", value, " at row ", row});
}

/// All but the offset.
inline std::vector<Index> list_free_columns(Index p, std::optional<Index> offset_column) {
  std::vector<Index> columns = make_sequence(0, p);
  if (offset_column) columns.erase(columns.begin() + *offset_column);
  return columns;
}

template <class = void>
Likelihood<> make_glm_likelihood(std::string_view caller_name, Family family, Link link,
                                 std::optional<Index> offset_column,
                                 const DatasetView<Vector>& dataset,
                                 Communicator* communicator = nullptr) {
  const SampleView& X = dataset.features;
  Likelihood<> likelihood{family, resolve_link(caller_name, family, link), dataset.response,
                          X.weights};
  for (Index i = 0; i < X.rows(); ++i) {
    check_family_response(caller_name, family, likelihood.y[i], X.source_row(i));
  }
  set_null_model(likelihood, communicator);
  if (!offset_column) return likelihood;
  check_column(caller_name, *offset_column, X.cols());
  if (X.removed_offset(*offset_column) != 0) {
    fail<InvalidInput>({caller_name, ": an earlier step has rescaled the offset column"});
  }
  if (X.column_metadata != nullptr && !X.column_metadata[*offset_column].source_category.empty()) {
    fail<InvalidInput>({caller_name, ": offset_column must hold numbers, got the category \"",
                        X.column_metadata[*offset_column].source_category, "\""});
  }
  check_finite(caller_name, "X", X);
  likelihood.offsets = to_matrix(X.middle_columns(*offset_column, 1));
  return likelihood;
}

template <class = void>
GlmFit fit_glm_with_offset(DesignOptions design, std::optional<Index> offset_column,
                           const SampleView& X, const Likelihood<>& likelihood) {
  design.communicator = likelihood.communicator;
  if (!offset_column) return fit_glm(design, X, likelihood);
  const std::vector<Index> columns = list_free_columns(X.cols(), offset_column);
  GlmFit fit = fit_glm(design, ColumnSubset(X, columns), likelihood);
  fit.map = expand_columns(fit.map, columns, X.cols());
  fit.map.slopes(*offset_column, 0) = 1;
  return fit;
}

template <class = void>
Vector predict_glm_means(const Affine& map, Family family, Link link, const SampleView& X) {
  constexpr std::string_view caller_name = "GlmModel::predict";
  auto means = evaluate<Vector>(caller_name, map, X);
  convert_to_means(caller_name, family, link, X, means);
  return means;
}

STATLEARN_PRECOMPILED(Likelihood<> make_glm_likelihood<>(std::string_view, Family, Link,
                                                         std::optional<Index>,
                                                         const DatasetView<Vector>&,
                                                         Communicator*));
STATLEARN_PRECOMPILED(GlmFit fit_glm_with_offset<>(DesignOptions, std::optional<Index>,
                                                   const SampleView&, const Likelihood<>&));
STATLEARN_PRECOMPILED(Vector predict_glm_means<>(const Affine&, Family, Link, const SampleView&));

}  // namespace statlearn::detail
