#pragma once

#include <numbers>

#include <statlearn/kernels/isa.hpp>
#include <statlearn/kernels/padded_matrix.hpp>

namespace statlearn::detail {

/// x = exp(x) for x <= 0, to about one unit in the last place; below 1e-308 it gives 0.
/// exp(x) = 2^k exp(r), with k the integer nearest to x / log 2, and exp(r) by its Taylor series.
template <class Isa>
STATLEARN_KERNEL void exponentiate(typename Isa::Doubles& x) {
  using V = typename Isa::Doubles;
  constexpr double round_to_integer = 0x1.8p52;
  constexpr double ln2_high = 0x1.62e42fee00000p-1;  // Short enough that k times it is exact.
  constexpr double ln2_low = 0x1.a39ef35793c76p-33;
  Isa::assign_max(x, V{} - 709.1);  // There k = -1023, whose exponent field is zero.
  const V shifted = x * std::numbers::log2e + round_to_integer;
  const V k = shifted - round_to_integer;
  const V r = (x - k * ln2_high) - k * ln2_low;
  // The even and the odd terms are summed in independent chains, to hide latency.
  const V squared = r * r;
  double factorial = 479001600;  // 12!
  V even = V{} + 1 / factorial;
  V odd = V{} + 1 / (13 * factorial);
  STATLEARN_UNROLL
  for (int power = 10; power >= 2; power -= 2) {
    factorial /= (power + 1) * (power + 2);
    even = even * squared + 1 / factorial;
    odd = odd * squared + 1 / ((power + 1) * factorial);
  }
  const V series = 1 + (r + squared * (even + r * odd));
  typename Isa::Bits bits;
  load(bits, &shifted);
  bits = (bits + 1023) << 52;
  load(x, &bits);
  x *= series;
}

/// Turns each row of log scores into probabilities. A row with a NaN, or with no finite score,
/// becomes NaN.
struct SoftmaxKernel {
  Block scores;

  template <class Isa>
  STATLEARN_KERNEL void run() const {
    using V = typename Isa::Doubles;
    for (Index i = 0; i < scores.rows; i += width<Isa>) {
      V highest = V{} - infinity;
      V total{};
      V x;
      for (Index k = 0; k < scores.cols; ++k) {
        load(x, scores.col(k) + i);
        Isa::assign_max(highest, x);
      }
      for (Index k = 0; k < scores.cols; ++k) {
        load(x, scores.col(k) + i);
        x -= highest;
        exponentiate<Isa>(x);
        total += x;
        store(scores.col(k) + i, x);
      }
      for (Index k = 0; k < scores.cols; ++k) {
        load(x, scores.col(k) + i);
        store(scores.col(k) + i, x / total);
      }
    }
  }
};

/// Turns the log odds in one column into the odds of the less likely class: exp(-|x|).
struct MinorityOddsKernel {
  Block log_odds;
  Block odds;

  template <class Isa>
  STATLEARN_KERNEL void run() const {
    for (Index i = 0; i < odds.rows; i += width<Isa>) {
      typename Isa::Doubles x;
      load(x, log_odds.data + i);
      Isa::assign_max(x, -x);
      x = -x;
      exponentiate<Isa>(x);
      store(odds.data + i, x);
    }
  }
};

}  // namespace statlearn::detail
