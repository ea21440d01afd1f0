#pragma once

#include <statlearn/core/running_moments.hpp>
#include <statlearn/protocol/estimator_traits.hpp>
#include <statlearn/tree/boosting_model.hpp>
#include <statlearn/tree/detail/boosting_loss.hpp>

namespace statlearn::detail {

/// Gradient boosting (ESL, 2nd ed., algorithms 10.3 and 10.4), a round at a time. A round depends
/// on the seed and on those before it, so a fit with fewer rounds is a prefix of one with more.
template <class E, class Y>
class Booster {
  using Loss = std::conditional_t<std::same_as<Y, Labels>, ClassLoss<>, RealLoss<>>;

 public:
  Booster(const E& options, const SampleView& X, const Y& y)
      : options_(&options),
        data_(estimator_name<E>, X, y, options.categories),
        loss_(options, data_),
        ensemble_{data_.coding.classes,
                  Loss::combination,
                  loss_.get_initial_scores(),
                  {},
                  Vector::Zero(X.cols())},
        grown_(data_.output_count() - loss_.first_output()) {
    // With enough classes each thread grows whole trees. Otherwise they share each tree.
    const Index threads = count_free_threads();
    const bool by_class = std::ssize(grown_) >= threads;
    const HistogramOptions limits{data_.min_leaf(options.min_leaf, 20),
                                  options.lambda,
                                  Loss::min_hessian,
                                  loss_.has_exact_updates() && options.column_fraction == 1,
                                  options.max_leaves,
                                  by_class && threads > 1 ? 0 : divide_up(X.cols(), 4)};
    for (Index w = 0; w < (by_class ? threads : 1); ++w) {
      workers_.push_back(
          {{data_, limits, by_class ? 1 : threads}, Buffer<DerivativePair>(X.rows())});
    }
  }

  [[nodiscard]] const Ensemble& ensemble() const { return ensemble_; }
  [[nodiscard]] const Loss& get_loss() const { return loss_; }

  void add_round() {
    loss_.begin_round();
    const auto grow_output_tree = [&](Index t, Index worker) {
      grown_[t] = add_tree(loss_.first_output() + t, workers_[worker]);
    };
    if (workers_.size() > 1) {
      run_tasks(std::ssize(grown_), std::ssize(workers_), grow_output_tree);
    } else {
      for (Index t = 0; t < std::ssize(grown_); ++t) grow_output_tree(t, 0);
    }
    for (GrownTree& grown : grown_) {
      gains_.push_back(std::move(grown.gains));
      ensemble_.trees.push_back(std::move(grown.tree));
    }
    ++round_;
  }

  /// Ends the fit, and keeps only the first rounds.
  [[nodiscard]] Ensemble finish(Index rounds) {
    ensemble_.trees.resize(rounds * grown_.size());
    for (std::size_t t = 0; t < ensemble_.trees.size(); ++t)
      add_gains(ensemble_.trees[t], gains_[t], ensemble_.gains);
    return std::move(ensemble_);
  }

 private:
  struct Worker {
    HistogramSearch<> search;
    Buffer<DerivativePair> derivatives;
  };

  GrownTree add_tree(Index output, Worker& worker) {
    DerivativePair* derivatives = worker.derivatives.data();
    for_each_range(data_.X.rows(), derivative_block_size, [&](Index first, Index count) {
      loss_.compute_derivatives(output, first, count, derivatives);
    });

    // The trees of a round share their rows, and each draws its own columns.
    const std::uint64_t key = Random(options_->seed, first_tree_stream + 1 + round_).bits();
    const auto inclusion_threshold = static_cast<std::uint64_t>(options_->row_fraction * 0x1p63);
    const auto is_sampled = [=, all = options_->row_fraction == 1](std::uint64_t row) {
      return all || mix_bits(key + row * 0x9e3779b97f4a7c15) / 2 < inclusion_threshold;
    };
    GrownTree grown =
        worker.search.grow_tree(derivatives, draw_columns(Random(key, output)), is_sampled,
                                {options_->max_depth, options_->max_leaves});

    Tree& tree = grown.tree;
    const std::vector<double> steps = compute_leaf_steps(tree, worker.search);
    for (Index t = 0; t < tree.size(); ++t) {
      if (tree.is_leaf(t)) tree.add_value(output, steps[t]);
      tree.close_node();
    }
    parallel_for(std::ssize(worker.search.shards()), [&](Index s) {
      const auto& shard = worker.search.shards()[s];
      for (Index t = 0; t < tree.size(); ++t) {
        if (!tree.is_leaf(t)) continue;
        const double step = steps[t];
        for (const std::uint32_t row : shard.nodes[t]) loss_.apply_step(output, row, step);
      }
      traverse_rows(tree, data_.X, shard.unsampled_rows,
                    [&](Index row, Index leaf) { loss_.apply_step(output, row, steps[leaf]); });
    });
    worker.search.prepare_next_root(tree, steps);
    return grown;
  }

