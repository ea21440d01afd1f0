#pragma once

#include <numbers>

#include <Eigen/Cholesky>

#include <statlearn/bayes/detail/gaussian_fit.hpp>
#include <statlearn/core/field_constraints.hpp>
#include <statlearn/core/precompiled.hpp>

namespace statlearn::detail {

struct MixtureParameters {
  Vector weights = {};
  std::vector<Mean> means = {};
  std::vector<Matrix> covariances = {};  ///< p x p, or one column for a diagonal.

  static auto fields(auto visit) {
    return visit("weights", require_non_negative(&MixtureParameters::weights), "means",
                 &MixtureParameters::means, "covariances",
                 require_finite(&MixtureParameters::covariances));
  }
  [[nodiscard]] bool is_consistent() const {
    bool is_valid = std::any_of(weights.data(), weights.data() + weights.size(),
                                [](double weight) { return weight > 0; }) &&
                    std::ssize(means) == weights.size() && covariances.size() == means.size();
    for (std::size_t k = 0; is_valid && k < means.size(); ++k) {
      const Index p = means[0].origin.size();
      is_valid = means[k].origin.size() == p && covariances[k].rows() == p &&
                 covariances[k].cols() == covariances[0].cols() &&
                 (covariances[k].cols() == 1 || covariances[k].cols() == p);
    }
    return is_valid;
  }
};

[[noreturn]] inline void fail_collapsed(std::string_view caller_name) {
  fail<FitError>(
      {caller_name, ": a component has collapsed; raise prior_rows or use fewer components"});
}

/// The components as the Gaussian classifiers have them.
template <class = void>
GaussianFit make_mixture_densities(std::string_view caller_name, const MixtureParameters& mixture) {
  const Index count = mixture.weights.size();
  const Index p = mixture.covariances[0].rows();
  const bool is_diagonal = mixture.covariances[0].cols() == 1;
  GaussianFit fit{Labels(count),
                  mixture.weights,
                  mixture.means,
                  Vector(count),
                  {},
                  Matrix(p, is_diagonal ? count : 0)};
  for (int k = 0; k < count; ++k) {
    const Matrix& covariance = mixture.covariances[k];
    fit.classes[k] = k;
    Matrix pivots = covariance;
    if (is_diagonal) {
      fit.precisions.col(k) = covariance.cwiseInverse();
    } else {
      const Eigen::LLT<Matrix> factor(covariance);
      pivots =
          factor.matrixLLT().diagonal().cwiseAbs2() * (factor.info() == Eigen::Success ? 1 : 0);
      if ((pivots.array() < 1e-15 * covariance.diagonal().array()).any())
        fail_collapsed(caller_name);
      const Matrix root = factor.matrixU().solve(Matrix::Identity(p, p));
      fit.frames.push_back(
          {mixture.means[k].origin, root, 0, p, root.transpose() * mixture.means[k].offset});
    }
    fit.log_determinants[k] = pivots.array().log().sum();
    if (!is_finite(fit.log_determinants[k])) fail_collapsed(caller_name);
  }
  return fit;
}

STATLEARN_PRECOMPILED(GaussianFit make_mixture_densities<>(std::string_view,
                                                           const MixtureParameters&));

/// Each component's probability for a block of rows, and in one more column the log density. It
/// overwrites their squared distances.
template <class = void>
void convert_to_responsibilities(const GaussianFit& fit, const Block& distances,
                                 const Block& result) {
  const auto column = [&](const Block& block, Index k) {
    return Eigen::Map<Eigen::ArrayXd>(block.col(k), block.rows);
  };
  auto log_density = column(result, distances.cols);
  log_density.setConstant(-infinity);
  for (Index k = 0; k < distances.cols; ++k) {
    column(result, k) =
        (std::log(fit.priors[k]) - fit.log_determinants[k] / 2) - column(distances, k) * 0.5;
    log_density = log_density.max(column(result, k));
  }
  dispatch(SoftmaxKernel{result.columns(0, distances.cols)});
  // The highest term is that fraction of the sum.
  auto max_responsibility = column(distances, 0) = column(result, 0);
  for (Index k = 1; k < distances.cols; ++k)
    max_responsibility = max_responsibility.max(column(result, k));
  log_density -= max_responsibility.log() +
                 static_cast<double>(fit.columns()) / 2 * std::log(2 * std::numbers::pi);
}

STATLEARN_PRECOMPILED(void convert_to_responsibilities<>(const GaussianFit&, const Block&,
                                                         const Block&));

template <class = void>
PaddedMatrix compute_responsibilities(const GaussianFit& fit, const SampleView& X) {
  PaddedMatrix result(X.rows(), fit.classes.size() + 1);
  convert_to_responsibilities(fit, squared_distances(fit, X), result);
  return result;
}

/// The same for all the rows of X, which it validates.
template <class = void>
Matrix evaluate_mixture(std::string_view caller_name, const GaussianFit& densities,
                        const SampleView& X) {
  check_columns(caller_name, X, densities.columns());
  check_memory(caller_name, "the result", X.rows(), densities.classes.size() + 1);
  Matrix result(X.rows(), densities.classes.size() + 1);
  map_rows(caller_name, X, result,
           [&](const SampleView& block) { return compute_responsibilities(densities, block); });
  return result;
}

STATLEARN_PRECOMPILED(Matrix evaluate_mixture<>(std::string_view, const GaussianFit&,
                                                const SampleView&));

/// A mixture with its covariances factorised. It converts from the parameters, so the factorisation
/// is done by the caller of a model's constructor, and only compiled there.
template <class = void>
struct FactorizedMixture {
  FactorizedMixture(MixtureParameters mixture)
      : parameters(std::move(mixture)),
        densities(make_mixture_densities("GaussianMixtureModel", parameters)) {}

  MixtureParameters parameters;
  GaussianFit densities;
};

}  // namespace statlearn::detail
