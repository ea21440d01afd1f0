#pragma once

#include <statlearn/core/precompiled.hpp>
#include <statlearn/numerics/affine.hpp>
#include <statlearn/svm/detail/kernel_matrix.hpp>
#include <statlearn/svm/detail/svm_parameters.hpp>

namespace statlearn::detail {

/// The saved parameters, and what prediction derives from them.
struct FittedSvm {
  SvmParameters parameters;
  KernelMatrix<> kernel;
  KernelPoints support_points;  ///< Empty for the linear kernel.
};

template <class = void>
FittedSvm make_fitted_svm(SvmParameters parameters, KernelFunction user_kernel) {
  KernelMatrix<> kernel{parameters.rescaling, parameters.kind, parameters.degree, parameters.offset,
                        std::move(user_kernel)};
  const OwningSampleView vectors = make_view(parameters.vectors);
  KernelPoints support_points =
      kernel.is_linear() ? KernelPoints() : kernel.make_points("SvmModel", vectors);
  return {std::move(parameters), std::move(kernel), std::move(support_points)};
}

STATLEARN_PRECOMPILED(FittedSvm make_fitted_svm<>(SvmParameters, KernelFunction));

/// The intermediate results for a block of rows.
struct SvmWorkspace {
  KernelPoints rows;
  PaddedMatrix values;  ///< A column of decision values for each SVM.
  PaddedMatrix tile = {};
  PaddedMatrix sums = {};  ///< Over the support vectors of one class.
};

template <class = void>
SvmWorkspace make_svm_workspace(const FittedSvm& svm, Index row_count) {
  SvmWorkspace workspace{svm.kernel.allocate_points(row_count),
                         PaddedMatrix(row_count, svm.parameters.intercepts.size())};
  if (svm.kernel.is_linear()) return workspace;
  workspace.tile =
      PaddedMatrix(row_count, std::min(KernelMatrix<>::tile_columns, svm.support_points.size()));
  workspace.sums = PaddedMatrix(row_count, svm.parameters.coefficients.cols());
  return workspace;
}

STATLEARN_PRECOMPILED(SvmWorkspace make_svm_workspace<>(const FittedSvm&, Index));

/// Sets workspace.values from workspace.rows.
template <class = void>
void compute_pairwise_values(const FittedSvm& svm, SvmWorkspace& workspace) {
  const KernelPoints& rows = workspace.rows;
  const Block values = workspace.values;
  const Block sums = workspace.sums;
  for (Index m = 0; m < values.cols; ++m)
    std::fill_n(values.col(m), values.rows, svm.parameters.intercepts[m]);
  if (svm.kernel.is_linear()) {
    multiply(values, rows.x, svm.parameters.slopes, {.add = true});
    return;
  }
  const Matrix& coefficients = svm.parameters.coefficients;
  for (Index k = 0; k + 1 < std::ssize(svm.parameters.starts); ++k) {
    workspace.sums.set_zero();
    svm.kernel.for_each_tile(
        rows, 0, workspace.tile, svm.support_points, svm.parameters.starts[k],
        svm.parameters.starts[k + 1], [&](Index first, const Block& tile) {
          if (sums.cols == 1)
            return dispatch(AddColumnsKernel{tile, &coefficients(first, 0), sums.data});
          multiply(sums, tile, {coefficients.data() + first, 1, coefficients.rows()},
                   {.add = true});
        });
    for (Index other = 0; other < sums.cols; ++other) {
      double* output =
          values.col(other < k ? get_pair_index(other, k) : get_pair_index(k, other + 1));
      for (Index i = 0; i < sums.rows; ++i) output[i] += sums(i, other);
    }
  }
}

/// Each class's minimum decision value against any other.
template <class = void>
void compute_class_minima(const Block& pairs, const Block& minima) {
  for (Index b = 0; b < minima.cols; ++b) {
    std::fill_n(minima.col(b), minima.rows, minima.cols > 1 ? infinity : 1);
    for (Index a = 0; a < b; ++a) {
      const double* values = pairs.col(get_pair_index(a, b));
      for (Index i = 0; i < minima.rows; ++i) {
        minima(i, a) = std::min(minima(i, a), -values[i]);
        minima(i, b) = std::min(minima(i, b), values[i]);
      }
    }
  }
}

/// Fills `result` from row `first` on, for as many rows of X as the workspace has: with a column
/// for each class if `by_class`, and otherwise for each SVM.
template <class = void>
void evaluate_svm_block(std::string_view caller_name, const FittedSvm& svm, const SampleView& X,
                        Index first, bool by_class, SvmWorkspace& workspace, double* result) {
  const Index count = workspace.rows.size();
  svm.kernel.load_points(caller_name, X.middle_rows(first, count), X, workspace.rows);
  compute_pairwise_values(svm, workspace);
  check_result(caller_name, X, first, workspace.values);
  if (by_class) {
    compute_class_minima(workspace.values,
                         {result + first, count, svm.parameters.classes.size(), X.rows()});
  } else {
    copy_out(workspace.values, result, X.rows(), first);
  }
}

STATLEARN_PRECOMPILED(void evaluate_svm_block<>(std::string_view, const FittedSvm&,
                                                const SampleView&, Index, bool, SvmWorkspace&,
                                                double*));

/// A column for each class if `by_class`, and otherwise for each SVM. Result is Vector or Matrix.
template <class Result>
Result evaluate_svm(std::string_view caller_name, const FittedSvm& svm, const SampleView& X,
                    bool by_class) {
  check_columns(caller_name, X, svm.parameters.rescaling.columns());
  const Index columns = by_class ? svm.parameters.classes.size() : svm.parameters.intercepts.size();
  check_memory(caller_name, "the result", X.rows(), columns);
  Result result(X.rows(), columns);
  for_each_range(X.rows(), KernelMatrix<>::tile_rows, [&](Index first, Index count) {
    SvmWorkspace workspace = make_svm_workspace(svm, count);
    evaluate_svm_block(caller_name, svm, X, first, by_class, workspace, result.data());
  });
  return result;
}

STATLEARN_PRECOMPILED(Vector evaluate_svm<Vector>(std::string_view, const FittedSvm&,
                                                  const SampleView&, bool));
STATLEARN_PRECOMPILED(Matrix evaluate_svm<Matrix>(std::string_view, const FittedSvm&,
                                                  const SampleView&, bool));

/// The class that one row's decision values, `stride` apart, select.
inline int select_svm_class(const Labels& classes, const double* values, Index stride) {
  if (classes.size() == 2) return classes[values[0] > 0 ? 1 : 0];
  Index best = 0;
  for (Index k = 1; k < classes.size(); ++k)
    best = values[k * stride] > values[best * stride] ? k : best;
  return classes[best];
}

template <class = void>
Labels predict_svm_labels(const FittedSvm& svm, const SampleView& X) {
  const Labels& classes = svm.parameters.classes;
  const auto values =
      evaluate_svm<Matrix>("SvmClassifierModel::decision_values", svm, X, classes.size() != 2);
  Labels result(values.rows());
  for (Index i = 0; i < values.rows(); ++i)
    result[i] = select_svm_class(classes, values.data() + i, values.rows());
  return result;
}

STATLEARN_PRECOMPILED(Labels predict_svm_labels<>(const FittedSvm&, const SampleView&));

}  // namespace statlearn::detail
