#pragma once

#include <statlearn/kernels/spline_filter.hpp>
#include <statlearn/numerics/distinct.hpp>
#include <statlearn/smooth/detail/spline_curve.hpp>

namespace statlearn::detail {

/// Smoothing splines through weighted means at two or more increasing x. It works with x of range
/// 1, weights that sum to 1 and means of size 1, where the flexibility log(1 / lambda) has no
/// units.
template <class = void>
class SplineSmoother {
 public:
  /// Lambda is 0 to within rounding here, and nothing overflows yet.
  static constexpr double max_flexibility = 230;

  SplineSmoother(Vector x, Vector weights, Vector means)
      : x_(std::move(x)),
        weights_(std::move(weights)),
        means_(std::move(means)),
        spacings_(x_.size()),
        range_(x_[size() - 1] - x_[0]),
        total_(weights_.sum()) {
    prefer_huge_pages(spacings_.data(), size());
    spacings_.head(size() - 1) = (x_.tail(size() - 1) - x_.head(size() - 1)) / range_;
    spacings_[size() - 1] = 0;
    weights_ /= total_;
    centre_ = weights_.dot(means_);
    const double spread = (means_.array() - centre_).abs().maxCoeff();
    y_unit_ = spread > 0 ? spread : 1;
    means_ = (means_.array() - centre_) / y_unit_;
  }

  [[nodiscard]] Index size() const { return x_.size(); }
  [[nodiscard]] const Vector& x() const { return x_; }
  [[nodiscard]] const Vector& weight_fractions() const { return weights_; }
  [[nodiscard]] double total() const { return total_; }
  [[nodiscard]] double y_unit() const { return y_unit_; }

  /// From log lambda to the flexibility, and back.
  [[nodiscard]] double convert_log_scale(double value) const {
    return std::log(total_) + 3 * std::log(range_) - value;
  }

  /// The columns of SplineFitKernel, in the smoother's own units.
  [[nodiscard]] PaddedMatrix fit(double flexibility) const {
    PaddedMatrix out(size(), SplineFitKernel::columns);
    dispatch(SplineFitKernel{knots(), std::exp(std::min(flexibility, max_flexibility)), out});
    return out;
  }

  [[nodiscard]] double value(const Block& fit, Index i) const {
    return centre_ + y_unit_ * (means_[i] - fit(i, SplineFitKernel::residuals));
  }

  [[nodiscard]] double trace(const Block& fit) const {
    return weights_.dot(Eigen::Map<const Vector>(fit.col(SplineFitKernel::variances), size()));
  }

  [[nodiscard]] SplineCurve curve(const Block& fit) const {
    SplineCurve result{x_, range_, Matrix(3, size())};
    prefer_huge_pages(result.parts.data(), result.parts.size());
    for (Index i = 0; i < size(); ++i) {
      result.parts(0, i) = value(fit, i);
      result.parts(1, i) = y_unit_ * fit(i, SplineFitKernel::slopes);
      result.parts(2, i) = y_unit_ * fit(i, SplineFitKernel::second_derivatives);
    }
    return result;
  }

  /// The flexibility at which the smoother has this trace, by repeated grid search within a
  /// bracket.
  [[nodiscard]] double solve_for_trace(double target_trace) const {
    if (target_trace <= 2) return -infinity;
    if (target_trace >= static_cast<double>(size())) return infinity;
    double low = -30;
    double high = max_flexibility;
    while (true) {
      const GridScan scan = scan_grid(low, high, batch_size);
      const Index index = std::min<Index>(
          (scan.traces.tail(batch_size - 1).array() < target_trace).count(), batch_size - 2);
      low = scan.flexibilities[index];
      high = scan.flexibilities[index + 1];
      const double fraction =
          (target_trace - scan.traces[index]) / (scan.traces[index + 1] - scan.traces[index]);
      if (high - low < 1e-4)
        return std::lerp(low, high, fraction >= 0 ? std::min(fraction, 1.0) : 0);
    }
  }

