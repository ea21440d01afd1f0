#pragma once

#include <array>
#include <memory>

#include <statlearn/data/weights.hpp>
#include <statlearn/linear/detail/column_subset.hpp>
#include <statlearn/linear/detail/design_matrix.hpp>
#include <statlearn/linear/detail/link.hpp>
#include <statlearn/smooth/detail/additive_term.hpp>
#include <statlearn/smooth/detail/anderson.hpp>
#include <statlearn/smooth/detail/fitted_term.hpp>
#include <statlearn/smooth/detail/local_points.hpp>

namespace statlearn::detail {

/// Smooths each term's partial residual in turn until none changes (ESL, 2nd ed., algorithms 9.1
/// and 9.2). That converges slowly for correlated columns, so each sweep first updates the linear
/// parts of all the splines jointly.
template <class Model>
class Backfitting {
 public:
  using Terms = std::vector<std::unique_ptr<AdditiveTerm<Model>>>;

  /// GCV and AIC tend to undersmooth, so they count each degree of freedom this many times (Kim and
  /// Gu 2004).
  static constexpr double complexity_factor = 1.4;

  Backfitting(std::string_view caller_name, const SampleView& X, const Terms& terms,
              double observation_count)
      : caller_name_(caller_name),
        X_(X),
        terms_(&terms),
        starts_{0},
        linear_terms_(find_linear_terms(terms)),
        linear_columns_(X, linear_terms_),
        linear_design_(DesignOptions{caller_name}, linear_columns_),
        total_(compute_total_weight(X)),
        observation_count_(observation_count) {
    for (const auto& term : terms) starts_.push_back(starts_.back() + term->state_size());
    values_.setZero(starts_.back());
    centres.setZero(X.cols());
  }

  double intercept = 0;
  Vector centres;  ///< What was subtracted from each term's last smooth.

  /// For squared error. Returns the RSS.
  double fit_squared_error(const Vector& y) {
    const double count = observation_count_;
    intercept = compute_response_level(caller_name_, y);
    set_response(y, X_.weights);
    const double spread = compute_weighted_norm(y.array() - intercept);
    const auto gcv = [&](double rss, double degrees_of_freedom) {
      const double residual_freedom = count - 1 - complexity_factor * degrees_of_freedom;
      return residual_freedom > 0.1 * count
                 ? std::max(rss, square(1e-9 * spread)) / square(residual_freedom)
                 : infinity;
    };
    for (int round = 0; round < 6; ++round) sweep(gcv);
    const double tolerance = 1e-8 * spread + 1e-15 * std::abs(intercept) * std::sqrt(total_);
    converge(tolerance);
    if (compute_weighted_norm(residuals_) > 1.01 * spread + tolerance) {
      fail<FitError>({caller_name_,
                      ": backfitting ended with a fit that is worse than a constant; a smoother is "
                      "unstable on these columns"});
    }
    return square(compute_weighted_norm(residuals_));
  }

  /// For classes, the mean weight of one independent observation.
  [[nodiscard]] double dispersion() const { return total_ / observation_count_; }

