#pragma once

#include <statlearn/core/floating_point.hpp>
#include <statlearn/kernels/isa.hpp>
#include <statlearn/tree/detail/node_split.hpp>

// The best split of one column. Rows enter only through their sums: first the weight, and then the
// weighted sum of each response, or of each class's indicator.
//
// A column comes as groups of rows in increasing order, with size(), add(g, sums),
// add_missing(sums), is_empty(g), lowest(g), highest(g), and code(g), which is -1 if they are not
// bins.

namespace statlearn::detail {

/// The constraints on a node's splits.
struct SplitRule {
  const double* total = nullptr;  ///< The node's sums.
  Index width = 2;                ///< Their number.
  double min_weight = 1;          ///< The weight that each side must have.
  double tolerance = 0;           ///< Gains this close are tied, and the first one found wins.
  bool entropy = false;  ///< Otherwise the sum of squares, which for indicators is Gini's index.
  double lambda = 0;     ///< Added to the weight of each side.
  /// The prior weight that shrinks levels to the mean before they are ordered.
  double level_prior = 0;
};

/// Many classes are taken two at a time.
using SumPair = Eigen::Array2d;

inline double x_log_x(double x) { return x > 0 ? x * std::log(x) : 0; }

/// Keeps the best split among the columns that it scans. Width is 2, or 0 for any.
template <Index Width>
class SplitScanner {
 public:
  /// A split must gain more than `min_gain`.
  SplitScanner(const SplitRule& rule, double min_gain)
      : rule_(rule), min_gain_(min_gain), scratch_(Width > 0 ? 0 : 2 * rule.width) {
    rule_.min_weight *= 1 - 1e-9;
    if (!rule.entropy) return;
    entropy_ = x_log_x(rule.total[0]);
    for (Index k = 1; k < width(); ++k) entropy_ -= x_log_x(rule.total[k]);
  }

  [[nodiscard]] Index width() const { return Width > 0 ? Width : rule_.width; }
  [[nodiscard]] NodeSplit& best() { return best_; }

  /// Keeps a split that another scanner found, if it is better.
  void consider(NodeSplit split) {
    if (!split.exists() || split.gain <= min_gain_) return;
    min_gain_ = compute_min_gain(split.gain);
    best_ = std::move(split);
  }

  /// Tries each threshold with the missing values on the right, and then with them on the left.
  template <class OrderedGroups>
  void scan_thresholds(Index column, const OrderedGroups& groups) {
    double storage[2];
    double* missing = Width > 0 ? storage : scratch_.data() + width();
    std::fill_n(missing, width(), 0.0);
    groups.add_missing(missing);
    const auto add = [&](Index g, double* sums) { groups.add(g, sums); };
    for (const bool missing_left : {false, true}) {
      if (missing_left && missing[0] == 0) break;
      const ScanResult result = scan(groups.size(), missing_left ? missing : nullptr, add);
      if (result.step < 0) continue;
      Index next = result.step + 1;
      while (next < groups.size() && groups.is_empty(next)) ++next;
      best_ = {.column = column,
               .gain = result.gain,
               .last_left_code = groups.code(result.step),
               .missing_right = missing[0] > 0 ? !missing_left : is_lighter(result.weight),
               .saw_missing = missing[0] > 0};
      if (next < groups.size())
        best_.threshold = compute_threshold(groups.highest(result.step), groups.lowest(next));
    }
  }

  /// Tries subsets of the levels, among which the missing values count as one. For one response or
  /// two classes the best is a run of the levels in the order of their means (ESL, 2nd ed., section
  /// 9.2.4). More classes need every subset; past ten levels each class's order is tried instead.
  template <class OrderedGroups>
  void scan_subsets(Index column, const OrderedGroups& groups) {
    const Levels levels = list_levels(groups);
    const Index count = std::ssize(levels.values);
    if (count < 2) return;
    std::vector<bool> left(count);
    if (width() > 3 &&
        count <= 10) {  // In Gray's code each subset differs from the last by one level.
      const auto gray = [](Index step) { return (step + 1) ^ ((step + 1) >> 1); };
      const ScanResult result =
          scan<false>((Index{1} << (count - 1)) - 1, nullptr, [&](Index step, double* sums) {
            const Index l = std::countr_zero<std::uint64_t>(step + 1);
            const double sign = (gray(step) >> l & 1) != 0 ? 1 : -1;
            for (Index k = 0; k < width(); ++k) sums[k] += sign * levels.sums[l * width() + k];
          });
      if (result.step < 0) return;
      for (Index l = 0; l < count; ++l) left[l] = (gray(result.step) >> l & 1) != 0;
      return keep_subset(column, result, levels.values, left);
    }
    for (Index response = 1; response < (width() > 3 ? width() : 2); ++response) {
      const std::vector<std::pair<double, Index>> order = sort_by_mean(levels, response);
      const ScanResult result = scan(count - 1, nullptr, [&](Index step, double* sums) {
        for (Index k = 0; k < width(); ++k)
          sums[k] += levels.sums[order[step].second * width() + k];
      });
      if (result.step < 0) continue;
      for (Index l = 0; l < count; ++l) left[order[l].second] = l <= result.step;
      keep_subset(column, result, levels.values, left);
    }
  }

