#pragma once

#include <statlearn/bayes/detail/class_moments.hpp>
#include <statlearn/bayes/detail/gaussian_shortcut.hpp>

namespace statlearn::detail {

template <class = void>
class QdaMethod {
 public:
  static constexpr Scatter scatter = Scatter::per_class;
  static constexpr bool has_shrinkage = true;

  static GaussianFit add_densities(GaussianFit fit, const ClassMoments& data, double shrinkage) {
    const ColumnScale pooled = compute_pooled_scale(data.moments);
    ColumnBasis basis;
    if (!add_frames(fit, data, pooled, shrinkage, false)) {
      // A class may be singular only because some column repeats others in every class.
      basis = compute_class_basis(data, pooled, -1);
      ColumnScale independent = pooled;
      for (const Index j : basis.dependent) independent.length[j] = 0;
      independent.varying = basis.rank();
      add_frames(fit, data, independent, shrinkage, true);
    }
    check_unused_columns(data.caller_name, fit, pooled, basis);
    return fit;
  }

  QdaMethod(const GaussianFit& fit, const GramMoments<>& /*moments*/) : fit_(&fit) {}

  // Leaving x, of weight w, out of class c takes w a u u' from its scatter, with u = x - mean_c and
  // a = n_c / (n_c - w). That multiplies the determinant by 1 - w a u' S^-1 u, and the
  // Sherman-Morrison formula gives the new distance (Ripley 1996, section 3.3).
  [[nodiscard]] PaddedMatrix compute_log_densities(const SampleView& X, const int* codes) const {
    PaddedMatrix d = squared_distances(*fit_, X);
    const auto rank = static_cast<double>(fit_->frames[0].rank);
    for (Index i = 0; i < d.rows; ++i) {
      const Index c = codes[i];
      const double count = fit_->means[c].count;
      const double w = X.weight(i);
      const double a = count / (count - w);
      const double divisor = count - w - 1;
      const double t = d(i, c) / (count - 1);
      const double remaining = 1 - w * a * t;
      const bool is_accurate = keeps_two_observations(fit_->means[c], w) &&
                               has_enough_remaining(divisor, count) &&
                               has_enough_remaining(remaining, 1);
      if (is_accurate) {
        d(i, c) =
            divisor * a * a * t / remaining + std::log(remaining) + rank * std::log1p(w / divisor);
      }
      for (Index k = 0; k < d.cols; ++k) d(i, k) = -(d(i, k) + fit_->log_determinants[k]) / 2;
      if (!is_accurate) d(i, 0) = inaccurate;
    }
    return d;
  }

 private:
  /// Gives each class its frame on the columns that vary by `pooled`. A singular class makes it
  /// return false or, if `must_succeed`, throw.
  static bool add_frames(GaussianFit& fit, const ClassMoments& data, const ColumnScale& pooled,
                         double shrinkage, bool must_succeed) {
    fit.frames.clear();
    const double freedom = get_pooled_freedom(fit);
    for (Index index = 0; index < fit.classes.size(); ++index) {
      const Index k = find_class_index(data.classes, fit.classes[index]);
      const Mean& mean = fit.means[index];
      const Index rows = data.moments.rows(k);
      const double divisor = get_class_divisor(mean);
      const bool enough_rows = rows > pooled.varying;
      ColumnBasis basis;
      if (shrinkage > 0) {
        basis = compute_shrunken_basis(data.caller_name, get_scatter_matrix(data.moments, k),
                                       pooled, shrinkage, divisor / (freedom > 0 ? freedom : 1));
      } else if (enough_rows) {
        basis = compute_class_basis(data, compute_class_scale(data.moments, k, pooled), k);
      }
      if (basis.rank() < pooled.varying) {
        if (!must_succeed) return false;
        fail<FitError>({data.caller_name, ": class ", fit.classes[index], " has ", rows,
                        rows == 1 ? " row for " : " rows for ", fit.columns(),
                        fit.columns() == 1 ? " column" : " columns",
                        enough_rows ? " that are constant or dependent within it" : "",
                        ", so its covariance is singular; set shrinkage or use Lda"});
      }
      fit.log_determinants[index] =
          basis.log_determinant - static_cast<double>(basis.rank()) * std::log(divisor);
      fit.frames.push_back(make_frame(basis, divisor, mean.origin, {mean}));
    }
    return true;
  }

  static ColumnScale compute_class_scale(const GramMoments<>& moments, Index k,
                                         const ColumnScale& pooled) {
    ColumnScale scale(pooled.length.size());
    for (Index j = 0; j < scale.length.size(); ++j) {
      const double centred = pooled.length[j] > 0 ? moments.scatter(j, j, k) : 0;
      scale.set(j, centred, centred + moments.mean_squares(j, k));
    }
    return scale;
  }

  const GaussianFit* fit_;
};

}  // namespace statlearn::detail
