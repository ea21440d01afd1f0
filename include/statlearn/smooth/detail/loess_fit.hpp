#pragma once

#include <statlearn/protocol/estimator_traits.hpp>
#include <statlearn/smooth/detail/loess_centres.hpp>
#include <statlearn/smooth/loess_model.hpp>

namespace statlearn::detail {

template <class E>
Coordinates choose_coordinates(const E& options, const Matrix& points, const Vector& weights) {
  Vector units = compute_column_deviations(points, weights);
  if (!options.normalize) units.setConstant(units.maxCoeff());
  return {get_middle_row(points), (units.array() > 0).select(units, 1)};
}

template <class E>
Neighborhood choose_neighborhood(const E& options, const SampleView& X) {
  const double total = compute_total_weight(X);
  const bool has_whole_counts = has_whole_weights(X);
  const double fraction = std::min(options.span, 1.0);
  const double rows = std::floor(fraction * std::max(total, static_cast<double>(X.rows())) + 1e-5);
  const Index terms = count_terms(X.cols(), options.degree);
  if (rows <= static_cast<double>(terms)) {  // The furthest has no weight.
    fail<InvalidInput>({estimator_name<E>, ": span = ", options.span, " selects ", rows,
                        " rows, and a fit of degree ", options.degree, " needs more than ", terms});
  }
  return {has_whole_counts ? rows : fraction * total, has_whole_counts,
          std::max(options.span, 1.0)};
}

/// Gives each row the weight (1 - (r / 6 median |r|)^2)^2 (Cleveland 1979). Returns false if most
/// residuals are 0.
template <class = void>
bool update_robustness_weights(LoessSurface<>& fitted, const Distinct& distinct,
                               const SampleView& X, const Vector& y) {
  LocalPoints& points = fitted.fit.points;
  const Vector smooth = fitted.evaluate(points.x);
  std::vector<WeightedValue> magnitudes(y.size());
  const auto median = [&](const auto& value) {
    for (Index i = 0; i < y.size(); ++i) magnitudes[i] = {std::abs(value(i)), X.weight(i)};
    return weighted_quantile(std::span(magnitudes), 0.5);
  };
  const auto residual = [&](Index i) { return y[i] - smooth[distinct.of_row[i]]; };
  const double limit = std::max(6 * median(residual), 1e-9 * median(y));
  if (limit == 0) return false;
  const auto get_robust_weight = [&](Index i) {
    return X.weight(i) * square(std::max(1 - square(residual(i) / limit), 0.0));
  };
  const Vector totals = distinct.sums(get_robust_weight);
  const Vector sums = distinct.sums([&](Index i) { return get_robust_weight(i) * y[i]; });
  points.means = (totals.array() > 0).select(sums.cwiseQuotient(totals), points.means);
  fitted.fit.robustness_weights = totals.cwiseQuotient(points.weights);
  return true;
}

template <class E>
LoessModel fit_loess(const E& options, const SampleView& X, Vector y) {
  if (X.cols() > options.max_columns) {
    fail<InvalidInput>({estimator_name<E>, ": X may have at most ", options.max_columns,
                        " columns, got ", X.cols(), "; for more, use Additive"});
  }
  const Distinct distinct = find_distinct_rows(estimator_name<E>, X);
  const Vector weights = distinct.weights(X);
  const double level = compute_response_level(estimator_name<E>, y);
  y.array() -= level;
  LoessFit start{choose_coordinates(options, distinct.values, weights), options.degree,
                 choose_neighborhood(options, X)};
  start.points = {start.coordinates.transform(estimator_name<E>, make_view(distinct.values)),
                  weights, distinct.means(X, y, weights), level};
  const bool is_small = distinct.size() <= 5000 || count_neighborhood_points(start) <= 500;
  if (options.surface == Surface::interpolated ||
      (options.surface == Surface::automatic && !is_small))
    start.centres =
        CentreSelector<>(start.points.x, weights.data(), start.neighborhood.weight).get_centres();
  LoessSurface<> fitted(std::move(start));
  fitted.update();
  for (Index round = 0;
       round < options.robustness_iterations && update_robustness_weights(fitted, distinct, X, y);
       ++round)
    fitted.update();
  if (fitted.fit.centres.size() > 0) {
    fitted.fit.points = {.level = level};
    fitted.fit.robustness_weights = Vector();
  }
  return LoessModel(LoessFit(std::move(fitted.fit)));
}

}  // namespace statlearn::detail
