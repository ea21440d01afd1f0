#pragma once

#include <statlearn/assess.hpp>
#include <statlearn/dataset/assess.hpp>
#include <statlearn/distributed/ranks.hpp>
#include <statlearn/stream/folded_moments.hpp>

// The tools with their fits distributed over the ranks. Every rank passes the same arguments, all
// the data included, and gets the bits that one process would.

namespace statlearn {
namespace detail {

/// A hash of the data in an argument, or of its seed.
template <class T>
std::uint64_t hash_argument([[maybe_unused]] const T& argument) {
  std::uint64_t hash = 0;
  if constexpr (Features<T>) {
    const OwningSampleView values = make_view(argument);
    for (Index j = 0; j < values.cols(); ++j) {
      for (Index i = 0; i < values.rows(); ++i)
        hash += mix_bits(std::bit_cast<std::uint64_t>(values(i, j)) +
                         0x9e3779b97f4a7c15 * (1 + i + j * values.rows()));
    }
  } else if constexpr (std::same_as<T, FoldedMoments>) {
    for (const auto& [fold, moments] : argument.sums().groups)
      hash = mix_bits(hash + hash_argument(moments.mean().origin));
  } else if constexpr (std::same_as<T, Dataset<Vector>> || std::same_as<T, Dataset<Labels>>) {
    hash = hash_argument(argument.features()) + mix_bits(hash_argument(argument.response()));
  } else if constexpr (requires { argument.seed.value; }) {
    hash = mix_bits(argument.seed.value + 1);
  } else if constexpr (std::same_as<T, FixedFolds>) {
    hash = hash_argument(argument.fold_of_row);
  }
  return hash;
}

/// Calls a tool with the ranks in its Run, which replaces the last argument or follows it.
template <class Tool, class... Arguments>
auto run_on_ranks(const Ranks& ranks, const Tool& tool, const Arguments&... arguments) {
  return ranks.with_communicator([&](MpiCommunicator& communicator) {
    communicator.check_agreement(
        (0 + ... + hash_argument(arguments)),
        "the ranks have different data or seeds, but each must pass this tool the "
        "same, with all the rows");
    Run run = select_run(arguments...);
    run.communicator = &communicator;
    constexpr bool has_run = (std::same_as<Arguments, Run> || ...);
    return [&]<std::size_t... I>(std::index_sequence<I...>) {
      return tool(std::get<I>(std::tie(arguments...))..., run);
    }(std::make_index_sequence<sizeof...(Arguments) - (has_run ? 1 : 0)>());
  });
}

}  // namespace detail

template <class E, class... Rest>
[[nodiscard]] auto cross_validate(const Ranks& ranks, const E& estimator, const Rest&... rest) {
  return detail::run_on_ranks(
      ranks, [](const auto&... all) { return cross_validate(all...); }, estimator, rest...);
}

template <class E, class... Rest>
[[nodiscard]] auto tune(const Ranks& ranks, const std::vector<E>& candidates, const Rest&... rest) {
  return detail::run_on_ranks(
      ranks, [](const auto&... all) { return tune(all...); }, candidates, rest...);
}

template <class E, Population P>
[[nodiscard]] auto bias_variance(const Ranks& ranks, const E& estimators, const P& population,
                                 const BiasVarianceOptions& options = {}, const Run& run = {}) {
  return detail::run_on_ranks(
      ranks, [](const auto&... all) { return bias_variance(all...); }, estimators, population,
      options, run);
}

template <class F>
[[nodiscard]] Bootstrap bootstrap(const Ranks& ranks, const F& statistic, std::integral auto n,
                                  const BootstrapOptions& options = {}, const Run& run = {}) {
  return detail::run_on_ranks(
      ranks, [](const auto&... all) { return bootstrap(all...); }, statistic, n, options, run);
}

template <class F>
[[nodiscard]] Bootstrap bootstrap(const Ranks& ranks, const F& statistic, const Features auto& X,
                                  const BootstrapOptions& options = {}, const Run& run = {}) {
  return detail::run_on_ranks(
      ranks, [](const auto&... all) { return bootstrap(all...); }, statistic, X, options, run);
}

template <class F>
[[nodiscard]] Bootstrap bootstrap(const Ranks& ranks, const F& statistic, const Features auto& X,
                                  const Response auto& y, const BootstrapOptions& options = {},
                                  const Run& run = {}) {
  return detail::run_on_ranks(
      ranks, [](const auto&... all) { return bootstrap(all...); }, statistic, X, y, options, run);
}

}  // namespace statlearn
