#pragma once

#include <statlearn/core/field_constraints.hpp>
#include <statlearn/core/precompiled.hpp>
#include <statlearn/numerics/column_basis.hpp>
#include <statlearn/numerics/moments.hpp>

namespace statlearn::detail {

/// (X - mean) * factors, column by column.
template <class = void>
void pack_rescaled(const SampleView& X, const Mean& mean, const Vector& factors,
                   const Block& result) {
  pack(X, mean.origin.data(), result);
  for (Index j = 0; j < result.cols; ++j) {
    Eigen::Map<Eigen::ArrayXd> column(result.col(j), result.rows);
    column = (column - mean.offset[j]) * factors[j];
  }
}

STATLEARN_PRECOMPILED(void pack_rescaled<>(const SampleView&, const Mean&, const Vector&,
                                           const Block&));

template <class = void>
PaddedMatrix pack_rescaled(const SampleView& X, const Mean& mean, const Vector& factors) {
  PaddedMatrix result(X.rows(), X.cols());
  pack_rescaled(X, mean, factors, result);
  return result;
}

STATLEARN_PRECOMPILED(PaddedMatrix pack_rescaled<>(const SampleView&, const Mean&, const Vector&));

/// x -> (x - mean) * factor, column by column.
struct Rescaling {
  Mean mean = {};
  Vector factors = {};

  [[nodiscard]] Index columns() const { return factors.size(); }

  template <class = void>
  [[nodiscard]] PaddedMatrix apply(const SampleView& X) const {
    return pack_rescaled(X, mean, factors);
  }

  /// For a block of new rows, which must be finite. Errors name the row of `all`.
  template <class = void>
  void apply_checked(std::string_view caller_name, const SampleView& block, const SampleView& all,
                     const Block& result) const {
    pack_rescaled(block, mean, factors, result);
    for (Index j = 0; j < result.cols; ++j) {
      if (!all_finite(result.col(j), result.rows)) check_finite(caller_name, "X", all);
    }
  }

  static auto fields(auto visit) {
    return visit("mean", &Rescaling::mean, "factors", require_non_negative(&Rescaling::factors));
  }
  [[nodiscard]] bool is_consistent() const { return mean.origin.size() == factors.size(); }
};

struct Spread {
  Mean mean;
  Vector deviations;  ///< Standard deviations, with 0 for a column that varies only by rounding.

  /// To unit variance. A constant column becomes 0.
  [[nodiscard]] Rescaling make_standardizer() const {
    Rescaling result{mean, deviations};
    for (Index j = 0; j < deviations.size(); ++j)
      result.factors[j] = deviations[j] > 0 ? 1 / deviations[j] : 0;
    return result;
  }
};

/// Checks that X is finite, too.
template <class = void>
Spread compute_spread(std::string_view caller_name, const SampleView& X) {
  const auto moments =
      compute_moments(caller_name, {X}, {.columns = X.cols(), .scatter = Scatter::diagonal});
  Spread spread{moments.mean(), Vector(X.cols())};
  for (Index j = 0; j < X.cols(); ++j) {
    spread.deviations[j] = is_constant(moments.within(j), moments.uncentred(j))
                               ? 0
                               : std::sqrt(moments.within(j) / spread.mean.count);
  }
  return spread;
}

/// Of a response, under the weights of X.
template <class = void>
Spread compute_response_spread(std::string_view caller_name, const SampleView& X, const Vector& y) {
  check_response_range(caller_name, y);
  OwningSampleView column = make_view(y);
  column.weights = X.weights;
  return compute_spread(caller_name, column);
}

STATLEARN_PRECOMPILED(Spread compute_spread<>(std::string_view, const SampleView&));
STATLEARN_PRECOMPILED(Spread compute_response_spread<>(std::string_view, const SampleView&,
                                                       const Vector&));

}  // namespace statlearn::detail
