#pragma once

#include <statlearn/assess/detail/folds.hpp>
#include <statlearn/assess/splitters.hpp>
#include <statlearn/data/detail/timeline.hpp>

// Splitters for rows that depend on each other. Each also knows which rearrangements of the
// response keep that dependence, for permutation_test: permutation(y, random)[i] is the row whose
// response row i gets.

namespace statlearn {

/// Folds that keep each group whole, so that the error is that on new groups. Their sizes differ by
/// at most that of the largest group.
struct GroupKFold {
  Labels groups = {};  ///< Any integers, one for each row. Empty takes those of a Dataset.
  Index folds = 5;
  Seed seed = 0;
  bool shuffle = true;

  template <Response R>
  [[nodiscard]] Partition split(const R& y) const {
    detail::check_entry_count("GroupKFold", "groups", groups.size(), std::ssize(y));
    return detail::make_group_folds(groups, folds, shuffle, seed);
  }

  /// Within the groups, or between whole groups if each has one response.
  template <Response R>
  [[nodiscard]] std::vector<Index> permutation(const R& y, Random& random) const {
    return detail::permute_by_group(groups, detail::as_column(y).template cast<double>(), random);
  }

  [[nodiscard]] GroupKFold subset(const std::vector<Index>& rows) const {
    if (groups.size() == 0) return *this;
    return {detail::select_checked_entries("GroupKFold", "groups", groups, rows), folds, seed,
            shuffle};
  }

  void check_row_count(std::string_view caller_name, Index rows) const {
    if (groups.size() > 0) detail::check_entry_count(caller_name, "groups", groups.size(), rows);
  }

  static constexpr auto list_options(auto visit) {
    return visit("groups", &GroupKFold::groups, "folds", &GroupKFold::folds, "seed",
                 &GroupKFold::seed, "shuffle", &GroupKFold::shuffle);
  }
};

/// The splits of a TimeSeriesSplit, each made when asked for.
class TimeSplits : public detail::IndexableSplits<TimeSplits> {
 public:
  TimeSplits(detail::Timeline timeline, Index folds, Index test_size, Index window, Index gap)
      : timeline_(std::move(timeline)),
        folds_(folds),
        test_size_(test_size),
        window_(window),
        gap_(gap) {}

  [[nodiscard]] Index size() const { return folds_; }

  Split operator[](Index fold) const {
    check_split_index("TimeSplits", fold);
    const Index start = timeline_.time_count() - (folds_ - fold) * test_size_;
    const Index end = start - gap_;
    return {timeline_.get_rows(window_ > 0 ? std::max<Index>(end - window_, 0) : 0, end),
            timeline_.get_rows(start, start + test_size_)};
  }

 private:
  detail::Timeline timeline_;
  Index folds_;
  Index test_size_;
  Index window_;
  Index gap_;
};

/// Trains on the past and tests what follows. The test sets are the last `folds` runs of time. All
/// sizes count rows, or distinct times if `times` is given.
struct TimeSeriesSplit {
  Index folds = 5;
  Index gap = 0;        ///< Left out between the training and the test rows.
  Index window = 0;     ///< The most to train on, which then slides. 0 lets it grow.
  Index test_size = 0;  ///< 0 takes what the gap leaves, over folds + 1.
  Vector times = {};    ///< Each row's time. Empty takes the order of the rows.

  template <Response R>
  [[nodiscard]] TimeSplits split(const R& y) const {
    constexpr std::string_view caller_name = "TimeSeriesSplit";
    detail::check_at_least(caller_name, "folds", folds, 1);
    detail::check_at_least(caller_name, "gap", gap, 0);
    detail::check_at_least(caller_name, "window", window, 0);
    detail::check_at_least(caller_name, "test_size", test_size, 0);
    check_row_count(caller_name, std::ssize(y));
    detail::check_finite(caller_name, "times", detail::make_view(times));
    detail::Timeline timeline = detail::make_timeline(times, std::ssize(y));
    const Index available = timeline.time_count() - gap;
    const Index size = test_size > 0 || folds >= available ? std::max<Index>(test_size, 1)
                                                           : available / (folds + 1);
    if ((available - 1) / size < folds) {
      detail::fail<InvalidInput>({caller_name, ": a gap of ", gap, " and ", folds, " test sets of ",
                                  size, " leave none of the ", timeline.time_count(),
                                  times.size() > 0 ? " distinct times" : " rows", " to train on"});
    }
    return {std::move(timeline), folds, size, window, gap};
  }

  /// A rotation in time, which keeps the response's autocorrelation.
  template <Response R>
  [[nodiscard]] std::vector<Index> permutation(const R& y, Random& random) const {
    const detail::Timeline timeline = detail::make_timeline(times, std::ssize(y));
    const Index shift = timeline.starts[random.below(timeline.time_count())];
    std::vector<Index> source(std::ssize(y));
    for (Index i = 0; i < std::ssize(y); ++i)
      source[timeline.rows[i]] = timeline.rows[(i + shift) % std::ssize(y)];
    return source;
  }

  [[nodiscard]] TimeSeriesSplit subset(const std::vector<Index>& rows) const {
    return {folds, gap, window, test_size,
            times.size() > 0
                ? detail::select_checked_entries("TimeSeriesSplit", "times", times, rows)
                : convert_rows_to_times(rows)};
  }

  void check_row_count(std::string_view caller_name, Index rows) const {
    if (times.size() > 0) detail::check_entry_count(caller_name, "times", times.size(), rows);
  }

  static constexpr auto list_options(auto visit) {
    return visit("folds", &TimeSeriesSplit::folds, "gap", &TimeSeriesSplit::gap, "window",
                 &TimeSeriesSplit::window, "test_size", &TimeSeriesSplit::test_size, "times",
                 &TimeSeriesSplit::times);
  }

 private:
  /// A subset keeps the order of all the rows, and copies of one row stay together.
  static Vector convert_rows_to_times(const std::vector<Index>& rows) {
    Vector order(std::ssize(rows));
    for (Index i = 0; i < order.size(); ++i) order[i] = static_cast<double>(rows[i]);
    return order;
  }
};

}  // namespace statlearn
