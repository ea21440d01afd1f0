#pragma once

#include <utility>
#include <vector>

#include <statlearn/core/floating_point.hpp>
#include <statlearn/core/precompiled.hpp>
#include <statlearn/core/random.hpp>
#include <statlearn/data/classes.hpp>
#include <statlearn/kernels/softmax.hpp>
#include <statlearn/kernels/squares.hpp>
#include <statlearn/numerics/affine.hpp>
#include <statlearn/numerics/column_basis.hpp>
#include <statlearn/simulate/sample.hpp>

namespace statlearn::detail {

/// The fields of a MixturePopulation.
struct MixtureView {
  std::string_view caller_name;
  const Matrix& centres;
  const Labels& labels;
  double sd;
  const Vector& weights;
  const std::vector<Matrix>& covariances;
};

struct MixtureComponent {
  Vector centre = {};
  double weight = 1;
  Matrix root = {};  ///< Of the inverse covariance. Empty if it is spherical.
  double log_determinant = 0;
};

template <class = void>
void factorize_covariance(const MixtureView& mixture, Index g, MixtureComponent& component) {
  const Matrix& covariance = mixture.covariances[g];
  const Index p = mixture.centres.cols();
  bool is_valid = covariance.rows() == p && covariance.cols() == p;
  ColumnScale scale(p);
  for (Index j = 0; is_valid && j < p; ++j) {
    is_valid = covariance(j, j) > 0;
    scale.set(j, covariance(j, j), 0);
    for (Index i = 0; is_valid && i < j; ++i) {
      is_valid =
          std::abs(covariance(i, j) - covariance(j, i)) <= 1e-9 * scale.length[i] * scale.length[j];
    }
  }
  ColumnBasis basis;
  if (is_valid) basis = compute_cholesky_basis(covariance, scale);
  if (basis.rank() < p) {
    fail<InvalidInput>({mixture.caller_name, ": covariance ", g, " must be ", p, " x ", p,
                        ", symmetric and positive definite"});
  }
  component.root = std::move(basis.root);
  component.log_determinant = basis.log_determinant;
}

/// Throws InvalidInput for an invalid field.
template <class = void>
std::vector<MixtureComponent> make_components(const MixtureView& mixture) {
  const Index count = mixture.centres.rows();
  if (mixture.centres.size() == 0)
    fail<InvalidInput>({mixture.caller_name, ": there are no centres"});
  check_finite(mixture.caller_name, "centres", make_view(mixture.centres));
  const auto check_size = [&](const char* description, Index size, bool optional) {
    if (size == count || (optional && size == 0)) return;
    fail<InvalidInput>(
        {mixture.caller_name, ": there are ", size, description, " for ", count, " centres"});
  };
  check_size(" labels", mixture.labels.size(), false);
  check_size(" weights", mixture.weights.size(), true);
  check_size(" covariances", std::ssize(mixture.covariances), true);
  if (!is_finite(mixture.sd * mixture.sd) || mixture.sd < 1e-150) {
    fail<InvalidInput>(
        {mixture.caller_name, ": sd must be from 1e-150 to 1e150, got ", mixture.sd});
  }
  std::vector<MixtureComponent> components(count);
  for (Index g = 0; g < count; ++g) {
    components[g].centre = mixture.centres.row(g);
    if (mixture.weights.size() > 0) components[g].weight = mixture.weights[g];
    check_non_negative(mixture.caller_name, "each weight", components[g].weight);
    if (!mixture.covariances.empty()) factorize_covariance(mixture, g, components[g]);
  }
  if (mixture.weights.size() > 0 && mixture.weights.sum() == 0)
    fail<InvalidInput>({mixture.caller_name, ": all weights are 0"});
  return components;
}

STATLEARN_PRECOMPILED(std::vector<MixtureComponent> make_components<>(const MixtureView&));

template <class = void>
Sample<Labels> sample_mixture(const MixtureView& mixture, Index n, Random& random) {
  check_at_least(mixture.caller_name, "n", n, 0);
  const std::vector<MixtureComponent> components = make_components(mixture);
  std::vector<double> cumulative;
  cumulative.reserve(components.size());
  for (const MixtureComponent& component : components) {
    cumulative.push_back(component.weight + (cumulative.empty() ? 0 : cumulative.back()));
  }
  const Index p = mixture.centres.cols();
  Sample<Labels> result{allocate_matrix(mixture.caller_name, "the sample", n, p), Labels(n)};
  Vector x(p);
  for (Index i = 0; i < n; ++i) {
    const Index g = std::upper_bound(cumulative.begin(), cumulative.end() - 1,
                                     random.uniform() * cumulative.back()) -
                    cumulative.begin();
    // x root is standard normal, and root is triangular.
    const Matrix& root = components[g].root;
    for (Index j = 0; j < p; ++j) {
      x[j] = root.size() == 0 ? mixture.sd * random.normal()
                              : (random.normal() - x.head(j).dot(root.col(j).head(j))) / root(j, j);
      result.X(i, j) = mixture.centres(g, j) + x[j];
    }
    result.y[i] = mixture.labels[g];
  }
  return result;
}

STATLEARN_PRECOMPILED(Sample<Labels> sample_mixture<>(const MixtureView&, Index, Random&));

/// What the posteriors need of a MixturePopulation.
struct MixtureDensities {
  std::vector<MixtureComponent> components;
  ClassCoding coding;
  double sd;

