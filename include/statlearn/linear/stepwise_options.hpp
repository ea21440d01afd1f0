#pragma once

namespace statlearn {

/// Forward starts from no columns and backward from all. Both starts from none, and may also drop
/// one.
enum class Direction : char { forward, backward, both };
constexpr const char* list_enumerators(Direction /*tag*/) { return "forward backward both"; }

enum class Criterion : char { aic, bic };
constexpr const char* list_enumerators(Criterion /*tag*/) { return "aic bic"; }

}  // namespace statlearn
