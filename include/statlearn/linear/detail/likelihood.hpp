#pragma once

#include <statlearn/core/floating_point.hpp>
#include <statlearn/kernels/softmax.hpp>
#include <statlearn/linear/detail/design_matrix.hpp>
#include <statlearn/linear/detail/mean_range.hpp>

// Generalised linear models row by row (McCullagh and Nelder 1989, chapter 2). A score is the
// derivative of the log-likelihood by a linear predictor, and a curvature is minus the second, at
// dispersion 1.

namespace statlearn::detail {

enum class Curvature : char {
  observed,  ///< For Newton's method.
  positive,  ///< The same, but at least a hundredth of the expected curvature.
  expected   ///< Fisher's information.
};

/// The model with one mean for all the rows, those of other processes included. It sets the scale
/// of the solver's tolerances, which therefore depend on neither the units nor the rarity of
/// events.
struct NullModel {
  std::vector<double> means = {};  ///< Of y, or of each class's indicator after the first.
  double weight_sum = 0;
  double row_count = 0;
  double typical_mean = 0;    ///< See compute_typical_mean. The fields below are taken at it.
  double variance = 0;        ///< For the Gaussian family, the mean square of y.
  double curvature = 0;       ///< Fisher's information for each unit of weight.
  double predictor_unit = 1;  ///< The linear predictor, if the link gives it units.

  /// About the deviance that moving every linear predictor by one unit would add.
  [[nodiscard]] double get_information() const {
    return weight_sum * curvature * square(predictor_unit);
  }
};

/// Newton's method cannot resolve a residual below this fraction of the null variance, in a row
/// whose weight is 1 / `weight_ratio` of the total.
inline double get_limit_threshold(double weight_ratio) {
  return 4 * std::clamp(1e-11 * weight_ratio, 1e-9, 1e-5);
}

/// Indices into Totals::sums.
enum : char { deviance_sum, magnitude_sum, pearson_sum };

/// x log(x / mean), which is 0 at x = 0.
inline double x_log_ratio(double x, double mean) { return x > 0 ? x * std::log(x / mean) : 0; }

template <class = void>
struct Likelihood {
  Family family = Family::gaussian;
  Link link = Link::identity;
  Vector y = {};  ///< With several outputs, each row's class from 0 to `outputs`.
  const double* weights = nullptr;
  Vector offsets = {};  ///< May be empty.
  Index outputs = 1;    ///< For K classes the K - 1 log odds against the first.

  NullModel null_model = {};             ///< Set by set_null_model.
  Communicator* communicator = nullptr;  ///< As in FitContext.

  [[nodiscard]] double weight(Index i) const { return weights != nullptr ? weights[i] : 1; }
  [[nodiscard]] double offset(Index i) const { return offsets.size() > 0 ? offsets[i] : 0; }
  [[nodiscard]] bool is_least_squares() const {
    return family == Family::gaussian && link == Link::identity;
  }
  [[nodiscard]] bool has_dispersion() const {
    return family == Family::gaussian || family == Family::gamma;
  }

  [[nodiscard]] Interval get_domain() const { return get_predictor_domain(family, link); }
  [[nodiscard]] bool is_constrained() const {
    return is_finite(get_domain().lower) || is_finite(get_domain().upper);
  }
  [[nodiscard]] bool allows_separation() const {
    return family != Family::gamma && link != Link::identity && link != Link::sqrt;
  }

  /// Whether the log-likelihood is concave in the linear predictor (Wedderburn 1976).
  [[nodiscard]] bool is_log_concave() const {
    if (family == Family::gaussian) return link == Link::identity;
    if (family == Family::gamma) return link == Link::log || link == Link::inverse;
    return link != Link::inverse;
  }

