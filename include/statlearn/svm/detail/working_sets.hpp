#pragma once

#include <statlearn/svm/detail/kernel_matrix.hpp>
#include <statlearn/svm/detail/smo_kernel.hpp>

// The dual by decomposition (Joachims 1999). A few hundred variables at a time are optimised on
// their own kernel matrix. Their changes then reach all the residuals in one matrix product.

namespace statlearn::detail {

/// A least-recently-used cache of columns of a kernel matrix.
template <class = void>
class KernelCache {
 public:
  KernelCache(Index rows, double bytes)
      : capacity_(static_cast<Index>(
            std::min(bytes / 8 / static_cast<double>(rows + 16), static_cast<double>(rows)))),
        slot_of_(rows, -1) {}

  /// Columns that have been used since this call are not evicted.
  void begin_round() { ++round_; }

  /// Null on a cache miss.
  double* find(Index column) {
    if (slot_of_[column] < 0) return nullptr;
    Slot& slot = slots_[slot_of_[column]];
    slot.round = round_;
    return slot.values.data();
  }

  /// Storage for a column, or null if no slot can be evicted.
  double* allocate(Index column) {
    auto position = std::ssize(slots_);
    if (position < capacity_) {
      slots_.push_back({Buffer<double>(round_up(std::ssize(slot_of_), max_width)), column});
    } else {
      position = std::min_element(slots_.begin(), slots_.end(),
                                  [](const Slot& a, const Slot& b) { return a.round < b.round; }) -
                 slots_.begin();
      if (slots_.empty() || slots_[position].round == round_) return nullptr;
      slot_of_[std::exchange(slots_[position].column, column)] = -1;
    }
    slot_of_[column] = position;
    return find(column);
  }

 private:
  struct Slot {
    Buffer<double> values;
    Index column;
    Index round = 0;
  };

  Index capacity_;
  std::vector<Index> slot_of_;
  std::vector<Slot> slots_;
  Index round_ = 0;
};

template <class = void>
class WorkingSetSolver {
 public:
  WorkingSetSolver(const KernelMatrix<>& kernel, const SolverLimits& limits)
      : kernel_(&kernel), limits_(limits), remaining_steps_(limits.iterations) {}

  void solve(DualProblem& problem, const KernelPoints& points) {
    full_size_ = problem.size();
    solve(problem, points, limits_.tolerance);
  }

 private:
  static constexpr Index set_size = 640;

  /// Shrinking: once three tenths of the variables look inactive, the active ones are solved as a
  /// subproblem, and the inactive ones are checked afterwards. The recursion is thus only about 3
  /// log n deep.
  void solve(DualProblem& problem, const KernelPoints& points, double tolerance) {
    KernelCache<> cache(problem.size(), limits_.cache_bytes);
    std::vector<Index> rows;
    for (InterceptBounds bounds = problem.compute_bounds(); bounds.violation() > tolerance;
         bounds = problem.compute_bounds()) {
      if (remaining_steps_ <= 0) limits_.fail_to_converge();
      if (problem.size() == full_size_) {
        limits_.progress->update(bounds.violation());
      } else {
        limits_.progress->check_cancelled();
      }
      std::vector<Index> active_rows;
      for (Index i = 0; i < problem.size(); ++i) {
        if (problem.get_increase_rate(i) >= bounds.upper_limit ||
            problem.get_decrease_rate(i) <= bounds.lower_limit)
          active_rows.push_back(i);
      }
      const bool is_small = problem.size() <= set_size;
      const bool shrinks = !is_small && 10 * std::ssize(active_rows) <= 7 * problem.size();
      rows = shrinks ? std::move(active_rows) : select_working_set(problem, bounds, rows);
      DualProblem subproblem = problem.subset(rows);
      const KernelPoints subset_points = kernel_->subset(points, rows);
      if (shrinks) {
        cache = KernelCache<>(problem.size(), limits_.cache_bytes);
        solve(subproblem, subset_points, std::max(0.9 * tolerance, bounds.violation() / 20));
      } else {
        run_smo(subproblem, subset_points,
                std::max(0.9 * tolerance, is_small ? 0 : bounds.violation() / 10));
      }
      update_residuals(problem, points, rows, subproblem, shrinks || is_small ? nullptr : &cache);
      if (shrinks) rows.clear();
    }
  }