 private:
  static constexpr Index chunk_size = 8;

  struct ScanResult {
    Index step = -1;
    double gain = 0;
    double weight = 0;  ///< Of the left side.
  };

  struct Levels {
    std::vector<double> values;
    std::vector<double> sums;
  };

  [[nodiscard]] double compute_min_gain(double gain) const {
    return gain * (1 + 1e-10) + rule_.tolerance;
  }
  [[nodiscard]] bool is_lighter(double weight) const {
    return 2 * weight < rule_.total[0] * (1 - 1e-10);
  }

  /// Moves rows by move(step, sums), only to the left side if OneWay, and finds the step that gains
  /// most, if any exceeds the minimum gain. With weights a and b on the sides, and sums s on the
  /// left and t in all, the sum of squares falls by (s (a + b) - t a)^2 / (a b (a + b)), in which
  /// no large squares cancel.
  template <bool OneWay = true, class Move>
  ScanResult scan(Index steps, const double* start, const Move& move) {
    double storage[2];
    double* left = Width > 0 ? storage : scratch_.data();
    for (Index k = 0; k < width(); ++k) left[k] = start != nullptr ? start[k] : 0;
    const double* total = rule_.total;
    const double regularized_weight = total[0] + 2 * rule_.lambda;
    const double min_weight = rule_.min_weight;
    const double max_weight_left = total[0] - min_weight;
    double min_gain = min_gain_;
    ScanResult result;
    for (Index step = 0; step < steps; ++step) {
      if (Width == 2 && OneWay && step % chunk_size == 0) {
        while (step + chunk_size < steps && try_skip_chunk(step, left, min_gain, move))
          step += chunk_size;
      }
      move(step, left);
      if (OneWay && left[0] > max_weight_left) break;
      if (left[0] < min_weight || left[0] > max_weight_left) continue;
      double reduction = 0;
      double divisor = 1;
      if (Width == 0 && rule_.entropy) {
        reduction = entropy_ - x_log_x(left[0]) - x_log_x(total[0] - left[0]);
        for (Index k = 1; k < width(); ++k)
          reduction += x_log_x(left[k]) + x_log_x(total[k] - left[k]);
      } else {
        const double a = left[0] + rule_.lambda;
        reduction = square(left[1] * regularized_weight - total[1] * a);
        if (Width == 0) {
          SumPair pair_sums = SumPair::Zero();
          for (Index k = 2; k + 1 < width(); k += 2)
            pair_sums += (SumPair::Map(left + k) * regularized_weight - SumPair::Map(total + k) * a)
                             .square();
          reduction +=
              pair_sums.sum() + (width() % 2 == 0 ? 0
                                                  : square(left[width() - 1] * regularized_weight -
                                                           total[width() - 1] * a));
        }
        divisor = a * (regularized_weight - a) * regularized_weight;
      }
      if (reduction <= min_gain * divisor) continue;
      result = {step, std::max(reduction / divisor, 0.0), left[0]};
      min_gain = compute_min_gain(result.gain);
    }
    min_gain_ = min_gain;
    return result;
  }

  /// Skips a chunk of steps if an upper bound on their gains does not exceed `min_gain`.
  template <class Move>
  [[gnu::always_inline]] bool try_skip_chunk(Index first, double* left, double min_gain,
                                             const Move& move) const {
    const double* total = rule_.total;
    double sums[] = {left[0], left[1]};
    move(first, sums);
    const double lightest = std::max(sums[0], rule_.min_weight) + rule_.lambda;
    if (sums[0] > total[0] - rule_.min_weight) return false;
    double lowest = sums[1];
    double highest = sums[1];
    STATLEARN_UNROLL
    for (Index step = 1; step < chunk_size; ++step) {
      move(first + step, sums);
      lowest = std::min(lowest, sums[1]);
      highest = std::max(highest, sums[1]);
    }
    const double regularized_weight = total[0] + 2 * rule_.lambda;
    const double heaviest = std::min(sums[0], total[0] - rule_.min_weight) + rule_.lambda;
    const double bound =
        std::max(highest * regularized_weight - std::min(total[1] * lightest, total[1] * heaviest),
                 std::max(total[1] * lightest, total[1] * heaviest) - lowest * regularized_weight);
    if (sums[0] >= rule_.min_weight &&
        square(bound) > min_gain * (std::min(lightest * (regularized_weight - lightest),
                                             heaviest * (regularized_weight - heaviest)) *
                                    regularized_weight))
      return false;
    left[0] = sums[0];
    left[1] = sums[1];
    return true;
  }

