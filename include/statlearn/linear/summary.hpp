#pragma once

#include <statlearn/linear/detail/summarize.hpp>
#include <statlearn/linear/glm.hpp>
#include <statlearn/linear/least_squares.hpp>
#include <statlearn/linear/logistic.hpp>
#include <statlearn/linear/summary_options.hpp>

namespace statlearn {

/// Fits LeastSquares, Glm or Logistic, and gives each coefficient's standard error, test and
/// interval.
template <class E, Response R>
[[nodiscard]] Summary summary(const E& estimator, const Features auto& X, const R& y,
                              const SummaryOptions& options = {}) {
  if constexpr (detail::HasSummary<E>) {
    return detail::summarize(estimator, detail::make_view(X),
                             detail::to_response<detail::SummaryResponse<E>>("summary", y),
                             options);
  } else if constexpr (detail::is_weighted<E>) {
    const OwningSampleView features = detail::make_view(X);
    detail::check_summary_options(options, features.rows(), features.cols());
    return detail::with_weighted_rows(
        "summary", estimator, features, y,
        [&](const SampleView& data, const auto& subset_response, const std::vector<Index>& rows) {
          SummaryOptions subset_options = options;
          if (subset_options.clusters.size() > 0)
            subset_options.clusters = detail::select_entries(subset_options.clusters, rows);
          Summary result = summary(estimator.estimator, data, subset_response, subset_options);
          if (result.leverages.size() == 0) return result;
          for (Vector* values : {&result.leverages, &result.cooks_distances}) {
            const Vector subset_values = std::exchange(*values, Vector::Zero(features.rows()));
            for (Index i = 0; i < subset_values.size(); ++i) (*values)[rows[i]] = subset_values[i];
          }
          return result;
        });
  } else {
    static_assert(detail::HasSummary<E>,
                  "summary takes LeastSquares, Glm or Logistic, alone or weighted; for a pipeline, "
                  "transform X first");
    return {};
  }
}

}  // namespace statlearn
