#pragma once

#include <statlearn/core/field_constraints.hpp>
#include <statlearn/core/precompiled.hpp>
#include <statlearn/smooth/detail/single_column.hpp>

namespace statlearn::detail {

struct SplineCurve;

template <class = void>
Vector predict_spline(const SplineCurve& curve, const SampleView& X);

/// A cubic spline that is linear beyond its ends.
struct SplineCurve {
  Vector knots = {};
  double unit = 1;    ///< Of x, for the derivatives.
  Matrix parts = {};  ///< A column for each knot: the value, and the first two derivatives.

  [[nodiscard]] double operator()(double x, Index order = 0) const {
    const Index knots_below = count_up_to(knots, x);
    const Index i = std::max<Index>(knots_below - 1, 0);
    const double t = (x - knots[i]) / unit;
    const bool inside = knots_below > 0 && knots_below < knots.size();
    const double curvature = inside ? parts(2, i) : 0;
    const double curvature_change =
        inside ? (parts(2, i + 1) - curvature) * ((x - knots[i]) / (knots[i + 1] - knots[i])) : 0;
    if (order == 0)
      return parts(0, i) + t * (parts(1, i) + t * (curvature / 2 + curvature_change / 6));
    return order == 1 ? (parts(1, i) + t * (curvature + curvature_change / 2)) / unit
                      : (curvature + curvature_change) / unit / unit;
  }

  [[nodiscard]] Vector predict(const Features auto& X) const {
    return predict_spline(*this, make_view(X));
  }

  static auto fields(auto visit) {
    return visit("knots", require_increasing(&SplineCurve::knots), "unit",
                 require_positive(&SplineCurve::unit), "parts",
                 require_finite(&SplineCurve::parts));
  }
  [[nodiscard]] bool is_consistent() const {
    return knots.size() > 0 && parts.rows() == 3 && parts.cols() == knots.size();
  }
};

template <class>
Vector predict_spline(const SplineCurve& curve, const SampleView& X) {
  return map_column("SplineModel::predict", X, curve);
}

STATLEARN_PRECOMPILED(Vector predict_spline<>(const SplineCurve&, const SampleView&));

}  // namespace statlearn::detail

namespace statlearn {

template <std::same_as<detail::SplineCurve> Model>
class RowEvaluator<Model> {
 public:
  explicit RowEvaluator(const Model& curve) : curve_(&curve) {}

  [[nodiscard]] Index get_input_count() const { return 1; }

  [[nodiscard]] double predict(RowSpan row) const {
    return detail::map_value("SplineModel::predict", row, *curve_);
  }

 private:
  const Model* curve_;
};

}  // namespace statlearn
