#pragma once

#include <algorithm>
#include <string_view>
#include <vector>

#include <statlearn/numerics/affine.hpp>
#include <statlearn/protocol/row_evaluator.hpp>

namespace statlearn::detail {

/// A one-row block for the kernels, whose entries are a cache line apart, and a contiguous copy.
class RowBlock : public PaddedMatrix {
 public:
  explicit RowBlock(Index column_count) : PaddedMatrix(1, column_count), values_(column_count) {}

  /// Throws as check_result does if an entry that was computed from `input` is not finite.
  RowSpan gather_checked(std::string_view caller_name, RowSpan input) {
    const RowSpan values = gather();
    if (!all_finite(values.data(), cols)) check_result(caller_name, view_row(input), 0, *this);
    return values;
  }

  RowSpan gather() {
    for (Index k = 0; k < cols; ++k) values_[k] = *col(k);
    return values_;
  }

 private:
  std::vector<double> values_;
};

/// A map with one output on one row. ProductKernel would fill one lane of a tile, and its setup
/// would cost more than the arithmetic. This adds the terms in the same order.
struct SingleOutputKernel {
  const Affine* map;
  const double* row;
  double* result;

  template <class Isa>
  STATLEARN_KERNEL void run() const {
    const Index p = map->origin.size();
    const double* origin = map->origin.data();
    const double* slopes = map->slopes.data();
    double total = *map->level.data();
    for (Index first = 0; first < p; first += ProductKernel::max_depth) {
      const Index end = std::min(p, first + ProductKernel::max_depth);
      double sum = 0;
      for (Index j = first; j < end; ++j) sum += (row[j] - origin[j]) * slopes[j];
      total += sum;
    }
    *result = total;
  }
};

/// The RowEvaluator of a map with one output.
template <class = void>
class SingleOutputEvaluator {
 public:
  SingleOutputEvaluator(std::string_view caller_name, const Affine& map)
      : caller_name_(caller_name), map_(&map) {}

  [[nodiscard]] Index get_input_count() const { return map_->origin.size(); }

  [[nodiscard]] double predict(RowSpan row) const {
    double result = 0;
    dispatch(SingleOutputKernel{map_, row.data(), &result});
    if (!is_finite(result)) check_result(caller_name_, view_row(row), 0, {&result, 1, 1, 1});
    return result;
  }

 private:
  std::string_view caller_name_;
  const Affine* map_;
};

/// Evaluates any map on one row.
template <class = void>
class AffineEvaluator {
 public:
  explicit AffineEvaluator(const Affine& map)
      : map_(&map), centred_(1, map.origin.size()), result_(map.level.size()) {}

  [[nodiscard]] Index get_input_count() const { return centred_.cols; }
  [[nodiscard]] Index get_output_count() const { return result_.cols; }

  /// The result is not checked.
  const Block& apply(RowSpan row) {
    pack(view_row(row), map_->origin.data(), centred_);
    apply_to_centred(*map_, centred_, result_);
    return result_;
  }

  RowSpan evaluate(std::string_view caller_name, RowSpan row) {
    apply(row);
    return result_.gather_checked(caller_name, row);
  }

 private:
  const Affine* map_;
  PaddedMatrix centred_;
  RowBlock result_;
};

STATLEARN_PRECOMPILED(class SingleOutputEvaluator<>);
STATLEARN_PRECOMPILED(class AffineEvaluator<>);

}  // namespace statlearn::detail
