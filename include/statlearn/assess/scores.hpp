#pragma once

#include <array>
#include <tuple>

#include <statlearn/assess/cross_validate.hpp>
#include <statlearn/assess/detail/extras.hpp>
#include <statlearn/assess/detail/loss_tuple.hpp>
#include <statlearn/assess/tune.hpp>
#include <statlearn/results/scores.hpp>

// More from the same fits: several losses, and the probabilities.

namespace statlearn {

/// Scores one set of fits by each loss of a tuple.
template <class E, Response R, class S, class... Losses>
[[nodiscard]] Scores cross_validate(const E& estimator, const Features auto& X, const R& y,
                                    const S& splitter, const std::tuple<Losses...>& losses,
                                    const Run& run = {}) {
  const Tuning by_loss = detail::make_tuning(
      detail::assess_loss_tuple("cross_validate", std::vector<E>{estimator}, detail::make_view(X),
                                y, splitter, losses, {run}));
  Scores scores{.errors = by_loss.errors,
                .standard_errors = by_loss.standard_errors,
                .refit_count = by_loss.refit_count};
  std::apply(
      [&](const Losses&... loss) {
        (scores.names.push_back(detail::get_loss_name(loss, std::ssize(scores.names))), ...);
      },
      losses);
  return scores;
}

/// A tuning for each loss of a tuple, from one set of fits.
template <class E, Response R, class S, class... Losses>
[[nodiscard]] std::array<Tuning, sizeof...(Losses)> tune(const std::vector<E>& candidates,
                                                         const Features auto& X, const R& y,
                                                         const S& splitter,
                                                         const std::tuple<Losses...>& losses,
                                                         const Run& run = {}) {
  const std::vector<detail::Estimate> estimates =
      detail::assess_loss_tuple("tune", candidates, detail::make_view(X), y, splitter, losses,
                                {.run = run, .names_candidates = true});
  std::array<Tuning, sizeof...(Losses)> tunings;
  for (std::size_t l = 0; l < tunings.size(); ++l) {
    std::vector<detail::Estimate> by_candidate;
    for (std::size_t i = l; i < estimates.size(); i += tunings.size())
      by_candidate.push_back(estimates[i]);
    tunings[l] = detail::make_tuning(by_candidate);
  }
  if constexpr (detail::FormatsItself<E>) detail::name_candidates(candidates, tunings);
  return tunings;
}

/// cross_validate, which also keeps each held-out row's probabilities. A loss, a Run or both may
/// follow.
template <class E, Response R, class S, class... Extras>
[[nodiscard]] HeldOutProbabilities held_out_probabilities(const E& classifier,
                                                          const Features auto& X, const R& y,
                                                          const S& splitter,
                                                          const Extras&... extras) {
  using namespace detail;
  HeldOutProbabilities result;
  if constexpr (!require_labels<R>() || !require_probabilities<E>()) {
  } else if constexpr (require_assessable<E, Labels, S, SelectedLoss<Labels, Extras...>>()) {
    constexpr std::string_view caller_name = "held_out_probabilities";
    const OwningToolInput<E, Labels> input(caller_name, {{0, classifier}}, X, y);
    const RowLoss<Labels> loss(caller_name, select_loss<Labels>(extras...), input.y);
    with_split_set(caller_name, splitter, input.y, [&](const SplitSet& split_set) {
      result = compute_held_out_probabilities(input, split_set, get_row_dependence(splitter), loss,
                                              select_run(extras...));
    });
  }
  return result;
}

}  // namespace statlearn
