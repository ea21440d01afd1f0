#pragma once

#include <optional>

#include <statlearn/core/floating_point.hpp>
#include <statlearn/core/precompiled.hpp>
#include <statlearn/linear/detail/dual_solver.hpp>
#include <statlearn/linear/detail/inverse_cholesky_factor.hpp>
#include <statlearn/linear/detail/refinement.hpp>
#include <statlearn/linear/linear_model.hpp>
#include <statlearn/numerics/find_basis.hpp>

namespace statlearn::detail {

struct LinearOptions {
  std::string_view caller_name = {};
  bool intercept = true;
  bool standardized = false;  ///< Penalise the slopes as if each column had unit variance.
  Index rank_bound = -1;      ///< The rank of some data that includes these rows, if known.
  double alpha = 0;           ///< For the elastic net, the L1 fraction of the penalty.
};

/// The moments of X and Y side by side. Past as many columns as rows, X'X is not formed.
inline MomentsShape get_linear_shape(const Observations& data) {
  return {.columns = data.X.cols() + data.Y.cols(),
          .scatter = data.X.cols() > data.X.rows() ? Scatter::diagonal : Scatter::pooled};
}

/// Minimises |y - b0 - X b|^2 + lambda |b|^2 for each response, at any lambda >= 0. It works from
/// the moments where they keep enough digits, and reads the rows again where they do not.
template <class = void>
class LinearSolver {
 public:
  /// `rows` is called only when the rows are needed, and must outlive the solver.
  [[gnu::noinline]] LinearSolver(const LinearOptions& options, const GramMoments<>& moments,
                                 Index p, FunctionRef<Observations()> rows)
      : options_(options),
        rows_(rows),
        row_count_(moments.rows()),
        wide_(moments.shape().scatter == Scatter::diagonal),
        centre_(moments.mean()),
        scale_(p),
        total_squares_(moments.shape().columns - p) {
    const Mean& mean = moments.mean();
    const double uncentring = options.intercept ? 0 : mean.count;
    const auto entry = [&](Index i, Index j) {
      return moments.scatter(i, j) + uncentring * mean[i] * mean[j];
    };
    for (Index j = 0; !options.intercept && j < centre_.origin.size(); ++j) {
      centre_.origin[j] = centre_.offset[j] = 0;
    }
    for (Index j = 0; j < p; ++j) scale_.set(j, entry(j, j), moments.uncentred(j));
    for (Index k = 0; k < responses(); ++k) total_squares_[k] = entry(p + k, p + k);
    if (wide_) return;
    gram_.resize(p, p);
    cross_.resize(p, responses());
    for (Index j = 0; j < p; ++j) {
      for (Index i = 0; i <= j; ++i) gram_(i, j) = gram_(j, i) = entry(i, j);
      for (Index k = 0; k < responses(); ++k) cross_(j, k) = entry(j, p + k);
    }
  }

  [[nodiscard]] Index columns() const { return scale_.length.size(); }
  [[nodiscard]] Index responses() const { return total_squares_.size(); }
  [[nodiscard]] Index rows() const { return row_count_; }
  [[nodiscard]] bool is_wide() const { return wide_; }
  [[nodiscard]] bool has_intercept() const { return options_.intercept; }
  [[nodiscard]] const LinearOptions& options() const { return options_; }
  [[nodiscard]] Observations observations() const { return rows_(); }
  [[nodiscard]] const Matrix& gram() const { return gram_; }    ///< Centred X'X, unless wide.
  [[nodiscard]] const Matrix& cross() const { return cross_; }  ///< Likewise X'y.
  [[nodiscard]] const Vector& total_squares() const { return total_squares_; }
  [[nodiscard]] const Mean& centre() const { return centre_; }
  [[nodiscard]] const ColumnScale& scale() const { return scale_; }

  /// The coefficient of each squared slope in the penalty.
  [[nodiscard, gnu::noinline]] Vector penalty(double lambda) const {
    Vector weights(columns());
    for (Index j = 0; j < columns(); ++j) {
      weights[j] = lambda * (options_.standardized ? square(scale_.length[j]) / centre_.count : 1);
    }
    return weights;
  }

  [[gnu::noinline]] const ColumnBasis& basis(double max_condition = refinable) {
    if (basis_ && (basis_limit_ <= max_condition || basis_->condition <= max_condition)) {
      return *basis_;
    }
    const auto parts = [&] { return get_centred_rows(); };
    basis_limit_ = wide_ ? 0 : max_condition;
    basis_ = wide_ ? compute_orthogonal_basis(scale_, parts())
                   : find_basis(gram_, scale_, max_condition, parts, options_.rank_bound);
    return *basis_;
  }

  Index rank() {
    if (!wide_ || !dual().solve(0)) return basis().rank();
    return row_count_ - (options_.intercept ? 1 : 0);
  }

