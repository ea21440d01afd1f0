#pragma once

#include <array>
#include <atomic>

#include <statlearn/core/parallel.hpp>
#include <statlearn/neighbors/detail/nearest.hpp>
#include <statlearn/neighbors/detail/points.hpp>

namespace statlearn::detail {

/// A k-d tree (Friedman, Bentley and Finkel 1977) over distinct points, which it keeps in the order
/// of its leaves.
template <class = void>
class KdTree {
 public:
  explicit KdTree(Points points) : points_(std::move(points)), point_indices_(points_.count) {
    const auto n = static_cast<int>(points_.count);
    for (int i = 0; i < n; ++i) point_indices_[i] = i;
    Builder builder{this, Buffer<Node>(2 * points_.count), Buffer<int>(n + 1)};
    builder.nodes[0] = Node::leaf(0, n);
    // The top levels are split in parallel, and then each subtree is a task.
    std::vector<int> level{0};
    int depth = 0;
    for (; n >> depth > 4096 && depth < 6; ++depth) {
      parallel_for(std::ssize(level), [&](Index i) { builder.split(level[i]); });
      std::vector<int> next;
      for (const int node_index : level) {
        const Node& node = builder.nodes[node_index];
        if (node.column >= 0) next.insert(next.end(), {node.first, node.first + 1});
      }
      level = std::move(next);
    }
    parallel_for(std::ssize(level), [&](Index i) { builder.grow(level[i], depth); });
    nodes_.assign(builder.nodes.data(), builder.nodes.data() + builder.node_count);
  }

  [[nodiscard]] Index size() const { return points_.count; }

  /// Adds the hits of each query to `out`. `axis_keys` has a zero for each column, before and
  /// after.
  template <bool Manhattan>
  void search(const Points& queries, NearestCollector<>& nearest, std::vector<double>& axis_keys,
              Neighborhoods& out) const {
    // The traversal holds both by value, which saves the recursion an indirection.
    Traversal<Manhattan> traversal{this, std::move(nearest), std::move(axis_keys)};
    for (Index q = 0; q < queries.count; ++q) {
      traversal.query = queries[q];
      traversal.visit(0, 0);
      traversal.nearest.finish(out, [&](Index position) { return point_indices_[position]; });
    }
    out.distance_count = traversal.distance_count;
    nearest = std::move(traversal.nearest);
    axis_keys = std::move(traversal.axis_keys);
  }

  /// The points, back in the order in which they were given.
  [[nodiscard]] Points points() const {
    Points original{points_.count, points_.columns,
                    Buffer<double>(points_.count * points_.columns)};
    for (Index i = 0; i < original.count; ++i)
      std::copy_n(points_[i], original.columns, original[point_indices_[i]]);
    return original;
  }

 private:
  static constexpr int leaf_size = 24;
  static constexpr int max_depth = 96;  ///< Bounds the recursion. A deeper node stays a leaf.

  struct Node {
    double left_max;
    double right_min;
    int column;  ///< -1 for a leaf.
    int first;   ///< The left child, which the right one follows; or a leaf's first point.
    int end;

    static Node leaf(int first, int end) { return {0, 0, -1, first, end}; }
  };

  struct Builder {
    KdTree* tree;
    Buffer<Node> nodes;
    Buffer<int> scratch;  ///< Each node uses the entries of its own points.
    std::atomic<int> node_count = 1;

    void grow(int node_index, int depth) {
      if (depth == max_depth || !split(node_index)) return;
      grow(nodes[node_index].first, depth + 1);
      grow(nodes[node_index].first + 1, depth + 1);
    }

