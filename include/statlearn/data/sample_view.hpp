#pragma once

#include <vector>

#include <statlearn/data/column_metadata.hpp>
#include <statlearn/data/detail/eigen_storage.hpp>
#include <statlearn/data/matrix_view.hpp>

namespace statlearn {

/// A MatrixView of features, with the metadata of its rows and columns. Selecting rows or columns
/// selects their metadata too.
struct SampleView : MatrixView {
  /// If set, the number of observations that each row counts for in a fit.
  const double* weights = nullptr;

  /// The caller's index of each row, for results and error messages. If it is not set, the indices
  /// count up from first_source_row.
  const Index* source_row_indices = nullptr;
  Index first_source_row = 0;

  /// If set, each column's distance from zero before a transformer centred it, in its present
  /// units. Its values carry rounding errors of that magnitude.
  const double* removed_offsets = nullptr;

  /// If set, an entry for each column. The columns of a Dataset have it, through every step.
  const ColumnMetadata* column_metadata = nullptr;

  /// If set, the group or the time of each row of the caller's data, indexed by source_row. Every
  /// split inside a fit respects them.
  const int* source_groups = nullptr;
  const double* source_times = nullptr;

  SampleView() = default;
  explicit SampleView(const MatrixView& storage) : MatrixView(storage) {}

  [[nodiscard]] double weight(Index i) const { return weights != nullptr ? weights[i] : 1; }

  [[nodiscard]] Index source_row(Index i) const {
    return source_row_indices != nullptr ? source_row_indices[i] : first_source_row + i;
  }

  [[nodiscard]] double removed_offset(Index j) const {
    return removed_offsets != nullptr ? removed_offsets[j] : 0;
  }

  [[nodiscard]] bool is_category(Index j) const {
    return column_metadata != nullptr && column_metadata[j].is_category();
  }

  /// Empty if there is no column_metadata.
  [[nodiscard]] std::span<const ColumnMetadata> get_columns() const {
    return {column_metadata, column_metadata + (column_metadata != nullptr ? cols() : 0)};
  }

  [[nodiscard]] bool has_dependent_rows() const {
    return source_groups != nullptr || source_times != nullptr;
  }

  [[nodiscard]] SampleView middle_rows(Index first, Index count) const {
    SampleView part = *this;
    part.restrict_rows(first, count);
    part.first_source_row += first;
    if (weights != nullptr) part.weights += first;
    if (source_row_indices != nullptr) part.source_row_indices += first;
    return part;
  }

  [[nodiscard]] SampleView middle_columns(Index first, Index count) const {
    SampleView part = *this;
    part.restrict_columns(first, count);
    if (removed_offsets != nullptr) part.removed_offsets += first;
    if (column_metadata != nullptr) part.column_metadata += first;
    return part;
  }

  /// The same rows with other columns, such as the output of a transformer.
  [[nodiscard]] SampleView with_columns(const MatrixView& columns) const {
    SampleView result = *this;
    static_cast<MatrixView&>(result) = columns;
    result.removed_offsets = nullptr;
    result.column_metadata = nullptr;
    return result;
  }
};

/// A SampleView that owns the index arrays, or the evaluated expression, that it refers to.
class OwningSampleView : public SampleView {
 public:
  explicit OwningSampleView(const SampleView& view) : SampleView(view) {}

  explicit OwningSampleView(Matrix&& matrix) : matrix_(std::move(matrix)) {
    values = matrix_.data();
    row_count = column_stride = matrix_.rows();
    column_count = matrix_.cols();
    row_stride = 1;
  }

  /// Selects rows of a view, without copying their values.
  [[gnu::noinline]] OwningSampleView(const SampleView& whole, std::span<const Index> rows)
      : SampleView(whole), rows_(rows.begin(), rows.end()) {
    if (whole.row_indices != nullptr) {
      for (Index& row : rows_) row = whole.row_indices[row];
    }
    row_indices = source_row_indices = rows_.data();
    row_count = std::ssize(rows_);
    const bool is_source_storage = whole.source_row_indices == whole.row_indices &&
                                   (whole.row_indices != nullptr || whole.first_source_row == 0);
    if (!is_source_storage) {
      source_rows_.reserve(rows.size());
      for (const Index row : rows) source_rows_.push_back(whole.source_row(row));
      source_row_indices = source_rows_.data();
    }
    if (whole.weights == nullptr) return;
    weights_.resize(row_count);
    for (Index i = 0; i < row_count; ++i) weights_[i] = whole.weights[rows[i]];
    weights = weights_.data();
  }

  OwningSampleView(OwningSampleView&&) = default;
  OwningSampleView& operator=(OwningSampleView&&) = default;
  OwningSampleView(const OwningSampleView&) = delete;
  OwningSampleView& operator=(const OwningSampleView&) = delete;
  ~OwningSampleView() = default;

 private:
  Matrix matrix_;
  std::vector<Index> rows_;
  std::vector<Index> source_rows_;
  Vector weights_;
};

namespace detail {

inline double compute_total_weight(const SampleView& X) {
  double total = 0;
  for (Index i = 0; i < X.rows(); ++i) total += X.weight(i);
  return total;
}

template <Features T>
Index get_row_count([[maybe_unused]] const T& X) {
  if constexpr (NumberList<T>) {
    return 1;
  } else {
    return X.rows();
  }
}

/// The caller's index of row i of X.
template <Features T>
Index get_source_row([[maybe_unused]] const T& X, Index i) {
  if constexpr (std::derived_from<T, SampleView>) {
    return X.source_row(i);
  } else {
    return i;
  }
}

/// Reads X in place if it has storage of its own, and otherwise evaluates it once.
template <Features T>
OwningSampleView make_view(const T& X) {
  if constexpr (View<T>) {
    return OwningSampleView(SampleView(X));
  } else if constexpr (NumberList<T>) {
    return make_view(as_column(X).transpose());
  } else if constexpr (Stored<T>) {
    return OwningSampleView(SampleView({.values = X.data(),
                                        .is_float = sizeof(typename T::Scalar) == sizeof(float),
                                        .row_count = X.rows(),
                                        .column_count = X.cols(),
                                        .row_stride = X.rowStride(),
                                        .column_stride = X.colStride()}));
  } else {
    check_memory("statlearn", "the value of the expression X", X.rows(), X.cols());
    return OwningSampleView(evaluate_expression<double>(X));
  }
}

}  // namespace detail
}  // namespace statlearn
