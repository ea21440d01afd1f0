#pragma once

#include <numeric>

#include <statlearn/core/random.hpp>
#include <statlearn/data/weight_totals.hpp>
#include <statlearn/data/weights.hpp>
#include <statlearn/linear/detail/column_subset.hpp>
#include <statlearn/linear/detail/linear_solver.hpp>
#include <statlearn/linear/subset_model.hpp>
#include <statlearn/protocol/estimator_traits.hpp>

namespace statlearn::detail {

/// Least squares on some of the columns.
template <class = void>
LinearFit fit_columns(const LinearSolver<>& solver, Rows columns) {
  if (columns.empty()) {
    LinearFit fit = solver.make_fit(to_matrix(PaddedMatrix::zero(solver.columns(), 1)));
    fit.rss = fit.total_squares;
    return fit;
  }
  const Observations data = solver.observations();
  LinearFit fit = fit_linear({.caller_name = solver.options().caller_name},
                             {ColumnSubset(data.X, columns), data.Y}, 0);
  fit.map = expand_columns(fit.map, columns, solver.columns());
  return fit;
}

/// The degrees of freedom that a search for columns adds to those of the columns it finds.
///
/// Degrees of freedom are the sum of cov(fitted_i, y_i) / variance (ESL, 2nd ed., eq. 7.33). This
/// estimates them by repeating the search on y + e, for normal e of half the noise's standard
/// deviation (Breiman 1992; Ye 1998). Least squares on the original columns is a control variate,
/// so the result is 0 where the search always finds those columns.
template <class E>
double estimate_subset_search_freedom(const E& estimator, const SubsetModel& model,
                                      const SampleView& all_rows, const Vector& all_responses) {
  constexpr Index pilot_draw_count = 8;
  constexpr Index draw_count = 64;
  const std::vector<Index> rows = find_positive_weight_rows(all_rows);
  const OwningSampleView X(all_rows, rows);
  const Vector y = select_entries(all_responses, rows);
  const auto fit_control = [&](const Vector& response) {
    return with_solver({.caller_name = estimator_name<E>}, {X, make_view(response)},
                       [&](auto& solver) { return fit_columns(solver, model.columns()).map; });
  };

  const auto estimate_at = [&](double noise_variance, Index count) {
    const double deviation = std::sqrt(noise_variance) / 2;
    std::vector<double> covariances(count);
    parallel_for(count, [&](Index draw) {
      Random random(0, draw);
      Vector noise(y.size());
      for (Index i = 0; i < y.size(); ++i)
        noise[i] = deviation * random.normal() / std::sqrt(X.weight(i));
      const Vector perturbed = y + noise;
      const SubsetModel searched = estimator.fit(X, perturbed);
      if (searched.columns() == model.columns()) return;
      const Vector fitted = searched.predict(X);
      const auto control = evaluate<Vector>(estimator_name<E>, fit_control(perturbed), X);
      for (Index i = 0; i < y.size(); ++i)
        covariances[draw] += X.weight(i) * noise[i] * (fitted[i] - control[i]);
    });
    const double sum = std::accumulate(covariances.begin(), covariances.end(), 0.0);
    return std::max(sum / static_cast<double>(count) / square(deviation), 0.0);
  };

  // The search also shrinks the RSS, so the noise variance RSS / (n - d) is found by iteration.
  const double n = sum_weights(X.weights, X.rows()).count_observations();
  const double residual_freedom = n - model.degrees_of_freedom();
  if (residual_freedom <= 0 || model.r_squared() > 1 - 1e-15) return 0;
  const double max_variance = model.rss() / (1 - model.r_squared()) / (n - 1);
  double variance = model.rss() / residual_freedom;
  for (int iteration = 0; iteration < 10; ++iteration) {
    const double remaining = residual_freedom - estimate_at(variance, pilot_draw_count);
    const double next =
        remaining > 0 ? std::min(model.rss() / remaining, max_variance) : max_variance;
    if (next < 1.1 * std::exchange(variance, next)) break;
  }
  return std::min(estimate_at(variance, draw_count), residual_freedom);
}

}  // namespace statlearn::detail