  /// For the log odds of a 0/1 response, by local scoring. Returns the deviance.
  double run_local_scoring(const Vector& y) {
    const auto aic = [&](double rss, double degrees_of_freedom) {
      return rss / dispersion() + 2 * complexity_factor * degrees_of_freedom;
    };
    // The start and the tolerances come from the null model, so that they suit rare events too.
    std::array<double, 2> class_weights{};
    for (Index i = 0; i < y.size(); ++i) class_weights[y[i] > 0 ? 1 : 0] += X_.weight(i);
    const double information = 4 * class_weights[0] * class_weights[1] / total_;
    intercept = std::log(class_weights[1] / class_weights[0]);
    Vector eta = compute_predictor();
    double deviance = compute_deviance(y, eta);
    double change = std::sqrt(information);
    const double step_tolerance = 1e-7 * std::sqrt(information);
    for (int round = 0; round < 200; ++round) {
      const bool is_choosing = round < 10;
      Vector working(y.size());
      scoring_weights_.resize(y.size());
      for (Index i = 0; i < y.size(); ++i) {
        const LinkedMean linked = inverse_link(Link::logit, eta[i]);
        const double residual = y[i] > 0 ? linked.complement : -linked.mean;
        // A floor on the variance slows the steps without changing their limit. While smoothness is
        // chosen it is high, or one outlying row would justify any number of degrees of freedom.
        const double variance =
            std::max({linked.slope, (is_choosing ? 0.2 : 1e-3) * std::abs(residual), 1e-18});
        scoring_weights_[i] = X_.weight(i) * variance;
        working[i] = eta[i] + residual / variance;
      }
      set_response(working, scoring_weights_.data());
      const Vector before = values_;
      const double intercept_before = intercept - shift_;
      if (is_choosing) sweep(aic);
      converge(std::max(change / 30, step_tolerance / 3));
      Vector step = compute_predictor() - eta;
      change = compute_weighted_norm(step);
      double next = compute_deviance(y, eta + step);
      if (change <= step_tolerance) return next;
      bool is_full_step = true;
      // A smoother may raise the deviance a little. A step that raises it much has overshot.
      for (int halving = 0; halving < 30 && !(next < 1.1 * deviance + dispersion()); ++halving) {
        is_full_step = false;
        step /= 2;
        values_ = (values_ + before) / 2;
        intercept = (intercept + intercept_before) / 2;
        next = compute_deviance(y, eta + step);
      }
      eta += step;
      const double deviance_change = std::abs(deviance - next);
      deviance = next;
      // Where the classes are all but separated, the terms can diverge without changing any
      // probability.
      if (round >= 30 && is_full_step && deviance_change <= 1e-7 * information) return deviance;
    }
    fail<FitError>({caller_name_,
                    ": local scoring did not converge; the classes may be separable, so give the "
                    "terms fewer degrees of freedom"});
  }

  /// Under the weights of the last step, for noise of this standard deviation.
  [[nodiscard]] JointCovariance<> compute_joint_covariance(double noise) const {
    // The cost is the rows times the square of the number of basis functions.
    const Index max_size = std::clamp<Index>(1024 / X_.cols(), 1, 256);
    std::vector<TermBasis> bases;
    for (const auto& term : *terms_) bases.push_back(term->make_basis(max_size));
    SampleView weighted = X_;
    weighted.weights = weights_;
    return {weighted, std::move(bases), residuals_ / (noise > 0 ? noise : infinity)};
  }

  /// Makes the joint refit the start of the next fit_squared_error() or run_local_scoring().
  void apply_joint_step(const JointCovariance<>& covariance, double noise) {
    for (Index j = 0; j < X_.cols(); ++j) {
      const Distinct& levels = (*terms_)[j]->levels;
      values(j).head(levels.size()) += noise * covariance.compute_step(j, levels.values);
    }
  }

 private:
  static std::vector<Index> find_linear_terms(const Terms& terms) {
    std::vector<Index> columns;
    for (Index j = 0; j < std::ssize(terms); ++j) {
      if (terms[j]->has_linear_part()) columns.push_back(j);
    }
    return columns;
  }

  [[nodiscard]] auto values(Index j) {
    return values_.segment(starts_[j], starts_[j + 1] - starts_[j]);
  }
  [[nodiscard]] double weight(Index i) const { return weights_ != nullptr ? weights_[i] : 1; }

  [[nodiscard]] double compute_weighted_norm(const Vector& rows) const {
    double sum = 0;
    for (Index i = 0; i < rows.size(); ++i) sum += weight(i) * square(rows[i]);
    return std::sqrt(sum);
  }

  [[nodiscard]] double compute_deviance(const Vector& y, const Vector& eta) const {
    double sum = 0;
    for (Index i = 0; i < y.size(); ++i)
      sum += X_.weight(i) * logistic_loss(y[i] > 0 ? eta[i] : -eta[i]);
    return 2 * sum;
  }

  [[nodiscard]] Vector compute_predictor() const {
    Vector sum = Vector::Constant(X_.rows(), intercept);
    for (Index j = 0; j < X_.cols(); ++j)
      (*terms_)[j]->add_to(sum, values_.segment(starts_[j], starts_[j + 1] - starts_[j]));
    return sum;
  }

