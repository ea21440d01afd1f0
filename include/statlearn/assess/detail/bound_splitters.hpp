#pragma once

#include <statlearn/assess/repeated.hpp>
#include <statlearn/data/detail/row_units.hpp>

// Splitters for the rows of a Dataset, which may have groups and times.

namespace statlearn::detail {

/// The splitters that choose rows without regard to their dependence.
template <class S>
concept RowSplitter = std::same_as<S, KFold> || std::same_as<S, StratifiedKFold> ||
                      std::same_as<S, Holdout> || std::same_as<S, LeaveOneOut>;

template <RowSplitter S>
inline constexpr std::string_view splitter_name = "KFold";
template <>
inline constexpr std::string_view splitter_name<StratifiedKFold> = "StratifiedKFold";
template <>
inline constexpr std::string_view splitter_name<Holdout> = "Holdout";
template <>
inline constexpr std::string_view splitter_name<LeaveOneOut> = "LeaveOneOut";

/// A splitter that keeps whole each group, or else each time. With neither it is S itself.
template <RowSplitter S>
struct BoundSplitter : S {
  RowStructure structure;

  /// For a split inside a fit, where the number of groups is not the caller's choice.
  bool limits_folds = false;

  template <Response Y>
    requires SplitterOf<S, Y>
  [[nodiscard]] auto split(const Y& y) const -> decltype(std::declval<const S&>().split(y)) {
    if (!has_groups() && !has_times()) return S::split(y);
    if constexpr (std::same_as<S, LeaveOneOut>) {
      RowUnits units = find_units();
      check_unit_folds(splitter_name<S>, std::max<Index>(units.count, 2), units);
      return {std::move(units.unit_of_row), units.count};
    } else {
      if (has_times() && this->shuffle) {
        fail<InvalidInput>({splitter_name<S>,
                            ": the dataset has times, and shuffled rows would leak the future "
                            "into the training set; use TimeSeriesSplit, or set shuffle = false"});
      }
      return split_units(y);
    }
  }

  /// See dependent_splitters.hpp.
  template <Response Y>
  [[nodiscard]] std::vector<Index> permutation(const Y& y, Random& random) const {
    if (has_groups()) return GroupKFold{structure.groups}.permutation(y, random);
    if (has_times()) return TimeSeriesSplit{.times = structure.times}.permutation(y, random);
    std::vector<Index> source = make_sequence(0, y.size());
    random.shuffle(source);
    return source;
  }

  [[nodiscard]] bool has_groups() const { return structure.groups.size() > 0; }
  [[nodiscard]] bool has_times() const { return structure.times.size() > 0; }

 private:
  [[nodiscard]] RowUnits find_units() const {
    return has_groups() ? find_group_units(structure.groups) : find_time_units(structure.times);
  }

  template <class Y>
  [[nodiscard]] auto split_units([[maybe_unused]] const Y& y) const {
    if constexpr (std::same_as<S, Holdout>) {
      check_proportion(splitter_name<S>, "test_fraction", this->test_fraction);
      const auto random = this->shuffle ? std::optional(Random(this->seed)) : std::nullopt;
      return std::vector{hold_out_units(splitter_name<S>, structure, this->test_fraction, random)};
    } else {
      const RowUnits units = find_units();
      const Index count =
          limits_folds ? std::min(this->folds, std::max<Index>(units.count, 2)) : this->folds;
      check_unit_folds(splitter_name<S>, count, units);
      if (!has_groups()) return make_block_folds(units, count);
      if constexpr (std::same_as<S, StratifiedKFold>) {
        return make_stratified_group_folds(units, y, count, this->shuffle, this->seed);
      } else {
        return make_group_folds(structure.groups, count, this->shuffle, this->seed);
      }
    }
  }
};

/// A splitter for rows that have that structure. One that has its own idea of the rows, such as
/// FixedFolds or a user's, stays as it is.
template <class S>
auto bind_splitter(const S& splitter, [[maybe_unused]] const RowStructure& structure,
                   [[maybe_unused]] bool is_inner = false) {
  if constexpr (RowSplitter<S>) {
    return BoundSplitter<S>{splitter, structure, is_inner};
  } else {
    S bound = splitter;
    if constexpr (std::same_as<S, GroupKFold>) {
      if (bound.groups.size() == 0) bound.groups = structure.groups;
    } else if constexpr (std::same_as<S, TimeSeriesSplit>) {
      // Inside a fit, its own times may be only the row order that `subset` recorded.
      if (structure.times.size() > 0 && (is_inner || bound.times.size() == 0))
        bound.times = structure.times;
    }
    return bound;
  }
}

template <class S>
auto bind_splitter(const Repeated<S>& repeats, const RowStructure& structure,
                   bool is_inner = false) {
  return repeated(bind_splitter(repeats.splitter, structure, is_inner), repeats.times);
}

template <class S>
inline constexpr bool has_shuffle_option<BoundSplitter<S>> = has_shuffle_option<S>;

}  // namespace statlearn::detail
