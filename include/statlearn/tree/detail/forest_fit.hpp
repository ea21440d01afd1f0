#pragma once

#include <statlearn/tree/detail/out_of_bag.hpp>
#include <statlearn/tree/detail/row_search.hpp>

namespace statlearn::detail {

/// Each row's weight times how often it is drawn. Sampling is uniform, so that heavy rows too are
/// sometimes out of bag.
template <class = void>
std::vector<double> draw_bootstrap_weights(const SampleView& X, Random& random) {
  std::vector<double> weights(X.rows(), 0.0);
  for (Index draw = 0; draw < X.rows(); ++draw) {
    const auto row = static_cast<Index>(random.uniform() * static_cast<double>(X.rows()));
    weights[row] += X.weight(row);
  }
  return weights;
}

/// Breiman's defaults (ESL, 2nd ed., section 15.3).
template <class E>
RowSearchOptions make_search_options(const E& options, const TreeData<>& data) {
  const Index p = data.X.cols();
  const bool is_regression = data.class_count() == 0;
  const Index drawn = options.features_per_split.value_or(
      is_regression ? std::max<Index>(p / 3, 1) : static_cast<Index>(std::sqrt(p)));
  if (drawn > p) {
    fail<InvalidInput>({estimator_name<E>,
                        ": features_per_split must be at most the number of columns, ", p, ", got ",
                        drawn});
  }
  return {.min_leaf = data.min_leaf(options.min_leaf, is_regression ? 5 : 1),
          .entropy = uses_entropy(options),
          .drawn_columns = drawn};
}

struct BaggedTree {
  GrownTree grown = {};
  OutOfBagRows out_of_bag_rows = {};
};

template <class E>
BaggedTree grow_bagged_tree(const E& options, const TreeData<>& data, RowSearch<>& search,
                            Random random) {
  const std::vector<double> drawn =
      options.bootstrap ? draw_bootstrap_weights(data.X, random) : std::vector<double>();
  BaggedTree bagged{search.grow_tree(options.bootstrap ? drawn.data() : data.X.weights,
                                     {options.max_depth}, Random(random.bits()))};
  Tree& tree = bagged.grown.tree;
  for (Index t = 0; t < tree.size(); ++t) {
    if (tree.is_leaf(t)) search.add_values(t, tree);
    tree.close_node();
  }
  tree = Tree(tree);  // A copy has no spare capacity.
  OutOfBagRows& out_of_bag_rows = bagged.out_of_bag_rows;
  for (std::uint32_t i = 0; i < drawn.size(); ++i) {
    if (drawn[i] == 0) out_of_bag_rows.rows.push_back(i);
  }
  traverse_rows(tree, data.X, out_of_bag_rows.rows,
                [&](Index /*row*/, Index leaf) { out_of_bag_rows.leaves.push_back(leaf); });
  if (options.permutation_importance && !out_of_bag_rows.rows.empty())
    out_of_bag_rows.permutation_errors =
        compute_permutation_errors(data, tree, out_of_bag_rows, random);
  return bagged;
}

/// Tree t depends on the seed and on t alone, so a smaller forest is a prefix of a larger one.
template <class E, class Y>
ForestModel<Y> grow_forest(const E& options, const SampleView& X, const Y& y,
                           const FitContext& context) {
  context.start_progress(options.trees);
  const TreeData<> data(estimator_name<E>, X, y, options.categories);
  const RowSearchOptions search_options = make_search_options(options, data);

  Ensemble ensemble{.classes = data.coding.classes,
                    .start = Vector::Zero(data.output_count()),
                    .gains = Vector::Zero(X.cols())};
  check_memory(estimator_name<E>, "the out-of-bag predictions", X.rows(), data.output_count(),
               2 * sizeof(double));
  OutOfBagSums<> out_of_bag(data);

  std::vector<std::optional<RowSearch<>>> searches(get_max_workers(options.trees));
  const auto grow_tree = [&](Index t, Index worker) {
    if (!searches[worker]) searches[worker].emplace(data, search_options);
    return grow_bagged_tree(options, data, *searches[worker],
                            Random(options.seed, first_tree_stream + t));
  };
  const auto add_tree = [&](BaggedTree& bagged) {
    // The first tree shows how large they all will be.
    if (ensemble.trees.empty()) {
      check_memory(estimator_name<E>, "the nodes of the trees", options.trees,
                   bagged.grown.tree.size(), sizeof(Node));
    }
    add_gains(bagged.grown.tree, bagged.grown.gains, ensemble.gains);
    out_of_bag.add(bagged.grown.tree, bagged.out_of_bag_rows);
    ensemble.trees.push_back(std::move(bagged.grown.tree));
    context.advance_progress(1);
  };
  parallel_reduce_by_worker(options.trees, std::ssize(searches), grow_tree, add_tree);
  return {std::move(ensemble), out_of_bag.summarize(y), out_of_bag.summarize_permutations()};
}

}  // namespace statlearn::detail
