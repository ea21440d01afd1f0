#pragma once

#include <statlearn/kernels/pack.hpp>
#include <statlearn/kernels/product.hpp>
#include <statlearn/kernels/squares.hpp>

namespace statlearn::detail {

/// The index of a centre is stored in the low bits of its score.
inline constexpr std::uint64_t max_centres = 1 << 20;

/// For each row of products x . c, the two highest scores x . c - |c|^2 / 2.
struct TopTwoKernel {
  Block products;
  const double* half_norms;
  Block top;

  template <class Isa>
  STATLEARN_KERNEL void run() const {
    using V = typename Isa::Doubles;
    for (Index i = 0; i < products.rows; i += width<Isa>) {
      V first = V{} - infinity;
      V second = first;
      for (Index c = 0; c < products.cols; ++c) {
        V score;
        typename Isa::Bits bits;
        load(score, products.col(c) + i);
        score -= half_norms[c];
        load(bits, &score);
        bits = (bits & ~(max_centres - 1)) | static_cast<std::uint64_t>(c);
        load(score, &bits);
        V lower = -first;
        Isa::assign_max(lower, -score);
        Isa::assign_max(second, -lower);
        Isa::assign_max(first, score);
      }
      store(top.col(0) + i, first);
      store(top.col(1) + i, second);
    }
  }
};

/// Finds the nearest centre of each of a block of rows. Matrix products decide most rows, and
/// direct distances those within their rounding error. Of tied centres the first wins.
template <class = void>
class CentreFinder {
 public:
  static constexpr Index block = 96;

  /// A column for each centre, less the origin. Both must outlive this.
  CentreFinder(const Matrix& centres, const Vector& origin, Index row_capacity)
      : centres_(&centres),
        origin_(&origin),
        rows_(row_capacity, centres.rows()),
        products_(row_capacity, centres.cols()),
        work_(row_capacity, 3) {
    for (Index c = 0; c < centres.cols(); ++c)
      half_norms_.push_back(centres_->col(c).squaredNorm() / 2);
    max_norm_ = 2 * *std::max_element(half_norms_.begin(), half_norms_.end());
  }

  /// Calls on_found(i, centre, margin): every other centre is at least `margin` further away.
  template <class OnFound>
  void find(const SampleView& X, const OnFound& on_found) const {
    const Block rows = rows_.part(0, 0, X.rows(), rows_.cols);
    const Block products = products_.part(0, 0, X.rows(), products_.cols);
    pack(X, origin_->data(), rows);
    multiply(products, rows, *centres_);
    dispatch(TopTwoKernel{products, half_norms_.data(), work_});
    dispatch(make_squared_norm_kernel(rows, work_.col(2)));
    for (Index i = 0; i < X.rows(); ++i) {
      const double error_bound = 1e-9 * (norm(i) + max_norm_);
      const double nearest = norm(i) - 2 * work_(i, 0) + error_bound;
      const double next = norm(i) - 2 * work_(i, 1) - error_bound;
      if (nearest < next) {
        on_found(i, static_cast<int>(std::bit_cast<std::uint64_t>(work_(i, 0)) % max_centres),
                 std::sqrt(next) - std::sqrt(nearest));
      } else {
        on_found(i, find_by_direct_distances(i), 0.0);
      }
    }
  }

  /// Of the rows last given, less the origin.
  [[nodiscard]] double value(Index i, Index j) const { return rows_(i, j); }
  [[nodiscard]] double norm(Index i) const { return work_(i, 2); }

 private:
  [[nodiscard]] int find_by_direct_distances(Index i) const {
    int best = 0;
    double min_distance = infinity;
    for (int c = 0; c < products_.cols; ++c) {
      double distance = 0;
      for (Index j = 0; j < rows_.cols; ++j) distance += square(rows_(i, j) - (*centres_)(j, c));
      if (distance < min_distance * (1 - tie_tolerance)) {
        min_distance = distance;
        best = c;
      }
    }
    return best;
  }

  const Matrix* centres_;
  const Vector* origin_;
  std::vector<double> half_norms_;
  double max_norm_ = 0;
  PaddedMatrix rows_;
  PaddedMatrix products_;
  PaddedMatrix work_;
};

/// The squared distances of a block of rows from some points, which are columns less the origin.
template <class = void>
void compute_squared_distances_to(const Block& centred_rows, const Matrix& points,
                                  const Block& distances) {
  for (Index c = 0; c < points.cols(); ++c) {
    dispatch(
        SquaredDistanceKernel{centred_rows, nullptr, &points(0, c), nullptr, distances.col(c)});
  }
}

template <class = void>
PaddedMatrix compute_squared_distances_to(const SampleView& X, const Vector& origin,
                                          const Matrix& points) {
  PaddedMatrix distances(X.rows(), points.cols());
  compute_squared_distances_to(packed(X, origin.data()), points, distances);
  return distances;
}

}  // namespace statlearn::detail
