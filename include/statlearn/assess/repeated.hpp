#pragma once

#include <statlearn/assess/dependent_splitters.hpp>
#include <statlearn/assess/splitters.hpp>
#include <statlearn/data/checks.hpp>
#include <statlearn/data/partition.hpp>
#include <statlearn/protocol/children.hpp>

namespace statlearn {

/// The splits of the first repeat, then those of the second, and so on.
template <class Range>
class RepeatedSplits : public detail::IndexableSplits<RepeatedSplits<Range>> {
 public:
  explicit RepeatedSplits(std::vector<Range> repeats) : repeats_(std::move(repeats)) {
    for (const Range& repeat : repeats_) size_ += static_cast<Index>(repeat.size());
  }

  [[nodiscard]] Index size() const { return size_; }
  [[nodiscard]] const std::vector<Range>& repeats() const { return repeats_; }

  Split operator[](Index s) const {
    this->check_split_index("RepeatedSplits", s);
    const Range* repeat = repeats_.data();
    for (; s >= static_cast<Index>(repeat->size()); ++repeat)
      s -= static_cast<Index>(repeat->size());
    return (*repeat)[s];
  }

 private:
  std::vector<Range> repeats_;
  Index size_ = 0;
};

namespace detail {

template <class S>
inline constexpr bool has_shuffle_option =
    std::same_as<S, KFold> || std::same_as<S, StratifiedKFold> || std::same_as<S, Holdout> ||
    std::same_as<S, GroupKFold>;

template <class Range>
inline constexpr bool is_repeated_splits = false;

template <class Range>
inline constexpr bool is_repeated_splits<RepeatedSplits<Range>> = true;

}  // namespace detail

/// A splitter run several times. The first repeat has its seed, and the others seeds drawn from it.
template <class S>
struct Repeated {
  S splitter = {};
  Index times = 10;

  template <Response R>
    requires detail::SplitterOf<S, R>
  [[nodiscard]] auto split(const R& y) const {
    detail::check_at_least("repeated", "times", times, 1);
    if constexpr (detail::has_shuffle_option<S>) {
      if (!splitter.shuffle && times > 1) {
        detail::fail<InvalidInput>({"repeated: without shuffle, every repeat would be the same"});
      }
    }
    detail::check_memory("repeated", "the folds of all the repeats", std::ssize(y), times);
    std::vector<std::remove_cvref_t<decltype(splitter.split(y))>> repeats;
    S reseeded = splitter;
    Random seeds(splitter.seed, 1);
    for (Index r = 0; r < times; ++r) {
      repeats.push_back(reseeded.split(y));
      reseeded.seed = static_cast<decltype(splitter.seed)>(seeds.bits());
    }
    return RepeatedSplits(std::move(repeats));
  }

  template <Response R>
  [[nodiscard]] std::vector<Index> permutation(const R& y, Random& random) const
    requires requires { splitter.permutation(y, random); }
  {
    return splitter.permutation(y, random);
  }

  [[nodiscard]] Repeated subset(const std::vector<Index>& rows) const
    requires detail::HasPerRowData<S>
  {
    return {splitter.subset(rows), times};
  }

  void check_row_count(std::string_view caller_name, Index rows) const {
    detail::check_row_count(caller_name, splitter, rows);
  }

  [[nodiscard]] std::string format_with(auto format) const {
    return detail::join({"repeated(", format(splitter), ", ", times, ")"});
  }
};

template <class S>
[[nodiscard]] Repeated<S> repeated(S splitter, Index times) {
  static_assert(
      requires { splitter.seed; },
      "only a splitter with a member seed can be repeated: others always split the same");
  return {std::move(splitter), times};
}

}  // namespace statlearn
