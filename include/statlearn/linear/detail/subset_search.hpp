#pragma once

#include <statlearn/linear/detail/hessian_basis.hpp>
#include <statlearn/linear/detail/linear_solver.hpp>

// Searches for good subsets of columns. They work on correlations, so the total sum of squares
// is 1.

namespace statlearn::detail {

/// A column whose residual has less than this fraction of its sum of squares depends on those
/// already chosen.
inline constexpr double min_residual_fraction = 1e-11;

/// The correlations among the columns of X and y, which is column p. Those of a wide X are made as
/// needed.
template <class = void>
class Correlations {
 public:
  explicit Correlations(const LinearSolver<>& solver)
      : solver_(&solver), units_(solver.columns() + 1), cache_(units_.size()) {
    units_ << solver.scale().length, std::sqrt(solver.total_squares()[0]);
    units_ = (units_.array() > 0).select(units_.cwiseInverse(), 0);
  }

  [[nodiscard]] Index columns() const { return solver_->columns(); }
  [[nodiscard]] bool varies(Index j) const { return units_[j] > 0; }

  /// Those of column j with each column of X.
  const Vector& operator[](Index j) {
    const Index p = columns();
    if (cache_[j].size() > 0) return cache_[j];
    if (solver_->is_wide()) {
      const Observations data = solver_->observations();
      const Mean& centre = solver_->centre();
      Vector v(data.X.rows());
      for (Index i = 0; i < v.size(); ++i) {
        v[i] = data.X.weight(i) *
               (((j < p ? data.X(i, j) : data.Y(i, 0)) - centre.origin[j]) - centre.offset[j]);
      }
      cache_[j] = compute_centred_products(data.X, centre, v);
    } else {
      cache_[j] =
          Eigen::Map<const Vector>(j < p ? &solver_->gram()(0, j) : solver_->cross().data(), p);
    }
    return cache_[j] = cache_[j].cwiseProduct(units_.head(p)) * units_[j];
  }

 private:
  const LinearSolver<>* solver_;
  Vector units_;
  std::vector<Vector> cache_;
};

/// A change of one column, and the RSS after it.
struct Move {
  Index column = -1;
  double rss = infinity;

  /// Of moves that tie to within rounding, the first stays.
  void update_minimum(Index other, double other_rss) {
    if (other_rss < rss - 1e-13) *this = {other, std::max(other_rss, 0.0)};
  }
};

/// A least squares fit to which columns are added and from which they are removed.
template <class = void>
class IncrementalFit {
 public:
  explicit IncrementalFit(Correlations<>& correlations) : correlations_(&correlations) {
    restart({});
  }

  [[nodiscard]] const std::vector<Index>& columns() const { return columns_; }
  [[nodiscard]] double rss() const { return std::max(rss_, 0.0); }
  [[nodiscard]] bool can_add(Index j) const { return residual_squares_[j] > min_residual_fraction; }

  /// One step of Gram-Schmidt on all the columns.
  void add(Index j) {
    Vector direction = (*correlations_)[j];
    for (const Vector& earlier : directions_) direction -= earlier[j] * earlier;
    direction /= std::sqrt(residual_squares_[j]);
    const double gain = residual_products_[j] / std::sqrt(residual_squares_[j]);
    rss_ -= gain * gain;
    residual_products_ -= gain * direction;
    residual_squares_ -= direction.cwiseAbs2();
    residual_squares_[j] = 0;
    directions_.push_back(std::move(direction));
    columns_.push_back(j);
  }

  void remove(Index j) {
    std::vector<Index> others = columns_;
    std::erase(others, j);
    restart(others);
  }

  [[nodiscard]] Move find_best_addition() const {
    Move best;
    for (Index j = 0; j < residual_squares_.size(); ++j) {
      if (can_add(j))
        best.update_minimum(j, rss_ - square(residual_products_[j]) / residual_squares_[j]);
    }
    return best;
  }

  /// Dropping column j adds b_j^2 over the j-th diagonal entry of the inverse Gram matrix.
  [[nodiscard]] Move find_best_removal() const {
    const Index k = std::ssize(columns_);
    Matrix gram(k, k);
    Matrix cross(k, 1);
    for (Index c = 0; c < k; ++c) {
      gram.col(c) = select_entries((*correlations_)[columns_[c]], columns_);
      cross(c) = (*correlations_)[correlations_->columns()][columns_[c]];
    }
    Move best;
    if (k == 0) return best;
    const Matrix root = compute_hessian_basis(gram, Vector::Ones(1)).root;
    const Matrix slopes = solve_with_root(root, cross);
    for (Index c = k - 1; c >= 0; --c) {
      const double variance = root.row(c).squaredNorm();
      best.update_minimum(columns_[c], rss_ + (variance > 0 ? square(slopes(c)) / variance : 0));
    }
    return best;
  }

 private:
  void restart(const std::vector<Index>& columns) {
    const Index p = correlations_->columns();
    columns_.clear();
    directions_.clear();
    rss_ = correlations_->varies(p) ? 1 : 0;
    residual_products_ = (*correlations_)[p];
    residual_squares_.resize(p);
    for (Index j = 0; j < p; ++j) residual_squares_[j] = correlations_->varies(j) ? 1 : 0;
    for (const Index j : columns) add(j);
  }

