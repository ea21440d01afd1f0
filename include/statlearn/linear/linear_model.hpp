#pragma once

#include <utility>

#include <statlearn/core/concepts.hpp>
#include <statlearn/core/field_constraints.hpp>
#include <statlearn/numerics/affine_evaluator.hpp>

namespace statlearn {
namespace detail {

/// A linear fit of one or more responses, with an entry or a column for each.
struct LinearFit {
  Affine map = {};
  Vector intercepts = {};
  Vector rss = {};
  Vector total_squares = {};  ///< About the mean, or about zero without an intercept.
  Index rank = 0;
  double degrees_of_freedom = 0;

  /// A response with no spread is fitted perfectly.
  [[nodiscard]] double r_squared(Index k) const {
    return total_squares[k] > 0 ? 1 - rss[k] / total_squares[k] : 1;
  }

  static auto fields(auto visit) {
    return visit("map", require_finite(&LinearFit::map), "intercepts",
                 require_not_nan(&LinearFit::intercepts), "rss", require_not_nan(&LinearFit::rss),
                 "total_squares", require_not_nan(&LinearFit::total_squares), "rank",
                 require_non_negative(&LinearFit::rank), "degrees_of_freedom",
                 require_finite(&LinearFit::degrees_of_freedom));
  }
  [[nodiscard]] bool is_consistent() const {
    const Index m = map.level.size();
    return m > 0 && intercepts.size() == m && rss.size() == m && total_squares.size() == m;
  }
};

}  // namespace detail

/// y = intercept + x slopes.
class LinearModel {
 public:
  explicit LinearModel(detail::LinearFit fit)
      : fit_(std::move(fit)), slopes_(fit_.map.slopes.size()) {
    std::copy_n(fit_.map.slopes.data(), slopes_.size(), slopes_.data());
  }

  [[nodiscard]] Vector predict(const Features auto& X) const {
    return detail::evaluate<Vector>("LinearModel::predict", fit_.map, detail::make_view(X));
  }

  [[nodiscard]] double intercept() const { return fit_.intercepts[0]; }
  [[nodiscard]] const Vector& slopes() const { return slopes_; }

  /// The rank of the centred X, or of X itself without an intercept.
  [[nodiscard]] Index rank() const { return fit_.rank; }

  /// The residual sum of squares on the training rows.
  [[nodiscard]] double rss() const { return fit_.rss[0]; }

  /// 1 - RSS / TSS. Without an intercept TSS is taken about zero, as in R.
  [[nodiscard]] double r_squared() const { return fit_.r_squared(0); }

  /// The trace of the hat matrix, in which an intercept counts 1 (ESL, 2nd ed., eq. 7.32).
  [[nodiscard]] double degrees_of_freedom() const { return fit_.degrees_of_freedom; }

  [[nodiscard]] LinearModel translated(const detail::Shift& shift) const {
    detail::LinearFit fit = fit_;
    shift.apply(fit.map);
    fit.intercepts[0] = detail::compute_intercept(fit.map, 0);
    return LinearModel(std::move(fit));
  }

  static constexpr const char* saved_name = "LinearModel";
  static auto fields(auto visit) { return visit("fit", &LinearModel::fit_); }
  [[nodiscard]] bool is_consistent() const { return fit_.rss.size() == 1; }

 private:
  friend class RowEvaluator<LinearModel>;

  detail::LinearFit fit_;
  Vector slopes_;
};

template <std::same_as<LinearModel> Model>
class RowEvaluator<Model> : public detail::SingleOutputEvaluator<> {
 public:
  explicit RowEvaluator(const Model& model)
      : detail::SingleOutputEvaluator<>("LinearModel::predict", model.fit_.map) {}
};

/// A LinearModel for each column of a matrix response.
class MultiLinearModel {
 public:
  explicit MultiLinearModel(detail::LinearFit fit) : fit_(std::move(fit)) {}

  [[nodiscard]] Matrix predict(const Features auto& X) const {
    return detail::evaluate<Matrix>("MultiLinearModel::predict", fit_.map, detail::make_view(X));
  }

  [[nodiscard]] const Vector& intercept() const { return fit_.intercepts; }
  [[nodiscard]] const Matrix& slopes() const { return fit_.map.slopes; }  ///< p x responses.
  [[nodiscard]] Index rank() const { return fit_.rank; }
  [[nodiscard]] const Vector& rss() const { return fit_.rss; }
  [[nodiscard]] double degrees_of_freedom() const { return fit_.degrees_of_freedom; }

  [[nodiscard]] Vector r_squared() const {
    Vector result(fit_.rss.size());
    for (Index k = 0; k < result.size(); ++k) result[k] = fit_.r_squared(k);
    return result;
  }

  static constexpr const char* saved_name = "MultiLinearModel";
  static auto fields(auto visit) { return visit("fit", &MultiLinearModel::fit_); }

 private:
  friend class RowEvaluator<MultiLinearModel>;

  detail::LinearFit fit_;
};

template <std::same_as<MultiLinearModel> Model>
class RowEvaluator<Model> : public detail::AffineEvaluator<> {
 public:
  explicit RowEvaluator(const Model& model) : detail::AffineEvaluator<>(model.fit_.map) {}

  [[nodiscard]] RowSpan predict_responses(RowSpan row) {
    return evaluate("MultiLinearModel::predict", row);
  }
};

/// The model for a response of type T.
template <Response T>
using LinearModelFor =
    std::conditional_t<detail::ColumnOf<T>::ColsAtCompileTime == 1, LinearModel, MultiLinearModel>;

}  // namespace statlearn
