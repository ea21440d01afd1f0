#pragma once

#include <algorithm>
#include <cmath>

#include <statlearn/data/checks.hpp>
#include <statlearn/metrics/loss_matrix.hpp>

namespace statlearn {

/// The default for regression. Its best prediction is the conditional mean.
struct SquaredError {
  static constexpr std::string_view name = "squared error";

  double operator()(double truth, double predicted) const {
    return detail::square(truth - predicted);
  }
};

/// Its best prediction is the conditional median.
struct AbsoluteError {
  static constexpr std::string_view name = "absolute error";

  double operator()(double truth, double predicted) const { return std::abs(truth - predicted); }
};

/// Its best prediction is the given conditional quantile.
struct Pinball {
  double quantile = 0.5;

  static constexpr std::string_view name = "pinball loss";

  double operator()(double truth, double predicted) const {
    const double residual = truth - predicted;
    return residual * (residual < 0 ? quantile - 1 : quantile);
  }

  void check_options(std::string_view caller_name) const {
    detail::check_proportion(caller_name, "quantile", quantile);
  }

  static constexpr auto list_options(auto visit) { return visit("quantile", &Pinball::quantile); }
};

/// The default for classification. Its best prediction is the most probable class.
struct ZeroOne {
  static constexpr std::string_view name = "0-1 loss";

  template <std::integral Label>
  double operator()(Label truth, Label predicted) const {
    return truth == predicted ? 0 : 1;
  }
};

/// The squared distance from the probabilities to the true class's indicator, over all classes.
struct Brier {
  static constexpr std::string_view name = "Brier score";
  static constexpr bool needs_probabilities = true;

  double operator()(Index truth, const RealResponse auto& probabilities) const {
    double sum = 0;
    for (Index k = 0; k < std::ssize(probabilities); ++k) {
      sum += detail::square(detail::as_column(probabilities)(k) - (k == truth ? 1 : 0));
    }
    return sum;
  }
};

/// Minus the natural logarithm of the true class's probability.
struct LogLoss {
  double floor = 1e-15;  ///< Smaller probabilities count as this, which keeps the loss finite.

  static constexpr std::string_view name = "log loss";
  static constexpr bool needs_probabilities = true;

  double operator()(Index truth, const RealResponse auto& probabilities) const {
    return -std::log(std::max<double>(detail::as_column(probabilities)(truth), floor));
  }

  void check_options(std::string_view caller_name) const {
    detail::check_proportion(caller_name, "floor", floor);
  }

  static constexpr auto list_options(auto visit) { return visit("floor", &LogLoss::floor); }
};

namespace detail {

template <class T>
using DefaultLoss = std::conditional_t<LabelResponse<T>, ZeroOne, SquaredError>;

}  // namespace detail
}  // namespace statlearn