  /// Fills in the weighted scores and curvatures. A mean out of range makes the deviance infinite.
  /// The magnitude is the size of what was subtracted on the way to the deviance.
  [[gnu::noinline]] Totals operator()(const LikelihoodBlock& rows, Curvature kind) const {
    if (outputs > 1) return compute_multinomial_terms(rows, 0);
    if (link == Link::logit && kind != Curvature::expected) return compute_logistic_terms(rows);
    if (family == Family::gamma && link == Link::log) return compute_log_gamma_terms(rows, kind);
    // The least observed curvature, over the expected one. Under concavity it only covers rounding.
    double least_ratio = is_log_concave() ? 1e-8 : -infinity;
    if (kind == Curvature::positive) least_ratio = 0.01;
    Totals totals;
    for (Index i = 0; i < rows.eta.rows; ++i) {
      const Index row = rows.first + i;
      const double eta = rows.eta(i, 0) + offset(row);
      const LinkedMean linked = inverse_link(link, eta);
      const double w = weight(row);
      if (w == 0) {
        rows.scores(i, 0) = rows.curvatures(i, 0) = 0;
        continue;
      }
      if (const double underflowed_part = get_underflowed_part(y[row], linked);
          underflowed_part > 0) {
        const LogTail tail = compute_log_tail(link, eta);
        const double saturated = x_log_ratio(y[row], 1) +
                                 (family == Family::poisson ? -y[row] : x_log_ratio(1 - y[row], 1));
        totals.sums[deviance_sum] += 2 * w * (saturated - underflowed_part * tail.value);
        totals.sums[magnitude_sum] -= w * underflowed_part * tail.value;
        rows.scores(i, 0) = w * underflowed_part * tail.slope;
        rows.curvatures(i, 0) =
            kind == Curvature::expected ? 0 : -w * underflowed_part * tail.second_derivative;
        continue;
      }
      const Terms terms = compute_terms(y[row], linked);
      const bool valid = link != Link::sqrt || eta >= 0;
      totals.sums[deviance_sum] += valid ? w * terms.deviance : infinity;
      totals.sums[magnitude_sum] += w * terms.magnitude;
      const double ratio = terms.variance > 0 ? linked.slope / terms.variance : 0;
      double curvature = ratio * linked.slope;
      rows.scores(i, 0) = w * terms.residual * ratio;
      if (terms.variance > 0 && kind == Curvature::expected) {
        totals.sums[pearson_sum] += w * square(terms.residual) / terms.variance;
      } else if (terms.variance > 0) {
        const double ratio_derivative =
            linked.second_derivative / terms.variance - ratio * ratio * terms.variance_slope;
        curvature =
            std::max(curvature - terms.residual * ratio_derivative, least_ratio * curvature);
      }
      rows.curvatures(i, 0) = w * curvature;
    }
    return totals;
  }

  /// The residual below which a row of this weight counts as at its limit.
  [[nodiscard]] double get_limit(double row_weight) const {
    return null_model.variance * get_limit_threshold(null_model.weight_sum / row_weight);
  }

  /// The terms for more than two classes. With `threshold_factor` > 0 it fills in those of
  /// mark_determining_rows instead.
  [[nodiscard]] Totals compute_multinomial_terms(const LikelihoodBlock& rows,
                                                 double threshold_factor) const {
    Totals totals;
    Totals ignored;
    std::vector<double> p(outputs + 1);
    for (Index i = 0; i < rows.eta.rows; ++i) {
      const auto true_class = static_cast<Index>(y[rows.first + i]);
      const double w = weight(rows.first + i);
      for (Index k = 0; k <= outputs; ++k) p[k] = k > 0 ? rows.eta(i, k - 1) : 0;
      const Index top = std::max_element(p.begin(), p.end()) - p.begin();
      const double highest = p[top];
      const double score_deficit = highest - p[true_class];
      double other_sum = 0;
      for (Index k = 0; k <= outputs; ++k)
        other_sum += p[k] = k == top ? 0 : std::exp(p[k] - highest);
      totals.sums[deviance_sum] += 2 * w * (score_deficit + std::log1p(other_sum));
      totals.sums[magnitude_sum] += w;
      p[top] = 1;
      for (double& probability : p) probability /= 1 + other_sum;
      if (threshold_factor > 0)
        ignored.sums[0] += w * drop_limits(p, true_class, threshold_factor * get_limit(w));
      // Summing the other classes keeps the digits of 1 - p where p is near 1.
      double others = 0;
      for (Index k = 0; k <= outputs; ++k) others += k == top ? 0 : p[k];
      for (Index l = 1; l <= outputs; ++l) {
        const double complement = l == top ? others : 1 - p[l];
        rows.scores(i, l - 1) = w * (l == true_class ? complement : -p[l]);
        for (Index k = 1; k <= l; ++k) {
          rows.curvatures(i, pair_column(k - 1, l - 1)) = w * p[l] * (k == l ? complement : -p[k]);
        }
      }
    }
    return threshold_factor > 0 ? ignored : totals;
  }

 private:
  struct Terms {
    double residual;
    double variance;
    double variance_slope;
    double deviance;
    double magnitude;
  };

