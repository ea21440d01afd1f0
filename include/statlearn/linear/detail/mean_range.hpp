#pragma once

#include <limits>

#include <statlearn/core/floating_point.hpp>
#include <statlearn/core/parallel.hpp>
#include <statlearn/core/precompiled.hpp>
#include <statlearn/data/sample_view.hpp>
#include <statlearn/linear/detail/link.hpp>

// Some links map part of the real line outside the range of a family's mean.

namespace statlearn::detail {

/// A gamma mean is positive, so its range starts at the least positive normal number.
inline Interval get_mean_range(Family family) {
  if (family == Family::gaussian) return {-infinity, infinity};
  if (family == Family::gamma) return {std::numeric_limits<double>::min(), infinity};
  return {0, family == Family::binomial ? 1 : infinity};
}

/// The linear predictors that a fit may give its training rows.
inline Interval get_predictor_domain(Family family, Link link) {
  const bool is_binomial = family == Family::binomial;
  if (link == Link::sqrt || (link == Link::identity && family != Family::gaussian))
    return {0, is_binomial ? 1 : infinity};
  if (link == Link::inverse && family != Family::gaussian) return {is_binomial ? 1.0 : 0, infinity};
  return {-infinity, link == Link::log && is_binomial ? 0 : infinity};
}

/// The mean at a linear predictor, limited to the range of the family.
inline double compute_limited_mean(Family family, Link link, double eta) {
  if (link == Link::inverse && family != Family::gaussian && eta <= 0) eta = 0;
  const Interval range = get_mean_range(family);
  return std::clamp(inverse_link(link, eta).mean, range.lower, range.upper);
}

/// The mean to predict for a row. Past a bound that a mean can attain, which is a probability of 0
/// or 1 or a rate of 0, it is that bound. Past any other bound there is none.
inline double predict_mean(std::string_view caller_name, Family family, Link link, double eta,
                           Index row) {
  const bool needs_positive_predictor =
      (family == Family::gamma && link != Link::log && link != Link::sqrt) ||
      (family == Family::poisson && link == Link::inverse);
  if (needs_positive_predictor && eta <= 0) {
    fail<FitError>({caller_name, ": row ", row, " has the linear predictor ", eta,
                    ", which gives no positive mean for ", format_family(family, link),
                    "; use Link::log"});
  }
  const double mean = compute_limited_mean(family, link, eta);
  if (is_finite(mean)) return mean;
  fail<FitError>(
      {caller_name, ": row ", row, " is so far from the training data that the result overflows"});
}

/// Replaces each linear predictor by its predict_mean.
template <class = void>
void convert_to_means(std::string_view caller_name, Family family, Link link, const SampleView& X,
                      Vector& values) {
  for_each_range(values.size(), 16384, [&](Index first, Index count) {
    for (Index i = first; i < first + count; ++i)
      values[i] = predict_mean(caller_name, family, link, values[i], X.source_row(i));
  });
}

/// The means of the linear predictors within `margin` of eta.
inline Interval compute_mean_interval(Family family, Link link, double eta, double margin) {
  double low = eta - margin;
  double high = eta + margin;
  if (link == Link::inverse || link == Link::sqrt) {  // These are monotonic on each side of zero.
    const bool is_positive = eta >= 0 || (link == Link::inverse && family != Family::gaussian);
    low = is_positive ? std::max(low, 0.0) : low;
    high = is_positive ? high : std::min(-0.0, high);
  }
  const double a = compute_limited_mean(family, link, low);
  const double b = compute_limited_mean(family, link, high);
  return {std::min(a, b), std::max(a, b)};
}

STATLEARN_PRECOMPILED(void convert_to_means<>(std::string_view, Family, Link, const SampleView&,
                                              Vector&));

}  // namespace statlearn::detail
