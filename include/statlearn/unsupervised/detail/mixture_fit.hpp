#pragma once

#include <statlearn/numerics/rescaling.hpp>
#include <statlearn/unsupervised/detail/centre_order.hpp>
#include <statlearn/unsupervised/detail/mixture_starts.hpp>
#include <statlearn/unsupervised/mixture_model.hpp>
#include <statlearn/unsupervised/pca.hpp>

namespace statlearn::detail {

/// One run of the EM algorithm (ESL, 2nd ed., algorithm 8.1), from a partition of the rows.
template <class E>
class MixtureRun {
 public:
  MixtureRun(const E& options, const SampleView& X, const Spread& spread,
             const Matrix& null_space_covariance, const Labels& start,
             FunctionRef<void()> on_iteration)
      : options_(&options),
        null_space_covariance_(&null_space_covariance),
        X_(X),
        shape_{X.cols(), 1,
               options.covariance == CovarianceForm::full ? Scatter::pooled : Scatter::diagonal},
        responsibilities_(Matrix::Zero(X.rows(), options.components + 1)) {
    for (Index i = 0; i < X.rows(); ++i) responsibilities_(i, start[i]) = 1;
    parameters = {Vector(options.components), std::vector<Mean>(options.components),
                  std::vector<Matrix>(options.components)};
    std::vector<GramMoments<>> moments = compute_weighted_moments();
    choose_prior(moments, spread);
    for (Index iteration = 0; iteration < options.max_iterations && !converged; ++iteration) {
      if (iteration > 0) moments = compute_weighted_moments();
      on_iteration();
      maximize(moments);
      const GaussianFit densities = make_mixture_densities(estimator_name<E>, parameters);
      map_rows(estimator_name<E>, X, responsibilities_,
               [&](const SampleView& block) { return compute_responsibilities(densities, block); });
      const double before =
          std::exchange(log_likelihood, responsibilities_.col(options.components).sum());
      converged =
          std::abs(log_likelihood - before) <= options.tolerance * static_cast<double>(X.rows());
    }
  }

  MixtureParameters parameters;
  double log_likelihood = -infinity;
  bool converged = false;

 private:
  [[nodiscard]] std::vector<GramMoments<>> compute_weighted_moments() {
    std::vector<GramMoments<>> moments;
    for (Index k = 0; k < options_->components; ++k) {
      // Rows with a negligible responsibility are skipped.
      responsibilities_.col(k) =
          (responsibilities_.col(k).array() < 1e-18).select(0, responsibilities_.col(k));
      SampleView weighted = X_;
      weighted.weights = &responsibilities_(0, k);
      moments.push_back(std::move(compute_moments_by_fold({weighted}, shape_, nullptr, 1)[0]));
    }
    return moments;
  }

  [[nodiscard]] Matrix copy_scatter(const GramMoments<>& moments) const {
    Matrix scatter(X_.cols(), shape_.width());
    for (Index j = 0; j < scatter.cols(); ++j) {
      for (Index i = 0; i < scatter.rows(); ++i) scatter(i, j) = moments.scatter(i, j);
    }
    return scatter;
  }

  /// The covariance within the starting clusters, shrunk a little towards its diagonal so that it
  /// is definite. A column that is constant within them gets its variance over all the rows.
  void choose_prior(const std::vector<GramMoments<>>& moments, const Spread& spread) {
    const auto n = static_cast<double>(X_.rows());
    const auto p = static_cast<double>(X_.cols());
    prior_ = Matrix::Zero(X_.cols(), shape_.width());
    for (const GramMoments<>& component : moments) prior_ += copy_scatter(component) / (n + p);
    for (Index j = 0; j < X_.cols(); ++j) {
      double& variance = prior_(j, std::min(j, prior_.cols() - 1));
      const double overall = square(spread.deviations[j]);
      variance *= (n + p) / n;
      if (is_constant(variance, overall + square(spread.mean[j]))) variance = overall;
    }
    for (const GramMoments<>& component : moments) {
      double ratio = 0;
      for (Index j = 0; j < X_.cols(); ++j) {
        const double prior_variance = prior_(j, std::min(j, prior_.cols() - 1));
        if (prior_variance > 0)
          ratio = std::max(ratio, component.within(j) / component.mean().count / prior_variance);
      }
      prior_scales_.push_back(
          component.mean().count > p + 10 && ratio > 1e-12 ? std::min(ratio, 1.0) : 1);
    }
  }

  /// A component that has lost all its rows keeps its parameters, with negligible weight.
  void maximize(const std::vector<GramMoments<>>& moments) {
    for (Index k = 0; k < options_->components; ++k) {
      const double count = moments[k].mean().count;
      parameters.weights[k] = std::max(count / static_cast<double>(X_.rows()), 1e-300);
      if (count == 0) continue;
      parameters.means[k] = moments[k].mean();
      parameters.covariances[k] =
          (copy_scatter(moments[k]) + options_->prior_rows * prior_scales_[k] * prior_) /
              (count + options_->prior_rows) +
          *null_space_covariance_;
    }
  }