  /// The root from the penalised X'X alone, if its condition is at most `max_condition`.
  [[nodiscard, gnu::noinline]] std::optional<InverseCholeskyFactor> try_gram_root(
      double lambda, double max_condition) const {
    if (wide_) return std::nullopt;
    ColumnBasis found = compute_cholesky_basis(gram_, scale_, penalty(lambda));
    if (!found.dependent.empty() || found.condition > max_condition) return std::nullopt;
    return InverseCholeskyFactor{std::move(found.root), found.below, found.condition};
  }

  [[gnu::noinline]] InverseCholeskyFactor root(double lambda, double max_condition = refinable) {
    if (lambda > 0) {
      if (std::optional<InverseCholeskyFactor> found = try_gram_root(lambda, max_condition))
        return std::move(*found);
    }
    const ColumnBasis& chosen = basis(max_condition);
    InverseCholeskyFactor found{chosen.root, chosen.below, chosen.condition};
    if (!chosen.dependent.empty()) {
      // A dependence holds only to within rounding, and this says how much that changes the fit.
      InverseCholeskyFactor shortest = compute_least_norm_root(chosen);
      // The slopes of least norm can cancel where those of the kept columns do not.
      shortest.condition =
          std::max(shortest.condition, sum_weighted_squares(shortest.B, scale_.length));
      const double rounding_effect = sum_weighted_squares(shortest.B, scale_.rounding);
      if (lambda > 0 && rounding_effect > 1e-14 && (!wide_ || columns() <= 2048)) {
        // The rows stacked over the root of the penalty need no decision about rank.
        ColumnBasis stacked = compute_orthogonal_basis(scale_, get_centred_rows(), penalty(lambda));
        if (stacked.dependent.empty()) return {std::move(stacked.root), dense, stacked.condition};
      }
      if (rounding_effect <= 1e-2)
        found = std::move(shortest);  // Otherwise only the kept columns get slopes.
    }
    if (lambda > 0) return compute_penalized_root(found, penalty(lambda));
    return found;
  }

  [[gnu::noinline]] const DualSolver<>& dual() {
    if (!dual_) dual_ = DualSolver<>(rows_(), centre_, scale_, options_.intercept);
    return *dual_;
  }

  /// The fit, without its rank. `complete` asks for accurate sums of squares as well as slopes.
  [[gnu::noinline]] LinearFit solve(double lambda, bool complete) {
    if (wide_) {
      if (const auto solution = dual().solve(lambda)) return make_dual_fit(*solution, lambda);
    }
    return solve(root(lambda), lambda, complete);
  }

  [[gnu::noinline]] LinearFit solve(const InverseCholeskyFactor& root, double lambda,
                                    bool complete) {
    const Vector weights = penalty(lambda);
    LinearFit fit = make_fit(wide_ ? to_matrix(PaddedMatrix::zero(columns(), responses()))
                                   : solve_with_root(root.B, cross_));
    fit.degrees_of_freedom += static_cast<double>(root.B.cols());
    for (Index c = 0; lambda > 0 && c < root.B.cols(); ++c) {
      for (Index j = 0; j < columns(); ++j) {
        fit.degrees_of_freedom -= weights[j] * square(root.B(j, c));
      }
    }
    // Small data is always refined: it costs microseconds, and gets the last digits right.
    const bool small = row_count_ * columns() <= 16384;
    for (Index k = 0; k < responses(); ++k) {
      double terms = total_squares_[k];
      fit.rss[k] = total_squares_[k];
      for (Index j = 0; !wide_ && j < columns(); ++j) {
        const double slope = fit.map.slopes(j, k);
        fit.rss[k] -= slope * (cross_(j, k) + weights[j] * slope);
        terms += square(slope * scale_.length[j]);
      }
      const bool rss_cancels = fit.rss[k] * well_conditioned < terms;
      if (wide_ || root.condition > well_conditioned || (complete && (small || rss_cancels))) {
        refine(fit, k, root, weights);
      }
    }
    return fit;
  }

  /// The level at the origin that puts a fit with these slopes through the means.
  [[nodiscard]] DoubleDouble<> level(const double* slopes, Index k) const {
    DoubleDouble<> sum{centre_.origin[columns() + k], centre_.offset[columns() + k]};
    for (Index j = 0; j < columns(); ++j) sum.low -= centre_.offset[j] * slopes[j];
    return sum;
  }

  /// A fit with these slopes through the means, without its RSS.
  [[nodiscard, gnu::noinline]] LinearFit make_fit(Matrix slopes) const {
    LinearFit fit{.map = {Vector(columns()), std::move(slopes), Vector(responses())},
                  .intercepts = Vector(responses()),
                  .rss = Vector(responses()),
                  .total_squares = total_squares_,
                  .degrees_of_freedom = options_.intercept ? 1.0 : 0.0};
    std::copy_n(centre_.origin.data(), columns(), fit.map.origin.data());
    for (Index k = 0; k < responses(); ++k) set_level(fit, k, level(&fit.map.slopes(0, k), k));
    return fit;
  }

 private:
  [[nodiscard, gnu::cold]] CentredParts get_centred_rows() const {
    CentredParts all;
    all.push_back({OwningSampleView(rows_().X), &centre_});
    return all;
  }

