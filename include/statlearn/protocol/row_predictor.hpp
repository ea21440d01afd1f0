#pragma once

#include <algorithm>
#include <concepts>
#include <iterator>
#include <span>
#include <string_view>
#include <vector>

#include <statlearn/protocol/row_evaluator.hpp>

namespace statlearn {

/// One observation: a span, std::vector, array or Eigen vector of numbers.
template <class T>
concept FeatureRow = requires(const T& row) {
  std::size(row);
  { row[0] } -> std::convertible_to<double>;
};

/// Predicts one row at a time. For the library's models it neither allocates nor calls OpenMP after
/// construction. It owns a workspace, so each thread needs its own. It refers to the model, which
/// must outlive it and stay at its address.
template <class Model>
class RowPredictor {
 public:
  explicit RowPredictor(const Model& model)
      : evaluator_(model), converted_row_(std::max<Index>(evaluator_.get_input_count(), 0)) {}

  /// It would refer to a destroyed model.
  explicit RowPredictor(const Model&&) = delete;

  /// A copy would lose the reserved capacity of the workspace.
  RowPredictor(const RowPredictor&) = delete;
  RowPredictor& operator=(const RowPredictor&) = delete;
  RowPredictor(RowPredictor&&) = default;
  RowPredictor& operator=(RowPredictor&&) = default;
  ~RowPredictor() = default;

  /// A double, or an int for a class label.
  [[nodiscard]] auto predict(const FeatureRow auto& row)
    requires requires(RowEvaluator<Model>& evaluator) { evaluator.predict(RowSpan()); }
  {
    return evaluator_.predict(read_row("RowPredictor::predict", row));
  }

  /// For a model of several responses: writes a value for each.
  void predict(const FeatureRow auto& row, std::span<double> output)
    requires requires(RowEvaluator<Model>& evaluator) { evaluator.predict_responses(RowSpan()); }
  {
    constexpr std::string_view caller_name = "RowPredictor::predict";
    write_output(caller_name, evaluator_.predict_responses(read_row(caller_name, row)), output);
  }

  /// Writes a row of the model's probabilities(X).
  void compute_probabilities(const FeatureRow auto& row, std::span<double> output)
    requires requires(RowEvaluator<Model>& evaluator) {
      evaluator.compute_probabilities(RowSpan());
    }
  {
    constexpr std::string_view caller_name = "RowPredictor::compute_probabilities";
    write_output(caller_name, evaluator_.compute_probabilities(read_row(caller_name, row)), output);
  }

  /// Writes a row of the model's decision_values(X).
  void compute_decision_values(const FeatureRow auto& row, std::span<double> output)
    requires requires(RowEvaluator<Model>& evaluator) {
      evaluator.compute_decision_values(RowSpan());
    }
  {
    constexpr std::string_view caller_name = "RowPredictor::compute_decision_values";
    write_output(caller_name, evaluator_.compute_decision_values(read_row(caller_name, row)),
                 output);
  }

  /// Writes a row of the model's transform(X).
  void transform(const FeatureRow auto& row, std::span<double> output)
    requires requires(RowEvaluator<Model>& evaluator) { evaluator.transform(RowSpan()); }
  {
    constexpr std::string_view caller_name = "RowPredictor::transform";
    write_output(caller_name, evaluator_.transform(read_row(caller_name, row)), output);
  }

 private:
  /// Contiguous doubles are read in place.
  template <class Row>
  RowSpan read_row(std::string_view caller_name, const Row& row) {
    const auto length = static_cast<Index>(std::size(row));
    detail::check_row_length(caller_name, length, evaluator_.get_input_count());
    if constexpr (!detail::Dense<Row> && std::convertible_to<const Row&, RowSpan>) {
      return row;
    } else {
      converted_row_.resize(length);
      for (Index j = 0; j < length; ++j) converted_row_[j] = static_cast<double>(row[j]);
      return converted_row_;
    }
  }

  static void write_output(std::string_view caller_name, RowSpan values, std::span<double> output) {
    if (output.size() != values.size()) {
      detail::fail<InvalidInput>(
          {caller_name, ": output must have length ", values.size(), ", got ", output.size()});
    }
    std::copy(values.begin(), values.end(), output.begin());
  }

  RowEvaluator<Model> evaluator_;
  std::vector<double> converted_row_;
};

}  // namespace statlearn
