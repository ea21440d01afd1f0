#pragma once

#include <statlearn/bayes/detail/class_moments.hpp>
#include <statlearn/bayes/detail/gaussian_shortcut.hpp>
#include <statlearn/core/floating_point.hpp>

namespace statlearn::detail {

template <class = void>
class NaiveBayesMethod {
 public:
  static constexpr Scatter scatter = Scatter::diagonal;
  static constexpr bool has_shrinkage = false;

  static GaussianFit add_densities(GaussianFit fit, const ClassMoments& data,
                                   double /*shrinkage*/) {
    const ColumnScale pooled = compute_pooled_scale(data.moments);
    const double freedom = std::max(get_pooled_freedom(fit), 1.0);
    fit.precisions.resize(fit.columns(), fit.classes.size());
    for (Index j = 0; j < fit.columns(); ++j) {
      const bool varies = pooled.length[j] > 0;
      const double pooled_variance = square(pooled.length[j]) / freedom;
      const double floor =
          variance_floor_fraction * (varies ? pooled_variance : square(get_range_of_means(fit, j)));
      for (Index index = 0; index < fit.classes.size(); ++index) {
        const Index k = find_class_index(data.classes, fit.classes[index]);
        const double squares = get_significant_squares(data.moments, k, j);
        double variance = squares > 0 ? squares / get_class_divisor(fit.means[index]) : floor;
        // One observation says nothing of its class's spread, so the pooled variance is used.
        if (varies && data.moments.rows(k) == 1 && fit.means[index].count < 2)
          variance = pooled_variance;
        fit.precisions(j, index) = floor > 0 ? 1 / variance : 0;
        if (floor > 0) fit.log_determinants[index] += std::log(variance);
      }
    }
    return fit;
  }

  NaiveBayesMethod(const GaussianFit& fit, const GramMoments<>& moments)
      : fit_(&fit),
        squares_(fit.columns(), fit.classes.size()),
        pooled_(compute_pooled_scale(moments)) {
    for (Index k = 0; k < squares_.cols(); ++k) {
      for (Index j = 0; j < squares_.rows(); ++j) {
        squares_(j, k) = fit.precisions(j, k) > 0 ? get_significant_squares(moments, k, j) : 0;
        if (squares_(j, k) == 0 && pooled_.length[j] > 0) constant_cells_.emplace_back(j, k);
      }
    }
  }

  // Leaving x, of weight w, out of class c takes w a u^2 from each of its sums of squares, with u =
  // x - mean_c and a = n_c / (n_c - w), and makes x - mean_c equal to a u. The same leaves the
  // pooled sum, from which the variance of a constant column comes.
  [[nodiscard]] PaddedMatrix compute_log_densities(const SampleView& X, const int* codes) const {
    PaddedMatrix d = squared_distances(*fit_, X);
    const PaddedMatrix rows(X.cols(), X.rows());
    pack(X, nullptr, rows, true);
    const double freedom = get_pooled_freedom(*fit_);
    for (Index i = 0; i < d.rows; ++i) {
      const Index c = codes[i];
      const double w = X.weight(i);
      const double a = fit_->means[c].count / (fit_->means[c].count - w);
      // A row of weight 0 is in no fit, and need not share its class's value in a constant column.
      const double true_class_term = w > 0 ? compute_true_class_term(rows.col(i), c, w) : d(i, c);
      d(i, c) = true_class_term;
      for (const auto& [j, k] :
           std::span(constant_cells_).first(w > 0 ? constant_cells_.size() : 0)) {
        const double removed_fraction =
            w * a * square(deviation(rows.col(i), c, j) / pooled_.length[j]);
        const double ratio = (1 - removed_fraction) * freedom / (freedom - w);
        const double distance =
            k == c ? 0 : square(deviation(rows.col(i), k, j)) * fit_->precisions(j, k);
        d(i, k) += distance * (1 / ratio - 1) + std::log(ratio);
      }
      for (Index k = 0; k < d.cols; ++k) d(i, k) = -(d(i, k) + fit_->log_determinants[k]) / 2;
      if (is_nan(true_class_term) || freedom - w < 1) d(i, 0) = inaccurate;
    }
    return d;
  }

 private:
  /// A class in which a column is constant gets this fraction of that column's pooled variance. If
  /// it is constant in all classes, the squared range of their means is used instead.
  static constexpr double variance_floor_fraction = 1e-9;

  /// Class k's sum of squares in column j, or 0 if that is only rounding.
  static double get_significant_squares(const GramMoments<>& moments, Index k, Index j) {
    const double squares = moments.scatter(j, j, k);

    return is_constant(squares, squares + moments.mean_squares(j, k)) ? 0 : squares;
  }

  [[nodiscard]] double deviation(const double* x, Index k, Index j) const {
    return (x[j] - fit_->means[k].origin[j]) - fit_->means[k].offset[j];
  }

  /// The distance of x from its class without it, plus the change in the log determinant.
  [[nodiscard]] double compute_true_class_term(const double* x, Index c, double w) const {
    const double count = fit_->means[c].count;
    const double divisor = count - w - 1;
    if (!keeps_two_observations(fit_->means[c], w) || !has_enough_remaining(divisor, count))
      return inaccurate;
    const double a = count / (count - w);
    const double growth = (count - 1) / divisor;
    double sum = 0;
    double product = 1;
    for (Index j = 0; j < squares_.rows(); ++j) {
      if (squares_(j, c) == 0) continue;
      const double fraction = a * square(deviation(x, c, j)) / squares_(j, c);
      const double remaining = 1 - w * fraction;
      if (!has_enough_remaining(remaining, 1)) return inaccurate;
      sum += divisor * a * fraction / remaining;
      product *= remaining * growth;
      if (product < 1e-200 || product > 1e200) sum += std::log(std::exchange(product, 1));
    }
    return sum + std::log(product);
  }

  const GaussianFit* fit_;
  Matrix squares_;  ///< p x K.
  ColumnScale pooled_;
  std::vector<std::pair<Index, Index>>
      constant_cells_;  ///< Columns, and classes in which they are constant.
};

}  // namespace statlearn::detail
