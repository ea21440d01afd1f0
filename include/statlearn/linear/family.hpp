#pragma once

namespace statlearn {

/// How the variance of the response follows its mean m: 1, m (1 - m), m and m^2.
enum class Family : char { gaussian, binomial, poisson, gamma };
constexpr const char* list_enumerators(Family /*tag*/) { return "gaussian binomial poisson gamma"; }

/// The function of the mean that is linear in X. The canonical links of the families are identity,
/// logit, log and inverse. `automatic` is the canonical link, except that it is log for the gamma
/// family, whose inverse link can give a negative mean.
enum class Link : char {
  canonical,
  identity,
  log,
  logit,
  probit,
  cloglog,
  inverse,
  sqrt,
  automatic
};
constexpr const char* list_enumerators(Link /*tag*/) {
  return "canonical identity log logit probit cloglog inverse sqrt automatic";
}

}  // namespace statlearn
