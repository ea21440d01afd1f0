#pragma once

#include <statlearn/protocol/estimator_traits.hpp>
#include <statlearn/tree/detail/column_search.hpp>
#include <statlearn/tree/detail/grow.hpp>
#include <statlearn/tree/options.hpp>

namespace statlearn::detail {

struct RowSearchOptions {
  double min_leaf = 1;
  double min_split = 2;
  bool entropy = false;
  Index drawn_columns = 0;  ///< For a forest. With 0 it tries every threshold of every column.
};

template <class E>
bool uses_entropy([[maybe_unused]] const E& options) {
  if constexpr (AcceptsResponse<E, Labels>) {
    return options.impurity == Impurity::entropy;
  } else {
    return false;
  }
}

/// The search of CART and of forests, which goes through each node's own rows.
template <class = void>
class RowSearch {
 public:
  /// Statistics of a node's rows.
  struct NodeStatistics {
    double weight = 0;
    double mean = 0;    ///< For regression.
    double errors = 0;  ///< For classes: the weight outside the largest.
  };

  RowSearch(const TreeData<>& data, const RowSearchOptions& options)
      : data_(&data),
        options_(options),
        scratch_(data.X.rows()),
        node_rows_(data.X.rows()),
        by_class_(data.class_count(), 0.0),
        slot_of_(data.class_count()),
        searches_(get_max_workers(data.X.cols()),
                  ColumnSearch<>(data, options.drawn_columns == 0)) {}

  /// Grows a tree on the rows whose weight is not 0. Null weights are all 1.
  GrownTree grow_tree(const double* weights, const GrowthLimits& limits,
                      const Random& random = Random()) {
    weights_ = weights;
    random_ = random;
    columns_ = make_sequence(0, data_->X.cols());
    rows_.clear();
    for (std::uint32_t i = 0; i < data_->X.rows(); ++i) {
      if (get_weight(i) > 0) rows_.push_back(i);
    }
    const std::size_t count = rows_.size();
    rows_.resize(count + prefetch_distance);
    nodes_.assign(1, RowList(rows_).first(count));
    return grow(*this, limits);
  }

  /// Gives node t of the tree just grown its mean, or its fraction of each class.
  NodeStatistics add_values(Index t, Tree& tree) {
    const NodeStatistics statistics = summarize_node(nodes_[t]);
    if (data_->class_count() == 0) tree.add_value(0, statistics.mean);
    for (std::size_t k = 0; k < present_.size(); ++k)
      tree.add_value(present_[k], total_[k + 1] / statistics.weight);
    return statistics;
  }

  NodeSplit find_root_split() { return find_best_split(nodes_[0]); }

  std::array<NodeSplit, 2> split_node(Index t, const NodeSplit& split, bool search_children) {
    const RowList rows = nodes_[t];
    const Index left = partition_rows(*data_, split, rows, scratch_.data());
    nodes_.push_back(rows.first(left));
    nodes_.push_back(rows.subspan(left));
    if (!search_children) return {};
    return {find_best_split(rows.first(left)), find_best_split(rows.subspan(left))};
  }

 private:
  [[nodiscard]] double get_weight(Index row) const {
    return weights_ != nullptr ? weights_[row] : 1;
  }

  /// Fills node_rows_ and total_, and sets scale_ to the size of the impurity, or to 0 if it is
  /// pure.
  NodeStatistics summarize_node(RowList rows) {
    return data_->class_count() > 0 ? count_classes(rows) : centre_responses(rows);
  }

  /// The responses are taken about the node's own mean, so their offset loses no precision.
  NodeStatistics centre_responses(RowList rows) {
    const double* y = data_->response.data();
    const double origin = y[rows[0]];
    const std::span<NodeRow> node_rows(node_rows_.data(), rows.size());
    double weight = 0;
    double sum = 0;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      node_rows[i] = {get_weight(rows[i]), y[rows[i]] - origin, rows[i], 1};
      weight += node_rows[i].weight;
      sum += node_rows[i].weight * node_rows[i].value;
    }
    const double mean = sum / weight;
    double deviation_sum = 0;
    double squares = 0;
    for (NodeRow& row : node_rows) {
      const double deviation = row.value - mean;
      row.value = row.weight * deviation;
      deviation_sum += row.value;
      squares += row.value * deviation;
    }
    total_ = {weight, deviation_sum};
    scale_ = squares;
    return {.weight = weight, .mean = origin + mean};
  }

