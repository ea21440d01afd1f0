#pragma once

#include <statlearn/data/sample_view.hpp>
#include <statlearn/kernels/isa.hpp>
#include <statlearn/tree/detail/tree.hpp>

// One traversal is a chain of dependent loads. Interleaving several, without branches on their
// direction, hides the latency.

namespace statlearn::detail {

inline constexpr Index traversal_lanes = 8;

/// Calls on_leaf(d, leaf) for d = 0..count - 1 in order, with the leaf of get_tree(d) for the row
/// whose values are get_row(d)(column). `IsNumeric` promises that no value is missing and no node
/// has levels.
template <bool IsNumeric, class GetTree, class GetRow, class OnLeaf>
void traverse(Index count, const GetTree& get_tree, const GetRow& get_row, const OnLeaf& on_leaf) {
  for (Index first = 0; first < count; first += traversal_lanes) {
    const Tree* trees[traversal_lanes];
    const Node* nodes[traversal_lanes];
    decltype(get_row(0)) rows[traversal_lanes];
    std::uint32_t node_indices[traversal_lanes] = {};
    STATLEARN_UNROLL
    for (Index d = 0; d < traversal_lanes; ++d) {
      const Index index = std::min(first + d, count - 1);
      trees[d] = &get_tree(index);
      nodes[d] = trees[d]->nodes.data();
      rows[d] = get_row(index);
    }
    for (std::uint32_t moved = 1; moved != 0;) {
      moved = 0;
      STATLEARN_UNROLL
      for (Index d = 0; d < traversal_lanes; ++d) {
        const Node& node = nodes[d][node_indices[d]];
        const double x = rows[d](node.column);
        const std::uint32_t next = IsNumeric
                                       ? node.left + static_cast<std::uint32_t>(x >= node.threshold)
                                       : trees[d]->child(node, x);
        moved |= next ^ node_indices[d];
        node_indices[d] = next;
      }
    }
    for (Index d = 0; d < std::min(traversal_lanes, count - first); ++d)
      on_leaf(first + d, node_indices[d]);
  }
}

/// A row of the caller's data, read in place.
template <class Scalar>
struct StridedRow {
  const Scalar* values;
  Index stride;
  double operator()(Index column) const { return values[column * stride]; }
};

/// Calls on_leaf(row, leaf) for some rows of X.
template <class OnLeaf>
void traverse_rows(const Tree& tree, const SampleView& X, std::span<const std::uint32_t> rows,
                   const OnLeaf& on_leaf) {
  const auto read = [&]<class Scalar>(const Scalar* values) {
    traverse<false>(
        std::ssize(rows), [&](Index /*d*/) -> const Tree& { return tree; },
        [&](Index d) {
          const Index row = X.row_indices != nullptr ? X.row_indices[rows[d]] : rows[d];
          return StridedRow<Scalar>{values + row * X.row_stride, X.column_stride};
        },
        [&](Index d, Index leaf) { on_leaf(rows[d], leaf); });
  };
  X.is_float ? read(static_cast<const float*>(X.values))
             : read(static_cast<const double*>(X.values));
}

}  // namespace statlearn::detail
