#pragma once

#include <atomic>

#include "support/catch.hpp"
#include "support/matrices.hpp"

/// The fraction of seeded trials in which an event occurs. They run in parallel.
inline double estimate_rate(Index trial_count, detail::FunctionRef<bool(Random&)> run_trial) {
  std::atomic<Index> count = 0;
  detail::parallel_for(trial_count, [&](Index trial) {
    Random random(2027, trial);
    count += run_trial(random) ? 1 : 0;
  });
  return static_cast<double>(count) / static_cast<double>(trial_count);
}

/// Whether a rate is within three standard errors of the nominal one.
inline bool matches_nominal_rate(double rate, double nominal, Index trial_count) {
  UNSCOPED_INFO("rate " << rate << ", nominal " << nominal << ", in " << trial_count << " trials");
  return std::abs(rate - nominal) <=
         3 * std::sqrt(nominal * (1 - nominal) / static_cast<double>(trial_count));
}
