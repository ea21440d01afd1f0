#pragma once

#include <statlearn/tree/detail/grow.hpp>
#include <statlearn/tree/detail/histogram.hpp>
#include <statlearn/tree/detail/row_shards.hpp>
#include <statlearn/tree/detail/split_scanner.hpp>

// The search of boosting. The derivatives lie on a grid that makes every sum of them exact. So the
// rows can be shared among any number of threads, and the larger child's histogram is its parent's
// less the smaller child's (Ke and others 2017), with bitwise identical results.

namespace statlearn::detail {

struct HistogramOptions {
  double min_leaf = 1;
  double lambda = 0;
  double min_hessian = 0;         ///< The sum of second derivatives that a leaf must have.
  bool can_reuse_leaves = false;  ///< Whether the loss and options permit prepare_next_root.
  Index max_leaves = 31;
  Index copied_columns = 0;  ///< At most, as in ColumnCopies.
  /// Beyond this many bins in all, leaves keep no histogram for their children.
  Index max_retained_bins = Index{1} << 24;
};

template <class = void>
class HistogramSearch {
 public:
  HistogramSearch(const TreeData<>& data, const HistogramOptions& options, Index threads)
      : data_(&data),
        options_(options),
        shards_(data, threads, options.copied_columns),
        bin_count_(count_bins(data.bins)),
        pool_(bin_count_) {
    const Index leaf_bin_count =
        std::min(options.max_leaves, options.max_retained_bins) * bin_count_;
    reuses_leaves_ =
        options.can_reuse_leaves &&
        leaf_bin_count <= std::min(options.max_retained_bins, data.X.rows() * data.X.cols() / 2);
    for (Index s = 0; s < shards_.size(); ++s)
      shard_histograms_.emplace_back(s > 0 ? bin_count_ : 0);
  }

  /// Grows a tree on some columns, and on the rows for which is_sampled(row).
  template <class IsSampled>
  GrownTree grow_tree(const DerivativePair* derivatives, const std::vector<Index>& columns,
                      const IsSampled& is_sampled, const GrowthLimits& limits) {
    derivatives_ = derivatives;
    layout_ = {columns};
    for (const Index j : columns)
      layout_.starts.push_back(layout_.starts.back() +
                               HistogramLayout::get_padded_size(data_->bins[j]));
    shards_.assign_root(is_sampled);
    return grow(*this, limits);
  }

  [[nodiscard]] std::span<const RowShard> shards() const { return shards_.get_all(); }
  [[nodiscard]] const DerivativePair& sums(Index t) const { return nodes_[t].sums; }

  /// Of all the nodes' histograms, in use or free.
  [[nodiscard]] Index count_allocated_bins() const { return pool_.count_allocated_bins(); }

  /// Under squared error a leaf's step subtracts step * weight from each of its sums. So the next
  /// root's histogram follows from those of the leaves, with no pass over the rows.
  void prepare_next_root(const Tree& tree, const std::vector<double>& steps) {
    if (!reuses_leaves_) return;
    next_root_ = pool_.acquire();
    for_each_range(bin_count_, 2048, [&](Index first, Index count) {
      DerivativePair* root = next_root_.data() + first;
      std::fill_n(root, count, DerivativePair::Zero());
      for (Index t = 0; t < tree.size(); ++t) {
        if (!tree.is_leaf(t)) continue;
        const DerivativePair* leaf = nodes_[t].histogram.data() + first;
        const DerivativePair change{0, steps[t]};
        for (Index b = 0; b < count; ++b) root[b] += leaf[b] - change * leaf[b][0];
      }
    });
  }

  NodeSplit find_root_split() {
    for (NodeState& node : nodes_) pool_.release(node.histogram);
    nodes_.assign(1, {.weight = shards_.sum_last_node_weight()});
    if (next_root_.size() == 0) return build_and_search(0, -1)[0];
    nodes_[0].histogram = std::move(next_root_);
    nodes_[0].sums = sum_first_column(nodes_[0].histogram);
    return record_split(0, search_columns(0, 0, layout_.size()));
  }

