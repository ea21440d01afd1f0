#pragma once

#include <statlearn/core/precompiled.hpp>
#include <statlearn/kernels/reflect.hpp>
#include <statlearn/numerics/column_basis.hpp>

// Householder QR, for data on which X'X is too inaccurate. It takes the rows a block at a time, so
// it needs no copy of a tall X.

namespace statlearn::detail {

/// Updates a triangular factor R, stored transposed, to that of R stacked over more rows. The rows
/// are overwritten.
template <class = void>
[[gnu::noinline]] void append_rows(const Block& factor, const Block& rows) {
  constexpr Index size = 256;
  for (Index first = 0; first < rows.rows; first += size) {
    const Index count = std::min(size, rows.rows - first);
    for (Index j = 0; j < rows.cols; ++j) {
      dispatch(ReflectKernel{&factor(j, j), rows.part(first, j, count, rows.cols - j)});
    }
  }
}

/// R, from a factor that is stored transposed.
inline PaddedMatrix get_upper_triangle(const Block& factor) {
  PaddedMatrix R = PaddedMatrix::zero(factor.rows, factor.rows);
  for (Index i = 0; i < factor.rows; ++i) {
    for (Index j = i; j < factor.rows; ++j) R(i, j) = factor(j, i);
  }
  return R;
}

/// With the first k columns of `inverse` holding R^-1 so far, and r the top of the next column of
/// R, writes the combination (-R^-1 r, 1) into column k.
template <class = void>
void compute_next_direction(const Block& inverse, Index k, const StridedOperand& r) {
  multiply(inverse.part(0, k, k, 1), inverse.part(0, 0, k, k), r, {.sign = -1});
  inverse(k, k) = 1;
}

/// The upper triangular T with T T' = (I + M'M)^-1, without forming M'M. M is overwritten.
template <class = void>
[[gnu::cold]] Matrix compute_damping_root(const Block& M) {
  const Index r = M.cols;
  const PaddedMatrix factor = PaddedMatrix::zero(r, r);
  for (Index j = 0; j < r; ++j) factor(j, j) = 1;
  append_rows(factor, M);
  const PaddedMatrix inverse = PaddedMatrix::zero(r, r);
  for (Index k = 0; k < r; ++k) {
    compute_next_direction(inverse, k, {&factor(k, 0), factor.stride, 0});
    for (Index i = 0; i <= k; ++i) inverse(i, k) /= factor(k, k);
  }
  return to_matrix(inverse);
}

/// A basis by QR with column pivoting. F has the scatter of the centred data, with each column in
/// units of its rounding (times `unit`), and is overwritten.
template <class = void>
[[gnu::cold]] ColumnBasis compute_pivoted_basis(const Block& F, const ColumnScale& scale,
                                                const Vector& unit) {
  const Index p = F.cols;
  const Index max_rank = std::min(F.rows, p);
  const PaddedMatrix factor = PaddedMatrix::zero(p, max_rank);  // R, transposed.
  const PaddedMatrix inverse = PaddedMatrix::zero(max_rank + 1, max_rank + 1);
  std::vector<Index> order = make_sequence(0, p);
  const auto length = [](const double* x, Index count) {
    return std::sqrt(Eigen::Map<const Vector>(x, count).squaredNorm());
  };
  Index rank = 0;
  for (; rank < max_rank; ++rank) {
    Index pivot = rank;
    double longest = 0;
    for (Index j = rank; j < p; ++j) {
      const double remaining = length(F.col(j), F.rows);
      if (remaining > longest) pivot = j;
      longest = std::max(longest, remaining);
    }
    std::swap_ranges(F.col(rank), F.col(rank) + F.rows, F.col(pivot));
    for (Index k = 0; k < rank; ++k) std::swap(factor(rank, k), factor(pivot, k));
    std::swap(order[rank], order[pivot]);
    compute_next_direction(inverse, rank, {&factor(rank, 0), factor.stride, 0});
    if (longest <= length(inverse.col(rank), rank + 1)) break;
    dispatch(ReflectKernel{&factor(rank, rank), F.columns(rank, p - rank)});
    for (Index i = 0; i <= rank; ++i) inverse(i, rank) /= factor(rank, rank);
  }

  ColumnBasis basis;
  std::vector<Index> position;
  for (Index c = 0; c < p; ++c) {
    if (unit[order[c]] == 0) continue;
    (c < rank ? basis.kept : basis.dependent).push_back(order[c]);
    position.push_back(c);
  }
  std::vector<double> v(p, 0.0);
  finish_basis(basis, scale, unit, [&](Index c) -> const double* {
    if (c >= rank)
      compute_next_direction(inverse, rank, {&factor(position[c], 0), factor.stride, 0});
    for (Index i = 0; i < rank; ++i) v[order[i]] = inverse(i, std::min(c, rank));
    return v.data();
  });
  return basis;
}

STATLEARN_PRECOMPILED(void append_rows<>(const Block&, const Block&));
STATLEARN_PRECOMPILED(Matrix compute_damping_root<>(const Block&));

}  // namespace statlearn::detail
