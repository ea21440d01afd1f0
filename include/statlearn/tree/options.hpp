#pragma once

namespace statlearn {

/// What the splits of a classification tree reduce (ESL, 2nd ed., eq. 9.17).
enum class Impurity : char { gini, entropy };
constexpr const char* list_enumerators(Impurity /*tag*/) { return "gini entropy"; }

/// What a BoostingRegressor minimises. It then estimates the mean, the median or a quantile.
enum class BoostingLoss : char { squared, absolute, quantile };
constexpr const char* list_enumerators(BoostingLoss /*tag*/) { return "squared absolute quantile"; }

}  // namespace statlearn
