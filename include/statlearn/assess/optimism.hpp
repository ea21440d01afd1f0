#pragma once

#include <statlearn/assess/detail/assessment.hpp>
#include <statlearn/assess/detail/extras.hpp>
#include <statlearn/results/optimism.hpp>

namespace statlearn {

namespace detail {

/// Trains and tests on all the rows.
struct Resubstitution {
  [[nodiscard]] static std::vector<Split> split(const Response auto& y) {
    return {{make_sequence(0, std::ssize(y)), make_sequence(0, std::ssize(y))}};
  }
};

}  // namespace detail

/// Training error beside test error for each candidate (ESL, 2nd ed., figure 7.1). A loss, a Run or
/// both may follow.
template <class E, Response R, class S, class... Extras>
[[nodiscard]] std::vector<Optimism> optimism(const std::vector<E>& candidates,
                                             const Features auto& X, const R& y, const S& splitter,
                                             const Extras&... extras) {
  using namespace detail;
  using Y = ResponseOf<R>;
  std::vector<Optimism> curve;
  if constexpr (require_assessable<E, Y, S, SelectedLoss<Y, Extras...>>()) {
    constexpr std::string_view caller_name = "optimism";
    const OwningToolInput<E, Y> input(caller_name, make_candidates(caller_name, candidates), X, y);
    const auto assess = [&](const auto& any_splitter, const Run& run) {
      return assess_splitter<Y>(input, any_splitter,
                                {.run = run, .names_candidates = candidates.size() > 1},
                                select_loss<Y>(extras...));
    };
    const std::vector<Estimate> test = assess(splitter, select_run(extras...));
    const std::vector<Estimate> training =
        assess(Resubstitution{}, {select_run(extras...).threads});
    for (std::size_t c = 0; c < candidates.size(); ++c) {
      curve.push_back({training[c].error, test[c].error, test[c].error - training[c].error,
                       test[c].standard_error});
    }
  }
  return curve;
}

template <class E, class S, class... Extras>
[[nodiscard]] Optimism optimism(const E& estimator, const Features auto& X, const Response auto& y,
                                const S& splitter, const Extras&... extras) {
  return optimism(std::vector<E>{estimator}, X, y, splitter, extras...).at(0);
}

}  // namespace statlearn
