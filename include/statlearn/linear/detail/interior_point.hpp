#pragma once

#include <statlearn/linear/detail/design_matrix.hpp>
#include <statlearn/numerics/quantiles.hpp>

namespace statlearn::detail {

/// Minimises the weighted pinball loss of y - z' theta as a linear programme, by Mehrotra's
/// predictor and corrector (Portnoy and Koenker 1997). Each row has a residual u - v and a dual
/// value a = 1 - s in (0, 1), and a v and s u are driven to zero together. Their sum bounds the
/// distance from the least objective.
template <class = void>
class InteriorPoint {
 public:
  InteriorPoint(const DesignMatrix<>& design, const Vector& y, double quantile)
      : design_(&design),
        y_(&y),
        tau_(quantile),
        rows_(y.size()),
        theta_(Matrix::Zero(design.size(), 1)) {
    double absolute_sum = 0;
    for (Index i = 0; i < y.size(); ++i) {
      count_ += weight(i);
      absolute_sum += weight(i) * std::abs(y[i]);
    }
    mean_size_ = absolute_sum / count_;
    for (Index i = 0; i < y.size(); ++i) {
      rows_[i] = {1 - tau_, tau_, std::max(y[i], 0.0) + mean_size_,
                  std::max(-y[i], 0.0) + mean_size_};
    }
  }

  /// std::nullopt if it does not converge.
  std::optional<Matrix> run() {
    if (mean_size_ == 0) return theta_;
    const double median_response =
        compute_median_magnitude([&](Index i) { return (*y_)[i]; }, false);
    for (int iteration = 0; iteration < 500; ++iteration) {
      const PassResult system = advance();
      const double duality_gap = system.totals.sums[0] / count_;
      // An outlier may make up nearly all of the objective, so the duality gap is compared with the
      // median residual.
      const double size = system.totals.sums[1] / count_;
      if (!(system.totals.sums[2] / count_ <= 2 * duality_gap + 1e-9 * mean_size_)) break;
      if (duality_gap <= 1e-13 * size + 1e-14 * std::max(mean_size_, median_response)) {
        const double residual =
            compute_median_magnitude([&](Index i) { return rows_[i].residual; }, true);
        if (duality_gap <= 1e-13 * residual + 1e-14 * median_response + 1e-28 * mean_size_)
          return find_nearest_vertex();
      }
      const Matrix root = compute_hessian_basis(system.hessian, design_->lengths()).root;
      const Totals predictor =
          find_direction(solve_with_root(root, to_matrix(system.gradient)), 0, false);
      const double predicted_duality_gap =
          duality_gap +
          (dual_step_length_ * predictor.sums[0] +
           primal_step_length_ * (predictor.sums[1] + dual_step_length_ * predictor.sums[2])) /
              count_;
      const double target =
          duality_gap / 2 * std::pow(std::clamp(predicted_duality_gap / duality_gap, 1e-4, 1.0), 3);
      step_ = solve_with_root(root, compute_corrector_rhs(target));
      find_direction(step_, target, true);
      theta_ += primal_step_length_ * step_;
      has_step_ = true;
    }
    return std::nullopt;
  }

 private:
  struct RowState {
    double a;
    double s;
    double u;
    double v;
    double residual = 0;
    double scale = 0;  ///< 1 / (u / s + v / a)
    double da = 0;
    double du = 0;
    double dv = 0;
  };

  [[nodiscard]] double weight(Index i) const { return design_->data().weight(i); }

  template <class Value>
  [[nodiscard]] double compute_median_magnitude(const Value& value, bool with_zeros) const {
    std::vector<WeightedValue> sizes(rows_.size());
    for (Index i = 0; i < std::ssize(sizes); ++i)
      sizes[i] = {std::abs(value(i)), with_zeros || value(i) != 0 ? weight(i) : 0};
    return weighted_quantile(std::span(sizes), 0.5);
  }

  /// Takes the last step, and forms the predictor's equations. Sums the duality gap, the absolute
  /// residuals, and the duality gap at the true residuals, which is no larger unless rounding error
  /// dominates.
  PassResult advance() {
    return design_->pass(theta_, {.hessian = true}, [&](const LikelihoodBlock& block) {
      double duality_gap = 0;
      double size = 0;
      double true_duality_gap = 0;
      for (Index i = 0; i < block.eta.rows; ++i) {
        RowState& row = rows_[block.first + i];
        if (has_step_) {
          row.a += dual_step_length_ * row.da;
          row.s -= dual_step_length_ * row.da;
          row.u += primal_step_length_ * row.du;
          row.v += primal_step_length_ * row.dv;
        }
        const double w = weight(block.first + i);
        row.residual = (*y_)[block.first + i] - block.eta(i, 0);
        row.scale = row.a * row.s / (row.u * row.a + row.v * row.s);
        block.curvatures(i, 0) = w * row.scale;
        block.scores(i, 0) = w * (row.scale * row.residual + row.a - (1 - tau_));
        duality_gap += w * (row.a * row.v + row.s * row.u);
        size += w * std::abs(row.residual);
        true_duality_gap += w * std::abs(row.residual) * (row.residual < 0 ? row.a : row.s);
      }
      return Totals{{duality_gap, size, true_duality_gap}};
    });
  }