  template <class OrderedGroups>
  [[nodiscard]] Levels list_levels(const OrderedGroups& groups) const {
    Levels levels{{}, std::vector<double>((groups.size() + 1) * width(), 0.0)};
    const auto next = [&] { return levels.sums.data() + std::ssize(levels.values) * width(); };
    for (Index g = 0; g < groups.size(); ++g) {
      if (groups.is_empty(g)) continue;
      groups.add(g, next());
      levels.values.push_back(groups.lowest(g));
    }
    groups.add_missing(next());
    if (*next() > 0) levels.values.push_back(std::numeric_limits<double>::quiet_NaN());
    return levels;
  }

  [[nodiscard]] std::vector<std::pair<double, Index>> sort_by_mean(const Levels& levels,
                                                                   Index response) const {
    const double mean = rule_.total[response] / rule_.total[0];
    std::vector<std::pair<double, Index>> order(levels.values.size());
    double bound = std::sqrt(rule_.tolerance / rule_.total[0]);
    for (Index l = 0; l < std::ssize(order); ++l) {
      const double* sums = &levels.sums[l * width()];
      order[l] = {(sums[response] - mean * sums[0]) / (sums[0] + rule_.level_prior), l};
      bound = std::max(bound, std::abs(order[l].first));
    }
    // Means that differ only by rounding are tied, and go by their levels.
    for (auto& [key, level] : order) key = bound > 0 ? std::round(key / bound * 0x1p26) : 0;
    std::sort(order.begin(), order.end());
    return order;
  }

  /// The lighter side is the one listed, so a level that the node has not seen joins the heavier.
  void keep_subset(Index column, const ScanResult& result, const std::vector<double>& levels,
                   const std::vector<bool>& left) {
    const bool is_even = !is_lighter(result.weight) && !is_lighter(rule_.total[0] - result.weight);
    const bool listed = is_even ? !left[0] : is_lighter(result.weight);
    best_ = {.column = column, .gain = result.gain, .by_level = true};
    for (std::size_t l = 0; l < levels.size(); ++l) {
      if (is_nan(levels[l])) {
        best_.saw_missing = true;
        best_.missing_right = left[l] == listed;
      } else {
        (left[l] == listed ? best_.levels : best_.other_levels).push_back(levels[l]);
      }
    }
  }

  SplitRule rule_;
  double min_gain_;
  double entropy_ = 0;  ///< Of the node, times its weight.
  std::vector<double> scratch_;
  NodeSplit best_;
};

/// Groups that are the bins of a histogram: bin get_code(g) for each g.
template <Index Width, class GetCode>
struct BinGroups {
  const BinnedColumn* column;
  const double* cells;  ///< The sums of each bin in turn.
  Index width;
  Index count;
  GetCode get_code;

  [[nodiscard]] Index size() const { return count; }
  [[nodiscard]] int code(Index g) const { return static_cast<int>(get_code(g)); }
  [[nodiscard]] double lowest(Index g) const { return column->lowest[get_code(g)]; }
  [[nodiscard]] double highest(Index g) const { return column->highest[get_code(g)]; }
  [[nodiscard]] bool is_empty(Index g) const { return cells[get_code(g) * width] == 0; }
  void add(Index g, double* sums) const { add_bin(get_code(g), sums); }
  void add_missing(double* sums) const { add_bin(0, sums); }

  void add_bin(Index code, double* sums) const {
    const Index size = Width > 0 ? Width : width;
    const double* bin = cells + code * size;
    Index k = 0;
    for (; Width == 0 && k + 1 < size; k += 2) SumPair::Map(sums + k) += SumPair::Map(bin + k);
    for (; k < size; ++k) sums[k] += bin[k];
  }
};

template <Index Width, class GetCode>
void scan_bins(SplitScanner<Width>& scanner, Index j, const BinnedColumn& column,
               const double* cells, Index count, const GetCode& get_code) {
  const BinGroups<Width, GetCode> groups{&column, cells, scanner.width(), count, get_code};
  column.is_category ? scanner.scan_subsets(j, groups) : scanner.scan_thresholds(j, groups);
}

}  // namespace statlearn::detail
