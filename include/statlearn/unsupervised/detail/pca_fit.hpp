#pragma once

#include <optional>

#include <statlearn/unsupervised/detail/principal_axes.hpp>
#include <statlearn/unsupervised/pca_model.hpp>

namespace statlearn::detail {

/// With more columns than rows, it decomposes the Gram matrix of the rows: from A A' = U D U' come
/// the axes A'U.
template <class = void>
Spectrum compute_wide_axes(std::string_view caller_name, const SampleView& X, const Mean& mean,
                           Index component_count) {
  const PaddedMatrix centred =
      make_centred_block({make_view(X), &mean}, 0, X.rows(), Vector::Ones(X.cols()));
  const PaddedMatrix products = PaddedMatrix::zero(X.rows(), X.rows());
  multiply(products, centred, StridedOperand(centred).transposed(), {.upper = true});
  SampleView transposed_view = view_block(centred);
  std::swap(transposed_view.row_count, transposed_view.column_count);
  std::swap(transposed_view.row_stride, transposed_view.column_stride);
  const Mean zero{0, Vector::Zero(X.rows()), Vector::Zero(X.rows())};
  CentredParts parts;
  parts.push_back({make_view(transposed_view), &zero});
  // Centring leaves no more than n - 1 components.
  Spectrum spectrum =
      compute_principal_axes(caller_name, to_matrix(products), parts,
                             std::max<Index>(std::min(component_count, X.rows() - 1), 1));
  const PaddedMatrix axes(component_count, X.cols());
  multiply(axes, to_padded_matrix(spectrum.vectors.leftCols(component_count).transpose()), centred);
  Matrix unit = transposed(to_matrix(axes));
  for (Index k = 0; k < component_count; ++k) {
    spectrum.values[k] = k + 1 < X.rows() ? spectrum.values[k] : 0;
    unit.col(k).stableNormalize();
  }
  return {spectrum.values, unit};
}

template <class = void>
PcaModel fit_pca(std::string_view caller_name, const SampleView& X,
                 std::optional<Index> components) {
  const Index p = X.cols();
  const Index max_components = std::min(X.rows(), p);
  const Index component_count = components.value_or(max_components);
  if (component_count < 1 || component_count > max_components)
    fail<InvalidInput>({caller_name, ": components must be from 1 to ", max_components,
                        ", the lesser of the rows and the columns, got ", component_count});
  if (max_components > max_covariance_columns)
    fail<InvalidInput>({caller_name, ": X may not have both more than ", max_covariance_columns,
                        " rows and as many columns"});
  const bool is_wide = p > X.rows();
  const GramMoments<> moments = compute_moments(
      caller_name, {X}, {.columns = p, .scatter = is_wide ? Scatter::diagonal : Scatter::pooled});
  const Mean& mean = moments.mean();
  const Matrix scatter = is_wide ? Matrix() : get_scatter_matrix(moments);
  Vector rounding(p);
  double total = 0;
  for (Index j = 0; j < p; ++j) {
    rounding[j] = get_storage_rounding(moments.uncentred(j));
    total += moments.within(j);
  }
  CentredParts rows;
  rows.push_back({make_view(X), &mean});
  Spectrum spectrum = is_wide ? compute_wide_axes(caller_name, X, mean, component_count)
                              : compute_principal_axes(caller_name, scatter, rows, component_count);

  const double largest = spectrum.values[0];
  Index rank = 0;
  for (Index k = 0; k < component_count; ++k) {
    auto axis = spectrum.vectors.col(k);
    const bool is_nonzero =
        spectrum.values[k] > axis.cwiseProduct(rounding).squaredNorm() + 1e-28 * largest;
    axis *= is_nonzero ? find_leading_sign(axis) : 0;
    spectrum.values[k] = is_nonzero ? spectrum.values[k] : 0;
    rank = is_nonzero ? k + 1 : rank;
  }
  const Index kept = components.value_or(std::max<Index>(rank, 1));
  const Matrix axes = spectrum.vectors.leftCols(kept);
  const double divisor = std::max(mean.count - 1, 1.0);  // One row has no n - 1.
  return {{mean.origin, axes, -(axes.transpose() * mean.offset)},
          spectrum.values.head(kept) / divisor,
          total / divisor};
}

}  // namespace statlearn::detail
