#pragma once

#include <statlearn/core/precompiled.hpp>
#include <statlearn/numerics/column_basis.hpp>
#include <statlearn/numerics/orthogonal.hpp>
#include <statlearn/numerics/rescaling.hpp>

namespace statlearn::detail {

/// Rows and the point to centre them on. A pooled scatter has one such part for each class.
struct CentredRows {
  OwningSampleView X;
  const Mean* centre;
};

using CentredParts = std::vector<CentredRows>;

/// Rows first..first + count, centred, with each column times its unit and each row times the root
/// of its weight.
template <class = void>
[[gnu::noinline]] PaddedMatrix make_centred_block(const CentredRows& part, Index first, Index count,
                                                  const Vector& unit) {
  PaddedMatrix block = pack_rescaled(part.X.middle_rows(first, count), *part.centre, unit);
  for (Index i = 0; part.X.weights != nullptr && i < count; ++i) {
    const double root = std::sqrt(part.X.weights[first + i]);
    for (Index j = 0; j < block.cols; ++j) block(i, j) *= root;
  }
  return block;
}

/// Gives each of a few parallel tasks a zero matrix `sum`, calls add(sum, block) on the task's
/// centred blocks, and then merge(sum) in task order.
template <class = void>
[[gnu::cold]] void reduce_blocks(const CentredParts& parts, const Vector& unit, Index height,
                                 Index length, FunctionRef<void(const Block&, const Block&)> add,
                                 FunctionRef<void(const Block&)> merge) {
  const Index size = get_block_rows(unit.size());
  for (const CentredRows& part : parts) {
    const Index n = part.X.rows();
    const Index tasks = std::clamp<Index>(n / (8 * std::max(size, unit.size())), 1, 32);
    parallel_reduce(
        tasks,
        [&](Index task) {
          PaddedMatrix sum = PaddedMatrix::zero(height, length);
          const Index end = n * (task + 1) / tasks;
          for (Index first = n * task / tasks; first < end; first += size) {
            add(sum, make_centred_block(part, first, std::min(size, end - first), unit));
          }
          return sum;
        },
        merge);
  }
}

/// (X - mean)' v, in one parallel pass. Any weights of the rows must be in v already.
template <class = void>
Vector compute_centred_products(const SampleView& X, const Mean& mean, const Vector& v) {
  const Index n = X.rows();
  const Index p = X.cols();
  const Index size = get_block_rows(p);
  const Index tasks = std::clamp<Index>(std::min(n / size, n * p / 32768), 1, 32);
  Vector total(p);
  const double sum = v.sum();
  for (Index j = 0; j < p; ++j) total[j] = -mean.offset[j] * sum;
  parallel_reduce(
      tasks,
      [&](Index task) {
        PaddedMatrix products = PaddedMatrix::zero(p, 1);
        const PaddedMatrix rows(p, std::min(size, n));
        const Index end = n * (task + 1) / tasks;
        for (Index first = n * task / tasks; first < end; first += size) {
          const Block block = rows.columns(0, std::min(size, end - first));
          pack(X.middle_rows(first, block.cols), mean.origin.data(), block, true);
          multiply(products, block, {v.data() + first, 1, 0}, {.add = true});
        }
        return products;
      },
      [&](const PaddedMatrix& part) {
        for (Index j = 0; j < p; ++j) total[j] += part(j, 0);
      });
  return total;
}

/// 1 / rounding, or 0 for a constant column.
inline Vector get_rounding_units(const ColumnScale& scale) {
  Vector unit(scale.length.size());
  for (Index j = 0; j < unit.size(); ++j) unit[j] = scale.length[j] > 0 ? 1 / scale.rounding[j] : 0;
  return unit;
}

/// Whether the combinations that a basis calls dependent vanish on the data, to within rounding.
template <class = void>
[[gnu::cold]] bool verify_dependence(const ColumnBasis& basis, const ColumnScale& scale,
                                     const CentredParts& parts) {
  const Index count = std::ssize(basis.dependent);
  const PaddedMatrix directions = PaddedMatrix::zero(scale.length.size(), count);
  std::vector<double> tolerances(count, 0.0);
  for (Index d = 0; d < count; ++d) {
    directions(basis.dependent[d], d) = scale.rounding[basis.dependent[d]];
    for (Index c = 0; c < basis.rank(); ++c) {
      directions(basis.kept[c], d) = -basis.dependence(c, d) * scale.rounding[basis.kept[c]];
    }
    tolerances[d] = Eigen::Map<const Vector>(directions.col(d), directions.rows).squaredNorm();
  }
  reduce_blocks(
      parts, get_rounding_units(scale), count, 1,
      [&](const Block& squares, const Block& block) {
        const PaddedMatrix residuals(block.rows, count);
        multiply(residuals, block, directions);
        for (Index d = 0; d < count; ++d) {
          squares(d, 0) += Eigen::Map<const Vector>(residuals.col(d), residuals.rows).squaredNorm();
        }
      },
      [&](const Block& squares) {
        for (Index d = 0; d < count; ++d) tolerances[d] -= squares(d, 0);
      });
  return std::all_of(tolerances.begin(), tolerances.end(),
                     [](double residuals) { return residuals >= 0; });
}

/// A basis from orthogonal factors of the data itself, with `added` on the diagonal of its scatter.
template <class = void>
[[gnu::cold]] ColumnBasis compute_orthogonal_basis(const ColumnScale& scale,
                                                   const CentredParts& parts,
                                                   const Vector& added = {}) {
  const Vector unit = get_rounding_units(scale);
  const Index p = unit.size();
  if (parts.size() == 1 && parts[0].X.rows() <= p && added.size() == 0) {
    return compute_pivoted_basis(make_centred_block(parts[0], 0, parts[0].X.rows(), unit), scale,
                                 unit);
  }
  const PaddedMatrix factor = PaddedMatrix::zero(p, p);
  for (Index j = 0; j < added.size(); ++j) factor(j, j) = std::sqrt(added[j]) * unit[j];
  reduce_blocks(
      parts, unit, p, p, [](const Block& part, const Block& block) { append_rows(part, block); },
      [&](const Block& part) { append_rows(factor, get_upper_triangle(part)); });
  return compute_pivoted_basis(get_upper_triangle(factor), scale, unit);
}

/// A basis for centred columns with the given scatter: from the scatter alone if its condition is
/// at most `max_condition`, and otherwise from the rows, which are fetched only if needed.
/// `rank_bound`, if known, saves the pass that confirms a dependence.
template <class = void>
[[gnu::noinline]] ColumnBasis find_basis(const Matrix& scatter, const ColumnScale& scale,
                                         double max_condition, FunctionRef<CentredParts()> rows,
                                         Index rank_bound = -1) {
  ColumnBasis basis = compute_cholesky_basis(scatter, scale);
  const bool accurate = basis.condition <= max_condition;
  if (accurate && (basis.dependent.empty() || basis.rank() == rank_bound)) return basis;
  const CentredParts parts = rows();
  if (accurate && verify_dependence(basis, scale, parts)) return basis;
  return compute_orthogonal_basis(scale, parts);
}

STATLEARN_PRECOMPILED(PaddedMatrix make_centred_block<>(const CentredRows&, Index, Index,
                                                        const Vector&));
STATLEARN_PRECOMPILED(void reduce_blocks<>(const CentredParts&, const Vector&, Index, Index,
                                           FunctionRef<void(const Block&, const Block&)>,
                                           FunctionRef<void(const Block&)>));
STATLEARN_PRECOMPILED(Vector compute_centred_products<>(const SampleView&, const Mean&,
                                                        const Vector&));
STATLEARN_PRECOMPILED(ColumnBasis compute_orthogonal_basis<>(const ColumnScale&,
                                                             const CentredParts&, const Vector&));
STATLEARN_PRECOMPILED(ColumnBasis find_basis<>(const Matrix&, const ColumnScale&, double,
                                               FunctionRef<CentredParts()>, Index));

}  // namespace statlearn::detail
