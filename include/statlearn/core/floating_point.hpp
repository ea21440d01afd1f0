#pragma once

#include <cmath>

// The library never calls the standard library's or Eigen's tests for NaN and infinity. Those are
// inline functions, of which the linker keeps one copy for the whole program. If that comes from a
// file that was built with -ffast-math, it takes every value for finite. No such file can hold a
// copy of the functions below, since types.hpp refuses to compile there.

#include <statlearn/core/types.hpp>

namespace statlearn::detail {

// NOLINTNEXTLINE(misc-redundant-expression): only NaN differs from itself.
constexpr bool is_nan(double value) { return value != value; }

inline bool is_infinite(double value) { return std::abs(value) == infinity; }
inline bool is_finite(double value) { return std::abs(value) < infinity; }

/// 0 times a value is 0 if that is finite, and otherwise NaN.
[[gnu::noinline]] inline bool all_finite(const double* values, Index count) {
  constexpr Index lanes = 8;
  double sums[lanes] = {};
  Index i = 0;
  for (; i + lanes <= count; i += lanes) {
#pragma GCC unroll 8
    for (Index lane = 0; lane < lanes; ++lane) sums[lane] += 0 * values[i + lane];
  }
  double total = 0;
  for (; i < count; ++i) total += 0 * values[i];
  for (const double sum : sums) total += sum;
  return total == 0;
}

template <class Derived>
bool all_finite(const Eigen::DenseBase<Derived>& values) {
  const auto& plain = values.eval();
  return all_finite(plain.data(), plain.size());
}

}  // namespace statlearn::detail
