#pragma once

#include <functional>

#include <statlearn/core/random.hpp>
#include <statlearn/data/checks.hpp>
#include <statlearn/simulate/sample.hpp>

namespace statlearn {

/// y = f(x) + Gaussian noise. The tools call both functions from several threads.
struct RegressionPopulation {
  std::function<Matrix(Index n, Random& random)> inputs = {};
  std::function<Vector(const Matrix& X)> f = {};
  double noise_sd = 1;

  [[nodiscard]] Sample<Vector> sample(Index n, Random& random) const {
    detail::check_at_least(name, "n", n, 0);
    detail::check_non_negative(name, "noise_sd", noise_sd);
    if (!inputs) detail::fail<InvalidInput>({name, ": inputs is not set"});
    Sample<Vector> result{.X = inputs(n, random)};
    if (result.X.rows() != n) {
      detail::fail<InvalidInput>({name, ": inputs gave ", result.X.rows(), " rows for n = ", n});
    }
    result.y = mean(result.X);
    for (Index i = 0; i < n; ++i) result.y[i] += noise_sd * random.normal();
    return result;
  }

  [[nodiscard]] Vector mean(const Matrix& X) const {
    if (!f) detail::fail<InvalidInput>({name, ": f is not set"});
    Vector values = f(X);
    if (values.size() != X.rows()) {
      detail::fail<InvalidInput>(
          {name, ": f gave ", values.size(), " values for ", X.rows(), " rows"});
    }
    detail::check_finite(name, "f(X)", detail::make_view(values));
    return values;
  }

  [[nodiscard]] Vector noise_variance(const Matrix& X) const {
    detail::check_non_negative(name, "noise_sd", noise_sd);
    Vector variances(X.rows());
    std::fill_n(variances.data(), X.rows(), noise_sd * noise_sd);
    return variances;
  }

  static constexpr std::string_view name = "RegressionPopulation";
};

}  // namespace statlearn