  /// `tails` holds the rounding errors of the slopes, which matters when the intercept cancels.
  [[gnu::noinline]] void set_level(LinearFit& fit, Index k, DoubleDouble<> sum,
                                   const double* tails = nullptr) const {
    fit.map.level[k] = sum.high + sum.low;
    for (Index j = 0; j < columns(); ++j) {
      sum.add_product({-centre_.origin[j]},
                      {fit.map.slopes(j, k), tails != nullptr ? tails[j] : 0});
    }
    fit.intercepts[k] = sum.high + sum.low;
    if (!is_finite(fit.intercepts[k])) {
      fail<FitError>({options_.caller_name, ": the slopes overflow; change the units of X or y"});
    }
  }

  LinearFit make_dual_fit(const DualSolver<>::Solution& solution, double lambda) {
    LinearFit fit = make_fit(dual().slopes(solution));
    fit.degrees_of_freedom = static_cast<double>(row_count_) - lambda * solution.diagonal.sum();
    for (Index k = 0; k < responses(); ++k) {
      fit.rss[k] = 0;
      for (Index i = 0; i < solution.weights.rows(); ++i) {
        fit.rss[k] += square(lambda * solution.weights(i, k));
      }
    }
    return fit;
  }

  /// Iterative refinement (Bjorck 1996, section 6.6.5): b += B B' (X'r - penalty b), with r and X'r
  /// in extended precision, until a further step could not change b.
  [[gnu::noinline]] void refine(LinearFit& fit, Index k, const InverseCholeskyFactor& root,
                                const Vector& weights) {
    const Index p = columns();
    const Observations data = rows_();
    const double contraction = std::min(1.0, 16 * epsilon * root.condition);
    double* slopes = &fit.map.slopes(0, k);
    DoubleDouble<> at_origin = level(slopes, k);
    Matrix gradient(p, 1);
    Vector tails(p);
    double progress = infinity;  // The squared length of the last step's change in X b.
    for (int pass = 0; pass < 12; ++pass) {
      at_origin.normalize();
      const ResidualSums sums =
          compute_residual_sums(data, k, centre_.origin.data(), slopes, at_origin);
      const double shift = options_.intercept ? sums[p] / centre_.count : 0;
      for (Index j = 0; j < p; ++j) {
        gradient(j, 0) = sums[j] - centre_.offset[j] * sums[p] - weights[j] * slopes[j];
      }
      const double before = std::exchange(progress, 0);
      const Matrix step = solve_with_root(root.B, gradient, &progress);
      double rss = sums.squares - shift * sums[p] - progress;
      double change = 0;
      double size = 0;
      at_origin.add(shift);
      for (Index j = 0; j < p; ++j) {
        rss -= weights[j] * step(j, 0) * (2 * slopes[j] + step(j, 0));
        at_origin.add(-centre_.offset[j] * step(j, 0));
        DoubleDouble<> slope{slopes[j]};
        slope.add(step(j, 0));
        slopes[j] = slope.high;
        tails[j] = slope.low;
        change = std::max(change, std::abs(step(j, 0)) * scale_.length[j]);
        size = std::max(size, std::abs(slopes[j]) * scale_.length[j]);
      }
      fit.rss[k] = std::max(rss, 0.0);
      if (change * contraction <= epsilon * size || progress > before / 4) break;
    }
    if (progress > 1e-4 * total_squares_[k]) {
      fail<FitError>({options_.caller_name, ": the columns are too nearly dependent to solve for"});
    }
    set_level(fit, k, at_origin, tails.data());
  }

  LinearOptions options_;
  FunctionRef<Observations()> rows_;
  Index row_count_;
  bool wide_;
  Mean centre_;  ///< Of X and then Y; zero without an intercept.
  ColumnScale scale_;
  Vector total_squares_;
  Matrix gram_;
  Matrix cross_;
  std::optional<ColumnBasis> basis_;
  double basis_limit_ = 0;
  std::optional<DualSolver<>> dual_;
};

/// Returns use(solver).
template <class Use>
auto with_solver(const LinearOptions& options, const Observations& data, const Use& use) {
  const auto rows = [&] { return data; };
  LinearSolver<> solver(options, compute_moments(options.caller_name, data, get_linear_shape(data)),
                        data.X.cols(), rows);
  return use(solver);
}

/// The whole fit at one lambda.
template <class = void>
[[gnu::noinline]] LinearFit fit_linear(const LinearOptions& options, const Observations& data,
                                       double lambda) {
  check_shape(options.caller_name, data.X, data.Y.rows());
  check_has_columns(options.caller_name, data.X);
  if (data.Y.cols() == 0) fail<InvalidInput>({options.caller_name, ": y has no columns"});
  return with_solver(options, data, [&](LinearSolver<>& solver) {
    LinearFit fit = solver.solve(lambda, true);
    fit.rank = solver.rank();
    return fit;
  });
}

STATLEARN_PRECOMPILED(LinearFit fit_linear<>(const LinearOptions&, const Observations&, double));

}  // namespace statlearn::detail
