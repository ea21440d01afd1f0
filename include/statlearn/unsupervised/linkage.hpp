#pragma once

namespace statlearn {

/// The distance between two clusters.
enum class Linkage : char {
  complete,  ///< That of their furthest rows.
  single,    ///< That of their nearest rows.
  average,   ///< The mean over all pairs.
  ward,      ///< The root of twice what joining them adds to the sum of squares: R's ward.D2.
};
constexpr const char* list_enumerators(Linkage /*tag*/) { return "complete single average ward"; }

}  // namespace statlearn
