#pragma once

#include <optional>

#include <statlearn/neighbors/detail/filtered_scan.hpp>
#include <statlearn/neighbors/detail/kd_tree.hpp>
#include <statlearn/neighbors/options.hpp>

namespace statlearn::detail {

/// The state of a search for a fixed number of queries and of neighbours.
template <class = void>
struct SearchWorkspace {
  Index k;  ///< At most the number of points.
  Points queries;
  NearestCollector<> nearest;
  std::vector<double> axis_keys = {};         ///< For a tree.
  FilteredScan<>::CandidateLists lists = {};  ///< For a scan.
  Neighborhoods found = {};
};

/// Exact nearest-neighbour search over a copy of the distinct rows of X.
template <class = void>
class NeighborIndex {
 public:
  /// `k` is only a hint for choosing the search.
  NeighborIndex(std::string_view caller_name, const SampleView& X, Distance distance, Search search,
                Index k)
      : distance_(distance), rows_(X.rows()), columns_(X.cols()) {
    // A power of two rounds nothing, and keeps the squares of very large or small data in range.
    const double largest = load_points(caller_name, X, distance, points_);
    if (largest > 1e100 || (largest > 0 && largest < 1e-30)) {
      exponent_ = 200 - std::ilogb(largest);
      rescale(points_);
    }
    build(search, k);
  }

  /// From what copy_stored_rows() and exponent() gave.
  NeighborIndex(const Matrix& stored, int exponent, Distance distance, Search search, Index k)
      : distance_(distance), rows_(stored.rows()), columns_(stored.cols()), exponent_(exponent) {
    load_points("the saved rows", make_view(stored), Distance::euclidean, points_);
    build(search, k);
  }

  [[nodiscard]] Index rows() const { return rows_; }
  [[nodiscard]] Index columns() const { return columns_; }
  [[nodiscard]] const PointMembers& members() const { return members_; }
  [[nodiscard]] Search search() const { return tree_ ? Search::kd_tree : Search::brute_force; }

  [[nodiscard]] Distance metric() const { return distance_; }
  [[nodiscard]] int exponent() const { return exponent_; }

  /// The rows as the search has them: scaled by 2^exponent, or to unit length.
  [[nodiscard]] Matrix copy_stored_rows() const {
    const Points from_tree = tree_ ? tree_->points() : Points{};
    const Points& points = tree_ ? from_tree : points_;
    Matrix stored(rows_, columns_);
    for (Index i = 0; i < rows_; ++i) {
      for (Index j = 0; j < columns_; ++j) stored(i, j) = points[members_.point(i)][j];
    }
    return stored;
  }

  /// How many of `count` queries to search at a time.
  static Index choose_block_size(Index count) {
    return std::clamp<Index>(round_up(count / 16, tile_queries), 24, 240);
  }

  [[nodiscard]] Index count_points() const { return tree_ ? tree_->size() : points_.count; }

  /// For single queries. Every point may tie with the k-th, so it reserves for all of them, and
  /// find_nearest never allocates.
  [[nodiscard]] SearchWorkspace<> make_row_workspace(Index k) const {
    SearchWorkspace<> workspace = make_workspace(1, k);
    workspace.nearest.reserve(count_points());
    workspace.lists.hits.reserve(workspace.lists.capacity);
    workspace.found.hits.reserve(count_points());
    workspace.found.starts.reserve(2);
    return workspace;
  }

  [[nodiscard]] SearchWorkspace<> make_workspace(Index query_count, Index k) const {
    k = std::min(k, count_points());
    SearchWorkspace<> workspace{
        k, {query_count, columns_, Buffer<double>(query_count * columns_)}, NearestCollector<>(k)};
    if (tree_) {
      workspace.axis_keys.resize(columns_, 0.0);
    } else {
      workspace.lists = scan_->make_lists(query_count, k);
    }
    return workspace;
  }

  /// For each of a block of queries, its k nearest distinct points and all that tie with those.
  [[nodiscard]] Neighborhoods find_nearest(std::string_view caller_name, const SampleView& X,
                                           Index k) const {
    SearchWorkspace<> workspace = make_workspace(X.rows(), k);
    find_nearest(caller_name, X, workspace);
    return std::move(workspace.found);
  }