  [[nodiscard]] Index get_column_count() const { return components[0].centre.size(); }
};

template <class = void>
MixtureDensities make_densities(const MixtureView& mixture) {
  return {make_components(mixture), encode_classes(mixture.labels), mixture.sd};
}

STATLEARN_PRECOMPILED(MixtureDensities make_densities<>(const MixtureView&));

/// The intermediate results for a block of rows.
struct MixtureWorkspace {
  MixtureWorkspace(const MixtureDensities& mixture, Index row_count)
      : centred(row_count, mixture.get_column_count()),
        whitened(row_count, mixture.components[0].root.cols()),
        posteriors(row_count, std::ssize(mixture.components)) {}

  PaddedMatrix centred;
  PaddedMatrix whitened;
  PaddedMatrix posteriors;  ///< A column for each component.
};

/// The log of a component's weight times its density, up to a common constant.
template <class = void>
void compute_log_density(const MixtureComponent& component, double sd, const SampleView& X,
                         const MixtureWorkspace& workspace, double* out) {
  const bool is_spherical = component.root.size() == 0;
  pack(X, component.centre.data(), workspace.centred);
  if (!is_spherical) multiply(workspace.whitened, workspace.centred, component.root, {.below = 0});
  dispatch(make_squared_norm_kernel(is_spherical ? workspace.centred : workspace.whitened, out));
  const double factor = is_spherical ? 0.5 / (sd * sd) : 0.5;
  const double constant = std::log(component.weight) - component.log_determinant / 2;
  for (Index i = 0; i < X.rows(); ++i) out[i] = constant - factor * out[i];
}

/// For a block of rows, a column for each class.
template <class = void>
void sum_class_posteriors(const MixtureDensities& mixture, const SampleView& X,
                          const MixtureWorkspace& workspace, PaddedMatrix& sums) {
  const Block& posteriors = workspace.posteriors;
  for (Index g = 0; g < posteriors.cols; ++g)
    compute_log_density(mixture.components[g], mixture.sd, X, workspace, posteriors.col(g));
  dispatch(SoftmaxKernel{posteriors});
  sums.set_zero();
  for (Index g = 0; g < posteriors.cols; ++g) {
    for (Index i = 0; i < sums.rows; ++i) sums(i, mixture.coding.codes[g]) += posteriors(i, g);
  }
}

STATLEARN_PRECOMPILED(void sum_class_posteriors<>(const MixtureDensities&, const SampleView&,
                                                  const MixtureWorkspace&, PaddedMatrix&));

template <class = void>
Matrix compute_class_posteriors(const MixtureView& mixture, const SampleView& X) {
  const MixtureDensities densities = make_densities(mixture);
  check_columns(mixture.caller_name, X, mixture.centres.cols());
  Matrix result = allocate_matrix(mixture.caller_name, "the probabilities", X.rows(),
                                  densities.coding.classes.size());
  map_rows(mixture.caller_name, X, result, [&](const SampleView& block) {
    PaddedMatrix sums(block.rows(), result.cols());
    sum_class_posteriors(densities, block, {densities, block.rows()}, sums);
    return sums;
  });
  return result;
}

STATLEARN_PRECOMPILED(Matrix compute_class_posteriors<>(const MixtureView&, const SampleView&));

}  // namespace statlearn::detail