  std::array<NodeSplit, 2> split_node(Index t, NodeSplit& split, bool search_children) {
    shards_.split_node(t, split);
    const double right_weight = shards_.sum_last_node_weight();
    const Index left = std::ssize(nodes_);
    nodes_.push_back({nodes_[t].sums - nodes_[t].right_sums, nodes_[t].weight - right_weight});
    nodes_.push_back({nodes_[t].right_sums, right_weight});
    send_unseen_to_heavier(split, left);
    if (!reuses_leaves_ && !(search_children && (can_split(left) || can_split(left + 1)))) {
      pool_.release(nodes_[t].histogram);
      return {};
    }
    if (nodes_[t].histogram.size() == 0)
      return {build_and_search(left, -1)[0], build_and_search(left + 1, -1)[0]};
    const Index small = shards_.count_rows(left) <= shards_.count_rows(left + 1) ? left : left + 1;
    const Index large = 2 * left + 1 - small;
    nodes_[large].histogram = std::move(nodes_[t].histogram);
    std::array<NodeSplit, 2> splits = build_and_search(small, large);
    if (small != left) std::swap(splits[0], splits[1]);
    return search_children ? splits : std::array<NodeSplit, 2>();
  }

 private:
  struct NodeState {
    DerivativePair sums = DerivativePair::Zero();
    double weight = 0;
    DerivativePair right_sums = DerivativePair::Zero();  ///< Under its best split.
    Histogram histogram = {};
  };

  static Index count_bins(const Bins<>& bins) {
    Index count = 0;
    for (Index j = 0; j < bins.columns(); ++j) count += HistogramLayout::get_padded_size(bins[j]);
    return count;
  }

  [[nodiscard]] bool can_split(Index t) const {
    return nodes_[t].weight * (1 + 1e-9) >= 2 * options_.min_leaf;
  }

  /// The scan compared second derivatives. Only the partition shows which side has more weight.
  void send_unseen_to_heavier(NodeSplit& split, Index left) {
    const bool is_right_heavier = nodes_[left + 1].weight > nodes_[left].weight * (1 + 1e-10);
    if (!split.by_level && !split.saw_missing) split.missing_right = is_right_heavier;
    if (!split.by_level || !is_right_heavier) return;
    split.levels.swap(split.other_levels);
    split.missing_right = split.saw_missing && !split.missing_right;
    std::swap(nodes_[left], nodes_[left + 1]);
    shards_.swap_siblings(left);
  }

  /// Builds node t's histogram from its rows. Any sibling holds the parent's histogram, from which
  /// node t's is subtracted. Returns the best split of each.
  std::array<NodeSplit, 2> build_and_search(Index t, Index sibling) {
    nodes_[t].histogram = pool_.acquire();
    const Index updates = shards_.count_rows(t) * layout_.size();
    const bool by_shards = shards_.size() > 1 && updates > 8 * layout_.starts.back();
    if (by_shards) {
      parallel_for(shards_.size(), [&](Index s) {
        fill_histogram(s == 0 ? nodes_[t].histogram : shard_histograms_[s], t,
                       shards().subspan(s, 1), 0, layout_.size());
      });
    }
    if (t == 0) nodes_[0].sums = compute_root_sums(by_shards);
    const Index size = std::clamp<Index>(layout_.size() / 4, 4, 32);
    const Index tasks = divide_up(layout_.size(), size);
    std::vector<std::array<NodeSplit, 2>> task_splits(tasks);
    run_strided_tasks(tasks, updates + 4 * layout_.starts.back() > 8192, [&](Index task) {
      const Index first = task * size;
      const Index count = std::min(size, layout_.size() - first);
      const auto get_slice = [&](Histogram& histogram) {
        return map_columns(histogram, first, count);
      };
      if (!by_shards) fill_histogram(nodes_[t].histogram, t, shards(), first, count);
      for (Index s = 1; by_shards && s < shards_.size(); ++s)
        get_slice(nodes_[t].histogram) += get_slice(shard_histograms_[s]);
      task_splits[task][0] = search_columns(t, first, count);
      if (sibling < 0) return;
      get_slice(nodes_[sibling].histogram) -= get_slice(nodes_[t].histogram);
      task_splits[task][1] = search_columns(sibling, first, count);
    });
    return {select_best_split(t, task_splits, 0),
            sibling >= 0 ? select_best_split(sibling, task_splits, 1) : NodeSplit()};
  }

  [[nodiscard]] DerivativePair sum_first_column(const Histogram& histogram) const {
    DerivativePair sums = DerivativePair::Zero();
    for (Index code = 0; code < layout_.starts[1]; ++code) sums += histogram[code];
    return sums;
  }

