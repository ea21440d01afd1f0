#pragma once

#include <span>
#include <vector>

#include <statlearn/tree/detail/column_copies.hpp>
#include <statlearn/tree/detail/node_split.hpp>

namespace statlearn::detail {

/// Runs work(task) for each task, in parallel if `is_parallel`. A task tends to get the same thread
/// on every call, and so finds its data in that thread's cache.
inline void run_strided_tasks(Index count, bool is_parallel, FunctionRef<void(Index)> work) {
  const Index workers = is_parallel ? std::min<Index>(count, count_free_threads()) : 1;
  parallel_for(workers, [&](Index first) {
    for (Index task = first; task < count; task += workers) work(task);
  });
}

/// The training rows of one thread.
struct RowShard {
  std::vector<std::uint32_t> rows = {};  ///< Those that the tree is grown on.
  std::vector<std::uint32_t> unsampled_rows = {};
  std::vector<RowList> nodes = {};  ///< Each node's range of `rows`.
  Buffer<std::uint32_t> scratch = {};
  double last_node_weight = 0;
};

/// The rows of each node of a growing tree, partitioned among threads.
template <class = void>
class RowShards {
 public:
  RowShards(const TreeData<>& data, Index threads, Index max_copied_columns)
      : data_(&data),
        copies_(data.bins, data.X.rows(), max_copied_columns),
        shards_(std::clamp<Index>(data.X.rows() / (8 * chunk_size), 1, threads)) {
    for (RowShard& shard : shards_) {
      shard.scratch = Buffer<std::uint32_t>(data.X.rows() / size() + chunk_size);
      shard.rows.resize(shard.scratch.size() + prefetch_distance);
    }
  }

  [[nodiscard]] Index size() const { return std::ssize(shards_); }
  [[nodiscard]] std::span<const RowShard> get_all() const { return shards_; }

  /// Starts a tree whose root has the rows for which is_sampled(row).
  template <class IsSampled>
  void assign_root(const IsSampled& is_sampled) {
    parallel_for(size(), [&](Index s) { fill_shard(s, is_sampled); });
  }

  /// Appends the two children of node t.
  void split_node(Index t, const NodeSplit& split) {
    const Index row_count = count_rows(t);
    const std::uint8_t* copy = copies_.prepare_partition(split.column, row_count);
    run_strided_tasks(size(), row_count > 4096, [&](Index s) {
      RowShard& shard = shards_[s];
      const RowList rows = shard.nodes[t];
      const Index left_count = partition_rows(*data_, split, rows, shard.scratch.data(), copy);
      shard.nodes.push_back(rows.first(left_count));
      shard.nodes.push_back(rows.subspan(left_count));
      update_last_node_weight(shard);
    });
  }

  void swap_siblings(Index left) {
    for (RowShard& shard : shards_) std::swap(shard.nodes[left], shard.nodes[left + 1]);
  }

  [[nodiscard]] double sum_last_node_weight() const {
    double weight = 0;
    for (const RowShard& shard : shards_) weight += shard.last_node_weight;
    return weight;
  }

  [[nodiscard]] Index count_rows(Index t) const {
    Index count = 0;
    for (const RowShard& shard : shards_) count += std::ssize(shard.nodes[t]);
    return count;
  }

 private:
  /// Chunks of rows are assigned round-robin, so that sorted data gives balanced shards.
  static constexpr Index chunk_size = 1024;

  template <class IsSampled>
  void fill_shard(Index s, const IsSampled& is_sampled) {
    RowShard& shard = shards_[s];
    const Index n = data_->X.rows();
    std::uint32_t* sampled = shard.rows.data();
    std::uint32_t* unsampled = shard.scratch.data();
    for (Index first = s * chunk_size; first < n; first += size() * chunk_size) {
      for (Index row = first, end = std::min(first + chunk_size, n); row < end; ++row) {
        const auto step = static_cast<Index>(is_sampled(row));
        *sampled = *unsampled = static_cast<std::uint32_t>(row);
        sampled += step;
        unsampled += 1 - step;
      }
    }
    shard.unsampled_rows.assign(shard.scratch.data(), unsampled);
    shard.nodes.assign(1, {shard.rows.data(), sampled});
    update_last_node_weight(shard);
  }

  void update_last_node_weight(RowShard& shard) const {
    const double* weights = data_->X.weights;
    auto weight = static_cast<double>(weights == nullptr ? shard.nodes.back().size() : 0);
    if (weights != nullptr) {
      for (const std::uint32_t row : shard.nodes.back()) weight += weights[row];
    }
    shard.last_node_weight = weight;
  }

  const TreeData<>* data_;
  ColumnCopies<> copies_;
  std::vector<RowShard> shards_;
};

}  // namespace statlearn::detail
