#pragma once

#include <array>
#include <bit>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <utility>

#include <statlearn/core/memory.hpp>

namespace statlearn {

/// A seed, made from any integer without a narrowing error.
struct Seed {
  std::uint64_t value = 0;

  constexpr Seed() = default;
  constexpr Seed(std::integral auto seed) : value(static_cast<std::uint64_t>(seed)) {}
  bool operator==(const Seed&) const = default;
};

namespace detail {

/// The output function of SplitMix64 (Steele, Lea and Flood 2014): a bijection that spreads each
/// bit over the whole word.
constexpr std::uint64_t mix_bits(std::uint64_t z) {
  z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
  z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
  return z ^ (z >> 31);
}

}  // namespace detail

/// The generator xoshiro256++ (Blackman and Vigna 2021), with distributions of its own because
/// those of the standard library differ between vendors.
class Random {
 public:
  /// The streams of one seed are independent: give each task its index.
  explicit Random(Seed seed = 0, Seed stream = 0) {
    std::uint64_t counter = seed.value ^ detail::mix_bits(stream.value);
    for (std::uint64_t& word : state_) word = detail::mix_bits(counter += 0x9e3779b97f4a7c15);
  }

  /// 64 random bits.
  std::uint64_t bits() {
    auto& [a, b, c, d] = state_;
    const std::uint64_t result = std::rotl(a + d, 23) + a;
    const std::uint64_t shifted = b << 17;
    c ^= a;
    d ^= b;
    b ^= c;
    a ^= d;
    c ^= shifted;
    d = std::rotl(d, 45);
    return result;
  }

  /// Uniform on [0, 1).
  double uniform() { return static_cast<double>(bits() >> 11) * 0x1p-53; }

  /// Standard normal, by Marsaglia's polar method.
  double normal() {
    if (std::exchange(has_spare_, false)) return spare_;
    while (true) {
      const double u = 2 * uniform() - 1;
      const double v = 2 * uniform() - 1;
      const double s = u * u + v * v;
      if (s >= 1 || s == 0) continue;
      const double factor = std::sqrt(-2 * std::log(s) / s);
      spare_ = v * factor;
      has_spare_ = true;
      return u * factor;
    }
  }

  /// A matrix of uniform draws, filled row by row.
  Matrix uniform(Index rows, Index columns) { return fill(rows, columns, &Random::uniform); }

  /// A matrix of standard normal draws, filled row by row.
  Matrix normal(Index rows, Index columns) { return fill(rows, columns, &Random::normal); }

  /// Uniform on 0, ..., count - 1.
  Index below(Index count) {
    if (count < 1) detail::fail<InvalidInput>({"Random::below: count must be >= 1, got ", count});
    const auto range = static_cast<std::uint64_t>(count);
    while (true) {
      const std::uint64_t draw = bits();
      const std::uint64_t remainder = draw % range;
      // The last run of `range` values is incomplete, and would favour small results.
      if (draw - remainder <= 0 - range) return static_cast<Index>(remainder);
    }
  }

  /// Fisher-Yates shuffle of anything with size() and [].
  template <class Values>
    requires requires(Values& values) { values[values.size()]; }
  void shuffle(Values& values) {
    for (auto i = static_cast<Index>(values.size()) - 1; i > 0; --i) {
      std::swap(values[i], values[below(i + 1)]);
    }
  }

 private:
  Matrix fill(Index rows, Index columns, double (Random::*draw)()) {
    if (rows < 0 || columns < 0) {
      detail::fail<InvalidInput>({"Random: sizes must be >= 0, got ", rows, " x ", columns});
    }
    Matrix draws = detail::allocate_matrix("Random", "the draws", rows, columns);
    for (Index i = 0; i < rows; ++i) {
      for (Index j = 0; j < columns; ++j) draws(i, j) = (this->*draw)();
    }
    return draws;
  }

  std::array<std::uint64_t, 4> state_{};
  double spare_ = 0;
  bool has_spare_ = false;
};

}  // namespace statlearn