  /// Up to half are free variables of the last set, which would otherwise zigzag between sets. The
  /// rest are those that most violate the optimality conditions, in either direction.
  static std::vector<Index> select_working_set(const DualProblem& problem,
                                               const InterceptBounds& bounds, Rows previous_rows) {
    if (problem.size() <= set_size) return make_sequence(0, problem.size());
    std::vector<Index> rows;
    std::vector<bool> is_selected(problem.size(), false);
    const auto select_row = [&](Index i) {
      is_selected[i] = true;
      rows.push_back(i);
    };
    for (Index position = std::ssize(previous_rows) - 1;
         position >= 0 && std::ssize(rows) < set_size / 2; --position) {
      if (problem.variables[previous_rows[position]].is_free()) select_row(previous_rows[position]);
    }
    std::reverse(rows.begin(), rows.end());
    for (const bool is_increase : {true, false}) {
      std::vector<std::pair<double, Index>> violators;
      for (Index i = 0; i < problem.size(); ++i) {
        const double slack = is_increase ? bounds.upper_limit - problem.get_increase_rate(i)
                                         : problem.get_decrease_rate(i) - bounds.lower_limit;
        if (slack < 0 && !is_selected[i]) violators.emplace_back(slack, i);
      }
      const auto end =
          violators.begin() +
          std::min(std::ssize(violators), (set_size - std::ssize(rows)) / (is_increase ? 2 : 1));
      std::partial_sort(violators.begin(), end, violators.end());
      for (auto position = violators.begin(); position != end; ++position)
        select_row(position->second);
    }
    return rows;
  }

  void run_smo(DualProblem& subproblem, const KernelPoints& points, double tolerance) {
    const PaddedMatrix K(subproblem.size(), subproblem.size());
    for_each_range(K.cols, KernelMatrix<>::tile_columns, [&](Index first, Index count) {
      kernel_->fill(K.columns(first, count), points, 0, points, first);
      for (Index j = first; j < first + count; ++j) check_values(K.col(j), K.rows);
    });
    const PaddedMatrix work(subproblem.size(), 4);
    // A set that takes many steps may be the wrong one.
    const Index allowed = std::min(remaining_steps_, 200 * subproblem.size());
    Index remaining_steps = allowed;
    dispatch(SmoKernel{K, work, &subproblem, tolerance, &remaining_steps});
    remaining_steps_ -= allowed - remaining_steps;
  }

  void check_values(const double* values, Index count) const {
    if (!all_finite(values, count))
      fail<FitError>(
          {limits_.caller_name,
           ": the kernel is not finite; lower gamma or degree, or check your own kernel"});
  }

  /// Copies the new values of some variables, and subtracts K times their change from the
  /// residuals.
  void update_residuals(DualProblem& problem, const KernelPoints& points, Rows rows,
                        const DualProblem& subproblem, KernelCache<>* cache) const {
    std::vector<Index> uncached;
    std::vector<double> changes;
    std::vector<std::pair<const double*, double>> cached;
    if (cache != nullptr) cache->begin_round();
    for (Index position = 0; position < subproblem.size(); ++position) {
      const double change = subproblem.variables[position].value -
                            std::exchange(problem.variables[rows[position]].value,
                                          subproblem.variables[position].value);
      if (change == 0) continue;
      if (const double* column = cache != nullptr ? cache->find(rows[position]) : nullptr) {
        cached.emplace_back(column, change);
      } else {
        uncached.push_back(rows[position]);
        changes.push_back(change);
      }
    }
    if (uncached.empty() && cached.empty()) {
      fail<FitError>(
          {limits_.caller_name,
           ": rounding errors prevent convergence to tolerance; lower cost or raise tolerance"});
    }
    // A variable at a bound seldom moves again, so only the columns of free ones are kept.
    std::vector<double*> cache_slots(uncached.size(), nullptr);
    for (std::size_t c = 0; cache != nullptr && c < uncached.size(); ++c) {
      if (problem.variables[uncached[c]].is_free()) cache_slots[c] = cache->allocate(uncached[c]);
    }
    const KernelPoints changed_points = kernel_->subset(points, uncached);
    const PaddedMatrix decrements = PaddedMatrix::zero(problem.size(), 1);
    for_each_range(problem.size(), KernelMatrix<>::tile_rows, [&](Index first, Index count) {
      kernel_->for_each_tile(
          points, first, count, changed_points, 0, changed_points.size(),
          [&](Index c, const Block& tile) {
            dispatch(AddColumnsKernel{tile, &changes[c], decrements.data + first});
            for (Index j = 0; j < tile.cols; ++j) {
              if (cache_slots[c + j] != nullptr)
                std::copy_n(tile.col(j), count, cache_slots[c + j] + first);
            }
          });
    });
    for_each_range(problem.size(), 2048, [&](Index first, Index count) {
      Eigen::Map<Vector> decrement(decrements.data + first, count);
      for (const auto& [column, change] : cached)
        decrement += change * Vector::Map(column + first, count);
      check_values(decrement.data(), count);
      for (Index i = 0; i < count; ++i) problem.variables[first + i].residual -= decrement[i];
    });
  }

  const KernelMatrix<>* kernel_;
  SolverLimits limits_;
  Index remaining_steps_;
  Index full_size_ = 0;
};

}  // namespace statlearn::detail
