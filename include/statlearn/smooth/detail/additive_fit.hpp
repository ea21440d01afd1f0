#pragma once

#include <statlearn/linear/least_squares.hpp>
#include <statlearn/smooth/additive_model.hpp>
#include <statlearn/smooth/detail/backfitting.hpp>
#include <statlearn/smooth/detail/term_kinds.hpp>

namespace statlearn::detail {

/// Fits an additive model. Smoother and TermModel are the variants of the terms' estimators and
/// models.
template <class Smoother, class TermModel, class Y>
class AdditiveFitter {
 public:
  AdditiveFitter(std::string_view caller_name, const std::vector<Smoother>& smoothers)
      : caller_name_(caller_name), smoothers_(smoothers) {}

  [[nodiscard]] AdditiveModel<Y, TermModel> run(const SampleView& X, const Y& y) const {
    if (smoothers_.size() > 1 && std::ssize(smoothers_) != X.cols()) {
      fail<InvalidInput>({caller_name_, ": there are ", smoothers_.size(), " smoothers for ",
                          X.cols(), " columns"});
    }
    const Matrix copy = copy_finite_values(caller_name_, X);
    Terms terms(X.cols());
    parallel_for(X.cols(), [&](Index j) {
      terms[j] = with_column_context(caller_name_, j, [&] {
        return make_term(X.with_columns(make_view(copy)).middle_columns(j, 1), j, X.cols());
      });
    });
    Labels classes;
    Vector response;
    if constexpr (std::same_as<Y, Labels>) {
      const auto coding = encode_classes(y);
      classes = coding.classes;
      response = coding.codes.template cast<double>();
      if (classes.size() > 2) {
        fail<InvalidInput>({caller_name_, ": y must have at most two classes, got ", classes.size(),
                            "; for more, use pipeline(NaturalSpline{}, Logistic{})"});
      }
    } else {
      response = y;
    }
    EffectiveSample sample = find_effective_sample(caller_name_, X, response);
    for (const auto& term : terms) {
      if (!term->accepts_weights()) sample.weights.resize(0);
    }
    Fit fit = backfit(sample.reweight(X), response, classes, terms, sample.count);
    if (sample.weights.size() > 0) {
      // The copies count in the fit, at the degrees of freedom that were chosen without them.
      for (const auto& term : terms) term->fix_degrees_of_freedom();
      Fit with_copies = backfit(X, response, classes, terms, sample.count);
      inherit_bands(with_copies, fit);
      fit = std::move(with_copies);
    }
    return {fit.intercept, std::move(fit.terms), classes, fit.deviance, fit.noise};
  }

 private:
  using Terms = std::vector<std::unique_ptr<AdditiveTerm<TermModel>>>;

  struct Fit {
    double intercept;
    std::vector<FittedTerm<TermModel>> terms;
    double deviance;
    double noise;
  };

  [[nodiscard]] Fit backfit(const SampleView& X, const Vector& response, const Labels& classes,
                            const Terms& terms, double observation_count) const {
    Backfitting<TermModel> fit(caller_name_, X, terms, observation_count);
    // Term by term, the choice of smoothness can end where one term holds the curve of another.
    // A joint refit detects that, and is then the start of a second choice.
    for (bool is_restart = false;; is_restart = true) {
      Fit result = fit_separately(fit, response, classes, terms, observation_count);
      const auto covariance = fit.compute_joint_covariance(result.noise);
      if (!is_restart && covariance.has_significant_shift()) {
        fit.apply_joint_step(covariance, result.noise);
        continue;
      }
      for (Index j = 0; j < X.cols(); ++j) {
        auto& term = result.terms[j];
        term.variances +=
            covariance.compute_added_variances(j, term.grid, terms[j]->has_linear_part());
      }
      return result;
    }
  }

  /// Each term's variances take the other terms as known.

  [[nodiscard]] Fit fit_separately(Backfitting<TermModel>& fit, const Vector& response,
                                   const Labels& classes, const Terms& terms,
                                   double observation_count) const {
    double deviance = 0;
    if constexpr (std::same_as<Y, Labels>) {
      deviance =
          classes.size() == 2 ? fit.run_local_scoring(response) : fit.fit_squared_error(response);
    } else {
      deviance = fit.fit_squared_error(response);
    }
    std::vector<FittedTerm<TermModel>> fitted;
    double residual_freedom = observation_count - 1;
    for (Index j = 0; j < std::ssize(terms); ++j) {
      const Vector grid = terms[j]->grid();
      const Vector variances =
          with_column_context(caller_name_, j, [&] { return terms[j]->compute_variances(grid); });
      fitted.push_back(
          {terms[j]->finish(), fit.centres[j], terms[j]->degrees_of_freedom, grid, variances});
      residual_freedom -= terms[j]->degrees_of_freedom;
    }
    double noise = residual_freedom > 0 ? std::sqrt(deviance / residual_freedom) : infinity;
    if (classes.size() > 0) noise = std::sqrt(fit.dispersion());
    return {fit.intercept, std::move(fitted), deviance, noise};
  }

  /// A term's mean squared error is its variance without the copies, plus the square of the
  /// distance that they move it.

  static void inherit_bands(Fit& fit, const Fit& without_copies) {
    fit.noise = without_copies.noise;
    for (std::size_t j = 0; j < fit.terms.size(); ++j) {
      auto& term = fit.terms[j];
      const OwningSampleView grid = make_view(term.grid);
      const Vector distances = term.evaluate(grid) - without_copies.terms[j].evaluate(grid);
      term.variances = without_copies.terms[j].variances;
      if (fit.noise > 0) term.variances += (distances / fit.noise).cwiseAbs2();
    }
  }

  [[nodiscard]] typename Terms::value_type make_term(const SampleView& column, Index j,
                                                     Index columns) const {
    Distinct levels = find_distinct_rows("smoother", column);
    const Index count = levels.size();
    const bool is_shared_smoother = std::ssize(smoothers_) < columns || smoothers_.empty();
    const auto make_for_smoother = [&]<class E>(const E& smoother) -> typename Terms::value_type {
      Executor executor;
      EstimatorTraits<E>::validate_options(smoother, {"smoother", executor});
      if (std::same_as<E, Category> || count == 1)
        return std::make_unique<CategoryTerm<TermModel>>(column, std::move(levels));
      if (std::same_as<E, LeastSquares> || (is_shared_smoother && count < min_spline_knots))
        return std::make_unique<LineTerm<TermModel>>(column, std::move(levels));
      if constexpr (std::same_as<E, SmoothingSpline>) {
        if (smoother.selection != Selection::gcv)
          fail<InvalidInput>({"a term cannot be chosen by leave-one-out; leave selection unset"});
        if (!is_shared_smoother) check_knots(smoother, "smoother", count);
        return std::make_unique<SplineTerm<TermModel>>(column, std::move(levels), smoother);
      } else if constexpr (!std::same_as<E, Category> && !std::same_as<E, LeastSquares>) {
        return std::make_unique<RegressorTerm<TermModel, E>>(column, std::move(levels), smoother);
      }
      return nullptr;
    };
    return smoothers_.empty()
               ? make_for_smoother(SmoothingSpline{})
               : std::visit(make_for_smoother, smoothers_[is_shared_smoother ? 0 : j]);
  }

  std::string_view caller_name_;
  std::span<const Smoother> smoothers_;
};

}  // namespace statlearn::detail
