#pragma once

#include <algorithm>
#include <functional>
#include <memory>

#include <statlearn/core/precompiled.hpp>
#include <statlearn/neighbors/detail/neighbor_index.hpp>
#include <statlearn/protocol/row_evaluator.hpp>

// The vertices are the distinct rows, so duplicates do not count as neighbours. All that tie at the
// k-th distance are neighbours, so the order of the rows does not matter.

namespace statlearn::detail {

struct Edge {
  Index to;
  double value;  ///< A length, or a similarity.
};

using EdgeSpan = std::span<const Edge>;

/// A neighbour search that a model can share and save.
template <class = void>
class Vertices {
 public:
  Vertices(std::string_view caller_name, const SampleView& X, Index k)
      : index_(std::make_shared<const NeighborIndex<>>(caller_name, X, Distance::euclidean,
                                                       Search::automatic, k + 1)),
        k_(k) {}

  Vertices(const Matrix& stored, int exponent, Index k) : k_(k) {
    if (stored.size() == 0 || k < 1 || k >= max_rows || exponent < -2000 || exponent > 2000)
      fail<InvalidInput>({"a neighbor graph cannot have ", stored.size(), " coordinates, k = ", k,
                          " and exponent = ", exponent});
    index_ = std::make_shared<const NeighborIndex<>>(stored, exponent, Distance::euclidean,
                                                     Search::automatic, k + 1);
  }

  [[nodiscard]] Index rows() const { return index_->rows(); }
  [[nodiscard]] Index neighbors() const { return std::min(k_, rows()); }
  [[nodiscard]] Index get_vertex(Index row) const { return index_->members().point(row); }

  /// The first row of each vertex.
  [[nodiscard]] std::vector<Index> first_rows() const {
    const PointMembers& members = index_->members();
    std::vector<Index> first;
    for (Index v = 0; members.begin(v) < rows(); ++v)
      first.push_back(members.row(members.begin(v)));
    return first;
  }

  /// Calls use(i, edges) for each row of X, from any thread, with its distances from its nearest
  /// vertices in increasing order. `extra` allows for a row's own vertex.
  void for_each_query(std::string_view caller_name, const SampleView& X, Index extra,
                      FunctionRef<void(Index, EdgeSpan)> use) const {
    check_columns(caller_name, X, index_->columns());
    for_each_range(X.rows(), index_->choose_block_size(X.rows()), [&](Index first, Index count) {
      const Neighborhoods found = index_->find_nearest(caller_name, X.middle_rows(first, count),
                                                       std::min(k_ + extra, rows()));
      std::vector<Edge> edges;
      for (Index i = 0; i < count; ++i) use(first + i, list_edges(found[i], edges));
    });
  }

  [[nodiscard]] const NeighborIndex<>& get_index() const { return *index_; }

  /// Replaces the contents of `edges` by an edge for each hit.
  EdgeSpan list_edges(std::span<const Hit> hits, std::vector<Edge>& edges) const {
    edges.clear();
    for (const Hit& hit : hits) edges.push_back({hit.point, index_->distance(hit.key)});
    return edges;
  }

  static auto fields(auto visit) {
    return visit(
        "rows", [](const Vertices& vertices) { return vertices.index_->copy_stored_rows(); },
        "exponent", [](const Vertices& vertices) { return vertices.index_->exponent(); }, "k",
        &Vertices::k_);
  }

 private:
  std::shared_ptr<const NeighborIndex<>> index_;
  Index k_;
};

/// Finds the edges of one row at a time, as Vertices::for_each_query does, without allocating.
template <class = void>
class EdgeFinder {
 public:
  explicit EdgeFinder(const Vertices<>& vertices);

  [[nodiscard]] Index get_input_count() const { return search_.queries.columns; }
  EdgeSpan find_edges(std::string_view caller_name, RowSpan row);

 private:
  const Vertices<>* vertices_;
  SearchWorkspace<> search_;
  std::vector<Edge> edges_;
};

template <class Lazy>
EdgeFinder<Lazy>::EdgeFinder(const Vertices<>& vertices)
    : vertices_(&vertices), search_(vertices.get_index().make_row_workspace(vertices.neighbors())) {
  edges_.reserve(vertices.get_index().count_points());
}

template <class Lazy>
EdgeSpan EdgeFinder<Lazy>::find_edges(std::string_view caller_name, RowSpan row) {
  return vertices_->list_edges(
      vertices_->get_index().find_nearest(caller_name, view_row(row), search_)[0], edges_);
}

STATLEARN_PRECOMPILED(class EdgeFinder<>);

/// Joins each vertex to its nearest others, and them to it.
template <class = void>
class NeighborGraph {
  using Edges = std::vector<Edge>;

