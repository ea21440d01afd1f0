#pragma once

#include <cmath>

#include <statlearn/core/concepts.hpp>
#include <statlearn/core/errors.hpp>
#include <statlearn/core/floating_point.hpp>
#include <statlearn/core/option_checks.hpp>
#include <statlearn/data/dataset_view.hpp>

namespace statlearn::detail {

/// Names the first value that is NaN or infinite. Hot paths call this only after a result that is
/// not finite has shown that there may be one, so valid data is not read twice.
[[gnu::noinline]] inline void check_finite(std::string_view caller_name, std::string_view name,
                                           const SampleView& X) {
  for (Index i = 0; i < X.rows(); ++i) {
    for (Index j = 0; j < X.cols(); ++j) {
      const double value = X(i, j);
      if (is_finite(value)) continue;
      fail<InvalidInput>({caller_name, ": ", name, " must be finite, got ",
                          is_nan(value) ? "NaN" : "infinity", " at row ", X.source_row(i),
                          ", column ", j});
    }
  }
}

/// X(i, j), which may be NaN but not infinite.
inline double get_value_or_nan(std::string_view caller_name, const SampleView& X, Index i,
                               Index j) {
  const double value = X(i, j);
  if (is_infinite(value))
    fail<InvalidInput>({caller_name, ": X has infinity at row ", X.source_row(i), ", column ", j});
  return value;
}

[[gnu::noinline]] inline void check_not_infinite(std::string_view caller_name,
                                                 const SampleView& X) {
  for (Index i = 0; i < X.rows(); ++i) {
    for (Index j = 0; j < X.cols(); ++j) get_value_or_nan(caller_name, X, i, j);
  }
}

/// Row and fold numbers are stored in 32 bits.
inline constexpr Index max_rows = std::numeric_limits<int>::max();

inline void check_shape(std::string_view caller_name, const SampleView& X, Index responses) {
  if (X.rows() != responses) {
    fail<InvalidInput>({caller_name, ": X has ", X.rows(), " rows but y has ", responses});
  }
  if (X.rows() == 0) fail<InvalidInput>({caller_name, ": X has no rows"});
  if (X.rows() > max_rows) {
    fail<InvalidInput>({caller_name, ": X may have at most ", max_rows, " rows, got ", X.rows()});
  }
}

template <class Y>
void check_dataset_shape(std::string_view caller_name, const DatasetView<Y>& dataset) {
  if constexpr (std::same_as<Y, NoResponse>) {
    check_shape(caller_name, dataset.features, dataset.features.rows());
  } else {
    check_shape(caller_name, dataset.features, dataset.response.rows());
  }
}

inline void check_paired(std::string_view caller_name, Index truths, Index predictions) {
  if (truths != predictions) {
    fail<InvalidInput>(
        {caller_name, ": y has ", truths, " rows but there are ", predictions, " predictions"});
  }
  if (truths == 0) fail<InvalidInput>({caller_name, ": y has no rows"});
}

inline void check_has_columns(std::string_view caller_name, const SampleView& X) {
  if (X.cols() == 0) fail<InvalidInput>({caller_name, ": X has no columns"});
}

inline void check_column(std::string_view caller_name, Index column, Index columns) {
  if (column >= 0 && column < columns) return;
  fail<InvalidInput>({caller_name, ": columns must be from 0 to ", columns - 1, ", got ", column});
}

inline void check_columns(std::string_view caller_name, const SampleView& X, Index fitted) {
  if (X.cols() == fitted) return;
  const bool sideways = X.cols() == 1 && X.rows() == fitted;
  fail<InvalidInput>({caller_name, ": X has ", X.cols(), " columns but the model was fitted on ",
                      fitted, sideways ? "; pass one observation as a row, x.transpose()" : ""});
}

template <class T>
consteval bool require_real() {
  static_assert(RealResponse<T>,
                "an integer response means classification, and this is a regressor: "
                "pass y.cast<double>(), or a std::vector<double>");
  return RealResponse<T>;
}

template <class T>
consteval bool require_labels() {
  static_assert(LabelResponse<T>,
                "a floating response means regression, and this is a classifier: "
                "pass y.cast<int>(), or a std::vector<int>");
  return LabelResponse<T>;
}

/// A copy of a response with one value per row, as a Vector or as Labels. It may hold NaN.
template <Response T>
ResponseOf<T> convert_response(std::string_view caller_name, const T& y,
                               std::string_view name = "y") {
  const auto& column = as_column(y);
  if (column.cols() != 1 && ColumnOf<T>::RowsAtCompileTime != 1) {
    fail<InvalidInput>({caller_name, ": ", name, " must have one column, got ", column.cols()});
  }
  const auto& values = to_plain(column);
  ResponseOf<T> result(values.size());
  prefer_huge_pages(result.data(), result.size());
  for (Index i = 0; i < values.size(); ++i) {
    const auto value = values.data()[i];
    result[i] = static_cast<typename ResponseOf<T>::Scalar>(value);
    if constexpr (LabelResponse<T> && sizeof(value) >= sizeof(int)) {
      if (!std::in_range<int>(value)) {
        fail<InvalidInput>({caller_name, ": the label at row ", i, " does not fit in an int"});
      }
    }
  }
  return result;
}

/// The same, checked to be finite.
template <Response T>
ResponseOf<T> copy_response(std::string_view caller_name, const T& y, std::string_view name = "y") {
  ResponseOf<T> result = convert_response(caller_name, y, name);
  if constexpr (RealResponse<T>) {
    if (!all_finite(result.data(), result.size()))
      check_finite(caller_name, name, make_view(result));
  }
  return result;
}

/// The same as a Vector, even of integers: for weights and scores.
template <Response T>
Vector copy_as_real(std::string_view caller_name, const T& values, std::string_view name) {
  return copy_response(caller_name, as_column(values).template cast<double>(), name);
}

/// Checks a real response, except in the rows that `weights`, if set, gives weight 0.
template <class Y>
void check_finite_response([[maybe_unused]] std::string_view caller_name,
                           [[maybe_unused]] const DatasetView<Y>& dataset,
                           [[maybe_unused]] const double* weights = nullptr) {
  if constexpr (RealResponse<Y>) {
    if (all_finite(dataset.response.data(), dataset.response.size())) return;
    const SampleView y = dataset.features.with_columns(make_view(dataset.response));
    for (Index i = 0; i < y.rows(); ++i) {
      if (weights == nullptr || weights[i] > 0) check_finite(caller_name, "y", y.middle_rows(i, 1));
    }
  }
}

/// The response of a regressor or of a classifier, checked against X.
template <class Y, Response T>
Y copy_training_response(std::string_view caller_name, const SampleView& X, const T& y) {
  Y result;
  if constexpr (std::same_as<Y, Labels>) {
    if constexpr (require_labels<T>()) result = copy_response(caller_name, y);
  } else {
    if constexpr (require_real<T>()) result = copy_response(caller_name, y);
  }
  check_shape(caller_name, X, result.size());
  check_has_columns(caller_name, X);
  return result;
}

/// For methods that square y, or differences of it, without scaling.
template <class Values>
void check_response_range(std::string_view caller_name, const Values& y) {
  const double range = y.maxCoeff() - y.minCoeff();
  if (y.cwiseAbs().maxCoeff() > 1e100 || (range > 0 && range < 1e-100)) {
    fail<InvalidInput>({caller_name, ": the squares of y are out of range; change its units"});
  }
}

/// The entries for some rows of an option that holds a value per row.
template <class Values>
Values select_checked_entries(std::string_view caller_name, std::string_view name,
                              const Values& values, Rows rows) {
  for (const Index row : rows) {
    if (row >= 0 && row < values.size()) continue;
    fail<InvalidInput>(
        {caller_name, ": ", name, " has ", values.size(), " entries, so none for row ", row});
  }
  return select_entries(values, rows);
}

inline void check_entry_count(std::string_view caller_name, std::string_view name, Index entries,
                              Index rows) {
  if (entries == rows) return;
  fail<InvalidInput>({caller_name, ": ", name, " has ", entries, " entries for ", rows, " rows"});
}

inline void check_split(std::string_view caller_name, std::string_view name, const Split& split,
                        Index row_count) {
  for (const std::vector<Index>* rows : {&split.train, &split.test}) {
    if (rows->empty())
      fail<InvalidInput>({caller_name, ": ", name, " has no training or no test rows"});
    for (const Index row : *rows) {
      if (row >= 0 && row < row_count) continue;
      fail<InvalidInput>(
          {caller_name, ": ", name, " names row ", row, ", but there are ", row_count});
    }
  }
}

/// Runs a loss's own check_options(caller_name), if it has one.
template <class Options>
void check_options(std::string_view caller_name, const Options& options) {
  if constexpr (requires { options.check_options(caller_name); })
    options.check_options(caller_name);
}

}  // namespace statlearn::detail
