#pragma once

#include <statlearn/assess/detail/criteria.hpp>
#include <statlearn/results/criteria.hpp>

namespace statlearn {

/// Cp, AIC, BIC and GCV for each candidate. Its model needs degrees_of_freedom().
template <class E, Response R>
[[nodiscard]] std::vector<Criteria> information_criteria(const std::vector<E>& candidates,
                                                         const Features auto& X, const R& y,
                                                         const CriteriaOptions& options = {},
                                                         const Run& run = {}) {
  using namespace detail;
  using Y = ResponseOf<R>;
  std::vector<Criteria> curve(candidates.size());
  if constexpr (require_criteria<E, Y>()) {
    constexpr std::string_view caller_name = "information_criteria";
    const OwningToolInput<E, Y> input(caller_name, make_candidates(caller_name, candidates), X, y);
    std::vector<double> counts(curve.size());
    Executor executor(caller_name, run, std::ssize(curve));
    parallel_for(std::ssize(curve), [&](Index c) {
      try {
        curve[c] = compute_criteria(caller_name, candidates[c], input.X, input.y, counts[c]);
      } catch (...) {
        rethrow_with_context(join({caller_name, ", candidate ", c, ": "}));
      }
      executor.advance(1);
    });
    if constexpr (RealResponse<R>) add_cp(caller_name, curve, counts, options.noise_variance);
  }
  return curve;
}

template <class E>
[[nodiscard]] Criteria information_criteria(const E& estimator, const Features auto& X,
                                            const Response auto& y,
                                            const CriteriaOptions& options = {},
                                            const Run& run = {}) {
  return information_criteria(std::vector<E>{estimator}, X, y, options, run).at(0);
}

}  // namespace statlearn
