#pragma once

#include <statlearn/assess/detail/bound_splitters.hpp>
#include <statlearn/assess/detail/split_set.hpp>

// What a splitter says about the dependence between rows, for the tools that state a rate.

namespace statlearn::detail {

/// Both are null for independent rows. They point into the splitter.
struct RowDependence {
  const Labels* groups = nullptr;
  const Vector* times = nullptr;  ///< Empty if time is the order of the rows.

  [[nodiscard]] bool is_time_series() const { return times != nullptr; }
};

template <class S>
RowDependence get_row_dependence(const S& /*splitter*/) {
  return {};
}

inline RowDependence get_row_dependence(const GroupKFold& splitter) {
  return {.groups = &splitter.groups};
}

inline RowDependence get_row_dependence(const TimeSeriesSplit& splitter) {
  return {.times = &splitter.times};
}

template <class S>
RowDependence get_row_dependence(const BoundSplitter<S>& splitter) {
  if (splitter.has_groups()) return {.groups = &splitter.structure.groups};
  return {.times = splitter.has_times() ? &splitter.structure.times : nullptr};
}

template <class S>
RowDependence get_row_dependence(const Repeated<S>& repeats) {
  return get_row_dependence(repeats.splitter);
}

/// Sets of rows that may be taken as independent of each other. Empty if single rows may.
struct RowClusters {
  Labels cluster_of_row = {};
  Index count = 0;
};

inline constexpr Index max_time_blocks = 6;

inline Index count_time_blocks(Index row_count) {
  return std::clamp<Index>(row_count / 25, 3, max_time_blocks);
}

/// The groups, or for a time series a few long blocks of consecutive test rows, whose means are
/// nearly independent whatever the autocorrelation (Ibragimov and Mueller 2010). Rows that are
/// never tested go with the first block.
template <class = void>
RowClusters find_row_clusters(const RowDependence& dependence, const SplitSet& split_set,
                              Index row_count) {
  if (dependence.groups != nullptr) {
    ClassCoding coding = encode_classes(*dependence.groups);
    return {std::move(coding.codes), coding.classes.size()};
  }
  if (!dependence.is_time_series()) return {};
  const Index count = count_time_blocks(split_set.test_row_count);
  RowClusters blocks{Labels::Zero(row_count), std::min(count, split_set.test_row_count)};
  Index position = 0;
  for (Index s = 0; s < split_set.split_count; ++s) {
    for (const Index row : split_set.get_split(s).test) {
      blocks.cluster_of_row[row] =
          static_cast<int>(position++ * blocks.count / split_set.test_row_count);
    }
  }
  return blocks;
}

STATLEARN_PRECOMPILED(RowClusters find_row_clusters<>(const RowDependence&, const SplitSet&,
                                                      Index));

}  // namespace statlearn::detail
