#pragma once

#include <optional>

#include <statlearn/linear/detail/subset_traits.hpp>
#include <statlearn/linear/stepwise_options.hpp>
#include <statlearn/protocol/out_of_fold.hpp>

// Least squares on some of the columns. The choice is part of fit, so cross-validation includes it.

namespace statlearn {

/// The `size` columns with the least RSS (ESL, 2nd ed., section 3.3.1), or fewer if no more are
/// independent.
struct BestSubset {
  Index size = 1;

  /// Takes (X, y) or (X, y, weights), and then optionally a Run.
  template <class... Data>
  [[nodiscard]] auto fit(const Data&... data) const -> FitResult<BestSubset, Data...> {
    return fit_estimator(*this, data...);
  }
};

template <>
struct EstimatorTraits<BestSubset> : detail::SubsetTraits<BestSubset> {
  static constexpr std::string_view name = "BestSubset::fit";

  static detail::SubsetSearch get_search(const BestSubset& options) {
    return {.size = options.size, .is_exhaustive = true};
  }

  static constexpr auto list_options(auto visit) { return visit("size", &BestSubset::size); }
};

/// Adds or drops one column at a time, whichever leaves the least RSS (ESL, 2nd ed.,
/// section 3.3.2).
struct Stepwise {
  /// Where to stop. Unset stops when no step lowers the criterion.
  std::optional<Index> size = {};
  Direction direction = Direction::forward;
  Criterion criterion = Criterion::aic;

  /// Takes (X, y) or (X, y, weights), and then optionally a Run.
  template <class... Data>
  [[nodiscard]] auto fit(const Data&... data) const -> FitResult<Stepwise, Data...> {
    return fit_estimator(*this, data...);
  }
};

template <>
struct EstimatorTraits<Stepwise> : detail::SubsetTraits<Stepwise> {
  static constexpr std::string_view name = "Stepwise::fit";

  static void validate_options(const Stepwise& options, const FitContext& context) {
    if (!options.size || options.direction != Direction::both) return;
    detail::fail<InvalidInput>(
        {context.caller_name, ": with size set, direction must be forward or backward, got both"});
  }

  static detail::SubsetSearch get_search(const Stepwise& options) {
    return {.size = options.size, .direction = options.direction, .criterion = options.criterion};
  }

  static constexpr auto list_options(auto visit) {
    return visit("size", &Stepwise::size, "direction", &Stepwise::direction, "criterion",
                 &Stepwise::criterion);
  }
};

STATLEARN_PRECOMPILED_ESTIMATOR(BestSubset, Vector);
STATLEARN_PRECOMPILED_ESTIMATOR(Stepwise, Vector);
STATLEARN_PRECOMPILED(double detail::estimate_subset_search_freedom(
    const BestSubset&, const SubsetModel&, const SampleView&, const Vector&));
STATLEARN_PRECOMPILED(double detail::estimate_subset_search_freedom(
    const Stepwise&, const SubsetModel&, const SampleView&, const Vector&));

}  // namespace statlearn