  /// The same in a workspace for X.rows() queries, which holds the result.
  const Neighborhoods& find_nearest(std::string_view caller_name, const SampleView& X,
                                    SearchWorkspace<>& workspace) const {
    Points& queries = workspace.queries;
    const double largest = load_point_block(caller_name, X, 0, X.rows(), distance_, queries);
    rescale(queries);
    for (Index i = 0; std::ldexp(largest, exponent_) > 1e145; ++i) {
      if (Eigen::Map<const Vector>(queries[i], columns_).cwiseAbs().maxCoeff() <= 1e145) continue;
      fail<FitError>({caller_name, ": row ", X.source_row(i),
                      " is so far from the training data that distances overflow"});
    }
    return search_points(workspace);
  }

  /// The distance that a hit's key represents.
  [[nodiscard]] double distance(double key) const {
    if (distance_ == Distance::cosine) return key / 2;
    const double scaled = distance_ == Distance::manhattan ? key : std::sqrt(key);
    return exponent_ == 0 ? scaled : std::ldexp(scaled, -exponent_);
  }

  /// Whether a key is less than all those that tie with `anchor`.
  [[nodiscard]] bool is_below_ties(double key, double anchor) const {
    return key < anchor * (1 - get_tie_tolerance());
  }

  /// Where the run of hits that tie with hits[first] ends.
  [[nodiscard]] Index find_end_of_ties(std::span<const Hit> hits, Index first) const {
    Index end = first + 1;
    while (end < std::ssize(hits) && hits[end].key <= hits[first].key * (1 + get_tie_tolerance()))
      ++end;
    return end;
  }

 private:
  void build(Search search, Index k) {
    members_ = merge_duplicates(points_);
    if (search == Search::kd_tree || (search == Search::automatic && is_low_dimensional())) {
      tree_.emplace(std::move(points_));
      return;
    }
    scan_.emplace(points_, distance_ == Distance::manhattan);
    if (search == Search::automatic && points_.count >= 1024) try_tree(k);
  }

  const Neighborhoods& search_points(SearchWorkspace<>& workspace) const {
    workspace.found.clear();
    distance_ == Distance::manhattan ? run_search<true>(workspace) : run_search<false>(workspace);
    return workspace.found;
  }

  template <bool Manhattan>
  void run_search(SearchWorkspace<>& workspace) const {
    auto& [k, queries, nearest, axis_keys, lists, found] = workspace;
    if (tree_) {
      tree_->template search<Manhattan>(queries, nearest, axis_keys, found);
    } else {
      scan_->template search<Manhattan>(points_, queries, k, lists, nearest, found);
    }
  }

  /// A Euclidean key is a square, which doubles relative differences.
  [[nodiscard]] double get_tie_tolerance() const {
    return (distance_ == Distance::euclidean ? 2 : 1) * tie_tolerance;
  }

  void rescale(Points& points) const {
    for (Index i = 0; exponent_ != 0 && i < points.values.size(); ++i) {
      points.values[i] = std::ldexp(points.values[i], exponent_);
    }
  }

  /// A tree's work per query grows severalfold with each column, and a scan's with the points.
  [[nodiscard]] bool is_low_dimensional() const {
    return columns_ <= 3 || (columns_ < 10 && points_.count >> (3 * columns_ + 2) > 0);
  }

  /// Tries a few of the points as queries. The filter lets many points pass where neighbours are
  /// far closer than the data is wide, as with tight clusters or one huge column. Then a tree is
  /// built, and kept if it measures fewer distances.
  void try_tree(Index k) {
    const Index count = 4 * tile_queries;
    const auto count_distances = [&] {
      SearchWorkspace<> probes = make_workspace(count, k + 1);
      for (Index q = 0; q < count; ++q)
        std::copy_n(points_[(2 * q + 1) * points_.count / (2 * count)], columns_,
                    probes.queries[q]);
      return search_points(probes).distance_count / count;
    };
    const Index scan_distance_count = count_distances();
    if (scan_distance_count < 2 * k + 32) return;
    tree_.emplace(points_);
    // In the time of one distance in double, the filter does about 32.
    if (count_distances() > scan_distance_count + points_.count / 32) return tree_.reset();
    scan_.reset();
    points_ = {};
  }

  Distance distance_;
  Index rows_;
  Index columns_;
  int exponent_ = 0;  ///< The points are the rows times 2^exponent.
  Points points_;     ///< Unless the tree has them.
  PointMembers members_;
  std::optional<KdTree<>> tree_;
  std::optional<FilteredScan<>> scan_;
};

}  // namespace statlearn::detail
