#pragma once

#include <algorithm>
#include <vector>

#include <statlearn/numerics/affine.hpp>
#include <statlearn/protocol/row_evaluator.hpp>

// A transformer's model has one routine for a batch and for a single row:
//
//   void transform_block(const SampleView& X, const Block& out) const;
//
// That checks the values of X, writes every entry of `out`, and neither allocates nor calls OpenMP.
// `out` has get_output_count() columns and no padding.

namespace statlearn::detail {

/// The output columns of one input column. Those after the first are consecutive.
struct OutputIndices {
  Index first;
  Index second;
  Index count;

  Index operator[](Index k) const { return k == 0 ? first : second + k - 1; }
};

template <class Scalar>
void copy_column_as(const MatrixView& X, Index j, double* to) {
  const Scalar* from = static_cast<const Scalar*>(X.values) + j * X.column_stride;
  if (X.row_indices != nullptr) {
    for (Index i = 0; i < X.rows(); ++i) to[i] = from[X.row_indices[i] * X.row_stride];
  } else if (X.row_stride != 1) {
    for (Index i = 0; i < X.rows(); ++i) to[i] = from[i * X.row_stride];
  } else {
    std::copy_n(from, X.rows(), to);
  }
}

inline void copy_column(const MatrixView& X, Index j, double* to) {
  if (X.rows() == 1) {
    *to = X(0, j);
  } else if (X.is_float) {
    copy_column_as<float>(X, j, to);
  } else {
    copy_column_as<double>(X, j, to);
  }
}

/// Throws with the cause if the output for X is not finite.
inline void check_output(std::string_view caller_name, const SampleView& X, const Block& out) {
  if (out.stride != out.rows || !all_finite(out.data, out.rows * out.cols))
    check_result(caller_name, X, 0, out);
}

template <class Model>
Matrix transform_in_blocks(std::string_view caller_name, const Model& model, const SampleView& X) {
  check_columns(caller_name, X, model.get_input_count());
  Matrix result =
      allocate_matrix(caller_name, "the new columns", X.rows(), model.get_output_count());
  if (result.size() == 0) return result;
  for_each_block(X, [&](Index first, const SampleView& block) {
    model.transform_block(block, {result.data() + first, block.rows(), result.cols(), X.rows()});
  });
  return result;
}

/// The RowEvaluator of a model that has transform_block.
template <class Model>
class BlockTransformEvaluator {
 public:
  explicit BlockTransformEvaluator(const Model& model)
      : model_(&model), output_(model.get_output_count()) {}

  [[nodiscard]] Index get_input_count() const { return model_->get_input_count(); }
  [[nodiscard]] Index get_output_count() const { return std::ssize(output_); }

  [[nodiscard]] RowSpan transform(RowSpan row) {
    model_->transform_block(view_row(row), {output_.data(), 1, get_output_count(), 1});
    return output_;
  }

 private:
  const Model* model_;
  std::vector<double> output_;
};

}  // namespace statlearn::detail
