#pragma once

#include <statlearn/kernels/double_double.hpp>
#include <statlearn/neighbors/detail/neighbor_index.hpp>

namespace statlearn::detail {

/// A neighbour index with the responses of its points. A class's response is its code 0..K-1.
template <class = void>
struct KnnFit {
  NeighborIndex<> index;
  std::vector<double> values;  ///< Arranged as PointMembers::rows is, but sorted within a point.
  std::vector<DoubleDouble<>> sums;  ///< Of each point's values, if there are repeats.

  template <class Y>
  KnnFit(NeighborIndex<> neighbor_index, const Y& y)
      : index(std::move(neighbor_index)), values(y.size()) {
    const PointMembers& members = index.members();
    for (Index position = 0; position < y.size(); ++position)
      values[position] = y[members.row(position)];
    for (Index point = 0; members.has_duplicates() && members.begin(point) < y.size(); ++point) {
      double* first = &values[members.begin(point)];
      std::sort(first, first + members.count(point));
      sums.emplace_back();
      for (Index i = 0; i < members.count(point); ++i) sums.back().add(first[i]);
    }
  }
};

/// How the neighbours' responses are aggregated.
struct Pooling {
  Weights weights = Weights::uniform;
  Average average = Average::mean;
  Index classes = 0;  ///< If not 0, the fraction of each class instead of an average.

  bool operator==(const Pooling&) const = default;
};

/// Summarises one query's neighbours for several k at once. The rows that tie with the k-th form a
/// shell. Those inside it count in full, and the shell's rows divide the rest of k equally.
template <class = void>
class Summarizer {
 public:
  Summarizer(const KnnFit<>& fit, const Pooling& pooling)
      : fit_(&fit),
        pooling_(pooling),
        inner_{std::vector<double>(std::max<Index>(pooling.classes, 1))},
        shell_(inner_) {}

  /// After this, run does not allocate unless a row is excluded.
  void reserve(Index hit_count) {
    if (!is_median()) return;
    inner_.runs.reserve(hit_count);
    shell_.runs.reserve(hit_count);
    remaining_runs_.reserve(hit_count);
  }

  /// Calls out(c, column, value) for each of the increasing ks[c]. If `excluded_row` is not -1, the
  /// query is that training row, with response `excluded_value`, and `excluded_count` such rows are
  /// left out.
  template <class Out>
  void run(std::span<const Hit> hits, Rows ks, Index excluded_row, double excluded_value,
           Index excluded_count, const Out& out) {
    const NeighborIndex<>& index = fit_->index;
    excluded_point_ = excluded_row < 0 ? -1 : index.members().point(excluded_row);
    excluded_value_ = excluded_value;
    excluded_count_ = excluded_count;
    nearest_ = -1;
    inner_.clear();
    shell_.clear();
    Index kth = -1;  // The hit with the k-th row.
    Index reached = 0;
    Index first = 0;  // The shell's first hit.
    for (Index c = 0; c < std::ssize(ks); ++c) {
      const Index previous_kth = kth;
      while (reached < ks[c]) reached += count_rows(hits[++kth].point);
      if (kth != previous_kth && (previous_kth < 0 || hits[kth].key != hits[previous_kth].key)) {
        for (; index.is_below_ties(hits[first].key, hits[kth].key); ++first)
          add(hits[first], inner_);
        const Index end = index.find_end_of_ties(hits, kth);
        shell_.clear();
        for (Index h = first; h < end; ++h) add(hits[h], shell_);
      }
      const double shell_fraction =
          static_cast<double>(ks[c] - inner_.rows) / static_cast<double>(shell_.rows);
      const double total = inner_.weight + shell_fraction * shell_.weight;
      for (Index m = 0; m < std::ssize(inner_.sums); ++m) {
        out(c, m,
            is_median() ? compute_median(shell_fraction, total)
                        : (inner_.sums[m] + shell_fraction * shell_.sums[m]) / total);
      }
    }
  }

 private:
  /// Sorted responses of equal weight.
  struct SortedRun {
    const double* begin;
    const double* end;
    double weight;
  };

  /// Sums over some hits.
  struct HitSums {
    std::vector<double> sums;          ///< Of weighted responses, or of each class's weights.
    std::vector<SortedRun> runs = {};  ///< For a median, instead.
    Index rows = 0;
    double weight = 0;