  /// The flexibility with the least score(misfit, trace); of equal ones, the smoothest. It tries
  /// each decade from a straight line to near interpolation, refines the best, and ends at the
  /// vertex of a parabola. `within` and `others` are as in SplineScoreKernel.
  [[nodiscard]] double minimize_score(FunctionRef<double(double, double)> score,
                                      const double* within = nullptr,
                                      const double* others = nullptr) const {
    double low = -3;
    double high = std::min(
        std::log(1e4 * static_cast<double>(size())) - 3 * std::log(estimate_median_spacing()),
        max_flexibility);
    for (Index count = round_up(static_cast<Index>((high - low) / 2.5) + 1, batch_size);;
         count = batch_size) {
      const GridScan scan = scan_grid(low, high, count, within, others);
      Vector scores(count);
      Index best = 0;
      for (Index k = 0; k < count; ++k) {
        scores[k] = score(scan.misfits[k], scan.traces[k]);
        if (scores[k] < scores[best] - 1e-13 * std::abs(scores[best])) best = k;
      }
      if (best == 0 && low == -3) return -infinity;
      const Index before = std::max<Index>(best - 1, 0);
      const Index after = std::min(best + 1, count - 1);
      low = scan.flexibilities[before];
      high = scan.flexibilities[after];
      if (scan.flexibilities[1] - scan.flexibilities[0] > (size() > 100'000 ? 0.35 : 0.05))
        continue;  // Many knots make it flat.
      const double second_difference = scores[before] - 2 * scores[best] + scores[after];
      if (after - before < 2 || !is_finite(second_difference) || second_difference <= 0)
        return scan.flexibilities[best];
      return std::clamp(scan.flexibilities[best] +
                            (high - low) / 4 * (scores[before] - scores[after]) / second_difference,
                        low, high);
    }
  }

  /// The posterior variance of the curve at any x (Wahba 1983), if that of the mean of all the data
  /// is 1. Each x joins the knots with weight 0.
  [[nodiscard]] Vector compute_variances(std::string_view caller_name, double flexibility,
                                         const Vector& queries) const {
    const Vector combined = (Vector(queries.size() + size()) << queries, x_).finished();
    const Distinct distinct = find_distinct_rows(caller_name, make_view(combined));
    const Vector weights = distinct.sums(
        [&](Index i) { return i < queries.size() ? 0 : weights_[i - queries.size()]; });
    SplineSmoother extended(distinct.values, weights, Vector::Zero(distinct.size()));
    extended.spacings_ *= extended.range_ / range_;
    const PaddedMatrix fitted = extended.fit(flexibility);
    Vector result(queries.size());
    for (Index i = 0; i < queries.size(); ++i)
      result[i] = fitted(distinct.of_row[i], SplineFitKernel::variances);
    if (!all_finite(result))
      fail<FitError>(
          {caller_name, ": a row is so far from the training data that its variance overflows"});
    return result;
  }

 private:
  static constexpr Index batch_size = 2 * max_width;

  struct GridScan {
    Vector flexibilities;
    Vector misfits;
    Vector traces;
  };

  [[nodiscard]] SplineKnots knots() const {
    return {size(), spacings_.data(), weights_.data(), means_.data()};
  }

  [[nodiscard]] GridScan scan_grid(double low, double high, Index count,
                                   const double* within = nullptr,
                                   const double* others = nullptr) const {
    GridScan scan{Vector::LinSpaced(count, low, high), Vector(count), Vector(count)};
    const Vector q = scan.flexibilities.array().exp();
    for_each_range(count, size() > 500 ? max_width : count, [&](Index first, Index lanes) {
      for (Index k = first; k < first + lanes; k += max_width) {
        dispatch(
            SplineScoreKernel{knots(), &q[k], within, others, &scan.misfits[k], &scan.traces[k]});
      }
    });
    return scan;
  }

  /// The median of up to a thousand of the spacings.
  [[nodiscard]] double estimate_median_spacing() const {
    std::vector<double> subsample;
    for (Index i = 0; i + 1 < size(); i += (size() / 1000) | 1) subsample.push_back(spacings_[i]);
    std::nth_element(subsample.begin(), subsample.begin() + std::ssize(subsample) / 2,
                     subsample.end());
    return subsample[subsample.size() / 2];
  }

  Vector x_;
  Vector weights_;
  Vector means_;
  Vector spacings_;
  double range_;
  double total_;
  double centre_;
  double y_unit_;
};

}  // namespace statlearn::detail
