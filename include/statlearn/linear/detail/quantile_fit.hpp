#pragma once

#include <cmath>
#include <utility>

#include <statlearn/core/floating_point.hpp>
#include <statlearn/linear/detail/interior_point.hpp>

namespace statlearn::detail {

/// Returns the fit and its pinball loss. The solver gets y less its quantile, scaled by a power of
/// 2.
template <class = void>
std::pair<Affine, double> fit_quantile(std::string_view caller_name, double quantile,
                                       bool intercept, const SampleView& X, Vector y) {
  std::vector<WeightedValue> values(y.size());
  for (Index i = 0; i < y.size(); ++i) values[i] = {y[i], X.weight(i)};
  const double centre = intercept ? weighted_quantile(std::span(values), quantile) : 0;
  const double size = (y.array() - centre).abs().maxCoeff();
  if (!is_finite(size))
    fail<InvalidInput>({caller_name, ": the range of y overflows; change its units"});
  const double unit = size > 0 ? std::ldexp(1.0, std::ilogb(size)) : 1;
  y = (y.array() - centre) / unit;
  const DesignMatrix<> design(
      {.caller_name = caller_name, .intercept = intercept, .max_condition = 0}, X);
  const auto theta = InteriorPoint<>(design, y, quantile).run();
  if (!theta) fail<FitError>({caller_name, ": the fit did not converge"});
  Affine map = design.map(unit * *theta);
  const Vector residuals = unit * y - evaluate<Vector>(caller_name, map, X);
  double objective = 0;
  for (Index i = 0; i < y.size(); ++i)
    objective += X.weight(i) * residuals[i] * (residuals[i] < 0 ? quantile - 1 : quantile);
  map.level[0] += centre;
  return {std::move(map), objective};
}

}  // namespace statlearn::detail
