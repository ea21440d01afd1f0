#pragma once

#include <statlearn/core/precompiled.hpp>
#include <statlearn/numerics/find_basis.hpp>
#include <statlearn/protocol/communicator.hpp>

// Moments that need no second pass over the rows. Sums of products are fast, but square the
// condition of the columns. So only a chunk that is well conditioned goes into them, and they stay
// so as more are added. Any other chunk, and the differences between means, go into a triangular
// factor by Householder's reflections.

namespace statlearn::detail {

/// Rows about their mean, whose scatter is gram + root' root. The gram is an upper triangle, or
/// empty.
struct ChunkMoments {
  Mean mean = {};
  Index rows = 0;
  PaddedMatrix gram = {};
  PaddedMatrix root = {};
};

/// The moments of one class or fold, with any response as the last column.
class RootMoments {
 public:
  [[nodiscard]] const Mean& mean() const { return mean_; }
  [[nodiscard]] Index rows() const { return rows_; }

  template <class = void>
  void add(ChunkMoments chunk);

  [[nodiscard]] ChunkMoments get_chunk_moments() const {
    return {mean_, rows_, gram_, get_upper_triangle(factor_)};
  }

  /// R, with R'R the scatter.
  template <class = void>
  [[nodiscard]] PaddedMatrix root() const {
    const PaddedMatrix all = factor_;
    append_rows(all, compute_cholesky(gram_));
    return get_upper_triangle(all);
  }

  void transfer(BinaryArchive& archive) {
    archive.transfer(&rows_);
    archive.transfer(&mean_.count);
    archive.transfer_list(mean_.origin);
    archive.transfer_list(mean_.offset);
    const Index q = mean_.origin.size();
    if (archive.reads()) gram_ = factor_ = PaddedMatrix::zero(q, q);
    for (Index j = 0; j < q; ++j) {
      archive.transfer(gram_.col(j), j + 1);
      archive.transfer(factor_.col(j) + j, q - j);
    }
  }

 private:
  /// R with R'R = gram, where compute_cholesky_basis would give its inverse. Only a column that
  /// never varied has no pivot.
  template <class = void>
  static PaddedMatrix compute_cholesky(const PaddedMatrix& gram) {
    PaddedMatrix R = PaddedMatrix::zero(gram.rows, gram.cols);
    for (Index j = 0; j < R.cols; ++j) {
      for (Index i = 0; i <= j; ++i) {
        const double remainder =
            gram(i, j) - Eigen::Map<Vector>(R.col(i), i).dot(Eigen::Map<Vector>(R.col(j), i));
        if (i < j) R(i, j) = R(i, i) > 0 ? remainder / R(i, i) : 0;
        if (i == j) R(j, j) = remainder > 1e-14 * gram(j, j) ? std::sqrt(remainder) : 0;
      }
    }
    return R;
  }

  Mean mean_;
  Index rows_ = 0;
  PaddedMatrix gram_;
  PaddedMatrix factor_;  ///< Stored transposed.
  int gram_count_ = 0;
};

/// Some rows about a mean, times the roots of their weights: as they are if few, and otherwise
/// their triangular factor.
template <class = void>
PaddedMatrix compute_row_root(const SampleView& X, const SampleView& Y, const Mean& mean) {
  const Index q = mean.origin.size();
  const auto centred = [&](Index first, Index count) {
    PaddedMatrix block(count, q);
    pack(X.middle_rows(first, count), mean.origin.data(), block.columns(0, X.cols()));
    pack(Y.middle_rows(first, count), mean.origin.data() + X.cols(),
         block.columns(X.cols(), Y.cols()));
    Eigen::ArrayXd roots(count);
    for (Index i = 0; i < count; ++i) roots[i] = std::sqrt(X.weight(first + i));
    for (Index j = 0; j < q; ++j) {
      Eigen::Map<Eigen::ArrayXd> column(block.col(j), count);
      column = (column - mean.offset[j]) * roots;
    }
    return block;
  };
  const Index n = X.rows();
  if (n <= 4 * q) return centred(0, n > 1 ? n : 0);
  const PaddedMatrix factor = PaddedMatrix::zero(q, q);
  const Index tasks = std::clamp<Index>(n / std::max<Index>(8 * q, 1024) / 2 * 2, 1, 16);
  const auto compute_task_factor = [&](Index task) {
    const PaddedMatrix part = PaddedMatrix::zero(q, q);
    for (Index first = n * task / tasks, end = n * (task + 1) / tasks; first < end; first += 256)
      append_rows(part, centred(first, std::min<Index>(256, end - first)));
    return get_upper_triangle(part);
  };
  parallel_reduce(tasks, compute_task_factor,
                  [&](const PaddedMatrix& part) { append_rows(factor, part); });
  return get_upper_triangle(factor);
}

/// Class k of some moments, if their sums of products keep enough digits.
template <class = void>
PaddedMatrix get_accurate_gram(const GramMoments<>& moments, Index k) {
  const Index q = moments.shape().columns;
  if (moments.shape().scatter == Scatter::diagonal || moments.rows(k) <= q) return {};
  const Matrix scatter = get_scatter_matrix(moments, k);
  ColumnScale scale(q);
  for (Index j = 0; j < q; ++j) {
    scale.set(j, scatter(j, j), 0);
    if (scatter(j, j) > 0 && scatter(j, j) < 1e-280) return {};
  }
  const ColumnBasis basis = compute_cholesky_basis(scatter, scale);
  return basis.dependent.empty() && basis.condition <= well_conditioned ? to_padded_matrix(scatter)
                                                                        : PaddedMatrix();
}

template <class>
void RootMoments::add(ChunkMoments chunk) {
  const Index q = chunk.mean.origin.size();
  if (rows_ == 0) {
    gram_ = PaddedMatrix::zero(q, q);
    factor_ = PaddedMatrix::zero(q, q);
    mean_ = chunk.mean;
  } else {
    // As in GramMoments, but the term for the two means is one more row.
    if (chunk.mean.count > mean_.count) std::swap(mean_, chunk.mean);
    const double fraction = chunk.mean.count / (mean_.count + chunk.mean.count);
    const PaddedMatrix mean_term(1, q);
    for (Index j = 0; j < q; ++j) {
      const double difference = chunk.mean.minus(mean_, j);
      mean_term(0, j) = difference * std::sqrt(mean_.count * fraction);
      mean_.offset[j] += difference * fraction;
    }
    mean_.count += chunk.mean.count;
    mean_.normalize();
    append_rows(factor_, mean_term);
  }
  rows_ += chunk.rows;
  append_rows(factor_, chunk.root);
  for (Index j = 0; j < chunk.gram.cols; ++j) {
    for (Index i = 0; i <= j; ++i) gram_(i, j) += chunk.gram(i, j);
  }
  if (chunk.gram.cols == 0 || ++gram_count_ < 64) return;
  // The sums go into the factor before the rounding of many additions accumulates.
  append_rows(factor_, compute_cholesky(gram_));
  gram_ = PaddedMatrix::zero(q, q);
  gram_count_ = 0;
}

STATLEARN_PRECOMPILED(void RootMoments::add<>(ChunkMoments));

}  // namespace statlearn::detail