  /// Sets a new response and weights. The terms are centred under those, and the intercept is the
  /// mean.
  void set_response(const Vector& response, const double* weights) {
    weights_ = weights;
    response_ = response;
    root_weights_.resize(values_.size());
    for (Index j = 0; j < X_.cols(); ++j) {
      AdditiveTerm<Model>& term = *(*terms_)[j];
      root_weights_.segment(starts_[j], term.state_size()) = term.set_weights(weights).cwiseSqrt();
      intercept += term.centre(values(j));
    }
    double sum = 0;
    for (Index i = 0; i < response.size(); ++i) sum += weight(i) * (response[i] - intercept);
    shift_ = sum / (*terms_)[0]->weights.sum();
    intercept += shift_;
    residuals_ = response_ - compute_predictor();
    const auto curvatures = [&](const LikelihoodBlock& rows) {
      for (Index i = 0; i < rows.eta.rows; ++i) rows.curvatures(i, 0) = weight(rows.first + i);
      return Totals{};
    };
    root_ = compute_hessian_basis(linear_design_
                                      .pass(make_zero_coefficients(),
                                            {.gradient = false, .hessian = true}, curvatures)
                                      .hessian,
                                  linear_design_.lengths())
                .root;
  }

  [[nodiscard]] Matrix make_zero_coefficients() const {
    return Matrix::Zero(linear_design_.size(), 1);
  }

  void update_linear_parts() {
    const auto scores = [&](const LikelihoodBlock& rows) {
      for (Index i = 0; i < rows.eta.rows; ++i)
        rows.scores(i, 0) = weight(rows.first + i) * residuals_[rows.first + i];
      return Totals{};
    };
    const Matrix slopes =
        linear_design_
            .map(solve_with_root(
                root_,
                to_matrix(linear_design_.pass(make_zero_coefficients(), {}, scores).gradient)))
            .slopes;
    for (Index c = 0; c < slopes.rows(); ++c) {
      const AdditiveTerm<Model>& term = *(*terms_)[linear_terms_[c]];
      const Vector line =
          slopes(c) * (term.range.upper - term.range.lower) * term.make_linear_state();
      values(linear_terms_[c]) += line;
      term.add_to(residuals_, -line);
    }
  }

  /// With a score of the RSS and of all the terms' degrees of freedom, they may choose their
  /// smoothness.
  void sweep(TermScore score = {}) {
    if (!linear_terms_.empty()) update_linear_parts();
    for (Index j = 0; j < X_.cols(); ++j) {
      AdditiveTerm<Model>& term = *(*terms_)[j];
      double other_freedom = -term.degrees_of_freedom;
      for (const auto& other_term : *terms_) other_freedom += other_term->degrees_of_freedom;
      const auto term_score = [&](double rss, double degrees_of_freedom) {
        return score(rss, other_freedom + degrees_of_freedom);
      };
      Vector next = with_column_context(caller_name_, j, [&] {
        return term.smooth(residuals_, values(j), score ? TermScore(term_score) : TermScore());
      });
      centres[j] = term.centre(next);
      term.add_to(residuals_, values(j) - next);
      values(j) = next;
    }
  }

  void converge(double tolerance) {
    Anderson<> anderson;
    double previous_norm = infinity;
    bool is_slow = false;
    for (int round = 0; round < 1000 && all_finite(values_); ++round) {
      Vector change = values_;
      const Vector before = residuals_;
      sweep();
      change = (values_ - change).cwiseProduct(root_weights_);
      const double size = change.norm();
      // Terms of dependent columns can exchange components indefinitely without changing the fit.
      if (size <= tolerance || compute_weighted_norm(residuals_ - before) <= tolerance) return;
      is_slow = is_slow || size > 0.2 * previous_norm;
      previous_norm = size;
      if (!is_slow) continue;
      anderson.extrapolate(std::move(change), values_);
      residuals_ = response_ - compute_predictor();
    }
    fail<FitError>({caller_name_,
                    ": backfitting did not converge; some columns may be nearly functions of each "
                    "other, or a smoother unstable"});
  }

  std::string_view caller_name_;
  SampleView X_;
  const Terms* terms_;
  std::vector<Index> starts_;
  std::vector<Index> linear_terms_;  ///< The terms that have a linear part.
  ColumnSubset linear_columns_;
  DesignMatrix<> linear_design_;
  Matrix root_;  ///< Of the inverse of their weighted Gram matrix.
  double total_;
  double observation_count_;
  const double* weights_ = nullptr;
  Vector scoring_weights_;
  Vector response_;
  Vector residuals_;
  Vector values_;        ///< The terms' states, end to end.
  Vector root_weights_;  ///< Likewise.
  double shift_ = 0;     ///< By which the last start moved the predictor.
};

}  // namespace statlearn::detail