  const E* options_;
  const Matrix* null_space_covariance_;
  SampleView X_;
  MomentsShape shape_;
  Matrix responsibilities_;  ///< As compute_responsibilities returns them.
  Matrix prior_;
  std::vector<double> prior_scales_;  ///< What multiplies the prior for each component.
};

template <class = void>
PcaModel fit_standardized_pca(const Block& standardized, const Spread& spread) {
  const Vector offsets = spread.mean.origin.cwiseProduct(spread.make_standardizer().factors);
  SampleView Z = view_block(standardized);
  Z.removed_offsets = offsets.data();
  return fit_pca("GaussianMixture::fit", Z, std::nullopt);
}

/// A covariance for the directions in which no row varies, with unit variance on the standardised
/// scale. If each component had its own there, the largest would be the densest, and take every
/// row. Diagonal covariances have no `pca`.
template <class = void>
Matrix make_null_space_covariance(const std::optional<PcaModel>& pca, const Spread& spread) {
  const Eigen::ArrayXd deviations = spread.deviations;
  if (!pca) return (deviations == 0).cast<double>().matrix();
  const Vector units = (deviations > 0).select(deviations, 1);
  const Matrix& axes = pca->axes();
  const Index p = axes.rows();
  if (std::lround(axes.squaredNorm()) == p) return Matrix::Zero(p, p);
  return units.asDiagonal() * (Matrix::Identity(p, p) - product(axes, transposed(axes))) *
         units.asDiagonal();
}

template <class E>
GaussianMixtureModel fit_mixture(const E& options, const SampleView& X, const FitContext& context) {
  if (options.covariance == CovarianceForm::full && X.cols() > 2048) {
    fail<InvalidInput>({estimator_name<E>, ": full covariances may have at most 2048 columns, got ",
                        X.cols(), "; use CovarianceForm::diagonal or Pca"});
  }
  check_memory(estimator_name<E>, "the responsibilities", X.rows(),
               std::min(options.components, X.rows()));

  const Spread spread = compute_spread(estimator_name<E>, X);
  const PaddedMatrix standardized = spread.make_standardizer().apply(X);
  const PointSet<> point_set{view_block(standardized), Vector::Zero(X.cols())};
  point_set.check_distinct_rows(estimator_name<E>, options.components);

  std::optional<PcaModel> pca;
  if (options.covariance == CovarianceForm::full) pca = fit_standardized_pca(standardized, spread);
  const auto null_space_covariance = make_null_space_covariance(pca, spread);

  // The restarts on all the standardised columns come first. Then comes one start from the columns
  // that show clusters, and for correlated columns one from the principal components that do.
  const auto find_start = [&](Index r) -> Labels {
    const Random random(options.seed, first_cluster_stream + r);
    if (r < options.restarts)
      return Lloyd<>(point_set, draw_initial_centres(point_set, options.components, random))
          .run(20, 0)
          .labels;
    if (options.components == 1 || X.cols() == 1) return {};
    if (r == options.restarts)
      return cluster_by_multimodal_columns(point_set.X, options.components, random);
    if (!pca) return {};
    const Matrix scores = pca->transform(SampleView(point_set.X));
    return cluster_by_multimodal_columns(make_view(scores), options.components, random);
  };
  using OptionalRun = std::optional<MixtureRun<E>>;
  OptionalRun best;
  const auto try_run = [&](Index r) {
    const Labels start = find_start(r);
    if (start.size() == 0) return OptionalRun();
    try {
      return OptionalRun(std::in_place, options, X, spread, null_space_covariance, start,
                         [&] { context.advance_progress(0); });
    } catch (const FitError&) {
      return OptionalRun();
    }
  };
  context.start_progress(options.restarts + 2);
  parallel_reduce(options.restarts + 2, try_run, [&](OptionalRun& found) {
    context.advance_progress(1);
    if (found && (!best || found->log_likelihood >
                               best->log_likelihood + 1e-10 * static_cast<double>(X.rows())))
      best = std::move(found);
  });
  if (!best) fail_collapsed(estimator_name<E>);

  Matrix means(X.cols(), options.components);
  for (Index k = 0; k < means.cols(); ++k) means.col(k) = best->parameters.means[k].origin;
  const std::vector<Index> order = sort_centres(means, spread);
  MixtureParameters sorted{select_entries(best->parameters.weights, order),
                           select_entries(best->parameters.means, order),
                           select_entries(best->parameters.covariances, order)};
  return {std::move(sorted), best->log_likelihood, X.rows(), best->converged};
}

}  // namespace statlearn::detail