  /// Only the classes that are present get a sum.
  NodeStatistics count_classes(RowList rows) {
    const int* codes = data_->coding.codes.data();
    present_.clear();
    double* by_class = by_class_.data();
    NodeRow* node_rows = node_rows_.data();
    for (const std::uint32_t row : rows) {
      const double w = get_weight(row);
      const int k = codes[row];
      if (by_class[k] == 0) present_.push_back(k);
      by_class[k] += w;
      *node_rows++ = {w, w, row, static_cast<std::uint32_t>(k + 1)};
    }
    std::sort(present_.begin(), present_.end());
    total_.assign(1, 0.0);
    double weight = 0;
    for (const int k : present_) {
      slot_of_[k] = total_.size();
      weight += total_.emplace_back(std::exchange(by_class[k], 0));
    }
    for (std::size_t i = 0; present_.size() < by_class_.size() && i < rows.size(); ++i) {
      node_rows_[i].slot = slot_of_[node_rows_[i].slot - 1];
    }
    const double largest = *std::max_element(total_.begin(), total_.end());
    total_[0] = weight;
    scale_ = present_.size() > 1 ? weight : 0;
    return {.weight = weight, .errors = weight - largest};
  }

  NodeSplit find_best_split(RowList rows) {
    if (rows.size() < 2) return {};
    const double weight = summarize_node(rows).weight;
    if (scale_ == 0 || weight * (1 + 1e-9) < std::max(options_.min_split, 2 * options_.min_leaf))
      return {};
    const std::span<NodeRow> node_rows(node_rows_.data(), rows.size());
    if (data_->class_count() == 0) return search_columns<2>(node_rows);
    if (present_.size() > 2 || options_.entropy) return search_columns<0>(node_rows);
    // With two classes, Gini's index is twice the sum of squares of one indicator.
    for (NodeRow& row : node_rows) row.value *= row.slot - 1;
    total_.erase(total_.begin() + 1);
    NodeSplit split = search_columns<2>(node_rows);
    split.gain *= 2;
    return split;
  }

  /// A split with no gain is still made, since its children may gain, as with exclusive or.
  template <Index Width>
  NodeSplit search_columns(std::span<const NodeRow> rows) {
    const SplitRule rule{total_.data(), std::ssize(total_), options_.min_leaf,
                         tie_tolerance * scale_, options_.entropy};
    const Rows columns = columns_;
    SplitScanner<Width> scanner(rule, -scale_);
    if (options_.drawn_columns > 0) {
      // If none of the drawn columns can split the node, more are drawn.
      for (Index drawn = 0, count = options_.drawn_columns;
           drawn < std::ssize(columns) && !scanner.best().exists(); drawn += count, count = 1) {
        for (Index c = drawn; c < drawn + count; ++c)
          std::swap(columns_[c], columns_[c + random_.below(std::ssize(columns) - c)]);
        searches_[0].search_columns(scanner, rows, columns.subspan(drawn, count));
      }
    } else if (rows.size() * columns.size() < 2048) {
      searches_[0].search_columns(scanner, rows, columns);
    } else {
      std::vector<NodeSplit> splits(columns.size());
      run_tasks(std::ssize(columns), std::ssize(searches_), [&](Index j, Index worker) {
        SplitScanner<Width> column_scanner(rule, -scale_);
        searches_[worker].search_columns(column_scanner, rows, columns.subspan(j, 1));
        splits[j] = std::move(column_scanner.best());
      });
      for (NodeSplit& split : splits) scanner.consider(std::move(split));
    }
    return std::move(scanner.best());
  }

  const TreeData<>* data_;
  RowSearchOptions options_;
  const double* weights_ = nullptr;
  Random random_;
  std::vector<Index> columns_;
  std::vector<std::uint32_t> rows_;
  std::vector<RowList> nodes_;  ///< Each node's part of rows_.
  Buffer<std::uint32_t> scratch_;

  // Of the node last summarized.
  Buffer<NodeRow> node_rows_;
  std::vector<double> total_;
  std::vector<int> present_;
  std::vector<double> by_class_;
  std::vector<std::uint32_t> slot_of_;
  double scale_ = 0;

  std::vector<ColumnSearch<>> searches_;  ///< One for each thread.
};

}  // namespace statlearn::detail
