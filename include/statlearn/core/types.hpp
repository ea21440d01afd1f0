#pragma once

// The checks for NaN and the compensated sums both need IEEE arithmetic as written.
#if defined(__FAST_MATH__) || defined(__ASSOCIATIVE_MATH__) || defined(_M_FP_FAST) || \
    (defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__)
#error "statlearn cannot be right under -ffast-math: add -fno-fast-math for this file"
#endif

// The kernels read a Matrix by columns.
#ifdef EIGEN_DEFAULT_TO_ROW_MAJOR
#error \
    "statlearn does not support EIGEN_DEFAULT_TO_ROW_MAJOR: remove it, and name Eigen::RowMajor in your own matrix types"
#endif

#include <limits>
#include <span>
#include <type_traits>
#include <vector>

#include <Eigen/Core>

#include <statlearn/core/alignment_check.hpp>
#include <statlearn/core/precompiled.hpp>

namespace statlearn {

using Matrix = Eigen::MatrixXd;  ///< A row per observation.
using Vector = Eigen::VectorXd;
using Labels = Eigen::VectorXi;  ///< Any integers, not only 0..K-1.
using Index = Eigen::Index;

enum class Average : char { mean, median };
constexpr const char* list_enumerators(Average /*tag*/) { return "mean median"; }

/// The rows to fit on and the rows to score.
struct Split {
  std::vector<Index> train = {};
  std::vector<Index> test = {};
};

/// A confidence interval.
struct Interval {
  double lower = 0;
  double upper = 0;

  [[nodiscard]] bool contains(double value) const { return lower <= value && value <= upper; }
};

namespace detail {

using Rows = std::span<const Index>;

inline constexpr double epsilon = std::numeric_limits<double>::epsilon();
inline constexpr double infinity = std::numeric_limits<double>::infinity();

/// Distances, votes and risks this close, relatively, are tied.
inline constexpr double tie_tolerance = 1e-12;

constexpr Index divide_up(Index a, Index b) { return (a + b - 1) / b; }
constexpr Index round_up(Index a, Index multiple) { return divide_up(a, multiple) * multiple; }
constexpr double square(double x) { return x * x; }

/// The given entries of an Eigen vector.
template <class Values>
Values select_entries(const Values& values, Rows rows) {
  Values result(std::ssize(rows));
  for (Index i = 0; i < std::ssize(rows); ++i) result[i] = values[rows[i]];
  return result;
}

}  // namespace detail
}  // namespace statlearn