    void clear() {
      for (double& sum : sums) sum = 0;
      runs.clear();
      rows = 0;
      weight = 0;
    }
  };

  [[nodiscard]] bool is_median() const { return pooling_.average == Average::median; }

  [[nodiscard]] Index count_rows(Index point) const {
    return fit_->index.members().count(point) - (point == excluded_point_ ? excluded_count_ : 0);
  }

  /// Hits must first be added in order of distance.
  void add(const Hit& hit, HitSums& part) {
    const Index rows = count_rows(hit.point);
    if (rows == 0) return;
    double weight = 1;
    if (pooling_.weights == Weights::distance) {  // Relative to the nearest, so never infinite.
      const double distance = fit_->index.distance(hit.key);
      if (nearest_ < 0) nearest_ = distance;
      weight = distance > nearest_ ? nearest_ / distance : 1;
    }
    part.rows += rows;
    part.weight += weight * static_cast<double>(rows);
    add_responses(hit.point, weight, part);
  }

  void add_responses(Index point, double weight, HitSums& part) const {
    const PointMembers& members = fit_->index.members();
    const double* begin = &fit_->values[members.begin(point)];
    const double* end = begin + members.count(point);
    const bool is_excluded = point == excluded_point_;
    if (pooling_.classes > 0) {
      while (begin != end) {
        const double* next = end - begin == 1 ? end : std::upper_bound(begin, end, *begin);
        const Index count =
            (next - begin) - (is_excluded && *begin == excluded_value_ ? excluded_count_ : 0);
        part.sums[static_cast<Index>(*begin)] += weight * static_cast<double>(count);
        begin = next;
      }
    } else if (is_median()) {
      const double* excluded_begin =
          is_excluded ? std::lower_bound(begin, end, excluded_value_) : end;
      if (excluded_begin != begin) part.runs.push_back({begin, excluded_begin, weight});
      if (end - excluded_begin > excluded_count_)
        part.runs.push_back({excluded_begin + excluded_count_, end, weight});
    } else if (end - begin == 1) {
      part.sums[0] += weight * *begin;
    } else {
      // Extended precision, so removing an outlier is exact.
      DoubleDouble<> sum = fit_->sums[point];
      for (Index i = 0; is_excluded && i < excluded_count_; ++i) sum.add(-excluded_value_);
      part.sums[0] += weight * (sum.high + sum.low);
    }
  }

  /// The weighted median: midway between the two values at which half the weight is reached and
  /// passed.
  double compute_median(double shell_fraction, double total) {
    const double low = select_by_weight(shell_fraction, total / 2 * (1 - tie_tolerance));
    const double high = select_by_weight(shell_fraction, total / 2 * (1 + tie_tolerance));
    return low == high ? low : low / 2 + high / 2;
  }

  /// The least value up to which the weight reaches `target`, by quickselect over the runs.
  double select_by_weight(double shell_fraction, double target) {
    remaining_runs_ = inner_.runs;
    for (const SortedRun& run : shell_.runs)
      remaining_runs_.push_back({run.begin, run.end, run.weight * shell_fraction});
    double result = 0;
    double below = 0;
    while (!remaining_runs_.empty()) {
      const SortedRun& middle = remaining_runs_[remaining_runs_.size() / 2];
      const double pivot = middle.begin[(middle.end - middle.begin) / 2];
      double reached = below;
      for (const SortedRun& run : remaining_runs_) {
        reached += run.weight *
                   static_cast<double>(std::upper_bound(run.begin, run.end, pivot) - run.begin);
      }
      const bool has_reached_target = reached >= target;
      if (has_reached_target) {
        result = pivot;
      } else {
        below = reached;
      }
      std::size_t kept = 0;
      for (SortedRun run : remaining_runs_) {
        if (has_reached_target) {
          run.end = std::lower_bound(run.begin, run.end, pivot);
        } else {
          run.begin = std::upper_bound(run.begin, run.end, pivot);
        }
        remaining_runs_[kept] = run;
        kept += run.begin != run.end ? 1 : 0;
      }
      remaining_runs_.resize(kept);
    }
    return result;
  }

  const KnnFit<>* fit_;
  Pooling pooling_;
  Index excluded_point_ = -1;
  double excluded_value_ = 0;
  Index excluded_count_ = 0;
  double nearest_ = -1;
  HitSums inner_;
  HitSums shell_;
  std::vector<SortedRun> remaining_runs_;
};

}  // namespace statlearn::detail
