#pragma once

#include <algorithm>
#include <cstdint>

#include <statlearn/core/types.hpp>

namespace statlearn::detail {

/// Sums over the quantised coordinates of one point.
struct QuantizedSums {
  std::int64_t values = 0;
  std::int64_t squares = 0;
};

/// Quantises coordinates to 16 bits, and packs them in the pairs that the integer kernels read.
struct Int16Quantizer {
  double scale;
  double limit;  ///< Scaled values are clamped to [-limit, limit]. At most 32767.

  /// The integer nearest to x * scale. The offset turns truncation into rounding, and vectorises.
  [[nodiscard]] std::int32_t quantize(double x) const {
    const double clamped = std::min(std::max(x * scale, -limit), limit);
    return static_cast<std::int32_t>(clamped + 32768.5) - 32768;
  }

  static std::int32_t pack_pair(std::int32_t low, std::int32_t high) {
    return high * 65536 + (low & 65535);
  }

  /// Writes sign * quantize(get_value(j)) for j in [0, count), as pairs `stride` apart. An odd
  /// count is padded with 0. The sums are taken without the sign.
  template <class GetValue>
  QuantizedSums write_pairs(Index count, const GetValue& get_value, int sign, std::int32_t* pairs,
                            Index stride) const {
    QuantizedSums sums;
    for (Index j = 0; j < count; j += 2) {
      const std::int32_t low = quantize(get_value(j));
      const std::int32_t high = j + 1 < count ? quantize(get_value(j + 1)) : 0;
      pairs[j / 2 * stride] = pack_pair(sign * low, sign * high);
      sums.values += low + high;
      sums.squares += low * low + high * high;
    }
    return sums;
  }
};

}  // namespace statlearn::detail
