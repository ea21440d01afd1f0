#pragma once

#include <algorithm>
#include <optional>

#include <statlearn/data/row_copies.hpp>
#include <statlearn/linear/detail/subset_search.hpp>
#include <statlearn/linear/stepwise_options.hpp>

namespace statlearn::detail {

/// The options of BestSubset or Stepwise.
struct SubsetSearch {
  std::optional<Index> size;
  bool is_exhaustive = false;
  Direction direction = Direction::forward;
  Criterion criterion = Criterion::aic;
};

/// Adds the best column until there are `size`, or no independent one is left.
template <class = void>
void grow_to(IncrementalFit<>& fit, Index size) {
  while (std::ssize(fit.columns()) < size) {
    const Index best = fit.find_best_addition().column;
    if (best < 0) return;
    fit.add(best);
  }
}

template <class = void>
std::vector<Index> search_stepwise(std::string_view caller_name, const SubsetSearch& options,
                                   const LinearSolver<>& solver, Correlations<>& correlations) {
  IncrementalFit<> current(correlations);
  if (options.direction == Direction::backward) {
    if (solver.columns() + 1 >= solver.rows()) {
      fail<FitError>({caller_name, ": Direction::backward needs more than ", solver.columns() + 1,
                      " rows, got ", solver.rows(), "; use Direction::forward"});
    }
    for (Index j = 0; j < solver.columns(); ++j) {
      if (current.can_add(j)) current.add(j);
    }
  }
  if (options.size) {
    grow_to(current, *options.size);
    while (std::ssize(current.columns()) > *options.size)
      current.remove(current.find_best_removal().column);
    return current.columns();
  }
  const Observations rows = solver.observations();
  const double n = count_effective_rows(rows.X, rows.Y);
  const double column_penalty = options.criterion == Criterion::aic ? 2 : std::log(n);
  // Below 1e-12 of the total, an RSS is rounding.
  const auto compute_fit_term = [&](double rss) { return n * std::log(std::max(rss, 1e-12)); };
  while (true) {
    const bool can_grow = options.direction != Direction::backward &&
                          static_cast<double>(current.columns().size() + 2) < n;
    const Move added = can_grow ? current.find_best_addition() : Move{};
    const Move dropped =
        options.direction != Direction::forward ? current.find_best_removal() : Move{};
    const double adding = compute_fit_term(added.rss) + column_penalty;
    const double dropping = compute_fit_term(dropped.rss) - column_penalty;
    if (std::min(adding, dropping) >= compute_fit_term(current.rss()) - 1e-7)
      return current.columns();
    if (adding < dropping) {
      current.add(added.column);
    } else {
      current.remove(dropped.column);
    }
  }
}

/// The indices of the selected columns, increasing.
template <class = void>
std::vector<Index> select_subset(std::string_view caller_name, const SubsetSearch& options,
                                 const LinearSolver<>& solver, Correlations<>& correlations) {
  const Index size = options.size.value_or(0);
  if (size < 0 || size > solver.columns()) {
    fail<InvalidInput>({caller_name, ": size must be from 0 to the number of columns, ",
                        solver.columns(), ", got ", size});
  }
  std::vector<Index> columns;
  if (options.is_exhaustive) {
    IncrementalFit<> greedy(correlations);
    grow_to(greedy, size);
    columns = BranchAndBound<>(caller_name, correlations, greedy).best();
  } else {
    columns = search_stepwise(caller_name, options, solver, correlations);
  }
  std::sort(columns.begin(), columns.end());
  return columns;
}

}  // namespace statlearn::detail