 public:
  /// X is what the search was built on. An edge's value is get_value(length, the longest of the
  /// vertex's edges), from the end that makes it larger.
  NeighborGraph(std::string_view caller_name, const Vertices<>& search, const SampleView& X,
                FunctionRef<double(double, double)> get_value) {
    const OwningSampleView vertices(X, search.first_rows());
    check_memory(caller_name, "the graph", vertices.rows(), search.neighbors(), 3 * sizeof(Edge));
    edges_.resize(vertices.rows());
    search.for_each_query(caller_name, vertices, 1, [&](Index v, EdgeSpan edges) {
      for (const Edge& edge : edges) {
        if (edge.to != v) edges_[v].push_back({edge.to, get_value(edge.value, edges.back().value)});
      }
    });
    const std::vector<Edges> outward = edges_;
    for (Index v = 0; v < size(); ++v) {
      for (const Edge& edge : outward[v]) edges_[edge.to].push_back({v, edge.value});
    }
    for_each_range(size(), 1024, [&](Index first, Index count) {
      for (Edges& edges : std::span(edges_).subspan(first, count)) {
        std::sort(edges.begin(), edges.end(), [](const Edge& a, const Edge& b) {
          return std::pair(a.to, -a.value) < std::pair(b.to, -b.value);
        });
        edges.erase(std::unique(edges.begin(), edges.end(),
                                [](const Edge& a, const Edge& b) { return a.to == b.to; }),
                    edges.end());
      }
    });
  }

  [[nodiscard]] Index size() const { return std::ssize(edges_); }
  EdgeSpan operator[](Index vertex) const { return edges_[vertex]; }

  /// Dijkstra's shortest paths from the nearest of some sources. It calls on_visit(vertex, the one
  /// before it, distance) in order of distance, with -1 before a source.
  template <class Length, class OnVisit>
  void find_shortest_paths(Rows sources, const Length& get_length, const OnVisit& on_visit) const {
    std::vector<double> distances(size(), infinity);
    std::vector<Index> predecessors(size(), -1);
    std::vector<std::pair<double, Index>> heap;  // The nearest vertex is on top.
    const auto push_vertex = [&](Index v, double distance) {
      heap.emplace_back(distances[v] = distance, v);
      std::push_heap(heap.begin(), heap.end(), std::greater<>());
    };
    for (const Index source : sources) push_vertex(source, 0);
    while (!heap.empty()) {
      std::pop_heap(heap.begin(), heap.end(), std::greater<>());
      const auto [distance, v] = heap.back();
      heap.pop_back();
      if (distance > distances[v]) continue;
      on_visit(v, predecessors[v], distance);
      for (const Edge& edge : edges_[v]) {
        const double candidate_distance = distance + get_length(edge);
        if (candidate_distance >= distances[edge.to]) continue;
        predecessors[edge.to] = v;
        push_vertex(edge.to, candidate_distance);
      }
    }
  }

  /// The number of vertices in each connected component.
  [[nodiscard]] std::vector<Index> find_component_sizes() const {
    std::vector<Index> sizes;
    std::vector<bool> is_seen(size(), false);
    for (Index first = 0; first < size(); ++first) {
      if (is_seen[first]) continue;
      is_seen[first] = true;
      std::vector<Index> component{first};
      for (std::size_t position = 0; position < component.size(); ++position) {
        for (const Edge& edge : edges_[component[position]]) {
          if (!is_seen[edge.to]) component.push_back(edge.to);
          is_seen[edge.to] = true;
        }
      }
      sizes.push_back(std::ssize(component));
    }
    return sizes;
  }

 private:
  std::vector<Edges> edges_;
};

/// A Gaussian whose width follows the distance of the furthest neighbour, so that it needs no
/// units.
inline double compute_similarity(double length, double longest) {
  return length > 0 ? std::exp(-4 * square(length / longest)) : 1;
}

}  // namespace statlearn::detail
