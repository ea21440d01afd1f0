#pragma once

#include <algorithm>

#include <statlearn/numerics/affine.hpp>
#include <statlearn/unsupervised/detail/nearest_centre.hpp>
#include <statlearn/unsupervised/detail/point_set.hpp>

namespace statlearn::detail {

struct Clustering {
  Matrix centres = {};  ///< A column for each, less the origin.
  Labels labels = {};
  double within = infinity;
  Index iterations = 0;
  bool converged = false;
};

/// Lloyd's algorithm (ESL, 2nd ed., algorithm 14.1). Each row stores the margin by which its centre
/// is nearer than the others, and is searched again only once the centres have moved by more than
/// that (Hamerly 2010).
template <class = void>
class Lloyd {
 public:
  Lloyd(const PointSet<>& point_set, const Matrix& start)
      : point_set_(&point_set),
        centres_(start),
        labels_(Labels::Constant(point_set.X.rows(), -1)),
        margins_(point_set.X.rows()),
        sums_(Matrix::Zero(start.rows() + 1, start.cols())) {}

  /// It has converged when no row changes, or the centres' squared moves add up to at most
  /// `tolerance` times the variance of a column within the first clusters.
  Clustering run(Index max_iterations, double tolerance) {
    Clustering result;
    move_centres(centres_);
    if (tolerance > 0)
      tolerance *= compute_assigned_distances().mean() / static_cast<double>(centres_.rows());
    while (result.iterations < max_iterations && !result.converged) {
      Matrix means = sums_.topRows(centres_.rows());
      for (Index c = 0; c < means.cols(); ++c) means.col(c) /= get_cluster_size(c);
      const double moves = (means - centres_).squaredNorm();
      result.converged = move_centres(means) == 0 || moves <= tolerance;
      ++result.iterations;
    }
    result.within = compute_assigned_distances().sum();
    result.centres = centres_;
    result.labels = std::move(labels_);
    return result;
  }

 private:
  static constexpr Index tile = QuantizedRows<>::tile;

  struct Changes {
    Matrix sums;
    Index rows = 0;
  };

  [[nodiscard]] double get_cluster_size(Index c) const { return sums_(sums_.rows() - 1, c); }

  /// Returns the number of rows that change their centre. A centre left with none moves to the row
  /// that is furthest from its own.
  Index move_centres(Matrix centres) {
    Index changed = assign(centres);
    for (Index c = 0, attempts = 0; c < centres.cols(); ++c) {
      if (get_cluster_size(c) > 0) continue;
      if (++attempts > 100 * centres.cols())
        fail<FitError>({"k-means: the rows are too close to tell apart"});
      Index furthest = 0;
      compute_assigned_distances().maxCoeff(&furthest);
      centres.col(c) = point_set_->row(furthest);
      sums_.col(c).setZero();
      changed += assign(centres);
      c = -1;
    }
    return changed;
  }

  Index assign(const Matrix& centres) {
    const Vector moves = (centres - centres_).colwise().norm();
    const Vector margin_decreases = (moves.array() + moves.maxCoeff()) * (1 + 1e-9);
    centres_ = centres;
    const Index n = labels_.size();
    const Index size =
        round_up(std::max({divide_up(n, 32), 4 * centres.cols(), Index{2048}}), tile);
    const auto packed_centres = point_set_->quantized && labels_[0] >= 0
                                    ? point_set_->quantized->quantize_centres(centres)
                                    : std::vector<std::int32_t>();
    Index changed = 0;
    std::vector<Changes> parts(divide_up(n, size));
    for_each_range(n, size, [&](Index first, Index count) {
      parts[first / size] = assign_range(first, first + count, margin_decreases, packed_centres);
    });
    for (const Changes& part : parts) {
      sums_ += part.sums;
      changed += part.rows;
    }
    return changed;
  }

  /// Adds to `rows` those of a tile whose centre may have changed.
  Index list_uncertain_rows(Index first, Index count, const Vector& margin_decreases,
                            const std::vector<std::int32_t>& packed_centres, Index* rows) {
    double* margins = &margins_[first];
    const int* labels = &labels_[first];
    const auto list_rows = [&] {
      Index listed = 0;
      for (Index i = 0; i < count; ++i) {
        rows[listed] = first + i;
        listed += static_cast<Index>(!(margins[i] > 0));
      }
      return listed;
    };
    for (Index i = 0; i < count; ++i)
      margins[i] = labels[i] < 0 ? 0 : margins[i] - margin_decreases[labels[i]];
    if (const Index listed = list_rows(); packed_centres.empty() || listed < tile / 8)
      return listed;
    int nearest[tile];
    double certain_margins[tile];
    point_set_->quantized->find(first, packed_centres, nearest, certain_margins);
    for (Index i = 0; i < count; ++i)
      margins[i] =
          std::max(margins[i], certain_margins[i] * static_cast<double>(nearest[i] == labels[i]));
    return list_rows();
  }

  Changes assign_range(Index first, Index end, const Vector& margin_decreases,
                       const std::vector<std::int32_t>& packed_centres) {
    const Index p = centres_.rows();
    Changes changes{Matrix::Zero(p + 1, centres_.cols())};
    constexpr Index max_block_rows = 3 * tile;
    const CentreFinder<> finder(centres_, point_set_->origin, max_block_rows);
    Index rows[max_block_rows];
    while (first < end) {
      Index count = 0;
      for (; first < end && count + tile <= max_block_rows; first += tile)
        count += list_uncertain_rows(first, std::min(tile, end - first), margin_decreases,
                                     packed_centres, rows + count);
      const auto on_found = [&](Index i, int centre, double margin) {
        margins_[rows[i]] = margin;
        const int previous = std::exchange(labels_[rows[i]], centre);
        if (previous == centre) return;
        ++changes.rows;
        for (const auto& [c, sign] : {std::pair(previous, -1.0), std::pair(centre, 1.0)}) {
          if (c < 0) continue;
          double* sums = &changes.sums(0, c);
          for (Index j = 0; j < p; ++j) sums[j] += sign * finder.value(i, j);
          sums[p] += sign;
        }
      };
      if (count > 0 && rows[count - 1] - rows[0] == count - 1) {
        finder.find(point_set_->X.middle_rows(rows[0], count), on_found);
      } else {
        finder.find(OwningSampleView(point_set_->X, Rows(rows, count)), on_found);
      }
    }
    return changes;
  }

  /// Each row's squared distance from its own centre.
  [[nodiscard]] Vector compute_assigned_distances() const {
    Vector distances(labels_.size());
    for_each_block(point_set_->X, [&](Index first, const SampleView& block) {
      const PaddedMatrix rows(block.cols(), block.rows());
      pack(block, point_set_->origin.data(), rows, true);
      for (Index i = 0; i < block.rows(); ++i)
        distances[first + i] =
            (Vector::Map(rows.col(i), rows.rows) - centres_.col(labels_[first + i])).squaredNorm();
    });
    return distances;
  }

  const PointSet<>* point_set_;
  Matrix centres_;
  Labels labels_;
  Buffer<double> margins_;
  Matrix sums_;  ///< For each centre: the sum of its rows, and then their number.
};

}  // namespace statlearn::detail
