#pragma once

#include <statlearn/dataset/table_model.hpp>
#include <statlearn/plot/tree.hpp>

namespace statlearn {

/// The tree of a TableModel, with the names of its columns, levels and classes.
template <std::same_as<TableModel> Model>
[[nodiscard]] Figure plot_tree(const Model& model, const PlotOptions& options = {}) {
  const auto draw = [&]<class Y>(std::type_identity<Y> /*response*/) {
    detail::NamedTree<Y> named =
        detail::find_named_tree<Y>("plot_tree", model.get_schema(), model.get_erased());
    if (!options.class_names.empty()) named.names.classes.clear();
    return plot_tree(named.tree, std::move(named.names), options);
  };
  return model.is_classifier() ? draw(std::type_identity<Labels>())
                               : draw(std::type_identity<Vector>());
}

}  // namespace statlearn
