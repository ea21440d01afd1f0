#pragma once

#include <statlearn/smooth/category.hpp>
#include <statlearn/smooth/detail/additive_term.hpp>
#include <statlearn/smooth/detail/fitted_term.hpp>
#include <statlearn/smooth/smoothing_spline.hpp>

namespace statlearn::detail {

/// Adds hinges at quantiles of the levels, with the penalty of a smoothing spline. A hinge of
/// coefficient b whose curvature is spread over a width h has about the roughness b^2 / h.
inline void add_hinges(TermBasis& basis, const Distinct& levels, double log_lambda,
                       Index max_size) {
  const double lambda = std::exp(log_lambda - 3 * std::log(basis.unit));
  if (lambda > 1e100) return;
  const Index count = std::min({max_size < 128 ? 5 : Index{8}, max_size - 1, levels.size() - 2});
  for (Index k = 0; k <= count + 1; ++k) {
    const double x = levels.values(k * (levels.size() - 1) / (count + 1), 0);
    basis.knots.push_back((x - basis.origin) / basis.unit);
    if (k >= 2)
      basis.penalties.push_back(2 * lambda / std::max(basis.knots[k] - basis.knots[k - 2], 1e-100));
  }
}

/// Backfitting moves all the lines together, which leaves nothing to do here.
template <class Model>
class LineTerm : public AdditiveTerm<Model> {
 public:
  LineTerm(const SampleView& values, Distinct distinct)
      : AdditiveTerm<Model>(values, std::move(distinct)) {
    this->pool(1);
  }

  [[nodiscard]] bool has_linear_part() const override { return true; }
  Vector smooth(const Vector& /*residuals*/, const Vector& state, TermScore /*score*/) override {
    return state_ = state;
  }
  Vector compute_variances(const Vector& queries) override { return Vector::Zero(queries.size()); }

  Model finish() override {
    return SplineCurve{this->levels.values, this->range.upper - this->range.lower,
                       (Vector(3) << state_, 0).finished()};
  }

 private:
  Vector state_;
};

template <class Model>
class SplineTerm : public AdditiveTerm<Model> {
  using Base = AdditiveTerm<Model>;
  using Base::column, Base::levels, Base::weights;

 public:
  static constexpr Index max_knots = 2048;

  SplineTerm(const SampleView& values, Distinct distinct, const SmoothingSpline& options)
      : Base(values, std::move(distinct)), options_(options) {
    if (options.lambda) log_lambda_ = std::log(*options.lambda);
    if (levels.size() > max_knots && options.degrees_of_freedom.value_or(0) < max_knots / 8.0)
      this->pool(max_knots / 2 - 1);
  }

  [[nodiscard]] bool has_linear_part() const override { return true; }

  void fix_degrees_of_freedom() override {
    if (options_.lambda || options_.degrees_of_freedom) return;
    options_.degrees_of_freedom = log_lambda_ == infinity ? 2 : this->degrees_of_freedom + 1;
  }

  Vector smooth(const Vector& residuals, const Vector& state, TermScore score) override {
    const Index n = levels.size();
    const Vector means = levels.means(column, residuals, weights);
    smoother_.emplace(levels.values, weights, state.head(n) + means);
    if (score && !options_.lambda)
      log_lambda_ =
          smoother_->convert_log_scale(choose_flexibility_by_score(residuals, means, score));
    fit_ = smoother_->fit(smoother_->convert_log_scale(log_lambda_));
    this->degrees_of_freedom = smoother_->trace(fit_) - 1;
    const SplineCurve curve = smoother_->curve(fit_);
    Vector next(state.size());
    next.head(n) = curve.parts.row(0);
    if (next.size() > n)
      next.tail(n) = curve.parts.row(1) * ((this->range.upper - this->range.lower) / curve.unit);
    return next;
  }

  Model finish() override { return smoother_->curve(fit_); }

  Vector compute_variances(const Vector& queries) override {
    const auto compute_at = [&](double flexibility) {
      return smoother_->compute_variances("the band", flexibility, queries);
    };
    return (compute_at(smoother_->convert_log_scale(log_lambda_)) - compute_at(-infinity))
               .cwiseMax(0) /
           smoother_->total();
  }

  [[nodiscard]] TermBasis make_basis(Index max_size) const override {
    TermBasis basis = Base::make_basis(max_size);
    double log_lambda = log_lambda_;
    // A chosen term may be straight only because another absorbed its curve, so its basis allows
    // for one.
    if (!options_.lambda && !options_.degrees_of_freedom && this->degrees_of_freedom < 3) {
      log_lambda = smoother_->convert_log_scale(smoother_->solve_for_trace(4));
      // The limit keeps the penalty of a straight term finite.
      if (is_finite(log_lambda))
        basis.fitted_penalty_ratio = std::min(std::exp(log_lambda_ - log_lambda), 1e8);
    }
    add_hinges(basis, levels, log_lambda, max_size);
    return basis;
  }

 private:
  [[nodiscard]] double choose_flexibility_by_score(const Vector& residuals, const Vector& means,
                                                   TermScore score) const {
    if (options_.degrees_of_freedom)
      return smoother_->solve_for_trace(*options_.degrees_of_freedom);
    double within = 0;
    for (Index i = 0; i < residuals.size(); ++i)
      within += column.weight(i) * square(residuals[i] - means[levels.of_row[i]]);
    const double scale = smoother_->total() * square(smoother_->y_unit());
    return smoother_->minimize_score(
        [&](double misfit, double trace) { return score(within + scale * misfit, trace - 1); });
  }

