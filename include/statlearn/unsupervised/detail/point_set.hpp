#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include <statlearn/unsupervised/detail/quantized_rows.hpp>

namespace statlearn::detail {

/// Some rows, and an origin within their range.
template <class = void>
struct PointSet {
  SampleView X;
  Vector origin;
  std::optional<QuantizedRows<>> quantized = {};

  /// Less the origin.
  [[nodiscard]] Vector row(Index i) const {
    Vector x(X.cols());
    for (Index j = 0; j < X.cols(); ++j) x[j] = X(i, j) - origin[j];
    return x;
  }

  void check_distinct_rows(std::string_view caller_name, Index cluster_count) const {
    using Values = std::vector<double>;
    std::vector<Values> seen;  // Sorted.
    for (Index i = 0; i < X.rows() && std::ssize(seen) < cluster_count; ++i) {
      const auto x = row(i);
      Values values(x.data(), x.data() + x.size());
      const auto position = std::lower_bound(seen.begin(), seen.end(), values);
      if (position == seen.end() || *position != values) seen.insert(position, std::move(values));
    }
    if (std::ssize(seen) == cluster_count) return;
    fail<FitError>({caller_name, ": there ", seen.size() == 1 ? "is only " : "are only ",
                    seen.size(), seen.size() == 1 ? " distinct row" : " distinct rows", " for ",
                    cluster_count, " clusters"});
  }
};

}  // namespace statlearn::detail
