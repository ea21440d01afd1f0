#pragma once

#include <Eigen/Eigenvalues>

#include <statlearn/data/classes.hpp>
#include <statlearn/linear/detail/design_matrix.hpp>

namespace statlearn::detail {

/// Small-sample corrections of clustered errors, in coordinates where the information is I.
/// Cluster g's part of it is B_g = F_g F_g', with orthogonal columns in F_g whose squared lengths
/// are the cluster's leverages. At leverage 1 no other cluster informs a direction, and functions
/// of I - B_g are pseudo-inverses (Pustejovsky and Tipton 2018).
template <class = void>
class ClusterLeverages {
 public:
  /// A row's part of the information is R R', for its `outputs` adjacent columns R of `row_roots`.
  ClusterLeverages(const Matrix& row_roots, Index outputs, const ClassCoding& clusters) {
    const Groups members(clusters.codes, clusters.classes.size());
    const Index q = row_roots.rows();
    for (Index g = 0; g < clusters.classes.size(); ++g)
      starts_.push_back(starts_.back() + std::min(q, outputs * std::ssize(members[g])));
    factors_.resize(q, starts_.back());
    const ThreadScope eigen_on_one_thread;
    for (Index g = 0; q > 0 && g < clusters.classes.size(); ++g) {
      Matrix R(q, outputs * std::ssize(members[g]));
      for (Index c = 0; c < R.cols(); ++c)
        R.col(c) = row_roots.col(members[g][c / outputs] * outputs + c % outputs);
      factors_.middleCols(starts_[g], starts_[g + 1] - starts_[g]) = orthogonalize_root(R);
    }
    for (Index c = 0; c < factors_.cols(); ++c) {
      const double remainder = 1 - factors_.col(c).squaredNorm();
      inflations_.push_back(remainder > 1e-9 ? 1 / std::sqrt(remainder) : 0);
    }
  }

  /// Multiplies each cluster's score, a column of `scores`, by (I - B_g)^(-1/2), which is the CR2
  /// of Bell and McCaffrey (2002). A second call gives the step that leaves the cluster out.
  void inflate_scores(Matrix& scores) const {
    for (Index g = 0; g < scores.cols(); ++g) {
      for (Index c = starts_[g]; c < starts_[g + 1]; ++c) {
        const double f = inflations_[c];
        const double gain = f > 0 ? f * f / (1 + f) : -1;  // (f - 1) / leverage
        scores.col(g) += gain * factors_.col(c).dot(scores.col(g)) * factors_.col(c);
      }
    }
  }

  /// The directions of leverage 1, as columns.
  [[nodiscard]] Matrix get_unreplicated_directions() const {
    Matrix directions(factors_.rows(), std::count(inflations_.begin(), inflations_.end(), 0.0));
    for (Index c = 0, d = 0; c < factors_.cols(); ++c) {
      if (inflations_[c] == 0) directions.col(d++) = factors_.col(c);
    }
    return directions;
  }

  /// The index of the first cluster that has such a direction.
  [[nodiscard]] std::optional<Index> find_unreplicated_cluster() const {
    const Index c = std::find(inflations_.begin(), inflations_.end(), 0.0) - inflations_.begin();
    if (c == factors_.cols()) return std::nullopt;
    return std::upper_bound(starts_.begin(), starts_.end(), c) - starts_.begin() - 1;
  }

  /// Satterthwaite's degrees of freedom of the CR2 variance of a contrast c: tr(S)^2 / tr(S^2),
  /// where S is the covariance of the clusters' inflated scores along c if the model is right. With
  /// v_g = B_g (I - B_g)^(-1/2) c, S_gg = c' B_g c and S_gh = -v_g' v_h.
  ///
  /// It is 0 if c involves a direction of leverage 1, whose variance no residual shows.
  [[nodiscard]] double compute_degrees_of_freedom(const Matrix& contrast) const {
    const Matrix c = contrast / contrast.stableNorm();
    Matrix V = Matrix::Zero(factors_.rows(), std::ssize(starts_) - 1);
    double unreplicated_fraction = 0;
    double squares = 0;  // tr(S^2), while tr(S) is 1.
    for (Index g = 0; g < V.cols(); ++g) {
      double diagonal = 0;
      for (Index k = starts_[g]; k < starts_[g + 1]; ++k) {
        const double projection = factors_.col(k).dot(c.col(0));
        (inflations_[k] > 0 ? diagonal : unreplicated_fraction) += square(projection);
        V.col(g) += inflations_[k] * projection * factors_.col(k);
      }
      squares += square(diagonal);
    }
    if (!(unreplicated_fraction < 1e-8)) return 0;
    return 1 / (squares + sum_squared_inner_products(std::move(V)));
  }

 private:
  /// F with orthogonal columns and F F' = R R', from the smaller of R'R and R R'.
  static Matrix orthogonalize_root(const Matrix& R) {
    const bool is_tall = R.cols() < R.rows();
    const Eigen::SelfAdjointEigenSolver<Matrix> eigen(is_tall ? product(transposed(R), R)
                                                              : product(R, transposed(R)));
    if (is_tall) return product(R, eigen.eigenvectors());
    return eigen.eigenvectors() * eigen.eigenvalues().cwiseMax(0).cwiseSqrt().asDiagonal();
  }

  /// The sum of (v_g' v_h)^2 over g != h, as |V V'|^2 less the terms with g = h. Long columns would
  /// cancel there, so those few are summed directly.
  static double sum_squared_inner_products(Matrix V) {
    double sum = 0;
    for (Index g = 0; g < V.cols(); ++g) {
      if (V.col(g).squaredNorm() <= 1) continue;
      const Matrix v = V.col(g).transpose();
      V.col(g).setZero();
      sum += 2 * product(v, V).squaredNorm();
    }
    for (Index g = 0; g < V.cols(); ++g) sum -= square(V.col(g).squaredNorm());
    return sum + product(V, transposed(V)).squaredNorm();
  }

  Matrix factors_;                  ///< Every F_g, side by side.
  std::vector<Index> starts_{0};    ///< The first column of each, and the end of the last.
  std::vector<double> inflations_;  ///< 1 / sqrt(1 - leverage) for each column; 0 at leverage 1.
};

}  // namespace statlearn::detail
