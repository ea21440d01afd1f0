#pragma once

namespace statlearn {

/// The weight at u bandwidths away: exp(-u^2 / 2), or up to u = 1: 1 - u^2, (1 - u^3)^3, 1 - u,
/// and 1.
enum class Kernel : char { gaussian, epanechnikov, tricube, triangular, uniform };
constexpr const char* list_enumerators(Kernel /*tag*/) {
  return "gaussian epanechnikov tricube triangular uniform";
}

}  // namespace statlearn