  [[nodiscard]] std::vector<Index> draw_columns(Random random) const {
    std::vector<Index> columns = make_sequence(0, data_.X.cols());
    if (options_->column_fraction == 1) return columns;
    random.shuffle(columns);
    columns.resize(
        std::max(std::lround(options_->column_fraction * static_cast<double>(columns.size())), 1L));
    std::sort(columns.begin(), columns.end());
    return columns;
  }

  [[nodiscard]] std::vector<double> compute_leaf_steps(const Tree& tree,
                                                       const HistogramSearch<>& search) const {
    std::vector<double> steps(tree.size(), 0.0);
    for_each_range(tree.size(), data_.X.rows() > 4096 ? 4 : tree.size(),
                   [&](Index first, Index count) {
                     std::vector<RowList> rows;
                     for (Index t = first; t < first + count; ++t) {
                       if (!tree.is_leaf(t) || search.sums(t)[0] == 0)
                         continue;  // A sample may have no rows.
                       rows.clear();
                       for (const auto& shard : search.shards()) rows.push_back(shard.nodes[t]);
                       steps[t] = loss_.compute_step(search.sums(t), rows);
                     }
                   });
    return steps;
  }

  const E* options_;
  TreeData<> data_;
  Loss loss_;
  Ensemble ensemble_;
  std::vector<GrownTree> grown_;  ///< The trees of one round.
  std::vector<Worker> workers_;
  std::vector<std::vector<double>> gains_;  ///< For each tree and node.
  Index round_ = 0;
};

/// Stops once the loss on held-out rows has not fallen for `patience` rounds, and keeps the best.
template <class E, class Y>
BoostingModel<Y> boost_with_early_stopping(const E& options, const SampleView& X, const Y& y,
                                           const FitContext& context) {
  check_not_infinite(estimator_name<E>, X);
  const Split rows =
      make_validation_split(estimator_name<E>, X, y, options.validation_splitter,
                            options.validation_fraction, Random(options.seed, first_tree_stream));
  const OwningSampleView train(X, rows.train);
  const OwningSampleView validation(X, rows.test);
  Booster<E, Y> booster(options, train, select_entries(y, rows.train));
  constexpr Index block_size = 2048;
  std::vector<TreeSums<>> blocks;
  for (Index first = 0; first < validation.rows(); first += block_size) {
    blocks.emplace_back(
        estimator_name<E>, booster.ensemble(),
        validation.middle_rows(first, std::min(block_size, validation.rows() - first)));
  }
  const auto compute_block_loss = [&](Index b) {
    const PaddedMatrix outputs = blocks[b].compute_outputs(std::ssize(booster.ensemble().trees));
    RunningMoments moments;
    for (Index i = 0, row = b * block_size; i < outputs.rows; ++i, ++row) {
      moments.count += validation.weight(row);
      moments.sum +=
          validation.weight(row) * booster.get_loss().compute_loss(y[rows.test[row]], outputs, i);
    }
    return moments;
  };
  LossHistory history;
  for (Index round = 0; round <= options.rounds && history.steps_since_best() < *options.patience;
       ++round) {
    if (round > 0) {
      booster.add_round();
      context.advance_progress(1);
    }
    RunningMoments total;
    parallel_reduce(std::ssize(blocks), compute_block_loss,
                    [&](const RunningMoments& part) { total.merge(part); });
    history.add(total.mean());
  }
  if (const Index skipped = options.rounds + 1 - std::ssize(history.losses); skipped > 0) {
    context.advance_progress(skipped);
  }
  return {booster.finish(history.best),
          Vector::Map(history.losses.data(), std::ssize(history.losses))};
}

template <class E, class Y>
BoostingModel<Y> run_boosting(const E& options, const SampleView& X, const Y& y,
                              const FitContext& context) {
  context.start_progress(options.rounds);
  if (options.patience) return boost_with_early_stopping(options, X, y, context);
  check_memory(estimator_name<E>, "the trees", options.rounds, 1, sizeof(Tree));
  Booster<E, Y> booster(options, X, y);
  for (Index round = 0; round < options.rounds; ++round) {
    booster.add_round();
    context.advance_progress(1);
  }
  return {booster.finish(options.rounds), Vector()};
}

}  // namespace statlearn::detail
