#pragma once

#include <statlearn/core/function_ref.hpp>
#include <statlearn/smooth/detail/level_dispersion.hpp>

// Weighted regression of one value for each level on a smooth trend in x. Unlike overlapping
// differences, its residuals have a known number of degrees of freedom.

namespace statlearn::detail {

struct LevelRegression {
  double rss = 0;
  double degrees_of_freedom = 0;  ///< Of the residuals.
  double log_determinant = 0;     ///< log det V + log det Z' V^-1 Z, for the regressors Z.

  /// For variances proportional to V, up to a constant (Patterson and Thompson 1971).
  [[nodiscard]] double get_restricted_log_likelihood() const {
    return -(log_determinant + degrees_of_freedom * std::log(std::max(rss, 1e-300))) / 2;
  }
};

/// The regressors: in each block of levels a polynomial, and an effect for each residue of x modulo
/// `period` steps. A step is the least distance between the levels of the block.
struct LevelTrend {
  Index degree;
  Index period = 1;
};

/// Adds the regression of the last column on the others, by modified Gram-Schmidt.
template <class = void>
void add_block_regression(Matrix columns, LevelRegression& sums) {
  const Index last = columns.cols() - 1;
  sums.degrees_of_freedom += static_cast<double>(columns.rows());
  const Vector initial_squares = columns.colwise().squaredNorm();
  for (Index j = 0; j < last; ++j) {
    const double squares = columns.col(j).squaredNorm();
    if (squares <= 1e-20 * initial_squares[j]) continue;
    --sums.degrees_of_freedom;
    sums.log_determinant += std::log(squares);
    for (Index k = j + 1; k <= last; ++k)
      columns.col(k) -= columns.col(j).dot(columns.col(k)) / squares * columns.col(j);
  }
  sums.rss += columns.col(last).squaredNorm();
}

/// Each value has the variance 1 / count + `extra_variance`.
template <class = void>
LevelRegression regress_on_trend(std::span<const LevelSummary> levels, LevelTrend trend,
                                 FunctionRef<double(const LevelSummary&)> get_value,
                                 double extra_variance = 0) {
  const Index level_count = std::ssize(levels);
  const Index block_count = std::max<Index>(level_count / std::max<Index>(15, 3 * trend.period), 1);
  LevelRegression sums;
  for (Index b = 0; b < block_count; ++b) {
    const Index first = b * level_count / block_count;
    const auto block = levels.subspan(first, (b + 1) * level_count / block_count - first);
    const double range = block.back().x - block[0].x;
    double step = range;
    for (std::size_t k = 1; k < block.size(); ++k)
      step = std::min(step, block[k].x - block[k - 1].x);
    step = std::max(step, 1e-9 * range);
    Matrix columns = Matrix::Zero(std::ssize(block), trend.period + trend.degree + 1);
    for (Index k = 0; k < columns.rows(); ++k) {
      const double offset = block[k].x - block[0].x;
      const double variance = 1 / block[k].count + extra_variance;
      double term = 1 / std::sqrt(variance);
      sums.log_determinant += std::log(variance);
      columns(k, columns.cols() - 1) = term * get_value(block[k]);
      columns(k, std::lround(offset / step) % trend.period) = term;
      for (Index power = 0; power < trend.degree; ++power)
        columns(k, trend.period + power) = term *= 2 * offset / range - 1;
    }
    add_block_regression(std::move(columns), sums);
  }
  return sums;
}

}  // namespace statlearn::detail
