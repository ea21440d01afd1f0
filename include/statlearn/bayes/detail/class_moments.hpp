#pragma once

#include <statlearn/bayes/detail/gaussian_fit.hpp>
#include <statlearn/numerics/find_basis.hpp>

namespace statlearn::detail {

/// All that a Gaussian classifier is fitted from.
struct ClassMoments {
  std::string_view caller_name;
  const Labels& classes;  ///< Some may have no rows in a training fold.
  const GramMoments<>& moments;
  FunctionRef<Observations()> rows;  ///< Called only where the moments keep too few digits.
};

inline void check_priors(std::string_view caller_name, const Vector& priors,
                         const Labels& classes) {
  double sum = 0;
  for (const double prior : priors) {
    check_proportion(caller_name, "each prior", prior);
    sum += prior;
  }
  if (priors.size() > 0 && std::abs(sum - 1) > 1e-6) {
    fail<InvalidInput>({caller_name, ": priors must sum to 1, got ", sum});
  }
  if (classes.size() > 0 && classes.size() != priors.size()) {
    fail<InvalidInput>(
        {caller_name, ": there are ", priors.size(), " priors for ", classes.size(), " classes"});
  }
  for (Index k = 0; k < classes.size(); ++k) {
    if (std::count(classes.data(), classes.data() + k, classes[k]) == 0) continue;
    fail<InvalidInput>({caller_name, ": classes names ", classes[k], " twice"});
  }
}

/// Starts a fit with the classes that have rows, their means and their priors. `prior_classes` are
/// the classes of the given priors; if empty, those of the data.
template <class = void>
GaussianFit start_fit(const ClassMoments& data, const Vector& priors, const Labels& prior_classes) {
  const Labels& labels = prior_classes.size() > 0 ? prior_classes : data.classes;
  if (priors.size() > 0 && priors.size() != labels.size()) {
    fail<InvalidInput>({data.caller_name, ": there are ", priors.size(), " priors for ",
                        labels.size(),
                        " classes; if some are absent from y, name them all in .classes"});
  }
  GaussianFit fit{.classes = data.classes, .priors = Vector(data.classes.size())};
  for (Index k = 0; k < data.classes.size(); ++k) {
    const Mean& mean = data.moments.mean(k);
    if (mean.count == 0) continue;
    const Index index = std::ssize(fit.means);
    const Index prior_index =
        std::find(labels.begin(), labels.end(), data.classes[k]) - labels.begin();
    if (prior_index == labels.size()) {
      fail<InvalidInput>({data.caller_name, ": class ", data.classes[k], " has no prior"});
    }
    fit.classes[index] = data.classes[k];
    fit.priors[index] = priors.size() > 0 ? priors[prior_index] : mean.count;
    fit.means.push_back(mean);
  }
  fit.classes.conservativeResize(std::ssize(fit.means));
  fit.priors.conservativeResize(std::ssize(fit.means));
  if (fit.priors.sum() == 0) fail<FitError>({data.caller_name, ": every class in y has prior 0"});
  fit.priors /= fit.priors.sum();
  fit.log_determinants.setZero(fit.classes.size());
  return fit;
}

/// n - K, the divisor of the pooled covariance.
inline double get_pooled_freedom(const GaussianFit& fit) {
  double freedom = 0;
  for (const Mean& mean : fit.means) freedom += mean.count - 1;
  return freedom;
}

/// n_k - 1, the divisor of a class's own covariance. A class whose weights sum to less than 2 has
/// the covariance that two observations with its spread would have.
inline double get_class_divisor(const Mean& mean) {
  return std::max(mean.count - 1, mean.count / 2);
}

/// Whether that is n_k - 1, as the leave-one-out formulas assume, once `weight` has been removed.
inline bool keeps_two_observations(const Mean& mean, double weight) {
  return mean.count - weight >= 2;
}

template <class = void>
ColumnScale compute_pooled_scale(const GramMoments<>& moments) {
  ColumnScale scale(moments.shape().columns);
  for (Index j = 0; j < scale.length.size(); ++j) {
    scale.set(j, moments.within(j), moments.uncentred(j));
  }
  return scale;
}

/// A basis for the rows of class k about their mean, or for k = -1 of all rows about theirs.
template <class = void>
ColumnBasis compute_class_basis(const ClassMoments& data, const ColumnScale& scale, Index k) {
  return find_basis(get_scatter_matrix(data.moments, k), scale, well_conditioned, [&] {
    const Observations rows = data.rows();
    const Groups by_class(*rows.codes, data.classes.size());
    CentredParts parts;
    for (Index c = 0; c < data.classes.size(); ++c) {
      if ((k >= 0 && c != k) || by_class[c].empty()) continue;
      parts.push_back({OwningSampleView(rows.X, by_class[c]), &data.moments.mean(c)});
    }
    return parts;
  });
}

/// The basis of (1 - shrinkage) scatter + shrinkage weight diag(pooled scatter).
template <class = void>
ColumnBasis compute_shrunken_basis(std::string_view caller_name, Matrix scatter,
                                   const ColumnScale& pooled, double shrinkage, double weight) {
  scatter *= 1 - shrinkage;
  Vector added(pooled.length.size());
  for (Index j = 0; j < added.size(); ++j) added[j] = shrinkage * weight * square(pooled.length[j]);
  ColumnBasis basis = compute_cholesky_basis(std::move(scatter), pooled, added);
  if (!basis.dependent.empty() || basis.condition > refinable) {
    fail<FitError>({caller_name, ": the covariance is still singular at shrinkage ", shrinkage,
                    "; set more shrinkage"});
  }
  return basis;
}

/// The distance between the highest and lowest class mean of column j; 0 if it is only rounding.
inline double get_range_of_means(const GaussianFit& fit, Index j) {
  double low = 0;
  double high = 0;
  for (const Mean& mean : fit.means) {
    low = std::min(low, mean.minus(fit.means[0], j));
    high = std::max(high, mean.minus(fit.means[0], j));
  }
  return high - low > 8 * epsilon * std::abs(fit.means[0][j]) ? high - low : 0;
}

/// A column, or a combination, that varies within no class is left out if it is the same in all of
/// them. If it is not, it separates them and has no density.
template <class = void>
void check_unused_columns(std::string_view caller_name, const GaussianFit& fit,
                          const ColumnScale& scale, const ColumnBasis& basis = {}) {
  for (Index j = 0; j < fit.columns(); ++j) {
    if (scale.length[j] > 0 || get_range_of_means(fit, j) == 0) continue;
    fail<FitError>({caller_name, ": column ", j,
                    " differs between the classes but is constant within each, "
                    "so the covariance is singular; it separates them by itself"});
  }
  const double root_count =
      std::sqrt(get_pooled_freedom(fit) + static_cast<double>(fit.classes.size()));
  for (Index d = 0; d < std::ssize(basis.dependent); ++d) {
    const Index j = basis.dependent[d];
    for (const Mean& mean : fit.means) {
      double residual = mean.minus(fit.means[0], j);
      double tolerance = 4 * scale.rounding[j] / root_count;
      for (Index c = 0; c < basis.rank(); ++c) {
        const Index i = basis.kept[c];
        const double shift = mean.minus(fit.means[0], i);
        residual -= basis.dependence(c, d) * shift;
        tolerance += 4 * std::abs(basis.dependence(c, d)) * scale.rounding[i] / root_count +
                     1e-9 * std::abs(shift) * scale.length[j] / scale.length[i];
      }
      if (std::abs(residual) <= tolerance) continue;
      fail<FitError>({caller_name, ": within the classes, column ", j,
                      " is a combination of others (rank ", basis.rank(), " of ", fit.columns(),
                      "), so the covariance is singular; set shrinkage"});
    }
  }
}

/// (mean - origin) root, as a column for each mean.
template <class = void>
Matrix compute_coordinates(const std::vector<Mean>& means, const Vector& origin,
                           const Matrix& root) {
  Matrix centred(std::ssize(means), origin.size());
  for (Index k = 0; k < centred.rows(); ++k) {
    for (Index j = 0; j < centred.cols(); ++j) {
      centred(k, j) = (means[k].origin[j] - origin[j]) + means[k].offset[j];
    }
  }
  return transposed(product(centred, root));
}

/// The frame around `origin` of a covariance that is a scatter over `divisor`.
template <class = void>
Frame make_frame(const ColumnBasis& basis, double divisor, const Vector& origin,
                 const std::vector<Mean>& means) {
  Matrix root = basis.root;
  root *= std::sqrt(divisor);
  if (basis.rank() == 0) root.setZero(origin.size(), 1);  // So that NaN in X still shows.
  Frame frame{
      .origin = origin, .root = std::move(root), .below = basis.below, .rank = basis.rank()};
  frame.means = compute_coordinates(means, origin, frame.root);
  return frame;
}

}  // namespace statlearn::detail
