#pragma once

#include <statlearn/bayes/detail/class_moments.hpp>
#include <statlearn/bayes/detail/gaussian_shortcut.hpp>

namespace statlearn::detail {

template <class = void>
class LdaMethod {
 public:
  static constexpr Scatter scatter = Scatter::pooled;
  static constexpr bool has_shrinkage = true;

  static GaussianFit add_densities(GaussianFit fit, const ClassMoments& data, double shrinkage) {
    const double freedom = get_pooled_freedom(fit);
    if (freedom <= 0) {
      fail<FitError>({data.caller_name,
                      ": each class has one row, or the weights sum to no more than the number of "
                      "classes, so there is no covariance to estimate"});
    }
    const ColumnScale scale = compute_pooled_scale(data.moments);
    const ColumnBasis basis =
        shrinkage > 0
            ? compute_shrunken_basis(data.caller_name, get_scatter_matrix(data.moments, -1), scale,
                                     shrinkage, 1)
            : compute_class_basis(data, scale, -1);
    check_unused_columns(data.caller_name, fit, scale, basis);

    // The linear form loses epsilon D^2 when classes are D standard deviations apart. Past D = 300
    // each class measures distances from its own mean.
    Frame shared = make_frame(basis, freedom, fit.means[0].origin, fit.means);
    const Vector squares = shared.means.colwise().squaredNorm();
    if (squares.maxCoeff() > well_conditioned) {
      for (const Mean& mean : fit.means) {
        fit.frames.push_back(make_frame(basis, freedom, mean.origin, {mean}));
      }
      return fit;
    }
    // ESL, 2nd ed., eq. 4.10.
    fit.linear = {shared.origin, product(shared.root, shared.means), Vector(squares.size())};
    for (Index k = 0; k < squares.size(); ++k) {
      fit.linear->level[k] = std::log(fit.priors[k]) - squares[k] / 2;
    }
    fit.frames.push_back(std::move(shared));
    return fit;
  }

  /// The class means in the coordinates of the first frame, a column each.
  static Matrix whiten_means(const GaussianFit& fit) {
    const Frame& frame = fit.frames[0];
    return compute_coordinates(fit.means, frame.origin, frame.root);
  }

  LdaMethod(const GaussianFit& fit, const GramMoments<>& /*moments*/)
      : fit_(&fit), between_(fit.classes.size(), fit.classes.size()) {
    const Matrix means = whiten_means(fit);
    for (Index c = 0; c < means.cols(); ++c) {
      for (Index k = 0; k < means.cols(); ++k)
        between_(k, c) = (means.col(k) - means.col(c)).squaredNorm();
    }
  }

  // Leaving x, of weight w, out of class c takes w a u u' from the scatter, with u = x - mean_c and
  // a = n_c / (n_c - w), and makes x - mean_c equal to a u. The Sherman-Morrison formula gives the
  // new distances (Ripley 1996, section 3.3). The determinant is the same for all classes.
  [[nodiscard]] PaddedMatrix compute_log_densities(const SampleView& X, const int* codes) const {
    PaddedMatrix d = squared_distances(*fit_, X);
    const double freedom = get_pooled_freedom(*fit_);

    for (Index i = 0; i < d.rows; ++i) {
      const Index c = codes[i];
      const double count = fit_->means[c].count;
      const double w = X.weight(i);
      const double a = count / (count - w);
      const double factor = -(freedom - w) / freedom / 2;
      const double true_class_distance = d(i, c);
      const double remaining = freedom - w * a * true_class_distance;
      const double gain = a / remaining;
      for (Index k = 0; k < d.cols; ++k) {
        const double inner = (d(i, k) + true_class_distance - between_(k, c)) / 2;
        d(i, k) = factor * (d(i, k) + w * gain * inner * inner);
      }
      d(i, c) = factor * a * true_class_distance * freedom * gain;
      if (!(has_enough_remaining(count - w, count) && has_enough_remaining(freedom - w, freedom) &&
            has_enough_remaining(remaining, freedom)))
        d(i, 0) = inaccurate;
    }
    return d;
  }

 private:
  const GaussianFit* fit_;
  Matrix between_;  ///< Squared distances between the class means.
};

}  // namespace statlearn::detail
