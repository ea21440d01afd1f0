#pragma once

#include <statlearn/core/field_constraints.hpp>
#include <statlearn/neighbors/detail/neighbor_index.hpp>
#include <statlearn/numerics/distinct.hpp>
#include <statlearn/numerics/quantiles.hpp>
#include <statlearn/protocol/row_evaluator.hpp>

namespace statlearn::detail {

/// (x - origin) / unit for each column.
struct Coordinates {
  Vector origin = {};
  Vector units = {};

  /// It checks X as a model's input.
  template <class = void>
  [[nodiscard]] Matrix transform(std::string_view caller_name, const SampleView& X) const {
    check_columns(caller_name, X, origin.size());
    Matrix scaled = copy_finite_values(caller_name, X);
    scale_values(caller_name, X, scaled.data());
    return scaled;
  }

  /// The same for one row, into `query`.
  void transform_row(std::string_view caller_name, RowSpan row, std::span<double> query) const {
    if (!all_finite(row.data(), std::ssize(row))) check_finite(caller_name, "X", view_row(row));
    std::copy(row.begin(), row.end(), query.begin());
    scale_values(caller_name, view_row(row), query.data());
  }

  /// `values` is a column-major copy of X.
  void scale_values(std::string_view caller_name, const SampleView& X, double* values) const {
    for (Index j = 0; j < X.cols(); ++j) {
      for (Index i = 0; i < X.rows(); ++i) {
        double& value = values[j * X.rows() + i];
        value = (value - origin[j]) / units[j];
        if (std::abs(value) <= 1e60) continue;
        fail<FitError>({caller_name, ": row ", X.source_row(i),
                        " is so far from the training data that distances overflow"});
      }
    }
  }

  static auto fields(auto visit) {
    return visit("origin", require_finite(&Coordinates::origin), "units",
                 require_positive(&Coordinates::units));
  }
  [[nodiscard]] bool is_consistent() const {
    return origin.size() == units.size() && origin.size() > 0;
  }
};

/// An origin among some sorted points.
inline Vector get_middle_row(const Matrix& points) {
  Vector row(points.cols());
  for (Index j = 0; j < row.size(); ++j) row[j] = points(points.rows() / 2, j);
  return row;
}

/// Each column's weighted standard deviation; 0 only if it is constant.
template <class = void>
Vector compute_column_deviations(const Matrix& points, const Vector& weights) {
  Vector spreads(points.cols());
  for (Index j = 0; j < points.cols(); ++j) {
    const double range = points.col(j).maxCoeff() - points.col(j).minCoeff();
    const auto get_normalized = [&](Index i) {
      return range > 0 ? (points(i, j) - points(0, j)) / range : 0;
    };
    double mean = 0;
    double squares = 0;
    for (Index i = 0; i < points.rows(); ++i) mean += weights[i] * get_normalized(i);
    mean /= weights.sum();
    for (Index i = 0; i < points.rows(); ++i)
      squares += weights[i] * square(get_normalized(i) - mean);
    spreads[j] = range * std::sqrt(squares / weights.sum());
  }
  return spreads;
}

/// The distinct training rows of a local method, sorted by their first coordinate.
struct LocalPoints {
  Matrix x = {};
  Vector weights = {};
  Vector means = {};  ///< Of the response, less `level`.
  double level = 0;

  /// The range of those whose first coordinate is within `max_distance` of the query's.
  [[nodiscard]] std::pair<Index, Index> find_index_range(const double* query,
                                                         double max_distance) const {
    const double* end = std::upper_bound(x.data(), x.data() + x.rows(), query[0] + max_distance);
    return {std::lower_bound(x.data(), end, query[0] - max_distance) - x.data(), end - x.data()};
  }

  /// Those within a radius of the query, or within rounding of it. Keys are squared distances.
  template <class = void>
  void find_within_radius(const double* query, double radius, std::vector<Hit>& found) const {
    constexpr Index chunk_size = 256;
    const double max_distance = radius * (1 + 1e-9);
    const auto [start, end] = find_index_range(query, max_distance);
    Eigen::Array<double, Eigen::Dynamic, 1, 0, chunk_size> keys;
    std::array<Hit, chunk_size> candidates;
    found.clear();
    for (Index first = start; first < end; first += chunk_size) {
      keys.setZero(std::min(chunk_size, end - first));
      for (Index j = 0; j < x.cols(); ++j)
        keys += (Eigen::Map<const Vector>(&x(first, j), keys.size()).array() - query[j]).square();
      Index count = 0;
      for (Index k = 0; k < keys.size(); ++k) {
        candidates[count] = {keys[k], first + k};
        count += keys[k] <= max_distance * max_distance ? 1 : 0;
      }
      found.insert(found.end(), candidates.begin(), candidates.begin() + count);
    }
  }

  static auto fields(auto visit) {
    return visit("x", require_finite(&LocalPoints::x), "weights",
                 require_positive(&LocalPoints::weights), "means",
                 require_finite(&LocalPoints::means), "level", require_finite(&LocalPoints::level));
  }
  [[nodiscard]] bool is_consistent() const {
    return weights.size() == x.rows() && means.size() == x.rows() &&
           (x.size() == 0 || std::is_sorted(x.data(), x.data() + x.rows()));
  }
};

/// A typical response, which no outlier moves far. Subtracting it preserves precision.
template <class = void>
double compute_response_level(std::string_view caller_name, const Vector& y) {
  if (!is_finite(1e40 * y.cwiseAbs().maxCoeff()))
    fail<InvalidInput>(
        {caller_name, ": y is so large that its sums would overflow; change its units"});
  std::vector<WeightedValue> subsample;
  for (Index i = 0; i < y.size(); i += y.size() / 32 + 1) subsample.push_back({y[i], 1});
  return weighted_quantile(std::span(subsample), 0.5);
}

}  // namespace statlearn::detail
