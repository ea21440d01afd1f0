#pragma once

#include <statlearn/core/errors.hpp>
#include <statlearn/kernels/columns.hpp>

namespace statlearn::detail {

/// A Cholesky factor L that is updated for adding or removing one column of its matrix.
template <class = void>
class IncrementalCholesky {
 public:
  [[nodiscard]] Index size() const { return size_; }
  void clear() { size_ = 0; }

  /// Adds a column, given its entries against those that are there and its diagonal. Returns false
  /// if it depends on them; its pivot is then raised to a tiny floor.
  bool add(Vector entries, double diagonal) {
    if (size_ == L_.rows()) L_.conservativeResize(2 * size_ + 8, 2 * size_ + 8);
    forward(entries);
    const double pivot = diagonal - entries.squaredNorm();
    L_.row(size_).head(size_) = entries;
    L_(size_, size_) = std::sqrt(std::max(pivot, 1e-14 * diagonal));
    ++size_;
    return pivot > 1e-11 * diagonal;
  }

  /// The part of column k below the diagonal is rotated into the later columns.
  void remove(Index k) {
    Vector removed_column = L_.col(k).head(size_);
    for (Index j = 0; j < k; ++j) std::copy(&L_(k, j) + 1, &L_(0, j) + size_, &L_(k, j));
    for (Index j = k + 1; j < size_; ++j) {
      const double length = std::sqrt(square(L_(j, j)) + square(removed_column[j]));
      const double cosine = L_(j, j) / length;
      const double sine = removed_column[j] / length;
      const auto old = L_.col(j).segment(j, size_ - j);
      L_.col(j - 1).segment(j - 1, size_ - j) =
          cosine * old + sine * removed_column.tail(size_ - j);
      removed_column.tail(size_ - j) = cosine * removed_column.tail(size_ - j) - sine * old;
    }
    --size_;
  }

  /// v = (L L')^-1 v
  void solve(Vector& v) const {
    forward(v);
    L_.topLeftCorner(size_, size_).transpose().triangularView<Eigen::Upper>().solveInPlace(v);
  }

 private:
  void forward(Vector& v) const {
    if (size_ > 0) L_.topLeftCorner(size_, size_).triangularView<Eigen::Lower>().solveInPlace(v);
  }

  Matrix L_;
  Index size_ = 0;
};

/// b'G b / 2 - c'b + sum of l1_j |b_j| + l2_j b_j^2 / 2, for a positive semidefinite G.
struct L1Problem {
  Block G;
  const double* c;
  const double* l1;
  const double* l2;
  double size;  ///< The length of the response: c_j is at most this times the root of G_jj.
};

/// Minimises an L1Problem from a warm start. Coordinate descent (Friedman, Hastie and Tibshirani
/// 2010) activates columns. On correlated columns it converges slowly, so the coefficients that are
/// not zero are then solved for together, with their signs held. It ends when the optimality
/// conditions hold.
template <class = void>
class L1Solver {
 public:
  /// Call when G has changed, other than by growing.
  void reset() {
    active_.clear();
    factor_.clear();
    multiplied_.resize(0);
  }

  void solve(std::string_view caller_name, const L1Problem& problem, Vector& b) {
    problem_ = problem;
    for (Index a = 0; a < factor_.size(); ++a) {
      if (problem.l2[active_[a]] != factored_l2_[a]) reset();
    }
    multiply(b);
    if (active_.empty() && descend(b)) return;
    update_active_set(b);
    for (Index round = 0; round < 200 + 20 * b.size(); ++round) {
      solve_on_support(b);
      multiply(b);
      if (get_max_violation(b) <= tolerance(b)) return;
      activate_violators(b);
    }
    fail<FitError>({caller_name,
                    ": the optimality conditions were not met; the columns are too nearly "
                    "dependent for so small a lambda"});
  }

 private:
  [[nodiscard]] double diagonal(Index j) const { return problem_.G(j, j) + problem_.l2[j]; }

  [[nodiscard]] double gradient(const Vector& b, Index j) const {
    return problem_.c[j] - Gb_(j, 0) - problem_.l2[j] * b[j];
  }

  /// How far coefficient j is from optimal, in units of the response.
  [[nodiscard]] double violation(const Vector& b, Index j) const {
    const double g = gradient(b, j);
    const double excess = b[j] != 0 ? std::abs(g - std::copysign(problem_.l1[j], b[j]))
                                    : std::abs(g) - problem_.l1[j];
    return excess > 0 && problem_.G(j, j) > 0 ? excess / std::sqrt(diagonal(j)) : 0;
  }

  [[nodiscard]] double get_max_violation(const Vector& b) const {
    double maximum = 0;
    for (Index j = 0; j < b.size(); ++j) maximum = std::max(maximum, violation(b, j));
    return maximum;
  }