  [[nodiscard]] DerivativePair compute_root_sums(bool by_shards) const {
    DerivativePair sums = DerivativePair::Zero();
    for (Index s = 0; s < shards_.size(); ++s) {
      if (by_shards) {
        sums += sum_first_column(s == 0 ? nodes_[0].histogram : shard_histograms_[s]);
      } else {
        for (const std::uint32_t row : shards()[s].nodes[0]) sums += derivatives_[row];
      }
    }
    return sums;
  }

  /// The values of a histogram for columns first..first + count of the layout.
  Eigen::Map<Eigen::ArrayXd> map_columns(Histogram& histogram, Index first, Index count) const {
    return {histogram[layout_.starts[first]].data(),
            2 * (layout_.starts[first + count] - layout_.starts[first])};
  }

  void fill_histogram(Histogram& histogram, Index t, std::span<const RowShard> shards, Index first,
                      Index count) const {
    map_columns(histogram, first, count).setZero();
    const HistogramKernel<> kernel{data_->bins, layout_, derivatives_, histogram.data()};
    for (const RowShard& shard : shards) kernel.add(shard.nodes[t], first, count);
  }

  /// A side's row count is estimated from its fraction of the second derivatives.
  [[nodiscard]] SplitScanner<2> make_scanner(Index t) const {
    const NodeState& node = nodes_[t];
    const double min_weight =
        std::max(options_.min_leaf * node.sums[0] / node.weight, options_.min_hessian);
    // A gain that is only rounding does not count.
    return {{.total = node.sums.data(),
             .min_weight = min_weight,
             .lambda = options_.lambda,
             .level_prior = min_weight},
            compute_gain_bias(t) + 1e-20 * square(node.sums[1]) / node.sums[0]};
  }

  /// A scanner measures gains from a parent that has both children's lambda, which overstates them
  /// by this amount.
  [[nodiscard]] double compute_gain_bias(Index t) const {
    const DerivativePair& sums = nodes_[t].sums;
    return square(sums[1]) / (sums[0] + options_.lambda) *
           (options_.lambda / (sums[0] + 2 * options_.lambda));
  }

  [[nodiscard]] NodeSplit search_columns(Index t, Index first, Index count) const {
    if (!can_split(t)) return {};
    SplitScanner<2> scanner = make_scanner(t);
    for (Index c = first; c < first + count; ++c) {
      const BinnedColumn& column = data_->bins[layout_.columns[c]];
      scan_bins(scanner, layout_.columns[c], column, nodes_[t].histogram[layout_.starts[c]].data(),
                column.size() - 1, [](Index g) { return g + 1; });
    }
    return std::move(scanner.best());
  }

  NodeSplit select_best_split(Index t, std::vector<std::array<NodeSplit, 2>>& task_splits,
                              Index child) {
    SplitScanner<2> scanner = make_scanner(t);
    for (std::array<NodeSplit, 2>& splits : task_splits) scanner.consider(std::move(splits[child]));
    return record_split(t, std::move(scanner.best()));
  }

  /// Records the sums on the right of a node's best split, and releases its histogram if that is no
  /// longer needed.
  NodeSplit record_split(Index t, NodeSplit split) {
    NodeState& node = nodes_[t];
    if (split.exists()) {
      split.gain -= compute_gain_bias(t);
      const BinnedColumn& column = data_->bins[split.column];
      const Index c =
          std::lower_bound(layout_.columns.begin(), layout_.columns.end(), split.column) -
          layout_.columns.begin();
      for (Index code = 0; code < column.size(); ++code) {
        if (split.goes_right(column.lowest[code]))
          node.right_sums += node.histogram[layout_.starts[c] + code];
      }
    }
    if (!reuses_leaves_ &&
        (!split.exists() || pool_.count_used_bins() > options_.max_retained_bins))
      pool_.release(node.histogram);
    return split;
  }

  const TreeData<>* data_;
  HistogramOptions options_;
  RowShards<> shards_;
  Index bin_count_;
  HistogramPool<> pool_;
  std::vector<Histogram> shard_histograms_;  ///< The first shard writes to the node's instead.
  bool reuses_leaves_ = false;
  Histogram next_root_;
  const DerivativePair* derivatives_ = nullptr;
  HistogramLayout layout_;
  std::vector<NodeState> nodes_;
};

}  // namespace statlearn::detail
