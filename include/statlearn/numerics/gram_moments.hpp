#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include <statlearn/core/precompiled.hpp>
#include <statlearn/kernels/centre.hpp>
#include <statlearn/kernels/pack.hpp>
#include <statlearn/kernels/product.hpp>
#include <statlearn/numerics/mean.hpp>

namespace statlearn::detail {

/// Which sums of squares and products about the class means to keep.
enum class Scatter : char { pooled, per_class, diagonal };

struct MomentsShape {
  Index columns = 0;
  Index classes = 1;  ///< A regression has one.
  Scatter scatter = Scatter::pooled;

  [[nodiscard]] Index matrices() const { return scatter == Scatter::pooled ? 1 : classes; }
  [[nodiscard]] Index width() const { return scatter == Scatter::diagonal ? 1 : columns; }

  /// About how many numbers the moments hold.
  [[nodiscard]] Index size() const {
    return matrices() * (columns + max_width) * width() + classes * (2 * columns + 16);
  }
};

/// Counts, means and scatter matrices by class. Parts are joined by the update of Chan, Golub and
/// LeVeque (1983), S = S_a + S_b + d d' n_a n_b / n with d the difference of means, which never
/// cancels.
template <class = void>
class GramMoments {
 public:
  GramMoments() = default;

  [[gnu::noinline]] explicit GramMoments(const MomentsShape& shape)
      : shape_(shape), means_(shape.classes), rows_(shape.classes, 0), scatters_(shape.matrices()) {
    for (PaddedMatrix& scatter : scatters_)
      scatter = PaddedMatrix::zero(shape.columns, shape.width());
  }

  [[nodiscard]] const MomentsShape& shape() const { return shape_; }
  [[nodiscard]] const Mean& mean(Index k = 0) const { return means_[k]; }

  /// How many rows class k has, whatever their weights.
  [[nodiscard]] Index rows(Index k = 0) const { return rows_[k]; }

  /// An entry of class k's scatter matrix, or of the pooled one.
  [[nodiscard]] double scatter(Index i, Index j, Index k = 0) const {
    if (shape_.scatter == Scatter::diagonal) return scatters_[k](i, 0);
    return scatters_[k](std::min(i, j), std::max(i, j));
  }

  /// The sum of squares of column j about the class means.
  [[nodiscard]] double within(Index j) const {
    double sum = 0;
    for (Index k = 0; k < shape_.matrices(); ++k) sum += scatter(j, j, k);
    return sum;
  }

  /// The sum of squares of column j about zero, or about where zero was before it was centred.
  [[nodiscard]] double uncentred(Index j) const {
    double sum = within(j);
    for (Index k = 0; k < shape_.classes; ++k) sum += mean_squares(j, k);
    return sum;
  }

  /// What the mean of class k adds to that.
  [[nodiscard]] double mean_squares(Index j, Index k) const {
    const double removed = j < removed_offsets_.size() ? removed_offsets_[j] : 0;
    return means_[k].count > 0 ? means_[k].count * (square(means_[k][j]) + square(removed)) : 0;
  }

  /// Adds rows of class k, none of them of weight 0.
  [[gnu::noinline]] void add(const SampleView& X, const SampleView& Y, Index k) {
    const Index p = X.cols();
    const Index q = shape_.columns;
    const Index size = std::min(X.rows(), get_block_rows(q));
    if (X.removed_offsets != nullptr) {
      removed_offsets_.resize(p);
      std::copy_n(X.removed_offsets, p, removed_offsets_.data());
    }
    Mean& mean = means_[k];
    rows_[k] += X.rows();
    if (size > 0) choose_origin(mean, X, Y);
    const PaddedMatrix work(q, size + 3);  // An observation in each column.
    double* block_mean = work.col(size + 1);
    double* squares = work.col(size + 2);
    Vector roots(X.weights != nullptr ? size : 0);
    for (Index first = 0; first < X.rows(); first += size) {
      const Index count = std::min(size, X.rows() - first);
      pack(X.middle_rows(first, count), mean.origin.data(), work.part(0, 0, p, count), true);
      if (q > p) {
        pack(Y.middle_rows(first, count), mean.origin.data() + p, work.part(p, 0, q - p, count),
             true);
      }
      const double* weights = X.middle_rows(first, count).weights;
      const double total = weights != nullptr ? compute_square_roots(weights, count, roots)
                                              : static_cast<double>(count);
      dispatch(
          CentreKernel{work.columns(0, count), block_mean, squares, total, weights, roots.data()});
      for (Index j = 0; j < q; ++j) work(j, count) = block_mean[j] - mean.offset[j];
      update_mean(mean, work.col(count), total, block_mean);
      if (shape_.scatter == Scatter::diagonal) {
        for (Index j = 0; j < q; ++j) scatters_[k](j, 0) += squares[j];
        add_products(k, work.columns(count, 1));
      } else {
        add_products(k, work.columns(0, count + 1));
      }
    }
    mean.normalize();
  }

