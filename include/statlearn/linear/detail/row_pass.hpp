#pragma once

#include <algorithm>
#include <array>

#include <statlearn/kernels/padded_matrix.hpp>

// The arguments and results of DesignMatrix::pass.

namespace statlearn::detail {

/// The sums and maxima that a pass accumulates, besides its products.
struct Totals {
  std::array<double, 4> sums = {};
  std::array<double, 2> largest = {};

  void merge(const Totals& other) {
    for (std::size_t k = 0; k < sums.size(); ++k) sums[k] += other.sums[k];
    for (std::size_t k = 0; k < largest.size(); ++k)
      largest[k] = std::max(largest[k], other.largest[k]);
  }
};

/// Rows first.. in a pass. Each block has a row for each of them.
struct LikelihoodBlock {
  Index first;
  Block z;           ///< Except this one, which has a column for each.
  Block eta;         ///< z' theta, a column for each output.
  Block scores;      ///< To fill, likewise.
  Block curvatures;  ///< To fill, a column for each pair of outputs k <= l, at pair_column(k, l).
};

constexpr Index pair_column(Index k, Index l) { return l * (l + 1) / 2 + k; }

struct PassPlan {
  bool gradient = true;
  bool hessian = false;
  Index stride = 1;  ///< Takes only one block of rows in this many.
};

struct PassResult {
  Totals totals = {};
  PaddedMatrix gradient = {};  ///< The sum of z scores', a column for each output.
  Matrix hessian = {};         ///< The sum of curvature z z', a square for each pair of outputs.
};

}  // namespace statlearn::detail
