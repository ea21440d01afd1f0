#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include <statlearn/compose/detail/steps.hpp>
#include <statlearn/core/field_constraints.hpp>
#include <statlearn/transform/detail/block_transform.hpp>
#include <statlearn/transform/detail/column_lookup.hpp>

// Takes some columns to a step, and merges its output with the others.

namespace statlearn::detail {

/// With their metadata.
template <class = void>
StepOutput copy_columns(const SampleView& X, Rows columns) {
  const Index count = std::ssize(columns);
  StepOutput copy{allocate_matrix("ColumnTransformer", "the chosen columns", X.rows(), count),
                  Vector(count)};
  for (Index c = 0; c < count; ++c) {
    if (X.rows() > 0) copy_column(X, columns[c], &copy.values(0, c));
    copy.removed_offsets[c] = X.removed_offset(columns[c]);
    if (X.column_metadata != nullptr) copy.columns.push_back(X.column_metadata[columns[c]]);
  }
  return copy;
}

/// Returns work(), whose errors count columns among the chosen ones.
template <class Work>
auto with_column_context(std::string_view caller_name, const Work& work) {
  try {
    return work();
  } catch (...) {
    rethrow_with_context(join({caller_name, ", counting within the chosen columns: "}));
  }
}

class ColumnRouting {
 public:
  static constexpr std::string_view caller_name = "ColumnTransformerModel::transform";

  /// `step_inputs` has, for each input column, its index in the step's input, or -1.
  ColumnRouting(std::vector<Index> step_inputs, Index step_output_count)
      : step_inputs_(std::move(step_inputs)), step_output_count_(step_output_count) {
    for (Index j = 0; j < get_input_count(); ++j) {
      if (step_inputs_[j] >= 0) columns_.push_back(j);
    }
    std::sort(columns_.begin(), columns_.end(),
              [&](Index a, Index b) { return step_inputs_[a] < step_inputs_[b]; });
  }

  static ColumnRouting from_columns(Index input_count, Rows columns, Index step_output_count) {
    std::vector<Index> step_inputs(input_count, -1);
    for (Index c = 0; c < std::ssize(columns); ++c) step_inputs[columns[c]] = c;
    return {std::move(step_inputs), step_output_count};
  }

  /// Those that the step gets, in its order.
  [[nodiscard]] Rows get_columns() const { return columns_; }

  [[nodiscard]] Index get_input_count() const { return std::ssize(step_inputs_); }
  [[nodiscard]] Index get_output_count() const {
    return get_input_count() - std::ssize(columns_) + step_output_count_;
  }

  /// `made` is the step's output on X.
  void merge(const MatrixView& X, const MatrixView& made, const Block& out) const {
    if (made.cols() != step_output_count_) {
      fail<FitError>({caller_name, ": the step gave ", step_output_count_,
                      " columns in training, and now ", made.cols()});
    }
    for_each_output([&](Index k, bool is_made, Index source) {
      copy_column(is_made ? made : X, source, out.col(k));
    });
  }

  [[nodiscard]] Matrix merge(const MatrixView& X, const Matrix& made) const {
    Matrix result = allocate_matrix(caller_name, "the new columns", X.rows(), get_output_count());
    if (X.rows() > 0) merge(X, make_view(made), {result.data(), X.rows(), result.cols(), X.rows()});
    return result;
  }

  /// If the step does not describe its outputs, they are numeric. They get the names of its inputs
  /// if there are as many, and otherwise the first input's name and a number.
  [[nodiscard]] Columns merge_metadata(std::span<const ColumnMetadata> input, Columns made) const {
    if (std::ssize(made) != step_output_count_) {
      made =
          make_numbered_columns(get_column_name(input, columns_[0]) + ".", step_output_count_, 1);
      for (std::size_t c = 0; made.size() == columns_.size() && c < made.size(); ++c)
        made[c].name = input[columns_[c]].name;
    }
    Columns columns(get_output_count());
    for_each_output([&](Index k, bool is_made, Index source) {
      columns[k] = is_made ? made[source] : input[source];
    });
    return columns;
  }

  /// `made` is empty if the step has no removed offsets.
  [[nodiscard]] Vector merge_offsets(const SampleView& X, const Vector& made) const {
    Vector offsets(get_output_count());
    for_each_output([&](Index k, bool is_made, Index source) {
      offsets[k] = is_made ? 0 : X.removed_offset(source);
      if (is_made && source < made.size()) offsets[k] = made[source];
    });
    return offsets;
  }

  static auto fields(auto visit) {
    return visit("step_inputs", &ColumnRouting::step_inputs_, "step_output_count",
                 require_at_most(&ColumnRouting::step_output_count_, max_rows));
  }
  [[nodiscard]] bool is_consistent() const {
    for (Index c = 0; c < std::ssize(columns_); ++c) {
      if (step_inputs_[columns_[c]] != c) return false;
    }
    return !columns_.empty();
  }

 private:
  /// Calls visit(k, is_made, source): output k is that column of the step's output, or else of X.
  template <class Visit>
  void for_each_output(const Visit& visit) const {
    Index k = 0;
    for (Index j = 0; j < get_input_count(); ++j) {
      const Index c = step_inputs_[j];
      if (c < step_output_count_) visit(k++, c >= 0, c >= 0 ? c : j);
    }
    for (Index c = std::ssize(columns_); c < step_output_count_; ++c) visit(k++, true, c);
  }

  std::vector<Index> step_inputs_;
  Index step_output_count_;
  std::vector<Index> columns_;
};

STATLEARN_PRECOMPILED(StepOutput copy_columns<>(const SampleView&, Rows));

}  // namespace statlearn::detail
