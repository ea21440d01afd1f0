#pragma once

#include <ostream>

#include <statlearn/linear/lasso.hpp>
#include <statlearn/numerics/rescaling.hpp>
#include <statlearn/protocol/penalty_grid.hpp>
#include <statlearn/text/text_table.hpp>

namespace statlearn {

/// The result of lasso_path, with an entry or a column for each penalty.
struct LassoPath {
  Vector lambdas = {};
  Vector intercepts = {};
  Matrix slopes = {};

  /// With `standardize`, each column's standard deviation, and otherwise empty. A slope times its
  /// scale is the coefficient that was penalised.
  Vector scales = {};

  std::vector<std::string> names = {};  ///< For each row of `slopes`, if it is of a Dataset.

  friend std::ostream& operator<<(std::ostream& out, const LassoPath& path) {
    TextTable table;
    table.row({"lambda", "nonzero slopes", "L1 norm"});
    for (const Index k : detail::select_display_rows(path.lambdas.size())) {
      Index count = 0;
      double size = 0;
      for (Index j = 0; j < path.slopes.rows(); ++j) {
        count += path.slopes(j, k) != 0 ? 1 : 0;
        size += std::abs(path.slopes(j, k));
      }
      table.row({path.lambdas[k], count, size});
    }
    return out << table;
  }
};

/// The coefficients of a Lasso or ElasticNet at each of those penalties.
template <detail::LassoFamily E, Response R>
[[nodiscard]] LassoPath lasso_path(const E& estimator, const Features auto& X, const R& y,
                                   const PathOptions& options = {}) {
  constexpr std::string_view caller_name = "lasso_path";
  const OwningSampleView data = detail::make_view(X);
  auto [lambdas, map] = detail::find_path(
      EstimatorTraits<E>::get_linear_options(estimator, caller_name), data,
      detail::copy_training_response<detail::ResponseOf<R>>(caller_name, data, y), options, true);
  LassoPath path{Vector(options.count), Vector(options.count)};
  for (Index k = 0; k < options.count; ++k) {
    path.lambdas[k] = lambdas[k];
    path.intercepts[k] = detail::compute_intercept(map, k);
  }
  path.slopes = std::move(map.slopes);
  if (options.standardize) path.scales = detail::compute_spread(caller_name, data).deviations;
  return path;
}

/// The same for a weighted one.
template <detail::LassoFamily E, Response R>
[[nodiscard]] LassoPath lasso_path(const Weighted<E>& estimator, const Features auto& X, const R& y,
                                   const PathOptions& options = {}) {
  return detail::with_weighted_rows(
      "lasso_path", estimator, X, y,
      [&](const SampleView& data, const auto& kept, const auto& /*rows*/) {
        return lasso_path(estimator.estimator, data, kept, options);
      });
}

}  // namespace statlearn
