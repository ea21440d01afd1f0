#pragma once

#include <map>
#include <numeric>

#include <statlearn/inspect/detail/predictor.hpp>
#include <statlearn/results/partial_dependence.hpp>

namespace statlearn::detail {

/// See DependenceOptions::points. Missing values are ignored. A category takes all its levels.
inline std::vector<double> select_dependence_values(std::string_view caller_name,
                                                    const SampleView& X, Index column,
                                                    Index points) {
  check_at_least(caller_name, "points", points, 2);
  std::vector<double> finite;
  if (X.is_category(column)) {
    finite.resize(X.column_metadata[column].levels->size());
    std::iota(finite.begin(), finite.end(), 0.0);
    return finite;
  }
  for (Index i = 0; i < X.rows(); ++i) {
    if (X.weight(i) > 0 && is_finite(X(i, column))) finite.push_back(X(i, column));
  }
  if (finite.empty()) {
    fail<InvalidInput>({caller_name, ": column ",
                        X.column_metadata != nullptr
                            ? join({"\"", X.column_metadata[column].name, "\""})
                            : join({column}),
                        " has no finite value"});
  }
  std::sort(finite.begin(), finite.end());
  std::vector<double> selected = finite;
  selected.erase(std::unique(selected.begin(), selected.end()), selected.end());
  if (std::ssize(selected) <= points) return selected;
  selected.resize(points);
  for (Index q = 0; q < points; ++q) {
    const double fraction = static_cast<double>(q) / static_cast<double>(points - 1);
    selected[q] = q % 2 == 0 ? finite[q * (std::ssize(finite) - 1) / (points - 1)]
                             : std::lerp(finite[0], finite.back(), fraction);
  }
  std::sort(selected.begin(), selected.end());
  selected.erase(std::unique(selected.begin(), selected.end()), selected.end());
  return selected;
}

inline void name_dependence_values(std::string_view caller_name, const ColumnMetadata& column,
                                   PartialDependence& result) {
  result.column_name = column.name;
  for (Index v = 0; column.is_category() && v < result.values.size(); ++v) {
    const double value = result.values[v];
    const Index count = std::ssize(*column.levels);
    if (value < 0 || value >= static_cast<double>(count) || value != std::floor(value)) {
      fail<InvalidInput>({caller_name, ": values for the category \"", column.name,
                          "\" must be level indices from 0 to ", count - 1, ", got ", value});
    }
    result.level_names.push_back((*column.levels)[static_cast<Index>(value)]);
  }
}

/// Sums for each value of the column, by class. A regression has only class 0.
using DependenceSums = std::map<int, std::vector<double>>;

/// The model must outlive the result, which gives only the probabilities if the model has them.
template <class Y, class Model>
auto make_dependence_predictor(const Model& model) {
  return [&model](const Matrix& X) {
    if constexpr (GivesProbabilities<Model>) {
      if (has_probabilities(model)) {
        Predictions<Y> predictions{.classes = model.classes().template cast<int>(),
                                   .probabilities = model.probabilities(X).template cast<double>()};
        check_probabilities(predictions.probabilities, X.rows(), predictions.classes.size());
        return predictions;
      }
    }
    return make_predictor<Y>(model, false)(X);
  };
}

template <class Y>
DependenceSums sum_predictions(Predictor<Y> predict, const SampleView& rows, Index column,
                               const Vector& values) {
  Matrix X = to_matrix(rows);
  const auto sum_weighted = [&](const double* predicted) {
    double sum = 0;
    for (Index i = 0; i < rows.rows(); ++i) sum += rows.weight(i) * predicted[i];
    return sum;
  };
  DependenceSums sums;
  const auto add = [&](int label, Index v, double amount) {
    if (!is_finite(amount)) fail<FitError>({"a prediction is not finite at the value ", values[v]});
    sums.try_emplace(label, values.size(), 0.0).first->second[v] += amount;
  };
  for (Index v = 0; v < values.size(); ++v) {
    std::fill_n(&X(0, column), X.rows(), values[v]);
    const Predictions<Y> predictions = predict(X);
    if (predictions.classes.size() > 0) {
      for (Index k = 0; k < predictions.classes.size(); ++k) {
        add(predictions.classes[k], v, sum_weighted(&predictions.probabilities(0, k)));
      }
    } else if constexpr (std::same_as<Y, Labels>) {
      for (Index i = 0; i < rows.rows(); ++i) add(predictions.values[i], v, rows.weight(i));
    } else {
      add(0, v, sum_weighted(predictions.values.data()));
    }
  }
  return sums;
}

template <class Y>
PartialDependence compute_partial_dependence(Predictor<Y> predict, const SampleView& X,
                                             Index column, const DependenceOptions& options,
                                             const Run& run) {
  constexpr std::string_view caller_name = "partial_dependence";

  const Index n = X.rows();
  check_shape(caller_name, X, n);
  check_column(caller_name, column, X.cols());
  const std::vector<double> values =
      options.values.empty() ? select_dependence_values(caller_name, X, column, options.points)
                             : options.values;
  PartialDependence result{
      column, copy_response(caller_name,
                            Eigen::Map<const Vector>(values.data(), std::ssize(values)), "values")};
  if (X.column_metadata != nullptr)
    name_dependence_values(caller_name, X.column_metadata[column], result);
  const Index size = get_prediction_block_size(X);
  Executor executor(caller_name, run, n);
  DependenceSums total;
  parallel_reduce(
      divide_up(n, size),
      [&](Index task) {
        const std::vector<Index> rows = make_sequence(task * size, std::min(size, n - task * size));
        try {
          DependenceSums part =
              sum_predictions<Y>(predict, OwningSampleView(X, rows), column, result.values);
          executor.advance(std::ssize(rows));
          return part;
        } catch (...) {
          try {
            rethrow_prediction_error<Y>(predict, X, rows);
          } catch (...) {
            rethrow_with_context(join({caller_name, ": "}));
          }
        }
      },
      [&](const DependenceSums& part) {
        for (const auto& [label, sums] : part) {
          total[label].resize(sums.size());
          for (std::size_t v = 0; v < sums.size(); ++v) total[label][v] += sums[v];
        }
      });
  result.means.resize(std::ssize(values), std::ssize(total));
  if (std::same_as<Y, Labels>) result.classes.resize(std::ssize(total));
  const double total_weight = compute_total_weight(X);
  Index k = 0;
  for (const auto& [label, sums] : total) {
    if (result.classes.size() > 0) result.classes[k] = label;
    for (Index v = 0; v < std::ssize(sums); ++v) result.means(v, k) = sums[v] / total_weight;
    ++k;
  }
  return result;
}

STATLEARN_PRECOMPILED(PartialDependence compute_partial_dependence<Vector>(
    Predictor<Vector>, const SampleView&, Index, const DependenceOptions&, const Run&));
STATLEARN_PRECOMPILED(PartialDependence compute_partial_dependence<Labels>(
    Predictor<Labels>, const SampleView&, Index, const DependenceOptions&, const Run&));

}  // namespace statlearn::detail