  Correlations<>* correlations_;
  std::vector<Index> columns_;
  std::vector<Vector> directions_;
  Vector residual_products_;  ///< The product of each column's residual with y.
  Vector residual_squares_;   ///< The sum of squares of each column's residual.
  double rss_ = 0;
};

/// The subset of a given size with the least RSS, by branch and bound (Furnival and Wilson 1974):
/// no subset of some columns can do better than all of them together.
template <class = void>
class BranchAndBound {
 public:
  /// About ten seconds of arithmetic.
  static constexpr double max_work = 2e10;

  /// `start` is a subset of the requested size, whose RSS is the initial bound.
  BranchAndBound(std::string_view caller_name, Correlations<>& correlations,
                 const IncrementalFit<>& start)
      : caller_name_(caller_name), best_(start.columns()), best_rss_(start.rss()) {
    const Index p = correlations.columns();
    if (best_.size() <= 1) return;
    count_work(100 * square(static_cast<double>(p)));
    Matrix A(p + 1, p + 1);
    for (Index j = 0; j <= p; ++j) A.col(j).head(p) = correlations[j];
    A.row(p) = A.col(p).transpose().eval();
    A(p, p) = 1;
    search(A, make_sequence(0, p), std::ssize(best_));
  }

  [[nodiscard]] const std::vector<Index>& best() const { return best_; }

 private:
  void count_work(double work) {
    work_ += work;
    if (work_ <= max_work) return;
    fail<FitError>({caller_name_, ": there are too many subsets of ", best_.size(),
                    " columns to search; use Stepwise or Lasso"});
  }

  /// A has the products among the free columns and y, which is last, after regression on the chosen
  /// columns.
  void search(const Matrix& A, const std::vector<Index>& free, Index remaining_count) {
    const Index f = std::ssize(free);
    if (remaining_count == 2) return try_pairs(A, free);
    std::vector<Index> order;
    for (Index c = 0; c < f; ++c) {
      if (A(c, c) > min_residual_fraction) order.push_back(c);
    }
    const auto key = [&](Index c) { return std::pair(-square(A(c, f)) / A(c, c), c); };
    std::sort(order.begin(), order.end(), [&](Index a, Index b) { return key(a) < key(b); });
    order.push_back(f);
    const Matrix B = A(order, order);
    const Index g = B.rows() - 1;
    const std::vector<double> bounds = compute_tail_rss(B);
    for (Index c = 0; c + remaining_count <= g && bounds[c] < best_rss_ - 1e-13; ++c) {
      const Index size = g - c;
      count_work(static_cast<double>(size * size + 200));
      const auto column = B.col(c).tail(size);
      std::vector<Index> later(size - 1);
      for (Index d = 0; d + 1 < size; ++d) later[d] = free[order[c + 1 + d]];
      chosen_.push_back(free[order[c]]);
      search(B.bottomRightCorner(size, size) - column.lazyProduct(column.transpose()) / B(c, c),
             later, remaining_count - 1);
      chosen_.pop_back();
    }
  }

  /// For each c, the RSS with all the columns from c on. Once one of them nearly depends on the
  /// later ones, rounding could overstate that, and the bounds are 0.
  std::vector<double> compute_tail_rss(const Matrix& B) {
    const Index g = B.rows() - 1;
    count_work(std::pow(static_cast<double>(g), 3) / 6);
    std::vector<double> bounds(g, 0.0);
    Matrix S = B;
    for (Index c = g - 1; c >= 0; --c) {
      if (S(c, c) > 1e-8) {
        for (Index j = 0; j < c; ++j)
          S.col(j).head(j + 1) -= S(j, c) / S(c, c) * S.col(c).head(j + 1);
        S.col(g).head(c) -= S(c, g) / S(c, c) * S.col(c).head(c);
        S(g, g) -= square(S(c, g)) / S(c, c);
      } else if (S(c, c) > 1e-13) {
        break;
      }
      bounds[c] = S(g, g) - 1e-8;
    }
    return bounds;
  }

  void try_pairs(const Matrix& A, const std::vector<Index>& free) {
    const Index f = std::ssize(free);
    count_work(static_cast<double>(2 * f * f));
    for (Index a = 0; a < f; ++a) {
      if (A(a, a) <= min_residual_fraction) continue;
      const double with_one = A(f, f) - square(A(a, f)) / A(a, a);
      for (Index b = a + 1; b < f; ++b) {
        const double slope = A(b, a) / A(a, a);
        const double residual_squares = A(b, b) - slope * A(b, a);
        const double rss = with_one - square(A(b, f) - slope * A(a, f)) / residual_squares;
        if (residual_squares <= min_residual_fraction || rss >= best_rss_ - 1e-13) continue;
        best_rss_ = rss;
        best_ = chosen_;
        best_.insert(best_.end(), {free[a], free[b]});
      }
    }
  }

  std::string_view caller_name_;
  std::vector<Index> best_;
  double best_rss_;
  std::vector<Index> chosen_;
  double work_ = 0;
};

}  // namespace statlearn::detail