  /// The part of a response on an outcome whose fitted mean or probability is below 1e-100.
  [[nodiscard]] double get_underflowed_part(double value, const LinkedMean& linked) const {
    if (has_dispersion() || link == Link::identity || link == Link::inverse || link == Link::sqrt)
      return 0;
    if (linked.mean < 1e-100) return value;
    return family == Family::binomial && link != Link::log && linked.complement < 1e-100 ? 1 - value
                                                                                         : 0;
  }

  [[nodiscard]] Terms compute_terms(double value, const LinkedMean& linked) const {
    const double m = linked.mean;
    const double r = value - m;
    if (family == Family::gaussian)
      return {r, 1, 0, r * r, std::abs(r) * (std::abs(value) + std::abs(m))};
    if (!(m >= 0) || (family == Family::binomial && linked.complement < 0))
      return {0, 0, 0, infinity, 0};
    if (family == Family::poisson) return {r, m, 1, 2 * (x_log_ratio(value, m) - r), value + m};
    if (family == Family::gamma) return {r, m * m, 2 * m, 2 * (r / m - std::log(value / m)), 1};
    return {value * linked.complement - (1 - value) * m, m * linked.complement,
            linked.complement - m,
            2 * (x_log_ratio(value, m) + x_log_ratio(1 - value, linked.complement)), 1};
  }

  /// The terms of the gamma family with the log link, where the square of a mean could overflow.
  [[nodiscard]] Totals compute_log_gamma_terms(const LikelihoodBlock& rows, Curvature kind) const {
    Totals totals;
    for (Index i = 0; i < rows.eta.rows; ++i) {
      const Index row = rows.first + i;
      const double w = weight(row);
      const double log_ratio = w > 0 ? std::log(y[row]) - rows.eta(i, 0) - offset(row) : 0;
      const double ratio = std::exp(log_ratio);  // y / mean
      totals.sums[deviance_sum] += 2 * w * (ratio - 1 - log_ratio);
      totals.sums[magnitude_sum] += w;
      totals.sums[pearson_sum] += w * square(ratio - 1);
      rows.scores(i, 0) = w * (ratio - 1);
      rows.curvatures(i, 0) = w * (kind == Curvature::expected ? 1 : std::max(ratio, 1e-8));
    }
    return totals;
  }

  /// Those of the logit link, with one exponential for each row and no overflow.
  [[nodiscard]] Totals compute_logistic_terms(const LikelihoodBlock& rows) const {
    const Index n = rows.eta.rows;
    const double* truth = y.data() + rows.first;
    double* eta = rows.eta.data;
    double* scores = rows.scores.data;
    double* curvatures = rows.curvatures.data;
    for (Index i = 0; offsets.size() > 0 && i < n; ++i) eta[i] += offsets[rows.first + i];
    dispatch(MinorityOddsKernel{rows.eta, rows.curvatures});
    double sum = 0;
    double count = 0;
    double product = 1;  // Of at most 480 factors from 1 to 2, in place of as many logarithms.
    for (Index i = 0; i < n; ++i) {
      const double w = weight(rows.first + i);
      count += w;
      if (w == 1) {
        product *= 1 + curvatures[i];
      } else {
        sum += w * std::log1p(curvatures[i]);
      }
      if (truth[i] * (1 - truth[i]) > 0)
        sum += w * (x_log_ratio(truth[i], 1) + x_log_ratio(1 - truth[i], 1));
    }
    double linear_loss = 0;
    for (Index i = 0; i < n; ++i) {
      const double w = weight(rows.first + i);
      const double smaller = curvatures[i] / (1 + curvatures[i]);
      const double side = std::copysign(1.0, eta[i]);
      const double label_error = truth[i] - (side + 1) / 2;
      scores[i] = w * (label_error + side * smaller);
      curvatures[i] = w * smaller * (1 - smaller);
      linear_loss -= w * label_error * eta[i];
    }
    return {{2 * (sum + linear_loss + std::log(product)), count}};
  }

  /// Makes the row's true class and those whose probability reaches `limit` equally probable.
  /// Returns the sum of the other probabilities.
  static double drop_limits(std::vector<double>& p, Index true_class, double limit) {
    double dropped = 0;
    double kept_count = 0;
    for (Index k = 0; k < std::ssize(p); ++k) {
      const bool is_kept = k == true_class || p[k] >= limit;
      dropped += is_kept ? 0 : p[k];
      kept_count += p[k] = is_kept ? 1 : 0;
    }
    for (double& probability : p) probability /= kept_count;
    return dropped;
  }
};

}  // namespace statlearn::detail
