#pragma once

#include <statlearn/core/field_constraints.hpp>
#include <statlearn/data/classes.hpp>
#include <statlearn/numerics/distributions.hpp>
#include <statlearn/results/band.hpp>
#include <statlearn/smooth/detail/fitted_term.hpp>

namespace statlearn {

/// One term of an additive model, with its band, at increasing values of its column.
struct TermCurve : Band {
  Vector x = {};
  Index column = 0;
  double degrees_of_freedom = 0;  ///< Besides the constant, so 1 for a line.
};

/// An intercept plus a function of each column. Y is Vector, or Labels where that sum is the log
/// odds of the second class.
template <class Y, class Model>
class AdditiveModel {
 public:
  AdditiveModel(double intercept, std::vector<detail::FittedTerm<Model>> terms, Labels classes,
                double deviance, double noise)
      : intercept_(intercept),
        terms_(std::move(terms)),
        classes_(std::move(classes)),
        deviance_(deviance),
        noise_(noise) {}

  [[nodiscard]] Y predict(const Features auto& X) const {
    if constexpr (std::same_as<Y, Labels>) {
      return detail::find_most_probable(classes_, probabilities(X));
    } else {
      return detail::sum_terms(terms_, intercept_, detail::make_view(X));
    }
  }

  [[nodiscard]] Matrix probabilities(const Features auto& X) const
    requires std::same_as<Y, Labels>
  {
    return detail::convert_log_odds(detail::sum_terms(terms_, intercept_, detail::make_view(X)),
                                    classes_.size());
  }

  [[nodiscard]] const Labels& classes() const
    requires std::same_as<Y, Labels>
  {
    return classes_;
  }

  /// Each column's contribution to each row's prediction. On the training rows each has mean 0.
  [[nodiscard]] Matrix terms(const Features auto& X) const {
    return detail::tabulate_terms(terms_, detail::make_view(X));
  }

  /// At 101 points across the training range, or at a category's levels.
  [[nodiscard]] TermCurve curve(Index column, double level = 0.95) const {
    constexpr std::string_view caller_name = "AdditiveModel::curve";
    detail::check_column(caller_name, column, std::ssize(terms_));
    detail::check_level(caller_name, level);
    const auto& term = terms_[column];
    const Vector fit = term.evaluate(detail::make_view(term.grid));
    const double critical = detail::normal_quantile((1 + level) / 2) * noise_;
    const Vector margins = term.variances.unaryExpr([&](double variance) {
      if (detail::is_infinite(variance)) return variance;
      return variance > 0 ? critical * std::sqrt(variance) : 0;
    });
    return {{fit, fit - margins, fit + margins}, term.grid, column, term.degrees_of_freedom};
  }

  [[nodiscard]] double intercept() const { return intercept_; }

  /// On the training rows. For regression it is the RSS.
  [[nodiscard]] double deviance() const { return deviance_; }

  /// 1 and those of each term.
  [[nodiscard]] double degrees_of_freedom() const {
    double total = 1;
    for (const auto& term : terms_) total += term.degrees_of_freedom;
    return total;
  }

  static constexpr const char* saved_name =
      std::same_as<Y, Labels> ? "AdditiveClassModel" : "AdditiveModel";
  static auto fields(auto visit) {
    return visit("intercept", detail::require_finite(&AdditiveModel::intercept_), "terms",
                 &AdditiveModel::terms_, "classes",
                 detail::require_increasing(&AdditiveModel::classes_), "deviance",
                 detail::require_not_nan(&AdditiveModel::deviance_), "noise",
                 detail::require_not_nan(&AdditiveModel::noise_));
  }
  [[nodiscard]] bool is_consistent() const {
    return !terms_.empty() && classes_.size() <= 2 &&
           (classes_.size() > 0) == std::same_as<Y, Labels>;
  }

 private:
  friend class RowEvaluator<AdditiveModel>;

  double intercept_;
  std::vector<detail::FittedTerm<Model>> terms_;
  Labels classes_;
  double deviance_;
  double noise_;  ///< Its standard deviation; infinite if no degrees of freedom are left for it.
};

template <class Y, class... TermModels>
class RowEvaluator<AdditiveModel<Y, std::variant<TermModels...>>> {
  using Model = AdditiveModel<Y, std::variant<TermModels...>>;

 public:
  explicit RowEvaluator(const Model& model)
      : model_(&model), probabilities_(model.classes_.size()) {
    terms_.reserve(model.terms_.size());
    for (const auto& term : model.terms_) {
      std::visit(
          [&]<class Smooth>(const Smooth& smooth) {
            terms_.emplace_back(std::in_place_type<RowEvaluator<Smooth>>, smooth);
          },
          term.model);
    }
  }

  [[nodiscard]] Index get_input_count() const { return std::ssize(terms_); }

  [[nodiscard]] typename Y::Scalar predict(RowSpan row) {
    if constexpr (std::same_as<Y, Labels>) {
      return detail::find_most_probable_class(model_->classes(), compute_probabilities(row));
    } else {
      return sum_terms(row);
    }
  }

  [[nodiscard]] RowSpan compute_probabilities(RowSpan row)
    requires std::same_as<Y, Labels>
  {
    double log_odds = sum_terms(row);
    detail::compute_class_probabilities({&log_odds, 1, 1, 1}, probabilities_);
    return probabilities_.gather();
  }

 private:
  double sum_terms(RowSpan row) {
    double total = model_->intercept();
    detail::for_each_term_column(detail::view_row(row), [&](Index j) {
      const auto predict_term = [&](auto& term) { return term.predict(row.subspan(j, 1)); };
      total += std::visit(predict_term, terms_[j]) - model_->terms_[j].centre;
    });
    return total;
  }

  const Model* model_;
  std::vector<std::variant<RowEvaluator<TermModels>...>> terms_;
  detail::RowBlock probabilities_;
};

}  // namespace statlearn
