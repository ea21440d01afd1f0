#pragma once

#include <array>
#include <numbers>

#include <statlearn/core/errors.hpp>
#include <statlearn/linear/family.hpp>
#include <statlearn/numerics/distributions.hpp>

namespace statlearn::detail {

/// The mean at a linear predictor, and its first two derivatives.
struct LinkedMean {
  double mean;
  double complement;  ///< 1 - mean, with all its digits.
  double slope;
  double second_derivative;
};

inline LinkedMean inverse_link(Link link, double eta) {
  switch (link) {
    case Link::log: {
      const double mean = std::exp(eta);
      return {mean, 1 - mean, mean, mean};
    }
    case Link::logit: {
      const double odds = std::exp(-std::abs(eta));
      const double larger = 1 / (1 + odds);
      const double mean = eta > 0 ? larger : odds * larger;
      const double complement = eta > 0 ? odds * larger : larger;
      return {mean, complement, mean * complement, mean * complement * (complement - mean)};
    }
    case Link::probit: {
      const double density = std::exp(-eta * eta / 2) / std::sqrt(2 * std::numbers::pi);
      return {normal_cdf(eta), normal_cdf(-eta), density, -eta * density};
    }
    case Link::cloglog: {
      const double rate = std::exp(std::min(eta, 700.0));
      const double survival = std::exp(-rate);
      return {-std::expm1(-rate), survival, rate * survival, rate * survival * (1 - rate)};
    }
    case Link::inverse:
      return {1 / eta, 1 - 1 / eta, -1 / square(eta), 2 / (eta * square(eta))};
    case Link::sqrt:
      return {square(eta), 1 - square(eta), 2 * eta, 2};
    default:
      return {eta, 1 - eta, 1, 0};
  }
}

/// -log of the probability that goes with these log odds.
inline double logistic_loss(double log_odds) {
  return std::max(-log_odds, 0.0) + std::log1p(std::exp(-std::abs(log_odds)));
}

/// The logarithm of a mean or its complement that would underflow, and its first two derivatives by
/// eta.
struct LogTail {
  double value;
  double slope;
  double second_derivative;
};

/// For the links that underflow at a finite eta. For the probit it takes the series of Mills's
/// ratio.
inline LogTail compute_log_tail(Link link, double eta) {
  const double t = std::abs(eta);
  const double direction = eta < 0 ? 1 : -1;
  if (link == Link::cloglog && eta > 0) return {-std::exp(eta), -std::exp(eta), -std::exp(eta)};
  if (link != Link::probit) return {-t, direction, 0};
  const double u = 1 / (t * t);
  const double series =
      1 - u * (1 - 3 * u * (1 - 5 * u * (1 - 7 * u * (1 - 9 * u * (1 - 11 * u)))));
  return {-t * t / 2 + std::log(series / t / std::sqrt(2 * std::numbers::pi)),
          direction * t / series, u - 1};
}

template <class = void>
double apply_link(Link link, double mean) {
  switch (link) {
    case Link::log:
      return std::log(mean);
    case Link::logit:
      return std::log(mean / (1 - mean));
    case Link::probit:
      return normal_quantile(mean);
    case Link::cloglog:
      return std::log(-std::log1p(-mean));
    case Link::inverse:
      return 1 / mean;
    case Link::sqrt:
      return std::sqrt(mean);
    default:
      return mean;
  }
}

inline std::string format_family(Family family, Link link) {
  constexpr std::array families{"gaussian", "binomial", "poisson", "gamma"};
  constexpr std::array links{"canonical", "identity", "log",  "logit",    "probit",
                             "cloglog",   "inverse",  "sqrt", "automatic"};
  return join({"family ", families.at(static_cast<std::size_t>(family)), " with link ",
               links.at(static_cast<std::size_t>(link))});
}

/// Resolves Link::automatic and Link::canonical, and refuses a link that does not suit the family.
inline Link resolve_link(std::string_view caller_name, Family family, Link link) {
  constexpr std::array canonical{Link::identity, Link::logit, Link::log, Link::inverse};
  if (link == Link::automatic && family == Family::gamma) return Link::log;
  if (link == Link::canonical || link == Link::automatic)
    return canonical.at(static_cast<std::size_t>(family));
  const bool needs_binomial = link == Link::logit || link == Link::probit || link == Link::cloglog;
  if (needs_binomial && family != Family::binomial) {
    fail<InvalidInput>(
        {caller_name, ": the logit, probit and cloglog links need the binomial family"});
  }
  return link;
}

}  // namespace statlearn::detail
