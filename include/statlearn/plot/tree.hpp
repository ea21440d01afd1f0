#pragma once

#include <statlearn/plot/detail/tree.hpp>

namespace statlearn {

/// Rows that meet a split's condition go left. A branch too small to draw ends in a dashed box.
template <class Y>
[[nodiscard]] Figure plot_tree(const TreeModel<Y>& model, TreeNames names = {},
                               const PlotOptions& options = {}) {
  return detail::draw_tree(model, std::move(names), options);
}

}  // namespace statlearn