    /// Splits a leaf in two, unless it is small.
    bool split(int node_index) {
      const int first = nodes[node_index].first;
      const int end = nodes[node_index].end;
      if (end - first <= leaf_size) return false;
      const auto [column, threshold] = choose_split(first, end);
      Points& points = tree->points_;
      const Index p = points.columns;
      const double* keys = points[0] + column;

      int middle = first;
      for (int i = first; i < end; ++i) middle += keys[i * p] < threshold ? 1 : 0;
      // As many points are misplaced on one side as on the other. Listing them needs no branch.
      int* misplaced = &scratch[first];
      int count = 0;
      for (int i = first; i < end; ++i) {
        misplaced[count] = i;
        count += (keys[i * p] < threshold) != (i < middle) ? 1 : 0;
      }
      for (int m = 0; m < count / 2; ++m) {
        const int a = misplaced[m];
        const int b = misplaced[count / 2 + m];
        std::swap_ranges(points[a], points[a] + p, points[b]);
        std::swap(tree->point_indices_[a], tree->point_indices_[b]);
      }

      Node node{-infinity, infinity, column, node_count.fetch_add(2), 0};
      for (int i = first; i < middle; ++i) node.left_max = std::max(node.left_max, keys[i * p]);
      for (int i = middle; i < end; ++i) node.right_min = std::min(node.right_min, keys[i * p]);
      nodes[node.first] = Node::leaf(first, middle);
      nodes[node.first + 1] = Node::leaf(middle, end);
      nodes[node_index] = node;
      return true;
    }

    /// The most spread column of a sample, and a threshold near its median with sampled points on
    /// both sides. There is one, since the points are distinct.
    [[nodiscard]] std::pair<int, double> choose_split(int first, int end) const {
      const Points& points = tree->points_;
      std::array<double, 63> sample{};
      const int size = end - first > 1024 ? 63 : 9;
      const Index step = (end - first) / size;
      const auto value = [&](int s, Index j) { return points[first + step / 2 + s * step][j]; };
      int column = 0;
      double max_spread = -1;
      for (int j = 0; j < points.columns; ++j) {
        double spread = 0;
        for (int s = 0; s < size; ++s) {
          spread += std::abs(value(s, j) - value((s + size / 2) % size, j));
        }
        if (spread > max_spread) column = j;
        max_spread = std::max(max_spread, spread);
      }
      for (int s = 0; s < size; ++s) sample[s] = value(s, column);
      std::nth_element(sample.begin(), sample.begin() + size / 2, sample.begin() + size);
      const double median = sample[size / 2];
      int below = 0;
      int above = 0;
      for (int s = 0; s < size; ++s) {
        below += sample[s] < median ? 1 : 0;
        above += sample[s] > median ? 1 : 0;
      }
      return {column, below >= above ? median : std::nextafter(median, infinity)};
    }
  };

  template <bool Manhattan>
  struct Traversal {
    const KdTree* tree;
    NearestCollector<> nearest;
    /// Each column's contribution to the key from the query to the cell.
    std::vector<double> axis_keys;
    const double* query = nullptr;
    Index distance_count = 0;

    void visit(int node_index, double cell_key) {
      const Node& node = tree->nodes_[node_index];
      if (node.column < 0) return scan(node.first, node.end);
      const double past_left = query[node.column] - node.left_max;
      const double before_right = node.right_min - query[node.column];
      const int side = past_left < before_right ? 0 : 1;
      visit(node.first + side, cell_key);
      const double distance = std::max(past_left, before_right);
      const double axis_key = Manhattan ? distance : distance * distance;
      const double previous_key = axis_keys[node.column];
      const double far_key = cell_key + (axis_key - previous_key);
      if (far_key > nearest.limit()) return;
      axis_keys[node.column] = axis_key;
      visit(node.first + 1 - side, far_key);
      axis_keys[node.column] = previous_key;
    }

    void scan(int first, int end) {
      distance_count += end - first;
      const Points& points = tree->points_;
      for (int i = first; i < end; ++i) {
        nearest.add_candidate(compute_distance_key<Manhattan>(query, points[i], points.columns), i);
      }
    }
  };

  Points points_;
  Buffer<int> point_indices_;  ///< The original index of each point.
  std::vector<Node> nodes_;
};

}  // namespace statlearn::detail