  SmoothingSpline options_;
  double log_lambda_ = infinity;
  std::optional<SplineSmoother<>> smoother_;
  PaddedMatrix fit_;
};

template <class Model>
class CategoryTerm : public AdditiveTerm<Model> {
  using Base = AdditiveTerm<Model>;
  using Base::column, Base::levels, Base::weights;

 public:
  using Base::Base;

  Vector smooth(const Vector& residuals, const Vector& state, TermScore /*score*/) override {
    this->degrees_of_freedom = static_cast<double>(levels.size() - 1);
    return means_ = state + levels.means(column, residuals, weights);
  }

  Model finish() override {
    return CategoryModel(levels.values, means_, means_.dot(weights) / weights.sum());
  }
  [[nodiscard]] Vector grid() const override { return levels.values; }
  Vector compute_variances(const Vector& /*at*/) override {
    return (weights.array().inverse() - 1 / weights.sum()).max(0);
  }

  [[nodiscard]] TermBasis make_basis(Index max_size) const override {
    if (levels.size() - 1 > max_size) return {};
    return {.codes = {levels.values.data() + 1, levels.values.data() + levels.size()}};
  }

 private:
  Vector means_;
};

/// The model of a smoother that has no term of its own kind.
template <class E>
struct SmootherModel {
  ModelOf<E, Vector> model;

  [[nodiscard]] Vector predict(const SampleView& X) const {
    Predictions<Vector> predictions;
    predictions.make(model, to_model_input<E>(X), false);
    check_smoother_values(predictions.values.data(), X.rows());
    return std::move(predictions.values);
  }

  static auto fields(auto visit) { return visit("model", &SmootherModel::model); }
};

/// Any regressor.
template <class Model, class E>
class RegressorTerm : public AdditiveTerm<Model> {
  using Base = AdditiveTerm<Model>;
  using Base::column, Base::levels, Base::weights;

 public:
  RegressorTerm(const SampleView& values, Distinct distinct, E smoother)
      : Base(values, std::move(distinct)), smoother_(std::move(smoother)) {}

  [[nodiscard]] bool accepts_weights() const override { return FitsWeighted<E, Vector>; }

  Vector smooth(const Vector& residuals, const Vector& state, TermScore /*score*/) override {
    fitted_.emplace(fit(residuals + state(levels.of_row)));
    return fitted_->predict(make_view(levels.values));
  }

  Model finish() override { return std::move(*fitted_); }

  /// By smoothing pure noise, which also gives the trace (Hutchinson 1990). The noise goes by
  /// level, so the order of the rows does not matter.
  Vector compute_variances(const Vector& queries) override {
    constexpr Index draws = 40;
    Vector squares = Vector::Zero(queries.size());
    double trace = 0;
    for (Index draw = 0; draw < draws; ++draw) {
      Random random(0, draw);
      Vector noise(levels.size());
      for (Index k = 0; k < noise.size(); ++k)
        noise[k] = (random.below(2) == 0 ? 1 : -1) / std::sqrt(weights[k]);
      const SmootherModel<E> model = fit(noise(levels.of_row));
      const Vector values = model.predict(make_view(levels.values));
      const double mean = values.dot(weights) / weights.sum();
      squares += (model.predict(make_view(queries)).array() - mean).square().matrix();
      trace += (weights.array() * noise.array() * (values.array() - mean)).sum();
    }
    this->degrees_of_freedom = std::max(trace / draws, 0.0);
    return squares / draws;
  }

  /// That of a spline with the degrees of freedom that compute_variances() estimated, or of a line.
  [[nodiscard]] TermBasis make_basis(Index max_size) const override {
    TermBasis basis = Base::make_basis(max_size);
    if (this->degrees_of_freedom < 2 || levels.size() < 3) return basis;
    const SplineSmoother<> spline(levels.values, weights, Vector::Zero(levels.size()));
    add_hinges(basis, levels,
               spline.convert_log_scale(spline.solve_for_trace(this->degrees_of_freedom + 1)),
               max_size);
    return basis;
  }

 private:
  [[nodiscard]] SmootherModel<E> fit(const Vector& response) const {
    if (!accepts_weights() && column.weights != nullptr) {
      fail<InvalidInput>(
          {"the smoother has no fit(X, y, weights), which weights and classes need"});
    }
    return {fit_alone(smoother_, DatasetView<Vector>{column, response})};
  }

  E smoother_;
  std::optional<SmootherModel<E>> fitted_;
};

}  // namespace statlearn::detail

namespace statlearn {

template <class E>
class RowEvaluator<detail::SmootherModel<E>> {
 public:
  explicit RowEvaluator(const detail::SmootherModel<E>& smoother) : evaluator_(smoother.model) {}

  [[nodiscard]] Index get_input_count() const { return 1; }

  [[nodiscard]] double predict(RowSpan row) {
    const double value = evaluator_.predict(row);
    detail::check_smoother_values(&value, 1);
    return value;
  }

 private:
  RowEvaluator<decltype(detail::SmootherModel<E>::model)> evaluator_;
};

}  // namespace statlearn
