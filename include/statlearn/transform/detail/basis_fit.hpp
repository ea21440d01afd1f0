#pragma once

#include <span>
#include <vector>

#include <statlearn/data/weights.hpp>
#include <statlearn/numerics/distinct.hpp>
#include <statlearn/transform/detail/spline_basis.hpp>

namespace statlearn::detail {

struct BasisOptions {
  Index degree;
  bool natural;
  Index quantiles;
  std::span<const double> knots;
};

/// Evenly spaced quantiles as R defines them, measured from the least value. A weight repeats its
/// value.
template <class = void>
std::vector<double> compute_even_quantiles(const Distinct& distinct, Vector cumulative, double rows,
                                           Index count) {
  double total = 0;
  for (double& weight : cumulative) weight = total += weight;
  const double observations = std::max(total, rows);
  const auto get_order_statistic = [&](double position) {
    const double* found =
        std::upper_bound(cumulative.data(), cumulative.data() + cumulative.size() - 1,
                         (position + 0.5) * total / observations);
    return distinct.values(found - cumulative.data(), 0) - distinct.values(0, 0);
  };
  std::vector<double> quantiles(count);
  for (Index k = 0; k < count; ++k) {
    const double position =
        (observations - 1) * static_cast<double>(k + 1) / static_cast<double>(count + 1);
    quantiles[k] =
        std::lerp(get_order_statistic(std::floor(position)),
                  get_order_statistic(std::floor(position) + 1), position - std::floor(position));
  }
  return quantiles;
}

template <class = void>
SplineBasis fit_basis(std::string_view caller_name, const SampleView& x,
                      const BasisOptions& options) {
  const Distinct distinct = find_distinct_rows(caller_name, x);
  if (distinct.size() == 1) return {};
  const double origin = distinct.values(0, 0);
  const double range = distinct.values(distinct.size() - 1, 0) - origin;
  Vector weights = distinct.weights(x);
  std::vector<double> inner =
      compute_even_quantiles(distinct, weights, static_cast<double>(x.rows()),
                             options.knots.empty() ? options.quantiles : 0);
  if (options.degree > 0 && distinct.size() > 2 && !inner.empty() &&
      (inner[0] == 0 || inner.back() == range)) {
    // So many rows are at an end that the knots go among the others.
    weights[0] = weights[distinct.size() - 1] = 0;
    inner = compute_even_quantiles(distinct, weights, static_cast<double>(distinct.size() - 2),
                                   options.quantiles);
  }
  for (const double knot : options.knots) inner.push_back(knot - origin);
  // There must be at least one step, even where most rows share the least value.
  if (options.degree == 0 && options.knots.empty() && inner[0] == 0)
    inner[0] = distinct.values(1, 0) - origin;
  std::sort(inner.begin(), inner.end());
  std::vector<double> knots{0};
  for (const double knot : inner) {
    if (knot > knots.back() && (knot < range || (knot == range && options.degree == 0)))
      knots.push_back(knot);
  }
  knots.push_back(range);
  const bool is_linear = options.natural && knots.size() == 2;
  return {is_linear ? 1 : options.degree, options.natural && !is_linear, origin,
          Eigen::Map<const Vector>(knots.data(), std::ssize(knots))};
}

template <class = void>
std::vector<SplineBasis> fit_bases(std::string_view caller_name, const SampleView& X,
                                   const BasisOptions& options, Rows columns) {
  constexpr Index max_knots = 100'000;

  if (options.quantiles > max_knots)
    fail<InvalidInput>(
        {caller_name, ": there may be at most ", max_knots, " knots, got ", options.quantiles});
  if (!all_finite(options.knots.data(), std::ssize(options.knots)))
    fail<InvalidInput>({caller_name, ": the knots must be finite"});
  check_finite(caller_name, "X", X);
  std::vector<SplineBasis> bases(X.cols());
  const std::vector<Index> all = make_sequence(0, X.cols());
  for (const Index j : columns.empty() ? Rows(all) : columns) {
    check_column(caller_name, j, X.cols());
    bases[j] = fit_basis(caller_name, X.middle_columns(j, 1), options);
  }
  return bases;
}

}  // namespace statlearn::detail
