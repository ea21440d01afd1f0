#pragma once

#include <statlearn/core/field_constraints.hpp>
#include <statlearn/core/parallel.hpp>
#include <statlearn/core/precompiled.hpp>
#include <statlearn/data/checks.hpp>
#include <statlearn/kernels/double_double.hpp>
#include <statlearn/kernels/pack.hpp>
#include <statlearn/kernels/product.hpp>
#include <statlearn/numerics/mean.hpp>

namespace statlearn::detail {

/// x -> level + (x - origin) slopes. With the origin among the data, no large intercept cancels.
struct Affine {
  Vector origin = {};
  Matrix slopes = {};
  Vector level = {};

  static auto fields(auto visit) {
    return visit("origin", require_finite(&Affine::origin), "slopes",
                 require_finite(&Affine::slopes), "level", require_not_nan(&Affine::level));
  }
  [[nodiscard]] bool is_consistent() const {
    return slopes.rows() == origin.size() && slopes.cols() == level.size();
  }
};

/// The map's value at x = 0.
inline double compute_intercept(const Affine& map, Index k) {
  DoubleDouble<> sum{map.level[k]};
  for (Index j = 0; j < map.origin.size(); ++j)
    sum.add_product({-map.origin[j]}, {map.slopes(j, k)});
  return sum.high + sum.low;
}

/// What was subtracted from the rows, and from the response, before a fit. A model's
/// translated(shift) is the model of the original rows. An empty x is all zeros.
struct Shift {
  Vector x = {};
  double y = 0;

  /// Adds x[j] to a value, and returns the rounding error.
  double add(Index j, double& value) const {
    DoubleDouble<> sum{value};
    sum.add(x.size() > 0 ? x[j] : 0);
    value = sum.high;
    return sum.low;
  }

  void apply(Affine& map) const {
    for (Index j = 0; j < map.origin.size(); ++j) {
      const double rounding_error = add(j, map.origin[j]);
      for (Index k = 0; k < map.level.size(); ++k)
        map.level[k] -= rounding_error * map.slopes(j, k);
    }
    for (double& level : map.level) level += y;
  }

  void apply(Mean& mean) const {
    for (Index j = 0; j < mean.origin.size(); ++j) mean.offset[j] += add(j, mean.origin[j]);
  }
};

/// The map on a block of rows from which its origin has been subtracted.
template <class = void>
void apply_to_centred(const Affine& map, const Block& centred, const Block& result) {
  for (Index k = 0; k < result.cols; ++k) std::fill_n(result.col(k), result.rows, map.level[k]);
  multiply(result, centred, map.slopes, {.add = true});
}

template <class = void>
[[gnu::noinline]] PaddedMatrix apply_to_centred(const Affine& map, const Block& centred) {
  PaddedMatrix result(centred.rows, map.slopes.cols());
  apply_to_centred(map, centred, result);
  return result;
}

template <class = void>
PaddedMatrix apply(const Affine& map, const SampleView& X) {
  return apply_to_centred(map, packed(X, map.origin.data()));
}

/// Throws with the cause if a result for rows first.. of X is not finite. NaN and infinity in X
/// reach the result, so valid data is not read twice.
[[gnu::noinline]] inline void check_result(std::string_view caller_name, const SampleView& X,
                                           Index first, const Block& result) {
  for (Index k = 0; k < result.cols; ++k) {
    if (all_finite(result.col(k), result.rows)) continue;
    check_finite(caller_name, "X", X);
    Index i = 0;
    while (is_finite(result(i, k))) ++i;
    fail<FitError>({caller_name, ": row ", X.source_row(first + i),
                    " is so far from the training data that the result overflows"});
  }
}

/// Runs work(first, block) on cache-sized blocks of the rows of X, in parallel.
[[gnu::noinline]] inline void for_each_block(const SampleView& X,
                                             FunctionRef<void(Index, const SampleView&)> work) {
  const Index size = get_block_rows(X.cols());
  const Index blocks_per_task =
      std::max(X.rows() / size / 64, divide_up(16384, size * std::max<Index>(X.cols(), 1)));
  for_each_range(X.rows(), blocks_per_task * size, [&](Index begin, Index count) {
    for (Index first = begin; first < begin + count; first += size) {
      work(first, X.middle_rows(first, std::min(size, begin + count - first)));
    }
  });
}

/// Fills a Vector or Matrix with compute(block) for all blocks of X, and checks it.
template <class Result>
void map_rows(std::string_view caller_name, const SampleView& X, Result& out,
              FunctionRef<PaddedMatrix(const SampleView&)> compute) {
  prefer_huge_pages(out.data(), out.size());
  for_each_block(X, [&](Index first, const SampleView& block) {
    const PaddedMatrix result = compute(block);
    check_result(caller_name, X, first, result);
    copy_out(result, out.data(), X.rows(), first);
  });
}

/// The map on all of X, as a Vector or a Matrix.
template <class Result>
Result evaluate(std::string_view caller_name, const Affine& map, const SampleView& X) {
  check_columns(caller_name, X, map.origin.size());
  check_memory(caller_name, "the result", X.rows(), map.slopes.cols());
  Result result(X.rows(), map.slopes.cols());
  map_rows(caller_name, X, result, [&](const SampleView& block) { return apply(map, block); });
  return result;
}

STATLEARN_PRECOMPILED(void apply_to_centred<>(const Affine&, const Block&, const Block&));
STATLEARN_PRECOMPILED(PaddedMatrix apply_to_centred<>(const Affine&, const Block&));
STATLEARN_PRECOMPILED(PaddedMatrix apply<>(const Affine&, const SampleView&));
STATLEARN_PRECOMPILED(void map_rows(std::string_view, const SampleView&, Vector&,
                                    FunctionRef<PaddedMatrix(const SampleView&)>));
STATLEARN_PRECOMPILED(void map_rows(std::string_view, const SampleView&, Matrix&,
                                    FunctionRef<PaddedMatrix(const SampleView&)>));
STATLEARN_PRECOMPILED(Vector evaluate<Vector>(std::string_view, const Affine&, const SampleView&));
STATLEARN_PRECOMPILED(Matrix evaluate<Matrix>(std::string_view, const Affine&, const SampleView&));

}  // namespace statlearn::detail
