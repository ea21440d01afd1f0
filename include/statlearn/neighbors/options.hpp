#pragma once

#include <statlearn/core/types.hpp>

namespace statlearn {

enum class Distance : char {
  euclidean,
  manhattan,
  cosine,  ///< 1 - the cosine of the angle. A row of zeros has no angle, and is refused.
};
constexpr const char* list_enumerators(Distance /*tag*/) { return "euclidean manhattan cosine"; }

enum class Weights : char {
  uniform,
  distance,  ///< 1 / distance. If some neighbours are at distance 0, only those count.
};
constexpr const char* list_enumerators(Weights /*tag*/) { return "uniform distance"; }

/// How neighbours are found. It changes the time, never the answer.
enum class Search : char { automatic, brute_force, kd_tree };
constexpr const char* list_enumerators(Search /*tag*/) { return "automatic brute_force kd_tree"; }

}  // namespace statlearn