  [[gnu::noinline]] void merge(const GramMoments& other) {
    if (other.removed_offsets_.size() > 0) removed_offsets_ = other.removed_offsets_;
    const PaddedMatrix shift(shape_.columns, 1);
    for (Index k = 0; k < shape_.classes; ++k) {
      const Mean& other_mean = other.means_[k];
      if (other_mean.count == 0) continue;
      rows_[k] += other.rows_[k];
      // Updating the mean of larger weight avoids losing digits to a distant one of small weight.
      Mean lighter = other_mean;
      if (means_[k].count < lighter.count) std::swap(means_[k], lighter);
      if (lighter.count == 0) continue;
      for (Index j = 0; j < shape_.columns; ++j) shift(j, 0) = lighter.minus(means_[k], j);
      update_mean(means_[k], shift.data, lighter.count);
      means_[k].normalize();
      add_products(k, shift);
    }
    for (Index k = 0; k < shape_.matrices(); ++k) {
      for (Index j = 0; j < shape_.width(); ++j) {
        const Index height = shape_.scatter == Scatter::diagonal ? shape_.columns : j + 1;
        Eigen::Map<Vector>(scatters_[k].col(j), height) +=
            Eigen::Map<const Vector>(other.scatters_[k].col(j), height);
      }
    }
  }

  /// Removes one row of class k, which has others. This subtracts, so the caller must ensure that
  /// the row does not hold nearly all of a column's scatter.
  void remove(const SampleView& X, Index row, Index k) {
    Mean& mean = means_[k];
    const PaddedMatrix shift(shape_.columns, 1);
    const double weight = X.weight(row);
    for (Index j = 0; j < shape_.columns; ++j) {
      const double deviation = (X(row, j) - mean.origin[j]) - mean.offset[j];
      mean.offset[j] -= deviation * weight / (mean.count - weight);
      shift(j, 0) = deviation * std::sqrt(weight * mean.count / (mean.count - weight));
    }
    mean.count -= weight;
    rows_[k] -= weight > 0 ? 1 : 0;
    add_products(k, shift, -1);
  }

 private:
  /// Rows are read less an origin, which must be near the weighted mean: the new row of largest
  /// weight, if that exceeds the sum of the earlier weights.
  [[gnu::noinline]] static void choose_origin(Mean& mean, const SampleView& X,
                                              const SampleView& Y) {
    Index row = 0;
    for (Index i = 1; X.weights != nullptr && i < X.rows(); ++i) {
      if (X.weights[i] > X.weights[row]) row = i;
    }
    if (X.weight(row) <= mean.count) return;
    const Index p = X.cols();
    mean.origin.resize(p + Y.cols());
    mean.offset.resize(p + Y.cols());
    for (Index j = 0; j < mean.origin.size(); ++j) {
      const double origin = j < p ? X(row, j) : Y(row, j - p);
      mean.offset[j] = mean.count > 0 ? (mean.origin[j] - origin) + mean.offset[j] : 0;
      mean.origin[j] = origin;
    }
  }

  /// Writes the square roots of the weights, and returns the sum of the weights.
  static double compute_square_roots(const double* weights, Index count, Vector& roots) {
    const Eigen::Map<const Vector> values(weights, count);
    Eigen::Map<Vector>(roots.data(), count) = values.cwiseSqrt();
    return values.sum();
  }

  /// Adds `count` rows whose mean differs by `shift`, and scales shift by sqrt(n_a n_b / n). It
  /// starts from their `other_offset`, if that is given and they have the larger weight.
  static void update_mean(Mean& mean, double* shift, double count,
                          const double* other_offset = nullptr) {
    const double fraction = count / (mean.count + count);
    const double weight = std::sqrt(mean.count * fraction);
    const double remaining_fraction = mean.count / (mean.count + count);
    for (Index j = 0; j < mean.offset.size(); ++j) {
      mean.offset[j] = fraction > 0.5 && other_offset != nullptr
                           ? other_offset[j] - shift[j] * remaining_fraction
                           : mean.offset[j] + shift[j] * fraction;
      shift[j] *= weight;
    }
    mean.count += count;
  }

  /// Adds A A' to the scatter of class k. For a diagonal, A is one column.
  [[gnu::noinline]] void add_products(Index k, const Block& A, double sign = 1) {
    const PaddedMatrix& scatter = scatters_[shape_.scatter == Scatter::pooled ? 0 : k];
    if (shape_.scatter == Scatter::diagonal) {
      for (Index j = 0; j < A.rows; ++j) scatter(j, 0) += sign * square(A(j, 0));
    } else {
      multiply(scatter, A, StridedOperand(A).transposed(),
               {.sign = sign, .add = true, .upper = true});
    }
  }

  MomentsShape shape_;
  std::vector<Mean> means_;
  std::vector<Index> rows_;
  std::vector<PaddedMatrix> scatters_;  ///< Upper triangles, or diagonals.
  Vector removed_offsets_;              ///< As in SampleView.
};

/// The scatter matrix of class k, or for k = -1 the pooled one. It must not be diagonal.
template <class = void>
Matrix get_scatter_matrix(const GramMoments<>& moments, Index k = 0) {
  const Index p = moments.shape().columns;
  const Index end = k < 0 ? moments.shape().matrices() : k + 1;
  Matrix scatter(p, p);
  for (Index j = 0; j < p; ++j) {
    for (Index i = 0; i <= j; ++i) {
      double sum = 0;
      for (Index c = std::max<Index>(k, 0); c < end; ++c) sum += moments.scatter(i, j, c);
      scatter(i, j) = scatter(j, i) = sum;
    }
  }
  return scatter;
}

STATLEARN_PRECOMPILED(class GramMoments<>);
STATLEARN_PRECOMPILED(Matrix get_scatter_matrix<>(const GramMoments<>&, Index));

}  // namespace statlearn::detail
