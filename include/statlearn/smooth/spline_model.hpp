#pragma once

#include <statlearn/results/band.hpp>
#include <statlearn/smooth/detail/spline_posterior.hpp>

namespace statlearn {

/// A natural cubic spline with a knot at each distinct x.
class SplineModel {
 public:
  explicit SplineModel(detail::SplineFit fit) : fit_(std::move(fit)) {}

  [[nodiscard]] Vector predict(const Features auto& X) const { return fit_.curve.predict(X); }

  /// The first or second.
  [[nodiscard]] Vector derivative(const Features auto& X, Index order = 1) const {
    return detail::differentiate_spline(fit_, detail::make_view(X), order);
  }

  /// Bayesian, so that they allow for bias as well as variance (Wahba 1983). A call takes as long
  /// as a fit.

  [[nodiscard]] Vector standard_errors(const Features auto& X) const {
    return detail::compute_spline_errors(fit_, detail::make_view(X));
  }

  /// On average over the x, it covers the true curve at this rate.

  [[nodiscard]] Band confidence_band(const Features auto& X, double level = 0.95) const {
    return detail::compute_spline_band(fit_, detail::make_view(X), level);
  }

  [[nodiscard]] double lambda() const { return fit_.lambda; }  ///< Infinite for a straight line.
  [[nodiscard]] double degrees_of_freedom() const { return fit_.trace; }
  [[nodiscard]] double rss() const { return fit_.rss; }

  static constexpr const char* saved_name = "SplineModel";
  static auto fields(auto visit) { return visit("fit", &SplineModel::fit_); }
  [[nodiscard]] bool is_consistent() const {
    return fit_.weight_fractions.size() == fit_.curve.knots.size() &&
           fit_.weight_fractions.size() > 1;
  }

 private:
  friend class RowEvaluator<SplineModel>;

  detail::SplineFit fit_;
};

template <std::same_as<SplineModel> Model>
class RowEvaluator<Model> : public RowEvaluator<detail::SplineCurve> {
 public:
  explicit RowEvaluator(const Model& model) : RowEvaluator<detail::SplineCurve>(model.fit_.curve) {}
};

/// What a spline's smoothness is chosen by.
enum class Selection : char { gcv, leave_one_out };
constexpr const char* list_enumerators(Selection /*tag*/) { return "gcv leave_one_out"; }

}  // namespace statlearn