  /// The right-hand side that aims a v and s u at `target`, allowing for the predictor's
  /// second-order terms.
  [[nodiscard]] Matrix compute_corrector_rhs(double target) const {
    const auto fill = [&](const LikelihoodBlock& block) {
      for (Index i = 0; i < block.eta.rows; ++i) {
        const RowState& row = rows_[block.first + i];
        const double corrected_residual =
            row.residual + (target - row.da * row.dv) / row.a - (target + row.da * row.du) / row.s;
        block.scores(i, 0) =
            weight(block.first + i) * (row.scale * corrected_residual + row.a - (1 - tau_));
      }
      return Totals{};
    };
    return to_matrix(design_->pass(theta_, {}, fill).gradient);
  }

  /// Each row's part of a step, and the step lengths that keep all variables positive. Sums the
  /// terms of the new duality gap.
  Totals find_direction(const Matrix& step, double target, bool corrected) {
    const auto fill = [&](const LikelihoodBlock& block) {
      Totals totals;
      for (Index i = 0; i < block.eta.rows; ++i) {
        RowState& row = rows_[block.first + i];
        const double per_a = 1 / row.a;
        const double per_s = 1 / row.s;
        const double for_v = corrected ? (target - row.da * row.dv) * per_a : 0;
        const double for_u = corrected ? (target + row.da * row.du) * per_s : 0;
        row.da = row.scale * (row.residual + for_v - for_u - block.eta(i, 0));
        row.du = for_u - row.u + row.u * per_s * row.da;
        row.dv = for_v - row.v - row.v * per_a * row.da;
        totals.largest[0] = std::max({totals.largest[0], -row.da * per_a, row.da * per_s});
        totals.largest[1] = std::max({totals.largest[1], -row.du / row.u, -row.dv / row.v});
        const double w = weight(block.first + i);
        totals.sums[0] += w * row.da * (row.v - row.u);
        totals.sums[1] += w * (row.a * row.dv + row.s * row.du);
        totals.sums[2] += w * row.da * (row.dv - row.du);
      }
      return totals;
    };
    const Totals totals = design_->pass(step, {.gradient = false}, fill).totals;
    dual_step_length_ = 0.9999 / std::max(totals.largest[0], 0.9999);
    primal_step_length_ = 0.9999 / std::max(totals.largest[1], 0.9999);
    return totals;
  }

  /// The minimum passes exactly through some rows, whose scale has grown far past the others'. One
  /// step of least squares on those removes the remaining duality gap.
  [[nodiscard]] Matrix find_nearest_vertex() const {
    const auto objective = [&](const Matrix& theta) {
      return design_
          ->pass(theta, {.gradient = false},
                 [&](const LikelihoodBlock& block) {
                   double sum = 0;
                   for (Index i = 0; i < block.eta.rows; ++i) {
                     const double residual = (*y_)[block.first + i] - block.eta(i, 0);
                     const double before = rows_[block.first + i].residual;
                     sum += weight(block.first + i) * (residual * (residual < 0 ? tau_ - 1 : tau_) -
                                                       before * (before < 0 ? tau_ - 1 : tau_));
                   }
                   return Totals{{sum}};
                 })
          .totals.sums[0];
    };
    const PassResult system =
        design_->pass(theta_, {.hessian = true}, [&](const LikelihoodBlock& block) {
          for (Index i = 0; i < block.eta.rows; ++i) {
            const RowState& row = rows_[block.first + i];
            block.curvatures(i, 0) = std::min(row.a, row.s) > 1e-5 ? weight(block.first + i) : 0;
            block.scores(i, 0) = block.curvatures(i, 0) * row.residual;
          }
          return Totals{};
        });
    const Matrix vertex =
        theta_ + solve_with_root(compute_hessian_basis(system.hessian, design_->lengths()).root,
                                 to_matrix(system.gradient));
    return objective(vertex) < 0 ? vertex : theta_;
  }

  const DesignMatrix<>* design_;
  const Vector* y_;
  double tau_;
  double count_ = 0;
  double mean_size_ = 0;
  std::vector<RowState> rows_;
  Matrix theta_;
  Matrix step_;
  bool has_step_ = false;
  double dual_step_length_ = 0;
  double primal_step_length_ = 0;
};

}  // namespace statlearn::detail
