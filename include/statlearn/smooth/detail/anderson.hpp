#pragma once

#include <statlearn/numerics/column_basis.hpp>

namespace statlearn::detail {

/// Anderson acceleration of a fixed-point iteration: the next point is the combination of the last
/// few results that minimises the norm of the combined changes (Walker and Ni 2011).
template <class = void>
class Anderson {
 public:
  /// A step changed the point by `change`, in whatever scale is to be minimised, and gave `result`.
  /// That becomes the next point.
  void extrapolate(Vector change, Vector& result) {
    if (std::ssize(changes_) > depth) {
      changes_.erase(changes_.begin());
      results_.erase(results_.begin());
    }
    if (!changes_.empty()) {  // All but the last are differences from the next.
      changes_.back() = change - changes_.back();
      results_.back() = result - results_.back();
    }
    const Index count = std::ssize(changes_);
    Matrix gram(count, count);
    Vector cross(count);
    ColumnScale scale(count);
    for (Index a = 0; a < count; ++a) {
      for (Index b = 0; b <= a; ++b) gram(a, b) = gram(b, a) = changes_[a].dot(changes_[b]);
      cross[a] = changes_[a].dot(change);
      scale.length[a] = std::sqrt(gram(a, a));
      scale.rounding[a] = 1e-5 * scale.length[a];
    }
    changes_.push_back(std::move(change));
    results_.push_back(result);
    if (count == 0) return;
    const Matrix root = compute_cholesky_basis(gram, scale).root;
    Vector coefficients = Vector::Zero(count);
    for (Index c = 0; c < root.cols(); ++c) coefficients += root.col(c) * root.col(c).dot(cross);
    for (Index a = 0; a < count; ++a) result -= coefficients[a] * results_[a];
  }

 private:
  static constexpr Index depth = 8;

  std::vector<Vector> changes_;
  std::vector<Vector> results_;
};

}  // namespace statlearn::detail
