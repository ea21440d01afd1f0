#pragma once

#include <array>
#include <utility>

#include <statlearn/core/field_constraints.hpp>
#include <statlearn/core/floating_point.hpp>
#include <statlearn/core/precompiled.hpp>
#include <statlearn/numerics/affine.hpp>

namespace statlearn::detail {

/// The B-splines of one column, without the first.
struct SplineBasis {
  static constexpr Index max_degree = 10;

  Index degree = 0;
  bool natural = false;  ///< For degree 3, with at least one inner knot.
  double origin = 0;

  /// Measured from the origin: 0, the inner knots, and the range. Empty lets the column pass
  /// through.
  Vector knots = {};

  [[nodiscard]] Index size() const {
    return knots.size() == 0 ? 1 : std::max<Index>(knots.size() - 2 + (natural ? 1 : degree), 1);
  }

  [[nodiscard]] Vector get_inner_knots() const {
    Vector inner(std::max<Index>(knots.size() - 2, 0));
    for (Index k = 0; k < inner.size(); ++k) inner[k] = origin + knots[k + 1];
    return inner;
  }

  /// The size whose rounding its columns carry, if its input was centred from that far away.
  [[nodiscard]] double get_rounding_magnitude(double offset) const {
    if (knots.size() == 0) return offset;
    return degree == 0 ? 0 : std::hypot(origin, offset) / get_knot(knots.size());
  }

  /// Replaces x, which is the first column of `out`, by its columns. A value that is not finite
  /// stays.
  template <class = void>
  void expand(const Block& out) const {
    for (Index k = 1; k < out.cols; ++k) std::fill_n(out.col(k), out.rows, 0.0);
    for (Index i = 0; knots.size() > 0 && i < out.rows; ++i) {
      if (!is_finite(out(i, 0))) continue;
      const double t = std::exchange(out(i, 0), 0) - origin;
      const Index piece = std::upper_bound(knots.data() + 1, knots.data() + knots.size() - 1, t) -
                          (knots.data() + 1);
      const Values values = natural ? evaluate_natural(piece, t) : evaluate_b_splines(piece, t);
      for (Index d = 0; d <= degree; ++d) {
        if (natural) {
          add_natural(piece + d, values[d], out, i);
        } else if (piece + d > 0) {
          out(i, piece + d - 1) = values[d];
        }
      }
    }
  }

  static auto fields(auto visit) {
    return visit("degree", &SplineBasis::degree, "natural", &SplineBasis::natural, "origin",
                 require_finite(&SplineBasis::origin), "knots",
                 require_sorted(&SplineBasis::knots));
  }
  [[nodiscard]] bool is_consistent() const {
    return degree >= 0 && degree <= max_degree && knots.size() != 1 &&
           (!natural || (degree == 3 && knots.size() > 2));
  }

 private:
  using Values = std::array<double, max_degree + 1>;

  /// An index out of range gives the nearest end.
  [[nodiscard]] double get_knot(Index k) const {
    return knots[std::clamp<Index>(k, 0, knots.size() - 1)];
  }

  /// The B-splines piece..piece + degree, by the recursion of ESL, 2nd ed., eq. 5.78.
  [[nodiscard]] Values evaluate_b_splines(Index piece, double t) const {
    Values values{1};
    for (Index order = 1; order <= degree; ++order) {
      for (Index d = order - 1; d >= 0; --d) {
        const double low = get_knot(piece + d + 1 - order);
        const double rising = values[d] * ((t - low) / (get_knot(piece + d + 1) - low));
        values[d + 1] += rising;
        values[d] -= rising;
      }
    }
    return values;
  }

  /// Beyond an end they follow their tangents, and only the outer two have a slope there.
  [[nodiscard]] Values evaluate_natural(Index piece, double t) const {
    const double overshoot =
        3 * (t - get_knot(piece + 1)) / (get_knot(piece + 1) - get_knot(piece));
    if (t < 0) return {1 - 3 * t / knots[1], 3 * t / knots[1]};
    return overshoot > 0 ? Values{0, 0, -overshoot, 1 + overshoot} : evaluate_b_splines(piece, t);
  }

  /// The second B-spline from each end is shared between its neighbours, so that every column has
  /// zero curvature at that end.
  void add_natural(Index spline, double value, const Block& out, Index row) const {
    const Index last = knots.size() - 1;
    const auto add = [&](Index column, double fraction) {
      if (column > 0) out(row, column - 1) += fraction * value;
    };
    if (spline == 1) {
      const double inner_fraction = knots[1] / (knots[1] + knots[2]);
      add(1, inner_fraction);
    } else if (spline == last + 1) {
      const double inner_fraction =
          (knots[last] - knots[last - 1]) /
          ((knots[last] - knots[last - 1]) + (knots[last] - knots[last - 2]));
      add(last - 1, inner_fraction);
      add(last, 1 - inner_fraction);
    } else {
      add(std::min(spline - 1, last), 1);
    }
  }
};

}  // namespace statlearn::detail