  /// Just above the rounding in a gradient.
  [[nodiscard]] double tolerance(const Vector& b) const {
    double terms = 0;
    for (Index j = 0; j < b.size(); ++j)
      terms += b[j] != 0 ? std::abs(b[j]) * std::sqrt(diagonal(j)) : 0;
    return 1e-13 * problem_.size + 32 * epsilon * terms;
  }

  void multiply(const Vector& b) {
    if (multiplied_.size() == b.size() && multiplied_ == b) return;
    Gb_ = PaddedMatrix::zero(b.size(), 1);
    dispatch(AddColumnsKernel{problem_.G, b.data(), Gb_.data});
    multiplied_ = b;
  }

  /// The minimum over one coefficient: soft thresholding.
  void update(Vector& b, Index j) {
    const double unpenalized = gradient(b, j) + diagonal(j) * b[j];
    const double next =
        std::copysign(std::max(std::abs(unpenalized) - problem_.l1[j], 0.0), unpenalized) /
            diagonal(j) +
        0.0;
    const double change = next - b[j];
    b[j] = next;
    dispatch(AddColumnsKernel{problem_.G.columns(j, 1), &change, Gb_.data});
  }

  /// Sweeps for as long as that is cheaper than a new factor. Returns whether it converged.
  bool descend(Vector& b) {
    const Index support = (b.array() != 0).count();
    const Index sweeps = support * support / (3 * b.size() + 1);
    for (Index sweep = 0; sweeps >= 10 && sweep < sweeps; ++sweep) {
      const double threshold = tolerance(b);
      bool moved = false;
      for (Index j = 0; j < b.size(); ++j) {
        if (violation(b, j) <= threshold) continue;
        update(b, j);
        moved = true;
      }
      if (!moved) return true;
    }
    return false;
  }

  bool activate(Index j) {
    Vector entries(factor_.size());
    for (Index a = 0; a < entries.size(); ++a) entries[a] = problem_.G(active_[a], j);
    factored_l2_.resize(active_.size());
    factored_l2_.push_back(problem_.l2[j]);
    active_.push_back(j);
    return factor_.add(std::move(entries), diagonal(j));
  }

  void deactivate(Index a) {
    factor_.remove(a);
    active_.erase(active_.begin() + a);
    factored_l2_.erase(factored_l2_.begin() + a);
  }

  /// Makes the factor that of the coefficients that are not zero.
  void update_active_set(const Vector& b) {
    std::vector<char> is_active(b.size(), 0);
    for (Index a = factor_.size() - 1; a >= 0; --a) {
      is_active[active_[a]] = 1;
      if (b[active_[a]] == 0) deactivate(a);
    }
    for (Index j = 0; j < b.size(); ++j) {
      if (b[j] != 0 && is_active[j] == 0) activate(j);
    }
  }

  /// Moves toward the minimum with the present signs. A coefficient that reaches zero on the way is
  /// deactivated.
  void solve_on_support(Vector& b) {
    std::vector<double> negative_gradient(active_.size());
    for (Index a = 0; a < factor_.size(); ++a) {
      negative_gradient[a] =
          gradient(b, active_[a]) - std::copysign(problem_.l1[active_[a]], b[active_[a]]);
    }
    while (!active_.empty()) {
      Vector step = Eigen::Map<const Vector>(negative_gradient.data(), factor_.size());
      factor_.solve(step);
      double step_length = 1;
      Index blocking = -1;
      for (Index a = 0; a < step.size(); ++a) {
        const Index j = active_[a];
        if (problem_.l1[j] == 0 || b[j] * (b[j] + step_length * step[a]) > 0) continue;
        step_length = b[j] == 0 ? 0 : -b[j] / step[a];
        blocking = a;
      }
      for (Index a = 0; a < step.size(); ++a) {
        b[active_[a]] += step_length * step[a];
        negative_gradient[a] *= 1 - step_length;
      }
      if (blocking < 0) return;
      b[active_[blocking]] = 0;
      negative_gradient.erase(negative_gradient.begin() + blocking);
      deactivate(blocking);
    }
  }

  /// One step of coordinate descent for each of the zero coefficients with the largest violations.
  void activate_violators(Vector& b) {
    update_active_set(b);
    std::vector<std::pair<double, Index>> violators;
    const double threshold = tolerance(b);
    for (Index j = 0; j < b.size(); ++j) {
      if (b[j] == 0 && violation(b, j) > threshold) violators.emplace_back(-violation(b, j), j);
    }
    std::sort(violators.begin(), violators.end());
    for (const auto& [initial_violation, j] : violators) {
      if (violation(b, j) <= std::max(threshold, -0.1 * violators[0].first)) continue;
      update(b, j);
      if (b[j] != 0 && !activate(j)) break;
    }
    multiplied_.resize(0);
  }

  L1Problem problem_ = {};
  std::vector<Index> active_;
  std::vector<double> factored_l2_;
  IncrementalCholesky<> factor_;
  PaddedMatrix Gb_;
  Vector multiplied_;  ///< The b of Gb_, if that has no rounding from updates.
};

}  // namespace statlearn::detail
