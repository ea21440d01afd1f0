#pragma once

#include <statlearn/kernels/double_double.hpp>
#include <statlearn/kernels/pack.hpp>
#include <statlearn/numerics/moments.hpp>

namespace statlearn::detail {

/// Sums in extended precision over the residuals r = y - level - (X - origin) slopes.
struct ResidualSums {
  std::vector<DoubleDouble<>> products = {};  ///< (X - origin)' W r, and then the sum of W r.
  double squares = 0;

  [[nodiscard]] double operator[](Index j) const { return products[j].high + products[j].low; }
};

/// The sums for column k of the response.
template <class = void>
[[gnu::noinline]] ResidualSums compute_residual_sums(const Observations& data, Index k,
                                                     const double* origin, const double* slopes,
                                                     const DoubleDouble<>& level) {
  const Index n = data.X.rows();
  const Index p = data.X.cols();
  const Index size = get_block_rows(p);
  const Index tasks = std::clamp<Index>(n * p / 16384, 1, 64);
  ResidualSums total{.products = std::vector<DoubleDouble<>>(p + 1)};
  parallel_reduce(
      tasks,
      [&](Index task) {
        ResidualSums sums{.products = std::vector<DoubleDouble<>>(p + 1)};
        const Index end = n * (task + 1) / tasks;
        for (Index first = n * task / tasks; first < end; first += size) {
          const Index count = std::min(size, end - first);
          const PaddedMatrix work(count, p + 5);
          pack(data.X.middle_rows(first, count), nullptr, work.columns(0, p));
          for (Index i = 0; i < count; ++i) work(i, p) = data.Y(first + i, k);
          double* weights = data.X.weights != nullptr ? work.col(p + 1) : nullptr;
          if (weights != nullptr) std::copy_n(data.X.weights + first, count, weights);
          const Block residuals = work.columns(p + 2, 3);
          dispatch(ResidualKernel{work.columns(0, p), work.col(p), weights, origin, slopes, level,
                                  residuals, sums.products.data()});
          DoubleDouble<> sum = sums.products[p];
          double squares = 0;
          for (Index i = 0; i < count; ++i) {
            sum.add(residuals(i, 0));
            sum.low += residuals(i, 1);
            squares += residuals(i, 0) * residuals(i, 2);
          }
          sums.products[p] = sum;
          sums.squares += squares;
        }
        return sums;
      },
      [&](const ResidualSums& part) {
        for (Index j = 0; j <= p; ++j) {
          total.products[j].add(part.products[j].high);
          total.products[j].low += part.products[j].low;
        }
        total.squares += part.squares;
      });
  return total;
}

}  // namespace statlearn::detail
